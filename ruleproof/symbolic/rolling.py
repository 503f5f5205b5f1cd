"""For native code: `any`, `all` and `sum` over a long constant table stay loops.

The generator's body is evaluated once, for an item that is looked up by a free index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import FALSE, Domain, Op, Term, integer, postorder
from ruleproof.logic.rewrite import rolled, substitute
from ruleproof.symbolic.building import fixed
from ruleproof.symbolic.flow import ERROR
from ruleproof.symbolic.iteration import Stream
from ruleproof.symbolic.merging import choose
from ruleproof.symbolic.values import Value, is_number, serials, term_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_LONGEST_TABLE = 1 << 20


def _one_round(
    ev: Evaluator, stream: Value, reduce: Callable[[Stream], Value]
) -> tuple[Term, Term, Term] | None:
    """The index, what one round gives, and when it fails; or None where unrolling is better or needed."""
    if ev.outlines is None or ev.handler is not None or not isinstance(stream, Stream) or stream.uses:
        return None
    budget, (table, over) = ev.outlines.largest_inlined, stream.origin or ((), None)
    if (
        over is None
        or type(table) not in (tuple, range)
        or not max(1, budget // 10) < len(table) <= _LONGEST_TABLE
    ):
        return None
    index = logic.variable("index", Domain(0, len(table) - 1))
    only = fixed(tuple, [choose(index, table)])
    watermark, ev.watermark, choices = ev.watermark, next(serials), len(ev.choices)
    try:
        end, events = ev.attempt(lambda: reduce(Stream(lambda visit, promise: over(only, visit, promise))))
    finally:
        ev.watermark = watermark
    if end is None or not is_number(end.value) or any(event is not ERROR for event in events):
        return None
    if len(ev.choices) > choices:  # Each round makes its own.
        del ev.choices[choices:]
        return None
    result, failure = term_of(end.value), events.get(ERROR, FALSE)
    varying = {index}
    varying.update(term for term in postorder([result, failure]) if any(arg in varying for arg in term.args))
    if len(varying) * len(table) < 12 * budget:
        return None
    stream.uses.append((ev.path, False))
    return index, result, failure


def _first(index: Term, condition: Term) -> tuple[Term, Term]:
    """Whether the condition is ever true, and the first index at which it is."""
    first, last = rolled(Op.FIRST, index, condition), integer(index.domain.high)
    return logic.at_most(first, last), logic.minimum(first, last)


def some(ev: Evaluator, stream: Value, reduce: Callable[[Stream], Value]) -> Term | None:
    if (found := _one_round(ev, stream, reduce)) is None:
        return None
    index, hit, failure = found
    stops, at = _first(index, logic.either(hit, failure))
    ev.violate_if(logic.both(stops, substitute([failure], {index: at})[0]))
    return stops


def total(ev: Evaluator, stream: Value, reduce: Callable[[Stream], Value]) -> Term | None:
    if (found := _one_round(ev, stream, reduce)) is None:
        return None
    index, summand, failure = found
    if failure is not FALSE:
        ev.violate_if(_first(index, failure)[0])
    return rolled(Op.SUM, index, logic.as_int(summand))
