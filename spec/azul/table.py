"""The whole table, and what a player may take from it."""

from dataclasses import dataclass
from enum import Enum
from typing import Annotated

from annotated_types import Interval, Len
from icontract import invariant

from ruleproof import Nat
from spec.azul.parts import (
    COLORS,
    EMPTY_BOARD,
    EMPTY_FACTORY,
    FACTORY_SIZE,
    NO_TILES,
    PLAYER_COUNT,
    TILES_A_COLOR,
    WIDTH,
    Bag,
    Board,
    Center,
    Color,
    Factory,
    Lid,
    Tiles,
)

FACTORY_COUNT = 2 * PLAYER_COUNT + 1
CENTER, FLOOR = FACTORY_COUNT, WIDTH

Player = Annotated[int, Interval(ge=0, lt=PLAYER_COUNT)]
Source = Annotated[int, Interval(ge=0, le=CENTER)]
"""A factory, or the center."""

Line = Annotated[int, Interval(ge=0, le=FLOOR)]
"""A pattern line, or the floor."""

PLAYERS, SOURCES, LINES = tuple(range(PLAYER_COUNT)), tuple(range(CENTER + 1)), tuple(range(FLOOR + 1))


class Phase(Enum):
    DEALING = "dealing"
    OFFER = "offer"
    TILING = "tiling"
    OVER = "over"


def has_an_offer(state: "State") -> bool:
    return any(any(source.tiles) for source in state.factories) or any(state.center.tiles)


def can_deal(state: "State") -> bool:
    has_room = any(sum(factory.tiles) < FACTORY_SIZE for factory in state.factories)
    return has_room and (any(state.bag.tiles) or any(state.lid.tiles))


@invariant(
    lambda self: self.phase is not Phase.DEALING or can_deal(self), "dealing needs a tile, and room for it"
)
@invariant(
    lambda self: self.phase is Phase.DEALING or (self.phase is Phase.OFFER) == has_an_offer(self),
    "the offer lasts exactly while there are tiles to take",
)
@invariant(
    lambda self: self.center.has_marker + sum(board.floor.has_marker for board in self.boards) == 1,
    "the first-player marker is in the center or on one floor",
)
@dataclass(frozen=True)
class State:
    bag: Bag
    lid: Lid
    factories: Annotated[tuple[Factory, ...], Len(FACTORY_COUNT, FACTORY_COUNT)]
    center: Center
    boards: Annotated[tuple[Board, ...], Len(PLAYER_COUNT, PLAYER_COUNT)]
    phase: Phase
    turn: Player
    starter: Player
    """Who began this round."""


START = State(
    bag=Bag((TILES_A_COLOR,) * WIDTH),
    lid=Lid(NO_TILES),
    factories=(EMPTY_FACTORY,) * FACTORY_COUNT,
    center=Center(NO_TILES, True),
    boards=(EMPTY_BOARD,) * PLAYER_COUNT,
    phase=Phase.DEALING,
    turn=0,
    starter=0,
)


def tiles_at(state: State, source: Source) -> Tiles:
    return state.center.tiles if source == CENTER else state.factories[source].tiles


def in_lines(board: Board, color: Color) -> Nat:
    return sum(line.count for line in board.lines if line.color == color)


def on_board(board: Board, color: Color) -> Nat:
    return in_lines(board, color) + sum(color in row for row in board.wall.rows) + board.floor.tiles[color]


def on_offer(state: State, color: Color) -> Nat:
    return sum(tiles_at(state, source)[color] for source in SOURCES)


def count_of(state: State, color: Color) -> Nat:
    """The tiles of one color, wherever they are."""
    held = sum(on_board(board, color) for board in state.boards)
    return state.bag.tiles[color] + state.lid.tiles[color] + on_offer(state, color) + held


def has_every_tile(state: State) -> bool:
    return all(count_of(state, color) == TILES_A_COLOR for color in COLORS)


def supply(state: State) -> Tiles:
    """What the next tile is drawn from: the bag, refilled from the lid if it has run out."""
    return state.bag.tiles if any(state.bag.tiles) else state.lid.tiles


def matches_the_line(board: Board, color: Color, line: Line) -> bool:
    return line == FLOOR or board.lines[line].color in (None, color)


def is_new_to_the_row(board: Board, color: Color, line: Line) -> bool:
    return line == FLOOR or color not in board.wall.rows[line]


def has_room(board: Board, line: Line) -> bool:
    return line == FLOOR or board.lines[line].count <= line


def may_take(state: State, source: Source, color: Color, line: Line) -> bool:
    board = state.boards[state.turn]
    return (
        state.phase is Phase.OFFER
        and tiles_at(state, source)[color] > 0
        and matches_the_line(board, color, line)
        and is_new_to_the_row(board, color, line)
        and has_room(board, line)
    )
