"""The parts of the game, each a record with its own invariant."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval, Len
from icontract import invariant

from ruleproof import Nat, RuleproofError, constant

PLAYER_COUNT = constant("players", 2)
WIDTH = constant("colors", 5)
"""Fewer colors, and so a smaller wall, make a reduced game that can be explored."""

TILES_A_COLOR = constant("tiles", 20)

if not 2 <= PLAYER_COUNT <= 4:
    raise RuleproofError(f"Azul is for 2 to 4 players, not {PLAYER_COUNT}")
if not (1 <= WIDTH <= 5 and 1 <= TILES_A_COLOR <= 20):
    raise RuleproofError(f"Azul has 1 to 5 colors with 1 to 20 tiles each, not {WIDTH} with {TILES_A_COLOR}")

COLOR_NAMES = ("blue", "yellow", "red", "black", "white")[:WIDTH]
Color = Annotated[int, Interval(ge=0, lt=WIDTH)]
Row = Annotated[int, Interval(ge=0, lt=WIDTH)]
Column = Annotated[int, Interval(ge=0, lt=WIDTH)]
COLORS = ROWS = COLUMNS = tuple(range(WIDTH))
FACTORY_SIZE = 4
FLOOR_COSTS = (1, 1, 2, 2, 2, 3, 3)

Tiles = Annotated[tuple[Nat, ...], Len(WIDTH, WIDTH)]
"""How many there are of each color."""

Rows = Annotated[tuple[frozenset[Color], ...], Len(WIDTH, WIDTH)]
"""The colors that each row of a wall has."""

NO_TILES = (0,) * WIDTH


def column_of(row: Row, color: Color) -> Column:
    """The first row has the colors in order, and each next row is shifted one to the right."""
    return (row + color) % WIDTH


def color_at(row: Row, column: Column) -> Color:
    return (column - row) % WIDTH


@invariant(
    lambda self: all(count >= 0 for count in self.tiles), "the bag gives no tile that it does not hold"
)
@dataclass(frozen=True)
class Bag:
    tiles: Annotated[tuple[int, ...], Len(WIDTH, WIDTH)]


@invariant(
    lambda self: all(count >= 0 for count in self.tiles), "the lid gives no tile that it does not hold"
)
@dataclass(frozen=True)
class Lid:
    tiles: Annotated[tuple[int, ...], Len(WIDTH, WIDTH)]


@invariant(lambda self: sum(self.tiles) <= FACTORY_SIZE, "a factory holds at most four tiles")
@dataclass(frozen=True)
class Factory:
    tiles: Tiles


@invariant(
    lambda self: all(count >= 0 for count in self.tiles), "the center gives no tile that it does not hold"
)
@dataclass(frozen=True)
class Center:
    tiles: Annotated[tuple[int, ...], Len(WIDTH, WIDTH)]
    has_marker: bool


@invariant(
    lambda self: (self.color is None) == (self.count == 0), "a line has a color exactly when it has tiles"
)
@invariant(lambda self: self.count <= WIDTH, "no pattern line is longer than the wall is wide")
@dataclass(frozen=True)
class PatternLine:
    color: Color | None
    count: Nat


@invariant(
    lambda self: len(self.rows) == WIDTH,
    "the wall has a row for each pattern line",
)
@dataclass(frozen=True)
class Wall:
    rows: Rows


@invariant(lambda self: sum(self.tiles) <= len(FLOOR_COSTS), "a floor has seven places")
@dataclass(frozen=True)
class Floor:
    tiles: Tiles
    has_marker: bool
    """It takes a place if there was one left. Its holder keeps it either way."""


@invariant(
    lambda self: all(self.lines[row].color not in self.wall.rows[row] for row in ROWS),
    "no pattern line holds a color that its wall row has",
)
@invariant(lambda self: all(self.lines[row].count <= row + 1 for row in ROWS), "line k holds at most k tiles")
@dataclass(frozen=True)
class Board:
    lines: Annotated[tuple[PatternLine, ...], Len(WIDTH, WIDTH)]
    wall: Wall
    floor: Floor
    score: Nat


EMPTY_FACTORY, EMPTY_LINE, EMPTY_FLOOR = Factory(NO_TILES), PatternLine(None, 0), Floor(NO_TILES, False)
EMPTY_BOARD = Board((EMPTY_LINE,) * WIDTH, Wall((frozenset(),) * WIDTH), EMPTY_FLOOR, 0)
