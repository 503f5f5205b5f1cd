"""Games as text and in files: in the game's portable notation where it has one, and otherwise as JSON."""

from __future__ import annotations

import contextlib
import functools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.decoding import NOT_TEXT, decode
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError
from ruleproof.play.history import History
from ruleproof.play.lineups import SEATS, lineup_in
from ruleproof.play.portable import IsMove, Record, is_record, read_records, write_record
from ruleproof.play.replaying import TERMINATION, is_move, replayed, settle
from ruleproof.play.strategies import strategy_names
from ruleproof.play.table import Table

FORMAT, VERSION = "ruleproof-game", 1
LARGEST_FILE = 64 << 20
NO_GAME = "it is not a game"
_UNKNOWN = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_AS_SAVED = re.compile(
    re.escape("".join(f'[{name} "{value}"]\n' for name, value in _UNKNOWN.items())).replace("\n", "s+")
    + r'(\[(?!Event).*\]\s+)*[^\[{(;$"]*|\{\s*"format"[\s\S]*'
)
"""This matches a file as `save` wrote it: one game, with no tag filled in and no remark added."""


def text_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RuleproofError(error.strerror) from None
    if len(data) > LARGEST_FILE:
        raise RuleproofError(f"it is larger than {LARGEST_FILE >> 20} MB; split it")
    return decoded(data)


def decoded(data: bytes) -> str:
    try:
        return decode(data)
    except RuleproofError as error:
        raise RuleproofError(f"{NO_GAME}: {error}") from None


def is_json(text: str) -> bool:
    return re.match(r'\s*\{\s*"', text) is not None or f'"format": "{FORMAT}"' in text


def saved_game(text: str) -> dict[str, Any]:
    """Parse the JSON of a saved game, and check its shape."""
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RuleproofError(f"it is not a saved game, since its JSON is broken: {error}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise RuleproofError("it is not a game that `play --save` has written")
    if saved.get("version") != VERSION:
        raise RuleproofError(f"it has version {saved.get('version')!r}, and this Ruleproof reads {VERSION}")
    position, moves, constants = saved.get("position"), saved.get("moves"), saved.get("constants")
    if not (isinstance(moves, list) and isinstance(constants, dict)) or any(
        not isinstance(each, str) for each in (position, *moves)
    ):
        raise RuleproofError("it is damaged: it needs constants, a position and a list of moves")
    return saved


def constants_in(file: Path) -> dict[str, object]:
    """Give the constants that a game was saved with. Errors in the file are reported when it is loaded."""
    with contextlib.suppress(RuleproofError):
        if file.is_file() and is_json(text := text_of(file)):
            return dict(saved_game(text)["constants"])
    return {}


def _resignations(saved: dict[str, Any], players: Sequence[str]) -> dict[str, int]:
    """A name alone is that of a player who resigned after the last move."""
    resigned, length = saved.get("resigned") or {}, len(saved["moves"])
    resigned = {resigned: length} if isinstance(resigned, str) else resigned
    if not isinstance(resigned, dict) or not all(
        player in players and type(at) is int and 0 <= at <= length for player, at in resigned.items()
    ):
        raise RuleproofError(f"it is damaged: who resigned is one of {', '.join(players)}, during the game")
    return dict(sorted(resigned.items(), key=lambda each: each[1]))


def _from_json(table: Table, text: str) -> Record:
    saved = saved_game(text)
    constants, players = saved["constants"], table.game.players
    if constants.keys() - table.constants.keys():
        raise RuleproofError(f"it is a game of {saved.get('game')}")
    if other := [
        f"--set {name}={value}" for name, value in constants.items() if table.constants[name] != value
    ]:
        raise RuleproofError(f"it was played with {' '.join(other)}")
    lists = {key: value for key, value in saved.items() if isinstance(value, list)}
    names, kinds = lists.get("players", []), lists.get("seats", [])
    tags = {each: str(name) for each, name in zip(players, names, strict=False) if name is not None}
    tags |= {SEATS: " ".join(map(str, kinds)), "FEN": saved["position"]}
    return Record(tags, saved["moves"], resigned=_resignations(saved, players))


def _notation(table: Table) -> IsMove:
    return functools.cache(functools.partial(is_move, table, table.position(None)))


def _records(table: Table, text: str) -> list[Record]:
    if table.game.portable is None:
        return [Record(moves=text.split())]
    return list(read_records(text, _notation(table)))


def _records_in_file(table: Table, text: str, suffix: str) -> list[Record]:
    if not text.strip():
        raise RuleproofError("it is empty")
    if "\0" in text:
        raise RuleproofError(f"{NO_GAME}: {NOT_TEXT}")
    if is_json(text):
        return [_from_json(table, text)]
    if table.game.portable is None:
        raise RuleproofError(f'{NO_GAME}: this game is saved as JSON, with "format": "{FORMAT}"')
    lines = (line for line in text.splitlines() if line.strip() and line.lstrip()[0] not in "#%;")
    if suffix.lower() in (".fen", ".epd") and (positions := [Record({"FEN": line}) for line in lines]):
        return positions
    if is_record(text, _notation(table)):
        return _records(table, text)
    with contextlib.suppress(RuleproofError):
        table.position(text.strip())
        return [Record({"FEN": text.strip()})]
    raise RuleproofError(f"{NO_GAME}: it has no tags, and begins with neither a move nor a position")


def _chosen(records: Sequence[Record], number: int) -> Record:
    if number > max(1, len(records)):
        raise RuleproofError(f"there is no game {number}, since it has {len(records)}")
    return records[number - 1] if records else Record()


def _cut(record: Record, history: History) -> list[str]:
    """A remark on the moves that a set-up has cut off."""
    cuts = [(line, at) for at, (line, _) in record.set_ups.items() if at]
    if not cuts or len(history.actions) >= len(record.moves):
        return []
    return [f"the game begins at the position that line {cuts[-1][0]} sets up, without the moves before it"]


class Loaded(NamedTuple):
    history: History
    record: Record
    games: int
    """The text holds so many games."""
    remarks: list[str]


def loaded(table: Table, text: str, suffix: str, number: int, seed: str) -> Loaded:
    """`suffix` is the end of the file's name, as `.fen`."""
    records = _records_in_file(table, text, suffix)
    record = _chosen(records, number)
    history = replayed(table, record, None, seed)
    history.lineup = lineup_in(record, table.game.players, strategy_names(table))
    history.has_seats = bool(record.tag(SEATS))
    return Loaded(history, record, len(records), _cut(record, history))


def opened(
    table: Table, position: str | None, moves: str, file: Path | None, number: int | None, seed: str = "0"
) -> tuple[History, str | None]:
    """Start from a position or a file and make the moves. A remark says if one game of several was taken."""
    history, count, remarks = None, 1, list[str]()
    if file is not None and position is not None:
        raise RuleproofError("--load and --position each say where to start; give one of them")
    if file is not None:
        try:
            history, _, count, remarks = loaded(table, text_of(file), file.suffix, number or 1, seed)
        except RuleproofError as error:
            raise RuleproofError(f"{file}: {error}") from None
    elif position is not None:
        history = History(table, table.position(position), seed)
    records = _records(table, moves)
    history = replayed(table, record := _chosen(records, (file is None and number) or 1), history, seed)
    remarks += _cut(record, history)
    settle(history)
    if (count := max(count, len(records))) > 1 and not number:
        remarks.append(f"this is game 1 of {count}; --game N picks another")
    return history, "\n".join(remarks) or None


def portable_text(history: History, names: Sequence[str], kinds: Sequence[str] = ()) -> str:
    game, start, outcome = history.table.game, history.states[0], history.outcome
    assert game.portable is not None
    first, write = game.players[0], game.portable.write_move or game.write_move
    result = "*" if outcome is None else {(): "1/2-1/2", (first,): "1-0"}.get(outcome.winners, "0-1")
    tags = _UNKNOWN | {player.capitalize(): name for player, name in zip(game.players, names, strict=True)}
    tags |= {"Result": result, **game.portable.tags}
    if kinds:
        tags[SEATS] = " ".join(kinds)
    if history.resigned:
        tags[TERMINATION] = f"{' and '.join(history.resigned)} resigned"
    if start != history.table.position(None):
        tags |= {"SetUp": "1", "FEN": game.write_position(start)}
    number = game.portable.move_number(start) if game.portable.move_number else 1
    moves = list(map(write, history.states, history.actions))
    return write_record(tags, moves, 2 * (number - 1) + (game.to_move(start) != first))


def json_text(history: History, names: Sequence[str], kinds: Sequence[str] = ()) -> str:
    table = history.table
    saved: dict[str, Any] = {"format": FORMAT, "version": VERSION, "game": table.name}
    saved |= {"constants": table.constants, "players": list(names)}
    if kinds:
        saved["seats"] = list(kinds)
    saved |= {"position": table.game.write_position(history.states[0]), "moves": history.moves}
    if history.resigned:
        is_one_just_now = [*history.resigned.values()] == [len(history.actions)]
        saved["resigned"] = next(iter(history.resigned)) if is_one_just_now else history.resigned
    return json.dumps(saved, indent=1) + "\n"


def require_spare(file: Path, source: Path | None) -> None:
    """A game that was saved here may go on in its own file. Nothing else is written over."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    if source is not None and file.samefile(source) and _AS_SAVED.fullmatch(text_of(file)):
        return
    raise RuleproofError(f"--save {file} would replace what is in that file; name another, or remove it")


def save(history: History, names: Sequence[str], file: Path, kinds: Sequence[str] = ()) -> None:
    """The file is complete at every moment."""
    is_portable = history.table.game.portable is not None and file.suffix.lower() != ".json"
    text = (portable_text if is_portable else json_text)(history, names, kinds)
    try:
        write_whole(file, text.encode())
    except OSError as error:
        raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
