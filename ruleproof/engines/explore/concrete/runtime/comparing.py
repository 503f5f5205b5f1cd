"""Equality, Python's order, and the order in which sets keep their items."""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.words import (
    ATOM,
    DEEPEST,
    FALSE,
    LIST,
    MAPPING,
    MUTABLE,
    OPAQUE,
    SEQUENCE,
    SET_LIKE,
    SORTABLE,
    TRUE,
    Object,
    boolean,
    is_object,
    linked_reader,
    number,
    opened,
    seldom,
    without_bool,
)

UNDECIDED = 2


def parts_in(value: Object) -> int:
    return value.length << (value.head & MAPPING != 0)


def part_of(value: Object, at: int) -> int:
    """The parts of a mapping are its keys and values in turn, in the sorted order of the keys."""
    if value.head & MAPPING == 0:
        return value.items[at]
    if at & 1:
        return value.values.items[value.ranks.items[at >> 1]]
    return value.items[value.ranks.items[at >> 1]]


def _family(value: Object) -> int:
    """Objects can be equal only within a family, as a set and a frozenset can."""
    if value.head & SEQUENCE:
        return value.head & LIST
    if value.head & (SET_LIKE | MAPPING):
        return value.head & (SET_LIKE | MAPPING)
    return value.head


def identical(a: int, b: int) -> int:
    """Which other values are one object in CPython is not known here."""
    if (a & 3 == ATOM) | (b & 3 == ATOM):
        return boolean(a == b)
    return 0


def equal(a: int, b: int) -> int:
    if (a & b & 1) | (a & 7 == ATOM) | (b & 7 == ATOM):
        return boolean(a == b)
    return equal_within(a, b, DEEPEST)


@seldom
@linked_reader
def equal_within(a: int, b: int, depth: int) -> int:
    if a == b:
        return TRUE
    if not is_object(a) or not is_object(b):
        return boolean(without_bool(a) == without_bool(b))
    x, y = opened(a), opened(b)
    if depth == 0 or x.head & OPAQUE:
        return 0
    if x.length != y.length or _family(x) != _family(y):
        return FALSE
    for at in range(parts_in(x)):
        first, second = part_of(x, at), part_of(y, at)
        if first != second and (found := equal_within(first, second, depth - 1)) != TRUE:
            return found
    return TRUE


@linked_reader
def is_hashable(word: int, depth: int) -> int:
    """A value that is hashable here is also immutable throughout."""
    if not is_object(word):
        return 1
    value = opened(word)
    if depth == 0 or value.head & (MUTABLE | OPAQUE):
        return 0
    for at in range(parts_in(value)):
        if is_object(part_of(value, at)) and not is_hashable(part_of(value, at), depth - 1):
            return 0
    return 1


@linked_reader
def ranked(a: int, b: int, depth: int) -> int:
    """Compare hashable values by a total order, and give -1, 0 or 1.

    Values that are equal and can be told apart, as 1 and True, are `UNDECIDED`. Which of two such values a
    set keeps is not modelled.
    """
    if a == b:
        return 0
    if is_object(a) != is_object(b):
        return is_object(a) - is_object(b)
    if not is_object(a):
        if without_bool(a) == without_bool(b):
            return UNDECIDED
        return 2 * (without_bool(a) > without_bool(b)) - 1
    x, y = opened(a), opened(b)
    if depth == 0:
        return UNDECIDED
    if _family(x) != _family(y):
        return 2 * (_family(x) > _family(y)) - 1
    if x.length != y.length:
        return 2 * (x.length > y.length) - 1
    for at in range(parts_in(x)):
        first, second = part_of(x, at), part_of(y, at)
        if first != second and (found := ranked(first, second, depth - 1)):
            return found
    return UNDECIDED * (x.head != y.head)


@linked_reader
def precedes(a: int, b: int, or_equal: int, depth: int) -> int:
    """Python's `<` or `<=`, for all but sets."""
    if without_bool(a) & without_bool(b) & 1:
        return boolean(number(without_bool(a)) < number(without_bool(b)) + or_equal)
    if not is_object(a) or not is_object(b) or depth == 0:
        return 0
    x, y = opened(a), opened(b)
    if x.head & (SEQUENCE | SORTABLE) == 0 or _family(x) != _family(y):
        return 0
    for at in range(min(x.length, y.length)):
        if (found := equal(x.items[at], y.items[at])) == FALSE:
            return precedes(x.items[at], y.items[at], or_equal, depth - 1)
        if found == 0:
            return 0
    return boolean(x.length < y.length + or_equal)
