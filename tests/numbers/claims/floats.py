"""Claims about floats. Each `holds_` is proved, and each `fails_` is refuted."""

import math
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval, Len
from icontract import ensure, invariant, require

from ruleproof import theorem

Unit = Annotated[float, Interval(ge=0, le=1)]
Amount = Annotated[float, Interval(ge=0, le=1e9)]
Count = Annotated[int, Interval(ge=1, le=10**6)]


@require(lambda x, low, high: low <= high and not math.isnan(x))
@ensure(lambda low, high, result: low <= result <= high)
def holds_clamp(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@require(lambda low, high: low <= high)
@ensure(lambda low, high, result: low <= result <= high)
def fails_clamp_of_nan(x: float, low: float, high: float) -> float:
    return min(max(x, low), high)


@require(lambda low, high: low <= high)
@ensure(lambda low, high, result: low <= result <= high)
def holds_clamp_that_drops_nan(x: float, low: float, high: float) -> float:
    return min(high, max(low, x))


@require(lambda percent: 0 <= percent <= 100)
@ensure(lambda price, result: 0 <= result <= price)
def holds_discount(price: Amount, percent: float) -> float:
    return price * (1 - percent / 100)


@require(lambda percent: 0 <= percent <= 100)
@ensure(lambda price, result: 0 <= result <= price)
def fails_discount_that_multiplies_first(price: Amount, percent: float) -> float:
    return price - price * percent / 100


@require(lambda a, b: a <= b)
@ensure(lambda a, b, result: a <= result <= b)
def holds_average(a: Amount, b: Amount) -> float:
    return (a + b) / 2


@require(lambda a, b: math.isfinite(a) and math.isfinite(b) and a <= b)
@ensure(lambda a, b, result: a <= result <= b)
def fails_average_by_overflow(a: float, b: float) -> float:
    return (a + b) / 2


@require(lambda a, b: a <= b)
@ensure(lambda a, result: a <= result)
def holds_lerp_from_its_start(a: Amount, b: Amount, t: Unit) -> float:
    return a + (b - a) * t


@require(lambda a, b: a <= b)
@ensure(lambda b, result: result <= b)
def fails_lerp_to_its_end(a: Amount, b: Amount, t: Unit) -> float:
    return a + (b - a) * t


@require(lambda part, whole: 0 <= part <= whole and whole > 0)
@ensure(lambda result: 0 <= result <= 100)
def holds_percentage(part: int, whole: int) -> float:
    return part / whole * 100


@require(lambda part, whole: 0 <= part <= whole)
@ensure(lambda result: 0 <= result <= 100)
def fails_percentage_of_nothing(part: int, whole: int) -> float:
    return part / whole * 100


@require(lambda celsius: -273.15 <= celsius <= 1000)
@ensure(lambda celsius, result: abs(result - 273.15 - celsius) < 1e-9)
def holds_conversion_within_a_tolerance(celsius: float) -> float:
    return celsius + 273.15


@require(lambda celsius: -273.15 <= celsius <= 1000)
@ensure(lambda celsius, result: (result - 32) * 5 / 9 == celsius)
def fails_conversion_exactly(celsius: float) -> float:
    return celsius * 9 / 5 + 32


@theorem
def holds_cents_survive_a_float(cents: Count) -> bool:
    return round(cents / 100 * 100) == cents


@theorem
def fails_cents_survive_truncation(cents: Count) -> bool:
    return int(cents / 100 * 100) == cents


@theorem
def holds_rounding_is_near(x: Amount) -> bool:
    return abs(round(x, 2) - x) <= 0.0051


@theorem
def holds_floor(x: float) -> bool:
    return not math.isfinite(x) or math.floor(x) <= x < math.floor(x) + 1


@theorem
def holds_distance_is_not_negative(x: Amount, y: Amount) -> bool:
    return math.sqrt(x * x + y * y) >= 0


@theorem
def holds_isclose_is_reflexive(x: float) -> bool:
    return math.isclose(x, x) == (x == x)


@theorem
def holds_angle(x: Amount) -> bool:
    return 0 <= x % 360 < 360


@theorem
def fails_angle_below_zero(x: float) -> bool:
    return not math.isfinite(x) or x % 360 < 360


@theorem
def holds_doubling_is_exact(x: Amount) -> bool:
    return x + x == 2 * x


@theorem
def fails_association(a: Unit, b: Unit, c: Unit) -> bool:
    return (a + b) + c == a + (b + c)


@theorem
def fails_at_one_point(x: Amount) -> bool:
    return x * 4 + 1 != 1235.5


@theorem
def fails_every_integer_is_a_float(n: Annotated[int, Interval(ge=0, le=2**60)]) -> bool:
    return float(n) == n


@theorem
def fails_equal_floats_have_one_sign(x: float) -> bool:
    return x != 0 or math.copysign(1, x) == 1


@require(lambda hour, minute, second: 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60)
@ensure(lambda result: 0 <= result <= 1)
def holds_day_gone(hour: int, minute: int, second: int) -> float:
    return (hour + minute / 60 + second / 3600) / 24


@ensure(lambda result: 0 <= result <= 1)
def holds_mean(xs: Annotated[list[Unit], Len(1, 3)]) -> float:
    total = 0.0  # From Python 3.12 `sum` compensates for its rounding, which is beyond the prover's budget.
    for x in xs:
        total += x
    return total / len(xs)


@ensure(lambda xs, result: result <= max(xs))
def fails_mean_is_at_most_the_largest(xs: tuple[Unit, Unit, Unit]) -> float:
    return sum(xs) / len(xs)


@invariant(lambda self: 0 <= self.level <= self.capacity <= 1000)
@dataclass
class Tank:
    level: float
    capacity: float

    @require(lambda self, amount: 0 <= amount <= self.level)
    def holds_drain(self, amount: float) -> None:
        self.level -= amount

    @require(lambda self, amount: 0 <= amount <= self.capacity - self.level)
    def fails_fill(self, amount: float) -> None:
        self.level += amount
