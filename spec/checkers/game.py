"""A game in progress, and the rules that draw it. A player with no legal move has lost."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Len
from icontract import invariant

from ruleproof import Nat, Nat1, RuleproofError, constant
from spec.checkers.board import OPENING, Board, Color, Position, is_man
from spec.checkers.moves import Move, is_step

MOVE_LIMIT = constant("move_limit", 40)
MOST_OCCURRENCES = 3

if not 1 <= MOVE_LIMIT <= 1000:
    raise RuleproofError(f"the move limit is from 1 to 1000 moves, not {MOVE_LIMIT}")


@invariant(
    lambda self: len(self.seen) <= self.quiet_plies + 1,
    "no position from before a capture or a man's move counts",
)
@dataclass(frozen=True)
class State:
    position: Position
    quiet_plies: Nat
    """The moves of both players since the last capture, or the last move of a man."""
    seen: Annotated[tuple[tuple[Board, Color], ...], Len(1, 2 * MOVE_LIMIT + 1)]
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


def is_drawn_by_rule(state: State) -> bool:
    return state.quiet_plies >= 2 * MOVE_LIMIT or state.occurrences >= MOST_OCCURRENCES
