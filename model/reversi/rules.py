"""A turn of the game, and its result."""

from typing import Annotated

from annotated_types import Len
from icontract import ensure, require

from model.reversi.flips import flips, has_placement, hint, is_placement
from ruleproof import Action, Nat, Outcome
from spec.reversi.board import CELLS, Cell
from spec.reversi.rules import (
    BLACK,
    PASSING,
    WHITE,
    Board,
    Color,
    Passing,
    State,
    board_after,
    bracketed,
    can_place,
    is_over,
)

Hints = Annotated[tuple[Nat, ...], Len(len(CELLS), len(CELLS))]


@require(
    lambda state, cell: bracketed(state.board, state.turn, cell), "a placement brackets at least one run"
)
@require(lambda state, cell: state.board[cell] is None, "a disc is placed on an empty cell")
@require(lambda state: state.passes < 2, "no move is made once the game is over")
@ensure(
    lambda state, cell, result: result.board == board_after(state, cell),
    "the disc is placed, all that it brackets flip, and no other cell changes",
)
@ensure(
    lambda state, result: (result.turn, result.passes) == (state.turn.opponent, 0),
    "the turn passes, and a row of passes is broken",
)
def place(state: State, cell: Cell) -> State:
    board, mover = list(state.board), state.turn
    for each in flips(state.board, mover, cell):
        board[each] = mover
    board[cell] = mover
    return State(tuple(board), mover.opponent, 0)


@require(
    lambda state: PASSING is Passing.FREE or not can_place(state.board, state.turn),
    "a player passes only when they cannot place a disc",
)
@require(lambda state: not is_over(state), "no move is made once the game is over")
@ensure(
    lambda state, result: result == State(state.board, state.turn.opponent, state.passes + 1),
    "the turn passes, the pass is counted, and the board stays",
)
def pass_turn(state: State) -> State:
    return State(state.board, WHITE if state.turn is BLACK else BLACK, state.passes + 1)


def has_ended(state: State) -> bool:
    board, mover = state.board, state.turn
    return state.passes >= 2 or not (has_placement(board, mover) or has_placement(board, mover.opponent))


def may_pass(state: State) -> bool:
    return not has_ended(state) and (PASSING is Passing.FREE or not has_placement(state.board, state.turn))


def moves(state: State) -> list[Action]:
    cells = [cell for cell in CELLS if state.passes < 2 and is_placement(state.board, state.turn, cell)]
    return [Action(place, (cell,)) for cell in cells] + [Action(pass_turn)] * may_pass(state)


def hints(state: State) -> Hints:
    return tuple(hint(state.board, state.turn, cell) for cell in CELLS)


def scores(state: State) -> dict[str, int]:
    return {color.value: state.board.count(color) for color in Color}


def outcome(state: State) -> Outcome | None:
    if not has_ended(state):
        return None
    count = state.board.count
    winners = tuple(one.value for one, other in ((BLACK, WHITE), (WHITE, BLACK)) if count(one) > count(other))
    return Outcome(winners, "two passes in a row" if state.passes >= 2 else "neither player can place")


def empty_cells(board: Board) -> Nat:
    return board.count(None)


def moves_left(state: State) -> int:
    """At most: before each placement, and after the last, there can be two passes."""
    return 3 * empty_cells(state.board) + 2 - state.passes
