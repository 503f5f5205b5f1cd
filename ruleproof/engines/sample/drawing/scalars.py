"""The library's types whose values lie on a line, such as floats and dates: values to try, and steps."""

from __future__ import annotations

import math
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from ruleproof.declarations.types.model import Opaque, Type


class Line(NamedTuple):
    plain: tuple[Any, ...]
    """The simplest values, in order."""
    steps: tuple[Any, ...]
    edges: tuple[Any, ...] = ()

    def near(self, value: Any, chance: Random) -> Any:
        try:
            moved = value + chance.choice(self.steps) * chance.choice([1, -1, chance.randint(-20, 20)])
        except (ArithmeticError, TypeError):
            return self.plain[0]
        return float(f"{moved:.12g}") if type(moved) is float else moved  # 0.3 reads better than 0.1 + 0.2.

    def drawn(self, chance: Random) -> Any:
        if self.edges and chance.random() < 0.1:
            return chance.choice(self.edges)
        value = chance.choice(self.plain)
        for _ in range(chance.randrange(3)):
            value = self.near(value, chance)
        return value


_DAY = timedelta(days=1)
LINES: dict[type, Line] = {
    float: Line(
        (0.0, 1.0, -1.0, 0.5, 2.0, 0.1),
        (1.0, 1.0, 0.5, 0.1, 0.01, 100.0, 1e-9),
        (-0.0, 1e16, -1e16, 1 / 3, 5e-324, sys.float_info.max, math.inf, -math.inf, math.nan),
    ),
    Decimal: Line(
        tuple(map(Decimal, ("0", "1", "-1", "0.01", "0.5", "10"))),
        tuple(map(Decimal, ("1", "0.01", "0.01", "0.001", "100"))),
        tuple(map(Decimal, ("-0", "0.005", "1E+28", "Infinity", "-Infinity", "NaN"))),
    ),
    Fraction: Line(
        tuple(map(Fraction, (0, 1, -1))), (Fraction(1), Fraction(1, 2), Fraction(1, 3), Fraction(1, 7))
    ),
    date: Line(
        (date(2000, 1, 1), date(2024, 2, 29), date(2024, 12, 31), date(2025, 1, 31)),
        (_DAY, _DAY, 30 * _DAY, 365 * _DAY),
        (date(1900, 2, 28), date.min, date.max),
    ),
    datetime: Line(
        (datetime(2000, 1, 1), datetime(2024, 2, 29, 12), datetime(2024, 12, 31, 23, 59, 59)),
        (_DAY, 30 * _DAY, _DAY / 24, timedelta(minutes=1), timedelta(seconds=1), timedelta.resolution),
        (datetime.min, datetime.max),
    ),
    timedelta: Line(
        (timedelta(0), _DAY, -_DAY, timedelta(seconds=1)),
        (_DAY, _DAY / 24, timedelta(minutes=1), timedelta(seconds=1), timedelta.resolution),
        (timedelta.min, timedelta.max),
    ),
}


def class_of_scalar(described: Type) -> Any:
    """The class of one of `LINES`, or `bytes`, if that is what the type stands for."""
    cls = described.annotation if isinstance(described, Opaque) else None
    return cls if isinstance(cls, type) and (cls in LINES or cls is bytes) else None


def simpler(value: Any) -> list[Any]:
    """Plainer values of the same class."""
    if (line := LINES.get(cls := type(value))) is None:
        return []
    texts = list(map(repr, line.plain))
    if repr(value) in texts:
        return list(line.plain[: texts.index(repr(value))])
    is_roundable = cls in (float, Decimal) and math.isfinite(value) and abs(value) < 1e15
    rounded = [cls(round(value)), *(round(value, places) for places in (1, 2, 3))] if is_roundable else []
    return [*line.plain, *(each for each in rounded if len(repr(each)) < len(repr(value)))]
