"""The table as text and as SVG. Each tile has its color's letter, so color is never the only signal."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from model.azul.notation import LETTERS, MARKER, line_name, spelt, spelt_line, tiles_name
from model.azul.rules import NAMES, scores
from spec.azul.parts import COLUMNS, FACTORY_SIZE, FLOOR_COSTS, ROWS, WIDTH, Board, Floor, color_at
from spec.azul.table import CENTER, FACTORY_COUNT, FLOOR, PLAYERS, Phase, Source, State

_PLACES = len(FLOOR_COSTS)
_STEP, _SIDE, _GAP = 34, 32, 6
_BOARD_WIDTH, _BOARD_HEIGHT = 378, (WIDTH + 1) * _STEP + 60
_FACTORY_STEP = 104
_TOUCH = 1.3
"""On a phone, the tiles on offer are so much larger than those on a board."""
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
    frame = f'x="{x - 1:g}" y="{y - 1:g}" width="{tiles * _STEP}" height="{_STEP}"'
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
    x, y = 9, 34
    yield _label(x, y - 11, _title(state, player), 16, "start")
    for row in ROWS:
        line, top = spelt_line(board.lines[row]).rjust(row + 1, "."), y + row * _STEP
        yield from _tiles(x + (WIDTH - 1 - row) * _STEP, top, line, WIDTH)
        yield _label(x + WIDTH * _STEP + 10, top + 20, row + 1)
        yield from _tiles(x + WIDTH * _STEP + 23, top, _wall_letters(board, row), WIDTH)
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
    yield from _tiles(1 - _STEP, 1 - _STEP, spelt(state.factories[source].tiles), 2, source)


def _center_shapes(state: State, width: float, height: float, tiles: Iterable[str]) -> Iterator[str]:
    yield f'<rect x="{_GAP}" width="{width - 2 * _GAP:g}" height="{height:g}" rx="10" fill="#d8e4ea"/>'
    yield _label(14, 15, "center", anchor="start")
    yield _label(width - 14, 15, _supply_text(state), anchor="end")
    yield from tiles


def _wide_offer(state: State, width: int) -> tuple[list[str], float]:
    """The factories and the center, and their height. It stays the same while the center fills."""
    scale = min(1, (width - _GAP) / FACTORY_COUNT / _FACTORY_STEP)
    step, shapes = scale * _FACTORY_STEP, []
    for source in range(FACTORY_COUNT):
        x = width / 2 + (source - (FACTORY_COUNT - 1) / 2) * step
        shapes.append(_placed(x, _GAP + step / 2, scale, _factory_shapes(state, source)))
    center, in_a_row = spelt(state.center.tiles, state.center.has_marker), (width - 24) // _STEP
    height = 26 + _STEP * math.ceil(max(len(center), 3 * FACTORY_COUNT + 1) / in_a_row)
    tiles = _tiles(14, 22, center, in_a_row, CENTER)
    shapes.append(_placed(0, 2 * _GAP + step, 1, _center_shapes(state, width, height, tiles)))
    return shapes, step + height + 3 * _GAP


def _heaps(state: State) -> Iterator[str]:
    """The center's tiles, one of each kind with its count."""
    for at, (letter, count) in enumerate(Counter(spelt(state.center.tiles, state.center.has_marker)).items()):
        x = at * (_STEP + _GAP)
        yield from _tiles(x, 0, letter, 1, CENTER)
        if letter != MARKER:
            yield f'<circle cx="{x + 25}" cy="25" r="6.5" fill="#fff" stroke="#3d3423"/>'
            yield _label(x + 25, 28.5, count, 10)


def _narrow_offer(state: State, width: int) -> tuple[list[str], float]:
    """Each factory is a row, and the center is heaps, so that a tile is as large as a fingertip."""
    across, down, shapes = (width - _GAP) / 2, _STEP * _TOUCH + _GAP + 3, []
    size = f'width="{across - _GAP + 2:g}" height="{down - 4:g}"'
    for source, factory in enumerate(state.factories):
        x, y = _GAP - 1 + source % 2 * across, _GAP + source // 2 * down
        tiles = _tiles(0, 0, spelt(factory.tiles), FACTORY_SIZE, source)
        shapes += [
            f'<rect x="{x:g}" y="{y:g}" {size} rx="8" fill="#f6edd9"/>',
            _label(x + 5.5, y + down / 2 + 2, source + 1, 11),
            _placed(x + 11, y + 3.8, _TOUCH, tiles),
        ]
    top, height = 2 + _GAP + math.ceil(FACTORY_COUNT / 2) * down, 29 + _STEP * _TOUCH
    heaps = [_placed(16, 22, _TOUCH, _heaps(state))]
    shapes.append(_placed(0, top, 1, _center_shapes(state, width, height, heaps)))
    return shapes, top + height + _GAP


def draw_svg(state: State, viewer: str | None = None, is_narrow: bool = False) -> str:
    """A narrow screen has one column of boards. The first is the viewer's, or else the mover's."""
    columns = 1 if is_narrow else 2
    across, down = _BOARD_WIDTH + _GAP, _BOARD_HEIGHT + _GAP
    width = _GAP + across * columns
    shapes, top = (_narrow_offer if is_narrow else _wide_offer)(state, width)
    first = NAMES.index(viewer) if viewer else state.turn if is_narrow else 0
    for at, player in enumerate([*PLAYERS[first:], *PLAYERS[:first]]):
        row, column = divmod(at, columns)
        spare = max(0, (row + 1) * columns - len(PLAYERS))
        x = _GAP + (column + spare / 2) * across
        shapes.append(_placed(x, top + row * down, 1, _board_shapes(state, player)))
    height = top + math.ceil(len(PLAYERS) / columns) * down
    ground = f'<defs>{_TILES}</defs><rect width="{width}" height="{height:g}" rx="14" fill="#1f4e6b"/>'
    frame = f'viewBox="0 0 {width} {height:g}" font-family="sans-serif" fill="#3d3423"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{ground}{"".join(shapes)}</svg>'
