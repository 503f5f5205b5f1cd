"""Reversi: the model plays by the spec's rules, from every state of both boards."""

from icontract import require

from model.reversi import drawing, notation, players, rules
from model.reversi.flips import flips, hint, is_placement
from model.reversi.rules import Hints, has_ended, may_pass, moves_left, pass_turn, place
from ruleproof import Action, Game, reachable, theorem
from spec.reversi.board import CELLS, CORNERS, POINTS, Cell
from spec.reversi.rules import PASSING, START, Color, Passing, State, bracketed, can_place, discs, is_over

BOARDS = [{"shape": "hex"}, {"shape": "square"}]
SMALL_BOARDS = [{"shape": "hex", "size": 5}, {"shape": "square", "size": 4}]


def is_offered(state: State, cell: Cell) -> bool:
    return state.passes < 2 and is_placement(state.board, state.turn, cell)


@theorem(at=BOARDS, split="cell")
def the_flips_are_exactly_the_bracketed_runs(state: State, cell: Cell) -> bool:
    runs = bracketed(state.board, state.turn, cell)
    is_legal = state.board[cell] is None and bool(runs)
    return (
        flips(state.board, state.turn, cell) == runs
        and is_placement(state.board, state.turn, cell) == is_legal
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


@theorem(at=BOARDS, split="cell")
@require(is_offered)
def a_corner_never_flips(state: State, cell: Cell) -> bool:
    after = place(state, cell)
    return all(after.board[each] is state.board[each] for each in CORNERS if each != cell)


@theorem(at=BOARDS, split="cell")
def a_hint_equals_the_flips(state: State, cell: Cell) -> bool:
    flipped = len(bracketed(state.board, state.turn, cell)) if state.board[cell] is None else 0
    return hint(state.board, state.turn, cell) == flipped


@theorem(at=BOARDS, split="state.turn")
def the_end_is_detected_exactly(state: State) -> bool:
    """And so is the right to pass, before it."""
    can_pass = not is_over(state) and (PASSING is Passing.FREE or not can_place(state.board, state.turn))
    return (rules.outcome(state) is not None) == is_over(state) and may_pass(state) == can_pass


@theorem(at=BOARDS, split="cell")
def capture_is_maximal(counts: Hints, cell: Cell) -> bool:
    """Whatever the hints are, none beats the chosen one, nor ties with it from higher up or further right."""
    best = players.best_capture(counts)
    if best is None:
        return counts[cell] == 0
    x, y = POINTS[cell]
    wins_a_tie = frozenset(other for other, (u, v) in enumerate(POINTS) if v < y or (v == y and u >= x))
    return counts[best] > 0 and counts[best] + (best in wins_a_tie) > counts[cell]


@theorem(at=BOARDS, split="cell")
def the_game_ends(state: State, cell: Cell | None) -> bool:
    """The measure falls with every placement, and with a pass. This covers boards too large to explore."""
    if cell is None:
        return not may_pass(state) or 0 <= moves_left(pass_turn(state)) < moves_left(state)
    return not is_offered(state, cell) or 0 <= moves_left(place(state, cell)) < moves_left(state)


@theorem(at=SMALL_BOARDS[1:], split="color")
@require(has_ended)
def the_player_with_more_discs_wins(state: State, color: Color) -> bool:
    result = rules.outcome(state)
    return (
        result is not None
        and (color.value in result.winners) == (state.board.count(color) > state.board.count(color.opponent))
        and (result.reason == "two passes in a row") == (state.passes == 2)
    )


@theorem(at=SMALL_BOARDS, split="state.turn")
def a_move_is_offered_exactly_when_it_is_legal(state: State, cell: Cell) -> bool:
    offered = rules.moves(state)
    is_legal = state.passes < 2 and is_placement(state.board, state.turn, cell)
    return (Action(place, (cell,)) in offered) == is_legal and (Action(pass_turn) in offered) == may_pass(
        state
    )


def has_won(state: State, color: Color) -> bool:
    return has_ended(state) and len(discs(state.board, color)) > len(discs(state.board, color.opponent))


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
