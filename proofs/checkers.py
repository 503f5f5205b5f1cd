"""Checkers: the model plays by the spec's rules, in every valid position, with any material."""

from itertools import pairwise

from icontract import require

from model.checkers import drawing, notation, rules
from model.checkers.moves import has_lost, legal_moves, make_move, must_capture
from ruleproof import Game, Outcome, Portable, implies, theorem
from spec.checkers.board import SQUARES, Color, Position, Square, color_of, is_due_a_crown, is_man, row_of
from spec.checkers.game import MOVE_LIMIT, START, State, is_drawn_by_rule
from spec.checkers.moves import Move, can_capture, holds_an_enemy, is_free, is_jump, is_legal, jumped

BY_TURN = "position.turn"


def is_offered(position: Position, move: Move) -> bool:
    return move in legal_moves(position)


@theorem(split=BY_TURN)
def a_move_is_offered_exactly_when_it_is_legal(position: Position, move: Move) -> bool:
    return is_offered(position, move) == is_legal(position, move)


@theorem(split=BY_TURN)
def capture_is_forced_exactly_when_possible(position: Position, move: Move) -> bool:
    is_possible = can_capture(position)
    return must_capture(position) == is_possible and implies(
        is_offered(position, move), is_jump(move) == is_possible
    )


@theorem(split=BY_TURN)
@require(is_offered)
def a_jump_removes_exactly_the_enemies_jumped(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    removed = {each for each in SQUARES if holds_an_enemy(position, each) and after.board[each] is None}
    return removed == jumped(move)


@theorem(split=BY_TURN)
@require(is_offered)
def each_hop_lands_on_an_empty_square(position: Position, move: Move) -> bool:
    """Once the mover is lifted: a king may come back to where it started."""
    return all(is_free(position, square, move.path[0]) for square in move.path[1:])


@theorem(split=BY_TURN)
@require(is_offered)
@require(lambda position, move: is_man(position.board[move.path[0]]))
def men_never_go_back(position: Position, move: Move) -> bool:
    return all((row_of(b) - row_of(a)) * position.turn.forward > 0 for a, b in pairwise(move.path))


@theorem(split=BY_TURN)
@require(is_offered)
def no_man_stands_on_its_far_row(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    return not any(is_due_a_crown(after.board[square], square) for square in SQUARES)


def squares_of(position: Position, color: Color) -> frozenset[Square]:
    return frozenset(square for square in SQUARES if color_of(position.board[square]) is color)


@theorem(split=BY_TURN)
@require(is_offered)
def pieces_never_increase(position: Position, move: Move) -> bool:
    after = make_move(position, move)
    return all(len(squares_of(after, color)) <= len(squares_of(position, color)) for color in Color)


@theorem(split=BY_TURN)
def the_loser_is_exactly_the_player_who_cannot_move(position: Position, move: Move) -> bool:
    """A loser has no legal move. Anyone else is offered a move, and each that is offered is legal."""
    if has_lost(position):
        return not is_legal(position, move)
    return bool(legal_moves(position)) and implies(is_offered(position, move), is_legal(position, move))


@theorem(at=[{"move_limit": 3}], split="state.position.turn")
def the_result_is_as_the_rules_say(state: State) -> bool:
    """A loss comes before a draw. The limit is small, since a state holds every position within it."""
    position, result = state.position, rules.outcome(state)
    if has_lost(position):
        reason = "no legal move" if squares_of(position, position.turn) else "no pieces"
        return result == Outcome((position.turn.opponent.value,), reason)
    if state.quiet_plies >= 2 * MOVE_LIMIT:
        return result == Outcome((), "move limit")
    return result == (Outcome((), "repetition") if is_drawn_by_rule(state) else None)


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
