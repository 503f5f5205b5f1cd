from deal import so_far

from ruleproof import Nat, theorem


@theorem
def entry(tiles: Nat) -> bool:
    """Entry: with so many tiles, your invariant is false before the first round.

    Hint: It must be true while `factories` is 0. Leave out what is true only at the end.
    """
    return bool(so_far(tiles, 0, tiles))


@theorem
def upkeep(tiles: Nat, factories: int, left: int) -> bool:
    """Upkeep: your invariant is true here, and false one round later.

    Hint: A round adds 1 to `factories` and takes 4 from `left`. What stays the same?
    """
    return left < 4 or not so_far(tiles, factories, left) or bool(so_far(tiles, factories + 1, left - 4))


@theorem
def leaving(tiles: Nat, factories: int, left: int) -> bool:
    """Exit: your invariant lets the loop end here, with a wrong result.

    Hint: The loop's test tells you only that `left < 4`. The rest must come from the invariant.
    """
    return left >= 4 or not so_far(tiles, factories, left) or (factories, left) == divmod(tiles, 4)
