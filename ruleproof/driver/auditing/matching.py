"""The condition that a symbolic value, of any size, is a given Python object.

It does not use the evaluator's `==`, whose faults would then cancel those that it is meant to show. Where a
value cannot be looked into the condition is left weaker, so it never rules out what is true.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ruleproof import logic
from ruleproof.driver.auditing.cpython import NotComparable, content
from ruleproof.logic import FALSE, TRUE, Term, integer, negate, postorder
from ruleproof.logic.binders.folds import Sum
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.symbols import bound
from ruleproof.runtime.literals import fields_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import ABSENT, ZERO, Ref, Refusal, Symbolic, Value
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.text import Token
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.backed import Backed
from ruleproof.symbolic.values.unbounded.counters import Tally
from ruleproof.symbolic.values.unbounded.parametrics import Parametrics
from ruleproof.symbolic.values.unbounded.sorts import same_rows
from ruleproof.symbolic.values.unbounded.strings import String
from ruleproof.symbolic.values.unbounded.tables import Table

_MOST_SUMMANDS = 5


class Matcher:
    def __init__(self) -> None:
        self.is_exact = True
        """Whether every value so far could be looked into."""
        self._keys: dict[tuple[Term, ...], None] = {}

    def matches(self, store: Store, value: Value, actual: Any) -> Term:
        if isinstance(value, Union):
            return value.across(lambda option: self.matches(store, option, actual))
        if isinstance(value, Ref):
            return self.matches(store, forced(store[value]), actual) if value in store else self._unknown()
        if isinstance(value, Term):
            is_alike = type(actual) is (bool if value.is_bool else int)
            return logic.equal(logic.as_int(value), integer(actual)) if is_alike else FALSE
        if isinstance(value, Abstract):
            is_one = isinstance(actual, value.protocol)
            return self.matches(store, value.content, value.content.cls(actual)) if is_one else FALSE
        if isinstance(value, Parametric):
            return logic.equal(value.number, integer(actual)) if type(actual) is int else self._unknown()
        if isinstance(value, Array | Seq | Table | Keyed | Tally | Backed | Struct | Token):
            return self._has_content(store, value, actual) if type(actual) is value.cls else FALSE
        if value is ABSENT:
            return FALSE
        try:
            return self._unknown() if isinstance(value, Symbolic) else _is(content(value), content(actual))
        except NotComparable:
            return self._unknown()

    def _unknown(self) -> Term:
        self.is_exact = False
        return TRUE

    def _has_content(self, store: Store, form: Symbolic, actual: Any) -> Term:
        def each(pairs: Iterable[tuple[Value, Any]]) -> Term:
            return logic.all_of(self.matches(store, *pair) for pair in pairs)

        match form:
            case Token():
                return logic.equal(form.number, Token(actual).number)
            case Array():
                cells = list(map(ord, actual)) if isinstance(form, String) else actual
                items = each((form.cell(integer(at)), item) for at, item in enumerate(cells))
                return logic.both(_has_size(form.size, actual), items)
            case Seq() if form.ordered:
                items = each(zip(form.compact().items, actual, strict=False))
                return logic.both(_has_size(form.size, actual), items)
            case Seq():
                return logic.both(_has_size(form.size, actual), self._unknown())
            case Tally():
                return self.matches(store, form.counts, dict(actual))
            case Backed():
                items = self.matches(store, form.content, form.content.cls(actual))
                return logic.both(items, self.matches(store, form.setting, form.setting_of(actual)))
            case Keyed():
                found = (
                    logic.any_of(logic.both(g, each([(k, key), (v, value)])) for g, k, v in form.entries)
                    for key, value in _entries(actual)
                )
                return logic.all_of([_has_size(form.size, actual), *found])
            case Table():
                return self._has_entries(store, form, actual)
        assert isinstance(form, Struct)
        fields = fields_of(actual)
        return each((form.fields[name], fields[name]) for name in fields if name in form.fields)

    def _has_entries(self, store: Store, table: Table, actual: Any) -> Term:
        if any(isinstance(each, Parametrics) for each in table.keys.walk()):
            return self._unknown()
        if not {type(key) for key in actual} <= {each.cls for each in table.keys.options}:
            return FALSE
        try:
            rows = {tuple(table.keys.row(key)): value for key, value in _entries(actual)}
        except Refusal:
            return self._unknown()
        self._keys.update(dict.fromkeys(rows))
        slots = ((table.at(row), value) for row, value in rows.items())
        found = [logic.both(slot.is_present, self.matches(store, slot.value, value)) for slot, value in slots]
        key = [bound("k", each) for each in table.keys.domains]
        return logic.all_of([*found, for_all(key, _is_among(key, rows, table.at(key).is_present))])

    def short_sums(self, roots: Iterable[Term]) -> Iterator[Term]:
        """What each sum is if it has few summands. The axioms would not let a solver add those up."""
        for whole in (term for term in postorder(roots) if isinstance(term.data, Sum)):
            rows: Sequence[Sequence[Term]]
            if whole.data.has_window:
                low, high = whole.args[-2:]
                rows = [[logic.add(low, integer(at))] for at in range(_MOST_SUMMANDS)]
                is_short = logic.at_most(logic.subtract(high, low), integer(_MOST_SUMMANDS))
            else:
                key = [bound("k") for _ in whole.data.kernel.variables]
                rows = [row for row in self._keys if len(row) == len(key)]
                counts = negate(logic.equal(whole.data.summand(whole.args, key), ZERO))
                is_short = for_all(key, _is_among(key, rows, counts))
            summands = (
                logic.ite(_is_among(row, rows[:at]), ZERO, whole.data.summand(whole.args, row))
                for at, row in enumerate(rows)
            )
            yield logic.either(negate(is_short), logic.equal(whole, logic.add(*summands)))


def _is(a: object, b: object) -> Term:
    return logic.boolean(a == b)


def _has_size(size: Term, actual: Any) -> Term:
    return logic.equal(size, integer(len(actual)))


def _is_among(row: Sequence[Term], rows: Iterable[Sequence[Term]], premise: Term = TRUE) -> Term:
    return logic.any_of([negate(premise), *(same_rows(row, each) for each in rows)])


def _entries(actual: Any) -> Iterable[tuple[Any, Any]]:
    return (actual if isinstance(actual, Mapping) else dict.fromkeys(actual)).items()
