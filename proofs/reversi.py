"""Reversi: the model plays by the spec's rules, from every state of both boards.

Two theorems go along the rays and lines of each cell. The others take them as lemmas.
"""

from collections.abc import Callable

from icontract import require

from model.reversi import drawing, notation, players, rules
from model.reversi.flips import flips, has_placement, hint, is_placement
from model.reversi.rules import Hints, empty_cells, moves_left, pass_turn, place
from ruleproof import Action, Game, Outcome, implies, reachable, theorem
from spec.reversi.board import CELLS, CORNERS, IS_HEX, POINTS, SIZE, Cell
from spec.reversi.rules import (
    BLACK,
    START,
    WHITE,
    Board,
    Color,
    State,
    bracketed,
    can_place,
    can_place_at,
    discs,
    flip_count,
    has_won,
    is_over,
    may_pass,
    may_place,
)

Functions = tuple[Callable[..., object], ...]
BOARDS = [{"shape": "hex"}, {"shape": "square"}]
SMALL_BOARDS = [{"shape": "hex", "size": 5}, {"shape": "square", "size": 4}]


def is_offered(state: State, cell: Cell) -> bool:
    return state.passes < 2 and is_placement(state.board, state.turn, cell)


def drawn(y: int) -> str:
    """A row at the start, counted from the middle: X is black, O is white, and + an empty corner."""
    middle = {-1: "OX", 0: "X.O", 1: "OX"} if IS_HEX else {-1: "OX", 0: "XO"}
    row = middle.get(y, "").center(SIZE - abs(y) if IS_HEX else SIZE, ".")
    has_corners = y in (ROWS[0], ROWS[-1]) or (IS_HEX and y == 0)
    return f"+{row[1:-1]}+" if has_corners and SIZE > 2 else row


ROWS = tuple(range(-(SIZE // 2), SIZE - SIZE // 2))
PICTURE = tuple("".join(map(drawn, ROWS)))


@theorem(at=BOARDS)
def the_board_is_set_as_the_rules_say(cell: Cell) -> bool:
    board = tuple({"X": BLACK, "O": WHITE}.get(letter) for letter in PICTURE)
    return State(board, BLACK, 0) == START and (cell in CORNERS) == (PICTURE[cell] == "+" or SIZE == 2)


# One cell.


@theorem(at=BOARDS, split="cell")
def the_flips_are_exactly_the_bracketed_runs(state: State, cell: Cell) -> bool:
    """And those are discs of the opponent, away from the corners."""
    board, mover = state.board, state.turn
    runs = bracketed(board, mover, cell)
    return (
        flips(board, mover, cell) == runs
        and is_placement(board, mover, cell) == (board[cell] is None and bool(runs))
        and all(board[each] is mover.opponent and each not in CORNERS for each in runs)
    )


RUNS: Functions = flips, bracketed, is_placement
from_the_runs = theorem(
    at=BOARDS, using=lambda state, cell: the_flips_are_exactly_the_bracketed_runs(state, cell), opaque=RUNS
)


@theorem(at=BOARDS, split="cell")
@require(is_offered)
def a_placement_adds_one_disc_and_gains_its_flips(state: State, cell: Cell) -> bool:
    before, after, mover = state.board, place(state, cell).board, state.turn
    gain = 1 + len(flips(before, mover, cell))
    return (
        len(discs(after, None)) == len(discs(before, None)) - 1
        and len(discs(after, mover)) == len(discs(before, mover)) + gain
    )


@from_the_runs
@require(is_offered)
def a_corner_never_flips(state: State, cell: Cell) -> bool:
    after = place(state, cell)
    return all(after.board[each] is state.board[each] for each in CORNERS if each != cell)


@from_the_runs
def a_hint_equals_the_flips(state: State, cell: Cell) -> bool:
    return hint(state.board, state.turn, cell) == flip_count(state.board, state.turn, cell)


@from_the_runs
def a_placement_is_found_exactly_where_it_is_legal(state: State, cell: Cell) -> bool:
    return is_placement(state.board, state.turn, cell) == can_place_at(state.board, state.turn, cell)


# The whole board.


def each_placement(state: State) -> bool:
    return all(a_placement_is_found_exactly_where_it_is_legal(state, cell) for cell in CELLS)


@theorem(
    at=BOARDS,
    using=lambda board, color: each_placement(State(board, color, 0)),
    opaque=[is_placement, can_place_at],
)
def a_placement_is_found_exactly_when_there_is_one(board: Board, color: Color, cell: Cell) -> bool:
    can = can_place(board, color)
    return has_placement(board, color) == can and implies(can_place_at(board, color, cell), can)


def both_colors(state: State, cell: Cell = 0) -> bool:
    return all(a_placement_is_found_exactly_when_there_is_one(state.board, color, cell) for color in Color)


PLACEMENTS: Functions = is_placement, can_place_at, has_placement, can_place


@theorem(
    at=BOARDS + SMALL_BOARDS,
    using=lambda state, cell: each_placement(state) and both_colors(state, cell),
    opaque=PLACEMENTS,
)
def a_move_is_offered_exactly_when_it_is_legal(state: State, cell: Cell) -> bool:
    offered = rules.moves(state)
    found = Action(place, (cell,)) in offered, Action(pass_turn) in offered
    return found == (may_place(state, cell), may_pass(state))


@theorem(at=BOARDS, using=lambda state: both_colors(state), opaque=PLACEMENTS)
def the_end_is_detected_exactly(state: State) -> bool:
    """And so is the right to pass, before it."""
    return (rules.outcome(state) is not None) == is_over(state) and rules.may_pass(state) == may_pass(state)


@theorem(at=BOARDS + SMALL_BOARDS[1:], using=lambda state: both_colors(state), opaque=PLACEMENTS)
def the_player_with_more_discs_wins(state: State) -> bool:
    winners = tuple(color.value for color in Color if has_won(state, color))
    reason = "two passes in a row" if state.passes == 2 else "neither player can place"
    result = rules.outcome(state)
    return result == Outcome(winners, reason) if is_over(state) else result is None and not winners


@theorem(
    at=BOARDS,
    using=lambda state: all(a_hint_equals_the_flips(state, cell) for cell in CELLS),
    opaque=[hint, flip_count],
)
def the_scores_and_the_hints_are_shown_as_they_are(state: State) -> bool:
    scores = {color.value: len(discs(state.board, color)) for color in Color}
    hints = tuple(flip_count(state.board, state.turn, cell) for cell in CELLS)
    return rules.scores(state) == scores and rules.hints(state) == hints


@theorem(at=BOARDS)
def the_empty_cells_are_counted(board: Board) -> bool:
    return empty_cells(board) == len(discs(board, None))


def either_move(state: State, cell: Cell | None) -> None:
    the_empty_cells_are_counted(state.board)
    if cell is None:
        both_colors(state)
    elif the_flips_are_exactly_the_bracketed_runs(state, cell) and is_offered(state, cell):
        a_placement_adds_one_disc_and_gains_its_flips(state, cell)
        the_empty_cells_are_counted(place(state, cell).board)


@theorem(at=BOARDS, using=either_move, opaque=[*RUNS, *PLACEMENTS, empty_cells])
def the_game_ends(state: State, cell: Cell | None) -> bool:
    """The measure falls with every placement, and with a pass. This covers boards too large to explore."""
    if cell is None:
        return not rules.may_pass(state) or 0 <= moves_left(pass_turn(state)) < moves_left(state)
    return not is_offered(state, cell) or 0 <= moves_left(place(state, cell)) < moves_left(state)


@theorem(at=BOARDS)
def capture_is_maximal(counts: Hints) -> bool:
    """Whatever the hints are, none beats the chosen one, nor ties with it from higher up or further right."""
    best, most = players.best_capture(counts), max(counts)
    if best is None:
        return most == 0
    return counts[best] >= most > 0 and not any(
        counts[cell] >= most
        and best in frozenset(other for other, (u, v) in enumerate(POINTS) if v > y or (v == y and u < x))
        for cell, (x, y) in enumerate(POINTS)
    )


game = Game(
    initial=START,
    operations=[place, pass_turn],
    properties=[reachable(has_won)] if len(CELLS) > 4 else [],
    measure=moves_left,
    at=[{"shape": "square", "size": 4}],
    players=[color.value for color in Color],
    to_move=lambda state: state.turn.value,
    outcome=rules.outcome,
    moves=rules.moves,
    scores=rules.scores,
    heuristic=players.prospects,
    hints=players.hints_by_move,
    strategies={"capture": players.capture, "corner": players.corner},
    read_move=notation.read_move,
    write_move=notation.write_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    draw_text=drawing.draw_text,
    draw_svg=drawing.draw_svg,
    sizes=[
        *({"shape": "hex", "size": size} for size in (7, 5, *range(9, 22, 2))),
        *({"shape": "square", "size": size} for size in (8, 4, 6, *range(10, 21, 2))),
    ],
)
