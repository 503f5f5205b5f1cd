"""The locks of `threading` and `asyncio`, as types. Before Python 3.13 their makers are not all classes."""

from __future__ import annotations

import _thread
import sys
import threading
import weakref
from typing import Any

from ruleproof.declarations.types.model import Opaque

THREAD_LOCKS: dict[object, type] = {
    threading.Lock: _thread.LockType,
    threading.RLock: type(threading.RLock()),
}
"""The class of what each of these makes."""
_inputs: weakref.WeakSet[object] = weakref.WeakSet()


class Lock(Opaque):
    """Its annotation is what makes one."""

    def __str__(self) -> str:
        return "RLock" if self.annotation is threading.RLock else "Lock"

    def any_input(self) -> object:
        """A new lock. It stands for any that a caller may give, and so for any other lock too."""
        make: Any = self.annotation
        _inputs.add(made := make())
        return made


def is_an_input(lock: object) -> bool:
    return lock in _inputs


def is_task_lock(cls: object) -> bool:
    """`asyncio` is slow to import, and a spec that uses it has done so."""
    return "asyncio" in sys.modules and cls is sys.modules["asyncio"].Lock


def read_lock(annotation: object) -> Lock | None:
    for maker, cls in THREAD_LOCKS.items():
        if annotation is maker or annotation is cls:
            return Lock(maker, (cls,))
    return (
        Lock(annotation, (annotation,)) if isinstance(annotation, type) and is_task_lock(annotation) else None
    )
