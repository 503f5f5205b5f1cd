"""A move, and the result of a game.

The spec finds closed boxes by looking at the whole board. Here a line knows the one or two boxes
beside it, and looks only at their three other sides.
"""

from collections.abc import Iterator

from icontract import ensure, require

from ruleproof import Map, Nat, Outcome, contract
from spec.dots import HEIGHT, LINES, WIDTH, Box, Dot, Line, Player, State, are_neighbors, boxes_of, closed_by

EVERY_BOARD = {"width": "any", "height": "any"}


@require(lambda a, b: are_neighbors(a, b), "a line joins two neighboring dots")
@ensure(lambda a, b, result: {result.start, result.end} == {a, b}, "both directions are the same line")
def line_between(a: Dot, b: Dot) -> Line:
    return Line(min(a, b), max(a, b))


def _boxes_beside(line: Line) -> Iterator[tuple[Box, frozenset[Line]]]:
    """Push the line one step to either side: it sweeps over a box, and its ends trace two more sides."""
    a, b = line.start, line.end
    for step in (-1, 1):
        across, up = step * (b.y - a.y), step * (b.x - a.x)
        if 1 <= a.x + across <= WIDTH and 1 <= a.y + up <= HEIGHT:
            c, d = Dot(a.x + across, a.y + up), Dot(b.x + across, b.y + up)
            corner = min(a, c)
            yield (
                Box(corner.x, corner.y),
                frozenset({line_between(a, c), line_between(c, d), line_between(d, b)}),
            )


BESIDE = Map({line: tuple(_boxes_beside(line)) for line in LINES})


def completed(lines: frozenset[Line], line: Line) -> frozenset[Box]:
    """The boxes whose fourth side this line would be."""
    return frozenset(box for box, other_sides in BESIDE[line] if other_sides <= lines)


def is_legal(state: State, line: Line) -> bool:
    return line not in state.lines


@contract(at=[{}, EVERY_BOARD])
@require(is_legal, "a line is drawn only once")
@ensure(lambda state, line, result: result.lines == state.lines | {line}, "just that line is added")
@ensure(
    lambda state, line, result: (
        result.owners == state.owners | {box: state.turn for box in closed_by(state, line)}
    ),
    "the mover takes the boxes that the line closes, and no other box changes hands",
)
@ensure(
    lambda state, line, result: (result.turn is state.turn) == bool(closed_by(state, line)),
    "whoever closes a box moves again",
)
def draw(state: State, line: Line) -> State:
    taken = completed(state.lines, line)
    return State(
        lines=state.lines | {line},
        owners=state.owners.munion({box: state.turn for box in taken}),
        turn=state.turn if taken else state.turn.opponent,
    )


@ensure(lambda state, player, result: result == len(boxes_of(state, player)), "a point for each box")
def score(state: State, player: Player) -> Nat:
    return sum(owner is player for owner in state.owners.values())


def lines_left(state: State) -> int:
    return len(LINES) - len(state.lines)


def winners(state: State) -> tuple[Player, ...]:
    return tuple(player for player in Player if score(state, player) > score(state, player.opponent))


def outcome(state: State) -> Outcome | None:
    if lines_left(state) > 0:
        return None
    return Outcome(tuple(player.value for player in winners(state)), "all lines are drawn")
