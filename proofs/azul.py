"""Azul: the model plays by the spec's rules, from every valid state, and whatever is drawn."""

from dataclasses import replace

from icontract import require

from model.azul import drawing, notation, players, rules
from model.azul.boards import bonus, points, tiled
from model.azul.rules import deal, take, takes, tile_walls
from ruleproof import Action, Game, Outcome, eventually, implies, refuted, theorem
from spec.azul import effects
from spec.azul.parts import (
    COLORS,
    EMPTY_BOARD,
    EMPTY_FLOOR,
    PLAYER_COUNT,
    ROWS,
    Board,
    Color,
    Floor,
    Lid,
    Row,
    Wall,
)
from spec.azul.result import has_a_complete_row, has_won, is_over, score_of
from spec.azul.scoring import final_score, floor_cost, tile_points, wall_points
from spec.azul.table import (
    FLOOR,
    LINES,
    PLAYERS,
    SOURCES,
    START,
    Line,
    Phase,
    Player,
    Source,
    State,
    count_of,
    has_every_tile,
    may_take,
    supply,
)

TABLES = [{"players": count} for count in (2, 3, 4)]
SEATS = dict(zip(("p1", "p2", "p3", "p4"), PLAYERS, strict=False))


def can_step(state: State, source: Source, color: Color, line: Line) -> bool:
    if state.phase is Phase.DEALING:
        return supply(state)[color] > 0
    return state.phase is Phase.TILING or may_take(state, source, color, line)


def step(state: State, source: Source, color: Color, line: Line) -> State:
    """Whichever operation the phase calls for, with those of the arguments that it has."""
    if state.phase is Phase.DEALING:
        return deal(state, color)
    return tile_walls(state) if state.phase is Phase.TILING else take(state, source, color, line)


@theorem(at=TABLES)
def the_table_is_set_as_the_rules_say(player: Player, color: Color) -> bool:
    """With every tile, and not one more."""
    one_more = replace(START, lid=Lid(tuple(int(each == color) for each in COLORS)))
    return (
        len(START.factories) == {2: 5, 3: 7, 4: 9}[PLAYER_COUNT]
        and list(LINES) == [*ROWS, FLOOR]
        and START.turn == START.starter == START.boards[player].score == 0
        and has_every_tile(START)
        and not has_every_tile(one_more)
    )


@theorem(at=TABLES, split="state.phase")
@require(can_step)
def tiles_are_conserved(state: State, source: Source, color: Color, line: Line) -> bool:
    """No operation changes a count, so there are 20 of each color throughout."""
    after = step(state, source, color, line)
    return all(count_of(after, each) == count_of(state, each) for each in COLORS)


@theorem(at=TABLES, split="state.phase")
@require(can_step)
def no_line_holds_a_color_that_its_wall_row_has(
    state: State, source: Source, color: Color, line: Line
) -> bool:
    boards = step(state, source, color, line).boards
    return not any(board.lines[row].color in board.wall.rows[row] for board in boards for row in ROWS)


@theorem(at=TABLES, split="state.phase")
@require(can_step)
def the_wall_only_grows(state: State, source: Source, color: Color, line: Line) -> bool:
    boards = zip(state.boards, step(state, source, color, line).boards, strict=True)
    return all(before.wall.rows[row] <= after.wall.rows[row] for before, after in boards for row in ROWS)


@theorem(at=TABLES, split="row")
@require(lambda wall, row, color: color in wall.rows[row])
def a_tile_scores_as_defined(wall: Wall, row: Row, color: Color) -> bool:
    return points(wall.rows, row, color) == tile_points(wall, row, color)


@theorem(at=TABLES[:1])
def a_floor_costs_as_defined(floor: Floor) -> bool:
    """To a player who has the points to pay for it."""
    board = replace(EMPTY_BOARD, floor=floor, score=100)
    return board.score - tiled(board)[0].score == floor_cost(floor)


@theorem(at=TABLES, split="state.phase")
@require(lambda state: state.phase is Phase.TILING)
def tiling_empties_the_floor_and_scores_the_round(state: State, player: Player) -> bool:
    """The score changes by the wall's points less the floor's cost, and stops at 0."""
    return all(
        after.floor == EMPTY_FLOOR
        and after.score == max(0, before.score + wall_points(before) - floor_cost(before.floor))
        for seat, before, after in zip(PLAYERS, state.boards, tile_walls(state).boards, strict=True)
        if seat == player
    )


@theorem(at=TABLES)
def a_move_is_offered_exactly_when_it_is_legal(
    state: State, source: Source, color: Color, line: Line
) -> bool:
    move = source, color, line
    return (move in takes(state)) == (Action(take, move) in rules.moves(state)) == may_take(state, *move)


@theorem(at=TABLES)
def dealing_and_tiling_are_offered_exactly_when_due(state: State, color: Color) -> bool:
    offered, may_deal = rules.moves(state), state.phase is Phase.DEALING and supply(state)[color] > 0
    return (Action(deal, (color,)) in offered) == may_deal and (Action(tile_walls) in offered) == (
        state.phase is Phase.TILING
    )


@theorem(at=TABLES)
@require(lambda state: state.phase is not Phase.OVER)
def the_player_to_move_always_has_a_move(state: State) -> bool:
    """And in the phases where no player chooses, the game goes on by itself."""
    if state.phase is Phase.OFFER:
        return bool(takes(state))
    return any(can_step(state, SOURCES[0], color, FLOOR) for color in COLORS)


@theorem(at=TABLES)
def the_bonuses_are_as_defined(board: Board) -> bool:
    """2 for a row, 7 for a column and 10 for a color."""
    return board.score + bonus(board.wall) == final_score(board)


@theorem(at=TABLES)
def scores_are_never_negative(state: State) -> bool:
    """The score that a player is shown is the spec's, with the bonuses just when the game is over."""
    shown = rules.scores(state)
    return shown == {name: score_of(state, seat) for name, seat in SEATS.items()} and min(shown.values()) >= 0


@theorem(at=TABLES)
def the_best_score_wins_and_then_the_most_rows(state: State) -> bool:
    winners = tuple(name for name, seat in SEATS.items() if has_won(state, seat))
    reason = "a wall row is complete" if has_a_complete_row(state) else "no tile can be dealt"
    return rules.outcome(state) == (Outcome(winners, reason) if winners else None) and bool(
        winners
    ) == is_over(state)


@theorem(at=TABLES)
def chance_draws_each_tile_alike(state: State, color: Color) -> bool:
    """A color weighs as much as it has tiles, and the walls are tiled for certain."""
    weights = rules.chance(state)
    tiles = supply(state)[color] if state.phase is Phase.DEALING else 0
    return weights.get(Action(deal, (color,))) == (tiles or None) and weights.get(Action(tile_walls)) == (
        1 if state.phase is Phase.TILING else None
    )


# A postcondition that said too little would hold too. These show that the spec allows one result only.


@theorem(at=TABLES[:1])
@require(lambda state, color: state.phase is Phase.DEALING and supply(state)[color] > 0)
def a_deal_has_one_result(state: State, color: Color, result: State) -> bool:
    is_allowed = (
        effects.one_tile_is_drawn(state, color, result)
        and effects.the_next_factory_is_filled(state, color, result)
        and effects.only_the_supply_and_the_factories_change(state, result)
    )
    return implies(is_allowed, result == deal(state, color))


@theorem(at=TABLES[:1], split="state.turn", slow=True)
@require(may_take)
def a_move_has_one_result(state: State, source: Source, color: Color, line: Line, result: State) -> bool:
    is_allowed = (
        effects.the_color_leaves_the_source(state, source, color, result)
        and effects.the_marker_goes_to_the_first_at_the_center(state, source, result)
        and effects.the_tiles_fill_line_floor_and_lid(state, source, color, line, result)
        and effects.only_the_movers_line_and_floor_change(state, color, line, result)
    )
    after = take(state, source, color, line)
    return implies(is_allowed and result.turn == after.turn, result == after)


def without_floors_and_scores(state: State) -> tuple[object, ...]:
    boards = tuple((board.lines, board.wall) for board in state.boards)
    return state.bag, state.lid, state.center.has_marker, boards, state.phase, state.turn, state.starter


@theorem(at=TABLES[:1])
@require(lambda state, result: state.phase is Phase.TILING and result.factories == state.factories)
def tiling_has_one_result(state: State, result: State) -> bool:
    """The floors and the scores have a theorem of their own."""
    is_allowed = (
        effects.full_lines_go_to_the_wall(state, result)
        and effects.the_rest_goes_to_the_lid(state, result)
        and effects.the_markers_holder_starts(state, result)
        and effects.the_game_ends_when_due(result)
    )
    after = tile_walls(state)
    return implies(is_allowed, without_floors_and_scores(result) == without_floors_and_scores(after))


game = Game(
    initial=START,
    operations=[deal, take, tile_walls],
    invariants=[has_every_tile],
    # Azul need not end, however fair the draws are: everyone can keep dropping tiles.
    properties=[refuted(eventually(is_over))],
    strongly_fair=[deal],
    at=[{"colors": 2, "tiles": 3}],
    players=rules.NAMES,
    to_move=lambda state: rules.NAMES[state.turn],
    outcome=rules.outcome,
    moves=rules.moves,
    chance=rules.chance,
    scores=rules.scores,
    estimate=rules.scores_if_the_round_ended,
    strategies={"columns": players.columns},
    read_move=notation.read_move,
    write_move=notation.write_move,
    read_position=notation.read_position,
    write_position=notation.write_position,
    draw_text=drawing.draw_text,
    draw_svg=drawing.draw_svg,
    picks=notation.picks,
    sizes=TABLES,
    announce=notation.announce,
)
