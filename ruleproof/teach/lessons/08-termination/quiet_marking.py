from icontract import require
from progress import Position, is_a_move
from quiet import rank

from ruleproof import theorem


@theorem
def it_is_natural(position: Position, other: Position) -> bool:
    """`rank` must give natural numbers, and equally many for each position.

    Hint: `quiet` is at most 80.
    """
    places = rank(position)
    return len(places) == len(rank(other)) and all(isinstance(each, int) and each >= 0 for each in places)


@theorem
@require(is_a_move)
def it_falls(before: Position, after: Position) -> bool:
    """This is a move, so it must lower `rank`.

    Hint: Which field does this move lower? No place before that one may rise.
    """
    return rank(after) < rank(before)
