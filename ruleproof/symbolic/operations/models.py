"""The allow-list of library functions and methods. `symbolic.stdlib` fills it, and all else is refused.

A model's signature declares the calls that it covers, in the types of `parameters`. The tests compare every
entry of these tables with CPython.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import FunctionType, MethodDescriptorType
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

from ruleproof.caching import cache
from ruleproof.declarations.binding import bound_to
from ruleproof.declarations.sources import SPEC_PREFIX
from ruleproof.language.maps import Map
from ruleproof.logic import Term
from ruleproof.symbolic.datamodel.concretize import run_concretely
from ruleproof.symbolic.operations.lookahead import with_fixed_keys
from ruleproof.symbolic.operations.parameters import Converter
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Refusal, Symbolic, Value
from ruleproof.symbolic.values.functions import Bound, Function
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.unbounded.abstract import opened

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class Declared(Function):
    """A model that gets only the calls which its signature covers, with their arguments converted."""

    run: Callable[..., Value]
    declaration: Callable[..., Any] | None = None
    """The function whose parameters are the declaration, if those of `run` after the evaluator are not."""
    at_any_size: Callable[..., Value] | None = None
    """The overload that a proof for any size asks first, from `stdlib.unbounded.overloads`."""
    protocols: dict[int, tuple[type, ...]] = field(default_factory=dict)
    """The abstract collections that it takes at each position, where -1 is an argument that stands alone."""

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.declaration or partial(self.run, None), eval_str=True)

    def call(self, ev: Evaluator, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        if self.protocols and ev.limiter.limits.is_any_size:
            taken = {0: self.protocols[-1]} if len(args) == 1 and -1 in self.protocols else self.protocols
            args = [opened(ev, each, taken[at]) if at in taken else each for at, each in enumerate(args)]
        if converters := _converters(self, len(args), tuple(kwargs)):
            given: dict[Any, Value] = {**dict(enumerate(args)), **kwargs}
            for place, convert in converters:
                given[place] = convert(ev, given[place])
            args, kwargs = [given[at] for at in range(len(args))], {name: given[name] for name in kwargs}
        if self.at_any_size is not None and ev.limiter.limits.is_any_size:
            return self.at_any_size(ev, partial(self.run, ev), *args, **kwargs)
        return self.run(ev, *args, **kwargs)


@cache
def _converters(model: Declared, count: int, names: tuple[str, ...]) -> list[tuple[int | str, Converter]]:
    """The position or the name of each argument that has a converter, in the order of the parameters."""
    try:
        bound = bound_to(model.signature, range(count), {name: name for name in names})
    except TypeError:
        raise Refusal("these arguments are not modelled for this built-in function") from None
    return [
        (place, convert)
        for name, places in bound.arguments.items()
        if (convert := converter_of(model.signature.parameters[name]))
        for place in (places if isinstance(places, tuple | dict) else [places])
    ]


def converter_of(parameter: inspect.Parameter) -> Converter | None:
    """None if the parameter covers every value."""
    if get_origin(parameter.annotation) is Annotated:
        return cast(Converter, get_args(parameter.annotation)[1])
    if parameter.annotation not in (Value, Any):
        raise TypeError(f"the model's parameter {parameter.name} must declare what it covers")
    return None


FUNCTIONS: dict[object, Declared] = {}
METHODS: dict[tuple[type, str], Declared] = {}
PROPERTIES: dict[tuple[type, str], Declared] = {}


def models(*functions: object) -> Callable[[F], F]:
    """Register the model of built-in functions. It takes the evaluator, then their arguments."""

    def register(run: F) -> F:
        FUNCTIONS.update(dict.fromkeys(functions, Declared(run)))
        return run

    return register


def method(name: str, *kinds: type, is_property: bool = False) -> Callable[[F], F]:
    """Register the model of a built-in class's method. It takes the evaluator, then `self` and the rest."""

    def register(run: F) -> F:
        (PROPERTIES if is_property else METHODS).update({(cls, name): Declared(run) for cls in kinds})
        return run

    return register


def written_as(function: object, python: Callable[..., Any]) -> None:
    """Model a built-in function by evaluating plain Python that does the same."""

    def run(ev: Evaluator, /, *args: Value, **kwargs: Value) -> Value:
        result = ev.call(python, args, kwargs)
        sources = (*args, *kwargs.values())
        return with_fixed_keys(ev, result, sources) if isinstance(result, Stream) else result

    FUNCTIONS[function] = Declared(run, python)


def runs_concretely(*functions: Callable[..., Any], covers: object) -> None:
    """Model pure functions by running them in CPython, where their arguments have few values.

    `covers` is the type of every argument.
    """
    FUNCTIONS.update({each: _concrete_model(each, covers) for each in functions})


def pure_methods(cls: type, *, covers: object) -> None:
    """As `runs_concretely`, for each public method of an immutable class that has no model of its own."""
    for name in dir(cls):
        if name[0] != "_" and isinstance(member := getattr(cls, name), MethodDescriptorType):
            METHODS.setdefault((cls, name), _concrete_model(member, covers, is_method=True))


def _concrete_model(function: Callable[..., Any], covers: object, *, is_method: bool = False) -> Declared:
    def run(ev: Evaluator, /, *args: Value, **kwargs: Value) -> Value:
        return run_concretely(ev, function, args, kwargs)

    def on_receiver(ev: Evaluator, receiver: Value, /, *args: Value, **kwargs: Value) -> Value:
        return run(ev, receiver, *args, **kwargs)

    model = on_receiver if is_method else run
    model.__annotations__.update(args=covers, kwargs=covers)
    return Declared(model)


def model_of(function: Value) -> Declared | None:
    if isinstance(function, Symbolic | Term) or type(function).__module__.startswith(SPEC_PREFIX):
        return None
    return None if type(function).__hash__ is None else FUNCTIONS.get(function)


def has_own_attributes(cls: type) -> bool:
    """Whether an instance may have attributes that its class lacks, as a `threading.local` may."""
    hooks = ("__getattr__", "__getattribute__")
    bases = (each for each in cls.__mro__ if each.__module__ != "builtins")
    return bool(cls.__dictoffset__) or any(hook in vars(base) for base in bases for hook in hooks)


def built_in_attribute(ev: Evaluator, value: Value, cls: type, name: str) -> Value:
    if (cls, name) in PROPERTIES:
        return ev.call(PROPERTIES[cls, name], [value])
    if (cls, name) in METHODS:
        return Bound(METHODS[cls, name], (value,))
    if not hasattr(cls, name) and not has_own_attributes(cls):
        ev.flow.fail(AttributeError)
    member: Any = getattr(cls, name, None)
    if cls is Map and isinstance(member, FunctionType) and name[0] != "_":
        return Bound(member, (value,))
    raise Refusal(f"{cls.__name__}.{name} is not modelled; write what it does in plain Python")


def method_model(cls: type, name: str) -> Declared | None:
    return METHODS.get((cls, name))
