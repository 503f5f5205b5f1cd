"""A value of a type variable, which can be stored, passed on, compared and used as a key.

It is a number that equal values share. Those need not be alike, as 1 and True are not, but nothing that is
modelled tells them apart: to ask for its class is refused, and so is all that depends on that.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.types.model import Type, Variable
from ruleproof.logic import FALSE, Domain, Term, integer
from ruleproof.symbolic.datamodel.kind import Constant, Kind, Ordering
from ruleproof.symbolic.datamodel.shapes import Allocator, Flattening, Scalar, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import collapsed, nominal_classes_of, pick
from ruleproof.symbolic.state.values import Refusal, TermChange, Value

NOTHING: Any = object()
"""What the models that are written in Python have in place of a value. No input is this."""

_NONE = -(2**20)
"""The number of None, which is far from those that a counterexample would take unless it must."""


@cache
def stand_in(order: object) -> type:
    return type(getattr(order, "__name__", "value of a type variable"), (), {})


def order_of(variable: Variable) -> object:
    return variable.annotation if variable.is_ordered else None


@dataclass(eq=False)
class Parametric(Kind):
    number: Term
    order: object = None
    """The type variable whose order its number follows, if that has one. All others share their numbers."""
    is_mergeable = True

    @property
    def cls(self) -> type:  # type: ignore[override]
        raise Refusal("a value of a type variable is only compared, and its class is not known")

    @property
    def nominal_class(self) -> type:
        return stand_in(self.order)

    @property
    def description(self) -> str:
        return "a value of a type variable"

    @property
    def is_none(self) -> Term:
        return logic.equal(self.number, integer(_NONE)) if self.order is None else FALSE

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Variable) and described.is_parametric and allocator.limits.is_generic):
            return None
        value = Parametric(allocator.number(name, Domain()), order_of(described))
        return _Number(value, value.number, Domain(), lambda each: cast(Parametric, each).number)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Parametric | None]) -> Value:
        order = next(each.order for each in forms if each is not None)
        return Parametric(pick(selector, [each.number if each else None for each in forms]), order)

    @property
    def label(self) -> Hashable:
        return self.nominal_class

    def parts(self) -> Sequence[Value]:
        return [self.number]

    def children(self) -> Iterable[tuple[Term, Value]]:
        return ()

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Parametric(term(self.number, None), self.order)

    def read_back(self, read: Callable[[Value], Any]) -> object:
        number = read(self.number)
        return None if number == _NONE and self.order is None else number

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if isinstance(a, Parametric) and isinstance(b, Parametric):
            # Two orders may rank the same values differently, and one numbering cannot follow both.
            return logic.equal(a.number, b.number) if len({a.order, b.order} - {None}) < 2 else None
        own, other = (a, b) if isinstance(a, Parametric) else (b, a)
        is_none = isinstance(other, Constant) and other.value is None
        return own.is_none if is_none and isinstance(own, Parametric) else None

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if isinstance(a, Parametric) and isinstance(b, Parametric) and a.order is b.order is not None:
            return (logic.at_most if or_equal else logic.less)(a.number, b.number), FALSE
        return None

    def is_unhashable(self) -> Term:
        return FALSE


class _Number(Scalar):
    def flatten(self, into: Flattening, value: Value, present: Term) -> list[Term]:
        """No type check has failed on a value of another class, so that cannot be passed over."""
        if nominal_classes_of([value]) != {self.cls}:
            raise Refusal("a value of another type stands for a type variable here, which is not modelled")
        return [self.encode(collapsed(value))]
