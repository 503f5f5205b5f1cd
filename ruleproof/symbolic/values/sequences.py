"""Tuples, named tuples and the contents of lists: a row of items, each present where its guard holds."""

from __future__ import annotations

import ast
import itertools
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.classes import is_record
from ruleproof.logic import FALSE, TRUE, Domain, Op, Term, integer
from ruleproof.symbolic.datamodel.cases import combinations
from ruleproof.symbolic.datamodel.equality import (
    differ_where,
    equal_unless_absent,
    equal_where,
    is_unhashable,
    ordering_where,
)
from ruleproof.symbolic.datamodel.indexes import Slice, as_size, is_in_range, position, slice_bounds
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, allocate, form_of
from ruleproof.symbolic.datamodel.likeness import may_be_equal_but_unlike
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import outgrown
from ruleproof.symbolic.state.unions import choose, first_of, merge, pick
from ruleproof.symbolic.state.values import (
    ABSENT,
    ONE,
    UNORDERED,
    ZERO,
    Cases,
    Refusal,
    TermChange,
    Value,
    is_concrete,
    lifted_once,
)
from ruleproof.symbolic.values.integers import Number

MOST_SHUFFLED = 7
LONGEST_REPETITION = 100_000
_MOST_SLOTS_AN_ITEM = 2
_TIES = (1, 2, 4, 8)
"""The most tied items to choose from, in turn. At first a search only makes sure that there is no choice."""


@dataclass(eq=False)
class Seq(Kind):
    cls: type
    guards: tuple[Term, ...]
    items: tuple[Value, ...]
    count: Term | None = None
    """Set if the sequence is dense, which means that it is the first `count` items."""
    ordered: bool = True
    """False if the items came out of a set, so that their order is not known."""
    _compacted: Seq | None = field(default=None, init=False)
    families: ClassVar[Mapping[type, str]] = {tuple: "tuple", list: "list"}
    is_mergeable = True

    @staticmethod
    def fixed(cls: type, items: Iterable[Value]) -> Seq:
        listed = tuple(items)
        return Seq(cls, (TRUE,) * len(listed), listed, integer(len(listed)))

    @staticmethod
    def dense(cls: type, count: Term, items: Sequence[Value], ordered: bool = True) -> Seq:
        """The first `count` items. The count is never negative, nor more than there are."""
        kept = tuple(items[: min(len(items), count.domain.high)])
        sure = min(max(0, count.domain.low), len(kept))
        guards = (TRUE,) * sure + tuple(logic.less(integer(at), count) for at in range(sure, len(kept)))
        return Seq(cls, guards, kept, count, ordered or len(kept) < 2)

    @staticmethod
    def guarded(cls: type, pairs: Iterable[tuple[Term, Value]], ordered: bool = True) -> Seq:
        kept = [pair for pair in pairs if pair[0] is not FALSE]
        guards, items = zip(*kept, strict=True) if kept else ((), ())
        return Seq.of_rows(cls, guards, items, ordered)

    @staticmethod
    def of_rows(cls: type, guards: tuple[Term, ...], items: tuple[Value, ...], ordered: bool) -> Seq:
        if FALSE in guards:
            return Seq.guarded(cls, zip(guards, items, strict=True), ordered)
        return Seq(cls, guards, items, _length_if_dense(guards), ordered or len(items) < 2)

    def as_class(self, cls: type) -> Seq:
        return Seq(cls, self.guards, self.items, self.count, self.ordered)

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return python_class in cls.families or (issubclass(python_class, tuple) and is_record(python_class))

    @classmethod
    def lift(cls, value: Any) -> Seq:
        read = tuple.__iter__ if isinstance(value, tuple) else iter  # A named tuple may have its own.
        return lifted_once(value, lambda: Seq.fixed(type(value), read(value)))

    def lowered(self) -> Value:
        if (
            issubclass(self.cls, tuple)
            and self.ordered
            and self.is_fixed
            and all(map(is_concrete, self.items))
        ):
            return tuple.__new__(self.cls, self.items)
        return self

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Seq | None]) -> Value:
        live = [each for each in forms if each is not None]
        first, ordered = live[0], all(each.ordered for each in live)
        # A list that a loop appends to differs only at its end.
        same = min(_common_start(first.items, each.items) for each in live[1:] or live)
        columns = itertools.zip_longest(*(s.items[same:] if s else () for s in forms), fillvalue=ABSENT)
        items = first.items[:same] + tuple([choose(selector, column) for column in columns])
        if all(each.count is not None for each in live):
            count = pick(selector, [s.count if s else None for s in forms])
            return Seq.dense(first.cls, count, items, ordered).lowered()
        same = min(_common_start(first.guards, each.guards) for each in live[1:] or live)
        guards = [
            pick(
                selector, [None if s is None else s.guards[at] if at < len(s.items) else FALSE for s in forms]
            )
            for at in range(same, len(items))
        ]
        return Seq.of_rows(first.cls, first.guards[:same] + tuple(guards), items, ordered).lowered()

    @property
    def label(self) -> Hashable:
        return self.cls, self.ordered

    def parts(self) -> Sequence[Value]:
        return self.guards + self.items

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        if self.count is None:
            return Seq.guarded(
                self.cls, [(term(guard, None), part(item)) for guard, item in self.pairs], self.ordered
            )
        count = term(self.count, Domain(0, len(self.items)))
        return Seq.dense(self.cls, count, list(map(part, self.items)), self.ordered).lowered()

    def read_back(self, read: Callable[[Value], Any]) -> object:
        present = [read(item) for guard, item in self.pairs if read(guard)]
        return tuple.__new__(self.cls, present) if issubclass(self.cls, tuple) else present

    def cases(self, of_part: Callable[[Value], Cases | None], most: int) -> Cases | None:
        if not (issubclass(cls := self.cls, tuple) and self.is_fixed and self.ordered):
            return None
        return combinations(self.items, lambda row: tuple.__new__(cls, row), most)

    @property
    def size(self) -> Term:
        return logic.add(*self.guards) if self.count is None else self.count

    @property
    def is_fixed(self) -> bool:
        return self.count is not None and self.count.is_constant

    @property
    def pairs(self) -> list[tuple[Term, Value]]:
        return list(zip(self.guards, self.items, strict=True))

    @property
    def base(self) -> type:
        """The class of a slice or a sum, which for a named tuple is `tuple`."""
        return list if self.cls is list else tuple

    def positions(self) -> list[Term]:
        """Where each item stands if it is present."""
        if self.count is not None:
            return list(map(integer, range(len(self.items))))
        return list(itertools.accumulate(self.guards[:-1], logic.add, initial=ZERO))

    def at(self, index: Term) -> Value:
        """The item at an index that is known to be within the sequence."""
        if self.count is not None:
            if index.is_constant:
                return self.items[min(max(int(index.data), 0), len(self.items) - 1)]
            return choose(index, self.items)
        if index is ZERO:
            return first_of(self.pairs)
        if index is logic.subtract(self.size, ONE):
            return first_of(self.pairs[::-1])
        found = zip(self.positions(), self.pairs, strict=True)
        choices = [(logic.both(guard, logic.equal(at, index)), item) for at, (guard, item) in found]
        return first_of([*choices[:-1], (TRUE, self.items[-1])])

    def compact(self) -> Seq:
        """The same sequence in dense form, with its present items moved to the front."""
        if self.count is not None:
            return self
        if self._compacted is None:
            found = list(zip(self.positions(), self.pairs, strict=True))
            items = [
                first_of(
                    [
                        (logic.both(guard, logic.equal(at, integer(index))), item)
                        for at, (guard, item) in found[index:]
                    ]
                )
                for index in range(len(found))
            ]
            items = [self.items[-1] if item is ABSENT else item for item in items]
            self._compacted = Seq.dense(self.cls, self.size, items, self.ordered)
        return self._compacted

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (isinstance(a, Seq) and isinstance(b, Seq)):
            return None
        same_length = logic.equal(a.size, b.size)
        if same_length is FALSE or not (a.items and b.items):
            return same_length
        if not (a.ordered and b.ordered):
            raise Refusal(UNORDERED)
        if a.guards != b.guards:
            a, b = a.compact(), b.compact()
        rows = zip(a.guards, a.items, b.items, strict=False)
        return logic.all_of(
            [same_length, *(equal_unless_absent(ev, g, x, y, same_length) for g, x, y in rows)]
        )

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if not (isinstance(a, Seq) and isinstance(b, Seq)):
            return None
        if not (a.ordered and b.ordered):
            raise Refusal(UNORDERED)
        a, b = a.compact(), b.compact()
        result, raises = (logic.at_most if or_equal else logic.less)(a.size, b.size), FALSE
        for in_a, in_b, x, y in reversed(list(zip(a.guards, b.guards, a.items, b.items, strict=False))):
            differs = differ_where(ev, logic.both(in_a, in_b), x, y)
            if differs is not FALSE:
                smaller, fails = ordering_where(ev, differs, x, y)
                result, raises = logic.ite(differs, smaller, result), logic.ite(differs, fails, raises)
        return result, raises

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        match a, b:
            case Seq(), Seq() if operator is ast.Add and a.base is b.base:
                return allocate(ev, concatenated(a.base, a, b))
            case (Seq() as items, Number() as count) | (Number() as count, Seq() as items) if (
                operator is ast.Mult
            ):
                return allocate(ev, _repeated(ev, items, count.term))
        return None

    def truth(self, ev: Evaluator) -> Term:
        return logic.any_of(self.guards) if self.count is None else logic.less(ZERO, self.count)

    def is_unhashable(self) -> Term:
        return logic.any_of(logic.both(guard, is_unhashable(item)) for guard, item in self.pairs)

    def elements(self, ev: Evaluator) -> Value:
        return self

    def known_content(self) -> object:
        return (
            list(self.items) if self.is_fixed and self.ordered and all(map(is_concrete, self.items)) else None
        )

    def children(self) -> Iterable[tuple[Term, Value]]:
        return self.pairs

    def places(self) -> Iterable[tuple[object, Value]]:
        return ((None if self.count is None else at, item) for at, item in enumerate(self.items))

    def length(self, ev: Evaluator) -> Term:
        return self.size

    def contains(self, ev: Evaluator, item: Value) -> Term:
        return logic.any_of(equal_where(ev, guard, item, each) for guard, each in self.pairs)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        items = in_order(ev, self)
        if isinstance(index, Slice):
            return index.with_bounds(ev, lambda *bounds: allocate(ev, sliced(items, self.base, *bounds)))
        at = position(ev, index, items.size)
        return items.at(at) if items.items else ev.flow.fail(IndexError)


def _common_start(a: Sequence[object], b: Sequence[object]) -> int:
    """How many objects two rows share before they first differ."""
    return next(itertools.compress(itertools.count(), map(operator.is_not, a, b)), min(len(a), len(b)))


def _length_if_dense(guards: tuple[Term, ...]) -> Term | None:
    """The length, if the guards say that the present items are the first ones."""
    certain = next((index for index, guard in enumerate(guards) if guard is not TRUE), len(guards))
    if certain >= len(guards) - 1:
        return logic.add(integer(certain), *guards[certain:])
    first = logic.negate(guards[certain])
    if first.op is not Op.AT_MOST:
        return None
    length = logic.add(first.args[0], integer(certain - first.data))
    if all(guards[index] is logic.less(integer(index), length) for index in range(certain, len(guards))):
        return logic.clamp(length, certain, len(guards))
    return None


def tuple_of(*items: Value) -> Value:
    return items if all(map(is_concrete, items)) else Seq.fixed(tuple, items)


def items_of(ev: Evaluator, value: Value) -> Seq:
    """The items that a collection has now."""
    return Seq.of(ev, form_of(ev, value).elements(ev))


def concatenated(cls: type, a: Seq, b: Seq) -> Seq:
    ordered = a.ordered and b.ordered
    if a.is_fixed and b.count is not None:
        return Seq.dense(cls, logic.add(a.size, b.count), a.items + b.items, ordered)
    return Seq.of_rows(cls, a.guards + b.guards, a.items + b.items, ordered)


def sliced(sequence: Seq, cls: type, start: Term | None, stop: Term | None, step: int) -> Seq:
    length = sequence.size
    first, end = slice_bounds(length, start, stop, step)
    if (
        step == 1
        and sequence.count is not None
        and (start is None or (start.is_constant and start.data >= 0))
    ):
        skipped = 0 if start is None else start.data
        remaining = logic.clamp(
            logic.subtract(end, integer(skipped)), 0, max(0, len(sequence.items) - skipped)
        )
        return Seq.dense(cls, remaining, sequence.items[skipped:])
    kept = []
    for at, (guard, item) in zip(sequence.positions(), sequence.pairs, strict=True):
        is_whole = start is None and stop is None and abs(step) == 1
        inside = TRUE if is_whole else is_in_range(at, first, end, integer(step))
        kept.append((logic.both(guard, inside), item))
    result = Seq.guarded(cls, kept if step > 0 else kept[::-1])
    # Without this, `q = (q + q)[:4]` would double the slots in each round of a loop, for at most 4 items.
    most = _longest_slice(start, stop, step)
    if most is None or len(result.items) <= _MOST_SLOTS_AN_ITEM * most or not result.ordered:
        return result
    items = [result.at(integer(index)) for index in range(most)]
    return Seq.dense(cls, logic.clamp(result.size, 0, most), items)


def _longest_slice(start: Term | None, stop: Term | None, step: int) -> int | None:
    """The most items that these bounds leave of any sequence, or None if that depends on its length."""
    lower, upper = (start, stop) if step > 0 else (stop, start)
    reaches = []
    if upper is not None and upper.domain.is_finite and upper.domain.low >= 0:
        reaches.append(int(upper.domain.high) + (step < 0))
    if lower is not None and lower.domain.is_finite and lower.domain.high < 0:
        reaches.append(-lower.domain.low)
    return min(reaches, default=None)


def _repeated(ev: Evaluator, sequence: Seq, count: Term) -> Seq:
    most = max(0, ev.flow.path.facts.domain(count).high) if sequence.items else 0
    if most * len(sequence.items) > LONGEST_REPETITION or (not count.is_constant and most > 256):
        most = ev.limiter.limits.unrolling
        ev.flow.refuse_if(logic.less(integer(most), count), f"{most} copies of the sequence", is_limit=True)
    as_size(ev, count)
    pairs = [
        (logic.both(logic.less(integer(copy), count), guard), item)
        for copy in range(most)
        for guard, item in sequence.pairs
    ]
    return Seq.guarded(sequence.base, pairs, sequence.ordered)


def reversed_sequence(sequence: Seq) -> Seq:
    return Seq.guarded(sequence.cls, sequence.pairs[::-1], sequence.ordered)


def in_order(ev: Evaluator, items: Seq) -> Seq:
    """Items from a set get an order that free variables choose, so that a proof covers every order."""
    return items if items.ordered else shuffled(ev, items)


def any_one(ev: Evaluator, items: Seq) -> Value:
    """The first of at least one item. In a set, that is whichever a free variable picks."""
    if items.ordered:
        return first_of(items.pairs)
    if not ev.choices.covers_orders:
        ev.flow.refuse_if(_has_a_choice(ev, items), UNORDERED)
        return first_of(items.pairs)
    return picked(ev, items)


def _has_a_choice(ev: Evaluator, items: Seq) -> Term:
    """Whether it can make a difference which of the items is taken."""
    are_several = logic.less(ONE, items.size)
    if are_several is FALSE or may_be_equal_but_unlike(items.items):
        return are_several
    first = first_of(items.pairs)
    return logic.any_of(differ_where(ev, guard, item, first) for guard, item in items.pairs[1:])


def one_of_tied(ev: Evaluator, tied: Seq) -> Value:
    """For native code, whichever of these items of a set comes first. A search follows each in turn."""
    first, room = first_of(tied.pairs), ev.limiter.limits.room("ties", _TIES)
    if (is_open := _has_a_choice(ev, tied)) is FALSE:
        return first
    reason = f"more than {room} items of a set tie for the greatest or the least; break ties in the key"
    event = replace(outgrown(reason, "ties", len(_TIES) - 1), place=ev.flow.place)
    ev.flow.record(logic.both(is_open, logic.less(integer(room), tied.size)), event)
    if room == 1:
        return first
    at = ev.choices.tie(min(room, len(tied.items)), (ev.flow.place, tied.guards))
    places = zip(tied.positions(), tied.pairs, strict=True)
    chosen = [(logic.both(guard, logic.equal(place, at)), item) for place, (guard, item) in places]
    return first_of([*chosen, (TRUE, first)])


def picked(ev: Evaluator, items: Seq, *, is_free: bool = False) -> Value:
    """Whichever of at least one item a free variable picks. `is_free` says that CPython can pick each."""
    first = first_of(items.pairs)
    if len(items.items) == 1:
        return first
    at = (ev.choices.pick if is_free else ev.choices.position)(len(items.items))
    return ev.choices.picked(merge(logic.select(at, items.guards), choose(at, items.items), first))


def shuffled(ev: Evaluator, items: Seq) -> Seq:
    """The items in an order that free variables choose: a Fisher-Yates shuffle."""
    if len(items.items) > MOST_SHUFFLED or not ev.choices.covers_orders:
        raise Refusal(UNORDERED)
    guards, values = list(items.guards), list(items.items)
    for last in range(len(values) - 1, 0, -1):
        partner = ev.choices.position(last + 1)
        taken = logic.select(partner, guards[: last + 1]), choose(partner, values[: last + 1])
        for index in range(last):
            is_it = logic.equal(partner, integer(index))
            guards[index] = logic.ite(is_it, guards[last], guards[index])
            values[index] = merge(is_it, values[last], values[index])
        guards[last], values[last] = taken
    return Seq.guarded(items.cls, zip(guards, values, strict=True))
