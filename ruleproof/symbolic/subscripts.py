"""`container[index]`: reading, setting and deleting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import EnumType
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import TRUE, Term, negate
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.building import guarded, is_fixed
from ruleproof.symbolic.cases import for_each_value
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content, look_up
from ruleproof.symbolic.iteration import collect, merged_kinds
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.operators import changeable, fresh
from ruleproof.symbolic.orders import in_order
from ruleproof.symbolic.values import (
    Keyed,
    Refusal,
    Seq,
    Span,
    Symbolic,
    Union,
    Value,
    is_concrete,
    is_number,
    kind_of,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


@dataclass(eq=False)
class Slice(Symbolic):
    start: Value
    stop: Value
    step: Value
    kind: type = slice


def as_index(ev: Evaluator, value: Value) -> Term:
    """An integer where Python insists on one."""

    def on_one(option: Value) -> Value:
        if own_method(kind_of(option), "__index__"):
            raise Refusal("__index__ is not modelled; use int(…)")
        return logic.as_int(term_of(option)) if is_number(option) else ev.fail(TypeError)

    return logic.as_int(term_of(ev.each(value, on_one)))


def position(ev: Evaluator, index: Value, length: Term) -> Term:
    """The index counted from the front, after failing where it is out of range."""
    at = as_index(ev, index)
    if ev.path.facts.truth(logic.less(at, sequences.ZERO)) is False:
        ev.fail_if(logic.at_most(length, at), IndexError)
        return at
    ev.fail_if(logic.either(logic.at_most(length, at), logic.less(at, logic.scale(-1, length))), IndexError)
    return sequences.from_either_end(at, length)


def get_item(ev: Evaluator, container: Value, index: Value) -> Value:
    if type(container) is tuple and type(index) is int and -len(container) <= index < len(container):
        return container[index]
    if type(container) is Seq and type(index) is int and container.kind is tuple:
        is_there = container.ordered and is_fixed(container) and 0 <= index < len(container.items)
        if is_there:
            return container.items[index]
    is_look_up = isinstance(container, Union) and container.is_table and is_concrete(index)
    return ev.each(
        container if is_look_up else merged_kinds(ev, container), lambda each: _get(ev, each, index)
    )


def _get(ev: Evaluator, container: Value, index: Value) -> Value:
    kind = kind_of(container)
    if method := own_method(kind, "__getitem__"):
        return ev.call(method, [container, index])
    form = content(ev, container)
    if isinstance(form, Keyed) and hasattr(kind, "keys"):
        keyed.require_hashable(ev, index)
        present, value = look_up(ev, form, index)
        ev.fail_if(negate(present), KeyError)
        return value
    if isinstance(container, range | Span) and not isinstance(index, Slice):
        span = sequences.span_of(container)
        return sequences.span_item(span, position(ev, index, sequences.span_length(span)))
    if isinstance(form, Seq):
        items, base = in_order(ev, form), list if kind is list else tuple
        if isinstance(index, Slice):
            return _with_bounds(ev, index, lambda *bounds: fresh(ev, sequences.sliced(items, base, *bounds)))
        at = position(ev, index, sequences.length_of(items))
        return sequences.item_at(items, at) if items.items else ev.fail(IndexError)
    if kind in (str, range) and isinstance(index, Slice):
        return natively(
            ev, lambda whole, *bounds: whole[slice(*bounds)], [container, index.start, index.stop, index.step]
        )
    if kind is str:
        return natively(ev, str.__getitem__, [container, index])
    if isinstance(container, EnumType):
        return natively(ev, container.__getitem__, [index])
    if isinstance(container, type) and hasattr(container, "__class_getitem__"):
        return container
    if hasattr(kind, "__getitem__"):
        raise Refusal(f"indexing a {kind.__name__} is not modelled; use a tuple, list, dict or Map")
    ev.fail(TypeError)


def _with_bounds(
    ev: Evaluator, index: Slice, action: Callable[[Term | None, Term | None, int], Value]
) -> Value:
    def bound(value: Value) -> Term | None:
        return None if value is None else as_index(ev, value)

    def with_step(step: Value) -> Value:
        stride = 1 if step is None else as_index(ev, step).data
        if stride == 0:
            ev.fail(ValueError)
        return ev.each(
            index.start, lambda a: ev.each(index.stop, lambda b: action(bound(a), bound(b), stride))
        )

    return for_each_value(ev, index.step, with_step)


def _changing(
    ev: Evaluator, container: Value, name: str, args: list[Value], change: Callable[[Value], Value]
) -> None:
    def on_one(option: Value) -> None:
        kind = kind_of(option)
        if method := own_method(kind, name):
            ev.call(method, [option, *args])
        elif not hasattr(kind, name):
            ev.fail(TypeError)
        elif kind not in (list, dict):
            raise Refusal(f"changing a {kind.__name__} is not modelled; use a list or a dict")
        else:
            form = ev.load(changeable(option))
            ev.write(option, change(in_order(ev, form) if kind is list else form))

    ev.each(container, on_one)


def _spliced(ev: Evaluator, items: Seq, index: Slice, new: Seq) -> Value:
    def between(start: Term | None, stop: Term | None, step: int) -> Seq:
        if step != 1:
            raise Refusal("changing a slice with a step is not modelled")
        first, end = sequences.slice_bounds(sequences.length_of(items), start, stop, 1)
        before = sequences.sliced(items, list, None, first, 1)
        after = sequences.sliced(items, list, logic.maximum(first, end), None, 1)
        return sequences.concatenated(list, sequences.concatenated(list, before, new), after)

    return _with_bounds(ev, index, between)


def set_item(ev: Evaluator, container: Value, index: Value, value: Value) -> None:
    def change(form: Value) -> Value:
        if isinstance(form, Keyed):
            keyed.require_hashable(ev, index)
            builder = keyed.Builder(ev, form)
            builder.put(TRUE, index, value)
            return builder.build()
        if isinstance(index, Slice):
            return _spliced(ev, form, index, collect(ev, value))
        return sequences.replaced(form, position(ev, index, sequences.length_of(form)), value)

    _changing(ev, container, "__setitem__", [index, value], change)


def delete_item(ev: Evaluator, container: Value, index: Value) -> None:
    def change(form: Value) -> Value:
        if isinstance(form, Keyed):
            keyed.require_hashable(ev, index)
            ev.fail_if(negate(keyed.has(ev, form, index)), KeyError)
            return keyed.without_key(ev, form, index)
        if isinstance(index, Slice):
            return _spliced(ev, form, index, guarded(list, ()))
        return sequences.removed(form, position(ev, index, sequences.length_of(form)))

    _changing(ev, container, "__delitem__", [index], change)
