"""The sort of fractions. However many there are in a run, they have a common denominator.

So a fraction takes one place in a row, for its numerator. One with another denominator has no row.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import Domain, Term
from ruleproof.logic.symbols import ANY
from ruleproof.symbolic.state.values import Refusal, Value, lifted
from ruleproof.symbolic.values.fractions import COMMON_DENOMINATOR, Ratio
from ruleproof.symbolic.values.unbounded import sorts
from ruleproof.symbolic.values.unbounded.sorts import Row, Sort


@dataclass(frozen=True)
class _Rationals(Sort):
    cls = Fraction

    @property
    def domains(self) -> tuple[Domain, ...]:
        return (ANY,)

    def value(self, row: Row) -> Value:
        return Ratio(row[0], 1, (COMMON_DENOMINATOR,)).lowered()

    def row_of_one(self, value: Value) -> list[Term]:
        match lifted(value):
            case Ratio(numerator, 1, ()):
                return [logic.multiply(numerator, COMMON_DENOMINATOR)]
            case Ratio(numerator, 1, (factor,)) if factor is COMMON_DENOMINATOR:
                return [numerator]
        raise Refusal("in data of any size, a fraction is modelled if it is whole or a sum of the inputs")


RATIONALS = _Rationals()


@sorts.sort_of_form.register
def _(form: Ratio) -> Sort:
    return RATIONALS


def _read(described: Type) -> Sort | None:
    return RATIONALS if isinstance(described, Opaque) and described.is_rational else None


sorts.TYPE_READERS.append(_read)
