"""What is found out about a mutant. It is plain data, which passes between processes."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

from ruleproof.mutation.mutants import Mutant


class Status(StrEnum):
    NOTICED = "noticed"
    BROKEN = "broken"
    """The code can no longer be imported."""
    EQUIVALENT = "equivalent"
    EXPLAINED = "explained"
    """The project records it as equivalent, with a reason that nothing has checked."""
    SURVIVED = "survived"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Difference:
    """A valid call that was run in CPython with and without the mutant."""

    function: str
    arguments: dict[str, str]
    constants: dict[str, object]
    original: str
    mutated: str


@dataclass(frozen=True)
class Comparison:
    """A comparison with neither a difference nor `is_same` is undecided."""

    reason: str | None = None
    difference: Difference | None = None
    is_same: bool = False
    bounds: tuple[str, ...] = ()
    constants: tuple[dict[str, object], ...] = ()
    is_suspect: bool = False
    """There is an input on which the mutant has not ended."""


@dataclass(frozen=True)
class Outcome:
    mutant: Mutant
    status: Status
    reason: str | None = None
    noticed_by: str | None = None
    comparison: Comparison = field(default_factory=Comparison)
    entry: dict[str, str] | None = None
    """The keys by which an explanation would name the mutant."""
