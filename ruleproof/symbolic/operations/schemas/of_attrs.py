"""The `__init__` and `__setattr__` that attrs writes."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from ruleproof import logic
from ruleproof.declarations.footprints import parameters_of, plain_method
from ruleproof.declarations.schemas.of_attrs import Rule, factory_of, rules_in, setters_of
from ruleproof.symbolic.datamodel.equality import identical
from ruleproof.symbolic.state.constants import read_member
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import Ref, Refusal, Value
from ruleproof.symbolic.values.records import Struct


def initialize(ev: Evaluator, owner: Any, ref: Ref, given: Mapping[str, Value]) -> None:
    """`given` has the arguments that the caller has passed, by their keywords."""
    nothing, attributes = sys.modules["attr"].NOTHING, owner.__attrs_attrs__
    if any(each is nothing for value in given.values() for each in options_of(value)):
        raise Refusal("attrs.NOTHING is not modelled as an argument; leave the argument out")
    assigned = [each for each in attributes if each.init or each.default is not nothing]
    for attribute in assigned:
        if attribute.init and (keyword := getattr(attribute, "alias", attribute.name.lstrip("_"))) in given:
            value = given[keyword]
        elif (factory := factory_of(attribute)) is not None:
            value = ev.call(factory.factory, [ref] * factory.takes_self)
        else:
            value = read_member(ev.assumptions, owner, attribute.name, attribute.default)
        value = _converted(ev, attribute, value)
        ev.heap.write(ref, Struct.of(ev, ref).with_fields({attribute.name: value}))
    for attribute in (each for each in assigned if each.validator is not None):
        _validate(ev, attribute, ref, ev.attribute(ref, attribute.name))
    if hasattr(owner, "__attrs_post_init__"):
        ev.call(ev.attribute(ref, "__attrs_post_init__"))


def to_assign(ev: Evaluator, cls: Any, target: Value, name: str, value: Value) -> Value:
    """What an assignment stores, once it has been through the field's hooks."""
    for setter in setters_of(cls, name):
        attribute = getattr(cls.__attrs_attrs__, name, None)
        if setter == "frozen":
            ev.flow.fail(sys.modules["attr"].exceptions.FrozenAttributeError)
        elif setter == "convert":
            value = _converted(ev, attribute, value)
        elif setter == "validate":
            _validate(ev, attribute, target, value)
        else:
            raise Refusal(f"the on_setattr hook of {cls.__name__}.{name} is not modelled")
    return value


def _converted(ev: Evaluator, attribute: Any, value: Value) -> Value:
    if type(attribute.converter).__name__ == "Converter":
        raise Refusal(f"the attrs.Converter of {attribute.name} is not modelled")
    return value if attribute.converter is None else ev.call(attribute.converter, [value])


def _validate(ev: Evaluator, attribute: Any, instance: Value, value: Value) -> None:
    for rule in rules_in(attribute.validator):
        applies = logic.negate(identical(ev, value, None)) if rule.is_optional else logic.TRUE
        ev.flow.branch(applies, partial(_apply, ev, rule, attribute, instance, value))


def _apply(ev: Evaluator, rule: Rule, attribute: Any, instance: Value, value: Value) -> None:
    if rule.test is not None:
        ev.flow.fail_if(logic.negate(ev.truth(ev.call(rule.test, [value]))), rule.error)
    elif rule.is_the_users and _reads_only_the_name(rule.validator):
        ev.call(rule.validator, [instance, Struct(SimpleNamespace, {"name": attribute.name}), value])
    else:
        raise Refusal(f"a validator of {attribute.name} is not modelled")


def _reads_only_the_name(validator: Any) -> bool:
    """Whether a stand-in with a `name` will do for its second argument, which describes the field."""
    plain = plain_method(validator)
    if plain is None or len(names := parameters_of(plain[1])) < 3:
        return False
    nodes = list(ast.walk(plain[1]))
    harmless = {each.value for each in nodes if isinstance(each, ast.Attribute) and each.attr == "name"}
    return all(each in harmless for each in nodes if isinstance(each, ast.Name) and each.id == names[1])
