"""The parts of an input, each of which can be replaced to give a new input."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ruleproof.caching import cache
from ruleproof.declarations.types.model import (
    Collection,
    Entries,
    OneOf,
    Opaque,
    Product,
    Record,
    Type,
    alternatives_in,
)
from ruleproof.runtime import enumeration
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.literals import write
from ruleproof.runtime.truncation import as_built_in

_MOST_PLACES = 400


@cache
def forms_of(described: Type) -> list[Type]:
    """The alternatives of a type, without predicates, and with a built-in collection for an abstract one."""
    found = []
    for each in alternatives_in(described):
        built_in = as_built_in(each) if isinstance(each, Opaque) else None
        found += [each] if built_in is None else forms_of(built_in)
    return found


def fits(value: Any, described: Type) -> bool:
    with contextlib.suppress(Exception):  # A predicate of the spec's may raise anything.
        return checker(described)(value)
    return False


def form_of(value: Any, described: Type) -> Type | None:
    """The alternative that the value belongs to, though it need not be valid."""
    if len(forms := forms_of(described)) == 1:
        return forms[0]
    alike = [each for each in forms if type(value) is getattr(each, "cls", getattr(each, "kind", None))]
    return alike[0] if len(alike) == 1 else next((x for x in alike or forms if fits(value, x)), None)


@cache
def fields_of(record: Record) -> dict[str, Type]:
    return enumeration.constructor_fields(record, enumeration.field_types(record))


@cache
def item_type(collection: Collection) -> Type:
    return collection.element if collection.value is None else Product((collection.element, collection.value))


def items_of(value: Any) -> list[Any]:
    """A mapping's items are pairs. Those of a set are in an order that is the same in every process."""
    if isinstance(value, Mapping):
        return list(value.items())
    return sorted(value, key=write) if isinstance(value, set | frozenset) else list(value)


def parts_of(value: Any, form: Type | None) -> list[tuple[Any, Type]]:
    match form:
        case Product(items):
            return list(zip(value, items, strict=False))
        case Collection(is_total=True, value=Type() as image):
            return [(pair, Product((OneOf(pair[:1]), image))) for pair in items_of(value)]
        case Collection():
            return [(each, item_type(form)) for each in items_of(value)]
        case Entries():
            return [(value[key], each) for key, each in form.fields.items() if key in value]
        case Record():
            return [(getattr(value, name), each) for name, each in fields_of(form).items()]
    return []


def made_of(parts: Sequence[Any], form: Type | None, like: Any = None) -> Any:
    """No invariant is checked. What a `__post_init__` raises is passed on. `like` has a dict's keys."""
    if isinstance(form, Entries):
        return dict(zip((key for key in form.fields if key in like), parts, strict=True))
    if isinstance(form, Record):
        fields = dict(zip(fields_of(form), parts, strict=True))
        return form.cls(**fields) if form.derives_fields else form.assemble(fields)
    return form.of(parts) if isinstance(form, Collection) else tuple(parts)


class Place(NamedTuple):
    value: Any
    declared: Type
    form: Type | None
    parent: Place | None = None
    siblings: Sequence[Any] = ()
    at: int = 0

    def put(self, value: Any) -> Any:
        """The whole input, with this value here."""
        if self.parent is None:
            return value
        parts = [*self.siblings[: self.at], value, *self.siblings[self.at + 1 :]]
        return self.parent.put(made_of(parts, self.parent.form, self.parent.value))

    def inside(self) -> Iterator[Place]:
        parts = parts_of(self.value, self.form)
        siblings = [value for value, _ in parts]
        for at, (value, declared) in enumerate(parts):
            yield Place(value, declared, form_of(value, declared), self, siblings, at)


def places_in(row: tuple[Any, ...], described: Product) -> list[Place]:
    """The arguments come first, and then what is inside them."""
    found = list(Place(row, described, described).inside())
    for place in found:
        found += place.inside() if len(found) < _MOST_PLACES else ()
    return found
