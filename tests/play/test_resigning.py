"""With more than two players, a game outlives a resignation."""

import pytest

from ruleproof.play.console import Console
from ruleproof.play.history import History
from ruleproof.play.referee import Referee, Resignation, Seat
from ruleproof.play.replaying import moves_to_replay
from ruleproof.play.strategies import strategy
from ruleproof.play.transcripts import opened, save
from tests.games.tables import table


@pytest.fixture(scope="module")
def azul():
    return table("azul", players=3)


def gives_up(turn):
    raise Resignation


def played(azul, *strategies):
    history, said = History(azul, azul.position(None)), []
    seats = [Seat("any", strategy(azul, each) if isinstance(each, str) else each) for each in strategies]
    Referee(history, seats, [Console(str, said.append)]).run()
    return history, said


def test_the_others_play_to_the_end_and_a_file_keeps_who_resigned_when(azul, tmp_path):
    history, said = played(azul, "greedy", gives_up, "first")
    assert (history.outcome.winners, history.outcome.reason) == (("p1",), "a wall row is complete")
    assert sum(line.startswith("p2 resigns") for line in said) == 1
    assert sum("round is over" in line for line in said) == history.moves.count("tile") >= 5
    save(history, ["greedy", "human", "first"], tmp_path / "g.json")
    assert opened(azul, None, "", tmp_path / "g.json", None)[0].resigned == {"p2": 29}
    again = opened(azul, None, " ".join(moves_to_replay(history)), None, None)[0]
    assert (again.resigned, again.moves) == ({"p2": 29}, history.moves)


def test_a_leader_who_has_resigned_leaves_the_win_to_the_next_and_not_to_the_last(azul):
    history, _ = played(azul, "greedy", "random", "greedy")
    scores = azul.scores(history.state)
    last, second, leader = sorted(scores, key=scores.get)
    history.resign(leader)
    assert history.outcome.winners == (second,) and scores[second] > scores[last]


def test_the_last_one_left_wins(azul):
    outcome = played(azul, gives_up, gives_up, "first")[0].outcome
    assert (outcome.winners, outcome.reason) == (("p3",), "p1 and p2 resigned")
