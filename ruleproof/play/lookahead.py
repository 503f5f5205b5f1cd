"""What can be forced within so many moves, by alpha-beta.

It searches twice: with an unfinished game counted as the worst result, and as the best. The value is known
where the two agree.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.engines.explore.concrete.scratch import NotCompiled, Numbering, briefly, cells, number_in
from ruleproof.language.games import Action
from ruleproof.play.compiling import Rules, compiled, tell_once
from ruleproof.play.table import Table
from ruleproof.project.claims.standings import margin_in

BEFORE_COMPILING = 1.5
_MOST_REMEMBERED, _MOVES = 500_000, 4093
_HUGE = 1 << 60
"""It stands for infinity in compiled code, which gives up at a margin that is as large."""

Forced = tuple[int, list[Action]]


class _Search(NamedTuple):
    player: str
    horizon: float
    """What an unfinished game counts as."""
    most: float
    positions: Numbering
    bounds: list[float]
    """Three cells for a position and a depth: its number, and the least and the most that it is worth."""
    moves: Numbering
    merits: list[int]
    """By the number of a move: how much it has cut off so far."""


def valuer(rules: Rules, check: Callable[[], None] = lambda: None) -> Callable[..., list[float]]:
    game, enabled, after = rules
    margin, to_move, first, has_scores = margin_in(game), game.to_move, game.players[0], bool(game.scores)

    def value(search: _Search, before: Any, move: Action, depth: int, alpha: float, beta: float) -> float:
        """The value of the state after a move, clamped between `alpha` and `beta`."""
        check()
        if (final := margin(state := after(before, move))) is not None:
            assert abs(final) < search.most or not has_scores
            return min(max(alpha, final if search.player == first else -final), beta)
        if depth == 0:
            return min(max(alpha, search.horizon), beta)
        if depth == 1:
            return best(search, state, depth, alpha, beta)
        number, bounds = number_in(search.positions, (state, depth)), search.bounds
        at = 3 * (number % (len(bounds) // 3))
        low, high = (bounds[at + 1], bounds[at + 2]) if bounds[at] == number else (-search.most, search.most)
        if low >= beta or high <= alpha or low == high:
            return min(max(alpha, low), beta)
        found = best(search, state, depth, alpha, beta)
        bounds[at], bounds[at + 1] = number, found if found > alpha else low
        bounds[at + 2] = found if found < beta else high
        return found

    def best(search: _Search, state: Any, depth: int, alpha: float, beta: float) -> float:
        actions, is_own = enabled(state), to_move(state) == search.player
        numbers = [number_in(search.moves, each) % _MOVES for each in actions]
        for at in sorted(range(len(actions)), key=lambda at: -search.merits[numbers[at]]):
            found = briefly(value, search, state, actions[at], depth - 1, alpha, beta)
            alpha, beta = (found, beta) if is_own else (alpha, found)
            if alpha >= beta:
                search.merits[numbers[at]] += depth * depth
                break
        return (alpha if is_own else beta) if actions else min(max(alpha, 0), beta)

    def values(state: Any, actions: tuple[Action, ...], depth: int, side: int, most: float) -> list[float]:
        """An unfinished game counts as the worst result (side -1) or the best (1)."""
        room = min(_MOST_REMEMBERED, 8 ** min(depth, 7))
        positions, moves = Numbering(room), Numbering(_MOVES)
        search = _Search(to_move(state), side * most, most, positions, cells(3 * room), moves, cells(_MOVES))
        return [briefly(value, search, state, each, depth - 1, -most, most) for each in actions]

    return values


class Lookahead:
    """From one unfinished game. The answers are exact, so the clock may decide when to compile."""

    def __init__(self, table: Table, state: Any) -> None:
        self._table, self._state, self._actions = table, state, tuple(table.enabled(state))
        self._most = math.inf if table.game.scores else 1
        self._before_compiling: Deadline | None = None

    def played_out(self, depth: int, deadline: Deadline) -> Forced | None:
        """Works like `forced` in CPython, but gives a result only if the value of every move is known."""
        deadline = deadline.within(BEFORE_COMPILING)
        low, high = (self._interpreted(depth, side, deadline) for side in (-1, 1))
        return self._best(low) if low and low == high else None

    def forced(self, depth: int, deadline: Deadline) -> Forced | None:
        """The value for the player to move, and the moves that force it."""
        if depth == 0 or not (low := self._values(depth, -1, deadline)):
            return None
        is_known = max(low) == self._most or max(low) == max(self._values(depth, 1, deadline))
        return self._best(low) if is_known else None

    def _values(self, depth: int, side: int, deadline: Deadline) -> list[float]:
        self._before_compiling = self._before_compiling or deadline.within(BEFORE_COMPILING)
        with contextlib.suppress(OutOfTime):
            return self._interpreted(depth, side, self._before_compiling)
        deadline.check()
        try:
            run = compiled(self._table, valuer)
            found = run(
                self._state, self._actions, depth, side, min(self._most, _HUGE), seconds=deadline.left
            )
        except NotCompiled as problem:
            deadline.check()
            tell_once(f"the moves are not compiled: {problem}")
            self._before_compiling = deadline
            return self._interpreted(depth, side, deadline)
        return [math.copysign(math.inf, each) if abs(each) == _HUGE else each for each in found]

    def _interpreted(self, depth: int, side: int, deadline: Deadline) -> list[float]:
        table = self._table
        deadline.check()
        values = valuer(Rules(table.game, table.enabled, table.after), deadline.check)
        return values(self._state, self._actions, depth, side, self._most)

    def _best(self, values: list[float]) -> Forced:
        pairs = zip(self._actions, values, strict=True)
        return int(max(values)), [action for action, value in pairs if value == max(values)]
