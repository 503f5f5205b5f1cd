"""Azul: as many tiles as fit are placed on the line, and the rest fall to the floor."""

from icontract import ensure

from ruleproof import Nat


@ensure(lambda tiles, result: result[0] + result[1] == tiles, "no tile is lost or made")
@ensure(lambda room, result: result[0] <= room, "no more are placed than fit")
@ensure(lambda room, result: result[1] == 0 or result[0] == room, "tiles fall only from a full line")
def share(room: Nat, tiles: Nat) -> tuple[Nat, Nat]:
    placed = min(room, tiles)
    return placed, tiles - placed
