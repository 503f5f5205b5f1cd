"""Finds a fair run of a graph that an automaton accepts. The inner loops are in `kernels/cycles.py`."""

from __future__ import annotations

import threading
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import accumulate
from operator import and_
from typing import NamedTuple

from ruleproof.budget import OutOfTime
from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kept_code import native_kernels
from ruleproof.engines.explore.kernels import cycles
from ruleproof.engines.explore.kernels.cycles import STRONG, WEAK, Fairness, Product
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.kernels.memory import Array, Bytes, Numbers, Signed, Words
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.tableau import MOST_LETTERS, Automaton, TooLarge

_KINDS = {None: 0, "weak": WEAK, "strong": STRONG}


@cache
def _code() -> NativeCode:
    kernels = cycles.list_moves, cycles.split_letters, cycles.seed, cycles.route, cycles.refine
    return native_kernels("cycles", translated(kernels, {}))


class Lasso(NamedTuple):
    """An initial state, and edges of the graph. A run that ends has no cycle."""

    initial: int
    prefix: list[int]
    cycle: list[int]


class Labels(NamedTuple):
    letters: list[int]
    """The letters that occur."""
    of_states: Array[Numbers]
    """Each state's position in that list."""


class _Step(NamedTuple):
    edge: int
    node: int
    """The node that the edge leads to."""


def labels_of(graph: Graph, predicates: Iterable[Array[Signed]]) -> Labels:
    """Raises `TooLarge`."""
    letters, of_states = [0], Array(Numbers, graph.count, graph.memory)
    for bit, values in enumerate(predicates):
        renamed = Array(Numbers, 2 * len(letters))
        count = _code().bound(cycles.split_letters)(graph.count, of_states.start, values.start, renamed.start)
        if count > MOST_LETTERS:
            raise TooLarge(f"its predicates are true in more than {MOST_LETTERS:,} combinations")
        names = array("I", renamed.start.read(2 * len(letters)))
        keys = sorted(filter(names.__getitem__, range(len(names))), key=names.__getitem__)
        letters = [letters[key // 2] | key % 2 << bit for key in keys]
    return Labels(letters, of_states)


def fairness_of(graph: Graph) -> Fairness:
    """Only the moves that occur are looked at, since they may be very few of all that have a number."""
    claim, slots, kinds = graph.request.claim, Array(Numbers, graph.moves), [0]
    if claim.machine.fair or claim.machine.strongly_fair:
        moves = Array(Numbers, graph.moves)
        count = _code().bound(cycles.list_moves)(graph.whole(), slots.start, moves.start)
        for move in array("I", moves.start.read(count)):
            graph.request.budget.deadline.check()
            kind = _KINDS[claim.fairness(graph.action(move).operation)]
            slots.start[move] = len(kinds) if kind else 0
            kinds += [kind] * bool(kind)
    counters = {
        name: Array(Words, len(kinds), graph.memory) for name in ("taken_at", "enabled_at", "enablers")
    }
    return Fairness(slots=slots, count=len(kinds) - 1, kinds=_bytes(kinds), **counters)


def _bytes(items: Iterable[int]) -> Array[Bytes]:
    found = Array(Bytes, len(data := bytes(items)))
    found.start.write(data)
    return found


def _words(items: Iterable[int]) -> Array[Words]:
    found = Array(Words, len(data := array("q", items)))
    found.start.write(data.tobytes())
    return found


class ProductSearch:
    """Raises `MemoryError` and `OutOfTime`."""

    def __init__(self, graph: Graph, fairness: Fairness, labels: Labels, automaton: Automaton) -> None:
        self._graph, self._edges, self._fairness, self._automaton = graph, graph.whole(), fairness, automaton
        rows, nodes = automaton.transitions, graph.count * automaton.states
        if nodes >= NOWHERE:
            raise MemoryError
        self._product = Product(
            width=automaton.states,
            letters=labels.of_states,
            alphabet=len(labels.letters),
            rows=_words(accumulate(map(len, rows), initial=0)),
            phases=_words(phase for row in rows for phase in row),
            postponed=_words(postponed for row in rows for postponed in row.values()),
            accepts_end=_bytes(automaton.accepts_end),
            can_recur=_bytes(automaton.can_recur),
            marks=Array(Bytes, nodes, graph.memory),
            ranks=Array(Numbers, nodes, graph.memory),
            stack=Array(Numbers, nodes, graph.memory),
            trail=Array(Words, nodes, graph.memory),
            is_late=Array(Words, 1),
        )

    def lasso(self) -> Lasso | None:
        """Give a fair run that the automaton accepts, if there is one."""
        seconds = min(self._graph.request.budget.deadline.left, threading.TIMEOUT_MAX)
        timer = threading.Timer(seconds, self._product.is_late.__setitem__, (0, 1))
        timer.daemon = True
        timer.start()
        try:
            return self._lasso()
        finally:
            timer.cancel()
            timer.join()

    def _lasso(self) -> Lasso | None:
        product, seed = self._product, _code().bound(cycles.seed)
        self._route(seed(product, self._graph.starts), cycles.NO_GOAL, 0)
        while self._in_time(_code().bound(cycles.refine)(self._edges, product, self._fairness)):
            pass
        if not product.found:
            return None
        end = self._route(seed(product, self._graph.starts), cycles.TO_AN_END, 0)
        start, prefix = self._path_to(end)
        cycle = self._cycle(end) if self._edges.of(end // product.width) else []
        return self._tightened(
            start // product.width, *([each.edge for each in part] for part in (prefix, cycle))
        )

    def _in_time(self, result: int) -> int:
        self._graph.request.budget.deadline.check()
        if self._product.is_late[0]:
            raise OutOfTime
        return result

    def _route(self, sources: int, kind: int, goal: int) -> int:
        route = _code().bound(cycles.route)
        return self._in_time(route(self._edges, self._product, self._fairness, sources, kind, goal))

    def _path_to(self, node: int) -> tuple[int, list[_Step]]:
        """Give the source from which the latest route reached the node, and the steps between."""
        assert node >= 0
        steps = []
        while (came := cycles.parent_and_edge(self._edges, self._product, node)) is not None:
            steps.append(_Step(came[1], node))
            node = came[0]
        return node, steps[::-1]

    def _segment(self, start: int, kind: int, goal: int) -> list[_Step]:
        product = self._product
        product.stack[0] = start
        _, steps = self._path_to(self._route(1, kind, goal))
        return steps + [_Step(product.last_edge, product.last_node)] * (product.last_edge >= 0)

    def _cycle(self, start: int) -> list[_Step]:
        """Take the shortest cycle, and add a detour for each thing that it would put off for ever."""
        walk: list[_Step] = []
        while True:
            here = walk[-1].node if walk else start
            cycle = walk + ([] if walk and here == start else self._segment(here, cycles.INTO_A_NODE, start))
            if postponed := self._always_postponed(cycle):
                walk += self._segment(here, cycles.TO_PROGRESS, postponed & -postponed)
            elif (move := next(self._starved_moves(cycle), None)) is not None:
                walk += self._segment(here, cycles.TO_A_MOVE, move)
            else:
                return cycle

    def _always_postponed(self, cycle: list[_Step]) -> int:
        product = self._product

        def postponed(before: _Step, after: _Step) -> int:
            state, phase = divmod(after.node, product.width)
            row = before.node % product.width * product.alphabet + product.letters[state]
            return self._automaton.transitions[row][phase]

        return reduce(and_, map(postponed, [cycle[-1], *cycle], cycle))

    def _starved_moves(self, cycle: list[_Step]) -> Iterator[int]:
        moves, states = self._edges.moves, {each.node // self._product.width for each in cycle}
        enabled = Counter(
            move for state in states for move in {moves[edge] for edge in self._edges.of(state)}
        )
        for move in sorted(enabled.keys() - {moves[each.edge] for each in cycle}):
            kind = self._fairness.kinds[self._fairness.slots[move]]
            if kind == STRONG or (kind == WEAK and enabled[move] == len(states)):
                yield move

    @staticmethod
    def _tightened(initial: int, prefix: list[int], cycle: list[int]) -> Lasso:
        """Write the same run with fewer steps. The automaton may go round the machine's cycle many times."""
        size = len(cycle)
        periods = (each for each in range(1, size) if size % each == 0 and cycle[each:] == cycle[:-each])
        size, shared = next(periods, size), 0
        while size and shared < len(prefix) and prefix[-1 - shared] == cycle[(-1 - shared) % size]:
            shared += 1
        edges, loop = prefix + cycle, len(prefix) - shared
        return Lasso(initial, edges[:loop], edges[loop : loop + size])
