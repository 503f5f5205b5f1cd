"""The library functions that are compiled. A model's signature lists the calls that it covers."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, cast

from ruleproof.engines.explore.concrete import contracts, prelude, records, scratch, streams
from ruleproof.engines.explore.concrete.classes import is_instance
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import comparing, numbering, operators, sequences, sets, words
from ruleproof.engines.explore.concrete.values import (
    AnyOrder,
    Body,
    Closure,
    Flag,
    Indexed,
    Known,
    Row,
    Stream,
    Value,
    Word,
)
from ruleproof.language.maps import Map
from ruleproof.runtime import monitor

Model = Callable[..., Value]
_NOTHING, _NONE, _FALSE, _ZERO, _ONE = Row(()), Known(None), Known(False), Known(0), Known(1)


def _is_none(value: Value) -> bool:
    return isinstance(value, Known) and value.value is None


def _length(code: Code, value: Value, /) -> Value:
    if isinstance(value, Known) and isinstance(value.value, range | str | type):
        try:
            return Known(len(cast(Any, value.value)))
        except (TypeError, OverflowError):
            return code.give_up()
    if isinstance(value, Stream) and value.size is not None:
        return value.size()
    return code.checked(sequences.length_of, value)


def _sequence(head: int, code: Code, items: Value = _NOTHING, /) -> Value:
    return streams.collected(code, items, head)


def _set(head: int, code: Code, items: Value = _NOTHING, /) -> Value:
    return streams.collected_set(code, items, head)


def _mapping(head: int, code: Code, source: Value = _NOTHING, /) -> Value:
    if isinstance(source, Stream | Row):
        return streams.collected_mapping(code, source, head)
    given = Word(code.word(source))

    def cases(finish: Body) -> None:
        with code.when(code.holds(words.is_a, given, words.MAPPING)):
            finish(code.checked(sets.mapping_of, given, head))
        code.demand(code.negated(code.holds(words.is_a, given, words.RECORD)))
        finish(streams.collected_mapping(code, given, head))

    return code.joining(cases)


def _range(code: Code, first: Value, second: Value | None = None, step: Value = _ONE, /) -> Value:
    return streams.range_of(code, *((_ZERO, first) if second is None else (first, second)), step)


def _enumerate(code: Code, items: Value, /, start: Value = _ZERO) -> Value:
    source, first = streams.stream_of(code, items), code.integer(start)

    def numbered(at: str, item: Value) -> Value:
        number = (
            streams.tagged(code, at)
            if start is _ZERO
            else code.checked(words.boxed, code.emit(f"add i64 {first}, {at}"))
        )
        return Row((number, item))

    if source.indexed is not None:
        inner = source.indexed()
        return streams.from_indexed(code, Indexed(inner.length, lambda at: numbered(at, inner.at(at))))

    def emit(body: Body, order: AnyOrder | None) -> None:
        counter = code.variable_with(0)

        def step(item: Value) -> None:
            code.store(counter, code.emit(f"add i64 {(at := code.load(counter))}, 1"))
            body(numbered(at, item))

        source.each(step, None)

    return Stream(emit)


def _zip(code: Code, first: Value, /, *others: Value, strict: Value = _FALSE) -> Value:
    parts, is_strict = [streams.indexed(code, each) for each in (first, *others)], code.truth(strict)

    def shorter(a: str, b: str) -> str:
        code.demand(code.emit(f"or i1 {code.compare('eq', a, b)}, {code.negated(is_strict)}"))
        return code.emit(f"call i64 @llvm.smin.i64(i64 {a}, i64 {b})")

    def length() -> str:
        return reduce(shorter, [each.length() for each in parts])

    return streams.from_indexed(code, Indexed(length, lambda at: Row(tuple(each.at(at) for each in parts))))


def _reversed(code: Code, items: Value, /) -> Value:
    if isinstance(items, Stream) and items.size is None:
        return code.give_up()
    if isinstance(items, Word | Row) or (
        isinstance(items, Known) and not isinstance(items.value, range | type)
    ):
        code.demand(code.holds(words.is_a, items := Word(code.word(items)), words.SEQUENCE))
    inner = streams.indexed(code, items)
    count = inner.length()

    def length() -> str:
        code.demand(code.compare("eq", inner.length(), count))
        return count

    def at(position: str) -> Value:
        return inner.at(code.emit(f"sub i64 {code.emit(f'sub i64 {count}, 1')}, {position}"))

    return streams.from_indexed(code, Indexed(length, at))


def _map(code: Code, function: Value, items: Value, /, *others: Value) -> Value:
    source = streams.stream_of(code, _zip(code, items, *others) if others else items)
    function = _callable(code, function)

    def emit(body: Body, order: AnyOrder | None) -> None:
        def step(item: Value) -> None:
            args = item.items if others and isinstance(item, Row) else [item]
            body(code.settled(code.call(function, args)))

        streams.each(code, source, step, order)

    return Stream(emit)


def _callable(code: Code, function: Value) -> Value:
    return function if isinstance(function, Closure) else code.settled(function)


def _filter(code: Code, function: Value, items: Value, /) -> Value:
    source, test = streams.stream_of(code, items), _callable(code, function)

    def emit(body: Body, order: AnyOrder | None) -> None:
        def step(item: Value) -> None:
            with code.when(code.truth(item if _is_none(test) else code.call(test, [item]))):
                body(item)

        streams.each(code, source, step, order)

    return Stream(emit)


def _pairwise(code: Code, items: Value, /) -> Value:
    source = streams.stream_of(code, items)

    def emit(body: Body, order: AnyOrder | None) -> None:
        last = code.variable_with(0)

        def step(item: Value) -> None:
            before, now = code.load(last), code.word(item)
            code.store(last, now)
            with code.when(code.compare("ne", before, 0)):
                body(Row((Word(before), Word(now))))

        source.each(step, None)

    return Stream(emit)


def _nested(code: Code, pools: list[Word], *, is_rising: bool) -> Value:
    """One item of each tuple, as `product` gives them, or else at rising positions."""

    def descend(body: Body, chosen: tuple[Value, ...], first: str) -> None:
        if len(chosen) == len(pools):
            body(Row(chosen))
            return
        pool = pools[len(chosen)].operand
        with code.counting(code.load(code.header(pool, "length")), code.label(), first) as (at, _):
            following = code.emit(f"add i64 {at}, 1") if is_rising else "0"
            descend(body, (*chosen, code.item(pool, at)), following)

    return Stream(lambda body, order: descend(body, (), "0"))


def _count_of(value: Value) -> int | None:
    is_small = isinstance(value, Known) and type(value.value) is int and 0 < value.value <= 8
    return value.value if isinstance(value, Known) and is_small else None


def _combinations(code: Code, items: Value, r: Value, /) -> Value:
    if (count := _count_of(r)) is None:
        return code.refuse("`combinations` of a size that is not a small constant")
    return _nested(code, [streams.collected(code, items, words.TUPLE)] * count, is_rising=True)


def _product(code: Code, *sources: Value, repeat: Value = _ONE) -> Value:
    if (count := _count_of(repeat)) is None:
        return code.refuse("`product` with a `repeat` that is not a small constant")
    return _nested(code, [streams.collected(code, x, words.TUPLE) for x in sources] * count, is_rising=False)


def _any(code: Code, items: Value, /) -> Value:
    return Flag(streams.exists(code, items, code.truth))


def _all(code: Code, items: Value, /) -> Value:
    return Flag(code.negated(streams.exists(code, items, lambda item: code.negated(code.truth(item)))))


def _sum(code: Code, items: Value, /, start: Value = _ZERO) -> Value:
    code.integer(start := code.settled(start))
    total = code.variable_with(code.word(start))

    def add(item: Value) -> None:
        both = code.emit(f"add i64 {code.integer(Word(code.load(total)))}, {code.integer(item)}")
        code.store(total, code.checked(words.boxed, both).operand)

    with streams.in_any_order(code) as order:
        streams.each(code, items, add, order)
    return Word(code.load(total))


def _sorted(code: Code, items: Value, /, *, key: Value = _NONE, reverse: Value = _FALSE) -> Value:
    code.demand(code.compare("ule", is_reversed := code.integer(reverse), 1))
    if _is_none(key):
        with streams.in_any_order(code) as order:
            listed = streams.collected(code, items, words.LIST, order)
        return code.checked(sequences.sorted_anyhow, listed, is_reversed)
    listed = streams.collected(code, items, words.LIST)
    keys = streams.collected(code, _map(code, key, listed), words.LIST)
    return code.checked(sequences.sorted_by, listed, keys, is_reversed)


def _extreme(
    is_max: bool,
    code: Code,
    first: Value,
    /,
    *others: Value,
    key: Value = _NONE,
    default: Value | None = None,
) -> Value:
    if others and default is not None:
        return code.give_up()
    best, best_key = code.variable_with(0), code.variable_with(0)
    otherwise = "0" if default is None else code.word(default)

    def consider(item: Value) -> None:
        item = Word(code.word(item))
        rank = item if _is_none(key) else Word(code.word(code.call(key, [item])))

        def is_better() -> str:
            pair = (code.load(best_key), rank.operand)
            return code.decided(operators.less, *(pair if is_max else pair[::-1]), 0).operand

        with code.when(code.disjunction([lambda: code.compare("eq", code.load(best), 0), is_better])):
            code.store(best, item.operand)
            code.store(best_key, rank.operand)

    key = _callable(code, key)
    if others:
        for each in (first, *others):
            consider(each)
    else:  # Sorting shows that the result does not depend on the order of a set.
        streams.each(code, _sorted(code, first) if _is_none(key) else first, consider)
    found = code.load(best)
    return code.unless_failed(
        code.emit(f"select i1 {code.compare('ne', found, 0)}, i64 {found}, i64 {otherwise}")
    )


def _next(code: Code, items: Value, default: Value | None = None, /) -> Value:
    if not isinstance(items, Stream) or items.size is not None:
        return code.refuse("`next` of a stored iterator")
    otherwise = None if default is None else code.settled(default)

    def cases(finish: Body) -> None:
        streams.each(code, items, finish)
        if otherwise is not None:
            finish(otherwise)

    return code.joining(cases)


def _iter(code: Code, items: Value, /) -> Value:
    source = streams.stream_of(code, items)
    return Stream(source.each, source.indexed)


def _isinstance(code: Code, value: Value, classes: Value, /) -> Value:
    listed = classes.items if isinstance(classes, Row) else (classes,)
    if not all(isinstance(each, Known) for each in listed):
        return code.refuse("`isinstance` with classes that are not constants")
    given = [each.value for each in listed if isinstance(each, Known)]
    return Flag(is_instance(code, value, tuple(x for e in given for x in (e if type(e) is tuple else (e,)))))


def _is_callable(code: Code, value: Value, /) -> Value:
    return Known(True) if isinstance(value, Closure) else Flag(is_instance(code, value, (Callable,)))


def _replace(code: Code, record: Value, /, **changes: Value) -> Value:
    return records.replaced(code, record, changes, is_named_tuple=False)


def _require_type(code: Code, value: Value, expected: Known, what: Value, /) -> Value:
    code.demand(contracts.fits(code, value, expected.value))
    return _NONE


def _is_admitted(code: Code, declaration: Known, state: Value, arguments: Value, /) -> Value:
    first, *others = declaration.value.signature.parameters
    known = dict(zip((first, *others), (state, *streams.unpacked(code, arguments, len(others))), strict=True))
    return Flag(contracts.preconditions_hold(code, declaration.value, known))


def _briefly(code: Code, function: Value, /, *arguments: Value) -> Value:
    given = [Word(code.word(each)) for each in arguments]
    top = code.load(code.heap("top"))
    with code.without_effects():
        result = Word(code.word(code.call(function, given)))
    code.demand(code.negated(code.holds(words.is_object, result)))
    used = code.emit(f"sub i64 {code.load(code.heap('top'))}, {top}")
    code.count_work(code.emit(f"lshr i64 {used}, 3"))
    code.store(code.heap("top"), top)
    return result


def _cells(code: Code, count: Value, /) -> Value:
    made = code.checked(operators.operated, operators.TIMES, Row((_ZERO,)), count)
    code.store(code.header(made.operand, "head"), words.CELLS)
    return made


MODELS: dict[Any, Model] = {
    abs: lambda code, value, /: code.checked(operators.absolute, value),
    all: _all,
    any: _any,
    bool: lambda code, value=_FALSE, /: Flag(code.truth(value)),
    callable: _is_callable,
    dict: partial(_mapping, words.DICT),
    divmod: lambda code, a, b, /: code.call(Known(prelude.divmod_), [a, b]),
    enumerate: _enumerate,
    filter: _filter,
    frozenset: partial(_set, words.FROZENSET),
    int: lambda code, value=_ZERO, /: streams.tagged(code, code.integer(value)),
    isinstance: _isinstance,
    iter: _iter,
    len: _length,
    list: partial(_sequence, words.LIST),
    map: _map,
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    next: _next,
    range: _range,
    reversed: _reversed,
    set: partial(_set, words.SET),
    sorted: _sorted,
    sum: _sum,
    tuple: partial(_sequence, words.TUPLE),
    zip: _zip,
    Map: partial(_mapping, words.MAP),
    dataclasses.replace: _replace,
    itertools.combinations: _combinations,
    itertools.pairwise: _pairwise,
    itertools.product: _product,
    monitor.require_type: _require_type,
    scratch.briefly: _briefly,
    scratch.cells: _cells,
    scratch.is_admitted: _is_admitted,
    scratch.number_in: lambda code, table, value, /: code.checked(numbering.numbered, table, value),
    scratch.Numbering: lambda code, room, /: code.checked(numbering.new_numbering, code.integer(room)),
    scratch.work: lambda code: streams.tagged(code, code.load(code.heap("work"))),
}


def are_equal(code: Code, a: Value, b: Value) -> str:
    if isinstance(a, Row) and isinstance(b, Row) and len(a.items) == len(b.items):
        return code.conjunction(
            [partial(are_equal, code, *pair) for pair in zip(a.items, b.items, strict=True)]
        )
    return code.decided(comparing.equal, a, b).operand


def is_in(code: Code, value: Value, container: Value) -> str:
    if isinstance(container, Row) and container.items:
        return code.disjunction([partial(are_equal, code, value, each) for each in container.items])
    if isinstance(container, Known) and type(container.value) is range:
        container = streams.stream_of(code, container)
    if not isinstance(container, Stream):
        return code.decided(operators.contains, container, value).operand
    if container.contains is not None:
        return code.truth(container.contains(value))
    return streams.exists(code, container, partial(are_equal, code, value))
