"""Sums in one normal form, so that what two sums share cancels when they are compared.

Booleans are summands too. `len(after) - len(before)` therefore keeps only the elements that differ.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruleproof.budget import METER
from ruleproof.logic.domain import Domain, plus, times
from ruleproof.logic.term import CONSTANT, LINEAR, NOT, Term, by_age, integer, known, node

Form = tuple[int, dict[Term, int]]
"""A linear form is an offset, and a factor for each summand."""

_STEPS_PER_FORM = 15


def form_of(weighted: Iterable[tuple[int, Term]]) -> Form:
    offset = 0
    factors: dict[Term, int] = {}
    for weight, term in weighted:
        if term.op is CONSTANT:
            offset += weight * term.data
        elif term.op is LINEAR:
            offset += weight * term.data[0]
            for factor, summand in zip(term.data[1], term.args, strict=True):
                factors[summand] = factors.get(summand, 0) + weight * factor
        elif term.op is NOT:
            offset += weight
            factors[term.args[0]] = factors.get(term.args[0], 0) - weight
        else:
            factors[term] = factors.get(term, 0) + weight
    METER.steps += _STEPS_PER_FORM + len(factors)
    return offset, {summand: factor for summand, factor in factors.items() if factor}


def from_form(offset: int, factors: dict[Term, int]) -> Term:
    if not factors:
        return integer(offset)
    summands = tuple(sorted(factors, key=by_age))
    weights = tuple(factors[summand] for summand in summands)
    if offset == 0 and weights == (1,) and not summands[0].is_bool:
        return summands[0]
    existing = known(LINEAR, summands, (offset, weights))
    if existing is not None:
        return existing
    return node(LINEAR, summands, (offset, weights), domain_of_form(offset, factors))


def domain_of_form(offset: int, factors: dict[Term, int]) -> Domain:
    if len(factors) == 1:
        [(summand, factor)] = factors.items()
        return summand.domain.mapped(factor, offset)
    low = high = offset
    for summand, factor in factors.items():
        least, most, _ = summand.domain
        if factor < 0:
            least, most = most, least
        low, high = plus(low, times(factor, least)), plus(high, times(factor, most))
    return Domain(low, high)


def weighted_sum(weighted: Iterable[tuple[int, Term]]) -> Term:
    return from_form(*form_of(weighted))


def add(*terms: Term) -> Term:
    return weighted_sum((1, term) for term in terms)


def subtract(a: Term, b: Term) -> Term:
    return weighted_sum(((1, a), (-1, b)))


def scale(factor: int, term: Term) -> Term:
    return weighted_sum(((factor, term),))


def as_int(term: Term) -> Term:
    return scale(1, term) if term.is_bool else term


def sides(comparison: Term) -> tuple[Term, Term]:
    """Write `x - y <= k` as `(x, y + k)`, since both back ends do better without the subtraction."""
    _, factors = form_of([(1, comparison.args[0])])
    left = {summand: factor for summand, factor in factors.items() if factor > 0}
    right = {summand: -factor for summand, factor in factors.items() if factor < 0}
    if not right:
        return comparison.args[0], integer(comparison.data)
    return from_form(0, left), from_form(comparison.data, right)
