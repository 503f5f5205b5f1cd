"""Reachability in a graph that is given by a function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def reachable(starts: Iterable[T], successors: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Each node once, breadth first. Nodes are told apart by `==`."""
    queue = list(seen := dict.fromkeys(starts))
    for node in queue:
        yield node
        for each in successors(node):
            if each not in seen:
                seen[each] = None
                queue.append(each)
