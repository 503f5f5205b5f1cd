"""What the evaluator needs to know about a user's class."""

from __future__ import annotations

import dataclasses
import inspect
from enum import Enum
from types import MemberDescriptorType
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.schemas.of_pydantic import base_model
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.runtime.conformance import checker, has_valid_fields
from ruleproof.symbolic.state.constants import require_field, require_member
from ruleproof.symbolic.state.members import (
    HOOKS,
    Origin,
    first_home,
    has_listed_metaclass,
    origin_of,
    unlisted_in,
)
from ruleproof.symbolic.state.values import ABSENT, Refusal


def class_member(cls: type, name: str, after: type | None = None) -> Any:
    """The attribute as the class or a base defines it. With `after`, as `super()` would find it."""
    bases = cls.__mro__ if after is None else cls.__mro__[cls.__mro__.index(after) + 1 :]
    for base in bases:
        if name in (members := vars(base)):
            return members[name]
    return ABSENT


def overrides_field(member: Any) -> bool:
    """Whether a class's member is a data descriptor, such as a property, and not just a slot."""
    return (
        member is not ABSENT
        and inspect.isdatadescriptor(member)
        and not isinstance(member, MemberDescriptorType)
    )


@cache
def own_method(cls: type, name: str) -> Any:
    """The method that stands in place of Python's own, or None. What is no method is refused."""
    require_member(cls, name)
    for each in _unlisted(cls):
        raise Refusal(f"{cls.__name__} has {each}, which is not modelled")
    origin, member = origin_of(cls, name), class_member(cls, name)
    if origin is Origin.UNKNOWN:
        raise Refusal(
            f"{cls.__name__}.{name} is not a plain method, which is not modelled; write it with `def`"
        )
    return member if origin is Origin.FUNCTION else None


@cache
def _unlisted(cls: type) -> tuple[str, ...]:
    # A metaclass's methods are asked for one by one, and a class that has one is not modelled.
    return () if issubclass(cls, type) else tuple(unlisted_in(cls))


def generating_dataclass(cls: type, method: str) -> Any:
    """The class for whose fields `dataclass` wrote this method, or None if it is another method."""
    home = first_home(cls, method)
    is_written = home and "__dataclass_fields__" in vars(home) and vars(home)[method] is not None
    return home if is_written and origin_of(cls, method) is Origin.PYTHON else None


@cache
def compared_fields(cls: type, method: str = "__eq__") -> tuple[str, ...] | None:
    """The fields that a generated comparison looks at, or None if there is no such method."""
    if schema_of(cls) is not None:
        home = first_home(cls, method)
        if origin_of(cls, method) is not Origin.PYTHON or home is None or vars(home)[method] is None:
            return None
        schema = schema_of(cls if home is base_model() else home)
        return tuple(name for name, each in schema.members.items() if each.is_compared) if schema else None
    owner = generating_dataclass(cls, method)
    return owner and tuple(field.name for field in dataclasses.fields(owner) if field.compare)


@cache
def is_value_record(cls: type) -> bool:
    """Whether an instance is frozen and has no identity that `==` could tell."""
    if not (is_record(cls) and is_frozen(cls)):
        return False
    return issubclass(cls, tuple) or compared_fields(cls) is not None or own_method(cls, "__eq__") is not None


def is_ill_typed(value: object) -> bool:
    """Whether it is a concrete record with a field outside its type, which an import does not check.

    A symbolic record is taken to have been checked when it was made, so this one must stay concrete.
    """
    if not is_record(cls := type(value)):
        return False
    try:
        return not (checker(record_type(cls))(value) if is_frozen(cls) else has_valid_fields(value))
    except Exception:  # The predicate of a field's type has raised.
        return True


@cache
def has_plain_equality(cls: type) -> bool:
    """Whether two instances are equal exactly when all their fields are."""
    if own_method(cls, "__eq__") or own_method(cls, "__hash__"):
        return False
    if schema_of(cls) is not None:
        is_hashed_alike = cls.__hash__ is None or compared_fields(cls, "__hash__") == compared_fields(cls)
        return is_hashed_alike and compared_fields(cls) == tuple(record_type(cls).fields)
    if dataclasses.is_dataclass(cls):
        fields = dataclasses.fields(cls)
        is_hashed_alike = cls.__hash__ is None or compared_fields(cls, "__hash__") == compared_fields(cls)
        is_whole = compared_fields(cls) == tuple(field.name for field in fields)
        return is_whole and is_hashed_alike and all(field.hash is not False for field in fields)
    return issubclass(cls, tuple | Enum) or not is_record(cls)


@cache
def why_not_modelled(cls: type) -> str | None:
    for name in getattr(cls, "__dataclass_fields__", getattr(cls, "_fields", ())):
        require_field(cls, name)
    if (schema := schema_of(cls)) is not None:
        if why := "a dataclass as a base" if dataclasses.is_dataclass(cls) else schema.why_not_modelled:
            return f"{cls.__name__} has {why}, which is not modelled"
        for name in schema.members:
            require_field(cls, name)
            if overrides_field(class_member(cls, name)):
                return f"the field {name} is also a property or a descriptor, which is not modelled"
    may_allocate = is_record(cls) and not (is_frozen(cls) or schema_of(cls))
    for hook in sorted(HOOKS):
        if own_method(cls, hook) and not (hook == "__new__" and may_allocate):
            return f"{cls.__name__} defines {hook}, which is not modelled"
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        if overrides_field(class_member(cls, field.name)):
            return f"the field {field.name} is also a property or a descriptor, which is not modelled"
    if is_named_tuple(cls):
        home = next(base for base in cls.__mro__ if "_fields" in vars(base))
        for name in ("__init__", "_make", *vars(home)["_fields"]):
            if class_member(cls, name) is not class_member(home, name):
                return f"{cls.__name__} overrides {name} of a NamedTuple, which is not modelled"
    if not has_listed_metaclass(cls):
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
