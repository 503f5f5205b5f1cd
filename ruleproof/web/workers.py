"""Calls from the server's event loop into workers, so that a hang or a crash harms only its own call.

A worker keeps nothing that cannot be made again, so it can be killed at any time. Each call names a lane.
It goes to a worker that has served that lane, and waits only for other calls in the same lane.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from ruleproof.driver.workers.child import WorkerError
from ruleproof.driver.workers.pool import Pool, Worker
from ruleproof.driver.workers.process import TimedOut
from ruleproof.exhaustion import limit_memory
from ruleproof.language.errors import RuleproofError
from ruleproof.runtime.failures import describe
from ruleproof.web import limits

T = TypeVar("T")
_FRAMES = 5000
_MOST_SPECS = 16
"""A spec is never unloaded, so a worker that has loaded this many retires."""


class Lane(NamedTuple):
    name: Hashable
    who: str
    """What is blamed if no answer comes."""
    width: int = 1
    seconds: float | None = limits.RULES_SECONDS


@dataclass(eq=False)
class _Assignment:
    worker: Worker
    lane: Hashable
    specs: set[Hashable] = field(default_factory=set)


class Workers:
    """At most so many of a pool's workers, with one priority and one limit on memory."""

    def __init__(
        self, pool: Pool, most: int, *, niceness: int = 0, memory: int = limits.WORKER_BYTES
    ) -> None:
        self._new_worker, self._most = partial(pool.worker, partial(_set_up, niceness, memory)), most
        self._threads = ThreadPoolExecutor(most)
        self._places = asyncio.Semaphore(most)
        self._lanes: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._idle: list[_Assignment] = []
        """The one that has been unused for longest comes first."""
        self._busy = 0

    async def call(
        self,
        lane: Lane,
        function: Callable[..., T],
        *arguments: Any,
        spec: Hashable = None,
        listener: Callable[[Any], None] | None = None,
    ) -> T:
        """The result must be JSON. The `listener` hears, in the event loop, the progress that is reported."""
        loop, action = asyncio.get_running_loop(), partial(_as_json, function, arguments)
        progress = None if listener is None else lambda news: loop.call_soon_threadsafe(listener, news)
        async with self._lanes.setdefault(lane.name, asyncio.Semaphore(lane.width)), self._places:
            self._busy += 1
            taken = self._take(lane.name)
            taken.specs.add(spec)
            is_reusable = len(taken.specs) < _MOST_SPECS
            try:
                text = await loop.run_in_executor(
                    self._threads, taken.worker.call, action, lane.seconds, progress
                )
            except TimedOut:
                raise RuleproofError(
                    f"{lane.who} gave no answer in {lane.seconds:g} s, and was stopped"
                ) from None
            except WorkerError:
                raise RuleproofError(f"{lane.who} ended its process without an answer") from None
            except asyncio.CancelledError:
                is_reusable = False
                raise
            finally:
                self._busy -= 1
                if is_reusable:
                    self._idle.append(taken)
                else:
                    _close(taken.worker)
        result: T = json.loads(text)
        return result

    def _take(self, lane: Hashable) -> _Assignment:
        if fitting := [each for each in self._idle if each.lane == lane]:
            self._idle.remove(fitting[-1])
            return fitting[-1]
        if self._idle and self._busy + len(self._idle) > self._most:
            _close(self._idle.pop(0).worker)
        return _Assignment(self._new_worker(), lane)


def _close(worker: Worker) -> None:
    """Waiting for the process to end would hold up the event loop."""
    asyncio.get_running_loop().run_in_executor(None, worker.close)


def _set_up(niceness: int, memory: int) -> None:
    """Restrains a new worker, as far as the system allows."""
    sys.setrecursionlimit(_FRAMES)
    if sys.platform != "win32":
        with contextlib.suppress(OSError, ValueError):
            os.nice(niceness)
    limit_memory(memory)


def _as_json(function: Callable[..., object], arguments: tuple[object, ...]) -> str:
    """Runs in a worker. The result goes back as text, so that the server never builds an object of a spec."""
    try:
        text = json.dumps(function(*arguments), default=str, allow_nan=False)
    except RuleproofError as error:
        raise RuleproofError(str(error)) from None
    except BaseException as error:
        raise RuleproofError(f"the spec's own code failed: {describe(error)}") from None
    if len(text) >= limits.ANSWER_BYTES:
        raise RuleproofError(f"the answer is larger than {limits.ANSWER_BYTES >> 20} MB")
    return text
