"""The graph that a search has found, in one form for both kinds of search."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from ruleproof.engines.explore.kernels.dialect import Numbers, Signed, Words
from ruleproof.engines.explore.kernels.edges import Edges
from ruleproof.engines.explore.ledger import Request
from ruleproof.engines.explore.memory import Allowance, Array
from ruleproof.language.games import Action
from ruleproof.symbolic.keys import state_key


class Links:
    """Edges, with the memory that they lie in."""

    def __init__(self, states: int, transitions: int, allowance: Allowance | None) -> None:
        self._starts = Array(Words, states + 1, allowance)
        self._targets, self._moves = (Array(Numbers, transitions, allowance) for _ in range(2))
        self.edges = Edges(
            end=states, starts=self._starts.start, targets=self._targets.start, moves=self._moves.start
        )

    def of(self, state: int) -> range:
        return range(
            self.edges.starts[state - self.edges.first], self.edges.starts[state - self.edges.first + 1]
        )


class Graph:
    """States are numbered in the order of their discovery, the initial ones first."""

    request: Request
    allowance: Allowance
    count: int
    starts: int
    moves: int

    def state(self, number: int) -> Any:
        raise NotImplementedError

    def action(self, move: int) -> Action:
        raise NotImplementedError

    def observed(self, which: int) -> Array[Signed]:
        """One of the request's observations, in each state."""
        raise NotImplementedError

    def whole(self) -> Links:
        raise NotImplementedError

    def ranges(self) -> list[range]:
        """The states, in parts whose edges are few enough to be held at once."""
        return [range(self.count)]

    def parts(self, ranges: Sequence[range]) -> Iterator[Links]:
        """Each is valid until the next is asked for."""
        return (self.whole() for _ in ranges)


class ListedGraph(Graph):
    def __init__(
        self, request: Request, states: list[Any], starts: int, edges: list[list[tuple[Action, int]]]
    ) -> None:
        self.request, self.allowance = request, Allowance(request.resources.memory)
        self._states, self.count, self.starts = states, len(states), starts
        numbers: dict[object, int] = {}
        self._actions: list[Action] = []
        moves = array("I")
        for action, _ in (edge for each in edges for edge in each):
            moves.append(numbers.setdefault((action.operation, state_key(action.arguments)), len(numbers)))
            self._actions += [action] * (len(numbers) - len(self._actions))
        self.moves = len(numbers)
        self._links = Links(self.count, len(moves), self.allowance)
        self._links.edges.starts.write(array("q", accumulate(map(len, edges), initial=0)).tobytes())
        self._links.edges.targets.write(
            array("I", (target for each in edges for _, target in each)).tobytes()
        )
        self._links.edges.moves.write(moves.tobytes())

    def state(self, number: int) -> Any:
        return self._states[number]

    def action(self, move: int) -> Action:
        return self._actions[move]

    def observed(self, which: int) -> Array[Signed]:
        goal, subject, arguments = self.request.observations[which]
        values = (self.request.claim.value(subject, state, arguments) for state in self._states)
        found = Array(Signed, self.count, self.allowance)
        found.start.write(array("i", map(bool, values) if goal else values).tobytes())
        return found

    def whole(self) -> Links:
        return self._links
