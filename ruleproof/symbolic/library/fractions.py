"""Making a `Fraction`, and rounding one."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic import operators, rationals
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.values import ABSENT, Ratio, Refusal, Value, is_concrete, is_number, lowered

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


@models(Fraction)
def _fraction(ev: Evaluator, numerator: Value = 0, denominator: Value = ABSENT) -> Value:
    def exactly(value: Value) -> Value:
        if is_number(value) or rationals.is_fraction(value):
            return rationals.product(value, 1)
        if denominator is not ABSENT:
            raise Refusal("Fraction(a, b) is modelled for integers and fractions")
        return natively(ev, Fraction, [value])

    top = ev.each(numerator, exactly)
    return top if denominator is ABSENT else operators.binary(ev, ast.Div, top, ev.each(denominator, exactly))


def _ceiling(value: Ratio) -> Term:
    return logic.scale(-1, rationals.floor(rationals.product(value, -1)))


def _truncated(value: Ratio) -> Term:
    return logic.ite(logic.less(value.numerator, integer(0)), _ceiling(value), rationals.floor(value))


def _rounding(function: Callable[[Any], int], of_ratio: Callable[[Ratio], Term]) -> None:
    def on_one(ev: Evaluator, value: Value) -> Value:
        if isinstance(value, Ratio | Term):
            return lowered(of_ratio(value) if isinstance(value, Ratio) else logic.as_int(value))
        return natively(ev, function, [value])

    models(function)(lambda ev, number, /: ev.each(number, lambda value: on_one(ev, value)))


_rounding(math.floor, rationals.floor)
_rounding(math.ceil, _ceiling)
_rounding(math.trunc, _truncated)


def _part(name: str) -> None:
    @method(name, Fraction, int, is_property=True)
    def read(ev: Evaluator, value: Value, /) -> Value:
        if is_concrete(value):
            return getattr(value, name)
        if isinstance(value, Term):
            return value if name == "numerator" else 1
        parts = value.numerator, rationals.denominator_of(value)
        divisor = ev.call(math.gcd, list(map(lowered, parts)))
        return operators.binary(ev, ast.FloorDiv, lowered(parts[name == "denominator"]), divisor)


_part("numerator")
_part("denominator")
