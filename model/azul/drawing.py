"""The table as text and as SVG. Each tile has its color's letter, so color is never the only signal."""

import math
from collections.abc import Iterable, Iterator

from model.azul.notation import LETTERS, MARKER, line_name, spelt, spelt_line, tiles_name
from model.azul.rules import NAMES, scores
from spec.azul.parts import COLUMNS, FACTORY_SIZE, FLOOR_COSTS, ROWS, WIDTH, Board, Floor, color_at
from spec.azul.table import CENTER, FACTORY_COUNT, FLOOR, PLAYERS, Phase, Source, State

_PLACES = len(FLOOR_COSTS)
_STEP, _SIDE, _GAP = 34, 31, 6
_BOARD_WIDTH, _BOARD_HEIGHT = 388, (WIDTH + 1) * _STEP + 60
_FACTORY_STEP = 104
_PAINTS = {"B": "#2869c9", "Y": "#f2bf2a", "R": "#cc3a30", "K": "#2b2b30", "W": "#f4fbfb", MARKER: "#9fdccd"}
_INKS = {letter: "#fff" if letter in "BRK" else "#23303a" for letter in _PAINTS}
_TILES = "".join(
    f'<symbol id="tile-{letter}" viewBox="0 0 31 31">'
    f'<rect x=".5" y=".5" width="30" height="30" rx="5" fill="{paint}" stroke="#0006"/>'
    f'<path d="M15.5 2.5l4 4h5v5l4 4-4 4v5h-5l-4 4-4-4h-5v-5l-4-4 4-4v-5h5z" '
    f'fill="none" stroke="{_INKS[letter]}" opacity=".4"/>'
    f'<text x="15.5" y="20" font-size="13" font-weight="bold" text-anchor="middle" fill="{_INKS[letter]}">'
    f"{letter}</text></symbol>"
    for letter, paint in _PAINTS.items()
)


def _floor_letters(floor: Floor) -> str:
    return spelt(floor.tiles, floor.has_marker)


def _title(state: State, player: int) -> str:
    mark = ", to move" if state.phase is Phase.OFFER and player == state.turn else ""
    return f"{NAMES[player]}: score {scores(state)[NAMES[player]]}{mark}"


def _wall_letters(board: Board, row: int) -> str:
    """A place without a tile has a small letter."""
    colors = (color_at(row, column) for column in COLUMNS)
    return "".join(LETTERS[c] if c in board.wall.rows[row] else LETTERS[c].lower() for c in colors)


def _board_text(state: State, player: int) -> list[str]:
    board = state.boards[player]
    rows = (
        f"{row + 1} {spelt_line(board.lines[row]).rjust(row + 1, '.'):>{WIDTH}} | {_wall_letters(board, row)}"
        for row in ROWS
    )
    return [_title(state, player), *rows, f"floor {_floor_letters(board.floor):.<{_PLACES}}"]


def _supply_text(state: State) -> str:
    return f"bag {sum(state.bag.tiles)}, lid {sum(state.lid.tiles)}"


def draw_text(state: State) -> str:
    factories = (f"{at}:{spelt(each.tiles):.<{FACTORY_SIZE}}" for at, each in enumerate(state.factories, 1))
    boards = zip(*(_board_text(state, player) for player in PLAYERS), strict=True)
    return "\n".join(
        [
            f"factories  {' '.join(factories)}",
            f"center     {spelt(state.center.tiles, state.center.has_marker) or '-'}",
            f"{_supply_text(state)}; {state.phase.value}",
            "",
            *("".join(f"{text:<24}" for text in row).rstrip() for row in boards),
        ]
    )


def _label(x: float, y: float, text: object, size: int = 13, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{text}</text>'


def _tile(x: float, y: float, letter: str, pick: str | None = None) -> str:
    """A dot is an empty place, and a small letter an empty place for that color."""
    frame = f'x="{x:g}" y="{y:g}" width="{_SIDE}" height="{_SIDE}"'
    if letter == ".":
        return f'<rect {frame} rx="5" fill="#e4d6b8" stroke="#c2b08c"/>'
    if letter.islower():
        return f'<use href="#tile-{letter.upper()}" {frame} opacity=".2"/>'
    return f'<use data-piece="{letter}" href="#tile-{letter}" {frame}/>' + _pick(pick, x, y, 1)


def _pick(name: str | None, x: float, y: float, tiles: int) -> str:
    frame = f'x="{x - 1.5:g}" y="{y - 1.5:g}" width="{tiles * _STEP}" height="{_STEP}"'
    return f'<rect data-pick="{name}" {frame} rx="6" fill="none"/>' if name else ""


def _tiles(x: float, y: float, letters: str, across: int, source: Source | None = None) -> Iterator[str]:
    for at, letter in enumerate(letters):
        pick = None if source is None or letter == MARKER else tiles_name(source, LETTERS.index(letter))
        yield _tile(x + at % across * _STEP, y + at // across * _STEP, letter, pick)


def _placed(x: float, y: float, scale: float, shapes: Iterable[str]) -> str:
    return f'<g transform="translate({x:g} {y:g}) scale({scale:g})">{"".join(shapes)}</g>'


def _board_shapes(state: State, player: int) -> Iterator[str]:
    board, is_due = state.boards[player], state.phase is Phase.OFFER and player == state.turn
    edge = 'stroke="#f0b429" stroke-width="4"' * is_due
    yield f'<rect width="{_BOARD_WIDTH}" height="{_BOARD_HEIGHT}" rx="10" fill="#f6edd9" {edge}/>'
    x, y = 12, 34
    yield _label(x, y - 11, _title(state, player), 16, "start")
    for row in ROWS:
        line, top = spelt_line(board.lines[row]).rjust(row + 1, "."), y + row * _STEP
        yield from _tiles(x + (WIDTH - 1 - row) * _STEP, top, line, WIDTH)
        yield _label(x + WIDTH * _STEP + 12, top + 20, row + 1)
        yield from _tiles(x + WIDTH * _STEP + 27, top, _wall_letters(board, row), WIDTH)
        yield _pick(line_name(player, row), x, top, WIDTH) * is_due
    y += WIDTH * _STEP + 18
    for place, cost in enumerate(FLOOR_COSTS):
        yield _label(x + place * _STEP + _SIDE / 2, y - 5, -cost, 11)
    floor = _floor_letters(board.floor).ljust(_PLACES, ".")
    yield from _tiles(x, y, floor, len(floor))
    yield _label(x + len(floor) * _STEP + 6, y + 20, "floor", anchor="start")
    yield _pick(line_name(player, FLOOR), x, y, _PLACES) * is_due


def _factory_shapes(state: State, source: Source) -> Iterator[str]:
    yield '<circle r="49" fill="#f6edd9" stroke="#c9a45c" stroke-width="3"/>'
    yield _label(0, -36, source + 1, 11)
    yield from _tiles(1.5 - _STEP, 1.5 - _STEP, spelt(state.factories[source].tiles), 2, source)


def _offer(state: State, width: int, across: int) -> tuple[list[str], float]:
    """The factories and the center, and their height. It stays the same while the center fills."""
    scale = min(1, (width - _GAP) / across / _FACTORY_STEP)
    step, shapes = scale * _FACTORY_STEP, []
    for source in range(FACTORY_COUNT):
        row, column = divmod(source, across)
        x = width / 2 + (column - (min(across, FACTORY_COUNT - row * across) - 1) / 2) * step
        shapes.append(_placed(x, _GAP + (row + 0.5) * step, scale, _factory_shapes(state, source)))
    top = 2 * _GAP + math.ceil(FACTORY_COUNT / across) * step
    center, in_a_row = spelt(state.center.tiles, state.center.has_marker), (width - 24) // _STEP
    height = 26 + _STEP * math.ceil(max(len(center), 3 * FACTORY_COUNT + 1) / in_a_row)
    shapes += [
        f'<rect x="{_GAP}" y="{top:g}" width="{width - 2 * _GAP}" height="{height}" rx="10" fill="#d8e4ea"/>',
        _label(14, top + 15, "center", anchor="start"),
        _label(width - 14, top + 15, _supply_text(state), anchor="end"),
        *_tiles(14, top + 22, center, in_a_row, CENTER),
    ]
    return shapes, top + height + _GAP


def draw_svg(state: State, viewer: str | None = None, is_narrow: bool = False) -> str:
    """On a narrow screen one board is large: the viewer's, or else that of the player to move."""
    width = _GAP + (_BOARD_WIDTH + _GAP) * (1 if is_narrow else 2)
    shapes, top = _offer(state, width, 5 if is_narrow else FACTORY_COUNT)
    first = NAMES.index(viewer) if viewer else state.turn if is_narrow else 0
    players, scale = [*PLAYERS[first:], *PLAYERS[:first]], (width - 3 * _GAP) / 2 / _BOARD_WIDTH
    if is_narrow:
        shapes.append(_placed(_GAP, top, 1, _board_shapes(state, players.pop(0))))
        top += _BOARD_HEIGHT + _GAP
    across, down = _BOARD_WIDTH * scale + _GAP, _BOARD_HEIGHT * scale + _GAP
    for at, player in enumerate(players):
        column = 0.5 if at == len(players) - 1 and at % 2 == 0 else at % 2
        shapes.append(
            _placed(_GAP + column * across, top + at // 2 * down, scale, _board_shapes(state, player))
        )
    height = top + math.ceil(len(players) / 2) * down
    ground = f'<defs>{_TILES}</defs><rect width="{width}" height="{height:g}" rx="14" fill="#1f4e6b"/>'
    frame = f'viewBox="0 0 {width} {height:g}" font-family="sans-serif" fill="#3d3423"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{ground}{"".join(shapes)}</svg>'
