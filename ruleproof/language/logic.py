"""Implication, free choice, and the measure of a recursion."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

MEASURE = "__ruleproof_measure__"
PICKER: ContextVar[Callable[[Iterable[Any]], Iterable[Any]] | None] = ContextVar("picker", default=None)
"""While an engine tries other picks than the first, this function narrows the values to its pick."""
PICKED_AT_IMPORT: dict[str, tuple[str, int]] = {}
"""The modules whose top level took the first pick of a `choose`, each with the file and line of one such."""


def implies(premise: object, conclusion: object) -> bool:
    """Logical implication.

    Python evaluates both arguments before the call. Where the premise guards the conclusion,
    pass `lambda: conclusion`, which runs only if the premise is true.
    """
    if not premise:
        return True
    return bool(conclusion() if callable(conclusion) else conclusion)


def choose(values: Iterable[T]) -> T:
    """VDM's `let … be st`: any one of the values. A claim must hold for every pick."""
    if (picker := PICKER.get()) is None:
        for frame in sys._current_frames().values():  # An import may be waiting for this thread.
            _note_imports(frame)
    for value in values if picker is None else picker(values):
        return value
    raise ValueError("choose: there is nothing to choose from")


def _note_imports(frame: FrameType | None) -> None:
    while frame is not None:
        if frame.f_code.co_name == "<module>":
            place = frame.f_code.co_filename, frame.f_lineno
            PICKED_AT_IMPORT.setdefault(frame.f_globals.get("__name__", ""), place)
        frame = frame.f_back


def measure(size: Callable[..., object]) -> Callable[[F], F]:
    """On a recursive function: a natural number, of its parameters, that falls with every call.

    A tuple of natural numbers falls in the order of a dictionary.
    """

    def annotate(function: F) -> F:
        setattr(function, MEASURE, size)
        return function

    return annotate
