"""Dots and Boxes.

Two players take turns to join neighboring dots. Whoever draws a box's fourth side owns the box and
moves again. When all the lines are drawn, the player with more boxes wins.
"""

from dataclasses import dataclass
from enum import Enum

from icontract import invariant

from ruleproof import Map, Nat1, RuleproofError, constant

WIDTH = constant("width", 4)
HEIGHT = constant("height", 4)

if WIDTH < 2 or HEIGHT < 2:
    raise RuleproofError(f"a board has at least 2 dots each way, not {WIDTH}×{HEIGHT}")


class Player(Enum):
    P1 = "p1"
    P2 = "p2"

    @property
    def opponent(self) -> "Player":
        return Player.P2 if self is Player.P1 else Player.P1


@invariant(lambda self: self.x <= WIDTH and self.y <= HEIGHT, "a dot is on the board")
@dataclass(frozen=True, order=True)
class Dot:
    """Counted from 1, with the origin at the bottom left."""

    x: Nat1
    y: Nat1

    def __str__(self) -> str:
        return f"{self.x},{self.y}"


def are_neighbors(a: Dot, b: Dot) -> bool:
    return abs(a.x - b.x) + abs(a.y - b.y) == 1


@invariant(lambda self: self.start < self.end, "a line is kept from left to right, or from bottom to top")
@invariant(lambda self: are_neighbors(self.start, self.end), "a line joins two neighboring dots")
@dataclass(frozen=True, order=True)
class Line:
    start: Dot
    end: Dot

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


@invariant(lambda self: self.x < WIDTH and self.y < HEIGHT, "a box is on the board")
@dataclass(frozen=True, order=True)
class Box:
    """Named by its bottom left dot."""

    x: Nat1
    y: Nat1


DOTS = tuple(Dot(x, y) for x in range(1, WIDTH + 1) for y in range(1, HEIGHT + 1))
LINES = tuple(Line(a, b) for a in DOTS for b in DOTS if are_neighbors(a, b) and a < b)
BOXES = tuple(Box(x, y) for x in range(1, WIDTH) for y in range(1, HEIGHT))


def is_corner(dot: Dot, box: Box) -> bool:
    return dot.x - box.x in (0, 1) and dot.y - box.y in (0, 1)


SIDES = Map(
    {
        box: frozenset(line for line in LINES if is_corner(line.start, box) and is_corner(line.end, box))
        for box in BOXES
    }
)


def is_closed(box: Box, lines: frozenset[Line]) -> bool:
    return SIDES[box] <= lines


def closed_boxes(lines: frozenset[Line]) -> frozenset[Box]:
    return frozenset(box for box in BOXES if is_closed(box, lines))


@invariant(
    lambda self: self.owners.dom == closed_boxes(self.lines), "a box has an owner exactly when it is closed"
)
@dataclass(frozen=True)
class State:
    lines: frozenset[Line]
    owners: Map[Box, Player]
    turn: Player


START = State(frozenset(), Map({}), Player.P1)


def closed_by(state: State, line: Line) -> frozenset[Box]:
    """The boxes that are closed with this line, and open without it."""
    return closed_boxes(state.lines | {line}) - closed_boxes(state.lines)


def boxes_of(state: State, player: Player) -> frozenset[Box]:
    return state.owners.restrict_values({player}).dom


def boxes_left(state: State) -> int:
    return sum(box not in state.owners for box in BOXES)


def is_over(state: State) -> bool:
    return all(line in state.lines for line in LINES)
