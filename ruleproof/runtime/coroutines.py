"""The rules of contracts around `async def`, whose checks run when the call is awaited."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from ruleproof.declarations.functions import Declaration
from ruleproof.runtime import rules
from ruleproof.runtime.monitor import MONITOR, is_unexcused

_sizes: ContextVar[Mapping[Declaration, Any] | None] = ContextVar("sizes", default=None)
"""The measure of each function's innermost running call. Tasks take turns, so each has its own."""


async def checked_call(declaration: Declaration, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """As `rules.checked_call`."""
    if rules.is_outermost_method(MONITOR, declaration, args):
        return await keeping_invariants(args[0], partial(_method_call, declaration, args, kwargs))
    known, is_checked = rules.check_entry(MONITOR, declaration, args, kwargs)
    sizes = outer = _sizes.get() or {}
    if is_checked and MONITOR.checks_types and declaration.measure is not None:
        sizes = {**outer, declaration: rules.measure_of(MONITOR, declaration, declaration.bind(args, kwargs))}
        if declaration in outer:
            rules.require_descent(MONITOR, declaration, outer[declaration], sizes[declaration])
    expected = rules.Expectation(MONITOR, declaration, declaration.raising if is_checked else (), known)
    _sizes.set(sizes)
    try:
        result = await rules.run(MONITOR, declaration, args, kwargs, known)
    except BaseException as error:
        if not is_unexcused(error):
            expected.excuses(error)
        raise
    finally:
        _sizes.set(outer)
    expected.check_return()
    return rules.check_exit(MONITOR, declaration, args, known, result, is_checked)


async def _method_call(declaration: Declaration, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    try:
        return await checked_call(declaration, args, kwargs)
    except BaseException as error:
        if is_unexcused(error):
            raise
        rules.valid_after_raising(MONITOR, declaration, args[0], error)


async def keeping_invariants(instance: object, action: Callable[[], Awaitable[Any]]) -> Any:
    """As `rules.keeping_invariants`. The object stays busy while its method waits, as in icontract."""
    if id(instance) in MONITOR.busy:
        return await action()
    rules.check_record(MONITOR, instance)
    MONITOR.busy.add(id(instance))
    try:
        result = await action()
    finally:
        MONITOR.busy.discard(id(instance))
    rules.check_record(MONITOR, instance)
    return result
