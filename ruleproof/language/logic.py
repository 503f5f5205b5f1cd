"""Implication, free choice, and the measure of a recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

MEASURE = "__ruleproof_measure__"
PICKER: ContextVar[Callable[[Iterable[Any]], Iterable[Any]] | None] = ContextVar("picker", default=None)
"""While an engine tries other picks than the first, this function narrows the values to its pick."""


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
    picker = PICKER.get()
    for value in values if picker is None else picker(values):
        return value
    raise ValueError("choose: there is nothing to choose from")


def measure(size: Callable[..., object]) -> Callable[[F], F]:
    """On a recursive function: a natural number, of its parameters, that falls with every call.

    A tuple of natural numbers falls in the order of a dictionary.
    """

    def annotate(function: F) -> F:
        setattr(function, MEASURE, size)
        return function

    return annotate
