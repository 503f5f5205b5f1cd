"""`raise`, `assert` and `try`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.logic import TRUE
from ruleproof.symbolic import scopes
from ruleproof.symbolic.flow import Arrival, Dead, joined
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.values import UNBOUND, Refusal, Value, is_concrete, kind_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def run_raise(ev: Evaluator, scope: Scope, node: ast.Raise) -> None:
    if ev.handler is None:
        # Whatever building the exception does, this call fails.
        ev.violate_if(TRUE)
    if node.exc is None:
        if not scope.handling:
            raise Refusal("a bare `raise` is modelled only directly inside `except`")
        ev.throw(scope.handling[-1])
    exception = ev.each(ev.value(scope, node.exc), partial(_instance, ev))
    if node.cause is not None:
        ev.each(ev.value(scope, node.cause), lambda cause: cause is None or _instance(ev, cause))
    ev.throw(exception)


def _instance(ev: Evaluator, raised: Value) -> Value:
    if not issubclass(raised if isinstance(raised, type) else kind_of(raised), BaseException):
        ev.fail(TypeError)
    return ev.call(raised) if isinstance(raised, type) else raised


def run_assert(ev: Evaluator, scope: Scope, node: ast.Assert) -> None:
    fails = logic.negate(ev.condition(scope, node.test))
    if ev.handler is None or node.msg is None:
        ev.fail_if(fails, AssertionError)
    else:
        message = node.msg
        ev.branch(fails, lambda: ev.throw(ev.call(AssertionError, [ev.value(scope, message)])))


def _catching(ev: Evaluator, target: object, action: Callable[[], object]) -> Arrival | None:
    outer, ev.handler = ev.handler, target
    try:
        return ev.arm(ev.path, ev.store, action)
    finally:
        ev.handler = outer


def run_try(ev: Evaluator, scope: Scope, node: ast.Try) -> None:
    if node.finalbody:
        _with_cleanup(ev, partial(_try_except, ev, scope, node), partial(ev.execute, scope, node.finalbody))
    else:
        _try_except(ev, scope, node)


def _with_cleanup(ev: Evaluator, action: Callable[[], object], cleanup: Callable[[], object]) -> None:
    """Run `cleanup` on every way out of `action`."""
    entry, mark, raised = ev.path, len(ev.escapes), object()
    end = _catching(ev, raised, action)
    leaving, ev.escapes[mark:] = ev.escapes[mark:], []

    def finish_and_leave(arrival: Arrival) -> None:
        cleanup()
        if arrival.target is raised:
            ev.throw(arrival.value)
        ev.leave(arrival.target, arrival.value)

    for arrival in leaving:
        ev.arm(arrival.path, arrival.store, partial(finish_and_leave, arrival))
    if end is None:
        raise Dead
    ev.rejoin(entry, mark, [ev.arm(end.path, end.store, cleanup)])


def _try_except(ev: Evaluator, scope: Scope, node: ast.Try) -> None:
    entry, mark, raised = ev.path, len(ev.escapes), object()
    end = _catching(ev, raised, lambda: ev.execute(scope, node.body))
    caught = ev.arrivals(raised, mark)
    ends = [end and ev.arm(end.path, end.store, lambda: ev.execute(scope, node.orelse))]
    if (merged := joined(caught)) is not None:
        path = entry.given(logic.any_of(each.path.since(entry) for each in caught))
        dispatch = partial(_handle, ev, scope, node.handlers)
        ends.insert(0, ev.arm(path, merged.store, lambda: ev.each(merged.value, dispatch)))
    ev.rejoin(entry, mark, ends)


def _handle(ev: Evaluator, scope: Scope, handlers: Sequence[ast.ExceptHandler], exception: Value) -> None:
    for handler in handlers:
        classes = BaseException if handler.type is None else ev.value(scope, handler.type)
        listed = classes if isinstance(classes, tuple) else (classes,)
        if not all(
            is_concrete(each) and isinstance(each, type) and issubclass(each, BaseException)
            for each in listed
        ):
            raise Refusal("`except` needs exception classes that are known")
        if issubclass(kind_of(exception), classes):
            if handler.name:
                scopes.write(ev, scope, handler.name, exception)
            scope.handling.append(exception)
            try:
                run = partial(ev.execute, scope, handler.body)
                if handler.name:
                    _with_cleanup(ev, run, partial(scopes.write, ev, scope, handler.name, UNBOUND))
                else:
                    run()
            finally:
                scope.handling.pop()
            return
    ev.throw(exception)
