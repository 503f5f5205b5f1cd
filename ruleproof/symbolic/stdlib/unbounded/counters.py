"""`collections.Counter`, whether or not there is a bound on its size."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Annotated

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.binders.sums import total
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.equality import equal_where, is_unhashable
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import collect, vetted
from ruleproof.symbolic.operations.lookahead import apart_from
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.operations.unbounded.gathering import Gathered, gather, set_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import (
    ABSENT,
    ZERO,
    Refusal,
    Value,
    class_of,
    lowered,
    require_ref,
    term_of,
)
from ruleproof.symbolic.stdlib import prelude_collections as prelude
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.unbounded.counters import Combine, Tally
from ruleproof.symbolic.values.unbounded.sorts import Row, same_rows
from ruleproof.symbolic.values.unbounded.tables import Slot, Table
from ruleproof.symbolic.values.unbounded.views import TableView


def _of_any_number(ev: Evaluator, found: Gathered) -> Tally:
    keys = set_of(ev, found, set)

    def slot_at(row: Row) -> Slot:
        hits = ((items, same_rows(row, keys.keys.row(item))) for items, item in found.parts)
        count = logic.add(*(total(items.binders, logic.both(items.guard, hit)) for items, hit in hits))
        return Slot(logic.less(ZERO, count), keys.at(row).supports, lowered(count))

    counts, size = Table.made(dict, keys.keys, slot_at), logic.add(*(part.items.size for part in found.parts))
    members, _, count = counts.members()
    summed = total([members], logic.TRUE, term_of(count))
    note_lemma(logic.equal(summed, size), about=[summed])
    note_lemma(logic.equal(counts.size, keys.size), about=[counts.size])
    return Tally(counts, size)


@per_option
def _counted(ev: Evaluator, source: Value) -> Tally:
    form = form_of(ev, source).backing()
    if isinstance(form, Tally):
        return form
    if hasattr(class_of(source), "keys"):
        if not (isinstance(form, Keyed | Table) and form.cls in (dict, Map)):
            raise Refusal(f"a Counter is not modelled for a {form.cls.__name__}")
        return Tally.of_dict(form)
    if isinstance(found := gather(ev, () if source is None else source), Gathered):
        return _of_any_number(ev, found)
    items = collect(ev, vetted(ev, found, is_unhashable))
    keys = keyed.built(ev, dict, (Entry(guard, item, None) for guard, item in items.pairs), items.ordered)
    entries = [
        each._replace(value=lowered(logic.add(*(equal_where(ev, g, each.key, x) for g, x in items.pairs))))
        for each in keys.entries
    ]
    known = dict(zip(keys.known, entries, strict=False))
    return Tally(Keyed(dict, known, tuple(entries[len(known) :]), keys.ordered), items.size)


@models(Counter)
def _counter(ev: Evaluator, source: Value = None, /) -> Value:
    return ev.heap.new(Tally.of(ev, _counted(ev, source)))


@method("copy", Counter)
def _copy(ev: Evaluator, counter: Value, /) -> Value:
    return ev.heap.new(Tally.of(ev, counter))


def _change(combine: Combine, ev: Evaluator, counter: Value, source: Value = None, /) -> None:
    ref = require_ref(counter)
    other = Tally.of(ev, apart_from(ev, ref, [source], lambda: _counted(ev, source)))
    ev.heap.write(ref, Tally.of(ev, ref).combined(ev, other, combine, keeps_all=True))


method("update", Counter)(partial(_change, logic.add))
method("subtract", Counter)(partial(_change, logic.subtract))


def _as_a_dict(name: str, ev: Evaluator, counter: Value, *args: Value) -> Value:
    """Call the method that a Counter inherits."""
    ref, counts = require_ref(counter), ev.heap.new(Tally.of(ev, counter).counts)
    result = ev.call(ev.attribute(counts, name), args)
    changed = form_of(ev, counts)
    assert isinstance(changed, Keyed | Table)
    ev.heap.write(ref, Tally.of_dict(changed))
    return result


@method("__setitem__", Counter)
def _set_item(ev: Evaluator, counter: Value, key: Value, count: Value, /) -> None:
    _as_a_dict("__setitem__", ev, counter, key, count)


@method("__delitem__", Counter)
def _delete_item(ev: Evaluator, counter: Value, key: Value, /) -> None:
    ev.flow.branch(Tally.of(ev, counter).contains(ev, key), lambda: _as_a_dict("pop", ev, counter, key, 0))


@method("get", Counter)
def _get(ev: Evaluator, counter: Value, key: Value, default: Value = None, /) -> Value:
    tally = Tally.of(ev, counter)
    return merge(tally.contains(ev, key), tally.get_item(ev, key), default)


def _view(part: str, ev: Evaluator, counter: Value, /) -> Value:
    return TableView(counter, part)


for _part in ("keys", "values", "items"):
    method(_part, Counter)(partial(_view, _part))


@method("total", Counter)
def _total(ev: Evaluator, counter: Value, /) -> Value:
    known = Tally.of(ev, counter).total
    return ev.call(sum, [TableView(counter, "values")]) if known is None else lowered(known)


@method("pop", Counter)
def _pop(ev: Evaluator, counter: Value, key: Value, default: Value = ABSENT, /) -> Value:
    return _as_a_dict("pop", ev, counter, key, *[default] * (default is not ABSENT))


@method("setdefault", Counter)
def _setdefault(ev: Evaluator, counter: Value, key: Value, default: Value, /) -> Value:
    return _as_a_dict("setdefault", ev, counter, key, default)


def _without_arguments(name: str, ev: Evaluator, counter: Value, /) -> Value:
    return _as_a_dict(name, ev, counter)


for _name in ("clear", "popitem"):
    method(_name, Counter)(partial(_without_arguments, _name))


@method("most_common", Counter)
def _most_common(
    ev: Evaluator, counter: Value, /, n: Annotated[Value, only(int, type(None))] = None
) -> Value:
    return ev.call(prelude.most_common, [counter, n])


@method("elements", Counter)
def _elements(ev: Evaluator, counter: Value, /) -> Value:
    return ev.call(prelude.elements, [counter])
