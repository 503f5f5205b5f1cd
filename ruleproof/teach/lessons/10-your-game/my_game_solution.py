"""Chomp: bite a square off a bar of chocolate, with all that is above it and to its right.

The square a1 is poisoned, and whoever eats it loses.
"""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval
from icontract import ensure, invariant, require

from ruleproof import Action, Game, Outcome, fault, theorem

WIDTH, HEIGHT = 4, 3
PLAYERS = ("first", "second")
SQUARES = {f"{'abcd'[x]}{y + 1}": (x, y) for x in range(WIDTH) for y in range(HEIGHT)}

Column = Annotated[int, Interval(ge=0, lt=WIDTH)]
Row = Annotated[int, Interval(ge=0, lt=HEIGHT)]
Length = Annotated[int, Interval(ge=0, le=WIDTH)]


@invariant(lambda self: self.rows[0] >= self.rows[1] >= self.rows[2], "no row overhangs the one below")
@dataclass(frozen=True)
class Bar:
    rows: tuple[Length, Length, Length]
    """From the bottom."""
    turn: Annotated[int, Interval(ge=0, le=1)]


def has(bar: Bar, x: Column, y: Row) -> bool:
    return x < bar.rows[y]


def shortened(length: Length, y: Row, column: Column, row: Row) -> Length:
    return min(length, column) if y >= row else length


@require(lambda bar, column, row: has(bar, column, row), "the square is still there")
@ensure(lambda column, row, result: not has(result, column, row), "the square is eaten")
def bite(bar: Bar, column: Column, row: Row) -> Bar:
    low, middle, top = (shortened(bar.rows[y], y, column, row) for y in range(HEIGHT))
    return Bar((low, middle, top), 1 - bar.turn)


@theorem
@require(lambda bar, column, row: has(bar, column, row))
def a_bite_takes_all_above_and_to_the_right(bar: Bar, column: Column, row: Row, x: Column, y: Row) -> bool:
    return has(bite(bar, column, row), x, y) == (has(bar, x, y) and not (x >= column and y >= row))


@fault(replaces=shortened, breaks=[a_bite_takes_all_above_and_to_the_right])
def short_rows_grow_back(length: Length, y: Row, column: Column, row: Row) -> Length:
    return column if y >= row else length


def outcome(bar: Bar) -> Outcome | None:
    return None if has(bar, 0, 0) else Outcome((PLAYERS[bar.turn],), "the poison is eaten")


def read_move(bar: Bar, text: str) -> Action:
    if text not in SQUARES:
        raise ValueError("a move is a square from a1 to d3")
    return Action(bite, SQUARES[text])


def write_move(bar: Bar, action: Action) -> str:
    return next(name for name, square in SQUARES.items() if square == action.arguments)


def read_position(text: str) -> Bar:
    low, middle, top, player = text.split()
    return Bar((int(low), int(middle), int(top)), PLAYERS.index(player))


def draw_text(bar: Bar) -> str:
    rows = [
        f"{y + 1} " + " ".join("#" if has(bar, x, y) else "." for x in range(WIDTH)) for y in range(HEIGHT)
    ]
    return "\n".join([*reversed(rows), "  a b c d"])


def draw_svg(bar: Bar) -> str:
    squares = "".join(
        f'<rect data-pick="{name}" x="{50 * x + 2}" y="{50 * (HEIGHT - 1 - y) + 2}" width="46" height="46" '
        f'rx="5" fill="{"olivedrab" if name == "a1" else "saddlebrown"}"/>'
        for name, (x, y) in SQUARES.items()
        if has(bar, x, y)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {50 * WIDTH} {50 * HEIGHT}">{squares}</svg>'


game = Game(
    initial=Bar((WIDTH, WIDTH, WIDTH), 0),
    operations=[bite],
    measure=lambda bar: sum(bar.rows),
    players=PLAYERS,
    to_move=lambda bar: PLAYERS[bar.turn],
    outcome=outcome,
    read_move=read_move,
    write_move=write_move,
    read_position=read_position,
    write_position=lambda bar: " ".join([*map(str, bar.rows), PLAYERS[bar.turn]]),
    draw_text=draw_text,
    draw_svg=draw_svg,
    title="Chomp",
)
