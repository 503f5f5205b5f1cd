"""The value of each invariant and each goal of a machine in one state."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.runtime import monitor
from ruleproof.runtime.choices import for_all_picks, for_some_picks
from ruleproof.runtime.literals import brief, fields_of, read
from ruleproof.symbolic.obligations.arguments import accepts, argument_space
from ruleproof.web.explorer.notation import PYTHON, Notation
from ruleproof.web.messages import Json

_MOST_WITNESSES = 5
_Value = tuple[object, str | None]
"""A value, and for which arguments or which record it has come about."""


class Instance(NamedTuple):
    """A goal at the further arguments that a counterexample is about."""

    goal: str
    arguments: dict[str, str]


class _Item(NamedTuple):
    kind: str
    text: str
    evaluate: Callable[[], _Value]


def _for_each(claim: MachineClaim, predicate: OverState, state: Any, is_goal: bool) -> _Value:
    """An invariant holds for every value of its parameters. A goal is met by any."""
    holds = for_some_picks if is_goal else for_all_picks
    space = argument_space(claim, predicate)
    rows = (row for row in space if holds(partial(claim.value, predicate, state, row)) is is_goal)
    witnesses = list(itertools.islice(rows, _MOST_WITNESSES))
    named = (
        ", ".join(f"{n}={brief(v)}" for n, v in zip(predicate.parameters, row, strict=True))
        for row in witnesses
    )
    detail = f"for {'; '.join(named)}" if witnesses and predicate.parameters else None
    return bool(witnesses) is is_goal, detail


def _at(claim: MachineClaim, predicate: OverState, state: Any, texts: Sequence[str]) -> _Value:
    row = list(map(read, texts, predicate.parameters.values()))
    return for_some_picks(partial(claim.value, predicate, state, row)), None


def _of_goal(claim: MachineClaim, goal: Goal, state: Any, about: Instance | None) -> Iterator[_Item]:
    if (subject := goal.subject) is None or goal.form == "step":
        return
    if goal.form == "always":
        yield _Item("invariant", goal.claim, partial(_for_each, claim, subject, state, False))
    elif goal.form == "deadlock":
        yield _Item("final", "the state is final", lambda: (accepts(claim, goal, state), None))
    elif goal.form == "measure":
        yield _Item("measure", subject.name, lambda: (brief(claim.value(subject, state)), None))
    elif not goal.is_about_steps:
        given = about.arguments if about and about.goal == goal.claim else {}
        for each in goal.functions:
            if each.parameters and each.parameters.keys() <= given.keys():
                call = f"{each.name}({', '.join(f'{name}={given[name]}' for name in each.parameters)})"
                yield _Item(
                    "goal", call, partial(_at, claim, each, state, [given[n] for n in each.parameters])
                )
            else:
                yield _Item("goal", each.name, partial(_for_each, claim, each, state, True))


def records_in(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    seen.add(id(value))
    parts: Iterable[Any] = ()
    if is_record(type(value)):
        yield value
        parts = fields_of(value).values()
    elif isinstance(value, Mapping):
        parts = [*value, *value.values()]
    elif isinstance(value, tuple | list | set | frozenset):
        parts = value
    for part in parts:
        yield from records_in(part, seen)


def _of_all(holds: Callable[..., object], values: list[Any]) -> _Value:
    with monitor.unchecked():
        wrong = [each for each in values if not holds(each)]
        return not wrong, f"for {brief(wrong[0])}" if wrong and len(values) > 1 else None


def _of_records(state: Any, notation: Notation) -> Iterator[_Item]:
    instances: dict[type, list[Any]] = {}
    for each in records_in(state):
        instances.setdefault(type(each), []).append(each)
    for cls, values in instances.items():
        for condition in (record := record_type(cls)).invariants:
            text = f"{notation.type(record)}: {condition.text}"
            yield _Item("invariant", text, partial(_of_all, condition.function, values))


def _evaluated(item: _Item, notation: Notation) -> Json:
    try:
        value, detail = item.evaluate()
    except (Exception, NotExecutable) as error:
        value, detail = None, notation.failure(error)
    return {"kind": item.kind, "text": item.text, "value": value, "detail": detail}


def is_final(claim: MachineClaim, state: Any) -> bool:
    try:
        return accepts(claim, claim.deadlock, state)
    except (Exception, NotExecutable):
        return False


def false_invariant(claim: MachineClaim, state: Any) -> str | None:
    items = (
        each for goal in claim.goals if goal.form == "always" for each in _of_goal(claim, goal, state, None)
    )
    return next((each.text for each in items if not _evaluated(each, PYTHON)["value"]), None)


def claims(claim: MachineClaim, state: Any, notation: Notation, about: Instance | None) -> list[Json]:
    """Evaluates the claims in the state. False invariants come first, and then the other invariants."""
    items = [each for goal in claim.goals for each in _of_goal(claim, goal, state, about)]
    distinct = {(each.kind, each.text): each for each in (*items, *_of_records(state, notation))}.values()
    return sorted(
        (_evaluated(each, notation) for each in distinct),
        key=lambda each: (each["kind"] != "invariant", each["kind"] == "invariant" and bool(each["value"])),
    )
