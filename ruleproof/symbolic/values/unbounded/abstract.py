"""An input of any size that is known only to be a Sequence, a Mapping, a Set, a Collection or an Iterable.

To ask for its class is refused, and so is all that depends on that. The operations that its protocol
promises work on the items that it has, which are kept as a tuple, a dict or a frozenset.
"""

from __future__ import annotations

from collections import abc
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.model import Collection, Opaque, Type
from ruleproof.logic import Domain, Term
from ruleproof.symbolic.datamodel.equality import equal, is_unhashable
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Kind, Ordering, form_of
from ruleproof.symbolic.datamodel.shapes import Built, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import choose, options_of
from ruleproof.symbolic.state.values import ABSENT, Ref, Refusal, TermChange, Value, lifted
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort
from ruleproof.symbolic.values.unbounded.tables import Table

_CONTENTS: dict[type, type] = {
    **dict.fromkeys((abc.Sequence, abc.Collection, abc.Iterable), tuple),
    abc.Mapping: dict,
    abc.Set: frozenset,
}
_METHODS: dict[type, tuple[str, ...]] = {
    abc.Sequence: ("count", "index"),
    abc.Mapping: ("get", "keys", "values", "items"),
    abc.Set: ("isdisjoint",),
    abc.Sized: ("__len__", "__iter__"),
}
_LAWS: dict[type, str] = {
    abc.Sequence: "len, indexes, slices, `in` and loops agree, as on a tuple",
    abc.Mapping: "len, look-ups, `in`, views and loops agree, as on a dict",
    abc.Set: "len, `in`, comparisons and loops agree, as on a frozenset",
    abc.Collection: "len, `in` and loops agree, as on a tuple",
    abc.Iterable: "a loop ends and changes nothing else",
}


def protocol_of(described: Type) -> type | None:
    is_abstract = type(described) is Opaque and described.element is not None
    return described.classes[0] if is_abstract and described.classes[0] in _CONTENTS else None  # type: ignore[attr-defined]


def content_type(described: Opaque) -> Collection:
    assert described.element is not None
    return Collection(_CONTENTS[described.classes[0]], described.element, described.value)


def law_of(protocol: type) -> str:
    return f"on each {protocol.__name__} among the inputs, {_LAWS[protocol]}"


@cache
def _stand_in(protocol: type) -> type:
    return type(protocol.__name__, (), {})


@dataclass(eq=False)
class Abstract(Kind):
    content: Kind
    protocol: type
    was_read: Ref | None = None
    """For an Iterable, which may give its items only once: whether it has been asked for them."""
    is_mergeable = is_never_none = True

    @property
    def cls(self) -> type:  # type: ignore[override]
        raise Refusal(f"{self.description} is used for more than its protocol promises")

    @property
    def nominal_class(self) -> type:
        return _stand_in(self.protocol)

    @property
    def description(self) -> str:
        return f"an abstract {self.protocol.__name__}"

    def holding(self, content: Value) -> Abstract:
        form: Any = lifted(content)
        return replace(self, content=form)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Abstract | None]) -> Value:
        first = next(filter(None, forms))
        if any(each and each.was_read is not first.was_read for each in forms):
            raise Refusal("a choice between two iterables is not modelled")
        return first.holding(choose(selector, [e.content if e else ABSENT for e in forms], whole_rows=False))

    @property
    def label(self) -> Hashable:
        return self.protocol

    def parts(self) -> Sequence[Value]:
        return self.content, self.was_read

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return self.holding(part(self.content))

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return read(self.content)

    def seen_as(self, *protocols: type) -> Kind:
        """The content, for an operation that only these protocols have."""
        if not issubclass(self.protocol, protocols):
            raise Refusal(f"{self.description} is used for more than its protocol promises")
        return self.content

    def items(self, ev: Evaluator) -> Kind:
        """The content, for one pass over it."""
        if self.was_read is not None:
            ev.flow.refuse_if(
                ev.truth(ev.heap.load(self.was_read)), "an Iterable may give its items only once"
            )
            ev.heap.write(self.was_read, True)
        return self.content

    def method(self, ev: Evaluator, name: str) -> Value:
        return ev.attribute(self.seen_as(*(each for each in _METHODS if name in _METHODS[each])), name)

    def length(self, ev: Evaluator) -> Term:
        return self.seen_as(abc.Sized).length(ev)

    def truth(self, ev: Evaluator) -> Term:
        return self.seen_as(abc.Sized).truth(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        content = self.seen_as(abc.Container)
        if self.protocol is not abc.Sequence:
            ev.flow.refuse_if(is_unhashable(item), "whether this is looked up by its hash is not known")
        return content.contains(ev, item)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        is_slice = isinstance(index, Slice)
        found = self.seen_as(abc.Sequence, *[abc.Mapping] * (not is_slice)).get_item(ev, index)
        return ev.flow.each(found, self.holding) if is_slice else found

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        """Two sequences with the same items may differ, as a list and a tuple do."""
        contents = _as_sets(a, b)
        return None if contents is None else equal(ev, *contents)

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        contents = _as_sets(a, b)
        return None if contents is None else Table.less(ev, contents[0], contents[1], or_equal)


def _as_sets(*forms: Kind) -> list[Kind] | None:
    contents = [each.content if isinstance(each, Abstract) else each for each in forms]
    return contents if all(isinstance(e, Table | Keyed) and not e.is_mapping for e in contents) else None


def opened(ev: Evaluator, value: Value, protocols: tuple[type, ...] = (abc.Iterable,)) -> Value:
    """The value, or if it is abstract its items, for an operation that is the same on all these protocols."""
    if not ev.limiter.limits.is_any_size or not any(isinstance(each, Abstract) for each in options_of(value)):
        return value

    def of_one(option: Value) -> Value:
        if not isinstance(option, Abstract):
            return option
        option.seen_as(*protocols)
        return option.items(ev).lowered()

    return ev.flow.each(value, of_one)


class OneShot(Shape):
    """An Iterable, around the shape of its items."""

    def __init__(self, items: Shape) -> None:
        self.parts = [items]

    def build(self, ev: Evaluator) -> Built:
        items, is_valid = self.parts[0].build(ev)
        ev.heap.write(was_read := Ref(bool), False)
        return Abstract(form_of(ev, items), abc.Iterable, was_read), is_valid


@dataclass(frozen=True)
class Abstracts(Sort):
    protocol: type
    content: Sort
    overlooks_parts = True

    @property
    def cls(self) -> type:
        return _stand_in(self.protocol)

    @property
    def domains(self) -> tuple[Domain, ...]:
        return self.content.domains

    @property
    def is_hashable(self) -> bool:
        return False

    def parts(self) -> Sequence[Sort]:
        return (self.content,)

    def value(self, row: Row) -> Value:
        content: Any = lifted(self.content.value(row))
        return Abstract(content, self.protocol)

    def row_of_one(self, value: Abstract) -> list[Term]:
        return self.content.row(value.seen_as(abc.Sized))

    def joined(self, other: Abstracts) -> Sort:
        return replace(self, content=sorts.join([self.content, other.content]))

    def rank(self, row: Row) -> Term:
        return self.content.rank(row)


@sorts.sort_of_form.register
def _(form: Abstract) -> Sort:
    return Abstracts(form.protocol, sorts.sort_of(form.seen_as(abc.Sized)))


def _read(described: Type) -> Sort | None:
    protocol = protocol_of(described)
    if protocol is None or protocol is abc.Iterable or not isinstance(described, Opaque):
        return None
    return Abstracts(protocol, sorts.sort_of_type(content_type(described)))


sorts.TYPE_READERS.append(_read)
