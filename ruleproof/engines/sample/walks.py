"""Plain random runs of a machine, which show how long its runs are and supply valid states."""

from __future__ import annotations

import contextlib
import random
from typing import Any

from ruleproof.budget import SECOND, Deadline
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.obligations.arguments import argument_space, enabled_actions
from ruleproof.symbolic.state.values import Refusal

MOST_LISTED_ARGUMENTS = 5000
_LONGEST_RUN = 1000
_ALLOWANCE = 2 * SECOND


def move_cost(claim: MachineClaim) -> int:
    """Estimate the steps of a budget that it takes to list the enabled moves and to make one."""
    candidates = 0
    for operation in () if claim.offers_moves else claim.operations:
        with contextlib.suppress(Refusal):
            candidates += min(MOST_LISTED_ARGUMENTS, argument_space(claim, operation).count)
    return step_cost(claim) + PREDICATE_COST * candidates


def _allowed_moves(claim: MachineClaim) -> int:
    return max(1, _ALLOWANCE // move_cost(claim))


def steps_to_the_end(claim: MachineClaim, deadline: Deadline) -> int | None:
    """Give a generous bound on the length of the runs that end, or None if none seems to."""
    cut = min(_allowed_moves(claim), _LONGEST_RUN)
    lengths = [len(run) for run in random_runs(claim, 5, deadline) if len(run) <= cut]
    if not lengths and cut < _LONGEST_RUN and claim.offers_moves:
        lengths = [cut]  # The moves are too costly to play a run out here.
    return min(_LONGEST_RUN, 2 * max(lengths)) if lengths else None


def random_runs(claim: MachineClaim, count: int, deadline: Deadline, seed: int = 0) -> list[list[Any]]:
    """Give the states of each run, until nothing is enabled or a step fails.

    A costly machine gets fewer runs, and then shorter ones.
    """
    moves = _allowed_moves(claim)
    chance = random.Random(seed)
    runs: list[list[Any]] = []
    while len(runs) < count and sum(map(len, runs)) <= moves:
        runs.append(states := [chance.choice(claim.initials)])
        with contextlib.suppress(Exception):  # The stateful test reports failures.
            while len(states) <= min(moves, _LONGEST_RUN) and (actions := enabled_actions(claim, states[-1])):
                deadline.check()
                action = chance.choice(actions)
                states.append(claim.step(states[-1], claim.operation_of(action), action.arguments))
    return runs
