"""Azul, played wrongly. The floor that is not emptied stands in a public write-up of the game."""

from model.azul.boards import dropped, points, swept, with_marker, with_more
from proofs.azul import (
    a_tile_scores_as_defined,
    tiles_are_conserved,
    tiling_empties_the_floor_and_scores_the_round,
)
from ruleproof import Nat, fault
from spec.azul.parts import COLORS, FLOOR_COSTS, NO_TILES, Color, Floor, Row, Tiles


@fault(replaces=dropped, breaks=[tiles_are_conserved])
def floor_overflow_vanishes(floor: Floor, color: Color, count: Nat) -> tuple[Floor, Nat]:
    return dropped(floor, color, count)[0], 0


@fault(replaces=with_marker, breaks=[tiles_are_conserved])
def the_marker_overwrites_a_tile_on_a_full_floor(floor: Floor) -> Floor:
    if sum(floor.tiles) < len(FLOOR_COSTS):
        return with_marker(floor)
    last = max(color for color in COLORS if floor.tiles[color])
    return Floor(with_more(floor.tiles, last, -1), True)


@fault(replaces=swept, breaks=[tiling_empties_the_floor_and_scores_the_round])
def the_floor_is_not_emptied(floor: Floor) -> tuple[Floor, Tiles]:
    return Floor(floor.tiles, False), NO_TILES


@fault(replaces=points, breaks=[a_tile_scores_as_defined])
def a_lone_tile_scores_two(rows: tuple[frozenset[Color], ...], row: Row, color: Color) -> Nat:
    return max(2, points(rows, row, color))
