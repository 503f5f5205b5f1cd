"""The rows of the table that try guessed invariants and measures on a loop that unrolling cuts off."""

from __future__ import annotations

from contextlib import suppress

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.engines.prove.inference.clauses import is_linear
from ruleproof.engines.prove.inference.search import Search
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Subgoal
from ruleproof.engines.prove.unrolling import check
from ruleproof.logic import FALSE, Term
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.state.events import LongLoop
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict


def _cut_off(goal: Subgoal) -> Term:
    """The condition that a loop outlasts its unrolling, if inference may make a proof of that."""
    unrolled = goal.built(USUAL)
    if unrolled is None or unrolled.cuts or not (goal.may_guess and goal.proof.may_guess):
        return FALSE
    paths = (when for path, when in unrolled.unmodelled.items() if isinstance(path, LongLoop))
    return logic.both(unrolled.assumed, logic.any_of(paths))


def is_bounded_by_a_loop(goal: Subgoal) -> bool:
    return goal.finding is not None and _cut_off(goal) is not FALSE


def unrolls_badly(goal: Subgoal) -> bool:
    """Whether unrolling the loop may stall among products and quotients, or meets what it cannot model."""
    if goal.limits != USUAL:
        return False
    unrolled = goal.obligation
    if (cut_off := _cut_off(goal)) is FALSE:
        return False
    if is_linear(unrolled.failure, cut_off) and all(path.is_limit for path in unrolled.unmodelled):
        return False
    with suppress(*SETBACKS), evidence.gathering():
        return goal.proof.satisfy(cut_off, goal.budget.part(options.QUICK)) is not None
    return True


def by_inference(goal: Subgoal, _: Budget) -> Outcome | None:
    """It has an allowance of its own, so that a failure leaves widening as much as it had."""
    with goal.aside(options.LONG * goal.budget.effort) as budget, suppress(Refusal, *SETBACKS):
        search = Search(goal.proof, goal.case, USUAL, budget)
        if search.run():
            finding = check(goal.proof, search.obligation(), USUAL, budget).finding
            if finding.verdict is Verdict.PROVED:
                return Outcome(finding)
        goal.proof.has_guessed_in_vain = goal.is_root and search.is_about_integers
    goal.proof.may_guess = False  # The claim will not be proved in this way, whatever its other cases give.
    return None
