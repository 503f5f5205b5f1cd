"""Counting and searching in compiled code, and in CPython where that gives up."""

import os
import random
import subprocess
import sys

import pytest

from ruleproof.engines.resources import Resources
from ruleproof.play import perft, search
from ruleproof.play.compiling import Rules, compiled
from ruleproof.play.strategies import Turn, strategy
from tests.conftest import ROOT
from tests.games.tables import choice, random_game, table

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PILE = """
@require(lambda left, take: take <= left)
def remove(left: int, take: Literal[1, 2, 3]) -> int: return {rest}
game = Game(
    initial=20, operations=[remove], players=["a", "b"], to_move=lambda left: "ab"[left % 2],
    outcome=lambda left: Outcome(("a",), "none is left") if left == 0 else None,
    read_move=lambda left, text: Action(remove, (int(text),)),
    write_move=lambda left, move: str(move.arguments[0]),
    read_position=int, write_position=str, draw_text=str)
"""


@pytest.mark.parametrize(
    ("game", "position", "depth", "count"),
    [
        ("chess", None, 4, 197_281),
        ("chess", KIWIPETE, 3, 97_862),
        ("chess", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 4, 43_238),
        ("checkers", None, 7, 179_740),
    ],
)
def test_compiled_code_counts_the_published_figures(game, position, depth, count):
    opened = table(game)
    assert compiled(opened, perft.counter)(opened.position(position), depth) == count


@pytest.mark.parametrize(
    "rest",
    [
        "left - take",
        "left - take if left != 11 else (left - take << 70) >> 70",
        "left - take if left != 11 else int(str(left - take))",
    ],
)
def test_a_state_at_which_the_code_gives_up_is_counted_in_cpython(write, rest):
    opened = table(str(write(PILE.format(rest=rest))))
    assert perft.natively(opened, 14, 7) == opened.perft(14, 7) == 1290


def test_an_error_in_compiled_code_is_raised_by_cpython(write):
    opened = table(str(write(PILE.format(rest="left - take + 0 // (left - 11)"))))
    with pytest.raises(ZeroDivisionError):
        perft.natively(opened, 14, 5)


def test_a_game_that_is_not_compiled_is_told_why(write, monkeypatch, capsys):
    monkeypatch.setattr(perft, "_WORTH_COMPILING", -1)
    opened = table(str(write(PILE.format(rest="int(left - take / 1)"))))
    assert perft.perft(opened, "4", 2, Resources()) == 6
    turn = Turn(opened, 3, opened.moves_by_text(3), random.Random(0))
    assert strategy(opened, "search")(turn) in turn.moves.values()
    notes = capsys.readouterr().err.splitlines()
    assert len(notes) == 2 and all("sample.py:12: `take / 1` is not compiled" in each for each in notes)


@pytest.mark.parametrize(("game", "constants"), [("checkers", {}), ("dots", {"width": 3, "height": 3})])
def test_the_search_is_the_same_compiled_and_in_cpython(game, constants):
    opened = table(game, **constants)
    interpreted = search.searcher(Rules(opened.game, opened.enabled, opened.after))
    for state, _ in list(random_game(opened, 0))[2:-1:9][:3]:
        given = state, tuple(opened.enabled(state)), 1500
        assert compiled(opened, search.searcher)(*given) == interpreted(*given)


def test_the_compiled_search_depends_on_neither_the_clock_nor_the_process(monkeypatch):
    script = (
        "from ruleproof.play import search; from tests.games.tables import choice\n"
        "search.POSITIONS, search.SECONDS = 20_000, 0\n"
        "print([choice('checkers', 'search', None, seed) for seed in range(6)])"
    )
    command = [sys.executable, "-c", script]
    other = subprocess.check_output(command, cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": "5"}, text=True)
    monkeypatch.setattr(search, "POSITIONS", 20_000)
    assert other == f"{[choice('checkers', 'search', None, seed) for seed in range(6)]}\n"
