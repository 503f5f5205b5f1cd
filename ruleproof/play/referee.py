"""Runs a game between its players, and announces what happens to whoever listens."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Outcome
from ruleproof.play.history import STAND_IN, History
from ruleproof.play.strategies import Strategy, Turn, strategy
from ruleproof.play.table import Table

PASS = "pass"


@dataclass(frozen=True)
class Event:
    kind: Literal["start", "turn", "move", "pass", "chance", "score", "undo", "resign", "end"]
    state: Any
    """The state after the event."""
    player: str | None = None
    move: str | None = None
    scores: Mapping[str, int] | None = None
    outcome: Outcome | None = None
    news: str | None = None
    """What the game announces about this move."""


Listener = Callable[[Event], object]


@dataclass(frozen=True)
class Seat:
    name: str
    strategy: Strategy

    def choice(self, turn: Turn) -> Action:
        if (action := self.strategy(turn)) is None:
            hint = f"chain it with one that always does, as in {self.name}+random"
            raise RuleproofError(f"the strategy {self.name} declined to choose; {hint}")
        return action


def moves_on_offer(table: Table, state: Any) -> dict[str, Action]:
    """Lists the moves in a game that is not over, and refuses a deadlock."""
    if not (moves := table.moves_by_text(state)):
        player = table.game.to_move(state)
        raise RuleproofError(f"{player} has no move, and the game is not over; `check` finds such deadlocks")
    return moves


def seats_for(table: Table, names: Sequence[str], human: Strategy | None = None) -> list[Seat]:
    players = table.game.players
    if len(names) != len(players):
        raise RuleproofError(
            f"this game takes {len(players)} players ({', '.join(players)}), not {len(names)}"
        )
    return [Seat(name, strategy(table, name, human)) for name in names]


class Resignation(Exception):
    """A person's strategy raises this to resign."""


class TakeBack(Exception):
    """A person's strategy raises this to undo their last move."""


class Referee:
    def __init__(self, history: History, seats: Sequence[Seat], listeners: Sequence[Listener] = ()) -> None:
        self.history, self.table, self.game = history, history.table, history.table.game
        self.seats = dict(zip(self.game.players, seats, strict=True))
        self.listeners = listeners
        self._random = {player: Random(f"{history.seed} {player}") for player in self.game.players}

    def _announce(self, kind: Any, **details: Any) -> None:
        for listener in self.listeners:
            listener(Event(kind, self.table.claim.private(self.history.state), **details))

    def run(self) -> Outcome:
        self._announce("start")
        while (outcome := self.history.outcome) is None:
            if (drawn := self.history.draw()) is not None:
                self._make(None, drawn)
            else:
                self._turn(self.game.to_move(self.history.state))
        self._announce("end", outcome=outcome, scores=self.table.scores(self.history.state))
        return outcome

    def _turn(self, player: str) -> None:
        state, seat = self.history.state, self.seats[player]
        if player in self.history.resigned:
            seat = Seat(STAND_IN, strategy(self.table, STAND_IN))
        moves = moves_on_offer(self.table, state)
        self._announce("turn", player=player)
        try:
            action = seat.choice(Turn(self.table, state, moves, self._random[player]))
        except Resignation:
            self.history.resign(player)
            if not self.history.is_given_up:
                self._announce("resign", player=player)
        except TakeBack:
            self._take_back(player)
        else:
            self._make(player, action)

    def _make(self, player: str | None, action: Action) -> None:
        before = self.history.state
        text = self.game.write_move(before, action)
        self.history.push(action)
        kind = "chance" if player is None else "pass" if text == PASS else "move"
        self._announce(kind, player=player, move=text, news=self.table.news(before, action))
        if (scores := self.table.scores(self.history.state)) != self.table.scores(before):
            self._announce("score", player=player, scores=scores)

    def _take_back(self, player: str) -> None:
        """Rewinds the game to the player's last turn, if there was one."""
        turns = [
            at
            for at, state in enumerate(self.history.states[:-1])
            if self.game.to_move(state) == player and not self.table.chances(state)
        ]
        if turns:
            self.history.rewind(turns[-1])
            self._announce("undo", player=player)
