"""Plain random runs of a machine, which show how long its runs are and supply valid states."""

from __future__ import annotations

import contextlib
import random
from typing import Any

from ruleproof.budget import SECOND, Deadline
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.language.games import Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.obligations.arguments import argument_space, enabled_actions
from ruleproof.symbolic.state.values import Refusal

_LONGEST_RUN = 1000
_ALLOWANCE = 2 * SECOND


def offers_moves(claim: MachineClaim) -> bool:
    return isinstance(claim.machine, Game) and claim.machine.moves is not None


def _allowed_moves(claim: MachineClaim) -> int:
    candidates = 0
    with contextlib.suppress(Refusal):
        if not offers_moves(claim):
            candidates = sum(argument_space(claim, each).count for each in claim.operations)
    return max(1, _ALLOWANCE // (step_cost(claim) + PREDICATE_COST * candidates))


def steps_to_the_end(claim: MachineClaim, deadline: Deadline) -> int | None:
    """Give a generous bound on the length of the runs that end, or None if none seems to."""
    cut = min(_allowed_moves(claim), _LONGEST_RUN)
    lengths = [len(run) for run in random_runs(claim, 5, deadline) if len(run) <= cut]
    if not lengths and cut < _LONGEST_RUN and offers_moves(claim):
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
