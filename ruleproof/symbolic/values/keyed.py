"""Sets and mappings: entries with distinct keys, each present where its guard holds.

A symbolic key with few possible values is spread over those values, so that a set of squares is
one Boolean a square. Any other key gets an entry of its own, present if no equal key came before.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.symbolic.datamodel.cases import as_table, cases_of
from ruleproof.symbolic.datamodel.equality import equal, equal_unless_absent, is_unhashable, require_hashable
from ruleproof.symbolic.datamodel.kind import Kind, Operator, allocate
from ruleproof.symbolic.datamodel.likeness import may_be_equal_but_unlike
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import fingerprint
from ruleproof.symbolic.state.unions import Union, choose, merge, nominal_classes_of, pick
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNORDERED,
    Refusal,
    TermChange,
    Value,
    as_value,
    is_concrete,
    lifted_once,
)
from ruleproof.symbolic.values.sequences import Seq

_FEW = 16
"""A key with up to so many values is spread over them. The larger the collection, the more may be."""


_MAPPING_UNIONS = ((Map, Map), (Map, dict), (dict, dict))


class Entry(NamedTuple):
    guard: Term
    key: Value
    value: Value


_NO_ENTRY = Entry(FALSE, ABSENT, ABSENT)


@dataclass(eq=False)
class Keyed(Kind):
    cls: type
    known: dict[Any, Entry]
    """The entries whose keys are concrete, by key."""
    loose: tuple[Entry, ...] = ()
    """The entries whose keys have too many possible values to list."""
    ordered: bool = False
    """Whether `entries` is in a dict's order of insertion."""
    keys_version: object = field(default_factory=object)
    """The same object for as long as no key can have been added or removed."""
    families: ClassVar[Mapping[type, str]] = {set: "set", frozenset: "set", dict: "mapping", Map: "mapping"}
    is_mergeable = True

    @property
    def is_mapping(self) -> bool:
        return self.cls is dict or self.cls is Map

    @property
    def entries(self) -> list[Entry]:
        return [*self.known.values(), *self.loose]

    @property
    def size(self) -> Term:
        return logic.add(*(entry.guard for entry in self.entries))

    def as_class(self, cls: type) -> Keyed:
        return replace(self, cls=cls, ordered=self.ordered and cls is dict)

    @classmethod
    def lift(cls, value: Any) -> Keyed:
        def form() -> Keyed:
            pairs = value.items() if isinstance(value, dict | Map) else dict.fromkeys(value).items()
            return Keyed(
                type(value), {key: Entry(TRUE, key, each) for key, each in pairs}, (), type(value) is dict
            )

        return lifted_once(value, form)

    def lowered(self) -> Value:
        entries = self.known.values()
        is_known = self.cls in (frozenset, Map) and not self.loose
        if is_known and all(guard is TRUE and is_concrete(each) for guard, _, each in entries):
            return as_value(self.cls({key: each for _, key, each in entries}))
        return self

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Keyed | None]) -> Value:
        live = [each for each in forms if each is not None]

        def blended(entries: list[Entry | None]) -> Entry:
            first = entries[0]
            if first is not None and all(entry is first for entry in entries):
                return first
            guard = pick(selector, [None if entry is None else entry.guard for entry in entries])
            keys = [(entry or _NO_ENTRY).key for entry in entries]
            return Entry(
                guard, choose(selector, keys), choose(selector, [(e or _NO_ENTRY).value for e in entries])
            )

        known = {}
        for key in {
            key: None for each in sorted(live, key=lambda each: -len(each.known)) for key in each.known
        }:
            entries = [each.known.get(key, _NO_ENTRY) if each else None for each in forms]
            if (
                len(forms) == 2
                and (same := entries[0]) is entries[1]
                and same is not None
                and same.key is key
            ):
                known[key] = same
                continue
            for index, entry in enumerate(entries):
                if entry is not None and entry is not _NO_ENTRY and entry.key is not key:
                    require_same_key(entry.key, key)
                    entries[index] = entry._replace(key=key)
            known[key] = blended(entries)
        loose = tuple(
            blended([None if c is None else c.loose[at] if at < len(c.loose) else _NO_ENTRY for c in forms])
            for at in range(max(len(each.loose) for each in live))
        )
        ordered = all(each.ordered and _is_subsequence(each.known, known) for each in live)
        versions = {each.keys_version for each in live}
        return Keyed(
            live[0].cls, known, loose, ordered, versions.pop() if len(versions) == 1 else object()
        ).lowered()

    @property
    def label(self) -> Hashable:
        return self.cls, self.ordered

    def parts(self) -> Sequence[Value]:
        return [part for entry in self.entries for part in entry]

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        entries = [Entry(term(guard, None), part(key), part(each)) for guard, key, each in self.entries]
        known = dict(zip(self.known, entries, strict=False))
        return Keyed(self.cls, known, tuple(entries[len(known) :]), self.ordered)

    def read_back(self, read: Callable[[Value], Any]) -> object:
        return self.cls({read(key): read(each) for guard, key, each in self.entries if read(guard)})

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Keyed) and isinstance(b, Keyed)):
            return None
        included = []
        for guard, key, value in a.entries:
            present, other = look_up(ev, b, key, wants_value=a.is_mapping)
            if a.is_mapping and other is not ABSENT:
                present = logic.both(
                    present, equal_unless_absent(ev, TRUE, value, other, logic.both(guard, present))
                )
            included.append(logic.either(negate(guard), present))
        return logic.both(logic.all_of(included), is_subset(ev, b, a))

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if not (isinstance(a, Keyed) and isinstance(b, Keyed)):
            return None
        operations = {
            ast.BitOr: united,
            ast.BitAnd: intersected,
            ast.Sub: difference,
            ast.BitXor: symmetric_difference,
        }
        are_sets = not (a.is_mapping or b.is_mapping)
        if (are_sets and operator in operations) or (
            operator is ast.BitOr and (a.cls, b.cls) in _MAPPING_UNIONS
        ):
            return allocate(ev, operations[operator](ev, a, b))
        return None

    def truth(self, ev: Evaluator) -> Term:
        return logic.any_of(entry.guard for entry in self.entries)

    def is_unhashable(self) -> Term:
        return logic.any_of(logic.both(guard, is_unhashable(value)) for guard, _, value in self.entries)

    def elements(self, ev: Evaluator) -> Seq:
        ordered = ev.choices.is_in_order(self.cls, self.ordered)
        return Seq.guarded(list, [(entry.guard, entry.key) for entry in self.entries], ordered)

    def children(self) -> Iterable[tuple[Term, Value]]:
        return [(guard, each) for guard, key, value in self.entries for each in (key, value)]

    def places(self) -> Iterable[tuple[object, Value]]:
        return [pair for _, key, value in self.entries for pair in (("key", key), ("value", value))]

    def length(self, ev: Evaluator) -> Term:
        return self.size

    def contains(self, ev: Evaluator, item: Value) -> Term:
        require_findable(ev, item)
        return has(ev, self, item)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if not self.is_mapping:
            return super().get_item(ev, index)
        require_hashable(ev, index)
        present, value = look_up(ev, self, index)
        ev.flow.fail_if(negate(present), KeyError)
        return value


def _is_subsequence(part: Iterable[object], whole: Iterable[object]) -> bool:
    remaining = iter(whole)
    return all(key in remaining for key in part)


def require_same_key(a: Value, b: Value) -> None:
    """Python keeps the first of two equal keys, such as 1 and True, which is not modelled."""
    if a is not b and fingerprint(a) != fingerprint(b):
        raise Refusal(f"{a!r} and {b!r} are equal but not alike; use only one of them as a key or element")


def _has_unlike_twins(cases: Sequence[tuple[Term, Value]]) -> bool:
    """Whether a key may be either of two equal values, such as 1 and True, which cannot share an entry."""
    keys = [key for _, key in cases]
    count = len(set(keys))
    return count < len(keys) and count < len(set(map(fingerprint, keys)))


def look_up(ev: Evaluator, keyed: Keyed, key: Value, *, wants_value: bool = True) -> tuple[Term, Value]:
    """Whether the key is present, and its value if so."""
    present = FALSE
    value: Value = ABSENT
    matches = list(keyed.loose)
    if is_concrete(key):
        if (entry := keyed.known.get(key)) is not None:
            present, value = entry.guard, entry.value
    elif keyed.known and (table := _key_table(key)) is not None:
        rows = [keyed.known.get(option) if type(option).__hash__ else None for option in table.options]
        present = logic.select(table.tag, [FALSE if row is None else row.guard for row in rows])
        if wants_value:
            value = choose(table.tag, [ABSENT if row is None else row.value for row in rows])
    else:
        matches = keyed.entries
    for guard, other, each in matches:
        if (hit := logic.both(guard, equal(ev, key, other))) is not FALSE:
            present = logic.either(present, hit)
            if wants_value:
                value = each if value is ABSENT else choose(hit, (value, each))
    return present, value


def _key_table(key: Value) -> Union | None:
    is_table = isinstance(key, Term) or (isinstance(key, Union) and key.is_table)
    table = as_table(key) if is_table else None
    return table if isinstance(table, Union) else None


def require_findable(ev: Evaluator, element: Value) -> None:
    if set in nominal_classes_of([element]):
        raise Refusal("looking for a set in a set is not modelled; make it a frozenset")
    require_hashable(ev, element)


class Builder:
    """A set or mapping under construction. The keys must be known to be hashable."""

    def __init__(self, ev: Evaluator, start: Keyed) -> None:
        self.ev = ev
        self.cls, self.known, self.loose = start.cls, dict(start.known), list(start.loose)
        self.ordered, self.keys_version = start.ordered, start.keys_version

    def build(self) -> Keyed:
        return Keyed(self.cls, self.known, tuple(self.loose), self.ordered, self.keys_version)

    def put_all(self, entries: Iterable[Entry]) -> Keyed:
        for entry in entries:
            self.put(*entry)
        return self.build()

    def put(self, guard: Term, key: Value, value: Value) -> None:
        if guard is FALSE:
            return
        most = _FEW + 2 * len(self.known) + _FEW // 2 * len(self.loose)
        if self.loose and not self.ev.choices.covers_orders:  # Native code would compare each case with each.
            most = 1 + 2 * len(self.known)
        cases = None if self.ordered and not self._keeps_order(key) else cases_of(key, most)
        cases = cases and [each for each in cases if type(each[1]).__hash__]  # The others have failed.
        if cases is None or _has_unlike_twins(cases):
            self._put_loose(guard, key, value)
        else:
            for is_it, concrete in cases:
                self._put_known(logic.both(guard, is_it), concrete, value)

    def _keeps_order(self, key: Value) -> bool:
        """Whether the key is certainly present, or certainly the last to be added."""
        if is_concrete(key) and key not in self.known:
            return not self.loose
        cases = cases_of(key, len(self.known))
        return cases is not None and all(
            each in self.known and self.known[each].guard is TRUE for _, each in cases
        )

    def _update(self, entry: Entry, guard: Term, key: Value, value: Value) -> tuple[Term, Entry]:
        hit = logic.both(entry.guard, equal(self.ev, key, entry.key))
        return hit, entry._replace(value=merge(logic.both(guard, hit), value, entry.value))

    def _update_loose(self, guard: Term, key: Value, value: Value) -> Term:
        updates = [self._update(entry, guard, key, value) for entry in self.loose]
        self.loose = [entry for _, entry in updates]
        return logic.any_of(hit for hit, _ in updates)

    def _put_known(self, guard: Term, key: Value, value: Value) -> None:
        if self.loose:
            guard = logic.both(guard, negate(self._update_loose(guard, key, value)))
        old = self.known.get(key)
        if old is None or logic.either(old.guard, guard) is not old.guard:
            self.keys_version = object()
        if old is not None:
            require_same_key(old.key, key)
            self.known[key] = Entry(logic.either(old.guard, guard), old.key, merge(guard, value, old.value))
        elif guard is not FALSE:
            self.known[key] = Entry(guard, key, value)

    def _put_loose(self, guard: Term, key: Value, value: Value) -> None:
        hits = [self._update_loose(guard, key, value)]
        for known, entry in list(self.known.items()):
            hit, self.known[known] = self._update(entry, guard, key, value)
            hits.append(hit)
        if (is_new := logic.both(guard, negate(logic.any_of(hits)))) is not FALSE:
            self.loose.append(Entry(is_new, key, value))
            self.keys_version = object()


def empty(cls: type, ordered: bool = True) -> Keyed:
    return Keyed(cls, {}, (), ordered and cls is dict)


def built(ev: Evaluator, cls: type, entries: Iterable[Entry], ordered: bool = True) -> Keyed:
    listed = list(entries)
    usable = []
    for entry in listed:
        require_hashable(ev, entry.key, entry.guard)
        if is_unhashable(entry.key) is not TRUE:
            usable.append(entry)
    builder = Builder(ev, empty(cls, ordered))
    for guard, key, value in usable:
        if not ordered and cls in (dict, Map):
            # Of two values for one key Python keeps the later, and these have no order.
            present, other = look_up(ev, builder.build(), key)
            if present is not FALSE:
                is_unlike = value is not other and may_be_equal_but_unlike([value, other])
                clash = logic.all_of([guard, present, TRUE if is_unlike else negate(equal(ev, value, other))])
                ev.flow.refuse_if(clash, "which value this key gets depends on the order of a set or Map")
        builder.put(guard, key, value)
    # Of two equal keys Python keeps the first. Among known keys, the builder has refused that already.
    if not ordered and builder.loose and may_be_equal_but_unlike(entry.key for entry in usable):
        offered = logic.add(*(entry.guard for entry in usable))
        ev.flow.refuse_if(logic.less(builder.build().size, offered), UNORDERED)
    return builder.build()


def set_of(ev: Evaluator, cls: type, items: Seq) -> Keyed:
    pairs = zip(items.guards, items.items, strict=True)
    return built(ev, cls, (Entry(guard, item, None) for guard, item in pairs), items.ordered)


def dict_of(ev: Evaluator, named: Mapping[str, Value]) -> Keyed:
    return built(ev, dict, (Entry(TRUE, *each) for each in named.items()))


def kept(keyed: Keyed, wanted: Callable[[Entry], Term]) -> Keyed:
    """The collection with only the entries for which `wanted` holds."""

    def narrowed(entries: Iterable[Entry]) -> list[Entry]:
        changed = (Entry(logic.both(each.guard, wanted(each)), each.key, each.value) for each in entries)
        return [each for each in changed if each.guard is not FALSE]

    known = {each.key: each for each in narrowed(keyed.known.values())}
    return Keyed(keyed.cls, known, tuple(narrowed(keyed.loose)), keyed.ordered)


def has(ev: Evaluator, keyed: Keyed, key: Value) -> Term:
    return look_up(ev, keyed, key, wants_value=False)[0]


def is_subset(ev: Evaluator, a: Keyed, b: Keyed) -> Term:
    return logic.all_of(logic.either(negate(guard), has(ev, b, key)) for guard, key, _ in a.entries)


def united(ev: Evaluator, a: Keyed, b: Keyed) -> Keyed:
    """`a | b`. In mappings, `b` wins."""
    builder = Builder(ev, a)
    builder.ordered = a.ordered and (b.ordered or len(b.entries) < 2)
    return builder.put_all(b.entries)


def intersected(ev: Evaluator, a: Keyed, b: Keyed) -> Keyed:
    """Of two equal elements CPython may keep either, so they must be alike."""
    if (a.loose or b.loose) and may_be_equal_but_unlike(entry.key for entry in (*a.entries, *b.entries)):
        raise Refusal("these sets may have elements that are equal but not alike, as 1 and True are")
    for key in a.known.keys() & b.known.keys():
        require_same_key(a.known[key].key, b.known[key].key)
    return kept(a, lambda entry: has(ev, b, entry.key))


def difference(ev: Evaluator, a: Keyed, b: Keyed) -> Keyed:
    return kept(a, lambda entry: negate(has(ev, b, entry.key)))


def symmetric_difference(ev: Evaluator, a: Keyed, b: Keyed) -> Keyed:
    return united(ev, difference(ev, a, b), difference(ev, b, a))


def without_key(ev: Evaluator, keyed: Keyed, key: Value) -> Keyed:
    return kept(keyed, lambda entry: negate(equal(ev, key, entry.key)))


def keys_as(cls: type, keyed: Keyed) -> Keyed:
    known = {key: entry._replace(value=None) for key, entry in keyed.known.items()}
    return Keyed(cls, known, tuple(entry._replace(value=None) for entry in keyed.loose))


def with_entry(ev: Evaluator, keyed: Keyed, key: Value, value: Value = None) -> Keyed:
    require_hashable(ev, key)
    return Builder(ev, keyed).put_all([Entry(TRUE, key, value)])
