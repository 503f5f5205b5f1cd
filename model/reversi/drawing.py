"""The board as text and as SVG."""

import math

from model.reversi.notation import LETTERS, ROWS
from spec.reversi.board import IS_HEX, NAMES, POINTS, RADIUS, SIZE
from spec.reversi.rules import BLACK, State

_STEP = 56
_REACH = _STEP / math.sqrt(3)
"""From the middle of a hexagon to its corners."""


def draw_text(state: State) -> str:
    """A row of hexagons has the names of its first and last cell beside it."""
    lines = [] if IS_HEX else ["   " + " ".join(NAMES[cell][0] for cell in ROWS[0])]
    for number, row in enumerate(ROWS, 1):
        discs = " ".join(LETTERS[state.board[cell]] for cell in row)
        lines.append(
            f"{NAMES[row[0]]:>6}  {discs:^{2 * SIZE - 1}}  {NAMES[row[-1]]}"
            if IS_HEX
            else f"{number:>2} {discs}"
        )
    return "\n".join([*lines, f"   turn: {state.turn.value} ({LETTERS[state.turn]})"])


def _center(x: int, y: int) -> tuple[float, float]:
    if IS_HEX:
        return _STEP * (x + y / 2 + RADIUS + 0.5), _REACH * (1.5 * (y + RADIUS) + 1)
    return _STEP * (x + 0.5), _STEP * (y + 0.5)


def _outline(x: float, y: float) -> str:
    count, reach, first = (6, _REACH, 30) if IS_HEX else (4, _STEP / math.sqrt(2), 45)
    angles = (math.radians(first + 360 * at / count) for at in range(count))
    return " ".join(f"{x + reach * math.cos(each):.1f},{y + reach * math.sin(each):.1f}" for each in angles)


def draw_svg(state: State) -> str:
    shapes = []
    for point, name, disc in zip(POINTS, NAMES, state.board, strict=True):
        x, y = _center(*point)
        shapes.append(
            f'<polygon points="{_outline(x, y)}" fill="#3f8f5b" stroke="#1f4f31" stroke-width="1.5"/>'
        )
        if disc is None:
            style = 'text-anchor="middle" font-size="11" fill="#cfe8d6"'
            shapes.append(f'<text x="{x:g}" y="{y + 4:g}" {style}>{name}</text>')
        else:
            fill = "#161616" if disc is BLACK else "#fafafa"
            shapes.append(f'<circle cx="{x:g}" cy="{y:g}" r="21" fill="{fill}" stroke="#111"/>')
    height = _REACH * (3 * RADIUS + 2) if IS_HEX else _STEP * SIZE
    frame = f'viewBox="0 0 {_STEP * SIZE} {height:g}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
