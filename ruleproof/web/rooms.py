"""One open game: its record, the browsers that look at it, and its computers."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ruleproof.language.errors import RuleproofError
from ruleproof.web import limits, sittings
from ruleproof.web.catalog import Catalog, Entry
from ruleproof.web.messages import Json
from ruleproof.web.seats import Seat, Seating
from ruleproof.web.sittings import Sitting, Viewpoint
from ruleproof.web.workers import Lane, Workers

T = TypeVar("T")
_THINKERS_A_STRATEGY = 8


@dataclass(frozen=True)
class House:
    """What all rooms share."""

    catalog: Catalog
    rules: Workers
    thinkers: Workers

    async def ask(self, function: Callable[..., T], sitting: Sitting, *arguments: Any) -> T:
        return await self.rules.call(Lane(sitting.spec, "the game's own code"), function, sitting, *arguments)


@dataclass(eq=False)
class Visitor:
    key: str
    send: Callable[[Json], None]
    is_narrow: bool = False
    viewer: str | None = None
    """The player whose side they have asked to see."""


class Request(NamedTuple):
    """To take a move back."""

    player: str
    earlier: Sitting
    waiting: set[str]
    """The keys that have yet to agree."""


@dataclass(eq=False)
class Room:
    house: House
    entry: Entry
    cast: Json
    sitting: Sitting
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
    look: Json = field(default_factory=dict)
    _drawings: dict[Viewpoint, Json] = field(default_factory=dict)
    undo: Request | None = None
    _thinking: asyncio.Task[None] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_over(self) -> bool:
        return self.look["facts"]["outcome"] is not None

    @property
    def mover(self) -> Seat:
        return self.seating.of(self.look["facts"]["to_move"])

    def summary(self) -> Json:
        facts = {"title": self.entry.title, "moves": len(self.look["facts"]["log"]), "is_over": self.is_over}
        return {"id": self.sitting.id, **facts, "players": [seat.label for seat in self.seating.seats]}

    def viewpoint(self, visitor: Visitor) -> Viewpoint:
        held = self.seating.held_by(visitor.key)
        return Viewpoint(visitor.viewer or (held[0].player if len(held) == 1 else None), visitor.is_narrow)

    async def change(self, sitting: Sitting, move: str | None = None) -> None:
        """If the rules refuse, or fail, all stays as it was."""
        viewpoints = list(dict.fromkeys(map(self.viewpoint, self.visitors)))
        look = await self.house.ask(sittings.look, sitting, move, viewpoints)
        mover = look["facts"]["to_move"]
        if look["facts"]["outcome"] is None and mover not in self.cast["players"]:
            raise RuleproofError(f"the game's to_move gives {mover!r}, which is not among its players")
        self.look, self._drawings = look, dict(zip(viewpoints, look["drawings"], strict=True))
        if (sitting := sitting._replace(moves=tuple(look["moves"]))) != self.sitting:
            self.sitting, self.revision = sitting, self.revision + 1
            self.undo = self.trouble = None
            self.stop_thinking()

    def _view(self, visitor: Visitor, present: set[str]) -> Json:
        facts, viewpoint = self.look["facts"], self.viewpoint(visitor)
        has_hints = not self.is_over and self.mover.holder == visitor.key and self.mover.has_hints
        return {
            "type": "view",
            **facts,
            **{
                name: getattr(self, name)
                for name in ("revision", "pace", "is_paused", "trouble", "cast", "sequel")
            },
            "game": self.entry.id,
            "length": len(self.sitting.moves),
            "drawing": self._drawings[viewpoint],
            "viewer": viewpoint.viewer,
            "hints": self.look["hints"] if has_hints else None,
            "seats": self.seating.seen_by(visitor.key, present),
            "is_host": visitor.key == self.seating.host,
            "undo": self.undo and {"player": self.undo.player, "is_asked": visitor.key in self.undo.waiting},
        }

    def _publish(self) -> None:
        present = {visitor.key for visitor in self.visitors}
        for visitor in self.visitors:
            if self.viewpoint(visitor) in self._drawings:
                visitor.send(self._view(visitor, present))

    def _go_on(self) -> None:
        """Computers play only while somebody looks."""
        self._publish()
        if self.visitors and not (self.is_over or self.is_paused or self.trouble):
            self.start_thinking(self.pace)

    def start_thinking(self, pace: float) -> None:
        if self.mover.strategy is not None and self._thinking is None:
            self._thinking = asyncio.create_task(self._think(self.mover.strategy, pace))

    async def redraw(self) -> None:
        if any(self.viewpoint(visitor) not in self._drawings for visitor in self.visitors):
            await self.change(self.sitting)
        self._go_on()

    async def _think(self, strategy: str, pace: float) -> None:
        """Any change of the record cancels this, up to the moment that it has the lock."""
        lane = Lane(strategy, f"the strategy {strategy}", _THINKERS_A_STRATEGY, limits.THINKING_SECONDS)
        due, sitting = time.monotonic() + pace, self.sitting
        try:
            move = await self.house.thinkers.call(lane, sittings.choose, sitting, strategy, spec=sitting.spec)
            await asyncio.sleep(due - time.monotonic())
            async with self.lock:
                self._thinking = None
                await self.change(sitting, move)
        except RuleproofError as error:
            self._thinking, self.trouble = None, str(error)
        self._go_on()

    def stop_thinking(self) -> None:
        if self._thinking is not None:
            self._thinking.cancel()
            self._thinking = None

    async def enter(self, visitor: Visitor, invitation: str | None) -> None:
        async with self.lock:
            if len(self.visitors) >= limits.VISITORS:
                self._make_way(visitor, invitation)
            is_player = self.seating.admit(visitor.key, invitation) or self.seating.held_by(visitor.key)
            if invitation and not is_player:
                visitor.send({"type": "refusal", "text": "that link has been used, so you are watching"})
            self.visitors.append(visitor)
            await self.redraw()

    def _make_way(self, visitor: Visitor, invitation: str | None) -> None:
        """People who watch do not keep a player from their seat."""
        watchers = [each for each in self.visitors if each.key not in self.seating.holders]
        refusal = f"a game has room for {limits.VISITORS} browsers, and this one is full"
        if not watchers or not (
            self.seating.admit(visitor.key, invitation) or self.seating.held_by(visitor.key)
        ):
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
