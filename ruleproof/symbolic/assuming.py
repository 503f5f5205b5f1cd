"""Values of which only some facts are known: what a contract or an invariant says, and no more.

Such a value is made of new variables, and the paths on which a fact fails are *excluded*. Every real run
is among those that are left, so what holds on them all is proved. A failure on one may not be real.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from ruleproof import terms
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.declarations import Declaration
from ruleproof.project.enumeration import listed_values
from ruleproof.project.types import Type, is_frozen
from ruleproof.symbolic import contracts
from ruleproof.symbolic.building import guarded
from ruleproof.symbolic.flow import ERROR, EXCLUDED, Action
from ruleproof.symbolic.layout import Empty, Layout, Limits, Purpose, TooDeep
from ruleproof.symbolic.orders import picked
from ruleproof.symbolic.shapes import Shape
from ruleproof.symbolic.values import Refusal, Value, kinds_of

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
    ev.choices += shape.variables or [terms.TRUE]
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
        ev.violate_if(terms.negate(terms.any_of(options.guards)))
        return picked(ev, options)
    if ev.outlines is not None:
        raise Refusal(f"{name} has no body, and too many possible results to try each")
    ev.implicit_calls |= own_claims(declaration, known)
    layout = Layout(Purpose.INPUT, Limits(length=ev.longest + 1))
    result, _ = any_value(ev, expected, layout, f"{name}()")
    ev.cuts.update(dict.fromkeys(layout.cuts))
    ev.picks.append((result, ev.store))
    ev.assume(contracts.is_result(ev, declaration, known, result))
    return result
