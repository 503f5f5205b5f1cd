"""The open games, and the ways to open one: afresh, from a file, or as the command line says."""

from __future__ import annotations

import base64
import binascii
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from ruleproof.language.errors import RuleproofError
from ruleproof.play import transcripts
from ruleproof.play.lineups import GUEST, HUMAN, Occupant
from ruleproof.web import limits
from ruleproof.web.catalog import Constants, Entry
from ruleproof.web.games import rules
from ruleproof.web.games.commands import checked_pace
from ruleproof.web.games.rooms import Room, Services
from ruleproof.web.games.rules import GameRecord
from ruleproof.web.games.seats import Seat, Seating, secret
from ruleproof.web.messages import Json, Message, tidy
from ruleproof.web.workers import Lane

_SAMPLING = Lane("samples", "the game's own code", width=2)
_USUAL_OPPONENT = "search"


@dataclass(frozen=True)
class Opening:
    """A game that is ready to be opened, and lacks only its seats."""

    entry: Entry
    record: GameRecord
    players: Sequence[str] = ()
    file: Json = field(default_factory=dict)
    """What was read from the game's file, if it has one."""


class Lobby:
    def __init__(self, services: Services, seed: int | None) -> None:
        self.services, self._seed = services, seed
        self.rooms: dict[str, Room] = {}
        self.opening: Opening | None = None

    def _new_seed(self) -> str:
        return secret() if self._seed is None else str(self._seed)

    def new_record(self, entry: Entry, constants: Constants) -> GameRecord:
        return GameRecord(secret(), entry.file, entry.name, constants, self._new_seed())

    def room(self, name: str) -> Room:
        if name not in self.rooms:
            raise RuleproofError(
                "this game is no longer open: it was closed, or the server has been restarted"
            )
        return self.rooms[name]

    def _chosen(self, message: Message) -> Opening:
        entry = self.services.catalog.entry(message.get("game", str), is_game=True)
        record = self.new_record(entry, entry.sized(message.optional("constants", dict) or {}))
        return Opening(entry, record._replace(position=message.optional("position", str) or None))

    async def sample(self, message: Message) -> Json:
        record, is_under_way = self._chosen(message).record, bool(message.optional("is_under_way", bool))
        return await self.services.rule_workers.call(
            _SAMPLING, rules.sample, record, is_under_way, spec=record.spec
        )

    async def create(self, message: Message) -> Json:
        if self.opening is not None and "game" not in message.fields:
            fresh = self.opening.record._replace(id=secret(), seed=self._new_seed())
            return await self._open(replace(self.opening, record=fresh), message)
        return await self._open(self._chosen(message), message)

    async def load(self, message: Message) -> Json:
        """Opens an uploaded file. Of its name only the suffix matters, which tells the format."""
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
            opening = await self._read(transcripts.decoded(data), PurePath(name).suffix, number or 1, message)
        except RuleproofError as error:
            raise RuleproofError(f"{name}: {error}") from None
        if opening.file["games"] > 1 and number is None:
            return {"games": opening.file["games"]}
        return await self._open(opening, message)

    async def _read(self, text: str, suffix: str, number: int, message: Message) -> Opening:
        """Reads the file as the game that it names or fits, else as the chosen game, else as any other."""
        chosen, games = self._chosen(message), self.services.catalog.games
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
            return await self.from_file(
                entry, self.new_record(entry, entry.sized(size)), text, suffix, number
            )
        others = [each for each in games if each.suffix and each is not chosen.entry]
        tries = [(chosen.entry, chosen.record)] * bool(chosen.entry.suffix or not others)
        tries += [(each, self.new_record(each, each.overrides)) for each in others]
        errors = []
        for entry, record in sorted(tries, key=lambda each: f".{each[0].suffix}" != suffix.lower()):
            try:
                return await self.from_file(entry, record, text, suffix, number)
            except RuleproofError as error:
                errors.append(error)
        raise min(errors, key=lambda error: str(error).startswith(transcripts.NO_GAME))

    async def from_file(
        self, entry: Entry, record: GameRecord, text: str, suffix: str, number: int
    ) -> Opening:
        file = await self.services.ask(rules.read_file, record, text, suffix, number)
        played = record._replace(
            position=file["position"], moves=tuple(file["moves"]), resigned=tuple(file["resigned"].items())
        )
        return Opening(entry, played, file=file)

    def _from_file(self, saved: Occupant, player: str, cast: Json, remarks: list[str]) -> Message:
        """A file, like a browser, only chooses among the strategies on offer."""
        try:
            who = (
                saved.who
                if saved.is_person
                else self.services.catalog.checked_player(saved.who, cast["strategies"])
            )
        except RuleproofError:
            who, shown = HUMAN, tidy(saved.who)[:60]
            remarks.append(
                f"{player} was played by {shown}, which is not on offer here, so that seat is yours"
            )
        return Message({"who": who})

    def _seats(self, opening: Opening, cast: Json, message: Message, remarks: list[str]) -> list[Seat]:
        """What the person has chosen comes first, then the file, and then what the page proposed."""
        players = cast["players"]
        wanted = [Message.of(each) for each in message.optional("seats", list) or ()]
        wanted = wanted or [Message({"who": each}) for each in opening.players]
        if wanted and len(wanted) != len(players) and not opening.file:
            raise RuleproofError(
                f"this game takes {len(players)} players ({', '.join(players)}), not {len(wanted)}"
            )
        if message.optional("game", str) not in (None, opening.entry.id):
            wanted = []
        seats = []
        for at, player in enumerate(players):
            saved = opening.file["lineup"][at] if opening.file else None
            usual = _USUAL_OPPONENT if at and not opening.file else HUMAN
            choice = wanted[at] if at < len(wanted) else Message({"who": usual, "is_proposed": True})
            if saved and choice.optional("is_proposed", bool):
                choice = self._from_file(Occupant(*saved), player, cast, remarks)
            who, name = choice.get("who", str), choice.name()
            if who in (HUMAN, GUEST):
                name = name or (tidy(Occupant(*saved).name)[: limits.NAME_CHARACTERS] if saved else "")
                seats.append(Seat(player, holder=message.key() if who == HUMAN else None, name=name))
            else:
                seats.append(Seat(player, self.services.catalog.checked_player(who, cast["strategies"])))
        return seats

    async def prepared(self, opening: Opening, message: Message) -> tuple[Room, list[str]]:
        """Makes the room, without yet adding it to the open games, and remarks on its file."""
        cast, remarks = (
            await self.services.ask(rules.cast, opening.record),
            [*opening.file.get("remarks", ())],
        )
        seating = Seating(message.key(), self._seats(opening, cast, message, remarks))
        room = Room(self.services, opening.entry, cast, opening.record, seating, checked_pace(message))
        room.is_paused = bool(opening.file) and all(seat.strategy for seat in seating.seats)
        await room.change(room.record)
        return room, remarks

    async def _open(self, opening: Opening, message: Message) -> Json:
        room, remarks = await self.prepared(opening, message)
        return {"id": self._add(room), "result": opening.file.get("result"), "remarks": remarks}

    async def again(self, message: Message) -> Json:
        """Starts a rematch. Everyone keeps their seat, so nobody needs a new link."""
        old = self.room(message.get("id", str))
        if not old.seating.held_by(message.key()):
            old.seating.require_host(message.key())
        async with old.lock:
            if old.sequel not in self.rooms:
                seats = [replace(seat, invitation=secret()) for seat in old.seating.seats]
                record, seating = (
                    self.new_record(old.entry, old.record.constants),
                    Seating(old.seating.host, seats),
                )
                room = Room(self.services, old.entry, old.cast, record, seating, old.pace)
                await room.change(record)
                old.sequel = self._add(room)
                await old.redraw()
        return {"id": old.sequel}

    def _add(self, room: Room) -> str:
        if len(self.rooms) >= limits.OPEN_GAMES:
            self._make_room()
        self.rooms[room.record.id] = room
        return room.record.id

    def _make_room(self) -> None:
        long_ago = time.monotonic() - limits.ABANDONED_SECONDS
        unseen = (each for each in self.rooms.values() if not each.visitors)
        if not (spare := [each for each in unseen if each.is_over or each.seen_at < long_ago]):
            raise RuleproofError(
                f"{limits.OPEN_GAMES} games are open, which is the most; finish or close one"
            )
        self.rooms.pop(min(spare, key=lambda each: each.seen_at).record.id).close()

    async def known(self, message: Message) -> Json:
        """Tells which of the games that a browser remembers are still open."""
        names = [each for each in message.get("ids", list) if isinstance(each, str) and each in self.rooms]
        return {"games": [self.rooms[name].summary() for name in dict.fromkeys(names)]}

    async def close(self, message: Message) -> Json:
        room = self.room(message.get("id", str))
        room.seating.require_host(message.key())
        self.rooms.pop(room.record.id).close()
        return {}
