"""`Decimal` in the default context, as a whole number of units of a known decimal place.

What an operation gives depends on its operands' values alone. So `1.0` and `1.00` are one value here, as are
the two zeros, and whatever could tell them apart, such as `str`, is modelled only for constants.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, DivisionByZero, InvalidOperation
from typing import Any, ClassVar

from ruleproof import logic
from ruleproof.declarations.types.model import Opaque, Type
from ruleproof.logic import FALSE, Domain, Term, integer, negate
from ruleproof.logic.rounding import MODE_OF, rounded_quotient
from ruleproof.runtime.decimal_context import PRECISION
from ruleproof.symbolic.datamodel.kind import Kind, Operator, Ordering, Relation, related
from ruleproof.symbolic.datamodel.shapes import Allocator, InputOnly, Shape
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE
from ruleproof.symbolic.state.unions import pick
from ruleproof.symbolic.state.values import ONE, ZERO, Refusal, TermChange, Value, as_value, lowered
from ruleproof.symbolic.values.floats import Real
from ruleproof.symbolic.values.integers import Number

NAN, SIGNALING = 2, 3
_SPECIALS = {-1: "-Infinity", 1: "Infinity", NAN: "NaN", SIGNALING: "sNaN"}
_WHOLE_DIGITS = 9
"""An input has at most so many digits before its point."""
_MOST_DIGITS = 150
"""No number of units and no place goes beyond this, so the context's limits on exponents are out of reach."""
_EXCLUDE_NAN = "exclude NaN with is_nan or is_finite"


@dataclass(eq=False)
class Amount(Kind):
    units: Term
    point: int = 0
    """How many digits of the units lie after the decimal point."""
    special: Term = ZERO
    """0 for a number, and else a key of `_SPECIALS`. The units then mean nothing."""
    quotient: tuple[Term, Term] | None = None
    """If a division made it: the fraction that was rounded, whose denominator is positive."""
    constant: Decimal | None = None
    cls = Decimal
    families: ClassVar[Mapping[type, str]] = {Decimal: "number"}
    is_scalar = is_mergeable = True
    merges_constants = False

    def __post_init__(self) -> None:
        if self.point > _MOST_DIGITS:
            raise Refusal(f"a Decimal with more than {_MOST_DIGITS} places is not modelled; quantize it")
        if self.special.domain.high >= NAN:  # As with a float, a collection asks for a NaN's identity.
            self.fingerprint = CHANGEABLE

    @classmethod
    def lift(cls, value: Decimal) -> Amount:
        _, digits, exponent = value.as_tuple()
        if not isinstance(exponent, int):
            special = {"n": NAN, "N": SIGNALING, "F": -1 if value.is_signed() else 1}[exponent]
            return Amount(ZERO, 0, integer(special), constant=value)
        if len(digits) + abs(exponent) > _MOST_DIGITS:
            raise Refusal(f"a Decimal of more than {_MOST_DIGITS} digits is not modelled")
        (top, bottom), places = value.as_integer_ratio(), max(0, -exponent)
        return Amount(integer(top * 10**places // bottom), places, constant=value)

    def lowered(self) -> Value:
        return self if self.constant is None else as_value(self.constant)

    @classmethod
    def shape(cls, allocator: Allocator, described: Type, name: str) -> Shape | None:
        if not (isinstance(described, Opaque) and described.annotation is Decimal and allocator.is_input):
            return None
        places = allocator.limits.length
        allocator.cut(
            f"each Decimal has at most {_WHOLE_DIGITS} digits before its point and {places} after it"
        )
        most = 10 ** (_WHOLE_DIGITS + places) - 1
        special = allocator.variable(f"how {name} is not finite", Domain(-1, SIGNALING))
        units = allocator.variable(f"{name} * 10**{places}", Domain(-most, most))
        return InputOnly(Amount(units, places, special), special, units)

    @classmethod
    def merged(cls, selector: Term, forms: Sequence[Amount | None]) -> Value:
        places = max(each.point for each in forms if each)
        units = pick(selector, [each.at(places) if each else None for each in forms])
        return Amount(units, places, pick(selector, [each.special if each else None for each in forms]))

    @property
    def label(self) -> Hashable:
        return self.point, repr(self.constant)

    def parts(self) -> Sequence[Value]:
        return self.units, self.special

    def mapped(self, part: Callable[[Value], Value], term: TermChange) -> Value:
        return Amount(term(self.units, None), self.point, term(self.special, Domain(-1, SIGNALING)))

    def read_back(self, read: Callable[[Value], Any]) -> object:
        if self.constant is not None or (special := read(self.special)):
            return Decimal(_SPECIALS[special]) if self.constant is None else self.constant
        units, places = read(self.units), self.point
        while places and units % 10 == 0:
            units, places = units // 10, places - 1
        return Decimal(f"{units}E-{places}")

    def at(self, places: int) -> Term:
        return logic.scale(10 ** (places - self.point), self.units)

    @property
    def is_finite(self) -> Term:
        return logic.equal(self.special, ZERO)

    @property
    def is_nan(self) -> Term:
        return logic.at_most(integer(NAN), self.special)

    @property
    def is_snan(self) -> Term:
        return logic.at_most(integer(SIGNALING), self.special)

    @property
    def is_infinite(self) -> Term:
        return logic.both(negate(self.is_finite), negate(self.is_nan))

    @property
    def is_zero(self) -> Term:
        return logic.both(self.is_finite, logic.equal(self.units, ZERO))

    @property
    def is_negative(self) -> Term:
        return logic.less(logic.ite(self.is_finite, self.units, self.special), ZERO)

    @staticmethod
    def compare(ev: Evaluator, relation: Relation, a: Kind, b: Kind) -> Term | None:
        if not (pair := _comparable(ev, a, b)):
            return None
        x, y = pair
        has_nan, is_equality = logic.either(x.is_nan, y.is_nan), relation in (ast.Eq, ast.NotEq)
        ev.flow.fail_if(logic.either(x.is_snan, y.is_snan) if is_equality else has_nan, InvalidOperation)
        holds = related(relation, _at_most(x, y), _at_most(y, x))
        return logic.ite(has_nan, logic.boolean(relation is ast.NotEq), holds) if is_equality else holds

    @staticmethod
    def equal(ev: Evaluator, a: Kind, b: Kind) -> Term | None:
        if not (pair := _comparable(ev, a, b)):
            return None
        x, y = pair
        is_unclear = logic.any_of([x.is_snan, y.is_snan, logic.both(x.is_nan, y.is_nan)])
        ev.flow.refuse_if(
            is_unclear, f"a NaN inside a collection or a record is not modelled; {_EXCLUDE_NAN}"
        )
        return logic.all_of([negate(x.is_nan), negate(y.is_nan), _at_most(x, y), _at_most(y, x)])

    @staticmethod
    def less(ev: Evaluator, a: Kind, b: Kind, or_equal: bool) -> Ordering | None:
        if not (pair := _comparable(ev, a, b)):
            return None
        x, y = pair
        ev.flow.refuse_if(logic.either(x.is_nan, y.is_nan), f"NaN has no order; {_EXCLUDE_NAN}")
        return _at_most(x, y) if or_equal else negate(_at_most(y, x)), FALSE

    @staticmethod
    def binary(ev: Evaluator, operator: Operator, a: Kind, b: Kind) -> Value:
        if isinstance(a, Real) or isinstance(b, Real):
            ev.flow.fail(TypeError)
        x, y = as_amount(a), as_amount(b)
        if x is None or y is None or operator not in _OPERATIONS or (_is_known(a) and _is_known(b)):
            return None
        ev.assumptions.assume_default_decimal_context()
        ev.flow.fail_if(logic.either(x.is_snan, y.is_snan), InvalidOperation)
        return _OPERATIONS[operator](ev, x, y)

    def unary(self, ev: Evaluator, operator: type[ast.unaryop]) -> Value:
        if self.constant is not None:
            return None
        ev.assumptions.assume_default_decimal_context()
        ev.flow.fail_if(self.is_snan, InvalidOperation)
        return _in_context(ev, self if operator is ast.UAdd else self.negated())

    def absolute(self, ev: Evaluator) -> Value:
        return Amount(logic.absolute(self.units), self.point, logic.absolute(self.special)).unary(
            ev, ast.UAdd
        )

    def to_integer(self, ev: Evaluator, rounding: str) -> Value:
        ev.flow.fail_if(self.is_nan, ValueError)
        ev.flow.fail_if(self.is_infinite, OverflowError)
        return lowered(self.rounded(0, MODE_OF[rounding]))

    def negated(self) -> Amount:
        special = logic.ite(self.is_nan, self.special, logic.scale(-1, self.special))
        return Amount(logic.scale(-1, self.units), self.point, special)

    def rounded(self, places: int, mode: str) -> Term:
        """The number of units of that place, which may lie before the point."""
        if self.quotient is not None and places >= 0:
            # So small a numerator keeps the quotient further from a tie than its own rounding could move it.
            top, bottom = logic.scale(10**places, self.quotient[0]), self.quotient[1]
            if _reach(top.domain) < 10 ** (PRECISION - 2):
                return rounded_quotient(top, bottom, mode)
        if places >= self.point:
            return self.at(places)
        return rounded_quotient(self.units, integer(10 ** (self.point - places)), mode)

    def truth(self, ev: Evaluator) -> Term:
        return negate(self.is_zero)

    def is_unhashable(self) -> Term:
        if self.fingerprint == CHANGEABLE:
            raise Refusal(
                f"a Decimal that may be NaN is not modelled as a key or set element; {_EXCLUDE_NAN}"
            )
        return FALSE


def as_amount(form: Kind) -> Amount | None:
    if isinstance(form, Number):
        return Amount(logic.as_int(form.term))
    return form if isinstance(form, Amount) else None


def _is_known(form: Kind) -> bool:
    return isinstance(form.lowered(), int | Decimal)


def _comparable(ev: Evaluator, a: Kind, b: Kind) -> tuple[Amount, Amount] | None:
    def converted(form: Kind) -> Amount | None:
        if isinstance(form, Real) and isinstance(number := form.lowered(), float):
            return Amount.lift(Decimal.from_float(number))
        return as_amount(form)

    if not (isinstance(a, Amount) or isinstance(b, Amount)) or not (
        (x := converted(a)) and (y := converted(b))
    ):
        return None
    ev.assumptions.assume_default_decimal_context()
    return x, y


def _aligned(x: Amount, y: Amount) -> tuple[Term, Term, int]:
    places = max(x.point, y.point)
    return x.at(places), y.at(places), places


def _at_most(x: Amount, y: Amount) -> Term:
    """Neither is NaN."""
    are_finite = logic.both(x.is_finite, y.is_finite)
    return logic.ite(are_finite, logic.at_most(*_aligned(x, y)[:2]), logic.at_most(x.special, y.special))


def _reach(domain: Domain) -> Any:
    return max(-domain.low, domain.high)


def _bounded(ev: Evaluator, number: Term, is_used: Term) -> Term:
    """The number, in a range whose digits can be counted. If it has none, the precision becomes a limit."""
    if _reach(number.domain) < 10**_MOST_DIGITS:
        return number
    most = 10**PRECISION - 1
    is_past = logic.both(is_used, negate(logic.within(number, -most, most)))
    ev.flow.refuse_if(is_past, f"{PRECISION} digits in a Decimal", is_limit=True)
    return logic.clamp(number, -most, most)


def _in_context(ev: Evaluator, exact: Amount) -> Amount:
    """The exact result of an operation, rounded to the precision."""
    units = rounded = _bounded(ev, exact.units, exact.is_finite)
    for extra in range(1, len(str(_reach(units.domain))) - PRECISION + 1):
        shorter = logic.scale(10**extra, rounded_quotient(units, integer(10**extra)))
        is_longer = logic.at_most(integer(10 ** (PRECISION + extra - 1)), logic.absolute(units))
        rounded = logic.ite(is_longer, shorter, rounded)
    return Amount(rounded, exact.point, exact.special)


def _special(x: Amount, y: Amount, is_infinite: Term, is_negative: Term) -> Term:
    infinity = logic.ite(is_infinite, logic.ite(is_negative, integer(-1), ONE), ZERO)
    return logic.ite(logic.either(x.is_nan, y.is_nan), integer(NAN), infinity)


def _signs_differ(x: Amount, y: Amount) -> Term:
    return negate(logic.iff(x.is_negative, y.is_negative))


def _sum(ev: Evaluator, x: Amount, y: Amount) -> Amount:
    ev.flow.fail_if(logic.all_of([x.is_infinite, y.is_infinite, _signs_differ(x, y)]), InvalidOperation)
    a, b, places = _aligned(x, y)
    is_negative = logic.less(logic.add(x.special, y.special), ZERO)
    special = _special(x, y, logic.either(x.is_infinite, y.is_infinite), is_negative)
    return _in_context(ev, Amount(logic.add(a, b), places, special))


def _product(ev: Evaluator, x: Amount, y: Amount) -> Amount:
    for one, other in ((x, y), (y, x)):  # A percentage is a quotient still, with the same digits.
        factor = other.units.data if other.units.is_constant and other.special is ZERO else 0
        if one.quotient and not other.point and str(factor).rstrip("0") == "1":
            quotient = logic.scale(factor, one.quotient[0]), one.quotient[1]
            return Amount(logic.scale(factor, one.units), one.point, one.special, quotient)
    is_infinite = logic.either(x.is_infinite, y.is_infinite)
    ev.flow.fail_if(logic.both(is_infinite, logic.either(x.is_zero, y.is_zero)), InvalidOperation)
    special = _special(x, y, is_infinite, _signs_differ(x, y))
    return _in_context(ev, Amount(logic.multiply(x.units, y.units), x.point + y.point, special))


def _fraction(ev: Evaluator, x: Amount, y: Amount) -> tuple[Term, Term]:
    """`x / y` for finite operands, with a positive denominator. It raises for a divisor of zero."""
    ev.flow.fail_if(logic.both(x.is_zero, y.is_zero), InvalidOperation)
    ev.flow.fail_if(logic.both(x.is_finite, y.is_zero), DivisionByZero)
    top, bottom = (_bounded(ev, each, logic.both(x.is_finite, y.is_finite)) for each in _aligned(x, y)[:2])
    signed = logic.ite(logic.less(bottom, ZERO), logic.scale(-1, top), top)
    return signed, logic.maximum(logic.absolute(bottom), ONE)


def _quotient(ev: Evaluator, x: Amount, y: Amount) -> Amount:
    ev.flow.fail_if(logic.both(x.is_infinite, y.is_infinite), InvalidOperation)
    ev.flow.refuse_if(logic.both(x.is_infinite, y.is_zero), "the sign of a Decimal's zero is not modelled")
    top, bottom = _fraction(ev, x, y)
    top = logic.ite(y.is_finite, top, ZERO)
    special = _special(x, y, x.is_infinite, _signs_differ(x, y))
    if bottom.is_constant and 10 ** (places := bottom.data.bit_length()) % bottom.data == 0:
        places = next(each for each in range(places + 1) if 10**each % bottom.data == 0)
        return _in_context(ev, Amount(logic.scale(10**places // bottom.data, top), places, special))
    # A quotient with `size` digits before its point keeps so many fewer after it.
    most = _reach(top.domain) // bottom.domain.low + 1
    sizes = range(1 - len(str(bottom.domain.high)), len(str(most)) + 1)
    units, places = ZERO, PRECISION - sizes[0]
    for size in sizes:
        kept = rounded_quotient(*_shifted(top, bottom, PRECISION - size))
        is_as_large = logic.at_most(*_shifted(bottom, logic.absolute(top), size - 1))
        units = logic.ite(is_as_large, logic.scale(10 ** (size - sizes[0]), kept), units)
    reach = 2 * most * 10**places
    return Amount(logic.clamp(units, -reach, reach), places, special, (top, bottom))


def _shifted(top: Term, bottom: Term, power: int) -> tuple[Term, Term]:
    """The fraction times a power of ten."""
    return logic.scale(10 ** max(0, power), top), logic.scale(10 ** max(0, -power), bottom)


def _whole_quotient(ev: Evaluator, x: Amount, y: Amount) -> Amount:
    """Unlike that of integers, it is rounded toward zero."""
    is_special = negate(logic.both(x.is_finite, y.is_finite))
    ev.flow.refuse_if(is_special, "`//` and `%` are modelled for finite Decimals; require is_finite")
    return Amount(fitting(ev, rounded_quotient(*_fraction(ev, x, y), "ROUND_DOWN")))


def _remainder(ev: Evaluator, x: Amount, y: Amount) -> Amount:
    ev.flow.fail_if(logic.both(x.is_finite, y.is_zero), InvalidOperation)
    a, b, places = _aligned(x, y)
    _whole_quotient(ev, x, y)
    rest = logic.modulo(logic.absolute(a), logic.absolute(b))
    return _in_context(ev, Amount(logic.ite(logic.less(a, ZERO), logic.scale(-1, rest), rest), places))


def fitting(ev: Evaluator, units: Term) -> Term:
    """A result that may not be rounded, and so raises if it has more digits than the precision."""
    most = 10**PRECISION - 1
    ev.flow.fail_if(negate(logic.within(units, -most, most)), InvalidOperation)
    return logic.clamp(units, -most, most)


_OPERATIONS: dict[Operator, Callable[[Evaluator, Amount, Amount], Amount]] = {
    ast.Add: _sum,
    ast.Sub: lambda ev, x, y: _sum(ev, x, y.negated()),
    ast.Mult: _product,
    ast.Div: _quotient,
    ast.FloorDiv: _whole_quotient,
    ast.Mod: _remainder,
}
