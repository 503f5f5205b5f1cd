"""A series of games between computers. Each game depends only on the seed and its number."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ruleproof.play.history import History
from ruleproof.play.parallel import in_parallel
from ruleproof.play.referee import Listener, Referee, seats_for
from ruleproof.play.table import Table

_WORTH_PARALLELIZING = 4.0
"""The seconds of play that pay for starting more processes."""


@dataclass(frozen=True)
class Match:
    game: str
    constants: dict[str, object]
    players: Sequence[str]
    position: str | None
    seed: int

    def winner(self, number: int, listeners: Sequence[Listener] = ()) -> int | None:
        """Plays one game, and returns the winner's index in `players`. A shared win counts as a draw."""
        table = Table(self.game, self.constants)
        seats = seats_for(table, self.players)
        order = [(number + at) % len(seats) for at in range(len(seats))]
        history = History(table, table.position(self.position), f"{self.seed} {number}")
        outcome = Referee(history, [seats[at] for at in order], listeners).run()
        winners = [at for at, name in zip(order, table.game.players, strict=True) if name in outcome.winners]
        return winners[0] if len(winners) == 1 else None

    def winners(self, games: int, jobs: int, listeners: Sequence[Listener]) -> Iterator[int | None]:
        """A user's own strategy or view may remember earlier games, so it stays in this process."""
        started = time.monotonic()
        yield self.winner(0, listeners)
        is_long = (time.monotonic() - started) * (games - 1) > _WORTH_PARALLELIZING
        if jobs == 1 or games < 3 or listeners or any(":" in name for name in self.players) or not is_long:
            yield from (self.winner(number, listeners) for number in range(1, games))
            return
        yield from in_parallel(self.game, self.winner, range(1, games), jobs)
