"""Room for the evaluator, which goes many frames deeper for each call in a spec."""

from __future__ import annotations

import contextvars
import gc
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
_STACK_BYTES = (255 if sys.platform == "win32" else 512) << 20
"""Windows refuses a stack of 256 MiB or more."""
_RECURSION_LIMIT = 40_000


def on_a_deep_stack(work: Callable[[], T]) -> Future[T]:
    """Starts the work in a thread that does not keep the process alive."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    gc.set_threshold(50_000, 20, 100)  # Terms are never freed, so frequent collections find nothing.
    sys.setrecursionlimit(_RECURSION_LIMIT)
    usual = threading.stack_size(_STACK_BYTES)
    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    threading.stack_size(usual)
    return future
