"""The context managers of the library. One is a function that runs the body of a `with` statement."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ruleproof import logic
from ruleproof.symbolic.datamodel.kind import Kind
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import PathState, Thunk, joined
from ruleproof.symbolic.state.values import Value

Body = Callable[[Value], None]
"""Runs the statement's body, given the value for its `as`."""


@dataclass(eq=False)
class Manager(Kind):
    cls: type
    around: Callable[[Body], object]
    is_opaque = True


def exiting(ev: Evaluator, action: Thunk, on_exit: Thunk, on_error: Callable[[Value], Value] | None) -> None:
    """Run an action, and then `on_exit`, or `on_error` with what it has raised.

    If `on_error` returns, the exception is dropped. Without one, an exception passes as any jump does.
    """
    flow = ev.flow
    entry, mark, raised = flow.path, len(flow.escapes), object()
    with flow.catching(raised if on_error else flow.handler):
        end = flow.run_from(entry, ev.heap.snapshot(), partial(flow.doubting, action) if on_error else action)
    caught, jumps = flow.take_escapes(mark, raised), flow.take_escapes(mark)

    def exit_and_leave(jump: PathState) -> None:
        on_exit()
        flow.leave(jump.target, jump.value)

    for jump in jumps:
        flow.run_from(jump.path, jump.store, partial(exit_and_leave, jump))
    ends = [end and flow.run_from(end.path, end.store, on_exit)]
    flow.path = entry  # A refusal to merge them covers every path through the statement.
    if on_error and (merged := joined(caught)) is not None:
        path = entry.given(logic.any_of(each.path.since(entry) for each in caught))
        ends.insert(0, flow.run_from(path, merged.store, partial(flow.each, merged.value, on_error)))
    flow.rejoin(entry, mark, [each and each._replace(value=None) for each in ends])
