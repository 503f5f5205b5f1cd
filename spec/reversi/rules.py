"""Players take turns to place a disc so that it brackets runs of the other's, which flip. Most discs wins."""

from dataclasses import dataclass
from enum import Enum
from typing import Annotated

from annotated_types import Len
from icontract import invariant

from ruleproof import Nat, constant
from spec.reversi.board import CELL_AT, CELLS, IS_HEX, RADIUS, SPANS, Cell


class Passing(Enum):
    FREE = "free"
    FORCED = "forced"


PASSING = constant("passing", Passing.FREE if IS_HEX else Passing.FORCED)


class Color(Enum):
    BLACK = "black"
    WHITE = "white"

    @property
    def opponent(self) -> "Color":
        return WHITE if self is BLACK else BLACK


BLACK, WHITE = Color
Board = Annotated[tuple[Color | None, ...], Len(len(CELLS), len(CELLS))]


@invariant(lambda self: self.passes <= 2, "the second pass in a row ends the game")
@dataclass(frozen=True)
class State:
    board: Board
    turn: Color
    passes: Nat
    """In a row, up to now."""


_BLACKS = ((1, -1), (0, 1), (-1, 0)) if IS_HEX else ((RADIUS - 1, RADIUS), (RADIUS, RADIUS - 1))
_WHITES = ((1, 0), (0, -1), (-1, 1)) if IS_HEX else ((RADIUS - 1, RADIUS - 1), (RADIUS, RADIUS))
START = State(
    tuple(BLACK if point in _BLACKS else WHITE if point in _WHITES else None for point in CELL_AT), BLACK, 0
)


def bracketed(board: Board, color: Color, cell: Cell) -> frozenset[Cell]:
    """The opponent's discs in unbroken runs between the cell and a disc of this color."""
    opponent = color.opponent
    return frozenset(
        each
        for end, between in SPANS[cell]
        if board[end] is color and all(board[each] is opponent for each in between)
        for each in between
    )


def can_place_at(board: Board, color: Color, cell: Cell) -> bool:
    return board[cell] is None and bool(bracketed(board, color, cell))


def flip_count(board: Board, color: Color, cell: Cell) -> Nat:
    return len(bracketed(board, color, cell)) if board[cell] is None else 0


def can_place(board: Board, color: Color) -> bool:
    return any(can_place_at(board, color, cell) for cell in CELLS)


def is_over(state: State) -> bool:
    return state.passes == 2 or not any(can_place(state.board, color) for color in Color)


def may_place(state: State, cell: Cell) -> bool:
    return not is_over(state) and can_place_at(state.board, state.turn, cell)


def may_pass(state: State) -> bool:
    return not is_over(state) and (PASSING is Passing.FREE or not can_place(state.board, state.turn))


def discs(board: Board, color: Color | None) -> frozenset[Cell]:
    return frozenset(cell for cell in CELLS if board[cell] is color)


def has_won(state: State, color: Color) -> bool:
    return is_over(state) and len(discs(state.board, color)) > len(discs(state.board, color.opponent))


def board_after(state: State, cell: Cell) -> Board:
    won = bracketed(state.board, state.turn, cell) | {cell}
    return tuple(state.turn if each in won else state.board[each] for each in CELLS)
