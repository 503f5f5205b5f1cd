"""python -m benchmarks.playing [GAMES] [GAME…]: `search` against plain alpha-beta over 4,000 positions.

That rival is the `search` of release a117bed without its clock. It is compiled too, which changes none of its
moves and saves most of the time.
"""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from ruleproof.engines.explore.concrete.scratch import Numbering, briefly, cells, number_in
from ruleproof.language.games import Action
from ruleproof.play.compiling import Rules, compiled
from ruleproof.play.history import History
from ruleproof.play.referee import Referee, Seat
from ruleproof.play.strategies import Turn, strategy
from ruleproof.play.table import Table

_POSITIONS, _MOVES_A_POSITION, _DEEPEST = 4000, 8, 64
_POINT, _WIN, _BEYOND = 1000, 10**12, 10**15
_SPENT, _HORIZONS = range(2)


class _Search(NamedTuple):
    player: str
    draw: int
    counts: list[int]
    killers: list[int]
    numbering: Numbering


def plain_alpha_beta(rules: Rules) -> Callable[[Any, tuple[Action, ...]], int]:
    """For a game with an estimate and no scores."""
    game, enabled, after = rules
    outcome, to_move, estimate = game.outcome, game.to_move, game.estimate
    assert estimate is not None and game.scores is None

    def lead(state: Any, player: str) -> int:
        points = estimate(state)
        return _POINT * (2 * points[player] - sum(points.values()))

    def value(search: _Search, before: Any, move: Action, depth: int, ply: int, low: int, high: int) -> int:
        state = after(before, move)
        search.counts[_SPENT] += 1
        if search.counts[_SPENT] > _POSITIONS:
            search.counts[_HORIZONS] = -1
            return 0
        if (result := outcome(state)) is not None:
            if len(result.winners) != 1:
                return search.draw
            return _WIN - ply if search.player in result.winners else ply - _WIN
        if depth == 0:
            search.counts[_HORIZONS] += 1
            return lead(state, search.player)
        actions = [(number_in(search.numbering, each), each) for each in enabled(state)]
        search.counts[_SPENT] += len(actions) // _MOVES_A_POSITION
        is_own = to_move(state) == search.player
        for number, action in sorted(actions, key=lambda each: each[0] != search.killers[ply]):
            found = briefly(value, search, state, action, depth - 1, ply + 1, low, high)
            if search.counts[_HORIZONS] < 0:
                break
            low, high = (max(low, found), high) if is_own else (low, min(high, found))
            if low >= high:
                search.killers[ply] = number
                break
        return low if is_own else high

    def choose(state: Any, actions: tuple[Action, ...]) -> int:
        player, ranked = to_move(state), list(range(len(actions)))
        draw = -_WIN // 2 if lead(state, player) >= 0 else 0
        search = _Search(player, draw, cells(2), cells(_DEEPEST + 1), Numbering(10_000))
        for depth in range(_DEEPEST if len(ranked) > 1 else 0):
            best, search.counts[_HORIZONS] = -_BEYOND, 0
            for rank, at in enumerate(list(ranked)):
                found = briefly(value, search, state, actions[at], depth, 1, best, _BEYOND)
                if search.counts[_HORIZONS] < 0:
                    return ranked[0]
                if found > best:
                    best = found
                    ranked.insert(0, ranked.pop(rank))
            if search.counts[_HORIZONS] == 0:
                break
        return ranked[0]

    return choose


def _rival(turn: Turn) -> Action:
    actions = turn.shuffled()
    at: int = compiled(turn.table, plain_alpha_beta)(turn.state, tuple(actions))
    return actions[at]


def series(name: str, games: int) -> None:
    """The seats and the seeds are those of `ruleproof match`."""
    table, tally, plies, started = Table(name, {}), Counter[str](), 0, time.process_time()
    seats = [Seat("search", strategy(table, "search")), Seat("rival", _rival)]
    for number in range(games):
        history = History(table, table.position(None), f"0 {number}")
        result = Referee(history, seats[::-1] if number % 2 else seats).run()
        is_won = table.game.players[number % 2] in result.winners
        tally["won" if is_won else "lost" if result.winners else "drawn"] += 1
        plies += len(history.states) - 1
    counts = ", ".join(f"{tally[each]} {each}" for each in ("won", "drawn", "lost"))
    print(f"{name:<10}{counts}; {plies:,} moves in {time.process_time() - started:.0f} s", flush=True)


def main(games: str = "20", *names: str) -> None:
    for name in names or ("chess", "checkers"):
        series(name, int(games))


if __name__ == "__main__":
    main(*sys.argv[1:])
