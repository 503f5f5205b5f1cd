"""Values as text: f-strings, `format` and `str`, with the layouts of integers and strings."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import partial, reduce
from typing import NamedTuple

from ruleproof import logic
from ruleproof.declarations.contracts import invariants_of
from ruleproof.logic import Domain, Term, integer
from ruleproof.symbolic.datamodel.cases import cases_of
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.equality import require_valid
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Unknown, form_of
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, merge, options_of
from ruleproof.symbolic.state.values import (
    ONE,
    UNBOUND,
    ZERO,
    Refusal,
    Value,
    Wrapped,
    as_value,
    class_of,
    is_concrete,
    is_number,
    kind_for,
    nominal_class_of,
    term_of,
)
from ruleproof.symbolic.values.dates import Day
from ruleproof.symbolic.values.decimals import Amount
from ruleproof.symbolic.values.floats import Real
from ruleproof.symbolic.values.letters import LONGEST, Letters, joined, letters_of
from ruleproof.symbolic.values.text import shown_with, unknown_text
from ruleproof.symbolic.values.unbounded.numerals import numeral
from ruleproof.symbolic.values.unbounded.strings import String
from ruleproof.symbolic.values.wording import Wording, worded

_SAMPLES: dict[type, Value] = {Real: 1.0, Amount: Decimal(1), Day: as_value(date(2000, 1, 1))}
"""For each of these kinds, a layout raises either for all values or for none."""

_CONVERSIONS = {"r": repr, "s": str, "a": ascii}
_SHOWING = ("__str__", "__repr__", "__format__")
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_MOST_BITS = 128
"""An integer whose range is wider than this is written out only up to a limit."""
_LAYOUT = r"(?s)(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)([0-9]*)([,_]?)(?:\.([0-9]+))?([bdoxXs]?)"


class _Layout(NamedTuple):
    """A format specification, in which Python has already found no fault."""

    fill: str
    align: str
    sign: str
    has_prefix: bool
    width: int
    separator: str
    precision: int | None
    style: str


def _read_layout(text: Value, *, is_for_text: bool) -> _Layout | None:
    if type(text) is not str or (found := re.fullmatch(_LAYOUT, text)) is None:
        return None
    fill, align, sign, prefix, zero, width, separator, precision, style = found.groups()
    fill = fill or zero or " "
    align = align or ("<" if is_for_text else "=" if zero else ">")
    if int(width or 0) > LONGEST or (separator and (fill, align) == ("0", "=")):
        return None
    most = int(precision) if precision else None
    return _Layout(fill, align, sign.strip("-"), bool(prefix), int(width or 0), separator, most, style)


def _format(value: object, conversion: str, layout: str) -> str:
    return format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, layout)


def _is_shown_by_python(value: Value) -> bool:
    """Whether showing it runs only CPython's own code, which does not raise."""
    cls = class_of(value)
    if any(own_method(cls, name) for name in _SHOWING):
        return False
    is_known = not is_concrete(value) or kind_for(cls) is not None or cls.__module__ == "builtins"
    return value is not UNBOUND and (is_known or isinstance(value, Enum | type))


def has_letters(value: Value) -> bool:
    """Whether it is a string that depends on the inputs, and whose letters can be had."""
    return isinstance(value, Letters | String | Wording) and value.cls is str


def formatted(ev: Evaluator, value: Value, conversion: str, layout: Value) -> Value:
    """As `f"{value!conversion:layout}"`. Where the text is not modelled, it can only be passed on."""
    if isinstance(value, Wrapped) and not any(own_method(nominal_class_of(value), each) for each in _SHOWING):
        value = value.content
    if has_letters(value) and conversion not in ("r", "a") and layout == "":
        return value
    if not has_letters(value) and tables_of(ev, [value, layout]) is not None:
        return run_concretely(ev, _format, [value, conversion, layout])
    if isinstance(value, Union) and all(is_concrete(o) or _can_be_spelled(o) for o in value.options):
        return ev.flow.each(value, lambda option: formatted(ev, option, conversion, layout))
    shown = list(shown_with(ev, value))
    for number in filter(is_number, shown):
        ev.limiter.note_digits(ev.flow.path.facts.domain(logic.as_int(term_of(number))))
    if not all(map(_is_shown_by_python, shown)):
        raise Refusal("a class's own __str__ or __repr__ is not modelled; leave it out of the text")
    # Unlike `__repr__`, `__str__` is a public method, so it checks the invariant.
    if fingerprint(value) == CHANGEABLE and conversion not in ("r", "a"):
        ev.flow.each(value, lambda each: require_valid(ev, each) if invariants_of(class_of(each)) else None)
    if _can_be_spelled(value):
        if isinstance(layout, Union):
            return ev.flow.each(layout, partial(formatted, ev, value, conversion))
        if (text := _spelled(ev, value, conversion, layout)) is not None:
            return text
    if isinstance(layout, str) and (sample := _SAMPLES.get(type(value))) is not None:
        run_concretely(ev, _format, [sample, conversion, layout])
    elif layout != "":
        if not (is_number(value) and isinstance(layout, str) and layout[-1] in "0123456789dxb,"):
            raise Refusal("this format is not modelled; leave it out")
        run_concretely(ev, _format, [0, conversion, layout])
    return unknown_text()


def _can_be_spelled(value: Value) -> bool:
    return has_letters(value) or (isinstance(value, Term) and not value.is_bool)


def _spelled(ev: Evaluator, value: Value, conversion: str, text: Value) -> Value:
    """The text of an integer or a string, or None if it is not modelled."""
    is_text = conversion in _CONVERSIONS or not isinstance(value, Term)
    if (layout := _read_layout(text, is_for_text=is_text)) is None:
        return None
    run_concretely(ev, format, ["" if is_text else 0, text])
    if isinstance(value, Term):
        if is_text:
            return formatted(ev, formatted(ev, value, "", ""), "", text)
        domain = ev.flow.path.facts.domain(value)
        spell = partial(_integer_text, number=value, domain=domain, layout=layout)
        if ev.limiter.limits.is_any_size and (layout.separator or _BASES[layout.style] != 10):
            return spell(ev) if _count_of_digits(domain, 2) else unknown_text()
    elif conversion in ("r", "a"):
        return None
    else:
        spell = partial(_cut_and_padded, text=value, layout=layout)
    return spell(ev) if ev.limiter.limits.is_any_size else worded(ev, lambda ev: letters_of(ev, spell(ev)))


def _count_of_digits(domain: Domain, base: int) -> int | None:
    """The most that a number of this domain has, if they are few enough to write out."""
    if not domain.is_finite or (largest := max(-domain.low, domain.high)).bit_length() > _MOST_BITS:
        return None
    return next(count for count in range(1, _MOST_BITS + 2) if largest < base**count)


def digit_code(digit: Term, ten: str = "a") -> Term:
    return logic.ite(
        logic.less(digit, integer(10)),
        logic.add(digit, integer(ord("0"))),
        logic.add(digit, integer(ord(ten) - 10)),
    )


def _digits(ev: Evaluator, number: Term, domain: Domain, layout: _Layout) -> Value:
    """The digits of a number without its sign."""
    base, rest = _BASES[layout.style], logic.absolute(number)
    if (most := _count_of_digits(domain, base)) is None:
        if ev.limiter.limits.is_any_size:
            return numeral(rest)
        most = ev.limiter.limits.unrolling
        ev.flow.refuse_if(logic.at_most(integer(base**most), rest), f"{most} digits", is_limit=True)
    whole = rest = logic.minimum(rest, integer(base**most - 1))
    codes, counted = list[Term](), [ONE]
    for place in range(most):
        has_place = logic.at_most(integer(base**place), whole) if place else ZERO
        if layout.separator and place and place % (3 if base == 10 else 4) == 0:
            codes.append(integer(ord(layout.separator)))
            counted.append(has_place)
        codes.append(digit_code(logic.modulo(rest, integer(base)), "A" if layout.style == "X" else "a"))
        counted.append(has_place)
        rest = logic.floor_divide(rest, integer(base))
    return Letters.made(str, logic.add(*counted), codes).reversed().lowered()


def _integer_text(ev: Evaluator, number: Term, domain: Domain, layout: _Layout) -> Value:
    is_negative = logic.less(number, ZERO) if domain.low < 0 else logic.FALSE
    sign = merge(is_negative, Letters.lift("-"), Letters.lift(layout.sign))
    prefix = f"0{layout.style}" if layout.has_prefix and _BASES[layout.style] != 10 else ""
    return _padded(ev, [sign, prefix], _digits(ev, number, domain, layout), layout)


def _cut_and_padded(ev: Evaluator, text: Value, layout: _Layout) -> Value:
    if layout.precision is not None:
        text = form_of(ev, text).get_item(ev, Slice(None, layout.precision, None))
    return _padded(ev, [], text, layout)


def _padded(ev: Evaluator, lead: list[Value], text: Value, layout: _Layout) -> Value:
    def padding(size: Term) -> Value:
        return Letters.made(str, size, [integer(ord(layout.fill))] * layout.width).lowered()

    size = logic.add(*(form_of(ev, each).length(ev) for each in (*lead, text)))
    missing = logic.maximum(logic.subtract(integer(layout.width), size), ZERO)
    half = logic.floor_divide(missing, integer(2))
    before = {"<": ZERO, "^": half}.get(layout.align, missing)
    start = [*lead, padding(before)] if layout.align == "=" else [padding(before), *lead]
    return _concatenated(ev, [*start, text, padding(logic.subtract(missing, before))])


def _concatenated(ev: Evaluator, parts: Sequence[Value]) -> Value:
    if any(isinstance(option, String) for each in parts for option in options_of(each)):
        return reduce(lambda text, part: ev.call(operator.add, [text, part]), parts)
    return joined(ev, str, [letters_of(ev, each) for each in parts]).lowered()


def joined_text(ev: Evaluator, parts: Sequence[Value]) -> Value:
    """The strings in a row, as an f-string has them."""
    if any(has_letters(option) for part in parts for option in options_of(part)):
        if len(parts) == 1:
            return parts[0]
    elif all(cases_of(part) is not None for part in parts) and tables_of(ev, parts) is not None:
        return run_concretely(ev, lambda *pieces: "".join(pieces), parts)
    return joined_lazily(ev, parts)


def joined_lazily(ev: Evaluator, parts: Sequence[Value]) -> Value:
    """The strings in a row, and never as a table of all that they can give."""
    options = [option for part in parts for option in options_of(part)]
    if any(type(each) is Unknown for each in options):
        return unknown_text()
    if not ev.limiter.limits.is_any_size:
        return worded(ev, lambda ev: letters_of(ev, _concatenated(ev, parts)))
    are_known = all(isinstance(each, String) or Letters.converted(form_of(ev, each)) for each in options)
    return _concatenated(ev, parts) if are_known else unknown_text()
