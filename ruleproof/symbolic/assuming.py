"""Values of which only some facts are known: what a contract or an invariant says, and no more.

Such a value is made of new variables, and the paths on which a fact fails are *excluded*. Every real run
is among those that are left, so what holds on them all is proved. A failure on one may not be real.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import ANYTHING, is_record, record_type
from ruleproof.declarations.types.model import Bool, Integer, OneOf, Product, Record, Refined, Type, is_frozen
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.enumeration import listed_values
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import guarded
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.flow import ERROR, EXCLUDED, Action
from ruleproof.symbolic.layout import Empty, Layout, Limits, Purpose, TooDeep
from ruleproof.symbolic.orders import picked
from ruleproof.symbolic.shapes import Shape
from ruleproof.symbolic.typecheck import fits
from ruleproof.symbolic.values import Keyed, Refusal, Seq, Union, Value, kind_of, kinds_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_MOST_LISTED_RESULTS = 128


def without_failing(ev: Evaluator, action: Action) -> Value:
    """Run what is known to succeed here."""
    end, events = ev.attempt(action)
    for event, when in events.items():
        ev.record(when, EXCLUDED if event is ERROR else event)
    if end is None:
        ev.exclude()
    ev.store = end.store
    return end.value


def any_value(ev: Evaluator, expected: Type, layout: Layout, name: str) -> tuple[Value, Shape]:
    try:
        shape = layout.shape(expected, name)
    except (Empty, TooDeep):
        raise Refusal(f"the type {expected} has no values") from None
    ev.choices += shape.variables or [logic.TRUE]
    value, is_valid = shape.build(ev)
    ev.assume(is_valid)
    return value, shape


def own_claims(declaration: Declaration, known: Mapping[str, Value]) -> dict[Hashable, FunctionClaim]:
    """What must be proved before the function's contracts may stand in for it."""
    claims: dict[Hashable, FunctionClaim] = {}
    is_method = "self" in known and "self" not in declaration.parameter_types
    for owner in kinds_of([known["self"]]) if is_method else [None]:
        claim = FunctionClaim(declaration.name, declaration.function, owner)
        if claim.why_untyped:
            raise Refusal(f"each parameter of {declaration.name} needs a type")
        claims[declaration, owner] = claim
    return claims


def may_be_invalid(ev: Evaluator, parameters: Mapping[str, Type]) -> bool:
    """Whether an argument may hold a record that has not been checked, and so is no input of a claim."""
    records = [part for each in parameters.values() for part in each.walk() if isinstance(part, Record)]
    return any(each.is_mutable or (each.invariants and ev.validating) for each in records)


def _has_a_stand_in(ev: Evaluator, value: Value, expected: Sequence[Type]) -> bool:
    """Whether it holds a `bool` or the like where its type says `int`. An input never does."""
    while any(isinstance(each, Refined | UnionType) for each in expected):
        expected = [
            p
            for each in expected
            for p in (each.parts() if isinstance(each, Refined | UnionType) else [each])
        ]
    if isinstance(value, Union):
        return any(_has_a_stand_in(ev, each, expected) for each in value.options)
    if issubclass(kind := kind_of(value), int):
        is_listed = any(isinstance(each, Bool if kind is bool else OneOf) for each in expected)
        return kind is not int and not is_listed and any(isinstance(each, Integer) for each in expected)
    form, pairs = content(ev, value), list[tuple[Value, Sequence[Type]]]()
    if is_record(kind):
        pairs = [
            (part, [record_type(kind).fields.get(name, ANYTHING)])
            for name, part in contracts.fields_in(ev, value).items()
        ]
    elif isinstance(form, Seq):
        pairs = [
            (
                item,
                [
                    p
                    for t in expected
                    for p in (t.parts()[at : at + 1] if isinstance(t, Product) else t.parts())
                ],
            )
            for at, item in enumerate(form.items)
        ]
    elif isinstance(form, Keyed):
        sides = [[p for each in expected for p in each.parts()[at : at + 1]] for at in (0, 1)]
        pairs = [pair for entry in form.entries for pair in zip(entry[1:], sides, strict=True)]
    return any(_has_a_stand_in(ev, *pair) for pair in pairs)


def implicit_result(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Value:
    """A free choice among the values that meet the postconditions."""
    expected, name = declaration.result_type, declaration.name
    if declaration in ev.suspended:
        raise Refusal(f"{name} has no body, and so its own contracts cannot call it")
    if "self" in known and not all(map(is_frozen, kinds_of([known["self"]]))):
        raise Refusal(f"{name} has no body to change self with; let a function return the next state")
    values = None if expected.holds_mutable else listed_values(expected)
    if values is not None and len(values) <= _MOST_LISTED_RESULTS:
        options = guarded(list, [(contracts.is_result(ev, declaration, known, v), v) for v in values])
        ev.violate_if(logic.negate(logic.any_of(options.guards)))
        return picked(ev, options)
    if ev.outlines is not None:
        raise Refusal(f"{name} has no body, and too many possible results to try each")
    claims = own_claims(declaration, known)
    for claim in claims.values():
        if may_be_invalid(ev, claim.parameters):
            raise Refusal(f"{name} has no body, and is given a record whose invariant may not hold here")
        for parameter, each in claim.parameters.items():
            if parameter != claim.receiver and parameter not in declaration.parameter_types:
                ev.refuse_if(
                    logic.negate(fits(ev, known[parameter], each)), f"{parameter} of {name} needs a type"
                )
            if _has_a_stand_in(ev, known[parameter], [each]):
                raise Refusal(
                    f"{name} has no body, and its claim does not cover a bool or an Enum for an int"
                )
    ev.implicit_calls |= claims
    layout = Layout(Purpose.INPUT, Limits(length=ev.longest + 1))
    result, _ = any_value(ev, expected, layout, f"{name}()")
    ev.cuts.update(dict.fromkeys(layout.cuts))
    ev.picks.append((result, ev.store))
    ev.assume(contracts.is_result(ev, declaration, known, result))
    return result
