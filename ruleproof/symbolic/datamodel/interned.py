"""Parts of a native state that are stored once in a pool, so that the state holds only a handle to each.

The evaluator still sees a row of variables. A box says which of them lie behind which handle, and the handle
of a new row is a term, which native code computes by looking the row up in the pool. Equal rows have one
handle, and so states are still told apart exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ruleproof import logic
from ruleproof.declarations.types.model import Type
from ruleproof.logic import FALSE, Domain, Op, Term, integer
from ruleproof.logic.symbols import Symbol
from ruleproof.symbolic.datamodel.shapes import Allocator, Built, Flattening, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value

HANDLES = Domain(0, 2**32 - 1)


class Box(Symbol):
    """Applied to a guard and then to a row, it gives the handle of the row, or 0 where the guard is false."""

    def __init__(self, handle: Term, contents: Sequence[Term], is_label: bool) -> None:
        """The boxes that label a move with its arguments have a pool of their own."""
        super().__init__("box", HANDLES)
        self.handle, self.contents, self.is_label = handle, tuple(contents), is_label

    def __call__(self, *args: Term) -> Term:
        return integer(0) if args[0] is FALSE else super().__call__(*args)


class SetBox(Box):
    """It holds a size, and the handles of so many members, in an order that depends on the members alone.

    It is applied to a guard, and then to the guard and the handle of each possible member.
    """


def boxed(allocator: Allocator, name: str, contents: Sequence[Term], kind: type[Box] = Box) -> Box:
    box = kind(allocator.variable(f"the handle of {name}", HANDLES), contents, allocator.is_label)
    allocator.boxes.update(dict.fromkeys(contents, box))
    allocator.handles[box.handle] = box
    return box


class Interned(Shape):
    """Another shape, behind a handle."""

    def __init__(self, allocator: Allocator, inner: Shape, name: str) -> None:
        self.inner, self.box = inner, boxed(allocator, name, inner.variables)
        self.own, self._is_reused = [self.box.handle], allocator.reuses_handles

    def build(self, ev: Evaluator) -> Built:
        return self.inner.build(ev)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        return [self.handle_of(self.inner.flatten(into, value, present), present)]

    def handle_of(self, row: Sequence[Term], present: Term) -> Term:
        varying = tuple(term for term, own in zip(row, self.inner.row, strict=True) if own.op is Op.VARIABLE)
        return (
            self.box.handle
            if self._is_reused and varying == self.box.contents
            else self.box(present, *varying)
        )


class Member(NamedTuple):
    """An immutable value that was read from behind a handle. It can be stored again without a look at it."""

    value: Value
    described: Type
    handle: Term


def width_of(shape: Shape) -> int:
    """The bits that its variables take."""
    return sum(int(each.domain.high - each.domain.low).bit_length() for each in shape.variables)


def differs(a: Term, b: Term) -> Term:
    return FALSE if a is b else logic.negate(logic.equal(a, b))


def same_rows(first: Sequence[Term], second: Sequence[Term], is_in_order: bool) -> Term:
    """A condition under which two rows are stored alike. `is_in_order` asks that of sets member by member."""

    @cache
    def same(a: Term, b: Term) -> Term:
        if a is b or not (_is_boxed(a) or _is_boxed(b)):
            return logic.equal(a, b)
        if b.op is Op.ITE or a.is_constant:
            a, b = b, a
        if a.op is Op.ITE:
            return logic.ite(a.args[0], same(a.args[1], b), same(a.args[2], b))
        if a.op is not Op.APPLY or b.op is not Op.APPLY:
            return logic.negate(a.args[0]) if a.op is Op.APPLY and b is integer(0) else FALSE
        inside = (same_sets if isinstance(a.data, SetBox) else same_boxes)(a, b)
        return logic.ite(a.args[0], logic.both(b.args[0], inside), logic.negate(b.args[0]))

    def same_boxes(a: Term, b: Term) -> Term:
        is_alike = [each.domain for each in a.data.contents] == [each.domain for each in b.data.contents]
        return logic.all_of(map(same, a.args[1:], b.args[1:])) if is_alike and type(b.data) is Box else FALSE

    def same_sets(a: Term, b: Term) -> Term:
        ours, theirs = (list(zip(each.args[1::2], each.args[2::2], strict=False)) for each in (a, b))
        if not isinstance(b.data, SetBox) or (is_in_order and len(ours) != len(theirs)):
            return FALSE
        return logic.both(is_within(ours, theirs), is_within(theirs, ours))

    def is_within(some: list[tuple[Term, Term]], others: list[tuple[Term, Term]]) -> Term:
        def is_there(at: int, member: Term) -> Term:
            places = others[at : at + 1] if is_in_order else others
            return logic.any_of(logic.both(guard, same(member, each)) for guard, each in places)

        return logic.all_of(
            logic.either(logic.negate(guard), is_there(at, each)) for at, (guard, each) in enumerate(some)
        )

    return logic.all_of(same(*pair) for pair in zip(first, second, strict=True))


def _is_boxed(term: Term) -> bool:
    return term.op is Op.APPLY or (term.op is Op.ITE and term.domain.high == HANDLES.high)
