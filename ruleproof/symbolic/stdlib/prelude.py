"""Built-in functions written in plain Python, which the evaluator reads as it reads a spec.

A generator expression passes a set through with its order left open; a generator function does
not. So each function here is the former where the order of its input does not matter.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Annotated, Any

from ruleproof.symbolic.datamodel.parametric import NOTHING
from ruleproof.symbolic.operations import parameters

Items = Annotated[Iterable[Any], parameters.iterable]
Integer = Annotated[int, parameters.integer]
Position = Annotated[Any, parameters.only(int, type(None))]
Real = Annotated[Any, parameters.only(int, Fraction, float)]
Name = Annotated[str, parameters.known_name]
Function = Any
_LONGEST = sys.maxsize


def map_(function: Function, first: Items, /, *others: Items) -> Iterator[Any]:
    if others:
        return (function(*row) for row in zip(first, *others, strict=False))
    return (function(item) for item in first)


def filter_(accepts: Function, items: Items, /) -> Iterator[Any]:
    return (item for item in items if (item if accepts is None else accepts(item)))


def filterfalse(accepts: Function, items: Items, /) -> Iterator[Any]:
    return (item for item in items if not (item if accepts is None else accepts(item)))


def chain(*parts: Any) -> Iterator[Any]:
    return (item for part in parts for item in part)


def chain_from_iterable(parts: Items, /) -> Iterator[Any]:
    return (item for part in parts for item in part)


def starmap(function: Function, rows: Items, /) -> Iterator[Any]:
    return (function(*row) for row in rows)


def compress(data: Items, selectors: Items) -> Iterator[Any]:
    return (item for item, is_wanted in zip(data, selectors, strict=False) if is_wanted)


def enumerate_(iterable: Items, start: Integer = 0) -> Iterator[Any]:
    return _numbered((item for item in iterable), start)


def _numbered(items: Items, number: int) -> Iterator[Any]:
    for item in items:
        yield number, item
        number += 1


def takewhile(accepts: Function, items: Items, /) -> Iterator[Any]:
    for item in items:
        if not accepts(item):
            return
        yield item


def dropwhile(accepts: Function, items: Items, /) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and bool(accepts(item))
        if not is_dropping:
            yield item


def pairwise(items: Items, /) -> Iterator[Any]:
    previous = NOTHING
    for item in items:
        if previous is not NOTHING:
            yield previous, item
        previous = item


def accumulate(iterable: Items, func: Function = None, *, initial: Any = None) -> Iterator[Any]:
    total = NOTHING if initial is None else initial
    if total is not NOTHING:
        yield total
    for item in iterable:
        total = item if total is NOTHING else total + item if func is None else func(total, item)
        yield total


def islice(
    items: Any, first: Position, second: Position = NOTHING, step: Position = None, /
) -> Iterator[Any]:
    start, stop = (None, first) if second is NOTHING else (first, second)
    start, step = 0 if start is None else start, 1 if step is None else step
    if not (0 <= start <= _LONGEST and 1 <= step <= _LONGEST and (stop is None or 0 <= stop <= _LONGEST)):
        raise ValueError
    return _sliced((item for item in items), start, stop, step)


def _sliced(items: Items, start: int, stop: int | None, step: int) -> Iterator[Any]:
    if stop == 0 and start == 0:
        return
    for index, item in enumerate(items):
        if start <= index and (stop is None or index < stop) and (index - start) % step == 0:
            yield item
        if stop is not None and index + 1 >= max(start, stop):
            return


def with_keys(items: Items, key: Function) -> Iterator[Any]:
    return ((item if key is None else key(item), item) for item in items)


def groups(rows: Items, before_reading: Function) -> Iterator[Any]:
    """The rest of `groupby`. As there, a group is empty once the next one has been asked for."""
    current = [0]

    def members(items: Items, number: int) -> Iterator[Any]:
        for item in items:
            before_reading()
            if current[0] == number:
                yield item

    name = NOTHING
    group: list[Any] = []
    for key, item in (*rows, (NOTHING, None)):
        if group and (key,) != (name,):
            yield name, members(tuple(group), current[0])
            before_reading()
            current[0] += 1
            group.clear()
        name = name if group else key
        group.append(item)


def padded_rows(listed: tuple[tuple[Any, ...], ...], fillvalue: Any) -> Iterator[Any]:
    rows = range(max([len(column) for column in listed], default=0))
    return (tuple([each[row] if row < len(each) else fillvalue for each in listed]) for row in rows)


def reduce(function: Function, items: Items, total: Any = NOTHING, /) -> Any:
    for item in items:
        total = item if total is NOTHING else function(total, item)
    if total is NOTHING:
        raise TypeError
    return total


def fold_sum(items: Items, total: Any) -> Any:
    for item in items:
        total = total + item
    return total


def compensated_sum(items: Items, total: Any) -> Any:
    """Neumaier's summation of floats, which starts once the total is a float."""
    error = 0.0
    for item in items:
        rounded = total + item
        if type(total) is float:
            error += (total - rounded) + item if abs(total) >= abs(item) else (item - rounded) + total
        total = rounded
    return total + error if error and math.isfinite(error) else total


def divmod_(a: Real, b: Real, /) -> Any:
    return a // b, a % b


def join(separator: str, items: Items, /) -> str:
    text = None
    for item in tuple(items):
        if not isinstance(item, str):
            raise TypeError
        text = "" + item if text is None else text + separator + item
    return "" if text is None else text


def index(items: Any, wanted: Any, start: int = 0, /) -> int:
    start = start + len(items) if start < 0 else start
    for position, item in enumerate(items):
        if position >= start and (item,) == (wanted,):
            return position
    raise ValueError


def itemgetter(key: Any, /, *others: Any) -> Function:
    return lambda row: tuple([row[each] for each in (key, *others)]) if others else row[key]


def attrgetter(path: Name, /, *others: Name) -> Function:
    def get(value: Any, dotted: str) -> Any:
        return reduce(getattr, dotted.split("."), value)

    return lambda row: tuple([get(row, each) for each in (path, *others)]) if others else get(row, path)


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)
