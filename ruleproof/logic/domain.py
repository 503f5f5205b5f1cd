"""The values that a term may take: an interval, and within it sometimes an explicit set."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

Bound = Any
"""A bound is an `int` or `±math.inf`. Use `plus`, `times` and `over`, since a huge int overflows a float."""

MOST_LISTED = 256


def plus(a: Bound, b: Bound) -> Bound:
    return a if type(a) is float else b if type(b) is float else a + b


def times(a: Bound, b: Bound) -> Bound:
    if a == 0 or b == 0:
        return 0
    if type(a) is float or type(b) is float:
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b


def over(bound: Bound, divisor: int) -> Bound:
    """Divide, and round down."""
    return times(bound, divisor) if type(bound) is float else bound // divisor


class Domain(NamedTuple):
    low: Bound = -math.inf
    high: Bound = math.inf
    listed: frozenset[int] | None = None
    """The values are listed where the interval has holes and they are few."""

    @staticmethod
    def of(values: Iterable[int]) -> Domain:
        listed = frozenset(values)
        if not listed:
            return Domain(1, 0)
        low, high = min(listed), max(listed)
        has_holes = len(listed) <= min(high - low, MOST_LISTED)
        return Domain(low, high, listed if has_holes else None)

    @property
    def is_empty(self) -> bool:
        return bool(self.low > self.high)

    @property
    def is_finite(self) -> bool:
        return type(self.low) is not float and type(self.high) is not float

    @property
    def size(self) -> Bound:
        if self.listed is not None:
            return len(self.listed)
        return max(0, self.high - self.low + 1) if self.is_finite else math.inf

    @property
    def simplest(self) -> int:
        """The simplest value is the one nearest to zero."""
        return min(self.listed, key=abs) if self.listed else int(min(max(0, self.low), self.high))

    def members(self) -> Collection[int]:
        return range(self.low, self.high + 1) if self.listed is None else sorted(self.listed)

    def has(self, value: int) -> bool:
        return bool(self.low <= value <= self.high) if self.listed is None else value in self.listed

    def meet(self, other: Domain) -> Domain:
        if other.listed is None and other.low <= self.low and self.high <= other.high:
            return self
        if self.listed is not None:
            return Domain.of(self.listed & other.listed if other.listed else filter(other.has, self.listed))
        if other.listed is not None:
            return other.meet(self)
        return Domain(max(self.low, other.low), min(self.high, other.high))

    def join(self, other: Domain) -> Domain:
        if self.is_empty or other.is_empty or self == other:
            return other if self.is_empty else self
        if plus(self.size, other.size) <= MOST_LISTED:
            return Domain.of([*self.members(), *other.members()])
        return Domain(min(self.low, other.low), max(self.high, other.high))

    def without(self, value: int) -> Domain:
        if not self.has(value):
            return self
        if self.size <= MOST_LISTED:
            return Domain.of(member for member in self.members() if member != value)
        return Domain(plus(self.low, int(value == self.low)), plus(self.high, -int(value == self.high)))

    def mapped(self, factor: int, offset: int) -> Domain:
        """Return the image under `factor * x + offset`."""
        if self.listed is not None or (abs(factor) != 1 and self.size <= 16):
            return Domain.of(factor * member + offset for member in self.members())
        ends = plus(times(factor, self.low), offset), plus(times(factor, self.high), offset)
        return Domain(min(ends), max(ends))


ANY_TRUTH, YES, NO = Domain(0, 1), Domain(1, 1), Domain(0, 0)
