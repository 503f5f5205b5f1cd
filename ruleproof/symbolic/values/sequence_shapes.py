"""The rows of variables that stand for a tuple or a list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ruleproof import logic
from ruleproof.declarations.types.model import Collection
from ruleproof.logic import FALSE, Domain, Term, integer, negate
from ruleproof.runtime.literals import speaks_vdm
from ruleproof.symbolic.datamodel.interned import Interned, width_of
from ruleproof.symbolic.datamodel.kind import Unknown, allocate
from ruleproof.symbolic.datamodel.shapes import (
    NESTED,
    Allocator,
    Built,
    Empty,
    Flattening,
    InputOnly,
    Purpose,
    Shape,
    TooDeep,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Outgrown
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNORDERED,
    Refusal,
    Value,
)
from ruleproof.symbolic.values.sequences import LONGEST_REPETITION, Seq

_ROOMS = (4, 8, 16, 32, 64)
_WIDEST_IN_PLACE = 256
"""A sequence that takes more bits than this in a native state is interned."""


def sequence_shape(allocator: Allocator, described: Collection, name: str) -> Shape:
    if allocator.is_native and not described.length.is_finite:
        return _native_items(allocator, described, name)
    return sized_shape(
        allocator, described, name, lambda count, items, _: _Items(described.kind, count, items)
    )


def sized_shape(
    allocator: Allocator,
    collection: Collection,
    name: str,
    make: Callable[[Term, list[Shape], list[Shape]], Shape],
) -> Shape:
    """A length, and room for the most items. `make` gets the length, the elements, and a mapping's values."""
    lengths = lengths_of(allocator, collection, name)
    if lengths.high > LONGEST_REPETITION:  # Some check has ruled out what no memory could hold.
        lengths = collection.length.meet(Domain(lengths.low))
    if not lengths.is_finite and allocator.purpose is Purpose.PROBE:
        length = allocator.variable(f"len({name})", lengths)
        return InputOnly(Unknown(collection.kind, "a collection of unknown length", length), length)
    longest = lengths.high if lengths.is_finite else max(lengths.low, allocator.limits.length)
    try:
        parts = [allocator.shape(collection.element, f"{name}[{at}]") for at in range(longest)]
        values = [
            allocator.shape(collection.value, f"{name}[{at}]=") for at in range(longest) if collection.value
        ]
    except (TooDeep, Empty):
        if lengths.low > 0:
            raise
        longest, parts, values = 0, [], []
    if longest and not lengths.is_finite:
        size = f"len({name})"
        if speaks_vdm():
            size = f"{'len' if collection.is_sequence else 'card dom' if collection.value else 'card'} {name}"
        allocator.cut(f"{size} ≤ {longest}" if "[" not in name else f"inner collections of at most {longest}")
    return make(
        allocator.variable(f"len({name}) up to {longest}", lengths.meet(Domain(0, longest))), parts, values
    )


def lengths_of(allocator: Allocator, collection: Collection, name: str) -> Domain:
    return collection.length.meet(allocator.domains.get(f"len({name})", collection.length))


def _native_items(allocator: Allocator, described: Collection, name: str) -> Shape:
    """A sequence whose type sets no bound: as long as it is at the start, or else with room to grow."""
    steady, event = allocator.guess(described, name, "length")
    lengths = Domain(steady, steady)
    if steady is None:
        room, event = allocator.room(described, name, _ROOMS)
        lengths = described.length.meet(Domain(0, described.length.low + room))
    items = sized_shape(
        allocator,
        replace(described, length=lengths),
        name,
        lambda count, parts, _: _Items(described.kind, count, parts, event),
    )
    return (
        Interned(allocator, items, name) if steady is None and width_of(items) > _WIDEST_IN_PLACE else items
    )


class _Items(Shape):
    """A tuple or a list: a length, and room for the longest."""

    def __init__(self, cls: type, length: Term, parts: Sequence[Shape], event: Outgrown = NESTED) -> None:
        """`event` is that of another length. Within its type, only the limit on nesting can cause one."""
        self.cls, self.own, self.parts, self.event = cls, [length], parts, event

    def build(self, ev: Evaluator) -> Built:
        built = [part.build(ev) for part in self.parts]
        items = Seq.dense(self.cls, self.own[0], [value for value, _ in built])
        valid = logic.all_of(
            logic.either(negate(guard), ok) for guard, (_, ok) in zip(items.guards, built, strict=False)
        )
        return allocate(ev, items), valid

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        if (form := into.content(value, present, self.cls, Seq)) is None:
            return self.row
        if not form.ordered:
            raise Refusal(UNORDERED)
        items, [own] = form.compact(), self.own
        row = [items.size]
        into.overflow(self.event, present, negate(logic.within(items.size, own.domain.low, len(self.parts))))
        for at, part in enumerate(self.parts):
            guard, item = (items.guards[at], items.items[at]) if at < len(items.items) else (FALSE, ABSENT)
            row += part.optional(into, item, guard, logic.less(integer(at), own), present)
        return row
