"""Which classes are records, and which subclasses they have."""

from __future__ import annotations

import abc
import inspect
import sys
import typing
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.schemas.of_attrs import is_replaced_by
from ruleproof.declarations.schemas.reading import is_validated_unseen
from ruleproof.declarations.types.model import is_named_tuple
from ruleproof.declarations.types.vdm_values import Char
from ruleproof.declarations.types.wrappers import wrapping_of
from ruleproof.language.games import Action, Outcome


def is_library(module: str | None) -> bool:
    top = (module or "builtins").partition(".")[0]
    return top in sys.stdlib_module_names or top in ("ruleproof", "icontract")


@cache
def is_record(cls: type) -> bool:
    """Whether instances are nothing but their attributes."""
    if is_named_tuple(cls) or cls in (Action, Outcome, Char):
        return True
    if is_validated_unseen(cls):
        return False
    inert = (object, typing.Generic)
    bases = [base for base in cls.__mro__ if base not in inert and base.__name__ not in ("ABC", "DBC")]
    return bool(bases) and all(not is_library(base.__module__) for base in bases) and not wrapping_of(cls)


def family_of(cls: type) -> list[type]:
    """The classes whose instances are the values of this class as a type, of those that are loaded."""
    return [each for each in _with_subclasses(cls) if not inspect.isabstract(each)]


def has_virtual_subclasses(cls: type) -> bool:
    """Whether `register` or a hook may make instances of it that do not inherit from it."""
    if not isinstance(cls, abc.ABCMeta):
        return False
    # `abc` has no public way to read a registry. It is the first part of this dump.
    dump = vars(abc)["_get_dump"]
    return any(dump(each)[0] or "__subclasshook__" in vars(each) for each in _with_subclasses(cls))


def _with_subclasses(cls: type) -> list[type]:
    # `dataclass(slots=True)` leaves the class that it replaced among the subclasses; the later one wins.
    # Only those two share a table of fields. Names do not tell, since a factory's classes all have the same.
    direct: list[type] = cls.__subclasses__()
    slotted = [each for each in direct if "__attrs_attrs__" in vars(each)]
    direct = [old for old in direct if not any(is_replaced_by(old, new) for new in slotted)]
    children = {id(vars(each).get("__dataclass_fields__", each)): each for each in direct}
    family = [cls, *(each for child in children.values() for each in _with_subclasses(child))]
    return list(dict.fromkeys(family))


def names_around(owner: object) -> dict[str, Any]:
    """The names that the quoted annotations of a class or an alias can use."""
    names = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__dict__", {})
    own = (owner, *getattr(owner, "__type_params__", ()))
    return {**names, **{each.__name__: each for each in own}}  # type: ignore[attr-defined]


@cache
def built_in_base(cls: type) -> type | None:
    """`int`, `str` or `tuple`, if this is a plain subclass of it that the project has written."""
    theirs = [each for each in cls.__mro__[:-1] if is_library(each.__module__)]
    theirs = [each for each in theirs if each.__name__ not in ("ABC", "DBC", "Generic")]
    is_plain = theirs in ([int], [str], [tuple]) and cls not in theirs and not is_named_tuple(cls)
    return theirs[0] if is_plain and not wrapping_of(cls) else None
