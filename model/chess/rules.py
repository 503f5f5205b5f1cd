"""A turn of the game, and its result."""

from collections.abc import Callable
from typing import TypeVar

from icontract import ensure, require

from model.chess.mate import is_checkmate
from model.chess.moves import is_stalemate, legal_moves, make_move
from model.chess.tables import MOVES, armies
from ruleproof import Action, Outcome, contract
from spec.chess.board import BLACK, Board, Color, Piece
from spec.chess.game import MOVE_LIMIT, State, is_drawn_by_rule, is_quiet, likeness, occurrences_in
from spec.chess.moves import RULES, Move, position_after
from spec.chess.position import Position

F = TypeVar("F", bound=Callable[..., object])
_WORTH = (1, 3, 3, 5, 9, 0)
_KINGS = (Piece.WHITE_KING, Piece.BLACK_KING)
_KNIGHTS = (Piece.WHITE_KNIGHT, Piece.BLACK_KNIGHT)
_BISHOPS = (Piece.WHITE_BISHOP, Piece.BLACK_BISHOP)


def _requires(rule: Callable[[Position, Move], bool], words: str) -> Callable[[F], F]:
    return require(lambda state, move: rule(state.position, move), words)


def _requires_a_legal_move(operation: F) -> F:
    """Each rule is a precondition of its own, so that an illegal move is told which one it breaks."""
    for rule, words in RULES:
        operation = _requires(rule, words)(operation)
    return operation


@contract(split="state.position.turn", slow=True)
@_requires_a_legal_move
@require(lambda state: not is_drawn_by_rule(state), "no move is made once the game is drawn")
@ensure(
    lambda state, move, result: result.position == position_after(state.position, move),
    "the pieces, the turn and the rights change as the rules say, and nothing else does",
)
@ensure(
    lambda state, move, result: (
        (result.quiet_plies, result.seen[1:])
        == ((state.quiet_plies + 1, state.seen) if is_quiet(state.position, move) else (0, ()))
    ),
    "a capture or a pawn move starts the count and the memory of positions afresh",
)
@ensure(
    lambda result: result.seen[0] == likeness(result.position),
    "the new position is remembered",
)
@ensure(lambda result: result.occurrences == occurrences_in(result.seen), "its occurrences are counted")
@ensure(
    lambda state, result: result.move_number == state.move_number + (state.position.turn is BLACK),
    "the move number rises after Black's move",
)
def play(state: State, move: Move) -> State:
    before, after = state.position, make_move(state.position, move)
    goes_on = (
        before.board[move.target] is None and before.board[move.source] is not armies(before.turn)[0].pawn
    )
    now, earlier = likeness(after), state.seen if goes_on else ()
    return State(
        position=after,
        quiet_plies=state.quiet_plies + 1 if goes_on else 0,
        move_number=state.move_number + (before.turn is BLACK),
        seen=(now, *earlier),
        occurrences=min(1 + earlier.count(now), 5),
    )


def lacks_material(board: Board) -> bool:
    """One pass, which ends at the first pawn, rook, queen or second knight."""
    has_knight = has_light = has_dark = False
    for square, piece in enumerate(board):
        if piece is None or piece in _KINGS:
            continue
        if piece in _KNIGHTS and not has_knight:
            has_knight = True
        elif piece not in _BISHOPS:
            return False
        elif (square // 8 + square) % 2:
            has_light = True
        else:
            has_dark = True
    return has_knight + has_light + has_dark <= 1


def _draw_by_count(state: State) -> Outcome | None:
    if state.quiet_plies // 2 >= MOVE_LIMIT:
        return Outcome((), "move limit")
    return Outcome((), "repetition") if state.occurrences > 4 else None


def outcome(state: State) -> Outcome | None:
    position = state.position
    if is_checkmate(position):
        return Outcome((position.turn.opponent.value,), "checkmate")
    if lacks_material(position.board):
        return Outcome((), "insufficient material")
    if is_stalemate(position):
        return Outcome((), "stalemate")
    return _draw_by_count(state)


_ACTIONS = tuple(tuple(Action(play, (move,)) for move in row) for row in MOVES)


def board_moves(state: State) -> list[Action]:
    """Whether or not a rule has drawn the game."""
    return [
        Action(play, (move,)) if move.promotion else _ACTIONS[move.source][move.target]
        for move in legal_moves(state.position)
    ]


def moves(state: State) -> list[Action]:
    return [] if _draw_by_count(state) or lacks_material(state.position.board) else board_moves(state)


def material(state: State) -> dict[str, int]:
    count = state.position.board.count
    return {
        color.value: sum(
            worth * count(piece) for worth, piece in zip(_WORTH, armies(color)[0].pieces, strict=True)
        )
        for color in Color
    }
