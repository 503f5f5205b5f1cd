"""The commands and queries that a browser can send to an open game, and who may send each."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Collection

from ruleproof.language.errors import RuleproofError
from ruleproof.play.lineups import GUEST, HUMAN
from ruleproof.web import limits
from ruleproof.web.games import rules
from ruleproof.web.games.rooms import Room, UndoRequest, Visitor
from ruleproof.web.games.rules import GameRecord
from ruleproof.web.messages import Json, Message

_USUAL_PACE = 0.8


async def handle(room: Room, visitor: Visitor, message: Message) -> None:
    kind = message.get("type", str)
    if kind in _QUERIES:
        visitor.send({"type": kind, **await _QUERIES[kind](room, visitor, message)})
    elif kind in _COMMANDS:
        async with room.lock:
            await _COMMANDS[kind](room, visitor, message)
            await room.redraw()
    else:
        raise RuleproofError(f"there is no message {kind[:40]!r}")


def _require_open(room: Room) -> None:
    if room.is_over:
        raise RuleproofError(f"the game is over ({room.snapshot['facts']['outcome']['reason']})")


async def _move(room: Room, visitor: Visitor, message: Message) -> None:
    _require_open(room)
    if room.mover.holder != visitor.key:
        raise RuleproofError(f"it is {room.mover.player}'s turn, and only that seat's holder can move")
    if room.strategy is not None:
        raise RuleproofError(f"{room.mover.player} has resigned; Undo withdraws that")
    if message.get("revision", int) != room.revision:
        raise RuleproofError("the game has moved on since; look again")
    await room.change(room.record, message.get("move", str))


async def _resign(room: Room, visitor: Visitor, message: Message) -> None:
    _require_open(room)
    player, record = room.seating.own(visitor.key, message.get("player", str)).player, room.record
    if player in dict(record.resigned):
        raise RuleproofError(f"{player} has resigned already")
    await room.change(record._replace(resigned=(*record.resigned, (player, len(record.moves)))))


def _before_last_act(room: Room, players: Collection[str]) -> GameRecord:
    """The game before the last move or resignation of these players. Other players' resignations stand."""
    record, resigned = room.record, dict(room.record.resigned)
    if room.snapshot["facts"]["is_given_up"]:
        return record._replace(resigned=record.resigned[:-1])
    chosen = [
        each["at"]
        for each in room.snapshot["facts"]["log"]
        if each["player"] in players and each["at"] < resigned.get(each["player"], math.inf)
    ]
    own = [player for player in resigned if player in players]
    if own and resigned[own[-1]] > max(chosen, default=-1):
        length = resigned.pop(own[-1])
    elif chosen:
        length = chosen[-1]
    else:
        raise RuleproofError("there is no move of yours to take back")
    kept = tuple((player, min(at, length)) for player, at in resigned.items())
    return record._replace(moves=record.moves[:length], resigned=kept)


async def _take_back(room: Room, visitor: Visitor, message: Message) -> None:
    """Rewinds to this browser's last turn, if the other people in it agree. Computers go back one move."""
    own = [seat.player for seat in room.seating.held_by(visitor.key)]
    if not own and (room.seating.holders or visitor.key != room.seating.host):
        raise RuleproofError("only a player can take a move back")
    earlier = _before_last_act(room, own or room.cast["players"])
    playing = (seat for seat in room.seating.seats if seat.player not in dict(earlier.resigned))
    if others := {seat.holder for seat in playing if seat.holder is not None} - {visitor.key}:
        room.undo = UndoRequest(visitor.key, own[0], earlier, others)
    else:
        await room.change(earlier)
        room.is_paused |= not own


async def _cancel(room: Room, visitor: Visitor, message: Message) -> None:
    if room.undo is None or room.undo.key != visitor.key:
        raise RuleproofError("you have no request to cancel")
    room.undo = None


async def _answer(room: Room, visitor: Visitor, message: Message) -> None:
    if room.undo is None or visitor.key not in room.undo.waiting:
        raise RuleproofError("nobody is asking you to take a move back")
    earlier, waiting = room.undo.earlier, room.undo.waiting
    if not message.get("agrees", bool):
        room.undo = None
        for other in room.visitors:
            other.send({"type": "notice", "text": "the move stands"})
    elif waiting == {visitor.key}:
        await room.change(earlier)
    else:
        waiting.remove(visitor.key)


async def _hints(room: Room, visitor: Visitor, message: Message) -> None:
    seat = room.seating.own(visitor.key, message.get("player", str))
    seat.has_hints = not seat.has_hints


async def _rename(room: Room, visitor: Visitor, message: Message) -> None:
    room.seating.own(visitor.key, message.get("player", str)).name = message.name()


async def _join(room: Room, visitor: Visitor, message: Message) -> None:
    if (seat := room.seating.invited_to(message.get("invitation", str))) is None:
        raise RuleproofError("that link has been used, so you are watching")
    room.give(seat, visitor.key)


async def _reseat(room: Room, visitor: Visitor, message: Message) -> None:
    """The host can give away any seat but that of another person who is there."""
    room.seating.require_host(visitor.key)
    seat, who = room.seating.of(message.get("player", str)), message.get("who", str)
    if seat.holder in room.present - {visitor.key}:
        raise RuleproofError(f"somebody else holds {seat.player}'s seat")
    if who in (HUMAN, GUEST):
        room.give(seat, visitor.key if who == HUMAN else None)
    else:
        room.give(seat, None, room.services.catalog.checked_player(who, room.cast["strategies"]))
    room.trouble = None
    room.stop_thinking()


async def _set_pace(room: Room, visitor: Visitor, message: Message) -> None:
    room.seating.require_host(visitor.key)
    room.pace = checked_pace(message, room.pace)
    if (is_paused := message.optional("is_paused", bool)) is not None:
        room.is_paused, room.trouble = is_paused, None
    if room.is_paused:
        room.stop_thinking()


async def _step(room: Room, visitor: Visitor, message: Message) -> None:
    room.seating.require_host(visitor.key)
    _require_open(room)
    room.start_thinking(0)


async def _turn(room: Room, visitor: Visitor, message: Message) -> None:
    viewer = message.optional("viewer", str)
    visitor.viewer = viewer and room.seating.of(viewer).player
    visitor.is_narrow = bool(message.optional("is_narrow", bool))


async def _peek(room: Room, visitor: Visitor, message: Message) -> Json:
    at, move = message.index("at", len(room.record.moves) + 1), message.optional("move", str)
    asked = {"at": at, "move": move, "revision": room.revision}
    return asked | await room.services.ask(rules.peek, room.record, at, move, room.viewpoint(visitor))


async def _ping(room: Room, visitor: Visitor, message: Message) -> Json:
    return {}


async def _save(room: Room, visitor: Visitor, message: Message) -> Json:
    suffix = room.entry.suffix if message.optional("is_portable", bool) else None
    lineup = room.seating.lineup(visitor.key)
    text = await room.services.ask(rules.write_file, room.record, room.entry, lineup, suffix is not None)
    return {"name": f"{room.entry.id}.{suffix or 'json'}", "text": text}


def checked_pace(message: Message, usual: float = _USUAL_PACE) -> float:
    if (pace := message.optional("pace", float)) is not None and not 0 <= pace <= limits.SLOWEST_PACE:
        raise RuleproofError(f"the pace is from 0 to {limits.SLOWEST_PACE} seconds a move")
    return usual if pace is None else pace


_QUERIES: dict[str, Callable[[Room, Visitor, Message], Awaitable[Json]]] = {
    "peek": _peek,
    "save": _save,
    "ping": _ping,
}
_COMMANDS: dict[str, Callable[[Room, Visitor, Message], Awaitable[None]]] = {
    "move": _move,
    "resign": _resign,
    "undo": _take_back,
    "answer": _answer,
    "cancel": _cancel,
    "join": _join,
    "hints": _hints,
    "rename": _rename,
    "reseat": _reseat,
    "pace": _set_pace,
    "step": _step,
    "turn": _turn,
}
