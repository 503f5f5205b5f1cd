"""A theorem as terms, with its opaque functions left unknown and its lemmas as hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import Term
from ruleproof.logic.weakening import without_vast
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.operations.opaque import (
    congruence,
    facts_from,
    opaque_declarations,
    require_determinate,
)
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.opacity import Opacity

_VAST = 10_000
"""A hypothesis of more terms than this is at first left out, since the lemmas mostly do without it."""


class Cited(NamedTuple):
    obligation: Obligation
    doubts: Iterator[Term]
    """The condition that, for all that the lemmas say, an input fails or meets something unmodelled.

    A weaker and smaller one may come first. If any of them has no model, the theorem follows.
    """
    lemmas: list[Callable[..., Any]]
    refused: list[UnmodelledPath]
    """Where `using` has met something unmodelled, so that its later lemmas may be missing."""
    assumes: set[str]


def with_lemmas(claim: FunctionClaim, case: Case, budget: Budget) -> Cited:
    using = claim.using
    assert claim.theorem is not None and using is not None
    opacity = Opacity(opaque_declarations(claim.theorem.opaque))
    obligations = Obligations(claim, Limits(), budget, opacity)
    found, ev = obligations.obligation(case), obligations.ev
    doubt = logic.any_of([found.failure, *found.unmodelled.values()])
    refused: list[UnmodelledPath] = []
    if logic.both(found.assumed, doubt) is not logic.FALSE:
        known = obligations.admitted_inputs(case)[1]
        arguments = [known[name] for name in claim.split_parameters(using, "using")]
        facts, refused = facts_from(ev, opacity, lambda: ev.call(using, arguments))
        require_determinate(ev)
        doubt = logic.both(doubt, facts)
    doubt = logic.both(found.assumed, doubt)
    weaker = without_vast(doubt, found.assumed, _VAST)
    doubts = (logic.both(each, congruence(each)) for each in (weaker, doubt) if each is not None)
    return Cited(found, doubts, list(opacity.cited), refused, ev.assumptions.unproved)
