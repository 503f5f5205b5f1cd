"""Reversi, played wrongly. The first fault stands in a public write-up of hexagonal Reversi."""

from dataclasses import replace

from model.reversi.flips import DIRECTIONS, Ray, flips, rays, rays_along, run_length
from model.reversi.rules import moves, outcome, place, scores
from proofs.reversi import (
    a_hint_equals_the_flips,
    a_move_is_offered_exactly_when_it_is_legal,
    the_flips_are_exactly_the_bracketed_runs,
    the_player_with_more_discs_wins,
    the_scores_and_the_hints_are_shown_as_they_are,
)
from ruleproof import Action, Nat, Outcome, fault
from spec.reversi.board import CELLS, SIZE, Cell
from spec.reversi.rules import Board, Color, State

_SKEWED = rays_along(tuple((-1, -1) if step == (-1, 1) else step for step in DIRECTIONS))

# The smallest square board is full from the start, and has no room for a run.
if SIZE > 2:

    @fault(replaces=rays, breaks=[the_flips_are_exactly_the_bracketed_runs])
    def one_direction_has_a_wrong_sign(cell: Cell) -> tuple[Ray, ...]:
        return _SKEWED[cell]

    @fault(replaces=flips, breaks=[the_flips_are_exactly_the_bracketed_runs])
    def only_the_first_direction_flips(board: Board, color: Color, cell: Cell) -> frozenset[Cell]:
        for ray in rays(cell):
            if length := run_length(board, color, ray):
                return frozenset(ray[:length])
        return frozenset()

    @fault(replaces=run_length, breaks=[a_hint_equals_the_flips])
    def a_run_that_reaches_the_edge_flips(board: Board, color: Color, ray: Ray) -> Nat:
        return (
            len(ray) if all(board[cell] is color.opponent for cell in ray) else run_length(board, color, ray)
        )

    @fault(replaces=place, breaks=[place])
    def a_placement_does_not_reset_the_passes(state: State, cell: Cell) -> State:
        return replace(place(state, cell), passes=state.passes)

    @fault(replaces=moves, breaks=[a_move_is_offered_exactly_when_it_is_legal])
    def a_placement_is_offered_after_two_passes(state: State) -> list[Action]:
        return moves(replace(state, passes=0))


@fault(replaces=outcome, breaks=[the_player_with_more_discs_wins])
def a_tie_goes_to_white(state: State) -> Outcome | None:
    result = outcome(state)
    return result and Outcome(result.winners or ("white",), result.reason)


@fault(replaces=scores, breaks=[the_scores_and_the_hints_are_shown_as_they_are])
def the_empty_cells_count_for_white(state: State) -> dict[str, int]:
    black = scores(state)["black"]
    return {"black": black, "white": len(CELLS) - black}
