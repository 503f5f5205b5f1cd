"""Comparisons, if-then-else and table look-ups, which simplify one another."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from ruleproof.logic.connectives import both, either, negate
from ruleproof.logic.domain import Bound, Domain
from ruleproof.logic.linear import add, form_of, from_form, scale, weighted_sum
from ruleproof.logic.term import FALSE, TRUE, Op, Term, boolean, by_age, integer, known, node

_MOST_REARRANGED = 4


def equal(a: Term, b: Term) -> Term:
    if a is b:
        return TRUE
    if a.is_bool and b.is_bool:
        return iff(a, b)
    offset, factors = form_of(((1, a), (-1, b)))
    if not factors:
        return boolean(offset == 0)
    if (a.domain.listed or b.domain.listed) and a.domain.meet(b.domain).is_empty:
        return FALSE
    divisor, subject = _primitive(factors)
    return FALSE if offset % divisor else _compare(Op.EQUAL, subject, -offset // divisor)


def at_most(a: Term, b: Term) -> Term:
    if a.domain.high <= b.domain.low or a.domain.low > b.domain.high:
        return boolean(a.domain.high <= b.domain.low)
    offset, factors = form_of(((1, a), (-1, b)))
    if not factors:
        return boolean(offset <= 0)
    divisor, subject = _primitive(factors)
    if divisor > 0:
        return _compare(Op.AT_MOST, subject, -offset // divisor)
    return negate(_compare(Op.AT_MOST, subject, (offset - 1) // -divisor))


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
    if op is Op.AT_MOST:
        return True if domain.high <= limit else False if domain.low > limit else None
    return False if not domain.has(limit) else True if domain.low == domain.high else None


def _compare(op: Op, subject: Term, limit: int) -> Term:
    answer = settled(op, subject.domain, limit)
    if answer is not None:
        return boolean(answer)
    if subject.is_bool:
        return subject if op is Op.EQUAL and limit == 1 else negate(subject)
    if subject.op is Op.ITE:
        condition, yes, no = subject.args
        if settled(op, yes.domain, limit) is not None or settled(op, no.domain, limit) is not None:
            relation = equal if op is Op.EQUAL else at_most
            return ite(condition, relation(yes, integer(limit)), relation(no, integer(limit)))
    if is_table(subject):
        return select(subject.args[0], [boolean(settled(op, e.domain, limit)) for e in subject.args[1:]])
    return node(op, (subject,), limit)


def ite(condition: Term, yes: Term, no: Term) -> Term:
    if condition is TRUE or yes is no:
        return yes
    if condition is FALSE:
        return no
    if condition.op is Op.NOT:
        return ite(condition.args[0], no, yes)
    if yes.op is Op.ITE and yes.args[0] is condition:
        return ite(condition, yes.args[1], no)
    if no.op is Op.ITE and no.args[0] is condition:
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
    if yes.op is Op.NOT:
        return negate(ite(condition, yes.args[0], negate(no)))
    return node(Op.ITE, (condition, yes, no))


def _integer_ite(condition: Term, yes: Term, no: Term) -> Term:
    existing = known(Op.ITE, (condition, yes, no))
    if existing is not None:
        return existing
    if condition.op is Op.EQUAL and no is condition.args[0] and yes is integer(condition.data):
        return no
    if yes.op is Op.LINEAR or no.op is Op.LINEAR:
        # `if c: total += 1` stays one flat sum, however long the loop.
        step, difference = form_of(((1, yes), (-1, no)))
        if not difference and _counts_flags(no):
            return weighted_sum(((1, no), (step, condition)))
    elif yes.is_constant and no.is_constant:
        return weighted_sum(((1, no), (yes.data - no.data, condition)))
    domain = _domain_given(yes, condition, True).join(_domain_given(no, condition, False))
    return node(Op.ITE, (condition, yes, no), None, yes.domain if domain.is_empty else domain)


def _counts_flags(term: Term) -> bool:
    return term.op is Op.LINEAR and any(summand.is_bool for summand in term.args)


def _domain_given(term: Term, condition: Term, truth: bool) -> Domain:
    """Narrow the domain of `term` by a comparison whose subject differs from it by a sign and a constant."""
    if condition.op is not Op.AT_MOST or term.is_constant:
        return term.domain
    allowed = Domain(high=condition.data) if truth else Domain(low=condition.data + 1)
    for sign in (1, -1):
        offset, rest = form_of(((1, term), (-sign, condition.args[0])))
        if not rest:
            return term.domain.meet(allowed.mapped(sign, offset))
    return term.domain


def is_table(term: Term) -> bool:
    return term.op is Op.SELECT and all(entry.is_constant for entry in term.args[1:])


def select(index: Term, entries: Sequence[Term | None]) -> Term:
    """Return `entries[index]`, or the last entry if the index is out of range. None stands for any value."""
    last = len(entries) - 1
    possible = index.domain.meet(Domain(0, last))
    cared = {at: entry for at in possible.members() if (entry := entries[at]) is not None}
    in_range = possible == index.domain
    fallback = entries[last]
    if not in_range and fallback is not None:
        cared[last] = fallback
    if not cared:
        return next(entry for entry in entries if entry is not None)
    distinct = list(dict.fromkeys(cared.values()))
    if len(distinct) == 1:
        return distinct[0]
    default = cared[max(cared)]
    if len(distinct) > _MOST_REARRANGED and not all(entry.is_constant for entry in distinct):
        # Left whole, all the reads of one board share one array in native code.
        whole = [default if entry is None else entry for entry in entries]
        return node(Op.SELECT, (index, *whole), None, None if default.is_bool else _hull(distinct))
    if is_table(index):
        return select(index.args[0], [cared.get(entry.data, default) for entry in index.args[1:]])
    if in_range and (line := _straight_line(index, cared)) is not None:
        return line
    if len(distinct) == 2:
        for one, other in (distinct, distinct[::-1]):
            places = [at for at, entry in cared.items() if entry is one]
            if len(places) == 1 and (in_range or one is not default):
                return ite(equal(index, integer(places[0])), one, other)
    table = tuple(cared.get(at, default) for at in range(max(cared) + 1))
    return node(Op.SELECT, (index, *table), None, None if default.is_bool else _hull(distinct))


def _hull(entries: list[Term]) -> Domain:
    if all(entry.is_constant for entry in entries):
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
