"""A worker process: reads tasks, writes answers, and ends the moment its parent does."""

from __future__ import annotations

import gc
import os
import pickle
import queue
import sys
import time
import traceback
from typing import BinaryIO

from ruleproof.driver.workers.deep_stack import on_a_deep_stack
from ruleproof.language.errors import NotExecutable, RuleproofError

_SECONDS_BETWEEN_REPORTS = 0.25
_MOST_OBJECTS_KEPT = 6_000_000
"""Terms are never freed, so a worker that has made this many objects retires."""


def _serve(tasks: queue.SimpleQueue[tuple[str, bytes]], answers: BinaryIO, command: str) -> None:
    if command == "check":
        from ruleproof.engines.explore.store import kernels_for

        kernels_for(1, False)  # Most states fit in one word.
        import ruleproof.engines.explore.search  # noqa: F401
    from ruleproof.driver.deciding.dispatch import decide
    from ruleproof.driver.tasks import Errand

    def send(*message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    last_report = time.monotonic()

    def report(states: int) -> None:
        nonlocal last_report
        if time.monotonic() - last_report > _SECONDS_BETWEEN_REPORTS:
            last_report = time.monotonic()
            send("progress", states)

    while True:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"], pickled = tasks.get()
        task = pickle.loads(pickled)
        send("started", None)
        try:
            answer = task.action() if isinstance(task, Errand) else decide(task, report)
            gc.freeze()
            send("retiring" if gc.get_freeze_count() > _MOST_OBJECTS_KEPT else "answer", answer)
        except BaseException as error:
            send("failed", excuse_for(error))


def excuse_for(error: BaseException) -> str:
    """Why a task that raised this has no answer."""
    if isinstance(error, RuleproofError | NotExecutable):
        return str(error)
    if isinstance(error, MemoryError | RecursionError):
        return "out of memory" if isinstance(error, MemoryError) else "the code nests too deeply"
    if isinstance(error, SystemExit):
        return "the spec called exit()"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"internal error: {error!r} at {os.path.basename(frame.filename)}:{frame.lineno}"


def main(command: str) -> None:
    # The pipes move to other descriptors, so that a spec that prints or reads cannot disturb them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    sys.set_int_max_str_digits(0)
    tasks: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
    on_a_deep_stack(lambda: _serve(tasks, answers, command))
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(0)
