"""Coroutines. One that is awaited as soon as it is made, and that never waits, is a plain call."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import CoroutineType

from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import Refusal, Value, serials


@dataclass(eq=False)
class Coroutine(Kind):
    run: Thunk
    is_started: bool = False
    serial: int = field(default_factory=serials.__next__)
    cls = CoroutineType
    is_opaque = True


def awaited(ev: Evaluator, make: Thunk, *, is_optional: bool = False) -> Value:
    """Await what `make` gives. With `is_optional`, a value that is no coroutine stands for itself."""
    since = next(serials)

    def finish(value: Value) -> Value:
        if not isinstance(value, Coroutine):
            if is_optional:
                return value
            raise Refusal("`await` is modelled for a call of the project's own `async def`")
        # An older one may have been awaited on another path, or in an earlier round of a loop.
        if value.is_started or value.serial < since:
            raise Refusal("a coroutine is modelled where it is awaited at once, as in `await f(x)`")
        value.is_started = True
        with ev.flow.refusing(StopIteration, "StopIteration that leaves a coroutine is not modelled"):
            return value.run()

    result = make()
    return ev.flow.each(result, finish) if may_be_coroutine(result) else finish(result)


def may_be_coroutine(value: Value) -> bool:
    options = value.options if isinstance(value, Union) and not value.is_table else (value,)
    return any(type(each) is Coroutine for each in options)
