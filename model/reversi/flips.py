"""Which discs a placement flips.

The spec looks at every cell in line for one that closes a bracket. Here a ray is walked outward until
the run of the opponent's discs ends. The board is laid out afresh, so that a fault in the spec's
coordinates cannot hide in both.
"""

from collections.abc import Iterator

from ruleproof import Nat
from spec.reversi.board import IS_HEX, SIZE, Cell, Point
from spec.reversi.rules import Board, Color

Ray = tuple[Cell, ...]

_SIDES = ((1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1))
DIRECTIONS = _SIDES if IS_HEX else (*_SIDES, (1, 1), (-1, -1))


def _columns(row: int) -> range:
    """A hexagon is a square with two corners cut off."""
    cut = SIZE // 2 - row if IS_HEX else 0
    return range(max(cut, 0), SIZE + min(cut, 0))


_GRID = {point: cell for cell, point in enumerate((x, y) for y in range(SIZE) for x in _columns(y))}


def _walk(start: Point, step: Point) -> Iterator[Cell]:
    x, y = start
    while (x := x + step[0], y := y + step[1]) in _GRID:
        yield _GRID[x, y]


def rays_along(directions: tuple[Point, ...]) -> tuple[tuple[Ray, ...], ...]:
    """For each cell, those that have room for a run and its bracket."""
    return tuple(
        tuple(ray for step in directions if len(ray := tuple(_walk(start, step))) > 1) for start in _GRID
    )


_RAYS = rays_along(DIRECTIONS)


def rays(cell: Cell) -> tuple[Ray, ...]:
    return _RAYS[cell]


def run_length(board: Board, color: Color, ray: Ray) -> Nat:
    """How many discs flip along one ray."""
    for length, cell in enumerate(ray):
        if board[cell] is None:
            break
        if board[cell] is color:
            return length
    return 0


def flips(board: Board, color: Color, cell: Cell) -> frozenset[Cell]:
    return frozenset(each for ray in rays(cell) for each in ray[: run_length(board, color, ray)])


def hint(board: Board, color: Color, cell: Cell) -> Nat:
    """How many discs a placement would flip; 0 where there can be none."""
    return len(flips(board, color, cell)) if board[cell] is None else 0


def is_placement(board: Board, color: Color, cell: Cell) -> bool:
    return board[cell] is None and any(run_length(board, color, ray) for ray in rays(cell))


def has_placement(board: Board, color: Color) -> bool:
    return any(is_placement(board, color, cell) for cell in range(len(board)))
