"""Finds the legal moves, and makes one.

The spec judges a path that it is given, by rows and columns. Here each square has a list of its
diagonals, and a jump is grown along them hop by hop.
"""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from annotated_types import MaxLen

from spec.checkers.board import BLACK, SQUARES, Board, Piece, Position, Square
from spec.checkers.moves import MOST_HOPS, Move

Squares = Annotated[tuple[Square, ...], MaxLen(MOST_HOPS + 1)]


class Diagonal(NamedTuple):
    near: Square
    far: Square | None
    is_downward: bool
    """The way that Black's men go."""


def _next(square: Square, down: int, right: int) -> Square | None:
    """In the rows 0, 2, 4 and 6 the squares stand one column further to the right."""
    row, place = divmod(square, 4)
    place += right - row % 2
    return 4 * (row + down) + place if 0 <= row + down < 8 and 0 <= place < 4 else None


DIAGONALS = tuple(
    tuple(
        Diagonal(near, _next(near, down, right), down == 1)
        for down in (1, -1)
        for right in (0, 1)
        if (near := _next(square, down, right)) is not None
    )
    for square in SQUARES
)
OVER = tuple(
    tuple(next((way.near for way in ways if way.far == target), None) for target in SQUARES)
    for ways in DIAGONALS
)
_BLACKS, _WHITES = (Piece.BLACK_MAN, Piece.BLACK_KING), (Piece.WHITE_MAN, Piece.WHITE_KING)
_GOING = ((Piece.BLACK_KING, *_WHITES), (*_BLACKS, Piece.WHITE_KING))


def sides(position: Position) -> tuple[tuple[Piece, Piece], tuple[Piece, Piece]]:
    """The mover's man and king, and the enemy's."""
    return (_BLACKS, _WHITES) if position.turn is BLACK else (_WHITES, _BLACKS)


def goes(piece: Piece | None, way: Diagonal) -> bool:
    return piece in _GOING[way.is_downward]


def is_landing(board: Board, square: Square, start: Square) -> bool:
    return square == start or board[square] is None


def is_open_hop(position: Position, start: Square, way: Diagonal) -> bool:
    """For the piece that set out from `start`."""
    board = position.board
    return (
        way.far is not None
        and board[way.near] in sides(position)[1]
        and goes(board[start], way)
        and is_landing(board, way.far, start)
    )


def can_jump(position: Position, square: Square) -> bool:
    return any(is_open_hop(position, square, way) for way in DIAGONALS[square])


def must_capture(position: Position) -> bool:
    own = sides(position)[0]
    return any(piece in own and can_jump(position, square) for square, piece in enumerate(position.board))


def _jumps(position: Position, path: Squares, taken: Squares) -> Iterator[Move]:
    is_finished = True
    for way in DIAGONALS[path[-1]]:
        if way.far is not None and way.near not in taken and is_open_hop(position, path[0], way):
            is_finished = False
            yield from _jumps(position, (*path, way.far), (*taken, way.near))
    if is_finished and taken:
        yield Move(path)


def jumps(position: Position) -> tuple[Move, ...]:
    own = sides(position)[0]
    return tuple(
        move
        for square, piece in enumerate(position.board)
        if piece in own
        for move in _jumps(position, (square,), ())
    )


def steps(position: Position) -> tuple[Move, ...]:
    board, own = position.board, sides(position)[0]
    return tuple(
        Move((square, way.near))
        for square, piece in enumerate(board)
        if piece in own
        for way in DIAGONALS[square]
        if board[way.near] is None and goes(piece, way)
    )


def _offered(position: Position) -> Iterator[Move]:
    if must_capture(position):
        yield from jumps(position)
    else:
        yield from steps(position)


def legal_moves(position: Position) -> tuple[Move, ...]:
    return tuple(_offered(position))


def has_lost(position: Position) -> bool:
    return not (steps(position) or must_capture(position))


def make_move(position: Position, move: Move) -> Position:
    board, king = list(position.board), sides(position)[0][1]
    here = move.path[0]
    piece, board[here] = board[here], None
    for landing in move.path[1:]:
        if (over := OVER[here][landing]) is not None:
            board[over] = None
        here = landing
    is_on_far_row = here >= 28 if position.turn is BLACK else here < 4
    board[here] = king if is_on_far_row else piece
    return Position(tuple(board), position.turn.opponent)
