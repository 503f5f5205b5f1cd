"""Types as sets of values: what annotations mean to every engine."""

from __future__ import annotations

import dataclasses
import inspect
import math
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any

from ruleproof.declarations.attributes import assigned_attributes, initialized_attributes
from ruleproof.declarations.contracts import Condition, invariants_of
from ruleproof.declarations.lazy import signature_of
from ruleproof.declarations.schemas import of_pydantic
from ruleproof.declarations.schemas.reading import is_frozen_by_library, note_assembled, schema_of
from ruleproof.declarations.sources import SPEC_PREFIX, place_of
from ruleproof.language.maps import Map
from ruleproof.logic.domain import Domain

ANY_INTEGER = Domain()
ANY_LENGTH = Domain(0, math.inf)


@dataclass(frozen=True, eq=False)
class Type:
    def parts(self) -> tuple[Type, ...]:
        return ()

    def walk(self) -> Iterator[Type]:
        """This type and every type inside it, once each."""
        seen, pending = {self}, [self]
        while pending:
            yield (current := pending.pop())
            fresh = [part for part in dict.fromkeys(current.parts()) if part not in seen]
            seen.update(fresh)
            pending.extend(fresh)

    @property
    def is_mutable(self) -> bool:
        return False

    @cached_property
    def holds_mutable(self) -> bool:
        return any(each.is_mutable for each in self.walk())

    @cached_property
    def is_scalar(self) -> bool:
        """A scalar type, like a square or a move, holds no collection and nothing mutable."""
        return not any(each.is_mutable or isinstance(each, Collection) for each in self.walk())

    @cached_property
    def is_refined(self) -> bool:
        """Whether checking a value runs a predicate. A record's fields were checked when it was made."""
        parts = self.arguments if isinstance(self, Record) else self.parts()
        return isinstance(self, Refined) or any(each.is_refined for each in parts)


@dataclass(frozen=True, eq=False)
class Bool(Type):
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True, eq=False)
class Integer(Type):
    domain: Domain = ANY_INTEGER
    is_symmetric: bool = False

    def __str__(self) -> str:
        return "int" + _bounds(" ", self.domain, ANY_INTEGER)


NATURAL = Integer(Domain(0))


@dataclass(frozen=True, eq=False)
class Text(Type):
    """`str`, or a token. Proofs may only compare and hash it."""

    name: str = "str"

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class OneOf(Type):
    """An Enum, a Literal or None."""

    values: tuple[object, ...]
    is_symmetric: bool = False

    def __str__(self) -> str:
        return " | ".join(str(value) if isinstance(value, Enum) else repr(value) for value in self.values)


@dataclass(frozen=True, eq=False)
class Union(Type):
    options: tuple[Type, ...]

    def parts(self) -> tuple[Type, ...]:
        return self.options

    def __str__(self) -> str:
        return " | ".join(map(str, self.options))


@dataclass(frozen=True, eq=False)
class Product(Type):
    """A tuple of a fixed length."""

    items: tuple[Type, ...]

    def parts(self) -> tuple[Type, ...]:
        return self.items

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.items))}]"


MAXLEN = Union((OneOf((None,)), NATURAL))
FACTORIES = (int, bool, float, str, tuple, list, frozenset, set, dict, deque, Counter, OrderedDict)
"""The classes that a defaultdict among the inputs may have as its factory."""


@dataclass(frozen=True, eq=False)
class Collection(Type):
    """A built-in collection, a Map or one of `collections`. A mapping's elements are its keys."""

    kind: type
    element: Type
    value: Type | None = None
    length: Domain = ANY_LENGTH
    is_total: bool = False
    setting: Type | None = None
    """The type of a deque's `maxlen` or a defaultdict's factory, if that is known. It is not checked."""
    has_order: bool = False
    """Whether it is the dict in an OrderedDict."""

    def parts(self) -> tuple[Type, ...]:
        return (self.element,) if self.value is None else (self.element, self.value)

    @property
    def is_mutable(self) -> bool:
        return self.kind not in (tuple, frozenset, Map)

    @property
    def is_sequence(self) -> bool:
        return self.kind in (tuple, list, deque)

    @cached_property
    def backing(self) -> Collection:
        """The list or dict with the items of a deque, a defaultdict or an OrderedDict, or else itself."""
        if self.kind not in (deque, defaultdict, OrderedDict):
            return self
        kind = list if self.kind is deque else dict
        return dataclasses.replace(self, kind=kind, setting=None, has_order=self.kind is OrderedDict)

    @property
    def factory(self) -> Any:
        """That of a defaultdict. If it is not known, it is the class of the values, where that can serve."""
        if isinstance(self.setting, OneOf):
            return self.setting.values[0]
        classes = outline(self.value) if self.value else ()
        return next((each for each in FACTORIES if classes == {each}), None)

    def of(self, items: Iterable[Any]) -> Any:
        """The value with these items, which for a mapping are pairs."""
        if self.kind is deque and isinstance(self.setting, Integer):
            listed, (least, most, _) = list(items), self.setting.domain
            return deque(listed, min(max(least, len(listed)), most))
        if self.kind is defaultdict:
            return defaultdict(self.factory, items)
        return self.kind(items if self.value is None else dict(items))

    def __str__(self) -> str:
        name = f"{'total ' * self.is_total}{self.kind.__name__}[{', '.join(map(str, self.parts()))}]"
        return name + _bounds(" of length ", self.length, ANY_LENGTH)


@dataclass(frozen=True, eq=False)
class Record(Type):
    """The instances of exactly one class that meet its invariants."""

    cls: type
    read_fields: Callable[[type], dict[str, Type]]
    """The fields are read late, because a field may be of the record's own type."""
    arguments: tuple[Type, ...] = ()
    """Those of a generic class, as in `Box[Nat]`. The types of the fields have them put in."""

    @cached_property
    def fields(self) -> dict[str, Type]:
        return self.read_fields(self.cls)

    @cached_property
    def invariants(self) -> tuple[Condition, ...]:
        return invariants_of(self.cls)

    def parts(self) -> tuple[Type, ...]:
        return tuple(self.fields.values())

    @property
    def is_mutable(self) -> bool:
        return not is_frozen(self.cls)

    @property
    def derives_fields(self) -> bool:
        """Whether the record's values are what `__post_init__` makes of the constructor's arguments."""
        is_frozen_dataclass = dataclasses.is_dataclass(self.cls) and not self.is_mutable
        return is_frozen_dataclass and hasattr(self.cls, "__post_init__")

    @cached_property
    def why_not_an_input(self) -> str | None:
        """An input is assembled from its declared fields, which must give just the real instances."""
        if self.is_mutable:
            if inspect.isfunction(self.cls.__new__):
                return f"{self} has its own __new__, so its values are not known"
            for name in assigned_attributes(self.cls).keys() - self.fields.keys():
                return f"{self} does not declare its attribute {name}; annotate it in the class"
        elif dataclasses.is_dataclass(self.cls):
            free = [field.name for field in dataclasses.fields(self.cls) if field.init]
            is_generated = place_of(self.cls.__init__).file.startswith("<")
            if not is_generated or set(free) != signature_of(self.cls).parameters.keys():
                return f"{self} has an InitVar or its own __init__, so its values are not known"
        return None

    @cached_property
    def late_fields(self) -> list[str]:
        """The fields that a real instance may lack, though every input has them."""
        if self.derives_fields:
            return []
        certain = initialized_attributes(self.cls)
        return [name for name in self.fields if name not in certain]

    def assemble(self, fields: dict[str, Any]) -> Any:
        """An instance with these fields, made without running any of the class's code."""
        if issubclass(self.cls, tuple):
            return tuple.__new__(self.cls, [fields[name] for name in self.fields])
        if (schema := schema_of(self.cls)) and schema.is_pydantic:
            instance = of_pydantic.assembled(self.cls, fields)
        else:
            instance = object.__new__(self.cls)
            for name, value in fields.items():
                object.__setattr__(instance, name, value)
        if schema is not None:
            note_assembled(schema, instance)
        return instance

    def __str__(self) -> str:
        return self.cls.__name__ + (f"[{', '.join(map(str, self.arguments))}]" if self.arguments else "")


@dataclass(frozen=True, eq=False)
class Refined(Type):
    """The values of `base` that a predicate accepts."""

    base: Type
    predicate: Callable[[Any], object]
    label: str

    def parts(self) -> tuple[Type, ...]:
        return (self.base,)

    def __str__(self) -> str:
        return f"{self.base} with {self.label}"


@dataclass(frozen=True, eq=False)
class Opaque(Type):
    """A type whose values cannot be listed: `float`, `Any`, `Iterable[X]`, a callable."""

    annotation: object
    classes: tuple[type, ...] = (object,)
    """What a value must be an instance of."""
    element: Type | None = None
    """The elements of an abstract collection are checked only if the value is a built-in collection."""
    value: Type | None = None

    def parts(self) -> tuple[Type, ...]:
        return tuple(each for each in (self.element, self.value) if each is not None)

    @property
    def is_mutable(self) -> bool:
        return not (self.is_rational or self.is_quantity or set(self.classes) <= {int, float, complex, bytes})

    @property
    def is_quantity(self) -> bool:
        return any(self.annotation is each for each in (float, Decimal, date, datetime, timedelta))

    @property
    def is_rational(self) -> bool:
        return getattr(self.annotation, "__module__", None) == "fractions"

    def __str__(self) -> str:
        return str(getattr(self.annotation, "__name__", self.annotation))


@dataclass(frozen=True, eq=False)
class Variable(Opaque):
    """A type variable. No value is checked against it."""

    constraints: tuple[Type, ...] = ()
    is_parametric: bool = False
    """It has no constraints, and no bound that offers more than comparing and hashing."""
    is_ordered: bool = False

    def parts(self) -> tuple[Type, ...]:
        return self.constraints


@dataclass(frozen=True, eq=False)
class Deferred(Opaque):
    """A type that is read only when a value is checked against it, as the depths of a recursive alias are."""

    read: Callable[[], Type] = lambda: Opaque(Any)

    @cached_property
    def known(self) -> Type:
        return self.read()


ANYTHING = Opaque(Any)


class Unresolved(Deferred):
    """An annotation that names something its module does not define at run time."""


class Unchecked(Unresolved):
    """An annotation with bounds in a place where they cannot be checked, as in `Callable[[], Nat]`."""

    def __str__(self) -> str:
        return re.sub(rf"({SPEC_PREFIX}\d+|typing|collections)(\.\w+)*\.", "", str(self.annotation))


def union_of(options: Iterable[Type]) -> Type:
    flat = [each for option in options for each in options_in(option)]
    return flat[0] if len(flat) == 1 else Union(tuple(flat))


def is_none(option: Type) -> bool:
    return isinstance(option, OneOf) and len(option.values) == 1 and option.values[0] is None


@dataclass(frozen=True, eq=False)
class Entries(Opaque):
    """A TypedDict. A value may have further keys, as that of a subtype does."""

    fields: dict[str, Type] = dataclasses.field(default_factory=dict)
    required: frozenset[str] = frozenset()

    def parts(self) -> tuple[Type, ...]:
        return tuple(self.fields.values())


def options_in(described: Type) -> tuple[Type, ...]:
    return described.options if isinstance(described, Union) else (described,)


def alternatives_in(described: Type) -> list[Type]:
    """As `options_in`, at any depth and without refinements."""
    if isinstance(described, Union | Refined):
        return [each for part in described.parts() for each in alternatives_in(part)]
    return [described]


def is_rational(described: Type) -> bool:
    return all(isinstance(each, Opaque) and each.is_rational for each in alternatives_in(described))


def with_integers(described: Type) -> Type:
    """The type with `int` for each `Fraction` outside a record, which leaves some of its values."""
    match described:
        case Opaque() if described.is_rational:
            return Integer()
        case Collection(_, element, value):
            parts = {"element": with_integers(element), "value": value and with_integers(value)}
            return dataclasses.replace(described, **parts)  # type: ignore[arg-type]
        case Product(items):
            return Product(tuple(map(with_integers, items)))
        case Refined(base):
            return dataclasses.replace(described, base=with_integers(base))
    return described


def outline(described: Type) -> set[object]:
    """The outermost classes of a type's values."""
    match described:
        case Union(options):
            return set().union(*map(outline, options))
        case Record(cls) | Collection(cls):
            return {cls}
        case OneOf(values):
            return {type(value) for value in values}
        case Product():
            return {tuple}
        case Entries():
            return {dict}
        case Variable():
            return {None}
        case Integer() | Bool() | Text():
            return {{Integer: int, Bool: bool, Text: str}[type(described)]}
    return outline(described.parts()[0]) if described.parts() else {None}


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_frozen(cls: type) -> bool:
    is_frozen_dataclass = bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))
    return is_frozen_dataclass or is_named_tuple(cls) or is_frozen_by_library(cls)


def _bounds(prefix: str, domain: Domain, widest: Domain) -> str:
    if domain == widest:
        return ""
    if domain.is_finite:
        return f"{prefix}{domain.low}..{domain.high}"
    return f"{prefix}≤ {domain.high}" if domain.low == -math.inf else f"{prefix}≥ {domain.low}"
