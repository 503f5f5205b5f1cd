"""Numbers, text and classes: `abs`, `int`, `isinstance`, `math`, `operator` and their like."""

from __future__ import annotations

import ast
import math
import operator
import typing
from functools import partial
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic import attributes, comparisons, operators, rationals, subscripts
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.library import prelude
from ruleproof.symbolic.library.registry import method, models, runs_natively, written_as
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.text import formatted
from ruleproof.symbolic.values import (
    ABSENT,
    Ratio,
    Refusal,
    Token,
    Value,
    is_concrete,
    kind_of,
    lowered,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

runs_natively(float, round, bin, hex, oct, chr, ord, math.lcm, math.comb, math.perm)
runs_natively(math.factorial, math.sqrt, math.log2, math.isclose)
written_as(operator.attrgetter, prelude.attrgetter)
written_as(divmod, prelude.divmod_)
written_as(operator.itemgetter, prelude.itemgetter)
method("join", str)(lambda ev, separator, items, /: ev.call(prelude.join, [separator, items]))

for _kind, _name in operators.NAMES.items():
    models(getattr(operator, f"__{_name}__"))(
        partial(lambda kind, ev, a, b, /: operators.binary(ev, kind, a, b), _kind)
    )
for _relation, (_name, _) in comparisons.METHODS.items():
    models(getattr(operator, _name))(
        partial(lambda kind, ev, a, b, /: comparisons.compare(ev, kind, a, b), _relation)
    )
models(operator.neg)(lambda ev, value, /: operators.unary(ev, ast.USub, value))
models(operator.not_)(lambda ev, value, /: lowered(logic.negate(ev.truth(value))))
models(operator.getitem)(subscripts.get_item)
models(bool)(lambda ev, value=False, /: lowered(ev.truth(value)))
models(typing.cast)(lambda ev, _, value, /: value)
models(typing.assert_never)(lambda ev, _, /: ev.fail(AssertionError))
models(type)(lambda ev, value, /: ev.each(value, kind_of))
models(object.__setattr__)(attributes.put_field)


@models(abs, operator.abs)
def _abs(ev: Evaluator, number: Value, /) -> Value:
    def on_one(value: Value) -> Value:
        if own := own_method(kind_of(value), "__abs__"):
            return ev.call(own, [value])
        if isinstance(value, Ratio):
            return rationals.with_numerator(value, logic.absolute)
        return (
            lowered(logic.absolute(logic.as_int(value)))
            if isinstance(value, Term)
            else natively(ev, abs, [value])
        )

    return ev.each(number, on_one)


@models(int)
def _int(ev: Evaluator, number: Value = 0, /, base: Value = ABSENT) -> Value:
    def on_one(value: Value) -> Value:
        return ev.call(math.trunc, [value]) if isinstance(value, Term | Ratio) else natively(ev, int, [value])

    return ev.each(number, on_one) if base is ABSENT else natively(ev, int, [number, base])


@models(pow)
def _pow(ev: Evaluator, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return operators.binary(ev, ast.Pow, base, exp)
    if type(exp) is not int or exp < 0:
        return natively(ev, pow, [base, exp, mod])
    raised = operators.binary(ev, ast.Pow, subscripts.as_index(ev, base), exp)
    modulus = subscripts.as_index(ev, mod)
    ev.fail_if(logic.equal(modulus, integer(0)), ValueError)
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


@models(str)
def _str(ev: Evaluator, value: Value = "", /) -> Value:
    return value if isinstance(value, Token) else formatted(ev, value, "s", "")


models(repr)(lambda ev, value, /: formatted(ev, value, "r", ""))
models(format)(lambda ev, value, layout="", /: formatted(ev, value, "", layout))


@models(print)
def _print(ev: Evaluator, *values: Value, sep: str = " ", end: str = "\n", flush: Value = False) -> None:
    for value in values:
        formatted(ev, value, "s", "")


@models(isinstance)
def _isinstance(ev: Evaluator, value: Value, classes: Value, /) -> Value:
    return ev.each(
        classes, lambda wanted: ev.each(value, lambda option: attributes.is_instance(option, wanted))
    )


@models(callable)
def _callable(ev: Evaluator, value: Value, /) -> Value:
    return ev.each(value, lambda each: any("__call__" in vars(base) for base in kind_of(each).__mro__))


def _name_in(name: Value) -> str:
    if not (is_concrete(name) and isinstance(name, str)):
        raise Refusal("an attribute's name must be known")
    return name


@models(hasattr)
def _hasattr(ev: Evaluator, value: Value, name: Value, /) -> Value:
    def on_one(option: Value) -> bool:
        if isinstance(getattr(kind_of(option), _name_in(name), None), property):
            raise Refusal("hasattr of a property runs it, which is not modelled")
        return attributes.exists(ev, option, name)

    return ev.each(value, on_one)


@models(getattr)
def _getattr(ev: Evaluator, value: Value, name: Value, default: Value = ABSENT, /) -> Value:
    def on_one(option: Value, text: Value) -> Value:
        is_read = default is ABSENT or _hasattr(ev, option, text)
        return ev.attribute(option, _name_in(text)) if is_read else default

    return ev.each(name, lambda text: ev.each(value, lambda option: on_one(option, text)))
