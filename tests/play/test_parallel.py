from collections import Counter
from functools import partial

import pytest

from ruleproof import RuleproofError
from ruleproof.play.match import Match
from ruleproof.play.parallel import in_parallel


def test_workers_play_the_same_games_as_this_process():
    series = Match("dots", {"width": 3, "height": 3}, ["random", "random"], None, 0)
    winners = Counter(in_parallel("dots", series.winner, range(12), 2))
    assert winners == Counter(map(series.winner, range(12))) and len(winners) > 1


def test_an_exception_in_a_worker_is_blamed_on_the_game():
    with pytest.raises(RuleproofError, match=r"nim: the game's own code failed: ZeroDivisionError"):
        list(in_parallel("nim", partial(divmod, 1), range(2), 2))
