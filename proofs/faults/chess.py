"""Chess, played wrongly.

The first seven faults stand in a public sketch of checkmate detection for Halo Chess.
"""

from model.chess.attacks import in_check, knights_on, pawns_on, pinned, remedies, sliders_on
from model.chess.mate import can_be_rescued, en_passant_capturers, flights, is_checkmate, without_king
from model.chess.rules import lacks_material, outcome
from model.chess.tables import Army, armies
from proofs.chess import (
    a_move_is_offered_exactly_when_it_is_legal,
    check_detection_is_exact,
    checkmate_detection_is_complete,
    checkmate_detection_is_sound,
    insufficient_material_is_detected_exactly,
    the_result_is_as_the_rules_say,
)
from proofs.lemmas.chess import (
    an_attack_is_seen_whatever_stands_on_the_square,
    checks_and_pins_tell_which_moves_are_safe,
)
from ruleproof import Outcome, fault
from spec.chess.board import BETWEEN, KING, Board, Color, Square, is_clear, kind_of
from spec.chess.game import State, has_reached_the_move_limit
from spec.chess.position import Position


@fault(replaces=sliders_on, breaks=[check_detection_is_exact])
def sliding_pieces_stop_short_of_an_occupied_square(board: Board, square: Square, army: Army) -> list[Square]:
    return sliders_on(board, square, army) if board[square] is None else []


@fault(replaces=knights_on, breaks=[checkmate_detection_is_sound])
def knights_are_forgotten(board: Board, square: Square, army: Army) -> list[Square]:
    return []


@fault(replaces=is_checkmate, breaks=[checkmate_detection_is_sound])
def only_the_kings_flights_count(position: Position) -> bool:
    return in_check(position) and not flights(position)


@fault(replaces=is_checkmate, breaks=[checkmate_detection_is_sound])
def mate_needs_no_check(position: Position) -> bool:
    """The opening position is then mate."""
    return not (flights(position) or can_be_rescued(position) or en_passant_capturers(position))


@fault(replaces=without_king, breaks=[checkmate_detection_is_complete])
def the_king_hides_behind_itself(position: Position) -> Board:
    return position.board


@fault(replaces=pawns_on, breaks=[check_detection_is_exact])
def a_pawns_push_counts_as_an_attack(board: Board, square: Square, army: Army) -> list[Square]:
    pushers = [source for source in army.pushed_from[square][:1] if board[source] is army.pawn]
    return pawns_on(board, square, army) + pushers


@fault(replaces=lacks_material, breaks=[insufficient_material_is_detected_exactly])
def empty_squares_count_as_material(board: Board) -> bool:
    return lacks_material(board) and sum(kind_of(piece) is not KING for piece in board) <= 1


@fault(replaces=en_passant_capturers, breaks=[a_move_is_offered_exactly_when_it_is_legal])
def en_passant_uncovers_the_king(position: Position) -> tuple[Square, ...]:
    """It minds checks and the capturer's own pin, but not that the captured pawn leaves too."""
    if position.en_passant is None or in_check(position):
        return en_passant_capturers(position)
    sources = pawns_on(position.board, position.en_passant, armies(position.turn)[0])
    return (*en_passant_capturers(position), *(each for each in sources if each not in pinned(position)))


@fault(replaces=outcome, breaks=[the_result_is_as_the_rules_say])
def the_mated_player_wins(state: State) -> Outcome | None:
    is_mate = is_checkmate(state.position)
    return Outcome((state.position.turn.value,), "checkmate") if is_mate else outcome(state)


@fault(replaces=outcome, breaks=[the_result_is_as_the_rules_say])
def the_move_limit_comes_before_mate(state: State) -> Outcome | None:
    return Outcome((), "move limit") if has_reached_the_move_limit(state) else outcome(state)


@fault(replaces=is_clear, breaks=[an_attack_is_seen_whatever_stands_on_the_square])
def the_spec_overlooks_a_square_between(board: Board, a: Square, b: Square) -> bool:
    """As if its table lacked d4 between a1 and h8."""
    return all(board[square] is None for square in BETWEEN[a][b] if (a, square, b) != (63, 27, 0))


@fault(replaces=remedies, breaks=[checks_and_pins_tell_which_moves_are_safe])
def the_model_overlooks_a_square_between(board: Board, king: Square, color: Color) -> frozenset[Square]:
    """As if its table lacked d4 between a1 and h8."""
    is_overlooked = king == 0 and board[27] is None and 63 in remedies(board, king, color)
    return remedies(board, king, color) - {27} if is_overlooked else remedies(board, king, color)
