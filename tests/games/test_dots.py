import random
from xml.etree import ElementTree

import pytest

import ruleproof
from tests.conftest import run

DOUBLE_BOX = "1,1-2,1 2,1-3,1 1,2-2,2 3,2-2,2 1,1-1,2 3,1-3,2 2,2-2,1"
SMALL = ("--set", "width=3", "--set", "height=2")


@pytest.mark.parametrize(
    ("width", "height", "states"), [(2, 2, 16), (3, 2, 143), (3, 3, 5559), (4, 3, 211397), (5, 3, 7991889)]
)
def test_each_board_has_its_known_number_of_states(width, height, states):
    found = run("dots::game", "check", {"width": width, "height": height})
    assert [(each.states, each.backend) for each in found.machines] == [(states, "native")]
    assert {row.verdict for row in found.results} == {"proved"}


@pytest.mark.parametrize(
    ("fault", "moves"),
    [
        ("a_player_can_own_only_one_box", 7),
        ("a_reversed_line_is_drawn_again", 2),
        ("a_reversed_line_closes_no_box", 4),
    ],
)
def test_each_faulty_machine_has_its_shortest_trace_drawn(fault, moves):
    example = run(f"dots::{fault}", "check").only().counterexample
    assert len(example.trace) == moves and "•" in example.drawings["state"]


def test_one_line_takes_two_boxes_and_ends_the_game(cli):
    shown = cli("show", "dots", *SMALL, "--moves", DOUBLE_BOX, "--format", "json").json
    assert (shown["over"], shown["winners"], shown["scores"], shown["legal_moves"]) == (
        True,
        ["p1"],
        {"p1": 2, "p2": 0},
        [],
    )
    assert cli("show", "dots", *SMALL, "--position", shown["position"], "--format", "json").json == shown
    assert "│ 1 │ 1 │" in cli("show", "dots", *SMALL, "--moves", DOUBLE_BOX).stdout


def test_perft_counts_the_orders_of_drawing_lines(cli):
    assert cli("perft", "dots", "--depth", 3, "--format", "json").json == {"nodes": 24 * 23 * 22}
    assert cli("perft", "dots", *SMALL, "--depth", 8).stdout == "0\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ("--moves", "1,1-2,1 2,1-1,1"),
            'move 2: 2,1-1,1 is illegal: it breaks the rule "a line is drawn only once"',
        ),
        (("--moves", "1,1-2,2"), "neighboring dots"),
        (("--moves", "4,4-5,4"), "off the board"),
        (("--moves", "e2e4"), "x,y-x,y"),
        ((*SMALL, "--moves", DOUBLE_BOX + " 1,1-2,1"), "the game is over"),
        (("--position", "p1 1,1=p2"), "an owner exactly when it is closed"),
        (("--position", "p1 9,9=p2"), "a box is on the board"),
        (("--position", ""), "the player to move"),
        (("--set", "width=1"), "at least 2 dots"),
        (("--set", "height=1000000"), "a height of at most 20"),
    ],
)
def test_what_the_rules_forbid_is_refused_by_name(cli, arguments, message):
    done = cli("show", "dots", *arguments)
    assert done.returncode == 2 and message in done.stderr


def test_every_position_of_a_game_reads_back_and_draws():
    dots = ruleproof.load("dots")
    state = dots.START
    for count, line in enumerate(random.Random(1).sample(dots.LINES, len(dots.LINES)), 1):
        state = dots.draw(state, line)
        assert dots.read_position(dots.write_position(state)) == state
        shapes = [each.tag.rpartition("}")[2] for each in ElementTree.fromstring(dots.draw_svg(state))]
        assert (shapes.count("line"), shapes.count("use")) == (count, len(state.owners))
