"""The work that a claim may cost, and the deadline at which it is given up whatever is left."""

from __future__ import annotations

import math
import time


class OutOfTime(BaseException):
    """Not an `Exception`, so that no handler in a spec swallows it."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def within(self, seconds: float) -> Deadline:
        """A deadline that is at most `seconds` away, and no later than this one."""
        part = Deadline(min(seconds, self.left))
        part.seconds = self.seconds  # Its excuse names the time that the user gave.
        return part

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfTime

    @property
    def excuse(self) -> str:
        return f"not decided in {self.seconds:g} s; --timeout gives it longer"


class OutOfBudget(BaseException):
    """A piece of work has used the steps that it was given. Another way may still decide the claim."""


class Budget:
    """An amount of work, counted in steps, so that it ends at the same point on every machine."""

    def __init__(self, deadline: Deadline | None = None, steps: float = math.inf) -> None:
        self.deadline = deadline or Deadline()
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.deadline.check()
        self.left -= steps
        if self.left < 0:
            raise OutOfBudget
