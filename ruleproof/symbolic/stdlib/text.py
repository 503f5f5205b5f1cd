"""`str`, `repr`, `format`, `join` and `print`."""

from __future__ import annotations

from ruleproof.symbolic.operations.models import method, models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.values.text import Token, formatted


@models(str)
def _str(ev: Evaluator, value: Value = "", /) -> Value:
    return value if isinstance(value, Token) else formatted(ev, value, "s", "")


@models(print)
def _print(ev: Evaluator, *values: Value, sep: str = " ", end: str = "\n", flush: Value = False) -> None:
    for value in values:
        formatted(ev, value, "s", "")


models(repr)(lambda ev, value, /: formatted(ev, value, "r", ""))
models(format)(lambda ev, value, layout="", /: formatted(ev, value, "", layout))
method("join", str)(lambda ev, separator, items, /: ev.call(prelude.join, [separator, items]))
