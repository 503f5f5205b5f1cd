"""`float`, and the functions of `math` that IEEE 754 defines exactly."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from functools import wraps
from typing import Any

from ruleproof import logic
from ruleproof.logic import Term, floats, integer, negate
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO, Refusal, Value, lowered
from ruleproof.symbolic.values.floats import Real, as_rank, quotient_rank, require_solver, with_sign
from ruleproof.symbolic.values.fractions import Ratio
from ruleproof.symbolic.values.integers import Number

_MOST_DIGITS = 22
_TOLERANCE = floats.constant(1e-9)


def _rank(ev: Evaluator, value: Value) -> Term:
    """The float that a function of `math` converts its argument to."""

    def converted(option: Value) -> Value:
        if isinstance(form := form_of(ev, option), Ratio):
            return Real(quotient_rank(ev, form.numerator, form.denominator))
        if not (isinstance(form, Real) or (isinstance(form, Number) and form.cls in (int, bool))):
            raise Refusal(f"making a float of {form.description} is modelled only where it takes few values")
        return Real(as_rank(ev, form))

    require_solver(ev)
    return Real.of(ev, ev.flow.each(value, converted)).rank


def _on_ranks(function: Callable[..., Any]) -> Callable[[Callable[..., Term | Real]], None]:
    """Register a model that takes ranks. CPython itself is run where the arguments have few values."""

    def register(model: Callable[..., Term | Real]) -> None:
        @models(function)
        @wraps(model)
        def run(ev: Evaluator, /, *args: Value, **kwargs: Value) -> Value:
            if tables_of(ev, [*args, *kwargs.values()]) is not None:
                return run_concretely(ev, function, args, kwargs)
            ranks = [_rank(ev, each) for each in args]
            return lowered(model(ev, *ranks, **{name: _rank(ev, each) for name, each in kwargs.items()}))

    return register


@_on_ranks(float)
def _float(ev: Evaluator, x: Any = ZERO, /) -> Real:
    return Real(x)


@_on_ranks(math.isnan)
def _isnan(ev: Evaluator, x: Any, /) -> Term:
    return floats.is_nan(x)


@_on_ranks(math.isinf)
def _isinf(ev: Evaluator, x: Any, /) -> Term:
    return floats.is_infinite(x)


@_on_ranks(math.isfinite)
def _isfinite(ev: Evaluator, x: Any, /) -> Term:
    return floats.is_finite(x)


@_on_ranks(math.fabs)
def _fabs(ev: Evaluator, x: Any, /) -> Real:
    return Real(floats.magnitude(x))


@_on_ranks(math.sqrt)
def _sqrt(ev: Evaluator, x: Any, /) -> Real:
    ev.flow.fail_if(negate(floats.at_most(ZERO, x)), ValueError)
    return Real(floats.apply("sqrt", x))


@_on_ranks(math.copysign)
def _copysign(ev: Evaluator, x: Any, y: Any, /) -> Real:
    ev.flow.refuse_if(floats.is_nan(y), "the sign of NaN is not modelled; exclude NaN with math.isnan")
    return Real(with_sign(x, floats.has_minus_sign(y)))


@_on_ranks(math.fmod)
def _fmod(ev: Evaluator, x: Any, y: Any, /) -> Real:
    rest = floats.apply("fmod", x, y)
    ev.flow.fail_if(
        logic.all_of([floats.is_nan(rest), *(negate(floats.is_nan(e)) for e in (x, y))]), ValueError
    )
    return Real(rest)


@_on_ranks(math.isclose)
def _isclose(ev: Evaluator, a: Any, b: Any, *, rel_tol: Any = _TOLERANCE, abs_tol: Any = ZERO) -> Term:
    def holds(relation: type[ast.cmpop], x: Term, y: Term) -> Term:
        found = Real.compare(ev, relation, Real(x), Real(y))
        assert found is not None
        return found

    ev.flow.fail_if(logic.any_of(holds(ast.Lt, each, ZERO) for each in (rel_tol, abs_tol)), ValueError)
    distance = floats.magnitude(floats.apply("subtract", b, a))
    limits = [abs_tol, *(floats.magnitude(floats.apply("multiply", rel_tol, each)) for each in (a, b))]
    is_near = logic.any_of(holds(ast.LtE, distance, each) for each in limits)
    is_endless = logic.either(floats.is_infinite(a), floats.is_infinite(b))
    return logic.either(holds(ast.Eq, a, b), logic.both(negate(is_endless), is_near))


@method("is_integer", float)
def _is_integer(ev: Evaluator, number: Value, /) -> Value:
    rank = Real.of(ev, number).rank
    is_whole = logic.equal(floats.apply("floor", rank), floats.apply("ceil", rank))
    return lowered(logic.both(floats.is_finite(rank), is_whole))


def to_digits(ev: Evaluator, number: Real, digits: Value) -> Value:
    """`round(number, digits)`, which rounds the exact decimal value and takes the float nearest to that."""
    if type(digits) is not int or not 0 <= digits <= _MOST_DIGITS:
        raise Refusal(f"a float is rounded here only to a known number of digits from 0 to {_MOST_DIGITS}")
    rank, scale = number.rank, 10**digits
    units = floats.apply("round", rank, scale=scale)
    zero = logic.ite(floats.has_minus_sign(rank), floats.constant(-0.0), ZERO)
    rounded = logic.ite(logic.equal(units, ZERO), zero, floats.apply("ratio", units, integer(scale)))
    return Real(logic.ite(floats.is_finite(rank), rounded, rank)).lowered()
