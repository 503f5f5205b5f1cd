"""Parts of a native state that are stored once in a pool, so that the state holds only a handle to each.

The evaluator still sees a row of variables. A box says which of them lie behind which handle, and the handle
of a new row is a term, which native code computes by looking the row up in the pool. Equal rows have one
handle, and so states are still told apart exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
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
        self.own = [self.box.handle]

    def build(self, ev: Evaluator) -> Built:
        return self.inner.build(ev)

    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        return [self.handle_of(self.inner.flatten(into, value, present), present)]

    def handle_of(self, row: Sequence[Term], present: Term) -> Term:
        varying = tuple(term for term, own in zip(row, self.inner.row, strict=True) if own.op is Op.VARIABLE)
        return self.box.handle if varying == self.box.contents else self.box(present, *varying)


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
