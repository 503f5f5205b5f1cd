"""The open games, and the ways to open one: afresh, from a file, or as the command line says."""

from __future__ import annotations

import base64
import binascii
import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from ruleproof.decoding import decode
from ruleproof.language.errors import RuleproofError
from ruleproof.play import transcripts
from ruleproof.play.strategies import HUMAN
from ruleproof.web import limits, sittings
from ruleproof.web.catalog import Constants, Entry
from ruleproof.web.messages import Json, Message, tidy
from ruleproof.web.orders import checked_pace
from ruleproof.web.rooms import House, Room
from ruleproof.web.seats import GUEST, Seat, Seating, secret
from ruleproof.web.sittings import Sitting
from ruleproof.web.workers import Lane

_SAMPLING = Lane("samples", "the game's own code", width=2)
_USUAL_OPPONENT = "search"


@dataclass(frozen=True)
class Opening:
    """A game that is ready to be sat down at."""

    entry: Entry
    sitting: Sitting
    players: Sequence[str] = ()
    file: Json = field(default_factory=dict)
    """What was read, if it comes from one."""


class Lobby:
    def __init__(self, house: House, seed: int | None) -> None:
        self.house, self._seed = house, seed
        self.rooms: dict[str, Room] = {}
        self.opening: Opening | None = None

    def _new_seed(self) -> str:
        return secret() if self._seed is None else str(self._seed)

    def sitting(self, entry: Entry, constants: Constants) -> Sitting:
        return Sitting(secret(), entry.file, entry.name, constants, self._new_seed())

    def room(self, name: str) -> Room:
        if name not in self.rooms:
            raise RuleproofError(
                "this game is no longer open: it was closed, or the server has been restarted"
            )
        return self.rooms[name]

    def _chosen(self, message: Message) -> Opening:
        entry = self.house.catalog.entry(message.get("game", str), is_game=True)
        sitting = self.sitting(entry, entry.sized(message.optional("constants", dict) or {}))
        return Opening(entry, sitting._replace(position=message.optional("position", str) or None))

    async def sample(self, message: Message) -> Json:
        sitting, is_under_way = self._chosen(message).sitting, bool(message.optional("is_under_way", bool))
        return await self.house.rules.call(
            _SAMPLING, sittings.sample, sitting, is_under_way, spec=sitting.spec
        )

    async def create(self, message: Message) -> Json:
        if self.opening is not None and "game" not in message.fields:
            fresh = self.opening.sitting._replace(id=secret(), seed=self._new_seed())
            return await self._open(replace(self.opening, sitting=fresh), message)
        return await self._open(self._chosen(message), message)

    async def load(self, message: Message) -> Json:
        """The file comes as its bytes. Its name is only shown, and tells a list of positions by its end."""
        name, number = tidy(message.get("file", str))[-100:], message.optional("number", int)
        try:
            data = base64.b64decode(message.get("data", str), validate=True)
        except (binascii.Error, ValueError):
            raise RuleproofError("data must be base64") from None
        if len(data) > limits.UPLOAD_BYTES:
            raise RuleproofError(f"{name}: a file has at most {limits.UPLOAD_BYTES >> 20} MB here")
        if number is not None and number < 1:
            raise RuleproofError("the games in a file are counted from 1")
        try:
            opening = await self._read(decode(data), PurePath(name).suffix, number or 1, message)
        except RuleproofError as error:
            raise RuleproofError(f"{name}: {error}") from None
        if opening.file["games"] > 1 and number is None:
            return {"games": opening.file["games"]}
        return await self._open(opening, message)

    async def _read(self, text: str, suffix: str, number: int, message: Message) -> Opening:
        """As the game that the file names or fits, else the chosen one, else any that can read it."""
        chosen, games = self._chosen(message), self.house.catalog.games
        if transcripts.is_json(text):
            saved = transcripts.saved_game(text)
            named = [
                each for each in games if saved.get("game") in (each.saved_as, f"{each.id}::{each.name}")
            ]
            alike = [
                each for each in (chosen.entry, *games) if each.constants.keys() == saved["constants"].keys()
            ]
            entry = [*named, *alike, chosen.entry][0]
            offered = entry.sizes[0] if entry.sizes else entry.ranges
            size = {key: value for key, value in saved["constants"].items() if key in offered}
            return await self.from_file(entry, self.sitting(entry, entry.sized(size)), text, suffix, number)
        others = [each for each in games if each.suffix and each is not chosen.entry]
        tries = [(chosen.entry, chosen.sitting)] * bool(chosen.entry.suffix or not others)
        tries += [(each, self.sitting(each, each.overrides)) for each in others]
        first, *rest = sorted(tries, key=lambda each: f".{each[0].suffix}" != suffix.lower())
        try:
            return await self.from_file(*first, text, suffix, number)
        except RuleproofError:
            for other in rest:
                with contextlib.suppress(RuleproofError):
                    return await self.from_file(*other, text, suffix, number)
            raise

    async def from_file(self, entry: Entry, sitting: Sitting, text: str, suffix: str, number: int) -> Opening:
        file = await self.house.ask(sittings.read_file, sitting, text, suffix, number)
        record = {"position": file["position"], "moves": tuple(file["moves"]), "resigned": file["resigned"]}
        return Opening(entry, sitting._replace(**record), file=file)

    def _seats(self, opening: Opening, cast: Json, message: Message) -> list[Seat]:
        players = cast["players"]
        wanted = [Message.of(each) for each in message.optional("seats", list) or ()]
        wanted = wanted or [Message({"who": each}) for each in opening.players]
        if wanted and len(wanted) != len(players) and not opening.file:
            raise RuleproofError(
                f"this game takes {len(players)} players ({', '.join(players)}), not {len(wanted)}"
            )
        seats = []
        for at, player in enumerate(players):
            saved = tidy(opening.file["names"][at])[: limits.NAME_CHARACTERS] if opening.file else ""
            # No computer moves in a file's game unless one played there, or the person asks for one.
            was_a_person = opening.file and not {*saved.split("+")} <= {*cast["strategies"]}
            usual = _USUAL_OPPONENT if at and not was_a_person else HUMAN
            choice = wanted[at] if at < len(wanted) else Message({"who": usual})
            who, name = choice.get("who", str), choice.name()
            if not name and not {*saved.split("+")} & {"?", HUMAN, *cast["strategies"]}:
                name = saved
            if who in (HUMAN, GUEST):
                seats.append(Seat(player, holder=message.key() if who == HUMAN else None, name=name))
            else:
                seats.append(Seat(player, self.house.catalog.checked_player(who, cast["strategies"])))
        return seats

    async def prepared(self, opening: Opening, message: Message) -> Room:
        """It is not yet among the open games."""
        cast = await self.house.ask(sittings.cast, opening.sitting)
        seating = Seating(message.key(), self._seats(opening, cast, message))
        room = Room(self.house, opening.entry, cast, opening.sitting, seating, checked_pace(message))
        room.is_paused = bool(opening.file) and all(seat.strategy for seat in seating.seats)
        await room.change(room.sitting)
        return room

    async def _open(self, opening: Opening, message: Message) -> Json:
        return {"id": self._add(await self.prepared(opening, message)), "result": opening.file.get("result")}

    async def again(self, message: Message) -> Json:
        """All keep their seats, so nobody needs a new link."""
        old = self.room(message.get("id", str))
        if not old.seating.held_by(message.key()):
            old.seating.require_host(message.key())
        async with old.lock:
            if old.sequel not in self.rooms:
                seats = [replace(seat, invitation=secret()) for seat in old.seating.seats]
                sitting, seating = (
                    self.sitting(old.entry, old.sitting.constants),
                    Seating(old.seating.host, seats),
                )
                room = Room(self.house, old.entry, old.cast, sitting, seating, old.pace)
                await room.change(sitting)
                old.sequel = self._add(room)
                await old.redraw()
        return {"id": old.sequel}

    def _add(self, room: Room) -> str:
        if len(self.rooms) >= limits.OPEN_GAMES:
            self._make_room()
        self.rooms[room.sitting.id] = room
        return room.sitting.id

    def _make_room(self) -> None:
        long_ago = time.monotonic() - limits.ABANDONED_SECONDS
        unseen = (each for each in self.rooms.values() if not each.visitors)
        if not (spare := [each for each in unseen if each.is_over or each.seen_at < long_ago]):
            raise RuleproofError(
                f"{limits.OPEN_GAMES} games are open, which is the most; finish or close one"
            )
        self.rooms.pop(min(spare, key=lambda each: each.seen_at).sitting.id).close()

    async def known(self, message: Message) -> Json:
        """Of the games that a browser remembers, those that are still open."""
        names = [each for each in message.get("ids", list) if isinstance(each, str) and each in self.rooms]
        return {"games": [self.rooms[name].summary() for name in dict.fromkeys(names)]}

    async def close(self, message: Message) -> Json:
        room = self.room(message.get("id", str))
        room.seating.require_host(message.key())
        self.rooms.pop(room.sitting.id).close()
        return {}
