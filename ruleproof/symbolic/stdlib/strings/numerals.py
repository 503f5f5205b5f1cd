"""From short strings to numbers and back: `int`, `ord`, `chr`, `bin`, `oct` and `hex`."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.datamodel.cases import for_each_value, per_option
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.datamodel.indexes import as_index
from ruleproof.symbolic.operations.formatting import formatted
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ONE, ZERO, Refusal, Value, lowered
from ruleproof.symbolic.stdlib.strings.declaring import can_be_run
from ruleproof.symbolic.stdlib.strings.unicode import Runs, Shifts, all_letters, runs_with, tester
from ruleproof.symbolic.values.letters import Letters, letters_of

_PREFIXES = {2: "bB", 8: "oO", 16: "xX"}
_ASCII = 128


def _to_ascii_digits(count: int) -> Runs:
    codes = itertools.compress(itertools.count(), map(str.isdecimal, all_letters(str, count)))
    return runs_with(((each, ord("0") + int(chr(each)) - each) for each in codes), 0)


_AS_ASCII_DIGIT = Shifts(_to_ascii_digits)


def _digit(ev: Evaluator, cls: type, code: Term, base: int) -> tuple[Term, Term]:
    """Whether the letter is a digit in this base, and its value if so."""
    is_digit = tester(ev, str.isdecimal if cls is str else bytes.isdigit, cls)(code)
    value = logic.subtract(_AS_ASCII_DIGIT.at(code) if cls is str else code, integer(ord("0")))
    is_digit = logic.both(is_digit, logic.less(value, integer(base)) if base < 10 else TRUE)
    for first in map(ord, "aA" if base > 10 else ""):
        is_letter = logic.within(code, first, first + base - 11)
        is_digit = logic.either(is_digit, is_letter)
        value = logic.ite(is_letter, logic.subtract(code, integer(first - 10)), value)
    return is_digit, logic.clamp(value, 0, base - 1)


def _is_blank(ev: Evaluator, cls: type, code: Term) -> Term:
    """In ASCII, `int` passes over fewer letters than `str.isspace` accepts."""
    is_plain = Letters.lift(" \t\n\r\v\f").has_letter(code)
    is_wide = logic.at_most(integer(_ASCII), code) if cls is str else FALSE
    return logic.either(is_plain, logic.both(is_wide, tester(ev, str.isspace)(code)))


def _read(ev: Evaluator, text: Letters, base: int) -> Term:
    """Runs the automaton of an integer's text. Each of its states is the condition that it is in that."""
    is_negative = signed = zero = prefixed = digits = underscore = done = FALSE
    start, total, accepts = TRUE, ZERO, [FALSE]
    for at, (is_in, code) in enumerate(text.pairs):

        def among(letters: str, code: Term = code) -> Term:
            return Letters.lift(letters).has_letter(code)

        is_digit, value = _digit(ev, text.cls, code, base)
        is_blank, is_first = _is_blank(ev, text.cls, code), logic.either(start, signed)
        start, signed, zero, prefixed, digits, underscore, done = (
            logic.both(start, is_blank),
            logic.both(start, among("+-")),
            logic.all_of([is_first, is_digit, logic.equal(value, ZERO)]),
            logic.both(zero, among(_PREFIXES.get(base, ""))),
            logic.both(logic.any_of([is_first, prefixed, digits, underscore]), is_digit),
            logic.both(logic.either(prefixed, digits), among("_")),
            logic.both(logic.either(digits, done), is_blank),
        )
        is_negative = logic.either(is_negative, logic.both(is_in, among("-")))
        total = logic.ite(logic.both(is_in, is_digit), logic.add(logic.scale(base, total), value), total)
        accepts.append(logic.both(logic.equal(text.size, integer(at + 1)), logic.either(digits, done)))
    ev.flow.fail_if(negate(logic.any_of(accepts)), ValueError)
    return logic.ite(is_negative, logic.scale(-1, total), total)


def integer_in(ev: Evaluator, value: Value, base: Value) -> Value:
    """`int(value, base)`."""

    def in_base(known: Value) -> Value:
        if type(known) is not int or not 2 <= known <= 36:
            raise Refusal("text that depends on the inputs is read in a base from 2 to 36")
        return lowered(_read(ev, letters_of(ev, value), known))

    return for_each_value(ev, base, in_base)


@models(ord)
def _ord(ev: Evaluator, value: Value, /) -> Value:
    if can_be_run(ev, value):
        return run_concretely(ev, ord, [value])
    text = letters_of(ev, value)
    ev.flow.fail_if(negate(logic.equal(text.size, ONE)), TypeError)
    return lowered(text.codes[0])


@models(chr)
@per_option
def letter_of(ev: Evaluator, value: Value, /) -> Value:
    if not isinstance(value, Term) or value.domain.size <= _ASCII // 2:
        return run_concretely(ev, chr, [value])
    code, alphabet = as_index(ev, value), Letters.lift("").alphabet
    # Whether this is an OverflowError or a ValueError depends on the version of Python.
    if ev.flow.handler is not None:
        ev.flow.refuse_if(negate(logic.within(code, -(2**31), 2**31 - 1)), "chr is given a vast number")
    ev.flow.fail_if(negate(logic.within(code, alphabet.low, alphabet.high)), ValueError)
    return Letters.fixed(str, [logic.clamp(code, alphabet.low, alphabet.high)])


def _in_a_base(function: Callable[[int], str], layout: str) -> None:
    @models(function)
    @per_option
    def model(ev: Evaluator, number: Value, /) -> Value:
        if isinstance(number, Term):
            return formatted(ev, logic.as_int(number), "", layout)
        return run_concretely(ev, function, [number])


_in_a_base(bin, "#b")
_in_a_base(oct, "#o")
_in_a_base(hex, "#x")
