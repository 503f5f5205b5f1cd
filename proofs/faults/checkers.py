"""Checkers, played wrongly.

The first four are in Checker Master, a Racket game by Sean Berube, Samir Khoulani and Brendan Bousquet.
"""

from model.checkers.moves import (
    DIAGONALS,
    can_jump,
    goes,
    has_lost,
    is_landing,
    jumps,
    legal_moves,
    sides,
    steps,
)
from model.checkers.rules import outcome
from proofs.checkers import (
    a_capture_is_found_exactly_when_there_is_one,
    capture_is_forced_exactly_when_possible,
    each_hop_lands_on_an_empty_square,
    the_loser_is_exactly_the_player_who_cannot_move,
    the_result_is_as_the_rules_say,
)
from ruleproof import Outcome, fault
from spec.checkers.board import Board, Position, Square, column_of
from spec.checkers.game import State
from spec.checkers.moves import Move


@fault(replaces=can_jump, breaks=[a_capture_is_found_exactly_when_there_is_one])
def the_enemy_and_the_empty_square_are_on_different_diagonals(position: Position, square: Square) -> bool:
    board = position.board
    ways = [way for way in DIAGONALS[square] if goes(board[square], way)]
    return any(board[way.near] in sides(position)[1] for way in ways) and any(
        way.far is not None and board[way.far] is None for way in ways
    )


@fault(replaces=legal_moves, breaks=[capture_is_forced_exactly_when_possible])
def only_the_moving_piece_is_forced_to_capture(position: Position) -> tuple[Move, ...]:
    return (*jumps(position), *(move for move in steps(position) if not can_jump(position, move.path[0])))


@fault(replaces=can_jump, breaks=[a_capture_is_found_exactly_when_there_is_one])
def the_edge_columns_are_skipped(position: Position, square: Square) -> bool:
    return 2 <= column_of(square) <= 5 and can_jump(position, square)


@fault(replaces=has_lost, breaks=[the_loser_is_exactly_the_player_who_cannot_move])
def a_blocked_player_does_not_lose(position: Position) -> bool:
    return not any(piece in sides(position)[0] for piece in position.board)


@fault(replaces=is_landing, breaks=[each_hop_lands_on_an_empty_square])
def a_jump_lands_on_a_piece(board: Board, square: Square, start: Square) -> bool:
    return True


@fault(replaces=outcome, breaks=[the_result_is_as_the_rules_say])
def the_blocked_player_wins(state: State) -> Outcome | None:
    result = outcome(state)
    is_blocked = result is not None and result.reason == "no legal move"
    return Outcome((state.position.turn.value,), "no legal move") if is_blocked else result


@fault(replaces=outcome, breaks=[the_result_is_as_the_rules_say])
def the_second_occurrence_draws(state: State) -> Outcome | None:
    return outcome(state) or (Outcome((), "repetition") if state.occurrences == 2 else None)
