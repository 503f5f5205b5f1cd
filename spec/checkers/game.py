"""A game in progress, and how it ends."""

from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from typing import Annotated

from annotated_types import Len
from icontract import invariant

from ruleproof import Nat, Nat1, RuleproofError, constant
from spec.checkers.board import OPENING, Board, Color, Position, color_of, is_man
from spec.checkers.moves import Move, can_move, is_step

MOVE_LIMIT = constant("move_limit", 40)
MOST_OCCURRENCES = 3

if not 1 <= MOVE_LIMIT <= 1000:
    raise RuleproofError(f"the move limit is from 1 to 1000 moves, not {MOVE_LIMIT}")

Seen = Annotated[tuple[tuple[Board, Color], ...], Len(1, 2 * MOVE_LIMIT + 1)]


def occurrences_in(seen: Seen) -> Nat1:
    """How many of the positions are the first."""
    return seen.count(seen[0])


@invariant(lambda self: self.occurrences <= MOST_OCCURRENCES, "a position occurs at most three times")
@invariant(lambda self: self.occurrences == occurrences_in(self.seen), "the occurrences are those remembered")
@invariant(lambda self: all(a is not b for (_, a), (_, b) in pairwise(self.seen)), "the players take turns")
@invariant(lambda self: self.seen[0] == (self.position.board, self.position.turn), "this position is first")
@invariant(lambda self: len(self.seen) == self.quiet_plies + 1, "each quiet move adds one position")
@dataclass(frozen=True)
class State:
    position: Position
    quiet_plies: Nat
    """The moves of both players since the last capture, or the last move of a man."""
    seen: Seen
    """The positions since then, this one first."""
    occurrences: Nat1
    """How many of those are this one."""

    def __str__(self) -> str:
        return str(self.position)


def state_at(position: Position) -> State:
    return State(position, 0, ((position.board, position.turn),), 1)


START = state_at(OPENING)


def is_quiet(position: Position, move: Move) -> bool:
    return is_step(move) and not is_man(position.board[move.path[0]])


class Ending(Enum):
    NO_PIECES = "no pieces"
    BLOCKED = "no legal move"
    MOVE_LIMIT = "move limit"
    REPETITION = "repetition"


def has_reached_the_move_limit(state: State) -> bool:
    moves_each = (len(state.seen) - 1) // 2
    return moves_each >= MOVE_LIMIT


def is_threefold_repetition(state: State) -> bool:
    return occurrences_in(state.seen) >= MOST_OCCURRENCES


def is_drawn_by_rule(state: State) -> bool:
    return has_reached_the_move_limit(state) or is_threefold_repetition(state)


def ending(state: State) -> Ending | None:
    """A loss comes before a draw."""
    position = state.position
    if not any(color_of(piece) is position.turn for piece in position.board):
        return Ending.NO_PIECES
    if not can_move(position):
        return Ending.BLOCKED
    if has_reached_the_move_limit(state):
        return Ending.MOVE_LIMIT
    return Ending.REPETITION if is_threefold_repetition(state) else None


def has_won(state: State, color: Color) -> bool:
    """A player wins when the other is to move and cannot."""
    return color is not state.position.turn and not can_move(state.position)
