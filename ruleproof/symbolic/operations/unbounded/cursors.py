"""Cursors: what a loop reads, as a sequence that is asked afresh in each round."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import generic_item, iterate
from ruleproof.symbolic.operations.lookahead import read_in_advance, without_effects
from ruleproof.symbolic.operations.unbounded.gathering import is_unbounded, only_form, sequence_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, options_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Ref, Refusal, Value, term_of
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import Seq, in_order
from ruleproof.symbolic.values.streams import AnyOrder, Cursor, Indexed, Stream, Visit
from ruleproof.symbolic.values.unbounded.arrays import Array


def may_be_long(ev: Evaluator, source: Value) -> bool:
    """Whether it may have any number of items. An iterator does not tell until it is read."""
    return any(isinstance(each, Stream) or generic_item(ev, each) for each in options_of(source))


def cursor_of(ev: Evaluator, source: Value) -> Cursor:
    """This uses an iterator up."""
    source = ev.flow.each(source, lambda option: option)
    if isinstance(source, range | Range):
        return lambda: Range.lift(source)
    if isinstance(source, Ref) and source.cls is list:
        return lambda: _ordered(form_of(ev, source))
    if isinstance(source, Stream) and source.cursor is not None and not source.is_spent(ev):
        source.uses.append((ev.flow.path, False))
        return source.cursor()

    def read() -> Seq | Array:
        value = only_form(ev, source)
        if not isinstance(value, Union) and isinstance(form := form_of(ev, value).backing(), Array):
            return form
        with without_effects(ev, source):
            return in_order(ev, items) if isinstance(items := sequence_of(ev, source), Seq) else items

    items, require_unchanged = read_in_advance(ev, read)

    def as_it_was() -> Indexed:
        require_unchanged()
        return items

    return as_it_was


def _ordered(form: object) -> Seq | Array:
    if isinstance(form, Array) or (isinstance(form, Seq) and form.ordered):
        return form
    raise Refusal("a list in the order of a set is not modelled here; use sorted(…)")


def item_of(ev: Evaluator, items: Indexed, index: Term) -> Value:
    """The item at an index that the path has shown to be within the sequence."""
    if (isinstance(items, Seq) and not items.items) or (item := items.at(index)) is ABSENT:
        raise Refusal("this sequence has no items")
    return item


class Computed:
    """A sequence that is known by its size and a function, whose items may be objects that change."""

    def __init__(self, size: Term, at: Callable[[Term], Value]) -> None:
        self.size, self.at = size, at


def stream_of(ev: Evaluator, make: Callable[[], Cursor]) -> Stream:
    """An iterator over what a cursor gives. The cursor is made when the iterator is first read."""

    def produce(visit: Visit, promise: AnyOrder | None) -> None:
        cursor, done = make(), object()
        indexes = Range(ZERO, cursor().size, ONE)
        if promise is not None and promise.may_generalize and generic_item(ev, indexes):
            return iterate(ev, indexes, lambda at: visit(item_of(ev, cursor(), term_of(at))), promise)

        def step(index: int) -> None:
            ev.flow.leave_if(logic.at_most(cursor().size, integer(index)), done)
            visit(item_of(ev, cursor(), integer(index)))

        return ev.limiter.repeat(done, step)

    return Stream(produce, cursor=make)


def one_by_one(ev: Evaluator, source: Value) -> Value:
    """The iterable of a loop that is unrolled. A set or a mapping of any size needs a cursor for that."""
    if is_unbounded(ev, source) and not any(issubclass(cls, Sequence) for cls in classes_of([source])):
        return stream_of(ev, partial(cursor_of, ev, source))
    return source
