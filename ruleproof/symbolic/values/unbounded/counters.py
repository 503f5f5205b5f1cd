"""`collections.Counter`: a mapping to integers, in slots or of any size, in which a missing key counts 0."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.logic import TRUE, Domain, Term, negate
from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.binders.ranges import Binder
from ruleproof.logic.symbols import bound
from ruleproof.symbolic.datamodel.equality import require_hashable
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, Unknown
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Flattening, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of, merge, nominal_classes_of, pick
from ruleproof.symbolic.state.values import ABSENT, ZERO, Refusal, TermChange, Value, lifted, lowered, term_of
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry, Keyed
from ruleproof.symbolic.values.keyed_shapes import keyed_shape
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort
from ruleproof.symbolic.values.unbounded.tables import Slot, Table, Tables, as_tables, key_sort

Combine = Callable[[Term, Term], Term]
_OPERATORS: dict[object, Combine] = {
    ast.Add: logic.add,
    ast.Sub: logic.subtract,
    ast.BitOr: logic.maximum,
    ast.BitAnd: logic.minimum,
}


@dataclass(eq=False)
class Tally(Kind):
    counts: Keyed | Table
    """A dict. If it has any size, its value is 0 at each key that it lacks."""
    total: Term | None = None
    """Set if the counts are known to be positive, and to have this sum."""
    cls = Counter
    is_mergeable = True

    @staticmethod
    def of_dict(form: Keyed | Table) -> Tally:
        values = [each.value for each in form.entries] if isinstance(form, Keyed) else [form.slot.value]
        if not classes_of(each for each in values if each is not ABSENT) <= {int}:
            raise Refusal("a Counter is modelled for counts that are integers")
        if isinstance(form, Keyed):
            return Tally(form.as_class(dict))
        return Tally(Table.made(dict, form.keys, lambda row: _with_zero(form.at(row))))

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Collection) and described.kind is Counter):
            return None
        return _Counts(keyed_shape(allocator, replace(described, kind=dict), name))

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Tally | None]) -> Value:
        # A lemma relates the counts to the total on every path, so both must be those of one Counter on each.
        tallies = [each or next(filter(None, forms)) for each in forms]
        totals = [each.total for each in tallies]
        counts: list[Any] = [each.counts for each in tallies]
        if any(isinstance(each, Table) for each in counts):
            counts = _as_tables(*tallies)
        return Tally(counts[0].merged(selector, counts), None if None in totals else pick(selector, totals))

    def parts(self) -> Sequence[Value]:
        return self.counts, self.total

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        counts = lifted(part(self.counts))
        assert isinstance(counts, Keyed | Table)
        return Tally(counts, None if self.total is None else term(self.total, None))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return Counter(read(self.counts))

    def as_mapping(self) -> Kind:
        return self.counts

    def count(self, ev: Evaluator, key: Value) -> Term:
        if isinstance(self.counts, Table):
            is_present, value = self.counts.look_up(key)
            if not isinstance(key, Term) and len(nominal_classes_of([key])) > 1:
                value = merge(is_present, value, 0)
        else:
            is_present, value = keyed.look_up(ev, self.counts, key)
            value = value if value is ABSENT else merge(is_present, value, 0)
        return ZERO if value is ABSENT else term_of(value)

    def everywhere(self, ev: Evaluator, other: Tally, relation: Combine) -> Term:
        """Whether the two counts of each key are so related. Two zeros must be."""
        if isinstance(self.counts, Keyed) and isinstance(other.counts, Keyed):
            entries = (*self.counts.entries, *other.counts.entries)
            related = ((g, relation(self.count(ev, key), other.count(ev, key))) for g, key, _ in entries)
            return logic.all_of(logic.either(negate(guard), holds) for guard, holds in related)
        a, b = _as_tables(self, other)
        row = [bound("k", each) for each in a.keys.domains]
        holds = for_all(row, relation(term_of(a.at(row).value), term_of(b.at(row).value)))
        if self.total is not None and other.total is not None:
            note_lemma(logic.either(negate(holds), relation(self.total, other.total)), about=[holds])
        return holds

    def combined(self, ev: Evaluator, other: Tally, combine: Combine, *, keeps_all: bool = False) -> Tally:
        """Each key of either, with a count made of its two. Only positive ones stay, unless it keeps all."""

        def stays(count: Term) -> Term:
            return TRUE if keeps_all else logic.less(ZERO, count)

        are_known = self.total is not None and other.total is not None and combine is logic.add
        total = logic.add(self.total, other.total) if are_known else None  # type: ignore[arg-type]
        if isinstance(self.counts, Keyed) and isinstance(other.counts, Keyed):
            keys = keyed.united(ev, self.counts, other.counts)
            counts = (
                (each, combine(self.count(ev, each.key), other.count(ev, each.key))) for each in keys.entries
            )
            entries = [Entry(logic.both(each.guard, stays(n)), each.key, lowered(n)) for each, n in counts]
            known = dict(zip(keys.known, entries, strict=False))
            return Tally(Keyed(dict, known, tuple(entries[len(known) :]), keys.ordered), total)
        a, b = _as_tables(self, other)

        def slot_at(row: Row) -> Slot:
            x, y = a.at(row), b.at(row)
            count = combine(term_of(x.value), term_of(y.value))
            is_present = logic.both(logic.either(x.is_present, y.is_present), stays(count))
            kept = count if keeps_all or are_known else logic.maximum(count, ZERO)
            return Slot(is_present, x.supports + y.supports, lowered(kept))

        return Tally(Table.made(dict, a.keys, slot_at), total)

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        return a.everywhere(ev, b, logic.equal) if isinstance(a, Tally) and isinstance(b, Tally) else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if not (isinstance(a, Tally) and isinstance(b, Tally)):
            return None
        differ = TRUE if or_equal else negate(a.everywhere(ev, b, logic.equal))
        return logic.both(a.everywhere(ev, b, logic.at_most), differ), logic.FALSE

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if not (isinstance(a, Tally) and isinstance(b, Tally) and operator in _OPERATORS):
            return None
        return ev.heap.new(a.combined(ev, b, _OPERATORS[operator]))

    def truth(self, ev: Evaluator) -> Term:
        return self.counts.truth(ev)

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value] | None:
        return self.counts.generic_item(ev)

    def elements(self, ev: Evaluator) -> Value:
        return self.counts.elements(ev)

    def children(self) -> Iterable[tuple[Term, Value]]:
        return self.counts.children()

    def length(self, ev: Evaluator) -> Term:
        return self.counts.length(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        require_hashable(ev, item)
        return self.counts.contains(ev, item)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        require_hashable(ev, index)
        return lowered(self.count(ev, index))


def _with_zero(slot: Slot) -> Slot:
    return slot._replace(value=0 if slot.value is ABSENT else merge(slot.is_present, slot.value, 0))


def _as_tables(*tallies: Tally) -> list[Table]:
    tables = as_tables(*(each.counts for each in tallies))
    return [
        table if table is each.counts else Table.made(dict, table.keys, lambda row: _with_zero(table.at(row)))  # noqa: B023
        for each, table in zip(tallies, tables, strict=True)
    ]


class _Counts(Shape):
    def __init__(self, counts: Shape) -> None:
        self.parts = [counts]

    def build(self, ev: Evaluator) -> Built:
        counts, valid = self.parts[0].build(ev)
        if isinstance(counts, Unknown):  # It serves only to learn the length.
            return replace(counts, cls=Counter), valid
        return ev.heap.new(Tally.of_dict(Keyed.of(ev, counts))), valid

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if (tally := _of_a_state(value)) is not None:
            into.take(value, present)
        elif (tally := into.content(value, present, Counter, Tally)) is None:
            return self.row
        return self.parts[0].flatten(into, into.ev.heap.new(tally.counts), present)


def _of_a_state(value: Any) -> Tally | None:
    """A Counter that CPython has made, as in the initial state of a machine."""
    return Tally.of_dict(Keyed.lift(dict(value))) if type(value) is Counter else None


@dataclass(frozen=True)
class Tallies(Sort):
    keys: Sort
    cls = Counter
    overlooks_parts = True  # A key that counts 0 is as good as none.

    @property
    def _counts(self) -> Tables:
        return Tables(dict, self.keys, sorts.Numbers(int))

    @property
    def domains(self) -> tuple[Domain, ...]:
        return self._counts.domains

    def parts(self) -> Sequence[Sort]:
        return (self._counts,)

    def value(self, row: Row) -> Value:
        counts = self._counts.value(row)
        assert isinstance(counts, Keyed | Table)
        return Tally.of_dict(counts)

    def row_of_one(self, value: Value) -> list[Term]:
        if not isinstance(tally := _of_a_state(value) or value, Tally):
            raise self.misfit(value)
        return self._counts.row(tally.counts)

    def joined(self, other: Tallies) -> Sort:
        return replace(self, keys=sorts.join([self.keys, other.keys]))


@sorts.sort_of_form.register
def _(form: Tally) -> Sort:
    return Tallies(key_sort(form.counts))


def _read(described: Type) -> Sort | None:
    is_counter = isinstance(described, Collection) and described.kind is Counter
    return Tallies(sorts.sort_of_type(described.parts()[0])) if is_counter else None


sorts.TYPE_READERS.append(_read)
