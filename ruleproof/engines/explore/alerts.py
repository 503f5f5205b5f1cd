"""The reasons for which native code hands a state back to Python."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from ruleproof.declarations.sources import Place
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation
from ruleproof.symbolic.state.events import UnmodelledPath


class Stage(Enum):
    IN_STATE = auto()
    IN_MOVE = auto()
    """The signal `MOVE` has the number of a move, which has made no successor."""
    AFTER_MOVE = auto()
    """The signal `MOVE` has the position of a successor among all of them."""


class Notice(Enum):
    POOL_IS_FULL = auto()
    CONSTRAINT_CUTS = auto()
    RENAMING_FAILS = auto()
    """The code fails on a renaming of the state, and not on the state."""


@dataclass(frozen=True)
class Caveat:
    """Some goals hold only as far as the search can tell."""

    goals: tuple[Goal, ...]
    text: str


@dataclass(frozen=True)
class Unreliable(UnmodelledPath):
    """An operation's arguments cannot be drawn from this state."""

    operation: Operation | None = None


def unreliable(operation: Operation, reason: str) -> Unreliable:
    return Unreliable(reason, Place("", 0), operation=operation)


@dataclass(frozen=True)
class Alert:
    cause: Goal | UnmodelledPath | Caveat | Notice
    stage: Stage = Stage.IN_STATE
    reached: int | None = None
    """A `reachable` goal is true for the arguments at this position."""
