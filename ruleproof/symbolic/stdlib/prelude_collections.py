"""What `collections`, `heapq` and `bisect` do, in plain Python. A deque is a list here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def append(items: list[Any], maxlen: int | None, item: Any) -> None:
    items.append(item)
    if maxlen is not None and len(items) > maxlen:
        items.pop(0)


def append_left(items: list[Any], maxlen: int | None, item: Any) -> None:
    items.insert(0, item)
    if maxlen is not None and len(items) > maxlen:
        items.pop()


def extend(items: list[Any], maxlen: int | None, more: list[Any]) -> None:
    items.extend(more)
    if maxlen is not None and len(items) > maxlen:
        del items[: len(items) - maxlen]


def extend_left(items: list[Any], maxlen: int | None, more: list[Any]) -> None:
    items[:0] = more[::-1]
    if maxlen is not None:
        del items[maxlen:]


def insert(items: list[Any], maxlen: int | None, index: int, item: Any) -> None:
    if len(items) == maxlen:
        raise IndexError
    items.insert(index, item)


def rotate(items: list[Any], steps: int) -> None:
    if len(items) < 2:
        return
    if steps == 1:
        items.insert(0, items.pop())
    elif steps == -1:
        items.append(items.pop(0))
    else:
        first = -steps % len(items)
        items[:] = items[first:] + items[:first]


def most_common(counter: Any, most: int | None) -> list[Any]:
    ranked = sorted(counter.items(), key=lambda pair: pair[1], reverse=True)
    return ranked if most is None else ranked[: max(most, 0)]


def elements(counter: Any) -> Iterator[Any]:
    return (key for key, count in counter.items() for _ in range(count))


def smallest(count: int, items: Any, key: Any) -> list[Any]:
    return sorted(items, key=key)[: max(count, 0)]


def largest(count: int, items: Any, key: Any) -> list[Any]:
    return sorted(items, key=key, reverse=True)[: max(count, 0)]


def keys_of(items: Any, key: Any) -> list[Any]:
    return [key(item) for item in items]


# What is true of a heap and of a binary search, for items that have a total order


def _is_heap(items: Any) -> bool:
    return all(items[(place - 1) // 2] <= items[place] for place in range(1, len(items)))


def is_heap_with_its_least_first(items: Any) -> bool:
    return _is_heap(items) and all(items[0] <= item for item in items)


def stays_a_heap(old: Any, new: Any) -> bool:
    return not _is_heap(old) or (all(old[0] <= item for item in old) and is_heap_with_its_least_first(new))


def _is_sorted(items: Any) -> bool:
    return all(items[place] <= items[place + 1] for place in range(len(items) - 1))


def is_left_place(items: Any, wanted: Any, low: int, high: int, place: int) -> bool:
    if (place > low and items[place - 1] >= wanted) or (place < high and items[place] < wanted):
        return False
    return not _is_sorted(items) or all((items[at] < wanted) == (at < place) for at in range(low, high))


def is_right_place(items: Any, wanted: Any, low: int, high: int, place: int) -> bool:
    if (place > low and items[place - 1] > wanted) or (place < high and items[place] <= wanted):
        return False
    return not _is_sorted(items) or all((items[at] <= wanted) == (at < place) for at in range(low, high))
