"""Makes composite values, as plain Python objects wherever nothing in them is symbolic."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.annotations import is_record, record_type
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Op, Term, integer
from ruleproof.runtime.literals import fields_of
from ruleproof.symbolic.classes import is_value_record
from ruleproof.symbolic.values import Entry, Keyed, Seq, Struct, Union, Value, is_concrete

_MOST_REMEMBERED = 50_000
_lifted: dict[int, tuple[object, Any]] = {}


def union(tag: Term, options: Sequence[Value]) -> Value:
    return options[tag.data] if tag.is_constant else Union(tag, tuple(options))


def fixed(kind: type, items: Iterable[Value]) -> Seq:
    listed = tuple(items)
    return Seq(kind, (TRUE,) * len(listed), listed, integer(len(listed)))


def dense(kind: type, length: Term, items: Sequence[Value], ordered: bool = True) -> Seq:
    """The first `length` items. The length is never negative, nor more than there are."""
    kept = tuple(items[: min(len(items), length.domain.high)])
    guards = tuple(logic.less(integer(index), length) for index in range(len(kept)))
    return Seq(kind, guards, kept, length, ordered or len(kept) < 2)


def guarded(kind: type, pairs: Iterable[tuple[Term, Value]], ordered: bool = True) -> Seq:
    kept = [pair for pair in pairs if pair[0] is not FALSE]
    guards, items = tuple(pair[0] for pair in kept), tuple(pair[1] for pair in kept)
    return Seq(kind, guards, items, _length_if_dense(guards), ordered or len(kept) < 2)


def _length_if_dense(guards: tuple[Term, ...]) -> Term | None:
    certain = next((index for index, guard in enumerate(guards) if guard is not TRUE), len(guards))
    if certain >= len(guards) - 1:
        return logic.add(integer(certain), *guards[certain:])
    first = logic.negate(guards[certain])
    if first.op is not Op.AT_MOST:
        return None
    length = logic.add(first.args[0], integer(certain - first.data))
    if all(guards[index] is logic.less(integer(index), length) for index in range(certain, len(guards))):
        return logic.clamp(length, certain, len(guards))
    return None


def tuple_of(*items: Value) -> Value:
    return items if all(map(is_concrete, items)) else fixed(tuple, items)


def record_of(cls: type, fields: dict[str, Value]) -> Value:
    return finished(fixed(cls, fields.values()) if issubclass(cls, tuple) else Struct(cls, fields))


def finished(value: Value) -> Value:
    """An immutable value as a Python object, if it has nothing symbolic left in it."""
    if isinstance(value, Seq) and issubclass(value.kind, tuple):
        if value.ordered and is_fixed(value) and all(map(is_concrete, value.items)):
            return tuple.__new__(value.kind, value.items)
    elif isinstance(value, Struct) and is_value_record(value.kind):
        if all(map(is_concrete, value.fields.values())):
            return record_type(value.kind).assemble(value.fields)
    elif isinstance(value, Keyed) and value.kind in (frozenset, Map):
        entries = value.known.values()
        if not value.loose and all(guard is TRUE and is_concrete(each) for guard, _, each in entries):
            return value.kind({key: each for _, key, each in entries})
    return value


def is_fixed(sequence: Seq) -> bool:
    return sequence.length is not None and sequence.length.is_constant


def lifted(value: Value) -> Value:
    """A concrete collection or record in its symbolic form. Anything else stays as it is."""
    cls = type(value)
    if not (cls in (tuple, list, frozenset, set, Map, dict) or (is_concrete(value) and is_record(cls))):
        return value
    if id(value) not in _lifted:
        if len(_lifted) > _MOST_REMEMBERED:
            _lifted.clear()
        _lifted[id(value)] = value, _lift(value)
    return _lifted[id(value)][1]


def _lift(value: Any) -> Value:
    cls = type(value)
    if isinstance(value, tuple | list):
        return fixed(cls, tuple.__iter__(value) if isinstance(value, tuple) else value)
    if cls is frozenset or cls is set:
        return Keyed(cls, {key: Entry(TRUE, key, None) for key in value})
    if cls is Map or cls is dict:
        return Keyed(cls, {key: Entry(TRUE, key, each) for key, each in value.items()}, ordered=cls is dict)
    undeclared = {
        name: each for name, each in getattr(value, "__dict__", {}).items() if not hasattr(cls, name)
    }
    return Struct(cls, {**fields_of(value), **undeclared})
