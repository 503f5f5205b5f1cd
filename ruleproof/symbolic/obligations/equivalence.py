"""The claim that a function does the same with a planted fault as without it.

One evaluation makes the call twice from the same state: first with the fault suspended. Being the same is
stricter than `==`. It looks at classes, at every field, at the order of a dict, at what becomes of the
arguments, and at which objects are one.
"""

from __future__ import annotations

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
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Attempt, PathEnded
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    UNORDERED,
    Ref,
    Refusal,
    Value,
    class_of,
    is_concrete,
)
from ruleproof.symbolic.values.functions import Model
from ruleproof.symbolic.values.integers import Number
from ruleproof.symbolic.values.keyed import Keyed, look_up
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.text import Token
from ruleproof.symbolic.values.views import View


class Question(Enum):
    """What sameness means, strictest first. The next is asked if a counterexample is none in CPython."""

    SAME_AS_SOON = auto()
    """As SAME, and the faulty call stays within each limit that the original does, so that it ends too."""
    SAME = auto()
    """Neither call fails, and both do the same."""
    SAME_UNLESS_FAILING = auto()
    """As SAME, but on the inputs where the original does not fail. This shows no equivalence."""


@dataclass(frozen=True, eq=False)
class SamenessClaim(FunctionClaim):
    """A claim that is only proved. A counterexample is replayed on a real copy of the faulty code."""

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
    """The claim itself.

    Postconditions say nothing new about equal results, so only a recursion checks them.
    """
    called = entry.owner if entry.is_constructor else entry.function

    def twice(ev: Evaluator, /, *args: Value, **kwargs: Value) -> None:
        call, before = partial(ev.call, called, args, kwargs), ev.heap.snapshot()
        if entry.raising:
            call = partial(ev.flow.recovering, call, partial(as_an_outcome, ev))

        def both_calls() -> tuple[Attempt, Attempt]:
            return rules.suspending(ev.contracts, fault, ev.flow.attempt, call), ev.flow.attempt(call)

        # Induction assumes that calls with equal arguments agree, which is just what is in question.
        with ev.assumptions.inducting(False):
            old, new = (
                both_calls()
                if is_recursive
                else rules.suspending(ev.contracts, entry.declaration, both_calls)
            )
        is_excused = old.events.pop(ERROR, FALSE) if question is Question.SAME_UNLESS_FAILING else FALSE
        ev.flow.branch(is_excused, lambda: None, lambda: compare(ev, before, old, new))

    def as_an_outcome(ev: Evaluator, error: Value) -> Value:
        """A declared exception is no failure, so it has to be the same, as a result does."""
        if not rules.declares(entry.raising, class_of(error)):
            ev.flow.throw(error)
        return tuple_of(rules.Ending.RAISED, error)

    def compare(ev: Evaluator, before: Store, old: Attempt, new: Attempt) -> None:
        ev.flow.record_all(old.events)
        for event, when in new.events.items():
            is_late = question is Question.SAME_AS_SOON and event is not None and event.is_limit
            ev.flow.record(when, ERROR if is_late else event)
        if old.end is None or new.end is None:
            raise PathEnded
        likeness = _Likeness(ev, before, old.end.store, new.end.store)
        ev.flow.violate_if(negate(likeness.whole(old.end.value, new.end.value)))

    function: Any = Model(twice)
    owner = entry.owner if entry.is_class_method else None
    return SamenessClaim(
        f"{entry.subject} is the same", function, owner, entry.is_class_method, (), entry=entry
    )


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

    def _form(self, value: Value, side: int) -> Kind:
        return form_of(self._ev, forced(self._stores[side][value]) if isinstance(value, Ref) else value)

    def _same(self, a: Value, b: Value) -> Term:
        if a is ABSENT or b is ABSENT:
            return TRUE  # A case that cannot arise.
        if (known := fingerprint(a)) != CHANGEABLE and known == fingerprint(b) and _is_ordered(a):
            return TRUE
        if isinstance(a, Union):
            return a.across(lambda option: self._same(option, b))
        if isinstance(b, Union):
            return b.across(lambda option: self._same(a, option))
        if a is UNBOUND or b is UNBOUND or class_of(a) is not class_of(b):
            return FALSE
        if isinstance(a, Ref) or isinstance(b, Ref):
            return self._same_object(a, b)
        if is_concrete(a) and type(a).__hash__ is None:
            return FALSE  # They are two different mutable objects outside the call.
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
        a, b = self._form(left, 0), self._form(right, 1)
        if isinstance(a, Struct) and isinstance(b, Struct):
            names = a.fields.keys() | b.fields.keys()
            pairs = ((a.fields.get(name, UNBOUND), b.fields.get(name, UNBOUND)) for name in sorted(names))
            return logic.all_of(self._same(*pair) for pair in pairs)
        if isinstance(a, Seq) and isinstance(b, Seq):
            return self._same_items(a, b)
        if isinstance(a, Keyed) and isinstance(b, Keyed):
            return self._same_entries(a, b)
        if is_concrete(left) and is_concrete(right):
            return boolean(fingerprint(left) == fingerprint(right))
        if isinstance(a, Number | Token | Letters) and isinstance(b, Number | Token | Letters):
            return equal(self._ev, left, right)
        raise Refusal(f"a {class_of(left).__name__} cannot be compared")

    def _same_items(self, a: Seq, b: Seq) -> Term:
        if not (_is_ordered(a) and _is_ordered(b)):
            raise Refusal(UNORDERED)
        lengths = logic.equal(a.size, b.size)
        if a.guards != b.guards:
            a, b = a.compact(), b.compact()
        rows = zip(a.guards, a.items, b.items, strict=False)
        return logic.all_of([lengths, *(logic.either(negate(g), self._same(x, y)) for g, x, y in rows)])

    def _same_entries(self, a: Keyed, b: Keyed) -> Term:
        if a.cls is dict and (a.ordered or b.ordered):
            return self._same_items(*(View(each, "items").elements(self._ev) for each in (a, b)))
        if a.cls is dict and [each[:2] for each in a.entries] != [each[:2] for each in b.entries]:
            raise Refusal("the two may differ in the order of a dict")
        parts = [logic.either(negate(guard), look_up(self._ev, a, key)[0]) for guard, key, _ in b.entries]
        for guard, key, value in a.entries:
            is_present, other = look_up(self._ev, b, key)
            is_same = self._same(value, other) if a.cls in (dict, Map) else TRUE
            parts.append(logic.either(negate(guard), logic.both(is_present, is_same)))
        return logic.all_of(parts)


def _is_ordered(value: Value) -> bool:
    return not isinstance(value, Seq) or value.ordered or len(value.items) < 2
