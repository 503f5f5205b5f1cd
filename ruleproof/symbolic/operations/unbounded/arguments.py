"""Whether the arguments of a call are among the inputs that the callee's own claim covers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from ruleproof.declarations.types.annotations import type_of
from ruleproof.declarations.types.model import (
    Collection,
    Integer,
    Record,
    Type,
    Variable,
    is_rational,
    union_of,
)
from ruleproof.logic import FALSE, Term
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, EXCLUDED
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, choose, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    Ref,
    Symbolic,
    Value,
)
from ruleproof.symbolic.values.unbounded.sorts import sort_of_type
from ruleproof.symbolic.values.unbounded.templates import snapshot

Known = Mapping[str, Value]


def covers(ev: Evaluator, claim: FunctionClaim, known: Known) -> bool:
    """Whether the arguments, if they pass the checks of the call, are among the inputs of the claim."""
    types = claim.parameters
    if types.keys() != claim.declaration.signature.parameters.keys() or claim.declaration.depends_on_receiver:
        return False
    # A record that can change may be invalid now, and so may one whose invariant is being checked.
    if any(map(holds_objects, types.values())):
        return False
    untyped = types.keys() - claim.declaration.parameter_types.keys() - {claim.receiver}
    # The call checks for a `Fraction`, so each option of a value must be shown to hold only integers.
    whole = ((each, types[name]) for name in claim.whole for each in options_of(known[name]))
    pairs = [*((known[name], each) for name, each in types.items()), *whole]
    return not untyped and all(
        not _holds_busy(ev, value) and is_exact(ev, value, each) for value, each in pairs
    )


def for_these_numbers(ev: Evaluator, claim: FunctionClaim, known: Known) -> FunctionClaim:
    """The claim for integers, in each parameter that gets them where its type says `Fraction`."""
    rational = (n for n, each in claim.parameters.items() if any(map(is_rational, each.walk())))
    whole = frozenset(name for name in rational if not is_exact(ev, known[name], claim.parameters[name]))
    return replace(claim, whole=whole) if whole and claim.owner is None else claim


def of_numbers(classes: frozenset[type]) -> Type:
    return union_of(Integer() if each is int else type_of(Fraction) for each in sorted(classes, key=repr))


def _holds_busy(ev: Evaluator, value: Value) -> bool:
    if id(value) in ev.contracts.busy:
        return True
    parts = (
        (form_of(ev, value) if isinstance(value, Ref) else value).parts()
        if isinstance(value, Symbolic)
        else ()
    )
    return bool(ev.contracts.busy) and any(_holds_busy(ev, each) for each in parts)


def is_exact(ev: Evaluator, value: Value, expected: Type | None) -> bool:
    """Whether the value has just the classes that an input of the type has, so no `bool` for an `int`."""
    end, events, _ = ev.flow.attempt(lambda: expected is not None and row_of(ev, value, expected) is not None)
    return end is not None and end.value is True and events.keys() <= {ERROR, EXCLUDED}


def row_of(ev: Evaluator, value: Value, expected: Type) -> list[Term]:
    """The row of a value that passes the check of its type, so that its other options cannot arise."""
    if isinstance(value, Union) and not expected.is_refined:
        value = choose(value.tag, [ABSENT if fits(ev, o, expected) is FALSE else o for o in value.options])
    return sort_of_type(expected).row(snapshot(ev, value))


def objects_in(ev: Evaluator, value: Value, around: tuple[Value, ...] = ()) -> Iterator[Ref]:
    if isinstance(value, Symbolic) and fingerprint(value) == CHANGEABLE and value not in around:
        if isinstance(value, Ref):
            yield value
        for part in (form_of(ev, value) if isinstance(value, Ref) else value).parts():
            yield from objects_in(ev, part, (*around, value))


def can_change(described: Type) -> bool:
    """A value of a type variable may be mutable, but code that is proved for any type does not change it."""
    return any(each.is_mutable and not isinstance(each, Variable) for each in described.walk())


def holds_objects(described: Type) -> bool:
    return any(isinstance(part, Record) and can_change(part) for part in described.walk())


def is_flat(described: Type) -> bool:
    """Whether nothing can change in a value of the type but, if it is a collection, the value itself."""
    inner = described.parts() if isinstance(described, Collection) else [described]
    return not any(map(can_change, inner))
