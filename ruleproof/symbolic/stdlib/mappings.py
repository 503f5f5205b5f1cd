"""`dict` and `Map`. The methods of `Map` that are not here are read from its own source."""

from __future__ import annotations

from functools import partial

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.datamodel.equality import equal, is_unhashable, require_hashable
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import as_set, collect, merged_collections, vetted
from ruleproof.symbolic.operations.lookahead import apart_from, unseen_by
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, class_of, lowered, require_ref
from ruleproof.symbolic.syntax.assignment import has_room
from ruleproof.symbolic.values import keyed, sequences
from ruleproof.symbolic.values.keyed import Entry, Keyed, look_up
from ruleproof.symbolic.values.sequences import Seq, any_one, in_order, items_of, tuple_of
from ruleproof.symbolic.values.views import View


def _view(part: str, ev: Evaluator, mapping: Value, /) -> Value:
    return View(mapping, part)


for _part in ("keys", "values", "items"):
    method(_part, dict, Map)(partial(_view, _part))


@method("dom", Map, is_property=True)
def _domain(ev: Evaluator, mapping: Value, /) -> Value:
    return lowered(keyed.keys_as(frozenset, Keyed.of(ev, mapping)))


@method("rng", Map, is_property=True)
def _range(ev: Evaluator, mapping: Value, /) -> Value:
    return lowered(as_set(ev, View(mapping, "values"), frozenset))


def _is_no_pair(ev: Evaluator, row: Value) -> Term:
    """Whether the row may be anything but a key that has a hash, and a value."""
    form = form_of(ev, merged_collections(ev, row))
    is_pair = isinstance(form, Seq) and form.is_fixed and form.ordered and len(form.items) == 2
    return is_unhashable(Seq.of(ev, form).items[0]) if is_pair else TRUE


def _entries(ev: Evaluator, source: Value) -> Keyed:
    """A dict with the items of a mapping, or of an iterable of pairs."""

    def on_one(value: Value) -> Keyed:
        form = form_of(ev, value).as_mapping()
        if hasattr(class_of(value), "keys"):
            if not isinstance(form, Keyed):
                raise Refusal(f"a {class_of(value).__name__} is not modelled; use a dict or a Map")
            return form.as_class(dict)
        rows, entries = collect(ev, vetted(ev, value, partial(_is_no_pair, ev)), is_early=True), []
        for guard, row in rows.pairs:
            with unseen_by(ev, value):  # The row may have its own `__iter__`.
                pair = ev.flow.branch(guard, partial(_pair, ev, row), lambda: ABSENT)
            if pair is not ABSENT:
                entries.append(Entry(guard, *Seq.of(ev, merged_collections(ev, pair)).items))
        return keyed.built(ev, dict, entries, rows.ordered)

    return Keyed.of(ev, ev.flow.each(merged_collections(ev, source), on_one))


def _pair(ev: Evaluator, row: Value) -> Value:
    items = in_order(ev, collect(ev, row, tuple))
    ev.flow.fail_if(negate(has_room(items, 2, None)), ValueError)
    require_hashable(ev, items.at(integer(0)))
    return Seq.fixed(tuple, [items.at(integer(at)) for at in (0, 1)])


def _given(ev: Evaluator, source: Value, named: dict[str, Value]) -> Keyed:
    return keyed.Builder(ev, _entries(ev, source)).put_all(Entry(TRUE, *each) for each in named.items())


@models(dict)
def _dict(ev: Evaluator, source: Value = (), /, **named: Value) -> Value:
    return ev.heap.new(_given(ev, source, named))


@models(Map)
def _map(ev: Evaluator, source: Value = (), /) -> Value:
    return lowered(keyed.united(ev, keyed.empty(Map), _entries(ev, source)))


@models(dict.fromkeys)
def _fromkeys(ev: Evaluator, keys: Value, value: Value = None, /) -> Value:
    items = collect(ev, vetted(ev, keys, is_unhashable))
    entries = (Entry(guard, key, value) for guard, key in items.pairs)
    return ev.heap.new(keyed.built(ev, dict, entries, items.ordered))


@method("get", dict, Map)
def _get(ev: Evaluator, mapping: Value, key: Value, default: Value = None, /) -> Value:
    require_hashable(ev, key)
    present, value = look_up(ev, Keyed.of(ev, mapping), key)
    return default if value is ABSENT else merge(present, value, default)


@method("update", dict)
def _update(ev: Evaluator, mapping: Value, source: Value = (), /, **named: Value) -> None:
    added = apart_from(ev, require_ref(mapping), [source], lambda: _given(ev, source, named))
    ev.heap.write(require_ref(mapping), keyed.united(ev, Keyed.of(ev, mapping), added))


@method("setdefault", dict)
def _setdefault(ev: Evaluator, mapping: Value, key: Value, default: Value = None, /) -> Value:
    value = _get(ev, mapping, key, default)
    _set_item(ev, mapping, key, value)
    return value


@method("pop", dict)
def _pop(ev: Evaluator, mapping: Value, key: Value, default: Value = ABSENT, /) -> Value:
    held = Keyed.of(ev, require_ref(mapping))
    if (has_no_hash := is_unhashable(key)) is not FALSE:  # An empty dict does not ask for the hash.
        ev.flow.refuse_if(logic.both(has_no_hash, negate(held.truth(ev))), "this key has no hash")
    require_hashable(ev, key)
    present, value = look_up(ev, held, key)
    if default is ABSENT:
        ev.flow.fail_if(negate(present), KeyError)
    ev.heap.write(require_ref(mapping), keyed.without_key(ev, held, key))
    return value if default is ABSENT else default if value is ABSENT else merge(present, value, default)


@method("popitem", dict)
def _popitem(ev: Evaluator, mapping: Value, /) -> Value:
    ev.flow.fail_if(negate(ev.truth(mapping)), KeyError)
    key = any_one(ev, sequences.reversed_sequence(items_of(ev, mapping)))
    return tuple_of(key, _pop(ev, mapping, key))


@method("munion", Map)
def _munion(ev: Evaluator, mapping: Value, other: Value) -> Value:
    own, added = Keyed.of(ev, mapping), form_of(ev, merged_collections(ev, other))
    if not (isinstance(added, Keyed) and added.is_mapping):
        raise Refusal("munion is modelled for a dict or a Map")
    clashes = []
    for guard, key, value in added.entries:
        present, held = look_up(ev, own, key)
        if present is not FALSE:
            clashes.append(logic.all_of([guard, present, negate(equal(ev, held, value))]))
    ev.flow.fail_if(logic.any_of(clashes), ValueError)
    return lowered(keyed.united(ev, own, added))


@method("inverse", Map)
def _inverse(ev: Evaluator, mapping: Value, /) -> Value:
    inverted, clashes = keyed.Builder(ev, keyed.empty(Map)), []
    for guard, key, value in Keyed.of(ev, mapping).entries:
        require_hashable(ev, value, guard)
        clashes.append(logic.both(guard, keyed.has(ev, inverted.build(), value)))
        inverted.put(guard, value, key)
    ev.flow.fail_if(logic.any_of(clashes), ValueError)
    return lowered(inverted.build())


@method("__setitem__", dict)
def _set_item(ev: Evaluator, mapping: Value, key: Value, value: Value, /) -> None:
    ev.heap.write(ref := require_ref(mapping), keyed.with_entry(ev, Keyed.of(ev, ref), key, value))


@method("__delitem__", dict)
def _delete_item(ev: Evaluator, mapping: Value, key: Value, /) -> None:
    _pop(ev, mapping, key)


@method("clear", set, dict)
def _clear(ev: Evaluator, value: Value, /) -> None:
    ev.heap.write(ref := require_ref(value), keyed.empty(ref.cls))
