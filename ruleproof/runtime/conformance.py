"""Whether a Python value lies within a type. Invariants are the monitor's business."""

from __future__ import annotations

import math
from collections.abc import Callable, MappingView
from enum import Enum
from typing import Any

from ruleproof.declarations.types.annotations import is_record, record_type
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
from ruleproof.language.caching import cache
from ruleproof.language.maps import Map
from ruleproof.runtime.enumeration import listed_values

Check = Callable[[Any], bool]
BUILT_IN_COLLECTIONS = (tuple, list, frozenset, set, Map, dict)
_MOST_REMEMBERED = 1 << 16


@cache
def checker(expected: Type) -> Check:
    """A mutable object only has to be of the right class: its fields are checked between its methods."""
    match expected:
        case Bool():
            return lambda value: value is True or value is False
        case Integer(domain):
            low, high, _ = domain
            return lambda value: isinstance(value, int) and low <= value <= high
        case Text():
            return lambda value: isinstance(value, str)
        case OneOf(values):
            return lambda value: any(is_option(value, option) for option in values)
        case Union(options):
            checks = [checker(option) for option in options]
            return lambda value: any(check(value) for check in checks)
        case Product(items):
            return lambda value: (
                isinstance(value, tuple)
                and len(value) == len(items)
                and all(checker(item)(each) for item, each in zip(items, value, strict=True))
            )
        case Refined(base, predicate):
            return lambda value: checker(base)(value) and bool(predicate(value))
        case Collection():
            return _remembering(expected, lambda value: _collection_fits(expected, value))
        case Record(cls) if expected.is_mutable:
            return lambda value: isinstance(value, cls)
        case Record(cls):
            return _remembering(expected, lambda value: isinstance(value, cls) and misfit(value) is None)
        case Opaque(_, classes):
            return lambda value: (
                isinstance(value, classes)
                and (
                    not isinstance(value, (*BUILT_IN_COLLECTIONS, range, MappingView))
                    or _contents_fit(expected, value)
                )
            )
    raise AssertionError(expected)


def is_option(value: object, option: object) -> bool:
    if value is option:
        return True
    by_identity = option is None or isinstance(option, Enum | bool)
    return not by_identity and isinstance(value, type(option)) and value == option


def _remembering(expected: Type, check: Check) -> Check:
    """An immutable value that has passed once is not walked again."""
    passed: dict[int, object] = {}

    def remembered(value: object) -> bool:
        if id(value) in passed:
            return True
        if not check(value):
            return False
        if not expected.holds_mutable:
            if len(passed) > _MOST_REMEMBERED:
                passed.clear()
            passed[id(value)] = value
        return True

    return remembered


def _collection_fits(expected: Collection, value: Any) -> bool:
    if not (issubclass(type(value), expected.kind) and expected.length.has(len(value))):
        return False
    return _contents_fit(expected, value) and (not expected.is_total or len(value) == key_count(expected))


@cache
def key_count(expected: Collection) -> float:
    keys = listed_values(expected.element)
    return math.inf if keys is None else len(set(keys))


def _contents_fit(expected: Collection | Opaque, value: Any) -> bool:
    if expected.element is not None and not all(map(checker(expected.element), value)):
        return False
    return expected.value is None or all(map(checker(expected.value), value.values()))


def misfit(instance: object) -> tuple[str, Type] | None:
    """The first field of a record that is outside its type."""
    if is_record(type(instance)):
        for name, expected in record_type(type(instance)).fields.items():
            if hasattr(instance, name) and not checker(expected)(getattr(instance, name)):
                return name, expected
    return None
