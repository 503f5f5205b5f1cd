"""The `itertools` that make tuples: `product`, `combinations` and `permutations`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import Count, OptionalCount
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value, lowered
from ruleproof.symbolic.stdlib.iterators import stream_over
from ruleproof.symbolic.values.sequences import Seq, in_order, tuple_of
from ruleproof.symbolic.values.streams import Stream

_MOST_TUPLES = 100_000
_Arrangement = Callable[..., Iterable[Sequence[tuple[Term, Value]]]]


def _tuples(
    ev: Evaluator, rows: Iterable[Sequence[tuple[Term, Value]]], count: float, ordered: bool
) -> Stream:
    if count > _MOST_TUPLES:
        raise Refusal(f"more than {_MOST_TUPLES:,} combinations are not modelled")
    pairs = [(logic.all_of(guard for guard, _ in row), tuple_of(*(item for _, item in row))) for row in rows]
    return stream_over(ev, Seq.guarded(tuple, pairs, ordered))


@models(itertools.product)
def _product(ev: Evaluator, *sources: Value, repeat: Count = 1) -> Value:
    def repeated(times: int) -> Value:
        if times < 0:
            ev.flow.fail(ValueError)
        columns = [collect(ev, source) for source in sources] if times else []
        pools = [column.pairs for column in columns] * times
        return _tuples(
            ev, itertools.product(*pools), math.prod(map(len, pools)), all(c.ordered for c in columns)
        )

    return for_each_value(ev, repeat, repeated)


def _arranged(ev: Evaluator, arrange: _Arrangement, items: Seq, count: Value) -> Value:
    def of_size(size: int) -> Value:
        if size < 0:
            ev.flow.fail(ValueError)
        rows = list(itertools.islice(arrange(items.pairs, size), _MOST_TUPLES + 1))
        return _tuples(ev, rows, len(rows), items.ordered)

    return for_each_value(ev, count, of_size)


def _combinations(arrange: _Arrangement, ev: Evaluator, iterable: Value, r: Count) -> Value:
    return _arranged(ev, arrange, in_order(ev, collect(ev, iterable)), r)


for _arrange in (itertools.combinations, itertools.combinations_with_replacement):
    models(_arrange)(partial(_combinations, _arrange))


@models(itertools.permutations)
def _permutations(ev: Evaluator, iterable: Value, r: OptionalCount = None) -> Value:
    items = collect(ev, iterable)  # Unlike its combinations, they are the same for every order of a set.
    count = ev.flow.each(r, lambda size: lowered(items.size) if size is None else size)
    return _arranged(ev, itertools.permutations, items, count)
