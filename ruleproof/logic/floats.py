"""IEEE doubles as terms. A float is its *rank*, the integer that gives its place among all the floats.

0.0 has the rank 0, each next float has the next rank up to infinity, and NaN comes after that. Negative
floats mirror the positive ones, so that -0.0 has the rank -1. Comparing floats is then comparing integers,
and a domain is a range of floats. Only arithmetic needs an operator of its own, `Op.FLOAT`. Rounding keeps
the order of numbers, so the domain of a result follows from the ends of its arguments' domains.
"""

from __future__ import annotations

import itertools
import math
import operator
import struct
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from ruleproof.logic import choice
from ruleproof.logic.arithmetic import clamp, maximum
from ruleproof.logic.connectives import both, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import as_int, subtract
from ruleproof.logic.term import Op, Term, by_age, integer, known, node

INFINITY = 0x7FF << 52
NAN = INFINITY + 1
"""All NaNs have this one rank, so nothing may ask for the sign of one."""
RANKS = Domain(~INFINITY, NAN)
FINITE = Domain(-INFINITY, INFINITY - 1)
EXACT = Domain(-(2**53), 2**53)
"""Each of these integers is a float."""

PLAIN = (0.0, 1.0, -1.0, 2.0, 0.5, 3.0, 10.0, 0.1, 100.0, 0.2, 0.3, 1.5, 2.5, -0.5, 0.01, 1000.0)
"""The floats that are easiest to read, in that order."""

ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "round": round,
}


class Operation(NamedTuple):
    """The data of a node.

    `add`, `subtract`, `multiply`, `divide`, `sqrt` and `fmod` take ranks and give a rank. `ratio` gives the
    rank that is nearest to an integer over a positive integer. Those of `ROUNDINGS` take a rank, multiply its
    number by `scale` without error, and give an integer, which is 0 if there is no number.
    """

    name: str
    scale: int = 1


class Name(str):
    """The name of a variable that is a rank. It tells a search which values are simple."""


def rank_of(number: float) -> int:
    bits: int = struct.unpack("<q", struct.pack("<d", number))[0]
    return NAN if number != number else bits if bits >= 0 else ~(bits + (1 << 63))


def float_at(rank: int) -> float:
    if rank < 0:
        return -float_at(~rank)
    return math.nan if rank > INFINITY else float(struct.unpack("<d", struct.pack("<q", rank))[0])


def nearest(numerator: int, denominator: int = 1) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


_ARITHMETIC: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "sqrt": lambda a: math.sqrt(a) if a >= 0 else math.nan,
    "fmod": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}


def compute(operation: Operation, args: Sequence[int]) -> int:
    name, scale = operation
    if name == "ratio":
        return rank_of(nearest(args[0], max(1, args[1])))
    if name in ROUNDINGS:
        return ROUNDINGS[name](Fraction(float_at(args[0])) * scale) if FINITE.has(args[0]) else 0
    return rank_of(_ARITHMETIC[name](*map(float_at, args)))


_TURNING_POINTS = (~INFINITY, -INFINITY, -2, -1, 0, 1, INFINITY - 1, INFINITY, NAN)
"""Between two neighbors of these, an operation only rises or only falls in each argument."""


def _corners(domain: Domain) -> set[int]:
    return {domain.low, domain.high, *(each for each in _TURNING_POINTS if domain.low < each < domain.high)}


def _domain(operation: Operation, args: Sequence[Term]) -> Domain:
    rows: Iterable[Sequence[int]]
    if operation.name == "ratio":
        (low, high, _), (least, most, _) = (each.domain for each in args)

        def end(top: int, bottom: int) -> int:
            if type(top) is float:
                return rank_of(top)
            return -(top < 0) if type(bottom) is float else compute(operation, (top, bottom))

        return Domain(end(low, least if low < 0 else most), end(high, most if high < 0 else least))
    if len(args) == 2 and args[0] is args[1]:
        rows = ((each, each) for each in _corners(args[0].domain))
    else:
        rows = itertools.product(*(_corners(each.domain) for each in args))
    results = [compute(operation, row) for row in rows]
    if operation.name == "fmod":  # It has the sign of the first argument, and is no larger than either.
        a, b = (each.domain for each in args)
        reach = min(INFINITY - 1, max(b.high, ~b.low))
        results += [max(a.low, ~reach), -1] * (a.low < 0) + [min(a.high, reach), 0] * (a.high >= 0)
    return Domain(min(results), max(results))


def computed(operation: Operation, *args: Term) -> Term:
    if operation.name == "ratio":
        top, bottom = map(as_int, args)
        args = top, bottom if bottom.domain.low >= 1 else maximum(bottom, integer(1))
    else:  # A rebuilt argument has the same values as before, but may have lost their bounds.
        args = tuple(a if RANKS.join(a.domain) == RANKS else clamp(a, *RANKS[:2]) for a in args)
    if all(each.is_constant for each in args):
        return integer(compute(operation, [each.data for each in args]))
    if operation.name in ("add", "multiply"):
        args = tuple(sorted(args, key=by_age))
    if (existing := known(Op.FLOAT, args, operation)) is not None:
        return existing
    return node(Op.FLOAT, args, operation, _domain(operation, args))


def apply(name: str, *args: Term, scale: int = 1) -> Term:
    return computed(Operation(name, scale), *args)


def constant(number: float) -> Term:
    return integer(rank_of(number))


def is_nan(rank: Term) -> Term:
    return choice.less(integer(INFINITY), rank)


def is_finite(rank: Term) -> Term:
    return choice.within(rank, *FINITE[:2])


def is_infinite(rank: Term) -> Term:
    return both(negate(is_finite(rank)), negate(is_nan(rank)))


def is_zero(rank: Term) -> Term:
    return choice.within(rank, -1, 0)


def has_minus_sign(rank: Term) -> Term:
    return choice.less(rank, integer(0))


def opposite(rank: Term) -> Term:
    return choice.ite(is_nan(rank), rank, subtract(integer(-1), rank))


def magnitude(rank: Term) -> Term:
    return choice.ite(has_minus_sign(rank), subtract(integer(-1), rank), rank)


def at_most(a: Term, b: Term) -> Term:
    """`a <= b` for two ranks of which neither is NaN. The two zeros are equal."""
    if a.is_constant or b.is_constant:
        return choice.at_most(integer(-1) if a is integer(0) else a, integer(0) if b is integer(-1) else b)
    return either(choice.at_most(a, b), both(is_zero(a), is_zero(b)))


def is_variable(term: Term) -> bool:
    return type(term.data) is Name


def plainest(domain: Domain) -> int:
    return next(filter(domain.has, map(rank_of, PLAIN)), domain.simplest)


def has_arithmetic(terms: Iterable[Term]) -> bool:
    return any(term.op is Op.FLOAT for term in terms)
