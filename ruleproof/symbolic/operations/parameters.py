"""The types with which a model declares the arguments that it covers.

Each type carries a converter, as in CPython's Argument Clinic. It runs before the model, and either gives the
argument in the form that the model expects, or raises what CPython raises, or refuses the call. A parameter
of the type `Value` covers every value.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, TypeAlias

from ruleproof import logic
from ruleproof.symbolic.datamodel.indexes import as_index, as_size, require_modest
from ruleproof.symbolic.datamodel.kind import Unknown
from ruleproof.symbolic.operations.iteration import own_iterator, require_iterable
from ruleproof.symbolic.state.classes import class_member, own_method, require_plain_items
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import classes_of, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    Refusal,
    Value,
    class_of,
    is_concrete,
    lowered,
    plain,
)
from ruleproof.symbolic.values.unbounded.abstract import opened

Converter: TypeAlias = Callable[[Evaluator, Value], Value]


def only(*classes: type) -> Converter:
    """Covers the instances of these classes, and refuses any other."""

    def convert(ev: Evaluator, value: Value) -> Value:
        def checked(option: Value) -> Value:
            if not issubclass(cls := class_of(option), classes):
                names = " or ".join(each.__name__ for each in classes).replace("NoneType", "None")
                raise Refusal(f"this argument is modelled for {names}, and not for {cls.__name__}")
            require_plain_items(cls)
            return option

        return ev.flow.each(value, checked)

    return convert


def _demanding(accepts: Callable[[type], bool]) -> Converter:
    """Raises TypeError for the instances of any other class."""

    def convert(ev: Evaluator, value: Value) -> Value:
        def checked(option: Value) -> Value:
            if isinstance(option, Unknown) and option.cls is object:
                raise Refusal(f"the class of {option.why} is not known")
            return option if accepts(class_of(option)) else ev.flow.fail(TypeError)

        return ev.flow.each(value, checked)

    return convert


def or_none(convert: Converter) -> Converter:
    return lambda ev, value: ev.flow.each(value, lambda each: None if each is None else convert(ev, each))


def integer(ev: Evaluator, value: Value) -> Value:
    return value if type(value) is int else lowered(as_index(ev, value))


def iterable(ev: Evaluator, value: Value) -> Value:
    require_iterable(ev, value := opened(ev, plain(value)))
    if any(own_method(cls, "__iter__") for cls in classes_of([value])):
        return ev.flow.each(value, lambda each: own_iterator(ev, each) or each)
    return value


def known_name(ev: Evaluator, value: Value) -> Value:
    if not all(is_concrete(each) and type(each) is str for each in options_of(value)):
        raise Refusal("an attribute's name must be known")
    return value


def _count(ev: Evaluator, value: Value) -> Value:
    return integer(ev, require_modest(ev, only(int)(ev, value)))


def _flag(ev: Evaluator, value: Value) -> Value:
    def checked(option: Value) -> Value:
        fits = logic.within(as_index(ev, option), -(2**31), 2**31 - 1)
        ev.flow.refuse_if(logic.negate(fits), "so large a number is not modelled as a flag; pass a bool")
        return option

    return ev.flow.each(only(int)(ev, value), checked)


def is_callable(cls: type) -> bool:
    return class_member(cls, "__call__") is not ABSENT


Integer: TypeAlias = Annotated[Value, integer]
"""An integer of any size, which the model gets as an `int`, never as a `bool`. Any other is a TypeError."""
Size: TypeAlias = Annotated[Value, lambda ev, value: lowered(as_size(ev, value))]
"""As `Integer`, where CPython wants a `Py_ssize_t` and raises OverflowError past it."""
Count: TypeAlias = Annotated[Value, _count]
"""An integer that sets how much is built. A vast one is refused, and so is any other class."""
OptionalCount: TypeAlias = Annotated[Value, or_none(_count)]
Modest: TypeAlias = Annotated[Value, require_modest]
"""Any value but a vast integer, for which CPython might run out of time or memory."""
Flag: TypeAlias = Annotated[Value, _flag]
"""A `bool`, or an integer that fits a C `int`. Pythons differ on any other value."""
Items: TypeAlias = Annotated[Value, iterable]
"""What CPython calls `iter` on at once, even if it reads the items only later."""
Name: TypeAlias = Annotated[Value, known_name]
OptionalText: TypeAlias = Annotated[Value, _demanding(lambda cls: issubclass(cls, str | None))]
"""A string or None. Any other is a TypeError."""
Callee: TypeAlias = Annotated[Value, _demanding(is_callable)]
"""What can be called. Any other is a TypeError."""
