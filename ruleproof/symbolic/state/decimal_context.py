"""The context of `decimal`, which any code may change. Only the default one is modelled."""

from __future__ import annotations

import decimal

from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.values import Refusal

PRECISION = 28
_TRAPS = {decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow}
_DEFAULT = PRECISION, decimal.ROUND_HALF_EVEN, -999_999, 999_999, 1, 0, _TRAPS


def require_default_context(assumptions: Assumptions) -> None:
    """A new thread starts from `DefaultContext`, so that must be as Python made it too."""
    for now in (decimal.getcontext(), decimal.DefaultContext):
        traps = {signal for signal, is_on in now.traps.items() if is_on}
        if (now.prec, now.rounding, now.Emin, now.Emax, now.capitals, now.clamp, traps) != _DEFAULT:
            raise Refusal("the decimal context was changed, and only the default one is modelled")
    assumptions.assume(f"the decimal context is the default one, with {PRECISION} digits")
