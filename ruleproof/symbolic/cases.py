"""The concrete values that a symbolic one can take, and the value that it takes in a model."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from ruleproof import logic
from ruleproof.declarations.types.annotations import record_type
from ruleproof.logic import FALSE, TRUE, Term, integer
from ruleproof.logic.evaluate import Assignment, evaluate
from ruleproof.symbolic.building import is_fixed, record_of, union
from ruleproof.symbolic.classes import is_value_record
from ruleproof.symbolic.flow import Flow
from ruleproof.symbolic.values import (
    Keyed,
    Ratio,
    Ref,
    Refusal,
    Seq,
    Struct,
    Token,
    Union,
    Value,
    is_concrete,
    token_text,
)

MOST_CASES = 512
Cases = list[tuple[Term, Value]]


def cases_of(value: Value, most: int = MOST_CASES) -> Cases | None:
    """Conditions that exclude each other and cover everything, each with the value that it gives."""
    if is_concrete(value):
        return [(TRUE, value)]
    match value:
        case Term(is_bool=True):
            return [(logic.negate(value), False), (value, True)]
        case Term() if value.domain.size <= most:
            return [(logic.equal(value, integer(each)), each) for each in value.domain.members()]
        case Union(tag, options):
            found: Cases = []
            for index, option in enumerate(options):
                is_it = logic.equal(tag, integer(index))
                inner = [] if is_it is FALSE else cases_of(option, most)
                if inner is None or len(found) + len(inner) > most:
                    return None
                found += [(logic.both(is_it, guard), each) for guard, each in inner]
            return found
        case Seq(kind, _, items) if issubclass(kind, tuple) and is_fixed(value) and value.ordered:
            return _combinations(items, lambda row: tuple.__new__(kind, row), most)
        case Struct(kind, fields) if is_value_record(kind):
            parts = list(fields.values())
            return _combinations(
                parts, lambda row: record_of(kind, dict(zip(fields, row, strict=True))), most
            )
    return None


def _combinations(parts: Sequence[Value], make: Callable[[list[Value]], Value], most: int) -> Cases | None:
    columns = []
    for part in parts:
        columns.append(cases_of(part, most) or [])
        if not 0 < math.prod(map(len, columns)) <= most:
            return None
    rows = ((logic.all_of(guard for guard, _ in row), row) for row in itertools.product(*columns))
    return [(guard, make([each for _, each in row])) for guard, row in rows if guard is not FALSE]


def as_table(value: Value) -> Value | None:
    """A union whose options are all concrete, so that `Flow.each` can go through them."""
    if isinstance(value, Union) and value.is_table:
        return value
    if (
        isinstance(value, Term)
        and value.domain.is_finite
        and value.domain.high - value.domain.low < MOST_CASES
    ):
        low, high, _ = value.domain
        options = (False, True) if value.is_bool else range(low, high + 1)
        return Union(logic.subtract(value, integer(low)), tuple(options))
    found = cases_of(value)
    if not found:
        return None
    tag = logic.add(*(logic.scale(index, guard) for index, (guard, _) in enumerate(found)))
    return union(logic.clamp(tag, 0, len(found) - 1), [each for _, each in found])


def for_each_value(flow: Flow, value: Value, action: Callable[[Any], Value]) -> Value:
    """For the places where Python needs a concrete number: a step, a count of copies."""
    table = value if is_concrete(value) else as_table(value)
    if table is None and value is not None:
        raise Refusal("this number needs a small range; bound it with a type or a precondition")
    return flow.each(table, action)


def leaves(flow: Flow, value: Value) -> Iterator[Term]:
    match value:
        case Term():
            yield value
        case Token(number):
            yield number
        case Ratio(numerator, _, factors):
            yield from (numerator, *factors)
        case Ref():
            yield from leaves(flow, flow.load(value))
        case Union() | Seq() | Keyed() | Struct():
            for part in parts_of(value):
                yield from leaves(flow, part)


def parts_of(value: Union | Seq | Keyed | Struct) -> Sequence[Value]:
    if isinstance(value, Union):
        return (value.tag, *value.options)
    if isinstance(value, Seq):
        return (*value.guards, *value.items)
    if isinstance(value, Keyed):
        return [part for entry in value.entries for part in entry]
    return list(value.fields.values())


def concretized(flow: Flow, value: Value, assignment: Assignment) -> Value:
    """The Python object that `value` is under the assignment."""
    found = list(dict.fromkeys(leaves(flow, value)))
    numbers = dict(zip(found, evaluate(found, assignment), strict=True))

    def build(part: Value) -> Value:
        match part:
            case Term():
                return numbers[part]
            case Token(number):
                return token_text(numbers[number])
            case Ratio(numerator, scale, factors):
                return Fraction(numbers[numerator], scale * math.prod(numbers[each] for each in factors))
            case Ref():
                return build(flow.load(part))
            case Union(tag, options):
                return build(options[numbers[tag]])
            case Seq(kind, guards, items):
                present = [build(item) for guard, item in zip(guards, items, strict=True) if numbers[guard]]
                return present if kind is list else tuple.__new__(kind, present)
            case Keyed(kind):
                return kind({build(key): build(each) for guard, key, each in part.entries if numbers[guard]})
            case Struct(kind, fields):
                return record_type(kind).assemble({name: build(each) for name, each in fields.items()})
        return part

    return build(value)
