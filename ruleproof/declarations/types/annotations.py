"""Reads annotations into types."""

from __future__ import annotations

import collections.abc
import dataclasses
import enum
import inspect
import itertools
import types
import typing
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.attributes import assigned_attributes
from ruleproof.declarations.lazy import annotations_of, is_unresolved, without_picks
from ruleproof.declarations.schemas.model import MISSING
from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import place_of_class
from ruleproof.declarations.types.bounds import BadMark, constrained, flattened, is_subclass, unless_narrowed
from ruleproof.declarations.types.classes import (
    family_of,
    has_virtual_subclasses,
    is_library,
    is_record,
    names_around,
)
from ruleproof.declarations.types.enums import read_enum
from ruleproof.declarations.types.inference import inferred_attributes
from ruleproof.declarations.types.locks import read_lock
from ruleproof.declarations.types.members import member_type
from ruleproof.declarations.types.model import (
    ANYTHING,
    Bool,
    Collection,
    Deferred,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Text,
    Type,
    Unresolved,
    is_named_tuple,
    union_of,
)
from ruleproof.declarations.types.settings import as_made
from ruleproof.declarations.types.typed_dicts import is_typed_dict, read_typed_dict
from ruleproof.declarations.types.variables import (
    Meanings,
    is_variable,
    read_variable,
    stands_in_for,
    substituted,
    with_arguments,
)
from ruleproof.declarations.types.wrappers import read_wrapper, wrapping_of
from ruleproof.declarations.typing_only import FOR_ANNOTATIONS
from ruleproof.language.maps import Map

_DEEPEST_ALIAS = 12


def read_type(
    annotation: object, namespace: dict[str, Any], depth: int = 0, meanings: Meanings | None = None
) -> Type:
    """The type that `annotation` stands for. Quoted names are looked up in `namespace`."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    cls: Any = origin or annotation
    is_generic = origin is not None and isinstance(origin, type) and is_record(origin)
    is_wrapper = isinstance(cls, type) and not is_library(cls.__module__) and wrapping_of(cls) is not None
    may_recur = isinstance(annotation, str | typing.ForwardRef) or _is_alias(cls) or is_generic or is_wrapper
    if may_recur and depth > _DEEPEST_ALIAS:
        return Deferred(Any, read=partial(read_type, annotation, namespace, 0, meanings))
    read = partial(read_type, namespace=namespace, depth=depth + 1, meanings=meanings)
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        try:  # The spec's own text, as `get_type_hints` reads it.
            with without_picks(annotation):
                return read(eval(annotation, namespace, namespace.get(FOR_ANNOTATIONS)))
        except (NameError, AttributeError, SyntaxError, TypeError):
            return Unresolved(annotation)
    if annotation is None or annotation is type(None):
        return OneOf((None,))
    if annotation is typing.NoReturn or annotation is typing.Never:
        return OneOf(())
    if is_unresolved(cls):
        return Unresolved(cls.__name__)
    if is_variable(annotation):
        return (meanings or {}).get(annotation) or read_variable(annotation, read)
    if lock := read_lock(annotation):
        return lock
    if isinstance(annotation, typing.NewType):
        base = read(annotation.__supertype__)
        return Text(annotation.__name__) if isinstance(base, Text) else base
    if _is_alias(cls) and (given := with_arguments(cls.__type_params__, arguments, read)) is not None:
        return read(cls.__value__, namespace=names_around(cls) or namespace, meanings=given)
    if origin is typing.Annotated:
        return reduce(constrained, flattened(arguments[1:]), read(arguments[0]))
    if type(annotation) is dataclasses.InitVar:
        return read(annotation.type)
    if origin is typing.Final:
        return read(arguments[0])
    if origin is typing.Literal:
        return OneOf(arguments)
    if origin is typing.Union or origin is types.UnionType:
        return union_of(map(read, arguments))
    if not isinstance(cls, type) and getattr(cls, "_name", None) in ("TypeGuard", "TypeIs"):
        return Bool()
    if cls is collections.abc.Callable:  # The bounds of its parameters are for its callers to keep.
        return unless_narrowed(Opaque(annotation), map(read, arguments[-1:]))
    if not isinstance(cls, type) or cls is Any:
        inside = (*arguments, getattr(cls, "__value__", None))
        return unless_narrowed(Opaque(annotation), map(read, inside))
    if cls is tuple and any(map(_is_unpacked, arguments)):
        return unless_narrowed(Opaque(annotation, (tuple,)), map(read, arguments))
    if cls is tuple and origin and annotation is not typing.Tuple and ... not in arguments:  # noqa: UP006
        return Product(tuple(map(read, arguments)))
    if cls is type and arguments and isinstance(base := arguments[0], type) and is_record(base):
        return Refined(Opaque(annotation, (type,)), partial(is_subclass, base), f"a kind of {base.__name__}")
    if is_typed_dict(cls):
        given = with_arguments(getattr(cls, "__parameters__", ()), arguments, read)
        if given is not None and (entries := read_typed_dict(cls, partial(read, meanings=given))):
            return entries
        values = (read(each, namespace=names_around(cls)) for each in annotations_of(cls).values())
        return unless_narrowed(Opaque(annotation), itertools.chain(map(read, arguments), values))
    if is_wrapper:
        return _read_wrappers(cls, arguments, read)
    if is_record(cls) and (records := _read_records(cls, arguments, read, depth)) is not None:
        return records
    return _read_class(cls, annotation, [read(each) for each in arguments if each is not ...])


def _is_alias(annotation: object) -> bool:
    return type(annotation).__name__ == "TypeAliasType"


def _is_unpacked(annotation: object) -> bool:
    return (
        getattr(annotation, "__unpacked__", False) is True or typing.get_origin(annotation) is typing.Unpack
    )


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
    if cls in (tuple, list, frozenset, set, collections.deque):
        return Collection(cls, element)
    if cls in (Map, dict, collections.defaultdict, collections.OrderedDict):
        return Collection(cls, element, value)
    if cls is collections.Counter:
        return Collection(cls, element, Integer())
    if cls in (float, complex):
        return Opaque(cls, (int, float, cls))
    if cls.__module__ == "fractions":  # As with `float`, an int will do.
        return Opaque(cls, (int, cls))
    if issubclass(cls, enum.Enum):
        return read_enum(cls)
    if cls.__module__ == "collections.abc":
        if cls is collections.abc.ItemsView:
            return Opaque(annotation, (cls,), Product((element, value)))
        is_mapping = issubclass(cls, collections.abc.Mapping)
        plain = Opaque(annotation, (cls,), element, value if is_mapping else None)
        has_items = issubclass(
            cls, collections.abc.Iterable | collections.abc.AsyncIterable | collections.abc.Container
        )
        return unless_narrowed(plain, arguments[has_items + is_mapping :])
    is_structural = getattr(cls, "_is_protocol", False) or cls.__module__ == "typing"
    return unless_narrowed(Opaque(annotation, (object if is_structural else cls,)), arguments)


def _read_wrappers(cls: Any, arguments: Sequence[object], read: Callable[..., Type]) -> Type:
    """What the `__new__` of a wrapper class returns, or that of any subclass."""
    given = with_arguments(getattr(cls, "__parameters__", ()), arguments, read)
    makers = {each.__new__: each for each in reversed([cls, *family_of(cls)])}
    return union_of(
        read_wrapper(each, wrapping, partial(read, meanings=given))
        if (wrapping := wrapping_of(each))
        else Opaque(each, (each,))
        for each in reversed(makers.values())
    )


def _read_records(
    cls: Any, arguments: Sequence[object], read: Callable[..., Type], depth: int
) -> Type | None:
    """The instances of a class and its subclasses, or None if they are not all known."""
    family: list[Any] = family_of(cls)
    if not (family and all(map(is_record, family))) or has_virtual_subclasses(cls):
        return None
    parameters = getattr(cls, "__parameters__", ())
    if (given := with_arguments(parameters, arguments, read)) is None:
        return None if arguments else union_of(map(record_type, family))
    for each in (each for each in parameters if each not in given and each.__constraints__):
        given[each] = union_of(map(read, each.__constraints__))  # Two such records need not agree on it.
    if all(map(stands_in_for, given.values(), given)):
        return union_of(map(record_type, family))
    values = tuple(given.get(each) or read(each, meanings=None) for each in parameters)
    for heir in (each for each in family if each is not cls):
        passed = meanings_in(heir, cls.__name__)
        if [getattr(passed.get(each), "annotation", None) for each in parameters] != list(
            heir.__parameters__
        ):
            return None  # The subclass does not just pass its own type variables on.
    return union_of(_applied(each, values, depth) for each in family)


_applications: dict[tuple[type, tuple[Type, ...]], Record] = {}


def _applied(cls: Any, arguments: tuple[Type, ...], depth: int) -> Record:
    """A generic record with its arguments put in. A field of the record's own type finds it again here."""
    given: Meanings = dict(zip(cls.__parameters__, arguments, strict=True))
    made = Record(cls, partial(_read_fields, given=given, depth=depth + 1), arguments)
    return _applications.setdefault((cls, arguments), made)


def meanings_in(cls: type, owner: str, given: Meanings | None = None) -> Meanings:
    """What `Self` and the type variables mean in the base named `owner`, for an instance of `cls`."""

    def search(current: type, meanings: Meanings) -> Iterator[Meanings]:
        if current.__name__ == owner:
            yield meanings
        written = {typing.get_origin(each): each for each in vars(current).get("__orig_bases__", ())}
        for base in (each for each in current.__bases__ if any(up.__name__ == owner for up in each.__mro__)):
            read = partial(read_type, namespace=names_around(current), meanings=meanings)
            arguments = typing.get_args(written.get(base))
            yield from search(
                base, with_arguments(getattr(base, "__parameters__", ()), arguments, read) or {}
            )

    found = next(search(cls, given or {}), None)
    if found is None:
        return {}
    family = family_of(cls)  # Reading the class as an annotation would put in its default arguments.
    own = union_of(map(record_type, family)) if all(map(is_record, family)) and family else read_type(cls, {})
    return {typing.Self: own, **found}


@cache
def record_type(cls: type) -> Record:
    return Record(cls, _read_fields)


@cache
def can_change_inside(cls: type) -> bool:
    """Whether a record's invariants could be broken through what it holds, even if it is frozen."""
    if not (is_record(cls) and (record := record_type(cls)).invariants):
        return False
    return record.holds_mutable or any(isinstance(part, Opaque) for part in record.walk())


_inferred: dict[type, dict[str, Type]] = {}


def inferred_fields(record: Record) -> dict[str, Type]:
    """The fields that the class does not declare, with their inferred types."""
    return _inferred.get(record.cls, {}) if record.fields else {}


@cache
def init_var_type(cls: type, name: str) -> Type:
    owner = next(base for base in cls.__mro__ if name in annotations_of(base))
    return read_type(annotations_of(owner)[name], names_around(owner))


def _read_fields(cls: Any, given: Meanings | None = None, depth: int = 0) -> dict[str, Type]:
    try:
        return _fields_of(cls, given, depth)
    except BadMark as mistake:
        raise mistake.at(place_of_class(cls)) from None


def _fields_of(cls: Any, given: Meanings | None, depth: int) -> dict[str, Type]:
    declared: dict[str, Type] = {}
    schema = schema_of(cls)
    for base in reversed(cls.__mro__) if schema is None or not schema.is_pydantic else ():
        for name, annotation in annotations_of(base).items():
            if "ClassVar" not in str(annotation):
                meanings = meanings_in(cls, base.__name__, given)
                declared[name] = read_type(annotation, names_around(base), depth, meanings)
    if schema is not None:
        members = {}
        for name, member in schema.members.items():
            stated = object if member.annotation is MISSING else member.annotation
            found = ANYTHING if stated is object else read_type(stated, names_around(cls), depth)
            members[name] = member_type(schema, member, declared.pop(name, found))
        if schema.is_pydantic:
            return members
        declared = members | declared
    if not dataclasses.is_dataclass(cls) and not is_named_tuple(cls):
        assigned = assigned_attributes(cls)
        owners = {pair: base for base in cls.__mro__ for pair in assigned_attributes(base).items()}
        meanings_for = {
            name: meanings_in(cls, owners[name, text].__name__, given) for name, text in assigned.items()
        }
        for name, text in assigned.items():
            if text is not None and name not in declared:
                declared[name] = read_type(text, names_around(owners[name, text]), depth, meanings_for[name])
        inferred = inferred_attributes(cls, declared, read_type)
        _inferred.setdefault(cls, inferred)
        declared |= {name: substituted(each, meanings_for.get(name, {})) for name, each in inferred.items()}
    if is_named_tuple(cls):
        return {name: declared.get(name, ANYTHING) for name in cls._fields}
    declared = {name: as_made(cls, name, each) for name, each in declared.items()}
    if dataclasses.is_dataclass(cls):
        return {field.name: declared.get(field.name, ANYTHING) for field in dataclasses.fields(cls)}
    # A property computes its value from the other attributes, so an instance does not hold it.
    return {
        name: each
        for name, each in declared.items()
        if not isinstance(inspect.getattr_static(cls, name, None), property)
    }
