"""Havoc: values of which only a contract or an invariant is known.

Such a value is made of new variables, and the paths on which a fact fails are *excluded*. Every real run
is among those that are left, so what holds on them all is proved. A failure on one may not be real.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import (
    ANYTHING,
    Bool,
    Integer,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Type,
    is_frozen,
    outline,
)
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.runtime import rules
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import type_name
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, Shape, TooDeep
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.operations.unbounded.existence import has_a_result
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.lemmas import own_claims
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import Union, classes_of
from ruleproof.symbolic.state.values import Refusal, Value, class_of
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.records import fields_in
from ruleproof.symbolic.values.sequences import Seq, picked
from ruleproof.symbolic.values.unbounded.sorts import sort_of, sort_of_type

_MOST_LISTED_RESULTS = 128


def any_value(ev: Evaluator, expected: Type, layout: Layout, name: str) -> tuple[Value, Shape]:
    try:
        shape = layout.shape(expected, name)
    except (Empty, TooDeep):
        raise Refusal(f"the type {type_name(expected)} has no values") from None
    ev.choices.add(shape.variables)
    value, is_valid = shape.build(ev)
    ev.flow.assume(is_valid)
    return value, shape


def may_be_invalid(ev: Evaluator, parameters: Mapping[str, Type]) -> bool:
    """Whether an argument may hold a record that has not been checked, and so is no input of a claim."""
    records = [part for each in parameters.values() for part in each.walk() if isinstance(part, Record)]
    return any(each.is_mutable or (each.invariants and ev.contracts.busy) for each in records)


def implicit_result(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Value:
    """A free choice among the values that meet the postconditions."""
    expected, name = declaration.result_type, declaration.name
    if declaration in ev.contracts.suspended:
        raise Refusal(f"{name} has no body, and so its own contracts cannot call it")
    if "self" in known and not all(map(is_frozen, classes_of([known["self"]]))):
        raise Refusal(f"{name} has no body to change self with; let a function return the next state")
    values = None if expected.holds_mutable else listed_values(expected)
    if values is not None and len(values) <= _MOST_LISTED_RESULTS:
        options = Seq.guarded(
            list, [(rules.is_result(ev.contracts, declaration, known, v), v) for v in values]
        )
        ev.flow.violate_if(logic.negate(logic.any_of(options.guards)))
        return picked(ev, options)
    if ev.outliner is not None:
        raise Refusal(f"{name} has no body, and too many possible results to try each")
    for part in (part for each in (expected, *declaration.parameter_types.values()) for part in each.walk()):
        if isinstance(part, Opaque) and part.is_quantity:  # Not every value of it is an input of a claim.
            raise Refusal(f"{name} has no body, and is not modelled for the type {part}")
    claims = own_claims(declaration, known)
    for claim in claims.values():
        if may_be_invalid(ev, claim.parameters):
            raise Refusal(f"{name} has no body, and is given a record whose invariant may not hold here")
        for parameter, each in claim.parameters.items():
            if parameter != claim.receiver and parameter not in declaration.parameter_types:
                ev.flow.refuse_if(
                    logic.negate(fits(ev, known[parameter], each)), f"{parameter} of {name} needs a type"
                )
            if _holds_int_subclass(ev, known[parameter], [each]):
                raise Refusal(
                    f"{name} has no body, and its claim does not cover a bool or an Enum for an int"
                )
    if ev.limiter.limits.is_any_size and declaration is ev.assumptions.subject and declaration.fault is None:
        is_met = has_a_result(ev, declaration, known)
        ev.flow.refuse_if(logic.negate(is_met), f"no result of {name} was found that serves every input")
    else:
        ev.assumptions.rely_on(claims, is_implicit=True)
    layout = Layout(
        Purpose.INPUT, Limits(length=ev.limiter.limits.length + 1, is_any_size=ev.limiter.limits.is_any_size)
    )
    result, _ = any_value(ev, expected, layout, f"{name}()")
    ev.assumptions.cut(layout.cuts)
    ev.choices.picked(result)
    ev.flow.assume(rules.is_result(ev.contracts, declaration, known, result))
    return result


def _holds_int_subclass(ev: Evaluator, value: Value, expected: Sequence[Type]) -> bool:
    """Whether it holds a `bool` or an Enum where its type says `int`, which an input never does."""
    while any(isinstance(each, Refined | UnionType) for each in expected):
        expected = [
            p
            for each in expected
            for p in (each.parts() if isinstance(each, Refined | UnionType) else [each])
        ]
    if isinstance(value, Union):
        return any(_holds_int_subclass(ev, each, expected) for each in value.options)
    if issubclass(cls := class_of(value), int):
        is_listed = any(isinstance(each, Bool if cls is bool else OneOf) for each in expected)
        return cls is not int and not is_listed and any(isinstance(each, Integer) for each in expected)
    form, pairs = form_of(ev, value), list[tuple[Value, Sequence[Type]]]()
    if form.backing() is not form:
        return True  # Its items are not looked at.
    if form.generality:
        return not all(sort_of_type(each) == sort_of(form) for each in expected if cls in outline(each))
    if is_record(cls):
        pairs = [
            (part, [record_type(cls).fields.get(name, ANYTHING)])
            for name, part in fields_in(ev, value).items()
        ]
    elif isinstance(form, Seq):
        for at, item in enumerate(form.items):
            columns = (t.parts()[at : at + 1] if isinstance(t, Product) else t.parts() for t in expected)
            pairs.append((item, [part for column in columns for part in column]))
    elif isinstance(form, Keyed):
        sides = [[p for each in expected for p in each.parts()[at : at + 1]] for at in (0, 1)]
        pairs = [pair for entry in form.entries for pair in zip(entry[1:], sides, strict=True)]
    return any(_holds_int_subclass(ev, *pair) for pair in pairs)
