"""What some random runs of a machine have done, whichever engine made them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ruleproof.engines.findings import Finding
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run

TESTABLE = ("step", "always", "measure", "deadlock", "each_step", "refines")
"""The forms of the goals that a run can refute."""


@dataclass
class Tally:
    runs: int = 0
    ended: int = 0
    """The runs that came to a state in which nothing is enabled."""
    longest: int = 0
    fired: Counter[str] = field(default_factory=Counter)
    failures: dict[Goal, Run] = field(default_factory=dict)
    checked: set[Goal] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    """What has ended some runs early."""

    def __add__(self, other: Tally) -> Tally:
        (fired := self.fired.copy()).update(other.fired)  # Adding counters would drop the zeros.
        return Tally(
            self.runs + other.runs,
            self.ended + other.ended,
            max(self.longest, other.longest),
            fired,
            self.failures or other.failures,
            self.checked | other.checked,
            [*self.notes, *other.notes],
        )

    @property
    def summary(self) -> str:
        return (
            f"{_counted(self.runs, 'run')}, {_counted(self.fired.total(), 'step')}, {self.ended:,} to the end"
        )

    @property
    def extent(self) -> str:
        return f"{_counted(self.runs, 'random run')} of up to {self.longest:,} steps"


class Sampled(NamedTuple):
    finding: Finding
    tally: Tally


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
