"""Says which check fails in a solver's model, and on which values, as Dafny and Boogie do.

Nothing here runs the spec or bears on a verdict. The model may be no real run, so a value in it may be
meaningless or too large to read, and is then left out.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.loops import call_of
from ruleproof.declarations.sources import Place, source_of
from ruleproof.language.errors import NotExecutable
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Assignment, Candidate, evaluate
from ruleproof.logic.symbols import Symbol
from ruleproof.runtime import violations
from ruleproof.runtime.failures import short_path, short_place
from ruleproof.runtime.literals import clipped, speaks_vdm, write
from ruleproof.runtime.loop_annotations import loop_invariant
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.datamodel.cases import read_back
from ruleproof.symbolic.state.events import ERROR, Check, Rule
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.landmarks import AssumedCall, Conjunction, InLoop, Stage
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Marker, Ref, Refusal, Value
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.verdicts import CheckKind, FailedCheck, Values

_LEFT_OUT = Marker("…")
_UNREADABLE = (Refusal, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)

_KINDS: dict[object, CheckKind] = {
    violations.precondition: CheckKind.PRECONDITION,
    violations.postcondition: CheckKind.POSTCONDITION,
    violations.invariant: CheckKind.INVARIANT,
    **dict.fromkeys((violations.unnatural_measure, violations.rising_measure), CheckKind.MEASURE),
    **dict.fromkeys(
        (violations.argument, violations.result, violations.field, violations.wrong_type), CheckKind.TYPE
    ),
}
_AT_THE_CALL = (violations.precondition, violations.argument, violations.rising_measure)
"""These rules are the caller's to keep."""

_CAPTIONS = {Stage.ROUND: "at the start of a round", Stage.EXIT: "after the loop"}
_NAMES = {
    CheckKind.PRECONDITION: "the precondition ",
    CheckKind.POSTCONDITION: "the postcondition ",
    CheckKind.INVARIANT: "the invariant ",
}
_SUSPECTS = {
    CheckKind.ENTRY: "the invariant",
    CheckKind.UPKEEP: "the invariant",
    CheckKind.MEASURE: "the measure",
}
_UNSHOWN = "No small values were found that break it. Large ones may, or the prover lacks a lemma."
_MOST_READS = 300
_SHORT = 30
"""A longer argument is not written out again in a call."""
_LONGEST_CODE = 100
_IN_VDM = {
    "ZeroDivisionError": "division by zero",
    "KeyError": "a map has no such key",
    "IndexError": "a sequence has no such index",
}


class _Rationed(Candidate):
    """A candidate may describe a list of a million items, or a tree without end."""

    def __init__(self, inner: Candidate) -> None:
        super().__init__(inner)
        self._inner, self._left = inner, _MOST_READS

    def value_of(self, symbol: Symbol, arguments: Sequence[int]) -> int | None:
        self._left -= 1
        if self._left < 0:
            raise Refusal("this value is too large to be shown")
        return self._inner.value_of(symbol, arguments)

    def arguments_of(self, symbol: Symbol) -> list[tuple[int, ...]]:
        return self._inner.arguments_of(symbol)


class _Long:
    """Stands for a sequence whose items are too many to show."""

    def __init__(self, size: int) -> None:
        self.size = size

    def __repr__(self) -> str:
        return f"<{self.size:,} items>"


def value_in(store: Store, value: Value, model: Assignment) -> Any:
    """As `readable`, but a long sequence gives its length."""
    found = readable(partial(read_back, store, value), model)
    form = forced(store[value]) if isinstance(value, Ref) and value in store else value
    if found is _LEFT_OUT and isinstance(form, Array):
        return _Long(*evaluate([form.size], model))
    return found


def readable(read: Callable[[Assignment], Any], model: Assignment) -> Any:
    """What `read` takes from the model, or a marker if it has no such value."""
    try:
        found = read(_Rationed(model) if isinstance(model, Candidate) else model)
    except _UNREADABLE:
        return _LEFT_OUT
    return _LEFT_OUT if isinstance(found, Marker) or callable(found) else found


def written(values: Mapping[str, Any]) -> dict[str, str]:
    """The values as text, without those that `readable` could not read."""
    return {name: write(each) for name, each in values.items() if each is not _LEFT_OUT}


class Way(NamedTuple):
    """The way to the check that fails first."""

    landmarks: list[Check]
    failure: Check
    place: Place

    def has_values(self, model: Assignment) -> bool:
        """Whether the values are worth showing.

        With nothing taken for granted on the way they would be a counterexample, which a candidate is not.
        """
        return not isinstance(model, Candidate) or bool(_weak_points(self.landmarks))


def way_to_failure(checks: Sequence[Check], model: Assignment) -> Way | None:
    landmarks: list[Check] = []

    def follow(checks: Sequence[Check], call: Check | None) -> Way | None:
        terms = list({term: None for each in checks for term in (each.when, each.path)})
        holds: dict[Term, int] = dict(zip(terms, evaluate(terms, model), strict=True))
        for at, check in enumerate(checks):
            if not holds[check.path]:
                continue
            if check.landmark is not None:
                landmarks.append(check)
            # A call has one check for each of its events, and they all hold the same inner ones.
            is_new_call = check.inside and not (at and checks[at - 1].inside is check.inside)
            if is_new_call and (way := follow(check.inside, check)) is not None:
                return way
            if holds[check.when] and check.event is ERROR:
                # A summary was made at one call, and may be used at another.
                is_at_call = call and (check.file, check.line) == (checks[0].file, checks[0].line)
                located = call if call and is_at_call and checks[0].is_start else check
                return Way(landmarks, check, Place(located.file, located.line))
        return None

    return follow(checks, None)


def reason_for(checks: Sequence[Check], model: Assignment) -> str:
    """Say in one line where a proof fails, and what it had to rely on."""
    if (way := way_to_failure(checks, model)) is None:
        return "the solver does not settle a check"
    names = _assumed_calls(way.landmarks)
    known = ["the loop invariants"] * _has_round(way.landmarks)
    known += [f"what is known of {' and '.join(each.name for each in names)}"] * bool(names)
    check = f"the check at {short_place(way.place)}"
    return (
        f"{check} is not shown from {' and '.join(known)}" if known else f"the solver does not settle {check}"
    )


def diagnosis(way: Way, model: Assignment, arguments: Mapping[str, str]) -> FailedCheck:
    """Describe the check at the end of the way. `arguments` are those of the claim."""
    reader = _Reader(way, model)
    kind, message, place = reader.broken_rule()
    if not way.has_values(model):
        return FailedCheck(kind, reader.doubt(), short_path(place.file), place.line, _UNSHOWN)
    values = [Values("arguments", dict(arguments)), *reader.values(arguments)]
    return FailedCheck(
        kind,
        message,
        short_path(place.file),
        place.line,
        _advice(kind, way.landmarks, isinstance(model, Candidate)),
        tuple(each for at, each in enumerate(values) if each.values and each not in values[:at]),
    )


class _Reader:
    def __init__(self, way: Way, model: Assignment) -> None:
        self.way, self.model = way, model
        self.loops: dict[tuple[Scope, ast.AST], dict[Stage, Check]] = {}
        """For each loop on the way, the latest landmark of each stage since it was last entered."""
        for each in way.landmarks:
            if isinstance(mark := each.landmark, InLoop):
                if mark.stage is Stage.ENTRY:
                    self.loops[mark.scope, mark.node] = {}
                self.loops.setdefault((mark.scope, mark.node), {})[mark.stage] = each

    def _read(self, store: Store | None, value: Value) -> Any:
        return value_in(store or {}, value, self.model)

    def broken_rule(self) -> tuple[CheckKind, str, Place]:
        about, place = self.way.failure.about, self.way.place
        if about is loop_invariant or isinstance(about, Conjunction):
            return self._loop_invariant(place)
        if not isinstance(about, Rule):
            return CheckKind.EXCEPTION, _raising(about, place), place
        kind = _KINDS.get(about.violation, CheckKind.CLAIM)
        try:
            violation = self._violation(about)
        except (NotExecutable, *_UNREADABLE):
            return kind, "a contract or a type is broken", place
        is_callers = about.violation in _AT_THE_CALL
        return kind, str(violation), place if is_callers else violation.place or place

    def doubt(self) -> str:
        """The check, with no word of the values."""
        about, place = self.way.failure.about, self.way.place
        if about is loop_invariant or isinstance(about, Conjunction):
            return f"{self._invariant_at(place)[0]} is not shown to hold on entry"
        if not isinstance(about, Rule):
            return _raising(about, place, is_sure=False)
        with contextlib.suppress(NotExecutable, *_UNREADABLE):
            if (claim := self._violation(about).claim) is not None:
                named = _NAMES.get(_KINDS.get(about.violation, CheckKind.CLAIM), "")
                return f'{named}"{claim}" is not shown to hold'
        return "a contract or a type is not shown to hold"

    def _violation(self, rule: Rule) -> Violation:
        """The same words as CPython would have for it."""
        store = self.way.failure.store

        def concrete(detail: Any) -> Any:
            if type(detail) is dict and rule.violation is violations.precondition:
                return {name: self._read(store, each) for name, each in detail.items()}
            return self._read(store, detail) if not callable(detail) else detail

        details = list(map(concrete, rule.details))
        if rule.violation is violations.precondition:
            details[1] = _all_preconditions(details[0])
        return rule.violation(*details)

    def _invariant_at(self, place: Place) -> tuple[str, Place]:
        """Of `a and b`, only the part that is false is named."""
        if isinstance(about := self.way.failure.about, Conjunction):
            holds = evaluate((term for _, term in about.parts), self.model)
            for part in (part for (part, _), is_true in zip(about.parts, holds, strict=True) if not is_true):
                return f'the part "{ast.unparse(part)}" of the loop invariant', Place(place.file, part.lineno)
        calls = [call for each in _statements_at(place) if (call := call_of("loop_invariant", each))]
        text = " and ".join(ast.unparse(call.args[0]) for call in calls)
        named = f'the loop invariant "{text}"' if text else "a loop invariant"
        return named, Place(place.file, calls[0].lineno) if calls else place

    def _loop_invariant(self, place: Place) -> tuple[CheckKind, str, Place]:
        named, place = self._invariant_at(place)
        running = [stages for stages in self.loops.values() if Stage.EXIT not in stages]
        if running and Stage.ROUND in max(running, key=self._position):
            return CheckKind.UPKEEP, f"a round does not keep {named}", place
        return CheckKind.ENTRY, f"{named} does not hold on entry", place

    def _position(self, stages: Mapping[Stage, Check]) -> int:
        own = {id(each) for each in stages.values()}
        return max(at for at, each in enumerate(self.way.landmarks) if id(each) in own)

    def _variables(self, scope: Scope, store: Store | None) -> dict[str, str]:
        held = {name: store[ref] for name, ref in scope.refs.items() if store and ref in store}
        return written({name: self._read(store, forced(each)) for name, each in held.items()})

    def _call(self, call: AssumedCall, store: Store | None, arguments: Mapping[str, str]) -> Values:
        named = {name: call.arguments[name] for name in call.declaration.signature.parameters}
        found = {name: self._read(store, each) for name, each in {**named, "result": call.result}.items()}
        known = {text: f"<the argument {name}>" for name, text in arguments.items() if len(text) > _SHORT}
        texts = {name: known.get(text, text) for name, text in written(found).items()}
        return Values(f"a call of {call.declaration.name}", texts)

    def values(self, arguments: Mapping[str, str]) -> Iterator[Values]:
        """What was taken for granted on the way, and then the variables at the failure."""
        latest = {id(each) for stages in self.loops.values() for each in stages.values()}
        nodes = {node for _, node in self.loops}
        names = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
        changing = {each.id for each in names if isinstance(each.ctx, ast.Store)}

        points = [(scope, each) for (scope, _), stages in self.loops.items() for each in stages.values()]
        for scope, each in (*points, *((scope, self.way.failure) for scope, _ in self.loops)):
            changing |= {
                name
                for name, text in self._variables(scope, each.store).items()
                if text != arguments.get(name)
            }

        def variables(scope: Scope, store: Store | None) -> dict[str, str]:
            """An argument that does not change is shown once, among the arguments."""
            return {name: text for name, text in self._variables(scope, store).items() if name in changing}

        last = None
        for each in self.way.landmarks:
            if isinstance(mark := each.landmark, AssumedCall):
                yield self._call(mark, each.store, arguments)
            elif isinstance(mark, InLoop) and id(each) in latest and mark.stage in _CAPTIONS:
                where = f" ({short_path(mark.scope.namespace.file)}:{mark.node.lineno})" * (len(nodes) > 1)
                last = variables(mark.scope, each.store)
                yield Values(_CAPTIONS[mark.stage] + where, last)
        # The variables of a call that has returned are gone.
        at_the_check = (variables(scope, self.way.failure.store) for scope, _ in reversed(self.loops))
        if (found := next(filter(None, at_the_check), last)) and found != last:
            yield Values("at the check", found)


def _all_preconditions(declaration: Declaration) -> Any:
    """The evaluator checks the preconditions as one, so it cannot tell which of them is to blame."""
    groups, every = declaration.contracts.alternatives, declaration.contracts.preconditions
    text = '" or "'.join('" and "'.join(each.text for each in group) for group in groups)
    parameters = tuple(dict.fromkeys(name for each in every for name in each.parameters))
    return replace(every[0], description=text, parameters=parameters)


def _statements_at(place: Place) -> list[ast.stmt]:
    """The simple statements that cover the line."""
    source = source_of(place.file)
    nodes = ast.walk(source.tree) if source else ()
    simple = (each for each in nodes if isinstance(each, ast.stmt) and not hasattr(each, "body"))
    return [each for each in simple if each.lineno <= place.line <= (each.end_lineno or 0)]


def _raising(about: Any, place: Place, *, is_sure: bool = True) -> str:
    """`about` is the exception or its class, if the evaluator has noted it."""
    classes = [about] if isinstance(about, type) else classes_of([about])
    names = sorted(each.__name__ for each in classes if issubclass(each, BaseException))
    if speaks_vdm():
        error = _IN_VDM.get(names[0] if names else "", "an expression is undefined, or the operation fails")
        return error if is_sure else f"this is not ruled out: {error}"
    source, statements = source_of(place.file), _statements_at(place)
    lines = source.text.split("\n")[place.line - 1 : place.line] if source else []
    code = ast.unparse(statements[0]) if len(statements) == 1 else "".join(lines).strip()
    quoted = f"`{clipped(code, _LONGEST_CODE)}`" if code else "the code"
    if not is_sure:
        return f"{quoted} is not shown to raise no {' or '.join(names) or 'exception'}"
    if code.startswith("raise"):
        return f"{quoted} is reached"
    return (
        f"{quoted} raises {' or '.join(names)}"
        if names and not code.startswith("assert ")
        else f"{quoted} fails"
    )


def _has_round(landmarks: Sequence[Check]) -> bool:
    marks = (each.landmark for each in landmarks)
    return any(isinstance(each, InLoop) and each.stage is Stage.ROUND for each in marks)


def _assumed_calls(landmarks: Sequence[Check]) -> list[Declaration]:
    marks = (each.landmark for each in landmarks)
    return list({each.declaration: None for each in marks if isinstance(each, AssumedCall)})


def _weak_points(landmarks: Sequence[Check]) -> list[str]:
    """What was taken for granted on the way, and could say more."""
    return ["a loop invariant"] * _has_round(landmarks) + ["a callee's postcondition"] * bool(
        _assumed_calls(landmarks)
    )


def _advice(kind: CheckKind, landmarks: Sequence[Check], is_candidate: bool) -> str:
    if weak := _weak_points(landmarks):
        if is_candidate and any(each.is_recursive for each in _assumed_calls(landmarks)):
            weak.append("a lemma")
        remedy = f"If no run has them, rule them out in {', or in '.join(weak)}."
        rest = ", or the prover lacks a lemma" * (is_candidate and "a lemma" not in weak)
        return f"{remedy} Otherwise {_SUSPECTS.get(kind, 'the claim')} or the code is wrong{rest}."
    if kind is CheckKind.ENTRY:
        return "Weaken the invariant, or rule these arguments out with a precondition."
    return "If the check holds on them, the prover lacks a fact: give it as an assert, or call a theorem."
