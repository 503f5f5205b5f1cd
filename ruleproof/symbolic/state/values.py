"""What a value is, and what the evaluator needs in order to store, merge and read one back.

A value is an ordinary Python object, which never contains anything symbolic; or a `Term`, for a `bool` or
an `int`; or a `Symbolic`. All are immutable. An object that can change is a `Ref` to its content in the heap.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from types import ModuleType
from typing import Any, ClassVar, Self, TypeAlias, TypeGuard, TypeVar

from ruleproof.caching import cache
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer

S = TypeVar("S", bound="Symbolic")


class Refusal(Exception):
    """The evaluator does not model this. The message says what, and how to rewrite it."""


class Instance:
    """For the type checker: an object of any other class, such as a user's dataclass."""


class Marker:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


ABSENT = Marker("ABSENT")
"""In a merge: a case that cannot arise, so any value will do. Elsewhere: an argument left out."""

UNBOUND = Marker("UNBOUND")
"""What a variable or a field holds before it is assigned."""

UNREADABLE = Marker("UNREADABLE")
"""Stands in for a value that depends on the order of a set."""


UNORDERED = "this depends on the order of a set or Map, which is not defined; use sorted(…)"

ZERO, ONE = integer(0), integer(1)

NUMBERS = frozenset({Term, int, bool})
"""The exact classes of the values that are a plain `int` or `bool`, and so have no methods of a user's."""

serials = itertools.count(1)
"""Numbers objects and streams in the order in which they are made."""


class Symbolic:
    """The structure of a value. `datamodel.kind.Kind` adds its behavior under Python's operators."""

    cls: type
    """The class that the value has in CPython."""
    families: ClassVar[Mapping[type, str]] = {}
    """The built-in classes that this kind stands for. Values of different families are never equal."""
    is_opaque: ClassVar[bool] = False
    """Whether it has an identity or hidden state, so that its parts do not say what it is."""
    is_unbounded: ClassVar[bool] = False
    """Whether it is a collection of any size."""
    is_scalar: ClassVar[bool] = False
    """Whether its constants are immutable and hold no other object, so that CPython may be run on them."""
    is_mergeable: ClassVar[bool] = False
    """Whether `merged` is defined. Otherwise a branch between two values gives a union."""
    merges_constants: ClassVar[bool | None] = None
    """Whether constants are merged too, or kept as the rows of a table. None decides case by case."""
    generality: ClassVar[int] = 0
    """Where values of one class are of several kinds, the kind with the most of this merges them."""
    fingerprint: object = None
    is_plain: bool | None = None

    def __init_subclass__(cls) -> None:
        KINDS.append(cls)

    @classmethod
    def represents(cls, python_class: type) -> bool:
        """Whether `lift` takes the instances of this class."""
        return python_class in cls.families

    @classmethod
    def lift(cls, value: Any) -> Self:
        """A concrete value in this symbolic form."""
        raise NotImplementedError

    def lowered(self) -> Value:
        """The reverse of `lift`: a plain Python object, if nothing symbolic is left in it."""
        return self

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Self | None]) -> Value:
        """`forms[selector]`, merged part by part. None marks a case that cannot arise."""
        raise NotImplementedError

    @property
    def nominal_class(self) -> type:
        """Its class or, if that is not known, one without methods that stands for all values like it."""
        return self.cls

    @property
    def description(self) -> str:
        return f"a {self.cls.__name__}"

    @property
    def label(self) -> Hashable:
        """Whatever, besides its class and its parts, tells it from other values."""
        return None

    def parts(self) -> Sequence[Value]:
        """The terms and values inside it. By default each field of the dataclass is one."""
        return () if self.is_opaque else [getattr(self, each.name) for each in dataclasses.fields(self)]  # type: ignore[arg-type]

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        """A value of the same form, with each value inside it and each of its own terms changed."""
        new = (term(each, None) if isinstance(each, Term) else part(each) for each in self.parts())
        return self if self.is_opaque else type(self)(*new)

    def read_back(self, read: Callable[[Value], Any]) -> object:
        """The Python object that it is in a solver's model. `read` gives that for each of its parts."""
        raise Refusal(f"{self.description} cannot be shown in a counterexample")

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        """The concrete values that it can take, each with its condition, if there are at most `most`."""
        return None


Concrete: TypeAlias = (
    int
    | float
    | str
    | bytes
    | Fraction
    | Decimal
    | range
    | tuple["Value", ...]
    | frozenset["Value"]
    | Map[Any, Any]
    | Enum
    | type
    | ModuleType
    | Callable[..., object]
    | Instance
    | Marker
    | None
)
Value: TypeAlias = Term | Symbolic | Concrete
Cases: TypeAlias = list[tuple[Term, Value]]
TermChange: TypeAlias = Callable[[Term, Domain | None], Term]
"""Gives a term in place of another. The domain, if given, is the widest that the new term may have."""

KINDS: list[type[Symbolic]] = []


@dataclass(eq=False)
class Ref(Symbolic):
    """The identity of something that changes: an object, or (with the class `object`) a variable."""

    cls: type
    serial: float = field(default_factory=serials.__next__)
    is_opaque = True


class Wrapped:
    """An instance of a subclass that behaves as the built-in value which it holds."""

    content: Value


def plain(value: Value) -> Value:
    """For an operation that cannot tell a subclass's instance from the built-in value."""
    return value.content if isinstance(value, Wrapped) else value


@cache
def kind_for(cls: type) -> type[Symbolic] | None:
    """The kind of value that stands for the instances of a Python class."""
    return next((kind for kind in KINDS if kind.represents(cls)), None)


@cache
def is_scalar(cls: type) -> bool:
    return cls is bytes or any(kind.is_scalar and cls in kind.families for kind in KINDS)


def lifted(value: Value) -> Symbolic | None:
    """The value in symbolic form, or None if no kind stands for its class."""
    if isinstance(value, Symbolic):
        return value
    kind = kind_for(int if isinstance(value, Term) else type(value))
    return None if kind is None else kind.lift(value)


def lowered(value: Term | Symbolic) -> Value:
    """As a plain Python object, if nothing symbolic is left in it."""
    if isinstance(value, Term):
        return value.data if value.is_constant else value
    return value.lowered()


_MOST_REMEMBERED = 50_000
_forms: dict[int, tuple[object, Any]] = {}


def lifted_once(value: object, lift: Callable[[], S]) -> S:
    """Remembers the form of a concrete container, which would be slow to make at each use."""
    if (found := _forms.get(id(value))) is None:
        if len(_forms) > _MOST_REMEMBERED:
            _forms.clear()
        found = _forms[id(value)] = value, lift()
    form: S = found[1]
    return form


def as_value(found: object) -> Value:
    """Any Python object is a value. This says so to the type checker, which would rather catch a slip."""
    return found  # type: ignore[return-value]


def is_concrete(value: Value) -> bool:
    return not isinstance(value, (Term, Symbolic))


def class_of(value: Value) -> type:
    """The class that a value has in CPython. The value must not be a union."""
    if isinstance(value, Term):
        return bool if value.is_bool else int
    return value.cls if isinstance(value, Symbolic) else type(value)


def nominal_class_of(value: Value) -> type:
    """As `class_of`, for code that is right whatever class a value of a type variable has."""
    return value.nominal_class if isinstance(value, Symbolic) else class_of(value)


def is_number(value: Value) -> TypeGuard[Term | int]:
    return isinstance(value, (Term, int))


def term_of(value: Value) -> Term:
    """The term for a value that is known to be an `int` or a `bool`."""
    if isinstance(value, Term):
        return value
    if value is True or value is False:
        return TRUE if value else FALSE
    assert isinstance(value, int), value
    return integer(int(value))


def require_ref(value: Value) -> Ref:
    """Only an object that was made or passed in during this call may be changed."""
    if not isinstance(value, Ref):
        name = class_of(value).__name__
        if isinstance(value, Symbolic) and value.is_unbounded:
            raise Refusal(f"this {name} changes inside data of any size; put a new {name} in its place")
        raise Refusal(f"this {name} is shared between calls and changes; copy it, or pass it in")
    return value
