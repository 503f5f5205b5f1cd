"""Reads annotations into types."""

from __future__ import annotations

import collections.abc
import dataclasses
import enum
import inspect
import itertools
import math
import operator
import sys
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any

import annotated_types as marks

from ruleproof.caching import cache
from ruleproof.declarations.attributes import assigned_attributes
from ruleproof.declarations.sources import name_of
from ruleproof.declarations.types.inference import inferred_attributes
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Union,
    is_named_tuple,
    options_in,
)
from ruleproof.declarations.types.vdm_values import Char, Invariant
from ruleproof.declarations.typing_only import FOR_ANNOTATIONS
from ruleproof.language.games import Action, Outcome
from ruleproof.language.maps import Map, Total
from ruleproof.logic.domain import Domain

ANYTHING = Opaque(Any)
_MOST_FLAGS = 10
_DEEPEST_ALIAS = 12


class Unresolved(Opaque):
    """An annotation that names something its module does not define at run time."""


class Unchecked(Unresolved):
    """An annotation with bounds in a place where they cannot be checked, as in `Box[Nat]`."""


def _has_bounds(annotation: object) -> bool:
    if typing.is_typeddict(annotation):
        return any(map(_has_bounds, inspect.get_annotations(annotation).values()))  # type: ignore[arg-type]
    return typing.get_origin(annotation) in (typing.Annotated, typing.Literal) or any(
        map(_has_bounds, typing.get_args(annotation))
    )


def read_type(annotation: object, namespace: dict[str, Any], depth: int = 0) -> Type:
    """The type that `annotation` stands for. Quoted names are looked up in `namespace`."""
    is_by_name = (
        isinstance(annotation, str | typing.ForwardRef) or type(annotation).__name__ == "TypeAliasType"
    )
    if is_by_name and depth > _DEEPEST_ALIAS:
        return ANYTHING
    read = partial(read_type, namespace=namespace, depth=depth + 1)
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        try:  # The spec's own text, as `get_type_hints` reads it.
            return read(eval(annotation, namespace, namespace.get(FOR_ANNOTATIONS)))
        except (NameError, AttributeError, SyntaxError, TypeError):
            return Unresolved(annotation)
    if annotation is None or annotation is type(None):
        return OneOf((None,))
    if annotation is typing.NoReturn or annotation is typing.Never:
        return OneOf(())
    if isinstance(annotation, typing.NewType):
        base = read(annotation.__supertype__)
        return Text(annotation.__name__) if isinstance(base, Text) else base
    if type(annotation).__name__ == "TypeAliasType":
        return read(getattr(annotation, "__value__", Any))
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return reduce(_constrained, _flattened(arguments[1:]), read(arguments[0]))
    if origin is typing.Final:
        return read(arguments[0])
    if origin is typing.Literal:
        return OneOf(arguments)
    if origin is typing.Union or origin is types.UnionType:
        return union_of(map(read, arguments))
    cls: Any = origin or annotation
    if not isinstance(cls, type) or cls is Any or cls.__name__ == "Callable":
        return Opaque(annotation)
    if cls is tuple and origin and annotation is not typing.Tuple and ... not in arguments:  # noqa: UP006
        return Product(tuple(map(read, arguments)))
    return _read_class(cls, annotation, [read(each) for each in arguments if each is not ...])


_read_before: dict[tuple[int, int], tuple[object, Type]] = {}


def type_of(annotation: object, namespace: dict[str, Any] | None = None) -> Type:
    """`read_type` with a cache. A name that is missing from the namespace may still be defined later."""
    if (key := (id(annotation), id(namespace))) not in _read_before:
        found = read_type(annotation, {} if namespace is None else namespace)
        if namespace is not None and any(isinstance(part, Unresolved) for part in found.parts() or [found]):
            return found
        _read_before[key] = annotation, found
    return _read_before[key][1]


def _read_class(cls: type, annotation: object, arguments: list[Type]) -> Type:
    element, value = (*arguments, ANYTHING, ANYTHING)[:2]
    if cls in (bool, int, str):
        return Bool() if cls is bool else Integer() if cls is int else Text()
    if cls in (tuple, list, frozenset, set):
        return Collection(cls, element)
    if cls in (Map, dict):
        return Collection(cls, element, value)
    if cls in (float, complex):
        return Opaque(cls, (int, float, cls))
    if cls.__module__ == "fractions":  # As with `float`, an int will do.
        return Opaque(cls, (int, cls))
    if issubclass(cls, enum.Enum):
        return _read_enum(cls)
    if cls.__module__ == "collections.abc":
        is_mapping = issubclass(cls, collections.abc.Mapping)
        return Opaque(annotation, (cls,), element, value if is_mapping else None)
    if _has_bounds(annotation):
        return Unchecked(annotation)
    # The fields of a generic record are taken to be integers, which `Box[str]` does not allow.
    if is_record(cls) and all(
        each is int or isinstance(each, typing.TypeVar) for each in typing.get_args(annotation)
    ):
        family = family_of(cls)
        if all(map(is_record, family)) and family:
            return union_of(map(record_type, family))
    is_structural = (
        getattr(cls, "_is_protocol", False) or typing.is_typeddict(cls) or cls.__module__ == "typing"
    )
    return Opaque(annotation, (object if is_structural else cls,))


def _read_enum(cls: type[enum.Enum]) -> Type:
    if not issubclass(cls, enum.Flag):
        return OneOf(tuple(cls)) if len(cls) else Opaque(cls, (cls,))
    if len(cls) > _MOST_FLAGS or issubclass(cls, int):
        return Opaque(cls, (cls,))
    subsets = itertools.chain.from_iterable(itertools.combinations(cls, n) for n in range(len(cls) + 1))
    return OneOf(tuple(reduce(operator.or_, subset, cls(0)) for subset in subsets))


def family_of(cls: type) -> list[type]:
    """The classes whose instances are the values of this class as a type, of those that are loaded."""
    return [each for each in _with_subclasses(cls) if not inspect.isabstract(each)]


def _with_subclasses(cls: type) -> list[type]:
    # `dataclass(slots=True)` leaves the class that it replaced among the subclasses; the later one wins.
    direct: list[type] = cls.__subclasses__()
    children = {(each.__module__, each.__qualname__): each for each in direct}
    family = [cls, *(each for child in children.values() for each in _with_subclasses(child))]
    return list(dict.fromkeys(family))


def union_of(options: Iterable[Type]) -> Type:
    flat = [each for option in options for each in options_in(option)]
    return flat[0] if len(flat) == 1 else Union(tuple(flat))


def is_library(module: str | None) -> bool:
    top = (module or "builtins").partition(".")[0]
    return top in sys.stdlib_module_names or top in ("ruleproof", "icontract")


@cache
def is_record(cls: type) -> bool:
    """Whether instances are nothing but their attributes."""
    if is_named_tuple(cls) or cls in (Action, Outcome, Char):
        return True
    inert = (object, typing.Generic)
    bases = [base for base in cls.__mro__ if base not in inert and base.__name__ not in ("ABC", "DBC")]
    return bool(bases) and all(not is_library(base.__module__) for base in bases)


@cache
def record_type(cls: type) -> Record:
    return Record(cls, _read_fields)


_inferred: dict[type, dict[str, Type]] = {}


def inferred_fields(record: Record) -> dict[str, Type]:
    """The fields that the class does not declare, with their inferred types."""
    return _inferred.get(record.cls, {}) if record.fields else {}


def _read_fields(cls: Any) -> dict[str, Type]:
    declared: dict[str, Type] = {}
    for base in reversed(cls.__mro__):
        module = sys.modules.get(base.__module__)
        namespace = {**(vars(module) if module else {}), base.__name__: base}
        for name, annotation in inspect.get_annotations(base).items():
            if "ClassVar" not in str(annotation):
                declared[name] = read_type(annotation, namespace)
    if not dataclasses.is_dataclass(cls) and not is_named_tuple(cls):
        namespace = {**vars(sys.modules.get(cls.__module__, cls)), cls.__name__: cls}
        for name, text in assigned_attributes(cls).items():
            if text is not None:
                declared.setdefault(name, read_type(text, namespace))
        _inferred[cls] = inferred_attributes(cls, declared, read_type)
        declared |= _inferred[cls]
    if is_named_tuple(cls):
        return {name: declared.get(name, ANYTHING) for name in cls._fields}
    if dataclasses.is_dataclass(cls):
        return {field.name: declared.get(field.name, ANYTHING) for field in dataclasses.fields(cls)}
    return declared


def _flattened(metadata: Iterable[object]) -> Iterator[object]:
    for each in metadata:
        if isinstance(each, marks.GroupedMetadata):
            yield from _flattened(each)
        else:
            yield each


_BOUNDS: dict[type, tuple[str, Callable[[Any, Any], object], Callable[[Any], Domain]]] = {
    marks.Ge: ("ge", operator.le, lambda limit: Domain(low=math.ceil(limit))),
    marks.Gt: ("gt", operator.lt, lambda limit: Domain(low=math.floor(limit) + 1)),
    marks.Le: ("le", operator.ge, lambda limit: Domain(high=math.floor(limit))),
    marks.Lt: ("lt", operator.gt, lambda limit: Domain(high=math.ceil(limit) - 1)),
}
"""For each bound: the field that has its limit, how the limit compares with a value, and its integers."""


def _constrained(base: Type, mark: object) -> Type:
    if isinstance(mark, Invariant):
        return Refined(base, mark.holds, name_of(mark.holds))
    if isinstance(base, Union):
        return union_of(each if is_none(each) else _constrained(each, mark) for each in base.options)
    if isinstance(base, Refined):
        return dataclasses.replace(base, base=_constrained(base.base, mark))
    if type(mark) in _BOUNDS:
        name, compare, domain = _BOUNDS[type(mark)]
        limit = getattr(mark, name)
        if isinstance(base, Integer) and isinstance(limit, int | float) and abs(limit) != math.inf:
            return Integer(base.domain.meet(domain(limit)))
        return Refined(base, partial(compare, limit), repr(mark))
    if isinstance(mark, marks.MinLen | marks.MaxLen):
        length = Domain(mark.min_length) if isinstance(mark, marks.MinLen) else Domain(0, mark.max_length)
        if isinstance(base, Collection):
            return dataclasses.replace(base, length=base.length.meet(length))
        return Refined(base, partial(has_length, length.low, length.high), repr(mark))
    if mark is Total and isinstance(base, Collection) and base.value is not None:
        return dataclasses.replace(base, is_total=True)
    if isinstance(mark, marks.MultipleOf):
        return Refined(base, partial(is_multiple, mark.multiple_of), repr(mark))
    if isinstance(mark, marks.Predicate):
        return Refined(base, mark.func, name_of(mark.func))
    return base


def is_none(option: Type) -> bool:
    return isinstance(option, OneOf) and option.values == (None,)


def has_length(least: int, most: int, value: Any) -> bool:
    return least <= len(value) <= most


def is_multiple(divisor: Any, value: Any) -> bool:
    return bool(value % divisor == 0)
