"""Loops. A stream emits its loop around the code of its consumer, so generators stay lazy."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.runtime import operators, sequences, sets, words
from ruleproof.engines.explore.concrete.values import (
    AnyOrder,
    Body,
    Flag,
    Indexed,
    Known,
    Row,
    Stream,
    Value,
    Word,
)

_HAS_NO_ORDER = "the order of a set or a Map may matter here; `sorted` gives it one"
_FIRST_ROOM = 8


def each(code: Code, iterable: Value, body: Body, order: AnyOrder | None = None) -> None:
    """The body is emitted in the scope that is current now, wherever the items come from."""
    scope, place = getattr(code, "scope", None), code.place

    def at_home(item: Value) -> None:
        with code.inside(scope or code.scope, place):
            body(item)

    stream_of(code, iterable).each(body if scope is None else at_home, order)


def stream_of(code: Code, iterable: Value) -> Stream:
    match iterable:
        case Stream():
            return iterable
        case Known(range() as given):
            return range_of(code, *map(Known, (given.start, given.stop, given.step)))
        case Known(given) if type(given) in (enum.EnumType, str) or _has_a_fixed_order(given):
            return stream_of(code, Known(tuple(given)))
    code.demand(code.holds(words.is_a, word := code.word(iterable), words.COLLECTION))
    return _over(code, word, lambda at: code.item(word, at))


def _has_a_fixed_order(constant: Any) -> bool:
    """The order of this very set is known, and since it holds integers, is the same in every process."""
    return type(constant) is frozenset and all(type(each) is int for each in constant)


def _over(code: Code, word: str, item: Callable[[str], Value]) -> Stream:
    first = code.load(code.header(word, "length"))

    def items() -> Indexed:
        is_list = code.compare("eq", code.load(code.header(word, "head")), words.LIST)

        def length() -> str:
            """Only a list may change its length while it is read."""
            now = code.load(code.header(word, "length"))
            code.demand(code.emit(f"or i1 {code.compare('eq', now, first)}, {is_list}"))
            return now

        return Indexed(length, item)

    def ordered() -> Indexed:
        code.demand(code.holds(sequences.has_order, word), _HAS_NO_ORDER)
        return items()

    def emit(body: Body, order: AnyOrder | None) -> None:
        if order is None:
            loop(code, ordered(), body)
            return
        outer, is_loose = code.load(order.is_inside, 1), code.negated(code.holds(sequences.has_order, word))
        for slot in (order.is_inside, order.was_inside):
            code.store(slot, code.emit(f"or i1 {code.load(slot, 1)}, {is_loose}"), 1)
        with nullcontext() if order.has_effects else code.without_effects():
            loop(code, items(), body)
        code.store(order.is_inside, outer, 1)
        order.leave()

    return Stream(emit, ordered)


def loop(code: Code, items: Indexed, body: Body) -> None:
    counter, head, done = code.variable_with(0), code.label(), code.label()
    code.fall_into(head)
    at = code.load(counter)
    code.unless(code.compare("slt", at, items.length()), done)
    code.store(counter, code.emit(f"add nsw i64 {at}, 1"))
    code.count_work("1")
    body(items.at(at))
    code.jump(head)
    code.start(done)


def from_indexed(code: Code, items: Indexed) -> Stream:
    return Stream(lambda body, order: loop(code, items, body), lambda: items)


def indexed(code: Code, iterable: Value) -> Indexed:
    if (found := stream_of(code, iterable).indexed) is None:
        nothing = code.refuse("reading a generator in step with something else")
        return Indexed(lambda: "0", lambda at: nothing)
    return found()


def tagged(code: Code, number: str) -> Word:
    """The number must fit."""
    return Word(code.emit(f"or i64 {code.emit(f'shl nsw i64 {number}, 1')}, 1"))


def range_of(code: Code, *bounds: Value) -> Stream:
    start, stop, step = (code.integer(each) for each in bounds)
    code.demand(code.compare("ne", step, 0))
    length = code.kernel(sequences.steps_between, start, stop, step)

    def at(position: str) -> Value:
        code.demand(code.negated(code.holds(words.is_stopped)))
        return tagged(code, code.emit(f"add i64 {start}, {code.emit(f'mul i64 {position}, {step}')}"))

    def contains(value: Value) -> Value:
        offset = code.emit(f"sub i64 {code.integer(value)}, {start}")
        is_near = code.compare("ult", code.emit(f"sdiv i64 {offset}, {step}"), length)
        return Flag(
            code.emit(f"and i1 {is_near}, {code.compare('eq', code.emit(f'srem i64 {offset}, {step}'), 0)}")
        )

    plain = from_indexed(code, Indexed(lambda: length, at))
    return Stream(plain.each, plain.indexed, lambda: code.checked(words.boxed, length), contains)


def view_of(code: Code, mapping: Value, name: str) -> Stream:
    """The result of `keys()`, `values()` or `items()`."""
    word = code.word(mapping)
    code.demand(code.holds(words.is_a, word, words.MAPPING))

    def item(at: str) -> Value:
        key, value = code.item(word, at), code.item(code.load(code.header(word, "values")), at)
        return Row((key, value)) if name == "items" else key if name == "keys" else value

    def contains(value: Value) -> Value:
        return (
            code.decided(operators.contains, word, value)
            if name == "keys"
            else code.refuse("`in` on items()")
        )

    plain = _over(code, word, item)
    return Stream(
        plain.each,
        plain.indexed,
        lambda: code.checked(sequences.length_of, word),
        None if name == "values" else contains,
    )


@contextmanager
def in_any_order(code: Code) -> Iterator[AnyOrder]:
    with code.without_effects():
        yield AnyOrder(code.variable_with(0, 1), code.variable_with(0, 1))


def exists(code: Code, iterable: Value, test: Callable[[Value], str]) -> str:
    """Whether an item passes. All the items of a set are tested, since CPython may meet any of them first."""
    with in_any_order(code) as plain:
        found, end = code.variable_with(0, 1), code.label()

        def leave() -> None:
            is_free = code.negated(code.load(plain.is_inside, 1))
            code.unless(code.negated(code.emit(f"and i1 {code.load(found, 1)}, {is_free}")), end)

        def body(item: Value) -> None:
            with code.when(test(item)):
                code.store(found, 1, 1)
                leave()

        each(code, iterable, body, AnyOrder(plain.is_inside, plain.was_inside, leave))
        code.fall_into(end)
    return code.load(found, 1)


def pushing(code: Code, target: Word) -> Body:
    def push(item: Value) -> None:
        code.checked(sequences.push, target, item)

    return push


def new_list(code: Code) -> Word:
    return code.allocated(words.LIST, (), _FIRST_ROOM)


def collected(code: Code, iterable: Value, head: int, order: AnyOrder | None = None) -> Word:
    """Make a new tuple or list."""
    if isinstance(iterable, Word) and order is None:
        code.demand(code.holds(words.is_a, iterable, words.COLLECTION))
        return code.unless_failed(code.kernel(sequences.sequence_of, iterable, head), _HAS_NO_ORDER)
    made = new_list(code)
    each(code, iterable, pushing(code, made), order)
    code.store(code.header(made.operand, "head"), head)
    return made


def collected_set(code: Code, iterable: Value, head: int) -> Word:
    if isinstance(iterable, Word):
        return code.checked(sets.set_of, iterable, head)
    made = code.allocated(head, (), _FIRST_ROOM)

    def include(item: Value) -> None:
        code.checked(sets.include, made, item)

    with in_any_order(code) as order:
        each(code, iterable, include, order)
    return made


def collected_mapping(code: Code, pairs: Value, head: int) -> Word:
    """A dict that is filled from a set has no known order either."""
    made = code.checked(sets.new_mapping, head)
    with in_any_order(code) as order:

        def enter(pair: Value) -> None:
            is_new = code.decided(sets.enter, made, *unpacked(code, pair, 2))
            with code.when(code.load(order.is_inside, 1)):
                code.demand(is_new.operand, _HAS_NO_ORDER)
                code.store(code.header(made.operand, "head"), head | words.UNORDERED)

        each(code, pairs, enter, order)
    return made


def unpacked(code: Code, value: Value, count: int) -> list[Value]:
    if isinstance(value, Row) and len(value.items) == count:
        return list(value.items)
    word = (value if isinstance(value, Word) else collected(code, value, words.TUPLE)).operand
    code.demand(code.holds(sequences.has_order, word))
    code.demand(code.compare("eq", code.load(code.header(word, "length")), count))
    return [code.item(word, at) for at in range(count)]
