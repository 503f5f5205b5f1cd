"""Making a `Fraction`, and reading its parts."""

from __future__ import annotations

import ast
import math
from fractions import Fraction
from typing import cast

from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations import operators
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, lowered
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
