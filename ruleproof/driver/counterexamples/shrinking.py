"""Shortens a random run that fails.

Hypothesis shrinks its draws, but dropping a draw changes which moves the later ones pick.
"""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget, OutOfBudget, OutOfTime
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_run
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run

_STEPS_PER_REPLAYED_CALL = 200
_SHORT_RUN = 50
"""In a run of up to so many steps, every stretch is tried."""


def shortened(claim: MachineClaim, goal: Goal, run: Run, budget: Budget) -> Run:
    """Drop stretches of steps, long ones first, for as long as the run still fails."""
    count = len(run.actions)
    halvings = [count >> bits for bits in range(1, count.bit_length())] * (count > _SHORT_RUN)
    for length in (*halvings, *range(min(count - 1, _SHORT_RUN), 0, -1)):
        start = 0
        while start + length <= len(run.actions):
            end = start + length
            actions, states = run.actions[:start] + run.actions[end:], run.states[:start] + run.states[end:]
            shorter = replace(run, actions=actions, states=states)
            try:
                budget.spend(_STEPS_PER_REPLAYED_CALL * len(shorter.actions))
                replay_run(claim, goal, shorter)
                run = shorter
            except NotReproduced:
                start += length if len(run.actions) > _SHORT_RUN else 1
            except (OutOfBudget, OutOfTime):
                return run
    return run
