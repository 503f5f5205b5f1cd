"""Non-linear arithmetic, with Python's meaning."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable

from ruleproof.logic.choice import at_most, is_table, ite, less, select
from ruleproof.logic.domain import Domain, over, plus, times
from ruleproof.logic.linear import form_of, from_form, scale
from ruleproof.logic.term import Op, Term, by_age, integer, node, tightened

BITWISE: dict[str, Callable[[int, int], int]] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_ZERO = integer(0)


def _tabulated(compute: Callable[[int, int], int], a: Term, b: Term) -> Term | None:
    """Return the result as a constant or a table, if the arguments are constants or one table."""
    if a.is_constant and b.is_constant:
        return integer(compute(a.data, b.data))
    if b.is_constant and is_table(a):
        return select(a.args[0], [integer(compute(entry.data, b.data)) for entry in a.args[1:]])
    return None


def multiply(a: Term, b: Term) -> Term:
    if a.is_constant or b.is_constant:
        return scale(a.data, b) if a.is_constant else scale(b.data, a)
    corners = [times(x, y) for x in a.domain[:2] for y in b.domain[:2]]
    low = max(0, min(corners)) if a is b else min(corners)
    return node(Op.MULTIPLY, tuple(sorted((a, b), key=by_age)), None, Domain(low, max(corners)))


def total_divide(a: int, b: int) -> int:
    return a // b if b else 0


def total_modulo(a: int, b: int) -> int:
    return a % b if b else 0


def floor_divide(a: Term, b: Term) -> Term:
    if (table := _tabulated(total_divide, a, b)) is not None:
        return table
    low, high, _ = a.domain
    if b.is_constant:
        if b.data == 0:
            return _ZERO
        offset, factors = form_of([(1, a)])
        if all(factor % b.data == 0 for factor in factors.values()):
            return from_form(offset // b.data, {term: factor // b.data for term, factor in factors.items()})
        ends = [over(low, b.data), over(high, b.data)]
    elif b.domain.low >= 0:
        ends = [low, high, 0]
    else:
        ends = [low, high, -low, -high]
    return node(Op.DIVIDE, (a, b), None, Domain(min(ends), max(ends)))


def modulo(a: Term, b: Term) -> Term:
    if (table := _tabulated(total_modulo, a, b)) is not None:
        return table
    if a.domain.low >= 0 and a.domain.high < b.domain.low:
        return a
    if b.is_constant and b.data:
        offset, factors = form_of([(1, a)])
        if all(factor % b.data == 0 for factor in factors.values()):
            return integer(offset % b.data)
    low, high = min(0, plus(b.domain.low, 1)), max(0, plus(b.domain.high, -1))
    if a.domain.low >= 0:
        high = min(high, a.domain.high)
    return node(Op.MODULO, (a, b), None, Domain(low, high))


def signed_width(domain: Domain) -> int:
    """Return the number of bits that hold every value of a finite domain in two's complement."""
    return 1 + max(int(~end if end < 0 else end).bit_length() for end in domain[:2])


def bitwise(symbol: str, a: Term, b: Term) -> Term:
    """Return `&`, `|` or `^` of two finite terms."""
    if a.is_constant:
        a, b = b, a
    if (table := _tabulated(BITWISE[symbol], a, b)) is not None:
        return table
    if a is b:
        return _ZERO if symbol == "^" else a
    if b.is_constant and b.data == 0:
        return _ZERO if symbol == "&" else a
    reach = 1 << (max(signed_width(a.domain), signed_width(b.domain)) - 1)
    naturals = [term.domain.high for term in (a, b) if term.domain.low >= 0]
    if symbol == "&" and naturals:
        domain = Domain(0, min(naturals))
    else:
        domain = Domain(0 if len(naturals) == 2 else -reach, reach - 1)
    return node(Op.BITWISE, tuple(sorted((a, b), key=by_age)), symbol, domain)


def minimum(a: Term, b: Term) -> Term:
    return tightened(ite(at_most(a, b), a, b), Domain(high=min(a.domain.high, b.domain.high)))


def maximum(a: Term, b: Term) -> Term:
    return tightened(ite(at_most(a, b), b, a), Domain(low=max(a.domain.low, b.domain.low)))


def extremes(order: Iterable[Term]) -> list[tuple[Term, bool, list[Term]]]:
    """Find each maximum (True) or minimum (False) of three or more candidates, among terms in postorder."""
    found: dict[tuple[Term, bool], list[Term]] = {}
    for term in order:
        if term.op is Op.ITE and not term.is_bool and term.args[0].op is Op.AT_MOST:
            condition, yes, no = term.args
            for is_max, pair in ((True, (no, yes)), (False, (yes, no))):
                if condition is at_most(*pair) or condition is less(*pair):
                    found[term, is_max] = [each for arm in pair for each in found.pop((arm, is_max), [arm])]
    return [(term, is_max, candidates) for (term, is_max), candidates in found.items() if len(candidates) > 2]


def absolute(term: Term) -> Term:
    return tightened(maximum(term, scale(-1, term)), Domain(low=0))


def clamp(term: Term, low: int, high: int) -> Term:
    return minimum(maximum(term, integer(low)), integer(high))
