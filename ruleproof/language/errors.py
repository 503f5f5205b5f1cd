"""The error that stands for bad input, as opposed to a fault of the toolkit."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class RuleproofError(Exception):
    """Bad input or wrong usage. The message names the place, the cause and the fix."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points from an unknown name to the names that exist."""
    names = sorted(set(known))
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]}?"
    if not names:
        return "There are none."
    return f"There are: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


class OutputLost(BaseException):
    """Standard output or standard error cannot be written.

    It is not an `Exception`, so that nothing takes it for a failure of the spec that was printing.
    """


class NotExecutable(BaseException):
    """CPython cannot evaluate this, as with a choice among endlessly many values.

    That is no fault of the spec. It is not an `Exception`, so that nothing takes it for one.
    """
