"""Standard streams whose failures reach the top of the command, whoever was writing."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from ruleproof.language.errors import OutputLost

_OUTPUTS = {1: ("stdout", "standard output"), 2: ("stderr", "standard error")}


class _Guarded(io.BufferedIOBase):
    """Raises `OutputLost`, since Typer and Rich would both answer a broken pipe with status 1."""

    def __init__(self, buffer: BinaryIO, name: str) -> None:
        self._buffer, self.name = buffer, name

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._buffer.fileno()

    def isatty(self) -> bool:
        return self._buffer.isatty()

    def write(self, data: Any, /) -> int:
        with self._watching():
            return self._buffer.write(data)

    def flush(self) -> None:
        with self._watching():
            self._buffer.flush()

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is still in the buffer must not fail again when Python shuts down.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            raise OutputLost(f"cannot write to {self.name}: {error.strerror}") from None


def guard_streams() -> None:
    """Call this before anything is opened, which would otherwise take the place of a closed descriptor."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # The new descriptor is the lowest free one. It gives no input, and takes no output.
            os.set_inheritable(os.open(os.devnull, os.O_RDONLY), True)
    sys.stdin = sys.stdin or open(0, closefd=False)  # noqa: SIM115
    for descriptor, (attribute, name) in _OUTPUTS.items():
        old = getattr(sys, attribute) or open(descriptor, "w", closefd=False)  # noqa: SIM115
        # Under `python -u` there is no buffer, and a write that a full disk cuts short would pass unnoticed.
        buffer = _Guarded(open(descriptor, "wb", closefd=False), name)  # noqa: SIM115
        is_prompt = old.line_buffering or old.write_through
        setattr(sys, attribute, io.TextIOWrapper(buffer, old.encoding, old.errors, line_buffering=is_prompt))


def use_utf8(newline: str | None = None) -> None:
    """Output that is meant for a program is UTF-8, as in a file, whatever the console's code page is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors, newline=newline)
