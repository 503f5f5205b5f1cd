"""What can be forced within so many moves, by alpha-beta in CPython.

It searches twice: with an unfinished game counted as the worst result, and as the best. The value is known
where the two agree.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.language.games import Action
from ruleproof.play.table import Table
from ruleproof.symbolic.obligations.state_keys import state_key

_MOST_REMEMBERED = 500_000
Margin = Callable[[Any], int | None]


@dataclass
class _Lookahead:
    table: Table
    player: str
    margin: Margin
    horizon: float
    deadline: Deadline
    bounds: dict[object, tuple[float, float]] = field(default_factory=dict)
    killers: dict[int, Action] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sign = 1 if self.player == self.table.game.players[0] else -1

    def value(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        """Returns the value of the state, clamped between `alpha` and `beta`."""
        self.deadline.check()
        if (final := self.margin(state)) is not None or depth == 0:
            return min(max(alpha, self.horizon if final is None else self.sign * final), beta)
        if depth == 1:
            return self._best(state, depth, alpha, beta)
        low, high = self.bounds.get(key := (state_key(state), depth), (-math.inf, math.inf))
        if low >= beta or high <= alpha or low == high:
            return min(max(alpha, low), beta)
        found = self._best(state, depth, alpha, beta)
        if len(self.bounds) >= _MOST_REMEMBERED:
            self.bounds.clear()
        self.bounds[key] = found if found > alpha else low, found if found < beta else high
        return found

    def _best(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        actions, is_own = self.table.enabled(state), self.table.game.to_move(state) == self.player
        if (killer := self.killers.get(depth)) in actions:
            actions.insert(0, actions.pop(actions.index(killer)))
        for action in actions:
            found = self.value(self.table.after(state, action), depth - 1, alpha, beta)
            alpha, beta = (found, beta) if is_own else (alpha, found)
            if alpha >= beta:
                self.killers[depth] = action
                break
        return (alpha if is_own else beta) if actions else min(max(alpha, 0), beta)


def played_out(
    table: Table, state: Any, depth: int, margin: Margin, deadline: Deadline
) -> tuple[int, list[Action]] | None:
    """Works like `forced`, but gives a result only if the value of every move is known within the depth."""
    low, high = (_values(table, state, depth, margin, deadline, side) for side in (-1, 1))
    return _best(table, state, low) if low and low == high else None


def forced(
    table: Table, state: Any, depth: int, margin: Margin, deadline: Deadline
) -> tuple[int, list[Action]] | None:
    """The value for the player to move in an unfinished game, and the moves that force it."""
    if not (low := _values(table, state, depth, margin, deadline, -1)):
        return None
    is_known = max(low) == _most(table) or max(low) == max(_values(table, state, depth, margin, deadline, 1))
    return _best(table, state, low) if is_known else None


def _most(table: Table) -> float:
    return math.inf if table.game.scores else 1


def _values(
    table: Table, state: Any, depth: int, margin: Margin, deadline: Deadline, side: int
) -> list[float]:
    """Returns each move's value. An unfinished game counts as the worst result (side -1) or the best (1)."""
    most = _most(table)
    search = _Lookahead(table, table.game.to_move(state), margin, side * most, deadline)
    actions = table.enabled(state) if depth else []
    return [search.value(table.after(state, action), depth - 1, -most, most) for action in actions]


def _best(table: Table, state: Any, values: list[float]) -> tuple[int, list[Action]]:
    pairs = zip(table.enabled(state), values, strict=True)
    return int(max(values)), [action for action, value in pairs if value == max(values)]
