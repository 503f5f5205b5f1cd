"""What an engine reports. A counterexample in a finding is not believed until it has been replayed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ruleproof.project.claims.machines import Run
from ruleproof.verdicts import FailedCheck, Verdict


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    reason: str | None = None
    arguments: Mapping[str, Any] | None = None
    """The inputs on which a function's claim fails."""
    run: Run | None = None
    """The path on which a machine's goal fails, or that reaches what is to be reached."""
    picks: tuple[str, ...] = ()
    """The values that `choose` and implicit functions are to try first in the replay."""
    calls: tuple[str, ...] = ()
    """The statements that build the arguments, if some of those have constructors of their own."""
    leads: tuple[Mapping[str, Any], ...] = ()
    """Inputs on which the prover has met code that it does not model."""
    strategies: frozenset[str] = frozenset()
    """The names of the proof strategies that led to it."""
    assumes: frozenset[str] = frozenset()
    """What it rests on that was not proved."""
    failed_check: FailedCheck | None = None
    """Why induction gave no proof."""

    def assuming(self, texts: Iterable[str]) -> Finding:
        """Return the finding with these assumptions too, if it is one that can rest on any.

        A call or a run that is replayed in CPython needs none, and an undecided claim says nothing.
        """
        is_replayed = self.arguments is not None or self.run is not None
        if is_replayed or self.verdict.strength == 0:
            return self
        return replace(self, assumes=self.assumes.union(texts))

    def noting(self, *notes: str | None) -> Finding:
        """Return the finding with these notes after its reason."""
        return replace(self, reason="; ".join(filter(None, [self.reason, *notes])) or None)


def weakest(a: Finding, b: Finding) -> Finding:
    """Return the finding for a whole, given those for two of its parts. A vacuous part adds nothing."""
    if Verdict.VACUOUS in (a.verdict, b.verdict):
        weaker = b if a.verdict is Verdict.VACUOUS else a
    else:
        weaker = b if b.verdict.strength < a.verdict.strength else a
    return replace(weaker, strategies=a.strategies | b.strategies)
