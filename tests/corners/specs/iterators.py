"""Iterators and generators: laziness, exhaustion, itertools and reduce."""

from functools import reduce
from itertools import accumulate, chain, combinations, groupby, islice, product
from operator import sub
from typing import Annotated

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Cell = Annotated[int, Interval(ge=0, le=3)]
Row = Annotated[tuple[Cell, ...], MaxLen(4)]


@ensure(lambda row, result: result == (sum(row), 0))
def holds_generator_is_spent_after_one_pass(row: Row) -> tuple[int, int]:
    cells = (cell for cell in row)
    return sum(cells), sum(cells)


def multiples(step):
    value = 0
    while True:
        yield value
        value += step


@ensure(lambda step, count, result: result == [step * i for i in range(1, count + 1)])
def holds_endless_generator_is_lazy(step: Cell, count: Cell) -> list[int]:
    return list(islice(multiples(step), 1, count + 1))


@ensure(lambda row, result: result == (sum(row) ** 2, max(row, default=0)))
def holds_itertools_identities(row: Row) -> tuple[int, int]:
    crossed = sum(a * b for a, b in combinations(row, 2))
    *_, highest = accumulate(chain([0], row), max)
    assert sum(a * b for a, b in product(row, repeat=2)) >= 2 * crossed
    return 2 * crossed + sum(map(lambda cell: cell * cell, row)), highest


@require(lambda row: row[:1] == (1,))
@ensure(lambda row, result: result == (True, 1 - sum(row[1:])))
def holds_any_stops_early_and_reduce_folds_left(row: Row) -> tuple[bool, int]:
    return any(6 // cell > 5 for cell in row), reduce(sub, row)


@require(lambda row: len(row) == 2)
@ensure(lambda row, result: result == (1 in row and 2 in row))
def fails_membership_consumes_the_iterator(row: Row) -> bool:
    cells = iter(row)
    return 1 in cells and 2 in cells


@ensure(lambda row, limit, result: result == sum(cell > limit for cell in row))
def fails_generator_reads_its_variable_late(row: Row, limit: Cell) -> int:
    above = (1 for cell in row if cell > limit)
    limit = min(limit, 2) if sum(row) == 12 else limit
    return sum(above)


@require(lambda row: len(row) <= 3)
@ensure(lambda row, result: result == len(set(row)))
def fails_groupby_only_joins_neighbors(row: Row) -> int:
    return len([key for key, _ in groupby(row)])


@require(lambda row: sum(row) >= 4)
@ensure(lambda row, result: row[-result] > 1)
def fails_next_finds_nothing(row: Row) -> int:
    return next(place for place, cell in enumerate(reversed(row), start=1) if cell > 1)
