"""A game in progress, and the ways in which it ends."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Len
from icontract import invariant

from ruleproof import Nat, Nat1, RuleproofError, constant
from spec.chess.board import BISHOP, KING, KNIGHT, SQUARES, Board, Color, Square, file_of, kind_of, rank_of
from spec.chess.moves import PROMOTIONS, Move, is_en_passant, is_legal, is_pawn_move
from spec.chess.position import OPENING, Castling, Position, diagram, fen, in_check

MOVE_LIMIT = constant("move_limit", 75)
MOST_OCCURRENCES = 5

if not 1 <= MOVE_LIMIT <= 1000:
    raise RuleproofError(f"the move limit is from 1 to 1000 moves, not {MOVE_LIMIT}")


def can_move(position: Position) -> bool:
    return any(
        is_legal(position, Move(source, target, promotion))
        for source in SQUARES
        for target in SQUARES
        for promotion in (None, *PROMOTIONS)
    )


def is_checkmate(position: Position) -> bool:
    return in_check(position) and not can_move(position)


def is_stalemate(position: Position) -> bool:
    return not in_check(position) and not can_move(position)


def has_insufficient_material(board: Board) -> bool:
    """Besides the kings there is nothing, or one knight, or only bishops on squares of one color."""
    others = [square for square in SQUARES if kind_of(board[square]) not in (None, KING)]
    shades = {(file_of(square) + rank_of(square)) % 2 for square in others}
    kinds = {kind_of(board[square]) for square in others}
    return (kinds == {KNIGHT} and len(others) == 1) or (kinds <= {BISHOP} and len(shades) <= 1)


Likeness = tuple[Board, Color, frozenset[Castling], Square | None]
"""What two positions share if one repeats the other."""


def likeness(position: Position) -> Likeness:
    """An en passant square tells two positions apart only if the capture is legal."""
    target = position.en_passant
    if target is not None:
        beside = target - 8 * position.turn.forward
        captures = (Move(source, target) for source in (beside - 1, beside + 1))
        if not any(is_en_passant(position, move) and is_legal(position, move) for move in captures):
            target = None
    return position.board, position.turn, position.castling, target


@invariant(
    lambda self: len(self.seen) <= self.quiet_plies + 1,
    "no position from before a capture or a pawn move counts",
)
@dataclass(frozen=True)
class State:
    position: Position
    quiet_plies: Nat
    """The moves of both players since the last capture or pawn move."""
    move_number: Nat1
    seen: Annotated[tuple[Likeness, ...], Len(1, 2 * MOVE_LIMIT + 1)]
    """The positions since then, this one first."""
    occurrences: Nat1
    """How many of those are like this one."""

    def __str__(self) -> str:
        return f"{diagram(self.position.board)}\n{fen(self.position)} {self.quiet_plies} {self.move_number}"


START = State(OPENING, 0, 1, (likeness(OPENING),), 1)


def is_quiet(position: Position, move: Move) -> bool:
    return position.board[move.target] is None and not is_pawn_move(position, move)


def is_counted_out(state: State) -> bool:
    return state.quiet_plies >= 2 * MOVE_LIMIT or state.occurrences >= MOST_OCCURRENCES


def is_drawn_by_rule(state: State) -> bool:
    return is_counted_out(state) or has_insufficient_material(state.position.board)
