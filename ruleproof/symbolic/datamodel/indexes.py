"""Indexes and slices of sequences."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import (
    ONE,
    ZERO,
    Refusal,
    Value,
    class_of,
    is_number,
    plain,
    term_of,
)

_VAST = 1 << 20


@dataclass(eq=False)
class Slice(Kind):
    start: Value
    stop: Value
    step: Value
    cls = slice
    is_opaque = True

    def with_bounds(self, ev: Evaluator, action: Callable[[Term | None, Term | None, int], Value]) -> Value:
        def bound(value: Value) -> Term | None:
            return None if value is None else as_index(ev, value)

        def with_step(step: Value) -> Value:
            stride = 1 if step is None else as_index(ev, step).data
            if stride == 0:
                ev.flow.fail(ValueError)
            return ev.flow.each(
                self.start, lambda a: ev.flow.each(self.stop, lambda b: action(bound(a), bound(b), stride))
            )

        return for_each_value(ev, self.step, with_step)

    def of_constant(self, ev: Evaluator, whole: Value) -> Value:
        """The slice of a value that has few cases, taken in CPython."""
        return run_concretely(
            ev, lambda x, *bounds: x[slice(*bounds)], [whole, self.start, self.stop, self.step]
        )


def as_index(ev: Evaluator, value: Value) -> Term:
    """The value as an integer, for the places where Python insists on one."""

    def on_one(option: Value) -> Value:
        if is_number(option := plain(option)):
            return logic.as_int(term_of(option))
        if hasattr(class_of(option), "__index__") or class_of(option) is object:
            raise Refusal("__index__ is not modelled; use int(…)")
        ev.flow.fail(TypeError)

    return logic.as_int(term_of(ev.flow.each(value, on_one)))


def as_size(ev: Evaluator, value: Value) -> Term:
    """As `as_index`, for the places where CPython keeps the integer in a machine word."""
    size = as_index(ev, value)
    ev.flow.fail_if(logic.negate(logic.within(size, -sys.maxsize - 1, sys.maxsize)), OverflowError)
    return size


def require_modest(ev: Evaluator, value: Value) -> Value:
    """Refuse a vast number where it sets the size of a result, since CPython might not get to the end."""

    def checked(option: Value) -> Value:
        number = int(option) if isinstance(option, Fraction) else option
        if is_number(number):
            low, high, _ = logic.as_int(term_of(number)).domain
            if max(-low, high) > _VAST:
                raise Refusal(f"a count, a width or an exponent is modelled up to {_VAST:,}; give it bounds")
        return option

    return ev.flow.each(value, checked)


def position(ev: Evaluator, index: Value, length: Term) -> Term:
    """The index counted from the front, after failing where it is out of range."""
    if type(index) is not Term and slice in classes_of([index]):
        raise Refusal("a slice is modelled only where it is written out, as in `items[a:b]`")
    at = as_index(ev, index)
    if ev.flow.path.facts.truth(logic.less(at, ZERO)) is False:
        ev.flow.fail_if(logic.at_most(length, at), IndexError)
        return at
    ev.flow.fail_if(
        logic.either(logic.at_most(length, at), logic.less(at, logic.scale(-1, length))), IndexError
    )
    return from_either_end(at, length)


def from_either_end(index: Term, length: Term) -> Term:
    return logic.ite(logic.less(index, ZERO), logic.add(index, length), index)


def slice_bounds(length: Term, start: Term | None, stop: Term | None, step: int) -> tuple[Term, Term]:
    """The first and the end position of a slice, as `slice.indices` gives them."""
    low, high = (ZERO, length) if step > 0 else (integer(-1), logic.subtract(length, ONE))

    def adjusted(bound: Term | None, default: Term) -> Term:
        if bound is None:
            return default
        from_end = logic.maximum(logic.add(bound, length), low)
        return logic.ite(logic.less(bound, ZERO), from_end, logic.minimum(bound, high))

    return adjusted(start, low if step > 0 else high), adjusted(stop, high if step > 0 else low)


def is_in_range(number: Term, start: Term, stop: Term, step: Term) -> Term:
    if step.domain.low > 0:
        inside = logic.both(logic.at_most(start, number), logic.less(number, stop))
    else:
        inside = logic.both(logic.at_most(number, start), logic.less(stop, number))
    if inside is FALSE:
        return inside
    stride = logic.scale(1 if step.domain.low > 0 else -1, step)
    return logic.both(inside, logic.equal(logic.modulo(logic.subtract(number, start), stride), ZERO))
