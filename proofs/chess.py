"""Chess: the model plays by the spec's rules, in every valid position, with any material.

"No move is legal" is stated with the move as a parameter, since a theorem holds for all its parameters.
"Some move is legal" is stated with a witness: the model offers a move, and each that it offers is legal.
"""

from icontract import require

from model.chess import attacks, drawing, fen, mate, moves, notation, rules
from ruleproof import Game, Portable, implies, theorem
from spec.chess.board import Color
from spec.chess.game import START, has_insufficient_material
from spec.chess.moves import Move, is_legal, position_after
from spec.chess.position import Position, in_check

BY_TURN = "position.turn"
BY_KING = (BY_TURN, attacks.king_square)


def offers_a_legal_move(position: Position, move: Move) -> bool:
    offered = moves.legal_moves(position)
    return bool(offered) and implies(move in offered, is_legal(position, move))


@theorem(split=BY_KING)
def checkmate_detection_is_sound(position: Position, move: Move) -> bool:
    """Where the model sees mate, the king is in check and no move is legal."""
    return not mate.is_checkmate(position) or (in_check(position) and not is_legal(position, move))


@theorem(split=BY_KING, slow=True)
def checkmate_detection_is_complete(position: Position, move: Move) -> bool:
    """Where the model sees no mate, the king is not in check or some move is legal."""
    return mate.is_checkmate(position) or not in_check(position) or offers_a_legal_move(position, move)


@theorem(split=BY_KING, slow=True)
def check_detection_is_exact(position: Position) -> bool:
    return attacks.in_check(position) == in_check(position)


@theorem(split=BY_KING, slow=True)
def stalemate_detection_is_sound(position: Position, move: Move) -> bool:
    return not moves.is_stalemate(position) or not (in_check(position) or is_legal(position, move))


@theorem(split=BY_KING, slow=True)
def a_move_is_offered_exactly_when_it_is_legal(position: Position, move: Move) -> bool:
    return (move in moves.legal_moves(position)) == is_legal(position, move)


@theorem(split=BY_TURN, slow=True)
@require(is_legal)
def a_move_keeps_the_position_valid(position: Position, move: Move) -> bool:
    """Both sides build a `Position`, so each must meet its invariant. Hence all play stays within it."""
    return moves.make_move(position, move) == position_after(position, move)


@theorem(split=BY_TURN)
def castling_rights_only_shrink(position: Position, move: Move) -> bool:
    return moves.rights_after(position, move) <= position.castling


@theorem(split=BY_TURN)
def insufficient_material_is_detected_exactly(position: Position) -> bool:
    return rules.lacks_material(position.board) == has_insufficient_material(position.board)


@theorem(split=BY_KING, slow=True)
@require(lambda position: has_insufficient_material(position.board))
def insufficient_material_is_never_mate(position: Position) -> bool:
    """The model's mate is the spec's, by the first two theorems."""
    return not mate.is_checkmate(position)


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
