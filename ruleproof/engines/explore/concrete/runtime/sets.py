"""Sets and mappings, which find an item by binary search."""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.comparing import UNDECIDED, is_hashable, ranked
from ruleproof.engines.explore.concrete.runtime.sequences import copy_of, push, push_at, take_out
from ruleproof.engines.explore.concrete.runtime.words import (
    COLLECTION,
    DEEPEST,
    FALSE,
    LIST,
    MAPPING,
    NONE,
    SET_LIKE,
    TRUE,
    UNORDERED,
    Heap,
    Object,
    boolean,
    is_a,
    is_object,
    linked,
    linked_reader,
    may_change,
    new_object,
    opened,
)

ONLY_LEFT, IN_BOTH, ONLY_RIGHT = 1, 2, 4


@linked_reader
def located(value: Object, key: int) -> int:
    """Give twice the rank that the key has or would have, plus 1 if it is there. Give -1 to give up."""
    if is_object(key) and not is_hashable(key, DEEPEST):
        return -1
    low, high = 0, value.length
    while low < high:
        middle = low + high >> 1
        at = middle
        if value.head & MAPPING:
            at = value.ranks.items[middle]
        order = ranked(key, value.items[at], DEEPEST)
        if order == 0:
            return 2 * middle + 1
        if order == UNDECIDED:
            return -1
        if order < 0:
            high = middle
        else:
            low = middle + 1
    return 2 * low


@linked
def include(heap: Heap, value: Object, word: int) -> int:
    """Add to a set that is being built, whatever its age."""
    if (found := located(value, word)) < 0:
        return 0
    if found & 1:
        return NONE
    return push_at(heap, value, found >> 1, word)


@linked
def set_of(heap: Heap, source: int, head: int) -> int:
    if not is_a(source, COLLECTION):
        return 0
    if is_a(source, SET_LIKE):
        return copy_of(heap, opened(source), head)
    made = new_object(heap, head, 0, opened(source).length)
    for at in range(opened(source).length):
        if not made or not include(heap, made, opened(source).items[at]):
            return 0
    return made


@linked
def merged(heap: Heap, a: Object, b: Object, kept: int) -> int:
    """Give the set of the items that lie in the `kept` parts of a Venn diagram."""
    made, left, right = new_object(heap, a.head, 0, a.length + b.length), 0, 0
    while made and (left < a.length or right < b.length):
        order = (left == a.length) - (right == b.length)
        if order == 0 and (order := ranked(a.items[left], b.items[right], DEEPEST)) == UNDECIDED:
            return 0
        if kept >> order + 1 & 1:
            if order > 0:
                made.items[made.length] = b.items[right]
            else:
                made.items[made.length] = a.items[left]
            made.length += 1
        left, right = left + (order <= 0), right + (order >= 0)
    return made


@linked_reader
def is_subset(a: Object, b: Object, or_equal: int) -> int:
    for at in range(a.length):
        if (found := located(b, a.items[at])) < 0:
            return 0
        if found & 1 == 0:
            return FALSE
    return boolean(a.length < b.length + or_equal)


@linked
def new_mapping(heap: Heap, head: int) -> Object:
    """The two items of the object are its fields `values` and `ranks`. Its keys will lie elsewhere."""
    made, values = new_object(heap, head, 0, 2), new_object(heap, LIST, 0, 4)
    ranks, keys = new_object(heap, LIST, 0, 4), new_object(heap, LIST, 0, 4)
    if not (made and values and ranks and keys):
        return opened(0)
    made.values, made.ranks, made.items, made.room = values, ranks, keys.items, keys.room
    return made


@linked
def enter(heap: Heap, value: Object, key: int, word: int) -> int:
    """Set a key of a mapping that is being built, whatever its age. Tells whether the key is new."""
    if (found := located(value, key)) < 0:
        return 0
    if found & 1:
        value.values.items[value.ranks.items[found >> 1]] = word
        return FALSE
    if push_at(heap, value.ranks, found >> 1, value.length) and push(heap, value.values, word):
        return TRUE * (push(heap, value, key) != 0)
    return 0


@linked
def enter_all(heap: Heap, value: Object, source: int) -> int:
    if not is_a(source, MAPPING):
        return 0
    other = opened(source)
    value.head |= other.head & UNORDERED * (other.length > 1)
    for at in range(other.length):
        if not enter(heap, value, other.items[at], other.values.items[at]):
            return 0
    return value


def mapping_of(heap: Heap, source: int, head: int) -> int:
    if made := new_mapping(heap, head):
        return enter_all(heap, made, source)
    return 0


# The methods. Each takes the heap, an object of its kind, and its arguments.


def set_add(heap: Heap, value: Object, word: int) -> int:
    if may_change(heap, value, SET_LIKE):
        return include(heap, value, word)
    return 0


@linked
def set_discard(heap: Heap, value: Object, word: int) -> int:
    if not may_change(heap, value, SET_LIKE) or (found := located(value, word)) < 0:
        return 0
    if found & 1:
        take_out(value, found >> 1)
    return NONE


def looked_up(value: Object, key: int, default: int) -> int:
    if (found := located(value, key)) < 0:
        return 0
    if found & 1:
        return value.values.items[value.ranks.items[found >> 1]]
    return default


def mapping_get(heap: Heap, value: Object, key: int, default: int) -> int:
    return looked_up(value, key, default)
