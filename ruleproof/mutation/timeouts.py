"""Runs code that may never end: stops it after a time, and shows, where it can, that it never would."""

from __future__ import annotations

import ast
import builtins
import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from enum import Enum
from types import FrameType
from typing import Any, TypeVar

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.declarations.sources import SPEC_PREFIX, Place, source_of
from ruleproof.language.maps import Map
from ruleproof.mutation.watching import Probe

T = TypeVar("T")
_PURE = [abs, all, any, bool, divmod, int, isinstance, len, max, min, pow, range, sorted, sum, list, tuple]
_MOST_PARTS = 2000
_BETWEEN_STOPS = 0.25
_WAITING = 15
"""Time is processor time, so load matters little. Code that waits gets this many times as long."""


class Allowance:
    """The time that running code has left, which it may renew."""

    def __init__(self, seconds: float) -> None:
        self.renew(seconds)

    def renew(self, seconds: float) -> None:
        self._ends = time.process_time() + seconds, Deadline(_WAITING * seconds)

    @property
    def is_spent(self) -> bool:
        latest, waiting = self._ends
        return time.process_time() > latest or not waiting.left


def within(seconds: float | Allowance, action: Callable[[], T]) -> T:
    """Run `action`, or raise `OutOfTime`. A call into C is not stopped; the pool then kills the worker."""
    thread, running = ctypes.c_ulong(threading.get_ident()), threading.Lock()
    allowance = seconds if isinstance(seconds, Allowance) else Allowance(seconds)

    def stop() -> None:
        # The exception is raised repeatedly, since Python drops one that arrives inside a finalizer.
        while not running.acquire(timeout=_BETWEEN_STOPS):
            if allowance.is_spent:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    timer = threading.Thread(target=stop, daemon=True)
    try:
        with running:
            timer.start()
            return action()
    finally:
        timer.join()


class _Repeats(BaseException):
    """A loop is in a state that it has been in before."""


class _Opaque(Exception):
    """A value may have state that cannot be seen."""


def endless_loop(action: Callable[[], object], seconds: float) -> Place | None:
    """Find a `while` loop that comes back to a state, having called no Python code and read only data."""
    watcher = _Watcher()

    def traced() -> None:
        sys.settrace(watcher.called)
        action()

    try:
        with contextlib.suppress(Exception, OutOfTime, _Repeats):
            within(seconds, traced)
    finally:
        sys.settrace(None)
    return watcher.found


class _Watcher:
    def __init__(self) -> None:
        self.found: Place | None = None
        self._seen: dict[ast.While, set[object]] = {}
        self._loops: dict[str, dict[int, ast.While]] = {}

    def called(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code is Probe.reach.__code__ or frame.f_code is Probe.infect.__code__:
            return None  # Neither has a say in what a replay does.
        self._seen.clear()
        if not str(frame.f_globals.get("__name__")).startswith(SPEC_PREFIX):
            return None
        if (file := frame.f_code.co_filename) not in self._loops:
            source = source_of(file)
            nodes = ast.walk(source.tree) if source else ()
            self._loops[file] = {each.lineno: each for each in nodes if isinstance(each, ast.While)}
        return self._stepped

    def _stepped(self, frame: FrameType, event: str, argument: object) -> Any:
        line = frame.f_lineno
        for loop in [each for each in self._seen if not each.lineno <= line <= (each.end_lineno or 0)]:
            del self._seen[loop]
        if event != "line":
            self._seen.clear()
        elif (head := self._loops[frame.f_code.co_filename].get(line)) is not None:
            try:
                state = frame.f_lasti, _state(head, frame)
            except (_Opaque, RecursionError):
                self._seen.pop(head, None)
                return self._stepped
            if state in self._seen.setdefault(head, set()):
                self.found = Place(frame.f_code.co_filename, line)
                raise _Repeats
            self._seen[head].add(state)
        return self._stepped


def _state(loop: ast.While, frame: FrameType) -> object:
    nodes = list(ast.walk(loop))
    # A `for` or an import on the loop's own line has state that the frame does not show.
    if any(
        isinstance(each, ast.For | ast.Import | ast.ImportFrom) and each.lineno == loop.lineno
        for each in nodes
    ):
        raise _Opaque
    names = sorted({each.id for each in nodes if isinstance(each, ast.Name)})
    attributes = {each.attr for each in nodes if isinstance(each, ast.Attribute)}
    spaces = frame.f_locals, frame.f_globals, vars(builtins)
    seen: dict[int, int] = {}

    def frozen(value: Any) -> object:
        cls = type(value)
        if cls in (int, bool, float, str, bytes, range, type(None)):
            return cls, repr(value) if cls is float else value
        if isinstance(value, Enum) or any(value is each for each in _PURE):
            return id(value)
        if id(value) in seen:
            return "again", seen[id(value)]
        seen[id(value)] = len(seen)
        if len(seen) > _MOST_PARTS:
            raise _Opaque
        if cls in (tuple, list, set, frozenset):
            return cls, *map(frozen, value)
        if cls in (dict, Map):
            return cls, *map(frozen, value), *map(frozen, value.values())
        is_plain = all(each is object or each.__module__.startswith(SPEC_PREFIX) for each in cls.__mro__)
        if not is_plain or not hasattr(value, "__dict__") or any(hasattr(cls, name) for name in attributes):
            raise _Opaque
        return cls, frozen(vars(value))

    return tuple(next((frozen(space[name]) for space in spaces if name in space), None) for name in names)
