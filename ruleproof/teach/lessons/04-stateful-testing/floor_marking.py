from floor import azul, drop, tiles_are_conserved
from icontract import require
from tiles import START, Handful, Tiles, end_round, refill

from ruleproof import theorem
from ruleproof.teach.marking import insist, requires

insist(azul.initial == START, "The machine must begin at START.")
insist(set(azul.operations) == {drop, end_round, refill}, "The machine must keep its three operations.")
insist(tiles_are_conserved in azul.invariants, "The machine must keep the invariant tiles_are_conserved.")
allows = requires(drop)


def total(tiles: Tiles) -> int:
    return tiles.bag + tiles.floor + tiles.lid


@theorem
def it_counts_to_20(tiles: Tiles) -> bool:
    """`tiles_are_conserved` must be true if there are 20 tiles in all, and false if not.

    Hint: Add up the bag, the floor and the lid.
    """
    return bool(tiles_are_conserved(tiles)) == (total(tiles) == 20)


@theorem
@require(lambda tiles: total(tiles) == 20)
def any_handful_may_drop(tiles: Tiles, count: Handful) -> bool:
    """`drop` must be enabled just when the bag has that many tiles, however full the floor is.

    Hint: Do not forbid the move that shows the fault. Mend what it does.
    """
    return allows(tiles, count) == (count <= tiles.bag)


@theorem
@require(lambda tiles, count: total(tiles) == 20 and count <= tiles.bag)
def the_rest_goes_to_the_lid(tiles: Tiles, count: Handful) -> bool:
    """The tiles must leave the bag and fill the floor. Those that do not fit go to the lid.

    Hint: The floor holds 7. How many of these tiles are left over?
    """
    after = drop(tiles, count)
    return (after.bag, after.floor, total(after)) == (tiles.bag - count, min(tiles.floor + count, 7), 20)
