"""`collections.defaultdict` and `OrderedDict`: the content of a dict, and for the first its factory.

Of its order, one of any size knows at most which key is last. Whatever asks for more gets a free choice, or
is refused.
"""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ruleproof import logic
from ruleproof.declarations.types.model import Collection, OneOf, Type
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.datamodel.shapes import Allocator, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, as_value
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.backed import Backed, Backings, Fixed
from ruleproof.symbolic.values.unbounded.sorts import Sort


class Dictionary(Backed):
    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not all(isinstance(each, Dictionary) or each.nominal_class is dict for each in (a, b)):
            return None
        same_entries = equal(ev, a.as_mapping(), b.as_mapping())
        if not (isinstance(a, OrderedDictionary) and isinstance(b, OrderedDictionary)):
            return same_entries
        return logic.both(same_entries, equal(ev, a.elements(ev), b.elements(ev)))

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        return self.content.get_item(ev, index)


@dataclass(eq=False)
class OrderedDictionary(Dictionary):
    newest: Value = None
    """A tuple of the last key, where that is known. It is no part, and any new content forgets it."""
    cls = OrderedDict

    def holding(self, content: Value) -> Self:
        return replace(super().holding(content), newest=None)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Self | None]) -> Value:
        whole = super().merged(selector, forms)
        assert isinstance(whole, OrderedDictionary)
        return replace(whole, newest=choose(selector, [each.newest if each else ABSENT for each in forms]))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return OrderedDict(read(self.content))


class DefaultDictionary(Dictionary):
    """Where it is open, its factory is a guess from the type of its values, or None if there is no guess."""

    cls = defaultdict

    @classmethod
    def setting_of(cls, value: Any) -> Value:
        return as_value(value.default_factory)

    @classmethod
    def setting_shape(cls, allocator: Allocator, described: Collection, name: str) -> Shape:
        if not isinstance(described.setting, OneOf | None):
            raise Refusal(
                f"the factory of {name} must be a built-in class, or a lambda that captures nothing"
            )
        return Fixed(described.factory)

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return defaultdict(read(self.setting), read(self.content))

    def factory(self, ev: Evaluator) -> Value:
        if self.is_open:
            if not isinstance(self.setting, type) or ev.assumptions.subject is None:
                raise Refusal("the factory of this defaultdict is not known; use `get` or `setdefault`")
            ev.assumptions.cut([f"the factory of a defaultdict among the inputs is {self.setting.__name__}"])
        return self.setting


def _read(described: Type) -> Sort | None:
    if not (isinstance(described, Collection) and described.kind in (defaultdict, OrderedDict)):
        return None
    content = sorts.sort_of_type(described.backing)
    if described.kind is OrderedDict:
        return Backings(OrderedDict, content)
    factory = described.factory if isinstance(described.setting, OneOf | None) else None
    return Backings(defaultdict, content, factory, is_open=not isinstance(described.setting, OneOf))


sorts.TYPE_READERS.append(_read)
