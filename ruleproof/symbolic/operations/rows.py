"""A plain value as a row of terms. Where two rows are equal, no code can tell their values apart.

The plain types are `bool`, `int`, enums, and of those: optional values, tuples of one length, frozensets of
listed scalars, and frozen dataclasses. A value must have just the classes that its type names, so `True` is
no `int` here. Everything else is refused.
"""

from __future__ import annotations

import dataclasses
from enum import Enum

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Product,
    Record,
    Type,
    is_none,
)
from ruleproof.declarations.types.model import Union as UnionType
from ruleproof.logic import FALSE, Term, integer
from ruleproof.runtime.enumeration import listed_values
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.classes import has_plain_equality, is_value_record
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union, options_of
from ruleproof.symbolic.state.values import Refusal, Value, class_of, is_concrete, term_of
from ruleproof.symbolic.values.keyed import Keyed, look_up
from ruleproof.symbolic.values.records import fields_in
from ruleproof.symbolic.values.sequences import Seq

Row = tuple[Term, ...]
_MOST_MEMBERS = 4096

_rows: dict[tuple[object, Type], Row] = {}


@cache
def is_plain(described: Type) -> bool:
    return all(map(_is_plain_outside, described.walk())) and not any(
        each in inner.walk() for each in described.walk() for inner in each.parts()
    )


def _is_plain_outside(described: Type) -> bool:
    match described:
        case Bool() | Integer():
            return True
        case OneOf(values):
            return all(each is None or _is_plain_member(each) for each in values)
        case UnionType(options):
            return len(options) == 2 and sum(map(is_none, options)) == 1
        case Product():
            return True
        case Collection(kind, element) if kind is frozenset:
            return isinstance(element, Integer | OneOf) and 0 < len(_members(described)) <= _MOST_MEMBERS
        case Collection(kind):
            return kind is tuple and described.length.size == 1
        case Record(cls):
            is_generated = dataclasses.is_dataclass(cls) and not described.why_not_an_input
            return (
                is_generated
                and is_value_record(cls)
                and not (described.derives_fields or described.arguments)
            )
    return False


def _is_plain_member(value: object) -> bool:
    return isinstance(value, Enum) and has_plain_equality(type(value))


def _members(described: Collection) -> tuple[Value, ...]:
    members = tuple(listed_values(described.element) or ())
    return members if len(set(members)) == len(members) else ()


def _parts(described: Type) -> tuple[Type, ...]:
    if isinstance(described, Collection):
        return (described.element,) * int(described.length.low)
    return described.parts()


def _blank(described: Type) -> Row:
    match described:
        case Bool():
            return (FALSE,)
        case Integer() | OneOf():
            return (integer(0),)
        case UnionType():
            return (FALSE, *_blank(_besides_none(described)))
        case Collection(kind) if kind is frozenset:
            return (FALSE,) * len(_members(described))
    return tuple(term for part in _parts(described) for term in _blank(part))


def _besides_none(union: UnionType) -> Type:
    return next(each for each in union.options if not is_none(each))


def row_of(ev: Evaluator, value: Value, described: Type) -> Row:
    """The row says nothing where the value lies outside the type. The caller must check that."""
    if not is_plain(described):
        raise Refusal(f"a lemma or an opaque function has the type {described}, which is not plain")
    if (key := (fingerprint(value), described))[0] == CHANGEABLE:
        return _row_of(ev, value, described)
    if key not in _rows:
        _rows[key] = _row_of(ev, value, described)
    return _rows[key]


def _row_of(ev: Evaluator, value: Value, described: Type) -> Row:
    if isinstance(value, Union):
        columns = zip(*(row_of(ev, each, described) for each in value.options), strict=True)
        return tuple(logic.select(value.tag, column) for column in columns)
    if (found := _of_exact(ev, value, described)) is not None:
        return found
    if fits(ev, value, described) is FALSE:
        return _blank(described)
    raise Refusal(f"a {class_of(value).__name__} stands for {described}, which a lemma does not cover")


def _of_exact(ev: Evaluator, value: Value, described: Type) -> Row | None:
    cls, items = class_of(value), None
    match described:
        case Bool() if cls is bool:
            return (term_of(value),)
        case Integer() if cls is int:
            return (term_of(value),)
        case OneOf(values) if is_concrete(value):
            return next(((integer(at),) for at, each in enumerate(values) if each is value), None)
        case UnionType() if value is None:
            return _blank(described)
        case UnionType():
            return (logic.TRUE, *row_of(ev, value, _besides_none(described)))
        case Collection(kind) if kind is cls is frozenset:
            form = Keyed.of(ev, value)
            for key in (key for entry in form.entries for key in options_of(entry.key)):
                row_of(ev, key, described.element)
            return tuple(look_up(ev, form, each)[0] for each in _members(described))
        case Record() if (
            cls is described.cls and (fields := fields_in(ev, value)).keys() == described.fields.keys()
        ):
            items = [fields[name] for name in described.fields]
    if cls is tuple and (isinstance(described, Product) or getattr(described, "kind", None) is tuple):
        sequence = Seq.of(ev, value)
        items = list(sequence.items) if sequence.is_fixed and sequence.ordered else None
    if items is None or len(items) != len(parts := _parts(described)):
        return None
    return tuple(term for item, part in zip(items, parts, strict=True) for term in row_of(ev, item, part))
