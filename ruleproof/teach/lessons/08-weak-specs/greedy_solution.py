"""Reversi: of four moves, pick one that turns the most discs."""

from typing import Annotated

from annotated_types import Interval
from icontract import ensure

from ruleproof import Nat

Move = Annotated[int, Interval(ge=0, le=3)]


@ensure(lambda gains, result: all(gains[result] >= gain for gain in gains))
def best_move(gains: tuple[Nat, Nat, Nat, Nat]) -> Move:
    best = 0
    for move in range(1, 4):
        if gains[move] > gains[best]:
            best = move
    return best
