"""Plain random runs of a machine, which show how long its runs are and supply valid states."""

from __future__ import annotations

import random
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.arguments import enabled_actions

LONGEST_RUN = 1000


def random_runs(claim: MachineClaim, count: int, deadline: Deadline, seed: int = 0) -> list[list[Any]]:
    """The states of each run, until nothing is enabled, a step fails, or time is up."""
    chance = random.Random(seed)
    runs: list[list[Any]] = []
    while len(runs) < count and (deadline.left or not runs):
        runs.append(states := [chance.choice(claim.initials)])
        try:
            while (
                len(states) <= LONGEST_RUN
                and deadline.left
                and (actions := enabled_actions(claim, states[-1]))
            ):
                action = chance.choice(actions)
                states.append(claim.step(states[-1], claim.operation_of(action), action.arguments))
        except Exception:  # The stateful test reports failures.
            continue
    return runs
