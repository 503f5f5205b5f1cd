"""Azul: the model plays by the spec's rules, from every valid state, and whatever is drawn."""

from icontract import require

from model.azul import drawing, notation, players, rules
from model.azul.boards import points
from model.azul.rules import deal, take, takes, tile_walls
from ruleproof import Action, Game, eventually, refuted, theorem
from spec.azul.parts import COLORS, EMPTY_FLOOR, ROWS, Color, Row, Wall
from spec.azul.scoring import complete_rows, final_score, floor_cost, tile_points, wall_points
from spec.azul.table import (
    FLOOR,
    PLAYERS,
    SOURCES,
    START,
    Line,
    Phase,
    Player,
    Source,
    State,
    has_every_tile,
    may_take,
    supply,
)

TABLES = [{"players": 2}, {"players": 4}]


def can_step(state: State, source: Source, color: Color, line: Line) -> bool:
    if state.phase is Phase.DEALING:
        return supply(state)[color] > 0
    return state.phase is Phase.TILING or may_take(state, source, color, line)


def step(state: State, source: Source, color: Color, line: Line) -> State:
    """Whichever operation the phase calls for, with those of the arguments that it has."""
    if state.phase is Phase.DEALING:
        return deal(state, color)
    return tile_walls(state) if state.phase is Phase.TILING else take(state, source, color, line)


@theorem(at=TABLES, split="state.phase")
@require(can_step)
@require(has_every_tile)
def tiles_are_conserved(state: State, source: Source, color: Color, line: Line) -> bool:
    return has_every_tile(step(state, source, color, line))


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


@theorem(at=TABLES, split="state.phase")
@require(can_step)
def scores_are_never_negative(state: State, source: Source, color: Color, line: Line) -> bool:
    return all(board.score >= 0 for board in step(state, source, color, line).boards)


@theorem(at=TABLES, split="row")
@require(lambda wall, row, color: color in wall.rows[row])
def a_tile_scores_as_defined(wall: Wall, row: Row, color: Color) -> bool:
    return points(wall.rows, row, color) == tile_points(wall, row, color)


@theorem(at=TABLES, split="player")
@require(lambda state: state.phase is Phase.TILING)
def tiling_empties_the_floor_and_scores_the_round(state: State, player: Player) -> bool:
    """The score changes by the wall's points less the floor's cost, and stops at 0."""
    before, after = state.boards[player], tile_walls(state).boards[player]
    change = wall_points(before) - floor_cost(before.floor)
    return after.floor == EMPTY_FLOOR and after.score == max(0, before.score + change)


@theorem(at=TABLES)
def a_move_is_offered_exactly_when_it_is_legal(
    state: State, source: Source, color: Color, line: Line
) -> bool:
    return ((source, color, line) in takes(state)) == may_take(state, source, color, line)


@theorem(at=TABLES)
@require(lambda state: state.phase is not Phase.OVER)
def the_player_to_move_always_has_a_move(state: State) -> bool:
    """And in the phases where no player chooses, the game goes on by itself."""
    if state.phase is Phase.OFFER:
        return bool(takes(state))
    return any(can_step(state, SOURCES[0], color, FLOOR) for color in COLORS)


def is_over(state: State) -> bool:
    return state.phase is Phase.OVER


@theorem(at=TABLES[:1])
def the_best_score_wins_and_then_the_most_rows(state: State, player: Player) -> bool:
    result = rules.outcome(state)
    if result is None or not is_over(state):
        return result is None and not is_over(state)
    scores = [final_score(board) for board in state.boards]
    rows = [complete_rows(board.wall) for board in state.boards]
    is_beaten = any(
        scores[other] > scores[player] or (scores[other] == scores[player] and rows[other] > rows[player])
        for other in PLAYERS
    )
    is_by_a_row = result.reason == "a wall row is complete"
    return (rules.NAMES[player] in result.winners) != is_beaten and is_by_a_row == (sum(rows) > 0)


@theorem(at=TABLES[:1], split="state.phase")
def chance_draws_each_tile_alike(state: State, color: Color) -> bool:
    """A color weighs as much as it has tiles, and the walls are tiled for certain."""
    weights = rules.chance(state)
    tiles = supply(state)[color] if state.phase is Phase.DEALING else 0
    return weights.get(Action(deal, (color,))) == (tiles or None) and weights.get(Action(tile_walls)) == (
        1 if state.phase is Phase.TILING else None
    )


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
    sizes=[{"players": count} for count in (2, 3, 4)],
)
