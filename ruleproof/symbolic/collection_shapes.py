"""The shapes of tuples, lists, sets and mappings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ruleproof import logic
from ruleproof.declarations.types.model import Collection
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.building import dense
from ruleproof.symbolic.equality import equal, look_up
from ruleproof.symbolic.merging import collapsed, require_same_key
from ruleproof.symbolic.operators import fresh
from ruleproof.symbolic.shapes import Built, Flattening, Shape, only_of
from ruleproof.symbolic.values import (
    ABSENT,
    UNORDERED,
    Entry,
    Keyed,
    Refusal,
    Unknown,
    Value,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def _collection(job: Flattening, value: Value, kind: type) -> Value:
    if (value := only_of(kind, value)) is ABSENT:
        return ABSENT
    form = job.opened(collapsed(value) if kind in (tuple, frozenset) else value)
    if form.kind is not kind:
        raise Refusal(f"the state holds a {form.kind.__name__} where its type says {kind.__name__}")
    return form


class Items(Shape):
    """A tuple or a list: a length, and room for the longest."""

    def __init__(self, kind: type, length: Term, parts: Sequence[Shape]) -> None:
        self.kind, self.own, self.parts = kind, [length], parts

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        items = dense(self.kind, self.own[0], [value for value, _ in built])
        valid = logic.all_of(
            logic.either(negate(guard), ok) for guard, (_, ok) in zip(items.guards, built, strict=False)
        )
        return fresh(ev, items), valid

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        if (form := _collection(job, value, self.kind)) is ABSENT:
            return self.row
        if not form.ordered:
            raise Refusal(UNORDERED)
        items, [own] = sequences.compact(form), self.own
        row = [sequences.length_of(items)]
        job.overflows.append(logic.both(present, logic.less(integer(len(self.parts)), row[0])))
        for at, part in enumerate(self.parts):
            guard, item = (items.guards[at], items.items[at]) if at < len(items.items) else (FALSE, ABSENT)
            row += part.optional(job, item, guard, logic.less(integer(at), own), present)
        return row


class Members(Shape):
    """A set or a mapping over listed keys: a flag for each key, and in a mapping room for its value."""

    def __init__(
        self, whole: Collection, keys: Sequence[Any], flags: Sequence[Term], parts: Sequence[Shape]
    ) -> None:
        self.whole, self.keys, self.own, self.parts = whole, keys, flags, parts

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts] or [(None, TRUE)] * len(self.keys)
        rows = list(zip(self.own, self.keys, built, strict=True))
        known = {key: Entry(flag, key, value) for flag, key, (value, _) in rows if flag is not FALSE}
        valid = [logic.either(negate(flag), ok) for flag, _, (_, ok) in rows]
        valid.append(logic.within(logic.add(*self.own), *self.whole.length[:2]))
        return fresh(ev, Keyed(self.whole.kind, known)), logic.all_of(valid)

    def flatten(self, job: Flattening, value: Value, present: Term) -> list[Term]:
        if (form := _collection(job, value, self.whole.kind)) is ABSENT:
            return self.row
        for key in self.keys:
            require_same_key(key, form.known[key].key if key in form.known else key)
        found = [look_up(job.ev, form, key) for key in self.keys]
        flags = [TRUE if self.whole.is_total else is_in for is_in, _ in found]
        listed = Keyed(frozenset, {key: Entry(TRUE, key, None) for key in self.keys})
        job.overflows.append(logic.both(present, negate(keyed.is_subset(job.ev, form, listed))))
        row = list(flags)
        for part, flag, was, (_, each) in zip(self.parts, flags, self.own, found, strict=False):
            row += part.optional(job, each, flag, was, present)
        return row


class Entries(Shape):
    """A set or a mapping whose keys cannot be listed: a size, and that many different keys."""

    def __init__(self, kind: type, size: Term, keys: Sequence[Shape], values: Sequence[Shape]) -> None:
        self.kind, self.own, self.keys, self.parts = kind, [size], keys, [*keys, *values]

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        values = built[len(self.keys) :] or [(None, TRUE)] * len(self.keys)
        entries: list[Entry] = []
        valid = []
        for at, ((key, key_ok), (value, value_ok)) in enumerate(zip(built, values, strict=False)):
            keyed.require_hashable(ev, key)
            guard = logic.less(integer(at), self.own[0])
            distinct = [negate(equal(ev, key, entry.key)) for entry in entries]
            valid.append(logic.either(negate(guard), logic.all_of([key_ok, value_ok, *distinct])))
            entries.append(Entry(guard, key, value))
        return fresh(ev, Keyed(self.kind, {}, tuple(entries))), logic.all_of(valid)


class OnlyLength(Shape):
    """A collection of any length whose items cannot be seen, to learn how long it can be."""

    def __init__(self, kind: type, length: Term) -> None:
        self.kind, self.own = kind, [length]

    def build(self, ev: Evaluator) -> Built:
        return Unknown(self.kind, "a collection of unknown length", self.own[0]), TRUE
