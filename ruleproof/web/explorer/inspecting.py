"""What is enabled in a state, why the rest is not, and the value of each invariant there."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.driver.counterexamples.drawing import move_text
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime import monitor
from ruleproof.runtime.choices import for_all_picks, for_some_picks
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import brief, fields_of, write
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, accepts, argument_space
from ruleproof.symbolic.obligations.calls import rows_in
from ruleproof.symbolic.state.values import Refusal
from ruleproof.web.messages import Json

_MOST_LISTED, _MOST_FOR_A_RULE = 400, 60
_SAMPLE = 2000
"""A game that lists its moves has only so many other calls tried, to show why they are disabled."""
_SECONDS = 3
_TOO_MANY = "its arguments have too many values to try each"


def written(claim: MachineClaim, state: Any, action: Action) -> Json:
    operation = claim.operation_of(action)
    arguments = dict(zip(operation.parameters, map(write, action.arguments), strict=True))
    return {"operation": operation.name, "arguments": arguments, "text": move_text(claim, state, action)}


def unmet_precondition(
    claim: MachineClaim, state: Any, operation: Operation, arguments: Sequence[Any]
) -> str | None:
    """Returns the text of the first precondition that does not hold."""
    named = operation.named(claim.private(state), arguments)
    unmet = monitor.monitored(monitor.unmet_precondition, operation.declaration, named)
    return None if unmet is None else str(unmet.text)


def _candidates(
    claim: MachineClaim, state: Any, operation: Operation, is_sampled: bool
) -> tuple[Iterable[tuple[Any, ...]], str | None]:
    """Returns the arguments to try, and a remark if they are not all that there are."""
    try:
        rows, cuts = ((), ()) if is_sampled else rows_in(claim, operation, state)
    except Refusal:
        return (), _TOO_MANY
    remark = f"only {', '.join(cuts)} was tried" if cuts else None
    if isinstance(rows, ArgumentSpace):
        return rows, remark
    # The calls that are drawn from the state, or offered, are all that can be enabled. Others show why.
    try:
        space = argument_space(claim, operation)
    except Refusal:
        return rows, _TOO_MANY if is_sampled else remark
    if not is_sampled:
        others = space if space.count <= _MOST_FOR_A_RULE else ()
        return [*rows, *(each for each in others if each not in rows)], remark
    if space.count > _SAMPLE:
        sample = (space[at] for at in sorted(Random(0).sample(range(space.count), _SAMPLE)))
        return sample, f"the disabled calls are from a sample of {_SAMPLE:,} out of {space.count:,}"
    return space, f"the disabled calls are from {', '.join(space.cuts)}" if space.cuts else None


def _operation(
    claim: MachineClaim, state: Any, operation: Operation, listed: list[Action] | None, deadline: Deadline
) -> tuple[Json, list[Action]]:
    enabled = [each for each in listed or () if each.operation == operation.function]
    disabled: dict[str, list[Action]] = {}
    rows, remark = _candidates(claim, state, operation, listed is not None)
    for count, row in enumerate(rows):
        if not deadline.left:
            remark = f"only the first {count:,} calls were tried, for lack of time"
            break
        try:
            with monitor.unchecked():
                rule = unmet_precondition(claim, state, operation, row)
        except (Exception, NotExecutable):
            rule = None  # Taking the step shows how the precondition fails.
        if rule is not None:
            disabled.setdefault(rule, []).append(Action(operation.function, row))
        elif listed is None:
            enabled.append(Action(operation.function, row))
    return {
        "name": operation.name,
        "parameters": {name: str(each) for name, each in operation.parameters.items()},
        "count": len(enabled),
        "enabled": [written(claim, state, each) for each in enabled[:_MOST_LISTED]],
        "disabled": [
            {
                "rule": rule,
                "count": len(calls),
                "calls": [written(claim, state, each) for each in calls[:_MOST_FOR_A_RULE]],
            }
            for rule, calls in disabled.items()
        ],
        "remark": remark,
    }, enabled


def operations(claim: MachineClaim, state: Any) -> tuple[list[Json], list[Action]]:
    listed = None
    if isinstance(claim.machine, Game) and claim.machine.moves is not None:
        with monitor.unchecked():
            listed = list(claim.machine.moves(claim.private(state)))
    seconds = _SECONDS / len(claim.operations)
    found = [_operation(claim, state, each, listed, Deadline(seconds)) for each in claim.operations]
    return [shown for shown, _ in found], [action for _, enabled in found for action in enabled]


def _evaluated(kind: str, text: str, evaluate: Callable[[], tuple[object, str | None]]) -> Json:
    try:
        value, detail = evaluate()
    except (Exception, NotExecutable) as error:
        value, detail = None, describe(error)
    return {"kind": kind, "text": text, "value": value, "detail": detail}


def _for_each(
    claim: MachineClaim, predicate: OverState, state: Any, is_goal: bool
) -> tuple[bool, str | None]:
    """An invariant holds for every value of its parameters. A goal is met by any."""
    holds = for_some_picks if is_goal else for_all_picks
    space = argument_space(claim, predicate)
    rows = (row for row in space if holds(partial(claim.value, predicate, state, row)) is is_goal)
    witnesses = list(itertools.islice(rows, 5))
    named = (
        ", ".join(f"{n}={brief(v)}" for n, v in zip(predicate.parameters, row, strict=True))
        for row in witnesses
    )
    return bool(
        witnesses
    ) is is_goal, f"for {'; '.join(named)}" if witnesses and predicate.parameters else None


def _of_goal(claim: MachineClaim, goal: Goal, state: Any) -> Iterator[Json]:
    if (subject := goal.subject) is None or goal.form == "step":
        return
    if goal.form == "always":
        yield _evaluated("invariant", goal.claim, lambda: _for_each(claim, subject, state, False))
    elif goal.form == "deadlock":
        yield _evaluated("final", "the state is final", lambda: (accepts(claim, goal, state), None))
    elif goal.form == "measure":
        yield _evaluated("measure", subject.name, lambda: (brief(claim.value(subject, state)), None))
    elif not goal.is_about_steps:
        for each in goal.functions:
            yield _evaluated("goal", each.name, lambda each=each: _for_each(claim, each, state, True))  # type: ignore[misc]


def _records(value: Any, seen: set[int]) -> Iterator[Any]:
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
        yield from _records(part, seen)


def _of_records(state: Any) -> Iterator[Json]:
    instances: dict[type, list[Any]] = {}
    for each in _records(state, set()):
        instances.setdefault(type(each), []).append(each)
    for cls, values in instances.items():
        for condition in record_type(cls).invariants:

            def evaluate(
                holds: Callable[..., object] = condition.function, values: list[Any] = values
            ) -> tuple[bool, str | None]:
                with monitor.unchecked():
                    wrong = [each for each in values if not holds(each)]
                    return not wrong, f"for {brief(wrong[0])}" if wrong and len(values) > 1 else None

            yield _evaluated("invariant", f"{cls.__name__}: {condition.text}", evaluate)


def invariants_hold(claim: MachineClaim, state: Any) -> bool:
    goals = (goal for goal in claim.goals if goal.form == "always")
    return all(each["value"] for goal in goals for each in _of_goal(claim, goal, state))


def claims(claim: MachineClaim, state: Any) -> list[Json]:
    """Evaluates the claims in the state. False invariants come first, and then the other invariants."""
    found = [*(each for goal in claim.goals for each in _of_goal(claim, goal, state)), *_of_records(state)]
    distinct = {(each["kind"], each["text"]): each for each in found}.values()
    return sorted(
        distinct,
        key=lambda each: (each["kind"] != "invariant", each["kind"] == "invariant" and bool(each["value"])),
    )
