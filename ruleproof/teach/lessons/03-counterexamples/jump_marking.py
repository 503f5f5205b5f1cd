from diagonals import Square, Way, has_room, is_a_jump
from jump import landing

from ruleproof import theorem
from ruleproof.teach.marking import ensures

accepts = ensures(landing)


def is_right(start: Square, right: Way, up: Way, result: Square | None) -> bool:
    return not has_room(start, right, up) if result is None else is_a_jump(start, right, up, result)


@theorem
def every_jump(start: Square, right: Way, up: Way) -> bool:
    """`landing` must accept any square and any direction, and give the right answer.

    Hint: Work out the new column and the new row first. Then test both.
    """
    return is_right(start, right, up, landing(start, right, up))


@theorem
def the_contracts_stand(start: Square, right: Way, up: Way, result: Square | None) -> bool:
    """The postconditions were right. Now they would accept this wrong result.

    Hint: Put the postconditions back, and change only the body.
    """
    return is_right(start, right, up, result) or not accepts(start, right, up, result)
