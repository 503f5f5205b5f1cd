"""Compares a machine's values with those of a real system, which may keep the same data in other classes."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Mapping, Set
from enum import Enum
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.runtime.bracketed import FieldNames
from ruleproof.runtime.changes import Change, changes
from ruleproof.runtime.literals import fields_of
from ruleproof.runtime.namesakes import written_name

_COLLECTIONS = {"sequence", "set", "map"}


def data_of(value: Any) -> object:
    """A key under which a list equals a tuple, a dict a Map in any order, and a set a frozenset.

    Records and enums go by their names and contents, whatever their own `==` says.
    """
    cls = type(value)
    if cls is int or cls is str or cls is bool or value is None:
        return value
    if isinstance(value, Enum):
        return (
            value.value
            if isinstance(value, int | str)
            else (Enum, written_name(cls), value.name or value.value)
        )
    if cls is not tuple and is_record(cls):
        return written_name(cls), frozenset(
            [(name, data_of(each)) for name, each in fields_of(value).items()]
        )
    if isinstance(value, tuple | list | deque):
        return list, *map(data_of, value)
    if isinstance(value, Set):
        return set, frozenset(map(data_of, value))
    if isinstance(value, Mapping):
        entries = (each for each in value.items() if cls is not Counter or each[1])
        return dict, frozenset([(data_of(key), data_of(each)) for key, each in entries])
    if isinstance(value, bytearray):
        return bytes(value)
    return (float, "nan") if value != value else value


def differences(first: str, second: str, vdm: FieldNames | None = None, path: str = "") -> list[Change]:
    """Where two written values differ whose data do. Another order or class is told only if that is all."""

    def matters(change: Change) -> bool:
        if change.old is None or change.new is None or not {change.old.form, change.new.form} <= _COLLECTIONS:
            return True
        old, new = ([item.text for item in each.items] for each in (change.old, change.new))
        return old != new if change.old.form == "sequence" else sorted(old) != sorted(new)

    found = changes(first, second, vdm, path)
    return list(filter(matters, found)) or found
