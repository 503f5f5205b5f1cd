"""Checkmate, as a player sees it: the king cannot flee, and nothing can take the checker or block it."""

from model.chess.attacks import (
    in_check,
    is_attacked,
    is_checked,
    king_square,
    knights_on,
    pawns_on,
    pinned,
    remedies,
    shields,
    sliders_on,
)
from model.chess.tables import KING_STEPS, Army, armies
from spec.chess.board import Board, Square
from spec.chess.position import Position


def without_king(position: Position) -> Board:
    """A king that steps back along a ray is still on it, so it must not shield the squares behind it."""
    board = list(position.board)
    board[king_square(position)] = None
    return tuple(board)


def flights(position: Position) -> tuple[Square, ...]:
    board, own = without_king(position), armies(position.turn)[0]
    return tuple(
        target
        for target in KING_STEPS[king_square(position)]
        if board[target] not in own.pieces and not is_attacked(board, target, position.turn.opponent)
    )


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


def with_pawn_taken(board: Board, target: Square, own: Army) -> Board:
    """The board after a capture en passant, except that the capturer is also still where it was."""
    squares = list(board)
    squares[target], squares[target - own.ahead] = own.pawn, None
    return tuple(squares)


def en_passant_capturers(position: Position) -> tuple[Square, ...]:
    """Two pawns leave a rank at once. So capture, but leave the capturer there, and see if it is pinned."""
    target, own = position.en_passant, armies(position.turn)[0]
    if target is None or not (sources := pawns_on(position.board, target, own)):
        return ()
    board, king = with_pawn_taken(position.board, target, own), king_square(position)
    if is_checked(board, king, position.turn):
        return ()
    stuck = shields(board, king, position.turn)
    return tuple(source for source in sources if source not in stuck)


def can_be_rescued(position: Position) -> bool:
    """By a capture of the checker, or a block. A pinned piece can do neither."""
    stuck, needed = pinned(position), remedies(position.board, king_square(position), position.turn)
    return any(arrivals(position, target) - stuck for target in needed)


def is_checkmate(position: Position) -> bool:
    return in_check(position) and not (
        flights(position) or can_be_rescued(position) or en_passant_capturers(position)
    )
