"""The board, the pieces, and which squares a piece attacks."""

from enum import Enum
from itertools import product
from typing import Annotated

from annotated_types import Interval, Len

Square = Annotated[int, Interval(ge=0, le=63)]
"""a1 is 0, b1 is 1, and h8 is 63."""

SQUARES = tuple(range(64))
NAMES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")


def file_of(square: Square) -> int:
    return square % 8


def rank_of(square: Square) -> int:
    return square // 8


class Color(Enum):
    WHITE = "white"
    BLACK = "black"

    def __init__(self, name: str) -> None:
        self.forward = 1 if name == "white" else -1

    @property
    def opponent(self) -> "Color":
        return BLACK if self is WHITE else WHITE

    def rank(self, square: Square) -> int:
        """From 1 to 8, counted from this player's own side."""
        return 1 + rank_of(square) if self is WHITE else 8 - rank_of(square)


class Kind(Enum):
    PAWN = "p"
    KNIGHT = "n"
    BISHOP = "b"
    ROOK = "r"
    QUEEN = "q"
    KING = "k"


WHITE, BLACK = Color
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = Kind


class Piece(Enum):
    """By its letter in FEN."""

    WHITE_PAWN, WHITE_KNIGHT, WHITE_BISHOP, WHITE_ROOK, WHITE_QUEEN, WHITE_KING = "P", "N", "B", "R", "Q", "K"
    BLACK_PAWN, BLACK_KNIGHT, BLACK_BISHOP, BLACK_ROOK, BLACK_QUEEN, BLACK_KING = "p", "n", "b", "r", "q", "k"

    def __init__(self, letter: str) -> None:
        self.color = WHITE if letter.isupper() else BLACK
        self.kind = Kind(letter.lower())


def piece_of(color: Color, kind: Kind) -> Piece:
    return Piece(kind.value.upper() if color is WHITE else kind.value)


Board = Annotated[tuple[Piece | None, ...], Len(64, 64)]


def color_of(piece: Piece | None) -> Color | None:
    return None if piece is None else piece.color


def kind_of(piece: Piece | None) -> Kind | None:
    return None if piece is None else piece.kind


def _step(source: Square, target: Square) -> tuple[int, int]:
    return target % 8 - source % 8, target // 8 - source // 8


def attacks_by(piece: Piece, files: int, ranks: int) -> bool:
    """Whether a piece attacks the square that is so many files and ranks away, if nothing is between."""
    is_straight, is_diagonal = (files == 0) != (ranks == 0), abs(files) == abs(ranks) != 0
    match piece.kind:
        case Kind.PAWN:
            return abs(files) == 1 and ranks == piece.color.forward
        case Kind.KNIGHT:
            return {abs(files), abs(ranks)} == {1, 2}
        case Kind.BISHOP:
            return is_diagonal
        case Kind.ROOK:
            return is_straight
        case Kind.QUEEN:
            return is_straight or is_diagonal
        case Kind.KING:
            return max(abs(files), abs(ranks)) == 1


def _between(source: Square, target: Square) -> frozenset[Square]:
    files, ranks = _step(source, target)
    if not attacks_by(Piece.WHITE_QUEEN, files, ranks):
        return frozenset()
    stride = (target - source) // max(abs(files), abs(ranks))
    return frozenset(range(source + stride, target, stride))


_BY_STEP = {
    step: frozenset(piece for piece in Piece if attacks_by(piece, *step))
    for step in product(range(-7, 8), repeat=2)
}
ATTACKING = tuple(tuple(_BY_STEP[_step(source, target)] for target in SQUARES) for source in SQUARES)
"""The pieces that attack a target from a source, if nothing is between."""

BETWEEN = tuple(tuple(_between(source, target) for target in SQUARES) for source in SQUARES)
"""The squares strictly between two that share a file, a rank or a diagonal."""


def is_clear(board: Board, a: Square, b: Square) -> bool:
    return all(board[square] is None for square in BETWEEN[a][b])


def is_attacked(board: Board, target: Square, by: Color) -> bool:
    return any(
        board[source] in ATTACKING[source][target]
        and color_of(board[source]) is by
        and is_clear(board, source, target)
        for source in SQUARES
    )


def king_is_attacked(board: Board, color: Color) -> bool:
    king = piece_of(color, KING)
    return any(board[square] is king and is_attacked(board, square, color.opponent) for square in SQUARES)
