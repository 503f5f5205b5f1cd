"""`str`, `repr`, `format`, `print`, and the methods of strings."""

from __future__ import annotations

from ruleproof.symbolic.operations.formatting import formatted
from ruleproof.symbolic.operations.models import method, models, pure_methods
from ruleproof.symbolic.operations.parameters import Flag, Modest, OptionalText, only
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, Value, Wrapped, nominal_class_of
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.values.text import Token


@models(str)
def _str(ev: Evaluator, value: Value = "", /, encoding: Value = ABSENT) -> Value:
    if isinstance(value, Wrapped) and not any(
        own_method(nominal_class_of(value), e) for e in ("__str__", "__repr__")
    ):
        value = value.content
    if encoding is not ABSENT:
        return ev.call(ev.attribute(only(bytes)(ev, value), "decode"), [encoding])
    return value if isinstance(value, Token) else formatted(ev, value, "s", "")


@models(print)
def _print(
    ev: Evaluator, *values: Value, sep: OptionalText = None, end: OptionalText = None, flush: Flag = False
) -> None:
    for value in values:
        formatted(ev, value, "s", "")


@models(repr)
def _repr(ev: Evaluator, value: Value, /) -> Value:
    return formatted(ev, value, "r", "")


@models(format)
def _format(ev: Evaluator, value: Value, layout: Value = "", /) -> Value:
    return formatted(ev, value, "", layout)


@method("join", str)
def _join(ev: Evaluator, separator: Value, items: Value, /) -> Value:
    return ev.call(prelude.join, [separator, items])


pure_methods(str, covers=Modest)
