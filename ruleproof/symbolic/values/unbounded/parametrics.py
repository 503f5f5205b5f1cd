"""The sort of a type variable's values, so that collections of any size can hold them."""

from __future__ import annotations

from dataclasses import dataclass

from ruleproof.declarations.types.model import Type, Variable
from ruleproof.logic import Domain, Term
from ruleproof.logic.symbols import ANY
from ruleproof.symbolic.datamodel.parametric import Parametric, order_of, stand_in
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


@dataclass(frozen=True)
class Parametrics(Sort):
    order: object

    @property
    def cls(self) -> type:
        return stand_in(self.order)

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    def value(self, row: Row) -> Value:
        return Parametric(row[0], self.order)

    def row_of_one(self, value: Parametric) -> list[Term]:
        return [value.number]


@sorts.sort_of_form.register
def _(form: Parametric) -> Sort:
    return Parametrics(form.order)


def _read(described: Type) -> Sort | None:
    return (
        Parametrics(order_of(described))
        if isinstance(described, Variable) and described.is_parametric
        else None
    )


sorts.TYPE_READERS.append(_read)
