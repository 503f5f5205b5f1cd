"""Loops: else clauses, break and continue, what the loop variable keeps, and recursion."""

from typing import Annotated

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Digit = Annotated[int, Interval(ge=0, le=9)]
Small = Annotated[int, Interval(ge=-4, le=4)]
Cell = Annotated[int, Interval(ge=0, le=3)]
Row = Annotated[tuple[Cell, ...], MaxLen(4)]


@require(lambda n: n >= 2)
@ensure(lambda n, result: result == (n in (2, 3, 5, 7, 11, 13, 17, 19, 23)))
def holds_for_else_finds_primes(n: Annotated[int, Interval(ge=0, le=25)]) -> bool:
    for divisor in range(2, 6):
        if divisor == n:
            continue
        if n % divisor == 0:
            break
    else:
        return True
    return False


@require(lambda row: list(row) == sorted(row))
@ensure(lambda row, wanted, result: wanted not in row if result is None else row[result] == wanted)
def holds_while_else_binary_search(row: Row, wanted: Cell) -> int | None:
    low, high = 0, len(row)
    while low < high:
        if row[middle := (low + high) // 2] == wanted:
            break
        if row[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    else:
        return None
    return middle


@ensure(lambda n, result: result == max(n, 0))
def holds_range_is_fixed_before_the_loop(n: Small) -> int:
    rounds = 0
    for i in range(n):
        n -= 1
        i += 5
        rounds += 1
    return rounds


def euclid(a: Digit, b: Digit) -> Digit:
    return euclid(b, a % b) if b else a


@require(lambda a, b: a or b)
@ensure(lambda a, b, result: a % result == 0 == b % result)
@ensure(lambda a, b, result: not any(a % d == 0 == b % d for d in range(result + 1, 10)))
def holds_recursive_helper(a: Digit, b: Digit) -> Digit:
    return euclid(a, b)


@ensure(lambda row, result: result < len(row))
def fails_loop_variable_is_never_bound(row: Row) -> int:
    for position, cell in enumerate(row):  # noqa: B007
        if cell == 0:
            break
    return position


@ensure(lambda result: 3 not in result)
def fails_removal_skips_the_next_item(row: Row) -> tuple[int, ...]:
    cells = list(row)
    for cell in cells:
        if cell == 3:
            cells.remove(cell)
    return tuple(cells)


@require(lambda n: n > 0)
def fails_only_on_the_longest_run(n: Digit) -> Annotated[int, Interval(ge=0, le=18)]:
    steps = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def stairs(n: Digit) -> int:
    return 1 if n <= 1 else stairs(n - 1) + stairs(n - 2 - (n == 2))


@require(lambda n: n <= 2)
@ensure(lambda result: result >= 1)
def fails_recursive_argument_leaves_its_type(n: Digit) -> int:
    return stairs(n)
