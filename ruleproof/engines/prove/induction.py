"""Proof by loop invariants and by the contracts of recursive calls, after Floyd and Hoare.

The evaluator replaces a loop by its invariant, and a recursive call by its contract. That allows more
behavior than the code has, so a proof counts and a failure does not: the subgoal is then unrolled instead.
"""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.subgoals import Outcome, Subgoal
from ruleproof.engines.prove.unrolling import check
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.state.values import UNORDERED
from ruleproof.verdicts import Verdict


def by_induction(goal: Subgoal, budget: Budget) -> Outcome | None:
    outcome = inductive_step(goal, budget)
    if outcome.finding.verdict.strength > 0:
        return outcome
    if not any(each.endswith(f": {outcome.finding.reason}") for each in goal.remarks):
        goal.remarks.append(f"induction fails: {outcome.finding.reason}")
    goal.is_inductive = False
    return None


def inductive_step(goal: Subgoal, budget: Budget) -> Outcome:
    try:
        finding, wider = check(goal.proof, goal.obligation, goal.limits, budget)
    except SETBACKS:
        return Outcome(Finding(Verdict.UNKNOWN, "Z3 did not decide its step"))
    reason = finding.reason and finding.reason.replace(UNORDERED, "a loop changes more than integers")
    return Outcome(replace(finding, reason=reason), wider)
