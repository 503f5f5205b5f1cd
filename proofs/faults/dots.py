"""Dots and Boxes, played wrongly.

Two of the faults keep the state in another shape than the spec does, so they have machines of their
own. Both are in Thomas Hutchinson's VDM-SL model of the game.
"""

from dataclasses import dataclass

from icontract import invariant

from model.dots.drawing import board_text
from model.dots.rules import BESIDE, completed, draw, line_between
from proofs.dots import a_move_is_legal_exactly_when_its_line_is_undrawn, game, no_double_box_is_missed
from ruleproof import Machine, Map, fault, refuted
from spec.dots import BOXES, SIDES, Box, Dot, Line, Player, are_neighbors, is_closed


@fault(replaces=line_between, breaks=[a_move_is_legal_exactly_when_its_line_is_undrawn])
def a_line_keeps_its_direction(a: Dot, b: Dot) -> Line:
    return Line(a, b)


# Owners are kept as a map from a player to a box, which has room for one box each.


@dataclass(frozen=True)
class OneBoxEach:
    lines: frozenset[Line]
    taken: Map[Player, Box]
    turn: Player

    def __str__(self) -> str:
        return board_text(((line.start, line.end) for line in self.lines), self.taken.inverse(), self.turn)


def draw_and_take(state: OneBoxEach, line: Line) -> OneBoxEach:
    if line in state.lines:
        return state
    taken, turn = state.taken, state.turn.opponent
    for box in sorted(completed(state.lines, line)):
        taken, turn = taken.munion({state.turn: box}), state.turn
    return OneBoxEach(state.lines | {line}, taken, turn)


# A line is kept in the direction in which it was drawn, and only one direction counts for a box.


@invariant(lambda self: are_neighbors(self.start, self.end))
@dataclass(frozen=True)
class Stroke:
    start: Dot
    end: Dot

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


@dataclass(frozen=True)
class Directed:
    strokes: frozenset[Stroke]
    owners: Map[Box, Player]
    turn: Player

    def __str__(self) -> str:
        return board_text(((each.start, each.end) for each in self.strokes), self.owners, self.turn)


def draw_either_way(state: Directed, stroke: Stroke) -> Directed:
    if stroke in state.strokes:
        return state
    strokes = state.strokes | {stroke}
    taken = {
        box: state.turn
        for box in BOXES
        if box not in state.owners and all(Stroke(side.start, side.end) in strokes for side in SIDES[box])
    }
    return Directed(strokes, state.owners | taken, state.turn if taken else state.turn.opponent)


def lines_of(state: Directed) -> frozenset[Line]:
    return frozenset(line_between(stroke.start, stroke.end) for stroke in state.strokes)


def no_line_is_drawn_twice(state: Directed) -> bool:
    return len(lines_of(state)) == len(state.strokes)


def every_closed_box_has_an_owner(state: Directed) -> bool:
    return all(box in state.owners for box in BOXES if is_closed(box, lines_of(state)))


EMPTY = Directed(frozenset(), Map({}), Player.P1)
a_reversed_line_is_drawn_again = refuted(
    Machine(initial=EMPTY, operations=[draw_either_way], invariants=[no_line_is_drawn_twice])
)
a_reversed_line_closes_no_box = refuted(
    Machine(initial=EMPTY, operations=[draw_either_way], invariants=[every_closed_box_has_an_owner])
)

# These two need a second box to show.
if len(BOXES) > 1:
    a_player_can_own_only_one_box = refuted(
        Machine(initial=OneBoxEach(frozenset(), Map({}), Player.P1), operations=[draw_and_take])
    )

    @fault(replaces=completed, breaks=[no_double_box_is_missed, draw, game])
    def only_one_box_of_a_double_box_is_taken(lines: frozenset[Line], line: Line) -> frozenset[Box]:
        for box, other_sides in BESIDE[line]:
            if other_sides <= lines:
                return frozenset({box})
        return frozenset()
