"""`len`, `range`, tuples, lists and copies."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.types.model import is_frozen
from ruleproof.language.maps import Map
from ruleproof.logic import integer
from ruleproof.symbolic import keyed, sequences, subscripts
from ruleproof.symbolic.building import finished, fixed, guarded
from ruleproof.symbolic.cases import for_each_value
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content, equal
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.iteration import Stream, collect, iterate, snapshot
from ruleproof.symbolic.library import prelude
from ruleproof.symbolic.library.reductions import sorted_items
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.operators import changeable
from ruleproof.symbolic.orders import in_order
from ruleproof.symbolic.values import (
    Entry,
    Keyed,
    Ref,
    Refusal,
    Seq,
    Span,
    Struct,
    Union,
    Unknown,
    Value,
    is_concrete,
    kind_of,
    lowered,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


@models(len)
def _len(ev: Evaluator, container: Value, /) -> Value:
    def on_one(value: Value) -> Value:
        kind, form = kind_of(value), content(ev, value)
        if own := own_method(kind, "__len__"):
            length = subscripts.as_index(ev, ev.call(own, [value]))
            ev.fail_if(logic.less(length, sequences.ZERO), ValueError)
        elif not hasattr(kind, "__len__"):
            ev.fail(TypeError)
        elif kind is str:
            return natively(ev, len, [value])
        elif kind is range:
            length = sequences.span_length(sequences.span_of(value))
            ev.fail_if(logic.less(integer(2**63 - 1), length), OverflowError)
        elif isinstance(form, Unknown) and form.length is not None:
            length = form.length
        else:
            length = (
                keyed.size_of(form) if isinstance(form, Keyed) else sequences.length_of(snapshot(ev, value))
            )
        return lowered(length)

    return ev.each(container, on_one)


@models(range)
def _range(ev: Evaluator, first: Value, second: Value = ..., step: Value = 1, /) -> Value:
    start, stop = (
        subscripts.as_index(ev, each) for each in ((0, first) if second is ... else (first, second))
    )

    def with_step(stride: int) -> Value:
        if stride == 0:
            ev.fail(ValueError)
        return (
            range(start.data, stop.data, stride)
            if start.is_constant and stop.is_constant
            else Span(start, stop, stride)
        )

    return for_each_value(ev, lowered(subscripts.as_index(ev, step)), with_step)


models(tuple)(lambda ev, items=(), /: finished(collect(ev, items, tuple)))
models(list)(lambda ev, items=(), /: ev.new(collect(ev, items)))
method("index", tuple, list)(
    lambda ev, items, wanted, start=0, /: ev.call(prelude.index, [items, wanted, start])
)
method("copy", list, set, dict)(lambda ev, value, /: ev.new(content(ev, value)))
method("copy", frozenset)(lambda ev, value, /: value)
method("clear", list)(lambda ev, items, /: ev.write(changeable(items), fixed(list, ())))
method("clear", set, dict)(lambda ev, value, /: ev.write(changeable(value), keyed.empty(value.kind)))


@method("count", tuple, list)
def _count(ev: Evaluator, items: Value, wanted: Value, /) -> Value:
    pairs = sequences.pairs_of(content(ev, items))
    return lowered(logic.add(*(logic.both(guard, equal(ev, item, wanted)) for guard, item in pairs)))


def _held(ev: Evaluator, items: Value) -> Seq:
    """A list's content for a change that needs positions. From here on it keeps one order."""
    ordered = in_order(ev, ev.load(changeable(items)))
    ev.write(items, ordered)
    return ordered


@method("extend", list)
def _extend(ev: Evaluator, items: Value, more: Value, /) -> None:
    changeable(items)
    if isinstance(more, Stream):  # It may look at the list as it grows, or raise halfway.
        iterate(ev, more, lambda item: _append(ev, items, item))
    else:
        added = collect(ev, more)
        ev.write(items, sequences.concatenated(list, ev.load(items), added))


@method("append", list)
def _append(ev: Evaluator, items: Value, item: Value, /) -> None:
    ev.write(items, sequences.concatenated(list, ev.load(changeable(items)), fixed(list, [item])))


@method("insert", list)
def _insert(ev: Evaluator, items: Value, index: Value, item: Value, /) -> None:
    held = _held(ev, items)
    at, _ = sequences.slice_bounds(sequences.length_of(held), subscripts.as_index(ev, index), None, 1)
    ev.write(items, sequences.inserted(held, at, item))


@method("pop", list)
def _pop(ev: Evaluator, items: Value, index: Value = -1, /) -> Value:
    held = _held(ev, items)
    at = subscripts.position(ev, index, sequences.length_of(held))
    if not held.items:
        ev.fail(IndexError)
    ev.write(items, sequences.removed(held, at))
    return sequences.item_at(held, at)


@method("remove", list)
def _remove(ev: Evaluator, items: Value, unwanted: Value, /) -> None:
    kept, found = [], logic.FALSE
    for guard, item in sequences.pairs_of(_held(ev, items)):
        hit = logic.both(guard, equal(ev, item, unwanted))
        kept.append((logic.both(guard, logic.either(found, logic.negate(hit))), item))
        found = logic.either(found, hit)
    ev.fail_if(logic.negate(found), ValueError)
    ev.write(items, guarded(list, kept))


@method("reverse", list)
def _reverse(ev: Evaluator, items: Value, /) -> None:
    ev.write(items, sequences.reversed_sequence(ev.load(changeable(items))))


@method("sort", list)
def _sort(ev: Evaluator, items: Value, /, *, key: Value = None, reverse: Value = False) -> None:
    before = ev.load(changeable(items))
    ev.write(items, fixed(list, ()))  # As in CPython, the list looks empty to the key function.
    mark = len(ev.escapes)
    result = sorted_items(ev, before, key, reverse)
    if len(ev.escapes) > mark or ev.load(items).items:
        raise Refusal("a sort whose key raises or changes the list is not modelled; use sorted(…)")
    ev.write(items, result)


def _require_plain_copy(value: Value) -> None:
    if any(
        own_method(kind_of(value), name)
        for name in ("__copy__", "__deepcopy__", "__reduce__", "__getstate__")
    ):
        raise Refusal("a class's own way of copying is not modelled")
    if not (
        is_concrete(value)
        or isinstance(value, Ref | Seq | Keyed | Struct)
        or fingerprint(value) != CHANGEABLE
    ):
        raise Refusal(f"copying a {kind_of(value).__name__} is not modelled")


def _is_mutable(ev: Evaluator, value: Value) -> bool:
    form = content(ev, value)
    return isinstance(form, Seq | Keyed | Struct) and (
        isinstance(value, Ref) or not (form.kind in (tuple, frozenset, Map) or is_frozen(form.kind))
    )


@models(copy.copy)
def _copy(ev: Evaluator, original: Value, /) -> Value:
    def on_one(value: Value) -> Value:
        _require_plain_copy(value)
        return ev.new(content(ev, value)) if _is_mutable(ev, value) else value

    return ev.each(original, on_one)


@models(copy.deepcopy)
def _deepcopy(ev: Evaluator, original: Value, /) -> Value:
    copies: dict[int, Ref] = {}

    def duplicate(value: Value) -> Value:
        if isinstance(value, Union):
            return Union(value.tag, tuple(map(duplicate, value.options)))
        _require_plain_copy(value)
        if id(value) in copies:
            return copies[id(value)]
        if not _is_mutable(ev, value):
            return finished(inside(content(ev, value)))
        ref = copies[id(value)] = Ref(kind_of(value))
        ev.write(ref, inside(content(ev, value)))
        return ref

    def inside(form: Value) -> Value:
        match form:
            case Seq(kind, guards, items, length, ordered):
                return Seq(kind, guards, tuple(map(duplicate, items)), length, ordered)
            case Keyed(kind, known, _, ordered):
                entries = [Entry(guard, key, duplicate(each)) for guard, key, each in form.entries]
                return Keyed(
                    kind, dict(zip(known, entries, strict=False)), tuple(entries[len(known) :]), ordered
                )
            case Struct(kind, fields):
                return Struct(kind, {name: duplicate(each) for name, each in fields.items()})
        return form

    return duplicate(original)
