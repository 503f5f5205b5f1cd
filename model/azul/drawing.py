"""The table as text and as SVG. Each tile has its color's letter, so color is never the only signal."""

from collections.abc import Iterator

from model.azul.notation import LETTERS, MARKER, spelt, spelt_line
from model.azul.rules import NAMES, scores
from spec.azul.parts import COLUMNS, FACTORY_SIZE, FLOOR_COSTS, ROWS, WIDTH, Board, Floor, color_at
from spec.azul.table import FACTORY_COUNT, PLAYERS, Phase, State

_PLACES = len(FLOOR_COSTS)
_STEP, _SIDE = 30, 27
_PAINTS = {"B": "#2f6fce", "Y": "#f2c230", "R": "#cf3b32", "K": "#2b2b2b", "W": "#ffffff", MARKER: "#bfe6dc"}
_BOARD_WIDTH, _BOARD_HEIGHT = 12 * _STEP, (WIDTH + 4) * _STEP
_FACTORY_STEP = 80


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


def _label(
    x: float, y: float, text: object, size: int = 14, anchor: str = "middle", ink: str = "#222"
) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}" fill="{ink}">{text}</text>'


def _tile(x: float, y: float, letter: str) -> str:
    """A dot is an empty place, and a small letter an empty place for that color."""
    frame = f'x="{x:g}" y="{y:g}" width="{_SIDE}" height="{_SIDE}" rx="4"'
    if letter == ".":
        return f'<rect {frame} fill="none" stroke="#b3a385"/>'
    paint, middle = _PAINTS[letter.upper()], (x + _SIDE / 2, y + _SIDE / 2 + 5)
    if letter.islower():
        return f'<rect {frame} fill="{paint}" fill-opacity="0.16"/>' + _label(
            *middle, letter, 11, ink="#8d8068"
        )
    ink = "#fff" if letter in "BRK" else "#222"
    return f'<rect {frame} fill="{paint}" stroke="#222"/>' + _label(*middle, letter, ink=ink)


def _tiles(x: float, y: float, letters: str, across: int) -> Iterator[str]:
    for at, letter in enumerate(letters):
        yield _tile(x + at % across * _STEP, y + at // across * _STEP, letter)


def _board_shapes(state: State, player: int, x: float, y: float) -> Iterator[str]:
    board = state.boards[player]
    size = f'width="{_BOARD_WIDTH - 10}" height="{_BOARD_HEIGHT - 10}"'
    yield f'<rect x="{x:g}" y="{y:g}" {size} rx="10" fill="#f1e6cf" stroke="#b3a385"/>'
    x, y = x + 12, y + _STEP + 4
    yield _label(x, y - 12, _title(state, player), 15, "start")
    for row in ROWS:
        line = spelt_line(board.lines[row]).rjust(row + 1, ".")
        yield from _tiles(x + (WIDTH - 1 - row) * _STEP, y + row * _STEP, line, WIDTH)
        yield _label(x + (WIDTH + 0.45) * _STEP, y + row * _STEP + 18, row + 1, 12)
        yield from _tiles(x + (WIDTH + 1) * _STEP, y + row * _STEP, _wall_letters(board, row), WIDTH)
    y += (WIDTH + 1) * _STEP
    for place, cost in enumerate(FLOOR_COSTS):
        yield _label(x + place * _STEP + _SIDE / 2, y - 5, -cost, 12)
    yield from _tiles(x, y, _floor_letters(board.floor).ljust(_PLACES, "."), _PLACES + 1)


def draw_svg(state: State) -> str:
    width, shapes = 2 * _BOARD_WIDTH + 10, []
    for at, factory in enumerate(state.factories):
        x = width / 2 + (at - (FACTORY_COUNT - 1) / 2) * _FACTORY_STEP
        shapes += [f'<circle cx="{x:g}" cy="62" r="39" fill="#e2d2b0"/>', _label(x, 17, at + 1)]
        shapes += _tiles(x - _STEP + 1.5, 33.5, spelt(factory.tiles), 2)
    center, across = spelt(state.center.tiles, state.center.has_marker), width // _STEP - 1
    shapes += [
        _label(12, 125, "center", anchor="start"),
        _label(width - 12, 125, _supply_text(state), anchor="end"),
    ]
    shapes += _tiles(12, 134, center, across)
    top = 144 + _STEP * max(1, -(-len(center) // across))
    for player in PLAYERS:
        shapes += _board_shapes(
            state, player, 10 + player % 2 * _BOARD_WIDTH, top + player // 2 * _BOARD_HEIGHT
        )
    height = top + (len(PLAYERS) + 1) // 2 * _BOARD_HEIGHT
    ground = f'<rect width="{width}" height="{height}" fill="#fbf7ee"/>'
    frame = f'viewBox="0 0 {width} {height}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{ground}{"".join(shapes)}</svg>'
