"""`container[index]`: reading, setting and deleting."""

from __future__ import annotations

from collections import defaultdict
from enum import EnumType
from types import GenericAlias
from typing import Any

from ruleproof.symbolic.datamodel.cases import per_option
from ruleproof.symbolic.datamodel.concretize import run_concretely, tables_of
from ruleproof.symbolic.datamodel.indexes import Slice
from ruleproof.symbolic.datamodel.kind import Unknown, form_of
from ruleproof.symbolic.operations.iteration import merged_collections
from ruleproof.symbolic.operations.models import method_model
from ruleproof.symbolic.state.classes import own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, nominal_classes_of
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of, is_concrete, plain
from ruleproof.symbolic.values.letters import Letters
from ruleproof.symbolic.values.sequences import Seq
from ruleproof.symbolic.values.unbounded.abstract import Abstract


def get_item(ev: Evaluator, container: Value, index: Value, /) -> Value:
    if type(container) is tuple and type(index) is int and -len(container) <= index < len(container):
        return container[index]
    if type(container) is Seq and type(index) is int and container.cls is tuple:
        is_there = container.ordered and container.is_fixed and 0 <= index < len(container.items)
        if is_there:
            return container.items[index]
    is_look_up = isinstance(container, Union) and container.is_table and is_concrete(index)
    # A look-up may change a defaultdict, and so it is not made in a merged copy.
    is_apart = is_look_up or (isinstance(container, Union) and defaultdict in nominal_classes_of([container]))
    return ev.flow.each(
        container if is_apart else merged_collections(ev, container),
        lambda each: _get(ev, plain(each), index),
    )


def _get(ev: Evaluator, container: Value, index: Value) -> Value:
    if isinstance(container, Abstract):
        return container.get_item(ev, index)
    if method := own_method(cls := class_of(container), "__getitem__") or method_model(cls, "__getitem__"):
        return ev.call(method, [container, index])
    if isinstance(container, EnumType):
        return run_concretely(ev, container.__getitem__, [index])
    if isinstance(container, type) and hasattr(container, "__class_getitem__"):
        return _alias(container, index)
    if class_of(container) in (list, tuple, str):
        index = plain(index)
    bounds = [index.start, index.stop, index.step] if isinstance(index, Slice) else [index]
    if type(container) is str and tables_of(ev, bounds) is None:
        return Letters.lift(container).get_item(ev, index)
    return form_of(ev, container).get_item(ev, index)


def _alias(generic: Any, index: Value) -> Value:
    """What `list[int]` gives."""
    if own_method(generic, "__class_getitem__"):
        raise Refusal(f"{generic.__name__} has its own __class_getitem__, which is not modelled")
    try:
        if is_concrete(index):
            return as_value(generic[index])
        if type(generic[int]) is GenericAlias:  # Unlike its subclasses and `typing`'s, it takes anything.
            return Unknown(object, "a generic alias")
        raise Refusal("a type that depends on the inputs is not modelled")
    except (TypeError, ValueError):
        raise Refusal(f"{generic.__name__} does not take these type arguments") from None


def set_item(ev: Evaluator, container: Value, index: Value, value: Value, /) -> None:
    _change(ev, container, "__setitem__", index, value)


def delete_item(ev: Evaluator, container: Value, index: Value, /) -> None:
    _change(ev, container, "__delitem__", index)


@per_option
def _change(ev: Evaluator, option: Value, name: str, *args: Value) -> None:
    cls = class_of(option)
    if not hasattr(cls, name):
        if ev.flow.handler is not None and any(hasattr(each, "__index__") for each in classes_of(args[:1])):
            # For some classes CPython first converts the index, which may raise IndexError.
            raise Refusal(f"changing an item of a {cls.__name__} is not modelled inside `try`")
        ev.flow.fail(TypeError)
    if (method := own_method(cls, name) or method_model(cls, name)) is None:
        raise Refusal(f"changing a {cls.__name__} is not modelled")
    ev.call(method, [option, *args])
