"""What all random runs in CPython share; and plain ones, which show how long runs are and supply states."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Sequence
from typing import Any

from ruleproof.budget import SECOND, Deadline
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space
from ruleproof.symbolic.obligations.calls import Calls, Row, calls_of, enabled_actions, rows_in
from ruleproof.symbolic.obligations.steps import complaint_about_start, complaint_about_step
from ruleproof.symbolic.state.values import Refusal

_MOST_LISTED_ARGUMENTS = 5000
_VALUES_OF_A_SOURCE = 10
_ENDLESS_RUN = 100
_LONGEST_RUN = 1000
_ALLOWANCE = 2 * SECOND


def listed_space(claim: MachineClaim, subject: OverState) -> ArgumentSpace | None:
    """Give None if the arguments are too many to try in every state."""
    with contextlib.suppress(Refusal):
        if (space := argument_space(claim, subject)).count <= _MOST_LISTED_ARGUMENTS:
            return space
    return None


def listed_calls(claim: MachineClaim, operation: Operation) -> Calls | None:
    """Give None if the arguments that are not drawn from the state are too many to try in every state."""
    with contextlib.suppress(Refusal):
        if (calls := calls_of(claim, operation)).listed.count <= _MOST_LISTED_ARGUMENTS:
            return calls
    return None


def rows_to_try(claim: MachineClaim, operation: Operation, state: Any) -> tuple[Sequence[Row], bool]:
    """Give some rows of arguments, and whether every enabled call is among them."""
    with contextlib.suppress(Refusal):
        rows, cuts = rows_in(claim, operation, state) if listed_calls(claim, operation) else ((), ("all",))
        if not isinstance(rows, ArgumentSpace) or rows.count <= _MOST_LISTED_ARGUMENTS:
            return list(rows), not cuts
    return (), False


def with_drawn(calls: Calls, row: Row, drawn: Row) -> Row:
    """Give the row with the arguments of another, where those come from the state."""
    names = calls.operation.parameters
    return tuple(b if name in calls.drawn else a for name, a, b in zip(names, row, drawn, strict=True))


def is_inside(claim: MachineClaim, state: Any) -> bool:
    """A run ends in a state that is outside the constraint. One that fails is reported after the runs."""
    with contextlib.suppress(Exception):
        return claim.is_inside(state)
    return False


def check_step(claim: MachineClaim, goal: Goal, *states: Any) -> bool:
    """Raise if the step between two states, or the start in one, breaks the goal. Tell if a step passed."""
    try:
        if len(states) == 2:
            complaint = complaint_about_step(claim, goal, *states)
        else:
            complaint = complaint_about_start(claim, goal, *states) if goal.form == "refines" else None
    except Refusal:
        return False
    if complaint is not None:
        raise AssertionError(complaint)
    return len(states) == 2


def move_cost(claim: MachineClaim) -> int:
    """Estimate the steps of a budget that it takes to list the enabled moves and to make one."""
    calls = () if claim.offers_moves else (listed_calls(claim, each) for each in claim.operations)
    return step_cost(claim) + PREDICATE_COST * sum(
        each.listed.count * _VALUES_OF_A_SOURCE ** len(each.sources) if each else _MOST_LISTED_ARGUMENTS
        for each in calls
    )


def _allowed_moves(claim: MachineClaim) -> int:
    return max(1, _ALLOWANCE // move_cost(claim))


def run_length(claim: MachineClaim, deadline: Deadline) -> int:
    """Give enough steps for a run to reach its end, which Hypothesis's default rarely does."""
    if not (claim.offers_moves or all(listed_calls(claim, each) for each in claim.operations)):
        return _ENDLESS_RUN
    cut = min(_allowed_moves(claim), _LONGEST_RUN)
    lengths = [len(run) for run in random_runs(claim, 5, deadline) if len(run) <= cut]
    if not lengths and cut < _LONGEST_RUN and claim.offers_moves:
        lengths = [cut]  # The moves are too costly to play a run out here.
    return min(_LONGEST_RUN, max(_ENDLESS_RUN // 2, 2 * max(lengths))) if lengths else _ENDLESS_RUN


def random_runs(claim: MachineClaim, count: int, deadline: Deadline, seed: int = 0) -> list[list[Any]]:
    """Give the states of each run, until nothing is enabled or a step fails.

    A costly machine gets fewer runs, and then shorter ones. Most of the time is left to the test itself.
    """
    moves, chance, deadline = _allowed_moves(claim), random.Random(seed), deadline.within(deadline.left / 4)
    runs: list[list[Any]] = []
    while len(runs) < count and sum(map(len, runs)) <= moves and (not runs or deadline.left):
        runs.append(states := [chance.choice(claim.initials)])
        with contextlib.suppress(Exception):  # The stateful test reports failures.
            while len(states) <= min(moves, _LONGEST_RUN) and deadline.left:
                if not (actions := enabled_actions(claim, states[-1])):
                    break
                action = chance.choice(actions)
                states.append(claim.step(states[-1], claim.operation_of(action), action.arguments))
    return runs
