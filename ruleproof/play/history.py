"""A game so far: its states, and the moves between them, those of chance included."""

from __future__ import annotations

from random import Random
from typing import Any

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Outcome
from ruleproof.play.lineups import Occupant
from ruleproof.play.table import Table

LONGEST_GAME = 100_000
STAND_IN = "random"
"""This strategy takes the turns of a player who has resigned, since a game's rules skip nobody."""


class History:
    def __init__(self, table: Table, start: Any, seed: str = "0") -> None:
        self.table, self.seed = table, seed
        self.states = [start]
        self.actions: list[Action] = []
        self.resigned: dict[str, int] = {}
        """The players who have given up, in order, each with the count of the moves until then."""
        self.lineup: list[Occupant | None] = []
        """Who sat where, if the game is from a file."""
        self.has_seats = False
        """Whether that file says which of them are people, as a record from elsewhere does not."""

    @property
    def state(self) -> Any:
        return self.states[-1]

    @property
    def is_given_up(self) -> bool:
        """No opponent is left. A further move, or one taken back, withdraws the last resignation."""
        return len(self.resigned) >= max(1, len(self.table.game.players) - 1)

    @property
    def outcome(self) -> Outcome | None:
        """Whoever has resigned cannot win, and leaves that place to the best score among the others."""
        outcome = self.table.game.outcome(self.state)
        if not self.resigned:
            return outcome
        others = tuple(each for each in self.table.game.players if each not in self.resigned)
        if outcome is None:
            return Outcome(others, f"{' and '.join(self.resigned)} resigned") if self.is_given_up else None
        winners = tuple(each for each in outcome.winners if each in others)
        if outcome.winners and not winners and (scores := self.table.scores(self.state)):
            winners = tuple(each for each in others if all(scores[each] >= scores[it] for it in others))
        return Outcome(winners, outcome.reason)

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
        self._go_on()

    def resign(self, player: str) -> None:
        self.resigned.setdefault(player, len(self.actions))

    def _go_on(self) -> None:
        if self.resigned and self.is_given_up:
            self.resigned.popitem()

    def draw(self) -> Action | None:
        """What chance does next. The seed and the game so far decide it, so undoing gains nothing."""
        state, write = self.state, self.table.game.write_position
        return self.table.draw(state, lambda: Random(f"{self.seed} {len(self.actions)} {write(state)}"))

    def rewind(self, length: int) -> None:
        """Keep only so many moves."""
        del self.states[length + 1 :], self.actions[length:]
        self._go_on()
        self.resigned = {player: min(at, length) for player, at in self.resigned.items()}
