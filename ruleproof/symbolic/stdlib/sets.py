"""Sets, VDM's operators on them, and `choose`."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial

from ruleproof import logic
from ruleproof.language.logic import choose as free_choice
from ruleproof.language.sets import dinter, power
from ruleproof.logic import FALSE, Term, integer, negate
from ruleproof.symbolic.datamodel.kind import allocate
from ruleproof.symbolic.operations.iteration import as_set, collect, vetted
from ruleproof.symbolic.operations.lookahead import apart_from, without_effects
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Items, iterable
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import ZERO, Ref, Refusal, Value, lowered, require_ref
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import any_one, picked

_Operation = Callable[[Evaluator, Keyed, Keyed], Keyed]
_MOST_IN_A_POWER_SET = 10


@models(set)
def _set(ev: Evaluator, items: Value = (), /) -> Value:
    return ev.heap.new(as_set(ev, items))


@models(frozenset)
def _frozenset(ev: Evaluator, items: Value = (), /) -> Value:
    return lowered(as_set(ev, items, frozenset))


def _as_far_as_needed(ev: Evaluator, source: Value) -> Keyed:
    """The elements, for an operation that CPython ends as soon as it knows the answer."""
    with without_effects(ev, source):
        return as_set(ev, source)


def _combined(operation: _Operation, ev: Evaluator, receiver: Value, /, *others: Value) -> Keyed:
    def read() -> list[Keyed]:
        elements = _as_far_as_needed if operation is keyed.intersected else as_set
        return [elements(ev, iterable(ev, each)) for each in others]

    operands = apart_from(ev, receiver, others, read) if isinstance(receiver, Ref) else read()
    result = Keyed.of(ev, receiver)
    for operand in operands:
        result = operation(ev, result, operand)
    return result


def _register(name: str, in_place: str, operation: _Operation) -> None:
    @method(name, set, frozenset)
    def combine(ev: Evaluator, receiver: Value, /, *others: Value) -> Value:
        return allocate(ev, _combined(operation, ev, receiver, *others))

    @method(in_place, set)
    def change(ev: Evaluator, receiver: Value, /, *others: Value) -> None:
        ev.heap.write(require_ref(receiver), _combined(operation, ev, receiver, *others))


_register("union", "update", keyed.united)
_register("intersection", "intersection_update", keyed.intersected)
_register("difference", "difference_update", keyed.difference)


@method("symmetric_difference", set, frozenset)
def _symmetric_difference(ev: Evaluator, receiver: Value, other: Value, /) -> Value:
    return allocate(ev, _combined(keyed.symmetric_difference, ev, receiver, other))


@method("symmetric_difference_update", set)
def _symmetric_difference_update(ev: Evaluator, receiver: Value, other: Value, /) -> None:
    ev.heap.write(require_ref(receiver), _combined(keyed.symmetric_difference, ev, receiver, other))


@method("issubset", set, frozenset)
def _issubset(ev: Evaluator, receiver: Value, other: Items, /) -> Value:
    return lowered(keyed.is_subset(ev, Keyed.of(ev, receiver), _as_far_as_needed(ev, other)))


@method("issuperset", set, frozenset)
def _issuperset(ev: Evaluator, receiver: Value, other: Items, /) -> Value:
    return lowered(keyed.is_subset(ev, _as_far_as_needed(ev, other), Keyed.of(ev, receiver)))


@method("isdisjoint", set, frozenset)
def _isdisjoint(ev: Evaluator, receiver: Value, other: Value, /) -> Value:
    return lowered(negate(ev.truth(_combined(keyed.intersected, ev, receiver, other))))


@method("add", set)
def _add(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    ev.heap.write(ref := require_ref(receiver), keyed.with_entry(ev, Keyed.of(ev, ref), element))


@method("discard", set)
def _discard(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    keyed.require_findable(ev, element)
    ev.heap.write(ref := require_ref(receiver), keyed.without_key(ev, Keyed.of(ev, ref), element))


@method("remove", set)
def _remove(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    keyed.require_findable(ev, element)
    ev.flow.fail_if(negate(keyed.has(ev, Keyed.of(ev, receiver), element)), KeyError)
    _discard(ev, receiver, element)


@method("pop", set)
def _pop(ev: Evaluator, receiver: Value, /) -> Value:
    ev.flow.fail_if(negate(ev.truth(receiver)), KeyError)
    element = any_one(ev, collect(ev, receiver))
    _discard(ev, receiver, element)
    return element


@models(dinter)
def _dinter(ev: Evaluator, sets: Value) -> Value:
    def members_of(value: Value) -> Value:
        return as_set(ev, value, frozenset).lowered()

    found = collect(ev, vetted(ev, sets, lambda each: logic.boolean(classes_of([each]) != {frozenset}))).pairs
    pairs = [
        (guard, Keyed.of(ev, ev.flow.branch(guard, partial(members_of, each), frozenset)))
        for guard, each in found
    ]
    ev.flow.fail_if(negate(logic.any_of(guard for guard, _ in pairs)), ValueError)
    everything = keyed.empty(frozenset)
    for _, members in pairs:
        everything = keyed.united(ev, everything, members)

    def is_in_all(entry: Entry) -> Term:
        return logic.all_of(
            logic.either(negate(g), keyed.has(ev, members, entry.key)) for g, members in pairs
        )

    return lowered(keyed.kept(everything, is_in_all))


@models(power)
def _power(ev: Evaluator, elements: Value) -> Value:
    members = as_set(ev, elements, frozenset)
    if members.loose or len(members.known) > _MOST_IN_A_POWER_SET:
        raise Refusal(f"power is modelled for sets of at most {_MOST_IN_A_POWER_SET} possible elements")
    subsets = (
        each
        for size in range(len(members.known) + 1)
        for each in itertools.combinations(members.entries, size)
    )
    entries = [
        Entry(logic.all_of(e.guard for e in each), frozenset(e.key for e in each), None) for each in subsets
    ]
    return lowered(Keyed(frozenset, {entry.key: entry for entry in entries if entry.guard is not FALSE}))


@models(free_choice)
def _choose(ev: Evaluator, values: Items) -> Value:
    if isinstance(values, range | Range):
        numbers = Range.lift(values)
        length = numbers.size
        ev.flow.fail_if(logic.at_most(length, integer(0)), ValueError)
        at = ev.choices.pick(length.domain.high)
        return ev.choices.picked(numbers.at(logic.ite(logic.less(at, length), at, ZERO)))
    with without_effects(ev, values):
        items = collect(ev, values)
    ev.flow.fail_if(negate(logic.any_of(items.guards)), ValueError)
    return picked(ev, items, is_free=True)
