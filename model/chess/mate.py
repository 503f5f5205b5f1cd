"""Checkmate, as a player sees it: the king cannot flee, and nothing can take the checker or block it."""

from model.chess import attacks
from model.chess.attacks import (
    in_check,
    is_attacked,
    keeps_king_safe,
    king_square,
    knights_on,
    pawns_on,
    pinned,
    sliders_on,
)
from model.chess.tables import KING_STEPS, armies
from spec.chess.board import Board, Square
from spec.chess.position import Position


def without(board: Board, square: Square) -> Board:
    squares = list(board)
    squares[square] = None
    return tuple(squares)


def without_king(position: Position) -> Board:
    """A king that steps back along a ray is still on it, so it must not shield the squares behind it."""
    return without(position.board, king_square(position))


def flights(position: Position) -> tuple[Square, ...]:
    board, own = without_king(position), armies(position.turn)[0]
    return tuple(
        target
        for target in KING_STEPS[king_square(position)]
        if board[target] not in own.pieces and not is_attacked(board, target, position.turn.opponent)
    )


def remedies(position: Position) -> frozenset[Square]:
    return attacks.remedies(position.board, king_square(position), position.turn)


def arrivals(position: Position, target: Square) -> frozenset[Square]:
    """The mover's pieces, but for the king, that could go to an empty square or take an enemy there."""
    board, own = position.board, armies(position.turn)[0]
    found = knights_on(board, target, own) + sliders_on(board, target, own)
    if board[target] is not None:
        return frozenset(found + pawns_on(board, target, own))
    for source in own.pushed_from[target]:
        if board[source] is not None:
            if board[source] is own.pawn:
                found.append(source)
            break
    return frozenset(found)


def en_passant_capturers(position: Position) -> tuple[Square, ...]:
    """Two pawns leave a rank at once. So take the captured one away first, and the rest is a plain move."""
    target, own = position.en_passant, armies(position.turn)[0]
    if target is None or not (sources := pawns_on(position.board, target, own)):
        return ()
    board, king = without(position.board, target - own.ahead), king_square(position)
    return tuple(source for source in sources if keeps_king_safe(board, king, position.turn, source, target))


def can_be_rescued(position: Position) -> bool:
    """By a capture of the checker, or a block. A pinned piece can do neither."""
    stuck, needed = pinned(position), remedies(position)
    return any(arrivals(position, target) - stuck for target in needed)


def is_checkmate(position: Position) -> bool:
    return in_check(position) and not (
        flights(position) or can_be_rescued(position) or en_passant_capturers(position)
    )
