"""Questions about a value's class and attributes, and the functions of `typing`."""

from __future__ import annotations

import typing

from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.operations import attributes
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, class_of, is_concrete

models(typing.cast)(lambda ev, _, value, /: value)
models(typing.assert_never)(lambda ev, _, /: ev.flow.fail(AssertionError))
models(type)(lambda ev, value, /: ev.flow.each(value, class_of))
models(object.__setattr__)(attributes.put_field)


@models(isinstance)
def _isinstance(ev: Evaluator, value: Value, classes: Value, /) -> Value:
    return ev.flow.each(
        classes, lambda wanted: ev.flow.each(value, lambda option: attributes.is_instance(option, wanted))
    )


@models(callable)
def _callable(ev: Evaluator, value: Value, /) -> Value:
    return ev.flow.each(value, lambda each: any("__call__" in vars(base) for base in class_of(each).__mro__))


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
