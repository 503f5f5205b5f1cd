"""What a tile, a floor and a finished wall are worth."""

from ruleproof import Nat
from spec.azul.parts import (
    COLORS,
    COLUMNS,
    FLOOR_COSTS,
    ROWS,
    Board,
    Color,
    Column,
    Floor,
    Row,
    Wall,
    column_of,
)


def is_tiled(wall: Wall, row: Row, column: Column) -> bool:
    return any(color in wall.rows[row] for color in COLORS if column_of(row, color) == column)


def _between(a: int, b: int) -> range:
    return range(min(a, b), max(a, b) + 1)


def _points_at(wall: Wall, row: Row, column: Column) -> Nat:
    across = sum(all(is_tiled(wall, row, each) for each in _between(column, end)) for end in COLUMNS)
    down = sum(all(is_tiled(wall, each, column) for each in _between(row, end)) for end in ROWS)
    return (across if across > 1 else 0) + (down if down > 1 else 0) or 1


def tile_points(wall: Wall, row: Row, color: Color) -> Nat:
    """For a tile on the wall: its horizontal run if longer than 1, plus its vertical one, or else 1."""
    return tuple(_points_at(wall, row, column_of(row, each)) for each in COLORS)[color]


def floor_cost(floor: Floor) -> Nat:
    return sum(cost for place, cost in enumerate(FLOOR_COSTS) if place < sum(floor.tiles) + floor.has_marker)


def is_full(board: Board, row: Row) -> bool:
    return board.lines[row].count == row + 1


def wall_after(board: Board, last: Row) -> Wall:
    """Once the full lines from the top down to this row have each given it a tile."""
    return Wall(
        tuple(
            frozenset(
                color
                for color in COLORS
                if color in board.wall.rows[row]
                or (row <= last and is_full(board, row) and board.lines[row].color == color)
            )
            for row in ROWS
        )
    )


def wall_points(board: Board) -> Nat:
    return sum(
        tile_points(wall_after(board, row), row, line.color)
        for row, line in enumerate(board.lines)
        if line.color is not None and is_full(board, row)
    )


def complete_rows(wall: Wall) -> Nat:
    return sum(all(color in colors for color in COLORS) for colors in wall.rows)


def complete_columns(wall: Wall) -> Nat:
    return sum(all(is_tiled(wall, row, column) for row in ROWS) for column in COLUMNS)


def complete_colors(wall: Wall) -> Nat:
    return sum(all(color in colors for colors in wall.rows) for color in COLORS)


def final_score(board: Board) -> Nat:
    wall = board.wall
    return board.score + 2 * complete_rows(wall) + 7 * complete_columns(wall) + 10 * complete_colors(wall)
