"""Moves and positions as text.

A position is the rows from the top with `/` between them, the player to move, and the passes in a row,
as in `..../.OX./.XO./.... black 0`. X is black and O is white.
"""

import re
from itertools import groupby

from model.reversi.rules import pass_turn, place
from ruleproof import Action, IllegalMove
from spec.reversi.board import CELLS, IS_HEX, NAMES, POINTS, SHAPE, SIZE
from spec.reversi.rules import BLACK, WHITE, Color, State

ROWS = tuple(tuple(row) for _, row in groupby(CELLS, key=lambda cell: POINTS[cell][1]))
LETTERS = {None: ".", BLACK: "X", WHITE: "O"}
_DISCS = {".": None, "-": None, "_": None, "x": BLACK, "b": BLACK, "*": BLACK, "o": WHITE, "w": WHITE}
_MOVE = re.compile(r"\(?([-+]?[0-9]{1,6}),([-+]?[0-9]{1,6})\)?" if IS_HEX else "([a-z])([0-9]{1,6})")
_BOARD = f"shape={SHAPE.value} and size={SIZE}"


def read_move(state: State, text: str) -> Action:
    plain = re.sub("[–−]", "-", "".join(text.lower().split()))  # noqa: RUF001
    if plain == "pass":
        return Action(pass_turn)
    if (found := _MOVE.fullmatch(plain)) is None:
        example = "q,r, as in -1,2" if IS_HEX else "a column and a row, as in d3"
        raise ValueError(f"with {_BOARD}, a move is pass or {example}")
    name = f"{int(found[1])},{int(found[2])}" if IS_HEX else f"{found[1]}{int(found[2])}"
    if name not in NAMES:
        raise IllegalMove(f"a disc is placed on the board, which is {SIZE} cells across")
    return Action(place, (NAMES.index(name),))


def write_move(state: State, move: Action) -> str:
    return NAMES[move.arguments[0]] if move.arguments else "pass"


def read_position(text: str) -> State:
    words = re.sub(r"\s*/\s*", "/", text.replace("\ufeff", "")).lower().split()
    if len(words) not in (2, 3):
        raise ValueError(
            "a position is the rows with / between them, the player to move, and the passes in a row"
        )
    rows, mover, passes = words[0].split("/"), words[1], [*words[2:], "0"][0]
    if list(map(len, rows)) not in (list(map(len, ROWS)), [len(CELLS)]):
        raise ValueError(f"with {_BOARD} the rows have {', '.join(str(len(row)) for row in ROWS)} cells")
    if strays := sorted(set("".join(rows)) - _DISCS.keys()):
        raise ValueError(f"a cell is X for black, O for white or . for empty, not {strays[0]}")
    turn = next((color for color in Color if mover == color.value), _DISCS.get(mover))
    if turn is None:
        raise ValueError(f"the player to move is black or white, not {mover}")
    if passes not in ("0", "1", "2"):
        raise ValueError(f"the second pass in a row ends the game, so there are 0, 1 or 2, not {passes}")
    return State(tuple(_DISCS[letter] for row in rows for letter in row), turn, int(passes))


def write_position(state: State) -> str:
    rows = ("".join(LETTERS[state.board[cell]] for cell in row) for row in ROWS)
    return f"{'/'.join(rows)} {state.turn.value} {state.passes}"
