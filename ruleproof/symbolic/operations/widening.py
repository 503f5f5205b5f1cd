"""What a loop writes, found by widening: one state that stands for all those at the head of its rounds.

The state starts as the one in which the loop is entered. A round is run from it, and wherever the round ends
in something that the state does not stand for, the state is made more general. Once a round changes nothing
in this way, the state covers every round, by induction. Only the heap is asked, so it makes no difference
whether a write came through an alias, a closure, a property or a pattern.

Each place climbs a short ladder, so the widening ends: its value on entry; the same form with unknown
numbers in it; in a proof for any size, any value of a sort; and for a variable, a value that may not be read.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import partial
from typing import NamedTuple

from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.logic import Domain, Term
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.operations.typecheck import holds_valid_records
from ruleproof.symbolic.operations.unbounded.validity import learn
from ruleproof.symbolic.state.classes import is_ill_typed, is_value_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.heap import Heap, forced
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    UNREADABLE,
    Ref,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lifted,
    serials,
)
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.backed import Backed
from ruleproof.symbolic.values.unbounded.sorts import Sort, join, sort_of
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.templates import snapshot, stored
from ruleproof.symbolic.values.unbounded.trees import is_recursive

_MOST_SORTS = 24


class Moment:
    """The heap as it is now, to compare with later. The `ignored` variables are left out."""

    def __init__(self, heap: Heap, ignored: Container[Ref]) -> None:
        self._heap, self._ignored = heap, ignored
        self._store, self._serial = heap.snapshot(), next(serials)

    def held(self, ref: Ref) -> Value:
        return forced(self._store.get(ref, UNBOUND))

    def is_older(self, ref: Ref) -> bool:
        return ref in self._store or ref.serial < self._serial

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
        self._general_values: dict[int, _General] = {}
        self._sealed = len(ev.heap.sealed)
        """How many of the objects from before the loop are sealed."""

    def propose(self, variable: Ref) -> None:
        """Widen a variable that is likely to change. That saves a round, and a wrong guess is sound too."""
        held = self._entry.held(variable)
        if held is UNBOUND or _number_class(held):
            self._general[variable] = UNREADABLE if held is UNBOUND else self._unknown(held)

    def havoc(self) -> None:
        """Turn the state on entry into the general one."""
        for ref, value in self._general.items():
            self._check_entry(value, self._entry.held(ref))
        for ref, value in self._general.items():
            self._ev.heap.write(ref, value)
        self._assume_valid()

    def _check_entry(self, general: Value, held: Value) -> None:
        """Any value of a sort is taken to be valid, so what it stands for on entry must be too.

        The check in `widen` does not do for this, since the checks of a round that widens are dropped.
        """
        if id(general) in self._general_values:
            stored(self._ev, held)
        elif isinstance(general, Backed) and isinstance(held, Backed):
            self._check_entry(general.content, held.content)
        elif general is not held and isinstance(general, Struct | Seq) and fingerprint(held) == CHANGEABLE:
            assert isinstance(held, Struct | Seq)
            for pair in zip(general.parts(), held.parts(), strict=True):
                self._check_entry(*pair)

    def widen(self) -> bool:
        """Make the general state cover the current one too, and say whether it had to change."""
        before, now = dict(self._general), self._ev.heap.snapshot()
        for ref in dict.fromkeys([*before, *self._entry.written()]):
            general, new = before.get(ref, self._entry.held(ref)), forced(now.get(ref, UNBOUND))
            try:
                wider = self._wider(general, new, is_content=ref.cls is not object)
            except _Unlike as unlike:
                if ref.cls is not object:
                    reason = str(unlike) or f"the loop changes more of a {ref.cls.__name__} than its numbers"
                    raise Refusal(reason) from None
                wider = UNREADABLE
            if wider is general and isinstance(general, Backed) and ref not in before:
                # Even a change that leaves the same content may move a key, and ends the iterators.
                wider = general.holding(general.content)
            if wider is not general:
                self._general[ref] = wider
        # An object that this round has sealed must not be written early in the next one.
        sealed, self._sealed = self._sealed, sum(map(self._entry.is_older, self._ev.heap.sealed))
        return sealed != self._sealed or any(
            before.get(ref, ABSENT) is not each for ref, each in self._general.items()
        )

    def _unknown(self, like: Value) -> Term:
        term = self._ev.choices.unknown("in some round", None if class_of(like) is bool else Domain())
        self._unknowns.add(term)
        return term

    def _wider(self, general: Value, new: Value, *, is_content: bool = False) -> Value:
        """A value that stands for both, which is `general` itself if that does."""
        if general is new or general is UNREADABLE or fingerprint(general) == fingerprint(new) != CHANGEABLE:
            return general
        try:
            if id(general) not in self._general_values:
                return self._of_the_same_form(general, new, is_content)
        except _Unlike:
            if not self._ev.limiter.limits.is_any_size:
                raise
        try:
            return self._of_a_sort(general, new, is_content)
        except Refusal as refusal:
            raise _Unlike(str(refusal)) from None

    def _of_a_sort(self, general: Value, new: Value, is_content: bool) -> Value:
        """Any value of the sort of both. A list keeps its length and a dict its keys, if both agree."""
        ev, known = self._ev, self._general_values.get(id(general))
        if is_content and isinstance(general, Struct):
            raise Refusal(f"the loop gives a {general.cls.__name__} other attributes")
        sorts = [known.sort] if known else []
        wanted = join([*sorts, sort_of(*(snapshot(ev, each) for each in (general, new)))])
        if len(list(wanted.walk())) > _MOST_SORTS:
            raise Refusal("the loop nests its values deeper in each round")
        for each in (general, new):  # A copy stands for an object from here on.
            stored(ev, each)
        outline = _outline(general) if _outline(general) is _outline(new) else None
        if known and known.sort == wanted and known.outline in (None, outline):
            return general
        value = wanted.value([ev.choices.unknown("in some round", each) for each in wanted.domains])
        if outline is not None and (known is None or known.outline is not None):
            value = _with_outline(value, general)
        else:
            outline = None
        self._general_values[id(value)] = _General(value, wanted, outline)
        return value

    def _of_the_same_form(self, general: Value, new: Value, is_content: bool) -> Value:
        if _number_class(general) and _number_class(general) is _number_class(new):
            return general if general in self._unknowns else self._unknown(general)
        if isinstance(general, Parametric) and isinstance(new, Parametric) and general.order is new.order:
            is_general = general.number in self._unknowns
            return general if is_general else Parametric(self._unknown(general.number), general.order)
        if not (is_content or (_is_immutable(general) and _is_immutable(new))):
            raise _Unlike
        match lifted(general), lifted(new):
            case Struct() as a, Struct() as b if a.label == b.label and not self._nests(a):
                old, parts = a.parts(), list(map(self._wider, a.parts(), b.parts()))
                wider: Value = Struct(a.cls, dict(zip(a.fields, parts, strict=True)))
            case Seq() as a, Seq() as b if _is_row(a) and _is_row(b) and (a.cls, a.count) == (b.cls, b.count):
                old, parts = a.items, list(map(self._wider, a.items, b.items))
                wider = Seq.fixed(a.cls, parts)
            case Backed() as a, Backed() as b if _have_one_setting(a, b):
                content = self._wider(a.content, b.content, is_content=True)
                return general if content is a.content else a.holding(content)
            case _:
                raise _Unlike
        # A record that holds no object is never checked again, so it loses its objects only as a whole.
        held_objects = CHANGEABLE in (fingerprint(general), fingerprint(new))
        if (
            held_objects
            and not is_content
            and is_record(class_of(wider))
            and fingerprint(wider) != CHANGEABLE
        ):
            raise _Unlike
        return general if all(x is y for x, y in zip(old, parts, strict=True)) else wider

    def _nests(self, record: Struct) -> bool:
        is_tree = is_value_record(record.cls) and is_recursive(record.cls)
        return is_tree and self._ev.limiter.limits.is_any_size

    def _assume_valid(self) -> None:
        """Each immutable record was checked when it was made, in whichever round that was."""
        current = {id(part) for value in self._general.values() for part in _inside(value)}
        for each in (each for key, each in self._general_values.items() if key in current):
            if not any(
                is_record(part.cls) and not is_frozen(part.cls)
                for sort in each.sort.walk()
                for part in sort.options
            ):
                learn(self._ev, partial(holds_valid_records, self._ev, each.value))


class _General(NamedTuple):
    value: Value
    sort: Sort
    outline: Term | None
    """The length or the keys that it keeps, if it does."""


def _inside(value: Value) -> Iterator[Value]:
    yield value
    for part in value.parts() if type(value) in (Struct, Seq) or isinstance(value, Backed) else ():  # type: ignore[union-attr]
        yield from _inside(part)


def _outline(value: Value) -> Term | None:
    if isinstance(value, Array) or (isinstance(value, Seq) and value.cls is list):
        return value.size
    return value.slot.is_present if isinstance(value, Table) and value.is_mapping else None


def _with_outline(value: Value, model: Value) -> Value:
    if isinstance(value, Array) and isinstance(model, Array | Seq):
        return value.made(value.cls, model.size, value.cell)
    if isinstance(value, Table) and isinstance(model, Table) and value.keys == model.keys:
        return Table.made(
            value.cls, value.keys, lambda row: model.at(row)._replace(value=value.at(row).value)
        )
    return value


class _Unlike(Exception):
    """Two values differ in more than their numbers."""


def _number_class(value: Value) -> type | None:
    return class_of(value) if type(value) in (Term, int, bool) else None


def _is_immutable(value: Value) -> bool:
    if is_concrete(value) and is_ill_typed(value):
        return False
    return not isinstance(value, Union | Parametric | Abstract) and (
        class_of(value) is tuple or is_value_record(class_of(value))
    )


def _is_row(items: Seq) -> bool:
    return items.is_fixed and items.ordered


def _have_one_setting(a: Backed, b: Backed) -> bool:
    return a.setting is b.setting and (a.cls, a.is_open) == (b.cls, b.is_open)
