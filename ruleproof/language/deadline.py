"""The time that is left for one claim."""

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
