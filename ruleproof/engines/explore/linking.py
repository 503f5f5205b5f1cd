"""The graph of a native search. Edges are made again when needed, since they outnumber the states."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.graph import Adjacency, Graph
from ruleproof.engines.explore.kernels import edges
from ruleproof.engines.explore.kernels.dialect import Numbers, Signed
from ruleproof.engines.explore.kernels.frontier import Workspace
from ruleproof.engines.explore.kernels.states import SHARDS
from ruleproof.engines.explore.memory import Array
from ruleproof.engines.explore.store import Store
from ruleproof.language.games import Action

_MOST_HELD = 1 << 22
"""A graph with more edges than this is gone through in parts."""


class NativeGraph(Graph):
    def __init__(self, machine: CompiledMachine, store: Store, starts: Mapping[bytes, Any]) -> None:
        self.request, self.memory = machine.request, store.memory
        self._machine, self._store, self._starts = machine, store, starts
        self.count, self.starts, self.moves = store.search.count, len(starts), store.program.moves
        self._transitions = store.progress().tally[-1]
        self._whole: Adjacency | None = None
        store.arm([False] * store.program.alerts)
        self._numbers = Array(Numbers, SHARDS << store.search.bits, self.memory)
        store.code.bound(edges.number_states)(store.search, self._numbers.start)

    def state(self, number: int) -> Any:
        packed = self._store.state(number)
        if packed in self._starts:
            return self._starts[packed]
        return self._machine.system.concrete(self._machine.packing.unpack(packed))

    def action(self, move: int) -> Action:
        return self._machine.action(move)

    def observed(self, which: int) -> Array[Signed]:
        values = Array(Signed, self.count, self.memory)
        observer = self._store.machine.address(f"observe{which}")
        self._store.code.bound(edges.observe_all)(self._store.search, observer, values.start)
        return values

    def _fill(self, adjacency: Adjacency, states: range, workspace: Workspace) -> Adjacency:
        adjacency.edges.first, adjacency.edges.end = states.start, states.stop
        self._store.code.bound(edges.link)(
            self._store.search, workspace, self._numbers.start, adjacency.edges
        )
        return adjacency

    def whole(self) -> Adjacency:
        if self._whole is None:
            adjacency = Adjacency(self.count, self._transitions, self.memory)
            self._whole = self._fill(adjacency, range(self.count), self._store.workspaces[0])
        return self._whole

    def ranges(self) -> list[range]:
        if self._transitions <= _MOST_HELD:
            return super().ranges()
        size = max(1, _MOST_HELD // self.moves)
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def parts(self, ranges: Sequence[range]) -> Iterator[Adjacency]:
        """While the caller works on one part, other threads make the next ones."""
        if self._transitions <= _MOST_HELD:
            yield from super().parts(ranges)
            return
        size, workspaces = max(map(len, ranges), default=0), self._store.workspaces
        spaces = [Adjacency(size, size * self.moves, None) for _ in range(len(workspaces) + 1)]
        running: deque[Future[Adjacency]] = deque()
        try:
            for at, states in enumerate(ranges):
                ready = running.popleft().result() if len(running) == len(workspaces) else None
                running.append(
                    self._store.pool.submit(
                        self._fill, spaces[at % len(spaces)], states, workspaces[at % len(workspaces)]
                    )
                )
                yield from filter(None, [ready])
            while running:
                yield running.popleft().result()
        finally:
            for each in running:
                each.result()
