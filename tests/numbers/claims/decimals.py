"""Claims about money. One with a Decimal among its inputs is bounded by their digits."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import Annotated

from annotated_types import Interval
from icontract import ensure, require

from ruleproof import theorem

CENT = Decimal("0.01")
Cents = Annotated[int, Interval(ge=0, le=10**12)]


@require(lambda total: total.is_finite() and 0 <= total <= 1_000_000)
@require(lambda ways: 1 <= ways <= 12)
@ensure(lambda total, result: sum(result) == total)
def fails_equal_shares(total: Decimal, ways: int) -> list[Decimal]:
    return [(total / ways).quantize(CENT)] * ways


@require(lambda total: total.is_finite() and 0 <= total <= 1_000_000)
@require(lambda ways: 1 <= ways <= 4)
@ensure(lambda total, result: sum(result) == total and min(result) >= 0)
def bounded_shares_with_a_remainder(total: Decimal, ways: int) -> list[Decimal]:
    share = (total / ways).quantize(CENT, rounding=ROUND_DOWN)
    return [share] * (ways - 1) + [total - share * (ways - 1)]


@require(lambda price: price.is_finite() and price >= 0)
@ensure(lambda price, result: abs(result - price * Decimal("1.19")) <= CENT / 2)
def bounded_tax(price: Decimal) -> Decimal:
    return (price * Decimal("1.19")).quantize(CENT, ROUND_HALF_UP)


@require(lambda price, percent: price.is_finite() and price >= 0 and 0 <= percent <= 100)
@ensure(lambda price, result: result <= price)
def fails_discount_of_a_part_of_a_cent(price: Decimal, percent: int) -> Decimal:
    return (price * (100 - percent) / 100).quantize(CENT)


@require(lambda percent: 0 <= percent <= 100)
@ensure(lambda cents, result: 0 <= result * 100 <= cents)
def holds_discount(cents: Cents, percent: int) -> Decimal:
    return (Decimal(cents) / 100 * (100 - percent) / 100).quantize(CENT, ROUND_HALF_UP)


@require(lambda amount: amount >= 0)
@ensure(lambda result: result >= 0)
def fails_comparing_nan(amount: Decimal) -> Decimal:
    return amount


@theorem
def holds_cents_survive(cents: Cents) -> bool:
    return int(Decimal(cents) / 100 * 100) == cents


@theorem
def bounded_cents_of_any_size_survive(cents: int) -> bool:
    return int(Decimal(cents) / 100 * 100) == cents


@theorem
def fails_past_the_precision(n: Annotated[int, Interval(ge=0, le=10**30)]) -> bool:
    return Decimal(n) + 1 > n


@theorem
def fails_thirds_add_up(cents: Cents) -> bool:
    return Decimal(cents) / 3 * 3 == cents


@theorem
def fails_halves_go_up(cents: Cents) -> bool:
    return (Decimal(cents) / 10).quantize(1) == (cents + 5) // 10


@require(lambda part, whole: part.is_finite() and whole.is_finite() and 0 <= part <= whole and whole > 0)
@ensure(lambda whole, part, result: result * whole == part * 100)
def fails_a_percentage_is_exact(part: Decimal, whole: Decimal) -> Decimal:
    return part / whole * 100


@require(lambda price: price.is_finite())
@ensure(lambda result: result.is_finite())
def fails_beside_a_float(price: Decimal) -> Decimal:
    return price * 1.19
