"""The board as text and as SVG."""

from model.chess.attacks import in_check
from spec.chess.board import BLACK, KING, NAMES, WHITE, Color, Kind, Square, file_of, piece_of, rank_of
from spec.chess.game import State
from spec.chess.moves import PROMOTIONS
from spec.chess.position import diagram

_SIDE, _RIM = 60, 16
_BASE = "M26 89h48v-6q0-6-7-7H33q-7 1-7 7z"
_PEARLS = "".join(f"M{x} {y}a4 4 0 1 1 .1 0z" for x, y in ((18, 34), (34, 25), (50, 21), (66, 25), (82, 34)))
_FIGURES = {
    Kind.PAWN: ("M35 76q9-9 9-23h-7q-1-6 6-8a12 12 0 1 1 14 0q7 2 6 8h-7q0 14 9 23z", ""),
    Kind.KNIGHT: (
        "M33 76q0-14 16-27-6 0-11 4l-7 6q-5 2-9-2t-2-8l13-20 5-4 1-12 9 9q17 1 23 18 4 12-2 36z",
        "M37 36l2-2M56 31q11 10 7 36",
    ),
    Kind.BISHOP: (
        "M36 76q6-6 6-14-11-5-10-17t18-23q17 11 18 23t-10 17q0 8 6 14zM50 22a5 5 0 1 1 .1 0z",
        "M44 62h12M55 36l-7 12",
    ),
    Kind.ROOK: ("M33 76l3-34-7-6V17h10v8h6v-8h10v8h6v-8h10v19l-7 6 3 34z", "M38 42h24"),
    Kind.QUEEN: (
        f"M34 76l-3-13-12-29 18 16-3-25 11 22 5-26 5 26 11-22-3 25 18-16-12 29-3 13z{_PEARLS}",
        "M35 64h30",
    ),
    Kind.KING: (
        "M47 8h6v6h6v6h-6v7q8 5-3 20-11-15-3-20v-7h-6v-6h6z"
        "M34 76l-1-12q-17-11-14-21t17-6q8 2 14 10 6-8 14-10t17 6-14 21l-1 12z",
        "M36 64h28M50 50v14",
    ),
}
"""Each piece's outline above its base, and the lines drawn on it, in a square of 100."""


def draw_text(state: State) -> str:
    return diagram(state.position.board)


def _symbol(name: str, color: Color, kind: Kind) -> str:
    (outline, lines), (fill, ink) = (
        _FIGURES[kind],
        ("#fffdf6", "#1c1a18") if color is WHITE else ("#33302e", "#cfc8bd"),
    )
    return (
        f'<symbol id="{name}" viewBox="0 0 100 100">'
        '<g stroke-width="3" stroke-linejoin="round" stroke-linecap="round">'
        f'<path d="{outline}{_BASE}" fill="{fill}" stroke="#1c1a18"/>'
        f'<path d="{lines}M36 76h28" fill="none" stroke="{ink}"/></g></symbol>'
    )


_SYMBOLS = "".join(
    [_symbol(f"{color.value}-{kind.value}", color, kind) for color in Color for kind in Kind]
    + [_symbol(color.value, color, KING) for color in Color]
)


def _corner(square: Square, is_turned: bool) -> tuple[int, int]:
    shown = 63 - square if is_turned else square
    return _RIM + _SIDE * file_of(shown), _RIM + _SIDE * (7 - rank_of(shown))


def draw_svg(state: State, viewer: str | None = None) -> str:
    """White sits at the bottom, unless Black is looking."""
    position, outer = state.position, 8 * _SIDE + 2 * _RIM
    checked = piece_of(position.turn, KING) if in_check(position) else None
    squares, pieces = [], []
    for square, piece in enumerate(position.board):
        (x, y), name = _corner(square, viewer == BLACK.value), NAMES[square]
        place, middle = f'x="{x}" y="{y}" width="{_SIDE}" height="{_SIDE}"', _SIDE // 2
        shade = "#efdcb9" if (file_of(square) + rank_of(square)) % 2 else "#b48a63"
        squares.append(f'<rect data-pick="{name}" {place} fill="{shade}"/>')
        if file_of(square) == rank_of(square):
            squares.append(f'<text x="{x + middle}" y="{outer - 5}">{name[0]}</text>')
            squares.append(f'<text x="{_RIM // 2}" y="{y + middle + 4}">{name[1]}</text>')
        if piece is None:
            continue
        if piece is checked:
            alarm = 'fill="#f0685c" stroke="#8f1108" stroke-width="3" stroke-dasharray="6 4"'
            squares.append(f'<circle cx="{x + middle}" cy="{y + middle}" r="{middle - 2}" {alarm}/>')
        figure = f"{piece.color.value}-{piece.kind.value}"
        pieces.append(f'<use data-piece="{figure}" href="#{figure}" {place}/>')
    promotions = "".join(_symbol(kind.name.lower(), position.turn, kind) for kind in PROMOTIONS)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {outer} {outer}" font-family="sans-serif">'
        f'<defs>{_SYMBOLS}{promotions}</defs><rect width="{outer}" height="{outer}" rx="8" fill="#4a3423"/>'
        f'<g font-size="10" text-anchor="middle" fill="#efdcb9">{"".join(squares)}</g>{"".join(pieces)}</svg>'
    )
