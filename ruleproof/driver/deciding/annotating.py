"""Says which annotations would exclude a state that is valid and that no run reaches.

Each guess becomes an invariant for the search to check, and those that hold are written into the fields'
own annotations.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import hashlib
import itertools
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ruleproof.declarations import sources
from ruleproof.declarations.functions import declaration_of
from ruleproof.declarations.types.model import Record
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.tightening import Guess, Site, mended, tighter_types
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.verdicts import Verdict

_HOMES = {
    "typing": ("Annotated", "Literal"),
    "annotated_types": ("Interval", "Len", "MaxLen", "MinLen", "Predicate"),
    "ruleproof": ("Nat", "Nat1", "Total"),
}
_NAMED_RANGES = {"Interval(ge=0)": "Nat", "Interval(ge=1)": "Nat1"}


class _NotWritten(Exception):
    """The source has no annotation with such a part."""


def invariant_goal(machine: MachineClaim, parameter: str, condition: str) -> Goal:
    """A guess for the search to check. It may well fail, and the search is to go on if it does."""
    text = f"lambda {parameter}: {condition}\n"
    file = f"<guess {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    records = (each.cls for each in machine.state_type.walk() if isinstance(each, Record))
    sources.remember(file, text)
    names = {"__name__": file, **{each.__name__: each for each in records}}
    function = eval(compile(text, file, "eval"), names)
    return Goal("always", condition, machine.place, OverState(function), meant_to_fail=True)


def extent_of(verdicts: Iterable[Verdict], machine: MachineClaim) -> str:
    is_proved = all(each is Verdict.PROVED for each in verdicts) and not machine.lacks_starts
    return "every reachable state" if is_proved else "every state that was searched"


class Annotations:
    def __init__(
        self,
        machine: MachineClaim,
        function: Callable[..., Any],
        parameter: str,
        state: Any,
        reached: Sequence[Any],
        fails: Callable[[Any], bool],
    ) -> None:
        """`state` is what the function's parameter was given, and `reached` are some states of runs.

        `fails` tells whether the call fails in the same way on another state.
        """
        self._state, self._fails = state, fails
        self._machine, self._function, self._parameter = machine, function, parameter
        self.goals: dict[Goal, Guess] = {}
        guesses: list[Guess] = []
        with contextlib.suppress(Exception):  # A spec's own `__eq__` or property may raise on such a state.
            guesses = tighter_types(machine.state_type, state, reached) if reached else []
        for guess in guesses if self._cure(guesses) else ():
            with contextlib.suppress(_NotWritten):
                self._declaration([guess])
                self.goals[invariant_goal(machine, "state", guess.condition)] = guess

    def _cure(self, guesses: Sequence[Guess]) -> bool:
        """A counterexample has any values in fields that play no part, and to exclude those is no help."""
        with contextlib.suppress(Exception):
            return bool(guesses) and not self._fails(mended(self._machine.state_type, self._state, guesses))
        return True

    def _needed(self, guesses: Sequence[Guess]) -> list[Guess]:
        """Each missing key and each wrong length is named, since the next counterexample would have it."""
        fixed = {each.site: each for each in guesses if each.mark.startswith(("Total", "Len("))}
        kept = [each for each in guesses if fixed.get(each.site, each) is each]
        if not self._cure(kept):
            return []
        for site in dict.fromkeys(each.site for each in kept if each.site not in fixed):
            if self._cure(others := [each for each in kept if each.site != site]):
                kept = others
        return kept

    def is_plausible(self, unrefuted: Collection[Goal]) -> bool:
        """Whether one of these would exclude the state, and may be offered without a proof."""
        return any(
            each.excludes and not each.needs_proof for goal, each in self.goals.items() if goal in unrefuted
        )

    def text(self, findings: Mapping[Goal, Finding]) -> str | None:
        verdicts = {guess: findings[goal].verdict for goal, guess in self.goals.items() if goal in findings}
        is_whole = not self._machine.lacks_starts
        kept = self._needed(
            [
                guess
                for guess, verdict in verdicts.items()
                if verdict in (Verdict.PROVED, Verdict.BOUNDED)
                and (not guess.needs_proof or (verdict is Verdict.PROVED and is_whole))
            ]
        )
        if not kept:
            return None
        fields: dict[tuple[type | None, str], list[Guess]] = {}
        for guess in kept:
            fields.setdefault((guess.site.cls, guess.site.field), []).append(guess)
        lines, imports = ["its types are too loose, so write"], dict[str, None]()
        for owner in dict.fromkeys(cls for cls, _ in fields):
            own = [self._declaration(each) for (cls, _), each in fields.items() if cls is owner]
            lines.append(f"  in class {owner.__name__}:" if owner else "  wherever the state is annotated:")
            lines += (f"    {each}" for each in own)
            imports |= dict.fromkeys(_imports(own, self._names(owner)))
        lines += ["  among the imports:", *(f"    {each}" for each in imports)] if imports else []
        where = extent_of((verdicts[each] for each in kept), self._machine)
        return "\n".join([*lines, f"which excludes this state, and holds in {where}"])

    def _names(self, owner: type | None) -> dict[str, Any]:
        module = sys.modules.get((owner or self._function).__module__)
        return vars(module) if module else {}

    def _declaration(self, guesses: Sequence[Guess]) -> str:
        """The line that declares a field, with these guesses about it added."""
        site = guesses[0].site
        module = sys.modules.get((site.cls or self._function).__module__)
        tree = sources.tree_of(module) if module else ast.Module([], [])
        if site.cls is None:
            declared: ast.arg | ast.AnnAssign = _parameter(self._function, self._parameter)
        else:
            declared = _field(tree, site)
        declared = copy.deepcopy(declared)
        assert declared.annotation is not None
        declared.annotation = _tightened(declared.annotation, (), guesses, _aliases(tree))
        return ast.unparse(declared)


def _parameter(function: Callable[..., Any], name: str) -> ast.arg:
    definition = sources.definition_of(declaration_of(function).body)
    for node in ast.walk(definition.args) if definition else ():
        if isinstance(node, ast.arg) and node.arg == name and node.annotation is not None:
            return node
    raise _NotWritten


def _field(tree: ast.Module, site: Site) -> ast.AnnAssign:
    name = getattr(site.cls, "__name__", None)
    classes = [each for each in ast.walk(tree) if isinstance(each, ast.ClassDef) and each.name == name]
    for node in [*classes[0].body, *ast.walk(classes[0])] if len(classes) == 1 else ():
        if isinstance(node, ast.AnnAssign):
            target = ast.unparse(node.target)
            if target == f"self.{site.field}" or (target == site.field and node in classes[0].body):
                return node
    raise _NotWritten


def _aliases(tree: ast.Module) -> dict[str, ast.expr]:
    found = {}
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found[name] = value
            case ast.stmt(name=ast.Name(name), value=value, type_params=[]):  # type: ignore[misc]
                found[name] = value
    return found


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _tightened(
    node: ast.expr, path: tuple[int, ...], guesses: Sequence[Guess], aliases: Mapping[str, ast.expr]
) -> ast.expr:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return ast.Constant(ast.unparse(_tightened(_parsed(node.value), path, guesses, aliases)))
    own = [each for each in guesses if each.site.path == path]
    inner = [each for each in guesses if each.site.path[: len(path)] == path and each not in own]
    keys = next((each.keys for each in own if each.keys), None)

    def argument(at: int, given: ast.expr) -> ast.expr:
        if keys and not at:
            return _parsed(
                keys.replace("{}", ast.unparse(given), 1) if keys.startswith("Annotated") else keys
            )
        return _tightened(given, (*path, at), inner, aliases)

    if inner or keys:
        node = _with_arguments(node, argument, aliases)
    marks = [each.mark for each in own if "=" not in each.mark]
    if limits := [each.mark for each in own if "=" in each.mark]:
        marks.append(f"Interval({', '.join(limits)})")
    if not marks:
        return node
    if ast.unparse(node) == "int" and marks[0] in _NAMED_RANGES:
        return ast.Name(_NAMED_RANGES[marks[0]])
    is_marked = isinstance(node, ast.Subscript) and _last_name(node.value) == "Annotated"
    start = ast.unparse(node)[:-1] if is_marked else f"Annotated[{ast.unparse(node)}"
    return _parsed(f"{start}, {', '.join(marks)}]")


def _with_arguments(
    node: ast.expr, change: Callable[[int, ast.expr], ast.expr], aliases: Mapping[str, ast.expr]
) -> ast.expr:
    """Change the type arguments of the collection that the annotation names."""
    match node:
        case ast.Name(name) if name in aliases:
            return _with_arguments(aliases[name], change, {k: v for k, v in aliases.items() if k != name})
        case ast.BinOp(left, ast.BitOr(), ast.Constant(None) as none):
            return ast.BinOp(_with_arguments(left, change, aliases), ast.BitOr(), none)
        case ast.Subscript(generic, given) if _last_name(generic) not in (*aliases, "Union"):
            items = given.elts if isinstance(given, ast.Tuple) else [given]
            if _last_name(generic) in ("Annotated", "Optional", "Final"):
                items = [_with_arguments(items[0], change, aliases), *items[1:]]
            else:
                items = list(itertools.starmap(change, enumerate(items)))
            return ast.Subscript(generic, ast.Tuple(items) if len(items) > 1 else items[0])
    raise _NotWritten


def _imports(lines: Sequence[str], known: Collection[str]) -> Iterator[str]:
    words = set(re.findall(r"\w+", " ".join(lines))).difference(known)
    for module, names in _HOMES.items():
        if missing := [each for each in names if each in words]:
            yield f"from {module} import {', '.join(missing)}"
