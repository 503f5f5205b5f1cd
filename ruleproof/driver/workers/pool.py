"""Runs tasks in worker processes that can be killed.

Z3 can stall where no timeout applies, and a spec can loop for ever or crash its process. Each
costs one task: the worker is killed and another takes its place.
"""

from __future__ import annotations

import contextlib
import itertools
import pickle
import queue
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.driver.tasks import Answer, Errand, Task
from ruleproof.driver.workers.launching import launched

_GRACE = 2.0
"""Seconds past its timeout in which a worker may still report what it has."""

_FOR_STARTING = 30.0
_TICK = 0.1

Messages = queue.SimpleQueue[tuple["_Worker", str, Any]]


class _Worker:
    def __init__(self, messages: Messages, scratch: str) -> None:
        self.process, self._scratch = launched(), scratch
        self.task: int | None = None
        self.kill_at = 0.0
        self.states = 0
        self.share: tuple[int, int] | None = None
        """The last that it had of a claim's cases."""
        threading.Thread(target=self._listen, args=(messages,), daemon=True).start()

    def _listen(self, messages: Messages) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as answers:
            try:
                while True:
                    kind, content = pickle.load(answers)
                    messages.put((self, kind, content))
            except (EOFError, OSError, pickle.UnpicklingError):
                messages.put((self, "died", None))

    def send(self, number: int, task: Task | Errand) -> None:
        assert self.process.stdin is not None
        self.task, self.states, self.kill_at = number, 0, time.monotonic() + _FOR_STARTING
        self.share = task.share if task.share[1] > 1 else self.share
        with contextlib.suppress(OSError):  # The listener reports a worker that has died.
            pickle.dump((self._scratch, pickle.dumps(task)), self.process.stdin)
            self.process.stdin.flush()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            assert self.process.stdin is not None
            self.process.stdin.close()


def _next_for(worker: _Worker, waiting: deque[int], tasks: Sequence[Task | Errand]) -> int:
    """Of the first claim's shares, the worker's usual one, whose calls it has evaluated for other claims."""
    shares = itertools.takewhile(lambda at: tasks[at].address == tasks[waiting[0]].address, waiting)
    return next((at for at in shares if tasks[at].share == worker.share), waiting[0])


class Pool:
    """A context manager. One worker starts at once, and loads its modules while the parent plans."""

    def __init__(self, size: int) -> None:
        self._size = self.shares = size
        """Into how many parts a claim's cases are best divided."""
        self._messages: Messages = queue.SimpleQueue()
        self._scratch = tempfile.TemporaryDirectory(prefix="ruleproof-", ignore_cleanup_errors=True)
        self._workers = [_Worker(self._messages, self._scratch.name)]

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.process.kill()
        for worker in self._workers:
            worker.kill()
        self._scratch.cleanup()

    def _retire(self, worker: _Worker) -> None:
        worker.kill()
        self._workers.remove(worker)

    def run(
        self, tasks: Sequence[Task], tick: Callable[[dict[int, int]], None]
    ) -> Iterator[tuple[int, Answer | str]]:
        """Each task's position with its answer, or with why there is none. `tick` gets the running ones."""
        return self._run(tasks, tick)

    def carry_out(self, work: Task | Errand, tick: Callable[[dict[int, int]], None]) -> Any:
        """Its answer, or a string that says why there is none."""
        [(_, answer)] = self._run([work], tick)
        return answer

    def _run(
        self, tasks: Sequence[Task | Errand], tick: Callable[[dict[int, int]], None]
    ) -> Iterator[tuple[int, Answer | str]]:
        waiting = deque(range(len(tasks)))
        while waiting or any(worker.task is not None for worker in self._workers):
            while waiting and (idle := self._idle_worker()) is not None:
                waiting.remove(number := _next_for(idle, waiting, tasks))
                idle.send(number, tasks[number])
            tick({worker.task: worker.states for worker in self._workers if worker.task is not None})
            with contextlib.suppress(queue.Empty):
                yield from self._handle(tasks, *self._messages.get(timeout=_TICK))
            for worker in list(self._workers):
                if worker.task is not None and time.monotonic() > worker.kill_at and self._messages.empty():
                    self._retire(worker)
                    yield worker.task, Deadline(tasks[worker.task].options.timeout).excuse

    def _idle_worker(self) -> _Worker | None:
        idle = next((worker for worker in self._workers if worker.task is None), None)
        if idle is None and len(self._workers) < self._size:
            self._workers.append(idle := _Worker(self._messages, self._scratch.name))
        return idle

    def _handle(
        self, tasks: Sequence[Task | Errand], worker: _Worker, kind: str, content: Any
    ) -> Iterator[tuple[int, Answer | str]]:
        number = worker.task
        if worker not in self._workers:
            return
        if kind == "progress":
            worker.states = content
        elif kind == "started" and number is not None:
            worker.kill_at = time.monotonic() + tasks[number].options.timeout + _GRACE
        else:
            worker.task = None
            if kind != "answer":
                self._retire(worker)
            if number is not None:
                yield (
                    number,
                    f"its process ended (status {worker.process.returncode})" if kind == "died" else content,
                )
