"""Checkers ends, on a board of any size."""

from icontract import require
from progress import Position, is_a_move

from ruleproof import theorem


def rank(position: Position) -> tuple[int, ...]:
    return (position.pieces, position.rows_to_go, 80 - position.quiet)


@theorem
def it_is_natural(position: Position) -> bool:
    return all(place >= 0 for place in rank(position))


@theorem
@require(is_a_move)
def every_move_lowers_it(before: Position, after: Position) -> bool:
    return rank(after) < rank(before)
