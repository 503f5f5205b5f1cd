"""The type of a field of attrs or pydantic: its annotation, within what validation demands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import partial

from ruleproof.declarations.schemas.model import Among, Member, Schema
from ruleproof.declarations.schemas.of_pydantic import EMPTY
from ruleproof.declarations.types.bounds import constrained, flattened
from ruleproof.declarations.types.model import (
    ANY_LENGTH,
    ANYTHING,
    Collection,
    Integer,
    OneOf,
    Product,
    Refined,
    Text,
    Type,
    Unchecked,
    Union,
    is_none,
    options_in,
    union_of,
)


def member_type(schema: Schema, member: Member, annotated: Type) -> Type:
    found = annotated
    for mark in flattened(member.marks):
        found = _among(found, mark.values) if isinstance(mark, Among) else constrained(found, mark)
    if member.excludes_none and not all(map(is_none, options_in(found))):
        found = union_of(each for each in options_in(found) if not is_none(each))
    if not schema.is_pydantic:
        return found
    found = _throughout(_without_bounds if member.is_transformed else _without_unknown_marks, found)
    # pydantic does not validate a default, so what that may be is a value of the field too.
    if member.has_factory:
        is_empty = schema.cls.model_fields[member.name].default_factory in EMPTY
        found = (
            union_of(map(_without_bounds, options_in(found)))
            if is_empty
            else _throughout(_without_bounds, found)
        )
    if member.default is None and not any(map(is_none, options_in(found))):
        found = union_of([found, OneOf((None,))])
    return _throughout(_with_values, found) if schema.cls.model_config.get("use_enum_values") else found


def _among(described: Type, values: tuple[object, ...]) -> Type:
    """Where `==` may equate values of different classes, the type stays as wide as it is."""

    def narrowed(option: Type) -> Type:
        classes = {type(each) for each in values if each is not None}
        if option is ANYTHING and classes == {str}:
            return OneOf((*(each for each in values if each is not None), None))
        if isinstance(option, Text | Integer) and classes == {str if isinstance(option, Text) else int}:
            domain = getattr(option, "domain", None)
            return OneOf(tuple(e for e in values if e is not None and (domain is None or domain.has(e))))
        if isinstance(option, OneOf):
            return OneOf(tuple(each for each in option.values if each is None or each in values))
        return option

    return union_of(map(narrowed, options_in(described)))


def _throughout(change: Callable[[Type], Type], described: Type) -> Type:
    """Apply a change to a type and to those inside it, up to any record."""
    inner = partial(_throughout, change)
    match changed := change(described):
        case Union(options):
            return union_of(map(inner, options))
        case Product(items):
            return Product(tuple(map(inner, items)))
        case Refined(base):
            return replace(changed, base=inner(base))
        case Collection(_, element, value):
            return replace(changed, element=inner(element), value=value and inner(value))
    return changed


def _without_unknown_marks(described: Type) -> Type:
    """pydantic checks them itself, and leaving them out only widens the type of an input."""
    return _without_unknown_marks(described.known) if isinstance(described, Unchecked) else described


def _without_bounds(described: Type) -> Type:
    match described := _without_unknown_marks(described):
        case Refined(base):
            return _without_bounds(base)
        case Integer():
            return Integer()
        case Collection():
            return replace(described, length=ANY_LENGTH)
    return described


def _with_values(described: Type) -> Type:
    """A default stays a member of its enum, since it is not validated."""
    members = [each for each in getattr(described, "values", ()) if isinstance(each, Enum)]
    return OneOf((*(each.value for each in members), *described.values)) if members else described  # type: ignore[attr-defined]
