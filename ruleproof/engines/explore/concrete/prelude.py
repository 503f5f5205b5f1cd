"""Built-in functions and methods that are written in Python, and compiled like a spec's own code."""

from __future__ import annotations

from typing import Any


def divmod_(a: int, b: int, /) -> tuple[int, int]:
    return a // b, a % b


def union(self: Any, other: Any, /) -> Any:
    return self | frozenset(other)


def intersection(self: Any, other: Any, /) -> Any:
    return self & frozenset(other)


def difference(self: Any, other: Any, /) -> Any:
    return self - frozenset(other)


def isdisjoint(self: Any, other: Any, /) -> bool:
    return not self & frozenset(other)


def issubset(self: Any, other: Any, /) -> Any:
    return self <= frozenset(other)


def issuperset(self: Any, other: Any, /) -> Any:
    return self >= frozenset(other)


def update_set(self: set[Any], other: Any, /) -> None:
    self |= frozenset(other)


def remove_from_set(self: set[Any], item: Any, /) -> None:
    if item not in self:
        raise KeyError
    self.discard(item)


def remove_from_list(self: list[Any], item: Any, /) -> None:
    self.pop(self.index(item))


def copy_list(self: list[Any], /) -> list[Any]:
    return list(self)


def copy_set(self: set[Any], /) -> set[Any]:
    return set(self)


def copy_dict(self: dict[Any, Any], /) -> dict[Any, Any]:
    return dict(self)


def reverse(self: list[Any], /) -> None:
    for at, item in enumerate(self[::-1]):
        self[at] = item


def setdefault(self: dict[Any, Any], key: Any, default: Any = None, /) -> Any:
    if key not in self:
        self[key] = default
    return self[key]
