"""What each type requires of a value, in terms of a few tests that the monitor and the evaluator provide.

A type is turned into a check once, and the check is then applied to many values.
"""

from __future__ import annotations

from collections.abc import Callable, MappingView, Sequence
from typing import Any, Protocol, TypeVar

from ruleproof.declarations.types import model as types
from ruleproof.language.maps import Map
from ruleproof.logic.domain import Domain

Check = TypeVar("Check")

BUILT_IN_COLLECTIONS = (tuple, list, frozenset, set, Map, dict, range, MappingView)


class Tests(Protocol[Check]):
    """Makes checks, which are functions from a value to a truth."""

    def of_type(self, expected: types.Type, /) -> Check:
        """The whole check, as `check_of` gives it. This is the place for a cache, or a split into cases."""

    def instance_of(self, classes: tuple[type, ...], /, *details: Check, otherwise: bool = False) -> Check:
        """A value of one of the classes must pass each detail. For any other the answer is `otherwise`."""

    def later(self, expected: Callable[[], types.Type], /) -> Check:
        """As `of_type`, for a type that is not read until there is a value to check."""

    def any_of(self, checks: Sequence[Check], /) -> Check: ...
    def integer_in(self, domain: Domain, /) -> Check: ...
    def one_of(self, options: tuple[object, ...], /) -> Check:
        """The value is one of the options. Being equal is not enough: 1 is not `True`."""

    def satisfies(self, base: Check, predicate: Callable[[Any], object], /) -> Check:
        """The value passes `base`, and only then is the predicate called."""

    # These are details, so the value is of a class that has what they look at.

    def length_in(self, domain: Domain, /) -> Check: ...
    def items(self, checks: Sequence[Check], /) -> Check:
        """The tuple has one item for each check, which it passes."""

    def elements(self, check: Check, /) -> Check:
        """Every element passes. A mapping's elements are its keys."""

    def values(self, check: Check, /) -> Check: ...
    def has_every_key(self, keys: types.Type, /) -> Check: ...
    def field(self, name: str, expected: types.Type, /) -> Check:
        """The record's field is within the type, or is not set."""

    def entry(self, key: str, check: Check, is_required: bool, /) -> Check:
        """The dict's value at the key passes. Unless it is required, the key may be missing."""

    def has_valid_fields(self) -> Check:
        """The fields of an immutable record are within the types that its own class declares."""


def check_of(tests: Tests[Check], expected: types.Type) -> Check:
    """Invariants are left out: `rules` checks them when a record is made or changed."""
    match expected:
        case types.Bool():
            return tests.instance_of((bool,))
        case types.Integer(domain):
            return tests.integer_in(domain)
        case types.Text():
            return tests.instance_of((str,))
        case types.OneOf(options):
            return tests.one_of(options)
        case types.Union(options):
            return tests.any_of([tests.of_type(each) for each in options])
        case types.Refined(base, predicate):
            return tests.satisfies(tests.of_type(base), predicate)
        case types.Product(items):
            return tests.instance_of((tuple,), tests.items([tests.of_type(each) for each in items]))
        case types.Collection(kind, element, _, length, is_total):
            size = [] if length == types.ANY_LENGTH else [tests.length_in(length)]
            keys = [tests.has_every_key(element)] if is_total else []
            return tests.instance_of((kind,), *size, *_contents(tests, expected), *keys)
        case types.Record(cls):
            # A mutable record's fields are checked between its methods, but it does not know its arguments.
            declared = [] if expected.is_mutable else [tests.has_valid_fields()]
            generic = expected.fields.items() if expected.arguments else ()
            applied = [tests.field(name, each) for name, each in generic]
            return tests.instance_of((cls,), *declared, *applied)
        case types.Entries(fields=fields, required=required):
            entries = [tests.entry(key, tests.of_type(each), key in required) for key, each in fields.items()]
            return tests.instance_of((dict,), *entries)
        case types.Deferred():
            return tests.later(lambda: expected.known)
        case types.Opaque(_, classes) if contents := _contents(tests, expected):
            # Going through any other iterable might use it up, or never end.
            built_in = tests.instance_of(BUILT_IN_COLLECTIONS, *contents, otherwise=True)
            return tests.instance_of(classes, built_in)
        case types.Opaque(_, classes):
            return tests.instance_of(classes)
    raise AssertionError(expected)


def _contents(tests: Tests[Check], expected: types.Collection | types.Opaque) -> list[Check]:
    parts = ((tests.elements, expected.element), (tests.values, expected.value))
    return [each(tests.of_type(part)) for each, part in parts if part is not None]
