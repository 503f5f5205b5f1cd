"""`collections.deque`: the content of a list, and a `maxlen` that is None or no less than its length."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import MAXLEN, Collection, Type
from ruleproof.logic import Domain, Term
from ruleproof.symbolic.datamodel.equality import equal, ordering
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Kind, Ordering
from ruleproof.symbolic.datamodel.shapes import Allocator, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, merge
from ruleproof.symbolic.state.values import ONE, ZERO, Refusal, Value, as_value, lifted, lowered, term_of
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.backed import Backed, Backings
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


class Deque(Backed):
    cls = deque
    families: ClassVar[Mapping[type, str]] = {deque: "deque"}

    @classmethod
    def setting_of(cls, value: Any) -> Value:
        return as_value(value.maxlen)

    @classmethod
    def setting_shape(cls, allocator: Allocator, described: Collection, name: str) -> Shape:
        return allocator.shape(described.setting or MAXLEN, f"{name}.maxlen")

    def _of_maxlen(self, test: Callable[[Any], Term]) -> Term:
        return self.setting.across(test) if isinstance(self.setting, Union) else test(self.setting)

    @property
    def has_maxlen(self) -> Term:
        return self._of_maxlen(lambda each: logic.boolean(each is not None))

    @property
    def maxlen(self) -> Term:
        """It is 0 where there is none."""
        return self._of_maxlen(lambda each: ZERO if each is None else term_of(each))

    def is_valid(self, ev: Evaluator) -> Term:
        return logic.either(logic.negate(self.has_maxlen), logic.at_most(self.length(ev), self.maxlen))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        if ((maxlen := read(self.setting)) or 0) > sys.maxsize:
            raise Refusal("no deque has so large a maxlen")
        return deque(read(self.content), maxlen)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        return equal(ev, a.content, b.content) if isinstance(a, Deque) and isinstance(b, Deque) else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if isinstance(a, Deque) and isinstance(b, Deque):
            return ordering(ev, a.content, b.content, or_equal)
        return None

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        return ev.flow.fail(TypeError) if isinstance(index, Slice) else self.content.get_item(ev, index)


@dataclass(frozen=True)
class Deques(Backings):
    """After the content's row come whether there is a `maxlen`, and how much room it leaves."""

    @property
    def domains(self) -> tuple[Domain, ...]:
        return *self.content.domains, Domain(0, 1), Domain(low=0)

    def value(self, row: Row) -> Value:
        *items, has_maxlen, room = row
        content: Any = lifted(self.content.value(items))
        maxlen = merge(logic.equal(has_maxlen, ONE), lowered(logic.add(content.size, room)), None)
        return Deque(content, maxlen, is_open=True)

    def row_of_one(self, value: Value) -> list[Term]:
        form: Any = self.form(value)
        room = logic.maximum(logic.subtract(form.maxlen, form.content.size), ZERO)
        return [*self.content.row(form.content), logic.as_int(form.has_maxlen), room]


@sorts.sort_of_form.register
def _(form: Deque) -> Sort:
    return Deques(deque, sorts.sort_of(form.content))


def _read(described: Type) -> Sort | None:
    if not (isinstance(described, Collection) and described.kind is deque):
        return None
    return Deques(deque, sorts.sort_of_type(described.backing))


sorts.TYPE_READERS.append(_read)
