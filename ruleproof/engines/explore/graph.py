"""The graph that a search has found, in one form for both kinds of search."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from itertools import accumulate
from typing import Any

from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.kernels import edges
from ruleproof.engines.explore.kernels.edges import Edges
from ruleproof.engines.explore.kernels.frontier import Workspace
from ruleproof.engines.explore.kernels.memory import Array, MemoryLimit, Numbers, Signed, Words
from ruleproof.engines.explore.kernels.states import SHARDS
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.stepping import labelling
from ruleproof.engines.explore.store import Store
from ruleproof.language.games import Action
from ruleproof.symbolic.obligations.state_keys import state_key

_MOST_HELD = 1 << 22
"""A graph with more edges than this is gone through in parts."""


def _empty_edges(states: int, transitions: int, memory: MemoryLimit | None) -> Edges:
    targets, moves = (Array(Numbers, transitions, memory) for _ in range(2))
    return Edges(end=states, starts=Array(Words, states + 1, memory), targets=targets, moves=moves)


class Graph(ABC):
    """States are numbered in the order of their discovery, the initial ones first."""

    request: Request
    memory: MemoryLimit
    count: int
    starts: int
    moves: int
    """The number of each move is below this."""

    @abstractmethod
    def state(self, number: int) -> Any: ...

    @abstractmethod
    def action(self, move: int) -> Action: ...

    @abstractmethod
    def observed(self, which: int) -> Array[Signed]:
        """Give the value in each state of one of the request's observations."""

    @abstractmethod
    def whole(self) -> Edges: ...

    def ranges(self) -> list[range]:
        """Split the states into ranges whose edges are few enough to be held at once."""
        return [range(self.count)]

    def parts(self, ranges: Sequence[range]) -> Iterator[Edges]:
        """Yield the edges of each range. They are valid only until the next range's are asked for."""
        return (self.whole() for _ in ranges)


class ListedGraph(Graph):
    def __init__(
        self, request: Request, states: list[Any], starts: int, edges: list[list[tuple[Action, int]]]
    ) -> None:
        self.request, self.memory = request, MemoryLimit(request.resources.memory)
        self._states, self.count, self.starts = states, len(states), starts
        listed = [edge for each in edges for edge in each]
        numbered: dict[object, tuple[int, Action]] = {}
        moves = array("I")
        for action, _ in listed:
            key = action.operation, state_key(action.arguments)
            moves.append(numbered.setdefault(key, (len(numbered), action))[0])
        self._actions, self.moves = [action for _, action in numbered.values()], len(numbered)
        self._edges = _empty_edges(self.count, len(moves), self.memory)
        self._edges.starts.write(array("q", accumulate(map(len, edges), initial=0)).tobytes())
        self._edges.targets.write(array("I", (target for _, target in listed)).tobytes())
        self._edges.moves.write(moves.tobytes())

    def state(self, number: int) -> Any:
        return self._states[number]

    def action(self, move: int) -> Action:
        return self._actions[move]

    def observed(self, which: int) -> Array[Signed]:
        goal, subject, arguments = self.request.observations[which]
        values = (self.request.claim.value(subject, state, arguments) for state in self._states)
        found = Array(Signed, self.count, self.memory)
        found.start.write(array("i", map(bool, values) if goal else values).tobytes())
        return found

    def whole(self) -> Edges:
        return self._edges


class NativeGraph(Graph):
    """Edges are made again when they are needed, since they outnumber the states."""

    def __init__(self, machine: CompiledMachine, store: Store) -> None:
        self.request, self.memory = machine.request, store.memory
        self._machine, self._store, self._starts = machine, store, machine.starts
        self.count, self.starts, self.moves = store.search.count, len(machine.starts), store.program.moves
        self._transitions = store.progress().tally[-1]
        self._whole: Edges | None = None
        store.arm([False] * store.program.alerts)
        self._numbers = Array(Numbers, SHARDS << store.search.bits, self.memory)
        store.code.bound(edges.number_states)(store.search, self._numbers.start)
        if (
            machine.has_labels
        ):  # One thread meets them all first, so that their numbers are the same each time.
            with labelling(machine):
                self.whole()
            self.moves += machine.pools.labels.used

    def state(self, number: int) -> Any:
        packed = self._store.state(number)
        if packed in self._starts:
            return self._starts[packed]
        return self._machine.read(packed)

    def action(self, move: int) -> Action:
        return self._machine.action(move)

    def observed(self, which: int) -> Array[Signed]:
        values = Array(Signed, self.count, self.memory)
        observer = self._store.machine.address(f"observe{which}")
        self._store.code.bound(edges.observe_all)(self._store.search, observer, values.start)
        return values

    def _fill(self, part: Edges, states: range, workspace: Workspace) -> Edges:
        part.first, part.end = states.start, states.stop
        self._store.code.bound(edges.link)(self._store.search, workspace, self._numbers.start, part)
        return part

    def whole(self) -> Edges:
        if self._whole is None:
            empty = _empty_edges(self.count, self._transitions, self.memory)
            self._whole = self._fill(empty, range(self.count), self._store.workspaces[0])
        return self._whole

    def ranges(self) -> list[range]:
        if self._whole is not None or self._transitions <= _MOST_HELD:
            return super().ranges()
        size = max(1, _MOST_HELD // self.moves)
        return [range(first, min(first + size, self.count)) for first in range(0, self.count, size)]

    def parts(self, ranges: Sequence[range]) -> Iterator[Edges]:
        """While the caller works on one part, other threads make the next ones."""
        if self._whole is not None or self._transitions <= _MOST_HELD:
            yield from super().parts(ranges)
            return
        size, workspaces = max(map(len, ranges), default=0), self._store.workspaces
        spaces = [_empty_edges(size, size * self.moves, None) for _ in range(len(workspaces) + 1)]
        running: deque[Future[Edges]] = deque()
        try:
            for at, states in enumerate(ranges):
                ready = running.popleft().result() if len(running) == len(workspaces) else None
                space, workspace = spaces[at % len(spaces)], workspaces[at % len(workspaces)]
                running.append(self._store.pool.submit(self._fill, space, states, workspace))
                yield from filter(None, [ready])
            while running:
                yield running.popleft().result()
        finally:
            wait(running)
