"""The methods of strings of any length that test their letters or change their case.

ASCII is modelled exactly. Past it, a proof knows only that the same letters give the same answer.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import cache, partial

from ruleproof import logic
from ruleproof.logic import Term, integer, negate
from ruleproof.logic.binders.orders import Selection
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.symbols import ANY, Symbol
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import merge
from ruleproof.symbolic.state.values import ZERO, Value, lowered
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, methods, overloads
from ruleproof.symbolic.stdlib.unbounded.text import string_of
from ruleproof.symbolic.values.unbounded.strings import STRINGS, String

LetterTest = Callable[[str], bool]
_ASCII = 128
_TO_LOWER = ord("a") - ord("A")


def _among_ascii(test: LetterTest, code: Term) -> Term:
    runs = (list(run) for passes, run in itertools.groupby(range(_ASCII), lambda c: test(chr(c))) if passes)
    return logic.any_of(logic.within(code, run[0], run[-1]) for run in runs)


@cache
def _beyond_ascii(test: LetterTest) -> Symbol:
    return Symbol(test.__name__.lstrip("_"), None)


def passes(test: LetterTest, code: Term) -> Term:
    """Whether the test holds of the letter with this code point."""
    is_ascii = logic.less(code, integer(_ASCII))
    return logic.ite(is_ascii, _among_ascii(test, code), _beyond_ascii(test)(code))


def _some(text: String, test: Callable[[Term], Term]) -> Term:
    if text.size.is_constant and text.size.data == 1:
        return test(text.code(ZERO))
    window = Window.between(ZERO, text.size)
    return Selection((window,), test(text.code(window.variable))).any()


def _every(text: String, test: LetterTest) -> Term:
    return negate(_some(text, lambda code: negate(passes(test, code))))


def _is_ascii(text: String) -> Term:
    return negate(_some(text, partial(logic.at_most, integer(_ASCII))))


def _goes_with_upper(letter: str) -> bool:
    return f"A{letter}".isupper()


def _goes_with_lower(letter: str) -> bool:
    return f"a{letter}".islower()


def has_just(test: LetterTest, text: String) -> Term:
    return logic.both(logic.less(ZERO, text.size), _every(text, test))


def _has_one_case(test: LetterTest, allows: LetterTest, text: String) -> Term:
    return logic.both(_some(text, partial(passes, test)), _every(text, allows))


_CLASSES = str.isalnum, str.isalpha, str.isdecimal, str.isdigit, str.isnumeric, str.isspace
_TESTS: dict[str, Callable[[String], Term]] = {
    **{each.__name__: partial(has_just, each) for each in _CLASSES},
    "isascii": _is_ascii,
    "isprintable": lambda text: _every(text, str.isprintable),
    "isupper": partial(_has_one_case, str.isupper, _goes_with_upper),
    "islower": partial(_has_one_case, str.islower, _goes_with_lower),
}


def _test(name: str, ev: Evaluator, usual: Usual, text: Value, /) -> Value:
    return lowered(_TESTS[name](string_of(ev, text)))


def _upper(code: Term) -> Term:
    return logic.ite(_among_ascii(str.islower, code), logic.subtract(code, integer(_TO_LOWER)), code)


def _lower(code: Term) -> Term:
    return logic.ite(_among_ascii(str.isupper, code), logic.add(code, integer(_TO_LOWER)), code)


_CASES: dict[str, Callable[[Term, Term], Term]] = {
    "upper": lambda at, code: _upper(code),
    "lower": lambda at, code: _lower(code),
    "casefold": lambda at, code: _lower(code),
    "swapcase": lambda at, code: logic.ite(_among_ascii(str.isupper, code), _lower(code), _upper(code)),
    "capitalize": lambda at, code: logic.ite(logic.equal(at, ZERO), _upper(code), _lower(code)),
}
"""What becomes of the code point at a place, in a string that is all ASCII."""
_RECASED = {name: Symbol(name, ANY) for name in _CASES}
"""Past ASCII a letter may become several, as "ß" does, or depend on its neighbours, as "Σ" does."""


def _recase(name: str, ev: Evaluator, usual: Usual, value: Value, /) -> Value:
    text = string_of(ev, value)
    plain = String.made(str, text.size, lambda at: lowered(_CASES[name](at, text.code(at))))
    return merge(_is_ascii(text), plain, STRINGS.value([_RECASED[name](*STRINGS.row(text))]))


for _name in _TESTS:
    overloads(*methods(_name, str))(partial(_test, _name))
for _name in _CASES:
    overloads(*methods(_name, str))(partial(_recase, _name))
