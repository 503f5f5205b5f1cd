"""Alpha-beta search with iterative deepening, for two players and no chance.

It stops after a fixed amount of work, so a seeded game repeats. Only where that work would keep a person
waiting, on a huge board or a slow machine, does the clock stop it first.
"""

from __future__ import annotations

import math
from typing import Any

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.language.games import Action
from ruleproof.play.table import WIN, Table

SECONDS = 1.7
_NODES = 4000
_MOVES_A_NODE = 8
"""Listing so many moves counts as one more position."""

_DEEPEST = 64


class _Search:
    def __init__(self, table: Table, state: Any) -> None:
        self.table, self.player = table, table.game.to_move(state)
        self.draw = -WIN / 2 if table.lead(state, self.player) >= 0 else 0
        """A player who is not behind plays on, however the score looks at the horizon."""
        self.nodes, self.deadline = _NODES, Deadline(SECONDS)
        self.is_exact = True
        """Every line so far has been followed to the end of the game."""
        self.killers: dict[int, Action] = {}
        """The move that last caused a cutoff at each ply. It often does so again."""

    def value(self, state: Any, depth: int, ply: int, alpha: float, beta: float) -> float:
        """Returns the value for the searching player. It is not negated, as a move need not pass the turn."""
        table = self.table
        self.nodes -= 1
        if self.nodes < 0:
            raise OutOfTime
        self.deadline.check()
        outcome = table.game.outcome(state)
        if outcome is not None or depth == 0:
            self.is_exact &= outcome is not None
            is_drawn = outcome is not None and len(outcome.winners) != 1
            return self.draw if is_drawn else table.utility(state, self.player, outcome, ply)
        actions = table.enabled(state)
        self.nodes -= len(actions) // _MOVES_A_NODE
        if (killer := self.killers.get(ply)) in actions:
            actions.insert(0, actions.pop(actions.index(killer)))
        is_own = table.game.to_move(state) == self.player
        for action in actions:
            found = self.value(table.after(state, action), depth - 1, ply + 1, alpha, beta)
            alpha, beta = (max(alpha, found), beta) if is_own else (alpha, min(beta, found))
            if alpha >= beta:
                self.killers[ply] = action
                break
        return (alpha if is_own else beta) if actions else table.utility(state, self.player, None, ply)


def best_move(table: Table, state: Any, actions: list[Action]) -> Action:
    """A tie goes to the earliest move in `actions`."""
    search, ranked = _Search(table, state), list(actions)
    try:
        for depth in range(_DEEPEST if len(ranked) > 1 else 0):
            best, search.is_exact = -math.inf, True
            for at, action in enumerate(list(ranked)):
                if (found := search.value(table.after(state, action), depth, 1, best, math.inf)) > best:
                    # The last round's best goes first, so what beats it is better even if time runs out now.
                    best = found
                    ranked.insert(0, ranked.pop(at))
            if search.is_exact:
                break
    except OutOfTime:
        pass
    return ranked[0]
