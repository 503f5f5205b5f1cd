"""Where a piece can go from each square of an empty board, worked out once."""

from dataclasses import dataclass

from spec.chess.board import BLACK, SQUARES, WHITE, Color, Kind, Piece, Square, piece_of
from spec.chess.moves import Move

Squares = tuple[Square, ...]
Step = tuple[int, int]

_STRAIGHT = ((0, 1), (1, 0), (0, -1), (-1, 0))
_DIAGONAL = ((1, 1), (1, -1), (-1, -1), (-1, 1))
_JUMPS = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def _ray(square: Square, step: Step) -> Squares:
    rank, file = divmod(square, 8)
    points = ((file + times * step[0], rank + times * step[1]) for times in range(1, 8))
    return tuple(8 * y + x for x, y in points if 0 <= x < 8 and 0 <= y < 8)


def _rays(steps: tuple[Step, ...]) -> tuple[tuple[Squares, ...], ...]:
    return tuple(tuple(ray for step in steps if (ray := _ray(square, step))) for square in SQUARES)


def _steps(steps: tuple[Step, ...]) -> tuple[Squares, ...]:
    return tuple(tuple(ray[0] for ray in rays) for rays in _rays(steps))


STRAIGHT_RAYS, DIAGONAL_RAYS = _rays(_STRAIGHT), _rays(_DIAGONAL)
KNIGHT_JUMPS, KING_STEPS = _steps(_JUMPS), _steps(_STRAIGHT + _DIAGONAL)

LINES = tuple(
    tuple(
        next((ray for ray in (*STRAIGHT_RAYS[start], *DIAGONAL_RAYS[start]) if through in ray), ())
        for through in SQUARES
    )
    for start in SQUARES
)
"""The ray from one square through another."""

MOVES = tuple(tuple(Move(source, target) for target in SQUARES) for source in SQUARES)


@dataclass(frozen=True)
class Army:
    """One player's pieces, and the tables that depend on which way their pawns go."""

    pawn: Piece
    knight: Piece
    bishop: Piece
    rook: Piece
    queen: Piece
    king: Piece
    pieces: tuple[Piece, ...]
    sliders: tuple[tuple[tuple[tuple[Squares, ...], ...], tuple[Piece, Piece]], ...]
    """Each table of rays, with the pieces that slide along them."""
    pushes: tuple[Squares, ...]
    """From each square: the one ahead, and from the second rank the one after that."""
    captures: tuple[Squares, ...]
    pushed_from: tuple[Squares, ...]
    captured_from: tuple[Squares, ...]


def _army(color: Color) -> Army:
    pieces = pawn, knight, bishop, rook, queen, king = tuple(piece_of(color, kind) for kind in Kind)
    up = color.forward
    return Army(
        *(pawn, knight, bishop, rook, queen, king),
        pieces=pieces,
        sliders=((STRAIGHT_RAYS, (rook, queen)), (DIAGONAL_RAYS, (bishop, queen))),
        pushes=tuple(_ray(each, (0, up))[: 2 if color.rank(each) == 2 else 1] for each in SQUARES),
        captures=_steps(((-1, up), (1, up))),
        pushed_from=tuple(_ray(each, (0, -up))[: 2 if color.rank(each) == 4 else 1] for each in SQUARES),
        captured_from=_steps(((-1, -up), (1, -up))),
    )


_WHITE_ARMY, _BLACK_ARMY = _army(WHITE), _army(BLACK)


def armies(color: Color) -> tuple[Army, Army]:
    """The player's own, and the enemy's."""
    return (_WHITE_ARMY, _BLACK_ARMY) if color is WHITE else (_BLACK_ARMY, _WHITE_ARMY)
