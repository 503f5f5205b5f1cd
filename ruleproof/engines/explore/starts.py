"""What both kinds of search check of the initial states, before they take a step."""

from __future__ import annotations

from functools import partial

from ruleproof.engines.explore.results import Results
from ruleproof.project.claims.machines import Run
from ruleproof.symbolic.obligations.steps import Undecided, complaint_about_start


def check_starts(results: Results) -> None:
    """Each must be a start of the machines that it refines. One outside the constraint has its invariants."""
    request, claim = results.request, results.request.claim
    for goal in request.of_form("refines"):
        for state in claim.initials:
            try:
                is_broken = complaint_about_start(claim, goal, state) is not None
            except Undecided as doubt:
                results.doubt([goal], str(doubt))
                continue
            except Exception:
                is_broken = True
            if is_broken and goal not in results.findings:
                results.fail(goal, Run(state), is_certain=True)
    for state in request.starts_outside:
        results.is_constrained = True
        results.check_predicates(state, partial(Run, state))
