"""For native code: `any`, `all` and `sum` over a long constant table stay loops.

The generator's body is evaluated once, for an item that is looked up by a free index.
"""

from __future__ import annotations

from collections.abc import Callable

from ruleproof import logic
from ruleproof.logic import FALSE, Domain, Op, Term, integer, postorder
from ruleproof.logic.rewrite import rolled, substitute
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import Value, is_number, serials, term_of
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.streams import Stream

_LONGEST_TABLE = 1 << 20


def _one_round(
    ev: Evaluator, stream: Value, reduce: Callable[[Stream], Value]
) -> tuple[Term, Term, Term] | None:
    """The index, the result of one round, and its failure. None where unrolling is better or needed."""
    if ev.outliner is None or ev.flow.handler is not None or not isinstance(stream, Stream) or stream.uses:
        return None
    largest, (table, over) = ev.limiter.limits.inlined, stream.origin or ((), None)
    if (
        over is None
        or not (type(table) is tuple or type(table) is range)
        or not max(1, largest // 10) < len(table) <= _LONGEST_TABLE
    ):
        return None
    index = logic.variable("index", Domain(0, len(table) - 1))
    only = Seq.fixed(tuple, [choose(index, table)])
    choices = len(ev.choices.variables)
    with ev.heap.freezing(next(serials)):
        end, events, _ = ev.flow.attempt(
            lambda: reduce(Stream(lambda visit, promise: over(only, visit, promise)))
        )
    if end is None or not is_number(end.value) or any(event is not ERROR for event in events):
        return None
    if len(ev.choices.variables) > choices:  # Each round would need choices of its own.
        ev.choices.forget(choices)
        return None
    result, failure = term_of(end.value), events.get(ERROR, FALSE)
    varying = {index}
    varying.update(term for term in postorder([result, failure]) if any(arg in varying for arg in term.args))
    if len(varying) * len(table) < 12 * largest:
        return None
    stream.uses.append((ev.flow.path, False))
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
    ev.flow.violate_if(logic.both(stops, substitute([failure], {index: at})[0]))
    return stops


def total(ev: Evaluator, stream: Value, reduce: Callable[[Stream], Value]) -> Term | None:
    if (found := _one_round(ev, stream, reduce)) is None:
        return None
    index, summand, failure = found
    if failure is not FALSE:
        ev.flow.violate_if(_first(index, failure)[0])
    return rolled(Op.SUM, index, logic.as_int(summand))
