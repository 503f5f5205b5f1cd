"""A game so far: its states, and the moves between them, those of chance included."""

from __future__ import annotations

from random import Random
from typing import Any

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Outcome
from ruleproof.play.table import Table

LONGEST_GAME = 100_000


class History:
    def __init__(self, table: Table, start: Any, seed: str = "0") -> None:
        self.table, self.seed = table, seed
        self.states = [start]
        self.actions: list[Action] = []
        self.resigned: str | None = None
        """The player who has given up. A further move, or one taken back, withdraws that."""

    @property
    def state(self) -> Any:
        return self.states[-1]

    @property
    def outcome(self) -> Outcome | None:
        game = self.table.game
        if (outcome := game.outcome(self.state)) is not None or self.resigned is None:
            return outcome
        others = tuple(each for each in game.players if each != self.resigned)
        return Outcome(others, f"{self.resigned} resigned")

    @property
    def moves(self) -> list[str]:
        return list(map(self.table.game.write_move, self.states, self.actions))

    @property
    def chosen_moves(self) -> list[str]:
        """The moves that players made, without those of chance."""
        pairs = zip(self.states, self.moves, strict=False)
        return [move for state, move in pairs if not self.table.chances(state)]

    def push(self, action: Action) -> None:
        if len(self.actions) >= LONGEST_GAME:
            raise RuleproofError(f"the game has not ended after {LONGEST_GAME:,} moves")
        self.states.append(self.table.after(self.state, action))
        self.actions.append(action)
        self.resigned = None

    def draw(self) -> Action | None:
        """What chance does next. The seed and the game so far decide it, so undoing gains nothing."""
        state, write = self.state, self.table.game.write_position
        return self.table.draw(state, lambda: Random(f"{self.seed} {len(self.actions)} {write(state)}"))

    def rewind(self, length: int) -> None:
        """Keep only so many moves."""
        del self.states[length + 1 :], self.actions[length:]
        self.resigned = None
