"""`collections.defaultdict` and `OrderedDict`, of any size or not. Most of it is done as for a dict."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from dataclasses import replace
from functools import partial

from ruleproof import logic
from ruleproof.logic import TRUE, Term, negate
from ruleproof.symbolic.datamodel.equality import equal, is_unhashable
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.lookahead import apart_from
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import Flag, is_callable
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import first_of, merge
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, class_of, require_ref
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.sequences import Seq, any_one, tuple_of
from ruleproof.symbolic.values.unbounded.backed import as_built_in
from ruleproof.symbolic.values.unbounded.dictionaries import DefaultDictionary, OrderedDictionary
from ruleproof.symbolic.values.unbounded.sorts import same_rows
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.views import TableView

_BOTH = (defaultdict, OrderedDict)


@models(defaultdict)
def _defaultdict(ev: Evaluator, factory: Value = None, source: Value = (), /, **named: Value) -> Value:
    def checked(option: Value) -> Value:
        if option is not None and not is_callable(class_of(option)):
            raise Refusal("the factory of a defaultdict must be None or a function")
        return option

    factory = ev.flow.each(factory, checked)
    return ev.heap.new(DefaultDictionary(form_of(ev, ev.call(dict, [source], named)), factory))


@models(OrderedDict)
def _ordered_dict(ev: Evaluator, source: Value = (), /, **named: Value) -> Value:
    _update(ev, made := ev.heap.new(OrderedDictionary(keyed.empty(dict))), source, **named)
    return made


@models(OrderedDict.fromkeys)
def _fromkeys(ev: Evaluator, keys: Value, value: Value = None, /) -> Value:
    return ev.heap.new(OrderedDictionary(form_of(ev, ev.call(dict.fromkeys, [keys, value]))))


@method("default_factory", defaultdict, is_property=True)
def _default_factory(ev: Evaluator, mapping: Value, /) -> Value:
    return DefaultDictionary.of(ev, mapping).factory(ev)


@method("__getitem__", defaultdict)
def _get_item(ev: Evaluator, mapping: Value, key: Value, /) -> Value:
    form = DefaultDictionary.of(ev, mapping)

    def made_by(factory: Value) -> Value:
        if factory is None:
            ev.flow.fail(KeyError)
        _set_item(ev, mapping, key, value := ev.call(factory))
        return value

    return ev.flow.branch(
        form.contains(ev, key),
        lambda: form.get_item(ev, key),
        lambda: ev.flow.each(form.factory(ev), made_by),
    )


@method("__setitem__", defaultdict)
def _set_item(ev: Evaluator, mapping: Value, key: Value, value: Value, /) -> Value:
    return as_built_in(ev, mapping, "__setitem__", key, value)


@method("__setitem__", OrderedDict)
def _put(ev: Evaluator, mapping: Value, key: Value, value: Value, /) -> None:
    before = OrderedDictionary.of(ev, mapping)
    _set_item(ev, mapping, key, value)
    if not isinstance(before.content, Keyed):
        newest = merge(before.contains(ev, key), before.newest, tuple_of(key))
        ev.heap.write(require_ref(mapping), replace(OrderedDictionary.of(ev, mapping), newest=newest))


def _at_a_key(name: str, ev: Evaluator, mapping: Value, key: Value, default: Value = ABSENT, /) -> Value:
    return as_built_in(ev, mapping, name, key, *[default] * (default is not ABSENT))


@method("__delitem__", *_BOTH)
def _delete_item(ev: Evaluator, mapping: Value, key: Value, /) -> Value:
    return as_built_in(ev, mapping, "__delitem__", key)


def _view(part: str, ev: Evaluator, mapping: Value, /) -> Value:
    return TableView(mapping, part)


for _name in ("get", "pop", "setdefault"):
    method(_name, *_BOTH)(partial(_at_a_key, _name))
for _name in ("keys", "values", "items"):
    method(_name, *_BOTH)(partial(_view, _name))


@method("clear", *_BOTH)
def _clear(ev: Evaluator, mapping: Value, /) -> Value:
    return as_built_in(ev, mapping, "clear")


@method("copy", *_BOTH)
def _copy(ev: Evaluator, mapping: Value, /) -> Value:
    return ev.heap.new(form_of(ev, mapping))


@method("update", *_BOTH)
def _update(ev: Evaluator, mapping: Value, source: Value = (), /, **named: Value) -> Value:
    added = apart_from(ev, require_ref(mapping), [source], lambda: ev.call(dict, [source], named))
    return as_built_in(ev, mapping, "update", added)


@method("popitem", defaultdict)
def _pop_last(ev: Evaluator, mapping: Value, /) -> Value:
    return as_built_in(ev, mapping, "popitem")


@method("popitem", OrderedDict)
def _popitem(ev: Evaluator, mapping: Value, /, last: Flag = True) -> Value:
    form = OrderedDictionary.of(ev, mapping)
    if not isinstance(content := form.content, Keyed):
        entry = _pop_last(ev, mapping)  # Without an order, that is any of them.

        def is_possible(newest: Value) -> Term:
            if newest is None:
                return TRUE
            keys = Table.of(ev, content).keys
            is_newest = same_rows(*(keys.row(Seq.of(ev, each).items[0]) for each in (entry, newest)))
            return logic.iff(is_newest, logic.either(ev.truth(last), negate(ev.truth(mapping))))

        ev.flow.assume(ev.flow.test_each(form.newest, is_possible))
        return entry

    def first() -> Value:
        ev.flow.fail_if(negate(content.truth(ev)), KeyError)
        key = any_one(ev, content.elements(ev))
        return tuple_of(key, as_built_in(ev, mapping, "pop", key))

    return ev.flow.branch(ev.truth(last), lambda: _pop_last(ev, mapping), first)


@method("move_to_end", OrderedDict)
def _move_to_end(ev: Evaluator, mapping: Value, /, key: Value, last: Flag = True) -> None:
    form, ref = OrderedDictionary.of(ev, mapping), require_ref(mapping)
    ev.flow.refuse_if(is_unhashable(key), "this key has no hash")  # An empty one does not ask for it.
    value = form.get_item(ev, key)
    if not isinstance(content := form.content, Keyed):
        return ev.heap.write(ref, replace(form, newest=merge(ev.truth(last), tuple_of(key), None)))
    # It keeps the key that it has, which may be 1 where True is asked for.
    own = first_of([(logic.both(each.guard, equal(ev, key, each.key)), each.key) for each in content.entries])
    rest, moved = keyed.without_key(ev, content, key), Entry(TRUE, own, value)
    ev.flow.branch(
        ev.truth(last),
        lambda: ev.heap.write(ref, form.holding(replace(rest, loose=(*rest.loose, moved)))),
        lambda: ev.heap.write(ref, form.holding(replace(rest, known={}, loose=(moved, *rest.entries)))),
    )
    return None
