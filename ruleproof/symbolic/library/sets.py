"""Sets, and VDM's operators on them."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ruleproof import logic as terms
from ruleproof.language import logic
from ruleproof.language.sets import dinter, power
from ruleproof.logic import FALSE, TRUE, Domain, integer, negate
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.building import finished
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.iteration import collect
from ruleproof.symbolic.laziness import apart_from
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.operators import as_set, changeable, fresh
from ruleproof.symbolic.orders import any_one, picked
from ruleproof.symbolic.values import Entry, Keyed, Ref, Refusal, Span, Value, lowered

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Operation = Callable[[Flow, Keyed, Keyed], Keyed]
_MOST_IN_A_POWER_SET = 10

models(set)(lambda ev, items=(), /: ev.new(as_set(ev, items)))
models(frozenset)(lambda ev, items=(), /: finished(as_set(ev, items, frozenset)))


def _combined(operation: Operation, ev: Evaluator, receiver: Value, /, *others: Value) -> Keyed:
    def read() -> list[Keyed]:
        return [as_set(ev, other) for other in others]

    operands = apart_from(ev, receiver, others, read) if isinstance(receiver, Ref) else read()
    result: Keyed = content(ev, receiver)
    for operand in operands:
        result = operation(ev, result, operand)
    return result


def _register(name: str, in_place: str, operation: Operation) -> None:
    combine = partial(_combined, operation)
    method(name, set, frozenset)(lambda ev, *sets: fresh(ev, combine(ev, *sets)))
    method(in_place, set)(lambda ev, *sets: ev.write(changeable(sets[0]), combine(ev, *sets)))


_register("union", "update", keyed.united)
_register("intersection", "intersection_update", keyed.intersected)
_register("difference", "difference_update", keyed.difference)
_register("symmetric_difference", "symmetric_difference_update", keyed.symmetric_difference)


@method("issubset", set, frozenset)
def _issubset(ev: Evaluator, receiver: Value, other: Value, /) -> Value:
    return lowered(keyed.is_subset(ev, content(ev, receiver), as_set(ev, other)))


@method("issuperset", set, frozenset)
def _issuperset(ev: Evaluator, receiver: Value, other: Value, /) -> Value:
    return lowered(keyed.is_subset(ev, as_set(ev, other), content(ev, receiver)))


@method("isdisjoint", set, frozenset)
def _isdisjoint(ev: Evaluator, receiver: Value, other: Value, /) -> Value:
    return lowered(negate(ev.truth(_combined(keyed.intersected, ev, receiver, other))))


@method("add", set)
def _add(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    keyed.require_hashable(ev, element)
    ev.write(receiver, keyed.Builder(ev, ev.load(changeable(receiver))).put_all([Entry(TRUE, element, None)]))


@method("discard", set)
def _discard(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    keyed.require_findable(ev, element)
    ev.write(receiver, keyed.without_key(ev, ev.load(changeable(receiver)), element))


@method("remove", set)
def _remove(ev: Evaluator, receiver: Value, element: Value, /) -> None:
    keyed.require_findable(ev, element)
    ev.fail_if(negate(keyed.has(ev, content(ev, receiver), element)), KeyError)
    _discard(ev, receiver, element)


@method("pop", set)
def _pop(ev: Evaluator, receiver: Value, /) -> Value:
    ev.fail_if(negate(ev.truth(receiver)), KeyError)
    element = any_one(ev, collect(ev, receiver))
    _discard(ev, receiver, element)
    return element


@models(dinter)
def _dinter(ev: Evaluator, sets: Value) -> Value:
    pairs = [
        (
            guard,
            content(
                ev,
                ev.branch(
                    guard, partial(lambda each: finished(as_set(ev, each, frozenset)), each), frozenset
                ),
            ),
        )
        for guard, each in sequences.pairs_of(collect(ev, sets))
    ]
    ev.fail_if(negate(terms.any_of(guard for guard, _ in pairs)), ValueError)
    everything = keyed.empty(frozenset)
    for _, members in pairs:
        everything = keyed.united(ev, everything, members)

    def is_in_all(entry: Entry) -> terms.Term:
        return terms.all_of(
            terms.either(negate(g), keyed.has(ev, members, entry.key)) for g, members in pairs
        )

    return finished(keyed.kept(everything, is_in_all))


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
        Entry(terms.all_of(e.guard for e in each), frozenset(e.key for e in each), None) for each in subsets
    ]
    return finished(Keyed(frozenset, {entry.key: entry for entry in entries if entry.guard is not FALSE}))


@models(logic.choose)
def _choose(ev: Evaluator, values: Value) -> Value:
    if isinstance(values, range | Span):
        span = sequences.span_of(values)
        length = sequences.span_length(span)
        ev.fail_if(terms.at_most(length, integer(0)), ValueError)
        at = ev.free_choice(Domain(0, length.domain.high - 1))
        number = sequences.span_item(span, terms.ite(terms.less(at, length), at, integer(0)))
        ev.picks[-1] = number, ev.store
        return number
    items = collect(ev, values)
    ev.fail_if(negate(terms.any_of(items.guards)), ValueError)
    return picked(ev, items)
