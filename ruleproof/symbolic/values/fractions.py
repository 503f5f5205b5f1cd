"""`Fraction`, exactly, as an integer over a product of positive integers.

All the fractions among the inputs share one unknown denominator, which loses nothing, since any few have a
common one. Sums and comparisons of them are then linear.
"""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from operator import truediv
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.logic.rounding import rounded_quotient
from ruleproof.logic.symbols import Symbol
from ruleproof.logic.term import by_age
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import ONE, ZERO, Refusal, TermChange, Value, is_concrete, lowered
from ruleproof.symbolic.values.integers import HIGHEST_POWER, Number

COMMON_DENOMINATOR = Symbol("denominator", Domain(low=1))()
"""That of all the fractions among the inputs, in a proof for any size."""


@dataclass(eq=False)
class Ratio(Kind):
    """The numerator over the product of the scale and the factors, which are all positive."""

    numerator: Term
    scale: int = 1
    factors: tuple[Term, ...] = ()
    cls = Fraction
    families: ClassVar[Mapping[type, str]] = {Fraction: "number"}
    is_scalar = is_mergeable = merges_constants = True

    @classmethod
    def lift(cls, value: Fraction) -> Ratio:
        return Ratio(integer(value.numerator), value.denominator)

    def lowered(self) -> Value:
        scale = self.scale * math.prod(each.data for each in self.factors if each.is_constant)
        unknown = tuple(sorted((each for each in self.factors if not each.is_constant), key=by_age))
        if self.numerator is ZERO or (self.numerator.is_constant and not unknown):
            return Fraction(self.numerator.data, scale)
        return Ratio(self.numerator, scale, unknown)

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Opaque) and described.is_rational and allocator.is_input):
            return None
        if allocator.limits.is_any_size:
            numerator = allocator.variable(f"{name}/", Domain())
            return InputOnly(Ratio(numerator, 1, (COMMON_DENOMINATOR,)), numerator)
        denominator = allocator.variable("the common denominator", Domain(low=1))
        numerator = allocator.variable(f"{name}/", Domain())
        return InputOnly(Ratio(numerator, 1, (denominator,)), numerator, denominator)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Ratio | None]) -> Value:
        numerators, over = aligned([each or Ratio(ZERO) for each in forms])
        return over(
            pick(selector, [top if form else None for form, top in zip(forms, numerators, strict=True)])
        ).lowered()

    @property
    def label(self) -> Hashable:
        return self.scale

    def parts(self) -> Sequence[Value]:
        return (self.numerator, *self.factors)

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Ratio(
            term(self.numerator, None), self.scale, tuple(term(each, each.domain) for each in self.factors)
        )

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return Fraction(read(self.numerator), self.scale * math.prod(map(read, self.factors)))

    @property
    def denominator(self) -> Term:
        """A denominator, which need not be the least."""
        return logic.scale(self.scale, reduce(logic.multiply, self.factors, ONE))

    def times(self, other: Ratio) -> Ratio:
        numerator = logic.multiply(self.numerator, other.numerator)
        return Ratio(numerator, self.scale * other.scale, (*self.factors, *other.factors))

    def floor(self) -> Term:
        return logic.floor_divide(self.numerator, self.denominator)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        x, y = as_ratio(a), as_ratio(b)
        return logic.equal(*aligned([x, y])[0]) if x and y else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if float in (a.cls, b.cls):
            raise Refusal("ordering a Fraction and a float is not modelled; make both fractions")
        x, y = as_ratio(a), as_ratio(b)
        return ((logic.at_most if or_equal else logic.less)(*aligned([x, y])[0]), FALSE) if x and y else None

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        x, y = as_ratio(a), as_ratio(b)
        if x is None or y is None or (is_concrete(a.lowered()) and is_concrete(b.lowered())):
            return None
        if operator is ast.Mult:
            return x.times(y).lowered()
        if operator is ast.Pow:
            return for_each_value(ev, b.lowered(), partial(_power, ev, x))
        (top, bottom), over = aligned([x, y])
        if operator is ast.Add or operator is ast.Sub:
            return over((logic.add if operator is ast.Add else logic.subtract)(top, bottom)).lowered()
        if operator not in (ast.Div, ast.FloorDiv, ast.Mod):
            ev.flow.fail(TypeError)
        ev.flow.fail_if(logic.equal(bottom, ZERO), ZeroDivisionError)
        if operator is ast.Div:
            signed = logic.ite(logic.less(bottom, ZERO), logic.scale(-1, top), top)
            return Ratio(signed, 1, (logic.maximum(logic.absolute(bottom), ONE),)).lowered()
        return lowered(
            logic.floor_divide(top, bottom) if operator is ast.FloorDiv else over(logic.modulo(top, bottom))
        )

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        return (
            None
            if operator is ast.Invert
            else self.times(Ratio(integer(1 if operator is ast.UAdd else -1))).lowered()
        )

    def absolute(self, ev: Evaluator) -> Value:
        return Ratio(logic.absolute(self.numerator), self.scale, self.factors).lowered()

    def to_integer(self, ev: Evaluator, rounding: str) -> Value:
        if rounding == "round":
            return lowered(rounded_quotient(self.numerator, self.denominator))
        ceiling = logic.scale(-1, self.times(Ratio(integer(-1))).floor())
        is_up = logic.less(self.numerator, ZERO) if rounding == "trunc" else logic.boolean(rounding == "ceil")
        return lowered(logic.ite(is_up, ceiling, self.floor()))

    def truth(self, ev: Evaluator) -> Term:
        return ev.truth(self.numerator)

    def is_unhashable(self) -> Term:
        return FALSE


def as_ratio(form: Kind) -> Ratio | None:
    """None unless it is a fraction or an integer."""
    if isinstance(form, Number):
        return Ratio(logic.as_int(form.term))
    return form if isinstance(form, Ratio) else None


def aligned(ratios: Sequence[Ratio]) -> tuple[list[Term], Callable[[Term], Ratio]]:
    """The numerators over a common denominator, and a function that puts another numerator over it."""
    scale = math.lcm(*(each.scale for each in ratios))
    factors = reduce(Counter.__or__, (Counter(each.factors) for each in ratios))
    numerators = [
        logic.scale(
            scale // r.scale, reduce(logic.multiply, (factors - Counter(r.factors)).elements(), r.numerator)
        )
        for r in ratios
    ]
    return numerators, lambda numerator: Ratio(numerator, scale, tuple(factors.elements()))


def _power(ev: Evaluator, base: Ratio, times: Value) -> Value:
    if not isinstance(times, int) or abs(times) > HIGHEST_POWER:
        raise Refusal(f"a fraction's exponent must be an int of at most {HIGHEST_POWER}")
    result = reduce(Ratio.times, [base] * abs(times), Ratio(ONE)).lowered()
    return result if times >= 0 else ev.call(truediv, [Fraction(1), result])
