"""The sort of the values of a type variable."""

from __future__ import annotations

from dataclasses import dataclass

from ruleproof.declarations.types.model import Type, Variable
from ruleproof.logic import Domain, Term
from ruleproof.logic.symbols import ANY
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.state.values import ZERO, Value
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


@dataclass(frozen=True)
class AnyType(Sort):
    order: object

    @property
    def cls(self) -> type:
        return Parametric(ZERO, self.order).nominal_class

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    def value(self, row: Row) -> Value:
        return Parametric(row[0], self.order)

    def row_of_one(self, value: Parametric) -> list[Term]:
        return [value.number]


@sorts.sort_of_form.register
def _(form: Parametric) -> Sort:
    return AnyType(form.order)


def _read(described: Type) -> Sort | None:
    if not (isinstance(described, Variable) and described.is_parametric):
        return None
    return AnyType(described.annotation if described.is_ordered else None)


sorts.TYPE_READERS.append(_read)
