"""Games as text and in files: in the game's portable notation where it has one, and otherwise as JSON."""

from __future__ import annotations

import contextlib
import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ruleproof.decoding import NOT_TEXT, decode
from ruleproof.files import write_whole
from ruleproof.language.errors import RuleproofError
from ruleproof.play.history import History
from ruleproof.play.portable import Record, read_records, write_record
from ruleproof.play.table import Table
from ruleproof.runtime.violations import Violation

FORMAT, VERSION = "ruleproof-game", 1
LARGEST_FILE = 64 << 20
_TERMINATION = "Termination"
_UNKNOWN = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_AS_SAVED = re.compile(
    re.escape("".join(f'[{name} "{value}"]\n' for name, value in _UNKNOWN.items())).replace("\n", "s+")
    + r'(\[(?!Event).*\]\s+)*[^\[{(;$]*|\{\s*"format"[\s\S]*'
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
    return decode(data)


def is_json(text: str) -> bool:
    return re.match(r'\s*\{\s*"', text) is not None or f'"format": "{FORMAT}"' in text


def saved_game(text: str) -> dict[str, Any]:
    """Parse the JSON of a saved game, and check its shape."""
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
    return saved


def constants_in(file: Path) -> dict[str, object]:
    """Give the constants that a game was saved with. Errors in the file are reported when it is loaded."""
    with contextlib.suppress(RuleproofError):
        if file.is_file() and is_json(text := text_of(file)):
            return dict(saved_game(text)["constants"])
    return {}


def _from_json(table: Table, text: str) -> Record:
    saved = saved_game(text)
    constants, players, names = saved["constants"], table.game.players, saved.get("players")
    if constants.keys() - table.constants.keys():
        raise RuleproofError(f"it is a game of {saved.get('game')}")
    if other := [
        f"--set {name}={value}" for name, value in constants.items() if table.constants[name] != value
    ]:
        raise RuleproofError(f"it was played with {' '.join(other)}")
    tags = (
        {each: str(name) for each, name in zip(players, names, strict=False)} if type(names) is list else {}
    )
    if (resigned := saved.get("resigned")) is not None:
        if resigned not in players:
            raise RuleproofError(f"it is damaged: who resigned is one of {', '.join(players)}")
        tags[_TERMINATION] = f"{resigned} resigned"
    return Record({**tags, "FEN": saved["position"]}, saved["moves"])


def _who_resigned(table: Table, record: Record) -> str | None:
    """A result alone does not say that anyone resigned, so such a game can be played on."""
    players, ending = table.game.players, record.tag(_TERMINATION) or ""
    named = next((each for each in players if ending == f"{each} resigned"), None)
    losers = dict.fromkeys(("0-1", "0-2"), players[0]) | dict.fromkeys(("1-0", "2-0"), players[-1])
    return named or (losers.get(record.tag("Result") or "") if "resign" in ending.lower() else None)


def _records(table: Table, text: str) -> list[Record]:
    if table.game.portable is None:
        return [Record(moves=text.split())]
    return list(read_records(text))


def _chosen(records: Sequence[Record], number: int) -> Record:
    if number > max(1, len(records)):
        raise RuleproofError(f"there is no game {number}, since it has {len(records)}")
    return records[number - 1] if records else Record()


def settle(history: History, text: str | None = None) -> None:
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
            settle(history, text)
            history.push(table.read_legal_move(history.state, text))
        except RuleproofError as error:
            where = f"line {line}, " if record.lines and record.lines[-1] > 1 else ""
            raise RuleproofError(f"{where}move {number}: {error}") from None
    history.resigned = _who_resigned(table, record) or history.resigned
    return history


class Loaded(NamedTuple):
    history: History
    record: Record
    games: int
    """The text holds so many games."""


def loaded(table: Table, text: str, suffix: str, number: int, seed: str) -> Loaded:
    """`suffix` is the end of the file's name, as `.fen`."""
    if not text.strip():
        raise RuleproofError("it is empty")
    if "\0" in text:
        raise RuleproofError(NOT_TEXT)
    if table.game.portable is None or is_json(text):
        records = [_from_json(table, text)]
    elif suffix.lower() in (".fen", ".epd"):
        records = [Record({"FEN": line}) for line in text.splitlines() if line.strip()]
    else:
        records = _records(table, text)
    record = _chosen(records, number)
    return Loaded(_replayed(table, record, None, seed), record, len(records))


def opened(
    table: Table, position: str | None, moves: str, file: Path | None, number: int | None, seed: str = "0"
) -> tuple[History, str | None]:
    """Start from a position or a file and make the moves. A remark says if one game of several was taken."""
    history, count = None, 1
    if file is not None and position is not None:
        raise RuleproofError("--load and --position each say where to start; give one of them")
    if file is not None:
        try:
            history, _, count = loaded(table, text_of(file), file.suffix, number or 1, seed)
        except RuleproofError as error:
            raise RuleproofError(f"{file}: {error}") from None
    elif position is not None:
        history = History(table, table.position(position), seed)
    records = _records(table, moves)
    history = _replayed(table, _chosen(records, (file is None and number) or 1), history, seed)
    settle(history)
    count = max(count, len(records))
    return history, f"this is game 1 of {count}; --game N picks another" if count > 1 and not number else None


def portable_text(history: History, names: Sequence[str]) -> str:
    game, start, outcome = history.table.game, history.states[0], history.outcome
    assert game.portable is not None
    first, write = game.players[0], game.portable.write_move or game.write_move
    result = "*" if outcome is None else {(): "1/2-1/2", (first,): "1-0"}.get(outcome.winners, "0-1")
    tags = _UNKNOWN | {player.capitalize(): name for player, name in zip(game.players, names, strict=True)}
    tags |= {"Result": result, **game.portable.tags}
    if history.resigned is not None:
        tags[_TERMINATION] = f"{history.resigned} resigned"
    if start != history.table.position(None):
        tags |= {"SetUp": "1", "FEN": game.write_position(start)}
    number = game.portable.move_number(start) if game.portable.move_number else 1
    moves = list(map(write, history.states, history.actions))
    return write_record(tags, moves, 2 * (number - 1) + (game.to_move(start) != first))


def json_text(history: History, names: Sequence[str]) -> str:
    table = history.table
    saved: dict[str, Any] = {"format": FORMAT, "version": VERSION, "game": table.name}
    saved |= {"constants": table.constants, "players": list(names)}
    saved |= {"position": table.game.write_position(history.states[0]), "moves": history.moves}
    if history.resigned is not None:
        saved["resigned"] = history.resigned
    return json.dumps(saved, indent=1) + "\n"


def require_spare(file: Path, source: Path | None) -> None:
    """A game that was saved here may go on in its own file. Nothing else is written over."""
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    if source is not None and file.samefile(source) and _AS_SAVED.fullmatch(text_of(file)):
        return
    raise RuleproofError(f"--save {file} would replace what is in that file; name another, or remove it")


def save(history: History, names: Sequence[str], file: Path) -> None:
    """The file is complete at every moment."""
    is_portable = history.table.game.portable is not None and file.suffix.lower() != ".json"
    text = portable_text(history, names) if is_portable else json_text(history, names)
    try:
        write_whole(file, text.encode())
    except OSError as error:
        raise RuleproofError(f"cannot write {file}: {error.strerror}") from None
