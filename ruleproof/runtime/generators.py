"""Generators that pass on another's items, and check each. What is sent or thrown in is passed on too."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from types import GeneratorType
from typing import Any

Check = Callable[[object], None]


def checking(items: Iterator[Any], check: Check) -> Generator[Any, Any, Any]:
    inner: Generator[Any, Any, Any] = items if type(items) is GeneratorType else (each for each in items)
    resume: Callable[[Any], Any] = inner.send
    given: Any = None
    while True:
        try:
            item = resume(given)
        except StopIteration as stop:
            return stop.value
        check(item)
        try:
            resume, given = inner.send, (yield item)
        except BaseException as error:
            resume, given = inner.throw, error


async def checking_async(inner: AsyncGenerator[Any, Any], check: Check) -> AsyncGenerator[Any, Any]:
    resume: Callable[[Any], Any] = inner.asend
    given: Any = None
    with contextlib.suppress(StopAsyncIteration):
        while True:
            check(item := await resume(given))
            try:
                resume, given = inner.asend, (yield item)
            except BaseException as error:
                resume, given = inner.athrow, error
