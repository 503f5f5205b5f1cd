"""Comparisons, if-then-else and table look-ups, which simplify one another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import repeat
from operator import attrgetter

from ruleproof.logic.connectives import both, either, negate
from ruleproof.logic.domain import Bound, Domain
from ruleproof.logic.linear import add, form_of, from_form, scale, weighted_sum
from ruleproof.logic.term import (
    AT_MOST,
    CONSTANT,
    EQUAL,
    FALSE,
    ITE,
    LINEAR,
    NOT,
    SELECT,
    TRUE,
    Op,
    Term,
    boolean,
    by_age,
    integer,
    known,
    node,
)

_MOST_REARRANGED = 4
_WITH_AN_OFFSET = (CONSTANT, LINEAR, NOT)
_IS_CONSTANT = attrgetter("is_constant")

_comparisons: dict[tuple[Op, Term, int], Term] = {}


def equal(a: Term, b: Term) -> Term:
    if a is b:
        return TRUE
    if a.is_bool and b.is_bool:
        return iff(a, b)
    if b.is_constant and a.op not in _WITH_AN_OFFSET:
        return _compare(EQUAL, a, int(b.data))
    offset, factors = form_of(((1, a), (-1, b)))
    if not factors:
        return boolean(offset == 0)
    if (a.domain.listed or b.domain.listed) and a.domain.meet(b.domain).is_empty:
        return FALSE
    divisor, subject = _primitive(factors)
    return FALSE if offset % divisor else _compare(EQUAL, subject, -offset // divisor)


def at_most(a: Term, b: Term) -> Term:
    if a.domain.high <= b.domain.low or a.domain.low > b.domain.high:
        return boolean(a.domain.high <= b.domain.low)
    if b.is_constant and a.op not in _WITH_AN_OFFSET:
        return _compare(AT_MOST, a, int(b.data))
    offset, factors = form_of(((1, a), (-1, b)))
    if not factors:
        return boolean(offset <= 0)
    divisor, subject = _primitive(factors)
    if divisor > 0:
        return _compare(AT_MOST, subject, -offset // divisor)
    return negate(_compare(AT_MOST, subject, (offset - 1) // -divisor))


def less(a: Term, b: Term) -> Term:
    return negate(at_most(b, a))


def within(term: Term, low: Bound, high: Bound) -> Term:
    above = TRUE if low == -math.inf else at_most(integer(low), term)
    return both(above, TRUE if high == math.inf else at_most(term, integer(high)))


def iff(a: Term, b: Term) -> Term:
    if b.serial < a.serial:
        a, b = b, a
    return ite(a, b, negate(b))


def _primitive(factors: dict[Term, int]) -> tuple[int, Term]:
    """Write a sum as `divisor * subject`, where the subject's first factor is positive."""
    if len(factors) == 1:
        [(summand, factor)] = factors.items()
        return factor, summand
    divisor = math.gcd(*factors.values())
    if factors[min(factors, key=by_age)] < 0:
        divisor = -divisor
    return divisor, from_form(0, {summand: factor // divisor for summand, factor in factors.items()})


def settled(op: Op, domain: Domain, limit: int) -> bool | None:
    """Return the comparison's value if all of `domain` agrees on it."""
    if op is AT_MOST:
        return True if domain.high <= limit else False if domain.low > limit else None
    low, high, listed = domain
    if not (low <= limit <= high if listed is None else limit in listed):
        return False
    return True if low == high else None


def _compare(op: Op, subject: Term, limit: int) -> Term:
    answer = settled(op, subject.domain, limit)
    if answer is not None:
        return TRUE if answer else FALSE
    if (found := _comparisons.get((op, subject, limit))) is None:
        found = _comparisons[op, subject, limit] = _open_comparison(op, subject, limit)
    return found


def _open_comparison(op: Op, subject: Term, limit: int) -> Term:
    if subject.is_bool:
        return subject if op is EQUAL and limit == 1 else negate(subject)
    if subject.op is ITE:
        condition, yes, no = subject.args
        if settled(op, yes.domain, limit) is not None or settled(op, no.domain, limit) is not None:
            relation = equal if op is EQUAL else at_most
            return ite(condition, relation(yes, integer(limit)), relation(no, integer(limit)))
    if is_table(subject):
        return select(subject.args[0], [boolean(settled(op, e.domain, limit)) for e in subject.args[1:]])
    return node(op, (subject,), limit)


def ite(condition: Term, yes: Term, no: Term) -> Term:
    if condition is TRUE or yes is no:
        return yes
    if condition is FALSE:
        return no
    if condition.op is NOT:
        return ite(condition.args[0], no, yes)
    if yes.op is ITE and yes.args[0] is condition:
        return ite(condition, yes.args[1], no)
    if no.op is ITE and no.args[0] is condition:
        return ite(condition, yes, no.args[2])
    return _boolean_ite(condition, yes, no) if yes.is_bool else _integer_ite(condition, yes, no)


def _boolean_ite(condition: Term, yes: Term, no: Term) -> Term:
    if yes is TRUE or yes is condition:
        return either(condition, no)
    if no is FALSE or no is condition:
        return both(condition, yes)
    if yes is FALSE or yes is negate(condition):
        return both(negate(condition), no)
    if no is TRUE or no is negate(condition):
        return either(negate(condition), yes)
    if yes.op is NOT:
        return negate(ite(condition, yes.args[0], negate(no)))
    return node(ITE, (condition, yes, no))


def _integer_ite(condition: Term, yes: Term, no: Term) -> Term:
    existing = known(ITE, (condition, yes, no))
    if existing is not None:
        return existing
    if condition.op is EQUAL and no is condition.args[0] and yes is integer(condition.data):
        return no
    if yes.op is LINEAR or no.op is LINEAR:
        # `if c: total += 1` stays one flat sum, however long the loop.
        step, difference = form_of(((1, yes), (-1, no)))
        if not difference and _counts_flags(no):
            return weighted_sum(((1, no), (step, condition)))
    elif yes.is_constant and no.is_constant:
        return weighted_sum(((1, no), (yes.data - no.data, condition)))
    domain = _domain_given(yes, condition, True).join(_domain_given(no, condition, False))
    return node(ITE, (condition, yes, no), None, yes.domain if domain.is_empty else domain)


def _counts_flags(term: Term) -> bool:
    return term.op is LINEAR and any(summand.is_bool for summand in term.args)


def _domain_given(term: Term, condition: Term, truth: bool) -> Domain:
    """Narrow the domain of `term` by a comparison whose subject differs from it by a sign and a constant."""
    if condition.op is not AT_MOST or term.is_constant:
        return term.domain
    allowed = Domain(high=condition.data) if truth else Domain(low=condition.data + 1)
    for sign in (1, -1):
        offset, rest = form_of(((1, term), (-sign, condition.args[0])))
        if not rest:
            return term.domain.meet(allowed.mapped(sign, offset))
    return term.domain


def is_table(term: Term) -> bool:
    return term.op is SELECT and all(map(_IS_CONSTANT, term.args[1:]))


def select(index: Term, entries: Sequence[Term | None]) -> Term:
    """Return `entries[index]`, or the last entry if the index is out of range. None stands for any value."""
    cared, distinct, in_range = _reachable(index.domain, tuple(entries))
    if not cared:
        return next(entry for entry in entries if entry is not None)
    if len(distinct) == 1:
        return distinct[0]
    default = cared[max(cared)]
    if len(distinct) > _MOST_REARRANGED and not all(map(_IS_CONSTANT, distinct)):
        # Left whole, all the reads of one board share one array in native code.
        whole = [default if entry is None else entry for entry in entries]
        return node(SELECT, (index, *whole), None, None if default.is_bool else _hull(distinct))
    if is_table(index):
        return select(index.args[0], [cared.get(entry.data, default) for entry in index.args[1:]])
    if in_range and not default.is_bool and (line := _straight_line(index, cared)) is not None:
        return line
    if len(distinct) == 2:
        for one, other in (distinct, distinct[::-1]):
            places = [at for at, entry in cared.items() if entry is one]
            if len(places) == 1 and (in_range or one is not default):
                return ite(equal(index, integer(places[0])), one, other)
    table = map(cared.get, range(max(cared) + 1), repeat(default))
    return node(SELECT, (index, *table), None, None if default.is_bool else _hull(distinct))


@lru_cache(1024)
def _reachable(index: Domain, entries: tuple[Term | None, ...]) -> tuple[dict[int, Term], list[Term], bool]:
    """Return the entries that matter by their positions, each of them once, and whether the index fits."""
    last = len(entries) - 1
    possible = index.meet(Domain(0, last))
    cared = {at: entry for at in possible.members() if (entry := entries[at]) is not None}
    in_range = possible == index
    if not in_range and (fallback := entries[last]) is not None:
        cared[last] = fallback
    return cared, list(dict.fromkeys(cared.values())), in_range


def _hull(entries: list[Term]) -> Domain:
    if all(map(_IS_CONSTANT, entries)):
        return Domain.of(entry.data for entry in entries)
    return reduce(Domain.join, dict.fromkeys(entry.domain for entry in entries))


def _straight_line(index: Term, cared: dict[int, Term]) -> Term | None:
    """Return the table as `slope * index + offset`, if it is one."""
    if any(entry.is_bool or not entry.is_constant for entry in cared.values()):
        return None
    (x0, y0), (x1, y1), *_ = points = [(at, entry.data) for at, entry in cared.items()]
    slope = (y1 - y0) // (x1 - x0)
    if any(y != y0 + slope * (x - x0) for x, y in points):
        return None
    return add(scale(slope, index), integer(y0 - slope * x0))
