"""VDM-SL's types, as far as a translation has to know them.

They say which Python an operator becomes, and where a check at run time can be left out. So a type that is
inferred always holds every value that the expression can have.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ruleproof.vdm.syntax.tree import Node


class Type:
    invariant: Node | None = None
    equality: Node | None = None
    order: Node | None = None

    def parts(self) -> tuple[Type, ...]:
        return ()


@dataclass(frozen=True)
class Basic(Type):
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Quote(Type):
    name: str

    def __str__(self) -> str:
        return f"<{self.name}>"


@dataclass(frozen=True)
class Union(Type):
    options: tuple[Type, ...]

    def parts(self) -> tuple[Type, ...]:
        return self.options

    def __str__(self) -> str:
        others = " | ".join(str(each) for each in self.options if each != NIL)
        return f"[{others}]" if NIL in self.options else others or "nothing"


@dataclass(frozen=True)
class Collection(Type):
    element: Type
    is_nonempty: bool = False

    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def __str__(self) -> str:
        kind = "set" if isinstance(self, Set) else "seq"
        return f"{kind}{'1' * self.is_nonempty} of {_inner(self.element)}"


class Set(Collection):
    pass


class Seq(Collection):
    pass


@dataclass(frozen=True)
class Map(Type):
    key: Type
    value: Type
    is_injective: bool = False

    def parts(self) -> tuple[Type, ...]:
        return self.key, self.value

    def __str__(self) -> str:
        return f"{'in' * self.is_injective}map {_inner(self.key)} to {_inner(self.value)}"


@dataclass(frozen=True)
class Product(Type):
    items: tuple[Type, ...]

    def parts(self) -> tuple[Type, ...]:
        return self.items

    def __str__(self) -> str:
        return " * ".join(map(_inner, self.items))


@dataclass(frozen=True)
class Function(Type):
    parameters: tuple[Type, ...]
    result: Type

    def parts(self) -> tuple[Type, ...]:
        return *self.parameters, self.result

    def __str__(self) -> str:
        return f"{' * '.join(map(_inner, self.parameters)) or '()'} -> {self.result}"


@dataclass(eq=False)
class Defined(Type):
    name: str
    python: str
    invariant: Node | None = None
    equality: Node | None = None
    order: Node | None = None
    initial: Node | None = None

    @property
    def clauses(self) -> dict[str, Node]:
        """The keys are the prefixes of the functions that the clauses define."""
        found = {"inv_": self.invariant, "eq_": self.equality, "ord_": self.order, "init_": self.initial}
        return {prefix: clause for prefix, clause in found.items() if clause is not None}

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False)
class Alias(Defined):
    base: Type = Union(())


class Field(NamedTuple):
    name: str
    python: str
    type: Type
    node: Node


@dataclass(eq=False)
class Record(Defined):
    fields: list[Field] = field(default_factory=list)

    def named(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name == name), None)


@dataclass(eq=False)
class Box(Record):
    """The base of an alias with `eq`. Its one field holds the value, which could not carry an equality."""

    @property
    def content(self) -> Type:
        return self.fields[0].type if self.fields else NEVER


class Clash(Exception):
    """Values in boxes could meet bare ones. Whoever knows the place turns this into an error of the spec."""


BOOL, CHAR, TOKEN, NIL, ANY, VOID = map(Basic, ("bool", "char", "token", "nil", "?", "()"))
NAT1, NAT, INT, REAL = NUMBERS = tuple(map(Basic, ("nat1", "nat", "int", "real")))
NEVER = Union(())
"""This is the type of `undefined`, and of the members of an empty collection."""

T = TypeVar("T", bound=Type)


def _inner(part: Type) -> str:
    is_loose = isinstance(part, Product | Function) or (isinstance(part, Union) and NIL not in part.options)
    return f"({part})" if is_loose else str(part)


def options(whole: Type, keeps_orders: bool = False) -> list[Type]:
    """Give the alternatives that are neither unions nor aliases, or that are aliases with `ord`."""
    if isinstance(whole, Alias) and not (keeps_orders and whole.order):
        return options(whole.base, keeps_orders)
    if isinstance(whole, Union):
        return list(dict.fromkeys(each for option in whole.options for each in options(option, keeps_orders)))
    return [whole]


def of_kind(whole: Type, kind: type[T]) -> list[T]:
    return [each for each in options(whole) if isinstance(each, kind)]


def join(types: Iterable[Type]) -> Type:
    flat = dict.fromkeys(each for one in types for each in (one.options if isinstance(one, Union) else [one]))
    kept: list[Type] = [each for each in flat if isinstance(each, Quote)]
    for each in (each for each in flat if not isinstance(each, Quote)):
        if not any(_absorbs(other, each) for other in kept):
            kept = [*(other for other in kept if not _absorbs(each, other)), each]
    return kept[0] if len(kept) == 1 else Union(tuple(kept))


def _absorbs(wide: Type, narrow: Type) -> bool:
    """An alias with `ord` must stay in a type, since nothing else tells how its values are compared."""
    return is_subtype(narrow, wide) and ordered_aliases(narrow) <= ordered_aliases(wide)


def ordered_aliases(whole: Type) -> set[Type]:
    return {each for each in components(whole) if isinstance(each, Alias) and each.order}


def widest(*numbers: Type) -> Type:
    return max(numbers, key=NUMBERS.index)


def is_subtype(a: Type, b: Type, assumed: frozenset[tuple[Type, Type]] = frozenset()) -> bool:
    """Say whether each value of `a` is certainly a value of `b`."""
    if a == b or b == ANY or (a, b) in assumed:
        return True
    if isinstance(a, Alias) or isinstance(b, Alias):
        assumed |= {(a, b)}

    def within(x: Type, y: Type) -> bool:
        return is_subtype(x, y, assumed)

    if isinstance(a, Union):
        return all(within(each, b) for each in a.options)
    if isinstance(b, Union):
        return any(within(a, each) for each in b.options) or (isinstance(a, Alias) and within(a.base, b))
    if isinstance(b, Alias) and b.invariant is None:
        return within(a, b.base)
    return within(a.base, b) if isinstance(a, Alias) else _is_narrower(a, b, within)


def _is_narrower(a: Type, b: Type, within: Callable[[Type, Type], bool]) -> bool:
    if a in NUMBERS and b in NUMBERS:
        return widest(a, b) == b
    if not _are_alike(a, b):
        return False
    if isinstance(a, Function) and isinstance(b, Function):
        return within(a.result, b.result) and all(map(within, b.parameters, a.parameters))
    marks = "is_nonempty", "is_injective"
    is_stricter = any(getattr(b, mark, False) > getattr(a, mark, False) for mark in marks)
    return not is_stricter and all(map(within, a.parts(), b.parts()))


def _are_alike(a: Type, b: Type) -> bool:
    return type(a) is type(b) and len(a.parts()) == len(b.parts()) > 0


def overlap(a: Type, b: Type, assumed: frozenset[tuple[Type, Type]] = frozenset()) -> bool:
    """Say whether a value of `a` may be a value of `b`, by the "possibly correct" rule of VDM's tools."""
    if (a, b) in assumed or not options(a) or not options(b):
        return True
    inner = assumed | {(a, b)}

    def may_match(x: Type, y: Type) -> bool:
        if isinstance(x, Box) or isinstance(y, Box):
            x, y = (each.content if isinstance(each, Box) else each for each in (x, y))
            return overlap(x, y, inner)
        if _are_alike(x, y):
            return all(overlap(*pair, inner) for pair in zip(x.parts(), y.parts(), strict=True))
        return ANY in (x, y) or (x in NUMBERS and y in NUMBERS)

    return any(x == y or may_match(x, y) for x in options(a) for y in options(b))


def aligned_pairs(a: Type, b: Type, with_quotes: bool = False) -> Iterator[tuple[Type, Type]]:
    """Yield the pairs of alternatives that can stand at the same place in two values, outside records."""
    seen, pending = {(a, b)}, [(a, b)]
    while pending:
        sides = (
            [each for each in options(one) if with_quotes or not isinstance(each, Quote)]
            for one in pending.pop()
        )
        for x, y in itertools.product(*sides):
            yield x, y
            fresh = set(zip(x.parts(), y.parts(), strict=True)) - seen if _are_alike(x, y) else set()
            seen |= fresh
            pending += fresh


def has_box(whole: Type) -> bool:
    return any(isinstance(each, Box) for each in components(whole))


def clashing_box(a: Type, b: Type) -> Type | None:
    """Give a box whose value could be compared with one that is held in another way."""
    pairs = (pair for x, y in aligned_pairs(a, b, with_quotes=True) for pair in ((x, y), (y, x)))
    return next((x for x, y in pairs if isinstance(x, Box) and x != y and overlap(x, y)), None)


def without_boxes(whole: Type, around: tuple[Type, ...] = ()) -> Type:
    """Give a type that holds all the same values, unboxed. It may hold more."""
    if not has_box(whole):
        return whole
    if whole in around:
        raise Clash(f"a test for the recursive type {whole}")
    parts = tuple(without_boxes(each, (*around, whole)) for each in made_of(whole))
    match whole:
        case Defined():
            return parts[0]
        case Collection():
            return type(whole)(parts[0], whole.is_nonempty)
        case Map():
            return Map(parts[0], parts[1])
    return Product(parts) if isinstance(whole, Product) else join(parts)


def made_of(whole: Type) -> Sequence[Type]:
    if isinstance(whole, Record):
        return [each.type for each in whole.fields]
    return [whole.base] if isinstance(whole, Alias) else whole.parts()


def components(whole: Type, *, enters_records: bool = False) -> Iterator[Type]:
    seen, pending = {whole}, [whole]
    while pending:
        yield (current := pending.pop())
        if enters_records or not isinstance(current, Record):
            fresh = [each for each in dict.fromkeys(made_of(current)) if each not in seen]
            seen.update(fresh)
            pending += fresh


def may_hide_differences(whole: Type) -> bool:
    """Say whether two values can be equal and yet be told apart, through `eq` or a `:-` field."""
    return any(
        each == ANY
        or each.equality is not None
        or (isinstance(each, Record) and any(part.node.kind == "ignored_field" for part in each.fields))
        for each in components(whole, enters_records=True)
    )
