"""Moves and positions as text.

A move is `x,y-x,y`, in either direction. A position is the player to move, the lines, and the
owner of each closed box, as in `p2 1,1-1,2 1,1-2,1 1,2-2,2 2,1-2,2 1,1=p2`.
"""

import re

from model.dots.rules import completed, draw, is_legal, line_between
from ruleproof import Action, Map
from spec.dots import HEIGHT, LINES, WIDTH, Box, Dot, Line, Player, State, are_neighbors

_DOT = r"\(?(-?[0-9]{1,6}),(-?[0-9]{1,6})\)?"
_LINE = re.compile(f"{_DOT}[-–]{_DOT}")
_OWNER = re.compile(f"{_DOT}=(p[12])")


def _read_dot(x: str, y: str) -> Dot:
    if not (1 <= int(x) <= WIDTH and 1 <= int(y) <= HEIGHT):
        raise ValueError(f"the dot {x},{y} is off the board, which runs from 1,1 to {WIDTH},{HEIGHT}")
    return Dot(int(x), int(y))


def read_line(text: str) -> Line:
    found = _LINE.fullmatch(text.strip())
    if found is None:
        raise ValueError(f"a line is written x,y-x,y, as in 1,1-2,1, and not as {text}")
    a, b = _read_dot(found[1], found[2]), _read_dot(found[3], found[4])
    if not are_neighbors(a, b):
        raise ValueError(f"a line joins two neighboring dots, and {a} and {b} are not")
    return line_between(a, b)


def read_move(state: State, text: str) -> Action:
    return Action(draw, (read_line(text),))


def write_move(state: State, move: Action) -> str:
    return str(move.arguments[0])


def hints(state: State) -> dict[str, int]:
    """How many boxes each line would close, where it closes any."""
    counts = {str(line): len(completed(state.lines, line)) for line in LINES if is_legal(state, line)}
    return {name: count for name, count in counts.items() if count}


def read_position(text: str) -> State:
    turn, *words = text.lower().split() or [""]
    if turn not in ("p1", "p2"):
        raise ValueError("a position starts with the player to move, p1 or p2")
    lines: set[Line] = set()
    owners: dict[Box, Player] = {}
    for word in words:
        if found := _OWNER.fullmatch(word):
            box = Box(int(found[1]), int(found[2]))
            if box in owners:
                raise ValueError(f"the box {box.x},{box.y} is listed twice")
            owners[box] = Player(found[3])
        elif (line := read_line(word)) in lines:
            raise ValueError(f"the line {line} is listed twice")
        else:
            lines.add(line)
    return State(frozenset(lines), Map(owners), Player(turn))


def write_position(state: State) -> str:
    owners = [f"{box.x},{box.y}={state.owners[box].value}" for box in sorted(state.owners)]
    return " ".join([state.turn.value, *map(str, sorted(state.lines)), *owners])
