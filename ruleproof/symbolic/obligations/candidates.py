"""The values that an argument can have if a clause holds. CPython runs this, and the evaluator reads it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from ruleproof.language.maps import Map


def members(collection: Any) -> Any:
    return collection if isinstance(collection, (set, frozenset, dict, Map, range)) else set(collection)


def items_at(collection: Any, length: int, at: int) -> set[Hashable]:
    return {each[at] for each in collection if isinstance(each, tuple) and len(each) == length}


def fields_of(collection: Any, cls: type, name: str) -> set[Hashable]:
    return {getattr(each, name) for each in collection if isinstance(each, cls)}


def only(value: Hashable) -> set[Hashable]:
    return {value}


def between(low: int, high: int, above_low: int, above_high: int) -> range:
    if not (type(low) in (int, bool) and type(high) in (int, bool)):  # Another class may compare in any way.
        raise TypeError("a bound is no integer")
    return range(low + above_low, high + above_high)


def offered(actions: Any, operation: object) -> set[Hashable]:
    return {each.arguments for each in actions if each.operation is operation}
