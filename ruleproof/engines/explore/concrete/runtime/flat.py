"""Values as bytes, in which they travel to and from CPython.

The bytes are numbers in LEB128. A value that is one word is that word. An object is its head, its length and
its items, and a mapping has each key followed by its value. Values that cannot be told apart have the same
bytes when they come from here, since sets and maps are written in their sorted order.
"""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.comparing import part_of, parts_in
from ruleproof.engines.explore.concrete.runtime.sets import enter, include, new_mapping
from ruleproof.engines.explore.concrete.runtime.words import (
    DICT,
    MAPPING,
    SET_LIKE,
    Heap,
    is_object,
    linked,
    new_object,
    opened,
)


def _write_number(heap: Heap, value: int) -> int:
    cursor = heap.cursor
    while value >> 7:
        cursor[0], cursor, value = value | 128, cursor + 1, value >> 7
    cursor[0], heap.cursor = value, cursor + 1
    return cursor < heap.end


def _read_number(heap: Heap) -> int:
    cursor, value, shift = heap.cursor, 0, 0
    while cursor[0] >> 7:
        value, cursor, shift = value | (cursor[0] & 127) << shift, cursor + 1, shift + 7
    heap.cursor = cursor + 1
    return value | cursor[0] << shift


@linked
def write_flat(heap: Heap, word: int, depth: int) -> int:
    if not is_object(word):
        return _write_number(heap, word)
    value = opened(word)
    if depth == 0 or not _write_number(heap, value.head) or not _write_number(heap, value.length):
        return 0
    for at in range(parts_in(value)):
        part = part_of(value, at)
        if value.head == DICT:
            part = value.items[at >> 1]
            if at & 1:
                part = value.values.items[at >> 1]
        if not write_flat(heap, part, depth - 1):
            return 0
    return 1


@linked
def read_flat(heap: Heap) -> int:
    head = _read_number(heap)
    if not is_object(head):
        return head
    length = _read_number(heap)
    if head & MAPPING:
        made = new_mapping(heap, head)
    else:
        made = new_object(heap, head, length * (head & SET_LIKE == 0), length)
    for at in range(length):
        if not made or not (part := read_flat(heap)):
            return 0
        if head & MAPPING:
            if not (value := read_flat(heap)) or not enter(heap, made, part, value):
                return 0
        elif head & SET_LIKE == 0:
            made.items[at] = part
        elif not include(heap, made, part):
            return 0
    return made
