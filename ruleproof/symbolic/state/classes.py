"""What the evaluator needs to know about a user's class."""

from __future__ import annotations

import abc
import dataclasses
import inspect
from enum import Enum
from types import MemberDescriptorType
from typing import Any

import icontract

from ruleproof.caching import cache
from ruleproof.declarations.types.annotations import is_library, is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.symbolic.state.constants import require_field, require_member
from ruleproof.symbolic.state.values import ABSENT, Refusal


def class_member(cls: type, name: str, after: type | None = None) -> Any:
    """The attribute as the class or a base defines it. With `after`, as `super()` would find it."""
    bases = cls.__mro__ if after is None else cls.__mro__[cls.__mro__.index(after) + 1 :]
    return next((vars(base)[name] for base in bases if name in vars(base)), ABSENT)


def overrides_field(member: Any) -> bool:
    """Whether a class's member is a data descriptor, such as a property, and not just a slot."""
    return inspect.isdatadescriptor(member) and not isinstance(member, MemberDescriptorType)


def is_generated(method: Any) -> bool:
    """Whether `dataclass` or `NamedTuple` wrote this method."""
    code = getattr(inspect.unwrap(getattr(method, "__func__", method)), "__code__", None)
    return code is not None and code.co_filename.startswith("<string>")


@cache
def own_method(cls: type, name: str) -> Any:
    """The method if a user wrote it, else None. A special method that is something else is refused."""
    require_member(cls, name)
    member = class_member(cls, name)
    if member is ABSENT or is_generated(member):
        return None
    if inspect.isfunction(inner := _unwrapped(member)):
        is_pythons = is_library(inner.__module__) or inner.__code__.co_filename == dataclasses.__file__
        return None if is_pythons else member
    if name.startswith("__") and name.endswith("__") and not _is_built_in(cls, name, inner):
        raise Refusal(
            f"{cls.__name__}.{name} is not a plain method, which is not modelled; write it with `def`"
        )
    return None


def _unwrapped(member: Any) -> Any:
    return inspect.unwrap(getattr(member, "__func__", member))


def _is_built_in(cls: type, name: str, member: Any) -> bool:
    """Whether a special member that is no function leaves the class with the behavior that is modelled."""
    home = next(base for base in cls.__mro__ if name in vars(base))
    is_data = inspect.isgetsetdescriptor(member) or not (callable(member) or hasattr(type(member), "__get__"))
    if is_data or is_library(home.__module__):
        return True
    if issubclass(cls, Enum) and name in ("__new__", "__repr__", "__str__", "__format__", "__reduce_ex__"):
        return True  # `enum` copies these from the type that is mixed in.
    if name == "__hash__" and compared_fields(cls) is not None:
        return False  # Equal records must have equal hashes.
    return member is _unwrapped(class_member(cls, name, after=home))


@cache
def compared_fields(cls: type, method: str = "__eq__") -> tuple[str, ...] | None:
    """The fields that a generated comparison looks at, or None if there is no such method."""
    owner = next((base for base in cls.__mro__ if method in vars(base)), object)
    if not (dataclasses.is_dataclass(owner) and is_generated(vars(owner)[method])):
        return None
    return tuple(field.name for field in dataclasses.fields(owner) if field.compare)


@cache
def is_value_record(cls: type) -> bool:
    """Whether an instance is frozen and has no identity that `==` could tell."""
    if not (is_record(cls) and is_frozen(cls)):
        return False
    return issubclass(cls, tuple) or compared_fields(cls) is not None or own_method(cls, "__eq__") is not None


@cache
def has_plain_equality(cls: type) -> bool:
    """Whether two instances are equal exactly when all their fields are."""
    if own_method(cls, "__eq__") or own_method(cls, "__hash__"):
        return False
    if dataclasses.is_dataclass(cls):
        return compared_fields(cls) == tuple(field.name for field in dataclasses.fields(cls))
    return issubclass(cls, tuple | Enum) or not is_record(cls)


_HOOKS = ("__new__", "__getattr__", "__getattribute__", "__setattr__", "__del__")


@cache
def why_not_modelled(cls: type) -> str | None:
    for name in getattr(cls, "__dataclass_fields__", getattr(cls, "_fields", ())):
        require_field(cls, name)
    for hook in _HOOKS:
        if own_method(cls, hook):
            return f"{cls.__name__} defines {hook}, which is not modelled"
    if is_named_tuple(cls):
        home = next(base for base in cls.__mro__ if "_fields" in vars(base))
        for name in ("__init__", "_make", *vars(home)["_fields"]):
            if class_member(cls, name) is not class_member(home, name):
                return f"{cls.__name__} overrides {name} of a NamedTuple, which is not modelled"
    if type(cls) not in (type, abc.ABCMeta, icontract.DBCMeta) and not is_library(type(cls).__module__):
        return f"{cls.__name__} has a metaclass, which is not modelled"
    return None


def require_plain_items(cls: type) -> None:
    """For a model that reads a tuple's items directly, where CPython may go through the class's methods."""
    for name in ("__iter__", "__len__", "__getitem__") if issubclass(cls, tuple) else ():
        if own_method(cls, name):
            raise Refusal(f"{cls.__name__} is a tuple with its own {name}, which is not modelled here")


def require_modelled(cls: type) -> None:
    if reason := why_not_modelled(cls):
        raise Refusal(reason)
