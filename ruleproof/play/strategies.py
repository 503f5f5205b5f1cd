"""The players that every game has, a game's or a user's own, and chains of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from ruleproof.declarations.lazy import signature_of
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.games import Action
from ruleproof.play import monte_carlo, search
from ruleproof.play.lineups import HUMAN
from ruleproof.play.plugins import named_function
from ruleproof.play.table import Table
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import brief


@dataclass(frozen=True)
class Turn:
    table: Table
    state: Any
    moves: Mapping[str, Action]
    """The legal moves, sorted by their text."""
    random: Random
    is_chained: bool = False
    """Another strategy is asked if this one declines."""

    def shuffled(self) -> list[Action]:
        return self.random.sample(list(self.moves.values()), len(self.moves))


Strategy = Callable[[Turn], Action | None]
"""A strategy returns None to decline."""


def _first(turn: Turn) -> Action:
    return next(iter(turn.moves.values()))


def _random(turn: Turn) -> Action:
    return turn.random.choice(list(turn.moves.values()))


def _greedy(turn: Turn) -> Action:
    table, player = turn.table, turn.table.game.to_move(turn.state)

    def gain(action: Action) -> tuple[float, float]:
        after = table.after(turn.state, action)
        outcome = table.game.outcome(after)
        return table.lead(after, player), table.utility(after, player, outcome) if outcome else 0

    return max(turn.shuffled(), key=gain)


def _search(turn: Turn) -> Action:
    if turn.table.game.chance is not None or len(turn.table.game.players) != 2:
        return monte_carlo.best_move(turn.table, turn.state, turn.shuffled(), turn.random)
    return search.best_move(turn.table, turn.state, turn.shuffled())


_SHARED: dict[str, Strategy] = {"first": _first, "random": _random, "greedy": _greedy, "search": _search}


def strategy_names(table: Table) -> list[str]:
    return list(dict.fromkeys([*_SHARED, *table.game.strategies]))


def _call_custom(name: str, function: Callable[..., object], turn: Turn) -> Action | None:
    """Passes the state, the moves as text, and whichever extras the function has parameters for."""
    table, state = turn.table, turn.state

    def after(move: str, start: Any = state) -> Any:
        return table.after(start, table.read_legal_move(start, move))

    parameters = signature_of(function).parameters
    offered = {"after": after, "random": turn.random, "is_chained": turn.is_chained}
    extras = {key: value for key, value in offered.items() if key in parameters}
    given = (table.claim.private(state), tuple(turn.moves))
    try:
        choice = function(*given[: len(parameters) - len(extras)], **extras)
    except Exception as error:
        raise RuleproofError(f"the strategy {name} failed: {describe(error)}") from None
    if choice is None or choice in turn.moves.values():
        return choice  # type: ignore[return-value]
    if not isinstance(choice, str):
        raise RuleproofError(
            f"the strategy {name} chose {brief(choice)}, which is not the text of a legal move"
        )
    try:
        return turn.moves.get(choice) or table.read_legal_move(state, choice)
    except RuleproofError as error:
        raise RuleproofError(f"the strategy {name} chose a move that it may not: {error}") from None


def _named(table: Table, name: str, human: Strategy | None, inside: tuple[str, ...]) -> Strategy:
    own = None if name in inside else table.game.strategies.get(name)
    if isinstance(own, str):
        return strategy(table, own, human, (*inside, name))
    if own is not None or ":" in name:
        return partial(_call_custom, name, own or named_function(table, name))
    if name == HUMAN:
        if human is None:
            raise RuleproofError("a match is for computers only; use `play` for a person")
        return human
    if name not in _SHARED:
        hint = suggestion(name, [HUMAN, *strategy_names(table)])
        raise RuleproofError(
            f"there is no player named {name!r}. {hint} Your own is written module:function."
        )
    return _SHARED[name]


def strategy(
    table: Table, text: str, human: Strategy | None = None, inside: tuple[str, ...] = ()
) -> Strategy:
    """`a+b` asks `b` where `a` declines."""
    links = [_named(table, name.strip(), human, inside) for name in text.split("+")]

    def choose(turn: Turn) -> Action | None:
        turns = [replace(turn, is_chained=True)] * (len(links) - 1) + [turn]
        return next(filter(None, (link(each) for link, each in zip(links, turns, strict=True))), None)

    return choose
