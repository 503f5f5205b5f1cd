"""Reversi's own players, and what `search` aims for."""

from collections.abc import Sequence

from model.reversi.flips import rays
from model.reversi.rules import Hints, hints
from spec.reversi.board import CELLS, CORNERS, IS_HEX, NAMES, POINTS, Cell
from spec.reversi.rules import Color, State

_TOP_THEN_RIGHT = tuple(sorted(CELLS, key=lambda cell: (POINTS[cell][1], -POINTS[cell][0])))
_RIGHT_THEN_TOP = tuple(
    sorted(_TOP_THEN_RIGHT, key=lambda cell: -2 * POINTS[cell][0] - IS_HEX * POINTS[cell][1])
)
"""As the board is drawn, where each row of hexagons lies half a cell further right."""

_FOR_A_CORNER, _FOR_OPENING_ONE = 25, 8


def prospects(state: State) -> dict[str, int]:
    """A corner never flips, and a disc next to an empty one lets the opponent in."""
    points = {color: state.board.count(color) for color in Color}
    for cell in CORNERS:
        if (owner := state.board[cell]) is not None:
            points[owner] += _FOR_A_CORNER
            continue
        for neighbor in filter(None, (state.board[ray[0]] for ray in rays(cell))):
            points[neighbor] -= _FOR_OPENING_ONE
    return {color.value: count for color, count in points.items()}


def hints_by_move(state: State) -> dict[str, int]:
    return {name: count for name, count in zip(NAMES, hints(state), strict=True) if count}


def best_capture(counts: Hints) -> Cell | None:
    """The cell with the highest count above 0. Ties go to the top row, and then to the right."""
    most = max(counts)
    return next(cell for cell in _TOP_THEN_RIGHT if counts[cell] >= most) if most else None


def capture(state: State, moves: Sequence[str], is_chained: bool = False) -> str | None:
    cell = best_capture(hints(state))
    return NAMES[cell] if cell is not None else None if is_chained else "pass"


def corner(state: State, moves: Sequence[str], is_chained: bool = False) -> str | None:
    """Where there is no corner, it leaves the choice to the next in its chain, if there is one."""
    placements = [cell for cell in _RIGHT_THEN_TOP if NAMES[cell] in moves]
    corners = [cell for cell in _TOP_THEN_RIGHT if cell in CORNERS and cell in placements]
    if corners or is_chained:
        return NAMES[corners[0]] if corners else None
    return NAMES[placements[0]] if placements else "pass"
