"""The two shapes of board. All that the rules know of a shape is its cells, and which of them are in line."""

from enum import Enum
from typing import Annotated

from annotated_types import Interval

from ruleproof import RuleproofError, constant


class Shape(Enum):
    HEX = "hex"
    SQUARE = "square"


SHAPE = constant("shape", Shape.HEX)
IS_HEX = SHAPE is Shape.HEX
SIZE = constant("size", 7 if IS_HEX else 8)
"""In cells across."""

if IS_HEX and not (SIZE % 2 == 1 and 5 <= SIZE <= 21):
    raise RuleproofError(f"a hexagonal board is an odd number of cells across, from 5 to 21, not {SIZE}")
if not IS_HEX and not (SIZE % 2 == 0 and 2 <= SIZE <= 20):
    raise RuleproofError(f"a square board is an even number of cells across, from 2 to 20, not {SIZE}")

Point = tuple[int, int]
"""Axial q and r from the center; on the square board, the column and the row from the top left."""

RADIUS = SIZE // 2
_SPAN = range(-RADIUS, RADIUS + 1) if IS_HEX else range(SIZE)
POINTS = tuple((x, y) for y in _SPAN for x in _SPAN if not IS_HEX or abs(x + y) <= RADIUS)

Cell = Annotated[int, Interval(ge=0, lt=len(POINTS))]
"""Row by row from the top, and in a row from the left."""

CELLS = tuple(range(len(POINTS)))
CELL_AT = {point: cell for cell, point in enumerate(POINTS)}
NAMES = tuple(f"{x},{y}" if IS_HEX else f"{chr(ord('a') + x)}{y + 1}" for x, y in POINTS)


def _lines(cell: Cell) -> tuple[tuple[Cell, ...], ...]:
    """Cells are in line where they share a coordinate: q, r or s, or a row, a column or a diagonal."""
    x, y = POINTS[cell]
    weights = ((1, 0), (0, 1), (1, 1)) if IS_HEX else ((1, 0), (0, 1), (1, 1), (1, -1))
    return tuple(
        tuple(other for other, (u, v) in enumerate(POINTS) if a * (u - x) + b * (v - y) == 0)
        for a, b in weights
    )


def _spans(cell: Cell) -> tuple[tuple[Cell, frozenset[Cell]], ...]:
    spans = (
        (end, frozenset(each for each in line if cell < each < end or end < each < cell))
        for line in _lines(cell)
        for end in line
    )
    return tuple((end, between) for end, between in spans if between)


SPANS = tuple(map(_spans, CELLS))
"""For each cell: each other that is in line with it and not next to it, with the cells between the two."""

CORNERS = frozenset(
    cell
    for cell, (x, y) in enumerate(POINTS)
    if (sorted((x, y, -x - y)) == [-RADIUS, 0, RADIUS] if IS_HEX else {x, y} <= {0, SIZE - 1})
)
