"""The board as text and as SVG."""

from spec.checkers.board import BLACK, Piece, column_of, diagram, row_of
from spec.checkers.game import State

_SIDE, _RIM = 60, 10
_SIZE = f'width="{_SIDE}" height="{_SIDE}"'
_MEN = "".join(
    f'<symbol id="{name}" viewBox="0 0 60 60"><circle cx="30" cy="34" r="22" opacity=".35"/>'
    f'<circle cx="30" cy="32.5" r="22" fill="{side}"/><circle cx="30" cy="29.5" r="22" fill="{top}"/>'
    f'<circle cx="30" cy="29.5" r="16.5" fill="none" stroke="{groove}" stroke-width="1.5"/></symbol>'
    for name, top, side, groove in (
        ("black", "#2a2a2e", "#0b0b0c", "#5c5c64"),
        ("white", "#f8f3e6", "#b9ae94", "#cabfa4"),
    )
)


def draw_text(state: State) -> str:
    return diagram(state.position.board)


def _piece(piece: Piece, x: int, y: int) -> str:
    man = f'<use href="#{piece.color.value}" x="{x}" y="{y}" {_SIZE}/>'
    gold = "#f2c14e" if piece.color is BLACK else "#a8740a"
    crown = f'<path d="M{x + 21} {y + 37}l-2-13 7 5 4-9 4 9 7-5-2 13z" fill="{gold}"/>'
    return f'<g data-piece="{piece.color.value}">{man}{crown * piece.is_king}</g>'


def draw_svg(state: State, viewer: str | None = None) -> str:
    """White sits at the bottom, as in a printed diagram, unless Black is looking."""
    squares, pieces = [], []
    for square, piece in enumerate(state.position.board):
        place = column_of(square), row_of(square)
        x, y = (_RIM + _SIDE * (7 - each if viewer == BLACK.value else each) for each in place)
        squares += [
            f'<rect data-pick="{square + 1}" x="{x}" y="{y}" {_SIZE} fill="#a4553b"/>',
            f'<text x="{x + 2}" y="{y + 10}" font-size="9" fill="#fbe6d4">{square + 1}</text>',
        ]
        pieces += [] if piece is None else [_piece(piece, x, y)]
    inner, outer = 8 * _SIDE, 8 * _SIDE + 2 * _RIM
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {outer} {outer}" font-family="sans-serif">'
        f'<defs>{_MEN}</defs><rect width="{outer}" height="{outer}" rx="8" fill="#4a3423"/>'
        f'<rect x="{_RIM}" y="{_RIM}" width="{inner}" height="{inner}" fill="#f0dfbd"/>'
        f"{''.join(squares + pieces)}</svg>"
    )
