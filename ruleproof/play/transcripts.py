"""Games as text and in files: in the game's portable notation where it has one, and otherwise as JSON."""

from __future__ import annotations

import codecs
import contextlib
import itertools
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Outcome
from ruleproof.play.history import History
from ruleproof.play.portable import Record, read_records, write_record
from ruleproof.play.table import Table
from ruleproof.project.monitor import Violation

FORMAT, VERSION = "ruleproof-game", 1
LARGEST_FILE = 64 << 20
_UNKNOWN = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_AS_SAVED = re.compile(
    re.escape("".join(f'[{name} "{value}"]\n' for name, value in _UNKNOWN.items())).replace("\n", "s+")
    + r'(\[(?!Event).*\]\s+)*[^\[{(;$]*|\{\s*"format"[\s\S]*'
)
"""One game, with no tag filled in and no remark added."""


def _text_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RuleproofError(error.strerror) from None
    if len(data) > LARGEST_FILE:
        raise RuleproofError(f"it is larger than {LARGEST_FILE >> 20} MB; split it")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data:
        raise RuleproofError("it is not text; save it as UTF-8")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def _from_json(table: Table, text: str) -> Record:
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RuleproofError(f"it is not a saved game: {error}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise RuleproofError("it is not a game that `play --save` has written")
    if saved.get("version") != VERSION:
        raise RuleproofError(f"it has version {saved.get('version')!r}, and this Ruleproof reads {VERSION}")
    position, moves, constants = saved.get("position"), saved.get("moves"), saved.get("constants")
    if not (isinstance(moves, list) and isinstance(constants, dict)) or any(
        not isinstance(each, str) for each in (position, *moves)
    ):
        raise RuleproofError("it is damaged: it needs constants, a position and a list of moves")
    if constants.keys() - table.constants.keys():
        raise RuleproofError(f"it is a game of {saved.get('game')}")
    if other := [
        f"--set {name}={value}" for name, value in constants.items() if table.constants[name] != value
    ]:
        raise RuleproofError(f"it was played with {' '.join(other)}")
    return Record({"FEN": str(position)}, moves)


def _records(table: Table, text: str) -> list[Record]:
    if table.game.portable is None:
        return [Record(moves=text.split())]
    return list(read_records(text))


def _chosen(records: Sequence[Record], number: int) -> Record:
    if number > max(1, len(records)):
        raise RuleproofError(f"there is no game {number}, since it has {len(records)}")
    return records[number - 1] if records else Record()


def _settle(history: History, text: str | None = None) -> None:
    """Chance moves until it is a player's turn, or until the next move, `text`, says what chance does."""
    table = history.table
    while (drawn := history.draw()) is not None:
        with contextlib.suppress(ValueError, Violation):
            meant = None if text is None else table.game.read_move(history.state, text).operation
            if any(action.operation == meant for action in table.chances(history.state)):
                return
        history.push(drawn)


def _replayed(table: Table, record: Record, history: History | None, seed: str) -> History:
    for tag, accepted in table.game.portable.variants.items() if table.game.portable else ():
        if (value := record.tag(tag)) and not re.fullmatch(accepted, value.strip(), re.IGNORECASE):
            raise RuleproofError(f'[{tag} "{value}"] is a game with other rules')
    if (position := record.tag("FEN")) or history is None:
        given = table.position(position or None)
        if history is not None and history.states != [given]:
            raise RuleproofError("the moves have a FEN tag, and another position is given too")
        history = History(table, given, seed)
    for number, (text, line) in enumerate(itertools.zip_longest(record.moves, record.lines), 1):
        try:
            _settle(history, text)
            history.push(table.read_legal_move(history.state, text))
        except RuleproofError as error:
            where = f"line {line}, " if record.lines and record.lines[-1] > 1 else ""
            raise RuleproofError(f"{where}move {number}: {error}") from None
    return history


def _loaded(table: Table, file: Path, number: int, seed: str) -> tuple[History, int]:
    text = _text_of(file)
    if not text.strip():
        raise RuleproofError("it is empty")
    if table.game.portable is None or re.match(r'\s*\{\s*"', text):
        records = [_from_json(table, text)]
    elif file.suffix.lower() in (".fen", ".epd"):
        records = [Record({"FEN": line}) for line in text.splitlines() if line.strip()]
    else:
        records = _records(table, text)
    return _replayed(table, _chosen(records, number), None, seed), len(records)


def opened(
    table: Table, position: str | None, moves: str, file: Path | None, number: int | None, seed: str = "0"
) -> tuple[History, str | None]:
    """A position or a file, then further moves. Also a remark, where one game was taken out of several."""
    history, count = None, 1
    if file is not None and position is not None:
        raise RuleproofError("--load and --position each say where to start; give one of them")
    if file is not None:
        try:
            history, count = _loaded(table, file, number or 1, seed)
        except RuleproofError as error:
            raise RuleproofError(f"{file}: {error}") from None
    elif position is not None:
        history = History(table, table.position(position), seed)
    records = _records(table, moves)
    history = _replayed(table, _chosen(records, (file is None and number) or 1), history, seed)
    _settle(history)
    count = max(count, len(records))
    return history, f"this is game 1 of {count}; --game N picks another" if count > 1 and not number else None


def _portable_text(history: History, names: Sequence[str], outcome: Outcome | None) -> str:
    game, start = history.table.game, history.states[0]
    assert game.portable is not None
    first, write = game.players[0], game.portable.write_move or game.write_move
    result = "*" if outcome is None else {(): "1/2-1/2", (first,): "1-0"}.get(outcome.winners, "0-1")
    tags = _UNKNOWN | {player.capitalize(): name for player, name in zip(game.players, names, strict=True)}
    tags |= {"Result": result, **game.portable.tags}
    if start != history.table.position(None):
        tags |= {"SetUp": "1", "FEN": game.write_position(start)}
    number = game.portable.move_number(start) if game.portable.move_number else 1
    moves = list(map(write, history.states, history.actions))
    return write_record(tags, moves, 2 * (number - 1) + (game.to_move(start) != first))


def _json_text(history: History, names: Sequence[str]) -> str:
    table = history.table
    saved: dict[str, Any] = {"format": FORMAT, "version": VERSION, "game": table.name}
    saved |= {"constants": table.constants, "players": list(names)}
    saved |= {"position": table.game.write_position(history.states[0]), "moves": history.moves}
    return json.dumps(saved, indent=1) + "\n"


def require_spare(file: Path, loaded: Path | None) -> None:
    """A game that was saved here may go on in its own file. Nothing else is written over."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    if loaded is not None and file.samefile(loaded) and _AS_SAVED.fullmatch(_text_of(file)):
        return
    raise RuleproofError(f"--save {file} would replace what is in that file; name another, or remove it")


def save(history: History, names: Sequence[str], outcome: Outcome | None, file: Path) -> None:
    """The file is whole at every moment."""
    is_json = history.table.game.portable is None or file.suffix.lower() == ".json"
    text = _json_text(history, names) if is_json else _portable_text(history, names, outcome)
    draft = file.with_name(f"{file.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
