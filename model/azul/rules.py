"""The three operations of a round, and the result of the game."""

from collections.abc import Sequence
from dataclasses import replace

from icontract import ensure, require

from model.azul.boards import bonus, full_rows, laid, tiled, together, with_marker, with_more
from ruleproof import Action, Outcome, contract
from spec.azul import effects
from spec.azul.parts import (
    COLORS,
    EMPTY_FACTORY,
    NO_TILES,
    PLAYER_COUNT,
    ROWS,
    Bag,
    Board,
    Center,
    Color,
    Factory,
    Lid,
    Tiles,
)
from spec.azul.table import (
    CENTER,
    FLOOR,
    PLAYERS,
    Line,
    Phase,
    Source,
    State,
    has_room,
    is_new_to_the_row,
    matches_the_line,
    supply,
    tiles_at,
)

NAMES = tuple(f"p{player + 1}" for player in PLAYERS)
_A_FACTORY = 4


def _refilled(state: State) -> tuple[Tiles, Tiles]:
    """The bag and the lid, when a tile is about to be drawn."""
    bag, lid = state.bag.tiles, state.lid.tiles
    return (lid, bag) if bag == NO_TILES else (bag, lid)


@require(lambda state, color: supply(state)[color] > 0, "a tile is drawn from the bag, or else from the lid")
@require(lambda state: state.phase is Phase.DEALING, "tiles are dealt at the start of a round")
@ensure(
    effects.one_tile_is_drawn, "one tile of that color leaves the bag, which the lid refills if it is empty"
)
@ensure(effects.the_next_factory_is_filled, "it goes to the first factory that has room")
@ensure(effects.only_the_supply_and_the_factories_change, "the center, the boards and the turn stay")
def deal(state: State, color: Color) -> State:
    bag, lid = _refilled(state)
    bag, factories, is_placed = with_more(bag, color, -1), [], False
    for factory in state.factories:
        gets_it = not is_placed and sum(factory.tiles) < _A_FACTORY
        factories.append(Factory(with_more(factory.tiles, color, 1)) if gets_it else factory)
        is_placed = is_placed or gets_it
    goes_on = any(bag + lid) and any(sum(factory.tiles) < _A_FACTORY for factory in factories)
    phase = Phase.DEALING if goes_on else Phase.OFFER
    return replace(state, bag=Bag(bag), lid=Lid(lid), factories=tuple(factories), phase=phase)


@contract(split="state.turn")
@require(
    lambda state, line: has_room(state.boards[state.turn], line), "a full pattern line takes no more tiles"
)
@require(
    lambda state, color, line: is_new_to_the_row(state.boards[state.turn], color, line),
    "a pattern line takes only a color that its wall row lacks",
)
@require(
    lambda state, color, line: matches_the_line(state.boards[state.turn], color, line),
    "a pattern line holds tiles of one color",
)
@require(
    lambda state, source, color: tiles_at(state, source)[color] > 0, "a player takes a color that is there"
)
@require(lambda state: state.phase is Phase.OFFER, "tiles are taken during the offer")
@ensure(
    effects.the_color_leaves_the_source, "all of that color is taken, and a factory's rest goes to the center"
)
@ensure(
    effects.the_marker_goes_to_the_first_at_the_center, "the first to take from the center takes the marker"
)
@ensure(
    effects.the_tiles_fill_line_floor_and_lid,
    "the tiles fill the line, then the floor, and the rest go to the lid",
)
@ensure(
    effects.only_the_movers_line_and_floor_change, "the walls, the scores, the bag and the other boards stay"
)
@ensure(lambda state, result: result.turn == (state.turn + 1) % PLAYER_COUNT, "the turn passes on")
def take(state: State, source: Source, color: Color, line: Line) -> State:
    factories, boards, center = list(state.factories), list(state.boards), state.center
    board = boards[state.turn]
    if source == CENTER:
        count, pool = center.tiles[color], center.tiles
        if center.has_marker:
            board = replace(board, floor=with_marker(board.floor))
    else:
        count, pool = factories[source].tiles[color], together(center.tiles, factories[source].tiles)
        factories[source] = EMPTY_FACTORY
    center = Center(with_more(pool, color, -count), center.has_marker and source != CENTER)
    boards[state.turn], spilled = laid(board, color, count, line)
    goes_on = any(center.tiles) or any(factory != EMPTY_FACTORY for factory in factories)
    return replace(
        state,
        lid=Lid(with_more(state.lid.tiles, color, spilled)),
        factories=tuple(factories),
        center=center,
        boards=tuple(boards),
        phase=Phase.OFFER if goes_on else Phase.TILING,
        turn=0 if state.turn == PLAYER_COUNT - 1 else state.turn + 1,
    )


@require(lambda state: state.phase is Phase.TILING, "the walls are tiled once all tiles are taken")
@ensure(effects.full_lines_go_to_the_wall, "each full line gives the wall one tile, and the other lines stay")
@ensure(
    effects.the_rest_goes_to_the_lid,
    "the rest of those lines and the floors go to the lid, and the bag stays",
)
@ensure(effects.the_markers_holder_starts, "the marker's holder starts, or else the same player as before")
@ensure(effects.the_game_ends_when_due, "the game ends with a complete row, or when no tile can be dealt")
def tile_walls(state: State) -> State:
    boards, lid, starter = [], state.lid.tiles, state.starter
    for player, board in enumerate(state.boards):
        after, spare = tiled(board)
        boards.append(after)
        lid, starter = together(lid, spare), player if board.floor.has_marker else starter
    is_last = any(full_rows(board.wall) for board in boards)
    phase = Phase.OVER if is_last or not any(state.bag.tiles + lid) else Phase.DEALING
    return State(
        state.bag, Lid(lid), state.factories, Center(NO_TILES, True), tuple(boards), phase, starter, starter
    )


def takes(state: State) -> tuple[tuple[Source, Color, Line], ...]:
    """The moves of the player whose turn it is."""
    board = state.boards[state.turn]
    targets = [
        [
            row
            for row in ROWS
            if (board.lines[row].color == color and board.lines[row].count <= row)
            or (board.lines[row].color is None and color not in board.wall.rows[row])
        ]
        for color in COLORS
    ]
    offers = (*(factory.tiles for factory in state.factories), state.center.tiles)
    return tuple(
        (source, color, line)
        for source, tiles in enumerate(offers)
        for color in COLORS
        if tiles[color] and state.phase is Phase.OFFER
        for line in (*targets[color], FLOOR)
    )


def chance(state: State) -> dict[Action, int]:
    """What no player chooses. Each tile in the bag is as likely as any other."""
    if state.phase is Phase.DEALING:
        bag, _ = _refilled(state)
        return {Action(deal, (color,)): count for color, count in enumerate(bag) if count}
    return {Action(tile_walls): 1} if state.phase is Phase.TILING else {}


def moves(state: State) -> list[Action]:
    return [Action(take, each) for each in takes(state)] if state.phase is Phase.OFFER else [*chance(state)]


def _scores(boards: Sequence[Board], is_over: bool) -> dict[str, int]:
    return {
        name: board.score + bonus(board.wall) if is_over else board.score
        for name, board in zip(NAMES, boards, strict=True)
    }


def scores(state: State) -> dict[str, int]:
    return _scores(state.boards, state.phase is Phase.OVER)


def scores_if_the_round_ended(state: State) -> dict[str, int]:
    """With the bonuses, if the game would end with it."""
    if state.phase is Phase.OVER:
        return scores(state)
    boards = [tiled(board)[0] for board in state.boards]
    return _scores(boards, any(full_rows(board.wall) for board in boards))


def outcome(state: State) -> Outcome | None:
    """Ties go to the most complete rows, and are then shared."""
    if state.phase is not Phase.OVER:
        return None
    ranks = [(board.score + bonus(board.wall), full_rows(board.wall)) for board in state.boards]
    best = max(ranks)
    winners = tuple(NAMES[player] for player in PLAYERS if ranks[player] == best)
    return Outcome(
        winners, "a wall row is complete" if any(rows for _, rows in ranks) else "no tile can be dealt"
    )
