"""Runs the search's inputs, so that no single one can use up its time.

A call is given up after a number of lines. One line, such as `2**n`, cannot be interrupted, so a huge number
is approached in steps, each of which must have been cheap.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from random import Random

from ruleproof.declarations.types.model import Product
from ruleproof.engines.sample.drawing.places import places_in
from ruleproof.engines.sample.drawing.variations import Row
from ruleproof.engines.sample.guard import Sizes, sizes_of
from ruleproof.engines.sample.trials import MOST_RETRIED, Status, Trial
from ruleproof.runtime.literals import write

_FIRST_LINES, _USUAL_LINES, _MOST_LINES = 20_000, 80_000, 1_280_000
_LINES_PER_TRY, _LINES_PER_LETTER = 100, 2
"""This is about what it costs to make an input, which no trace sees."""
_HARMLESS, _STRIDE, _LAST_STEP = 2**12, 8, 2**66
_RETRIED, _FEW, _MOST_IN_VAIN = 2, 3, 12


class Runner:
    def __init__(self, trial: Trial, described: Product, chance: Random) -> None:
        self._trial, self._described, self._chance = trial, described, chance
        self._lines, self._at_this_limit = _FIRST_LINES, 0
        """The lines that a call may run, and how many calls have been given up there."""
        self._given_up: list[tuple[Row, Sizes]] = []
        self._reach = [_HARMLESS] * len(described.items)
        """For each argument, how large its numbers may be."""
        self._at_their_limit: set[int] = set()

    @property
    def is_hopeless(self) -> bool:
        """Whether many calls have been given up, at ever higher limits, and none has ended."""
        return not self._trial.passed and len(self._given_up) > _MOST_IN_VAIN

    def charge(self, letters: int) -> None:
        self._trial.deadline.check()
        self._trial.guard.spent += _LINES_PER_TRY + _LINES_PER_LETTER * letters

    def run(self, row: Row, on_start: Callable[[], None]) -> Status:
        sizes = sizes_of(dict(enumerate(row)))
        if self._is_likely_costly(sizes):
            return Status.GIVEN_UP
        for (at, measure), size in sizes.items():
            assert isinstance(at, int)
            if measure != "items" and size > self._reach[at] and not self._can_reach(row, at, size):
                return Status.GIVEN_UP if self._trial.failing is None else Status.FAILED
        on_start()
        if (status := self._status(row)) is Status.GIVEN_UP:
            self._given_up.append((row, sizes))
            self._at_this_limit += 1
            is_always = self._at_this_limit >= _FEW and not self._trial.passed
            is_usual = sum(not each for _, each in self._given_up) > _FEW + len(self._trial.passed)
            if is_always or (is_usual and self._lines < _USUAL_LINES):  # Even small inputs are costly.
                self._lines, self._at_this_limit = min(4 * self._lines, _MOST_LINES), 0
        return status

    def _is_likely_costly(self, sizes: Sizes) -> bool:
        """Whether it is as large in each respect as several that were given up. Some still get a try."""
        below = (
            each for _, each in self._given_up if each and all(sizes.get(k, 0) >= n for k, n in each.items())
        )
        return bool(self._trial.passed) and sum(1 for _ in below) >= _FEW and self._chance.random() < 0.95

    def _status(self, row: Row) -> Status:
        return self._trial.briefly(row, self._chance.randrange(MOST_RETRIED), self._lines)

    def _can_reach(self, row: Row, at: int, size: float) -> bool:
        """A precondition may ask for a large number, so rejected steps are passed over but prove nothing."""
        limit, rejected = self._reach[at], 0
        while (limit := limit * _STRIDE) < min(size, _LAST_STEP) * _STRIDE and rejected < 2:
            if at in self._at_their_limit:
                return False
            if (step := self._clamped(row, limit)) is None:
                break
            if (status := self._status(step)) in (Status.GIVEN_UP, Status.FAILED):
                self._at_their_limit.add(at)
                return False
            rejected += status is Status.REJECTED
            self._reach[at] = limit if status is Status.PASSED else self._reach[at]
        return True

    def _clamped(self, row: Row, limit: int) -> Row | None:
        with contextlib.suppress(Exception):  # A `__post_init__` may refuse the number.
            for _ in range(10):
                numbers = (x for x in places_in(row, self._described) if type(x.value) in (int, float))
                if (place := next((each for each in numbers if abs(each.value) > limit), None)) is None:
                    break
                row = place.put(type(place.value)(math.copysign(limit, 1 if place.value > 0 else -1)))
            return row
        return None

    def finish(self) -> None:
        """The smallest calls that were given up get more time. They may fail late, or never end."""
        small = [row for row, sizes in self._given_up if not sizes]
        for row in sorted(small, key=lambda each: len(write(each)))[:_RETRIED]:
            if self._trial.failing is None:
                self._trial.fails(row, 0)
