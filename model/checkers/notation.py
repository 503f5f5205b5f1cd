"""Moves as `11-15` or `19x10x3`, and positions in the FEN of Portable Draughts Notation."""

import re
from collections.abc import Iterator

from model.checkers.moves import legal_moves
from model.checkers.rules import play
from ruleproof import Action, AmbiguousMove, IllegalMove
from spec.checkers.board import BLACK, WHITE, Piece, Position, Square, fen, is_due_a_crown
from spec.checkers.game import State, state_at
from spec.checkers.moves import MOST_HOPS, Move

_PLAIN = str.maketrans("×X–—‑−", "xx----")  # noqa: RUF001
_MOVE = re.compile(r"([0-9]{1,6}(?:[-x:][0-9]{1,6})+)[*!?+#]*")
_PIECES = re.compile(r"(K?)([0-9]{1,6})(?:-(K?)([0-9]{1,6}))?")


def _read_square(text: str) -> Square:
    if not 1 <= int(text) <= 32:
        raise ValueError(f"the squares are numbered from 1 to 32, and {text} is none of them")
    return int(text) - 1


def _is_short_for(path: tuple[Square, ...], move: Move) -> bool:
    """A jump may leave out the squares on its way, and keep only those that tell it from another."""
    way = iter(move.path[1:-1])
    return (path[0], path[-1]) == (move.path[0], move.path[-1]) and all(each in way for each in path[1:-1])


def read_move(state: State, text: str) -> Action:
    words = text.translate(_PLAIN).split()
    if (found := _MOVE.fullmatch(("-" if all(map(str.isdigit, words)) else "").join(words))) is None:
        raise ValueError("a move is written by its squares, as in 11-15 or 19x10x3")
    path = tuple(map(_read_square, re.findall("[0-9]+", found[1])))
    if len(path) > MOST_HOPS + 1:
        raise IllegalMove(f"no jump has more than {MOST_HOPS} hops")
    legal = legal_moves(state.position)
    fitting = [move for move in legal if move.path == path] or [m for m in legal if _is_short_for(path, m)]
    if len(fitting) > 1:
        raise AmbiguousMove("it could be " + " or ".join(sorted(map(str, fitting))))
    return Action(play, (fitting[0] if fitting else Move(path),))


def write_move(state: State, action: Action) -> str:
    return str(action.arguments[0])


def picks(state: State, action: Action) -> list[str]:
    return [str(square + 1) for square in action.arguments[0].path]


def _read_side(field: str) -> Iterator[tuple[Square, Piece]]:
    for item in filter(None, field[1:].split(",")):
        if (found := _PIECES.fullmatch(item)) is None:
            raise ValueError(f"{item} is not a square such as 9, K9 or 9-12")
        first, last = _read_square(found[2]), _read_square(found[4] or found[2])
        if first > last or (found[3] and not found[1]):
            raise ValueError(f"{item} is not a range such as 9-12 or K9-12")
        piece = Piece(field[0] if found[1] else field[0].lower())
        yield from ((square, piece) for square in range(first, last + 1))


def _impossibilities(pieces: list[tuple[Square, Piece]]) -> Iterator[str]:
    squares = [square for square, _ in pieces]
    for square in sorted({each for each in squares if squares.count(each) > 1}):
        yield f"the square {square + 1} is listed twice"
    for square, piece in dict(pieces).items():
        if is_due_a_crown(piece, square):
            yield f"the {piece.color.value} man on {square + 1} stands on its far row, where it is a king"
    for color in (BLACK, WHITE):
        if (count := sum(piece.color is color for piece in dict(pieces).values())) > 12:
            yield f"{color.value} has {count} pieces, and starts with 12"


def read_position(text: str) -> State:
    plain = re.sub(r"^\[?FEN", "", "".join(text.replace("\ufeff", "").translate(_PLAIN).upper().split()))
    turn, *fields = plain.strip("\"'].").removesuffix(":").split(":")
    sides = [each for each in fields if not re.fullmatch("[HF][0-9]+", each)]  # Some programs add counters.
    if turn not in ("B", "W") or sorted(each[:1] for each in sides) != ["B", "W"]:
        raise ValueError("a position is the player to move and both sides' squares, as in B:W21-32:B1-11,K15")
    pieces = [pair for side in sides for pair in _read_side(side)]
    if reasons := list(_impossibilities(pieces)):
        raise ValueError("it is impossible: " + "; ".join(reasons))
    return state_at(Position(tuple(map(dict(pieces).get, range(32))), BLACK if turn == "B" else WHITE))


def write_position(state: State) -> str:
    return fen(state.position)
