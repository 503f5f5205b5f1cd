"""The board as text and as SVG."""

from collections import Counter
from collections.abc import Iterable, Mapping

from spec.dots import DOTS, HEIGHT, WIDTH, Box, Dot, Player, State

_STEP = 60
_COLORS = {Player.P1: "#cfe3ff", Player.P2: "#ffd9c2"}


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


def _point(x: float, y: float) -> tuple[float, float]:
    return (x - 0.5) * _STEP, (HEIGHT - y + 0.5) * _STEP


def draw_svg(state: State) -> str:
    shapes = []
    for box in sorted(state.owners):
        (left, top), (x, y), owner = (
            _point(box.x, box.y + 1),
            _point(box.x + 0.5, box.y + 0.5),
            state.owners[box],
        )
        shapes.append(
            f'<rect x="{left:g}" y="{top:g}" width="{_STEP}" height="{_STEP}" fill="{_COLORS[owner]}"/>'
        )
        shapes.append(
            f'<text x="{x:g}" y="{y + 7:g}" text-anchor="middle" font-size="20">{owner.value}</text>'
        )
    for line in sorted(state.lines):
        (x1, y1), (x2, y2) = _point(line.start.x, line.start.y), _point(line.end.x, line.end.y)
        shapes.append(
            f'<line x1="{x1:g}" y1="{y1:g}" x2="{x2:g}" y2="{y2:g}" stroke="#333" stroke-width="5"/>'
        )
    shapes += [f'<circle cx="{x:g}" cy="{y:g}" r="6"/>' for x, y in (_point(dot.x, dot.y) for dot in DOTS)]
    frame = f'viewBox="0 0 {WIDTH * _STEP} {HEIGHT * _STEP}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
