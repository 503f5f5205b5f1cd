"""Azul: tiles are dealt to factories, four to each, until too few are left."""

from icontract import require

from ruleproof import Nat, theorem


def deal(tiles: Nat) -> tuple[int, int]:
    factories, left = 0, tiles
    while left >= 4:
        factories, left = factories + 1, left - 4
    return factories, left


def so_far(tiles: Nat, factories: int, left: int) -> bool:
    return tiles == 4 * factories + left and left >= 0


@theorem
def on_entry(tiles: Nat) -> bool:
    return so_far(tiles, 0, tiles)


@theorem
@require(lambda tiles, factories, left: so_far(tiles, factories, left) and left >= 4)
def upkeep(tiles: Nat, factories: int, left: int) -> bool:
    return so_far(tiles, factories + 1, left - 4)


@theorem
@require(lambda tiles, factories, left: so_far(tiles, factories, left) and not left >= 4)
def on_exit(tiles: Nat, factories: int, left: int) -> bool:
    return tiles == 4 * factories + left and 0 <= left < 4
