"""Type variables: what they range over, and putting their arguments in."""

from __future__ import annotations

import collections.abc
import dataclasses
import inspect
import typing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ruleproof.declarations.lazy import annotations_of
from ruleproof.declarations.types.bounds import is_narrowed
from ruleproof.declarations.types.model import (
    ANYTHING,
    Collection,
    Opaque,
    Product,
    Record,
    Type,
    Union,
    Variable,
    union_of,
)

_ORDERING = {"__lt__", "__le__", "__gt__", "__ge__"}


Meanings = dict[object, Type]
"""What `Self` and type variables stand for."""


def is_variable(annotation: object) -> bool:
    return annotation is typing.Self or isinstance(annotation, typing.TypeVar)


def has_variables(described: Type) -> bool:
    """Whether `Self` or a type variable stands in the annotation itself."""
    if isinstance(described, Opaque) and is_variable(described.annotation):
        return True
    return any(
        map(has_variables, described.arguments if isinstance(described, Record) else described.parts())
    )


def read_variable(variable: Any, read: Callable[..., Type]) -> Type:
    """A variable that ranges over a type with bounds stands for that type, so that they are checked."""
    limits = getattr(variable, "__constraints__", ()) or filter(None, [getattr(variable, "__bound__", None)])
    found = (
        [read(each, meanings={variable: ANYTHING}) for each in limits] if variable is not typing.Self else []
    )
    if any(map(is_narrowed, found)):
        return union_of(found)
    if variable is typing.Self:
        return Opaque(variable)
    if variable.__constraints__:
        return Variable(variable, constraints=tuple(found))
    offered = _offered_by(found[0]) if found else set()
    is_parametric = offered is not None and offered <= {*_ORDERING, "__eq__", "__ne__", "__hash__"}
    is_ordered = is_parametric and not _ORDERING.isdisjoint(offered or ())
    return Variable(variable, is_parametric=is_parametric, is_ordered=is_ordered)


def _offered_by(bound: Type) -> set[str] | None:
    """The members that a protocol demands. None for any other type, which demands a class."""
    annotation = getattr(bound, "annotation", None)
    cls: Any = typing.get_origin(annotation) or annotation
    if cls in (object, Any, collections.abc.Hashable):
        return set()
    if not getattr(cls, "_is_protocol", False):
        return None
    own = [base for base in cls.__mro__ if base not in (object, typing.Generic, typing.Protocol)]
    methods = (name for base in own for name, each in vars(base).items() if _is_written_in(base, each))
    return {*methods, *(name for base in own for name in annotations_of(base))}


def _is_written_in(cls: type, member: object) -> bool:
    return isinstance(member, property) or (
        inspect.isfunction(member)
        and member.__module__ == cls.__module__
        and member.__name__ != "__annotate__"
    )


def stands_in_for(given: Type, parameter: Any) -> bool:
    """Whether a record means the same with this argument as with its own type variable."""
    if not (isinstance(given, Opaque) and is_variable(given.annotation)):
        return False
    says_more = isinstance(given, Variable) and (given.is_ordered or given.constraints)
    return given.annotation is parameter or not (says_more or parameter.__constraints__)


def with_arguments(
    parameters: Sequence[Any], arguments: Sequence[object], read: Callable[..., Type]
) -> Meanings | None:
    """Give each type variable its argument or its default. None if they do not go one to one."""
    if len(arguments) > len(parameters) or not all(isinstance(each, typing.TypeVar) for each in parameters):
        return None
    given: Meanings = dict(zip(parameters, map(read, arguments), strict=False))
    for each in parameters[len(arguments) :]:
        if getattr(each, "has_default", bool)():
            given[each] = read(each.__default__, meanings=dict(given))
    return given


def substituted(inferred: Type, meanings: Meanings) -> Type:
    inner = partial(substituted, meanings=meanings)
    match inferred:
        case Opaque(variable) if is_variable(variable):
            return meanings.get(variable, inferred)
        case Collection(_, element, value) if has_variables(inferred):
            return dataclasses.replace(inferred, element=inner(element), value=value and inner(value))
        case Product(parts) | Union(parts) if has_variables(inferred):
            return (
                Product(tuple(map(inner, parts)))
                if isinstance(inferred, Product)
                else union_of(map(inner, parts))
            )
    return inferred
