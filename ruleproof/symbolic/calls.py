"""Calls: finds out what is being called, and refuses what is not on the list."""

from __future__ import annotations

import contextlib
import functools
import inspect
import typing
from collections.abc import Mapping, Sequence
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

from ruleproof.declarations.contracts import is_invariant_wrapper
from ruleproof.declarations.functions import Declaration, checking_layer
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.annotations import is_library
from ruleproof.language.caching import CachedFunction
from ruleproof.logic import TRUE
from ruleproof.runtime.instrumentation import is_invariant_watcher
from ruleproof.symbolic import closures, contracts, records
from ruleproof.symbolic.assuming import implicit_result
from ruleproof.symbolic.classes import has_plain_equality, own_method
from ruleproof.symbolic.closures import Closure
from ruleproof.symbolic.fingerprints import CHANGEABLE, combined
from ruleproof.symbolic.library.registry import model_of
from ruleproof.symbolic.outlining import outlined
from ruleproof.symbolic.recursion import Measured
from ruleproof.symbolic.summaries import summarized
from ruleproof.symbolic.values import Bound, Model, Refusal, Union, Value, is_concrete, kind_of, kinds_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

DEEPEST_CALLS = 300
_INTERPRETED = (
    "ruleproof.language.",
    "ruleproof.declarations.types.annotations",
    "ruleproof.declarations.types.vdm_values",
    "ruleproof.project.claims.standings",
    "ruleproof.vdmsl",
    "ruleproof.symbolic.library.prelude",
    "ruleproof.teach.marking",
)


def call(ev: Evaluator, function: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if isinstance(function, Union):
        return ev.each(function, lambda option: call(ev, option, args, kwargs))
    if isinstance(function, Bound):
        return call(ev, function.function, (*function.args, *args), {**function.kwargs, **kwargs})
    if isinstance(function, Closure):
        return _counted(ev, function.node, lambda: closures.run(ev, function, args, kwargs))
    if (model := function if isinstance(function, Model) else model_of(function)) is not None:
        return _run_model(ev, model, args, kwargs)
    if isinstance(function, FunctionType):
        return _counted(ev, function, lambda: _call_function(ev, function, args, kwargs))
    if isinstance(function, type):
        return records.construct(ev, function, args, kwargs)
    if (method := own_method(kind_of(function), "__call__")) is not None:
        return call(ev, method, (function, *args), kwargs)
    if not callable(function):
        ev.fail(TypeError)
    return _call_wrapped(ev, function, args, kwargs)


def _run_model(ev: Evaluator, model: Model, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    try:
        return model.run(ev, *args, **kwargs)
    except TypeError as error:
        if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
            raise
        raise Refusal("these arguments are not modelled for this built-in function") from None


def _call_wrapped(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Callables that only stand for another call."""
    if isinstance(function, MethodType):
        return call(ev, function.__func__, (function.__self__, *args), kwargs)
    if type(function) is functools.partial:
        return call(ev, function.func, (*function.args, *args), {**function.keywords, **kwargs})
    if isinstance(function, CachedFunction):
        return call_cached(ev, function.__wrapped__, *args, **kwargs)
    if isinstance(function, typing.NewType) and len(args) == 1 and not kwargs:
        return args[0]
    if isinstance(origin := typing.get_origin(function), type) and origin is not typing.Annotated:  # type: ignore[comparison-overlap]
        return call(ev, origin, args, kwargs)
    if isinstance(function, MethodDescriptorType) and args and kind_of_first(args) is function.__objclass__:
        return call(ev, ev.attribute(args[0], function.__name__), args[1:], kwargs)
    owner = getattr(function, "__self__", None)
    if isinstance(function, BuiltinMethodType) and not isinstance(owner, ModuleType | type | None):
        return call(ev, ev.attribute(owner, function.__name__), args, kwargs)
    raise not_modelled(function)


def kind_of_first(args: Sequence[Value]) -> type | None:
    return None if isinstance(args[0], Union) else kind_of(args[0])


def call_cached(ev: Evaluator, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    """A cache changes nothing, unless what goes into it can change."""
    result = call(ev, function, args, kwargs)
    values = (result, *args, *kwargs.values())
    is_shared = any(is_concrete(each) and type(each).__hash__ is None for each in values)
    is_plain = all(map(has_plain_equality, kinds_of(values[1:])))
    if is_shared or not is_plain or combined(None, values) == CHANGEABLE:
        raise Refusal("a cached function is modelled for immutable values whose == looks at all fields")
    return result


def not_modelled(function: Any) -> Refusal:
    module = getattr(function, "__module__", None) or "builtins"
    name = getattr(function, "__qualname__", type(function).__name__)
    where = "" if module == "builtins" else f"{module.lstrip('_')}."
    return Refusal(
        f"{where}{name} is not modelled; write what it does in plain Python, or pass its result in"
    )


def _counted(ev: Evaluator, identity: object, action: typing.Callable[[], Value]) -> Value:
    """Cut off a recursion whose depth the inputs decide."""
    ev.budget.spend()
    is_uncertain = ev.path.depth > 0
    if ev.depth >= DEEPEST_CALLS:
        raise Refusal(f"calls nest more than {DEEPEST_CALLS} deep here, and may never end")
    if is_uncertain and ev.uncertain_depth[identity] >= ev.unrolling:
        ev.refuse_if(TRUE, f"{ev.unrolling} recursive calls", is_limit=True)
    ev.depth += 1
    ev.uncertain_depth[identity] += is_uncertain
    try:
        return action()
    finally:
        ev.depth -= 1
        ev.uncertain_depth[identity] -= is_uncertain


def _call_function(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if is_invariant_watcher(function) or is_invariant_wrapper(function):
        inner = function.__wrapped__
        is_new = function.__name__ == "__init__"
        return contracts.guarded(ev, args[0], lambda: call(ev, inner, args, kwargs), is_new=is_new)
    declaration = checking_layer(function)

    measured = None
    if declaration is not None and declaration.measure is not None:
        ev.touched.add(declaration)
        measured = None if declaration in ev.suspended else Measured(ev, declaration, kwargs)

    def run(given: Sequence[Value]) -> Value:
        if declaration is None:
            return _interpret(ev, function, given, kwargs)
        body = functools.partial(_faulty_or_right, ev, declaration, given, kwargs)
        with measured.running(given) if measured else contextlib.nullcontext():
            return contracts.checked_call(ev, declaration, given, kwargs, body)

    def remembered() -> Value:
        if ev.outlines is not None and not kwargs:
            return summarized(ev, function, args, kwargs, lambda: outlined(ev, function, args, run))
        return summarized(ev, function, args, kwargs, lambda: run(args))

    return measured.call(args, remembered) if measured else remembered()


def _faulty_or_right(
    ev: Evaluator,
    declaration: Declaration,
    args: Sequence[Value],
    kwargs: Mapping[str, Value],
    known: Mapping[str, Value],
) -> Value:
    fault = declaration.fault
    if fault is not None:
        ev.touched.add(fault)
    if fault is not None and fault not in ev.suspended:
        with contextlib.nullcontext() if declaration.is_recursive else contracts.suspending(ev, fault):
            return call(ev, fault, args, kwargs)
    if declaration.is_implicit:
        return implicit_result(ev, declaration, known)
    body = declaration.body
    if isinstance(body, FunctionType) and checking_layer(body) is None and not is_invariant_wrapper(body):
        return _interpret(ev, body, args, kwargs)
    return call(ev, body, args, kwargs)


def _interpret(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    module = function.__globals__.get("__name__", "")
    is_installed = "site-packages" in function.__code__.co_filename and not module.startswith(SPEC_PREFIX)
    if (is_library(module) or is_installed) and not module.startswith(_INTERPRETED):
        raise not_modelled(function)
    if inspect.iscoroutinefunction(function):
        raise Refusal("`async def` is not modelled")
    return closures.run(ev, closures.closure_of(function), args, kwargs)
