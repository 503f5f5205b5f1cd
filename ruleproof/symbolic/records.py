"""Calling a class: records, objects, exceptions and enums."""

from __future__ import annotations

import abc
import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from enum import Enum, Flag
from typing import TYPE_CHECKING, Any

import icontract

from ruleproof import logic
from ruleproof.declarations.contracts import checks_on_assignment
from ruleproof.declarations.types.annotations import is_library, is_record
from ruleproof.declarations.types.model import is_frozen, is_named_tuple
from ruleproof.language.caching import cache
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import finished, record_of, tuple_of
from ruleproof.symbolic.classes import class_member, is_generated, own_method
from ruleproof.symbolic.equality import content, equal
from ruleproof.symbolic.merging import first_of
from ruleproof.symbolic.natively import natively
from ruleproof.symbolic.values import Ref, Refusal, Struct, Value

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_HOOKS = ("__new__", "__getattr__", "__getattribute__", "__setattr__", "__del__")


@cache
def why_not_modelled(cls: type) -> str | None:
    for hook in _HOOKS:
        if own_method(cls, hook):
            return f"{cls.__name__} defines {hook}, which is not modelled"
    if type(cls) not in (type, abc.ABCMeta, icontract.DBCMeta) and not is_library(type(cls).__module__):
        return f"{cls.__name__} has a metaclass, which is not modelled"
    if checks_on_assignment(cls):
        return f"{cls.__name__} checks its invariant on every assignment, which is not modelled"
    return None


def require_modelled(cls: type) -> None:
    if reason := why_not_modelled(cls):
        raise Refusal(reason)


def construct(ev: Evaluator, cls: Any, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if issubclass(cls, Enum):
        return _member(ev, cls, args, kwargs)
    if issubclass(cls, BaseException):
        return _exception(ev, cls, args, kwargs)
    if not is_record(cls):
        raise Refusal(f"{cls.__name__} is not modelled; use a dataclass, a tuple, a set or a Map")
    require_modelled(cls)
    if inspect.isabstract(cls):
        ev.fail(TypeError)
    if is_named_tuple(cls):
        return checked(ev, record_of(cls, _bind(ev, _signature(cls.__new__), args, kwargs)))
    ref = ev.new(Struct(cls, {}))
    owner = next(base for base in cls.__mro__ if "__init__" in vars(base))
    with contracts.inside(ev, ref):
        initialize(ev, owner, ref, *args, **kwargs)
    return checked(ev, _frozen(ev, ref) if is_frozen(cls) else ref)


def checked(ev: Evaluator, instance: Value) -> Value:
    contracts.check_record(ev, instance)
    return instance


def _frozen(ev: Evaluator, ref: Ref) -> Value:
    value = finished(ev.load(ref))
    if not own_method(ref.kind, "__init__") and not hasattr(ref.kind, "__post_init__"):
        ev.discard([ref])
    return value


@cache
def _signature(method: Any) -> inspect.Signature:
    signature = inspect.signature(method)
    return signature.replace(parameters=list(signature.parameters.values())[1:])


def _bind(
    ev: Evaluator, signature: inspect.Signature, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> dict[str, Value]:
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:
        ev.fail(TypeError)
    bound.apply_defaults()
    return dict(bound.arguments)


def initialize(ev: Evaluator, owner: Any, ref: Ref, /, *args: Value, **kwargs: Value) -> None:
    """Run the `__init__` that stands in the class `owner`."""
    method = vars(owner)["__init__"]
    if own_method(owner, "__init__"):
        ev.call(method, (ref, *args), kwargs)
    elif issubclass(owner, BaseException) and is_library(owner.__module__) and not kwargs:
        ev.write(ref, Struct(ref.kind, {**content(ev, ref).fields, "args": tuple_of(*args)}))
    elif dataclasses.is_dataclass(owner) and is_generated(method):
        _fill_fields(ev, owner, ref, _bind(ev, _signature(method), args, kwargs))
    elif inspect.unwrap(method) is not object.__init__:
        raise Refusal(f"the constructor of {owner.__name__} is not modelled")
    elif args or kwargs:
        ev.fail(TypeError)


def _fill_fields(ev: Evaluator, owner: Any, ref: Ref, given: dict[str, Value]) -> None:
    fields = dict(content(ev, ref).fields)
    for field in dataclasses.fields(owner):
        if isinstance(class_member(ref.kind, field.name), property):
            raise Refusal(f"the field {field.name} is also a property, which is not modelled")
        value = given.pop(field.name, field.default)
        is_left_out = value is dataclasses.MISSING or type(value).__name__ == "_HAS_DEFAULT_FACTORY_CLASS"
        if not is_left_out:
            fields[field.name] = value
        elif field.default_factory is not dataclasses.MISSING:
            fields[field.name] = ev.call(field.default_factory)
    ev.write(ref, Struct(ref.kind, fields))
    if hasattr(owner, "__post_init__"):
        ev.call(ev.attribute(ref, "__post_init__"), list(given.values()))


def _exception(ev: Evaluator, cls: type, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if issubclass(cls, OSError | SyntaxError | UnicodeError | BaseExceptionGroup | StopIteration) and args:
        raise Refusal(f"{cls.__name__} with arguments is not modelled inside `try`")
    ref = ev.new(Struct(cls, {"args": tuple_of(*args)}))
    initialize(ev, next(base for base in cls.__mro__ if "__init__" in vars(base)), ref, *args, **kwargs)
    return ref


def _member(ev: Evaluator, cls: type[Enum], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if len(args) != 1 or kwargs or own_method(cls, "_missing_"):
        raise Refusal(f"{cls.__name__}(…) is modelled for one value, without _missing_")
    if issubclass(cls, Flag):
        return natively(ev, cls, args)
    hits = [(logic.either(equal(ev, args[0], each.value), equal(ev, args[0], each)), each) for each in cls]
    ev.fail_if(logic.negate(logic.any_of(hit for hit, _ in hits)), ValueError)
    return first_of(hits)
