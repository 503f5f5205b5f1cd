"""A position: all that decides which moves can be made.

Its invariant says nothing about material, so the theorems cover any number of any pieces.
"""

from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from icontract import invariant

from spec.chess.board import (
    BLACK,
    KING,
    NAMES,
    PAWN,
    ROOK,
    SQUARES,
    WHITE,
    Board,
    Color,
    Piece,
    Square,
    kind_of,
    king_is_attacked,
    piece_of,
    rank_of,
)


class Castling(Enum):
    """By its letter in FEN."""

    WHITE_SHORT, WHITE_LONG, BLACK_SHORT, BLACK_LONG = "K", "Q", "k", "q"

    def __init__(self, letter: str) -> None:
        self.color, home = (WHITE, 0) if letter.isupper() else (BLACK, 56)
        rook, step = (7, 1) if letter in "Kk" else (0, -1)
        self.king, self.rook = home + 4, home + rook
        self.rook_target, self.king_target = self.king + step, self.king + 2 * step


def has_one_king_each(board: Board) -> bool:
    return all(board.count(piece_of(color, KING)) == 1 for color in Color)


def has_no_pawn_on_an_end_rank(board: Board) -> bool:
    return not any(kind_of(board[square]) is PAWN for square in SQUARES if rank_of(square) in (0, 7))


def can_keep(board: Board, right: Castling) -> bool:
    king, rook = piece_of(right.color, KING), piece_of(right.color, ROOK)
    return board[right.king] is king and board[right.rook] is rook


def was_just_crossed(board: Board, square: Square, by: Color) -> bool:
    """Whether a pawn's double step over this square can have been the last move."""
    if by.rank(square) != 3:
        return False
    behind, ahead = square - 8 * by.forward, square + 8 * by.forward
    return board[behind] is None and board[square] is None and board[ahead] is piece_of(by, PAWN)


@invariant(
    lambda self: not king_is_attacked(self.board, self.turn.opponent),
    "the player who has just moved is not in check",
)
@invariant(
    lambda self: self.en_passant is None or was_just_crossed(self.board, self.en_passant, self.turn.opponent),
    "the en passant square is one that a pawn has just crossed",
)
@invariant(
    lambda self: all(can_keep(self.board, right) for right in self.castling),
    "a right to castle needs its king and its rook at home",
)
@invariant(lambda self: has_no_pawn_on_an_end_rank(self.board), "no pawn is on the first or the last rank")
@invariant(lambda self: has_one_king_each(self.board), "each player has one king")
@dataclass(frozen=True)
class Position:
    board: Board
    turn: Color
    castling: frozenset[Castling]
    en_passant: Square | None
    """The square that a pawn crossed with the last move."""

    def __str__(self) -> str:
        return f"{diagram(self.board)}\n{fen(self)} 0 1"


def in_check(position: Position) -> bool:
    return king_is_attacked(position.board, position.turn)


def _rows(board: Board) -> list[str]:
    letters = "".join("." if piece is None else piece.value for piece in board)
    return [letters[start : start + 8] for start in range(56, -1, -8)]


def diagram(board: Board) -> str:
    ranks = [f"{8 - at}  {' '.join(row)}" for at, row in enumerate(_rows(board))]
    return "\n".join([*ranks, "   a b c d e f g h"])


def fen(position: Position) -> str:
    """The four fields of FEN that a position has."""
    placement = "/".join(
        "".join(str(len(list(run))) if letter == "." else "".join(run) for letter, run in groupby(row))
        for row in _rows(position.board)
    )
    castling = "".join(right.value for right in Castling if right in position.castling) or "-"
    en_passant = "-" if position.en_passant is None else NAMES[position.en_passant]
    return f"{placement} {position.turn.value[0]} {castling} {en_passant}"


_RANKS = "RNBQKBNR" + "P" * 8 + "." * 32 + "p" * 8 + "rnbqkbnr"
OPENING = Position(
    tuple(None if letter == "." else Piece(letter) for letter in _RANKS), WHITE, frozenset(Castling), None
)
