"""`with` and `async with`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial
from types import TracebackType
from typing import NoReturn

from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.locks import THREAD_LOCKS, is_task_lock
from ruleproof.logic import negate
from ruleproof.symbolic.datamodel.kind import Unknown
from ruleproof.symbolic.operations.locking import hold
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Refusal, Value, class_of
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.values.coroutines import awaited
from ruleproof.symbolic.values.managers import Body, Manager, exiting

_TRACEBACK = Unknown(TracebackType, "a traceback")


def run_with(ev: Evaluator, scope: Scope, node: ast.With | ast.AsyncWith) -> None:
    def from_item(items: Sequence[ast.withitem]) -> None:
        if not items:
            return ev.execute(scope, node.body)

        def body(value: Value) -> None:
            if (target := items[0].optional_vars) is not None:
                assign(ev, scope, target, value)
            from_item(items[1:])
            ev.locate(scope, node)

        enter = partial(_enter, ev, body, isinstance(node, ast.AsyncWith))
        ev.flow.each(ev.value(scope, items[0].context_expr), enter)
        return None

    emit = scope.emit
    scope.emit = emit if emit is None or scope.is_hosting else _refuse_yield
    try:
        from_item(node.items)
    finally:
        scope.emit = emit


def _refuse_yield(_: Value) -> NoReturn:
    """If the generator is dropped there, the statement ends only when that is collected."""
    raise Refusal("`yield` inside `with` is not modelled; move it out")


def _enter(ev: Evaluator, body: Body, is_async: bool, manager: Value) -> None:
    cls = class_of(manager)
    names = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
    is_usable = all(hasattr(cls, name) for name in names)
    if isinstance(manager, Manager) and is_usable:
        manager.around(body)
    elif (cls in THREAD_LOCKS.values() or is_task_lock(cls)) and is_usable:
        hold(ev, manager, partial(body, None if is_async else True))
    elif is_record(cls) and all(methods := [own_method(cls, name) for name in names]):

        def call(method: Value, *args: Value) -> Value:
            run = partial(ev.call, method, [manager, *args])
            return awaited(ev, run) if is_async else run()

        def on_error(error: Value) -> None:
            is_dropped = ev.truth(call(methods[1], class_of(error), error, _TRACEBACK))
            ev.flow.branch(negate(is_dropped), partial(ev.flow.throw, error))

        value = call(methods[0])
        exiting(ev, partial(body, value), partial(call, methods[1], None, None, None), on_error)
    else:
        raise Refusal(f"`{'async ' * is_async}with` is not modelled for a {cls.__name__}")
