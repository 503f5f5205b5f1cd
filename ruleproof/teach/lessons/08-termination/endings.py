"""Given: the marking uses its own copy of this file."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval
from icontract import require


@dataclass(frozen=True)
class Reversi:
    empty: Annotated[int, Interval(ge=0, le=60)]
    passes: Annotated[int, Interval(ge=0, le=2)]
    """Since the last disc was placed."""


START = Reversi(empty=60, passes=0)


def is_over(game: Reversi) -> bool:
    return game.passes == 2


@require(lambda game: not is_over(game) and game.empty > 0)
def place_a_disc(game: Reversi) -> Reversi:
    return Reversi(game.empty - 1, passes=0)


@require(lambda game: not is_over(game))
def pass_the_turn(game: Reversi) -> Reversi:
    return Reversi(game.empty, game.passes + 1)
