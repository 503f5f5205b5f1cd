"""The Gregorian calendar in terms. A day's ordinal counts from 1 January of the year 1, which is day 1."""

from __future__ import annotations

from itertools import accumulate

from ruleproof.logic.arithmetic import clamp, floor_divide, modulo
from ruleproof.logic.choice import at_most, equal, ite, less, select
from ruleproof.logic.connectives import both, either, negate
from ruleproof.logic.linear import add, scale, subtract
from ruleproof.logic.term import Term, integer

_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DAYS_IN_400_YEARS = 146_097
_ONE, _FEBRUARY = integer(1), integer(2)


def _cycles(year: Term) -> tuple[Term, Term, Term, Term]:
    """The years that are over, and the spans of 4, 100 and 400 in them. Solvers do best with them nested."""
    by_4 = floor_divide(past := subtract(year, _ONE), integer(4))
    return past, by_4, (by_100 := floor_divide(by_4, integer(25))), floor_divide(by_100, integer(4))


def is_leap(year: Term) -> Term:
    counts = _cycles(year)
    ends_4, ends_100, ends_400 = (
        at_most(integer(size - 1), subtract(counts[at], scale(size, counts[at + 1])))
        for at, size in enumerate((4, 25, 4))
    )
    return both(ends_4, either(negate(ends_100), ends_400))


def days_in_month(year: Term, month: Term) -> Term:
    usual = select(subtract(month, _ONE), list(map(integer, _LENGTHS)))
    return add(usual, both(equal(month, _FEBRUARY), is_leap(year)))


def _days_before_year(year: Term) -> Term:
    past, by_4, by_100, by_400 = _cycles(year)
    return add(scale(365, past), by_4, scale(-1, by_100), by_400)


def _days_before_month(year: Term, month: Term) -> Term:
    usual = select(subtract(month, _ONE), list(map(integer, accumulate(_LENGTHS[:-1], initial=0))))
    return add(usual, both(less(_FEBRUARY, month), is_leap(year)))


def ordinal_of(year: Term, month: Term, day: Term) -> Term:
    return add(_days_before_year(year), _days_before_month(year, month), day)


def fields_at(ordinal: Term) -> tuple[Term, Term, Term]:
    """The year, the month and the day."""
    # No year starts more than two days before one of average length would, so this is at most one too high.
    guess = add(floor_divide(scale(400, add(ordinal, _ONE)), integer(_DAYS_IN_400_YEARS)), _ONE)
    year = subtract(guess, at_most(ordinal, _days_before_year(guess)))
    in_year = subtract(ordinal, _days_before_year(year))
    month = add(_ONE, *(less(_days_before_month(year, integer(each)), in_year) for each in range(2, 13)))
    return year, month, clamp(subtract(in_year, _days_before_month(year, month)), 1, 31)


def fields_near(fields: tuple[Term, ...], step: Term) -> tuple[Term, Term, Term]:
    """The fields of a day that is at most 28 days away, which need no division."""
    year, month, day = fields
    day, length = add(day, step), days_in_month(year, month)
    is_later, is_earlier = less(length, day), less(day, _ONE)
    month = add(month, subtract(is_later, is_earlier))
    carry = subtract(less(integer(12), month), less(month, _ONE))
    year, month = add(year, carry), subtract(month, scale(12, carry))
    day = ite(is_later, subtract(day, length), ite(is_earlier, add(day, days_in_month(year, month)), day))
    return year, month, day


def weekday_at(ordinal: Term) -> Term:
    """Monday is 0."""
    return modulo(add(ordinal, integer(6)), integer(7))
