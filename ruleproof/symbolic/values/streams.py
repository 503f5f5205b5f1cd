"""Generators and iterators, inside out: a stream calls its consumer once for each item, under its condition.

A generator is then simply code that runs when it is consumed, interleaved with its consumer as in CPython.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from types import AsyncGeneratorType, GeneratorType
from typing import Protocol

from ruleproof.logic import Term
from ruleproof.logic.binders.ranges import Binder
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.paths import Path
from ruleproof.symbolic.state.values import Ref, Refusal, Value, class_of, serials

Visit = Callable[[Value], object]
STOPS = (StopIteration, StopAsyncIteration)
_STOPPED = "StopIteration inside a generator is not modelled; return, or give next a default"
"""A generator turns it into a RuntimeError, and `map` or `filter` takes it for the end of the items."""


class AnyOrder:
    """A consumer's promise that the order of the items does not matter to it."""

    def __init__(self, *, may_generalize: bool = False) -> None:
        self.is_used = False
        self.since = next(serials)
        self.may_generalize = may_generalize
        """Whether one generic item may be visited in place of any number of them."""
        self.binders: list[Binder] = []
        """What the item that is being visited ranges over, outermost first."""


class Indexed(Protocol):
    @property
    def size(self) -> Term: ...
    def at(self, index: Term, /) -> Value: ...


Cursor = Callable[[], Indexed]
"""It gives what a loop reads, as that is now."""


@dataclass(eq=False)
class Stream(Kind):
    """A generator or an iterator. It can be consumed once on each path."""

    produce: Callable[[Visit, AnyOrder | None], object]
    at: Callable[[Term], Value] | None = None
    """For an endless stream that can be read out of turn: the item at a position."""
    origin: tuple[Value, Callable[[Value, Visit, AnyOrder | None], None]] | None = None
    """For a generator expression: its first iterable, and how to run it over another."""
    reader: Callable[[Term], tuple[Term, Value]] | None = None
    """For `iter(source)`: whether there is an item at a position, and which."""
    position: Ref | None = None
    """For `iter(source)`: how many items `next` has taken, or -1 once it has found no more."""
    cursor: Callable[[], Cursor] | None = None
    """For an iterator over data of any size that can be read out of turn: it starts to read."""
    host: Callable[[Visit, AnyOrder | None], object] | None = None
    """For a generator function: as `produce`, but what the consumer raises is thrown in at the `yield`."""
    uses: list[tuple[Path, bool]] = field(default_factory=list)
    """The paths on which it was consumed, and whether to its end."""
    serial: int = field(default_factory=serials.__next__)
    cls = GeneratorType
    is_opaque = True

    def is_spent(self, ev: Evaluator) -> bool:
        if self.serial < ev.assumptions.oldest_stream:
            raise Refusal("an earlier round of the loop may have read this iterator")
        now = ev.flow.path
        for path, to_the_end in self.uses:
            if to_the_end and not ev.heap.frozen_before and path.common(now) is path:
                return True
            if now.facts.truth(path.since(path.common(now))) is not False:
                raise Refusal("an iterator is used again after part of it was read; make it a tuple first")
        return False

    def consume(self, ev: Evaluator, visit: Visit, promise: AnyOrder | None) -> None:
        if self.is_spent(ev):
            return
        entry, mark, use = ev.flow.path, len(ev.flow.escapes), len(self.uses)
        self.uses.append((entry, False))
        with ev.flow.refusing(STOPS, _STOPPED):
            self.produce(visit, promise)
        # Inside a traversal of a set, CPython may have stopped before it came here.
        is_certain = self.serial >= ev.heap.frozen_before and (promise is None or not promise.is_used)
        self.uses[use] = (entry, is_certain and len(ev.flow.escapes) == mark)


@dataclass(eq=False)
class AsyncStream(Kind):
    """An asynchronous generator, which only `async for` reads."""

    stream: Stream
    cls = AsyncGeneratorType
    is_opaque = True


def items_awaited(ev: Evaluator, source: Value) -> Value:
    """What `async for` reads, as an iterable. A class's own `__aiter__` must be such a generator."""

    def of_one(option: Value) -> Value:
        method = own_method(class_of(option), "__aiter__")
        made = ev.call(method, [option]) if method else option
        if not isinstance(made, AsyncStream):
            raise Refusal("`async for` is modelled for an asynchronous generator")
        return made.stream

    return ev.flow.each(source, of_one)
