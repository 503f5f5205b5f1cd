"""Positions in Forsyth-Edwards Notation."""

import re
from collections.abc import Iterator
from dataclasses import replace

from model.chess.attacks import attackers
from spec.chess.board import BLACK, KING, NAMES, PAWN, WHITE, Board, Color, Piece, king_is_attacked, piece_of
from spec.chess.game import MOVE_LIMIT, START, State, likeness
from spec.chess.position import (
    Castling,
    Position,
    can_keep,
    fen,
    has_no_pawn_on_an_end_rank,
    was_just_crossed,
)

_DEFAULTS = ("w", "-", "-", "0", "1")
_LETTERS = {piece.value for piece in Piece}


def _read_rank(text: str, number: int) -> list[Piece | None]:
    squares: list[Piece | None] = []
    for letter in text:
        if letter not in _LETTERS and letter not in "12345678":
            raise ValueError(f"{letter} in rank {number} is neither a piece nor a count of empty squares")
        squares += [Piece(letter)] if letter in _LETTERS else [None] * int(letter)
    if len(squares) != 8:
        raise ValueError(f"rank {number} has {len(squares)} squares, not 8")
    return squares


def _read_board(text: str) -> Board:
    ranks = text.removesuffix("/").split("/")
    if len(ranks) != 8:
        raise ValueError(f"a FEN starts with 8 ranks with / between them, not {len(ranks)}")
    return tuple(piece for at, rank in enumerate(ranks[::-1], 1) for piece in _read_rank(rank, at))


def _read_count(text: str, what: str) -> int:
    if not re.fullmatch("[0-9]{1,6}|-", text):
        raise ValueError(f"the {what} is a number of at most six digits, not {text}")
    return 0 if text == "-" else int(text)


def _surplus(board: Board, color: Color) -> Iterator[str]:
    """The theorems cover any material, but no game comes to these."""
    if (kings := board.count(piece_of(color, KING))) != 1:
        yield f"{color.value} has {f'{kings} kings' if kings else 'no king'}"
    if (pawns := board.count(piece_of(color, PAWN))) > 8:
        yield f"{color.value} has {pawns} pawns"
    if (pieces := sum(piece is not None and piece.color is color for piece in board)) > 16:
        yield f"{color.value} has {pieces} pieces"


def _impossibilities(
    board: Board, turn: Color, rights: frozenset[Castling], en_passant: int | None
) -> Iterator[str]:
    for color in Color:
        yield from _surplus(board, color)
    if not has_no_pawn_on_an_end_rank(board):
        yield "a pawn is on the first or the last rank"
    for right in Castling:
        if right in rights and not can_keep(board, right):
            homes = f"a {right.color.value} king on {NAMES[right.king]} and rook on {NAMES[right.rook]}"
            yield f"the castling right {right.value} needs {homes}"
    if en_passant is not None and not was_just_crossed(board, en_passant, turn.opponent):
        yield f"no {turn.opponent.value} pawn has just crossed the en passant square {NAMES[en_passant]}"
    if king_is_attacked(board, turn.opponent):
        yield f"{turn.opponent.value} is in check, and it is {turn.value} to move"
    if (king := piece_of(turn, KING)) in board and len(
        attackers(board, board.index(king), turn.opponent)
    ) > 2:
        yield f"{turn.value} is in check from more than two pieces"


def _fields(text: str) -> list[str]:
    text = re.sub(r"^\[?\s*fen\b:?", "", text.replace("\ufeff", "").strip(), flags=re.IGNORECASE)
    text = re.sub(r"\s*/\s*(?=[^\s/]+)(?![wb](\s|$))", "/", re.sub("[–—]", "-", text))
    fields = text.strip("\"'] \t").replace("_", " ").split()
    if ";" in text and len(fields) > 4 and fields[4].isalpha():  # EPD: operations follow the position.
        fields = fields[:4]
    if not 1 <= len(fields) <= 6:
        raise ValueError(f"a FEN has from one to six fields, not {len(fields)}")
    return [*fields, *_DEFAULTS[len(fields) - 1 :]]


def read_position(text: str) -> State:
    if text.strip().lower() in ("start", "startpos"):
        return START
    placement, mover, castling, crossed, quiet, number = _fields(text)
    board = _read_board(placement)
    if mover.lower() not in ("w", "b"):
        raise ValueError(f"the player to move is w or b, not {mover}")
    if not re.fullmatch("[KQkq-]{1,4}", castling):
        raise ValueError(f"the castling rights are some of KQkq, or -, not {castling}")
    if crossed != "-" and crossed.lower() not in NAMES:
        raise ValueError(f"the en passant square is a square such as e3, or -, not {crossed}")
    turn, rights = WHITE if mover in "wW" else BLACK, frozenset(map(Castling, castling.replace("-", "")))
    en_passant = None if crossed == "-" else NAMES.index(crossed.lower())
    # The clock stops at the limit, since the game ends there.
    clock = min(_read_count(quiet, "halfmove clock"), 2 * MOVE_LIMIT)
    counts = clock, max(1, _read_count(number, "move number"))
    if reasons := list(_impossibilities(board, turn, rights, en_passant)):
        raise ValueError("it is impossible: " + "; ".join(reasons))
    position = Position(board, turn, rights, en_passant)
    return State(position, *counts, (likeness(position),), 1)


def write_position(state: State) -> str:
    """It has an en passant square only where that capture is legal, so that like positions read alike."""
    position = replace(state.position, en_passant=likeness(state.position)[3])
    return f"{fen(position)} {state.quiet_plies} {state.move_number}"
