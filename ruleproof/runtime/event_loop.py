"""Runs a spec's coroutines to their end, from code that is not asynchronous."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from ruleproof.language.errors import NotExecutable


def finish(coroutine: Any) -> Any:
    import asyncio

    loop = None
    with contextlib.suppress(RuntimeError):
        loop = asyncio.get_running_loop()
    try:
        return asyncio.run(coroutine) if loop is None else _without_waiting(coroutine)
    except asyncio.CancelledError:
        raise NotExecutable(f"{coroutine.__qualname__} was cancelled, so it has no result to check") from None


def _without_waiting(coroutine: Any) -> Any:
    """A condition is evaluated in one piece, so the loop around it cannot deliver what it waits for."""
    try:
        while coroutine.send(None) is None:
            pass
    except StopIteration as stop:
        return stop.value
    coroutine.close()
    raise NotExecutable(f"a contract awaits {coroutine.__qualname__}, which waits; that cannot be checked")


async def first_items(items: AsyncIterator[Any], most: int) -> list[Any]:
    found = []
    async for item in items:
        found.append(item)
        if len(found) == most:
            break
    return found
