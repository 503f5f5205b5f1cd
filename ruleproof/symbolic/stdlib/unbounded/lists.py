"""Tuples and lists of any length, and the iterators over them."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import reduce

from ruleproof import logic
from ruleproof.logic import Term, negate
from ruleproof.logic.binders.orders import Selection, least
from ruleproof.logic.binders.ranges import Window
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.indexes import Slice, position, slice_bounds
from ruleproof.symbolic.datamodel.kind import allocate, form_of
from ruleproof.symbolic.operations.iteration import CHANGED
from ruleproof.symbolic.operations.lookahead import all_or_nothing, apart_from, with_fixed_keys
from ruleproof.symbolic.operations.unbounded.cursors import (
    Computed,
    cursor_of,
    item_of,
    may_be_long,
    stream_of,
)
from ruleproof.symbolic.operations.unbounded.gathering import sequence_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ABSENT, ONE, ZERO, Refusal, Value, lowered, require_ref, term_of
from ruleproof.symbolic.stdlib.unbounded.overloads import F, Usual, has_any_size, methods, overloads
from ruleproof.symbolic.stdlib.unbounded.reductions import sorted_array
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.streams import Cursor, Indexed, Stream
from ruleproof.symbolic.values.unbounded.arrays import Array, as_array, joined, read_as_array
from ruleproof.symbolic.values.unbounded.templates import for_each, stored


@overloads(list, reads_iterables=True)
def _list(ev: Evaluator, usual: Usual, items: Value, /) -> Value:
    return allocate(ev, sequence_of(ev, items, list))


@overloads(tuple, reads_iterables=True)
def _tuple(ev: Evaluator, usual: Usual, items: Value, /) -> Value:
    return allocate(ev, sequence_of(ev, items, tuple))


def _places(ev: Evaluator, items: Array, wanted: Value, start: Term = ZERO) -> Selection:
    """The indexes at which an equal item stands."""
    window, found = Window.between(start, items.size), [logic.FALSE]
    if items.item is not ABSENT:
        for_each(ev, window, lambda: found.append(equal(ev, items.at(window.variable), wanted)))
    return Selection((window,), found[-1])


def _first_place(ev: Evaluator, items: Array, wanted: Value, start: Term = ZERO) -> Term:
    if ev.flow.handler is not None and not classes_of([wanted]) <= {int, bool, str}:
        raise Refusal("inside `try`, this is modelled for a number or a string; test with `in`")
    places = _places(ev, items, wanted, start)
    ev.flow.fail_if(negate(places.any()), ValueError)
    return least(places, places.variables)[0]


@overloads(*methods("count", tuple, list))
def _count(ev: Evaluator, usual: Usual, items: Value, wanted: Value, /) -> Value:
    form = form_of(ev, items)
    return lowered(_places(ev, form, wanted).size) if isinstance(form, Array) else usual(items, wanted)


@overloads(*methods("index", tuple, list))
def _index(ev: Evaluator, usual: Usual, items: Value, wanted: Value, start: Value = 0, /) -> Value:
    if not isinstance(form := form_of(ev, items), Array):
        return usual(items, wanted, start)
    return lowered(_first_place(ev, form, wanted, slice_bounds(form.size, term_of(start), None, 1)[0]))


def _changes(name: str) -> Callable[[F], F]:
    """Registers the model of a method that changes a list of any length. It gets the content too."""

    def register(run: F) -> F:
        def model(ev: Evaluator, usual: Usual, items: Value, /, *args: Value) -> Value:
            form = form_of(ev, items)
            return (
                run(ev, require_ref(items), form, *args) if isinstance(form, Array) else usual(items, *args)
            )

        overloads(*methods(name, list))(model)
        return run

    return register


def _store(ev: Evaluator, items: Value, *parts: Array) -> Value:
    """Give the list this content, and give what such a method returns."""
    ev.heap.write(require_ref(items), reduce(joined, parts))
    return None


def _single(ev: Evaluator, item: Value) -> Array:
    return as_array(ev, Seq.fixed(list, [item]))


def _spliced(ev: Evaluator, items: Value, old: Array, first: Term, end: Term, *new: Array) -> None:
    """Put new items in place of those from `first` to `end`, which lie in order within the list."""
    _store(ev, items, old.window(ZERO, first), *new, old.window(end, logic.subtract(old.size, end)))


@_changes("append")
def _append(ev: Evaluator, items: Value, old: Array, item: Value) -> None:
    _store(ev, items, old, _single(ev, item))


@overloads(*methods("extend", list), reads_iterables=True)
def _extend(ev: Evaluator, usual: Usual, items: Value, more: Value, /) -> Value:
    if not (has_any_size(ev, items) or may_be_long(ev, more)):
        return usual(items, more)
    added = apart_from(ev, require_ref(items), [more], lambda: sequence_of(ev, more))
    if isinstance(added, Seq) and not has_any_size(ev, items):
        return usual(items, added)
    return _store(ev, items, as_array(ev, form_of(ev, items)), as_array(ev, added))


@_changes("insert")
def _insert(ev: Evaluator, items: Value, old: Array, index: Value, item: Value) -> None:
    at, _ = slice_bounds(old.size, term_of(index), None, 1)
    _spliced(ev, items, old, at, at, _single(ev, item))


@_changes("pop")
def _pop(ev: Evaluator, items: Value, old: Array, index: Value = -1) -> Value:
    at = position(ev, index, old.size)
    _spliced(ev, items, old, at, logic.add(at, ONE))
    return old.at_place(ev, at)


@_changes("remove")
def _remove(ev: Evaluator, items: Value, old: Array, unwanted: Value) -> None:
    at = _first_place(ev, old, unwanted)
    _spliced(ev, items, old, at, logic.add(at, ONE))


@_changes("reverse")
def _reverse(ev: Evaluator, items: Value, old: Array) -> None:
    _store(ev, items, old.sliced(None, None, -1))


def _assign_slice(ev: Evaluator, items: Value, old: Array, index: Slice, *new: Array) -> Value:
    def between(start: Term | None, stop: Term | None, step: int) -> None:
        if step != 1:
            raise Refusal("changing a slice with a step is not modelled")
        first, end = slice_bounds(old.size, start, stop, 1)
        _spliced(ev, items, old, first, logic.maximum(first, end), *new)

    return index.with_bounds(ev, between)


@overloads(*methods("__setitem__", list), reads_iterables=True)
def _set_item(ev: Evaluator, usual: Usual, items: Value, index: Value, value: Value, /) -> Value:
    if isinstance(index, Slice) and (has_any_size(ev, items) or may_be_long(ev, value)):
        new = as_array(ev, sequence_of(ev, value))
        return _assign_slice(ev, items, as_array(ev, form_of(ev, items)), index, new)
    if not isinstance(old := form_of(ev, items), Array):
        return usual(items, index, value)
    return _store(ev, items, old.with_item(position(ev, index, old.size), stored(ev, value)))


@_changes("__delitem__")
def _delete_item(ev: Evaluator, items: Value, old: Array, index: Value) -> None:
    if isinstance(index, Slice):
        _assign_slice(ev, items, old, index)
    else:
        _spliced(ev, items, old, at := position(ev, index, old.size), logic.add(at, ONE))


@overloads(*methods("sort", list))
def _sort(
    ev: Evaluator, usual: Usual, items: Value, /, *, key: Value = None, reverse: Value = False
) -> Value:
    if not isinstance(old := form_of(ev, items), Array):
        return usual(items, key=key, reverse=reverse)
    ev.heap.write(
        require_ref(items), Seq.fixed(list, ())
    )  # As in CPython, the list looks empty to the key function.
    with all_or_nothing(ev):
        result = sorted_array(ev, old, key, reverse)
    return _store(ev, items, read_as_array(ev, form_of(ev, result)))


def _derived(ev: Evaluator, sources: tuple[Value, ...], combine: Callable[..., Indexed]) -> Stream:
    """An iterator whose items are computed from those of others, at the time that each is read."""

    def make() -> Cursor:
        cursors = [cursor_of(ev, each) for each in sources]
        return lambda: combine(*(each() for each in cursors))

    return with_fixed_keys(ev, stream_of(ev, make), sources)


def _is_worth_a_cursor(ev: Evaluator, *sources: Value) -> bool:
    is_endless = any(isinstance(each, Stream) and each.at is not None for each in sources)
    return not is_endless and any(may_be_long(ev, each) for each in sources)


@overloads(enumerate, reads_iterables=True)
def _enumerate(ev: Evaluator, usual: Usual, iterable: Value, start: Value = 0) -> Value:
    def numbered(items: Indexed) -> Indexed:
        return Computed(
            items.size, lambda at: tuple_of(lowered(logic.add(term_of(start), at)), item_of(ev, items, at))
        )

    return _derived(ev, (iterable,), numbered) if _is_worth_a_cursor(ev, iterable) else usual(iterable, start)


@overloads(zip, reads_iterables=True)
def _zip(ev: Evaluator, usual: Usual, /, *columns: Value, strict: Value = False) -> Value:
    def rows(*read: Indexed) -> Indexed:
        is_ragged = negate(logic.all_of(logic.equal(read[0].size, each.size) for each in read))
        ev.flow.refuse_if(
            logic.both(ev.truth(strict), is_ragged), "a strict zip of sequences whose lengths may differ"
        )
        size = reduce(logic.minimum, (each.size for each in read))
        return Computed(size, lambda at: tuple_of(*(item_of(ev, each, at) for each in read)))

    return _derived(ev, columns, rows) if _is_worth_a_cursor(ev, *columns) else usual(*columns, strict=strict)


@overloads(itertools.pairwise, reads_iterables=True)
def _pairwise(ev: Evaluator, usual: Usual, items: Value, /) -> Value:
    if not _is_worth_a_cursor(ev, items):
        return usual(items)
    unchanged = _as_it_is(ev)

    def pairs(read: Indexed) -> Indexed:
        unchanged(read)
        size = logic.maximum(logic.subtract(read.size, ONE), ZERO)
        return Computed(
            size, lambda at: tuple_of(item_of(ev, read, at), item_of(ev, read, logic.add(at, ONE)))
        )

    return _derived(ev, (items,), pairs)


def _as_it_is(ev: Evaluator) -> Callable[[Indexed], None]:
    """A check that a list is the same in each round, for an iterator that remembers one of its items."""
    seen: list[Indexed] = []

    def check(read: Indexed) -> None:
        seen.append(read)
        if isinstance(read, Computed) or (isinstance(read, Seq | Array) and read is not seen[0]):
            raise Refusal(CHANGED)

    return check


@overloads(reversed, reads_iterables=True)
def _reversed(ev: Evaluator, usual: Usual, value: Value, /) -> Value:
    if not isinstance(first := form_of(ev, value).backing(), Array):
        return usual(value)

    def backward(items: Indexed) -> Indexed:
        ev.flow.refuse_if(negate(logic.equal(items.size, first.size)), CHANGED)
        return Computed(
            first.size, lambda at: item_of(ev, items, logic.subtract(logic.subtract(first.size, ONE), at))
        )

    return _derived(ev, (value,), backward)
