"""The rough form of a type, which tells whether an operation returns a state or `(state, result)`."""

from __future__ import annotations

from ruleproof.declarations.types.model import (
    Bool,
    Collection,
    Integer,
    OneOf,
    Product,
    Record,
    Text,
    Type,
    Union,
)


def outline(described: Type) -> set[object]:
    """The outermost classes of a type's values."""
    match described:
        case Union(options):
            return set().union(*map(outline, options))
        case Record(cls) | Collection(cls):
            return {cls}
        case OneOf(values):
            return {type(value) for value in values}
        case Product():
            return {tuple}
        case Integer() | Bool() | Text():
            return {{Integer: int, Bool: bool, Text: str}[type(described)]}
    return outline(described.parts()[0]) if described.parts() else {None}


def _nesting(described: Type) -> int:
    """How many tuples deep the first item is."""
    return 1 + max(map(_nesting, described.parts()[:1]), default=0) if tuple in outline(described) else 0


def is_pair_of(result: Type, state: Type) -> bool:
    if not (isinstance(result, Product) and len(result.items) == 2):
        return False
    if tuple in outline(state):
        return _nesting(result) > _nesting(state)
    return bool(outline(result.items[0]) & outline(state))
