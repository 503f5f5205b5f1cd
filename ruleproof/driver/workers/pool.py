"""Runs callables in worker processes that can be killed.

Z3 can stall where no timeout applies, and a spec can loop for ever or crash its process. Each of these
costs one call: the process is killed, and the next call gets a new one.
"""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Self, TypeVar

from ruleproof.driver.workers.child import Action
from ruleproof.driver.workers.launching import Preload
from ruleproof.driver.workers.process import Launcher, Process, Progress
from ruleproof.language.errors import RuleproofError

T = TypeVar("T")
Item = TypeVar("Item", bound=Hashable)
TICK = 0.1
"""The seconds between two reports of progress."""


class Closed(BaseException):
    """Another thread has closed the worker. This unwinds the thread that was using it."""


class Worker:
    """Runs calls one after another. It starts a process for the first, and another whenever that ends."""

    def __init__(self, launcher: Launcher, setup: Action | None) -> None:
        self._launcher, self._setup = launcher, setup
        self._process: Process | None = None
        self._starting = threading.Lock()
        self._calling = threading.Lock()  # The pipes are closed only once no call is reading them.
        self.is_closed = False
        self.progress: Any = None
        """The latest message from the current call."""

    def call(
        self, action: Callable[[], T], seconds: float | None = None, progress: Progress | None = None
    ) -> T:
        """Returns what the action returns. Both must pickle. After `seconds` the process is killed.

        A `RuleproofError` is raised again here, and any other failure as a `WorkerError`.
        """
        with self._calling:
            self.progress = None
            try:
                if (process := self._process) is None or not (process.is_alive and process.send(action)):
                    process = self._start()
                    process.send(action)
                process.kill_after(seconds)
                result: T = process.receive(progress or self._note)
            finally:
                if self.is_closed:
                    raise Closed
        return result

    def _note(self, message: object) -> None:
        self.progress = message

    def _start(self) -> Process:
        with self._starting:
            if self.is_closed:
                raise Closed
            self.reset()
            try:
                process = self._process = self._launcher.start()
            except OSError as error:
                raise RuleproofError(f"no worker process can be started: {error.strerror}") from None
        # Waiting for this first reply keeps the start of the process out of the time of a call.
        process.send(self._setup or int)
        process.receive(self._note)
        return process

    def reset(self) -> None:
        """Ends the process between two calls, so that the next call inherits nothing from earlier ones."""
        if self._process is not None:
            self._process.close()

    def close(self) -> None:
        """Any thread may close a worker. A call that is under way raises `Closed`."""
        with self._starting:
            self.is_closed = True
            if self._process is not None:
                self._process.kill()
        with self._calling:
            self.reset()


class Pool:
    """A context manager that makes workers, and kills them all when it ends.

    It starts an interpreter at once, which runs `preload` while the caller does other work. What workers
    print goes to standard error, unless the pool `is_quiet`.
    """

    def __init__(
        self,
        size: int = 1,
        preload: Preload | None = None,
        setup: Action | None = None,
        *,
        is_quiet: bool = False,
    ) -> None:
        self.size = size
        """The number of workers that `map` uses."""
        self._setup = setup
        self._launcher = Launcher(preload, is_quiet)
        self._workers: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()
        self._launcher.close()

    def preload(self, load: Preload) -> None:
        self._launcher.preload(load)

    def worker(self, setup: Action | None = None) -> Worker:
        """Each process of the worker begins with `setup`, or else with that of the pool."""
        worker = Worker(self._launcher, setup or self._setup)
        self._workers = [*(each for each in self._workers if not each.is_closed), worker]
        return worker

    def map(
        self,
        work: Callable[[Worker, Item], T],
        batches: Iterable[Iterable[Item]],
        tick: Callable[[dict[Item, Any]], None] = lambda running: None,
        *,
        isolates_batches: bool = False,
    ) -> Iterator[tuple[Item, T]]:
        """Yields each item with its result, as they come. The next batch goes to the first idle worker.

        `work` runs in a thread of this process, and makes its calls through the worker that it is given.
        `tick` is told the items in progress, each with its latest message. A pool that `isolates_batches`
        gives each a new process, so that no result depends on which worker happened to be idle.
        """
        waiting = deque(batches)
        running: dict[Worker, Item] = {}
        events: queue.SimpleQueue[tuple[Item, T] | BaseException | None] = queue.SimpleQueue()

        def serve(worker: Worker) -> None:
            try:
                for batch in _drained(waiting):
                    for item in batch:
                        running[worker] = item
                        events.put(None)
                        events.put((item, work(worker, item)))
                    del running[worker]
                    if isolates_batches:
                        worker.reset()
                raise Closed  # This tells the main thread that the worker has finished.
            except BaseException as error:
                events.put(error)

        workers = [self.worker() for _ in range(min(self.size, len(waiting)))]
        threads = [threading.Thread(target=serve, args=(each,), daemon=True) for each in workers]
        try:
            for thread in threads:
                thread.start()
            busy, next_tick = len(threads), 0.0
            while busy:
                try:
                    event = events.get(timeout=TICK)
                except queue.Empty:
                    event = None
                if isinstance(event, Closed):
                    busy -= 1
                elif isinstance(event, BaseException):
                    raise event
                elif event is not None:
                    yield event
                elif time.monotonic() >= next_tick:
                    next_tick = time.monotonic() + TICK
                    tick({item: worker.progress for worker, item in running.copy().items()})
        finally:
            for worker in workers:
                worker.close()


def _drained(waiting: deque[T]) -> Iterator[T]:
    """Several threads may take from the queue at once."""
    with contextlib.suppress(IndexError):
        while True:
            yield waiting.popleft()
