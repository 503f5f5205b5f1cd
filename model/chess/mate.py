"""Checkmate, as a player sees it: the king cannot flee, and nothing can take the checker or block it."""

from model.chess.attacks import (
    attackers,
    checkers,
    in_check,
    is_attacked,
    king_square,
    knights_on,
    pawns_on,
    pinned,
    shields,
    sliders_on,
)
from model.chess.tables import KING_STEPS, armies
from spec.chess.board import BETWEEN, Board, Square
from spec.chess.position import Position


def without_king(position: Position) -> Board:
    """A king that steps back along a ray is still on it, so it must not shield the squares behind it."""
    board = list(position.board)
    board[king_square(position)] = None
    return tuple(board)


def flights(position: Position) -> frozenset[Square]:
    board, own = without_king(position), armies(position.turn)[0]
    return frozenset(
        target
        for target in KING_STEPS[king_square(position)]
        if board[target] not in own.pieces and not is_attacked(board, target, position.turn.opponent)
    )


def remedies(position: Position) -> frozenset[Square]:
    """In check: the squares on which a piece ends it. Nothing but a flight ends a double check."""
    found, king = checkers(position), king_square(position)
    if len(found) > 1:
        return frozenset()
    return found | {square for checker in found for square in BETWEEN[checker][king]}


def arrivals(position: Position, target: Square) -> frozenset[Square]:
    """The mover's pieces, but for the king, that could go to an empty square or take an enemy there."""
    board, own = position.board, armies(position.turn)[0]
    if board[target] is not None:
        return attackers(board, target, position.turn)
    found = knights_on(board, target, own) + sliders_on(board, target, own)
    for source in own.pushed_from[target]:
        if board[source] is not None:
            if board[source] is own.pawn:
                found.append(source)
            break
    return frozenset(found)


def en_passant_capturers(position: Position) -> frozenset[Square]:
    """Two pawns leave a rank at once. So capture, but leave the capturer there, and see if it is pinned."""
    target, own = position.en_passant, armies(position.turn)[0]
    if target is None or not (sources := frozenset(pawns_on(position.board, target, own))):
        return frozenset()
    squares = list(position.board)
    squares[target], squares[target - 8 * position.turn.forward] = own.pawn, None
    board, king = tuple(squares), king_square(position)
    if attackers(board, king, position.turn.opponent):
        return frozenset()
    return sources - shields(board, king, position.turn)


def can_be_rescued(position: Position) -> bool:
    """By a capture of the checker, or a block. A pinned piece can do neither."""
    stuck = pinned(position)
    return any(arrivals(position, target) - stuck for target in remedies(position))


def is_checkmate(position: Position) -> bool:
    return in_check(position) and not (
        flights(position) or can_be_rescued(position) or en_passant_capturers(position)
    )
