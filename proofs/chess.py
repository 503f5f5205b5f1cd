"""Chess: the model plays by the spec's rules, in every valid position, with any material.

The chain has three levels. `proofs/lemmas/chess.py` compares attacks, checks and pins on bare boards, one
square of the king at a time. From those follows which moves are offered. Mate, stalemate and the result
then follow from that, without a look at the board.
"""

from icontract import require

from model.chess import attacks, drawing, fen, mate, moves, notation, rules
from proofs.examples.chess import endings, rare_moves, the_opening
from proofs.lemmas.chess import (
    ATTACKS,
    a_move_is_safe_exactly_when_it_seems_so,
    cite_a_move,
    cite_the_attacks,
    cite_the_king,
)
from ruleproof import Action, Game, Portable, implies, theorem
from spec.chess.board import SQUARES, Color
from spec.chess.game import (
    START,
    State,
    can_move_from,
    ending,
    has_insufficient_material,
    has_won,
    is_checkmate,
    is_drawn_by_rule,
    is_stalemate,
    likeness,
)
from spec.chess.moves import PROMOTIONS, Move, is_legal, leaves_the_king_safe, position_after
from spec.chess.position import Position, in_check

BY_TURN = "position.turn"
BY_KING = (BY_TURN, attacks.king_square)


def is_offered(position: Position, move: Move) -> bool:
    return move in moves.legal_moves(position)


def offers_a_move(position: Position) -> bool:
    return bool(moves.legal_moves(position))


def last_move(position: Position) -> Move:
    """Any move will do where none is offered."""
    last = Move(0, 0)
    for move in moves.legal_moves(position):
        last = move
    return last


def offers_a_legal_move(position: Position, move: Move) -> bool:
    return offers_a_move(position) and implies(is_offered(position, move), is_legal(position, move))


# Which moves are offered, from what the lemmas say of attacks.

SAFETY = (*ATTACKS, leaves_the_king_safe)


@theorem(split=BY_KING, using=cite_the_king, opaque=SAFETY, examples=the_opening)
def check_detection_is_exact(position: Position) -> bool:
    return attacks.in_check(position) == in_check(position)


@theorem(split=BY_KING, using=cite_a_move, opaque=SAFETY, examples=rare_moves)
def a_move_is_offered_exactly_when_it_is_legal(position: Position, move: Move) -> bool:
    return is_offered(position, move) == is_legal(position, move)


@theorem(split=BY_KING, using=cite_the_attacks, opaque=SAFETY, examples=the_opening)
def a_move_is_offered_unless_the_list_is_empty(position: Position, move: Move) -> bool:
    is_last_offered = is_offered(position, last_move(position))
    return is_last_offered if offers_a_move(position) else not is_offered(position, move)


@theorem(split=BY_KING, using=cite_the_attacks, opaque=SAFETY, examples=the_opening)
def the_model_sees_an_end_exactly_when_it_offers_no_move(position: Position) -> bool:
    """The model finds mate by looking back from the checker, and moves by looking ahead from each piece."""
    is_check, is_stuck = attacks.in_check(position), not offers_a_move(position)
    seen = mate.is_checkmate(position), moves.is_stalemate(position)
    return seen == (is_stuck and is_check, is_stuck and not is_check)


# Mate and stalemate, from which moves are offered.

MOVES = (*SAFETY, is_legal, is_offered, offers_a_move, last_move, mate.is_checkmate, moves.is_stalemate)


def cite_the_offer(position: Position, move: Move) -> None:
    a_move_is_offered_exactly_when_it_is_legal(position, move)
    a_move_is_offered_unless_the_list_is_empty(position, move)


def cite_the_end(position: Position, move: Move) -> None:
    cite_the_king(position)
    check_detection_is_exact(position)
    the_model_sees_an_end_exactly_when_it_offers_no_move(position)
    cite_the_offer(position, move)


@theorem(split=BY_KING, using=cite_the_end, opaque=MOVES, examples=the_opening)
def checkmate_detection_is_sound(position: Position, move: Move) -> bool:
    """Where the model sees mate, the king is in check and no move is legal."""
    return not mate.is_checkmate(position) or (in_check(position) and not is_legal(position, move))


@theorem(split=BY_KING, using=cite_the_end, opaque=MOVES, examples=rare_moves)
def checkmate_detection_is_complete(position: Position, move: Move) -> bool:
    """Where it sees none, the king is not in check, or it offers a move and each that it offers is legal."""
    return mate.is_checkmate(position) or not in_check(position) or offers_a_legal_move(position, move)


@theorem(split=BY_KING, using=cite_the_end, opaque=MOVES, examples=the_opening)
def stalemate_detection_is_sound(position: Position, move: Move) -> bool:
    return not moves.is_stalemate(position) or not (in_check(position) or is_legal(position, move))


def cite_each_target(position: Position, move: Move) -> None:
    cite_the_end(position, move)
    for target in SQUARES:
        for promotion in (None, *PROMOTIONS):
            cite_the_offer(position, Move(move.source, target, promotion))


@theorem(using=cite_each_target, opaque=MOVES, examples=the_opening)
def the_spec_tries_each_move_from_a_square(position: Position, move: Move) -> bool:
    """It finds any legal move, and where it finds one the model offers one."""
    if can_move_from(position, move.source):
        return offers_a_move(position)
    return not is_legal(position, move)


def cite_each_source(position: Position) -> None:
    cite_the_end(position, Move(0, 0))
    cite_the_offer(position, last_move(position))
    the_spec_tries_each_move_from_a_square(position, last_move(position))
    for source in SQUARES:
        the_spec_tries_each_move_from_a_square(position, Move(source, source))


@theorem(using=cite_each_source, opaque=(*MOVES, can_move_from), examples=endings)
def mate_and_stalemate_are_detected_exactly(position: Position) -> bool:
    seen = mate.is_checkmate(position), moves.is_stalemate(position)
    return seen == (is_checkmate(position), is_stalemate(position))


# The result.


@theorem(split=BY_TURN)
def insufficient_material_is_detected_exactly(position: Position) -> bool:
    return rules.lacks_material(position.board) == has_insufficient_material(position.board)


ENDINGS = (
    mate.is_checkmate,
    moves.is_stalemate,
    rules.lacks_material,
    is_checkmate,
    is_stalemate,
    has_insufficient_material,
)


def cite_the_endings(state: State) -> None:
    mate_and_stalemate_are_detected_exactly(state.position)
    insufficient_material_is_detected_exactly(state.position)


@theorem(using=cite_the_endings, opaque=ENDINGS, examples=endings)
def the_result_is_as_the_rules_say(state: State) -> bool:
    """The game ends when the spec says, for its reason, and with its winner or as a draw."""
    result, reason = rules.outcome(state), ending(state)
    if result is None or reason is None:
        return result is None and reason is None
    return result.reason == reason and result.winners == tuple(c.value for c in Color if has_won(state, c))


def cite_the_list(state: State, move: Move) -> None:
    cite_the_attacks(state.position)
    a_move_is_offered_exactly_when_it_is_legal(state.position, move)


@theorem(
    split="state.position.turn",
    slow=True,
    using=cite_the_list,
    opaque=(*SAFETY, is_legal),
    examples=the_opening,
)
def the_legal_moves_are_listed_until_the_game_is_drawn(state: State, move: Move) -> bool:
    is_listed = is_legal(state.position, move) and not is_drawn_by_rule(state)
    return (Action(rules.play, (move,)) in rules.moves(state)) == is_listed


@theorem(split=BY_KING, slow=True)
@require(lambda position: has_insufficient_material(position.board))
def insufficient_material_is_never_mate(position: Position) -> bool:
    """So the order of the two endings does not matter. The model's mate is the spec's."""
    return not mate.is_checkmate(position)


# What a move does.


@theorem(split=BY_TURN, slow=True)
@require(is_legal)
def a_move_keeps_the_position_valid(position: Position, move: Move) -> bool:
    """Both sides build a `Position`, so each must meet its invariant. Hence all play stays within it."""
    return moves.make_move(position, move) == position_after(position, move)


def cite_each_capturer(position: Position) -> None:
    cite_the_attacks(position)
    if (target := position.en_passant) is not None:
        for side in (-1, 1):
            source = target - 8 * position.turn.forward + side
            a_move_is_safe_exactly_when_it_seems_so(position, Move(source, target))


@theorem(split=BY_KING, using=cite_each_capturer, opaque=SAFETY, examples=the_opening)
def en_passant_tells_positions_apart_only_if_it_is_offered(position: Position) -> bool:
    """For the count of repetitions."""
    target = position.en_passant if mate.en_passant_capturers(position) else None
    return likeness(position) == (position.board, position.turn, position.castling, target)


@theorem(split=BY_TURN)
def castling_rights_only_shrink(position: Position, move: Move) -> bool:
    return moves.rights_after(position, move) <= position.castling


game = Game(
    initial=START,
    operations=[rules.play],
    max_depth=2,
    players=[color.value for color in Color],
    to_move=lambda state: state.position.turn.value,
    outcome=rules.outcome,
    moves=rules.moves,
    perft_moves=rules.board_moves,
    perft_key=lambda state: state.seen[0],
    estimate=rules.material,
    read_move=notation.read_move,
    write_move=notation.write_uci,
    read_position=fen.read_position,
    write_position=fen.write_position,
    draw_text=drawing.draw_text,
    draw_svg=drawing.draw_svg,
    picks=notation.picks,
    sizes=[{"move_limit": limit} for limit in (75, 50)],
    portable=Portable(
        variants={"Variant": "standard|normal|chess|from position"},
        write_move=notation.write_san,
        move_number=lambda state: state.move_number,
    ),
)
