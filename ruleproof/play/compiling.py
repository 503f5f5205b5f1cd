"""Compiles a routine over a game, such as a search, together with the game's own code.

A routine is written once, as a function of `Rules`. It runs in CPython wherever compiled code gives up.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ruleproof.engines.explore.concrete.scratch import NotCompiled, is_admitted
from ruleproof.escaping import printable
from ruleproof.language.games import Action, Game
from ruleproof.play.table import Table
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation
from ruleproof.symbolic.obligations.calls import calls_of
from ruleproof.symbolic.state.values import Refusal

if TYPE_CHECKING:
    from ruleproof.engines.explore.concrete.compiled import Compiled

Moves = Callable[[Any], list[Action]]
_MOST_LISTED = 20_000
_MOST_KEPT = 8


class Rules(NamedTuple):
    game: Game[Any]
    enabled: Moves
    """The legal moves, where the game is known not to be over."""
    after: Callable[[Any, Action], Any]


Routine = Callable[[Rules], Callable[..., Any]]
_kept: dict[tuple[Game[Any], Routine], Compiled | str] = {}
"""Each compiled routine, or why there is none. The oldest comes first."""


def compiled(table: Table, routine: Routine) -> Compiled:
    """The code depends only on the game, and not on the position at which it is first wanted.

    Raises `NotCompiled`, and so does a call of the result.
    """
    from ruleproof.engines.explore.concrete.compiled import Compiled

    if (key := (table.game, routine)) not in _kept:
        if len(_kept) >= _MOST_KEPT:
            del _kept[next(iter(_kept))]
        try:
            _kept[key] = Compiled(routine(_plain_rules(table)), table.claim.initials[:1])
        except NotCompiled as problem:
            _kept[key] = str(problem)
    if isinstance(found := _kept[key], str):
        raise NotCompiled(found)
    return found


@lru_cache(64)
def tell_once(text: str) -> None:
    print(printable(f"note: {text}"), file=sys.stderr)


def _plain_rules(table: Table) -> Rules:
    claim, offered = table.claim, table.game.moves
    for each in claim.operations:
        if not claim.is_plain(each):
            raise NotCompiled(f"{each.name} does not just take immutable values and return the next state")
    operations = tuple(each.function for each in claim.operations)

    def after(state: Any, action: Action) -> Any:
        assert action.operation in operations
        return action.operation(state, *action.arguments)

    if offered is not None:
        return Rules(table.game, lambda state: list(offered(state)), after)
    listers = tuple(_lister(claim, each) for each in claim.operations)
    return Rules(table.game, lambda state: [move for each in listers for move in each(state)], after)


def _lister(claim: MachineClaim, operation: Operation) -> Moves:
    """Tries the preconditions on every row of arguments."""
    try:
        rows = calls_of(claim, operation, draws=False).listed
    except Refusal:
        rows = None
    if rows is None or rows.cuts or rows.count > _MOST_LISTED:
        raise NotCompiled(f"{operation.name} has too many arguments to try each; give the Game moves=")
    declaration, actions = operation.declaration, tuple(Action(operation.function, row) for row in rows)
    return lambda state: [each for each in actions if is_admitted(declaration, state, each.arguments)]
