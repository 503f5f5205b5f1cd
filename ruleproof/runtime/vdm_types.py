"""Annotations as VDM-SL uses them at run time: to test a value, to be gone through, and to be named."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ruleproof.declarations.types.annotations import read_type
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
)
from ruleproof.declarations.types.vdm_values import Char, Mark, Truth, written
from ruleproof.language.errors import NotExecutable
from ruleproof.language.machines import SomeStates
from ruleproof.runtime import enumeration
from ruleproof.runtime.truncation import shortened

_FEW_STATES = 2000
_MOST_STATES = 30_000
_LONGEST = 2

_read: dict[int, tuple[object, Type]] = {}


def type_of(annotation: object) -> Type:
    if id(annotation) not in _read:
        _read[id(annotation)] = annotation, read_type(annotation, {})
    return _read[id(annotation)][1]


def some_values(annotation: object, accepts: Callable[[Any], object]) -> list[Any]:
    """List all accepted values if they are few, or else the small ones, and more only while there is none."""
    whole, found = type_of(annotation), list[Any]()
    if _count(whole) <= _FEW_STATES and (every := _accepted(whole, accepts)) is not None:
        return every
    for reach in range(_LONGEST + 1):
        if _count(part := shortened(whole, reach)) > (_FEW_STATES if found else _MOST_STATES):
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


def outside(expected: Type) -> str:
    return f"outside the type {in_vdm(expected)}{', with its invariant' * expected.is_refined}"


def in_vdm(whole: Type) -> str:
    def inner(part: Type) -> str:
        text = in_vdm(part)
        return f"({text})" if ("|" in text or "*" in text) and text[0] != "[" else text

    match whole:
        case Integer(domain):
            return {0: "nat", 1: "nat1"}.get(domain.low, "int")
        case Text():
            return "token"
        case OneOf(values):
            return "bool" if values == tuple(Truth) else " | ".join(map(written, values)) or "nothing"
        case Union(options):
            texts = [text for each in options if (text := in_vdm(each)) not in ("nil", "undefined")]
            return f"[{' | '.join(texts)}]" if "nil" in map(in_vdm, options) else " | ".join(texts)
        case Product([OneOf((Mark.mk_,)), *items]) | Product(items):
            return " * ".join(map(inner, items))
        case Collection(_, element, None, length):
            return f"{'seq' if whole.is_sequence else 'set'}{'1' * length.low} of {inner(element)}"
        case Collection(_, key, value) if value is not None:
            return f"map {inner(key)} to {inner(value)}"
        case Refined(base, _, label):
            is_named = label.startswith("inv_")
            return label.removeprefix("inv_") if is_named else "in" * (label == "is_injective") + in_vdm(base)
        case Record(cls):
            return "char" if cls is Char else getattr(cls, "__vdm__", cls.__name__)
        case Opaque():
            return "real" if whole.is_rational else "function" if "Callable" in str(whole) else "?"
    return str(whole)
