"""The allow-list of library functions and methods. `symbolic.stdlib` fills it, and all else is refused."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.operations.lookahead import with_fixed_keys
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Symbolic, Value
from ruleproof.symbolic.values.functions import Bound, Model
from ruleproof.symbolic.values.streams import Stream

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
    """Register the model of a built-in class's method. It takes the evaluator, then `self` and the rest."""

    def register(run: F) -> F:
        (_properties if is_property else _methods).update({(cls, name): Model(run) for cls in kinds})
        return run

    return register


def written_as(function: object, python: Callable[..., Any]) -> None:
    """Model a built-in function by evaluating plain Python that does the same."""

    @models(function)
    def run(ev: Evaluator, /, *args: Value, **kwargs: Value) -> Value:
        result = ev.call(python, args, kwargs)
        return with_fixed_keys(ev, result, args) if isinstance(result, Stream) else result


def runs_concretely(*functions: Callable[..., Any]) -> None:
    """Model pure functions by running them in CPython, where their arguments have few values."""
    for function in functions:
        models(function)(_concrete_model(function))


def _concrete_model(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda ev, /, *args, **kwargs: run_concretely(ev, function, args, kwargs)


def model_of(function: Value) -> Model | None:
    if isinstance(function, Symbolic | Term) or type(function).__module__.startswith(SPEC_PREFIX):
        return None
    return None if type(function).__hash__ is None else _functions.get(function)


def built_in_attribute(ev: Evaluator, value: Value, cls: type, name: str) -> Value:
    if (cls, name) in _properties:
        return ev.call(_properties[cls, name], [value])
    if (cls, name) in _methods:
        return Bound(_methods[cls, name], (value,))
    if not hasattr(cls, name) and not cls.__dictoffset__:
        ev.flow.fail(AttributeError)
    member: Any = getattr(cls, name, None)
    if cls is Map and isinstance(member, FunctionType) and name[0] != "_":
        return Bound(member, (value,))
    if cls in _PURE_METHODS and type(member) is type(str.upper):
        return Bound(Model(_concrete_model(member)), (value,))
    raise Refusal(f"{cls.__name__}.{name} is not modelled; write what it does in plain Python")


def method_model(cls: type, name: str) -> Model | None:
    return _methods.get((cls, name))
