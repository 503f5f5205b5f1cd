"""A pool of rows of words, in which each row is stored once and is known by its place: its handle.

Many threads may look rows up and add them. Which row gets which handle then depends on their timing, so each
row also has a header, made from its content alone, and whatever must be repeatable goes by that.

A row starts with the handles that it holds, if any. A row of zeros, and the empty set, have the handle 0.
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.intrinsics import Instruction
from ruleproof.engines.explore.kernels.memory import Struct, Words

LENGTH = 0xFFFF
"""These bits of a header hold the length of the row, and the others its hash."""

_HANDLE = 0xFFFFFFFF


class Pool(Struct):
    cells: Words
    """A handle is the place of a header in here, which the row follows."""
    slots: Words
    """An open-addressed table. A slot has a handle, below the upper half of its header."""
    mask: int
    is_full: int
    room: int
    is_open: int
    """Only for a pool of labels: whether moves are labelled now."""
    lock: Words
    used: int
    count: int


def _acquired(place: Words) -> int:
    raise Instruction("load atomic i64, ptr {} acquire, align 8")


def _exchanged(place: Words, value: int) -> int:
    raise Instruction("atomicrmw xchg ptr {}, i64 {} acq_rel")


def intern_row(pool: Pool, row: Words, handles: int, length: int) -> int:
    """Give the handle of the row. If there is no room to add it, set `is_full` and give 0."""
    cells, mixed, bits = pool.cells, length, 0
    for at in range(length):
        word = row[at]
        bits |= word
        if at < handles:
            word = cells[word]
        mixed = (mixed ^ word) * 0x9E3779B97F4A7C15
        mixed ^= mixed >> 32
    if bits == 0 and (length == 0 or handles < length):  # A set may have a row of zeros as its member.
        return 0
    header = mixed * 0xBF58476D1CE4E5B9 >> 16 << 16 | length
    if (found := _acquired(_slot(pool, row, header)) & _HANDLE) != 0 and _has(pool, found, row, header):
        return found
    while _exchanged(pool.lock, 1) != 0:
        continue
    found = _add(pool, row, header)
    _exchanged(pool.lock, 0)
    return found


def _has(pool: Pool, handle: int, row: Words, header: int) -> int:
    stored = pool.cells + handle
    if stored[0] != header:
        return 0
    changed = 0
    for at in range(header & LENGTH):
        changed |= stored[1 + at] ^ row[at]
    return changed == 0


def _slot(pool: Pool, row: Words, header: int) -> Words:
    """Give the slot that has the row, or else an empty one. Another thread may fill that at any time."""
    at = header >> 32 & pool.mask
    while (held := _acquired(pool.slots + at)) != 0:
        if held >> 32 == header >> 32 and _has(pool, held & _HANDLE, row, header):
            break
        at = at + 1 & pool.mask
    return pool.slots + at


def _add(pool: Pool, row: Words, header: int) -> int:
    slot, handle, length = _slot(pool, row, header), pool.used, header & LENGTH
    if slot[0] != 0:
        return slot[0] & _HANDLE
    if handle + 1 + length > pool.room or 2 * pool.count > pool.mask:
        pool.is_full = 1
        return 0
    pool.cells[handle] = header
    for at in range(length):
        pool.cells[handle + 1 + at] = row[at]
    pool.used, pool.count = handle + 1 + length, pool.count + 1
    _exchanged(slot, header >> 32 << 32 | handle)
    return handle


def intern_set(pool: Pool, members: Words, count: int) -> int:
    """Sort the handles by their headers, and intern them as a row. They are mostly in order already."""
    cells = pool.cells
    for end in range(1, count):
        member, at = members[end], end
        while at > 0 and _follows(cells, members[at - 1], member):
            members[at] = members[at - 1]
            at -= 1
        members[at] = member
    return intern_row(pool, members, count, count)


def _follows(cells: Words, a: int, b: int) -> int:
    if cells[a] == cells[b]:
        return a > b
    return cells[a] > cells[b]


def move_slots(pool: Pool, old: Words, count: int) -> None:
    """Fill the pool's new table from the old one, which has so many slots."""
    for slot in range(count):
        if old[slot] != 0:
            at = old[slot] >> 32 & pool.mask
            while pool.slots[at] != 0:
                at = at + 1 & pool.mask
            pool.slots[at] = old[slot]
