"""Counts the sequences of so many moves, in the way that is quickest for their number."""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from ruleproof.budget import SECOND, Budget, OutOfBudget
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.play.parallel import in_parallel
from ruleproof.play.table import Table

_ENOUGH_TO_GUESS = 0.02
_WORTH_COMPILING, _WORTH_PARALLELIZING = 4.0, 3.0
"""Both are estimated seconds of counting in CPython."""

_LONGEST_GUESS = 60


@cache
def _opened(game: str, constants: tuple[tuple[str, object], ...]) -> Table:
    """Each process opens the game once, so that its branches share what they have counted."""
    return Table(game, dict(constants))


@dataclass(frozen=True)
class _Branch:
    game: str
    constants: tuple[tuple[str, object], ...]
    position: str | None
    depth: int

    def count(self, number: int) -> int:
        """Counts the sequences that begin with this move. Moves are numbered in the order of their text."""
        table = _opened(self.game, self.constants)
        state = table.position(self.position)
        actions = sorted(table.counted_moves(state), key=lambda each: table.game.write_move(state, each))
        return table.perft(table.after(state, actions[number]), self.depth - 1)


def perft(table: Table, position: str | None, depth: int, resources: Resources) -> int:
    if table.game.chance is not None:
        raise RuleproofError(f"{table.name} is a game of chance, and perft counts only the moves of players")
    state, count = table.position(position), 1
    for reached in range(depth + 1):
        started, before = time.monotonic(), count
        count = table.perft(state, reached)
        if reached == depth or count == 0:
            return count
        if (seconds := time.monotonic() - started) > _ENOUGH_TO_GUESS and reached > 1:
            break
    seconds *= max(1, count / before) ** min(depth - reached, _LONGEST_GUESS)
    if (
        seconds > _WORTH_COMPILING
        and (found := _compiled(table, state, depth, seconds / 2, resources)) is not None
    ):
        return found
    if seconds < _WORTH_PARALLELIZING or resources.threads == 1:
        return table.perft(state, depth)
    branch = _Branch(table.name, tuple(table.spec.overrides.items()), position, depth)
    return sum(in_parallel(table.name, branch.count, range(table.perft(state, 1)), resources.threads))


def _compiled(table: Table, state: Any, depth: int, seconds: float, resources: Resources) -> int | None:
    if table.game.perft_moves is not None:
        return None
    from ruleproof.play.state_graph import Unfinished, request_for, sequences
    from ruleproof.symbolic.state.values import Refusal

    with contextlib.suppress(Refusal, Unfinished, OutOfBudget, MemoryError):
        return sequences(request_for(table.claim, state, Budget(steps=seconds * SECOND), resources), depth)
    return None
