"""The graph of a finished search: for each state, the numbers of its successors."""

from __future__ import annotations

from ruleproof.engines.explore.kernels.dialect import Block, Numbers, Signed, Words, call, prefetch
from ruleproof.engines.explore.kernels.frontier import Lane, Search
from ruleproof.engines.explore.kernels.states import WORDS, expand, find, hashed, home

NOWHERE = 0xFFFFFFFF
"""The target of a move that leads beyond a limit of the search."""

BATCH = 256
_AHEAD = 16


class Edges(Block):
    """Of the states from `first` up to `end`."""

    first: int
    end: int
    starts: Words
    """Where each state's edges start, counted from the first state, and where the last one's end."""
    targets: Numbers
    moves: Numbers


def number_states(search: Search, numbers: Numbers) -> None:
    """For each slot of the table, 1 + its state's place in the queue."""
    table, bits = search.table, search.bits
    for at in range(search.count):
        _prefetch_slot(search, numbers, search.queue + min(at + _AHEAD, search.count - 1) * WORDS)
        state = search.queue + at * WORDS
        numbers[find(table, bits, state, hashed(state))] = at + 1


def _prefetch_slot(search: Search, numbers: Numbers, state: Words) -> None:
    slot = home(hashed(state), search.bits)
    prefetch(search.table + slot * WORDS)
    prefetch(numbers + slot)


def link(search: Search, lane: Lane, numbers: Numbers, edges: Edges) -> None:
    """No alert may be armed."""
    table, bits, batch = search.table, search.bits, lane.successors
    done, size = 0, 0
    for head in range(edges.first, edges.end):
        edges.starts[head - edges.first] = done + size
        more = expand(search.queue + head * WORDS, batch + size * (WORDS + 1), lane.signals)
        for at in range(size, size + more):
            _prefetch_slot(search, numbers, batch + at * (WORDS + 1))
        size += more
        if size >= BATCH or head + 1 == edges.end:
            for at in range(size):
                state = batch + at * (WORDS + 1)
                edges.targets[done + at] = numbers[find(table, bits, state, hashed(state))] - 1
                edges.moves[done + at] = state[WORDS]
            done, size = done + size, 0
    edges.starts[edges.end - edges.first] = done


def observe_all(search: Search, observer: int, values: Signed) -> None:
    for at in range(search.count):
        values[at] = call(observer, search.queue + at * WORDS, 0, 0)
