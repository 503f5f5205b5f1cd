"""Runs a command, and measures the whole of it."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

_BETWEEN_SAMPLES = 0.25


@dataclass(frozen=True)
class Measured:
    output: str
    seconds: float
    megabytes: float
    """The peak of all its processes together."""
    processor_seconds: float = 0.0
    """Of the process, and of those that it has waited for."""


def measured(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] | None = None,
    statuses: Container[int] = (0,),
) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        process = subprocess.Popen(
            command, cwd=folder, stdout=output, env={**os.environ, **(environment or {})}
        )
        peaks: dict[int, int] = {}
        ended = threading.Event()
        threading.Thread(
            target=_sample, args=(psutil.Process(process.pid), peaks, ended), daemon=True
        ).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(command)} failed with status {process.returncode}:\n{text}")
    # The system knows the largest process's peak exactly. The others' are sampled.
    others = sorted(dict(peaks).values())[:-1]
    return Measured(
        text, seconds, (1024 * usage.ru_maxrss + sum(others)) / 2**20, usage.ru_utime + usage.ru_stime
    )


def _sample(root: psutil.Process, peaks: dict[int, int], ended: threading.Event) -> None:
    while not ended.wait(_BETWEEN_SAMPLES):
        with contextlib.suppress(psutil.Error):
            for each in (root, *root.children(recursive=True)):
                peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)


def median(runs: Sequence[Measured]) -> Measured:
    return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]
