"""Tries small inputs first, where the types have no bound.

Most faults show there, and a claim that is too hard at the usual limits still gets a `bounded` verdict. The
smallest inputs draw the members of their sets from a few values, so that each set is a row of Booleans.
"""

from __future__ import annotations

from collections.abc import Callable

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.unrolling import Deepening
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers.portfolio import Undecided
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_FEW_KEYS = Limits(length=3, unrolling=4, has_few_keys=True)
_ANY_KEYS = Limits(length=3, unrolling=4)
_SMALLER = (
    Limits(length=3, unrolling=3, has_few_keys=True),
    Limits(length=2, unrolling=2, has_few_keys=True),
)
_PATIENCE = 10.0
_SHARE = 30
"""With a long timeout, a wider attempt gets that part of it instead."""


def _cuts(claim: FunctionClaim, limits: Limits) -> list[str]:
    layout = Layout(Purpose.INPUT, limits)
    try:
        for name, described in claim.parameters.items():
            layout.shape(described, name)
    except (Refusal, Empty, TooDeep):
        return []
    return layout.cuts


def scouted(cases: Deepening, deadline: Deadline, in_full: Callable[[Deadline], Finding]) -> Finding:
    """What `in_full` finds, unless small inputs fail, or it takes too long to improve on them."""
    if not (cuts := _cuts(cases.claim, _FEW_KEYS)):
        return in_full(deadline)
    best, is_easy, patience = None, True, max(_PATIENCE, deadline.left / _SHARE)
    for limits in (_FEW_KEYS, *_SMALLER):
        try:
            best = _at(cases, limits, deadline.within(min(3 * patience, deadline.left / 3)))
            break
        except (OutOfTime, Undecided, RecursionError):
            is_easy = False
    if best is None or best.verdict is Verdict.REFUTED:
        return best or in_full(deadline)
    try:
        if is_easy and cuts != _cuts(cases.claim, _ANY_KEYS):
            best = _at(cases, _ANY_KEYS, deadline.within(patience / 2)) or best
        if is_easy and best.verdict is not Verdict.REFUTED:
            wider = in_full(deadline.within(patience))
            best = best if str(wider.reason).endswith(deadline.excuse) else wider
    except (OutOfTime, Undecided, RecursionError):
        pass
    return best


def _at(cases: Deepening, limits: Limits, deadline: Deadline) -> Finding | None:
    """None if that says nothing, or if the preconditions bound the inputs, so that a proof may be had."""
    try:
        obligation = cases.maker(limits, deadline).obligation(Case())
        if not obligation.inputs.layout.cuts:
            return None
        finding = cases.with_a_result(cases.relying(obligation, limits, deadline)[0], limits, deadline)
    except Refusal:
        return None
    return finding if finding.verdict in (Verdict.BOUNDED, Verdict.REFUTED) else None
