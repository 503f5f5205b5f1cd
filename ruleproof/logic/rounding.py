"""The quotient of two integers, rounded to an integer in one of the ways that `decimal` names."""

from __future__ import annotations

from ruleproof.logic.arithmetic import floor_divide, modulo
from ruleproof.logic.choice import at_most, equal, ite, less, select
from ruleproof.logic.connectives import both
from ruleproof.logic.linear import add, scale, subtract
from ruleproof.logic.term import Term, integer

HALF_EVEN = "ROUND_HALF_EVEN"
MODES = (HALF_EVEN, *(f"ROUND_{name}" for name in ("FLOOR", "CEILING", "UP", "DOWN", "HALF_UP", "HALF_DOWN")))
MODE_OF = {"round": HALF_EVEN, "floor": "ROUND_FLOOR", "ceil": "ROUND_CEILING", "trunc": "ROUND_DOWN"}
"""How each of Python's functions rounds."""
_FEW_DIVISORS = 32
_ZERO, _ONE = integer(0), integer(1)


def rounded_quotient(top: Term, bottom: Term, mode: str = HALF_EVEN) -> Term:
    """The result means something only where `bottom` is positive."""
    low, high, _ = bottom.domain
    if bottom is _ONE:
        return top
    if not bottom.is_constant and low > 0 and bottom.domain.is_finite and high - low < _FEW_DIVISORS:
        rows = [rounded_quotient(top, integer(each), mode) for each in range(low, high + 1)]
        return select(subtract(bottom, integer(low)), rows)
    is_half = "HALF" in mode
    # The nearest integer is the floor of a half more.
    top_part, whole = (add(scale(2, top), bottom), scale(2, bottom)) if is_half else (top, bottom)
    floor, is_exact = floor_divide(top_part, whole), equal(modulo(top_part, whole), _ZERO)
    if mode == HALF_EVEN:
        return subtract(floor, both(is_exact, equal(modulo(floor, integer(2)), _ONE)))
    lower, upper = (
        (subtract(floor, is_exact), floor) if is_half else (floor, subtract(add(floor, _ONE), is_exact))
    )
    if mode in ("ROUND_FLOOR", "ROUND_CEILING"):
        return lower if mode == "ROUND_FLOOR" else upper
    return ite(at_most(_ZERO, top) if mode.endswith("UP") else less(top, _ZERO), upper, lower)
