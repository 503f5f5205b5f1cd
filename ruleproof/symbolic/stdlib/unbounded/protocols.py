"""Which arguments of the library's functions may be abstract collections, and of which protocols.

A parameter that is declared as `Items` takes any of them, and is not listed.
"""

from __future__ import annotations

import bisect
import heapq
import itertools
import math
from collections import Counter, abc, deque
from collections.abc import Iterable

from ruleproof.language.maps import Map
from ruleproof.symbolic.operations.models import FUNCTIONS, METHODS, Declared

_ANY = (abc.Iterable,)
_KEYED_OR_NOT = (abc.Mapping, abc.Sequence, abc.Set)
"""For a function that reads a mapping in another way than an iterable. A Collection may be either."""
_SET_METHODS = "union intersection difference symmetric_difference issubset issuperset isdisjoint"


def _take(protocols: tuple[type, ...], position: int, models: Iterable[Declared]) -> None:
    for model in models:
        model.protocols[position] = protocols


def _functions(*functions: object) -> list[Declared]:
    return [FUNCTIONS[each] for each in functions]


def _methods(cls: type, names: str) -> list[Declared]:
    return [METHODS[cls, name] for name in names.split()]


_take(_ANY, 0, _functions(list, tuple, set, frozenset, deque, sorted, sum, any, all, math.prod))
_take(_ANY, 0, _functions(dict.fromkeys, itertools.islice, itertools.chain))
_take(_ANY, 1, _functions(heapq.nsmallest, heapq.nlargest, itertools.chain))
_take(_ANY, 1, [*_methods(list, "extend"), *_methods(deque, "extend extendleft"), *_methods(str, "join")])
_take(_ANY, 1, [*_methods(set, f"update {_SET_METHODS}"), *_methods(frozenset, _SET_METHODS)])
_take(_KEYED_OR_NOT, 0, _functions(dict, Map, Counter))
_take(_KEYED_OR_NOT, 1, [*_methods(dict, "update"), *_methods(Counter, "update subtract")])
_take((abc.Sized,), 0, _functions(len))
_take((abc.Sequence,), 0, _functions(reversed, bisect.bisect_left, bisect.bisect_right))
_take(_ANY, -1, _functions(min, max))
