"""Looks for a failure on a large input by running the code, before the solver is asked about wider limits."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.candidates import suggested
from ruleproof.engines.prove.subgoals import Outcome, Proof, Subgoal
from ruleproof.verdicts import Verdict

NAME = "large inputs"
_MOST_SUSPECTS = 3


def is_due(goal: Subgoal) -> bool:
    return goal.is_root and goal.finding is not None and goal.proof.hunt is not None


def by_running(goal: Subgoal, budget: Budget) -> Outcome | None:
    found = failure_in(goal.proof)
    return None if found is None else Outcome(found)


def failure_in(proof: Proof, *, from_small: bool = False) -> Finding | None:
    """A claim is hunted at most once, first on the inputs at which an induction has failed."""
    hunt, proof.hunt = proof.hunt, None
    if hunt is None:
        return None
    suspects = [x for step in proof.failed_steps[-_MOST_SUSPECTS:] for x in suggested(*step, proof.budget)]
    if (found := hunt(suspects, from_small)) is None or found.verdict is Verdict.TESTED:
        proof.is_inhabited |= found is not None
        return None
    return replace(found, strategies=frozenset({NAME}))
