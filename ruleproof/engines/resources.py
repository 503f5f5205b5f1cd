"""What a search may use, and how much a test is to try."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_ASSUMED_MEMORY = 10 << 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Amount(NamedTuple):
    """None leaves a number to the engine."""

    runs: int | None = None
    """The runs of a machine, or the inputs of a function."""
    steps: int | None = None
    """The most steps of one run."""


@dataclass(frozen=True)
class Resources:
    threads: int = 1
    max_memory: int | None = None
    """The limit is in bytes, and applies to each machine that takes part."""
    scheduler: str | None = None

    @property
    def memory(self) -> int:
        """The default is two fifths of the memory, since two workers may be searching at once."""
        if self.max_memory is not None:
            return self.max_memory
        limits = []
        with contextlib.suppress(AttributeError, ValueError):
            limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        for file in _CONTAINER_LIMITS:
            with contextlib.suppress(OSError, ValueError):
                limits.append(int(Path(file).read_text()))
        return min(limits, default=_ASSUMED_MEMORY) * 2 // 5

    def out_of_memory(self, states: int | None) -> str:
        extent = "" if states is None else f" at {states:,} states"
        size = f"{self.memory >> 20:,} MB" if self.memory >> 20 else f"{self.memory:,} bytes"
        return f"out of memory{extent}; --max-memory gives it more than {size}"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
