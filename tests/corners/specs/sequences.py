"""Sequences: slices with steps, ordering, and ties in sorted, min and max."""

from itertools import pairwise
from typing import Annotated

from annotated_types import Interval, Len, MaxLen
from icontract import ensure, require

Offset = Annotated[int, Interval(ge=-5, le=5)]
Cell = Annotated[int, Interval(ge=-2, le=2)]
Bit = Annotated[int, Interval(ge=0, le=1)]
Row = Annotated[tuple[Cell, ...], MaxLen(3)]
Filled = Annotated[tuple[Cell, ...], Len(1, 3)]
Bits = Annotated[tuple[Bit, ...], MaxLen(4)]


@ensure(lambda bits, result: result == bits)
def holds_slices_clamp_and_interleave(bits: Bits, cut: Offset) -> tuple[int, ...]:
    whole = bits[:cut] + bits[cut:]
    woven = [0] * len(whole)
    woven[::2] = whole[::2]
    woven[1::2] = whole[1::2]
    return tuple(woven)


@require(lambda start: start >= 0)
@ensure(lambda bits, start, result: result == tuple(reversed(bits[: start + 1]))[::2])
def holds_backward_slice_starts_inside(bits: Bits, start: Offset) -> tuple[int, ...]:
    return bits[start::-2]


@ensure(lambda row, result: all((-abs(row[i]), i) < (-abs(row[j]), j) for i, j in pairwise(result)))
def holds_reverse_sort_is_stable(row: Row) -> list[int]:
    return sorted(range(len(row)), key=lambda i: abs(row[i]), reverse=True)


@ensure(lambda row, result: result == (row.index(min(row)), row.index(max(row))))
def holds_min_and_max_keep_the_first_tie(row: Filled) -> tuple[int, int]:
    lowest, _ = min(enumerate(row), key=lambda pair: pair[1])
    return lowest, max(range(len(row)), key=lambda i: row[i])


@require(lambda bits, n: 0 <= n <= len(bits))
@ensure(lambda n, result: len(result) == n)
def fails_last_zero_items_are_all_of_them(bits: Bits, n: Offset) -> Bits:
    return bits[-n:]


@ensure(lambda row, result: result == max(row, key=abs))
def fails_last_of_sorted_is_not_max(row: Filled) -> int:
    return sorted(row, key=abs)[-1]


@require(lambda row: len(set(row)) <= 1)
@ensure(lambda result: result)
def fails_list_never_equals_tuple(row: Row) -> bool:
    ordered = sorted(row) if len(row) > 2 else row
    return ordered == row


@require(lambda bits, times: len(bits) * times <= 4)
def fails_repetition_outgrows_its_length(bits: Bits, times: Cell) -> Bits:
    return (*bits * times, *bits[3:])
