"""The context of `decimal`, which any code may change, and which decides how every Decimal is rounded."""

from __future__ import annotations

import decimal

PRECISION = 28
_TRAPS = ["DivisionByZero", "InvalidOperation", "Overflow"]
_DEFAULT = PRECISION, decimal.ROUND_HALF_EVEN, -999_999, 999_999, 1, 0, _TRAPS


def changed_settings() -> list[tuple[object, ...]]:
    """Those of this thread's context and of the one that new threads start from, unless they are Python's."""
    found: list[tuple[object, ...]] = []
    for now in (decimal.getcontext(), decimal.DefaultContext):
        traps = sorted(signal.__name__ for signal, is_on in now.traps.items() if is_on)
        found.append((now.prec, now.rounding, now.Emin, now.Emax, now.capitals, now.clamp, traps))
    return [each for each in found if each != _DEFAULT]
