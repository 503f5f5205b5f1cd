"""Coroutines. One is a call whose body runs when it is awaited."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import CoroutineType

from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.paths import Path
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import Refusal, Value, serials


@dataclass(eq=False)
class Coroutine(Kind):
    run: Thunk
    uses: list[Path] = field(default_factory=list)
    """The paths on which it was awaited."""
    serial: int = field(default_factory=serials.__next__)
    cls = CoroutineType
    is_opaque = True

    def finish(self, ev: Evaluator) -> Value:
        now = ev.flow.path
        is_used = any(now.facts.truth(each.since(each.common(now))) is not False for each in self.uses)
        if is_used or self.serial < ev.assumptions.oldest_stream:
            raise Refusal("this coroutine may have been awaited before; await each call once")
        self.uses.append(now)
        with ev.flow.refusing(StopIteration, "StopIteration that leaves a coroutine is not modelled"):
            return self.run()


def awaited(ev: Evaluator, make: Thunk, *, is_optional: bool = False) -> Value:
    """Await what `make` gives. With `is_optional`, a value that is no coroutine stands for itself."""

    def finish(value: Value) -> Value:
        if not isinstance(value, Coroutine):
            if is_optional:
                return value
            raise Refusal("`await` is modelled for a call of the project's own `async def`")
        return value.finish(ev)

    result = make()
    return ev.flow.each(result, finish) if may_be_coroutine(result) else finish(result)


def may_be_coroutine(value: Value) -> bool:
    options = value.options if isinstance(value, Union) and not value.is_table else (value,)
    return any(type(each) is Coroutine for each in options)
