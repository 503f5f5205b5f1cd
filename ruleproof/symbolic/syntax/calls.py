"""Calls: finds out what is being called, and refuses what is not on the allow-list."""

from __future__ import annotations

import typing
from collections.abc import Mapping, Sequence
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from ruleproof.caching import CachedFunction
from ruleproof.declarations.contracts import is_invariant_wrapper
from ruleproof.declarations.deferred import DeferredBound
from ruleproof.declarations.functions import INITIALIZERS, checking_layer, declaration_of, is_async
from ruleproof.declarations.schemas.model import LIBRARIES, package_of
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.typed_dicts import is_typed_dict
from ruleproof.project.constancy.objects import is_bound
from ruleproof.runtime.instrumentation import is_invariant_watcher
from ruleproof.symbolic.operations import opaque
from ruleproof.symbolic.operations.construction import allocate_instance, construct
from ruleproof.symbolic.operations.definitions import meets
from ruleproof.symbolic.operations.invariants import checked_call, keeping_invariants
from ruleproof.symbolic.operations.memoization import call_cached
from ruleproof.symbolic.operations.models import model_of
from ruleproof.symbolic.operations.recursion import Measured
from ruleproof.symbolic.operations.schemas.copying import COPIERS
from ruleproof.symbolic.operations.tasks import task_model
from ruleproof.symbolic.operations.unbounded import modular
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.constants import require_bound
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of, is_concrete
from ruleproof.symbolic.syntax import closures
from ruleproof.symbolic.syntax.hosting import make_manager, makes_a_manager
from ruleproof.symbolic.values.coroutines import Coroutine, awaited
from ruleproof.symbolic.values.functions import Function

_INTERPRETED = (
    "ruleproof.language.",
    "ruleproof.declarations.schemas.of_attrs",
    "ruleproof.declarations.types.bounds",
    "ruleproof.symbolic.operations.schemas.validation",
    "ruleproof.declarations.types.vdm_values",
    "ruleproof.declarations.types.wrappers",
    "ruleproof.project.claims.standings",
    "ruleproof.vdmsl",
    "ruleproof.symbolic.obligations.candidates",
    "ruleproof.symbolic.stdlib.prelude",
    "ruleproof.teach.marking",
)
"""The toolkit's own modules whose source is evaluated as a spec's is."""


def call(
    ev: Evaluator, function: Value, args: Sequence[Value] = (), kwargs: Mapping[str, Value] = {}
) -> Value:
    if isinstance(function, Union):
        return ev.flow.each(function, lambda option: call(ev, option, args, kwargs))
    if (made := function if isinstance(function, Function) else model_of(function)) is not None:
        return made.call(ev, args, kwargs)
    if isinstance(function, FunctionType):
        if is_async(function):
            waiting = task_model(function)
            return waiting.call(ev, args, kwargs) if waiting else _coroutine(ev, function, args, kwargs)
        return ev.limiter.call(function, lambda: _call_function(ev, function, args, kwargs))
    if isinstance(function, type):
        made = model_of(dict) if is_typed_dict(function) else task_model(function)
        return made.call(ev, args, kwargs) if made else construct(ev, function, args, kwargs)
    if isinstance(function, DeferredBound):
        return meets(ev, function, *args)
    if is_concrete(function) and is_bound(function):
        require_bound(function)
    if (method := own_method(class_of(function), "__call__")) is not None:
        return call(ev, method, (function, *args), kwargs)
    if not callable(function):
        ev.flow.fail(TypeError)
    return _call_wrapped(ev, function, args, kwargs)


def _coroutine(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """The arguments are bound at once, and all the rest waits for the `await`."""
    ev.contracts.bind(declaration_of(function), args, kwargs)
    return Coroutine(lambda: ev.limiter.call(function, lambda: _call_function(ev, function, args, kwargs)))


def _call_wrapped(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Call an object that only stands for another call, such as a bound method."""
    if isinstance(function, MethodType):
        return call(ev, function.__func__, (as_value(function.__self__), *args), kwargs)
    if type(function) is partial:
        return call(ev, function.func, (*function.args, *args), {**function.keywords, **kwargs})
    if isinstance(function, CachedFunction):
        return call_cached(ev, function, args, kwargs)
    if isinstance(function, typing.NewType) and len(args) == 1 and not kwargs:
        return args[0]
    if isinstance(origin := typing.get_origin(function), type) and origin is not typing.Annotated:  # type: ignore[comparison-overlap]
        return call(ev, origin, args, kwargs)
    if isinstance(function, MethodDescriptorType) and classes_of(args[:1]) == {function.__objclass__}:
        return call(ev, ev.attribute(args[0], function.__name__), args[1:], kwargs)
    owner = getattr(function, "__self__", None)
    for base in (object, int, str, tuple):
        if function is base.__new__:
            return allocate_instance(ev, base, args, kwargs)
    if isinstance(function, BuiltinMethodType) and not isinstance(owner, ModuleType | type | None):
        return call(ev, ev.attribute(owner, function.__name__), args, kwargs)
    raise _not_modelled(function)


def _not_modelled(function: Any) -> Refusal:
    module = getattr(function, "__module__", None) or "builtins"
    name = getattr(function, "__qualname__", type(function).__name__)
    name = name.partition("._make_unbound_method")[0]  # The function that a `partialmethod` stands for.
    where = "" if module == "builtins" else f"{module.lstrip('_')}."
    return Refusal(
        f"{where}{name} is not modelled; write what it does in plain Python, or pass its result in"
    )


def _call_function(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if is_invariant_watcher(function) or is_invariant_wrapper(function):
        inner, is_new = function.__wrapped__, function.__name__ in INITIALIZERS
        return keeping_invariants(ev, args[0], lambda: completed(ev, inner, args, kwargs), is_new=is_new)
    declaration, measured = checking_layer(function), None
    if declaration and (function.__defaults__ or function.__kwdefaults__):  # They have gone to its watcher.
        raise Refusal(f"the defaults of {declaration.name} are replaced after its definition")
    if declaration and declaration.measure is not None and not ev.contracts.is_suspended(declaration):
        measured = Measured(ev, declaration, kwargs)

    def run(given: Sequence[Value]) -> Value:
        if declaration is None:
            return _interpret(ev, function, given, kwargs)
        return measured.run(given) if measured else checked_call(ev, declaration, given, kwargs)

    if ev.opacity is not None:
        if measured:
            raise Refusal("lemmas do not cover a function with a measure")
        return opaque.watched(ev, ev.opacity, function, declaration, args, kwargs, run)

    def summarized() -> Value:
        if ev.outliner is not None and not kwargs:
            return ev.summaries.call(function, args, kwargs, partial(ev.outliner.call, function, args, run))
        return ev.summaries.call(function, args, kwargs, partial(run, args))

    inline = partial(measured.call, args, summarized) if measured else summarized
    if declaration and ev.limiter.limits.is_any_size:
        return modular.call(ev, declaration, args, kwargs, inline)
    return inline()


def run_body(ev: Evaluator, body: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Run what lies under a function's contracts, which may be another decorator."""
    if isinstance(body, FunctionType) and checking_layer(body) is None and not is_invariant_wrapper(body):
        return _interpret(ev, body, args, kwargs)
    return completed(ev, body, args, kwargs)


def completed(ev: Evaluator, function: Value, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """A wrapper around an `async def` is one too, and awaits it."""
    run = partial(call, ev, function, args, kwargs)
    return awaited(ev, run) if is_async(function) else run()


def _interpret(ev: Evaluator, function: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if makes_a_manager(function):
        return make_manager(ev, function, args, kwargs)
    module = function.__globals__.get("__name__", "")
    if package_of(function) in LIBRARIES:
        if (model := COPIERS.get((package_of(function), function.__code__.co_qualname))) is None:
            raise _not_modelled(function)
        return model(ev, args, kwargs)
    is_installed = "site-packages" in function.__code__.co_filename and not module.startswith(SPEC_PREFIX)
    if (is_library(module) or is_installed) and not module.startswith(_INTERPRETED):
        raise _not_modelled(function)
    return closures.run(ev, closures.closure_of(function), args, kwargs)
