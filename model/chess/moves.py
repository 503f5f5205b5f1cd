"""Finds the legal moves, and makes one.

The spec tries a move and looks whether the king is attacked afterwards. Here no move is tried: the
checks and pins say beforehand where each piece may go.
"""

from collections.abc import Iterator

from model.chess.attacks import in_check, is_attacked, king_square, pinned
from model.chess.mate import en_passant_capturers, flights, remedies
from model.chess.tables import KNIGHT_JUMPS, LINES, MOVES, Army, armies
from spec.chess.board import BETWEEN, SQUARES, Board, Square, piece_of
from spec.chess.moves import PROMOTIONS, Move
from spec.chess.position import Castling, Position

_CASTLINGS = tuple(Castling)
_LOST = tuple(frozenset(each for each in Castling if square in (each.king, each.rook)) for square in SQUARES)


def _pawn_targets(board: Board, source: Square, own: Army) -> Iterator[Square]:
    for target in own.pushes[source]:
        if board[target] is not None:
            break
        yield target
    for target in own.captures[source]:
        if board[target] is not None and board[target] not in own.pieces:
            yield target


def _moves_of(board: Board, source: Square, own: Army) -> Iterator[Move]:
    piece, moves = board[source], MOVES[source]
    if piece is own.pawn:
        for target in _pawn_targets(board, source, own):
            if 8 <= target < 56:
                yield moves[target]
            else:
                yield from (Move(source, target, kind) for kind in PROMOTIONS)
    elif piece is own.knight:
        for target in KNIGHT_JUMPS[source]:
            if board[target] not in own.pieces:
                yield moves[target]
    else:
        for rays, sliders in own.sliders:
            if piece in sliders:
                for ray in rays[source]:
                    for target in ray:
                        if board[target] not in own.pieces:
                            yield moves[target]
                        if board[target] is not None:
                            break


def reach(board: Board, source: Square, own: Army) -> tuple[Move, ...]:
    """The moves of a piece other than the king, whatever they do to the king, and without en passant."""
    return tuple(_moves_of(board, source, own))


def _may_castle(position: Position, right: Castling) -> bool:
    board, enemy = position.board, position.turn.opponent
    return (
        right.color is position.turn
        and right in position.castling
        and all(board[square] is None for square in BETWEEN[right.king][right.rook])
        and not is_attacked(board, right.rook_target, enemy)
        and not is_attacked(board, right.king_target, enemy)
    )


def _offered(position: Position) -> Iterator[Move]:
    board, own, king = position.board, armies(position.turn)[0], king_square(position)
    is_check, stuck = in_check(position), pinned(position)
    needed = remedies(position)
    for source, piece in enumerate(board):
        if piece in own.pieces:
            is_free, line = source not in stuck, LINES[king][source]
            for move in reach(board, source, own):
                if (is_free or move.target in line) and (not is_check or move.target in needed):
                    yield move
    for target in sorted(flights(position)):
        yield MOVES[king][target]
    if position.en_passant is not None:
        for source in sorted(en_passant_capturers(position)):
            yield Move(source, position.en_passant)
    for right in _CASTLINGS:
        if not is_check and _may_castle(position, right):
            yield MOVES[right.king][right.king_target]


def legal_moves(position: Position) -> tuple[Move, ...]:
    return tuple(_offered(position))


def is_stalemate(position: Position) -> bool:
    return not in_check(position) and not any(_offered(position))


def rights_after(position: Position, move: Move) -> frozenset[Castling]:
    return position.castling - _LOST[move.source] - _LOST[move.target]


def make_move(position: Position, move: Move) -> Position:
    source, target, mover = move.source, move.target, position.turn
    board, own, crossed = list(position.board), armies(mover)[0], None
    piece = board[source]
    board[source], board[target] = None, piece if move.promotion is None else piece_of(mover, move.promotion)
    if piece is own.pawn:
        if target == position.en_passant:
            board[target - 8 * mover.forward] = None
        elif abs(target - source) == 16:
            crossed = (source + target) // 2
    elif piece is own.king and abs(target - source) == 2:
        board[target + 1 if target > source else target - 2], board[(source + target) // 2] = None, own.rook
    return Position(tuple(board), mover.opponent, rights_after(position, move), crossed)
