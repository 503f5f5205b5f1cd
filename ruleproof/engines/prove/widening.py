"""Iterative deepening: repeats a `bounded` proof at wider limits, each of which replaces the last verdict."""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.prove.induction import inductive_step
from ruleproof.engines.prove.subgoals import Outcome, Subgoal
from ruleproof.engines.prove.unrolling import by_unrolling


def at_wider_limits(goal: Subgoal, budget: Budget) -> Outcome | None:
    if not goal.obligation.is_abstract:
        finding, wider = by_unrolling(goal, budget)
        return Outcome(replace(finding, strategies=frozenset({"unrolling"})), wider)
    finding, wider = inductive_step(goal, budget)
    if finding.verdict.strength <= 0:
        return None
    return Outcome(replace(finding, strategies=frozenset({"induction"})), wider)
