"""Guesses an invariant that holds of the states that were reached and not of another, as Daikon would."""

from __future__ import annotations

import itertools
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ruleproof.language.maps import Map
from ruleproof.runtime.literals import fields_of, write

_SIZED = (list, tuple, str, set, frozenset, dict, Map, deque)
_MOST_NUMBERS = 8
_FEW_VALUES = 3


class _Column(NamedTuple):
    """An expression, with its value in the stranger and then in each state that was reached."""

    text: str
    values: list[Any]


def excluding_invariant(stranger: Any, reached: Sequence[Any], name: str) -> str | None:
    """The states are records, and the text calls one `name`."""
    states = [fields_of(each) for each in (stranger, *{write(each): each for each in reached}.values())]
    shared = [field for field in states[0] if all(field in each for each in states)]
    fields = [_Column(f"{name}.{field}", [each[field] for each in states]) for field in shared]
    guesses = _guesses(fields) if reached else ()
    return next((each.text for each in guesses if not each.values[0] and all(each.values[1:])), None)


def _mapped(text: str, function: Callable[..., Any], *columns: _Column) -> _Column:
    return _Column(text.format(*(x.text for x in columns)), list(map(function, *(x.values for x in columns))))


def _all_are(column: _Column, *classes: type) -> bool:
    return all(type(each) in classes for each in column.values)


def _key_by_key(tables: list[_Column]) -> Iterator[_Column]:
    """For two mappings to collections, that one has items wherever the other has."""
    tables = [x for x in tables if all(type(v) in _SIZED for each in x.values for v in each.values())]
    for pair in itertools.permutations(tables, 2):
        text = "all({1}.get(key) for key, items in {0}.items() if items)"
        yield _mapped(text, lambda a, b: all(b.get(key) for key, items in a.items() if items), *pair)


def _guesses(fields: list[_Column]) -> Iterator[_Column]:
    """The likeliest come first. None has the largest value seen for a bound, since that is mostly wrong."""
    sized = [each for each in fields if _all_are(each, *_SIZED)]
    rows = [
        x
        for x in sized
        if _all_are(x, list, tuple, deque) and all(type(n) is int for v in x.values for n in v)
    ]
    numbers = [*(x for x in fields if _all_are(x, int)), *(_mapped("len({})", len, x) for x in sized)][
        :_MOST_NUMBERS
    ]
    sums = [_mapped("sum({})", sum, each) for each in rows]
    truths = [
        *(each for each in fields if _all_are(each, bool)),
        *(
            _mapped("({} is None)", lambda v: v is None, x)
            for x in fields
            if any(v is None for v in x.values)
        ),
    ]
    yield from _key_by_key([each for each in sized if _all_are(each, dict, Map)])
    for each in numbers:
        yield _mapped("{} >= 0", lambda n: n >= 0, each)
        yield _mapped("{} > 0", lambda n: n > 0, each)
    for text, holds in (("{} == {}", operator.eq), ("{} < {}", operator.lt), ("{} <= {}", operator.le)):
        pairs = itertools.permutations(numbers + sums * (holds is operator.eq), 2)
        yield from (_mapped(text, holds, *pair) for pair in pairs)
    zeros = [_mapped("({} == 0)", lambda n: n == 0, each) for each in numbers]
    for pair in (
        pair for pair in itertools.permutations(truths + zeros, 2) if pair[0] in truths or pair[1] in truths
    ):
        yield _mapped("{} == {}", operator.eq, *pair)
        yield _mapped("not ({} and {})", lambda a, b: not (a and b), *pair)
        yield _mapped("not {} or {}", lambda a, b: not a or b, *pair)
    for three in itertools.permutations(numbers, 3):
        yield _mapped("{} + {} == {}", lambda a, b, c: a + b == c, *three)
    for each in rows:
        yield _mapped("all(x >= 0 for x in {})", lambda row: all(x >= 0 for x in row), each)
        yield _mapped("all(x > 0 for x in {})", lambda row: all(x > 0 for x in row), each)
        yield _mapped("list({0}) == sorted({0})", lambda row: list(row) == sorted(row), each)
        yield _mapped("len(set({0})) == len({0})", lambda row: len(set(row)) == len(row), each)
    for each in (x for x in numbers if len(set(x.values[1:])) > _FEW_VALUES):
        for step in range(10, 1, -1):
            yield _Column(f"{each.text} % {step} == 0", [n % step == 0 for n in each.values])
