"""The terminal's view of a game, and a person's moves from it."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Outcome
from ruleproof.play.referee import Event, Resignation, TakeBack
from ruleproof.play.strategies import Turn

_HELP = "Type a move, or: moves, hints, position, undo, resign, quit."
_LONGEST_INPUT = 1000


class Quit(Exception):
    """The person has left, and the game stays as it is."""


def result_text(outcome: Outcome) -> str:
    return f"{' and '.join(outcome.winners) + ' won' if outcome.winners else 'a draw'} ({outcome.reason})"


def scores_text(scores: Mapping[str, int]) -> str:
    return ", ".join(f"{player} {score}" for player, score in scores.items())


def moves_text(moves: Iterable[str], indent: int = 0) -> str:
    return textwrap.fill(" ".join(moves), 100, subsequent_indent=" " * indent, break_on_hyphens=False)


class Console:
    def __init__(self, draw: Callable[[Any], str], say: Callable[..., None]) -> None:
        self._draw, self._say = draw, say
        self._has_helped = False
        self._by_chance: list[str] = []

    def __call__(self, event: Event) -> None:
        if event.kind == "chance":
            self._by_chance.append(str(event.move))
        if self._by_chance and (event.kind != "chance" or event.news):
            self._say(moves_text(["by chance:", *self._by_chance], 2))
            self._by_chance.clear()
        match event.kind:
            case "move":
                self._say(f"{event.player} plays {event.move}")
            case "pass":
                self._say(f"{event.player} passes")
            case "undo":
                self._say(f"{event.player} takes a move back")
            case "resign":
                self._say(f"{event.player} resigns, and the others play on; that seat now moves at random")
            case "score" if event.scores is not None:
                self._say(f"scores: {scores_text(event.scores)}")
            case "end" if event.outcome is not None:
                self._say(f"\n{self._draw(event.state)}\n\nover: {result_text(event.outcome)}")
        if event.news:
            self._say(event.news)

    def ask(self, turn: Turn) -> Action:
        game = turn.table.game
        self._say(f"\n{self._draw(turn.state)}\n" + f"\n{_HELP}" * (not self._has_helped))
        self._has_helped = True
        while True:
            match (text := self._read(f"{game.to_move(turn.state)} to move: ")).lower():
                case _ if text in turn.moves:
                    return turn.moves[text]
                case "quit" | "exit" | "q":
                    raise Quit
                case "resign":
                    raise Resignation
                case "undo":
                    raise TakeBack
                case "moves":
                    self._say(moves_text(turn.moves))
                case "hint" | "hints":
                    hints = (game.hints(turn.state) if game.hints else {}).items()
                    self._say("  ".join(f"{move}: {count}" for move, count in hints) or "There are no hints.")
                case "position":
                    self._say(game.write_position(turn.state))
                case "" | "help" | "?":
                    self._say(_HELP)
                case _:
                    try:
                        return turn.table.read_legal_move(turn.state, text)
                    except RuleproofError as error:
                        self._say(str(error))

    def _read(self, prompt: str) -> str:
        self._say(prompt, end="")
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding or "utf-8", errors="replace")
        if not (line and sys.stdin.isatty()):  # A terminal echoes the line by itself.
            self._say(line.strip()[:_LONGEST_INPUT])
        if not line:
            raise Quit
        return line.replace("\ufeff", "").strip()[:_LONGEST_INPUT]
