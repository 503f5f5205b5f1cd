"""The values that the evaluator computes with.

A value is an ordinary Python object, which never contains anything symbolic; or a `Term`, for a
`bool` or an `int`; or one of the `Symbolic` classes here. All are immutable. A list, set, dict or
object that can change is a `Ref`, whose content is in the store.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ruleproof.logic import Term, add, boolean, integer, ite, less, scale

Value = Any


class Refusal(Exception):
    """The evaluator does not model this. The message says what, and how to rewrite it."""


class Symbolic:
    fingerprint: object = None
    is_plain: bool | None = None


class _Marker:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


ABSENT: Any = _Marker("ABSENT")
"""In a merge: a case that cannot arise, so any value will do. Elsewhere: an argument left out."""

UNBOUND: Any = _Marker("UNBOUND")
"""What a variable or a field holds before it is assigned."""

UNREADABLE: Any = _Marker("UNREADABLE")
"""What stands in for a value that depends on the order of a set."""

UNORDERED = "this depends on the order of a set or Map, which is not defined; use sorted(…)"


@dataclass(eq=False)
class Union(Symbolic):
    """`options[tag]`. No option is itself a union."""

    tag: Term
    options: tuple[Value, ...]
    fields: dict[str, Value] = field(default_factory=dict)
    """Attributes that have been looked up across the options."""
    places: dict[object, int] | None = None
    """Where each concrete option stands, by its fingerprint."""
    answers: dict[object, Term] = field(default_factory=dict)
    """For a table: how it compares with concrete values. Each square of a board is asked many times."""

    @cached_property
    def may_be_unbound(self) -> bool:
        return any(option is UNBOUND or option is UNREADABLE for option in self.options)

    @cached_property
    def is_table(self) -> bool:
        return all(map(is_concrete, self.options))


@dataclass(eq=False)
class Seq(Symbolic):
    """A tuple, or a list's content: those items whose guards are true."""

    kind: type
    guards: tuple[Term, ...]
    items: tuple[Value, ...]
    length: Term | None = None
    """Set if the sequence is dense, which means that it is the first `length` items."""
    ordered: bool = True
    """False if the items came out of a set, so that their order is not known."""
    compacted: Seq | None = None


class Entry(NamedTuple):
    guard: Term
    key: Value
    value: Value


@dataclass(eq=False)
class Keyed(Symbolic):
    """A set or a mapping: those entries whose guards are true, which all have different keys."""

    kind: type
    known: dict[Any, Entry]
    """By concrete key."""
    loose: tuple[Entry, ...] = ()
    """Those whose keys have too many possible values to list."""
    ordered: bool = False
    """Whether `entries` is in a dict's order of insertion."""
    keys_version: object = field(default_factory=object)
    """The same object for as long as no key can have been added or removed."""

    @property
    def is_mapping(self) -> bool:
        return hasattr(self.kind, "keys")

    @property
    def entries(self) -> list[Entry]:
        return [*self.known.values(), *self.loose]


@dataclass(eq=False)
class Struct(Symbolic):
    """A frozen record, or a mutable object's content."""

    kind: type
    fields: dict[str, Value]


@dataclass(eq=False)
class Span(Symbolic):
    """A `range`."""

    start: Term
    stop: Term
    step: int
    kind: type = range


@dataclass(eq=False)
class Ratio(Symbolic):
    """A `Fraction`: the numerator over the product of the scale and the factors, which are all positive."""

    numerator: Term
    scale: int = 1
    factors: tuple[Term, ...] = ()
    kind: type = Fraction


@dataclass(eq=False)
class Token(Symbolic):
    """A string that is only compared, as its number in a table that has every string."""

    number: Term
    kind: type = str


@dataclass(eq=False)
class Unknown(Symbolic):
    """A value that may be passed around and not looked into, such as an error's message."""

    kind: type
    why: str
    length: Term | None = None


serials = itertools.count(1)


@dataclass(eq=False)
class Ref(Symbolic):
    """The identity of something that changes: an object, or (of kind `object`) a variable."""

    kind: type
    serial: float = field(default_factory=serials.__next__)


class Function(Symbolic):
    """Anything callable that was made during the evaluation."""

    kind: type = type(lambda: None)


@dataclass(eq=False)
class Bound(Function):
    """A function with its first arguments given: a method, or a `partial`."""

    function: Value
    args: tuple[Value, ...]
    kwargs: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Model(Function):
    """A function of the library: it takes the evaluator first."""

    run: Callable[..., Value]


def is_concrete(value: Value) -> bool:
    return not isinstance(value, Term | Symbolic)


def kind_of(value: Value) -> type:
    """The class of a value that is not a union."""
    if isinstance(value, Term):
        return bool if value.is_bool else int
    return value.kind if isinstance(value, Symbolic) else type(value)  # type: ignore[attr-defined]


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


def kinds_of(values: Iterable[Value]) -> set[type]:
    return {kind_of(option) for value in values for option in options_of(value)}


def is_number(value: Value) -> bool:
    return isinstance(value, Term | int)


def term_of(value: Term | int) -> Term:
    if isinstance(value, Term):
        return value
    return boolean(value) if isinstance(value, bool) else integer(int(value))


def lowered(term: Term) -> Value:
    """A constant as the Python value that it is."""
    return term.data if term.is_constant else term


_numbers: dict[str, int] = {"": 0}
_strings: list[str] = [""]


_SPACING = 1024


def number_for_integer(whole: Term) -> Term:
    """Of `=7`, which is VDM's `mk_token(7)`. Such strings have every so many of the negative numbers."""
    place = ite(less(whole, integer(0)), scale(-2, whole), add(scale(2, whole), integer(1)))
    return scale(-_SPACING, place)


def token_number(value: Token | str) -> Term:
    if isinstance(value, Token):
        return value.number
    if re.fullmatch("=(0|-?[1-9][0-9]*)", value):
        return number_for_integer(integer(int(value[1:])))
    if value not in _numbers:
        _numbers[value] = len(_strings)
        _strings.append(value)
    return integer(_numbers[value])


def token_text(number: int) -> str:
    if 0 <= number < len(_strings):
        return _strings[number]
    if number < 0 and number % _SPACING == 0:
        half, is_natural = divmod(-number // _SPACING, 2)
        return f"={half if is_natural else -half}"
    text = f"t{2 * number if number > 0 else -2 * number - 1}"
    while text in _numbers:
        text += "_"
    return text
