"""Calls and scopes: closures, defaults, keywords, unpacking and assignment expressions."""

from typing import Annotated

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Small = Annotated[int, Interval(ge=-4, le=4)]
Percent = Annotated[int, Interval(ge=0, le=100)]
Cell = Annotated[int, Interval(ge=0, le=3)]
Row = Annotated[tuple[Cell, ...], MaxLen(4)]


@ensure(lambda x, result: result == ((x + 2, x + 2, x + 2), (x, x + 1, x + 2)))
def holds_closures_bind_late_and_defaults_early(x: Small) -> tuple[tuple[int, ...], tuple[int, ...]]:
    late = [lambda y: y + i for i in range(3)]  # noqa: B023
    early = [lambda y, i=i: y + i for i in range(3)]
    return tuple(f(x) for f in late), tuple(f(x) for f in early)


def counter(start):
    def advance(step=1):
        nonlocal start
        start += step
        return start

    return advance


@ensure(lambda a, twice, result: result == (a + 1, a + 3 + twice))
def holds_each_closure_has_its_own_cell(a: Small, twice: bool) -> tuple[int, int]:
    first, second = counter(a), counter(a)
    if twice:
        second()
    return first(), second(step=3)


def weigh(first, /, second=2, *rest, scale=1, **named):
    return scale * (first - second) + sum(rest) + named.get("first", 0)


@require(lambda row: len(row) >= 2)
@ensure(lambda row, k, result: result == k * (row[0] - row[1]) + sum(row[2:]) + 5 + (k - 2))
def holds_arguments_find_their_parameters(row: Row, k: Small) -> int:
    options = {"scale": k, "first": 5}
    return weigh(*row, **options) + weigh(k)


@ensure(lambda row, x, result: result == (x, sum(row), len(row)))
def holds_walrus_leaks_but_the_target_does_not(row: Row, x: Small) -> tuple[int, int, int]:
    total = 0
    running = [total := total + x for x in row]
    return x, total, len(running)


@require(lambda low, high: low <= high)
@ensure(lambda low, high, result: low <= result <= high)
def holds_keyword_only_clamp(value: Small, *, low: Small = 0, high: Small = 4) -> Small:
    return max(low, min(value, high))


@ensure(lambda limit, result: result <= limit)
def fails_default_breaks_the_callees_precondition(value: Small, limit: Small) -> int:
    if limit < -1:
        return holds_keyword_only_clamp(value, high=limit, low=-4)
    return holds_keyword_only_clamp(value, high=limit)


@ensure(lambda a, b, result: result == 2 * a + b + (b if a == b else 0))
def fails_left_operand_is_read_before_the_call(a: Small, b: Cell) -> int:
    total = a

    def add(amount):
        nonlocal total
        total += amount
        return total

    total += add(b)
    return total


@ensure(lambda result: len(result) == 1)
def fails_default_list_is_shared(a: Small, b: Small) -> tuple[int, ...]:
    def collect(item, into=[]):  # noqa: B006
        into.append(item)
        return into

    if a * b == 16:
        collect(a)
    return tuple(collect(b))


@require(lambda row: sum(row) > 2)
@ensure(lambda row, result: result == sum(row))
def fails_too_few_to_unpack(row: Row) -> int:
    first, *middle, last = row
    return first + sum(middle) + last


def remainder_of(share: Percent) -> int:
    return abs(100 - share)


@ensure(lambda result: 0 <= result <= 100)
def fails_argument_leaves_its_type(done: Cell, bonus: Cell) -> int:
    return remainder_of(share=33 * done + bonus // 3 * 2)
