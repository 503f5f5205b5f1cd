"""The board, the pieces, and a position."""

from dataclasses import dataclass
from enum import Enum
from typing import Annotated

from annotated_types import Interval, Len
from icontract import invariant

Square = Annotated[int, Interval(ge=0, le=31)]
"""One less than its number in the notation."""

SQUARES = tuple(range(32))


def row_of(square: Square) -> int:
    """From 0 on Black's side."""
    return square // 4


def column_of(square: Square) -> int:
    return 2 * (square % 4) + 1 - row_of(square) % 2


def square_at(row: int, column: int) -> Square:
    return 4 * row + column // 2


class Color(Enum):
    BLACK = "black"
    WHITE = "white"

    def __init__(self, name: str) -> None:
        self.forward, self.far_row = (1, 7) if name == "black" else (-1, 0)

    @property
    def opponent(self) -> "Color":
        return WHITE if self is BLACK else BLACK


BLACK, WHITE = Color


class Piece(Enum):
    BLACK_MAN, BLACK_KING, WHITE_MAN, WHITE_KING = "b", "B", "w", "W"

    def __init__(self, letter: str) -> None:
        self.color = BLACK if letter in "bB" else WHITE
        self.is_king = letter.isupper()


Board = Annotated[tuple[Piece | None, ...], Len(32, 32)]


def color_of(piece: Piece | None) -> Color | None:
    return None if piece is None else piece.color


def is_man(piece: Piece | None) -> bool:
    return piece is not None and not piece.is_king


def is_due_a_crown(piece: Piece | None, square: Square) -> bool:
    return piece is not None and not piece.is_king and row_of(square) == piece.color.far_row


def _diagonal(source: Square, distance: int) -> frozenset[Square]:
    row, column = row_of(source), column_of(source)
    return frozenset(
        target
        for target in SQUARES
        if abs(row_of(target) - row) == abs(column_of(target) - column) == distance
    )


NEIGHBORS = tuple(_diagonal(square, 1) for square in SQUARES)
LANDINGS = tuple(_diagonal(square, 2) for square in SQUARES)
BETWEEN = tuple(
    tuple(NEIGHBORS[a] & NEIGHBORS[b] if b in LANDINGS[a] else frozenset() for b in SQUARES) for a in SQUARES
)
"""The one square that a hop goes over, and none for two squares that are no hop apart."""


@invariant(
    lambda self: not any(is_due_a_crown(self.board[square], square) for square in SQUARES),
    "no man stands on its far row",
)
@dataclass(frozen=True)
class Position:
    """The invariant says nothing about material, so the theorems cover any number of pieces."""

    board: Board
    turn: Color

    def __str__(self) -> str:
        return f"{diagram(self.board)}\n{fen(self)}"


def diagram(board: Board) -> str:
    """Black is at the top. An empty square shows its number."""
    cells = [[" "] * 8 for _ in range(8)]
    for square, piece in enumerate(board):
        cells[row_of(square)][column_of(square)] = str(square + 1) if piece is None else f"({piece.value})"
    return "\n".join("".join(f"{cell:^3}" for cell in row).rstrip() for row in cells)


def fen(position: Position) -> str:
    def listed(color: Color) -> str:
        own = (
            (square, piece) for square, piece in enumerate(position.board) if piece and piece.color is color
        )
        return ",".join(f"{'K' * piece.is_king}{square + 1}" for square, piece in own)

    return f"{position.turn.name[0]}:W{listed(WHITE)}:B{listed(BLACK)}"


OPENING = Position((Piece.BLACK_MAN,) * 12 + (None,) * 8 + (Piece.WHITE_MAN,) * 12, BLACK)
