"""Which moves are legal, and what a move does."""

from dataclasses import dataclass
from typing import Literal

from spec.chess.board import (
    ATTACKING,
    KING,
    NAMES,
    PAWN,
    SQUARES,
    Board,
    Kind,
    Piece,
    Square,
    color_of,
    file_of,
    is_attacked,
    is_clear,
    kind_of,
    king_is_attacked,
    piece_of,
    rank_of,
)
from spec.chess.position import Castling, Position

Promotion = Literal[Kind.QUEEN, Kind.ROOK, Kind.BISHOP, Kind.KNIGHT]
PROMOTIONS: tuple[Promotion, ...] = (Kind.QUEEN, Kind.ROOK, Kind.BISHOP, Kind.KNIGHT)


@dataclass(frozen=True)
class Move:
    """Castling is the king's move."""

    source: Square
    target: Square
    promotion: Promotion | None = None

    def __str__(self) -> str:
        return NAMES[self.source] + NAMES[self.target] + (self.promotion.value if self.promotion else "")


def is_pawn_move(position: Position, move: Move) -> bool:
    return kind_of(position.board[move.source]) is PAWN


def is_push(position: Position, move: Move, ranks: int) -> bool:
    return is_pawn_move(position, move) and move.target - move.source == 8 * ranks * position.turn.forward


def is_double_step(position: Position, move: Move) -> bool:
    return is_push(position, move, 2) and position.turn.rank(move.source) == 2


def is_en_passant(position: Position, move: Move) -> bool:
    return is_pawn_move(position, move) and move.target == position.en_passant


def castlings(position: Position, move: Move) -> frozenset[Castling]:
    """The castling that this move is, if it is one."""
    return frozenset(
        each
        for each in Castling
        if (move.source, move.target) == (each.king, each.king_target)
        and position.board[each.king] is piece_of(each.color, KING)
    )


def board_after(position: Position, move: Move) -> Board:
    board, mover, castled = position.board, position.turn, castlings(position, move)
    arriving = board[move.source] if move.promotion is None else piece_of(mover, move.promotion)
    taken = move.target - 8 * mover.forward if is_en_passant(position, move) else move.target
    rook_sources, rook_targets = {each.rook for each in castled}, {each.rook_target for each in castled}

    def piece_on(square: Square) -> Piece | None:
        if square == move.target:
            return arriving
        if square in (move.source, taken) or square in rook_sources:
            return None
        return piece_of(mover, Kind.ROOK) if square in rook_targets else board[square]

    return tuple(map(piece_on, SQUARES))


def position_after(position: Position, move: Move) -> Position:
    touched = (move.source, move.target)
    return Position(
        board_after(position, move),
        position.turn.opponent,
        frozenset(
            each for each in position.castling if each.king not in touched and each.rook not in touched
        ),
        move.source + 8 * position.turn.forward if is_double_step(position, move) else None,
    )


# The rules that a move must keep. Each may take those before it for granted.


def moves_an_own_piece(position: Position, move: Move) -> bool:
    return color_of(position.board[move.source]) is position.turn


def moves_as_its_kind_does(position: Position, move: Move) -> bool:
    return (
        position.board[move.source] in ATTACKING[move.source][move.target]
        or is_push(position, move, 1)
        or is_double_step(position, move)
        or bool(castlings(position, move))
    )


def castles_by_right(position: Position, move: Move) -> bool:
    return castlings(position, move) <= position.castling


def castles_over_empty_squares(position: Position, move: Move) -> bool:
    return all(is_clear(position.board, each.king, each.rook) for each in castlings(position, move))


def castles_in_safety(position: Position, move: Move) -> bool:
    return not any(
        is_attacked(position.board, square, each.color.opponent)
        for each in castlings(position, move)
        for square in (each.king, each.rook_target)
    )


def jumps_no_piece(position: Position, move: Move) -> bool:
    return is_clear(position.board, move.source, move.target)


def takes_no_own_piece(position: Position, move: Move) -> bool:
    return color_of(position.board[move.target]) is not position.turn


def captures_as_a_pawn_may(position: Position, move: Move) -> bool:
    is_capture = position.board[move.target] is not None or is_en_passant(position, move)
    return not is_pawn_move(position, move) or is_capture == (file_of(move.source) != file_of(move.target))


def promotes_when_due(position: Position, move: Move) -> bool:
    return (move.promotion is not None) == (is_pawn_move(position, move) and rank_of(move.target) in (0, 7))


def leaves_the_king_safe(position: Position, move: Move) -> bool:
    return not king_is_attacked(board_after(position, move), position.turn)


RULES = (
    (moves_an_own_piece, "a player moves one of their own pieces"),
    (moves_as_its_kind_does, "a piece moves only as its kind does"),
    (castles_by_right, "castling needs a king and a rook that have not moved"),
    (castles_over_empty_squares, "castling needs empty squares between the king and the rook"),
    (castles_in_safety, "the king does not castle out of check, or across an attacked square"),
    (jumps_no_piece, "only a knight jumps over other pieces"),
    (takes_no_own_piece, "a piece does not move onto one of its own color"),
    (captures_as_a_pawn_may, "a pawn moves diagonally exactly when it captures"),
    (promotes_when_due, "a pawn is promoted exactly when it reaches the last rank"),
    (leaves_the_king_safe, "a move does not leave the player's own king in check"),
)


def is_legal(position: Position, move: Move) -> bool:
    return all(rule(position, move) for rule, _ in RULES)
