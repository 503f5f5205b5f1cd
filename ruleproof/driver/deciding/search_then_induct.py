"""Decides a machine's goals by a search of its states, and then by induction for what that leaves open."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.search import Outcome, explore
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.goals import Goal
from ruleproof.solvers.options import LONG
from ruleproof.verdicts import Verdict


def search_then_induct(
    request: Request,
    budget: Budget,
    for_induction: Callable[[list[Goal]], list[Goal]],
    is_final: Callable[[Goal, Finding], bool] = lambda goal, finding: finding.verdict.is_final,
) -> Outcome:
    """`for_induction` picks among the open goals. A finding by induction counts only if it is final."""
    outcome = explore(request)
    findings = dict(outcome.findings)
    decided = {goal: each.verdict for goal, each in findings.items() if each.verdict.is_final}
    # Induction ignores the constraint, so it may refute what a search with no start could not look at.
    unseen = {goal for goal, each in decided.items() if each is Verdict.VACUOUS and not request.initials}
    decided = {goal: each for goal, each in decided.items() if goal not in unseen}
    has_failed = any(each is Verdict.REFUTED and not goal.meant_to_fail for goal, each in decided.items())
    if has_failed or not (goals := for_induction([goal for goal in request.goals if goal not in decided])):
        return outcome
    from ruleproof.engines.prove.k_induction import prove_machine

    # A search that covers every state may still leave a goal about steps open, for want of arguments.
    proved = [goal for goal, each in decided.items() if each is Verdict.PROVED]
    known = [
        goal for goal in proved if goal.form in ("step", "always") and any(e.is_about_steps for e in goals)
    ]
    proofs = prove_machine(request.claim, goals, budget.part(LONG * budget.effort), request.max_depth, known)
    assumed = [text for goal in known for text in findings[goal].assumes]
    for goal, proof in ((goal, each.assuming(assumed)) for goal, each in proofs.items()):
        if goal in unseen and proof.verdict is not Verdict.REFUTED:
            continue
        if goal not in findings or is_final(goal, proof):
            findings[goal] = proof
        elif not findings[goal].verdict.is_final:
            findings[goal] = replace(findings[goal], failed_check=proof.failed_check)
    return replace(outcome, findings=findings)
