"""Proof by cases: one subgoal for each value of a parameter, or of whatever a theorem's `split=` names.

Fixing the square or the move lets the evaluator compute most of a board concretely, so that many small
formulas replace a large one. A claim without `split=` is split only after it has resisted as a whole.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding, weakest
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Proof, Subgoal
from ruleproof.engines.prove.unrolling import NO_INPUT
from ruleproof.runtime.enumeration import listed_values
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import REST, SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.splitting import cases_in
from ruleproof.verdicts import Verdict


def is_declared(goal: Subgoal) -> bool:
    return goal.may_split and bool(goal.claim.effort.split)


def as_declared(goal: Subgoal, budget: Budget) -> Outcome:
    with goal.proof.obligations(USUAL, budget) as obligations:
        return Outcome(
            each_case(goal.proof, cases_in(obligations, goal.claim.effort.split, goal.proof.share), budget)
        )


def candidates(goal: Subgoal) -> dict[str, int]:
    """Return the parameters that could be split on, such as a move beside a board, with their sizes."""
    if not goal.may_split or len(goal.claim.parameters) < 2:
        return {}
    scalars = {name: each for name, each in goal.claim.parameters.items() if each.is_scalar}
    sizes = {name: len(listed_values(each) or ()) for name, each in scalars.items()}
    return {name: size for name, size in sizes.items() if 1 < size <= options.MOST_CASES}


def cost_before_splitting(goal: Subgoal) -> float:
    """The whole is worth about as much as merely evaluating its cases would cost."""
    if not (sizes := candidates(goal)):
        return REST
    return max(options.SHORT, max(sizes.values()) * goal.evaluation_steps / 2)


def on_a_parameter(goal: Subgoal, budget: Budget) -> Outcome:
    """One case is proved first. If it is little easier than the whole, the whole gets another attempt."""
    proof, sizes = goal.proof, candidates(goal)
    with proof.obligations(USUAL, budget) as obligations:
        cases = list(cases_in(obligations, [max(sizes, key=sizes.__getitem__)], proof.share))
    spent = budget.spent
    sample = each_case(proof, [cases.pop(len(cases) // 2)], budget)
    if sample.verdict is Verdict.REFUTED:
        return Outcome(sample)
    if (steps := len(cases) * (budget.spent - spent) / 3) > 2 * options.SHORT:
        with contextlib.suppress(*SETBACKS):
            return Outcome(each_case(proof, [Case()], budget.part(steps)))
    return Outcome(weakest(sample, each_case(proof, cases, budget)))


def each_case(proof: Proof, cases: Iterable[Case], budget: Budget) -> Finding:
    whole = NO_INPUT
    for case in cases:
        whole = weakest(whole, Subgoal(proof, budget, case).prove())
        if whole.verdict is Verdict.REFUTED:
            break
    return whole
