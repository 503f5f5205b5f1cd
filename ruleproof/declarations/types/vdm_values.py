"""The values of VDM-SL that Python has no counterpart for, and VDM's notation for values and types."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Context
from enum import Enum
from fractions import Fraction
from typing import Annotated, Any

from annotated_types import Interval

from ruleproof.declarations.types import model as types
from ruleproof.language.maps import Map
from ruleproof.vdm.python.names import BOXED

CHOICE = "__ruleproof_choice__"
_A = ord("a")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f", "\x1b": "\\e", "\a": "\\a"}


@dataclass(frozen=True)
class Char:
    """VDM's `char`. It counts from 'a', so that the simplest counterexample is a letter."""

    from_a: Annotated[int, Interval(ge=-_A, le=0x10FFFF - _A)]

    @staticmethod
    def of(letter: str) -> Char:
        return Char(ord(letter) - _A)

    def __str__(self) -> str:
        return chr(self.from_a + _A)


class Truth(Enum):
    """VDM's `bool` in a spec that mixes it with numbers, since Python takes `True` for 1."""

    false = "false"
    true = "true"


class Mark(Enum):
    mk_ = "mk_"
    """The first item of a tuple, which tells `mk_(1, 2)` from the sequence `[1, 2]`."""
    unset = "undefined"
    """What a variable holds before it is assigned."""


@dataclass(frozen=True)
class Invariant:
    """In `Annotated[T, Invariant(p)]`, `p` is asked of each value of `T`, `None` included."""

    holds: Callable[[Any], object]


def as_text(value: object) -> str | None:
    """Join a sequence of characters. Any other value gives None."""
    if isinstance(value, tuple) and all(isinstance(each, Char) for each in value):
        return "".join(map(str, value))
    return None


def token_text(value: object) -> str:
    """A token is a string: the text that it was made from, or `=` and any other value's notation."""
    text = as_text(value)
    return "=" + written(value, is_exact=True) if text is None or text.startswith("=") else text


def written(value: Any, *, is_exact: bool = False) -> str:
    """Write a value in VDM's notation. With `is_exact`, different values are written differently."""

    def one(item: object) -> str:
        return written(item, is_exact=is_exact)

    def listed(items: Iterable[object]) -> str:
        return ", ".join(map(one, items))

    if value is None or isinstance(value, bool):
        return "nil" if value is None else str(value).lower()
    if isinstance(value, int | Fraction):
        return str(value) if is_exact or value == int(value) else _decimal(Fraction(value))
    if isinstance(value, Enum):
        return value.value if isinstance(value, Truth | Mark) else f"<{value.value}>"
    if isinstance(value, Char):
        return _quoted(str(value), "'")
    if isinstance(value, str):
        return f"mk_token({value[1:] if value.startswith('=') else _quoted(value)})"
    if isinstance(value, tuple):
        if value and value[0] is Mark.mk_:
            return f"mk_({listed(value[1:])})"
        return _quoted(text) if (text := as_text(value)) else f"[{listed(value)}]"
    if isinstance(value, frozenset):
        return f"{{{listed(in_order(value))}}}"
    if isinstance(value, Map):
        return (
            "{" + (", ".join(f"{one(key)} |-> {one(value[key])}" for key in in_order(value)) or "|->") + "}"
        )
    if hasattr(value, BOXED):
        return one(getattr(value, BOXED))
    if dataclasses.is_dataclass(value):
        name = type(value).__name__ if is_exact else getattr(value, "__vdm__", type(value).__name__)
        fields = (each for each in dataclasses.fields(value) if each.compare or not is_exact)
        return f"mk_{name}({listed(getattr(value, each.name) for each in fields)})"
    return "a function" if callable(value) else repr(value)


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort numbers by their size, and other values by their notation."""
    return sorted(
        values, key=lambda each: (0, each) if isinstance(each, int | Fraction) else (1, written(each))
    )


def _decimal(number: Fraction) -> str:
    if 1e-300 < abs(number) < 1e15:
        return repr(float(number))
    return str(Context(prec=17).divide(number.numerator, number.denominator))


def _quoted(text: str, quote: str = '"') -> str:
    def escaped(letter: str) -> str:
        if letter in _ESCAPES or letter == quote:
            return _ESCAPES.get(letter, "\\" + quote)
        return letter if letter.isprintable() or ord(letter) > 0xFFFF else f"\\u{ord(letter):04x}"

    return quote + "".join(map(escaped, text)) + quote


def outside(expected: types.Type) -> str:
    return f"outside the type {in_vdm(expected)}{', with its invariant' * expected.is_refined}"


def in_vdm(whole: types.Type) -> str:
    def inner(part: types.Type) -> str:
        text = in_vdm(part)
        return f"({text})" if ("|" in text or "*" in text) and text[0] != "[" else text

    match whole:
        case types.Integer(domain):
            return {0: "nat", 1: "nat1"}.get(domain.low, "int")
        case types.Text():
            return "token"
        case types.OneOf(values):
            return "bool" if values == tuple(Truth) else " | ".join(map(written, values)) or "nothing"
        case types.Union(options):
            texts = [text for each in options if (text := in_vdm(each)) not in ("nil", "undefined")]
            return f"[{' | '.join(texts)}]" if "nil" in map(in_vdm, options) else " | ".join(texts)
        case types.Product([types.OneOf((Mark.mk_,)), *items]) | types.Product(items):
            return " * ".join(map(inner, items))
        case types.Collection(_, element, None, length):
            return f"{'seq' if whole.is_sequence else 'set'}{'1' * length.low} of {inner(element)}"
        case types.Collection(_, key, value) if value is not None:
            return f"map {inner(key)} to {inner(value)}"
        case types.Refined(base, _, label):
            is_named = label.startswith("inv_")
            return label.removeprefix("inv_") if is_named else "in" * (label == "is_injective") + in_vdm(base)
        case types.Record(cls):
            return "char" if cls is Char else getattr(cls, "__vdm__", cls.__name__)
        case types.Opaque():
            return "real" if whole.is_rational else "function" if "Callable" in str(whole) else "?"
    return str(whole)
