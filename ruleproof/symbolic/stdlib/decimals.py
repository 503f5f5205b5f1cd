"""Making a `Decimal`, rounding one, and asking whether it is finite."""

from __future__ import annotations

from decimal import Decimal, InvalidOperation
from functools import partial

from ruleproof import logic
from ruleproof.logic import Term, integer
from ruleproof.logic.rounding import HALF_EVEN, MODES
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ZERO, Refusal, Value, lowered
from ruleproof.symbolic.values.decimals import NAN, Amount, fitting

_MOST_PLACES = 100


@models(Decimal)
def _decimal(ev: Evaluator, value: Value = "0") -> Value:
    def converted(option: Value) -> Value:
        if isinstance(option, Term):
            return Amount(logic.as_int(option))
        return option if isinstance(option, Amount) else run_concretely(ev, Decimal, [option])

    return ev.flow.each(value, converted)


def to_places(ev: Evaluator, amount: Amount, places: Value, mode: str = HALF_EVEN) -> Value:
    """As `quantize`, and as `round` with a number of digits."""
    if type(places) is not int or abs(places) > _MOST_PLACES:
        raise Refusal(f"a Decimal is rounded here only to a known number of places, up to {_MOST_PLACES}")
    ev.assumptions.assume_default_decimal_context()
    ev.flow.fail_if(logic.either(amount.is_snan, amount.is_infinite), InvalidOperation)
    units = fitting(ev, logic.ite(amount.is_finite, amount.rounded(places, mode), ZERO))
    special = logic.ite(amount.is_nan, integer(NAN), ZERO)
    return Amount(logic.scale(10 ** max(0, -places), units), max(0, places), special)


@method("quantize", Decimal)
def _quantize(ev: Evaluator, amount: Value, /, exp: Value, rounding: Value = None) -> Value:
    def quantized(like: Value, mode: Value) -> Value:
        if not isinstance(amount, Amount):
            return run_concretely(ev, Decimal.quantize, [amount, like, mode])
        if not (isinstance(like, Decimal | int) and Decimal(like).is_finite()):
            raise Refusal('quantize is modelled for a constant, such as Decimal("0.01")')
        if not (mode is None or (type(mode) is str and mode in MODES)):
            raise Refusal("quantize is modelled for a known rounding other than ROUND_05UP")
        return to_places(ev, amount, -int(Decimal(like).as_tuple().exponent), mode or HALF_EVEN)

    return ev.flow.each(exp, lambda like: ev.flow.each(rounding, partial(quantized, like)))


def _test(name: str) -> None:
    @method(name, Decimal)
    def holds(ev: Evaluator, amount: Value, /) -> Value:
        return lowered(getattr(Amount.of(ev, amount), name))


for _name in ("is_finite", "is_infinite", "is_nan", "is_snan", "is_zero"):
    _test(_name)
