"""A finite part of an infinite type, for an engine that has to list values."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Set
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from ruleproof.declarations.types.model import (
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
    Variable,
)
from ruleproof.declarations.types.vdm_values import Char
from ruleproof.language.errors import NotExecutable
from ruleproof.language.machines import SomeStates
from ruleproof.logic.domain import Domain
from ruleproof.runtime import enumeration

_DEEPEST = 4
_TOKENS = 3
_LONGEST = 2
_FEW_STATES, _MOST_STATES = 2000, 30_000


def as_built_in(abstract: Opaque) -> Type | None:
    """What stands in for `Sequence[X]` and its like, and for a type variable."""
    if isinstance(abstract, Variable):
        return Integer() if abstract.is_parametric else next(iter(abstract.constraints), None)
    if abstract.element is None:
        return None
    if issubclass(abstract.classes[0], Mapping):
        return Collection(dict, abstract.element, abstract.value)
    kinds = (frozenset, set) if issubclass(abstract.classes[0], Set) else (tuple, list)
    usable = [kind for kind in kinds if issubclass(kind, abstract.classes)]
    options = tuple(Collection(kind, abstract.element) for kind in usable)
    return Union(options) if options else None


def near_zero(domain: Domain, reach: int) -> Domain:
    return (
        domain if domain.is_finite else domain.meet(Domain(domain.simplest - reach, domain.simplest + reach))
    )


def bounds_of(whole: Type, reach: int) -> str:
    """Say in brackets which values `truncated` keeps of the type."""
    notes: dict[str, None] = {}
    for part in (each for each in whole.walk() if enumeration.listed_values(each) is None):
        if isinstance(part, Collection):
            notes[f"at most {min(reach, _LONGEST)} item{'s' * (reach > 1)}"] = None
        elif isinstance(part, Text) or getattr(part, "cls", None) is Char:
            notes[f"{_TOKENS} {'tokens' if isinstance(part, Text) else 'characters'}"] = None
        elif isinstance(part, Integer) and not part.domain.is_finite:
            notes[f"integers within {reach} of the simplest"] = None
        elif isinstance(part, Opaque) and part.is_rational:
            notes[f"halves within {reach / 2:g} of zero"] = None
    return f" ({', '.join(notes)})" if notes else ""


@cache
def truncated(whole: Type, reach: int, depth: int = 0) -> Type:
    """Keep the unbounded integers within `reach` of the simplest, and the collections up to that length."""
    if enumeration.listed_values(whole) is not None:
        return whole
    if depth > _DEEPEST:
        return OneOf(())

    def part(inner: Type) -> Type:
        return truncated(inner, reach, depth + isinstance(inner, Record))

    match whole:
        case Integer(domain):
            return Integer(near_zero(domain, reach))
        case Text():
            return OneOf(tuple(f"t{number}" for number in range(1, _TOKENS + 1)))
        case Record(cls) if cls is Char:
            return OneOf(tuple(map(Char, range(_TOKENS))))
        case Record(cls):
            return Record(
                cls, lambda _: {name: part(t) for name, t in enumeration.field_types(whole).items()}
            )
        case Collection(length=length):
            return _with_parts(replace(whole, length=near_zero(length, min(reach, _LONGEST))), part)
        case Opaque() if whole.is_rational:
            return OneOf(tuple(Fraction(halves, 2) for halves in sorted(range(-reach, reach + 1), key=abs)))
        case Opaque() if (built_in := as_built_in(whole)) is not None:
            return part(built_in)
    return _with_parts(whole, part)


def _shortened(whole: Type, reach: int, inside: frozenset[Type] = frozenset()) -> Type:
    """Like `truncated`, but also cut the collections of a finite type, without listing its values."""

    def part(inner: Type) -> Type:
        return OneOf(()) if inner in inside else _shortened(inner, reach, inside | {whole})

    match whole:
        case Collection(length=length):
            return _with_parts(replace(whole, length=length.meet(Domain(0, max(reach, length.low)))), part)
        case Record(cls) if not whole.is_scalar:
            return Record(cls, lambda _: {name: part(each) for name, each in whole.fields.items()})
        case Refined() | Union() | Product():
            return _with_parts(whole, part)
    return truncated(whole, reach)


def _with_parts(whole: Type, change: Callable[[Type], Type]) -> Type:
    match whole:
        case Union(parts) | Product(parts):
            return type(whole)(tuple(map(change, parts)))
        case Refined(base):
            return replace(whole, base=change(base))
        case Collection(_, element, value):
            return replace(whole, element=change(element), value=value and change(value))
    return whole


def some_values(whole: Type, accepts: Callable[[Any], object]) -> list[Any]:
    """List all accepted values if they are few, or else the small ones, and more only while there is none."""
    found: list[Any] = []
    if _count(whole) <= _FEW_STATES and (every := _accepted(whole, accepts)) is not None:
        return every
    for reach in range(_LONGEST + 1):
        if _count(part := _shortened(whole, reach)) > (_FEW_STATES if found else _MOST_STATES):
            break
        found = _accepted(part, accepts) or found
    return SomeStates(found)


def _accepted(whole: Type, accepts: Callable[[Any], object]) -> list[Any] | None:
    """Give None if the values cannot be listed, or a condition fails to evaluate on one of them."""
    try:
        listed = enumeration.listed_values(whole)
        return None if listed is None else list(filter(accepts, listed))
    except (Exception, NotExecutable):
        return None


def _count(whole: Type, inside: frozenset[Type] = frozenset()) -> float:
    """How many candidates a listing goes through, at most."""
    if whole in inside or isinstance(whole, Text | Opaque):
        return math.inf
    parts = enumeration.field_types(whole).values() if isinstance(whole, Record) else whole.parts()
    counts = [_count(each, inside | {whole}) for each in parts]
    match whole:
        case Integer(domain):
            return float(domain.size)
        case OneOf(values):
            return len(values)
        case Union():
            return sum(counts)
        case Collection(length=length):
            longest = length.high if whole.is_sequence else min(length.high, counts[0])
            if longest > _LONGEST * 8 or math.prod(counts) > _MOST_STATES:
                return math.inf if longest else 1
            keys, images = int(counts[0]), int(math.prod(counts[1:]))
            return float(
                sum(enumeration.collection_count(whole, keys, images, n) for n in range(int(longest) + 1))
            )
    return math.prod(counts) if isinstance(whole, Record | Product | Refined) else 2
