"""Making a `Fraction`, and rounding one."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, cast

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import operators
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, lowered
from ruleproof.symbolic.stdlib.floats import to_integer
from ruleproof.symbolic.values.floats import Real
from ruleproof.symbolic.values.fractions import Ratio, as_ratio


@models(Fraction)
def _fraction(ev: Evaluator, numerator: Value = 0, denominator: Value = ABSENT) -> Value:
    def exactly(value: Value) -> Value:
        if ratio := as_ratio(form_of(ev, value)):
            return ratio.lowered()
        if denominator is not ABSENT:
            raise Refusal("Fraction(a, b) is modelled for integers and fractions")
        return run_concretely(ev, Fraction, [value])

    top = ev.flow.each(numerator, exactly)
    if denominator is ABSENT:
        return top
    return operators.binary(ev, ast.Div, top, ev.flow.each(denominator, exactly))


def _ceiling(value: Ratio) -> Term:
    return logic.scale(-1, value.times(Ratio(integer(-1))).floor())


def _truncated(value: Ratio) -> Term:
    return logic.ite(logic.less(value.numerator, integer(0)), _ceiling(value), value.floor())


def _rounding(function: Callable[[Any], int], of_ratio: Callable[[Ratio], Term]) -> None:
    @models(function)
    @per_option
    def rounded(ev: Evaluator, value: Value, /) -> Value:
        if isinstance(value, Real):
            return to_integer(ev, value, function.__name__)
        if isinstance(value, Ratio | Term):
            return lowered(of_ratio(value) if isinstance(value, Ratio) else logic.as_int(value))
        return run_concretely(ev, function, [value])


_rounding(math.floor, Ratio.floor)
_rounding(math.ceil, _ceiling)
_rounding(math.trunc, _truncated)


def _part(name: str) -> None:
    @method(name, Fraction, int, is_property=True)
    def read(ev: Evaluator, value: Value, /) -> Value:
        if isinstance(value, Term):
            return value if name == "numerator" else 1
        if not isinstance(value, Ratio):
            return cast(int, getattr(value, name))
        parts = value.numerator, value.denominator
        divisor = ev.call(math.gcd, list(map(lowered, parts)))
        return operators.binary(ev, ast.FloorDiv, lowered(parts[name == "denominator"]), divisor)


_part("numerator")
_part("denominator")
