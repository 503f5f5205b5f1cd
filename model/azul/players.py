"""Azul's own player."""

from collections.abc import Callable, Sequence

from model.azul.boards import tiled
from spec.azul.parts import COLUMNS, ROWS, WIDTH, Board, color_at, column_of
from spec.azul.table import State

_FOR_A_COLUMN = 12.0
_PULL = 3
"""The higher, the more a column that is nearly complete outweighs two that are begun."""


def _promise(board: Board) -> float:
    """The score if the round ended here, and a part of each column's worth for the part that is built."""
    after = tiled(board)[0]
    heights = [
        float(sum(color_at(row, column) in after.wall.rows[row] for row in ROWS)) for column in COLUMNS
    ]
    for row, line in enumerate(after.lines):
        if line.color is not None:
            heights[column_of(row, line.color)] += line.count / (row + 2)
    return after.score + _FOR_A_COLUMN * sum((height / WIDTH) ** _PULL for height in heights)


def columns(state: State, moves: Sequence[str], after: Callable[[str], State]) -> str:
    return max(moves, key=lambda move: _promise(after(move).boards[state.turn]))
