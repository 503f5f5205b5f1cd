"""Guesses which collections of a machine keep the length or the keys that they start with.

A `dict` with an entry for each process, or a tuple with an item for each, is then as quick as a record,
whatever its type allows. The search checks each guess on every step, and starts again without one that fails.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ruleproof.declarations.types.model import Collection, Product, Record, Refined, Type
from ruleproof.language.maps import Map
from ruleproof.runtime.enumeration import field_types
from ruleproof.runtime.literals import write
from ruleproof.symbolic.state.classes import has_plain_equality

_MOST_KEYS = 4096


def steady_parts(described: Type, name: str, values: Sequence[Any]) -> dict[tuple[str, Type], Any]:
    """For each such part of these values, by its name and type, its length or its keys in their order."""
    return dict(_steady(described, name, values))


def _steady(described: Type, name: str, values: Sequence[Any]) -> Iterator[tuple[tuple[str, Type], Any]]:
    match described:
        case Refined(base):
            yield from _steady(base, name, values)
        case Record() if values and all(type(each) is described.cls for each in values):
            for field, of_type in field_types(described).items():
                parts = [getattr(each, field, None) for each in values]
                yield from _steady(of_type, f"{name}.{field}", parts)
        case Product(items) if all(type(each) is tuple and len(each) == len(items) for each in values):
            for at, of_type in enumerate(items):
                yield from _steady(of_type, f"{name}[…]", [each[at] for each in values])
        case Collection(kind) if values and all(type(each) is kind for each in values):
            if kind in (tuple, list):
                if len({len(each) for each in values}) == 1 and values[0]:
                    yield (name, described), len(values[0])
                yield from _steady(
                    described.element, f"{name}[…]", [item for each in values for item in each]
                )
            elif kind in (dict, Map) and described.value is not None:
                if _have_steady_keys(described, values):
                    yield (
                        (name, described),
                        tuple(values[0] if kind is dict else sorted(values[0], key=_in_reading_order)),
                    )
                parts = [item for each in values for item in each.values()]
                yield from _steady(described.value, f"{name}[…]", parts)


def _have_steady_keys(described: Collection, mappings: Sequence[Any]) -> bool:
    """A total `Map` needs no guess, and a total `dict` only that of its order."""
    first = mappings[0]
    return (
        0 < len(first) <= _MOST_KEYS
        and not (described.is_total and described.kind is Map)
        and not described.element.holds_mutable
        and all(has_plain_equality(type(key)) for key in first)
        and all(set(each) == set(first) for each in mappings)
    )


def _in_reading_order(key: object) -> tuple[int, str]:
    return len(text := write(key)), text
