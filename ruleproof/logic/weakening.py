"""Leaves out the hypotheses that slow every step of a solver and are seldom needed."""

from __future__ import annotations

from ruleproof.logic.connectives import conjuncts
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.term import TRUE, Term, postorder


def without_vast(formula: Term, assumed: Term, most: int) -> Term | None:
    """The formula without the parts of `assumed` that have over `most` terms, or None if there are none.

    The formula must imply `assumed`. Then it has no model if the result has none.
    """
    if len(postorder([assumed])) <= most:
        return None
    vast = {each: TRUE for each in conjuncts(assumed) if len(postorder([each])) > most}
    return substitute([formula], vast)[0] if vast else None
