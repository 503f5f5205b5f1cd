"""`heapq`, with the very moves of CPython, since a heap is a list that code can look at."""

from __future__ import annotations

import ast
import heapq
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.lookahead import without_effects
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import PathEnded
from ruleproof.symbolic.state.values import Ref, Value, lowered, require_ref, serials
from ruleproof.symbolic.stdlib import prelude_collections as prelude
from ruleproof.symbolic.values.sequences import Seq, in_order

List = Annotated[Value, only(list)]


def is_less(ev: Evaluator, a: Value, b: Value) -> Term:
    """`a < b`, for a function that does not expect a class's own `__lt__` to change anything."""
    with ev.heap.freezing(next(serials), "a comparison that changes something is not modelled here"):
        return ev.truth(compare(ev, ast.Lt, a, b))


class _Heap:
    """A list whose length is known on this path, so that every place in it is a plain number."""

    def __init__(self, ev: Evaluator, ref: Ref) -> None:
        self.ev, self.ref = ev, ref

    @property
    def items(self) -> tuple[Value, ...]:
        return Seq.of(self.ev, self.ref).items

    def hold(self, *items: Value) -> None:
        self.ev.heap.write(self.ref, Seq.fixed(list, items))

    def _swap(self, first: int, second: int) -> None:
        items = list(self.items)
        items[first], items[second] = items[second], items[first]
        self.hold(*items)

    def rise(self, place: int, top: int = 0) -> None:
        def go_up() -> None:
            self._swap(place, parent)
            self.rise(parent, top)

        if place > top:
            parent = (place - 1) // 2
            self.ev.flow.branch(is_less(self.ev, self.items[place], self.items[parent]), go_up)

    def sink(self, place: int, top: int) -> None:
        """The item goes all the way down, past the smaller child each time, and then rises to its place."""

        def go_down(child: int) -> None:
            self._swap(place, child)
            self.sink(child, top)

        left, right, items = 2 * place + 1, 2 * place + 2, self.items
        if right < len(items):
            is_left = is_less(self.ev, items[left], items[right])
            self.ev.flow.branch(is_left, partial(go_down, left), partial(go_down, right))
        elif left < len(items):
            go_down(left)
        else:
            self.rise(place, top)

    def replace(self, item: Value) -> Value:
        if not self.items:
            self.ev.flow.fail(IndexError)
        smallest, *rest = self.items
        self.hold(item, *rest)
        self.sink(0, 0)
        return smallest


def _at_each_length(ev: Evaluator, heap: Value, action: Callable[[_Heap], Value]) -> Value:
    def of_one(option: Value) -> Value:
        held, content = _Heap(ev, require_ref(option)), in_order(ev, Seq.of(ev, option)).compact()

        def with_length(length: int) -> Value:
            if not 0 <= length <= len(content.items):
                raise PathEnded
            held.hold(*content.items[:length])
            return action(held)

        return for_each_value(ev, lowered(content.size), with_length)

    return ev.flow.each(heap, of_one)


@models(heapq.heappush)
def _push(ev: Evaluator, heap: List, item: Value, /) -> Value:
    def push(held: _Heap) -> None:
        held.hold(*held.items, item)
        held.rise(len(held.items) - 1)

    return _at_each_length(ev, heap, push)


@models(heapq.heappop)
def _pop(ev: Evaluator, heap: List, /) -> Value:
    def pop(held: _Heap) -> Value:
        if not held.items:
            ev.flow.fail(IndexError)
        *rest, last = held.items
        held.hold(*rest)
        return held.replace(last) if rest else last

    return _at_each_length(ev, heap, pop)


@models(heapq.heapreplace)
def _replace(ev: Evaluator, heap: List, item: Value, /) -> Value:
    return _at_each_length(ev, heap, lambda held: held.replace(item))


@models(heapq.heappushpop)
def _push_and_pop(ev: Evaluator, heap: List, item: Value, /) -> Value:
    def push_and_pop(held: _Heap) -> Value:
        if not held.items:
            return item
        return ev.flow.branch(is_less(ev, held.items[0], item), lambda: held.replace(item), lambda: item)

    return _at_each_length(ev, heap, push_and_pop)


@models(heapq.heapify)
def _heapify(ev: Evaluator, heap: List, /) -> Value:
    def heapify(held: _Heap) -> None:
        for place in reversed(range(len(held.items) // 2)):
            held.sink(place, place)

    return _at_each_length(ev, heap, heapify)


def _best(
    python: Callable[..., Any],
    ev: Evaluator,
    n: Annotated[Value, only(int)],
    iterable: Value,
    key: Value = None,
) -> Value:
    """It gives the start of the sorted items, but compares others, and may not read them at all."""
    with without_effects(ev, iterable):
        return ev.call(python, [n, iterable, key])


models(heapq.nsmallest)(partial(_best, prelude.smallest))
models(heapq.nlargest)(partial(_best, prelude.largest))
