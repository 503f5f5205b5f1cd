"""The locks of `threading` and `asyncio`, as types. Before Python 3.13 their makers are not all classes."""

from __future__ import annotations

import _thread
import sys
import threading

from ruleproof.declarations.types.model import Opaque

THREAD_LOCKS: dict[object, type] = {
    threading.Lock: _thread.LockType,
    threading.RLock: type(threading.RLock()),
}
"""The class of what each of these makes."""


class Lock(Opaque):
    """Its annotation is what makes one."""

    def __str__(self) -> str:
        return "RLock" if self.annotation is threading.RLock else "Lock"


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
