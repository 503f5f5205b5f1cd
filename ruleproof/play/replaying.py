"""Plays through a record under the game's rules, and says where and why it cannot be followed."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, AmbiguousMove, IllegalMove
from ruleproof.play.history import History
from ruleproof.play.portable import NULL_MOVE, Record, without_marks
from ruleproof.play.table import Table
from ruleproof.runtime.violations import Violation

TERMINATION = "Termination"
_RESIGN = "resign:"


def is_move(table: Table, state: Any, text: str) -> bool:
    """Whether the game's notation has this word, be it legal here or not."""
    try:
        table.game.read_move(state, text)
    except (IllegalMove, AmbiguousMove):
        return True
    except Exception:  # A game's `read_move` may raise anything on bad text.
        return False
    return True


def settle(history: History, text: str | None = None) -> None:
    """Chance moves until it is a player's turn, or until the next move, `text`, says what chance does."""
    table = history.table
    while (drawn := history.draw()) is not None:
        with contextlib.suppress(ValueError, Violation):
            meant = None if text is None else table.game.read_move(history.state, text).operation
            if any(action.operation == meant for action in table.chances(history.state)):
                return
        history.push(drawn)


def _action(table: Table, state: Any, text: str) -> Action:
    """The game's own notation comes first, since what is a mark in one game is part of a move in another."""
    try:
        return table.read_legal_move(state, text)
    except RuleproofError:
        if table.game.portable is None or is_move(table, state, text):
            raise
        if NULL_MOVE.fullmatch(text):
            raise RuleproofError(
                f"{text} is malformed: it is a null move, which only a variation may have"
            ) from None
        if not is_move(table, state, bare := without_marks(text)):
            raise
    return table.read_legal_move(state, bare)


def moves_to_replay(history: History) -> list[str]:
    """The moves, with `resign:PLAYER` where a player gave up."""
    words = history.moves
    for player, at in reversed(history.resigned.items()):
        words.insert(at, _RESIGN + player)
    return words


def _who_resigned(table: Table, record: Record) -> list[str]:
    """A result alone does not say that anyone resigned, so such a game can be played on."""
    players, ending = table.game.players, record.tag(TERMINATION) or ""
    if "resign" not in ending.lower():
        return []
    if {*(named := ending.removesuffix(" resigned").split(" and "))} <= {*players}:
        return named
    losers = dict.fromkeys(("0-1", "0-2"), players[:1]) | dict.fromkeys(("1-0", "2-0"), players[-1:])
    return list(losers.get(record.tag("Result") or "", ()))


def _set_up(history: History, record: Record, at: int) -> History:
    """No move leads to a position that is set up, so the game begins anew there."""
    if at not in record.set_ups:
        return history
    table, (line, text) = history.table, record.set_ups[at]
    try:
        state = table.position(text)
    except RuleproofError as error:
        raise RuleproofError(f"line {line}: {error}") from None
    is_same = table.game.write_position(state) == table.game.write_position(history.state)
    return history if is_same else History(table, state, history.seed)


def replayed(table: Table, record: Record, history: History | None, seed: str) -> History:
    for tag, accepted in table.game.portable.variants.items() if table.game.portable else ():
        if (value := record.tag(tag)) and not re.fullmatch(accepted, value.strip(), re.IGNORECASE):
            raise RuleproofError(f'[{tag} "{value}"] is a game with other rules')
    if (position := record.tag("FEN")) or history is None:
        given = table.position(position or None)
        if history is not None and history.states != [given]:
            raise RuleproofError("the moves have a FEN tag, and another position is given too")
        history = History(table, given, seed)
    resignations = {_RESIGN + player: player for player in table.game.players}
    for at, text in enumerate(record.moves):
        history = _set_up(history, record, at)
        if text in resignations and not is_move(table, history.state, text):
            history.resign(resignations[text])
            continue
        try:
            settle(history, text)
            history.push(_action(table, history.state, text))
        except RuleproofError as error:
            raise RuleproofError(f"{record.place(at)}: {error}") from None
    history = _set_up(history, record, len(record.moves))
    history.resigned |= record.resigned
    for player in _who_resigned(table, record):
        history.resign(player)
    return history
