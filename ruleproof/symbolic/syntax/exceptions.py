"""`raise`, `assert` and `try`."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.logic import TRUE
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.state.enforcement import is_final
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import PathEnded, PathState, Thunk, joined
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import UNBOUND, Refusal, Value, class_of, is_concrete


def run_raise(ev: Evaluator, scope: Scope, node: ast.Raise) -> None:
    if ev.flow.handler is None:
        # Whatever building the exception does, this call fails.
        fail = partial(ev.flow.violate_if, TRUE, node)
        fail() if _is_known_to_be_final(scope, node.exc) else ev.flow.doubting(fail)
    if node.exc is None:
        if not scope.handling:
            raise Refusal("a bare `raise` is modelled only directly inside `except`")
        ev.flow.throw(scope.handling[-1])
    raised, cause = ev.value(scope, node.exc), None if node.cause is None else ev.value(scope, node.cause)
    exception = ev.flow.each(raised, partial(_instance, ev))
    ev.flow.each(cause, lambda each: each is None or _instance(ev, each))
    ev.flow.throw(exception)


def _is_known_to_be_final(scope: Scope, raised: ast.expr | None) -> bool:
    if raised is None:
        return bool(scope.handling) and is_final(class_of(scope.handling[-1]))
    return is_final(_named_by(scope, raised.func if isinstance(raised, ast.Call) else raised))


def _named_by(scope: Scope, node: ast.expr) -> object:
    """What a global name or a dotted path from one stands for, found without running anything, or None."""
    match node:
        case ast.Name(name) if scope.ref(name) is None and name not in scope.namespace.cells:
            return scope.namespace.globals.get(name, vars(builtins).get(name))
        case ast.Attribute(owner, name):
            return inspect.getattr_static(_named_by(scope, owner), name, None)
    return None


def _instance(ev: Evaluator, raised: Value) -> Value:
    if not issubclass(raised if isinstance(raised, type) else class_of(raised), BaseException):
        ev.flow.fail(TypeError)
    return ev.call(raised) if isinstance(raised, type) else raised


def run_assert(ev: Evaluator, scope: Scope, node: ast.Assert) -> None:
    fails = logic.negate(ev.condition(scope, node.test))
    if ev.flow.handler is None or node.msg is None:
        ev.flow.fail_if(fails, AssertionError)
    else:
        message = node.msg
        ev.flow.branch(fails, lambda: ev.flow.throw(ev.call(AssertionError, [ev.value(scope, message)])))


def _catching(ev: Evaluator, target: object, action: Thunk) -> PathState | None:
    """A broken contract is final here, but a plain run can catch it like any exception."""
    with ev.flow.catching(target):
        return ev.flow.doubting(partial(ev.flow.run_from, ev.flow.path, ev.heap.snapshot(), action))


def run_try(ev: Evaluator, scope: Scope, node: ast.Try) -> None:
    if node.finalbody:
        cleanup = partial(ev.execute, scope, node.finalbody)
        _with_cleanup(ev, scope, partial(_try_except, ev, scope, node), cleanup)
    else:
        _try_except(ev, scope, node)


@contextmanager
def _handling(scope: Scope, exception: Value) -> Iterator[None]:
    """A bare `raise` in here raises this exception again."""
    scope.handling.append(exception)
    try:
        yield
    finally:
        scope.handling.pop()


def _with_cleanup(ev: Evaluator, scope: Scope, action: Thunk, cleanup: Thunk) -> None:
    """Run `cleanup` on every way out of `action`."""
    entry, mark, raised = ev.flow.path, len(ev.flow.escapes), object()
    end = _catching(ev, raised, action)
    leaving = ev.flow.take_escapes(mark)

    def finish_and_leave(state: PathState) -> None:
        if state.target is raised:
            with _handling(scope, state.value):
                cleanup()
            ev.flow.throw(state.value)
        cleanup()
        ev.flow.leave(state.target, state.value)

    for state in leaving:
        ev.flow.run_from(state.path, state.store, partial(finish_and_leave, state))
    if end is None:
        raise PathEnded
    ev.flow.rejoin(entry, mark, [ev.flow.run_from(end.path, end.store, cleanup)])


def _try_except(ev: Evaluator, scope: Scope, node: ast.Try) -> None:
    entry, mark, raised = ev.flow.path, len(ev.flow.escapes), object()
    end = _catching(ev, raised, lambda: ev.execute(scope, node.body))
    caught = ev.flow.take_escapes(mark, raised)
    ends = [end and ev.flow.run_from(end.path, end.store, lambda: ev.execute(scope, node.orelse))]
    ev.flow.path = entry  # A refusal to merge them covers every path through the statement.
    if (merged := joined(caught)) is not None:
        path = entry.given(logic.any_of(each.path.since(entry) for each in caught))
        dispatch = partial(_handle, ev, scope, node.handlers)
        ends.insert(0, ev.flow.run_from(path, merged.store, lambda: ev.flow.each(merged.value, dispatch)))
    ev.flow.rejoin(entry, mark, ends)


def _handle(ev: Evaluator, scope: Scope, handlers: Sequence[ast.ExceptHandler], exception: Value) -> None:
    for handler in handlers:
        classes: Any = BaseException if handler.type is None else ev.value(scope, handler.type)
        listed = classes if isinstance(classes, tuple) else (classes,)
        if not all(
            is_concrete(each) and isinstance(each, type) and issubclass(each, BaseException)
            for each in listed
        ):
            raise Refusal("`except` needs exception classes that are known")
        if issubclass(class_of(exception), classes):
            if handler.name:
                variables.write(ev, scope, handler.name, exception)
            with _handling(scope, exception):
                run = partial(ev.execute, scope, handler.body)
                if handler.name:
                    _with_cleanup(ev, scope, run, partial(variables.write, ev, scope, handler.name, UNBOUND))
                else:
                    run()
            return
    ev.flow.throw(exception)
