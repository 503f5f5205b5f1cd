"""`heapq` and `bisect` on a list of any length, by what is true of their results and not by their steps."""

from __future__ import annotations

import bisect
import heapq
from collections.abc import Callable
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import Domain, negate
from ruleproof.logic.binders import orders
from ruleproof.logic.binders.orders import Selection
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.lookahead import without_effects
from ruleproof.symbolic.operations.unbounded.gathering import Part, any_of_them
from ruleproof.symbolic.operations.unbounded.validity import learn
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Value, lowered, require_ref
from ruleproof.symbolic.stdlib import prelude_collections as prelude
from ruleproof.symbolic.stdlib.bisection import window
from ruleproof.symbolic.stdlib.heaps import is_less
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, overloads
from ruleproof.symbolic.stdlib.unbounded.reductions import require_total_order
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.arrays import Array, as_array, joined, read_as_array


def _single(ev: Evaluator, item: Value) -> Array:
    return as_array(ev, Seq.fixed(list, [item]))


def _learn(ev: Evaluator, fact: Callable[..., Any], *args: Value) -> None:
    learn(ev, lambda: ev.truth(ev.call(fact, args)))


def _rearrange(ev: Evaluator, heap: Value, old: Array | None, items: Array) -> None:
    """The list gets these items in some order. They are a heap if the old ones were, or if none are given."""
    if items.item is ABSENT:
        return ev.heap.write(require_ref(heap), items)
    require_total_order(ev, items)
    window, item = items.generic()
    part = Part(Selection((window,)), item)
    new = part.listed(list, orders.in_order(part.items, [any_of_them(ev)], part.hints))
    ev.heap.write(require_ref(heap), new := Array.made(list, items.size, new.cell))
    if old is None:
        return _learn(ev, prelude.is_heap_with_its_least_first, new)
    return _learn(ev, prelude.stays_a_heap, old, new)


def _on_a_heap(function: object) -> Callable[[Callable[..., Value]], None]:
    def register(run: Callable[..., Value]) -> None:
        @overloads(function)
        def model(ev: Evaluator, usual: Usual, heap: Value, /, *args: Value) -> Value:
            def of_one(option: Value) -> Value:
                form = form_of(ev, option)
                return run(ev, option, form, *args) if isinstance(form, Array) else usual(option, *args)

            return ev.flow.each(heap, of_one)

    return register


def _take_first(ev: Evaluator, heap: Value, old: Array, *added: Value) -> Value:
    ev.flow.fail_if(negate(old.truth(ev)), IndexError)
    first, rest = old.at_place(ev, ZERO), old.window(ONE, logic.subtract(old.size, ONE))
    _rearrange(ev, heap, old, joined(rest, _single(ev, *added)) if added else rest)
    return first


_on_a_heap(heapq.heappop)(_take_first)
_on_a_heap(heapq.heapreplace)(_take_first)
_on_a_heap(heapq.heapify)(lambda ev, heap, old: _rearrange(ev, heap, None, old))
_on_a_heap(heapq.heappush)(
    lambda ev, heap, old, item: _rearrange(ev, heap, old, joined(old, _single(ev, item)))
)


@_on_a_heap(heapq.heappushpop)
def _push_and_pop(ev: Evaluator, heap: Value, old: Array, item: Value) -> Value:
    is_kept = ev.flow.and_then(old.truth(ev), lambda: is_less(ev, old.at_place(ev, ZERO), item))
    return ev.flow.branch(is_kept, lambda: _take_first(ev, heap, old, item), lambda: item)


def _search(
    fact: Callable[..., Any],
    ev: Evaluator,
    usual: Usual,
    a: Value,
    x: Value,
    lo: Value = 0,
    hi: Value = None,
    *,
    key: Value = None,
) -> Value:
    if not isinstance(items := form_of(ev, a).backing(), Array) or items.item is ABSENT:
        return usual(a, x, lo, hi, key=key)
    low, high = window(ev, items.size, lo, hi)
    if key is not None:
        with without_effects(ev):  # CPython asks for only a few of the keys.
            items = read_as_array(ev, form_of(ev, ev.call(prelude.keys_of, [items, key])))
    require_total_order(ev, joined(items, _single(ev, x)))
    place = ev.choices.unknown("the place that bisect finds", Domain(low=0))
    ev.flow.assume(logic.both(logic.at_most(low, place), logic.at_most(place, logic.maximum(low, high))))
    _learn(ev, fact, items, x, lowered(low), lowered(high), place)
    return place


overloads(bisect.bisect_left, reads_iterables=True)(partial(_search, prelude.is_left_place))
overloads(bisect.bisect_right, reads_iterables=True)(partial(_search, prelude.is_right_place))
