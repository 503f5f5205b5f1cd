"""Given: the marking uses its own copy of this file.

Reversi on a board of 4×4, as counts of discs. The rule book speaks of Black and White. The program
speaks of the player to move and the other, so that one piece of code serves for both.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval
from icontract import invariant, require

from ruleproof import Machine

Count = Annotated[int, Interval(ge=0, le=16)]
Flips = Literal[1, 2, 3]


@invariant(lambda self: self.black + self.white <= 16)
@dataclass(frozen=True)
class Score:
    black: Count
    white: Count
    to_move: Literal["black", "white"]


@require(lambda score, flips: score.to_move == "black" and flips <= score.white)
@require(lambda score: score.black + score.white < 16)
def black_moves(score: Score, flips: Flips) -> Score:
    return Score(score.black + flips + 1, score.white - flips, "white")


@require(lambda score, flips: score.to_move == "white" and flips <= score.black)
@require(lambda score: score.black + score.white < 16)
def white_moves(score: Score, flips: Flips) -> Score:
    return Score(score.black - flips, score.white + flips + 1, "black")


rule_book = Machine(initial=Score(2, 2, "black"), operations=[black_moves, white_moves], final=lambda _: True)


@invariant(lambda self: self.mine <= self.discs)
@dataclass(frozen=True)
class Tally:
    discs: Annotated[int, Interval(ge=4, le=16)]
    """All that are on the board. Black moves first, and nobody passes."""
    mine: Count
    """Those of the player to move."""


START = Tally(discs=4, mine=2)


@require(lambda tally, flips: tally.discs < 16 and flips <= tally.discs - tally.mine)
def move(tally: Tally, flips: Flips) -> Tally:
    return Tally(tally.discs + 1, tally.discs - tally.mine - flips)
