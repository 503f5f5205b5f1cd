"""The values of an `Enum` or a `Flag`."""

from __future__ import annotations

import contextlib
import enum
import inspect
import itertools
from typing import Any

from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import OneOf, Opaque, Type

_MOST_FLAGS = 10


def read_enum(cls: type[enum.Enum]) -> Type:
    values = () if _makes_members(cls) else _flags_of(cls) if issubclass(cls, enum.Flag) else tuple(cls)
    return OneOf(values) if values else Opaque(cls, (cls,))


def _makes_members(cls: type[enum.Enum]) -> bool:
    """Whether a class method makes instances beside the members, as `_missing_` can for an unknown value."""
    members = (
        each for base in cls.__mro__ if not is_library(base.__module__) for each in vars(base).values()
    )
    functions = (inspect.unwrap(each.__func__) for each in members if isinstance(each, classmethod))
    return any("__new__" in each.__code__.co_names for each in functions if inspect.isfunction(each))


def _flags_of(cls: Any) -> tuple[object, ...]:
    """Every value of a `Flag`, or none if they cannot be listed.

    Iterating over the class would pass over each member that has several bits, such as `ALL = 0xFF`.
    """
    numbers = [each._value_ for each in cls.__members__.values()]
    is_open = issubclass(cls, int) or cls._boundary_ is enum.KEEP
    if is_open or not all(isinstance(each, int) and each >= 0 for each in numbers):
        return ()
    bits = dict.fromkeys(1 << at for each in numbers for at in range(each.bit_length()) if each >> at & 1)
    if len(bits) > _MOST_FLAGS:
        return ()
    found = []
    for subset in (each for size in range(len(bits) + 1) for each in itertools.combinations(bits, size)):
        with contextlib.suppress(ValueError, TypeError):  # The class has no such value.
            found.append(cls(sum(subset)))
    return tuple(dict.fromkeys(each for each in found if isinstance(each, cls)))
