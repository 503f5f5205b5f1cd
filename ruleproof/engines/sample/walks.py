"""Plain random runs of a machine, which show how long its runs are and supply valid states."""

from __future__ import annotations

import contextlib
import random
from typing import Any

from ruleproof.budget import SECOND, Deadline
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.state.values import Refusal

_MOST_LISTED_ARGUMENTS = 5000
_ENDLESS_RUN = 100
_LONGEST_RUN = 1000
_ALLOWANCE = 2 * SECOND


def listed_space(claim: MachineClaim, operation: OverState) -> ArgumentSpace | None:
    """Give None if the arguments are too many to try in every state."""
    with contextlib.suppress(Refusal):
        if (space := argument_space(claim, operation)).count <= _MOST_LISTED_ARGUMENTS:
            return space
    return None


def move_cost(claim: MachineClaim) -> int:
    """Estimate the steps of a budget that it takes to list the enabled moves and to make one."""
    spaces = () if claim.offers_moves else (listed_space(claim, each) for each in claim.operations)
    return step_cost(claim) + PREDICATE_COST * sum(
        each.count if each else _MOST_LISTED_ARGUMENTS for each in spaces
    )


def _allowed_moves(claim: MachineClaim) -> int:
    return max(1, _ALLOWANCE // move_cost(claim))


def run_length(claim: MachineClaim, deadline: Deadline) -> int:
    """Give enough steps for a run to reach its end, which Hypothesis's default rarely does."""
    if not (claim.offers_moves or all(listed_space(claim, each) for each in claim.operations)):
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
