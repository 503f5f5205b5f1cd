"""What a loop writes, found by widening: one state that stands for all those at the head of its rounds.

The state starts as the one in which the loop is entered. A round is run from it, and wherever the round ends
in something that the state does not stand for, the state is made more general. Once a round changes nothing
in this way, the state covers every round, by induction. Only the heap is asked, so it makes no difference
whether a write came through an alias, a closure, a property or a pattern.

Each place climbs a short ladder, so the widening ends: its value on entry; the same form with unknown
numbers in it; and for a variable, a value that may not be read.
"""

from __future__ import annotations

from collections.abc import Container

from ruleproof.logic import Domain, Term
from ruleproof.symbolic.state.classes import is_value_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.heap import Heap, forced
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    UNBOUND,
    UNREADABLE,
    Ref,
    Refusal,
    Value,
    class_of,
    lifted,
    serials,
)
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq


class Moment:
    """The heap as it is now, to compare with later. The `ignored` variables are left out."""

    def __init__(self, heap: Heap, ignored: Container[Ref]) -> None:
        self._heap, self._ignored = heap, ignored
        self._store, self._serial = heap.snapshot(), next(serials)

    def held(self, ref: Ref) -> Value:
        return forced(self._store.get(ref, UNBOUND))

    def written(self) -> list[Ref]:
        """The variables and objects of that moment which may hold something else by now."""
        then, now = self._store, self._heap.snapshot()
        old = [*then, *(ref for ref in now if ref not in then and ref.serial < self._serial)]
        return [
            ref
            for ref in old
            if ref not in self._ignored
            and then.get(ref) is not now.get(ref)
            and self.held(ref) is not forced(now.get(ref, UNBOUND))
        ]


class Widening:
    def __init__(self, ev: Evaluator, ignored: Container[Ref]) -> None:
        self._ev, self._entry = ev, Moment(ev.heap, ignored)
        self._general: dict[Ref, Value] = {}
        """What stands in place of the value on entry."""
        self._unknowns: set[Term] = set()
        """Each of these stands in one place only, and so for any number of its class."""

    def propose(self, variable: Ref) -> None:
        """Widen a variable that is likely to change. That saves a round, and a wrong guess is sound too."""
        held = self._entry.held(variable)
        if held is UNBOUND or _number_class(held):
            self._general[variable] = UNREADABLE if held is UNBOUND else self._unknown(held)

    def havoc(self) -> None:
        """Turn the state on entry into the general one."""
        for ref, value in self._general.items():
            self._ev.heap.write(ref, value)

    def widen(self) -> bool:
        """Make the general state cover the current one too, and say whether it had to change."""
        before, now = dict(self._general), self._ev.heap.snapshot()
        for ref in dict.fromkeys([*before, *self._entry.written()]):
            general, new = before.get(ref, self._entry.held(ref)), forced(now.get(ref, UNBOUND))
            try:
                wider = self._wider(general, new, is_content=ref.cls is not object)
            except _Unlike:
                if ref.cls is not object:
                    raise Refusal(f"the loop changes more of a {ref.cls.__name__} than its numbers") from None
                wider = UNREADABLE
            if wider is not general:
                self._general[ref] = wider
        return any(ref not in before or before[ref] is not each for ref, each in self._general.items())

    def _unknown(self, like: Value) -> Term:
        term = self._ev.choices.unknown("in some round", None if class_of(like) is bool else Domain())
        self._unknowns.add(term)
        return term

    def _wider(self, general: Value, new: Value, *, is_content: bool = False) -> Value:
        """A value that stands for both, which is `general` itself if that does."""
        if general is new or general is UNREADABLE or fingerprint(general) == fingerprint(new) != CHANGEABLE:
            return general
        if _number_class(general) and _number_class(general) is _number_class(new):
            return general if general in self._unknowns else self._unknown(general)
        if not (is_content or (_is_immutable(general) and _is_immutable(new))):
            raise _Unlike
        match lifted(general), lifted(new):
            case Struct() as a, Struct() as b if a.label == b.label:
                old, parts = a.parts(), list(map(self._wider, a.parts(), b.parts()))
                wider: Value = Struct(a.cls, dict(zip(a.fields, parts, strict=True)))
            case Seq() as a, Seq() as b if _is_row(a) and _is_row(b) and (a.cls, a.count) == (b.cls, b.count):
                old, parts = a.items, list(map(self._wider, a.items, b.items))
                wider = Seq.fixed(a.cls, parts)
            case _:
                raise _Unlike
        return general if all(x is y for x, y in zip(old, parts, strict=True)) else wider


class _Unlike(Exception):
    """Two values differ in more than their numbers."""


def _number_class(value: Value) -> type | None:
    return class_of(value) if type(value) in (Term, int, bool) else None


def _is_immutable(value: Value) -> bool:
    return not isinstance(value, Union) and (class_of(value) is tuple or is_value_record(class_of(value)))


def _is_row(items: Seq) -> bool:
    return items.is_fixed and items.ordered
