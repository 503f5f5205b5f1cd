"""VDM's natural numbers and its operators on sets of sets."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from typing import Annotated, TypeAlias, TypeVar

from annotated_types import Ge

T = TypeVar("T")

Nat: TypeAlias = Annotated[int, Ge(0)]
"""0, 1, 2, …"""

Nat1: TypeAlias = Annotated[int, Ge(1)]
"""1, 2, 3, …"""


def dunion(sets: Iterable[Iterable[T]]) -> frozenset[T]:
    """Everything that is in at least one of the sets."""
    return frozenset(element for members in sets for element in members)


def dinter(sets: Iterable[Iterable[T]]) -> frozenset[T]:
    """Everything that is in all of the sets. Raises `ValueError` if there are none."""
    members = [frozenset(each) for each in sets]
    if not members:
        raise ValueError("dinter needs at least one set")
    return frozenset.intersection(*members)


def power(elements: Iterable[T]) -> frozenset[frozenset[T]]:
    """The set of all subsets."""
    distinct = frozenset(elements)
    sizes = range(len(distinct) + 1)
    return frozenset(frozenset(subset) for size in sizes for subset in combinations(distinct, size))
