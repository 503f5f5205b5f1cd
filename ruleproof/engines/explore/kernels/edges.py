"""The graph of a finished search: for each state, the numbers of its successors."""

from __future__ import annotations

from ruleproof.engines.explore.kernels.frontier import Search, Workspace
from ruleproof.engines.explore.kernels.intrinsics import call, prefetch
from ruleproof.engines.explore.kernels.memory import Numbers, Signed, Struct, Words
from ruleproof.engines.explore.kernels.states import WORDS, expand, find, hashed, home

NOWHERE = 0xFFFFFFFF
"""This is the target of a move that leads beyond a limit of the search."""

BEYOND = 1 << 32
"""This bit is set in the number of a move that leads out of the constraint."""

BATCH = 256
_AHEAD = 16


class Edges(Struct):
    """The edges that leave the states from `first` up to `end`, in compressed sparse rows."""

    first: int
    end: int
    starts: Words
    """The edges of state `first + n` are those from `starts[n]` up to `starts[n + 1]`."""
    targets: Numbers
    moves: Numbers

    def of(self, state: int) -> range:
        return range(self.starts[state - self.first], self.starts[state - self.first + 1])


def number_states(search: Search, numbers: Numbers) -> None:
    """Give each occupied slot of the table the number of its state in the queue, plus 1."""
    table, bits = search.table, search.bits
    for at in range(search.count):
        _prefetch_slot(search, numbers, search.queue + min(at + _AHEAD, search.count - 1) * WORDS)
        state = search.queue + at * WORDS
        numbers[find(table, bits, state, hashed(state))] = at + 1


def _prefetch_slot(search: Search, numbers: Numbers, state: Words) -> None:
    slot = home(hashed(state), search.bits)
    prefetch(search.table + slot * WORDS)
    prefetch(numbers + slot)


def link(search: Search, workspace: Workspace, numbers: Numbers, edges: Edges) -> None:
    """Fill in the edges by expanding their states again. No alert may be armed."""
    table, bits, batch = search.table, search.bits, workspace.successors
    done, size = 0, 0
    for head in range(edges.first, edges.end):
        edges.starts[head - edges.first] = done + size
        more = expand(search.queue + head * WORDS, batch + size * (WORDS + 1), workspace.signals)
        for at in range(size, size + more):
            _prefetch_slot(search, numbers, batch + at * (WORDS + 1))
        size += more
        if size >= BATCH or head + 1 == edges.end:
            for at in range(size):
                state = batch + at * (WORDS + 1)
                edges.targets[done + at] = numbers[find(table, bits, state, hashed(state))] - 1
                edges.moves[done + at] = state[WORDS]
                if state[WORDS] & BEYOND:
                    edges.targets[done + at] = NOWHERE
            done, size = done + size, 0
    edges.starts[edges.end - edges.first] = done


def observe_all(search: Search, observer: int, values: Signed) -> None:
    for at in range(search.count):
        values[at] = call(observer, search.queue + at * WORDS, 0, 0)
