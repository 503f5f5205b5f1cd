from share import share

from ruleproof import Nat, theorem
from ruleproof.teach.marking import ensures

accepts = ensures(share)


def right_share(room: Nat, tiles: Nat) -> tuple[Nat, Nat]:
    return (tiles, 0) if tiles <= room else (room, tiles - room)


@theorem
def it_works_as_before(room: Nat, tiles: Nat) -> bool:
    """`share` must still accept any room and any tiles, and give the same result.

    Hint: Change only the postconditions.
    """
    return share(room, tiles) == right_share(room, tiles)


@theorem
def no_wrong_result(room: Nat, tiles: Nat, result: tuple[Nat, Nat]) -> bool:
    """Your postconditions would accept this wrong result.

    Hint: Say in words what is wrong with this result. That sentence is your next postcondition.
    """
    return result == right_share(room, tiles) or not accepts(room, tiles, result)
