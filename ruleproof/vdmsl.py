"""What VDM-SL means where Python means something else. Translated specs import this module as `vdm`.

A sequence is a `tuple`, a set a `frozenset`, a map a `Map`, `nil` is `None` and a `real` a `Fraction`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from types import GenericAlias
from typing import Annotated, Any, Literal, NewType, NoReturn, TypeVar

from icontract import require

from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.vdm_values import (
    CHOICE,
    Char,
    Invariant,
    Mark,
    Truth,
    as_text,
    in_order,
    in_vdm,
    outside,
    token_text,
    written,
)
from ruleproof.language.errors import NotExecutable
from ruleproof.language.logic import PICKER, choose
from ruleproof.language.machines import SomeStates
from ruleproof.language.maps import Map
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.truncation import some_values

# fmt: off
__all__ = [
    "UNSET", "Char", "Exit", "Invariant", "Product", "Return", "Token", "Truth", "Undefined", "any_order",
    "arrangements", "ascending", "at", "calling", "char", "checked", "choice", "combined", "compose", "conc",
    "cuts", "defined", "div", "hd", "in_order", "initial_states", "iota", "is_a", "is_injective",
    "is_sequence", "iterate", "later", "map_of", "merge", "mk_", "modified", "munion", "narrow", "perform",
    "printed", "raised", "rem", "repeated", "restricted", "splits", "subsequence", "text", "tl", "token",
    "undefined", "values", "whole", "written",
]
# fmt: on

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")
_HIGHEST_ROOT = 1000


class Undefined(ValueError):
    """An expression that has no value in VDM, such as `hd []`."""


def undefined(why: str) -> NoReturn:
    raise Undefined(why)


# Types and their values

Token = NewType("Token", str)
UNSET = Mark.unset

checked = require(lambda: True)
"""Makes a claim of a function that has no contracts: it raises nothing, and keeps its types."""


def choice(function: T) -> T:
    """Marks the implicit function of a `let … be st`, which is a claim only as a part of its caller's."""
    return restricted(function)


def restricted(function: T) -> T:
    """Marks a library's function, or a copy of an operation. It too is no claim of its own."""
    setattr(function, CHOICE, True)
    return function


class Product:
    """`Product[A, B]` is VDM's `A * B`. Its values are made by `mk_`."""

    def __class_getitem__(cls, items: tuple[object, ...]) -> Any:
        return GenericAlias(tuple, (Literal[Mark.mk_], *items))


def later(meant: Callable[[], object]) -> Any:
    """`later(lambda: Tree)` stands for a type that is not yet defined, inside its own definition."""
    return Annotated[object, Invariant(lambda value: is_a(value, meant()))]


def mk_(*items: object) -> tuple[Any, ...]:
    """A tuple. A mark comes first, so `pair[1]` is VDM's `pair.#1`."""
    return (Mark.mk_, *items)


def is_sequence(items: tuple[object, ...]) -> bool:
    """Where the items may be anything, their type does not rule out the mark of a tuple."""
    return len(items) == 0 or items[0] != Mark.mk_


def char(letter: str) -> Char:
    return Char.of(letter)


def text(letters: str) -> tuple[Char, ...]:
    return tuple(map(Char.of, letters))


def token(value: object) -> Token:
    return Token(token_text(value))


def printed(value: object, *items: object) -> str:
    """What `IO` prints: text has no quotes, and each `%s` in it stands for one of the items."""
    shown = as_text(value) or written(value)
    return shown % tuple(map(printed, items)) if items else shown


def is_a(value: object, meant: object) -> bool:
    """Whether the value is of this type, its invariants included."""
    return checker(type_of(meant))(value)


def narrow(value: T, meant: object) -> T:
    if not is_a(value, meant):
        raise Undefined(f"the value is {written(value)}, {outside(type_of(meant))}")
    return value


def values(meant: object) -> tuple[Any, ...]:
    """All that a bind such as `x : T` ranges over."""
    if (found := listed_values(type_of(meant))) is None:
        raise NotExecutable(f"the values of {in_vdm(type_of(meant))} cannot be listed; bind to a set instead")
    return found


def defined(value: T, name: str) -> T:
    if value is UNSET:
        raise Undefined(f"{name} is read before it has a value")
    return value


# Numbers


def div(a: int, b: int) -> int:
    """VDM's `div` rounds towards zero, and Python's `//` downwards."""
    return a // b if (a >= 0) == (b > 0) else -(-a // b)


def rem(a: int, b: int) -> int:
    """VDM's `rem` has the sign of `a`. Its `mod` has the sign of `b`, and is Python's `%`."""
    return a - b * div(a, b)


def raised(base: Fraction | int, exponent: Fraction | int) -> Fraction:
    """`base ** exponent`, which is exact if it is rational and of a modest size."""
    if exponent == int(exponent):
        return Fraction(base) ** int(exponent)
    if base < 0:
        raise Undefined(f"{written(base)} ** {written(exponent)} is not a real number")
    if Fraction(exponent).denominator <= _HIGHEST_ROOT:
        roots = [_root(each, Fraction(exponent).denominator) for each in Fraction(base).as_integer_ratio()]
        if Fraction(*roots) ** Fraction(exponent).denominator == base:
            return Fraction(*roots) ** Fraction(exponent).numerator
    return Fraction(math.pow(base, exponent))


def _root(number: int, degree: int) -> int:
    """The greatest whole number whose power is at most `number`, found bit by bit."""
    root = 0
    for bit in range(number.bit_length() // degree, -1, -1):
        root += 1 << bit if (root + (1 << bit)) ** degree <= number else 0
    return root


def whole(value: Any) -> Any:
    """The same value, with each whole `Fraction` in it as an `int`: in VDM, `4 / 2` is a `nat`."""
    if isinstance(value, Fraction):
        return int(value) if value == int(value) else value
    if isinstance(value, tuple):
        return tuple(whole(each) for each in value)
    if isinstance(value, frozenset):
        return frozenset(whole(each) for each in value)
    if isinstance(value, Map):
        return Map({whole(key): whole(each) for key, each in value.items()})
    return value


# Sequences, which count from 1


def at(items: tuple[T, ...], index: int) -> T:
    if not 1 <= index <= len(items):
        raise Undefined(f"{written(items)} has no index {written(index)}")
    return items[index - 1]


def hd(items: tuple[T, ...]) -> T:
    if not items:
        raise Undefined("hd of an empty sequence")
    return items[0]


def tl(items: tuple[T, ...]) -> tuple[T, ...]:
    if not items:
        raise Undefined("tl of an empty sequence")
    return items[1:]


def subsequence(items: tuple[T, ...], first: int, last: int) -> tuple[T, ...]:
    return items[max(first, 1) - 1 : max(last, 0)]


def conc(sequences: Iterable[tuple[T, ...]]) -> tuple[T, ...]:
    return tuple(item for items in sequences for item in items)


def modified(items: tuple[T, ...], changes: Map[int, T]) -> tuple[T, ...]:
    """VDM's `items ++ changes`."""
    if not all(1 <= index <= len(items) for index in changes):
        raise Undefined(f"{written(items)} ++ {written(changes)}: the sequence lacks one of these indexes")
    return tuple(changes.get(index, item) for index, item in enumerate(items, 1))


# Maps


def map_of(maplets: Iterable[tuple[K, V]]) -> Map[K, V]:
    """Unlike in a `dict`, no key may have two values."""
    pairs = frozenset(maplets)
    if len(frozenset(key for key, _ in pairs)) < len(pairs):
        raise Undefined(_clash(pairs))
    return Map({key: value for key, value in pairs})


def munion(a: Map[K, V], b: Map[K, V]) -> Map[K, V]:
    if not all(key not in a or a[key] == b[key] for key in b):
        raise Undefined("munion: " + _clash([*a.items(), *b.items()]))
    return a | b


def _clash(maplets: Iterable[tuple[K, V]]) -> str:
    seen: dict[K, V] = {}
    key, value = next((key, value) for key, value in maplets if seen.setdefault(key, value) != value)
    return f"{written(key)} maps to both {written(seen[key])} and {written(value)}"


def merge(maps: Iterable[Map[K, V]]) -> Map[K, V]:
    return map_of(maplet for each in maps for maplet in each.items())


def compose(outer: Map[T, V], inner: Map[K, T]) -> Map[K, V]:
    """VDM's `outer comp inner`."""
    return Map({key: outer[value] for key, value in inner.items()})


def iterate(step: Map[K, K], times: int) -> Map[K, K]:
    """VDM's `step ** times`, for a map."""
    result = Map({key: key for key in step})
    for _ in range(times):
        result = compose(step, result)
    return result


def repeated(step: Callable[[T], T], times: int, value: T) -> T:
    """VDM's `(step ** times)(value)`, for a function."""
    for _ in range(times):
        value = step(value)
    return value


def is_injective(pairs: Map[K, V]) -> bool:
    return len(pairs.rng) == len(pairs)


# Binds and patterns


def iota(candidates: Iterable[T]) -> T:
    found = frozenset(candidates)
    if len(found) != 1:
        raise Undefined(f"iota needs exactly one value, and has {written(found)}")
    (only,) = found
    return only


def ascending(items: frozenset[T], less: Callable[[T, T], bool]) -> tuple[T, ...]:
    """The members in the order of an `ord` clause. Where that leaves the order open, it is a free choice."""
    found: tuple[T, ...] = ()
    while items:
        least = choose(x for x in items if not any(less(y, x) for y in items))
        found, items = (*found, least), items - {least}
    return found


def cuts(items: tuple[T, ...], least: int) -> Iterator[tuple[tuple[T, ...], tuple[T, ...]]]:
    """The ways to match `a ^ b`. Each part has `least` items or more, unless there is only one item."""
    least = least if len(items) > 1 else 0
    return (
        (items[:at], items[at:])
        for at in range(len(items), -1, -1)
        if items and least <= at <= len(items) - least
    )


def splits(items: frozenset[T], least: int) -> Iterator[tuple[frozenset[T], frozenset[T]]]:
    """The ways to match `a union b`, with the same rule for `least` as in `cuts`."""
    least = least if len(items) > 1 else 0
    sizes = range(least, len(items) - least + 1) if items else ()
    parts = (frozenset(part) for size in sizes for part in itertools.combinations(items, size))
    return ((part, items - part) for part in parts)


def arrangements(items: frozenset[T], count: int) -> Iterator[tuple[T, ...]]:
    """The ways to give `count` patterns a different member each."""
    if count == 0:
        return (row for row in [()])
    return ((item, *rest) for item in items for rest in arrangements(items - {item}, count - 1))


# Operations


def any_order(items: frozenset[T]) -> Iterator[T]:
    """The turns of `for all` and `||`. Each is a free choice, which a search and a replay can follow."""
    left = in_order(items)
    while left:
        yield left.pop(choose(range(len(left))))


def perform(now: list[T], operation: Callable[..., tuple[T, V]], *arguments: object) -> V:
    """Call an operation from inside an expression. `now[0]` is the state, before and after."""
    now[0], result = operation(now[0], *arguments)
    return result


class _Jump(Exception):
    """It carries a value, and the state at that moment."""

    def __init__(self, value: object, state: object = None) -> None:
        self.value, self.state = value, state


class Exit(_Jump):
    """VDM's `exit`."""

    def __str__(self) -> str:
        return f"exit {written(self.value)} is not handled"


class Return(_Jump):
    """A `return` on its way through `always`."""


def calling(name: str, *arguments: object) -> None:
    """Notes a call of a trace, so that a counterexample can show its run."""
    if isinstance(picks := PICKER.get(), Picks):
        picks.calls.append(f"{name}({', '.join(map(written, arguments))})")


def initial_states(meant: object, init: Callable[[Any], object] = lambda state: True) -> list[Any]:
    """The states that `init` accepts. An infinite type gives only small ones, so a search is `bounded`."""
    return some_values(type_of(meant), init)


def combined(system: Callable[..., T], *starts: list[Any]) -> list[T]:
    """The initial states of several modules together."""
    found = [system(*row) for row in itertools.product(*starts)]
    return SomeStates(found) if any(isinstance(each, SomeStates) for each in starts) else found
