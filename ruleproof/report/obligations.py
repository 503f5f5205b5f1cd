"""A claim as VDM would state its proof obligation, with the definitions that it uses."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ruleproof.declarations.contracts import Condition
from ruleproof.declarations.functions import Declaration, declaration_of
from ruleproof.declarations.raising import Clause
from ruleproof.declarations.sources import definition_of, name_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import ANYTHING, Record, Type, is_none
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Formula, Goal, Part
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.report.notation import as_expression, formula, type_text
from ruleproof.runtime.literals import brief

_MOST_DEFINITIONS = 12


def _binds(parameters: Mapping[str, Type]) -> str:
    return ", ".join(f"{name} : {type_text(each)}" for name, each in parameters.items())


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _forall(parameters: Mapping[str, Type], body: list[str]) -> list[str]:
    return [f"forall {_binds(parameters)} &", *_indented(body)] if parameters else body


def _conjunction(parts: Sequence[str]) -> list[str]:
    return [f"{'and ' * bool(at)}{each}" for at, each in enumerate(parts)] or ["true"]


def _implication(premises: Sequence[str], conclusion: list[str]) -> list[str]:
    return [*_conjunction(premises), "=>", *_indented(conclusion)] if premises else conclusion


def _prefixed(word: str, lines: list[str]) -> list[str]:
    return [word + lines[0], *(" " * len(word) + each for each in lines[1:])]


def _grouped(lines: list[str]) -> list[str]:
    """Puts brackets around all but a plain operand, since a quantifier reaches as far as it can."""
    if len(lines) == 1 and not lines[0].startswith(("forall ", "exists ")):
        return lines
    return _prefixed("(", [*lines[:-1], lines[-1] + ")"])


def _joined(word: str, operands: Sequence[list[str]]) -> list[str]:
    return [
        line for at, each in enumerate(operands) for line in _prefixed(f"{word} " * bool(at), _grouped(each))
    ]


def _fresh(letter: str, taken: set[str]) -> str:
    return next(
        name for name in (letter, *(f"{letter}{n + 2}" for n in range(len(taken)))) if name not in taken
    )


def _expression_of(function: Any) -> ast.expr | None:
    node = definition_of(inspect.unwrap(function))
    if isinstance(node, ast.FunctionDef):
        return as_expression(node.body)
    return node.body if isinstance(node, ast.Lambda) else None


def _call(function: Callable[..., object], arguments: Iterable[str]) -> str:
    return f"{name_of(function)}({', '.join(arguments)})"


class Statement:
    """Writes one obligation, followed by the definitions of the functions and types that it mentions."""

    def __init__(self) -> None:
        self._functions: dict[Any, None] = {}
        self._types: list[Type] = []

    def _formula(self, function: Any, node: ast.expr, *, is_conjunct: bool = True) -> str:
        names = inspect.unwrap(function).__globals__
        for call in (each.func for each in ast.walk(node) if isinstance(each, ast.Call)):
            if isinstance(call, ast.Name) and inspect.isfunction(used := names.get(call.id)):
                self._functions.setdefault(used)
        return formula(node, is_conjunct=is_conjunct)

    def _predicate(self, function: Any, arguments: Iterable[str]) -> str:
        if getattr(function, "__name__", "") == "<lambda>" and (body := _expression_of(function)) is not None:
            return self._formula(function, body)
        self._functions.setdefault(function)
        return _call(function, arguments)

    def _conditions(self, conditions: Sequence[Condition]) -> list[str]:
        """Writes the conditions in the order of the source, each with its description."""
        texts = (
            (self._predicate(each.function, each.parameters), each.description) for each in conditions[::-1]
        )
        return [f"{text}  -- {' '.join(words.split())}" if words else text for text, words in texts]

    def _preconditions(self, declaration: Declaration) -> list[str]:
        groups = declaration.contracts.alternatives
        if len(groups) < 2:
            return self._conditions(groups[0] if groups else ())
        texts = (" and ".join(self._predicate(c.function, c.parameters) for c in group) for group in groups)
        return [f"({' or '.join(texts)})  -- those of any one class will do"]

    def _after_the_call(self, declaration: Declaration, name: str, also: Sequence[str] = ()) -> list[str]:
        contracts, expected = declaration.contracts, declaration.result_type
        posts = [*self._conditions(contracts.postconditions), *also]
        olds = [
            f"{each.text}~ = {self._predicate(each.function, each.parameters)}"
            for each in contracts.snapshots
        ]
        lines = [f"let {', '.join(olds)} in"] * bool(olds)
        self._types.append(expected)
        if declaration.is_implicit:
            return [*lines, f"exists result : {type_text(expected)} &", *_indented(_conjunction(posts))]
        posts += [f"is_(result, {type_text(expected)})"] * (
            expected is not ANYTHING and not is_none(expected)
        )
        self._functions.setdefault(declaration.function)
        call = f"{name}({', '.join(declaration.signature.parameters)})"
        return [*lines, f"let result = {call} in", *_indented(_conjunction(posts))]

    def _trap(self, clause: Clause) -> str:
        """An exception that the call may end in. What follows is about the calls that return."""
        if (when := clause.when) is None:
            return f"raises({clause.names}) or"
        return f"if {self._predicate(when.function, when.parameters)} then raises({clause.names}) else"

    def of_function(self, claim: FunctionClaim) -> list[str]:
        declaration, body = claim.declaration, _expression_of(claim.function)
        self._types += claim.parameters.values()
        if claim.theorem is not None and body is not None and not declaration.contracts.postconditions:
            conclusion = [self._formula(claim.function, body, is_conjunct=False)]
        else:
            changed = {name: claim.parameters[name] for name in claim.mutable_parameters}
            also = ["result"] * (claim.theorem is not None)
            also += [f"is_(self, {claim.owner.__name__})"] if claim.is_constructor and claim.owner else []
            also += [f"is_({name}, {type_text(each)})  -- after the call" for name, each in changed.items()]
            conclusion = self._after_the_call(declaration, claim.subject, also)
            conclusion = [
                *map(self._trap, sorted(claim.raising, key=lambda each: not each.when)),
                *conclusion,
            ]
        return self._with_definitions(
            _forall(claim.parameters, _implication(self._preconditions(declaration), conclusion))
        )

    def _holds(self, predicate: OverState) -> str:
        return self._predicate(predicate.function, predicate.declaration.signature.parameters)

    def of_goal(self, claim: MachineClaim, goal: Goal) -> list[str]:
        self._types.append(claim.state_type)
        return self._with_definitions(self._goal(claim, goal))

    def _goal(self, claim: MachineClaim, goal: Goal) -> list[str]:
        subject = goal.subject
        state, further = ("state", {}) if subject is None else (subject.state_name, subject.parameters)
        reachable = f"{state} in set reachable({claim.name}) &"

        def always(body: Iterable[str]) -> list[str]:
            return [f"forall {reachable}", *_indented(body)]

        if goal.form == "initial":
            lines = [f"is_({brief(each)}, {type_text(claim.state_type)})" for each in claim.initials[:3]]
            return _conjunction(lines) + ["and ..."] * (len(claim.initials) > 3)
        if goal.form == "deadlock":
            cases = [
                _exists(each.parameters, f"pre_{_call(each.function, [state, *each.parameters])}")
                for each in claim.operations
            ]
            cases += [" ".join(_forall(further, [self._holds(subject)]))] if subject else []
            return always(f"{'or ' * bool(at)}({each})" for at, each in enumerate(cases))
        assert subject is not None
        if goal.form == "step":
            premises = self._preconditions(subject.declaration)
            conclusion = self._after_the_call(subject.declaration, subject.name)
            return always(_forall(further, _implication(premises, conclusion)))
        holds = self._holds(subject)
        if goal.form == "always":
            return always(_forall(further, [holds]))
        if goal.form == "reachable":
            return _forall(further, [f"exists {reachable} {holds}"])
        if goal.form == "measure":
            falls = f"let size = lambda {state} & {holds} in 0 <= size(next) and size(next) < size({state})"
            return always([f"forall next in set successors({state}) &", f"  {falls}"])
        if goal.form == "each_step":
            before, after = subject.state_names
            return always(
                [f"forall {after} in set successors({before}) &", *_indented(_forall(further, [holds]))]
            )
        if goal.form == "refines":
            abstract = claim.abstract_of(goal)
            self._types.append(abstract.state_type)
            starts = [
                f"forall {state} in set initial({claim.name}) &",
                f"  retrieve({state}) in set initial({abstract.name})",
            ]
            steps = [
                f"forall next in set successors({state}) &",
                f"  retrieve(next) = retrieve({state})",
                f"  or retrieve(next) in set successors({abstract.name}, retrieve({state}))",
            ]
            return [
                f"let retrieve = lambda {state} & {holds} in",
                *_indented(_joined("and", [starts, always(steps)])),
            ]
        assert goal.formula is not None
        further = {name: each for atom in goal.functions for name, each in atom.parameters.items()}
        along = self._along(goal.formula, None, set(further))
        return _forall(further, [f"forall run in set fair_runs({claim.name}) &", *_indented(along)])

    def _along(self, part: Part, now: str | None, taken: set[str]) -> list[str]:
        """States that the part holds at the index `now` of the run, or at its start."""
        if not isinstance(part, Formula):
            return [f"(let {part.state_name} = run({now or 1}) in {self._holds(part)})"]
        first, last = part.parts[0], part.parts[-1]
        if part.form == "~":
            return _prefixed("not ", _grouped(self._along(first, now, taken)))
        if part.form in ("&", "|"):
            return _joined(
                "and" if part.form == "&" else "or", [self._along(each, now, taken) for each in part.parts]
            )
        is_for_some = part.form in ("eventually", "until")
        then = _fresh("j" if is_for_some else "i", taken)
        taken, later = taken | {then}, [[f"{then} >= {now}"]] * (now is not None)
        if is_for_some:
            demands = [*later, self._along(last, then, taken)]
            if part.form == "until":
                between = _fresh("k", taken)
                meanwhile = _indented(self._along(first, between, taken | {between}))
                demands.append([f"forall {between} in set {{{now or 1}, ..., {then} - 1}} &", *meanwhile])
            head = f"exists {then} in set inds run &"
            if all(len(each) == 1 for each in demands):
                return [f"{head} {' and '.join(_grouped(each)[0] for each in demands)}"]
            return [head, *_indented(_joined("and", demands))]
        premises = later + ([self._along(first, then, taken)] if part.form == "leads_to" else [])
        waits = Formula("eventually", (last,)) if part.form == "infinitely_often" else last
        demand = self._along(part.response if part.form == "leads_to" else waits, then, taken)
        body = [*_joined("and", premises), "=>", *_indented(demand)] if premises else demand
        return [f"forall {then} in set inds run &", *_indented(body)]

    def _with_definitions(self, lines: list[str]) -> list[str]:
        found = [*self._records(), *self._definitions()]
        return [*lines, *(["", "where", *_indented(found)] if found else [])]

    def _records(self) -> Iterator[str]:
        for record in {
            part: None for each in self._types for part in each.walk() if isinstance(part, Record)
        }:
            yield f"{type_text(record)} :: {_binds(record.fields)}"
            if record.invariants:
                yield from _indented(
                    ["inv self ==", *_indented(_conjunction(self._conditions(record.invariants)))]
                )

    def _definitions(self) -> Iterator[str]:
        """Defines each mentioned function that is one expression. A definition may mention further ones."""
        done = 0
        while done < min(len(self._functions), _MOST_DEFINITIONS):
            function, done = list(self._functions)[done], done + 1
            body = None if is_library(getattr(function, "__module__", None)) else _expression_of(function)
            if body is not None:
                head = _call(function, declaration_of(function).signature.parameters)
                yield f"{head} == {self._formula(function, body, is_conjunct=False)}"


def _exists(parameters: Mapping[str, Type], body: str) -> str:
    return f"exists {_binds(parameters)} & {body}" if parameters else body
