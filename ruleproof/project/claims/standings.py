"""What a solver asks of a game's state, as plain functions that the evaluator reads like a spec's own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ruleproof.language.games import Game


def is_over_in(game: Game[Any]) -> Callable[[Any], bool]:
    outcome = game.outcome

    def is_over(state: Any) -> bool:
        return outcome(state) is not None

    return is_over


def is_first_in(game: Game[Any]) -> Callable[[Any], bool]:
    to_move, first = game.to_move, game.players[0]

    def is_first(state: Any) -> bool:
        return to_move(state) == first

    return is_first


def margin_in(game: Game[Any]) -> Callable[[Any], int | None]:
    """The margin is the first player's lead in a finished game. Without scores it is 1, 0 or -1."""
    outcome, scores, (first, second) = game.outcome, game.scores, game.players

    def margin(state: Any) -> int | None:
        result = outcome(state)
        if result is None:
            return None
        if scores is None:
            return (first in result.winners) - (second in result.winners)
        points = scores(state)
        return points[first] - points[second]

    return margin


def bounded_margin_in(game: Game[Any], limit: int) -> Callable[[Any], int]:
    """The bounded margin is `-limit` while the game goes on."""
    margin = margin_in(game)

    def bounded_margin(state: Any) -> int:
        value = margin(state)
        assert value is None or -limit < value < limit
        return -limit if value is None else value

    return bounded_margin
