"""Numbers: `abs`, `int`, `round`, `pow` and `math`."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.operations import operators
from ruleproof.symbolic.operations.models import method, models, pure_methods, runs_concretely, written_as
from ruleproof.symbolic.operations.parameters import Modest
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    ABSENT,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lowered,
    plain,
    term_of,
)
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.stdlib.decimals import to_places
from ruleproof.symbolic.stdlib.floats import to_digits
from ruleproof.symbolic.stdlib.strings.declaring import can_be_run
from ruleproof.symbolic.stdlib.strings.numerals import integer_in
from ruleproof.symbolic.values.decimals import Amount
from ruleproof.symbolic.values.floats import Real
from ruleproof.symbolic.values.fractions import Ratio

runs_concretely(math.lcm, math.log2, covers=Value)
runs_concretely(math.factorial, math.comb, math.perm, covers=Modest)
written_as(divmod, prelude.divmod_)
for _class in (int, bool, float):
    pure_methods(_class, covers=Modest)


def _to_integer(ev: Evaluator, function: Callable[[Any], int], value: Value, /) -> Value:
    def rounded(option: Value) -> Value:
        found = None if is_concrete(option) else form_of(ev, option).to_integer(ev, function.__name__)
        return run_concretely(ev, function, [option]) if found is None else found

    return ev.flow.each(value, rounded)


def _rounding(function: Callable[[Any], int]) -> None:
    @models(function)
    def rounded(ev: Evaluator, value: Value, /) -> Value:
        return _to_integer(ev, function, value)


for _function in (math.floor, math.ceil, math.trunc):
    _rounding(_function)


@models(round)
def _round(ev: Evaluator, number: Value, ndigits: Modest = None) -> Value:
    def rounded(value: Value, digits: Value) -> Value:
        if digits is None or (isinstance(value, Term) and type(digits) is int and digits >= 0):
            return _to_integer(ev, round, value)
        if isinstance(value, Real):
            return to_digits(ev, value, digits)
        if isinstance(value, Amount):
            return to_places(ev, value, digits)
        return run_concretely(ev, round, [value, digits])

    return ev.flow.each(number, lambda value: ev.flow.each(ndigits, partial(rounded, value)))


@models(abs, operator.abs)
@per_option
def _abs(ev: Evaluator, value: Value, /) -> Value:
    value = plain(value)
    if own := own_method(class_of(value), "__abs__"):
        return ev.call(own, [value])
    found = None if is_concrete(value) else form_of(ev, value).absolute(ev)
    return run_concretely(ev, abs, [value]) if found is None else found


@models(int)
def _int(ev: Evaluator, number: Value = ABSENT, /, base: Value = ABSENT) -> Value:
    if (number := plain(number)) is ABSENT:
        return 0 if base is ABSENT else ev.flow.fail(TypeError)
    if isinstance(number, Kind) and number.nominal_class in (str, bytes) and not can_be_run(ev, number):
        return integer_in(ev, number, 10 if base is ABSENT else base)
    if base is not ABSENT:
        if isinstance(number, Union):
            return ev.flow.each(number, lambda option: _int(ev, option, base))
        return run_concretely(ev, int, [number, base])
    if isinstance(number, Union):
        return ev.flow.each(number, partial(_int, ev))
    return (
        ev.call(math.trunc, [number])
        if isinstance(number, Term | Ratio | Real | Amount)
        else run_concretely(ev, int, [number])
    )


@models(pow)
def _pow(ev: Evaluator, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return operators.binary(ev, ast.Pow, base, exp)
    if type(exp) is not int or exp < 0 or tables_of(ev, [base, mod]) is not None:
        return run_concretely(ev, pow, [base, exp, mod])
    raised = operators.binary(ev, ast.Pow, as_index(ev, base), exp)
    modulus = as_index(ev, mod)
    ev.flow.fail_if(logic.equal(modulus, integer(0)), ValueError)
    return lowered(logic.modulo(term_of(raised), modulus))


def _powers_below(number: Value) -> tuple[Term, list[Term]]:
    size = logic.absolute(logic.as_int(term_of(number)))
    if not size.domain.is_finite:
        raise Refusal("counting bits needs a bounded integer; give it a type with bounds")
    return size, [integer(1 << bit) for bit in range(size.domain.high.bit_length())]


@method("bit_length", int, bool)
def _bit_length(ev: Evaluator, number: Value, /) -> Value:
    size, powers = _powers_below(number)
    return lowered(logic.add(*(logic.at_most(power, size) for power in powers)))


@method("bit_count", int, bool)
def _bit_count(ev: Evaluator, number: Value, /) -> Value:
    size, powers = _powers_below(number)
    return lowered(
        logic.add(*(logic.modulo(logic.floor_divide(size, power), integer(2)) for power in powers))
    )
