"""`int` of a string of any length. A proof knows what it gives for digits, with or without a sign."""

from __future__ import annotations

from ruleproof import logic
from ruleproof.logic import Domain, integer
from ruleproof.logic.symbols import ANY, Symbol
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ONE, ZERO, Value, lowered
from ruleproof.symbolic.stdlib.unbounded.letters import has_just
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, overloads
from ruleproof.symbolic.values.unbounded.numerals import value_of_digits
from ruleproof.symbolic.values.unbounded.strings import STRINGS, String

_is_another_numeral, _other_value = Symbol("is_int", None), Symbol("other_int", ANY)
"""Whether `int` accepts a string that has more in it, such as spaces, and what it gives then."""


@overloads(int)
def _int(ev: Evaluator, usual: Usual, value: Value, /) -> Value:
    def of_one(text: Value) -> Value:
        if not isinstance(text, String):
            return usual(text)
        ev.limiter.note_digits(Domain())
        [name], rest = STRINGS.row(text), text.sliced(ONE, None)
        is_plus, is_minus = (logic.equal(text.code(ZERO), integer(ord(each))) for each in "+-")
        is_plain = has_just(str.isdecimal, text)
        is_signed = logic.both(logic.either(is_plus, is_minus), has_just(str.isdecimal, rest))
        is_other = logic.both(logic.less(ZERO, text.size), _is_another_numeral(name))
        ev.flow.fail_if(logic.negate(logic.any_of([is_plain, is_signed, is_other])), ValueError)
        size = value_of_digits(*STRINGS.row(rest))
        signed = logic.ite(is_minus, logic.scale(-1, size), size)
        return lowered(
            logic.ite(is_plain, value_of_digits(name), logic.ite(is_signed, signed, _other_value(name)))
        )

    return ev.flow.each(value, of_one)
