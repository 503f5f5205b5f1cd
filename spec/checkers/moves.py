"""Which moves are legal, and what a move does."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Annotated

from annotated_types import Len

from spec.checkers.board import (
    BETWEEN,
    BLACK,
    LANDINGS,
    NEIGHBORS,
    SQUARES,
    Board,
    Piece,
    Position,
    Square,
    color_of,
    column_of,
    is_due_a_crown,
    is_man,
    row_of,
    square_at,
)

MOST_HOPS = 9
"""A piece that jumps stays on every second row, from which there are only nine squares to jump over."""


@dataclass(frozen=True)
class Move:
    path: Annotated[tuple[Square, ...], Len(2, MOST_HOPS + 1)]
    """Where the piece starts, and each square that it lands on."""

    def __str__(self) -> str:
        return ("x" if is_jump(self) else "-").join(str(square + 1) for square in self.path)


def is_step(move: Move) -> bool:
    return len(move.path) == 2 and move.path[1] in NEIGHBORS[move.path[0]]


def is_hop(source: Square, target: Square) -> bool:
    return target in LANDINGS[source]


def is_jump(move: Move) -> bool:
    return all(is_hop(source, target) for source, target in pairwise(move.path))


def passed_over(source: Square, target: Square) -> frozenset[Square]:
    return BETWEEN[source][target]


def halfway(source: Square, target: Square) -> Square:
    return square_at((row_of(source) + row_of(target)) // 2, (column_of(source) + column_of(target)) // 2)


def jumped_in_order(move: Move) -> tuple[Square, ...]:
    """Of a step or a jump."""
    return () if is_step(move) else tuple(halfway(a, b) for a, b in pairwise(move.path))


def jumped(move: Move) -> frozenset[Square]:
    return frozenset(halfway(a, b) for a, b in pairwise(move.path) if is_hop(a, b))


def may_head(piece: Piece | None, source: Square, target: Square) -> bool:
    """The squares are numbered from Black's side."""
    return not is_man(piece) or (target > source) == (color_of(piece) is BLACK)


def is_free(position: Position, square: Square, start: Square) -> bool:
    """Whether it is empty once the piece on `start` is lifted."""
    return square == start or position.board[square] is None


def holds_an_enemy(position: Position, square: Square) -> bool:
    return color_of(position.board[square]) is position.turn.opponent


def can_hop(position: Position, start: Square, source: Square, taken: Collection[Square]) -> bool:
    """Whether the piece from `start` has a hop, once it has come to `source` and taken those."""
    return any(
        may_head(position.board[start], source, target)
        and is_free(position, target, start)
        and all(holds_an_enemy(position, each) and each not in taken for each in passed_over(source, target))
        for target in LANDINGS[source]
    )


def can_capture(position: Position) -> bool:
    return any(
        color_of(position.board[square]) is position.turn and can_hop(position, square, square, ())
        for square in SQUARES
    )


def position_after(position: Position, move: Move) -> Position:
    start, end, taken = move.path[0], move.path[-1], jumped_in_order(move)
    arriving = position.board[start]
    if is_due_a_crown(arriving, end):
        arriving = Piece.BLACK_KING if position.turn is BLACK else Piece.WHITE_KING
    board: Board = tuple(
        arriving if square == end else None if square == start or square in taken else position.board[square]
        for square in SQUARES
    )
    return Position(board, position.turn.opponent)


# The rules that a move must keep. Each may take those before it for granted.


def moves_an_own_piece(position: Position, move: Move) -> bool:
    return color_of(position.board[move.path[0]]) is position.turn


def moves_diagonally(position: Position, move: Move) -> bool:
    return is_step(move) or is_jump(move)


def heads_as_its_piece_may(position: Position, move: Move) -> bool:
    """So a man that reaches the far row stops there."""
    return all(
        may_head(position.board[move.path[0]], source, target) for source, target in pairwise(move.path)
    )


def lands_on_empty_squares(position: Position, move: Move) -> bool:
    return all(is_free(position, square, move.path[0]) for square in move.path[1:])


def jumps_only_enemies(position: Position, move: Move) -> bool:
    return all(holds_an_enemy(position, square) for square in jumped_in_order(move))


def jumps_no_piece_twice(position: Position, move: Move) -> bool:
    return all(first != second for first, second in combinations(jumped_in_order(move), 2))


def captures_if_it_can(position: Position, move: Move) -> bool:
    return is_jump(move) or not can_capture(position)


def jumps_to_the_end(position: Position, move: Move) -> bool:
    return is_step(move) or not any(
        square == move.path[-1] and can_hop(position, move.path[0], square, jumped_in_order(move))
        for square in SQUARES
    )


RULES = (
    (moves_an_own_piece, "a player moves one of their own pieces"),
    (moves_diagonally, "a piece steps to the next square of a diagonal, or jumps to the one after that"),
    (heads_as_its_piece_may, "a man moves only forward, and stops when it is crowned"),
    (lands_on_empty_squares, "a piece lands only on empty squares"),
    (jumps_only_enemies, "a jump goes over an enemy piece"),
    (jumps_no_piece_twice, "no piece is jumped twice"),
    (captures_if_it_can, "a player who can capture must capture"),
    (jumps_to_the_end, "a jump goes on while it can"),
)


def is_legal(position: Position, move: Move) -> bool:
    return all(rule(position, move) for rule, _ in RULES)


def can_move(position: Position) -> bool:
    """There are too many paths to try each. A theorem shows that this is true just if one is legal."""
    return can_capture(position) or any(
        is_legal(position, Move((source, target))) for source in SQUARES for target in NEIGHBORS[source]
    )
