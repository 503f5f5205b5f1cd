"""A turn of the game, and its result."""

from collections.abc import Callable
from typing import TypeVar

from icontract import ensure, require

from model.checkers.moves import OVER, has_lost, legal_moves, make_move, sides
from ruleproof import Action, Nat, Outcome
from spec.checkers.board import Piece, Position
from spec.checkers.game import MOST_OCCURRENCES, MOVE_LIMIT, State, is_drawn_by_rule, is_quiet, state_at
from spec.checkers.moves import RULES, Move, position_after

F = TypeVar("F", bound=Callable[..., object])
_MAN, _KING = 2, 3
_MOST_PLIES, _THREEFOLD = 2 * MOVE_LIMIT, 3


def _requires(rule: Callable[[Position, Move], bool], words: str) -> Callable[[F], F]:
    return require(lambda state, move: rule(state.position, move), words)


def _requires_a_legal_move(operation: F) -> F:
    """Each rule is a precondition of its own, so that an illegal move is told which one it breaks."""
    for rule, words in RULES:
        operation = _requires(rule, words)(operation)
    return operation


def _times_seen(state: State, position: Position) -> Nat:
    return state.seen.count((position.board, position.turn))


@require(
    lambda state, move: _times_seen(state, make_move(state.position, move)) < MOST_OCCURRENCES,
    "the game was drawn when that position occurred for the third time",
)
@_requires_a_legal_move
@require(lambda state: not is_drawn_by_rule(state), "no move is made once the game is drawn")
@ensure(
    lambda state, move, result: result.position == position_after(state.position, move),
    "the piece moves and may be crowned, those that it jumps are gone, and nothing else changes",
)
@ensure(
    lambda state, move, result: (
        (result.quiet_plies, result.seen[1:])
        == ((state.quiet_plies + 1, state.seen) if is_quiet(state.position, move) else (0, ()))
    ),
    "a capture or a man's move starts the count and the memory of positions afresh",
)
def play(state: State, move: Move) -> State:
    before, after = state.position, make_move(state.position, move)
    start, landing = move.path[0], move.path[1]
    if before.board[start] is not sides(before)[0][1] or OVER[start][landing] is not None:
        return state_at(after)
    seen = ((after.board, after.turn), *state.seen)
    return State(after, state.quiet_plies + 1, seen, 1 + _times_seen(state, after))


def is_drawn(state: State) -> bool:
    """The spec goes through the remembered positions. Here two counters stand for them."""
    return state.quiet_plies >= _MOST_PLIES or state.occurrences >= _THREEFOLD


def outcome(state: State) -> Outcome | None:
    position = state.position
    if has_lost(position):
        has_pieces = any(piece in position.board for piece in sides(position)[0])
        return Outcome((position.turn.opponent.value,), "no legal move" if has_pieces else "no pieces")
    if is_drawn(state):
        return Outcome((), "move limit" if state.quiet_plies >= _MOST_PLIES else "repetition")
    return None


def board_moves(state: State) -> list[Action]:
    """Whether or not a rule has drawn the game."""
    return [Action(play, (move,)) for move in legal_moves(state.position)]


def moves(state: State) -> list[Action]:
    return [] if is_drawn(state) else board_moves(state)


def material(state: State) -> dict[str, int]:
    count = state.position.board.count
    return {
        "black": _MAN * count(Piece.BLACK_MAN) + _KING * count(Piece.BLACK_KING),
        "white": _MAN * count(Piece.WHITE_MAN) + _KING * count(Piece.WHITE_KING),
    }
