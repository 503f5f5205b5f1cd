"""The rows of variables that stand for a set or a mapping."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from ruleproof import logic
from ruleproof.declarations.types.model import Bool, Collection, Integer, OneOf, Product, Record, Text
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.declarations.types.vdm_values import Char
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer, negate
from ruleproof.runtime.enumeration import Values, listed_values
from ruleproof.runtime.truncation import truncated
from ruleproof.symbolic.datamodel.equality import equal, require_hashable
from ruleproof.symbolic.datamodel.interned import Interned, Member, SetBox, boxed, differs
from ruleproof.symbolic.datamodel.kind import allocate
from ruleproof.symbolic.datamodel.shapes import (
    NESTED,
    Allocator,
    Built,
    Empty,
    Flattening,
    Purpose,
    Shape,
    TooDeep,
)
from ruleproof.symbolic.state.classes import has_plain_equality
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import OUTGROWN, Outgrown, outgrown
from ruleproof.symbolic.state.values import (
    ABSENT,
    Refusal,
    Value,
    is_concrete,
)
from ruleproof.symbolic.values.keyed import Entry, Keyed, is_subset, look_up, require_same_key
from ruleproof.symbolic.values.sequence_shapes import lengths_of, sized_shape
from ruleproof.symbolic.values.sequences import MOST_SHUFFLED, Seq

_MOST_LISTED_KEYS = 4096
_MOST_FEW_KEYS = 49
_PLAIN_KEYS = (Integer, Text, OneOf, Bool, Product, UnionType, Record)
_MOST_NATIVE_FLAGS = 1024
_REACHES = (8, 64)
"""A native set of integers starts as a flag for each that is so near to zero."""

_ROOMS = (8, 16, 32, 64, 128)


def keyed_shape(allocator: Allocator, described: Collection, name: str) -> Shape:
    if allocator.is_native:
        return _native_shape(allocator, described, name)
    if (ordered := _in_order(allocator, described)) is not None:
        return sized_shape(allocator, ordered, name, partial(_Entries, dict, is_ordered=True))
    if (keys := _listed_keys(allocator, described, name)) is not None:
        return _Members(allocator, described, keys, name)
    return sized_shape(allocator, described, name, partial(_Entries, described.kind))


def _native_shape(allocator: Allocator, described: Collection, name: str) -> Shape:
    """The keys that it starts with, while it keeps them; or a flag for each of few keys; or interned."""
    steady, event = allocator.guess(described, name, "set of keys")
    if steady is not None:
        is_ordered, reordered = allocator.guess(described, name, "order")
        order = reordered if is_ordered and allocator.guesses_order and described.kind is dict else None
        return _Steady(allocator, described, steady, name, event, order)
    inner = (each for part in described.parts() for each in part.walk() if isinstance(each, Collection))
    is_nested = any(not each.is_sequence and listed_values(each.element) is None for each in inner)
    room, event = allocator.room(described, name, (2, 4, *_ROOMS) if is_nested else _ROOMS)
    keys = listed_values(described.element)
    # Where many of the possible keys turn out to be present, flags take less room after all.
    most = _MOST_LISTED_KEYS if described.is_total or room > _ROOMS[2] else _MOST_NATIVE_FLAGS
    if keys is not None and len(keys) <= most:
        return _Members(allocator, described, keys, name)
    if described.is_total:
        raise Refusal(f"{name} is a total map over more keys than can be listed; use smaller constants")
    part = f"the keys of {described}"
    is_near = allocator.limits.growth.count(part) < len(_REACHES)
    if isinstance(described.element, Integer) and described.value is None and is_near:
        few = listed_values(truncated(described.element, allocator.limits.room(part, _REACHES)))
        return _Members(allocator, described, few or (), name, outgrown(event.reason, part, len(_REACHES)))
    return _InternedEntries(allocator, described, name, min(room, described.length.high), event)


def _in_order(allocator: Allocator, collection: Collection) -> Collection | None:
    """The type of an input that is a row of entries in a dict's own order, if it is to be laid out so."""
    is_wanted = collection.has_order or (collection.kind is dict and allocator.limits.has_ordered_dicts)
    if not (is_wanted and allocator.is_input):
        return None
    keys = listed_values(collection.element)
    if keys is not None and len(keys) <= MOST_SHUFFLED:
        lengths = Domain(len(keys) * collection.is_total, len(keys))
        return replace(collection, length=collection.length.meet(lengths))
    return collection if not collection.is_total and (keys is None or collection.has_order) else None


def _listed_keys(allocator: Allocator, collection: Collection, name: str) -> Values | None:
    """The keys to have a slot for each, or None if the collection is to be a row of unknown keys."""
    keys, length = listed_values(collection.element), allocator.limits.length
    if keys is not None and len(keys) <= _MOST_LISTED_KEYS:
        return keys
    if collection.is_total:
        raise Refusal(f"{name} is a total map over more keys than can be listed; use smaller constants")
    if not allocator.is_input and allocator.limits.has_any_keys:
        allocator.cut(f"{name} has room for a few entries")
        return None
    if not allocator.is_input:
        few = None if keys else listed_values(truncated(collection.element, length))
        if few is None or len(few) > _MOST_LISTED_KEYS:
            raise Refusal(f"{name} is a {collection} with more possible keys than can be listed")
        allocator.cut(f"{len(few)} possible keys in {name}")
        return few
    if not allocator.limits.has_few_keys or allocator.purpose is Purpose.PROBE:
        return None
    parts = list(collection.element.walk())
    is_plain = all(isinstance(each, _PLAIN_KEYS) and getattr(each, "cls", None) is not Char for each in parts)
    if lengths_of(allocator, collection, name).is_finite or not (is_plain and collection.element.is_scalar):
        return None
    keys = listed_values(truncated(collection.element, length))
    if not keys or len(keys) > _MOST_FEW_KEYS:
        return None
    for each in (each for each in parts if listed_values(each) is None and not each.parts()):
        what = "tokens" if isinstance(each, Text) else "integers, the nearest to zero,"
        allocator.cut(f"at most {len(listed_values(truncated(each, length)) or ())} {what} in sets and keys")
    return keys


class _Members(Shape):
    """A set or a mapping over listed keys: a flag for each key, and in a mapping room for its value."""

    def __init__(
        self, allocator: Allocator, whole: Collection, keys: Values, name: str, event: Outgrown = OUTGROWN
    ) -> None:
        """`event` is that of a key that is not listed."""
        self.event, self.is_ordered = event, False
        if not all(has_plain_equality(type(key)) and type(key).__hash__ for key in keys) or len(
            set(keys)
        ) < len(keys):
            raise Refusal(f"the keys of {name} need a plain == and a hash; use a frozen dataclass or an Enum")
        self.whole, self.keys, places = whole, keys, range(len(keys))
        self.own = [
            TRUE if whole.is_total else allocator.variable(f"{name}?{at}", Domain(0, 1), True)
            for at in places
        ]
        try:
            self.parts = [allocator.shape(whole.value, f"{name}[{at}]") for at in places if whole.value]
        except (TooDeep, Empty):
            if whole.is_total:
                raise
            self.keys, self.own, self.event = (), (), NESTED

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts] or [(None, TRUE)] * len(self.keys)
        rows = list(zip(self.own, self.keys, built, strict=True))
        known = {key: Entry(flag, key, value) for flag, key, (value, _) in rows if flag is not FALSE}
        valid = [logic.either(negate(flag), ok) for flag, _, (_, ok) in rows]
        valid.append(logic.within(logic.add(*self.own), *self.whole.length[:2]))
        return allocate(ev, Keyed(self.whole.kind, known, (), self.is_ordered)), logic.all_of(valid)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        form = into.content(value, present, self.whole.kind, Keyed)
        return self.row if form is None else self.row_of(into, form, present)

    def row_of(self, into: Flattening, form: Keyed, present: Term) -> list[Term]:
        for key in self.keys:
            require_same_key(key, form.known[key].key if key in form.known else key)
        found = [look_up(into.ev, form, key) for key in self.keys]
        flags = [TRUE if self.whole.is_total else is_in for is_in, _ in found]
        listed = Keyed(frozenset, {key: Entry(TRUE, key, None) for key in self.keys})
        into.overflow(self.event, present, negate(is_subset(into.ev, form, listed)))
        row = list(flags)
        for part, flag, was, (_, each) in zip(self.parts, flags, self.own, found, strict=False):
            row += part.optional(into, each, flag, was, present)
        return row


class _Entries(Shape):
    """A set or a mapping whose keys cannot be listed: a size, and that many different keys."""

    def __init__(
        self,
        cls: type,
        size: Term,
        keys: Sequence[Shape],
        values: Sequence[Shape],
        *,
        is_ordered: bool = False,
    ) -> None:
        self.is_ordered = is_ordered
        self.cls, self.own, self.keys, self.parts = cls, [size], keys, [*keys, *values]

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        values = built[len(self.keys) :] or [(None, TRUE)] * len(self.keys)
        entries: list[Entry] = []
        valid = []
        for at, ((key, key_ok), (value, value_ok)) in enumerate(zip(built, values, strict=False)):
            require_hashable(ev, key)
            guard = logic.less(integer(at), self.own[0])
            distinct = [negate(equal(ev, key, entry.key)) for entry in entries]
            valid.append(logic.either(negate(guard), logic.all_of([key_ok, value_ok, *distinct])))
            entries.append(Entry(guard, key, value))
        return allocate(ev, Keyed(self.cls, {}, tuple(entries), self.is_ordered)), logic.all_of(valid)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if (form := into.content(value, present, self.cls, Keyed)) is None:
            return self.row
        row, room = [form.size], len(self.keys)
        into.overflow(OUTGROWN, present, logic.less(integer(room), form.size))
        keys = Seq.guarded(list, [(each.guard, each.key) for each in form.entries]).compact()
        values = Seq.guarded(list, [(each.guard, each.value) for each in form.entries]).compact()
        for items, parts in (keys, self.keys), (values, self.parts[room:]):
            for at, part in enumerate(parts):
                guard, item = (
                    (items.guards[at], items.items[at]) if at < len(items.items) else (FALSE, ABSENT)
                )
                row += part.optional(into, item, guard, logic.less(integer(at), self.own[0]), present)
        return row


class _Steady(_Members):
    """A mapping that is guessed to keep the keys that it starts with and, with `order`, their order too."""

    def __init__(
        self,
        allocator: Allocator,
        whole: Collection,
        keys: Values,
        name: str,
        event: Outgrown,
        order: Outgrown | None,
    ) -> None:
        super().__init__(allocator, replace(whole, is_total=True), keys, name, event)
        self.order, self.is_ordered = order, order is not None

    def row_of(self, into: Flattening, form: Keyed, present: Term) -> list[Term]:
        has_all = logic.all_of(look_up(into.ev, form, key, wants_value=False)[0] for key in self.keys)
        into.overflow(self.event, present, negate(has_all))
        if self.order is not None:
            is_kept = form.ordered and tuple(key for key in form.known if key in self.keys) == self.keys
            is_whole = is_kept and all(form.known[key].guard is TRUE for key in self.keys)
            into.overflow(self.order, present, logic.boolean(not is_whole and len(self.keys) > 1))
        return super().row_of(into, form, present)


class _Pair(Shape):
    """A key and its value."""

    def __init__(self, key: Shape, value: Shape) -> None:
        self.parts = [key, value]


class _InternedEntries(Shape):
    """A set or a mapping in a native state, as the handle of the handles of its entries."""

    def __init__(
        self, allocator: Allocator, whole: Collection, name: str, room: int, event: Outgrown
    ) -> None:
        self.whole, self.event, self._members = whole, event, allocator.members
        self._is_reused = allocator.reuses_handles
        try:
            self.slots = [self._slot(allocator, f"{name}{{{at}}}") for at in range(room)]
        except (TooDeep, Empty):
            self.slots, self.event = [], NESTED
        self.size = allocator.variable(f"len({name})", Domain(0, len(self.slots)))
        contents = [self.size, *(each.box.handle for each in self.slots)]
        self.box = boxed(allocator, name, contents, SetBox)
        self.own = [self.box.handle]
        self._places: dict[int, int] = {}
        self._entries: list[Entry] = []

    def _slot(self, allocator: Allocator, name: str) -> Interned:
        shape = allocator.shape(self.whole.element, name)
        if self.whole.value is not None:
            shape = _Pair(shape, allocator.shape(self.whole.value, f"{name}="))
        return Interned(allocator, shape, name)

    def build(self, ev: Evaluator) -> Built:
        valid = []
        for at, slot in enumerate(self.slots):
            parts = slot.inner.parts if self.whole.value else [slot.inner]
            (key, key_ok), (value, value_ok), *_ = *(part.build(ev) for part in parts), (None, TRUE)
            require_hashable(ev, key)
            guard = logic.less(integer(at), self.size)
            valid.append(logic.either(negate(guard), logic.both(key_ok, value_ok)))
            self._entries.append(Entry(guard, key, value))
            self._places[id(key)] = at
            if (
                self._is_reused
                and self.whole.value is None
                and not (self.whole.element.holds_mutable or is_concrete(key))
            ):
                self._members[id(key)] = Member(key, self.whole.element, slot.box.handle)
        return allocate(ev, Keyed(self.whole.kind, {}, tuple(self._entries))), logic.all_of(valid)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if (form := into.content(value, present, self.whole.kind, Keyed)) is None:
            return self.row
        into.overflow(self.event, present, logic.less(integer(len(self.slots)), form.size))
        if not self.slots:
            return [integer(0)]
        old = {at: FALSE for at in range(len(self.slots))}
        members, changes = [], []
        for entry in form.entries:
            at = self._places.get(id(entry.key))
            members += [entry.guard, handle := self._handle_of(into, entry, at or 0, present)]
            if at is not None and old[at] is FALSE and handle is self.slots[at].box.handle:
                old[at] = entry.guard
            else:
                changes.append(entry.guard)
        changes += (differs(guard, self._entries[at].guard) for at, guard in old.items())
        is_changed = logic.any_of(changes) if self._is_reused else TRUE
        return [logic.ite(is_changed, self.box(logic.both(present, is_changed), *members), self.box.handle)]

    def _handle_of(self, into: Flattening, entry: Entry, at: int, present: Term) -> Term:
        member, slot = self._members.get(id(entry.key)), self.slots[at]
        if member is not None and self.whole.value is None and member.described is self.whole.element:
            return cast(Term, member.handle)
        present = logic.both(present, entry.guard)
        parts = zip(slot.inner.parts if self.whole.value else [slot.inner], entry[1:], strict=False)
        row = [term for part, each in parts for term in part.optional(into, each, TRUE, TRUE, present)]
        return slot.handle_of(row, present)
