"""`dict` and `Map`. The methods of `Map` that are not here are read from its own source."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, integer, negate
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.assignment import has_room
from ruleproof.symbolic.building import finished, fixed, tuple_of
from ruleproof.symbolic.equality import content, equal, look_up
from ruleproof.symbolic.iteration import View, collect, merged_kinds
from ruleproof.symbolic.laziness import apart_from
from ruleproof.symbolic.library.registry import method, models
from ruleproof.symbolic.merging import merge, rekinded
from ruleproof.symbolic.operators import as_set, changeable
from ruleproof.symbolic.orders import any_one, in_order
from ruleproof.symbolic.values import ABSENT, Entry, Keyed, Refusal, Value, kind_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

for _part in ("keys", "values", "items"):
    method(_part, dict, Map)(partial(lambda part, ev, mapping, /: View(mapping, part), _part))
method("dom", Map, is_property=True)(
    lambda ev, mapping: finished(keyed.keys_as(frozenset, content(ev, mapping)))
)
method("rng", Map, is_property=True)(
    lambda ev, mapping: finished(as_set(ev, View(mapping, "values"), frozenset))
)


def _entries(ev: Evaluator, source: Value) -> Keyed:
    """A dict with the items of a mapping, or of an iterable of pairs."""

    def on_one(value: Value) -> Keyed:
        form = content(ev, value)
        if hasattr(kind_of(value), "keys"):
            if not isinstance(form, Keyed):
                raise Refusal(f"a {kind_of(value).__name__} is not modelled; use a dict or a Map")
            return rekinded(form, dict)  # type: ignore[no-any-return]
        rows, entries = collect(ev, value), []
        for guard, row in sequences.pairs_of(rows):
            pair = ev.branch(guard, partial(_pair, ev, row), lambda: ABSENT)
            if pair is not ABSENT:
                entries.append(Entry(guard, *content(ev, merged_kinds(ev, pair)).items))
        return keyed.built(ev, dict, entries, rows.ordered)

    return ev.each(merged_kinds(ev, source), on_one)  # type: ignore[no-any-return]


def _pair(ev: Evaluator, row: Value) -> Value:
    items = in_order(ev, collect(ev, row, tuple))
    ev.fail_if(negate(has_room(items, 2, None)), ValueError)
    return fixed(tuple, [sequences.item_at(items, integer(at)) for at in (0, 1)])


def _given(ev: Evaluator, source: Value, named: dict[str, Value]) -> Keyed:
    return keyed.Builder(ev, _entries(ev, source)).put_all(Entry(TRUE, *each) for each in named.items())


models(dict)(lambda ev, source=(), /, **named: ev.new(_given(ev, source, named)))


@models(Map)
def _map(ev: Evaluator, source: Value = (), /) -> Value:
    return finished(keyed.united(ev, keyed.empty(Map), _entries(ev, source)))


@models(dict.fromkeys)
def _fromkeys(ev: Evaluator, keys: Value, value: Value = None, /) -> Value:
    items = collect(ev, keys)
    entries = (Entry(guard, key, value) for guard, key in sequences.pairs_of(items))
    return ev.new(keyed.built(ev, dict, entries, items.ordered))


@method("get", dict, Map)
def _get(ev: Evaluator, mapping: Value, key: Value, default: Value = None, /) -> Value:
    keyed.require_hashable(ev, key)
    present, value = look_up(ev, content(ev, mapping), key)
    return default if value is ABSENT else merge(present, value, default)


@method("update", dict)
def _update(ev: Evaluator, mapping: Value, source: Value = (), /, **named: Value) -> None:
    added = apart_from(ev, changeable(mapping), [source], lambda: _given(ev, source, named))
    ev.write(mapping, keyed.united(ev, ev.load(changeable(mapping)), added))


@method("setdefault", dict)
def _setdefault(ev: Evaluator, mapping: Value, key: Value, default: Value = None, /) -> Value:
    value = _get(ev, mapping, key, default)
    ev.write(mapping, keyed.Builder(ev, ev.load(changeable(mapping))).put_all([Entry(TRUE, key, value)]))
    return value


@method("pop", dict)
def _pop(ev: Evaluator, mapping: Value, key: Value, default: Value = ABSENT, /) -> Value:
    held = ev.load(changeable(mapping))
    keyed.require_hashable(ev, key)
    present, value = look_up(ev, held, key)
    if default is ABSENT:
        ev.fail_if(negate(present), KeyError)
    ev.write(mapping, keyed.without_key(ev, held, key))
    return value if default is ABSENT else default if value is ABSENT else merge(present, value, default)


@method("popitem", dict)
def _popitem(ev: Evaluator, mapping: Value, /) -> Value:
    ev.fail_if(negate(ev.truth(mapping)), KeyError)
    key = any_one(ev, sequences.reversed_sequence(keyed.listed(content(ev, mapping))))
    return tuple_of(key, _pop(ev, mapping, key))


@method("munion", Map)
def _munion(ev: Evaluator, mapping: Value, other: Value) -> Value:
    own, added = content(ev, mapping), content(ev, merged_kinds(ev, other))
    if not (isinstance(added, Keyed) and added.is_mapping):
        raise Refusal("munion is modelled for a dict or a Map")
    clashes = []
    for guard, key, value in added.entries:
        present, held = look_up(ev, own, key)
        if present is not FALSE:
            clashes.append(logic.all_of([guard, present, negate(equal(ev, held, value))]))
    ev.fail_if(logic.any_of(clashes), ValueError)
    return finished(keyed.united(ev, own, added))


@method("inverse", Map)
def _inverse(ev: Evaluator, mapping: Value, /) -> Value:
    inverted, clashes = keyed.Builder(ev, keyed.empty(Map)), []
    for guard, key, value in content(ev, mapping).entries:
        keyed.require_hashable(ev, value, guard)
        clashes.append(logic.both(guard, keyed.has(ev, inverted.build(), value)))
        inverted.put(guard, value, key)
    ev.fail_if(logic.any_of(clashes), ValueError)
    return finished(inverted.build())
