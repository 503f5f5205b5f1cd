"""Dots and Boxes: the model plays by the spec's rules, from every valid state."""

from icontract import require

from model.dots import drawing, notation
from model.dots.rules import (
    BESIDE,
    EVERY_BOARD,
    completed,
    draw,
    is_legal,
    line_between,
    lines_left,
    outcome,
    score,
    winners,
)
from ruleproof import Game, implies, reachable, theorem
from spec.dots import (
    BOXES,
    SIDES,
    START,
    Box,
    Dot,
    Line,
    Player,
    State,
    are_neighbors,
    boxes_left,
    boxes_of,
    closed_by,
    is_over,
)

SIZES = [{"width": 4, "height": 4}, {"width": 6, "height": 6}]
LARGEST = 20


@theorem(at=[*SIZES, EVERY_BOARD])
@require(is_legal)
def no_double_box_is_missed(state: State, line: Line) -> bool:
    """The mover gains exactly the boxes that the line closes, be they none, one or two."""
    mover = state.turn
    return boxes_of(draw(state, line), mover) - boxes_of(state, mover) == closed_by(state, line)


@theorem(at=SIZES)
@require(are_neighbors)
def a_move_is_legal_exactly_when_its_line_is_undrawn(state: State, a: Dot, b: Dot) -> bool:
    is_drawn = any((line.start, line.end) in ((a, b), (b, a)) for line in state.lines)
    return is_legal(state, line_between(a, b)) == (not is_drawn)


@theorem(at=SIZES)
@require(is_legal)
def a_move_adds_just_its_line(state: State, line: Line) -> bool:
    return draw(state, line).lines ^ state.lines == {line}


@theorem(at=SIZES)
@require(is_legal)
def a_box_has_an_owner_exactly_when_it_is_closed(state: State, line: Line) -> bool:
    after = draw(state, line)
    return all((box in after.owners) == all(side in after.lines for side in SIDES[box]) for box in BOXES)


@theorem(at=SIZES)
@require(is_legal)
@require(lambda state, box: box in state.owners)
def owners_never_change(state: State, line: Line, box: Box) -> bool:
    return draw(state, line).owners[box] is state.owners[box]


@theorem(at=SIZES)
@require(is_legal)
def the_turn_stays_exactly_when_a_box_is_closed(state: State, line: Line) -> bool:
    after = draw(state, line)
    return (after.turn is state.turn) == (after.owners.dom > state.owners.dom)


@theorem(at=SIZES)
@require(is_legal)
def a_line_closes_at_most_two_boxes(state: State, line: Line) -> bool:
    return len(closed_by(state, line)) == len(completed(state.lines, line)) <= 2


@theorem(at=SIZES)
@require(is_legal)
def the_score_rises_by_the_boxes_closed(state: State, line: Line) -> bool:
    after, mover, closed = draw(state, line), state.turn, len(closed_by(state, line))
    return (
        score(after, mover) == score(state, mover) + closed
        and score(after, mover.opponent) == score(state, mover.opponent)
        and boxes_left(after) == boxes_left(state) - closed
    )


@theorem(at=SIZES, split="line")
@require(is_legal)
def the_game_ends(state: State, line: Line) -> bool:
    """The game's measure falls with every move. This covers boards that are too large to explore."""
    return 0 <= lines_left(draw(state, line)) < lines_left(state)


@theorem(at=SIZES)
def the_end_is_detected_exactly(state: State) -> bool:
    return (outcome(state) is not None) == is_over(state)


@theorem(at=SIZES)
@require(is_over)
def an_odd_number_of_boxes_is_no_tie(state: State) -> bool:
    return implies(len(BOXES) % 2 == 1, len(winners(state)) == 1)


@theorem(at=[*SIZES, {"width": 4, "height": 3}], split="player")
@require(is_over)
def the_player_with_more_boxes_wins(state: State, player: Player) -> bool:
    """Only an even number of boxes, as with 4×3 dots, allows a tie."""
    result, has_more = outcome(state), score(state, player) > score(state, player.opponent)
    return result is not None and (player.value in result.winners) == has_more


@theorem(at=SIZES)
def a_line_knows_just_the_boxes_that_it_is_a_side_of(line: Line) -> bool:
    """Each with its three other sides. A box beyond the edge would never close, and so go unnoticed."""
    return frozenset(BESIDE[line]) == {(box, SIDES[box] - {line}) for box in BOXES if line in SIDES[box]}


def has_won(state: State, player: Player) -> bool:
    return is_over(state) and winners(state) == (player,)


game = Game(
    initial=START,
    operations=[draw],
    properties=[reachable(has_won)] if len(BOXES) > 2 else [],
    measure=lines_left,
    at=[{"width": 4, "height": 3}],
    players=[player.value for player in Player],
    to_move=lambda state: state.turn.value,
    outcome=outcome,
    scores=lambda state: {player.value: score(state, player) for player in Player},
    read_move=notation.read_move,
    write_move=notation.write_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    draw_text=drawing.draw_text,
    draw_svg=drawing.draw_svg,
    hints=notation.hints,
    title="Dots and Boxes",
    sizes=[{"width": x, "height": y} for x in range(2, LARGEST + 1) for y in range(2, LARGEST + 1)],
    largest={"width": LARGEST, "height": LARGEST},
)
