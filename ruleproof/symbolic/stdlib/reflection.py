"""Questions about a value's class and attributes, and the functions of `typing`."""

from __future__ import annotations

import abc
import inspect
import typing
from typing import NoReturn

from ruleproof.declarations.types.classes import has_virtual_subclasses
from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.operations import attributes
from ruleproof.symbolic.operations.formatting import formatted
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import Name, is_callable
from ruleproof.symbolic.state.constants import require_member
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, class_of, is_concrete
from ruleproof.symbolic.values.derived import Derived


@models(typing.cast)
def _cast(ev: Evaluator, typ: Value, val: Value) -> Value:
    return val


@models(typing.assert_never)
def _assert_never(ev: Evaluator, value: Value, /) -> NoReturn:
    formatted(ev, value, "r", "")
    ev.flow.fail(AssertionError)


@models(type)
@per_option
def _type(ev: Evaluator, value: Value, /) -> Value:
    if not attributes.has_exact_class(value):
        raise Refusal("the class of an iterator, a wrapped function or a logger is not modelled")
    return value.own_class if isinstance(value, Derived) else class_of(value)


@models(object.__setattr__)
def _set_attribute(ev: Evaluator, target: Value, name: Name, value: Value, /) -> None:
    ev.flow.each(name, lambda text: attributes.put_field(ev, target, str(text), value))


@models(isinstance)
def _isinstance(ev: Evaluator, value: Value, classes: Value, /) -> Value:
    return ev.flow.each(
        classes, lambda wanted: ev.flow.each(value, lambda option: attributes.is_instance(ev, option, wanted))
    )


@models(issubclass)
@per_option
def _issubclass(ev: Evaluator, cls: Value, base: Value, /) -> Value:
    if not (isinstance(cls, type) and isinstance(base, type) and _is_only_inherited(base)):
        raise Refusal("issubclass is modelled for two classes, unless the second has virtual subclasses")
    if isinstance(base, abc.ABCMeta):
        require_member(base, "__subclasshook__")
    return base in cls.__mro__


def _is_only_inherited(cls: type) -> bool:
    check = inspect.getattr_static(type(cls), "__subclasscheck__")
    is_plain = any(check is vars(each)["__subclasscheck__"] for each in (type, abc.ABCMeta))
    return is_plain and not has_virtual_subclasses(cls)


@models(callable)
def _callable(ev: Evaluator, value: Value, /) -> Value:
    return ev.flow.each(value, lambda each: is_callable(class_of(each)))


def _name_in(name: Value) -> str:
    if not (is_concrete(name) and isinstance(name, str)):
        raise Refusal("an attribute's name must be known")
    return name


@models(hasattr)
@per_option
def _hasattr(ev: Evaluator, option: Value, name: Value, /) -> Value:
    if isinstance(getattr(class_of(option), _name_in(name), None), property):
        raise Refusal("hasattr of a property runs it, which is not modelled")
    return attributes.exists(ev, option, _name_in(name))


@models(getattr)
def _getattr(ev: Evaluator, value: Value, name: Value, default: Value = ABSENT, /) -> Value:
    def on_one(option: Value, text: Value) -> Value:
        is_read = default is ABSENT or _hasattr(ev, option, text)
        return ev.attribute(option, _name_in(text)) if is_read else default

    return ev.flow.each(name, lambda text: ev.flow.each(value, lambda option: on_one(option, text)))
