"""Names for values, equal exactly when nothing could tell the values apart.

They key the summaries of calls. Unlike `==`, they keep `1` from `True`, and they run no user's code.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.runtime.literals import fields_of
from ruleproof.symbolic.state.classes import is_value_record
from ruleproof.symbolic.state.values import Symbolic, Value, is_scalar

CHANGEABLE = "changeable"
"""The fingerprint of every value that holds a reference, a closure or a generator."""

_numbers: dict[object, int] = {}
_of_objects: dict[int, tuple[object, object]] = {}


def fingerprint(value: Value) -> object:
    cls = type(value)
    if cls is Term:
        return value
    if cls is int or cls is bool or cls is str:
        return cls, value
    if isinstance(value, Symbolic):
        if value.fingerprint is None:
            value.fingerprint = CHANGEABLE if value.is_opaque else combined((cls, value.label), value.parts())
        return value.fingerprint
    if id(value) not in _of_objects:
        _of_objects[id(value)] = value, _of_concrete(value)
    return _of_objects[id(value)][1]


def combined(label: object, parts: Iterable[Value]) -> object:
    prints = tuple(map(fingerprint, parts))
    return CHANGEABLE if CHANGEABLE in prints else _numbers.setdefault((label, prints), len(_numbers))


def _of_concrete(value: Any) -> object:
    cls = type(value)
    if is_scalar(cls):
        return cls, repr(value)
    if cls is tuple:
        return combined(cls, value)
    if cls is frozenset or cls is Map:
        parts = value if cls is frozenset else value.items()
        return _numbers.setdefault((cls, frozenset(map(fingerprint, parts))), len(_numbers))
    if is_value_record(cls):
        return combined(cls, fields_of(value).values())
    return object, id(value)
