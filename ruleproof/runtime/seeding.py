"""Seeds the `random` module for a spec's own use, so that a failure by chance can be replayed."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable
from functools import cache


@cache
def _first_draw(seed: int) -> float:
    return random.Random(seed).random()


class Seeding:
    """The seed travels with the free choices of a counterexample, as the call that sets it."""

    def __init__(self, seed: int) -> None:
        self._seed, self._is_started, self._is_used = seed, False, False

    @classmethod
    def among(cls, picks: Iterable[str]) -> Seeding:
        found = (re.fullmatch(r"random\.seed\(([0-9]{1,9})\)", each) for each in picks)
        return cls(next((int(each[1]) for each in found if each), 0))

    def restart(self) -> None:
        """This comes before the arguments are built, and again before the call."""
        self._is_used |= self._is_started and random.random() != _first_draw(self._seed)
        self._is_started = True
        random.seed(self._seed)

    @property
    def written(self) -> tuple[str, ...]:
        """Nothing, unless a number has been drawn."""
        self.restart()
        return (f"random.seed({self._seed})",) * self._is_used
