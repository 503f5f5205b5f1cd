"""`range`, with symbolic ends and a step whose sign is known."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer
from ruleproof.logic.binders.ranges import Binder, Window
from ruleproof.symbolic.datamodel.equality import are_unrelated, equal
from ruleproof.symbolic.datamodel.indexes import Slice, is_in_range, position
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import (
    ONE,
    ZERO,
    Refusal,
    Value,
    class_of,
    is_number,
    lifted,
    lowered,
    term_of,
)
from ruleproof.symbolic.values.fractions import Ratio

_LONGEST_KNOWN, _LONGEST_LISTED = 256, 16
"""In a proof for any size, a longer range has a generic item. The first is for one whose length is known."""


@dataclass(eq=False)
class Range(Kind):
    start: Term
    stop: Term
    step: Term
    cls = range
    families: ClassVar[Mapping[type, str]] = {range: "range"}
    is_scalar = True

    @classmethod
    def lift(cls, value: Range | range) -> Range:
        return (
            value
            if isinstance(value, Range)
            else Range(integer(value.start), integer(value.stop), integer(value.step))
        )

    def lowered(self) -> Value:
        terms = self.start, self.stop, self.step
        return range(*(each.data for each in terms)) if all(each.is_constant for each in terms) else self

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return range(read(self.start), read(self.stop), read(self.step))

    @property
    def size(self) -> Term:
        sign = 1 if self.step.domain.low > 0 else -1
        distance, stride = (
            logic.scale(sign, logic.subtract(self.stop, self.start)),
            logic.scale(sign, self.step),
        )
        return logic.maximum(logic.floor_divide(logic.add(distance, stride, integer(-1)), stride), ZERO)

    def at(self, index: Term) -> Value:
        return lowered(logic.add(self.start, logic.multiply(self.step, index)))

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value] | None:
        if self.size.domain.high <= (_LONGEST_KNOWN if self.size.is_constant else _LONGEST_LISTED):
            return None
        window = (
            Window.between(self.start, self.stop) if self.step is ONE else Window.between(ZERO, self.size)
        )
        return window, window.variable if self.step is ONE else self.at(window.variable)

    def truth(self, ev: Evaluator) -> Term:
        return logic.less(ZERO, self.size)

    def length(self, ev: Evaluator) -> Term:
        ev.flow.fail_if(logic.less(integer(sys.maxsize), size := self.size), OverflowError)
        return size

    def contains(self, ev: Evaluator, item: Value) -> Term:
        def has(value: Value) -> Term:
            if is_number(value):
                return is_in_range(logic.as_int(term_of(value)), self.start, self.stop, self.step)
            if isinstance(ratio := lifted(value), Ratio):
                return logic.both(equal(ev, value, whole := ratio.floor()), has(whole))
            if own_method(class_of(value), "__eq__") or not are_unrelated(class_of(value), int):
                raise Refusal("`in range(…)` is modelled for integers")
            return FALSE

        return ev.flow.test_each(item, has)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if isinstance(index, Slice):
            return index.of_constant(ev, self.lowered())
        return self.at(position(ev, index, self.size))
