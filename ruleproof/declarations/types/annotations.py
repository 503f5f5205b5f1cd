"""Reads annotations into types."""

from __future__ import annotations

import abc
import collections.abc
import contextlib
import dataclasses
import enum
import inspect
import itertools
import math
import operator
import re
import sys
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import annotated_types as marks

from ruleproof.caching import cache
from ruleproof.declarations.attributes import assigned_attributes
from ruleproof.declarations.lazy import annotations_of, is_unresolved, without_picks
from ruleproof.declarations.sources import SPEC_PREFIX, name_of
from ruleproof.declarations.types.inference import inferred_attributes
from ruleproof.declarations.types.model import (
    ANY_INTEGER,
    ANY_LENGTH,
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
    Union,
    Variable,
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
_ORDERING = {"__lt__", "__le__", "__gt__", "__ge__"}


class Unresolved(Deferred):
    """An annotation that names something its module does not define at run time."""


class Unchecked(Unresolved):
    """An annotation with bounds in a place where they cannot be checked, as in `Callable[[], Nat]`."""

    def __str__(self) -> str:
        return re.sub(rf"({SPEC_PREFIX}\d+|typing|collections)(\.\w+)*\.", "", str(self.annotation))


Meanings = dict[object, Type]
"""What `Self` and type variables stand for."""


def read_type(
    annotation: object, namespace: dict[str, Any], depth: int = 0, meanings: Meanings | None = None
) -> Type:
    """The type that `annotation` stands for. Quoted names are looked up in `namespace`."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    cls: Any = origin or annotation
    is_generic = origin is not None and isinstance(origin, type) and is_record(origin)
    may_recur = isinstance(annotation, str | typing.ForwardRef) or _is_alias(cls) or is_generic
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
    if _is_variable(annotation):
        return (meanings or {}).get(annotation) or _read_variable(annotation, read)
    if isinstance(annotation, typing.NewType):
        base = read(annotation.__supertype__)
        return Text(annotation.__name__) if isinstance(base, Text) else base
    if _is_alias(cls) and (given := _bound(cls.__type_params__, arguments, read)) is not None:
        return read(cls.__value__, namespace=_names_around(cls) or namespace, meanings=given)
    if origin is typing.Annotated:
        return reduce(_constrained, _flattened(arguments[1:]), read(arguments[0]))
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
        return _unless_narrowed(Opaque(annotation), map(read, arguments[-1:]))
    if not isinstance(cls, type) or cls is Any:
        inside = (*arguments, getattr(cls, "__value__", None))
        return _unless_narrowed(Opaque(annotation), map(read, inside))
    if cls is tuple and any(map(_is_unpacked, arguments)):
        return _unless_narrowed(Opaque(annotation, (tuple,)), map(read, arguments))
    if cls is tuple and origin and annotation is not typing.Tuple and ... not in arguments:  # noqa: UP006
        return Product(tuple(map(read, arguments)))
    if cls is type and arguments and isinstance(base := arguments[0], type) and is_record(base):
        return Refined(Opaque(annotation, (type,)), partial(is_subclass, base), f"a kind of {base.__name__}")
    if typing.is_typeddict(cls):
        values = (read(each, namespace=_names_around(cls)) for each in annotations_of(cls).values())
        return _unless_narrowed(Opaque(annotation), itertools.chain(map(read, arguments), values))
    if is_record(cls) and (records := _read_records(cls, arguments, read, depth)) is not None:
        return records
    return _read_class(cls, annotation, [read(each) for each in arguments if each is not ...])


def _is_alias(annotation: object) -> bool:
    return type(annotation).__name__ == "TypeAliasType"


def _is_variable(annotation: object) -> bool:
    return annotation is typing.Self or isinstance(annotation, typing.TypeVar)


def _is_unpacked(annotation: object) -> bool:
    return (
        getattr(annotation, "__unpacked__", False) is True or typing.get_origin(annotation) is typing.Unpack
    )


def has_variables(described: Type) -> bool:
    """Whether `Self` or a type variable stands in the annotation itself."""
    if isinstance(described, Opaque) and _is_variable(described.annotation):
        return True
    return any(
        map(has_variables, described.arguments if isinstance(described, Record) else described.parts())
    )


def _names_around(owner: object) -> dict[str, Any]:
    """The names that the quoted annotations of a class or an alias can use."""
    names = getattr(sys.modules.get(getattr(owner, "__module__", "")), "__dict__", {})
    own = (owner, *getattr(owner, "__type_params__", ()))
    return {**names, **{each.__name__: each for each in own}}  # type: ignore[attr-defined]


def _read_variable(variable: Any, read: Callable[..., Type]) -> Type:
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


def _stands_in_for(given: Type, parameter: Any) -> bool:
    """Whether a record means the same with this argument as with its own type variable."""
    if not (isinstance(given, Opaque) and _is_variable(given.annotation)):
        return False
    says_more = isinstance(given, Variable) and (given.is_ordered or given.constraints)
    return given.annotation is parameter or not (says_more or parameter.__constraints__)


def _bound(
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


def is_narrowed(described: Type) -> bool:
    """Whether the type may say more of a value than its class. A record checks its own fields."""
    match described:
        case Integer(domain):
            return domain != ANY_INTEGER
        case OneOf(values):
            return any(each is not None and not _has_every_member(values, type(each)) for each in values)
        case Record():
            return any(map(is_narrowed, described.arguments))
        case Collection() if described.length != ANY_LENGTH or described.is_total:
            return True
    return isinstance(described, Refined | Unresolved) or any(map(is_narrowed, described.parts()))


def _has_every_member(values: tuple[object, ...], cls: type) -> bool:
    return issubclass(cls, enum.Enum) and set(cls) <= set(values)


def _unless_narrowed(plain: Opaque, hidden: Iterable[Type]) -> Type:
    """`plain` checks none of the `hidden` types, which will do only if they have no bounds."""
    return Unchecked(plain.annotation, read=lambda: plain) if any(map(is_narrowed, hidden)) else plain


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
    if cls is collections.Counter:
        return Collection(cls, element, Integer())
    if cls in (float, complex):
        return Opaque(cls, (int, float, cls))
    if cls.__module__ == "fractions":  # As with `float`, an int will do.
        return Opaque(cls, (int, cls))
    if issubclass(cls, enum.Enum):
        return _read_enum(cls)
    if cls.__module__ == "collections.abc":
        if cls is collections.abc.ItemsView:
            return Opaque(annotation, (cls,), Product((element, value)))
        is_mapping = issubclass(cls, collections.abc.Mapping)
        plain = Opaque(annotation, (cls,), element, value if is_mapping else None)
        has_items = issubclass(
            cls, collections.abc.Iterable | collections.abc.AsyncIterable | collections.abc.Container
        )
        return _unless_narrowed(plain, arguments[has_items + is_mapping :])
    is_structural = getattr(cls, "_is_protocol", False) or cls.__module__ == "typing"
    return _unless_narrowed(Opaque(annotation, (object if is_structural else cls,)), arguments)


def _read_records(
    cls: Any, arguments: Sequence[object], read: Callable[..., Type], depth: int
) -> Type | None:
    """The instances of a class and its subclasses, or None if they are not all known."""
    family: list[Any] = family_of(cls)
    if not (family and all(map(is_record, family))) or has_virtual_subclasses(cls):
        return None
    parameters = getattr(cls, "__parameters__", ())
    if (given := _bound(parameters, arguments, read)) is None:
        return None if arguments else union_of(map(record_type, family))
    for each in (each for each in parameters if each not in given and each.__constraints__):
        given[each] = union_of(map(read, each.__constraints__))  # Two such records need not agree on it.
    if all(map(_stands_in_for, given.values(), given)):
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
            read = partial(read_type, namespace=_names_around(current), meanings=meanings)
            arguments = typing.get_args(written.get(base))
            yield from search(base, _bound(getattr(base, "__parameters__", ()), arguments, read) or {})

    found = next(search(cls, given or {}), None)
    if found is None:
        return {}
    family = family_of(cls)  # Reading the class as an annotation would put in its default arguments.
    own = union_of(map(record_type, family)) if all(map(is_record, family)) and family else read_type(cls, {})
    return {typing.Self: own, **found}


def _read_enum(cls: type[enum.Enum]) -> Type:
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
    children = {id(vars(each).get("__dataclass_fields__", each)): each for each in direct}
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
    return read_type(annotations_of(owner)[name], _names_around(owner))


def _read_fields(cls: Any, given: Meanings | None = None, depth: int = 0) -> dict[str, Type]:
    declared: dict[str, Type] = {}
    for base in reversed(cls.__mro__):
        for name, annotation in annotations_of(base).items():
            if "ClassVar" not in str(annotation):
                meanings = meanings_in(cls, base.__name__, given)
                declared[name] = read_type(annotation, _names_around(base), depth, meanings)
    if not dataclasses.is_dataclass(cls) and not is_named_tuple(cls):
        assigned = assigned_attributes(cls)
        owners = {pair: base for base in cls.__mro__ for pair in assigned_attributes(base).items()}
        meanings_for = {
            name: meanings_in(cls, owners[name, text].__name__, given) for name, text in assigned.items()
        }
        for name, text in assigned.items():
            if text is not None and name not in declared:
                declared[name] = read_type(text, _names_around(owners[name, text]), depth, meanings_for[name])
        inferred = inferred_attributes(cls, declared, read_type)
        _inferred.setdefault(cls, inferred)
        declared |= {name: substituted(each, meanings_for.get(name, {})) for name, each in inferred.items()}
    if is_named_tuple(cls):
        return {name: declared.get(name, ANYTHING) for name in cls._fields}
    if dataclasses.is_dataclass(cls):
        return {field.name: declared.get(field.name, ANYTHING) for field in dataclasses.fields(cls)}
    # A property computes its value from the other attributes, so an instance does not hold it.
    return {
        name: each
        for name, each in declared.items()
        if not isinstance(inspect.getattr_static(cls, name, None), property)
    }


def substituted(inferred: Type, meanings: Meanings) -> Type:
    inner = partial(substituted, meanings=meanings)
    match inferred:
        case Opaque(variable) if _is_variable(variable):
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
    return base if _is_remark(mark) else Unchecked(f"Annotated[{base}, {mark!r}]", read=lambda: base)


def _is_remark(mark: object) -> bool:
    """Whether the mark is known to say nothing of the values. Any other may be some library's bound."""
    is_plain = mark is None or mark is Total or isinstance(mark, str | int | enum.Enum | marks.Unit)
    return is_plain or type(mark).__name__ in ("Doc", "DocInfo", "deprecated")


def is_none(option: Type) -> bool:
    return isinstance(option, OneOf) and len(option.values) == 1 and option.values[0] is None


def has_length(least: int, most: int, value: Any) -> bool:
    return least <= len(value) <= most


def is_multiple(divisor: Any, value: Any) -> bool:
    return bool(value % divisor == 0)


def is_subclass(base: type, value: Any) -> bool:
    return issubclass(value, base)
