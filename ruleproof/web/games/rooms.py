"""One open game: its record, the browsers that look at it, and its computers."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ruleproof.language.errors import RuleproofError
from ruleproof.play.history import STAND_IN
from ruleproof.web import limits
from ruleproof.web.catalog import Catalog, Entry
from ruleproof.web.games import rules
from ruleproof.web.games.rules import GameRecord, Viewpoint
from ruleproof.web.games.seats import Seat, Seating
from ruleproof.web.messages import Json
from ruleproof.web.workers import Lane, Workers

T = TypeVar("T")
_WORKERS_PER_STRATEGY = 8


@dataclass(frozen=True)
class Services:
    """The catalog and the workers, which all rooms share."""

    catalog: Catalog
    rule_workers: Workers
    strategy_workers: Workers

    async def ask(self, function: Callable[..., T], record: GameRecord, *arguments: Any) -> T:
        return await self.rule_workers.call(
            Lane(record.spec, "the game's own code"), function, record, *arguments
        )


@dataclass(eq=False)
class Visitor:
    key: str
    send: Callable[[Json], None]
    is_narrow: bool = False
    local_address: str | None = None
    """The address under which it sees the server, if both are on one computer."""
    viewer: str | None = None
    """The player whose side they have asked to see."""


class UndoRequest(NamedTuple):
    """A request to take a move back."""

    key: str
    player: str
    earlier: GameRecord
    waiting: set[str]
    """The keys that have yet to agree."""


@dataclass(eq=False)
class Room:
    services: Services
    entry: Entry
    cast: Json
    record: GameRecord
    seating: Seating
    pace: float
    """The seconds that a computer's move takes at least."""
    is_paused: bool = False
    trouble: str | None = None
    """Why a computer has not moved."""
    revision: int = 0
    """Rises with each change of the record, so that no move is made in a position it was not meant for."""
    sequel: str | None = None
    """The game that its players have started after this one."""
    visitors: list[Visitor] = field(default_factory=list)
    seen_at: float = field(default_factory=time.monotonic)
    snapshot: Json = field(default_factory=dict)
    _drawings: dict[Viewpoint, Json] = field(default_factory=dict)
    undo: UndoRequest | None = None
    _thinking: asyncio.Task[None] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_over(self) -> bool:
        return self.snapshot["facts"]["outcome"] is not None

    @property
    def mover(self) -> Seat:
        return self.seating.of(self.snapshot["facts"]["to_move"])

    @property
    def strategy(self) -> str | None:
        """The strategy that is to move, if no person is."""
        return STAND_IN if self.mover.player in dict(self.record.resigned) else self.mover.strategy

    @property
    def present(self) -> set[str]:
        return {visitor.key for visitor in self.visitors}

    def summary(self) -> Json:
        facts = {
            "title": self.entry.title,
            "moves": len(self.snapshot["facts"]["log"]),
            "is_over": self.is_over,
        }
        return {"id": self.record.id, **facts, "players": [seat.label for seat in self.seating.seats]}

    def viewpoint(self, visitor: Visitor) -> Viewpoint:
        held = self.seating.held_by(visitor.key)
        return Viewpoint(visitor.viewer or (held[0].player if len(held) == 1 else None), visitor.is_narrow)

    async def change(self, record: GameRecord, move: str | None = None) -> None:
        """Adopts the record, with the move made. If the rules refuse or fail, the room stays as it was."""
        viewpoints = list(dict.fromkeys(map(self.viewpoint, self.visitors)))
        snapshot = await self.services.ask(rules.snapshot, record, move, viewpoints)
        mover = snapshot["facts"]["to_move"]
        if snapshot["facts"]["outcome"] is None and mover not in self.cast["players"]:
            raise RuleproofError(f"the game's to_move gives {mover!r}, which is not among its players")
        self.snapshot, self._drawings = snapshot, dict(zip(viewpoints, snapshot["drawings"], strict=True))
        if (record := record._replace(moves=tuple(snapshot["moves"]))) != self.record:
            self.record, self.revision = record, self.revision + 1
            self.undo = self.trouble = None
            self.stop_thinking()

    def _view(self, visitor: Visitor, present: set[str]) -> Json:
        facts, viewpoint = self.snapshot["facts"], self.viewpoint(visitor)
        is_due = not self.is_over and self.mover.holder == visitor.key and self.strategy is None
        undo = self.undo
        return {
            "type": "view",
            **facts,
            **{
                name: getattr(self, name)
                for name in ("revision", "pace", "is_paused", "trouble", "cast", "sequel")
            },
            "game": self.entry.id,
            "length": len(self.record.moves),
            "drawing": self._drawings[viewpoint],
            "viewer": viewpoint.viewer,
            "hints": self.snapshot["hints"] if is_due and self.mover.has_hints else None,
            "seats": self.seating.seen_by(visitor.key, present),
            "is_host": visitor.key == self.seating.host,
            "undo": undo
            and {
                "player": undo.player,
                "is_asked": visitor.key in undo.waiting,
                "is_mine": visitor.key == undo.key,
            },
        }

    def _publish(self) -> None:
        present = self.present
        for visitor in self.visitors:
            if self.viewpoint(visitor) in self._drawings:
                visitor.send(self._view(visitor, present))

    def _go_on(self) -> None:
        """Shows everyone the game, and lets a computer move. Computers play only while somebody watches."""
        self._publish()
        if self.visitors and not (self.is_over or self.is_paused or self.trouble):
            self.start_thinking(self.pace)

    def start_thinking(self, pace: float) -> None:
        if self.strategy is not None and self._thinking is None:
            self._thinking = asyncio.create_task(self._think(self.strategy, pace))

    async def redraw(self) -> None:
        if any(self.viewpoint(visitor) not in self._drawings for visitor in self.visitors):
            await self.change(self.record)
        self._go_on()

    async def _think(self, strategy: str, pace: float) -> None:
        """Makes a computer's move. Any change of the record cancels this, until it holds the lock."""
        lane = Lane(strategy, f"the strategy {strategy}", _WORKERS_PER_STRATEGY, limits.THINKING_SECONDS)
        due, record = time.monotonic() + pace, self.record
        try:
            move = await self.services.strategy_workers.call(
                lane, rules.choose, record, strategy, spec=record.spec
            )
            await asyncio.sleep(due - time.monotonic())
            async with self.lock:
                self._thinking = None
                await self.change(record, move)
        except RuleproofError as error:
            self._thinking, self.trouble = None, str(error)
        self._go_on()

    def stop_thinking(self) -> None:
        if self._thinking is not None:
            self._thinking.cancel()
            self._thinking = None

    def give(self, seat: Seat, holder: str | None, strategy: str | None = None) -> None:
        """A request to undo lapses, since it was among those who held the seats before."""
        seat.give(holder, strategy)
        self.undo = None

    def _admit(self, visitor: Visitor, invitation: str) -> None:
        """Gives the visitor the link's seat, unless they may be the one who is sending that link."""
        seating, seat = self.seating, self.seating.invited_to(invitation)
        if seat is None:
            if not seating.held_by(visitor.key):
                visitor.send({"type": "refusal", "text": "that link has been used, so you are watching"})
        elif visitor.key == seating.giver(seat):
            text = f"That link is for you to send. It still works for whoever is to play {seat.player}."
            visitor.send({"type": "notice", "text": text})
        elif len({visitor.local_address, seating.host_address} - {None}) == 2:
            # A browser keeps its keys apart for each address, so this may be the host under another one.
            visitor.send({"type": "offer", "player": seat.player, "invitation": invitation})
        else:
            self.give(seat, visitor.key)

    async def enter(self, visitor: Visitor, invitation: str | None) -> None:
        async with self.lock:
            if len(self.visitors) >= limits.VISITORS:
                self._make_way(visitor, invitation)
            if visitor.key == self.seating.host:
                self.seating.host_address = visitor.local_address
            if invitation:
                self._admit(visitor, invitation)
            self.visitors.append(visitor)
            await self.redraw()

    def _make_way(self, visitor: Visitor, invitation: str | None) -> None:
        """Drops a spectator from a full room, so that a player can reach their seat."""
        watchers = [each for each in self.visitors if each.key not in self.seating.holders]
        refusal = f"a game has room for {limits.VISITORS} browsers, and this one is full"
        if not watchers or not (self.seating.invited_to(invitation) or self.seating.held_by(visitor.key)):
            raise RuleproofError(refusal)
        self.visitors.remove(watchers[-1])
        watchers[-1].send({"type": "closed", "text": refusal})

    def leave(self, visitor: Visitor) -> None:
        self.seen_at = time.monotonic()
        with contextlib.suppress(ValueError):
            self.visitors.remove(visitor)
            self._publish()

    def close(self) -> None:
        self.stop_thinking()
        for visitor in self.visitors:
            visitor.send({"type": "closed", "text": "this game has been closed"})
        self.visitors.clear()
