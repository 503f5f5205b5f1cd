"""A kind of value: one class that says how some Python classes behave when their content is symbolic.

Each module of `symbolic.values` defines one. Whatever a kind does not override is refused, so a new kind is
sound from its first line, and gains one operation at a time.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from enum import EnumType
from typing import Any, ClassVar, Self

from ruleproof.caching import cache
from ruleproof.declarations.types.model import Type
from ruleproof.logic import TRUE, Term, both, negate
from ruleproof.logic.binders.ranges import Binder
from ruleproof.symbolic.datamodel.shapes import Allocator, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Ref, Refusal, Symbolic, Value, as_value, lifted

Operator = type[ast.operator]
Relation = type[ast.cmpop]
Ordering = tuple[Term, Term]
"""Whether the comparison holds, and whether it raises TypeError."""


class Kind(Symbolic):
    """The operations on two values are offered to the kind of each in turn, which may decline with None."""

    is_never_none: ClassVar[bool] = False
    """Whether that much is known of a value whose class is not."""

    @classmethod
    def of(cls, ev: Evaluator, value: Value) -> Self:
        """The form of a value that is expected to be of this kind."""
        if not isinstance(form := form_of(ev, value), cls):
            raise Refusal(f"{form.description} is not modelled here")
        return form

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        """Fresh variables for any value of the type, or None if the type is not of this kind."""
        return None

    @staticmethod
    def compare(ev: Evaluator, relation: Relation, a: Kind, b: Kind) -> Term | None:
        """For a kind with a NaN: a comparison that is written out, and not made of a collection's items."""
        return None

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        return None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        return None

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        """A result of None declines, since no modelled operator gives it."""
        return None

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        """As for `binary`, None declines."""
        return None

    def absolute(self, ev: Evaluator) -> Value:
        """As `unary`, for `abs`."""
        return None

    def to_integer(self, ev: Evaluator, rounding: str) -> Value:
        """As `unary`, for the function of this name: `round`, `floor`, `ceil` or `trunc`."""
        return None

    def truth(self, ev: Evaluator) -> Term:
        if hasattr(self.cls, "__bool__") or hasattr(self.cls, "__len__"):
            raise Refusal(f"the truth of {self.description} is not modelled")
        return TRUE

    def is_unhashable(self) -> Term:
        """The condition that `hash` raises. Only a value whose `==` is modelled may be a key."""
        raise Refusal(
            f"this {self.cls.__name__} is not modelled as a key or set element; use a tuple of its parts"
        )

    def elements(self, ev: Evaluator) -> Value:
        """What a loop over it would give now, as a sequence. Types of collections are checked on these."""
        if not (hasattr(self.cls, "__iter__") or hasattr(self.cls, "__getitem__")):
            ev.flow.fail(TypeError)
        raise Refusal(f"looping over {self.description} is not modelled")

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value] | None:
        """If a loop may get any number of items: a new binder, and the item at its variables."""
        return None

    def as_mapping(self) -> Kind:
        """What its keys, values and items are read from."""
        return self

    def backing(self) -> Kind:
        """The list or the dict that has its items, if it is one of the library's collections."""
        return self

    def is_within(self, ev: Evaluator, container: Kind) -> Term | None:
        """`self in container`, where this kind knows better than that of the container."""
        return None

    def spelled_out(self, ev: Evaluator) -> Value:
        """For a string: the same as a row of letters, if it is in another form and can be had in that."""
        return self

    def known_content(self) -> object:
        """For a mutable object that is the same on every input: a copy that CPython can work on."""
        return None

    def children(self) -> Iterable[tuple[Term, Value]]:
        """The values that it holds, each with the condition that it does. Their invariants are checked."""
        return ((TRUE, part) for part in self.parts())

    def places(self) -> Iterable[tuple[object, Value]]:
        """Its children, each with the place at which `==` meets another value's. None is any place."""
        return () if self.is_scalar else enumerate(part for _, part in self.children())

    def shown_parts(self) -> Iterable[Value]:
        """The values whose `repr` may be part of its own."""
        return self.parts()

    def length(self, ev: Evaluator) -> Term:
        return form_of(ev, self.elements(ev)).length(ev)

    def contains(self, ev: Evaluator, item: Value) -> Term:
        return form_of(ev, self.elements(ev)).contains(ev, item)

    def get_item(self, ev: Evaluator, index: Value) -> Value:
        if hasattr(self.cls, "__getitem__"):
            raise Refusal(f"indexing a {self.cls.__name__} is not modelled")
        ev.flow.fail(TypeError)


@dataclass(eq=False)
class Unknown(Kind):
    """A value that may be passed around and not looked into, such as an error's message."""

    cls: type
    why: str
    size: Term | None = None
    """Its length, if that much is known."""
    is_opaque = True

    @property
    def description(self) -> str:
        return self.why

    def truth(self, ev: Evaluator) -> Term:
        if self.size is None and not issubclass(self.cls, BaseException):
            raise Refusal(f"the truth of {self.why} is not modelled")
        return TRUE if self.size is None else ev.truth(self.size)

    def length(self, ev: Evaluator) -> Term:
        if self.size is None:
            raise Refusal(f"the length of {self.why} is not modelled")
        return self.size

    def elements(self, ev: Evaluator) -> Value:
        if self.cls is object:
            raise Refusal(f"looking into {self.why} is not modelled")
        return super().elements(ev)


@cache
def raised_by_python(error: type[BaseException]) -> Value:
    """One value for all exceptions of a class, so that a handler is evaluated once for all of them."""
    return Unknown(error, "an exception that Python raised")


@dataclass(eq=False)
class Constant(Kind):
    """A concrete object that no other kind stands for, such as None, an enum or a class."""

    value: Any
    is_opaque = is_scalar = True

    def __post_init__(self) -> None:
        self.cls = type(self.value)

    @classmethod
    def represents(cls, python_class: type) -> bool:
        return False

    def lowered(self) -> Value:
        return as_value(self.value)

    def elements(self, ev: Evaluator) -> Value:
        return tuple(self.value) if isinstance(self.value, EnumType) else super().elements(ev)


def related(relation: Relation, at_most: Term, at_least: Term) -> Term:
    """Any comparison of two values in a total order, from their `<=` and their `>=`."""
    if relation is ast.Eq or relation is ast.NotEq:
        return both(at_most, at_least) if relation is ast.Eq else negate(both(at_most, at_least))
    return {ast.LtE: at_most, ast.GtE: at_least, ast.Lt: negate(at_least), ast.Gt: negate(at_most)}[relation]


def form_of(ev: Evaluator, value: Value) -> Kind:
    """The value as an instance of its kind. For an object that can change, that is its present content."""
    content = value
    if isinstance(value, Ref):
        ev.limiter.budget.check()  # Reading one may merge many earlier states of it.
        content = ev.heap.load(value)
    form = lifted(content)
    if isinstance(form, Kind):
        return form
    return Constant(content) if form is None else Unknown(object, form.description)


def allocate(ev: Evaluator, form: Kind) -> Value:
    """A new collection with this content."""
    return ev.heap.new(form) if form.cls.__hash__ is None else form.lowered()
