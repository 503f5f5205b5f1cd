"""What a verdict rests on. The engines note it as they work, and it is kept only for an audit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

Sort = Literal["query", "part", "obligation", "machine", "search", "branch"]


class Note(NamedTuple):
    sort: Sort
    item: Any


_gathering: list[list[Note]] = []


def note(sort: Sort, item: object) -> None:
    if _gathering:
        _gathering[-1].append(Note(sort, item))


@contextmanager
def gathering() -> Iterator[list[Note]]:
    """Give the list that gets the notes made in here. A gathering further out does not see them."""
    _gathering.append([])
    try:
        yield _gathering[-1]
    finally:
        _gathering.pop()
