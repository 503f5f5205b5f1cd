"""The results for a translated spec, with VDM-SL's files, lines, names and notation."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruleproof.declarations.types.vdm_values import Char, Mark, written
from ruleproof.driver.vdm_phrases import GIVEN, reworded
from ruleproof.language.maps import Map
from ruleproof.project.loading.targets import Target
from ruleproof.project.loading.vdm_specs import Translated, is_vdm, print_remarks, translated
from ruleproof.runtime.bracketed import parsed
from ruleproof.runtime.failures import TOO_DEEP
from ruleproof.vdm.python.names import BOXED
from ruleproof.verdicts import Counterexample, Exploration, FailedCheck, Kind, Result, Step, Values, Verdict

if TYPE_CHECKING:
    from ruleproof.vdm.obligations import Obligations

_BUILT = {"frozenset": frozenset, "Map": Map, "Fraction": Fraction}


class _Spelled:
    """Stands for a record or a quote, whose class is known only where the spec has been loaded."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text


def source_maps(targets: Iterable[Target], constants: Iterable[str]) -> dict[tuple[Path, str], SourceMap]:
    """Maps each VDM-SL spec's root and module to its source map, and prints the translation's notices."""
    specs = {(each.root, module) for each in targets for module in each.modules if is_vdm(module)}
    found = {each: SourceMap(translated(*each, constants)) for each in sorted(specs)}
    for each in found.values():
        print_remarks(each.spec.translation)
    return found


class SourceMap:
    def __init__(self, spec: Translated) -> None:
        self.spec, self.subjects = spec, spec.translation.subjects

    def has(self, row: Result) -> bool:
        """Tells if VDM-SL makes this claim. It does not claim that some operation is always enabled."""
        return row.kind is not Kind.DEADLOCK

    def _title(self, python: str) -> str:
        return self.subjects[python].title if python in self.subjects else python

    def placed(self, row: Result) -> Result:
        """Gives the row VDM-SL's names and places. Its values stay as in Python, to be saved."""
        place, reason = self.spec.place(row.line), row.reason and self.spec.in_own_words(row.reason)
        first, space, rest = row.claim.partition(" ")
        claim = self._title(first) + space + rest if row.kind in (Kind.STEP, Kind.STATEFUL) else row.claim
        verdict, subject = row.verdict, self.subjects.get(row.subject)
        if subject is not None and subject.proviso is not None:
            verdict = Verdict.BOUNDED if verdict is Verdict.PROVED else verdict
            reason = "; ".join(filter(None, [reason, subject.proviso]))
        example = row.counterexample and replace(
            row.counterexample, error=self.spec.in_own_words(row.counterexample.error)
        )
        if example is not None and example.error.startswith(TOO_DEEP):  # VDM has no limit to the stack.
            verdict, reason, example = Verdict.UNKNOWN, example.error, None
        return replace(
            row,
            subject=self._title(row.subject),
            claim=claim,
            file=place.file,
            line=place.line,
            verdict=verdict,
            reason=reason,
            assumes=tuple(sorted({self.spec.in_own_words(x) for x in row.assumes if not x.endswith(GIVEN)})),
            warnings=tuple(map(self.spec.in_own_words, row.warnings)),
            counterexample=example,
            failed_check=row.failed_check and self._placed_check(row.failed_check),
            fired=row.fired and self._fired(row.fired),
        )

    def _placed_check(self, check: FailedCheck) -> FailedCheck:
        place = self.spec.place(check.line)
        return replace(check.reworded(self.spec.in_own_words), file=place.file, line=place.line)

    def _fired(self, counts: Mapping[str, int]) -> dict[str, int]:
        return {self._title(name): count for name, count in counts.items()}

    def in_notation(self, row: Result) -> Result:
        example, check = row.counterexample, row.failed_check
        states = [example.initial, *(each.state for each in example.trace or ())] if example else []
        states += [check.state, check.step.state if check.step else None] if check else []
        return replace(
            row,
            claim=self.spec.in_own_words(row.claim),
            reason=row.reason and reworded(row.reason),
            vdm_fields=self.field_names(filter(None, states)),
            counterexample=example and self._counterexample(example),
            failed_check=check and self._failed_check(check),
        )

    def spelled(self, python: str) -> str:
        """The name that the spec has for a definition or a field."""
        return self._title(python) if python in self.subjects else self.spec.spelled(python)

    def field_names(self, values: Iterable[str]) -> dict[str, list[str]]:
        """Those of the records in these values, which are in Python's notation, as the spec spells them."""
        found, pending = {}, list(map(parsed, set(values)))
        while pending:
            value = pending.pop()
            pending += (each.value for each in value.items)
            if value.form == "record":
                name = self.spec.translation.spellings.get(value.opening[:-1], value.opening[:-1])
                found[f"mk_{name}"] = [self.spec.spelled(each.key) for each in value.items]
        return found

    def _failed_check(self, check: FailedCheck) -> FailedCheck:
        step = check.step and self._step(check.step)
        return replace(
            check,
            values=tuple(Values(each.where, self._all(each.values)) for each in check.values),
            state=check.state and self.value(check.state),
            step=step,
        )

    def _step(self, step: Step) -> Step:
        return Step(
            self._title(step.operation), self._all(step.arguments), step.state and self.value(step.state)
        )

    def _counterexample(self, example: Counterexample) -> Counterexample:
        steps = example.trace and tuple(map(self._step, example.trace))
        return replace(
            example,
            arguments=self._all(example.arguments),
            initial=example.initial and self.value(example.initial),
            trace=steps,
            moves=tuple(f"{each.operation}({', '.join(each.arguments.values())})" for each in steps or ()),
            drawings={},
            pictures=(),
            error=self._with_picks(example.error),
        )

    def _with_picks(self, text: str) -> str:
        error, words, picks = text.partition(", after choosing ")
        return (
            error + words + (picks and self.value(f"[{picks.replace('…', '...')}]").replace("Ellipsis", "…"))
        )

    def obligation(self, python: str, step: str | None, *, is_machine: bool) -> str:
        """That of a routine or a trace, or else of a machine: one of its steps, or with none its start."""
        if is_machine and step is None:
            return "\n".join(self._obligations.of_start())
        subject, machine = self.subjects[step or python], self._title(python) if is_machine else None
        return "\n".join(self._obligations.of_subject(subject.at, subject.title, machine))

    @cached_property
    def _obligations(self) -> Obligations:
        from ruleproof.vdm.obligations import Obligations
        from ruleproof.vdm.translation import Reading

        return Obligations(Reading({str(path): content for path, content in self.spec.contents.items()}))

    def exploration(self, found: Exploration) -> Exploration:
        diagram = found.diagram and replace(
            found.diagram,
            states=tuple(map(self.value, found.diagram.states)),
            arrows=tuple((start, self._call(call), end) for start, call, end in found.diagram.arrows),
        )
        reason = found.reason and reworded(self.spec.in_own_words(found.reason))
        subject = self.subjects.get(found.name)
        return replace(
            found,
            name=self._title(found.name),
            complete=found.complete and (subject is None or subject.proviso is None),
            fired=self._fired(found.fired),
            reason=reason,
            notes=tuple(reworded(self.spec.in_own_words(each)) for each in found.notes),
            diagram=diagram,
        )

    def _call(self, text: str) -> str:
        name, _, arguments = text.partition("(")
        return f"{self._title(name)}({self.value(f'[{arguments[:-1]}]')})"

    def _all(self, values: Mapping[str, str]) -> dict[str, str]:
        return {self.spec.spelled(name): self.value(text) for name, text in values.items()}

    def value(self, text: str) -> str:
        """Rewrites a value in VDM-SL's notation. A Python list stands for several values in a row."""
        try:
            found = self._built(ast.parse(text, mode="eval").body)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return text
        return ", ".join(map(written, found)) if isinstance(found, list) else written(found)

    def _built(self, node: ast.expr) -> Any:
        spellings = self.spec.translation.spellings
        match node:
            case ast.Tuple(items) | ast.Set(items) | ast.List(items):
                return (list if isinstance(node, ast.List) else tuple)(map(self._built, items))
            case ast.Dict(keys, values):
                return [
                    (self._built(key or node), self._built(value))
                    for key, value in zip(keys, values, strict=True)
                ]
            case ast.Attribute(ast.Name(owner), member):
                return (
                    Mark[member] if owner == "Mark" else _Spelled(spellings.get(f"{owner}.{member}", member))
                )
            case ast.Call(ast.Name(name), parts, []) if name in _BUILT:
                return _BUILT[name](*map(self._built, parts))
            case ast.Call(ast.Name("Char"), [], [ast.keyword("from_a", offset)]):
                return Char(self._built(offset))
            case ast.Call(ast.Name(), [], [ast.keyword(field, inner)]) if field == BOXED:
                return self._built(inner)
            case ast.Call(ast.Name(name), [], fields):
                parts_written = (written(self._built(each.value)) for each in fields)
                return _Spelled(f"mk_{spellings.get(name, name)}({', '.join(parts_written)})")
        return ast.literal_eval(node)
