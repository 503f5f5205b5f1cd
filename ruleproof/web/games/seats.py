"""Who sits where at a game, and what each browser may therefore do."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field

from ruleproof.language.errors import RuleproofError
from ruleproof.play.strategies import HUMAN
from ruleproof.web.messages import Json

GUEST = "guest"
"""A person who is yet to join by a link."""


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
        """The player's name in a saved game."""
        return self.strategy or self.name or HUMAN


@dataclass
class Seating:
    host: str
    """The key of the browser that opened the game."""
    seats: list[Seat]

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

    def admit(self, key: str, invitation: str | None) -> bool:
        shown = (invitation or "").encode(errors="replace")
        for seat in self.seats:
            if seat.strategy is None and secrets.compare_digest(seat.invitation.encode(), shown):
                if seat.holder != key:
                    seat.give(key)
                return True
        return False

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
                "invitation": seat.invitation
                if seat.strategy is None and key == (seat.holder or self.host)
                else None,
            }
            for seat in self.seats
        ]
