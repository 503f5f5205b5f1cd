"""The annotations that authors put in loops. Every `import ruleproof` loads this module."""

from __future__ import annotations

from typing import Any


def loop_invariant(holds: object) -> None:
    """In a loop's body: a condition that is true whenever this line is reached."""
    if not holds:
        _violate("the loop invariant does not hold")


def decreases(amount: int | tuple[int, ...]) -> None:
    """In a loop's body: a natural number that falls with every round.

    A tuple of natural numbers falls in the order of a dictionary.
    """
    parts: tuple[Any, ...] = amount if type(amount) is tuple else (amount,)
    if any(part < 0 for part in parts):
        _violate(f"a loop's measure must not be negative, but is {amount}")


def _violate(message: str) -> None:
    from ruleproof.runtime.monitor import violate
    from ruleproof.runtime.violations import Violation

    violate(Violation(message, "its loops keep their annotations"))
