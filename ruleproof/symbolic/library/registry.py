"""The allow-list: which functions and methods have a model."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar

from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.iteration import Stream
from ruleproof.symbolic.laziness import with_fixed_keys
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.values import Bound, Model, Refusal, Symbolic, Value

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

F = TypeVar("F", bound=Callable[..., Any])

_functions: dict[object, Model] = {}
_methods: dict[tuple[type, str], Model] = {}
_properties: dict[tuple[type, str], Model] = {}
_PURE_METHODS = (str, int, bool, float)


def models(*functions: object) -> Callable[[F], F]:
    """Register the model of built-in functions. It takes the evaluator, then their arguments."""

    def register(run: F) -> F:
        _functions.update(dict.fromkeys(functions, Model(run)))
        return run

    return register


def method(name: str, *kinds: type, is_property: bool = False) -> Callable[[F], F]:
    def register(run: F) -> F:
        (_properties if is_property else _methods).update({(kind, name): Model(run) for kind in kinds})
        return run

    return register


def written_as(function: object, python: Callable[..., Any]) -> None:
    """Model a built-in function by evaluating plain Python that does the same."""

    @models(function)
    def run(ev: Evaluator, /, *args: Value, **kwargs: Value) -> Value:
        result = ev.call(python, args, kwargs)
        return with_fixed_keys(ev, result, args) if isinstance(result, Stream) else result


def runs_natively(*functions: Callable[..., Any]) -> None:
    for function in functions:
        models(function)(_native(function))


def _native(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda ev, /, *args, **kwargs: natively(ev, function, args, kwargs)


def model_of(function: Value) -> Model | None:
    if isinstance(function, Symbolic | Term) or type(function).__module__.startswith(SPEC_PREFIX):
        return None
    return None if type(function).__hash__ is None else _functions.get(function)


def built_in_attribute(ev: Evaluator, value: Value, kind: type, name: str) -> Value:
    if (kind, name) in _properties:
        return ev.call(_properties[kind, name], [value])
    if (kind, name) in _methods:
        return Bound(_methods[kind, name], (value,))
    if not hasattr(kind, name) and not kind.__dictoffset__:
        ev.fail(AttributeError)
    member = getattr(kind, name, None)
    if kind is Map and isinstance(member, FunctionType) and name[0] != "_":
        return Bound(member, (value,))
    if kind in _PURE_METHODS and type(member) is type(str.upper):
        return Bound(Model(_native(member)), (value,))
    raise Refusal(f"{kind.__name__}.{name} is not modelled; write what it does in plain Python")
