import pytest

from ruleproof.play import search
from ruleproof.play.match import Match
from tests.games.tables import choice


@pytest.fixture(autouse=True)
def with_a_short_search(monkeypatch):
    monkeypatch.setattr(search, "POSITIONS", 10_000)


def test_first_takes_the_first_of_the_listed_moves():
    assert (choice("chess", "first", None), choice("checkers", "first", None)) == ("a2a3", "10-14")


@pytest.mark.parametrize("seed", range(3))
def test_greedy_takes_the_guarded_rook_and_search_does_not(seed):
    position = "k7/8/2p5/3r3p/8/8/8/K2Q4 w"
    assert choice("chess", "greedy", position, seed) == "d1d5"
    assert choice("chess", "search", position, seed) != "d1d5"


@pytest.mark.parametrize("seed", range(3))
def test_search_mates_in_two(seed):
    assert choice("chess", "search", "kbK5/pp6/1P6/8/8/8/8/R7 w", seed) == "a1a6"


def test_search_knows_that_a_move_need_not_pass_the_turn():
    position = "p1 1,1-2,1 1,1-1,2 1,2-2,2 2,1-3,1 2,2-3,2"
    assert choice("dots", "search", position, width=3, height=2) == "2,1-2,2"


@pytest.mark.parametrize(
    ("game", "strong", "position"),
    [
        ("checkers", "hard", None),
        ("chess", "search", "r3k2r/3ppp2/8/8/8/8/3PPP2/R3K2R w KQkq - 0 1"),
        ("dots", "greedy", None),
    ],
)
def test_a_strategy_beats_random_from_either_seat(game, strong, position):
    series = Match(game, {}, [strong, "random"], position, 0)
    assert [series.winner(number) for number in range(2)] == [0, 0]
