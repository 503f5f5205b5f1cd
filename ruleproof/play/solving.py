"""The value of a position under best play."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import DEEPEST, Action
from ruleproof.play.lookahead import Lookahead
from ruleproof.play.state_graph import Unfinished, request_for, solved
from ruleproof.play.table import Table
from ruleproof.project.claims.standings import margin_in
from ruleproof.symbolic.state.values import Refusal

_FOR_THE_GRAPH, _FOR_LOOKING_AHEAD = 300.0, 20.0


@dataclass(frozen=True)
class Solution:
    value: int | None
    """The value is that for the player to move."""
    method: str
    """How it was found, or why it was not."""
    best_moves: list[Action] = field(default_factory=list)
    is_cut_short: bool = False


def solve(
    table: Table, state: Any, depth: int | None, timeout: float | None, resources: Resources
) -> Solution:
    game = table.game
    if game.chance is not None or len(game.players) != 2:
        kind = "a game of chance" if game.chance else f"for {len(game.players)} players"
        raise RuleproofError(f"{table.name} is {kind}, and `solve` is for two players and no chance")
    sign = 1 if game.to_move(state) == game.players[0] else -1
    if (final := margin_in(game)(state)) is not None:
        return Solution(sign * final, "the game is over")
    deadline, ahead = Deadline(timeout or _FOR_THE_GRAPH), Lookahead(table, state)
    try:
        if depth is not None:
            return _within(ahead, depth, deadline)
        with contextlib.suppress(OutOfTime):  # A game that is nearly over is not worth compiling.
            if quick := ahead.played_out(DEEPEST, deadline):
                return Solution(quick[0], "by playing it out", quick[1])
        with contextlib.suppress(Refusal):
            if not (
                request := request_for(table.claim, state, Budget(deadline), resources)
            ).uses_offered_moves:
                value, best, count = solved(request)
                return Solution(sign * value, f"from all {count:,} states", best)
    except Unfinished as unfinished:
        return Solution(None, str(unfinished), is_cut_short=True)
    except (OutOfTime, MemoryError) as error:
        lack = deadline.reason if isinstance(error, OutOfTime) else resources.out_of_memory(None)
        return Solution(None, lack, is_cut_short=True)
    return _by_iterative_deepening(ahead, deadline if timeout else Deadline(_FOR_LOOKING_AHEAD))


def _within(ahead: Lookahead, depth: int, deadline: Deadline) -> Solution:
    moves = f"within {depth} move{'s' * (depth != 1)}"
    if (found := ahead.forced(depth, deadline)) is None:
        return Solution(None, f"no result is forced {moves}")
    return Solution(found[0], f"forced {moves}", found[1])


def _by_iterative_deepening(ahead: Lookahead, deadline: Deadline) -> Solution:
    """Solves a game whose states cannot be listed."""
    last = _within(ahead, 0, deadline)
    try:
        for depth in range(1, DEEPEST + 1):
            if (last := _within(ahead, depth, deadline)).value is not None:
                return last
    except OutOfTime:
        return Solution(None, f"{last.method}; {deadline.reason}", is_cut_short=True)
    return Solution(None, last.method, is_cut_short=True)
