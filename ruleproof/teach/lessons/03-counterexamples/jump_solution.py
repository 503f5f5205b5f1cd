"""Checkers: where a jump comes down."""

from diagonals import Square, Way, has_room, is_a_jump
from icontract import ensure


@ensure(lambda start, right, up, result: result is None or is_a_jump(start, right, up, result))
@ensure(
    lambda start, right, up, result: (result is not None) == has_room(start, right, up),
    "there is a landing exactly when the board has room",
)
def landing(start: Square, right: Way, up: Way) -> Square | None:
    column, row = start.column + 2 * right, start.row + 2 * up
    return Square(column, row) if 0 <= column <= 7 and 0 <= row <= 7 else None
