"""Azul, played wrongly. The floor that is not emptied stands in a public write-up of the game."""

from model.azul.boards import bonus, dropped, points, swept, with_marker, with_more
from model.azul.rules import NAMES, deal, moves, outcome, scores
from proofs.azul import (
    a_tile_scores_as_defined,
    dealing_and_tiling_are_offered_exactly_when_due,
    scores_are_never_negative,
    the_best_score_wins_and_then_the_most_rows,
    the_bonuses_are_as_defined,
    tiles_are_conserved,
    tiling_empties_the_floor_and_scores_the_round,
)
from ruleproof import Action, Nat, Outcome, fault
from spec.azul.parts import COLORS, FLOOR_COSTS, NO_TILES, WIDTH, Color, Floor, Row, Rows, Tiles, Wall
from spec.azul.table import Phase, State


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
def a_lone_tile_scores_two(rows: Rows, row: Row, color: Color) -> Nat:
    return max(2, points(rows, row, color))


@fault(replaces=scores, breaks=[scores_are_never_negative])
def the_bonuses_are_not_shown(state: State) -> dict[str, int]:
    return {name: board.score for name, board in zip(NAMES, state.boards, strict=True)}


@fault(replaces=outcome, breaks=[the_best_score_wins_and_then_the_most_rows])
def a_tie_goes_to_the_first_seat(state: State) -> Outcome | None:
    result = outcome(state)
    return result and Outcome(result.winners[:1], result.reason)


# With one color there is no other to confuse it with.
if WIDTH > 1:

    @fault(replaces=bonus, breaks=[the_bonuses_are_as_defined])
    def a_color_is_taken_for_a_column(wall: Wall) -> Nat:
        rows = sum(len(colors) == WIDTH for colors in wall.rows)
        return 2 * rows + (7 + 10) * sum(all(color in colors for colors in wall.rows) for color in COLORS)

    @fault(replaces=moves, breaks=[dealing_and_tiling_are_offered_exactly_when_due])
    def a_color_that_has_run_out_is_dealt(state: State) -> list[Action]:
        return [Action(deal, (color,)) for color in COLORS] if state.phase is Phase.DEALING else moves(state)
