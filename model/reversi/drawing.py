"""The board as text and as SVG."""

import math

from model.reversi.notation import LETTERS, ROWS
from spec.reversi.board import IS_HEX, NAMES, POINTS, RADIUS, SIZE
from spec.reversi.rules import State

_STEP = 56
_REACH = _STEP / math.sqrt(3)
"""From the middle of a hexagon to its corners."""

_RIM = 10
_DISCS = "".join(
    f'<radialGradient id="{name}-shine" cx=".35" cy=".3" r=".8"><stop stop-color="{light}"/>'
    f'<stop offset="1" stop-color="{dark}"/></radialGradient><symbol id="{name}" viewBox="0 0 48 48">'
    '<circle cx="24" cy="26" r="21" opacity=".3"/>'
    f'<circle cx="24" cy="24" r="21" fill="url(#{name}-shine)" stroke="{edge}"/></symbol>'
    for name, light, dark, edge in (
        ("black", "#5a5f66", "#08090b", "#000"),
        ("white", "#fff", "#d5d3ca", "#8c8a82"),
    )
)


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
    rim, cells, discs = [], [], []
    for point, name, disc in zip(POINTS, NAMES, state.board, strict=True):
        x, y = _center(*point)
        rim.append(f"M{(outline := _outline(x, y))}z")
        cells.append(f'<polygon data-pick="{name}" points="{outline}"/>')
        if disc is None:
            discs.append(f'<text x="{x:g}" y="{y + 23:g}">{name}</text>')
        else:
            place = f'x="{x - 24:g}" y="{y - 24:g}" width="48" height="48"'
            discs.append(f'<use data-piece="{disc.value}" href="#{disc.value}" {place}/>')
    height = _REACH * (3 * RADIUS + 2) if IS_HEX else _STEP * SIZE
    frame = f"{-_RIM} {-_RIM} {_STEP * SIZE + 2 * _RIM} {height + 2 * _RIM:g}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{frame}" font-family="sans-serif">'
        f"<defs>{_DISCS}</defs>"
        f'<path d="{"".join(rim)}" stroke="#4a3423" stroke-width="{2 * _RIM}" stroke-linejoin="round"/>'
        f'<g fill="#2f8657" stroke="#1b5636" stroke-width="1.5">{"".join(cells)}</g>'
        f'<g text-anchor="middle" font-size="9" fill="#a9d8bb">{"".join(discs)}</g></svg>'
    )
