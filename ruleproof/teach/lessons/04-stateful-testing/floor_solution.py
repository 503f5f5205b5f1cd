"""Azul: tiles go from the bag to the floor, to the lid, and back to the bag."""

from icontract import require
from tiles import START, Handful, Tiles, end_round, refill

from ruleproof import Machine


@require(lambda tiles, count: count <= tiles.bag)
def drop(tiles: Tiles, count: Handful) -> Tiles:
    floor = min(tiles.floor + count, 7)
    return Tiles(tiles.bag - count, floor, tiles.lid + tiles.floor + count - floor)


def tiles_are_conserved(tiles: Tiles) -> bool:
    return tiles.bag + tiles.floor + tiles.lid == 20


azul = Machine(initial=START, operations=[drop, end_round, refill], invariants=[tiles_are_conserved])
