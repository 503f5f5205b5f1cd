"""Looks for a failure on a large input by running the code, before the solver is asked about wider limits."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.subgoals import Outcome, Proof, Subgoal

NAME = "large inputs"


def is_due(goal: Subgoal) -> bool:
    return goal.is_root and goal.finding is not None and goal.proof.hunt is not None


def by_running(goal: Subgoal, budget: Budget) -> Outcome | None:
    found = failure_in(goal.proof)
    return None if found is None else Outcome(found)


def failure_in(proof: Proof) -> Finding | None:
    """A claim is hunted at most once."""
    hunt, proof.hunt = proof.hunt, None
    found = hunt and hunt(proof.suspects)
    return found and replace(found, strategies=frozenset({NAME}))
