"""Local lists, dicts and sets: aliasing, updates in place, and the order of a dict."""

from typing import Annotated

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Cell = Annotated[int, Interval(ge=0, le=3)]
Index = Annotated[int, Interval(ge=0, le=2)]
Row = Annotated[tuple[Cell, ...], MaxLen(3)]


@ensure(lambda row, x, result: result == ([*row, x], [*row, x, x], row))
def holds_plus_equals_mutates_lists_only(row: Row, x: Cell) -> tuple[list[int], list[int], Row]:
    cells = alias = list(row)
    cells += (x,)
    cells = cells + [x]  # noqa: RUF005
    original = row
    row += (x,)
    return alias, cells, original


@ensure(lambda row, result: [key for key, _ in result] == sorted(set(row), key=row.index))
@ensure(lambda row, result: all(row.count(key) == count for key, count in result))
def holds_dict_keeps_first_insertion_order(row: Row) -> list[tuple[int, int]]:
    counts = {}
    for cell in row:
        counts[cell] = counts.get(cell, 0) + 1
    return list(counts.items())


@ensure(lambda a, b, result: result == (a - b) | (b - a))
def holds_set_updates_reach_the_alias(a: frozenset[Cell], b: frozenset[Cell]) -> frozenset[Cell]:
    members = alias = set(a)
    members |= b
    for cell in range(4):
        if cell in a and cell in b:
            members.discard(cell)
    return frozenset(alias)


@require(lambda x, y: x + y == 4 or x == 0)
@ensure(lambda x, result: result == (x > 0))
def fails_repeated_rows_are_one_list(x: Index, y: Index) -> int:
    grid = [[0] * 3] * 3
    grid[y][x] = min(x, 1)
    return sum(sum(row) for row in grid)


@require(lambda row: sorted(row) == [0, 1, 2])
@ensure(lambda result: sorted(result) == [0, 1, 2])
def fails_swap_assigns_left_to_right(row: Row) -> list[int]:
    cells = list(row)
    cells[0], cells[cells[0]] = cells[cells[0]], cells[0]
    return cells


@ensure(lambda key, flag, result: result == 2 or key == 0)
def fails_true_and_one_are_the_same_key(key: Cell, flag: bool) -> int:
    return len({key: "number", flag: "flag"})


@require(lambda key: key > 0)
@ensure(lambda result: result == [1, 2, 3])
def fails_reinserted_key_moves_to_the_end(key: Cell, again: Cell) -> list[int]:
    table = {1: 0, 2: 0, 3: 0}
    table[key] = table.pop(key) if key == again else table[key] + 1
    return list(table)


@require(lambda row: len(row) == 3)
@ensure(lambda result: result >= 3)
def fails_dict_grows_while_it_is_iterated(row: Row) -> int:
    table = dict(enumerate(row))
    for key in table:
        if table[key] == 3 and sum(row) == 9:
            table.setdefault(key + 1, 0)
    return len(table)
