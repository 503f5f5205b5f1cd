"""Spreads numbered pieces of work over new processes."""

from __future__ import annotations

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_processes(work: Callable[[int], T], numbers: range, jobs: int) -> Iterator[T]:
    """The results, in any order."""
    with multiprocessing.get_context("spawn").Pool(min(jobs, len(numbers)), _start_worker) as pool:
        yield from pool.imap_unordered(work, numbers)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    sys.stdout = sys.stderr
