"""Keeps one large input from using up a test's time or memory.

Each call is traced, and costs the lines that it runs. Once an input has cost too much, no input is tried that
is as large in every respect. Inputs must therefore grow gradually, since one line, such as `[0] * n`, cannot
be interrupted. The processor's time is read only to notice such a line, and to give up a call that goes on.
"""

from __future__ import annotations

import math
import statistics
import sys
import time
from collections.abc import Callable, Hashable, Mapping
from enum import Enum, auto
from types import FrameType
from typing import Any, TypeVar

from ruleproof.budget import Deadline
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.project.references import is_installed
from ruleproof.runtime.literals import brief, speaks_vdm

T = TypeVar("T")
Sizes = dict[tuple[Hashable, str], float]
"""For each argument, how many items it has and how far its numbers reach, where that is more than `SMALL`."""

SMALL = 8
_UNTRACED = ("ruleproof.", "icontract.", "hypothesis.", "z3.", "importlib.", "_frozen_importlib")
_ENOUGH_LINES = 300_000
_LINES_PER_SECOND = 10_000_000
_MOST_SECONDS_PER_LINE = 5e-6
_SHALLOW = 1000
"""A recursion that exhausts the stack on an input of at most this size is taken never to end."""


class _Owner(Enum):
    SPEC = auto()
    LIBRARY = auto()
    TOOLKIT = auto()


_owners: dict[str, _Owner] = {}
"""For each file that has run."""


def _owner_of(module: str) -> _Owner:
    return (
        _Owner.TOOLKIT
        if module.startswith(_UNTRACED)
        else _Owner.LIBRARY
        if is_installed(module)
        else _Owner.SPEC
    )


class TooCostly(BaseException):
    """The call was given up or not made. This is no `Exception`, so that a spec does not swallow it."""


def sizes_of(arguments: Mapping[Any, object]) -> Sizes:
    found: Sizes = {}
    for name, argument in arguments.items():
        parts, items, high, low = [argument], 0, 0.0, 0.0
        for part in parts:
            if isinstance(part, int | float):
                high, low = max(high, part), min(low, part)
            elif isinstance(part, str | bytes | tuple | list | set | frozenset | Mapping):
                items = max(items, len(part))
                parts += () if isinstance(part, str | bytes) else part
                parts += part.values() if isinstance(part, Mapping) else ()
            elif is_record(type(part)):
                parts += (getattr(part, field, None) for field in record_type(type(part)).fields)
        items = max(items, sum(is_record(type(each)) for each in parts if type(each) is not int))
        measures = {"items": items, "above": high, "below": -low}
        found |= {(name, measure): size for measure, size in measures.items() if size > SMALL}
    return found


class Guard:
    def __init__(self, deadline: Deadline, most_lines: float = math.inf) -> None:
        """A call that runs more than `most_lines` is given up."""
        self._most_lines = most_lines
        self._deadline, self._seconds = deadline, max(1.0, deadline.seconds / 100)
        self._ceilings: list[Sizes] = []
        self._costs_when_small: list[int] = []
        self._enough, self._dearest = _ENOUGH_LINES, 0
        self.text_of: Callable[[Any], str] = brief
        self.spent = 0
        self.costly_calls = 0
        self.endless: list[str] = []
        """The calls that were given up, although nothing showed that the cost grows with the input."""

    def run(self, action: Callable[[], T], sizes: Sizes, shown: Mapping[str, object] | None = None) -> T:
        """Raises `TooCostly`, `OutOfTime`, and what the action raises. The action may be run twice.

        `shown` has the arguments, if the action is a call that must end.
        """
        if any(all(sizes.get(key, 0) >= size for key, size in each.items()) for each in self._ceilings):
            raise TooCostly
        try:
            result, lines, seconds = self._traced(action)
            if _is_mostly_native(lines, seconds):  # It may only have filled a cache.
                seconds = self._traced(action)[2]
        except TooCostly:
            if shown is not None and not (sizes and self._dearest > _ENOUGH_LINES // 10):
                self.endless.append(", ".join(f"{name}={self.text_of(each)}" for name, each in shown.items()))
            else:
                self._set_ceiling(sizes)
            raise
        except Exception as error:
            if not _needs_more_room(error, sizes):
                raise
            self._set_ceiling(sizes)
            raise TooCostly from None
        cost = int(seconds * _LINES_PER_SECOND) if _is_mostly_native(lines, seconds) else lines
        self.spent += cost - lines
        self._dearest = max(self._dearest, cost)
        if cost >= self._enough:
            self.costly_calls += 1
            self._set_ceiling(sizes)
        if not sizes and shown and len(self._costs_when_small) < SMALL:
            self._costs_when_small.append(cost)
            self._enough = max(_ENOUGH_LINES, 20 * statistics.median_low(self._costs_when_small))
        return result

    def briefly(self, action: Callable[[], T], most_lines: float) -> T:
        """As `run`, for a call that is given up early. That tells nothing about other inputs."""
        try:
            result, lines, seconds = self._traced(action, most_lines)
        except Exception as error:
            if _needs_more_room(error, {}) or isinstance(error, RecursionError):
                raise TooCostly from None
            raise
        if _is_mostly_native(lines, seconds) and _is_mostly_native(*self._traced(action, most_lines)[1:]):
            self.spent += _ENOUGH_LINES
            raise TooCostly
        return result

    def _set_ceiling(self, sizes: Sizes) -> None:
        if sizes:
            self._ceilings.append({key: size - size // 10 for key, size in sizes.items()})

    def _traced(self, action: Callable[[], T], most_lines: float = math.inf) -> tuple[T, int, float]:
        """A call inside the toolkit counts as one line. Only the spec's own code is ever interrupted."""
        lines, next_look, started = 0, 0, time.thread_time()

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal lines, next_look
            lines += 1
            if lines > next_look:
                next_look = lines + 1000
                self._deadline.check()
                is_far_beyond = lines > min(
                    self._most_lines, most_lines, 4 * self._enough if self._ceilings else math.inf
                )
                if is_far_beyond or time.thread_time() - started > self._seconds:
                    raise TooCostly
            return on_line

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal lines
            lines += 1
            if (owner := _owners.get(file := frame.f_code.co_filename)) is None:
                owner = _owners[file] = _owner_of(str(frame.f_globals.get("__name__")))
            if owner is _Owner.LIBRARY:  # What it does for the toolkit must not break off halfway.
                return on_line if frame.f_back is not None and frame.f_back.f_trace is on_line else None
            return on_line if owner is _Owner.SPEC else None

        tracer = sys.gettrace()
        sys.settrace(on_call)
        try:
            return action(), lines, time.thread_time() - started
        finally:
            sys.settrace(tracer)
            self.spent += lines


def _is_mostly_native(lines: int, seconds: float) -> bool:
    return seconds > _ENOUGH_LINES / _LINES_PER_SECOND + lines * _MOST_SECONDS_PER_LINE


def _needs_more_room(error: BaseException | None, sizes: Sizes) -> bool:
    """Every verdict takes enough memory and stack for granted, so a lack of them refutes nothing."""
    if isinstance(error, OverflowError) and str(error).endswith("C ssize_t"):  # No memory is that large.
        return True
    if isinstance(error, RecursionError):
        return speaks_vdm() or max(sizes.values(), default=0) > _SHALLOW
    return error is not None and (
        isinstance(error, MemoryError) or _needs_more_room(error.__context__, sizes)
    )
