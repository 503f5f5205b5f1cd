"""Lists the values of a finite type."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ruleproof.declarations.deferred import unless_deferred
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
)
from ruleproof.runtime.literals import write
from ruleproof.runtime.reasoning import reasoner

MOST_CANDIDATES = 300_000

Values = tuple[Any, ...]


class NotListable(Exception):
    """There are too many values, or which they are is not known."""


def field_types(record: Record) -> dict[str, Type]:
    """An invariant may bound a field, and so make the record finite."""
    return reasoner().narrowed_fields(record) if record.invariants else record.fields


_listed: dict[Type, Values | None] = {}


def listed_values(listable: Type) -> Values | None:
    """List every value, simplest first, or give None if there are too many. Copy a mutable one before use."""
    if listable not in _listed:
        _listed[listable] = None  # What a recursive type finds when it meets itself.
        try:
            _listed[listable] = unless_deferred(lambda: tuple(_values(listable)), lambda _: None)
        except NotListable:
            return None
    return _listed[listable]


def is_finite(described: Type, inside: frozenset[Type] = frozenset()) -> bool:
    if described in inside or isinstance(described, Text | Opaque):
        return False
    if isinstance(described, Integer):
        return described.domain.is_finite
    if isinstance(described, Collection) and described.is_sequence and not described.length.is_finite:
        return False
    parts = field_types(described).values() if isinstance(described, Record) else described.parts()
    return all(is_finite(part, inside | {described}) for part in parts)


def _part(part: Type) -> Values:
    values = listed_values(part)
    if values is None:
        raise NotListable
    return values


def _require_few(count: float) -> None:
    if count > MOST_CANDIDATES:
        raise NotListable


def _product(parts: Iterable[Type]) -> Iterator[Values]:
    columns = [_part(part) for part in parts]
    _require_few(math.prod(map(len, columns)))
    return itertools.product(*columns)


def _values(listable: Type) -> Iterable[Any]:
    match listable:
        case Bool():
            return (False, True)
        case Integer(domain):
            _require_few(domain.size)
            return sorted(domain.members(), key=abs)
        case OneOf(values):
            return values
        case Union(options):
            found = _distinct(value for option in options for value in _part(option))
            return sorted(found, key=lambda value: value is not None)
        case Product(items):
            return _product(items)
        case Refined(base, predicate):
            return filter(predicate, _part(base))
        case Record() if not listable.why_not_an_input:
            fields = constructor_fields(listable, field_types(listable))
            made = (
                admitted(listable, dict(zip(fields, row, strict=True))) for row in _product(fields.values())
            )
            valid = [instance for instance in made if instance is not None]
            return _distinct(valid) if listable.derives_fields else valid
        case Collection() if listable.backing is listable:  # The others have a setting or an order too.
            return _collections(listable)
    raise NotListable


def _distinct(values: Iterable[Any]) -> Iterable[Any]:
    """Compare the values by their text, since `==` may equate values that a spec can tell apart."""
    return {(type(value), write(value)): value for value in values}.values()


def collection_count(collection: Collection, elements: int, images: int, length: int) -> int:
    """Count the collections of one length, given how many elements and images there are."""
    return int((elements**length if collection.is_sequence else math.comb(elements, length)) * images**length)


def _collections(listable: Collection) -> Iterator[Any]:
    elements = _part(listable.element)
    images: Sequence[Any] = (None,) if listable.value is None else _part(listable.value)
    longest = listable.length.high if listable.is_sequence else min(listable.length.high, len(elements))
    _require_few(longest)
    lengths = range(len(elements) if listable.is_total else listable.length.low, longest + 1)
    for count in itertools.accumulate(
        collection_count(listable, len(elements), len(images), n) for n in lengths
    ):
        _require_few(count)
    for length in lengths:
        if listable.is_sequence:
            yield from map(listable.kind, itertools.product(elements, repeat=length))
            continue
        for keys in itertools.combinations(elements, length):
            for row in itertools.product(images, repeat=length):
                yield listable.kind(keys if listable.value is None else zip(keys, row, strict=True))


def constructor_fields(record: Record, fields: dict[str, Type]) -> dict[str, Type]:
    """Keep the fields that the constructor takes, and drop those that `__post_init__` computes."""
    if not record.derives_fields:
        return fields
    return {field.name: fields[field.name] for field in dataclasses.fields(record.cls) if field.init}


def admitted(record: Record, fields: dict[str, Any]) -> Any:
    """The record with these fields, or None if its constructor or its invariants do not accept it."""
    try:
        instance = record.cls(**fields) if record.derives_fields else record.assemble(fields)
    except Exception:
        return None
    try:
        is_valid = all(each.function(*[instance][: len(each.parameters)]) for each in record.invariants)
    except Exception:
        raise NotListable from None
    return instance if is_valid else None
