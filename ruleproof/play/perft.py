"""Counts the sequences of so many moves, in the way that is quickest for their number."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from ruleproof.budget import SECOND, Budget, OutOfBudget
from ruleproof.engines.explore.concrete.scratch import NotCompiled, briefly
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action
from ruleproof.play.compiling import Rules, compiled, tell_once
from ruleproof.play.parallel import in_parallel
from ruleproof.play.table import Table

Count = Callable[[Any, int], int]
_ENOUGH_TO_GUESS = 0.02
_WORTH_COMPILING, _WORTH_MERGING, _WORTH_PARALLELIZING = 3.0, 4.0, 4.0
"""Each is the estimated seconds of counting without it."""

_LONGEST_GUESS = 60


def counter(rules: Rules) -> Count:
    """It makes every move but the last of each sequence, and merges none."""
    game, enabled, after = rules
    outcome = game.outcome
    moves = game.perft_moves or (lambda state: enabled(state) if outcome(state) is None else [])

    def count(state: Any, depth: int) -> int:
        actions = list(moves(state))
        if depth == 1:
            return len(actions)
        return sum(briefly(count_after, state, each, depth - 1) for each in actions)

    def count_after(state: Any, action: Action, depth: int) -> int:
        return count(after(state, action), depth)

    return count


def natively(table: Table, state: Any, depth: int) -> int:
    """A state at which the compiled code gives up is expanded in CPython."""
    if depth < 2:
        return table.perft(state, depth)
    with contextlib.suppress(NotCompiled):
        return int(compiled(table, counter)(state, depth))
    return sum(natively(table, table.after(state, each), depth - 1) for each in table.counted_moves(state))


@cache
def _opened(game: str, constants: tuple[tuple[str, object], ...]) -> Table:
    """Each process opens the game once, so that its branches share their code or what they have counted."""
    return Table(game, dict(constants))


@dataclass(frozen=True)
class _Branch:
    game: str
    constants: tuple[tuple[str, object], ...]
    position: str | None
    depth: int
    method: Callable[[Table, Any, int], int]

    def count(self, number: int) -> int:
        """Counts the sequences that begin with this move. Moves are numbered in the order of their text."""
        table = _opened(self.game, self.constants)
        state = table.position(self.position)
        actions = sorted(table.counted_moves(state), key=lambda each: table.game.write_move(state, each))
        return self.method(table, table.after(state, actions[number]), self.depth - 1)


def _tried(count: Count, state: Any, depth: int) -> tuple[int | None, float]:
    """Gives the count if it comes at once, and otherwise a guess of the seconds that it will take."""
    found = 1
    for reached in range(1, depth + 1):
        started, before = time.process_time(), found
        if (found := count(state, reached)) == 0 or reached == depth:
            break
        if (seconds := time.process_time() - started) > _ENOUGH_TO_GUESS and reached > 1:
            return None, seconds * max(1, found / before) ** min(depth - reached, _LONGEST_GUESS)
    return found, 0


def perft(table: Table, position: str | None, depth: int, resources: Resources) -> int:
    if table.game.chance is not None:
        raise RuleproofError(f"{table.name} is a game of chance, and perft counts only the moves of players")
    state = table.position(position)
    method: Callable[[Table, Any, int], int] = Table.perft
    found, seconds = _tried(table.perft, state, depth)
    if seconds > _WORTH_COMPILING:
        try:
            (found, seconds), method = _tried(compiled(table, counter), state, depth), natively
        except NotCompiled as problem:
            tell_once(f"the moves are not compiled: {problem}")
    if seconds > _WORTH_MERGING:
        found = _from_the_graph(table, state, depth, seconds / 2, resources)
    if found is not None:
        return found
    if seconds < _WORTH_PARALLELIZING or resources.threads == 1:
        return method(table, state, depth)
    branch = _Branch(table.name, tuple(table.spec.overrides.items()), position, depth, method)
    return sum(in_parallel(table.name, branch.count, range(table.perft(state, 1)), resources.threads))


def _from_the_graph(table: Table, state: Any, depth: int, seconds: float, resources: Resources) -> int | None:
    """Sequences that meet in a state are counted together."""
    if table.game.perft_moves is not None:
        return None
    from ruleproof.play.state_graph import Unfinished, request_for, sequences
    from ruleproof.symbolic.state.values import Refusal

    with contextlib.suppress(Refusal, Unfinished, OutOfBudget, MemoryError):
        return sequences(request_for(table.claim, state, Budget(steps=seconds * SECOND), resources), depth)
    return None
