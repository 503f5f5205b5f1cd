"""Chess: attacks, checks and pins on a bare board, and how the theorems cite them.

With the king's square fixed, each lemma concerns only the squares that bear on it, so its cases are small. A
theorem that cites these need not know where the king is.
"""

from icontract import require

from model.chess import attacks, mate
from model.chess.tables import KING_STEPS, armies
from proofs.examples.chess import the_opening
from ruleproof import implies, theorem
from spec.chess.board import (
    KING,
    ROOK,
    SQUARES,
    Board,
    Color,
    Piece,
    Square,
    color_of,
    is_attacked,
    is_clear,
    king_is_attacked,
    piece_of,
)
from spec.chess.moves import (
    Move,
    board_after,
    castles_by_right,
    castles_over_empty_squares,
    castlings,
    is_en_passant,
    jumps_no_piece,
    leaves_the_king_safe,
    moves_an_own_piece,
    promotes_when_due,
    takes_no_own_piece,
)
from spec.chess.position import Castling, Position, can_keep

ATTACKS = (
    *(is_attacked, king_is_attacked),
    *(attacks.is_attacked, attacks.is_checked, attacks.remedies, attacks.shields),
)
"""The functions that the theorems know only through these lemmas."""


def placed(board: Board, square: Square, piece: Piece | None) -> Board:
    return tuple(piece if at == square else each for at, each in enumerate(board))


def moved(board: Board, source: Square, target: Square, piece: Piece | None) -> Board:
    return placed(placed(board, source, None), target, piece)


@theorem(split="square")
def an_attack_is_seen_whatever_stands_on_the_square(
    board: Board, square: Square, color: Color, piece: Piece | None
) -> bool:
    by = color.opponent
    return attacks.is_attacked(board, square, by) == is_attacked(placed(board, square, piece), square, by)


@theorem(split="king")
def checks_and_pins_have_the_right_colors(board: Board, king: Square, color: Color) -> bool:
    """Any enemy but the king gives check. Only own pieces are pinned, and none stands where a check ends."""
    is_check, enemy = attacks.is_checked(board, king, color), color.opponent
    return (
        attacks.is_attacked(board, king, enemy) == (is_check or attacks.is_beside_king(board, king, enemy))
        and not any(color_of(board[square]) is color for square in attacks.remedies(board, king, color))
        and all(color_of(board[square]) is color for square in attacks.shields(board, king, color))
    )


@theorem(split="king")
def checks_and_pins_tell_which_moves_are_safe(
    board: Board, king: Square, color: Color, source: Square, target: Square, piece: Piece | None
) -> bool:
    """For any move over empty squares but the king's own, whatever piece arrives."""
    enemy = color.opponent
    is_a_move = (
        color_of(board[source]) is color
        and color_of(board[target]) is not color
        and color_of(piece) is color
        and is_clear(board, source, target)
    )
    stays = board[king] is piece_of(color, KING) and source != king
    if not (is_a_move and stays) or attacks.is_beside_king(board, king, enemy):
        return True
    is_exposed = is_attacked(moved(board, source, target, piece), king, enemy)
    return attacks.keeps_king_safe(board, king, color, source, target) != is_exposed


@theorem(split="right")
@require(lambda board, right: can_keep(board, right) and is_clear(board, right.king, right.rook))
def castling_uncovers_no_attack(board: Board, right: Castling) -> bool:
    after = moved(board, right.king, right.king_target, piece_of(right.color, KING))
    after = moved(after, right.rook, right.rook_target, piece_of(right.color, ROOK))
    target, enemy = right.king_target, right.color.opponent
    return is_attacked(after, target, enemy) == is_attacked(board, target, enemy)


@theorem
def kings_attack_each_other(board: Board, king: Square, color: Color) -> bool:
    is_beside = board[king] is piece_of(color, KING) and attacks.is_beside_king(board, king, color.opponent)
    return implies(is_beside, king_is_attacked(board, color.opponent))


def cite_the_occupant(board: Board, square: Square, color: Color) -> None:
    an_attack_is_seen_whatever_stands_on_the_square(board, square, color, board[square])


@theorem(split="square", using=cite_the_occupant, opaque=ATTACKS, examples=the_opening)
def attack_detection_is_exact(board: Board, square: Square, color: Color) -> bool:
    return attacks.is_attacked(board, square, color.opponent) == is_attacked(board, square, color.opponent)


def cite_each_square(board: Board, king: Square, color: Color) -> None:
    for square in (*SQUARES, king):
        attack_detection_is_exact(board, square, color)


@theorem(using=cite_each_square, opaque=(is_attacked, attacks.is_attacked), examples=the_opening)
@require(
    lambda board, king, color: all((board[at] is piece_of(color, KING)) == (at == king) for at in SQUARES)
)
def a_lone_king_is_attacked_on_its_square(board: Board, king: Square, color: Color) -> bool:
    return king_is_attacked(board, color) == is_attacked(board, king, color.opponent)


def cite_the_king(position: Position) -> None:
    board, king, turn = position.board, attacks.king_square(position), position.turn
    kings_attack_each_other(board, king, turn)
    a_lone_king_is_attacked_on_its_square(board, king, turn)
    attack_detection_is_exact(board, king, turn)
    checks_and_pins_have_the_right_colors(board, king, turn)


def without_the_crosser(position: Position, crossed: Square) -> Board:
    return mate.without(position.board, crossed - armies(position.turn)[0].ahead)


def cite_the_attacks(position: Position) -> None:
    """Each attack that the model looks at."""
    cite_the_king(position)
    board, king, turn = position.board, attacks.king_square(position), position.turn
    for target in KING_STEPS[king]:
        attack_detection_is_exact(mate.without_king(position), target, turn)
    for castle in armies(turn)[0].castles:
        attack_detection_is_exact(board, castle.crossed, turn)
        attack_detection_is_exact(board, castle.target, turn)
    if position.en_passant is not None:
        checks_and_pins_have_the_right_colors(without_the_crosser(position, position.en_passant), king, turn)


def is_possible(position: Position, move: Move) -> bool:
    """Whether it keeps those rules on which its effect on the king depends."""
    rules = (
        moves_an_own_piece,
        castles_by_right,
        castles_over_empty_squares,
        jumps_no_piece,
        takes_no_own_piece,
        promotes_when_due,
    )
    return all(rule(position, move) for rule in rules)


def seems_safe(position: Position, move: Move) -> bool:
    """What the model asks of each kind of move, in place of trying it."""
    board, king, turn = position.board, attacks.king_square(position), position.turn
    if castlings(position, move):
        return not attacks.is_attacked(board, move.target, turn.opponent)
    if move.source == king:
        return not attacks.is_attacked(mate.without_king(position), move.target, turn.opponent)
    if position.en_passant is not None and is_en_passant(position, move):
        cleared = without_the_crosser(position, position.en_passant)
        return attacks.keeps_king_safe(cleared, king, turn, move.source, move.target)
    return attacks.keeps_king_safe(board, king, turn, move.source, move.target)


def cite_each_kind_of_move(position: Position, move: Move) -> None:
    board, king, turn = position.board, attacks.king_square(position), position.turn
    after, source, target = board_after(position, move), move.source, move.target
    kings_attack_each_other(board, king, turn)
    a_lone_king_is_attacked_on_its_square(after, target if source == king else king, turn)
    attack_detection_is_exact(board, target, turn)
    for castle in armies(turn)[0].castles:
        castling_uncovers_no_attack(board, castle.right)
    an_attack_is_seen_whatever_stands_on_the_square(mate.without_king(position), target, turn, board[king])
    checks_and_pins_tell_which_moves_are_safe(board, king, turn, source, target, after[target])
    if position.en_passant is not None:
        cleared = without_the_crosser(position, position.en_passant)
        checks_and_pins_tell_which_moves_are_safe(cleared, king, turn, source, target, after[target])


@theorem(
    split=("position.turn", attacks.king_square),
    using=cite_each_kind_of_move,
    opaque=(*ATTACKS, attacks.keeps_king_safe),
    examples=the_opening,
)
@require(is_possible)
def a_move_is_safe_exactly_when_it_seems_so(position: Position, move: Move) -> bool:
    return leaves_the_king_safe(position, move) == seems_safe(position, move)


def cite_a_move(position: Position, move: Move) -> None:
    cite_the_attacks(position)
    a_move_is_safe_exactly_when_it_seems_so(position, move)
