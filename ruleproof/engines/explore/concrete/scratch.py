"""What a long search needs in order to run both in CPython and as compiled code.

Compiled code has no collector of garbage. A search frees what each move has made with `briefly`, and keeps
what it has learned in `cells` and in a `Numbering`, which hold no reference to anything that may be freed.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

from ruleproof.declarations.functions import Declaration
from ruleproof.runtime import monitor
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.state.values import Refusal

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class NotCompiled(Exception):
    """The message says what compiled code gave up on."""


def briefly(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Call a function that gives a number, and that changes nothing older than itself but `cells`."""
    return function(*arguments)


def cells(count: int) -> list[Any]:
    """A list of zeros, in which only numbers may be stored."""
    return [0] * count


def work() -> int:
    """The rounds of loops and the words of memory that compiled code has used. It is 0 in CPython."""
    return 0


def is_admitted(declaration: Declaration, state: object, arguments: tuple[object, ...]) -> bool:
    """Whether the preconditions of an operation hold. Compiled code must know the declaration beforehand."""
    known = dict(zip(declaration.signature.parameters, (state, *arguments), strict=True))
    return monitor.monitored(monitor.unmet_precondition, declaration, known) is None


class Numbering:
    """Gives values numbers from 1 on. When it has `room` of them it forgets them all, and counts on."""

    def __init__(self, room: int) -> None:
        self.room, self.numbers, self.counter = room, dict[object, int](), itertools.count(1)


def number_in(numbering: Numbering, value: object) -> int:
    """Two values get the same number only if nothing can tell them apart."""
    try:
        key = state_key(value)
    except Refusal:
        return next(numbering.counter)
    if key not in numbering.numbers:
        if len(numbering.numbers) >= numbering.room:
            numbering.numbers.clear()
        numbering.numbers[key] = next(numbering.counter)
    return numbering.numbers[key]
