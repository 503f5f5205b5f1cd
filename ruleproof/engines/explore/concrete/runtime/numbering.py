"""The compiled form of `scratch.Numbering`: a hash table of flat values, which are compared in full."""

from __future__ import annotations

from ruleproof.engines.explore.concrete.runtime.flat import write_flat
from ruleproof.engines.explore.concrete.runtime.words import (
    DEEPEST,
    HEADER,
    OPAQUE,
    Heap,
    boxed,
    bytes_at,
    linked,
    move_words,
    new_object,
    words_at,
)
from ruleproof.engines.explore.kernels.memory import Bytes, Words

_MIXER = 0x9E3779B97F4A7C15
_FIELDS, _WORDS_AN_ENTRY = 6, 24


class Table(int):
    room: int
    last: int
    """The number that was given last."""
    forgotten: int
    """The number that had been given last when the table was emptied."""
    slots: Words
    """There are twice as many as `room`. Each is 0, or the address of a number, a size and a flat value."""
    free: Words
    end: int


def _table_in(word: int) -> Table:
    return word + HEADER  # type: ignore[return-value]


def _empty(table: Table) -> None:
    for at in range(2 * table.room):
        table.slots[at] = 0
    table.forgotten, table.free = table.last, table.slots + 2 * table.room


@linked
def new_numbering(heap: Heap, room: int) -> int:
    if made := new_object(heap, OPAQUE, 0, _FIELDS + (2 + _WORDS_AN_ENTRY) * room):
        table = _table_in(made)
        table.room, table.last, table.slots, table.end = room, 0, words_at(table + 8 * _FIELDS), heap.top
        _empty(table)
    return made


def _are_alike(a: Words, b: Words, count: int) -> int:
    for at in range(count):
        if a[at] != b[at]:
            return 0
    return 1


def _pad(end: Bytes) -> None:
    for at in range(8):
        end[at] = 0


@linked
def numbered(heap: Heap, numbering: int, word: int) -> int:
    """The entry is first written into the free memory."""
    table, entry = _table_in(numbering), words_at(heap.top)
    heap.cursor = bytes_at(entry + 2)
    if not write_flat(heap, word, DEEPEST):
        return 0
    _pad(heap.cursor)
    size, digest = (heap.cursor + 7 - heap.top) // 8, 0
    entry[1] = size
    for at in range(1, size):
        digest = (digest ^ digest >> 29 ^ entry[at]) * _MIXER
    slot = (digest >> 32) * 2 * table.room >> 32
    while known := words_at(table.slots[slot]):
        if _are_alike(known + 1, entry + 1, size - 1):
            return boxed(known[0])
        slot = (slot + 1) % (2 * table.room)
    if table.last - table.forgotten == table.room or table.free + size > table.end:
        _empty(table)
        slot = (digest >> 32) * 2 * table.room >> 32
    table.last += 1
    if table.free + size <= table.end:
        entry[0], table.slots[slot] = table.last, table.free
        move_words(table.free, entry, size)
        table.free += size
    return boxed(table.last)
