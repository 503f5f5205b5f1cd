"""The result of an implicit function as a tree of parts, and what the postconditions equate them with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Product, Record, Type
from ruleproof.logic import Term
from ruleproof.runtime import rules
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.records import record_of
from ruleproof.symbolic.values.sequences import tuple_of

Part = tuple[str | int, ...]
"""The fields and positions that lead from the result to a part of it."""

Equation = tuple[Term, Value, Value]
"""The condition that an `==` is reached, and its two sides."""

_DEEPEST_PART = 3


def is_inside(part: Part, whole: Part) -> bool:
    return part[: len(whole)] == whole


def _members(expected: Type, part: Part) -> dict[str | int, Type] | None:
    """None unless a value of the type is no more than these."""
    if isinstance(expected, Product):
        return dict(enumerate(expected.items))
    if not isinstance(expected, Record) or len(part) >= _DEEPEST_PART:
        return None
    is_its_fields = not (expected.is_mutable or expected.derives_fields or expected.why_not_an_input)
    return {**expected.fields} if is_its_fields else None  # type: ignore[dict-item]


def leaves(expected: Type, part: Part = ()) -> Iterator[tuple[Part, Type]]:
    """The parts that are not taken apart any further."""
    if (members := _members(expected, part)) is None:
        yield part, expected
    for name, each in (members or {}).items():
        yield from leaves(each, (*part, name))


def assembled(expected: Type, given: Mapping[Part, Value], part: Part = ()) -> dict[Part, Value]:
    """The value at `part`, and each part that it is put together from. No record is checked."""
    if part in given:
        return {part: given[part]}
    found, members = dict[Part, Value](), _members(expected, part) or {}
    for name, each in members.items():
        found |= assembled(each, given, (*part, name))
    values = {str(name): found[*part, name] for name in members}
    whole = record_of(expected.cls, values) if isinstance(expected, Record) else tuple_of(*values.values())
    return found | {part: whole}


def equations_of(
    ev: Evaluator, declaration: Declaration, known: Mapping[str, Value], result: Value
) -> list[Equation]:
    """Each `==` that the postconditions evaluate on this result, both ways round."""
    ev.equations = found = list[Equation]()
    try:
        with ev.summaries.switched_off():  # A summary would hide the comparisons inside a call.
            ev.flow.attempt(lambda: rules.is_result(ev.contracts, declaration, known, result))
    finally:
        ev.equations = None
    return [each for when, a, b in found for each in ((when, a, b), (when, b, a))]
