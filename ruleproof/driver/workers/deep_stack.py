"""Room for the evaluator, which goes many frames deeper for each call in a spec."""

from __future__ import annotations

import contextvars
import gc
import math
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")
_STACK_BYTES = 255 << 20
"""Windows refuses a stack of 256 MiB or more."""
_RECURSION_LIMIT = 40_000
_WIDE_FRAME = 1 << 17
_LONGEST_WAIT = 0.2


class _Interruptible(Future[T]):
    """Waits in short spells, since on Windows Ctrl-C does not end the wait for a lock."""

    def result(self, timeout: float | None = None) -> T:
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self.done() and (left := end - time.monotonic()) > 0:
            wait([self], min(left, _LONGEST_WAIT))
        return super().result(0)


def _in_a_wide_frame(work: Callable[[], T]) -> T:
    """CPython keeps frames in chunks of 16 KiB, which it maps and unmaps whenever a call crosses an edge.

    A frame that is just too large for one size of chunk gets a chunk of twice that size. Later frames fill
    the other half, and so a deep recursion makes no system calls.
    """
    return work()


_in_a_wide_frame.__code__ = _in_a_wide_frame.__code__.replace(co_stacksize=_WIDE_FRAME)


def on_a_deep_stack(work: Callable[[], T]) -> Future[T]:
    """Starts the work in a thread that does not keep the process alive."""
    future: Future[T] = _Interruptible()

    def run() -> None:
        try:
            future.set_result(_in_a_wide_frame(work))
        except BaseException as error:
            future.set_exception(error)

    gc.set_threshold(50_000, 20, 100)  # Terms are never freed, so frequent collections find nothing.
    sys.setrecursionlimit(_RECURSION_LIMIT)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    finally:
        threading.stack_size(usual)
    return future
