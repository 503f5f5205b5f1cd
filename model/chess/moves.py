"""Finds the legal moves, and makes one.

The spec tries a move and looks whether the king is attacked afterwards. Here no move is tried: the
checks and pins say beforehand where each piece may go.
"""

from collections.abc import Iterator

from model.chess.attacks import are_in_line, in_check, is_attacked, king_square, pinned, remedies
from model.chess.mate import en_passant_capturers, flights
from model.chess.tables import (
    CASTLES,
    KNIGHT_JUMPS,
    MOVES,
    PATHS,
    PROMOTIONS,
    SQUARES,
    Army,
    Castle,
    armies,
)
from spec.chess.board import Board, Kind, Piece, Square
from spec.chess.moves import Move, Promotion
from spec.chess.position import Castling, Position

_LOST = tuple(
    frozenset(each.right for each in CASTLES if square in (each.king, each.rook)) for square in SQUARES
)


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


def may_castle(position: Position, castle: Castle) -> bool:
    """For a king that is not in check."""
    board, enemy = position.board, position.turn.opponent
    return (
        castle.right in position.castling
        and all(board[square] is None for square in PATHS[castle.king][castle.rook])
        and not is_attacked(board, castle.crossed, enemy)
        and not is_attacked(board, castle.target, enemy)
    )


def _offered(position: Position) -> Iterator[Move]:
    """The first loop asks what `keeps_king_safe` does, with the checks and pins found only once."""
    board, own, king = position.board, armies(position.turn)[0], king_square(position)
    is_check, stuck, needed = in_check(position), pinned(position), remedies(board, king, position.turn)
    for source, piece in enumerate(board):
        if piece in own.pieces:
            is_free = source not in stuck
            for move in reach(board, source, own):
                ends_a_check = is_free and move.target in needed
                if ends_a_check if is_check else (is_free or are_in_line(source, move.target, king)):
                    yield move
    for target in flights(position):
        yield Move(king, target)
    if position.en_passant is not None:
        for source in en_passant_capturers(position):
            yield Move(source, position.en_passant)
    for castle in own.castles:
        if not is_check and may_castle(position, castle):
            yield MOVES[castle.king][castle.target]


def legal_moves(position: Position) -> tuple[Move, ...]:
    return tuple(_offered(position))


def is_stalemate(position: Position) -> bool:
    """The king can nearly always move, which spares the list of all moves."""
    return not (in_check(position) or flights(position) or legal_moves(position))


def rights_after(position: Position, move: Move) -> frozenset[Castling]:
    return position.castling - _LOST[move.source] - _LOST[move.target]


def _promoted(kind: Promotion, own: Army) -> Piece:
    if kind is Kind.QUEEN:
        return own.queen
    if kind is Kind.ROOK:
        return own.rook
    return own.bishop if kind is Kind.BISHOP else own.knight


def make_move(position: Position, move: Move) -> Position:
    source, target, mover = move.source, move.target, position.turn
    board, own, crossed = list(position.board), armies(mover)[0], None
    piece = board[source]
    board[source], board[target] = None, piece if move.promotion is None else _promoted(move.promotion, own)
    if piece is own.pawn:
        if target == position.en_passant:
            board[target - own.ahead] = None
        elif abs(target - source) == 16:
            crossed = (source + target) // 2
    elif piece is own.king and abs(target - source) == 2:
        board[target + 1 if target > source else target - 2], board[(source + target) // 2] = None, own.rook
    return Position(tuple(board), mover.opponent, rights_after(position, move), crossed)
