import math
import random
from functools import cache

import pytest

from ruleproof.budget import Budget
from ruleproof.declarations.sources import Place
from ruleproof.engines.explore import graph, search
from ruleproof.engines.resources import Resources
from ruleproof.play.solving import solve
from ruleproof.play.state_graph import request_for, sequences
from ruleproof.symbolic.state.events import UnmodelledPath
from tests.games.tables import table


@pytest.fixture(autouse=True)
def without_playing_out(monkeypatch):
    monkeypatch.setattr("ruleproof.play.lookahead.BEFORE_COMPILING", 0)


def solution(game, position=None, depth=None, **constants):
    opened = table(game, **constants)
    state = opened.position(position)
    found = solve(opened, state, depth, None, Resources(threads=2))
    return found.value, sorted(opened.game.write_move(state, each) for each in found.best_moves)


@pytest.mark.parametrize(("width", "height", "margin"), [(2, 2, -1), (3, 2, 0), (3, 3, 2), (4, 3, -2)])
def test_dots_has_its_known_margins(monkeypatch, width, height, margin):
    monkeypatch.setattr(graph, "_MOST_HELD", 20_000)
    monkeypatch.delattr(search, "InterpretedSearch")
    assert solution("dots", width=width, height=height)[0] == margin


def test_a_short_game_is_played_out_to_the_same_answer(monkeypatch):
    from_the_graph = solution("dots", width=3, height=2)
    monkeypatch.setattr("ruleproof.play.lookahead.BEFORE_COMPILING", 600)
    monkeypatch.delattr("ruleproof.play.solving.solved")
    assert solution("dots", width=3, height=2) == from_the_graph


def test_the_graph_and_looking_ahead_agree_on_reversi():
    small = {"shape": "square", "size": 4}
    assert (
        solution("reversi", **small)
        == solution("reversi", depth=20, **small)
        == (-8, ["a2", "b1", "c4", "d3"])
    )


@pytest.mark.parametrize(
    ("game", "position", "depth", "found"),
    [
        ("chess", "kbK5/pp6/1P6/8/8/8/8/R7 w", 3, (1, ["a1a6"])),
        ("chess", "kbK5/pp6/1P6/8/8/8/8/R7 w", 2, (None, [])),
        ("chess", "kbK5/pp6/1P6/8/8/8/8/R7 w", None, (1, ["a1a6"])),
        ("chess", "k7/8/1K6/8/8/8/8/7R b", 2, (-1, ["a8b8"])),
        ("chess", "k6R/8/1K6/8/8/8/8/8 b", 0, (-1, [])),
        ("chess", "k7/1R6/8/8/8/8/8/7K b", 1, (0, ["a8b7"])),
        ("checkers", "W:W11:B7", 1, (1, ["11x2"])),
    ],
)
def test_mate_in_so_many_moves_of_either_side(game, position, depth, found):
    assert solution(game, position, depth) == found


MAZE = """
NEXT, ENDS = {table}, {ends}
def go(at: Digit, way: bool) -> Digit: return NEXT[at][way]
game = Game(
    initial=0, operations=[go], players=["a", "b"], to_move=lambda at: "a" if at % 2 == 0 else "b",
    outcome=lambda at: None if at < 6 else Outcome((), "out"),
    scores=lambda at: {{"a": ENDS[at], "b": 0}},
    read_move=lambda at, text: Action(go, (text == "1",)),
    write_move=lambda at, move: str(int(move.arguments[0])),
    read_position=int, write_position=str, draw_text=str)
"""


@pytest.mark.parametrize("seed", range(20))
def test_a_game_with_cycles_is_worth_nothing_if_it_never_ends(write, monkeypatch, seed):
    chance = random.Random(seed)
    following = tuple((chance.randrange(1, 7), chance.randrange(10)) for _ in range(10))
    ends = tuple(chance.randint(-3, 3) for _ in range(10))

    @cache
    def value(at, left):
        if at >= 6 or not left:
            return ends[at] if at >= 6 else 0
        return (min if at % 2 else max)(value(each, left - 1) for each in following[at])

    if seed % 4 == 0:
        monkeypatch.setattr(search, "natively", lambda *_: UnmodelledPath("switched off", Place("", 0)))
    best = [str(way) for way in (0, 1) if value(following[0][way], 40) == value(0, 40)]
    assert solution(str(write(MAZE.format(table=following, ends=ends)))) == (value(0, 40), best)


@pytest.mark.parametrize(
    ("game", "constants", "depth", "count"),
    [
        ("dots", {"width": 4, "height": 3}, 17, math.factorial(17)),
        ("dots", {"width": 3, "height": 2}, 8, 0),
        ("dots", {"width": 6, "height": 6}, 3, 60 * 59 * 58),
        ("reversi", {}, 6, 8388),
    ],
)
def test_the_compiled_machine_counts_sequences(game, constants, depth, count):
    opened = table(game, **constants)
    assert sequences(request_for(opened.claim, opened.position(None), Budget(), Resources()), depth) == count


def test_a_count_may_outgrow_a_word(write):
    opened = table(str(write(MAZE.format(table=((1, 0),) * 10, ends=(0,) * 10))))
    assert sequences(request_for(opened.claim, 0, Budget(), Resources()), 150) == 2**150


def test_the_command_says_what_it_cannot_solve(cli):
    small = ("--set", "width=3", "--set", "height=3", "--format", "json")
    assert cli("solve", "dots", *small).json["value"] == 2
    done = cli("solve", "dots", "--max-memory", "4M", "--format", "json")
    assert (done.returncode, done.json["value"]) == (3, None) and "out of memory" in done.json["reason"]
    assert "chance" in cli("solve", "azul").stderr


def test_a_huge_margin_is_found_by_looking_ahead(write):
    assert solution(str(write(MAZE.format(table=((6, 6),) * 10, ends=(2**40,) * 10))))[0] == 2**40
