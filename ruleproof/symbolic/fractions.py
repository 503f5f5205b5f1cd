"""Python's operators on a fraction and another fraction or an integer."""

from __future__ import annotations

import ast
import functools
import operator
from fractions import Fraction
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import integer
from ruleproof.symbolic import integers, rationals
from ruleproof.symbolic.cases import for_each_value
from ruleproof.symbolic.values import (
    Refusal,
    Value,
    lowered,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ZERO = integer(0)


def arithmetic(ev: Evaluator, kind: type[ast.operator], a: Value, b: Value) -> Value:
    if kind is ast.Mult:
        return rationals.product(a, b)
    if kind is ast.Pow:
        return _raised(ev, a, b)
    (x, y), over = rationals.aligned([a, b])
    if kind is ast.Add or kind is ast.Sub:
        return over(logic.add(x, y) if kind is ast.Add else logic.subtract(x, y))
    if kind not in (ast.Div, ast.FloorDiv, ast.Mod):
        ev.fail(TypeError)
    ev.fail_if(logic.equal(y, _ZERO), ZeroDivisionError)
    if kind is ast.Div:
        return rationals.quotient(a, b)
    return lowered(logic.floor_divide(x, y)) if kind is ast.FloorDiv else over(logic.modulo(x, y))


def _raised(ev: Evaluator, base: Value, exponent: Value) -> Value:
    def to_the(times: Value) -> Value:
        if not isinstance(times, int) or abs(times) > integers.HIGHEST_POWER:
            raise Refusal(f"a fraction's exponent must be an int of at most {integers.HIGHEST_POWER}")
        result = functools.reduce(rationals.product, [base] * abs(times), Fraction(1))
        return result if times >= 0 else ev.call(operator.truediv, [Fraction(1), result])

    return for_each_value(ev, exponent, to_the)
