"""The graph that a search has found, in one form for both kinds of search."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from ruleproof.engines.explore.kernels.dialect import Numbers, Signed, Words
from ruleproof.engines.explore.kernels.edges import Edges
from ruleproof.engines.explore.memory import Array, MemoryLimit
from ruleproof.engines.explore.request import Request
from ruleproof.language.games import Action
from ruleproof.symbolic.obligations.state_keys import state_key


class Adjacency:
    def __init__(self, states: int, transitions: int, memory: MemoryLimit | None) -> None:
        self._starts = Array(Words, states + 1, memory)
        self._targets, self._moves = (Array(Numbers, transitions, memory) for _ in range(2))
        self.edges = Edges(
            end=states, starts=self._starts.start, targets=self._targets.start, moves=self._moves.start
        )

    def of(self, state: int) -> range:
        return range(
            self.edges.starts[state - self.edges.first], self.edges.starts[state - self.edges.first + 1]
        )


class Graph(ABC):
    """States are numbered in the order of their discovery, the initial ones first."""

    request: Request
    memory: MemoryLimit
    count: int
    starts: int
    moves: int

    @abstractmethod
    def state(self, number: int) -> Any: ...

    @abstractmethod
    def action(self, move: int) -> Action: ...

    @abstractmethod
    def observed(self, which: int) -> Array[Signed]:
        """Give the value in each state of one of the request's observations."""

    @abstractmethod
    def whole(self) -> Adjacency: ...

    def ranges(self) -> list[range]:
        """Split the states into ranges whose edges are few enough to be held at once."""
        return [range(self.count)]

    def parts(self, ranges: Sequence[range]) -> Iterator[Adjacency]:
        """Yield the edges of each range. They are valid only until the next range's are asked for."""
        return (self.whole() for _ in ranges)


class ListedGraph(Graph):
    def __init__(
        self, request: Request, states: list[Any], starts: int, edges: list[list[tuple[Action, int]]]
    ) -> None:
        self.request, self.memory = request, MemoryLimit(request.resources.memory)
        self._states, self.count, self.starts = states, len(states), starts
        numbers: dict[object, int] = {}
        self._actions: list[Action] = []
        moves = array("I")
        for action, _ in (edge for each in edges for edge in each):
            moves.append(numbers.setdefault((action.operation, state_key(action.arguments)), len(numbers)))
            if len(self._actions) < len(numbers):
                self._actions.append(action)
        self.moves = len(numbers)
        self._adjacency = Adjacency(self.count, len(moves), self.memory)
        self._adjacency.edges.starts.write(array("q", accumulate(map(len, edges), initial=0)).tobytes())
        self._adjacency.edges.targets.write(
            array("I", (target for each in edges for _, target in each)).tobytes()
        )
        self._adjacency.edges.moves.write(moves.tobytes())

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

    def whole(self) -> Adjacency:
        return self._adjacency
