"""Where a piece can go from each square of an empty board, worked out once.

The model takes only names and types from the spec's board, and none of its tables. So a fault in a table of
either makes the two disagree, and a theorem shows it.
"""

from dataclasses import dataclass

from spec.chess.board import WHITE, Color, Kind, Piece, Square
from spec.chess.moves import Move, Promotion
from spec.chess.position import Castling

Squares = tuple[Square, ...]
Step = tuple[int, int]

SQUARES = tuple(8 * rank + file for rank in range(8) for file in range(8))
PROMOTIONS: tuple[Promotion, ...] = (Kind.QUEEN, Kind.ROOK, Kind.BISHOP, Kind.KNIGHT)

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


def _line(start: Square, through: Square) -> Squares:
    return next((ray for ray in (*STRAIGHT_RAYS[start], *DIAGONAL_RAYS[start]) if through in ray), ())


STRAIGHT_RAYS, DIAGONAL_RAYS = _rays(_STRAIGHT), _rays(_DIAGONAL)
KNIGHT_JUMPS = _steps(_JUMPS)
KING_STEPS = tuple(tuple(sorted(steps)) for steps in _steps(_STRAIGHT + _DIAGONAL))

LINES = tuple(tuple(_line(start, through) for through in SQUARES) for start in SQUARES)
"""The ray from one square through another."""

PATHS = tuple(tuple(ray and ray[: ray.index(end)] for end, ray in enumerate(row)) for row in LINES)
"""The squares that a slider crosses on its way from one square to another."""

LINE_NUMBERS = tuple(
    tuple(files * (square % 8) + ranks * (square // 8) for square in SQUARES)
    for files, ranks in ((1, 0), (0, 1), (1, -1), (1, 1))
)
"""For files, ranks and each kind of diagonal: a number that the squares of one line share."""

MOVES = tuple(tuple(Move(source, target) for target in SQUARES) for source in SQUARES)


@dataclass(frozen=True)
class Castle:
    """The squares of one way to castle."""

    right: Castling
    king: Square
    crossed: Square
    target: Square
    rook: Square


CASTLES = (
    Castle(Castling.WHITE_SHORT, 4, 5, 6, 7),
    Castle(Castling.WHITE_LONG, 4, 3, 2, 0),
    Castle(Castling.BLACK_SHORT, 60, 61, 62, 63),
    Castle(Castling.BLACK_LONG, 60, 59, 58, 56),
)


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
    ahead: int
    """What a pawn's single step adds to its square."""
    castles: tuple[Castle, ...]


def _army(letters: str, up: int, pawn_rank: int, castles: tuple[Castle, ...]) -> Army:
    pieces = pawn, knight, bishop, rook, queen, king = tuple(map(Piece, letters))
    double_step_rank = pawn_rank + 2 * up
    return Army(
        *(pawn, knight, bishop, rook, queen, king),
        pieces=pieces,
        sliders=((STRAIGHT_RAYS, (rook, queen)), (DIAGONAL_RAYS, (bishop, queen))),
        pushes=tuple(_ray(each, (0, up))[: 1 + (each // 8 == pawn_rank)] for each in SQUARES),
        captures=_steps(((-1, up), (1, up))),
        pushed_from=tuple(_ray(each, (0, -up))[: 1 + (each // 8 == double_step_rank)] for each in SQUARES),
        captured_from=_steps(((-1, -up), (1, -up))),
        ahead=8 * up,
        castles=castles,
    )


_WHITE_ARMY, _BLACK_ARMY = _army("PNBRQK", 1, 1, CASTLES[:2]), _army("pnbrqk", -1, 6, CASTLES[2:])


def armies(color: Color) -> tuple[Army, Army]:
    """The player's own, and the enemy's."""
    return (_WHITE_ARMY, _BLACK_ARMY) if color is WHITE else (_BLACK_ARMY, _WHITE_ARMY)
