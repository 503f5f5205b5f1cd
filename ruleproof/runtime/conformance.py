"""Whether a Python value lies within a type, by the rules of `type_rules`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from enum import Enum
from functools import reduce
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Collection, Record, Type
from ruleproof.logic.domain import Domain
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.type_rules import Tests, check_of

Check = Callable[[Any], bool]
_MOST_REMEMBERED = 1 << 16


@cache
def checker(expected: Type) -> Check:
    """The function that tells whether a value lies within the type."""
    check = check_of(_ConcreteTests(), expected)
    is_costly = isinstance(expected, Collection | Record) and not expected.is_mutable
    return _remembering(expected, check) if is_costly else check


class _ConcreteTests(Tests[Check]):
    of_type = staticmethod(checker)

    def instance_of(self, classes: tuple[type, ...], *details: Check, otherwise: bool = False) -> Check:
        if not details:
            return lambda value: isinstance(value, classes) or otherwise
        passes = reduce(_both, details)
        return lambda value: passes(value) if isinstance(value, classes) else otherwise

    def later(self, expected: Callable[[], Type]) -> Check:
        return lambda value: checker(expected())(value)

    def any_of(self, checks: Sequence[Check]) -> Check:
        return reduce(_either, checks) if checks else lambda value: False

    def integer_in(self, domain: Domain) -> Check:
        low, high, _ = domain
        return lambda value: isinstance(value, int) and low <= value <= high

    def one_of(self, options: tuple[object, ...]) -> Check:
        identities = set(map(id, options))
        literals = [each for each in options if not (each is None or isinstance(each, Enum | bool))]
        if not literals:
            return lambda value: id(value) in identities
        return lambda value: (
            id(value) in identities
            or any(isinstance(value, type(each)) and value == each for each in literals)
        )

    def satisfies(self, base: Check, predicate: Callable[[Any], object]) -> Check:
        return lambda value: base(value) and bool(predicate(value))

    def length_in(self, domain: Domain) -> Check:
        return lambda value: domain.has(len(value))

    def items(self, checks: Sequence[Check]) -> Check:
        return lambda value: (
            len(value) == len(checks) and all(check(each) for check, each in zip(checks, value, strict=True))
        )

    def elements(self, check: Check) -> Check:
        return lambda value: all(map(check, value))

    def values(self, check: Check) -> Check:
        return lambda value: all(map(check, value.values()))

    def has_every_key(self, keys: Type) -> Check:
        return lambda value: len(value) == _count(keys)

    def field(self, name: str, expected: Type) -> Check:
        inside: set[int] = set()  # A mutable record may hold itself.

        def check(value: object) -> bool:
            if id(value) in inside or not hasattr(value, name):
                return True
            inside.add(id(value))
            try:
                return checker(expected)(getattr(value, name))
            finally:
                inside.discard(id(value))

        return check

    def entry(self, key: str, check: Check, is_required: bool) -> Check:
        return lambda value: check(value[key]) if key in value else not is_required

    def has_valid_fields(self) -> Check:
        return has_valid_fields


def _either(first: Check, second: Check) -> Check:
    return lambda value: first(value) or second(value)


def _both(first: Check, second: Check) -> Check:
    return lambda value: first(value) and second(value)


def _remembering(expected: Type, check: Check) -> Check:
    """An immutable value that has passed once is not walked again."""
    passed: dict[int, object] = {}

    def remembered(value: object) -> bool:
        if id(value) in passed:
            return True
        if not check(value):
            return False
        if not expected.holds_mutable:
            if len(passed) > _MOST_REMEMBERED:
                passed.clear()
            passed[id(value)] = value
        return True

    return remembered


@cache
def _count(keys: Type) -> float:
    listed = listed_values(keys)
    return math.inf if listed is None else len(set(listed))


def has_valid_fields(instance: object) -> bool:
    for name, expected in record_type(type(instance)).fields.items() if is_record(type(instance)) else ():
        if hasattr(instance, name) and not checker(expected)(getattr(instance, name)):
            return False
    return True
