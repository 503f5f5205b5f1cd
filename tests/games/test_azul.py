from dataclasses import replace
from xml.etree import ElementTree

import pytest

import ruleproof
from ruleproof import RuleproofError
from ruleproof.play.match import Match
from tests.games.tables import choice, played_under_contracts, random_game, shown, table

BARE = "/".join(["....."] * 5)


def position(**parts):
    """For two players, with the bag holding whatever is not elsewhere. `p1_wall` is `p1.wall`."""
    fields = {"phase": "offer", "turn": "p1", "starter": "p1", "lid": "0,0,0,0,0"}
    fields |= {"factories": "-/-/-/-/-", "center": "1"}
    for name in ("p1", "p2"):
        fields |= {
            f"{name}.lines": "-/-/-/-/-",
            f"{name}.wall": BARE,
            f"{name}.floor": "-",
            f"{name}.score": 0,
        }
    fields |= {key.replace("_", "."): value for key, value in parts.items()}
    text = " ".join(f"{key}={value}" for key, value in fields.items())
    lid = map(int, fields["lid"].split(","))
    bag = ",".join(str(20 - text.count(letter) - count) for letter, count in zip("BYRKW", lid, strict=True))
    return f"{text} bag={bag}"


def fields_after(moves, **parts):
    return dict(word.split("=") for word in shown("azul", position(**parts), moves)["position"].split())


def test_the_rest_of_a_factory_goes_to_the_center_and_overflow_to_the_floor():
    after = fields_after("2:red:2", factories="-/RRRB/-/-/-")
    assert (after["center"], after["p1.lines"], after["p1.floor"]) == ("1B", "-/RR/-/-/-", "R")


def test_the_marker_takes_a_place_before_the_tiles_and_the_rest_goes_to_the_lid():
    after = fields_after("center:red:floor", center="1RRRB", p1_floor="WWWWW")
    assert (after["p1.floor"], after["lid"]) == ("1RWWWWW", "0,0,2,0,0")


@pytest.mark.parametrize(
    ("lines", "wall", "floor", "score"),
    [
        ("B/-/-/-/-", BARE, "-", 21),
        ("B/WW/-/-/-", BARE, "-", 23),
        ("-/BB/-/-/-", ".Y.../W.Y../.W.../...../.....", "-", 26),
        ("-/B/-/-/-", BARE, "RRR", 16),
        ("-/-/-/-/-", BARE, "RRRRRRR", 6),
    ],
)
def test_tiling_scores_runs_and_the_floor(lines, wall, floor, score):
    parts = {"p1_lines": lines, "p1_wall": wall, "p1_floor": floor, "p1_score": 20}
    after = fields_after("", phase="tiling", p2_floor="KK", **parts)
    assert (after["p1.score"], after["p2.score"], after["p1.floor"]) == (str(score), "0", "-")


def test_the_markers_holder_starts_or_else_the_same_player():
    assert fields_after("", phase="tiling", center="-", p2_floor="1")["turn"] == "p2"
    assert fields_after("", phase="tiling", starter="p2")["turn"] == "p2"


def test_the_lid_refills_the_bag_and_play_goes_on_with_what_there_is():
    assert fields_after("", phase="dealing", lid="20,20,20,20,18")["lid"] == "0,0,0,0,0"
    facts = shown("azul", tiles=2)
    assert " bag=0,0,0,0,0 " in facts["position"] and "/-/- center" in facts["position"]


def test_the_end_has_bonuses_and_a_tie_goes_to_complete_rows():
    wall = "BYRKW/WB.../K.B../R..B./Y...B"
    facts = shown("azul", position(phase="tiling", p1_wall=wall, p2_score=19))
    assert (facts["scores"], facts["winners"]) == ({"p1": 19, "p2": 19}, ["p1"])
    assert shown("azul", position(phase="tiling", p1_wall=wall, p2_wall=wall))["winners"] == ["p1", "p2"]


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ("2:red:1", "a color that is there"),
        ("1:red:1", "its wall row lacks"),
        ("1:red:2", "tiles of one color"),
        ("1:red:3", "a full pattern line"),
        ("6:red:4", "factory 1 to 5"),
        ("1:red:6", "line 1 to 5"),
        ("1:green:1", "the colors are"),
        ("deal:red", "at the start of a round"),
    ],
)
def test_an_illegal_move_names_its_rule(move, words):
    start = position(factories="RRBB/-/-/-/-", p1_lines="-/B/RRR/-/-", p1_wall="..R.." + BARE[5:])
    with pytest.raises(RuleproofError, match=words):
        shown("azul", start, move)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (position(center="1B").replace("center=1B", "center=1BB"), "20 tiles of each color, not 21 blue"),
        (position(factories="BBBBB/-/-/-/-"), "at most four"),
        (position(center="B"), "marker"),
        (position(center="1B", p1_lines="BB/-/-/-/-"), "at most k"),
        (position(center="1B", p1_lines="B/-/-/-/-", p1_wall="B" + BARE[1:]), "its wall row has"),
        (position(center="1B", p1_wall="R" + BARE[1:]), "row 1 of a wall"),
        (position(center="1B", p1_floor="RRRRRRRR"), "seven places"),
        (position(center="1B", p1_score=-1), "never below 0"),
        (position(center="1B", p1_wall="BYRKW" + BARE[5:]), "a wall row is completed"),
        (position(), "the offer lasts"),
    ],
)
def test_an_impossible_position_names_its_rule(text, words):
    with pytest.raises(RuleproofError, match=words):
        shown("azul", text)


@pytest.mark.parametrize("players", [1, 5])
def test_it_is_for_two_to_four(players):
    with pytest.raises(RuleproofError, match="2 to 4 players"):
        table("azul", players=players)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_position_of_a_game_is_written_read_back_and_drawn(players):
    game = table("azul", players=players)
    for state, _ in random_game(game, players):
        assert game.position(game.game.write_position(state)) == state
    assert f"p{players}: score" in "".join(ElementTree.fromstring(game.game.draw_svg(state)).itertext())


def test_greedy_scores_as_if_the_round_ended():
    start = position(factories="YYBK/WWWW/-/-/-", p1_wall="...../WB.../...../...../.....")
    assert choice("azul", "greedy", start) == "1:yellow:2"


@pytest.mark.parametrize("players", [2, 3])
def test_search_beats_random(players):
    assert (
        Match("azul", {"players": players}, ["search", *["random"] * (players - 1)], None, 0).winner(1) == 0
    )


def test_columns_completes_more_columns_than_greedy():
    count, totals = table("azul").spec.module("spec.azul.scoring").complete_columns, [0, 0]
    series = Match("azul", {}, ["columns", "greedy"], None, 0)
    for number in range(10):
        events = []
        series.winner(number, [events.append])
        for seat, board in enumerate(events[-1].state.boards):
            totals[(number + seat) % 2] += count(board.wall)
    assert totals[0] > totals[1]


@pytest.mark.parametrize("players", [2, 4])
def test_hypothesis_plays_whole_games_under_contracts_to_an_empty_bag_and_a_full_floor(players):
    game = ruleproof.load("azul", players=players).game
    states = [after for _, _, after in played_under_contracts(game, [game.initial], runs=2, steps=700)]
    assert any(not any(state.bag.tiles) for state in states)
    assert any(sum(board.floor.tiles) == 7 for state in states for board in state.boards)
    assert any(map(game.outcome, states))


def test_a_full_wall_has_every_bonus_and_the_third_player_can_win():
    spec = table("azul", players=3).spec
    parts, rules, layout = map(spec.module, ("spec.azul.parts", "model.azul.rules", "spec.azul.table"))
    full = replace(parts.EMPTY_BOARD, wall=parts.Wall((frozenset(range(5)),) * 5))
    boards = replace(parts.EMPTY_BOARD, score=95), parts.EMPTY_BOARD, full
    state = replace(layout.START, boards=boards, phase=layout.Phase.OVER)
    assert (rules.scores(state), rules.outcome(state).winners) == ({"p1": 95, "p2": 0, "p3": 95}, ("p3",))
