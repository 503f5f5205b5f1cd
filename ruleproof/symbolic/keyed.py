"""Operations on sets and mappings.

A symbolic key with few possible values is spread over those values, so that a set of squares is
one Boolean a square. Any other key gets an entry of its own, present if no equal key came before.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from ruleproof import logic
from ruleproof.language.maps import Map
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.building import guarded, tuple_of
from ruleproof.symbolic.cases import cases_of
from ruleproof.symbolic.classes import has_plain_equality, is_value_record
from ruleproof.symbolic.equality import equal, look_up
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.merging import merge, require_same_key
from ruleproof.symbolic.values import (
    Entry,
    Keyed,
    Ratio,
    Ref,
    Refusal,
    Seq,
    Struct,
    Token,
    Union,
    Value,
    is_concrete,
    kind_of,
    kinds_of,
)

_FEW = 16
"""So many values are few even for an empty collection. The more it holds, the more spreading pays."""


def require_hashable(flow: Flow, key: Value, guard: Term = TRUE) -> None:
    flow.fail_if(logic.both(guard, _unhashable(key)), TypeError)


def require_findable(flow: Flow, element: Value) -> None:
    if set in kinds_of([element]):
        raise Refusal("looking for a set in a set is not modelled; make it a frozenset")
    require_hashable(flow, element)


def _unhashable(key: Value) -> Term:
    if isinstance(key, Term | Token | Ratio | int | str):
        return FALSE
    if isinstance(key, Union):
        return logic.any_of(
            logic.both(logic.equal(key.tag, integer(index)), found)
            for index, option in enumerate(key.options)
            if (found := _unhashable(option)) is not FALSE
        )
    kind = kind_of(key)
    if kind.__hash__ is None:
        return TRUE
    if not has_plain_equality(kind):
        raise Refusal(f"{kind.__name__} as a key or set element needs a dataclass's own == on all fields")
    if is_concrete(key):
        try:
            hash(key)
        except TypeError:
            return TRUE
        return FALSE
    if isinstance(key, Seq):
        return logic.any_of(
            logic.both(g, _unhashable(item)) for g, item in zip(key.guards, key.items, strict=True)
        )
    if isinstance(key, Keyed):
        return logic.any_of(logic.both(guard, _unhashable(value)) for guard, _, value in key.entries)
    if isinstance(key, Struct) and is_value_record(kind):
        return logic.any_of(map(_unhashable, key.fields.values()))
    what = "an object that can change" if isinstance(key, Ref) else f"this {kind.__name__}"
    raise Refusal(f"{what} is not modelled as a key or set element; use a frozen dataclass")


class Builder:
    """A set or mapping under construction. The keys must be known to be hashable."""

    def __init__(self, flow: Flow, start: Keyed) -> None:
        self.flow = flow
        self.kind, self.known, self.loose = start.kind, dict(start.known), list(start.loose)
        self.ordered, self.keys_version = start.ordered, start.keys_version

    def build(self) -> Keyed:
        return Keyed(self.kind, self.known, tuple(self.loose), self.ordered, self.keys_version)

    def put_all(self, entries: Iterable[Entry]) -> Keyed:
        for entry in entries:
            self.put(*entry)
        return self.build()

    def put(self, guard: Term, key: Value, value: Value) -> None:
        if guard is FALSE:
            return
        if self.ordered and not self._keeps_order(key):
            self._put_loose(guard, key, value)
        elif (cases := cases_of(key, _FEW + 2 * len(self.known) + _FEW // 2 * len(self.loose))) is not None:
            for is_it, concrete in cases:
                self._put_known(logic.both(guard, is_it), concrete, value)
        else:
            self._put_loose(guard, key, value)

    def _keeps_order(self, key: Value) -> bool:
        """Whether the key is certainly present, or certainly the last to be added."""
        if is_concrete(key) and key not in self.known:
            return not self.loose
        cases = cases_of(key, len(self.known))
        return cases is not None and all(
            each in self.known and self.known[each].guard is TRUE for _, each in cases
        )

    def _update(self, entry: Entry, guard: Term, key: Value, value: Value) -> tuple[Term, Entry]:
        hit = logic.both(entry.guard, equal(self.flow, key, entry.key))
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


def empty(kind: type, ordered: bool = True) -> Keyed:
    return Keyed(kind, {}, (), ordered and kind is dict)


def built(flow: Flow, kind: type, entries: Iterable[Entry], ordered: bool = True) -> Keyed:
    listed = list(entries)
    usable = []
    for entry in listed:
        require_hashable(flow, entry.key, entry.guard)
        if _unhashable(entry.key) is not TRUE:
            usable.append(entry)
    builder = Builder(flow, empty(kind, ordered))
    for guard, key, value in usable:
        if not ordered and kind in (dict, Map):
            # The last of two values for one key wins, and here there is no last.
            present, other = look_up(flow, builder.build(), key)
            if present is not FALSE:
                clash = logic.all_of([guard, present, negate(equal(flow, value, other))])
                flow.refuse_if(clash, "which value this key gets depends on the order of a set or Map")
        builder.put(guard, key, value)
    return builder.build()


def set_of(flow: Flow, kind: type, items: Seq) -> Keyed:
    pairs = zip(items.guards, items.items, strict=True)
    return built(flow, kind, (Entry(guard, item, None) for guard, item in pairs))


def dict_of(flow: Flow, named: Mapping[str, Value]) -> Keyed:
    return built(flow, dict, (Entry(TRUE, *each) for each in named.items()))


def kept(keyed: Keyed, wanted: Callable[[Entry], Term]) -> Keyed:
    """Only the entries that are wanted."""

    def narrowed(entries: Iterable[Entry]) -> list[Entry]:
        changed = (Entry(logic.both(each.guard, wanted(each)), each.key, each.value) for each in entries)
        return [each for each in changed if each.guard is not FALSE]

    known = {each.key: each for each in narrowed(keyed.known.values())}
    return Keyed(keyed.kind, known, tuple(narrowed(keyed.loose)), keyed.ordered)


def has(flow: Flow, keyed: Keyed, key: Value) -> Term:
    return look_up(flow, keyed, key, wants_value=False)[0]


def size_of(keyed: Keyed) -> Term:
    return logic.add(*(entry.guard for entry in keyed.entries))


def is_subset(flow: Flow, a: Keyed, b: Keyed) -> Term:
    return logic.all_of(logic.either(negate(guard), has(flow, b, key)) for guard, key, _ in a.entries)


def united(flow: Flow, a: Keyed, b: Keyed) -> Keyed:
    """`a | b`. In mappings, `b` wins."""
    builder = Builder(flow, a)
    builder.ordered = a.ordered and (b.ordered or len(b.entries) < 2)
    return builder.put_all(b.entries)


def intersected(flow: Flow, a: Keyed, b: Keyed) -> Keyed:
    for key in a.known.keys() & b.known.keys():
        require_same_key(a.known[key].key, b.known[key].key)
    return kept(a, lambda entry: has(flow, b, entry.key))


def difference(flow: Flow, a: Keyed, b: Keyed) -> Keyed:
    return kept(a, lambda entry: negate(has(flow, b, entry.key)))


def symmetric_difference(flow: Flow, a: Keyed, b: Keyed) -> Keyed:
    return united(flow, difference(flow, a, b), difference(flow, b, a))


def without_key(flow: Flow, keyed: Keyed, key: Value) -> Keyed:
    return kept(keyed, lambda entry: negate(equal(flow, key, entry.key)))


def keys_as(kind: type, keyed: Keyed) -> Keyed:
    known = {key: entry._replace(value=None) for key, entry in keyed.known.items()}
    return Keyed(kind, known, tuple(entry._replace(value=None) for entry in keyed.loose))


def part_of(entry: Entry, part: str) -> Value:
    return (
        entry.key if part == "keys" else entry.value if part == "values" else tuple_of(entry.key, entry.value)
    )


def listed(keyed: Keyed, part: str = "keys") -> Seq:
    return guarded(list, [(entry.guard, part_of(entry, part)) for entry in keyed.entries], keyed.ordered)
