"""Attacks, checks and pins.

The spec asks each piece on the board whether it reaches a square. Here the square looks outward:
along its rays, and at the places from which a knight, a pawn or a king would hit it.
"""

from model.chess.tables import KING_STEPS, KNIGHT_JUMPS, LINE_NUMBERS, PATHS, Army, armies
from spec.chess.board import Board, Color, Square
from spec.chess.position import Position


def king_square(position: Position) -> Square:
    """That of the player to move."""
    return position.board.index(armies(position.turn)[0].king)


def knights_on(board: Board, square: Square, army: Army) -> list[Square]:
    return [source for source in KNIGHT_JUMPS[square] if board[source] is army.knight]


def pawns_on(board: Board, square: Square, army: Army) -> list[Square]:
    return [source for source in army.captured_from[square] if board[source] is army.pawn]


def sliders_on(board: Board, square: Square, army: Army) -> list[Square]:
    found = []
    for rays, sliders in army.sliders:
        for ray in rays[square]:
            for source in ray:
                if board[source] is not None:
                    if board[source] in sliders:
                        found.append(source)
                    break
    return found


def attackers(board: Board, square: Square, color: Color) -> frozenset[Square]:
    """The pieces of one color that attack a square, but for the king."""
    army = armies(color)[0]
    return frozenset(
        pawns_on(board, square, army) + knights_on(board, square, army) + sliders_on(board, square, army)
    )


def is_beside_king(board: Board, square: Square, color: Color) -> bool:
    king = armies(color)[0].king
    return any(board[source] is king for source in KING_STEPS[square])


def is_attacked(board: Board, square: Square, by: Color) -> bool:
    return bool(attackers(board, square, by)) or is_beside_king(board, square, by)


def is_checked(board: Board, king: Square, color: Color) -> bool:
    return bool(attackers(board, king, color.opponent))


def checkers(position: Position) -> frozenset[Square]:
    return attackers(position.board, king_square(position), position.turn.opponent)


def in_check(position: Position) -> bool:
    return is_checked(position.board, king_square(position), position.turn)


def remedies(board: Board, king: Square, color: Color) -> frozenset[Square]:
    """In check: the squares on which a piece ends it. Nothing but a flight ends a double check."""
    found = attackers(board, king, color.opponent)
    if len(found) > 1:
        return frozenset()
    return found | {square for checker in found for square in PATHS[king][checker]}


def pinned(position: Position) -> frozenset[Square]:
    return shields(position.board, king_square(position), position.turn)


def shields(board: Board, king: Square, color: Color) -> frozenset[Square]:
    """The pieces that stand alone between their king and an enemy who slides that way."""
    own, enemy = armies(color)
    found = set()
    for rays, sliders in enemy.sliders:
        for ray in rays[king]:
            shield = None
            for square in ray:
                if board[square] is None:
                    continue
                if shield is None and board[square] in own.pieces:
                    shield = square
                    continue
                if shield is not None and board[square] in sliders:
                    found.add(shield)
                break
    return frozenset(found)


def are_in_line(first: Square, second: Square, third: Square) -> bool:
    files, ranks, rising, falling = LINE_NUMBERS
    return (
        files[first] == files[second] == files[third]
        or ranks[first] == ranks[second] == ranks[third]
        or rising[first] == rising[second] == rising[third]
        or falling[first] == falling[second] == falling[third]
    )


def keeps_king_safe(board: Board, king: Square, color: Color, source: Square, target: Square) -> bool:
    """For a piece other than the king, whose way to the target is clear."""
    is_free = source not in shields(board, king, color)
    if is_checked(board, king, color):
        return is_free and target in remedies(board, king, color)
    return is_free or are_in_line(source, target, king)
