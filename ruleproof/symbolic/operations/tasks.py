"""What is modelled of `asyncio`. It is slow to import, so its functions are known by their names."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated

from ruleproof import logic
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.locking import as_a_task
from ruleproof.symbolic.operations.lookahead import all_or_nothing
from ruleproof.symbolic.operations.models import Declared
from ruleproof.symbolic.operations.parameters import only
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Value, as_value, is_concrete, serials
from ruleproof.symbolic.values.coroutines import Coroutine
from ruleproof.symbolic.values.sequences import Seq

UNDISTURBED = "no other task changes the inputs while the call waits"
"""It is a limit of any claim that has an input which can change."""
_LONGEST_DELAY = 10**300


def _sleep(ev: Evaluator, delay: Annotated[Value, only(int, float)], result: Value = None) -> Value:
    def wait() -> Value:
        is_vast = logic.negate(ev.truth(compare(ev, ast.Lt, delay, _LONGEST_DELAY)))
        ev.flow.refuse_if(is_vast, "delays that a float can hold", is_limit=True)
        ev.assumptions.assume(UNDISTURBED)
        return result

    return Coroutine(wait)


def _gather(ev: Evaluator, *coroutines: Value) -> Value:
    """The tasks may change nothing that another could see, so it makes no difference how they take turns."""

    def finish(coroutine: Value) -> Value:
        if not isinstance(coroutine, Coroutine):
            raise Refusal("gather is modelled for calls of the project's own `async def`")
        with ev.heap.freezing(next(serials), "a task of `gather` changes what another may see"):
            return coroutine.finish(ev)

    def run() -> Value:
        ev.assumptions.assume(UNDISTURBED)
        with all_or_nothing(ev, "a `gather`"), as_a_task(ev):
            return ev.heap.new(Seq.fixed(list, [ev.flow.each(each, finish) for each in coroutines]))

    return Coroutine(run)


def _lock(ev: Evaluator) -> Value:
    return as_value(sys.modules["asyncio"].Lock())


def _model(table: dict[str, Declared], function: Value) -> Declared | None:
    if (asyncio := sys.modules.get("asyncio")) is None or not is_concrete(function):
        return None
    return next((model for name, model in table.items() if function is vars(asyncio).get(name)), None)


task_model: Callable[[Value], Declared | None] = partial(
    _model, {"sleep": Declared(_sleep), "Lock": Declared(_lock)}
)
awaited_model: Callable[[Value], Declared | None] = partial(_model, {"gather": Declared(_gather)})
"""These start their tasks when they are called, so they are modelled only directly after `await`."""
