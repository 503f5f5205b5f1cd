"""What an engine reports. A witness is not believed until it has been replayed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ruleproof.project.claims.machines import Run
from ruleproof.verdicts import Verdict


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str | None = None
    arguments: Mapping[str, Any] | None = None
    """The inputs on which a function's claim fails."""
    run: Run | None = None
    """The path on which a machine's goal fails, or that reaches what is to be reached."""
    picks: tuple[str, ...] = ()
    """Values for `choose` and implicit functions to try first."""


def weakest(a: Finding, b: Finding) -> Finding:
    """The finding for a whole, from those for two of its parts. A vacuous part adds nothing."""
    if Verdict.VACUOUS in (a.verdict, b.verdict):
        return b if a.verdict is Verdict.VACUOUS else a
    return b if b.verdict.strength < a.verdict.strength else a
