"""`bisect`. It probes the places that CPython does, so it is exact on a list that is not sorted too."""

from __future__ import annotations

import bisect
from collections import deque
from functools import partial
from typing import Annotated

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer, negate
from ruleproof.symbolic.operations.iteration import merged_collections
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import Size, only
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ONE, UNORDERED, ZERO, Refusal, Value, lowered, serials, term_of
from ruleproof.symbolic.stdlib.heaps import is_less
from ruleproof.symbolic.values.sequences import items_of

Sorted = Annotated[Value, only(list, tuple, deque)]
End = Annotated[Value, only(int, type(None))]


def window(ev: Evaluator, size: Term, lo: Value, hi: Value) -> tuple[Term, Term]:
    """The first place to look at, and the end."""
    end = term_of(
        ev.flow.each(hi, lambda each: lowered(size if each is None else logic.as_int(term_of(each))))
    )
    is_outside = logic.either(logic.less(end, ZERO), logic.less(size, end))
    ev.flow.refuse_if(is_outside, "bisect is modelled for a `hi` within the sequence")
    ev.flow.fail_if(logic.less(term_of(lo), ZERO), ValueError)
    return term_of(lo), end


def key_of(ev: Evaluator, key: Value, item: Value) -> Value:
    with ev.heap.freezing(next(serials), "a key that changes something is not modelled here"):
        return ev.flow.each(key, lambda each: item if each is None else ev.call(each, [item]))


def _search(
    is_right: bool, ev: Evaluator, a: Sorted, x: Value, lo: Size = 0, hi: End = None, *, key: Value = None
) -> Value:
    def among(option: Value) -> Value:
        if not (items := items_of(ev, option)).ordered:
            raise Refusal(UNORDERED)
        row = items.compact()

        def between(low: Term, high: Term, most: int) -> Value:
            """There are at most so many items between the two."""

            def halve() -> Value:
                middle = logic.floor_divide(logic.add(low, high), integer(2))
                rank = key_of(ev, key, row.at(logic.clamp(middle, 0, len(row.items) - 1)))
                return ev.flow.branch(
                    is_less(ev, x, rank) if is_right else negate(is_less(ev, rank, x)),
                    partial(between, low, middle, most // 2),
                    partial(between, logic.add(middle, ONE), high, (most - 1) // 2),
                )

            return ev.flow.branch(logic.less(low, high) if most else FALSE, halve, partial(lowered, low))

        return between(*window(ev, row.size, lo, hi), len(row.items))

    return ev.flow.each(merged_collections(ev, a), among)


def _insert(
    search: Value, ev: Evaluator, a: Sorted, x: Value, lo: Size = 0, hi: End = None, *, key: Value = None
) -> Value:
    place = ev.call(search, [a, key_of(ev, key, x), lo, hi], {"key": key})
    return ev.call(ev.attribute(a, "insert"), [place, x])


models(bisect.bisect_left)(partial(_search, False))
models(bisect.bisect_right)(partial(_search, True))
models(bisect.insort_left)(partial(_insert, bisect.bisect_left))
models(bisect.insort_right)(partial(_insert, bisect.bisect_right))
