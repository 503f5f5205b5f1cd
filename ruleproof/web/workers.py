"""The processes that run specs' code, so that one that hangs or crashes harms only its own call.

A worker keeps nothing that cannot be made again, so it can be killed at any time. Each call names a lane.
It goes to a worker that has served that lane, and waits only for other calls in the same lane.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from ruleproof.language.errors import RuleproofError
from ruleproof.web import limits

T = TypeVar("T")
_MOST_SPECS = 16
"""A spec is never unloaded, so a worker that has loaded this many retires."""

_BOOT = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
getattr(os, "nice", int)(int(sys.argv[2]))
sys.path.insert(0, sys.argv[1])
import ruleproof
del sys.path[0]
from ruleproof.web.worker import main
main(int(sys.argv[3]))
"""
"""The priority falls first, since starting is much of a worker's work. Ctrl-C is the server's to answer."""


class Lane(NamedTuple):
    name: Hashable
    who: str
    """What is blamed if no answer comes."""
    width: int = 1
    seconds: float | None = limits.RULES_SECONDS


@dataclass(eq=False)
class _Worker:
    process: Process
    lane: Hashable = None
    specs: set[Hashable] = field(default_factory=set)

    async def ask(self, call: bytes, listener: Callable[[Any], None] | None) -> tuple[str, Any]:
        assert self.process.stdin is not None and self.process.stdout is not None
        self.process.stdin.write(pickle.dumps(call))
        while (line := await self.process.stdout.readline()).endswith(b"\n"):
            kind, value = json.loads(line)
            if kind != "news" or listener is None:
                return kind, value
            listener(value)
        raise EOFError

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()


class Workers:
    def __init__(self, most: int, *, niceness: int = 0, memory: int = limits.WORKER_BYTES) -> None:
        self._most, self._settings = most, [str(niceness), str(memory)]
        self._places = asyncio.Semaphore(most)
        self._lanes: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._started: list[_Worker] = []
        self._idle: list[_Worker] = []
        """The longest unused first."""
        self._busy = 0

    async def _start(self) -> _Worker:
        command = [
            sys.executable,
            "-P",
            "-c",
            _BOOT,
            str(Path(__file__).resolve().parents[2]),
            *self._settings,
        ]
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, limit=limits.ANSWER_BYTES
            )
        except OSError as error:
            raise RuleproofError(f"no worker process can be started: {error.strerror}") from None
        worker = _Worker(process)
        self._started = [*(each for each in self._started if each.process.returncode is None), worker]
        return worker

    async def _take(self, lane: Hashable) -> _Worker:
        self._idle = [each for each in self._idle if each.process.returncode is None]
        if fitting := [each for each in self._idle if each.lane == lane]:
            self._idle.remove(fitting[-1])
            return fitting[-1]
        if self._idle and self._busy + len(self._idle) > self._most:
            self._idle.pop(0).kill()
        return await self._start()

    async def call(
        self,
        lane: Lane,
        function: Callable[..., T],
        *arguments: Any,
        spec: Hashable = None,
        listener: Callable[[Any], None] | None = None,
    ) -> T:
        """With a `listener`, the function gets one more argument, which passes news to it."""
        call = pickle.dumps((function, arguments, listener is not None))
        async with self._lanes.setdefault(lane.name, asyncio.Semaphore(lane.width)), self._places:
            self._busy += 1
            try:
                kind, value = await self._answer(await self._take(lane.name), lane, call, spec, listener)
            finally:
                self._busy -= 1
        if kind == "refusal":
            raise RuleproofError(value)
        return value  # type: ignore[no-any-return]

    async def _answer(
        self, worker: _Worker, lane: Lane, call: bytes, spec: Hashable, listener: Callable[[Any], None] | None
    ) -> tuple[str, Any]:
        worker.lane, is_fit = lane.name, False
        worker.specs.add(spec)
        try:
            async with asyncio.timeout(lane.seconds):
                answer = await worker.ask(call, listener)
            is_fit = len(worker.specs) < _MOST_SPECS
            return answer
        except TimeoutError:
            raise RuleproofError(
                f"{lane.who} gave no answer in {lane.seconds:g} s, and was stopped"
            ) from None
        except EOFError:
            raise RuleproofError(f"{lane.who} ended its process without an answer") from None
        finally:
            if is_fit:
                self._idle.append(worker)
            else:
                worker.kill()

    async def close(self) -> None:
        for worker in self._started:
            worker.kill()
        for worker in self._started:
            assert worker.process.stdin is not None
            worker.process.stdin.close()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(worker.process.wait(), 1)
