"""How far a test is from coming out true, and from coming out false: Korel's branch distance.

Only built-in values are looked into, so no code of the spec's is run.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
import re
from collections.abc import Sequence
from datetime import timedelta
from enum import Enum
from typing import Any

from ruleproof.engines.sample.drawing.built_ins import MAPPINGS, NUMBERS, ROWS, SETS

Gaps = tuple[float, float]
"""The distance to true and the distance to false, of which one is zero."""

_TRUE, _FALSE = (0.0, 1.0), (1.0, 0.0)
_MOST_ITEMS, _MOST_CELLS, _DEEPEST = 64, 120, 4
_FAR = 1000.0


def gaps_for(relation: str, left: Any, right: Any) -> Gaps | None:
    """None if the values are not understood."""
    try:
        match relation:
            case "==":
                return (gap, 0) if (gap := apart(left, right)) else _TRUE
            case "is":
                return _TRUE if left is right else _FALSE
            case "<" | ">":
                return _less(left, right) if relation == "<" else _less(right, left)
            case "in":
                return _inside(left, right)
            case "startswith" | "endswith":
                return _TRUE if getattr(left, relation)(right) else _FALSE
        return _truth(left)
    except (TypeError, ValueError, ArithmeticError):
        return None


def _size(difference: Any) -> float:
    if type(difference) is timedelta:
        difference /= timedelta(days=1)
    size = abs(difference)
    return math.log2(1 + size) if size > 1 and size != math.inf else float(size) if size <= 1 else _FAR


def _truth(value: Any) -> Gaps | None:
    if (cls := type(value)) in (int, float):
        return (0, _size(value)) if value else _FALSE
    if cls in ROWS or cls in SETS or cls in MAPPINGS:
        return (0, len(value)) if value else _FALSE
    return None if cls not in (bool, type(None), re.Match) else _TRUE if value else _FALSE


def _less(left: Any, right: Any) -> Gaps | None:
    if type(left) is str and type(right) is str:
        gap = apart(left[:1], right[:1])
    elif type(left) in NUMBERS and type(right) in NUMBERS:
        gap = _size(left - right)
    else:
        return None
    return (0, gap or 1) if left < right else (gap + 0.01, 0)


def _inside(item: Any, whole: Any) -> Gaps | None:
    if (cls := type(whole)) is str:
        return _TRUE if item in whole else (1 + len(set(item) - set(whole)), 0)
    if cls is range and type(item) is int:
        return _TRUE if item in whole else (1 + _size(item - whole.start), 0)
    if not (cls in ROWS or cls in SETS or cls in MAPPINGS):
        return None
    if cls not in ROWS and type(item) in (int, str) and item in whole:
        return _TRUE
    gap = min((apart(item, each) for each in itertools.islice(whole, _MOST_ITEMS)), default=_FAR)
    return (gap, 0) if gap else _TRUE


def apart(a: Any, b: Any, depth: int = 0) -> float:
    """Zero for equal values, and otherwise about the number of edits that make one of the other."""
    cls, other = type(a), type(b)
    if a is b or depth > _DEEPEST:
        return 0
    if cls in NUMBERS and other in NUMBERS:
        return 0 if a == b else _size(a - b) or 1
    if cls is str and other is str:
        if len(a) == len(b) == 1:
            return _size(ord(a) - ord(b)) / 8
        return 0 if a == b else _edits(a[:_MOST_ITEMS], b[:_MOST_ITEMS], depth) or 1
    if cls in ROWS and other in ROWS:
        return _edits(list(a)[:_MOST_ITEMS], list(b)[:_MOST_ITEMS], depth)
    if cls in MAPPINGS and other in MAPPINGS:
        return _unordered(list(a.items()), list(b.items()), depth)
    if cls in SETS and other in SETS:
        return _unordered(list(a), list(b), depth)
    if cls is not other:
        return _FAR if a is not None and b is not None else 1 + _FAR
    if dataclasses.is_dataclass(a) and not isinstance(a, Enum | type):
        names = [each.name for each in dataclasses.fields(a)]
        return sum(_step(getattr(a, name, None), getattr(b, name, None), depth) for name in names)
    return _edits(a, b, depth) if isinstance(a, tuple) else 1


def _step(a: Any, b: Any, depth: int) -> float:
    """Changing an item costs less than one, so that a wrong item is nearer than a missing one."""
    gap = apart(a, b, depth + 1)
    return gap and 0.3 + 0.69 * gap / (gap + 2)


def _unordered(a: list[Any], b: list[Any], depth: int) -> float:
    if len(a) * len(b) > _MOST_CELLS:
        return abs(len(a) - len(b)) + 1
    nearest = (min((_step(x, y, depth) for y in a), default=1) for x in b)
    return sum(nearest) + abs(len(a) - len(b))


def _edits(a: Sequence[Any], b: Sequence[Any], depth: int) -> float:
    """Levenshtein's distance. Where that would cost too much, the items are compared place by place."""
    start, end, shorter = 0, 0, min(len(a), len(b))
    while start < shorter and not apart(a[start], b[start], depth + 1):
        start += 1
    while start + end < shorter and not apart(a[-1 - end], b[-1 - end], depth + 1):
        end += 1
    a, b = a[start : len(a) - end], b[start : len(b) - end]
    if len(a) * len(b) > _MOST_CELLS:
        return abs(len(a) - len(b)) + sum(_step(x, y, depth) for x, y in zip(a, b, strict=False))
    row = list(map(float, range(len(b) + 1)))
    for x in a:
        before, row = row, [row[0] + 1]
        for at, y in enumerate(b):
            row.append(min(before[at] + _step(x, y, depth), before[at + 1] + 1, row[at] + 1))
    return row[-1]
