"""Checkers: the model plays by the spec's rules, in every valid position, with any material."""

from itertools import pairwise
from typing import TypeVar

from icontract import require

from model.checkers import drawing, notation, rules
from model.checkers.moves import has_lost, legal_moves, make_move, must_capture
from ruleproof import Action, Game, Portable, implies, theorem
from spec.checkers.board import (
    SQUARES,
    Color,
    Position,
    Square,
    color_of,
    is_due_a_crown,
    is_man,
    row_of,
)
from spec.checkers.game import MOST_OCCURRENCES, START, State, ending, has_won, is_drawn_by_rule
from spec.checkers.moves import (
    Move,
    can_capture,
    can_move,
    holds_an_enemy,
    is_free,
    is_jump,
    is_legal,
    jumped,
)

T = TypeVar("T")


def is_offered(position: Position, move: Move) -> bool:
    return move in legal_moves(position)


@theorem
def a_move_is_offered_exactly_when_it_is_legal(position: Position, move: Move) -> bool:
    return is_offered(position, move) == is_legal(position, move)


@theorem(split=rules.is_drawn)
def the_moves_are_listed_until_the_game_is_drawn(state: State, move: Move) -> bool:
    is_listed = is_offered(state.position, move) and not is_drawn_by_rule(state)
    return (Action(rules.play, (move,)) in rules.moves(state)) == is_listed


@theorem
def a_capture_is_found_exactly_when_there_is_one(position: Position) -> bool:
    return must_capture(position) == can_capture(position)


@theorem
def capture_is_forced_exactly_when_possible(position: Position, move: Move) -> bool:
    return implies(is_offered(position, move), is_jump(move) == can_capture(position))


@theorem
@require(is_legal)
def a_jump_removes_exactly_the_enemies_jumped(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    removed = {each for each in SQUARES if holds_an_enemy(position, each) and after.board[each] is None}
    return removed == jumped(move)


@theorem
def each_hop_lands_on_an_empty_square(position: Position, move: Move) -> bool:
    """Once the mover is lifted: a king may come back to where it started."""
    is_clear = all(is_free(position, square, move.path[0]) for square in move.path[1:])
    return implies(is_offered(position, move), is_clear)


@theorem
def men_never_go_back(position: Position, move: Move) -> bool:
    stride = 2 * position.turn.forward if is_jump(move) else position.turn.forward
    goes_forward = all(row_of(b) == row_of(a) + stride for a, b in pairwise(move.path))
    return implies(is_offered(position, move) and is_man(position.board[move.path[0]]), goes_forward)


@theorem
@require(is_legal)
def no_man_stands_on_its_far_row(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    return not any(is_due_a_crown(after.board[square], square) for square in SQUARES)


def squares_of(position: Position, color: Color) -> frozenset[Square]:
    return frozenset(square for square in SQUARES if color_of(position.board[square]) is color)


@theorem
@require(is_legal)
def pieces_never_increase(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    return all(len(squares_of(after, color)) <= len(squares_of(position, color)) for color in Color)


@theorem
def the_loser_is_exactly_the_player_who_cannot_move(position: Position) -> bool:
    return has_lost(position) != can_move(position)


@theorem
def a_player_can_move_exactly_when_a_move_is_legal(position: Position, move: Move) -> bool:
    """For a legal move, take any that is offered."""
    return bool(legal_moves(position)) if can_move(position) else not is_legal(position, move)


@theorem(at=[{"move_limit": 3}, {"move_limit": 40}])
def the_result_is_as_the_rules_say(state: State) -> bool:
    result, end = rules.outcome(state), ending(state)
    if result is None or end is None:
        return result is None and end is None
    return result.reason == end.value and result.winners == tuple(c.value for c in Color if has_won(state, c))


@theorem
@require(lambda earlier, each: earlier.count(each) < MOST_OCCURRENCES)
@require(lambda earlier, now: (now, *earlier).count(now) < MOST_OCCURRENCES)
def no_game_goes_on_after_a_third_occurrence(earlier: tuple[T, ...], now: T, each: T) -> bool:
    """While the game is not drawn, no position has occurred three times, as `play` requires.

    This is the step of an induction: a move makes `(now, *earlier)` the earlier positions, or forgets them.
    """
    return (now, *earlier).count(each) < MOST_OCCURRENCES


game = Game(
    initial=START,
    operations=[rules.play],
    max_depth=3,
    players=[color.value for color in Color],
    to_move=lambda state: state.position.turn.value,
    outcome=rules.outcome,
    moves=rules.moves,
    perft_moves=rules.board_moves,
    perft_key=lambda state: state.seen[0],
    estimate=rules.material,
    strategies={"easy": "random", "hard": "search"},
    read_move=notation.read_move,
    write_move=notation.write_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    draw_text=drawing.draw_text,
    draw_svg=drawing.draw_svg,
    picks=notation.picks,
    sizes=[{"move_limit": limit} for limit in (40, 25)],
    portable=Portable(tags={"GameType": "21"}, variants={"GameType": r"21\b.*"}, suffix="pdn"),
)
