"""`zip`, `iter`, `next`, `reversed` and the `itertools` that read items one by one."""

from __future__ import annotations

import ast
import functools
import itertools
from collections.abc import Callable, Mapping, Set

from ruleproof import logic
from ruleproof.logic import TRUE, Term, integer, negate
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.operations import operators
from ruleproof.symbolic.operations.iteration import first_match, iterate
from ruleproof.symbolic.operations.lookahead import collect_early, read_in_advance, with_fixed_keys
from ruleproof.symbolic.operations.models import models, written_as
from ruleproof.symbolic.operations.parameters import Flag, Items, Size
from ruleproof.symbolic.state.classes import own_method, require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    UNORDERED,
    ZERO,
    Ref,
    Refusal,
    Value,
    class_of,
    lowered,
    term_of,
)
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.values import sequences
from ruleproof.symbolic.values.functions import Model
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import MOST_SHUFFLED, Seq, any_one, items_of, tuple_of
from ruleproof.symbolic.values.streams import AnyOrder, Stream, Visit

written_as(map, prelude.map_)
written_as(filter, prelude.filter_)
written_as(enumerate, prelude.enumerate_)
written_as(itertools.chain.from_iterable, prelude.chain_from_iterable)
for _name in ("chain", "filterfalse", "starmap", "compress", "takewhile", "dropwhile", "pairwise"):
    written_as(getattr(itertools, _name), getattr(prelude, _name))
written_as(itertools.accumulate, prelude.accumulate)
written_as(itertools.islice, prelude.islice)


def stream_over(ev: Evaluator, items: Value) -> Stream:
    return Stream(lambda visit, promise: iterate(ev, items, visit, promise))


def _counter(ev: Evaluator) -> Ref:
    ref = Ref(int)
    ev.heap.write(ref, 0)
    return ref


def _reader(ev: Evaluator, source: Value) -> Callable[[Term], tuple[Term, Value]]:
    """A function from a position to whether the source has an item there, and which."""
    if isinstance(source, Stream) and source.at is not None and not source.is_spent(ev):
        source.uses.append((ev.flow.path, False))
        endless = source.at
        return lambda at: (TRUE, endless(at))
    if isinstance(source, range | Range):
        numbers = Range.lift(source)
        return lambda at: (logic.less(at, numbers.size), numbers.at(at))
    items, require_unchanged = read_in_advance(ev, lambda: collect_early(ev, source))

    def read(at: Term) -> tuple[Term, Value]:
        now = Seq.of(ev, source) if isinstance(source, Ref) and source.cls is list else None
        if now is None or not now.ordered:
            require_unchanged()
            now = items
        return logic.less(at, now.size), now.at(at) if now.items else None

    return read


@models(zip)
def _zip(ev: Evaluator, *columns: Items, strict: Flag = False) -> Value:
    is_strict = ev.truth(strict)

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        readers, count, done = [_reader(ev, column) for column in columns[1:]], _counter(ev), object()

        def row(first: Value) -> None:
            at = term_of(ev.heap.load(count))
            cells = [read(at) for read in readers]
            is_short = negate(logic.all_of(present for present, _ in cells))
            ev.flow.fail_if(logic.both(is_strict, is_short), ValueError)
            ev.flow.leave_if(is_short, done)
            ev.heap.write(count, lowered(logic.add(at, ONE)))
            visit(tuple_of(first, *(item for _, item in cells)))

        def rows() -> None:
            iterate(ev, columns[0], row)
            is_left = logic.any_of(read(term_of(ev.heap.load(count)))[0] for read in readers)
            ev.flow.fail_if(logic.both(is_strict, is_left), ValueError)

        ev.flow.block(done, rows)

    return with_fixed_keys(ev, Stream(produce), columns) if columns else stream_over(ev, ())


@models(iter)
@per_option
def _iter(ev: Evaluator, value: Items, /) -> Value:
    if isinstance(value, Stream):
        return value
    position = _counter(ev)
    reader = functools.cache(lambda: _reader(ev, value))

    def produce(visit: Visit, promise: AnyOrder | None) -> None:
        if term_of(ev.heap.load(position)) is ZERO and class_of(value) is not list:
            iterate(ev, value, visit, promise)
        else:
            done = object()
            ev.limiter.repeat(done, lambda _: visit(_take(ev, stream, lambda: ev.flow.leave(done))))

    def read(at: Term) -> tuple[Term, Value]:
        items = items_of(ev, value) if issubclass(class_of(value), Set | Mapping) else None
        if items is None or items.ordered or len(items.items) <= MOST_SHUFFLED:
            return reader()(at)
        if at is not ZERO:
            raise Refusal(UNORDERED)
        return logic.any_of(items.guards), any_one(ev, items)

    stream = Stream(produce, reader=read, position=position)
    return with_fixed_keys(ev, stream, [value])


def _take(ev: Evaluator, stream: Stream, otherwise: Callable[[], Value]) -> Value:
    assert stream.position is not None and stream.reader is not None
    position, at = stream.position, term_of(ev.heap.load(stream.position))
    present, item = stream.reader(logic.maximum(at, ZERO))

    def advance() -> Value:
        ev.heap.write(position, lowered(logic.add(at, ONE)))
        return item

    def end() -> Value:
        ev.heap.write(position, -1)  # It stays at its end even if its list grows.
        return otherwise()

    return ev.flow.branch(logic.both(logic.at_most(ZERO, at), present), advance, end)


@models(next)
@per_option
def _next(ev: Evaluator, stream: Value, default: Value = ABSENT, /) -> Value:
    def at_the_end() -> Value:
        return ev.flow.fail(StopIteration) if default is ABSENT else default

    if not isinstance(stream, Stream):
        if hasattr(class_of(stream), "__next__"):
            raise Refusal(
                "an iterator that is shared between calls, or has its own __next__, is not modelled"
            )
        ev.flow.fail(TypeError)
    if stream.position is not None and not stream.uses:
        return _take(ev, stream, at_the_end)
    return first_match(ev, stream, lambda _: TRUE, lambda item: item, at_the_end)


@models(reversed)
@per_option
def _reversed(ev: Evaluator, value: Value, /) -> Value:
    cls = class_of(value)
    if isinstance(value, range | Range):
        numbers = Range.lift(value)
        last = numbers.at(logic.subtract(numbers.size, ONE))
        back = logic.scale(-1, numbers.step)
        return stream_over(ev, Range(term_of(last), logic.add(numbers.start, back), back))
    if issubclass(cls, set | frozenset | int | None) or isinstance(value, Stream):
        ev.flow.fail(TypeError)
    if own_method(cls, "__reversed__") or getattr(cls, "__reversed__", True) is None:
        raise Refusal(f"reversing a {cls.__name__} is not modelled")
    require_plain_items(cls)
    items, require_unchanged = read_in_advance(ev, lambda: items_of(ev, value))

    def produce(visit: Visit, promise: AnyOrder | None) -> None:
        require_unchanged()
        iterate(ev, sequences.reversed_sequence(items), _followed_by(visit, require_unchanged), promise)

    return Stream(produce)


def _followed_by(visit: Visit, check: Callable[[], object]) -> Visit:
    return lambda item: (visit(item), check())


@models(itertools.zip_longest)
def _zip_longest(ev: Evaluator, *columns: Items, fillvalue: Value = None) -> Value:
    def read() -> Seq:
        return Seq.fixed(tuple, [collect_early(ev, each) for each in columns])

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        listed, require_unchanged = read_in_advance(ev, read)
        iterate(ev, ev.call(prelude.padded_rows, [listed, fillvalue]), _followed_by(visit, require_unchanged))

    return with_fixed_keys(ev, Stream(produce), columns)


@models(itertools.groupby)
def _groupby(ev: Evaluator, iterable: Items, key: Value = None) -> Value:
    rows = ev.call(prelude.with_keys, [iterable, key])

    def produce(visit: Visit, _: AnyOrder | None) -> None:
        items, require_unchanged = read_in_advance(ev, lambda: collect_early(ev, rows))
        groups = ev.call(prelude.groups, [items, Model(lambda _: require_unchanged())])
        iterate(ev, groups, visit)

    return Stream(produce)


def _endless(ev: Evaluator, at: Callable[[Term], Value]) -> Stream:
    return Stream(
        lambda visit, _: ev.limiter.repeat(object(), lambda index: visit(at(integer(index)))), at=at
    )


@models(itertools.count)
def _count(ev: Evaluator, start: Value = 0, step: Value = 1) -> Value:
    if classes_of([start, step]) != {int}:
        raise Refusal("count is modelled for integers")
    return _endless(ev, lambda at: lowered(logic.add(term_of(start), logic.multiply(at, term_of(step)))))


@models(itertools.repeat)
def _repeat_item(ev: Evaluator, item: Value, /, times: Size = ABSENT) -> Value:
    if times is ABSENT:
        return _endless(ev, lambda _: item)
    return stream_over(ev, operators.binary(ev, ast.Mult, tuple_of(item), times))


@models(itertools.cycle)
def _cycle(ev: Evaluator, source: Value, /) -> Value:
    if not all(issubclass(cls, tuple | range | str) for cls in classes_of([source])):
        raise Refusal("cycle is modelled for a tuple, a range or a string")
    items = collect_early(ev, source)
    length = items.size
    ev.flow.refuse_if(logic.equal(length, ZERO), "cycle of nothing is not modelled")
    return _endless(ev, lambda at: items.at(logic.modulo(at, length)))
