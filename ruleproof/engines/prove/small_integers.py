"""Covers small integers only, for a loop that divides by an unbounded number round after round.

Such a loop, as in Euclid's algorithm, unrolls into nonlinear arithmetic on which Z3 can stall without
counting its work. Within a small range the same loop is a finite problem.
"""

from __future__ import annotations

import contextlib
from dataclasses import replace

from ruleproof import logic
from ruleproof.budget import Budget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Subgoal
from ruleproof.engines.prove.unrolling import by_unrolling, check, nothing_checked
from ruleproof.logic.divisibility import is_long_division
from ruleproof.runtime.truncation import near_zero
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.verdicts import Verdict


def divides_repeatedly(goal: Subgoal) -> bool:
    cut = [when for path, when in goal.obligation.unmodelled.items() if path.is_limit]
    return sum(map(is_long_division, logic.postorder(cut))) > options.MOST_DIVISIONS


def on_small_integers(goal: Subgoal, budget: Budget) -> Outcome:
    def within(distance: int) -> Case:
        ranges = {each.data: near_zero(each.domain, distance) for each in unbounded}
        return replace(goal.case, domains={**goal.case.domains, **ranges})

    if not (unbounded := [each for each in goal.obligation.inputs.variables if not each.domain.is_finite]):
        return Outcome(by_unrolling(goal, budget).finding)
    small = within(options.SMALL_INTEGERS)
    finding = Subgoal(goal.proof, budget, small, is_inductive=False).prove()
    if finding.verdict is Verdict.PROVED:
        with contextlib.suppress(OutOfTime, *SETBACKS):
            part = budget.part(options.SHORT)
            far = goal.proof.obligation(within(options.FAR_INTEGERS), USUAL, part)
            if (found := check(goal.proof, far, USUAL, part).finding).verdict is Verdict.REFUTED:
                return Outcome(found)
    ranges = {each.data: small.domains[each.data] for each in unbounded}
    notes = [f"{name} in {each.low}..{each.high}" for name, each in ranges.items()]
    if finding.verdict is Verdict.VACUOUS:
        return Outcome(nothing_checked(notes))
    if finding.verdict.strength <= 0:
        return Outcome(finding)
    return Outcome(Finding(Verdict.BOUNDED, "; ".join(notes)).noting(finding.reason))
