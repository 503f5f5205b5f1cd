"""Sets, dicts and Maps of any size."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import nullcontext
from functools import reduce

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import TRUE, negate
from ruleproof.logic.binders.orders import Selection
from ruleproof.symbolic.datamodel.equality import equal, is_unhashable, require_hashable
from ruleproof.symbolic.datamodel.kind import allocate, form_of
from ruleproof.symbolic.operations.iteration import as_set
from ruleproof.symbolic.operations.lookahead import apart_from, without_effects
from ruleproof.symbolic.operations.unbounded.gathering import (
    Gathered,
    Part,
    gather,
    mapping_of,
    only_form,
    set_of,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, merge
from ruleproof.symbolic.state.values import ABSENT, Ref, Refusal, Value, lowered, require_ref
from ruleproof.symbolic.stdlib.unbounded.overloads import F, Usual, has_any_size, methods, overloads
from ruleproof.symbolic.stdlib.unbounded.reductions import any_item
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import tuple_of
from ruleproof.symbolic.values.unbounded import tables
from ruleproof.symbolic.values.unbounded.tables import OPERATIONS, Table, as_tables
from ruleproof.symbolic.values.unbounded.templates import some, stored
from ruleproof.symbolic.values.unbounded.views import TableView

_READING_ALL = ("union", "update", "difference", "symmetric_difference")
"""CPython may end any other method of a set as soon as it knows the answer."""


def _table_in(ev: Evaluator, value: Value) -> Table | None:
    value = only_form(ev, value)
    return (
        None
        if isinstance(value, Union) or not isinstance(form := form_of(ev, value).backing(), Table)
        else form
    )


def elements_of(ev: Evaluator, source: Value, cls: type = set) -> Table | Value:
    """The items as a set of any size, or if there is a bound on their number an iterable of them."""
    if (table := _table_in(ev, source)) is not None:
        return table.as_class(cls)
    found = gather(ev, source)
    return set_of(ev, found, cls) if isinstance(found, Gathered) else found


def _entries_of(ev: Evaluator, source: Value, cls: type) -> Table | Value:
    if (table := _table_in(ev, source)) is not None and table.is_mapping:
        return table.as_class(cls)
    if any(hasattr(each, "keys") for each in classes_of([source])):
        return source  # CPython reads this by its keys, and not as an iterable of pairs.
    found = gather(ev, source)
    return mapping_of(ev, found, cls) if isinstance(found, Gathered) else found


def _constructor(cls: type, read: Callable[[Evaluator, Value, type], Value]) -> None:
    @overloads(cls, reads_iterables=True)
    def make(ev: Evaluator, usual: Usual, source: Value, /) -> Value:
        found = read(ev, source, cls)
        return allocate(ev, found) if isinstance(found, Table) else usual(found)


_constructor(set, elements_of)
_constructor(frozenset, elements_of)
_constructor(dict, _entries_of)
_constructor(Map, _entries_of)


def _operands(ev: Evaluator, name: str, receiver: Value, others: tuple[Value, ...]) -> list[Value]:
    def read() -> list[Value]:
        with nullcontext() if name.startswith(_READING_ALL) else without_effects(ev, *others):
            return [elements_of(ev, each) for each in others]

    return apart_from(ev, receiver, others, read) if isinstance(receiver, Ref) else read()


def _set_method(
    name: str, classes: tuple[type, ...], answer: Callable[[Evaluator, Value, list[Table]], Value]
) -> None:
    @overloads(*methods(name, *classes), reads_iterables=True)
    def model(ev: Evaluator, usual: Usual, receiver: Value, /, *others: Value) -> Value:
        operands = _operands(ev, name, receiver, others)
        if not any(isinstance(each, Table) for each in (form_of(ev, receiver), *operands)):
            return usual(receiver, *operands)
        forms = (each if isinstance(each, Table) else as_set(ev, each) for each in operands)
        return answer(ev, receiver, as_tables(form_of(ev, receiver), *forms))


def _set_operation(name: str, in_place: str, operator: type[ast.operator]) -> None:
    operation = OPERATIONS[operator]
    _set_method(name, (set, frozenset), lambda ev, _, sets: allocate(ev, reduce(operation, sets)))
    _set_method(
        in_place, (set,), lambda ev, own, sets: ev.heap.write(require_ref(own), reduce(operation, sets))
    )


_set_operation("union", "update", ast.BitOr)
_set_operation("intersection", "intersection_update", ast.BitAnd)
_set_operation("difference", "difference_update", ast.Sub)
_set_operation("symmetric_difference", "symmetric_difference_update", ast.BitXor)
_set_method("issubset", (set, frozenset), lambda ev, _, sets: lowered(tables.is_subset(*sets)))
_set_method("issuperset", (set, frozenset), lambda ev, _, sets: lowered(tables.is_subset(*sets[::-1])))
_set_method(
    "isdisjoint", (set, frozenset), lambda ev, _, sets: lowered(negate(tables.intersected(*sets).truth(ev)))
)


def _on_a_table(name: str, *classes: type) -> Callable[[F], F]:
    """Registers the model of a method of a set or mapping of any size. It gets the content too."""

    def register(run: F) -> F:
        def model(ev: Evaluator, usual: Usual, receiver: Value, /, *args: Value) -> Value:
            form = form_of(ev, receiver)
            return run(ev, receiver, form, *args) if isinstance(form, Table) else usual(receiver, *args)

        overloads(*methods(name, *classes))(model)
        return run

    return register


def _with_one(ev: Evaluator, table: Table, key: Value, value: Value) -> list[Table]:
    """The table, and another with just this entry."""
    require_hashable(ev, key)
    key = ev.flow.each(key, lambda option: option)
    return as_tables(table, Keyed(table.cls, {}, (Entry(TRUE, key, stored(ev, value)),)))


@_on_a_table("add", set)
@_on_a_table("__setitem__", dict)
def _put(ev: Evaluator, receiver: Value, table: Table, key: Value, value: Value = None) -> None:
    ev.heap.write(require_ref(receiver), tables.united(*_with_one(ev, table, key, value)))


@_on_a_table("discard", set)
def _discard(ev: Evaluator, receiver: Value, table: Table, key: Value) -> None:
    keyed.require_findable(ev, key)
    ev.heap.write(require_ref(receiver), tables.difference(*_with_one(ev, table, key, None)))


@_on_a_table("remove", set)
def _remove(ev: Evaluator, receiver: Value, table: Table, key: Value) -> None:
    ev.flow.fail_if(negate(table.contains(ev, key)), KeyError)
    _discard(ev, receiver, table, key)


def _any_key(ev: Evaluator, table: Table) -> Value:
    found = gather(ev, table)
    assert isinstance(found, Gathered)
    return any_item(ev, found, KeyError)


@_on_a_table("pop", set)
def _pop_any(ev: Evaluator, receiver: Value, table: Table) -> Value:
    _discard(ev, receiver, table, key := _any_key(ev, table))
    return key


@_on_a_table("get", dict, Map)
def _get(ev: Evaluator, receiver: Value, table: Table, key: Value, default: Value = None) -> Value:
    require_hashable(ev, key)
    is_present, value = table.look_up(key)
    return default if value is ABSENT else merge(is_present, value, default)


@_on_a_table("setdefault", dict)
def _setdefault(ev: Evaluator, receiver: Value, table: Table, key: Value, default: Value = None) -> Value:
    _put(ev, receiver, table, key, value := _get(ev, receiver, table, key, default))
    return value


@_on_a_table("pop", dict)
@_on_a_table("__delitem__", dict)
def _pop(ev: Evaluator, receiver: Value, table: Table, key: Value, default: Value = ABSENT) -> Value:
    ev.flow.refuse_if(is_unhashable(key), "this key has no hash")  # An empty dict does not ask for it.
    value = table.get_item(ev, key) if default is ABSENT else _get(ev, receiver, table, key, default)
    _discard(ev, receiver, table, key)
    return value


@_on_a_table("popitem", dict)
def _popitem(ev: Evaluator, receiver: Value, table: Table) -> Value:
    return tuple_of(key := _any_key(ev, table), _pop(ev, receiver, table, key))


@overloads(*methods("update", dict), reads_iterables=True)
def _update(ev: Evaluator, usual: Usual, mapping: Value, source: Value, /) -> Value:
    added = apart_from(ev, require_ref(mapping), [source], lambda: _entries_of(ev, source, dict))
    if not (isinstance(added, Table) or has_any_size(ev, mapping)):
        return usual(mapping, added)
    forms = form_of(ev, mapping), added if isinstance(added, Table) else form_of(ev, ev.call(dict, [added]))
    ev.heap.write(require_ref(mapping), tables.united(*as_tables(*(stored(ev, each) for each in forms))))
    return None


@overloads(dict.fromkeys, reads_iterables=True)
def _fromkeys(ev: Evaluator, usual: Usual, source: Value, value: Value = None, /) -> Value:
    if not isinstance(keys := elements_of(ev, source), Table):
        return usual(keys, value)
    kept = stored(ev, value)
    return ev.heap.new(Table.made(dict, keys.keys, lambda row: keys.at(row)._replace(value=kept)))


for _part in ("keys", "values", "items"):
    _on_a_table(_part, dict, Map)(lambda ev, receiver, table, part=_part: TableView(receiver, part))


@_on_a_table("dom", Map)
def _domain(ev: Evaluator, receiver: Value, table: Table) -> Value:
    return table.as_class(frozenset)


@_on_a_table("rng", Map)
def _range(ev: Evaluator, receiver: Value, table: Table) -> Value:
    return elements_of(ev, TableView(receiver, "values"), frozenset)


@overloads(*methods("munion", Map))
def _munion(ev: Evaluator, usual: Usual, mapping: Value, other: Value) -> Value:
    own, added = as_tables(*(stored(ev, form_of(ev, only_form(ev, each))) for each in (mapping, other)))
    if not added.is_mapping:
        raise Refusal("munion is modelled for a dict or a Map")
    members, _, value = tables.intersected(own, added).members()
    if ABSENT not in (own.slot.value, added.slot.value):
        clash = some(ev, members, lambda: negate(equal(ev, value, added.at(members.variables).value)))
        ev.flow.fail_if(clash, ValueError)
    return tables.united(own, added)


@_on_a_table("inverse", Map)
def _inverse(ev: Evaluator, receiver: Value, table: Table) -> Value:
    (first, key, value), (second, other_key, other) = table.members(), table.members()

    def is_twin() -> logic.Term:
        return logic.both(equal(ev, value, other), negate(equal(ev, key, other_key)))

    found = Gathered([Part(Selection((first,)), tuple_of(value, key))], ordered=True)
    inverted = mapping_of(ev, found, Map)
    ev.flow.fail_if(some(ev, first, lambda: some(ev, second, is_twin)), ValueError)
    return inverted
