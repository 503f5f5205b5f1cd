"""Spreads numbered pieces of work over new processes."""

from __future__ import annotations

import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_processes(work: Callable[[int], T], numbers: range, jobs: int) -> Iterator[T]:
    """The results, in any order."""
    with multiprocessing.get_context("spawn").Pool(
        min(jobs, len(numbers)), _start_worker, gc.get_threshold()
    ) as pool:
        yield from pool.imap_unordered(work, numbers)


def _start_worker(*thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    gc.set_threshold(*thresholds)
    sys.stdout = sys.stderr
