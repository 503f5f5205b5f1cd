"""A game so far: its states, and the moves between them."""

from __future__ import annotations

from typing import Any

from ruleproof.language.games import Action
from ruleproof.play.table import Table


class History:
    def __init__(self, table: Table, start: Any) -> None:
        self.table = table
        self.states = [start]
        self.actions: list[Action] = []

    @property
    def state(self) -> Any:
        return self.states[-1]

    @property
    def moves(self) -> list[str]:
        return list(map(self.table.game.write_move, self.states, self.actions))

    def push(self, action: Action) -> None:
        self.states.append(self.table.after(self.state, action))
        self.actions.append(action)

    def rewind(self, length: int) -> None:
        """Keep only so many moves."""
        del self.states[length + 1 :], self.actions[length:]
