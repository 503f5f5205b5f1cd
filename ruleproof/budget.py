"""The work that a claim may cost, and the deadline at which it is given up whatever is left.

Work is counted in steps, which do not depend on the machine or on its load. Code that works adds its steps to
one meter for the whole process, and a `Budget` is a limit on that meter, just as a `Deadline` is a limit on
the clock. Every choice of what to try next reads a budget. A deadline only ends the work.
"""

from __future__ import annotations

import math
import time

SECOND = 1_000_000
"""The steps that an ordinary processor takes in about a second. Allowances are written as multiples of it."""

_STEPS_PER_CALL = 120


class OutOfTime(BaseException):
    """The deadline has passed. This is no `Exception`, so that no handler in a spec swallows it."""


class OutOfBudget(BaseException):
    """A piece of work has used the steps that it was given. Another strategy may still decide the claim."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds
        self._whole = self
        self.has_expired = False
        """Some work found this deadline, or a part of it, passed. Its outcome may differ on another run."""

    @property
    def left(self) -> float:
        if (left := self._end - time.monotonic()) > 0:
            return left
        self.has_expired = self._whole.has_expired = True
        return 0.0

    def within(self, seconds: float) -> Deadline:
        """Return a deadline that is at most `seconds` away, and no later than this one."""
        part = Deadline(min(seconds, self.left))
        part.seconds, part._whole = self.seconds, self._whole
        return part

    def check(self) -> None:
        if time.monotonic() >= self._end and not self.left:
            raise OutOfTime

    @property
    def reason(self) -> str:
        """The reason to give for a claim that this deadline has left undecided."""
        return f"not decided in {self.seconds:g} s; --timeout gives it longer"


class Meter:
    """The steps that this process has taken so far."""

    __slots__ = ("steps",)

    def __init__(self) -> None:
        self.steps = 0


METER = Meter()


class Budget:
    """So many steps from now. All the work of the process counts, so a part also uses up the whole."""

    def __init__(self, deadline: Deadline | None = None, steps: float = math.inf, effort: float = 1) -> None:
        self.deadline = deadline or Deadline()
        self.effort = effort
        """The user's factor for each allowance that limits how strong a verdict can become."""
        self._start = METER.steps
        self._end = METER.steps + steps

    @property
    def spent(self) -> int:
        return METER.steps - self._start

    @property
    def left(self) -> float:
        return max(0, self._end - METER.steps)

    def part(self, steps: float) -> Budget:
        """Return a budget of at most `steps`, which ends no later than this one."""
        return Budget(self.deadline, min(steps, self.left), self.effort)

    def refund(self) -> None:
        """Give back to every budget the steps that were spent since this one began."""
        METER.steps = self._start

    def spend(self, steps: int = _STEPS_PER_CALL) -> None:
        """Count the steps, and then `check`. The default is the cost of evaluating a call symbolically."""
        METER.steps += steps
        self.check()

    def check(self) -> None:
        """Raise `OutOfTime` if the deadline has passed, and else `OutOfBudget` if no steps are left."""
        self.deadline.check()
        if METER.steps >= self._end:
            raise OutOfBudget
