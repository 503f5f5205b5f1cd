"""Breadth-first search, on any number of threads, that finds states in the same order as one thread.

A round takes some slices of the current level, and has three steps:

1. `generate`: threads take slices, make their successors, drop those in a cache of recent states, and sort
   the rest into one bucket for each shard.
2. `insert`: threads take shards, and go through their buckets slice by slice, keeping what is new. The slots
   of the next bucket are prefetched meanwhile, so that the cache misses overlap.
3. `commit`: threads take slices again, and put what was kept into the queue, back in the order of its making.
   Neighbors in the queue then have many successors in common, which the first step can drop.

A level of a few states is not worth a round, and `expand_serially` takes it state by state.
"""

from __future__ import annotations

from ruleproof.engines.explore.kernels.intrinsics import fetch_add, is_set, prefetch
from ruleproof.engines.explore.kernels.memory import Numbers, Struct, Words
from ruleproof.engines.explore.kernels.states import (
    ALERT,
    ENDS,
    MOVE,
    SHARDS,
    WORDS,
    copy,
    differ,
    distance,
    expand,
    find,
    hashed,
    prefetch_slot,
    roughly_hashed,
    shard_of,
)

MOST_SLICES = 160
RECENT_BITS = 16
NARROW = 128
_STATES_BETWEEN_PAUSES = 1 << 14

STOP, TALLY = 2, 3
"""A slice's report has the `ALERT` (or -1) and the `MOVE`, where it stopped, and the sum of its `ENDS`."""

TICKET, USED, CANCELLED = 0, 8, 16
"""These are the cells of `shared`. They lie a cache line apart, because all threads use them."""


class Search(Struct):
    queue: Words
    parents: Numbers
    count: int
    capacity: int
    head: int
    level_end: int
    depth: int
    max_depth: int
    max_states: int
    is_cut: int
    table: Words
    bits: int
    loads: Words
    operations: int
    stride: int
    rank: int
    """A state's number is its place in the queue times the stride, plus the rank."""
    slice_size: int
    slices: int
    arena: Words
    """This holds the buckets. An entry is a state, then its place in the slice and its parent's number."""
    bounds: Words
    """For each slice, this holds where each bucket starts and where the last one ends."""
    kept: Words
    """This counts the new states of each shard and slice."""
    places: Words
    """This holds where the new states of each slice start in the queue."""
    reports: Words
    tally: Words
    shared: Words


class Workspace(Struct):
    signals: Words
    successors: Words
    pending: Words
    recent: Words
    order: Numbers
    places: Words


def most_load(bits: int) -> int:
    return 3 << bits >> 2


def limit_of(search: Search) -> int:
    """Give the most states that may be kept, which is none at the greatest depth."""
    return search.max_states * (search.depth < search.max_depth)


def descend(search: Search) -> None:
    search.level_end = search.count
    search.depth += 1


def expand_serially(search: Search, workspace: Workspace) -> int:
    """Expand narrow levels. Give 1 for a mere pause, and 0 at the end or where a round is needed."""
    for _ in range(_STATES_BETWEEN_PAUSES):
        if search.head == search.count or is_set(search.shared + CANCELLED):
            return 0
        if search.head == search.level_end:
            descend(search)
        if search.level_end - search.head > NARROW:
            return 0
        size = expand(search.queue + search.head * WORDS, workspace.successors, workspace.signals)
        if size < 0 or search.count + size > search.capacity:
            return 0
        for at in range(size):
            shard = shard_of(hashed(workspace.successors + at * (WORDS + 1)))
            if search.loads[shard] + size > most_load(search.bits):
                return 0
        for at in range(size):
            _add(search, workspace.successors + at * (WORDS + 1))
        for at in range(search.operations):
            search.tally[at] += workspace.signals[ENDS + at]
        search.head += 1
    return 1


def _add(search: Search, state: Words) -> None:
    mixed, count = hashed(state), search.count
    place = search.table + find(search.table, search.bits, state, mixed) * WORDS
    if place[0] == 0 and count >= limit_of(search):
        search.is_cut = 1
    elif place[0] == 0:
        copy(place, state)
        copy(search.queue + count * WORDS, state)
        search.loads[shard_of(mixed)] += 1
        search.parents[count], search.count = search.head, count + 1


def generate(search: Search, workspace: Workspace) -> None:
    while (job := fetch_add(search.shared + TICKET, 1)) < search.slices:
        sort_into_buckets(search, workspace, job, _expand_slice(search, workspace, job))


def _expand_slice(search: Search, workspace: Workspace, job: int) -> int:
    """Put the slice's successors that are not in the cache into `pending`, and give their count."""
    signals, successors = workspace.signals, workspace.successors
    pending, recent = workspace.pending, workspace.recent
    report, entry = search.reports + job * (TALLY + search.operations + 8), pending
    first = search.head + job * search.slice_size
    report[ALERT], report[STOP] = -1, min(first + search.slice_size, search.level_end)
    for at in range(search.operations):
        report[TALLY + at] = 0
    for head in range(first, report[STOP]):
        if is_set(search.shared + CANCELLED):
            report[STOP] = head
            break
        state, number = search.queue + head * WORDS, head * search.stride + search.rank
        size = expand(state, successors, signals)
        if size < 0:
            report[ALERT], report[MOVE], report[STOP] = signals[ALERT], signals[MOVE], head
            break
        for at in range(search.operations):
            report[TALLY + at] += signals[ENDS + at]
        copy(_cache_slot(recent, state), state)
        for at in range(size):  # This avoids a branch, which would often be mispredicted.
            successor = successors + at * (WORDS + 1)
            seen = _cache_slot(recent, successor)
            is_unseen = differ(seen, successor)
            for word in range(WORDS):
                seen[word], entry[word] = successor[word], successor[word]
            entry[WORDS] = number
            entry += is_unseen * (WORDS + 1)
    return distance(pending, entry) // (WORDS + 1)


def _cache_slot(recent: Words, state: Words) -> Words:
    return recent + (roughly_hashed(state) >> 64 - RECENT_BITS) * WORDS


def sort_into_buckets(search: Search, workspace: Workspace, job: int, count: int) -> None:
    bounds, arena = search.bounds + job * (SHARDS + 1), search.arena
    places, pending = workspace.places, workspace.pending
    for shard in range(SHARDS):
        places[shard] = 0
    for at in range(count):
        places[shard_of(hashed(pending + at * (WORDS + 1)))] += 1
    bounds[0] = fetch_add(search.shared + USED, count)
    for shard in range(SHARDS):
        bounds[shard + 1], places[shard] = bounds[shard] + places[shard], bounds[shard]
    for at in range(count):
        entry = pending + at * (WORDS + 1)
        shard = shard_of(hashed(entry))
        target = arena + places[shard] * (WORDS + 1)
        copy(target, entry)
        target[WORDS] = entry[WORDS] & 0xFFFFFFFF | at << 32
        places[shard] += 1


def close(search: Search) -> int:
    """End the round with the first slice that stopped early. Give that slice's report, or 0."""
    for job in range(search.slices):
        report = search.reports + job * (TALLY + search.operations + 8)
        for at in range(search.operations):
            search.tally[at] += report[TALLY + at]
        is_whole = report[STOP] == min(search.head + search.slice_size, search.level_end)
        search.head = report[STOP]
        if not is_whole:
            search.slices = job + 1
            return report
    return 0


def worst_load(search: Search) -> int:
    """Give the most states that a shard will have if all of the round's entries are new."""
    worst = 0
    for shard in range(SHARDS):
        load = search.loads[shard]
        for job in range(search.slices):
            bucket = search.bounds + job * (SHARDS + 1) + shard
            load += bucket[1] - bucket[0]
        worst = max(worst, load)
    return worst


def insert(search: Search, workspace: Workspace) -> None:
    while (shard := fetch_add(search.shared + TICKET, 1)) < SHARDS:
        _insert_shard(search, shard)


def _insert_shard(search: Search, shard: int) -> None:
    table, bits, arena, slices = search.table, search.bits, search.arena, search.slices
    is_open, added, first = search.count < limit_of(search), 0, search.bounds + shard
    for at in range(first[0], first[1] * (slices > 0)):
        prefetch_slot(table, bits, arena + at * (WORDS + 1))
    for job in range(slices):
        bucket = first + job * (SHARDS + 1)
        ahead, ahead_end, end = 0, 0, bucket[0]
        if job + 1 < slices:
            ahead, ahead_end = bucket[SHARDS + 1], bucket[SHARDS + 2]
        if job + 2 < slices:
            later = bucket + 2 * (SHARDS + 1)
            for line in range(min(16, (later[1] - later[0]) * (WORDS + 1) // 8 + 1)):
                prefetch(arena + later[0] * (WORDS + 1) + 8 * line)
        for at in range(bucket[0], bucket[1]):
            if ahead < ahead_end:
                prefetch_slot(table, bits, arena + ahead * (WORDS + 1))
                ahead += 1
            entry = arena + at * (WORDS + 1)
            place = table + find(table, bits, entry, hashed(entry)) * WORDS
            is_new = place[0] == 0
            if is_open:
                copy(place, entry)
            kept = arena + end * (WORDS + 1)
            copy(kept, entry)
            kept[WORDS] = entry[WORDS]
            end += is_new
        for at in range(ahead, ahead_end):
            prefetch_slot(table, bits, arena + at * (WORDS + 1))
        search.kept[shard * MOST_SLICES + job] = end - bucket[0]
        added += end - bucket[0]
    search.loads[shard] += added * is_open


def reserve(search: Search) -> None:
    count = search.count
    for job in range(search.slices):
        search.places[job] = count
        for shard in range(SHARDS):
            count += search.kept[shard * MOST_SLICES + job]
    search.count = max(search.count, min(count, limit_of(search)))
    search.is_cut |= count > search.count


def commit(search: Search, workspace: Workspace) -> None:
    while (job := fetch_add(search.shared + TICKET, 1)) < search.slices:
        _commit_slice(search, workspace.order, job)


def _commit_slice(search: Search, order: Numbers, job: int) -> None:
    bounds, arena, count = search.bounds + job * (SHARDS + 1), search.arena, 0
    for at in range(bounds[SHARDS] - bounds[0]):
        order[at] = 0
    for shard in range(SHARDS):
        prefetch(arena + bounds[min(shard + 4, SHARDS)] * (WORDS + 1))
        for at in range(bounds[shard], bounds[shard] + search.kept[shard * MOST_SLICES + job]):
            order[arena[at * (WORDS + 1) + WORDS] >> 32] = at + 1
    for at in range(bounds[SHARDS] - bounds[0]):
        order[count] = order[at]
        count += order[at] != 0
    queue, parents, first = search.queue, search.parents, search.places[job]
    for at in range(min(count, search.count - first)):
        entry = arena + (order[at] - 1) * (WORDS + 1)
        copy(queue + (first + at) * WORDS, entry)
        parents[first + at] = entry[WORDS]


def rehash(search: Search, old: Words, old_bits: int, first: int, end: int) -> None:
    """Move these shards into the table, and clear their old slots, which must not be among the new ones.

    Slots are in the order of their hashes, so this reads and writes straight through.
    """
    table, bits = search.table, search.bits
    while (shard := first + fetch_add(search.shared + TICKET, 1)) < end:
        for slot in range(shard << old_bits, shard + 1 << old_bits):
            state = old + slot * WORDS
            if state[0] != 0:
                copy(table + find(table, bits, state, hashed(state)) * WORDS, state)
                state[0] = 0
