"""Limits memory, and tells a lack of it from a fault, whichever library has met it."""

from __future__ import annotations

import contextlib
import errno
import sys
from collections.abc import Iterator

OUT_OF_MEMORY = "out of memory"
_WORDINGS = {
    "RuntimeError": ("can't start new thread", "can't allocate lock"),
    "ImportError": ("failed to map segment", "cannot map zero-fill pages", "Cannot allocate memory"),
    "OSError": ("failed to map segment", "cannot map zero-fill pages", "Cannot allocate memory"),
    "Z3Exception": ("out of memory", "bad_alloc"),
}
"""What Python, the dynamic linker and Z3 raise in place of `MemoryError`."""


def limit_memory(size: int) -> None:
    """Keeps this process to so many bytes, as far as the system allows. With 0 there is no limit."""
    if size and sys.platform != "win32":
        with contextlib.suppress(ImportError, OSError, ValueError):
            import resource

            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and each one that was being handled when the one before it was raised."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def is_out_of_memory(error: BaseException) -> bool:
    return any(
        isinstance(each, MemoryError)
        or (isinstance(each, OSError) and each.errno == errno.ENOMEM)
        or any(words in str(each) for words in _WORDINGS.get(type(each).__name__, ()))
        for each in causes(error)
    )
