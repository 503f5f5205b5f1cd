"""`len`, `range`, tuples and lists."""

from __future__ import annotations

from ruleproof import logic
from ruleproof.logic import FALSE, Term, integer
from ruleproof.symbolic.datamodel.cases import as_table, for_each_value, per_option
from ruleproof.symbolic.datamodel.equality import equal_where
from ruleproof.symbolic.datamodel.indexes import Slice, as_index, as_size, position, slice_bounds
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import collect, iterate
from ruleproof.symbolic.operations.lookahead import all_or_nothing
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Flag, Integer, Size
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    ZERO,
    Refusal,
    Value,
    class_of,
    lowered,
    plain,
    require_ref,
    term_of,
)
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.stdlib.reductions import sorted_items
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import Seq, concatenated, in_order, reversed_sequence, sliced
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.text import shown_with


@models(len)
@per_option
def _len(ev: Evaluator, value: Value, /) -> Value:
    value = plain(value)
    if own := own_method(class_of(value), "__len__"):
        length = as_index(ev, ev.call(own, [value]))
        ev.flow.fail_if(logic.less(length, ZERO), ValueError)
        return lowered(as_size(ev, length))
    if not hasattr(class_of(value), "__len__"):
        ev.flow.fail(TypeError)
    return lowered(form_of(ev, value).length(ev))


@models(range)
def _range(ev: Evaluator, first: Integer, second: Integer = ABSENT, step: Integer = 1, /) -> Value:
    start, stop = map(term_of, (0, first) if second is ABSENT else (first, second))

    def with_step(stride: int) -> Value:
        return Range(start, stop, integer(stride)).lowered() if stride else ev.flow.fail(ValueError)

    if isinstance(step, Term) and as_table(step) is None:
        ev.flow.fail_if(logic.equal(step, ZERO), ValueError)
        ev.flow.refuse_if(logic.less(step, ZERO), "a negative step needs a small range; bound it with a type")
        return Range(start, stop, logic.maximum(step, ONE))
    return for_each_value(ev, step, with_step)


@models(tuple)
def _tuple(ev: Evaluator, items: Value = (), /) -> Value:
    return collect(ev, items, tuple).lowered()


@models(list)
def _list(ev: Evaluator, items: Value = (), /) -> Value:
    return ev.heap.new(collect(ev, items))


@method("index", tuple, list)
def _index(ev: Evaluator, items: Value, wanted: Value, start: Integer = 0, /) -> Value:
    is_shown = ev.flow.handler is not None and class_of(items) is list  # In the message of the ValueError.
    if is_shown and any(own_method(class_of(each), "__repr__") for each in shown_with(ev, wanted)):
        raise Refusal("inside `try`, index is not modelled for an item with its own __repr__; test with `in`")
    return ev.call(prelude.index, [items, wanted, start])


@method("clear", list)
def _clear(ev: Evaluator, items: Value, /) -> None:
    _store(ev, items, Seq.fixed(list, ()))


@method("count", tuple, list)
def _count(ev: Evaluator, items: Value, wanted: Value, /) -> Value:
    pairs = Seq.of(ev, items).pairs
    return lowered(logic.add(*(equal_where(ev, guard, item, wanted) for guard, item in pairs)))


def _store(ev: Evaluator, items: Value, content: Seq) -> None:
    ev.heap.write(require_ref(items), content)


def _content(ev: Evaluator, items: Value) -> Seq:
    return Seq.of(ev, require_ref(items))


def _held(ev: Evaluator, items: Value) -> Seq:
    """A list's content, for a change that needs positions. From here on it keeps one order."""
    _store(ev, items, ordered := in_order(ev, _content(ev, items)))
    return ordered


@method("__setitem__", list)
def _set_item(ev: Evaluator, items: Value, index: Value, value: Value, /) -> None:
    old = in_order(ev, before := _content(ev, items))
    if isinstance(index, Slice):
        added = collect(ev, value)
        if _content(ev, items) is not before:
            raise Refusal("an iterator that changes the list that it is put into is not modelled")
        return _splice(ev, items, old, index, added)
    at = position(ev, index, old.size)
    if old.count is not None and at.is_constant:
        new = (*old.items[: at.data], value, *old.items[at.data + 1 :])
    else:
        new = tuple(
            merge(logic.equal(own, at), value, item)
            for own, item in zip(old.positions(), old.items, strict=True)
        )
    _store(ev, items, Seq(list, old.guards, new[: len(old.items)], old.count))


@method("__delitem__", list)
def _delete_item(ev: Evaluator, items: Value, index: Value, /) -> None:
    old = in_order(ev, _content(ev, items))
    if isinstance(index, Slice):
        _splice(ev, items, old, index, Seq.guarded(list, ()))
    else:
        _store(ev, items, _removed(old, position(ev, index, old.size)))


def _splice(ev: Evaluator, items: Value, old: Seq, index: Slice, new: Seq) -> None:
    def between(start: Term | None, stop: Term | None, step: int) -> Seq:
        if step != 1:
            raise Refusal("changing a slice with a step is not modelled")
        first, end = slice_bounds(old.size, start, stop, 1)
        before, after = (
            sliced(old, list, None, first, 1),
            sliced(old, list, logic.maximum(first, end), None, 1),
        )
        return concatenated(list, concatenated(list, before, new), after)

    _store(ev, items, Seq.of(ev, index.with_bounds(ev, between)))


def _removed(sequence: Seq, index: Term) -> Seq:
    """The sequence without the item at an index that is known to be within it."""
    if sequence.count is not None and index is logic.subtract(sequence.count, ONE):
        return Seq.dense(sequence.cls, logic.maximum(index, ZERO), sequence.items[:-1])
    found = zip(sequence.positions(), sequence.pairs, strict=True)
    kept = [(logic.both(guard, logic.negate(logic.equal(at, index))), item) for at, (guard, item) in found]
    return Seq.guarded(sequence.cls, kept)


def _inserted(sequence: Seq, index: Term, value: Value) -> Seq:
    """The sequence with one more item, at an index from 0 to its length."""
    if index is ZERO:
        return concatenated(sequence.cls, Seq.fixed(sequence.cls, [value]), sequence)
    old = sequence.compact().items
    items = []
    for at in range(len(old) + 1):
        shifted = merge(logic.less(index, integer(at)), old[at - 1], value) if at else value
        items.append(merge(logic.less(integer(at), index), old[at], shifted) if at < len(old) else shifted)
    return Seq.dense(sequence.cls, logic.add(sequence.size, ONE), items)


@method("extend", list)
def _extend(ev: Evaluator, items: Value, more: Value, /) -> None:
    require_ref(items)
    if isinstance(more, Stream):  # A generator may look at the list as it grows, or raise halfway.
        iterate(ev, more, lambda item: _append(ev, items, item))
    else:
        added = collect(ev, more)
        _store(ev, items, concatenated(list, _content(ev, items), added))


@method("append", list)
def _append(ev: Evaluator, items: Value, item: Value, /) -> None:
    _store(ev, items, concatenated(list, _content(ev, items), Seq.fixed(list, [item])))


@method("insert", list)
def _insert(ev: Evaluator, items: Value, index: Size, item: Value, /) -> None:
    held = _held(ev, items)
    at, _ = slice_bounds(held.size, term_of(index), None, 1)
    _store(ev, items, _inserted(held, at, item))


@method("pop", list)
def _pop(ev: Evaluator, items: Value, index: Size = -1, /) -> Value:
    held = _held(ev, items)
    at = position(ev, index, held.size)
    if not held.items:
        ev.flow.fail(IndexError)
    _store(ev, items, _removed(held, at))
    return held.at(at)


@method("remove", list)
def _remove(ev: Evaluator, items: Value, unwanted: Value, /) -> None:
    kept, found = [], FALSE
    for guard, item in _held(ev, items).pairs:
        hit = equal_where(ev, guard, item, unwanted)
        kept.append((logic.both(guard, logic.either(found, logic.negate(hit))), item))
        found = logic.either(found, hit)
    ev.flow.fail_if(logic.negate(found), ValueError)
    _store(ev, items, Seq.guarded(list, kept))


@method("reverse", list)
def _reverse(ev: Evaluator, items: Value, /) -> None:
    _store(ev, items, reversed_sequence(_content(ev, items)))


@method("sort", list)
def _sort(ev: Evaluator, items: Value, /, *, key: Value = None, reverse: Flag = False) -> None:
    before = _content(ev, items)
    _store(ev, items, Seq.fixed(list, ()))  # As in CPython, the list looks empty to the key function.
    with all_or_nothing(ev):
        result = sorted_items(ev, before, key, reverse)
    if _content(ev, items).items:
        raise Refusal("a sort whose key changes the list is not modelled; use sorted(…)")
    _store(ev, items, result)
