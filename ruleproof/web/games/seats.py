"""Who sits where at a game, and what each browser may therefore do."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field

from ruleproof.language.errors import RuleproofError
from ruleproof.play.lineups import GUEST, HUMAN, Occupant
from ruleproof.web.messages import Json


def secret() -> str:
    return secrets.token_urlsafe(12)


@dataclass
class Seat:
    player: str
    strategy: str | None = None
    """A person's seat has no strategy."""
    holder: str | None = None
    """The key of that person's browser."""
    name: str = ""
    has_hints: bool = False
    invitation: str = field(default_factory=secret)
    """The secret in the seat's link. Whoever shows it becomes the holder, and it works once."""

    def give(self, holder: str | None, strategy: str | None = None) -> None:
        """Earlier links to the seat stop working. Its name stays only if nobody has held it yet."""
        self.name = self.name if self.holder is None else ""
        self.holder, self.strategy, self.has_hints, self.invitation = holder, strategy, False, secret()

    @property
    def label(self) -> str:
        return self.strategy or self.name or HUMAN


@dataclass
class Seating:
    host: str
    """The key of the browser that opened the game."""
    seats: list[Seat]
    host_address: str | None = None
    """The address under which the host sees the server, if both are on one computer."""

    def of(self, player: str) -> Seat:
        for seat in self.seats:
            if seat.player == player:
                return seat
        raise RuleproofError(f"this game has no player {player[:40]}")

    def held_by(self, key: str) -> list[Seat]:
        return [seat for seat in self.seats if seat.holder == key]

    @property
    def holders(self) -> set[str]:
        return {seat.holder for seat in self.seats if seat.holder is not None}

    def own(self, key: str, player: str) -> Seat:
        if (seat := self.of(player)).holder != key:
            raise RuleproofError(f"only the holder of {player}'s seat can do that")
        return seat

    def require_host(self, key: str) -> None:
        if key != self.host:
            raise RuleproofError("only the browser that opened this game can do that")

    def invited_to(self, invitation: str | None) -> Seat | None:
        shown = (invitation or "").encode(errors="replace")
        people = (seat for seat in self.seats if seat.strategy is None)
        return next(
            (seat for seat in people if secrets.compare_digest(seat.invitation.encode(), shown)), None
        )

    def giver(self, seat: Seat) -> str:
        """The key of whoever may give the seat away, and so is shown its link."""
        return seat.holder or self.host

    def lineup(self, key: str) -> list[Occupant]:
        """As a browser saves it: the people at other browsers are its guests. A watcher has none."""
        is_in_it = key == self.host or key in self.holders
        return [
            Occupant(seat.strategy)
            if seat.strategy
            else Occupant(GUEST if is_in_it and seat.holder != key else HUMAN, seat.name)
            for seat in self.seats
        ]

    def seen_by(self, key: str, present: set[str]) -> list[Json]:
        """No key is shown, and a link only to whoever may give that seat away."""
        return [
            {
                "player": seat.player,
                "strategy": seat.strategy,
                "name": seat.name,
                "is_mine": seat.holder == key,
                "is_open": seat.strategy is None and seat.holder is None,
                "is_present": seat.strategy is not None or seat.holder in present,
                "has_hints": seat.holder == key and seat.has_hints,
                "invitation": seat.invitation if seat.strategy is None and key == self.giver(seat) else None,
            }
            for seat in self.seats
        ]
