"""`zip`, `iter`, `next`, `reversed` and the `itertools` that read items one by one."""

from __future__ import annotations

import ast
import functools
import itertools
from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import TRUE, Term, integer, negate
from ruleproof.symbolic import operators, sequences
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.flow import ERROR, Gap
from ruleproof.symbolic.iteration import (
    AnyOrder,
    Stream,
    Visit,
    collect,
    first_match,
    is_spent,
    iterate,
    require_iterable,
    require_progress,
    snapshot,
)
from ruleproof.symbolic.laziness import read_in_advance, with_fixed_keys
from ruleproof.symbolic.library import prelude
from ruleproof.symbolic.library.registry import models, written_as
from ruleproof.symbolic.orders import MOST_SHUFFLED, any_one, in_order
from ruleproof.symbolic.subscripts import as_index
from ruleproof.symbolic.values import (
    ABSENT,
    UNORDERED,
    Model,
    Ref,
    Refusal,
    Seq,
    Span,
    Value,
    kind_of,
    kinds_of,
    lowered,
    serials,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


written_as(map, prelude.map_)
written_as(filter, prelude.filter_)
written_as(enumerate, prelude.enumerate_)
written_as(itertools.chain.from_iterable, prelude.chain_from_iterable)
for _name in ("chain", "filterfalse", "starmap", "compress", "takewhile", "dropwhile", "pairwise"):
    written_as(getattr(itertools, _name), getattr(prelude, _name))
for _name in ("accumulate", "islice", "zip_longest"):
    written_as(getattr(itertools, _name), getattr(prelude, _name))


def stream_over(ev: Evaluator, items: Value) -> Stream:
    return Stream(lambda visit, promise: iterate(ev, items, visit, promise))


def _counter(ev: Evaluator) -> Ref:
    ref = Ref(int)
    ev.write(ref, 0)
    return ref


def _read_ahead(ev: Evaluator, source: Value) -> Seq:
    """All of a stream that Python would read only bit by bit, provided that nobody can tell."""
    saved, mark = (ev.watermark, ev.handler), len(ev.events)
    ev.watermark, ev.handler = next(serials), None
    try:
        return sequences.compact(in_order(ev, collect(ev, source)))
    finally:
        ev.watermark, ev.handler = saved
        gap = Gap("an iterator that may raise is not modelled here; make it a tuple first", ev.place)
        ev.events[mark:] = [(when, gap if event is ERROR else event) for when, event in ev.events[mark:]]
        if isinstance(source, Stream):
            source.uses[:] = [(path, False) for path, _ in source.uses]


def _reader(ev: Evaluator, source: Value) -> Callable[[Term], tuple[Term, Value]]:
    """From a position to whether there is an item, and which."""
    if isinstance(source, Stream) and source.at is not None and not is_spent(ev, source):
        source.uses.append((ev.path, False))
        endless = source.at
        return lambda at: (TRUE, endless(at))
    if isinstance(source, range | Span):
        span = sequences.span_of(source)
        return lambda at: (logic.less(at, sequences.span_length(span)), sequences.span_item(span, at))
    items, require_unchanged = read_in_advance(ev, lambda: _read_ahead(ev, source))

    def read(at: Term) -> tuple[Term, Value]:
        now = ev.load(source) if isinstance(source, Ref) and source.kind is list else None
        if now is None or not now.ordered:
            require_unchanged()
            now = items
        return logic.less(at, sequences.length_of(now)), sequences.item_at(now, at) if now.items else None

    return read


@models(zip)
def _zip(ev: Evaluator, *columns: Value, strict: Value = False) -> Value:
    for column in columns:
        require_iterable(ev, column)
    is_strict = ev.truth(strict)

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        readers, count, done = [_reader(ev, column) for column in columns[1:]], _counter(ev), object()

        def row(first: Value) -> None:
            at = term_of(ev.load(count))
            cells = [read(at) for read in readers]
            is_short = negate(logic.all_of(present for present, _ in cells))
            ev.fail_if(logic.both(is_strict, is_short), ValueError)
            ev.leave_if(is_short, done)
            ev.write(count, lowered(logic.add(at, sequences.ONE)))
            visit(tuple_of(first, *(item for _, item in cells)))

        def rows() -> None:
            iterate(ev, columns[0], row)
            is_left = logic.any_of(read(term_of(ev.load(count)))[0] for read in readers)
            ev.fail_if(logic.both(is_strict, is_left), ValueError)

        ev.block(done, rows)

    return with_fixed_keys(ev, Stream(produce), columns) if columns else stream_over(ev, ())


@models(iter)
def _iter(ev: Evaluator, source: Value, /) -> Value:
    def on_one(value: Value) -> Value:
        require_iterable(ev, value)
        if isinstance(value, Stream) or own_method(kind_of(value), "__iter__"):
            return value if isinstance(value, Stream) else stream_over(ev, value)
        position = _counter(ev)
        reader = functools.cache(lambda: _reader(ev, value))

        def produce(visit: Visit, promise: AnyOrder | None) -> None:
            if term_of(ev.load(position)) is sequences.ZERO and kind_of(value) is not list:
                iterate(ev, value, visit, promise)
            else:
                _repeat(ev, lambda _, done: visit(_take(ev, stream, lambda: ev.leave(done))))

        def read(at: Term) -> tuple[Term, Value]:
            items = snapshot(ev, value) if issubclass(kind_of(value), Set | Mapping) else None
            if items is None or items.ordered or len(items.items) <= MOST_SHUFFLED:
                return reader()(at)
            if at is not sequences.ZERO:
                raise Refusal(UNORDERED)
            return logic.any_of(items.guards), any_one(ev, items)

        stream = Stream(produce, reader=read, position=position)
        return with_fixed_keys(ev, stream, [value])

    return ev.each(source, on_one)


def _take(ev: Evaluator, stream: Stream, otherwise: Callable[[], Value]) -> Value:
    assert stream.position is not None and stream.reader is not None
    position, at = stream.position, term_of(ev.load(stream.position))
    present, item = stream.reader(at)

    def advance() -> Value:
        ev.write(position, lowered(logic.add(at, sequences.ONE)))
        return item

    return ev.branch(present, advance, otherwise)


@models(next)
def _next(ev: Evaluator, source: Value, default: Value = ABSENT, /) -> Value:
    def at_the_end() -> Value:
        if default is ABSENT and ev.generators and ev.handler is not None:
            raise Refusal("StopIteration inside a generator is not modelled; give next a default")
        return ev.fail(StopIteration) if default is ABSENT else default

    def on_one(stream: Value) -> Value:
        if not isinstance(stream, Stream):
            if hasattr(kind_of(stream), "__next__"):
                raise Refusal(
                    "an iterator that is shared between calls, or has its own __next__, is not modelled"
                )
            ev.fail(TypeError)
        if stream.position is not None and not stream.uses:
            return _take(ev, stream, at_the_end)
        return first_match(ev, stream, lambda _: TRUE, lambda item: item, at_the_end)

    return ev.each(source, on_one)


@models(reversed)
def _reversed(ev: Evaluator, source: Value, /) -> Value:
    def on_one(value: Value) -> Value:
        kind = kind_of(value)
        if kind is range:
            span = sequences.span_of(value)
            last = sequences.span_item(span, logic.subtract(sequences.span_length(span), sequences.ONE))
            return stream_over(
                ev, Span(term_of(last), logic.subtract(span.start, integer(span.step)), -span.step)
            )
        if issubclass(kind, set | frozenset | int | None) or isinstance(value, Stream):
            ev.fail(TypeError)
        if own_method(kind, "__reversed__") or getattr(kind, "__reversed__", True) is None:
            raise Refusal(f"reversing a {kind.__name__} is not modelled")
        items, require_unchanged = read_in_advance(ev, lambda: snapshot(ev, value))

        def checked(visit: Visit, item: Value) -> None:
            visit(item)
            require_unchanged()

        def produce(visit: Visit, promise: AnyOrder | None) -> None:
            require_unchanged()
            iterate(ev, sequences.reversed_sequence(items), lambda item: checked(visit, item), promise)

        return Stream(produce)

    return ev.each(source, on_one)


@models(itertools.groupby)
def _groupby(ev: Evaluator, iterable: Value, key: Value = None) -> Value:
    rows = ev.call(prelude.with_keys, [iterable, key])

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        items, require_unchanged = read_in_advance(ev, lambda: _read_ahead(ev, rows))
        groups = ev.call(prelude.groups, [items, Model(lambda _: require_unchanged())])
        iterate(ev, groups, visit)

    return Stream(produce)


def _repeat(ev: Evaluator, one_round: Callable[[int, object], object]) -> None:
    done = object()

    def rounds() -> None:
        uncertain = 0
        for index in itertools.count():
            before = ev.path
            require_progress(ev, index, uncertain)
            one_round(index, done)
            uncertain += ev.path is not before

    ev.block(done, rounds)


def _endless(ev: Evaluator, at: Callable[[Term], Value]) -> Stream:
    return Stream(lambda visit, _: _repeat(ev, lambda index, _: visit(at(integer(index)))), at=at)


@models(itertools.count)
def _count(ev: Evaluator, start: Value = 0, step: Value = 1) -> Value:
    if kinds_of([start, step]) != {int}:
        raise Refusal("count is modelled for integers")
    return _endless(ev, lambda at: lowered(logic.add(term_of(start), logic.multiply(at, term_of(step)))))


@models(itertools.repeat)
def _repeat_item(ev: Evaluator, item: Value, /, times: Value = ABSENT) -> Value:
    if times is ABSENT:
        return _endless(ev, lambda _: item)
    return stream_over(ev, operators.binary(ev, ast.Mult, tuple_of(item), lowered(as_index(ev, times))))


@models(itertools.cycle)
def _cycle(ev: Evaluator, source: Value, /) -> Value:
    if isinstance(source, Ref | Stream):
        raise Refusal("cycle is modelled for a tuple or a range")
    items = _read_ahead(ev, source)
    length = sequences.length_of(items)
    ev.refuse_if(logic.equal(length, sequences.ZERO), "cycle of nothing is not modelled")
    return _endless(ev, lambda at: sequences.item_at(items, logic.modulo(at, length)))
