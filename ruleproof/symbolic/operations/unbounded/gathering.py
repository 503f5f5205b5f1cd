"""The items of an iterable, however many there are, and the collections that are made of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial, reduce
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import Term
from ruleproof.logic.binders import orders
from ruleproof.logic.binders.orders import Order, Selection
from ruleproof.logic.binders.ranges import Members, Window, threshold
from ruleproof.logic.binders.seams import seams
from ruleproof.logic.rewrite import assuming, substitute
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import (
    any_order,
    collect,
    generic_item,
    iterate,
    merged_collections,
    require_harmless_length,
)
from ruleproof.symbolic.operations.lookahead import without_effects
from ruleproof.symbolic.operations.yielded import Yielded, is_lazy
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, collapsed, first_of, options_of
from ruleproof.symbolic.state.values import UNORDERED, ZERO, Ref, Refusal, Value, serials
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded import sorts, tables
from ruleproof.symbolic.values.unbounded.arrays import Array, as_array, joined
from ruleproof.symbolic.values.unbounded.origins import Origin, note_origin
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort, same_rows
from ruleproof.symbolic.values.unbounded.tables import Slot, Table
from ruleproof.symbolic.values.unbounded.templates import instantiated, stored, terms_of


class Part(NamedTuple):
    """One item for each value of some binders. Without a binder it is a single item, under its guard."""

    items: Selection
    item: Value

    def at(self, values: Row) -> Value:
        return instantiated(self.item, dict(zip(self.items.variables, values, strict=True)))

    @property
    def hints(self) -> list[Term]:
        return list(terms_of(self.item))

    def listed(self, cls: type, order: Order) -> Array:
        return Array.made(cls, order.size, lambda place: self.at(order.at(place)))


class Gathered(NamedTuple):
    parts: list[Part]
    ordered: bool
    """False if some items came out of a set that is kept in slots."""


def only_form(ev: Evaluator, value: Value) -> Value:
    """The value without the options that the path rules out, and with its collections merged."""
    return merged_collections(ev, ev.flow.each(value, lambda option: option))


def is_unbounded(ev: Evaluator, value: Value) -> bool:
    return any(generic_item(ev, each) is not None for each in options_of(value))


def gather(ev: Evaluator, source: Value) -> Gathered | Value:
    """The items, or if there is a bound on their number an iterable that gives the same."""
    if not (ev.limiter.limits.is_any_size and (is_lazy(source) or is_unbounded(ev, source))):
        return source
    ev.flow.each(source, partial(require_harmless_length, ev))
    entry, parts, yielded = ev.flow.path, list[Part](), Yielded(ev)

    def visit(item: Value) -> None:
        guard, binders = ev.flow.path.since(entry), tuple(promise.binders)
        [guard] = assuming(Selection(binders).condition, [guard])
        parts.append(Part(Selection(binders, guard), stored(ev, item) if binders else item))
        if not binders:
            yielded.note(item)

    # All is read at once, so nothing may show that its consumer would have stopped sooner.
    is_caught = ev.flow.handler is not None and is_lazy(source)
    with (
        without_effects(ev, source) if is_caught else nullcontext(),
        ev.heap.freezing(next(serials)),
        any_order(ev, may_generalize=True) as promise,
    ):
        iterate(ev, source, visit, promise)
    yielded.require_unchanged()
    if promise.is_used and any(
        not isinstance(p.item, Ref) and fingerprint(p.item) == CHANGEABLE for p in parts
    ):
        raise Refusal(UNORDERED)
    if any(part.items.binders for part in parts):
        return Gathered(parts, not promise.is_used)
    return Seq.guarded(list, [(part.items.guard, part.item) for part in parts], not promise.is_used)


def any_of_them(ev: Evaluator) -> Term:
    """A term that tells one order, or one choice among equals, from another that is made later."""
    return ev.choices.position(math.inf)


def sequence_of(ev: Evaluator, source: Value, cls: type = list) -> Seq | Array:
    """As `collect`, for any number of items."""
    if ev.limiter.limits.is_any_size and is_unbounded(ev, source):
        value = only_form(ev, source)
        if not isinstance(value, Union) and type(form := form_of(ev, value).backing()) is Array:
            return form.as_class(cls)
    found = gather(ev, source)
    return listed(ev, found, cls) if isinstance(found, Gathered) else collect(ev, found, cls)


def listed(ev: Evaluator, found: Gathered, cls: type) -> Array:
    if not found.ordered:
        raise Refusal(UNORDERED)
    arrays = []
    for outermost, group in itertools.groupby(found.parts, lambda part: part.items.binders[:1]):
        parts = list(group)
        if not outermost:
            arrays.append(as_array(ev, Seq.guarded(cls, [(each.items.guard, each.item) for each in parts])))
        else:
            arrays.append(_in_turn(ev, parts[0] if len(parts) == 1 else _interleaved(parts), cls))
    return reduce(joined, arrays)


def _interleaved(parts: Sequence[Part]) -> Part:
    """Several items in each round of the same loops, as one more loop inside those."""
    binders, inner = parts[0].items.binders, Window.between(ZERO, logic.integer(len(parts)))
    if any(each.items.binders != binders for each in parts) or not parts[0].items.is_ordered:
        raise Refusal("a comprehension of any length is modelled only if its loops of fixed length come last")
    turns = [logic.equal(inner.variable, logic.integer(at)) for at in range(len(parts))]
    guard = logic.any_of(logic.both(turn, each.items.guard) for turn, each in zip(turns, parts, strict=True))
    item = first_of([(turn, each.item) for turn, each in zip(turns, parts, strict=True)])
    return Part(Selection((*binders, inner), guard), item)


def _in_turn(ev: Evaluator, part: Part, cls: type) -> Array:
    match part.items:
        case Selection([Window() as window], guard):
            if window.variable in logic.postorder([guard]):
                pieces = seams(window, [guard, *part.hints])
                array = reduce(joined, (_filtered(part, cls, *each) for each in pieces))
                note_origin(array.size, array.item, Origin(*part))
                return array
            size = logic.ite(guard, logic.maximum(logic.subtract(window.high, window.low), ZERO), ZERO)
            return Array.made(cls, size, lambda place: part.at([logic.add(window.low, place)]))
    rank = part.items.variables if part.items.is_ordered else [any_of_them(ev)]
    array = part.listed(cls, orders.in_order(part.items, rank, part.hints))
    note_origin(array.size, array.item, Origin(*part))
    return array


def _filtered(part: Part, cls: type, window: Window, truths: Mapping[Term, Term]) -> Array:
    """A piece is counted from its own start, so that it gets the same filter alone as among others."""
    if truths:
        own = Window.between(ZERO, logic.subtract(window.high, window.low))
        shift = {window.variable: logic.add(own.variable, window.low)}
        [guard] = substitute(substitute([part.items.guard], truths), shift)
        part, window = (
            Part(Selection((own,), guard), instantiated(instantiated(part.item, truths), shift)),
            own,
        )
    return part.listed(cls, orders.filtered(window, part.items.guard, part.hints))


def as_one(ev: Evaluator, found: Gathered) -> Part:
    """The same items under one set of binders."""
    if len(found.parts) == 1:
        return found.parts[0]
    window, item = listed(ev, found, list).generic()
    return Part(Selection((window,)), item)


def set_of(ev: Evaluator, found: Gathered, cls: type) -> Table:
    return _table(ev, cls, [(part.items, stored(ev, part.item), None) for part in found.parts])


def mapping_of(ev: Evaluator, found: Gathered, cls: type) -> Table:
    """The mapping with these pairs. Of two values for one key it has the later."""
    entries = []
    for items, item in [as_one(ev, found)]:
        pair = form_of(ev, collapsed(item))
        if not (isinstance(pair, Seq) and pair.is_fixed and pair.ordered and len(pair.items) == 2):
            raise Refusal("a mapping of any size is made of pairs")
        entries.append((items, pair.items[0], pair.items[1]))
    return _table(ev, cls, entries)


def _table(ev: Evaluator, cls: type, entries: Sequence[tuple[Selection, Value, Value]]) -> Table:
    keys = sorts.sort_of(*(key for _, key, _ in entries))
    return reduce(
        tables.united,
        (_entries(ev, cls, keys, keys.row(key), Part(items, value)) for items, key, value in entries),
    )


def _entries(ev: Evaluator, cls: type, keys: Sort, key: Row, values: Part) -> Table:
    items = values.items

    def slot_at(row: Row) -> Slot:
        match items.binders:
            case []:
                return Slot(logic.both(items.guard, is_it := same_rows(row, key)), (is_it,), values.item)
            case [Members() as members] if members.variables == tuple(key):
                is_present, *supports = items.at(row, [items.condition, *members.supports])
                return Slot(is_present, tuple(supports), values.at(row))
        has = orders.image(items, key, keys.domains)(*row)
        if len(items.binders) > 1 and (solved := _solved(items.variables, key, row)) is not None:
            is_present = logic.both(items.has(solved), same_rows(row, items.at(solved, key)))
            return Slot(is_present, (has,), values.at(solved))
        if set(items.variables).isdisjoint(logic.postorder(values.hints)):
            return Slot(has, (has,), values.item)
        at_key = items._replace(guard=logic.both(items.guard, same_rows(row, key)))
        rank = [logic.scale(-1, each) for each in items.variables] if items.is_ordered else [any_of_them(ev)]
        return Slot(has, (has,), values.at(orders.least(at_key, rank, values.hints)))

    return Table.made(cls, keys, slot_at)


def _solved(variables: Row, key: Row, row: Row) -> list[Term] | None:
    """The only values of the variables at which the key can be this row, if each stands alone in it."""
    found = []
    for variable in variables:
        points = (threshold(variable, logic.equal(*pair), variables) for pair in zip(key, row, strict=True))
        if (point := next(filter(None, points), None)) is None:
            return None
        found.append(point.point)
    return found
