"""Formatting. Text with few possible values is computed; any other can only be passed on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruleproof.symbolic.cases import cases_of
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.natively import natively, tables_of
from ruleproof.symbolic.values import Refusal, Unknown, Value, is_number, kind_of, options_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_CONVERSIONS = {"r": repr, "s": str, "a": ascii}


def unknown_text() -> Unknown:
    return Unknown(str, "text that is built from the inputs")


def _format(value: object, conversion: str, layout: str) -> str:
    return format(_CONVERSIONS[conversion](value) if conversion in _CONVERSIONS else value, layout)


def formatted(ev: Evaluator, value: Value, conversion: str, layout: Value) -> Value:
    if tables_of(ev, [value, layout]) is not None:
        return natively(ev, _format, [value, conversion, layout])
    kinds = map(kind_of, options_of(value))
    if any(own_method(kind, name) for kind in kinds for name in ("__str__", "__repr__", "__format__")):
        raise Refusal("a class's own __str__ or __repr__ is not modelled; leave it out of the text")
    if layout != "":
        if not (is_number(value) and isinstance(layout, str) and layout[-1] in "0123456789dxb,"):
            raise Refusal("this format is not modelled; leave it out")
        natively(ev, _format, [0, conversion, layout])
    return unknown_text()


def joined_text(ev: Evaluator, parts: Sequence[Value]) -> Value:
    if all(cases_of(part) is not None for part in parts) and tables_of(ev, parts) is not None:
        return natively(ev, lambda *pieces: "".join(pieces), parts)
    return unknown_text()
