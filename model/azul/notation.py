"""Moves and positions as text.

A move is `SOURCE:COLOR:LINE`. What no player chooses is `deal:COLOR` and `tile`. A position is words of the
form `name=value`, in any order, with one letter for each tile: B, Y, R, K for black, and W.
"""

import re

from model.azul.boards import bonus
from model.azul.rules import NAMES, deal, take, tile_walls
from ruleproof import Action, IllegalMove
from spec.azul.parts import (
    COLOR_NAMES,
    COLORS,
    COLUMNS,
    EMPTY_LINE,
    PLAYER_COUNT,
    ROWS,
    TILES_A_COLOR,
    WIDTH,
    Bag,
    Board,
    Center,
    Color,
    Factory,
    Floor,
    Lid,
    PatternLine,
    Row,
    Tiles,
    Wall,
    color_at,
)
from spec.azul.scoring import complete_rows
from spec.azul.table import CENTER, FACTORY_COUNT, FLOOR, Line, Phase, Player, Source, State, count_of

LETTERS = "BYRKW"[:WIDTH]
MARKER = "1"
_PICKED_LINE = re.compile(r" p[0-9] (?:line )?")
_OF_THE_TABLE = ("phase", "turn", "starter", "bag", "lid", "factories", "center")
_OF_A_BOARD = ("lines", "wall", "floor", "score")
_KEYS = (*_OF_THE_TABLE, *(f"{name}.{part}" for name in NAMES for part in _OF_A_BOARD))


def _color(word: str) -> Color:
    for color in COLORS:
        if word in (COLOR_NAMES[color], LETTERS[color].lower()):
            return color
    raise ValueError(f"the colors are {', '.join(COLOR_NAMES)}")


def _place(word: str, name: str, last: int, rule: str) -> int:
    """A numbered place, or the named one that follows them."""
    if word in (name, name[0]):
        return last
    if not re.fullmatch("[0-9]{1,6}", word):
        raise ValueError(f"{rule}, and {word or 'nothing'} is neither a number nor {name}")
    if not 1 <= int(word) <= last:
        raise IllegalMove(rule)
    return int(word) - 1


def read_move(state: State, text: str) -> Action:
    plain = _PICKED_LINE.sub(":", text.lower().replace("centre", "center"))
    match "".join(plain.split()).split(":"):
        case ["tile"]:
            return Action(tile_walls)
        case ["deal", color]:
            return Action(deal, (_color(color),))
        case [source, color, line]:
            return Action(
                take,
                (
                    _place(source, "center", CENTER, f"tiles come from factory 1 to {CENTER} or the center"),
                    _color(color),
                    _place(line, "floor", FLOOR, f"tiles go to line 1 to {FLOOR} or the floor"),
                ),
            )
    raise ValueError("a move is SOURCE:COLOR:LINE, as in 3:blue:2 or center:red:floor")


def write_move(state: State, move: Action) -> str:
    if len(move.arguments) < 3:
        return f"deal:{COLOR_NAMES[move.arguments[0]]}" if move.arguments else "tile"
    source, color, line = move.arguments
    return f"{tiles_name(source, color)}:{'floor' if line == FLOOR else line + 1}"


def tiles_name(source: Source, color: Color) -> str:
    return f"{'center' if source == CENTER else source + 1}:{COLOR_NAMES[color]}"


def line_name(player: Player, line: Line) -> str:
    return f"{NAMES[player]} {'floor' if line == FLOOR else f'line {line + 1}'}"


def picks(state: State, move: Action) -> list[str]:
    source, color, line = move.arguments
    return [tiles_name(source, color), line_name(state.turn, line)]


def announce(state: State, move: Action) -> str | None:
    """At the end of a round, what each player has gained or lost in it."""
    if state.phase is not Phase.TILING:
        return None
    after = tile_walls(state)
    pairs = zip(NAMES, state.boards, after.boards, strict=True)
    gains = ", ".join(f"{name} {new.score - old.score:+}" for name, old, new in pairs)
    if after.phase is not Phase.OVER:
        return f"The round is over: {gains}. The next begins with {NAMES[after.turn]}."
    bonuses = ", ".join(
        f"{name} {bonus(each.wall):+}" for name, each in zip(NAMES, after.boards, strict=True)
    )
    return f"The last round is over: {gains}. Bonuses: {bonuses}."


def spelt(tiles: Tiles, has_marker: bool = False) -> str:
    return MARKER * has_marker + "".join(LETTERS[color] * tiles[color] for color in COLORS)


def spelt_line(line: PatternLine) -> str:
    return "" if line.color is None else LETTERS[line.color] * line.count


def _board_parts(board: Board) -> tuple[str, ...]:
    wall = (
        "".join(LETTERS[c] if (c := color_at(row, column)) in colors else "." for column in COLUMNS)
        for row, colors in enumerate(board.wall.rows)
    )
    return (
        "/".join(spelt_line(line) or "-" for line in board.lines),
        "/".join(wall),
        spelt(board.floor.tiles, board.floor.has_marker) or "-",
        str(board.score),
    )


def write_position(state: State) -> str:
    values = (
        state.phase.value,
        NAMES[state.turn],
        NAMES[state.starter],
        ",".join(map(str, state.bag.tiles)),
        ",".join(map(str, state.lid.tiles)),
        "/".join(spelt(factory.tiles) or "-" for factory in state.factories),
        spelt(state.center.tiles, state.center.has_marker) or "-",
        *(part for board in state.boards for part in _board_parts(board)),
    )
    return " ".join(f"{key}={value}" for key, value in zip(_KEYS, values, strict=True))


def _fields(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for word in re.sub(r"\s*([=/,])\s*", r"\1", text.replace("\ufeff", "")).lower().split():
        key, is_field, value = word.partition("=")
        if re.fullmatch(r"p[0-9]\..*", key) and key[:2] not in NAMES:
            raise ValueError(f"it has a board for {key[:2]}, and this game has players={PLAYER_COUNT}")
        if not is_field or key not in _KEYS or key in fields:
            raise ValueError(f"a position has each of {'=, '.join(_KEYS)}= once, and no {word}")
        fields[key] = value
    if missing := [key for key in _KEYS if key not in fields]:
        raise ValueError(f"with players={PLAYER_COUNT} it needs {'=, '.join(missing)}=")
    return fields


def _parts(word: str, separator: str, count: int, what: str) -> list[str]:
    if len(parts := word.split(separator)) != count:
        raise ValueError(f"there are {count} {what}, with {separator} between them, not {len(parts)}")
    return parts


def _number(word: str, what: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", word):
        raise ValueError(f"{what} is a whole number and never below 0, not {word or 'nothing'}")
    return int(word)


def _counts(word: str) -> Tiles:
    return tuple(_number(each, "a count of tiles") for each in _parts(word, ",", WIDTH, "counts of tiles"))


def _tiles(word: str, marker: str = "") -> Tiles:
    letters = word.upper().replace(marker, "", 1).strip("-")
    if strays := sorted(set(letters) - set(LETTERS)):
        raise ValueError(f"a tile is one of {', '.join(LETTERS)}, not {strays[0]}")
    return tuple(map(letters.count, LETTERS))


def _line(word: str) -> PatternLine:
    lines = [PatternLine(color, count) for color, count in enumerate(_tiles(word)) if count]
    if len(lines) > 1:
        raise ValueError("a pattern line holds tiles of one color")
    return lines[0] if lines else EMPTY_LINE


def _wall_row(row: Row, word: str) -> frozenset[Color]:
    pattern = "".join(LETTERS[color_at(row, column)] for column in COLUMNS)
    if not re.fullmatch("".join(f"[.{letter}]" for letter in pattern), word.upper()):
        raise ValueError(
            f"row {row + 1} of a wall is {pattern}, with . where it has no tile, not {word.upper()}"
        )
    return frozenset(color for color in COLORS if LETTERS[color] in word.upper())


def _board(lines: str, wall: str, floor: str, score: str) -> Board:
    return Board(
        tuple(map(_line, _parts(lines, "/", WIDTH, "pattern lines"))),
        Wall(tuple(map(_wall_row, ROWS, _parts(wall, "/", WIDTH, "rows in a wall")))),
        Floor(_tiles(floor, MARKER), MARKER in floor),
        _number(score, "a score"),
    )


def _one_of(word: str, names: tuple[str, ...], what: str) -> int:
    if word not in names:
        raise ValueError(f"{what} is one of {', '.join(names)}, not {word or 'nothing'}")
    return names.index(word)


def read_position(text: str) -> State:
    fields = _fields(text)
    factories = _parts(fields["factories"], "/", FACTORY_COUNT, f"factories for {PLAYER_COUNT} players")
    state = State(
        bag=Bag(_counts(fields["bag"])),
        lid=Lid(_counts(fields["lid"])),
        factories=tuple(Factory(_tiles(each)) for each in factories),
        center=Center(_tiles(fields["center"], MARKER), MARKER in fields["center"]),
        boards=tuple(_board(*(fields[f"{name}.{part}"] for part in _OF_A_BOARD)) for name in NAMES),
        phase=list(Phase)[_one_of(fields["phase"], tuple(each.value for each in Phase), "the phase")],
        turn=_one_of(fields["turn"], NAMES, "the player to move"),
        starter=_one_of(fields["starter"], NAMES, "the round's first player"),
    )
    if state.phase in (Phase.DEALING, Phase.OFFER) and any(complete_rows(each.wall) for each in state.boards):
        raise ValueError("the game ends after the round in which a wall row is completed")
    counts = {COLOR_NAMES[color]: count_of(state, color) for color in COLORS}
    if wrong := [f"{count} {name}" for name, count in counts.items() if count != TILES_A_COLOR]:
        raise ValueError(f"there are {TILES_A_COLOR} tiles of each color, not {' and '.join(wrong)}")
    return state
