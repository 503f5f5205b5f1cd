"""When two states in CPython are the same state."""

from __future__ import annotations

from collections import Counter, defaultdict
from enum import Enum
from typing import Any

from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.runtime.literals import fields_of
from ruleproof.symbolic.state.values import Refusal


def is_same_state(a: Any, b: Any) -> bool:
    """As `state_key` tells, except that a dict's order does not count."""
    return bool(_unordered(state_key(a)) == _unordered(state_key(b)))


def _unordered(key: Any) -> Any:
    match key:
        case (cls, tuple(items), factory) if cls in (dict, defaultdict, Counter):
            return cls, frozenset(map(_unordered, items)), factory
        case tuple() | frozenset():
            return type(key)(map(_unordered, key))
    return key


def state_key(value: Any, seen: dict[int, int] | None = None) -> object:
    """A key that is equal for states which nothing can tell apart, whatever their own `==` says."""
    cls: Any = type(value)
    seen = {} if seen is None else seen
    if cls in (int, str, type(None)):
        return value
    if cls in (bool, float) or isinstance(value, Enum):
        return cls, value
    if cls is tuple:
        return tuple([state_key(item, seen) for item in value])
    if cls is frozenset or cls is Map:
        return cls, frozenset(
            [state_key(item, seen) for item in (value if cls is frozenset else value.items())]
        )
    is_value = is_frozen(cls) or isinstance(value, tuple)
    if not is_value:
        if id(value) in seen:
            return "the same object as", seen[id(value)]
        seen[id(value)] = len(seen)
    if is_record(cls):
        extras = {} if is_value else getattr(value, "__dict__", {})
        return cls, state_key(tuple({**fields_of(value), **extras}.items()), seen)
    if isinstance(value, set):
        return cls, frozenset([state_key(item, seen) for item in value])
    if isinstance(value, dict):
        return cls, state_key(tuple(value.items()), seen), getattr(value, "default_factory", None)
    if hasattr(value, "__len__") and hasattr(value, "__iter__"):
        return cls, tuple([state_key(item, seen) for item in value]), getattr(value, "maxlen", None)
    if cls.__hash__ is None or (cls.__hash__ is object.__hash__ and not callable(value)):
        raise Refusal(f"states that hold a {cls.__name__} cannot be told apart; use a dataclass")
    return cls, value
