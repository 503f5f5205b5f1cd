"""The claim that a function does the same with a mutant as without it, for the prover.

The mutant is planted as a fault, and one evaluation makes the call twice from the same state: first with the
fault suspended. Being the same is stricter than `==`. It looks at classes, at every field, at the order of a
dict, at what becomes of the arguments, and at which objects are one.
"""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import Place
from ruleproof.declarations.types.model import Type
from ruleproof.language.maps import Map
from ruleproof.language.theorems import Effort
from ruleproof.logic import FALSE, TRUE, Term, boolean, negate
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.building import tuple_of
from ruleproof.symbolic.contracts import suspending
from ruleproof.symbolic.equality import across, content, equal, look_up
from ruleproof.symbolic.evaluator import Evaluator
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.flow import ERROR, Arrival, Dead, Event
from ruleproof.symbolic.sequences import compact, length_of
from ruleproof.symbolic.stores import Store
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    UNORDERED,
    Keyed,
    Model,
    Ref,
    Refusal,
    Seq,
    Struct,
    Token,
    Union,
    Value,
    is_concrete,
    kind_of,
)


class Question(Enum):
    """From the strictest down. The next is asked if a counterexample shows no difference in CPython."""

    SAME_AS_SOON = auto()
    """And the mutant stays within each limit that the original stays within, as an endless loop does not."""
    SAME = auto()
    """Neither call fails, and both do the same."""
    SAME_UNLESS_FAILING = auto()
    """It passes over the inputs on which the original fails, so it shows no equivalence."""


@dataclass(frozen=True, eq=False)
class SamenessClaim(FunctionClaim):
    """It is only evaluated. A counterexample is replayed on a real copy of the mutant."""

    entry: FunctionClaim = field(kw_only=True)

    @property
    def declaration(self) -> Declaration:
        return self.entry.declaration

    @property
    def parameters(self) -> dict[str, Type]:
        return self.entry.parameters

    @property
    def effort(self) -> Effort:
        return self.entry.effort

    @property
    def place(self) -> Place:
        return self.entry.place

    @property
    def leaves_objects_valid(self) -> bool:
        return False


def sameness(entry: FunctionClaim, fault: object, question: Question, *, is_recursive: bool) -> FunctionClaim:
    """The entry's postconditions say nothing new about equal results, and are skipped unless it recurs."""
    called = entry.owner if entry.is_constructor else entry.function

    def twice(ev: Evaluator, /, *args: Value, **kwargs: Value) -> None:
        call, before = partial(ev.call, called, args, kwargs), ev.store
        # Induction supposes that calls with equal arguments agree, which is just what is in question.
        with ev.inducting(False), nullcontext() if is_recursive else suspending(ev, entry.declaration):
            with suspending(ev, fault):
                old, old_events = ev.attempt(call)
            new, new_events = ev.attempt(call)
        is_excused = old_events.pop(ERROR, FALSE) if question is Question.SAME_UNLESS_FAILING else FALSE
        ev.branch(is_excused, lambda: None, lambda: compare(ev, before, old, old_events, new, new_events))

    def compare(
        ev: Evaluator,
        before: Store,
        old: Arrival | None,
        old_events: dict[Event, Term],
        new: Arrival | None,
        new_events: dict[Event, Term],
    ) -> None:
        for event, when in old_events.items():
            ev.record(when, event)
        for event, when in new_events.items():
            is_late = question is Question.SAME_AS_SOON and event is not None and event.is_limit
            ev.record(when, ERROR if is_late else event)
        if old is None or new is None:
            raise Dead
        ev.violate_if(negate(_Likeness(ev, before, old.store, new.store).whole(old.value, new.value)))

    function: Any = Model(twice)
    owner = entry.owner if entry.is_class_method else None
    return SamenessClaim(f"{entry.subject} is the same", function, owner, entry.is_class_method, entry=entry)


class _Likeness:
    def __init__(self, ev: Evaluator, before: Store, old: Store, new: Store) -> None:
        self._ev, self._before, self._stores = ev, before, (old, new)
        self._partners: tuple[dict[Ref, Ref], dict[Ref, Ref]] = {}, {}
        self._open: set[Ref] = set()

    def whole(self, a: Value, b: Value) -> Term:
        changed = [
            ref for ref in self._before if any(s.get(ref) is not self._before[ref] for s in self._stores)
        ]
        return logic.all_of([self._same(a, b), *(self._same_contents(ref, ref) for ref in changed)])

    def _content(self, value: Value, side: int) -> Value:
        store, self._ev.store = self._ev.store, self._stores[side]
        try:
            return content(self._ev, value)
        finally:
            self._ev.store = store

    def _same(self, a: Value, b: Value) -> Term:
        if a is ABSENT or b is ABSENT:
            return TRUE  # A case that cannot arise.
        if (known := fingerprint(a)) != CHANGEABLE and known == fingerprint(b) and _is_ordered(a):
            return TRUE
        if isinstance(a, Union):
            return across(a, lambda option: self._same(option, b))
        if isinstance(b, Union):
            return across(b, lambda option: self._same(a, option))
        if a is UNBOUND or b is UNBOUND or kind_of(a) is not kind_of(b):
            return FALSE
        if isinstance(a, Ref) or isinstance(b, Ref):
            return self._same_object(a, b)
        if is_concrete(a) and type(a).__hash__ is None:
            return FALSE  # Two changeable constants.
        return self._same_contents(a, b)

    def _same_object(self, a: Value, b: Value) -> Term:
        if not (isinstance(a, Ref) and isinstance(b, Ref)) or a in self._before or b in self._before:
            return boolean(a is b)
        if self._partners[0].setdefault(a, b) is not b or self._partners[1].setdefault(b, a) is not a:
            raise Refusal("the two may differ in which of their objects are one")
        if a in self._open:
            return TRUE
        self._open.add(a)
        try:
            return self._same_contents(a, b)
        finally:
            self._open.discard(a)

    def _same_contents(self, left: Value, right: Value) -> Term:
        a, b = self._content(left, 0), self._content(right, 1)
        if isinstance(a, Struct) and isinstance(b, Struct):
            names = a.fields.keys() | b.fields.keys()
            pairs = ((a.fields.get(name, UNBOUND), b.fields.get(name, UNBOUND)) for name in sorted(names))
            return logic.all_of(self._same(*pair) for pair in pairs)
        if isinstance(a, Seq) and isinstance(b, Seq):
            return self._same_items(a, b)
        if isinstance(a, Keyed) and isinstance(b, Keyed):
            return self._same_entries(a, b)
        if is_concrete(a) and is_concrete(b):
            return boolean(fingerprint(a) == fingerprint(b))
        if isinstance(a, Term | Token | int | str) and isinstance(b, Term | Token | int | str):
            return equal(self._ev, a, b)
        raise Refusal(f"a {kind_of(left).__name__} cannot be compared")

    def _same_items(self, a: Seq, b: Seq) -> Term:
        if not (_is_ordered(a) and _is_ordered(b)):
            raise Refusal(UNORDERED)
        lengths = logic.equal(length_of(a), length_of(b))
        if a.guards != b.guards:
            a, b = compact(a), compact(b)
        rows = zip(a.guards, a.items, b.items, strict=False)
        return logic.all_of([lengths, *(logic.either(negate(g), self._same(x, y)) for g, x, y in rows)])

    def _same_entries(self, a: Keyed, b: Keyed) -> Term:
        if a.kind is dict and (a.ordered or b.ordered):
            return self._same_items(_as_items(a), _as_items(b))
        if a.kind is dict and [each[:2] for each in a.entries] != [each[:2] for each in b.entries]:
            raise Refusal("the two may differ in the order of a dict")
        parts = [logic.either(negate(guard), look_up(self._ev, a, key)[0]) for guard, key, _ in b.entries]
        for guard, key, value in a.entries:
            is_present, other = look_up(self._ev, b, key)
            is_same = self._same(value, other) if a.kind in (dict, Map) else TRUE
            parts.append(logic.either(negate(guard), logic.both(is_present, is_same)))
        return logic.all_of(parts)


def _as_items(mapping: Keyed) -> Seq:
    entries = mapping.entries
    items = tuple(tuple_of(each.key, each.value) for each in entries)
    return Seq(tuple, tuple(each.guard for each in entries), items, ordered=mapping.ordered)


def _is_ordered(value: Value) -> bool:
    return not isinstance(value, Seq) or value.ordered or len(value.items) < 2
