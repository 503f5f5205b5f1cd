"""The board as text and as SVG."""

from spec.chess.board import NAMES, WHITE, Kind, file_of, rank_of
from spec.chess.game import State
from spec.chess.position import diagram

_SIDE = 60
_GLYPHS = dict(zip(Kind, "♟♞♝♜♛♚", strict=True))


def draw_text(state: State) -> str:
    return diagram(state.position.board)


def draw_svg(state: State) -> str:
    shapes = []
    for square, piece in enumerate(state.position.board):
        x, y = _SIDE * file_of(square), _SIDE * (7 - rank_of(square))
        shade = "#efdcb9" if (file_of(square) + rank_of(square)) % 2 else "#b48a63"
        shapes.append(f'<rect x="{x}" y="{y}" width="{_SIDE}" height="{_SIDE}" fill="{shade}"/>')
        if 0 in (file_of(square), rank_of(square)):
            shapes.append(f'<text x="{x + 2}" y="{y + _SIDE - 2}" font-size="9">{NAMES[square]}</text>')
        if piece is not None:
            # U+FE0E keeps the pawn from being shown as an emoji.
            shapes.append(
                f'<text x="{x + _SIDE // 2}" y="{y + 47}" text-anchor="middle" font-size="50" stroke="#111" '
                f'fill="{"#fff" if piece.color is WHITE else "#111"}">{_GLYPHS[piece.kind]}\ufe0e</text>'
            )
    frame = f'viewBox="0 0 {8 * _SIDE} {8 * _SIDE}" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
