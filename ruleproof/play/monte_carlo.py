"""Monte Carlo tree search, for games with chance or with other than two players.

Each player steers toward their own reward. A position is judged by the game's estimate, or by a random game
where it has none. The moves that look best are tried first, and more of them as a node is visited more
(progressive widening), since a hundred moves a turn would otherwise use up the work at the first level.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.language.games import Action
from ruleproof.play.search import SECONDS
from ruleproof.play.table import Table

_POSITIONS = 1500
_POSITIONS_WITHOUT_AN_ESTIMATE = 20_000
_LONGEST_PLAYOUT = 300
_EXPLORATION = 0.15
_EXPLORATION_WITHOUT_AN_ESTIMATE = 0.7

Rewards = dict[str, float]
"""Each player's reward is between 0 and 1."""


@dataclass
class _Node:
    state: Any
    action: Action | None
    totals: Rewards
    visits: int = 1
    choices: list[_Node] | None = None
    """The children, once they are listed, with the best for the player to move first."""
    draws: dict[tuple[Action, ...], _Node] = field(default_factory=dict)
    """The children after chance has moved, by its moves up to a player's next turn."""

    def mean(self, player: str) -> float:
        return self.totals[player] / self.visits


class _Search:
    def __init__(self, table: Table, random: Random) -> None:
        self.table, self.game, self.random = table, table.game, random
        self.has_estimate = bool(self.game.heuristic or self.game.estimate or self.game.scores)
        self.work = _POSITIONS if self.has_estimate else _POSITIONS_WITHOUT_AN_ESTIMATE
        self.deadline = Deadline(SECONDS)
        self.scale = 1.0
        """The lead that counts as halfway to a win."""

    def _after(self, state: Any, action: Action) -> Any:
        self.work -= 1
        self.deadline.check()
        return self.table.after(state, action)

    def _drawn(self, state: Any) -> Action | None:
        return self.table.draw(state, lambda: self.random)

    def _rewards(self, state: Any) -> Rewards:
        players, outcome = self.game.players, self.game.outcome(state)
        for _ in range(0 if self.has_estimate else _LONGEST_PLAYOUT):
            if outcome is not None or not (actions := self.table.enabled(state)):
                break
            state = self._after(state, self._drawn(state) or self.random.choice(actions))
            outcome = self.game.outcome(state)
        if outcome is not None:
            winners = outcome.winners or players
            return {player: (player in winners) / len(winners) for player in players}
        leads = self.table.leads(state, uses_heuristic=True)
        return {player: 0.5 + lead / (abs(lead) + self.scale) / 2 for player, lead in leads.items()}

    def listed(self, state: Any, actions: Sequence[Action]) -> list[_Node]:
        player, states = self.game.to_move(state), (self._after(state, action) for action in actions)
        nodes = [
            _Node(each, action, self._rewards(each)) for each, action in zip(states, actions, strict=True)
        ]
        return sorted(nodes, key=lambda node: -node.totals[player])

    def visit(self, node: _Node) -> Rewards:
        self.work -= 1
        if self.game.outcome(node.state) is not None:
            rewards = self._rewards(node.state)
        elif self.table.chances(node.state):
            rewards = self._by_chance(node)
        elif node.choices:
            rewards = self.visit(self._promising(node, node.choices))
        else:
            node.choices = self.listed(node.state, self.table.enabled(node.state))
            rewards = dict(node.choices[0].totals) if node.choices else self._rewards(node.state)
        node.visits += 1
        node.totals = {player: total + rewards[player] for player, total in node.totals.items()}
        return rewards

    def _by_chance(self, node: _Node) -> Rewards:
        state, drawn = node.state, []
        while (action := self._drawn(state)) is not None:
            state = self._after(state, action)
            drawn.append(action)
        if (known := node.draws.get(tuple(drawn))) is not None:
            return self.visit(known)
        node.draws[tuple(drawn)] = _Node(state, None, rewards := self._rewards(state))
        return rewards

    def _promising(self, node: _Node, choices: list[_Node]) -> _Node:
        player = self.game.to_move(node.state)
        tried = choices[: 2 + math.isqrt(node.visits)] if self.has_estimate else choices
        weight = _EXPLORATION if self.has_estimate else _EXPLORATION_WITHOUT_AN_ESTIMATE
        doubt = weight * math.sqrt(math.log(node.visits))
        return max(tried, key=lambda each: each.mean(player) + doubt / math.sqrt(each.visits))


def best_move(table: Table, state: Any, actions: list[Action], random: Random) -> Action:
    """Returns the most visited move. A tie goes to the earliest in `actions`."""
    search, player = _Search(table, random), table.game.to_move(state)
    root = _Node(state, None, dict.fromkeys(table.game.players, 0.0))
    leads = [table.lead(table.after(state, action), player, uses_heuristic=True) for action in actions]
    search.scale = max(search.scale, max(leads) - min(leads), abs(max(leads)))
    try:
        root.choices = search.listed(state, actions)
        while search.work > 0 and len(actions) > 1:
            search.visit(root)
    except OutOfTime:
        pass
    best = max(root.choices or [root], key=lambda node: (node.visits, node.mean(player)))
    return best.action or actions[leads.index(max(leads))]
