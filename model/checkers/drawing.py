"""The board as text and as SVG."""

from spec.checkers.board import BLACK, column_of, diagram, row_of
from spec.checkers.game import State

_SIDE = 60


def draw_text(state: State) -> str:
    return diagram(state.position.board)


def draw_svg(state: State) -> str:
    shapes = [f'<rect width="{8 * _SIDE}" height="{8 * _SIDE}" fill="#efe6cf"/>']
    for square, piece in enumerate(state.position.board):
        left, top = _SIDE * column_of(square), _SIDE * row_of(square)
        x, y = left + _SIDE // 2, top + _SIDE // 2
        shapes.append(f'<rect x="{left}" y="{top}" width="{_SIDE}" height="{_SIDE}" fill="#5d8a62"/>')
        shapes.append(f'<text x="{left + 2}" y="{top + 10}" font-size="10" fill="#fff">{square + 1}</text>')
        if piece is not None:
            fill, ink = ("#1d1d1d", "#fff") if piece.color is BLACK else ("#fafafa", "#1d1d1d")
            shapes.append(f'<circle cx="{x}" cy="{y}" r="22" fill="{fill}" stroke="#111" stroke-width="2"/>')
            if piece.is_king:
                shapes.append(f'<path d="M{x - 11} {y + 8}l-2-15 8 6 5-10 5 10 8-6-2 15z" fill="{ink}"/>')
    frame = f'viewBox="0 0 {8 * _SIDE} {8 * _SIDE}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
