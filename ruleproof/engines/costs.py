"""Estimates of what a machine costs to run in CPython, in the steps that a `Budget` counts.

They depend on the claim alone, so the work that they allow is the same on every machine and under any load.
"""

from __future__ import annotations

from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.literals import write

PREDICATE_COST = 20
"""The cost of testing a precondition or an invariant once."""

_CALL_COST = 50
_COST_PER_CHARACTER = 4


def step_cost(claim: MachineClaim) -> int:
    """A move costs more in a larger state, because its type checks and contracts range over the state."""
    return _CALL_COST + _COST_PER_CHARACTER * len(write(claim.initials[0]))
