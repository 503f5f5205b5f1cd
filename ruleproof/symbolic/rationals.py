"""`Fraction`, exactly, as an integer over a product of positive integers.

All the fractions among the inputs share one unknown denominator, which loses nothing, since any few have a
common one. Sums and comparisons of them are then linear.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.logic.term import by_age
from ruleproof.symbolic.values import Ratio, Value, is_number, term_of

_ZERO, _ONE = integer(0), integer(1)


def is_fraction(value: Value) -> bool:
    return type(value) is Ratio or type(value) is Fraction


def are_rational(a: Value, b: Value) -> bool:
    """Whether one is a fraction, and the other a fraction or an integer."""
    return (is_fraction(a) or is_fraction(b)) and all(is_fraction(each) or is_number(each) for each in (a, b))


def ratio_of(value: Value) -> Ratio:
    if isinstance(value, Fraction):
        return Ratio(integer(value.numerator), value.denominator)
    return value if isinstance(value, Ratio) else Ratio(logic.as_int(term_of(value)))


def _made(numerator: Term, scale: int, factors: Sequence[Term]) -> Value:
    scale *= math.prod(each.data for each in factors if each.is_constant)
    unknown = tuple(sorted((each for each in factors if not each.is_constant), key=by_age))
    if numerator is _ZERO or (numerator.is_constant and not unknown):
        return Fraction(numerator.data, scale)
    return Ratio(numerator, scale, unknown)


def _times(start: Term, factors: Sequence[Term]) -> Term:
    return reduce(logic.multiply, factors, start)


def denominator_of(ratio: Ratio) -> Term:
    """Not the least."""
    return logic.scale(ratio.scale, _times(_ONE, ratio.factors))


def aligned(values: Sequence[Value]) -> tuple[list[Term], Callable[[Term], Value]]:
    """The numerators over a common denominator, and how to put another over it."""
    ratios = list(map(ratio_of, values))
    scale = math.lcm(*(each.scale for each in ratios))
    factors = reduce(Counter.__or__, (Counter(each.factors) for each in ratios))
    numerators = [
        logic.scale(scale // r.scale, _times(r.numerator, list((factors - Counter(r.factors)).elements())))
        for r in ratios
    ]
    return numerators, lambda numerator: _made(numerator, scale, list(factors.elements()))


def product(a: Value, b: Value) -> Value:
    x, y = ratio_of(a), ratio_of(b)
    return _made(logic.multiply(x.numerator, y.numerator), x.scale * y.scale, (*x.factors, *y.factors))


def quotient(a: Value, b: Value) -> Value:
    """Any value if `b` is zero."""
    (top, bottom), _ = aligned([a, b])
    signed = logic.ite(logic.less(bottom, _ZERO), logic.scale(-1, top), top)
    return _made(signed, 1, [logic.maximum(logic.absolute(bottom), _ONE)])


def floor(value: Value) -> Term:
    ratio = ratio_of(value)
    return logic.floor_divide(ratio.numerator, denominator_of(ratio))


def with_numerator(value: Value, change: Callable[[Term], Term]) -> Value:
    [numerator], over = aligned([value])
    return over(change(numerator))
