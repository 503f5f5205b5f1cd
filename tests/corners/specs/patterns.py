"""Structural pattern matching, and the unions, enums and literals that it takes apart."""

from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import Annotated, Literal

from annotated_types import Interval, MaxLen
from icontract import ensure, require

Small = Annotated[int, Interval(ge=-3, le=3)]
Size = Annotated[int, Interval(ge=0, le=4)]
Row = Annotated[tuple[Size, ...], MaxLen(4)]


class Suit(Enum):
    CLUBS = 1
    HEARTS = 2
    SPADES = 3


class Rank(IntEnum):
    JACK = 1
    QUEEN = 2
    KING = 3


@dataclass(frozen=True)
class Square:
    side: Size


@dataclass(frozen=True)
class Rectangle:
    width: Size
    height: Size


@ensure(lambda shape, result: not isinstance(shape, Square) or result == (shape.side, True))
@ensure(lambda shape, result: isinstance(shape, Square) or result[1] == (shape.width == shape.height))
def holds_class_patterns(shape: Square | Rectangle) -> tuple[Size, bool]:
    match shape:
        case Square(side) | Rectangle(side, 0) if side == 0:
            return 0, True
        case Rectangle(width=width, height=height) if width != height:
            return max(width, height), False
        case Rectangle(side, _) | Square(side):
            return side, True


@ensure(lambda row, result: result == (row[0] - row[-1] + len(row[1:-1]) if row else -1))
def holds_star_pattern(row: Row) -> int:
    match row:
        case []:
            return -1
        case [_]:
            return 0
        case [first, *middle, last]:
            return first - last + len(middle)


@ensure(lambda x, y, result: result == (x + y if y > 0 else -x))
def holds_mapping_pattern_ignores_extra_keys(x: Small, y: Small) -> int:
    message = {"kind": "move", "x": x}
    if y > 0:
        message["y"] = y
    match message:
        case {"kind": "stop"}:
            return 0
        case {"x": across, "y": down}:
            return across + down
        case {"kind": "move", **rest}:
            return -rest["x"] * len(rest)


@ensure(lambda value, result: (result == "flag") == (value is True or value is False))
@ensure(lambda value, result: (result == "nothing") == (value is None))
def holds_bool_is_an_int_but_not_conversely(
    value: Small | bool | None,
) -> Literal["flag", "number", "nothing"]:
    if not isinstance(value, int):
        return "nothing"
    match value:
        case True | False:
            return "flag"
        case int():
            return "number"


@ensure(lambda rank, suit, result: result == (rank.value == suit.value, False, True))
def holds_only_int_enums_equal_numbers(rank: Rank, suit: Suit) -> tuple[bool, bool, bool]:
    return rank == suit.value, suit == rank.value, Rank(4 - rank) + rank > Rank.KING


@ensure(lambda result: result >= 0)
def fails_no_case_matches(x: Small, y: Small) -> int:
    match x, y:
        case (0, 0):
            return 0
        case (0, other) | (other, 0):
            return abs(other)
        case (a, b) if a != b:
            return abs(a - b)
        case (-3 | -2 | -1 | 1 | 3 as both, _):
            return abs(both)


@ensure(lambda row, result: result == 0 or result > row[-1])
def fails_capture_outlives_a_failed_guard(row: Row) -> int:
    best = 0
    match row:
        case [best, 4, 0, last] if best > last:
            pass
    return best


@ensure(lambda value, result: result == (value is True))
def fails_literal_one_matches_true_and_one(value: Small | bool) -> bool:
    match value:
        case 1:
            return True
        case _:
            return False


@require(lambda rank, steps: rank + steps <= Rank.KING)
@ensure(lambda rank, steps, result: result - rank == steps)
def fails_no_member_has_that_value(rank: Rank, steps: Literal[-1, 0, 1, 2]) -> Rank:
    return Rank(rank + steps)


@ensure(lambda result: result >= 0)
def fails_union_member_lacks_the_field(shape: Square | Rectangle | None, unit: Literal["cm", "mm"]) -> int:
    if shape is None:
        return 0
    scale = 10 if unit == "mm" else 1
    if isinstance(shape, Rectangle) and shape.width + shape.height > 0:
        return scale * shape.width * shape.height
    return scale * shape.side**2
