"""A game in progress, and the ways in which it ends."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

from annotated_types import Interval, Len
from icontract import invariant

from ruleproof import Nat1, RuleproofError, constant
from spec.chess.board import BISHOP, KING, KNIGHT, SQUARES, Board, Color, Square, file_of, kind_of, rank_of
from spec.chess.moves import PROMOTIONS, Move, is_en_passant, is_legal, is_pawn_move
from spec.chess.position import OPENING, Castling, Position, diagram, fen, in_check

MOVE_LIMIT = constant("move_limit", 75)
MOST_OCCURRENCES = 5

if not 1 <= MOVE_LIMIT <= 1000:
    raise RuleproofError(f"the move limit is from 1 to 1000 moves, not {MOVE_LIMIT}")


def can_move_from(position: Position, source: Square) -> bool:
    return any(
        is_legal(position, Move(source, target, promotion))
        for target in SQUARES
        for promotion in (None, *PROMOTIONS)
    )


def can_move(position: Position) -> bool:
    return any(can_move_from(position, source) for source in SQUARES)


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


Memory = Annotated[tuple[Likeness, ...], Len(1, 2 * MOVE_LIMIT + 1)]


def occurrences_in(seen: Memory) -> int:
    """Of the first position. The count stops at the occurrence that ends the game."""
    return min(seen.count(seen[0]), MOST_OCCURRENCES)


def takes_turns(seen: Memory) -> bool:
    return all(later[1] is not earlier[1] for later, earlier in pairwise(seen))


def starts_with(seen: Memory, position: Position) -> bool:
    board, turn, castling, en_passant = seen[0]
    is_alike = (board, turn, castling) == (position.board, position.turn, position.castling)
    return is_alike and en_passant in (None, position.en_passant)


@invariant(
    lambda self: self.occurrences == occurrences_in(self.seen), "the occurrences are counted, up to five"
)
@invariant(lambda self: takes_turns(self.seen), "the players have taken turns")
@invariant(lambda self: starts_with(self.seen, self.position), "the latest position is remembered first")
@invariant(
    lambda self: (
        1 <= len(self.seen) <= self.quiet_plies + 1
        and (self.position.en_passant is None or len(self.seen) == 1)
    ),
    "no position from before a capture or a pawn move counts",
)
@invariant(lambda self: self.quiet_plies <= 2 * MOVE_LIMIT, "the clock stops at the move limit")
@invariant(lambda self: self.move_number >= 1, "the moves are numbered from 1")
@dataclass(frozen=True)
class State:
    position: Position
    quiet_plies: Annotated[int, Interval(ge=0, le=2 * MOVE_LIMIT)]
    """The moves of both players since the last capture or pawn move."""
    move_number: Nat1
    seen: Memory
    """The positions since then, this one first. A game that was set up has none from before that."""
    occurrences: Annotated[int, Interval(ge=1, le=MOST_OCCURRENCES)]
    """How many of those are like this one."""

    def __str__(self) -> str:
        return f"{diagram(self.position.board)}\n{fen(self.position)} {self.quiet_plies} {self.move_number}"


START = State(OPENING, 0, 1, (likeness(OPENING),), 1)


def is_quiet(position: Position, move: Move) -> bool:
    return position.board[move.target] is None and not is_pawn_move(position, move)


def has_reached_the_move_limit(state: State) -> bool:
    return state.quiet_plies == 2 * MOVE_LIMIT


def is_fivefold_repetition(state: State) -> bool:
    return state.occurrences == MOST_OCCURRENCES


def is_counted_out(state: State) -> bool:
    return has_reached_the_move_limit(state) or is_fivefold_repetition(state)


def is_drawn_by_rule(state: State) -> bool:
    return is_counted_out(state) or has_insufficient_material(state.position.board)


def ending(state: State) -> str | None:
    """Why the game is over, if it is. Where several reasons hold, the first of them counts."""
    reasons = (
        ("checkmate", is_checkmate(state.position)),
        ("insufficient material", has_insufficient_material(state.position.board)),
        ("stalemate", is_stalemate(state.position)),
        ("move limit", has_reached_the_move_limit(state)),
        ("repetition", is_fivefold_repetition(state)),
    )
    return next((reason for reason, holds in reasons if holds), None)


def has_won(state: State, player: Color) -> bool:
    """By mating the opponent. Every other ending is a draw."""
    return state.position.turn is not player and is_checkmate(state.position)
