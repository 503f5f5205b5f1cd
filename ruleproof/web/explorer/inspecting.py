"""What is enabled in a state, and why the rest is not."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from ruleproof.budget import Deadline
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime import monitor
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space
from ruleproof.symbolic.obligations.calls import rows_in
from ruleproof.symbolic.state.values import Refusal
from ruleproof.web.explorer.notation import PYTHON, Notation
from ruleproof.web.messages import Json

_MOST_LISTED, _MOST_FOR_A_RULE = 400, 60
_SAMPLE = 2000
"""A game that lists its moves has only so many other calls tried, to show why they are disabled."""
_SECONDS = 3
_TOO_MANY = "its arguments have too many values to try each"


def written(claim: MachineClaim, state: Any, action: Action, notation: Notation) -> Json:
    operation = claim.operation_of(action)
    arguments = dict(zip(operation.parameters, map(write, action.arguments), strict=True))
    return {"operation": operation.name, "arguments": arguments, "text": notation.move(claim, state, action)}


def unmet_precondition(
    claim: MachineClaim, state: Any, operation: Operation, arguments: Sequence[Any]
) -> str | None:
    """Returns the text of the first precondition that does not hold."""
    named = operation.named(claim.private(state), arguments)
    unmet = monitor.monitored(monitor.unmet_precondition, operation.declaration, named)
    return None if unmet is None else str(unmet.text)


class _Candidates(NamedTuple):
    rows: Iterable[tuple[Any, ...]]
    remark: str | None = None
    """This says what is left out, if they are not all the arguments that there are."""


def _candidates(
    claim: MachineClaim, state: Any, operation: Operation, is_sampled: bool, notation: Notation
) -> _Candidates:
    try:
        rows, cuts = ((), ()) if is_sampled else rows_in(claim, operation, state)
    except Refusal:
        return _Candidates((), _TOO_MANY)
    remark = f"only {notation.placed(', '.join(cuts))} was tried" if cuts else None
    if isinstance(rows, ArgumentSpace):
        return _Candidates(rows, remark)
    # The calls that are drawn from the state, or offered, are all that can be enabled. Others show why.
    try:
        space = argument_space(claim, operation)
    except Refusal:
        return _Candidates(rows, _TOO_MANY if is_sampled else remark)
    if not is_sampled:
        others = space if space.count <= _MOST_FOR_A_RULE else ()
        return _Candidates([*rows, *(each for each in others if each not in rows)], remark)
    if space.count > _SAMPLE:
        sample = (space[at] for at in sorted(Random(0).sample(range(space.count), _SAMPLE)))
        return _Candidates(
            sample, f"the disabled calls are from a sample of {_SAMPLE:,} out of {space.count:,}"
        )
    return _Candidates(space, f"the disabled calls are from {', '.join(space.cuts)}" if space.cuts else None)


def _operation(
    claim: MachineClaim,
    state: Any,
    operation: Operation,
    listed: list[Action] | None,
    seconds: float,
    notation: Notation,
) -> tuple[Json, list[Action]]:
    enabled = [each for each in listed or () if each.operation == operation.function]
    disabled: dict[str, list[Action]] = {}
    rows, remark = _candidates(claim, state, operation, listed is not None, notation)
    deadline = Deadline(seconds)
    for count, row in enumerate(rows):
        if count >= _MOST_FOR_A_RULE and not deadline.left:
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
    show, parameters = partial(written, claim, state, notation=notation), operation.parameters
    shown = len(enabled[:_MOST_LISTED]) + sum(len(each[:_MOST_FOR_A_RULE]) for each in disabled.values())
    return {
        "name": operation.name,
        "title": notation.name(operation.name),
        "parameters": [
            {"name": name, "title": notation.name(name), "type": notation.type(each)}
            for name, each in parameters.items()
        ],
        "count": len(enabled),
        "enabled": list(map(show, enabled[:_MOST_LISTED])),
        "disabled": [
            {"rule": rule, "count": len(calls), "calls": list(map(show, calls[:_MOST_FOR_A_RULE]))}
            for rule, calls in disabled.items()
        ],
        "remark": remark,
        "is_complete": remark is None or listed is not None,
        "has_other_calls": shown
        < math.prod(len(listed_values(t) or ()) or math.inf for t in parameters.values()),
    }, enabled


def operations(
    claim: MachineClaim, state: Any, notation: Notation = PYTHON
) -> tuple[list[Json], list[Action]]:
    """An operation `is_complete` if no call that was left untried can be enabled."""
    listed = None
    if isinstance(claim.machine, Game) and claim.machine.moves is not None:
        with monitor.unchecked():
            listed = list(claim.machine.moves(claim.private(state)))
    seconds = _SECONDS / len(claim.operations)
    found = [_operation(claim, state, each, listed, seconds, notation) for each in claim.operations]
    return [shown for shown, _ in found], [action for _, enabled in found for action in enabled]
