"""What happens on one player's board: tiles are laid down, and moved to the wall.

The spec finds a run by asking, for each place, whether all between it and the tile is covered. Here the
run is walked, outward from the tile. For the bonuses, the spec goes through each column and each color.
Here the rows are intersected.
"""

from dataclasses import replace

from ruleproof import Nat
from spec.azul.parts import (
    COLORS,
    EMPTY_FLOOR,
    EMPTY_LINE,
    NO_TILES,
    ROWS,
    WIDTH,
    Board,
    Color,
    Floor,
    PatternLine,
    Row,
    Rows,
    Tiles,
    Wall,
)
from spec.azul.table import FLOOR, Line

_EVERY = frozenset(range(WIDTH))
_PLACES = 7
_COSTS = (0, 1, 2, 4, 6, 8, 11, 14, 14)
"""By the number of things on the floor, of which the eighth can be the marker."""


def with_more(tiles: Tiles, color: Color, count: int) -> Tiles:
    return tuple(held + count if each == color else held for each, held in enumerate(tiles))


def together(a: Tiles, b: Tiles) -> Tiles:
    return tuple(a[color] + b[color] for color in COLORS)


def with_marker(floor: Floor) -> Floor:
    return Floor(floor.tiles, True)


def dropped(floor: Floor, color: Color, count: Nat) -> tuple[Floor, Nat]:
    """The floor with these tiles on it, and how many of them find no place."""
    fitting = min(count, max(0, _PLACES - sum(floor.tiles) - floor.has_marker))
    return Floor(with_more(floor.tiles, color, fitting), floor.has_marker), count - fitting


def laid(board: Board, color: Color, count: Nat, line: Line) -> tuple[Board, Nat]:
    """The board with these tiles on it, and how many of them go to the lid."""
    lines, fitting = list(board.lines), 0
    if line != FLOOR:
        fitting = min(count, line + 1 - lines[line].count)
        lines[line] = PatternLine(color, lines[line].count + fitting)
    floor, spilled = dropped(board.floor, color, count - fitting)
    return replace(board, lines=tuple(lines), floor=floor), spilled


def _arm(rows: Rows, row: Row, color: Color, down: int, right: int) -> Nat:
    """The tiles next to one another in one direction. A step down goes one color back."""
    column = (row + color) % WIDTH
    for steps in range(1, WIDTH):
        y, x = row + steps * down, column + steps * right
        if not (0 <= y < WIDTH and 0 <= x < WIDTH and (x - y) % WIDTH in rows[y]):
            return steps - 1
    return WIDTH - 1


def points(rows: Rows, row: Row, color: Color) -> Nat:
    beside = _arm(rows, row, color, 0, -1) + _arm(rows, row, color, 0, 1)
    above_and_below = _arm(rows, row, color, -1, 0) + _arm(rows, row, color, 1, 0)
    return 1 + beside + above_and_below + (beside > 0 and above_and_below > 0)


def swept(floor: Floor) -> tuple[Floor, Tiles]:
    """The floor for the next round, and the tiles that go to the lid."""
    return EMPTY_FLOOR, floor.tiles


def tiled(board: Board) -> tuple[Board, Tiles]:
    """The board at the end of a round, and the tiles that go to the lid."""
    lines, rows, gain, spare = list(board.lines), list(board.wall.rows), 0, NO_TILES
    for row in ROWS:
        color = lines[row].color
        if color is not None and lines[row].count > row:
            rows[row] |= {color}
            gain += points(tuple(rows), row, color)
            lines[row], spare = EMPTY_LINE, with_more(spare, color, row)
    cost = _COSTS[sum(board.floor.tiles) + board.floor.has_marker]
    floor, waste = swept(board.floor)
    return Board(tuple(lines), Wall(tuple(rows)), floor, max(0, board.score + gain - cost)), together(
        spare, waste
    )


def full_rows(wall: Wall) -> Nat:
    return sum(colors == _EVERY for colors in wall.rows)


def bonus(wall: Wall) -> Nat:
    """What the wall adds to the score at the end of the game."""
    colors = columns = _EVERY
    for row, held in enumerate(wall.rows):
        colors &= held
        columns &= {(row + color) % WIDTH for color in held}
    return 2 * full_rows(wall) + 7 * len(columns) + 10 * len(colors)
