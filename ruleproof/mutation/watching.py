"""How close a run has come to showing a mutant.

A fault shows only if it is reached, if it then gives another value, and if that value spreads to a result. A
probe in the mutant's text tells the first two, at almost no cost. Tracing both versions tells the third.
"""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from enum import IntEnum
from types import FrameType
from typing import Any, NamedTuple

from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.language.games import Action

_DEEPEST = 8


class Progress(IntEnum):
    """A difference in a result counts as `SPREAD`, and one more for each call that it has come up through."""

    NONE = 0
    REACHED = 1
    INFECTED = 2
    SPREAD = 3


class Probe:
    """What `Mutant.watched` calls. Unless it compares, the code does just what the plain mutant does."""

    def __init__(self) -> None:
        self.progress, self.compares = Progress.NONE, False

    def reach(self) -> bool:
        self.progress = self.progress or Progress.REACHED
        return self.compares and self.progress < Progress.INFECTED

    def infect(self) -> None:
        self.progress = Progress.INFECTED

    def compare(self, new: Any, old: Callable[[], Any]) -> Any:
        try:
            if new != old():
                self.infect()
        except Exception:
            self.infect()
        return new


PROBE = Probe()


class Returned(NamedTuple):
    function: str
    depth: int
    value: Any


def _fingerprint(value: Any) -> int | None:
    """Equal values of two copies of a project have one hash, though their classes are not the same."""
    with contextlib.suppress(Exception):
        if isinstance(value, Action):
            return hash(value.arguments)
        cls: Any = type(value)
        if isinstance(value, Iterator) or callable(value) or cls.__hash__ is object.__hash__:
            return None
        if isinstance(value, set):
            return hash(frozenset(value))
        if isinstance(value, list | dict) or (
            type(value) is tuple and any(isinstance(each, Action) for each in value[:1])
        ):
            return hash(tuple(map(_fingerprint, value.items() if isinstance(value, dict) else value)))
        return hash(value)
    return None


def returned_in(action: Callable[[], object]) -> dict[tuple[str, int | None], Returned]:
    """What the spec's functions return or yield during the action, which may fail."""
    found: dict[tuple[str, int | None], Returned] = {}
    depth = 0

    def called(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal depth
        if not frame.f_globals.get("__name__", "").startswith(SPEC_PREFIX) or frame.f_code.co_name[0] == "<":
            return None
        depth, frame.f_trace_lines = depth + 1, False
        return ended

    def ended(frame: FrameType, event: str, value: object) -> Any:
        nonlocal depth
        if event == "return":
            depth, name = depth - 1, frame.f_code.co_qualname
            found[name, _fingerprint(value)] = Returned(name, depth, value)
        return ended

    sys.settrace(called)
    try:
        with contextlib.suppress(Exception):
            action()
    finally:
        sys.settrace(None)
    return found


class Spread(NamedTuple):
    progress: int
    function: str
    """The outermost function whose results differ."""
    old: list[Any]
    new: list[Any]
    """The results, and the items in them, that only the original has, and those that only the mutant has."""


def spread_between(old: Callable[[], object], new: Callable[[], object]) -> Spread | None:
    before, after = returned_in(old), returned_in(new)
    shared = {name for name, _ in before} & {name for name, _ in after}
    sides = [
        [each for key, each in own.items() if key not in other and each.function in shared]
        for own, other in ((before, after), (after, before))
    ]
    if not any(sides):
        return None
    outermost = min((each for side in sides for each in side), key=lambda each: each.depth)
    lost, gained = (
        {_fingerprint(item): item for each in side for item in _spilled(each.value)} for side in sides
    )
    return Spread(
        Progress.SPREAD + max(0, _DEEPEST - outermost.depth),
        outermost.function,
        [item for key, item in lost.items() if key not in gained],
        [item for key, item in gained.items() if key not in lost],
    )


def _spilled(value: Any) -> list[Any]:
    return [value, *value] if isinstance(value, tuple | list | set | frozenset) else [value]
