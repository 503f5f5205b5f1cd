"""What each operation changes, and what it leaves alone. These are the model's postconditions."""

from spec.azul.parts import (
    COLORS,
    EMPTY_LINE,
    FACTORY_SIZE,
    FLOOR_COSTS,
    NO_TILES,
    ROWS,
    WIDTH,
    Color,
)
from spec.azul.result import has_a_complete_row
from spec.azul.scoring import is_full, wall_after
from spec.azul.table import (
    CENTER,
    FLOOR,
    PLAYERS,
    SOURCES,
    Line,
    Phase,
    Source,
    State,
    can_deal,
    supply,
    tiles_at,
)


def one_tile_is_drawn(state: State, color: Color, result: State) -> bool:
    lid = state.lid.tiles if any(state.bag.tiles) else NO_TILES
    return result.lid.tiles == lid and all(
        result.bag.tiles[each] == supply(state)[each] - (each == color) for each in COLORS
    )


def the_next_factory_is_filled(state: State, color: Color, result: State) -> bool:
    first = next(at for at, factory in enumerate(state.factories) if sum(factory.tiles) < FACTORY_SIZE)
    return all(
        result.factories[at].tiles[each] == factory.tiles[each] + (at == first and each == color)
        for at, factory in enumerate(state.factories)
        for each in COLORS
    )


def only_the_supply_and_the_factories_change(state: State, result: State) -> bool:
    return (
        (result.center, result.boards) == (state.center, state.boards)
        and (result.turn, result.starter) == (state.turn, state.starter)
        and result.phase is (Phase.DEALING if can_deal(result) else Phase.OFFER)
    )


def the_color_leaves_the_source(state: State, source: Source, color: Color, result: State) -> bool:
    def expected(place: Source, each: Color) -> int:
        held = tiles_at(state, place)[each]
        if place == source:
            return held if place == CENTER and each != color else 0
        return held + tiles_at(state, source)[each] if place == CENTER and each != color else held

    return all(tiles_at(result, place)[each] == expected(place, each) for place in SOURCES for each in COLORS)


def the_marker_goes_to_the_first_at_the_center(state: State, source: Source, result: State) -> bool:
    is_taken = source == CENTER and state.center.has_marker
    return all(
        result.boards[player].floor.has_marker
        == (board.floor.has_marker or (is_taken and player == state.turn))
        for player, board in enumerate(state.boards)
    )


def the_tiles_fill_line_floor_and_lid(
    state: State, source: Source, color: Color, line: Line, result: State
) -> bool:
    before, after, taken = state.boards[state.turn], result.boards[state.turn], tiles_at(state, source)[color]
    on_line = 0 if line == FLOOR else after.lines[line].count - before.lines[line].count
    on_floor = after.floor.tiles[color] - before.floor.tiles[color]
    in_lid = result.lid.tiles[color] - state.lid.tiles[color]
    places_left = len(FLOOR_COSTS) - sum(after.floor.tiles) - after.floor.has_marker
    return (
        min(on_line, on_floor, in_lid) >= 0
        and on_line + on_floor + in_lid == taken
        and (
            line == FLOOR or (after.lines[line].color == color and (on_line == taken or is_full(after, line)))
        )
        and (in_lid == 0 or places_left <= 0)
        and (on_floor == 0 or places_left >= 0)
    )


def only_the_movers_line_and_floor_change(state: State, color: Color, line: Line, result: State) -> bool:
    def is_kept(player: int) -> bool:
        before, after, is_mover = state.boards[player], result.boards[player], player == state.turn
        return (
            (after.wall, after.score) == (before.wall, before.score)
            and all(after.lines[row] == before.lines[row] or (is_mover and row == line) for row in ROWS)
            and all(
                after.floor.tiles[c] == before.floor.tiles[c] or (is_mover and c == color) for c in COLORS
            )
        )

    return (
        all(map(is_kept, PLAYERS))
        and all(result.lid.tiles[each] == state.lid.tiles[each] for each in COLORS if each != color)
        and (result.bag, result.starter) == (state.bag, state.starter)
        and result.phase in (Phase.OFFER, Phase.TILING)
    )


def full_lines_go_to_the_wall(state: State, result: State) -> bool:
    return all(
        after.wall == wall_after(before, WIDTH - 1)
        and all(
            after.lines[row] == (EMPTY_LINE if is_full(before, row) else before.lines[row]) for row in ROWS
        )
        for before, after in zip(state.boards, result.boards, strict=True)
    )


def the_rest_goes_to_the_lid(state: State, result: State) -> bool:
    def spare(color: Color) -> int:
        return sum(
            board.floor.tiles[color]
            + sum(row for row in ROWS if is_full(board, row) and board.lines[row].color == color)
            for board in state.boards
        )

    return result.bag == state.bag and all(
        result.lid.tiles[color] == state.lid.tiles[color] + spare(color) for color in COLORS
    )


def the_markers_holder_starts(state: State, result: State) -> bool:
    holder = next((player for player in PLAYERS if state.boards[player].floor.has_marker), state.starter)
    return result.turn == result.starter == holder and result.center.has_marker


def the_game_ends_when_due(result: State) -> bool:
    is_due = has_a_complete_row(result) or not can_deal(result)
    return result.phase is (Phase.OVER if is_due else Phase.DEALING)
