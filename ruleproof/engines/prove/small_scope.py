"""Tries small inputs first, where the types have no bound. This is Jackson's small scope hypothesis.

Most faults show there, and a claim that is too hard at the usual limits still gets a `bounded` verdict. The
smallest inputs draw the members of their sets from a few values, so that each set is a row of Booleans.
"""

from __future__ import annotations

from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Subgoal
from ruleproof.engines.prove.unrolling import check
from ruleproof.engines.prove.witnesses import with_a_result
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

SMALL = Limits(length=3, unrolling=4, has_few_keys=True)
SMALLER = Limits(length=3, unrolling=3, has_few_keys=True)
SMALLEST = Limits(length=2, unrolling=2, has_few_keys=True)
ANY_KEYS = replace(SMALL, has_few_keys=False)


def is_unbounded(goal: Subgoal) -> bool:
    is_whole = goal.is_root and not goal.claim.effort.split
    return is_whole and (goal.proof.spelling.has_text or bool(_cuts(goal.claim, SMALL)))


def has_more_keys(goal: Subgoal) -> bool:
    return goal.finding is not None and _cuts(goal.claim, SMALL) != _cuts(goal.claim, ANY_KEYS)


def _cuts(claim: FunctionClaim, limits: Limits) -> list[str]:
    layout = Layout(Purpose.INPUT, limits)
    try:
        for name, described in claim.parameters.items():
            layout.shape(described, name)
    except (Refusal, Empty, TooDeep):
        return []
    return layout.cuts


def within(limits: Limits, goal: Subgoal, budget: Budget) -> Outcome | None:
    """There is no outcome if the preconditions bound the inputs, since a proof may then be had."""
    try:
        obligation = goal.proof.obligation(goal.case, limits, budget)
        if not obligation.inputs.layout.cuts:
            return None
        finding = check(goal.proof, obligation, limits, budget).finding
        finding = with_a_result(finding, goal.proof, limits, budget)
    except Refusal:
        return None
    if finding.verdict is Verdict.BOUNDED:
        # Where a larger scope has just stalled, the usual limits have no chance.
        return Outcome(finding, None if goal.has_stalled else USUAL)
    return Outcome(finding) if finding.verdict is Verdict.REFUTED else None
