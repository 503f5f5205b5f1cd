"""What `conform` has found, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum


class Fit(StrEnum):
    FITS = "fits"
    MISFIT = "does not fit"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class NearCall:
    call: str
    """It is empty for an initial state."""
    why: tuple[str, ...]


@dataclass(frozen=True)
class Broken:
    """A claim of the machine that fails along the log."""

    claim: str
    line: int
    error: str
    state: str
    is_certain: bool = True
    """It fails on every run that fits the log, though perhaps not at this line on each."""


@dataclass(frozen=True)
class Conformance:
    machine: str
    log: str
    verdict: Fit
    constants: dict[str, object] = field(default_factory=dict)
    steps: int = 0
    """So many steps fit."""
    line: int | None = None
    """The first line that fits no run, or at which the search has stopped."""
    reason: str | None = None
    nearest: tuple[NearCall, ...] = ()
    possible_states: int = 0
    """How many states the machine can be in after the steps that fit."""
    states: tuple[str, ...] = ()
    """The first few of them."""
    possible_calls: tuple[str, ...] = ()
    broken: tuple[Broken, ...] = ()
    notes: tuple[str, ...] = ()
    vdm_fields: dict[str, list[str]] | None = None
