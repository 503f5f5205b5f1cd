"""The `itertools` that make tuples: `product`, `combinations` and `permutations`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.cases import for_each_value
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.operations.iteration import collect
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value, lowered
from ruleproof.symbolic.stdlib.iterators import stream_over
from ruleproof.symbolic.values.sequences import Seq, in_order, tuple_of
from ruleproof.symbolic.values.streams import Stream

_MOST_TUPLES = 100_000


def _tuples(
    ev: Evaluator, rows: Iterable[Sequence[tuple[Term, Value]]], count: float, ordered: bool
) -> Stream:
    if count > _MOST_TUPLES:
        raise Refusal(f"more than {_MOST_TUPLES:,} combinations are not modelled")
    pairs = [(logic.all_of(guard for guard, _ in row), tuple_of(*(item for _, item in row))) for row in rows]
    return stream_over(ev, Seq.guarded(tuple, pairs, ordered))


@models(itertools.product)
def _product(ev: Evaluator, *sources: Value, repeat: Value = 1) -> Value:
    columns = [collect(ev, source) for source in sources]

    def repeated(times: int) -> Value:
        if times < 0:
            ev.flow.fail(ValueError)
        pools = [column.pairs for column in columns] * times
        return _tuples(
            ev, itertools.product(*pools), math.prod(map(len, pools)), all(c.ordered for c in columns)
        )

    return for_each_value(ev, lowered(as_index(ev, repeat)), repeated)


def _register_arrangement(arrange: Callable[..., Iterable[Sequence[tuple[Term, Value]]]]) -> None:
    @models(arrange)
    def model(ev: Evaluator, iterable: Value, r: Value = None) -> Value:
        items = collect(ev, iterable)
        if r is None and arrange is not itertools.permutations:
            ev.flow.fail(TypeError)
        # All the permutations of a set are the same whatever its order. Its combinations are not.
        items = items if arrange is itertools.permutations else in_order(ev, items)

        def of_size(size: int) -> Value:
            if size < 0:
                ev.flow.fail(ValueError)
            rows = list(itertools.islice(arrange(items.pairs, size), _MOST_TUPLES + 1))
            return _tuples(ev, rows, len(rows), items.ordered)

        return for_each_value(ev, lowered(items.size if r is None else as_index(ev, r)), of_size)


_register_arrangement(itertools.combinations)
_register_arrangement(itertools.combinations_with_replacement)
_register_arrangement(itertools.permutations)
