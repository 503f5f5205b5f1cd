"""Sets and mappings of any size: the condition that a generic key is present, and the value at it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from ruleproof import logic
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, integer, negate
from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.binders.ranges import Binder, Members, in_domains
from ruleproof.logic.binders.sums import total
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, Axiom, Skolem, Symbol, bound
from ruleproof.symbolic.datamodel.equality import are_unrelated, equal, require_hashable
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, allocate
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, choose, first_of, pick
from ruleproof.symbolic.state.values import ABSENT, ZERO, Refusal, TermChange, Value, lifted, nominal_class_of
from ruleproof.symbolic.values.keyed import Keyed, require_findable
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.arrays import LONGEST_SHOWN, NATURAL
from ruleproof.symbolic.values.unbounded.sorts import NOTHING, Row, Sort, same_rows, sort_of
from ruleproof.symbolic.values.unbounded.templates import (
    Unbounded,
    depth_of,
    every,
    instantiated,
    placeholder,
    scope_of,
    snapshot,
    stored,
)

MAPPINGS = (dict, Map)
_MOST_LISTED = 64


class Slot(NamedTuple):
    """What a table has at one key."""

    is_present: Term
    supports: tuple[Term, ...]
    """As in `Members`: conditions on the key that few keys meet, one of which holds if it is present."""
    value: Value = None


@dataclass(eq=False)
class Table(Unbounded):
    cls: type
    keys: Sort
    slot: Slot
    """What it has at the key whose row is `own_terms()`."""
    name: tuple[Tables, Term] | None = None
    """Set if the slot is just what the symbols of a sort give for this name."""
    ordered = False

    def __post_init__(self) -> None:
        if fingerprint(self.slot.value) == CHANGEABLE:
            raise Refusal("a collection of any size cannot hold what may still change")

    @classmethod
    def made(cls, python_class: type, keys: Sort, slot_at: Callable[[Row], Slot]) -> Table:
        require_key_sort(keys)
        is_present, supports, value = slot_at(row := [bound("k", each) for each in keys.domains])
        slot = Slot(is_present, tuple(dict.fromkeys(each for each in supports if each is not FALSE)), value)
        return cls(python_class, keys, _at(slot, row, _placeholders(keys, depth_of(value))))

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return False

    @cached_property
    def depth(self) -> int:
        return depth_of(self.slot.value) + 1

    def own_terms(self) -> Sequence[Term]:
        return _placeholders(self.keys, self.depth - 1)

    @property
    def is_mapping(self) -> bool:
        return self.cls in MAPPINGS

    @property
    def keys_version(self) -> object:
        return self.slot.is_present

    def at(self, row: Row) -> Slot:
        return _at(self.slot, self.own_terms(), row)

    def members(self) -> tuple[Members, Value, Value]:
        """A new binder, and the key and the value at its variables."""
        is_present, supports, value = self.at(row := tuple(bound("k", each) for each in self.keys.domains))
        return Members(row, is_present, supports), self.keys.value(row), value

    def generic(self) -> tuple[Binder, Value]:
        return self.members()[:2]

    @cached_property
    def size(self) -> Term:
        size = total([members := self.generic()[0]], TRUE)
        note_lemma(
            logic.iff(logic.less(ZERO, size), exists(members.variables, members.condition)), about=[size]
        )
        return size

    def as_class(self, cls: type) -> Table:
        """The same entries in another class. For a set, that is just the keys."""
        if self.is_mapping and cls not in MAPPINGS:
            return Table.made(cls, self.keys, lambda row: self.at(row)._replace(value=None))
        return replace(self, cls=cls)

    def kept(self, wanted: Callable[[Row], Term]) -> Table:
        def slot_at(row: Row) -> Slot:
            return (slot := self.at(row))._replace(is_present=logic.both(slot.is_present, wanted(row)))

        return Table.made(self.cls, self.keys, slot_at)

    @classmethod
    def converted(cls, form: Any, keys: Sort) -> Table:
        """A set or a mapping that holds no reference, in this form and with these keys."""
        if isinstance(form, Table):
            if form.keys != keys:
                raise Refusal("sets or mappings of any size are combined only if their keys are of one type")
            return form
        if not isinstance(form, Keyed) or len(form.entries) > _MOST_LISTED:
            raise Refusal(f"{form.description} is not modelled together with a collection of any size")
        entries = [(guard, keys.row(key), value) for guard, key, value in form.entries]

        def slot_at(row: Row) -> Slot:
            supports = tuple(same_rows(row, key) for _, key, _ in entries)
            hits = [
                (logic.both(guard, hit), value)
                for (guard, _, value), hit in zip(entries, supports, strict=True)
            ]
            return Slot(
                logic.any_of(hit for hit, _ in hits), supports, first_of(hits) if form.is_mapping else None
            )

        return cls.made(form.cls, keys, slot_at)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Any]) -> Value:
        keys = sorts.join(key_sort(each) for each in forms if each is not None)
        tables = [each and cls.converted(each, keys) for each in forms]
        first, *others = (each for each in tables if each is not None)
        if first.name and all(each.name and each.name[0] == first.name[0] for each in others):
            return first.renamed(
                pick(selector, [each.name[1] if each and each.name else None for each in tables])
            )

        def slot_at(row: Row) -> Slot:
            slots = [each and each.at(row) for each in tables]
            supports = tuple(support for each in slots if each for support in each.supports)
            value = choose(selector, [each.value if each else ABSENT for each in slots])
            return Slot(
                pick(selector, [each.is_present if each else None for each in slots]), supports, value
            )

        return cls.made(first.cls, keys, slot_at)

    def renamed(self, term: Term) -> Value:
        assert self.name is not None
        return replace(self.name[0], cls=self.cls).value([term])

    @property
    def label(self) -> Hashable:
        return self.cls, self.keys

    def parts(self) -> Sequence[Value]:
        return self.slot.is_present, self.slot.value, *self.slot.supports

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        if self.name is not None:
            return self.renamed(term(self.name[1], None))
        is_present, supports, value = self.slot
        slot = Slot(term(is_present, None), tuple(term(each, None) for each in supports), part(value))
        return Table.made(self.cls, self.keys, lambda row: _at(slot, self.own_terms(), row))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        """The keys that the solver has looked at. Its model says nothing of any others."""
        own, rows = self.own_terms(), dict[tuple[int, ...], None]()
        for support in self.slot.supports:
            if support.op is Op.APPLY and support.args[len(support.args) - len(own) :] == tuple(own):
                rows.update(dict.fromkeys(each[len(each) - len(own) :] for each in read(support.data)))
            elif len(own) == 1 and support.op is Op.EQUAL:
                [at_zero] = substitute(support.args, {own[0]: integer(0)})
                rows.update(dict.fromkeys((sign * (support.data - read(at_zero)),) for sign in (1, -1)))
        found = {}
        for row in [list(map(integer, each)) for each in sorted(rows)[:LONGEST_SHOWN]]:
            if in_domains(own, row) is TRUE and read((slot := self.at(row)).is_present):
                found[read(self.keys.value(row))] = read(slot.value)
        return self.cls(found)

    def look_up(self, key: Value) -> tuple[Term, Value]:
        """Whether a key that has a hash is present, and its value if so."""
        if isinstance(key, Union):
            found = [self.look_up(each) for each in key.options]
            return logic.select(key.tag, [each[0] for each in found]), choose(
                key.tag, [each[1] for each in found]
            )
        if all(are_unrelated(nominal_class_of(key), each.cls) for each in self.keys.options):
            return FALSE, ABSENT
        is_present, _, value = self.at(self.keys.row(key))
        return is_present, value

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Table | Keyed) and isinstance(b, Table | Keyed)):
            return None
        x, y = as_tables(snapshot(ev, a), snapshot(ev, b))
        same_keys = logic.both(is_subset(x, y), is_subset(y, x))
        if not x.is_mapping or ABSENT in (x.slot.value, y.slot.value):
            return same_keys
        members, _, value = x.members()
        return logic.both(
            same_keys, every(ev, members, lambda: equal(ev, value, y.at(members.variables).value))
        )

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if not all(isinstance(each, Table | Keyed) and not each.is_mapping for each in (a, b)):
            return None
        x, y = as_tables(a, b)
        return logic.both(is_subset(x, y), TRUE if or_equal else negate(is_subset(y, x))), FALSE

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if not (isinstance(a, Table | Keyed) and isinstance(b, Table | Keyed)):
            return None
        are_sets = not (a.is_mapping or b.is_mapping)
        if (are_sets and operator in OPERATIONS) or (
            operator is ast.BitOr and (a.cls, b.cls) in ((Map, Map), (Map, dict), (dict, dict))
        ):
            return allocate(ev, OPERATIONS[operator](*as_tables(stored(ev, a), stored(ev, b))))
        return None

    def truth(self, ev: Evaluator) -> Term:
        return _has_a_member(self.members()[0], TRUE)

    def is_unhashable(self) -> Term:
        if not all(each.is_hashable for each in sort_of(self.slot.value).walk()):
            raise Refusal("whether the values of this Map have a hash is not modelled")
        return FALSE

    def elements(self, ev: Evaluator) -> Value:
        raise Refusal(f"this use of a {self.cls.__name__} of any size is not modelled")

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()  # Nothing in it can change, and each record was checked when it was put in.

    def places(self) -> Iterable[tuple[object, Value]]:
        return ("key", self.keys.value(self.own_terms())), ("value", self.slot.value)

    def shown_parts(self) -> Iterable[Value]:
        return (part for _, part in self.places())

    def length(self, ev: Evaluator) -> Term:
        return self.size

    def contains(self, ev: Evaluator, item: Value) -> Term:
        require_findable(ev, item)
        return self.look_up(item)[0]

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if not self.is_mapping:
            return super().get_item(ev, index)
        require_hashable(ev, index)
        is_present, value = self.look_up(index)
        ev.flow.fail_if(negate(is_present), KeyError)
        return value


def _placeholders(keys: Sort, depth: int) -> list[Term]:
    return [placeholder(depth, at + 1, each) for at, each in enumerate(keys.domains)]


def _at(slot: Slot, variables: Row, row: Row) -> Slot:
    changes = dict(zip(variables, row, strict=True))
    is_present, *supports = substitute([slot.is_present, *slot.supports], changes)
    return Slot(is_present, tuple(supports), instantiated(slot.value, changes))


@cache
def require_key_sort(keys: Sort) -> None:
    if not (all(each.is_hashable for each in keys.walk()) and keys.has_exact_equality):
        raise Refusal("the keys of a set or mapping of any size must be immutable, and not mix 1 with True")


def key_sort(form: Any) -> Sort:
    if not isinstance(form, Table | Keyed):
        raise Refusal(f"{form.description} is not modelled together with a set or mapping of any size")
    return form.keys if isinstance(form, Table) else sort_of(*(entry.key for entry in form.entries))


def as_tables(*values: Value) -> list[Table]:
    """Sets or mappings that hold no reference, in this form and with one sort of keys."""
    forms = list(map(lifted, values))
    keys = sorts.join(map(key_sort, forms))
    return [Table.converted(each, keys) for each in forms]


def _has_a_member(members: Members, condition: Term) -> Term:
    """Keys that are given one by one need no quantifier."""
    is_listed = members.supports and not any(each.op is Op.APPLY for each in members.supports)
    cases = members.supports if is_listed else [TRUE]
    wanted = logic.both(members.condition, condition)
    return logic.any_of(exists(members.variables, logic.both(each, wanted)) for each in cases)


def is_subset(a: Table, b: Table) -> Term:
    members = a.members()[0]
    holds = negate(_has_a_member(members, negate(b.at(members.variables).is_present)))
    note_lemma(logic.either(negate(holds), logic.at_most(a.size, b.size)), about=[a.size, b.size, holds])
    return holds


def united(a: Table, b: Table) -> Table:
    """`a | b`. In mappings, `b` wins."""

    def slot_at(row: Row) -> Slot:
        x, y = a.at(row), b.at(row)
        value = choose(y.is_present, (x.value, y.value))
        return Slot(logic.either(x.is_present, y.is_present), x.supports + y.supports, value)

    return Table.made(a.cls, a.keys, slot_at)


def intersected(a: Table, b: Table) -> Table:
    return a.kept(lambda row: b.at(row).is_present)


def difference(a: Table, b: Table) -> Table:
    return a.kept(lambda row: negate(b.at(row).is_present))


def symmetric_difference(a: Table, b: Table) -> Table:
    return united(difference(a, b), difference(b, a))


OPERATIONS: dict[object, Callable[[Table, Table], Table]] = {
    ast.BitOr: united,
    ast.BitAnd: intersected,
    ast.Sub: difference,
    ast.BitXor: symmetric_difference,
}


class _Symbols:
    """What gives the content of the tables with these keys and values, whether or not they can change."""

    def __init__(self, keys: Sort, values: Sort | None) -> None:
        self.keys, self.values = keys, values
        self.has = Symbol("has", None, lambda: sorts.extensionality(keys))
        self.cells = [] if values is None else sorts.accessors(values, "value")
        self.is_seen = Symbol("seen", None)
        """It is true of every name. It is stated of those in use, so that they are compared in pairs."""
        self.rank = Symbol("rank", NATURAL, self._ranks)
        self.names: dict[object, Skolem] = {}

    def slot(self, name: Term, row: Row) -> Slot:
        value = None if self.values is None else self.values.value([each(name, *row) for each in self.cells])
        return Slot(has := self.has(name, *row), (has,), value)

    def same(self, name: Term, row: Row, other: Slot) -> Term:
        """Whether the named table has the same as `other` at this key."""
        own = self.slot(name, row)
        is_mute = self.values is None or other.value is ABSENT
        rows = (
            [] if is_mute or self.values is None else self.values.row(each.value) for each in (own, other)
        )
        same_value = logic.either(negate(own.is_present), same_rows(*rows))
        return logic.both(logic.iff(own.is_present, other.is_present), same_value)

    @cached_property
    def extensionality(self) -> list[Axiom]:
        if all(each.is_finite for each in self.keys.domains):
            return []  # There may be fewer such tables than names.
        a, b, row = bound("a"), bound("b"), [bound("k", each) for each in self.keys.domains]
        differ = exists(row, negate(self.same(a, row, self.slot(b, row))))
        seen = self.is_seen(a), self.is_seen(b)
        return [Axiom(seen[0], (self.has(a, *row),)), Axiom(differ, seen, logic.less(a, b))]

    def _ranks(self) -> Iterator[Axiom]:
        name, row = bound("a"), [bound("k", each) for each in self.keys.domains]
        inner = [self.keys.rank(row)]
        inner += [] if self.values is None else [self.values.rank([each(name, *row) for each in self.cells])]
        is_less = logic.less(logic.add(*inner), self.rank(name))
        yield Axiom(logic.either(negate(self.has(name, *row)), is_less), (self.rank(name),))


@cache
def _symbols(keys: Sort, values: Sort | None) -> _Symbols:
    return _Symbols(keys, values)


@dataclass(frozen=True)
class Tables(Sort):
    cls: type
    keys: Sort
    values: Sort | None

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    @property
    def _own(self) -> _Symbols:
        return _symbols(self.keys, self.values)

    def parts(self) -> Sequence[Sort]:
        return (self.keys,) if self.values is None else (self.keys, self.values)

    def value(self, row: Row) -> Value:
        if self.keys == NOTHING:
            return Keyed(self.cls, {}).lowered()
        table = Table.made(self.cls, self.keys, lambda key: self._own.slot(row[0], key))
        return replace(table, name=(replace(self, cls=object), row[0]))

    def cells(self, name: Term, key: Row) -> list[Term]:
        """The row of what the named mapping has at a key."""
        return [each(name, *key) for each in self._own.cells]

    def row_of_one(self, value: Value) -> list[Term]:
        table, symbols = Table.converted(lifted(value), self.keys), self._own
        if table.name is not None and table.name[0] == replace(self, cls=object):
            return [table.name[1]]
        if (key := fingerprint(table)) not in symbols.names:
            name, row = (
                Skolem(Symbol("name", ANY), scope_of(table)),
                [bound("k", each) for each in self.keys.domains],
            )
            same = Axiom(symbols.same(name(), row, table.at(row)), (name(),))
            for axiom in (same, Axiom(symbols.is_seen(name()), (name(),)), *sorts.extensionality(self)):
                name.symbol.state(axiom)
            symbols.names[key] = name
        return [symbols.names[key]()]

    def joined(self, other: Sort) -> Sort:
        if not isinstance(other, Tables):
            return self._clash()
        values = (
            None if self.values is None or other.values is None else sorts.join([self.values, other.values])
        )
        return Tables(self.cls, sorts.join([self.keys, other.keys]), values)

    def extensionality(self) -> Iterable[Axiom]:
        return self._own.extensionality

    def rank(self, row: Row) -> Term:
        return self._own.rank(*row)


@sorts.sort_of_form.register
def _(form: Table) -> Sort:
    return Tables(form.cls, form.keys, sort_of(form.slot.value) if form.is_mapping else None)


@sorts.sort_of_form.register
def _(form: Keyed) -> Sort:
    values = sort_of(*(entry.value for entry in form.entries)) if form.is_mapping else None
    return Tables(form.cls, key_sort(form), values)


def _read(described: Type) -> Sort | None:
    if not isinstance(described, Collection) or not Keyed.represents(described.kind):
        return None
    values = None if described.value is None else sorts.sort_of_type(described.value)
    return Tables(described.kind, sorts.sort_of_type(described.element), values)


sorts.TYPE_READERS.append(_read)
