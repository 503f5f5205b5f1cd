"""`timedelta`, as a number of microseconds."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.logic.rounding import rounded_quotient
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import ZERO, Refusal, Value, as_value, lowered
from ruleproof.symbolic.values.floats import true_quotient
from ruleproof.symbolic.values.integers import Number

SECOND = 10**6
DAY = 86_400 * SECOND
_DAYS = Domain(timedelta.min.days, timedelta.max.days)
_RANGE = Domain(_DAYS.low * DAY, (_DAYS.high + 1) * DAY - 1)


@dataclass(eq=False)
class Duration(Kind):
    microseconds: Term
    cls = timedelta
    families: ClassVar[Mapping[type, str]] = {timedelta: "duration"}
    is_scalar = is_mergeable = True
    merges_constants = False

    @classmethod
    def lift(cls, value: timedelta) -> Duration:
        return Duration(integer(value // timedelta.resolution))

    def lowered(self) -> Value:
        is_known = self.microseconds.is_constant and _RANGE.has(self.microseconds.data)
        return as_value(timedelta(microseconds=self.microseconds.data)) if is_known else self

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Opaque) and described.annotation is timedelta and allocator.is_input):
            return None
        microseconds = allocator.variable(f"the microseconds in {name}", _RANGE)
        return InputOnly(Duration(microseconds).lowered(), microseconds)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Duration | None]) -> Value:
        return Duration(pick(selector, [each.microseconds if each else None for each in forms])).lowered()

    def read_back(self, read: Callable[[Value], Any]) -> object:
        if not _RANGE.has(microseconds := read(self.microseconds)):
            raise Refusal("no run has this timedelta")
        return timedelta(microseconds=microseconds)

    @property
    def days(self) -> Term:
        return logic.floor_divide(self.microseconds, integer(DAY))

    @property
    def rest(self) -> Term:
        """The microseconds beyond the whole days."""
        return logic.modulo(self.microseconds, integer(DAY))

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        is_pair = isinstance(a, Duration) and isinstance(b, Duration)
        return logic.equal(*_amounts(a, b)) if is_pair else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        is_pair = isinstance(a, Duration) and isinstance(b, Duration)
        return ((logic.at_most if or_equal else logic.less)(*_amounts(a, b)), FALSE) if is_pair else None

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if len(amounts := _amounts(a, b)) < 2:
            return None
        (x, y), is_pair = amounts, type(a) is type(b)
        if operator is ast.Mult and not is_pair:
            return duration_of(ev, logic.multiply(x, y))
        if operator in (ast.Add, ast.Sub) and is_pair:
            return duration_of(ev, (logic.add if operator is ast.Add else logic.subtract)(x, y))
        if not (isinstance(a, Duration) and operator in (ast.Div, ast.FloorDiv, *[ast.Mod] * is_pair)):
            ev.flow.fail(TypeError)
        ev.flow.fail_if(logic.equal(y, ZERO), ZeroDivisionError)
        if operator is ast.Mod:
            return duration_of(ev, logic.modulo(x, y))
        if operator is ast.FloorDiv:
            return lowered(logic.floor_divide(x, y)) if is_pair else duration_of(ev, logic.floor_divide(x, y))
        if is_pair:
            return true_quotient(ev, x, y)
        signed = logic.ite(logic.less(y, ZERO), logic.scale(-1, x), x)
        return duration_of(ev, rounded_quotient(signed, logic.absolute(y)))

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        return duration_of(ev, logic.scale(1 if operator is ast.UAdd else -1, self.microseconds))

    def absolute(self, ev: Evaluator) -> Value:
        return Duration(logic.absolute(self.microseconds)).lowered()

    def truth(self, ev: Evaluator) -> Term:
        return ev.truth(self.microseconds)

    def is_unhashable(self) -> Term:
        return FALSE


def _amounts(*forms: Kind) -> list[Term]:
    """The numbers in those that are durations or plain integers."""
    return [
        each.microseconds if isinstance(each, Duration) else logic.as_int(each.term)
        for each in forms
        if isinstance(each, Duration) or (isinstance(each, Number) and each.cls in (int, bool))
    ]


def duration_of(ev: Evaluator, microseconds: Term) -> Value:
    ev.flow.fail_if(logic.negate(logic.within(microseconds, *_RANGE[:2])), OverflowError)
    return Duration(microseconds).lowered()
