"""Integers of any size as decimal text, and back. A proof knows simple facts about both, and no more."""

from __future__ import annotations

from collections.abc import Iterator

from ruleproof import logic
from ruleproof.logic import Domain, Term, integer
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.symbols import ANY, Axiom, Symbol, bound
from ruleproof.symbolic.state.values import ONE, ZERO
from ruleproof.symbolic.values.unbounded.strings import STRINGS, String

_MOST_COUNTED = 20
"""The length of a numeral is known exactly up to so many digits."""


def _of_values() -> Iterator[Axiom]:
    value = value_of_digits(name := bound("a"))
    text = String.converted(STRINGS.value([name]))
    bounds = (
        logic.either(logic.less(integer(count), text.size), logic.less(value, integer(10**count)))
        for count in range(1, _MOST_COUNTED + 1)
    )
    digit = logic.subtract(text.code(ZERO), integer(ord("0")))
    is_one_digit = logic.both(logic.equal(text.size, ONE), logic.within(digit, 0, 9))
    of_one_digit = logic.either(logic.negate(is_one_digit), logic.equal(value, digit))
    yield Axiom(logic.all_of([*bounds, of_one_digit]), (value,))


value_of_digits = Symbol("int", Domain(low=0), _of_values)
"""What `int` gives for the string with this name, if that is all decimal digits, and else 0."""


def _of_numerals() -> Iterator[Axiom]:
    number, index = bound("n", Domain(low=0)), bound("i", Domain(low=0))
    text, zero = numeral(number), ord("0")
    sizes = (
        logic.iff(logic.less(number, integer(10**count)), logic.at_most(text.size, integer(count)))
        for count in range(1, _MOST_COUNTED + 1)
    )
    is_digit = logic.either(logic.at_most(text.size, index), logic.within(text.code(index), zero, zero + 9))
    facts = [
        logic.at_most(ONE, text.size),
        *sizes,
        for_all([index], is_digit),
        logic.iff(logic.equal(text.code(ZERO), integer(zero)), logic.equal(number, ZERO)),
        logic.equal(value_of_digits(_numeral(number)), number),
    ]
    yield Axiom(logic.all_of(facts), (_numeral(number),))


_numeral = Symbol("str", ANY, _of_numerals)


def numeral(number: Term) -> String:
    """`str` of a number that is not negative."""
    return String.converted(STRINGS.value([_numeral(number)]))
