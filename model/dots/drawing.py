"""The board as text and as SVG."""

from collections import Counter
from collections.abc import Iterable, Mapping

from spec.dots import DOTS, HEIGHT, LINES, WIDTH, Box, Dot, Line, Player, State

_STEP, _MARGIN, _BAND = 60, 32, 20
_INK, _FAINT = "#2c3440", "#d9d2c0"
_TOKENS = (
    '<symbol id="p1" viewBox="0 0 60 60"><rect x="5" y="5" width="50" height="50" rx="7" fill="#bcd8fb"/>'
    '<circle cx="30" cy="30" r="15" fill="#1f5fbf"/>'
    '<text x="30" y="36" font-size="17" font-weight="bold" text-anchor="middle" fill="#fff">1</text></symbol>'
    '<symbol id="p2" viewBox="0 0 60 60"><rect x="5" y="5" width="50" height="50" rx="7" fill="#fdd3b4"/>'
    '<path d="M30 11l19 19-19 19-19-19z" fill="#c2500f"/>'
    '<text x="30" y="36" font-size="17" font-weight="bold" text-anchor="middle" fill="#fff">2</text></symbol>'
)


def board_text(strokes: Iterable[tuple[Dot, Dot]], owners: Mapping[Box, Player], turn: Player) -> str:
    """A line that was drawn twice, which only a faulty game allows, is shown doubled."""
    times = Counter(tuple(sorted([(a.x, a.y), (b.x, b.y)])) for a, b in strokes)
    labels = {(box.x, box.y): owner.value[1] for box, owner in owners.items()}
    rows = []
    for y in range(HEIGHT, 0, -1):
        across = (" ─═"[times[(x, y), (x + 1, y)]] * 3 for x in range(1, WIDTH))
        rows.append(f"{y:>2} •" + "•".join(across) + "•")
        if y > 1:
            cells = (
                f"{' │║'[times[(x, y - 1), (x, y)]]} {labels.get((x, y - 1), ' ')} "
                for x in range(1, WIDTH + 1)
            )
            rows.append(("   " + "".join(cells)).rstrip())
    columns = "   " + "".join(f"{x:<4}" for x in range(1, WIDTH + 1)).rstrip()
    return "\n".join([*rows, columns, f"   turn: {turn.value}"])


def draw_text(state: State) -> str:
    return board_text(((line.start, line.end) for line in state.lines), state.owners, state.turn)


def _point(x: int, y: int) -> tuple[int, int]:
    return _MARGIN + (x - 1) * _STEP, _MARGIN + (HEIGHT - y) * _STEP


def _line(line: Line, is_drawn: bool) -> str:
    """It is picked anywhere in a band around it, which is wide enough for a finger."""
    (x1, y1), (x2, y2) = _point(line.start.x, line.start.y), _point(line.end.x, line.end.y)
    width, height = (abs(x2 - x1) - _BAND / 2, _BAND) if y1 == y2 else (_BAND, abs(y2 - y1) - _BAND / 2)
    band = (
        f'x="{(x1 + x2 - width) / 2:g}" y="{(y1 + y2 - height) / 2:g}" width="{width:g}" height="{height:g}"'
    )
    stroke = (
        f'<line data-piece="line" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{_INK}" stroke-width="6"/>'
        if is_drawn
        else f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{_FAINT}" stroke-width="2" stroke-dasharray="3 3"/>'
    )
    return f'{stroke}<rect data-pick="{line}" {band} rx="{_BAND / 2:g}" fill="none"/>'


def draw_svg(state: State) -> str:
    width, height = (2 * _MARGIN + (count - 1) * _STEP for count in (WIDTH, HEIGHT))
    shapes = [f'<defs>{_TOKENS}</defs><rect width="{width}" height="{height}" rx="8" fill="#fbf7ec"/>']
    for box in sorted(state.owners):
        (x, y), owner = _point(box.x, box.y + 1), state.owners[box].value
        size = f'width="{_STEP}" height="{_STEP}"'
        shapes.append(f'<use data-piece="{owner}" href="#{owner}" x="{x}" y="{y}" {size}/>')
    shapes += [_line(line, line in state.lines) for line in LINES]
    points = (_point(dot.x, dot.y) for dot in DOTS)
    shapes += [f'<circle cx="{x}" cy="{y}" r="5.5" fill="{_INK}"/>' for x, y in points]
    labels = [(_point(x, 1)[0], height - 7, x) for x in range(1, WIDTH + 1)]
    labels += [(11, _point(1, y)[1] + 3, y) for y in range(1, HEIGHT + 1)]
    style = 'font-size="9" text-anchor="middle" fill="#7b725d"'
    shapes += [f'<text x="{x}" y="{y}" {style}>{number}</text>' for x, y, number in labels]
    frame = f'viewBox="0 0 {width} {height}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
