"""Makes a failing input smaller, by its types. Hypothesis shrinks only what it has drawn itself."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ruleproof.declarations.types import model as types
from ruleproof.declarations.types.model import Collection, Opaque, Record, Type
from ruleproof.engines.sample.drawing.scalars import simpler
from ruleproof.runtime import enumeration
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.truncation import as_built_in

Row = tuple[Any, ...]
_MOST_ATTEMPTS = 5000
_MOST_REPEATED, _MOST_LETTERS = 4, 40
_PLAIN_LETTERS = "0a"


def shrunk(row: Row, described: Sequence[Type], fails: Callable[[Row], bool]) -> Row:
    """Go through the candidates in rounds. After a success, go on from the same place in the new list."""
    start, attempts, has_improved = 0, 0, False
    while attempts < _MOST_ATTEMPTS:
        for at, candidate in enumerate(_smaller_rows(row, described)):
            attempts += at >= start
            if at >= start and attempts < _MOST_ATTEMPTS and fails(candidate):
                row, start, has_improved = candidate, at, True
                break
        else:
            if not has_improved:
                break
            start, has_improved = 0, False
    return row


def _smaller_rows(row: Row, described: Sequence[Type]) -> Iterator[Row]:
    """A precondition may tie the arguments together, so they are also cut and lowered all at once.

    So are the places that have the same number or string.
    """
    yield from _one_smaller(row, described)
    together = [
        tuple(each[:-1] if type(each) in (list, tuple, str) else each for each in row),
        tuple(each // 2 if type(each) is int else each for each in row),
        tuple(each - 1 if type(each) is int and each > 0 else each for each in row),
    ]
    leaves = Counter((type(each), each) for each in _leaves(row))
    for _, leaf in [each for each, count in leaves.items() if count > 1][:_MOST_REPEATED]:
        kind = types.Text() if type(leaf) is str else types.Integer()
        together += (_with_leaf(row, leaf, other) for other in _smaller(leaf, kind))
    for candidate in together:
        if candidate != row and all(checker(t)(each) for t, each in zip(described, candidate, strict=True)):
            yield candidate


def _leaves(value: Any) -> Iterator[int | str]:
    if type(value) in (int, str):
        yield value
    elif isinstance(value, tuple) or type(value) is list:
        yield from (leaf for each in value for leaf in _leaves(each))


def _with_leaf(value: Any, old: int | str, new: int | str) -> Any:
    if type(value) is type(old):
        return new if value == old else value
    if not (isinstance(value, tuple) or type(value) is list):
        return value
    parts = [_with_leaf(each, old, new) for each in value]
    return tuple.__new__(type(value), parts) if isinstance(value, tuple) else parts


def _one_smaller(row: Sequence[Any], described: Sequence[Type]) -> Iterator[Row]:
    for at, (value, each) in enumerate(zip(row, described, strict=True)):
        yield from ((*row[:at], smaller, *row[at + 1 :]) for smaller in _smaller(value, each))


def _halvings(size: int) -> Iterator[int]:
    return (size >> bits for bits in range(size.bit_length()))


def _shorter(items: Sequence[Any], least: float) -> Iterator[list[Any]]:
    for cut in _halvings(len(items) - int(least)):
        yield from ([*items[:at], *items[at + cut :]] for at in reversed(range(0, len(items) - cut + 1, cut)))


def _smaller(value: Any, described: Type) -> Iterator[Any]:
    match described:
        case types.Bool() if value:
            yield False
        case types.Integer(domain) if isinstance(value, int):
            sign = 1 if value > domain.simplest else -1
            yield from (value - sign * step for step in _halvings(abs(value - domain.simplest)))
        case types.Text("str") if isinstance(value, str):
            yield from map("".join, _shorter(value, 0))
            yield from {"0" * len(value)} - {value}
            for at, letter in enumerate(value[:_MOST_LETTERS]):
                plainer = _PLAIN_LETTERS.partition(letter)[0]
                yield from (value[:at] + each + value[at + 1 :] for each in plainer)
        case types.OneOf((first, *_)) if value is not first:
            yield first
        case types.Union(options):
            yield from [None] * (value is not None and checker(described)(None))
            for option in [each for each in options if checker(each)(value)][-1:]:
                yield from _smaller(value, option)
        case types.Product(parts):
            yield from _one_smaller(value, parts)
        case types.Refined(base):
            yield from filter(checker(described), _smaller(value, base))
        case Record(cls) if type(value) is cls:
            yield from _smaller_records(value, described)
        case Collection(_, element, image):
            items = list(value.items() if isinstance(value, Mapping) else value)
            item = element if image is None else types.Product((element, image))
            changed = _one_smaller(items, [item] * len(items))
            for rows in (_shorter(items, described.length.low), changed):
                made = map(described.of, rows)
                yield from made if described.is_sequence else filter(checker(described), made)
        case types.Entries(fields=fields):
            yield from (
                {k: v for k, v in value.items() if k != key} for key in value if key not in described.required
            )
            for key in (key for key in fields if key in value):
                yield from ({**value, key: each} for each in _smaller(value[key], fields[key]))
        case Opaque() if (built_in := as_built_in(described)) is not None:
            yield from _smaller(value, built_in)
        case Opaque() if type(value) is bytes:
            yield from map(bytes, _shorter(value, 0))
        case Opaque():
            yield from simpler(value)


def _smaller_records(value: Any, record: Record) -> Iterator[Any]:
    fields = enumeration.constructor_fields(record, record.fields)
    row = [getattr(value, name) for name in fields]
    yield from (each for each in row if type(each) is record.cls)
    for smaller in _one_smaller(row, list(fields.values())):
        with contextlib.suppress(enumeration.NotListable):
            if (made := enumeration.admitted(record, dict(zip(fields, smaller, strict=True)))) is not None:
                yield made
