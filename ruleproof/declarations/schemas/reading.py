"""Finds the schema of a class, and makes instances through it."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.schemas import of_attrs, of_pydantic
from ruleproof.declarations.schemas.model import MISSING, Member, Schema

_MOST_REMEMBERED = 1 << 14
_assembled: dict[int, object] = {}
"""The latest instances that were put together from fields, of classes whose constructors reshape."""


def schema_of(cls: type) -> Schema | None:
    """Only a schema is cached, since attrs may yet change a class that has none."""
    if type(cls).__name__ == "ModelMetaclass":
        return _of_model(cls) if of_pydantic.is_plain_model(cls) else None
    return _of_attrs(cls) if hasattr(cls, "__attrs_attrs__") and "attr" in sys.modules else None


_of_model, _of_attrs = cache(of_pydantic.read_schema), cache(of_attrs.read_schema)


def is_frozen_by_library(cls: type) -> bool:
    """Unlike a schema, this can be asked while the class's module is still loading."""
    if type(cls).__name__ == "ModelMetaclass":
        return of_pydantic.is_plain_model(cls) and of_pydantic.is_frozen(cls)
    return hasattr(cls, "__attrs_attrs__") and of_attrs.is_frozen(cls)


def is_validated_unseen(cls: type) -> bool:
    """Whether pydantic makes its instances in a way that has no schema here, as for a `RootModel`."""
    is_theirs = any(each.__module__.startswith("pydantic") for each in cls.__mro__)
    return (is_theirs or hasattr(cls, "__pydantic_validator__")) and not of_pydantic.is_plain_model(cls)


def note_assembled(schema: Schema, instance: object) -> None:
    if schema.reshapes:
        _assembled[id(instance)] = instance
        if len(_assembled) > _MOST_REMEMBERED:
            del _assembled[next(iter(_assembled))]


def can_be_rebuilt(schema: Schema, instance: object) -> bool:
    """What a constructor that reshapes has really made need not pass through it again."""
    return not schema.reshapes or id(instance) in _assembled


def rebuilt(schema: Schema, fields: Mapping[str, Any]) -> Any:
    """What the real constructor makes of these fields. It raises if it refuses them."""
    members = [each for each in schema.members.values() if each.keyword and each.name in fields]
    if not schema.is_pydantic:
        return schema.cls(**{str(each.keyword): fields[each.name] for each in members})
    given = {
        each.name: fields[each.name] for each in members if not _is_default(schema, each, fields[each.name])
    }
    return of_pydantic.validated(schema.cls, given)


def _is_default(schema: Schema, member: Member, value: object) -> bool:
    """pydantic does not validate a default, so it must be left to fill that in."""
    factory = schema.cls.model_fields[member.name].default_factory
    default = factory() if factory in of_pydantic.EMPTY else member.default
    return default is not MISSING and type(default) is type(value) and bool(default == value)


def is_hook(cls: type, function: object) -> bool:
    """Whether the method is one that the library calls while it makes an object."""
    if (schema := schema_of(cls)) is None:
        return False
    decorators = cls.__pydantic_decorators__ if schema.is_pydantic else None  # type: ignore[attr-defined]
    named = (
        [*decorators.field_validators.values(), *decorators.model_validators.values()] if decorators else []
    )
    hooks = (*schema.hooks, *schema.finishers, *(each.func for each in named))
    return any(function is getattr(each, "__func__", each) for each in hooks)
