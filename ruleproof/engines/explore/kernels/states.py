"""Packed states, the table that holds each of them whole, and the compiled machine's side of a search.

The table is open-addressed, and cut into shards by the top bits of the hash. A probe stays within its shard,
so threads that have different shards need no locks. States of one word are probed a cache line at a time,
which spares most of the branches that the processor would mispredict.
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.intrinsics import call, lowest_bit, places_of, prefetch
from ruleproof.engines.explore.kernels.memory import Words

WORDS = 1
"""A state has so many words. Each translation replaces this constant."""

LINE = 8
"""A cache line has so many words."""

SHARD_BITS = 6
SHARDS = 1 << SHARD_BITS

ALERT, MOVE, GAVE_UP, CODE, MEMO, ENDS = range(6)
"""These are the cells of `signals`. `CODE` holds the address of `@expand`, and `MEMO` 0 or the address of
`MEMO_WORDS` words in which moves are remembered. The cells from `ENDS` on hold the count of successors after
each operation, and then a flag for each alert that is armed."""

MEMO_WORDS = 1 << 19


def expand(state: Words, successors: Words, signals: Words) -> int:
    """Check the state, and write each successor with its move. Give their count, or -1 at an alert."""
    return call(signals[CODE], state, successors, signals)


def roughly_hashed(state: Words) -> int:
    """Its top bits are good enough for a cache, where a collision costs little."""
    mixed = 0
    for at in range(WORDS):
        mixed = (mixed ^ mixed >> 32 ^ state[at]) * 0x9E3779B97F4A7C15
    return mixed


def hashed(state: Words) -> int:
    mixed = roughly_hashed(state)
    return (mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9


def shard_of(mixed: int) -> int:
    return mixed >> 64 - SHARD_BITS


def home(mixed: int, bits: int) -> int:
    """Give the first slot to probe, in a table whose shards have `1 << bits` slots each."""
    slot = mixed >> 64 - SHARD_BITS - bits
    return slot - slot % LINE * (WORDS == 1)


def prefetch_slot(table: Words, bits: int, state: Words) -> None:
    """A probe among longer states may well run on into the next cache line."""
    place = table + home(hashed(state), bits) * WORDS
    prefetch(place)
    if WORDS > 1:
        prefetch(place + min(LINE, 4 * WORDS - 1))


def distance(start: int, end: int) -> int:
    """Count the words between two addresses."""
    return (end - start) // 8


def differ(a: Words, b: Words) -> int:
    changed = 0
    for at in range(WORDS):
        changed |= a[at] ^ b[at]
    return changed != 0


def copy(target: Words, source: Words) -> None:
    for at in range(WORDS):
        target[at] = source[at]


def find(table: Words, bits: int, state: Words, mixed: int) -> int:
    """Give the slot that has the state, or else the empty one where it belongs. No state starts with 0."""
    slot, mask = home(mixed, bits), (1 << bits) - 1
    if WORDS == 1:
        while (places := places_of(table + slot, state[0])) == 0:
            slot = slot - (slot & mask) + (slot + LINE & mask)
        return slot + lowest_bit(places)
    while table[slot * WORDS] != 0 and differ(table + slot * WORDS, state):
        slot = slot - (slot & mask) + (slot + 1 & mask)
    return slot
