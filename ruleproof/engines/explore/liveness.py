"""Decides `eventually`, `infinitely_often` and `leads_to` on a graph, with a lasso as the counterexample.

Each fails on a run that comes to a state where it waits for its effect, and from there never meets it. Such a
run either ends, or goes round a fair cycle for ever.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kernels import cycles
from ruleproof.engines.explore.kernels.cycles import ANY, STRONG, UNMET, WEAK, Work
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.kernels.memory import Array, Bytes, Numbers, Signed, Words
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.results import Results
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.literals import write
from ruleproof.verdicts import Verdict

_FAIRNESS = {None: 0, "weak": WEAK, "strong": STRONG}
_ALWAYS = Signed(0)
"""A null pointer stands for a cause that holds in every state."""

_BY_MOVE = ("taken_in", "enabled_in", "enablers")


@cache
def _code() -> NativeCode:
    return NativeCode(translated((cycles.seed, cycles.route, cycles.refine), {}))


class Liveness:
    def __init__(self, graph: Graph, results: Results) -> None:
        self._results = results
        self.graph, self.request, self.edges = graph, graph.request, graph.whole()
        kinds: dict[str, Any] = {"marks": Bytes, "edge": Words}
        kinds |= dict.fromkeys(("components", "index", "low", "stack", "path"), Numbers)
        self.work = Work(
            **{name: Array(kind, graph.count, graph.memory) for name, kind in kinds.items()},
            **{name: Array(Words, graph.moves) for name in _BY_MOVE},
            fairness=Array(Bytes, graph.moves),
        )
        claim = self.request.claim
        if claim.machine.fair or claim.machine.strongly_fair:
            actions = map(graph.action, range(graph.moves))
            self.work.fairness.write(bytes(_FAIRNESS[claim.fairness(each.operation)] for each in actions))

    def finding(self, goal: Goal) -> Finding | None:
        """Give None if the goal has no counterexample and is not vacuous."""
        if goal.form == "temporal":
            return Finding(Verdict.UNSUPPORTED, "a nested formula is not searched for yet")
        numbers = (at for at, each in enumerate(self.request.observations) if each.goal is goal)
        space, is_caused = self.request.space(goal), goal.cause is None
        for row in space:
            values = {each: self.graph.observed(next(numbers)) for each in goal.functions}
            cause = values[goal.cause] if goal.cause else None
            is_caused = is_caused or bool(cause and True in cause.start.read(self.graph.count))
            if (run := self._violation(goal, cause, values[goal.functions[-1]], row)) is not None:
                return self._refutation(run)
        if is_caused or self._results.is_partial:
            return None
        assert goal.cause is not None
        if space.cuts or self._results.why_not_compiled:
            reason = "; ".join([f"{goal.cause.name} was never found true", *space.cuts])
            return Finding(Verdict.UNKNOWN, reason)
        return Finding(Verdict.VACUOUS, f"{goal.cause.name} is true in no reachable state")

    def _refutation(self, run: Run) -> Finding:
        """The run refutes nothing if a call that was not tried could extend it, or make its cycle unfair."""
        request = self.request
        cuts = [
            cut
            for step, operation in zip(request.claim.steps, request.claim.operations, strict=True)
            if not request.uses_offered_moves
            and (run.loop is None or request.claim.fairness(operation.function))
            for cut in request.space(step).cuts
        ]
        if cuts:
            reason = f"a run seems to miss its goal, but only {'; '.join(cuts)} was tried"
            return Finding(Verdict.UNKNOWN, reason)
        return Finding(Verdict.REFUTED, run=run)

    def _violation(
        self, goal: Goal, cause: Array[Signed] | None, effect: Array[Signed], row: tuple[Any, ...]
    ) -> Run | None:
        graph, work, code = self.graph, self.work, _code()
        starts = graph.starts if goal.form == "eventually" else graph.count
        causes = cause.start if cause else _ALWAYS
        sources = code.bound(cycles.seed)(self.edges, work, causes, effect.start, starts)
        waiting = work.stack.read(sources)
        work.within, work.component, work.last_component = UNMET, 0, 0
        for name in _BY_MOVE:
            work.arrays[name].clear()
        code.bound(cycles.route)(self.edges, work, sources, cycles.NO_GOAL, 0)
        while code.bound(cycles.refine)(self.edges, work):
            self.request.budget.deadline.check()
        self.request.budget.deadline.check()
        work.stack.write(waiting)
        if (end := code.bound(cycles.route)(self.edges, work, sources, cycles.TO_AN_END, 0)) < 0:
            return None
        first, middle = self._path_to(end)
        cycle = self._fair_cycle(end) if self.edges.of(end) else []
        work.within, work.component = ANY, 0
        for start in range(graph.starts):
            work.stack[start] = start
        code.bound(cycles.route)(self.edges, work, graph.starts, cycles.TO_A_STATE, first)
        initial, prefix = self._path_to(first)
        edges = [*prefix, *middle, *cycle]
        return Run(
            graph.state(initial),
            tuple(graph.action(self.edges.moves[edge]) for edge in edges),
            (row,),
            len(prefix) + len(middle) if cycle else None,
            tuple(write(graph.state(self.edges.targets[edge])) for edge in edges),
        )

    def _path_to(self, state: int) -> tuple[int, list[int]]:
        """Give the source from which the latest call of `route` reached the state, and the edges between."""
        edges = []
        while self.work.low[state] != NOWHERE:
            edges.append(self.work.edge[state])
            state = self.work.low[state]
        return state, edges[::-1]

    def _segment(self, start: int, kind: int, goal: int) -> list[int]:
        self.work.stack[0] = start
        end = _code().bound(cycles.route)(self.edges, self.work, 1, kind, goal)
        assert end >= 0
        return self._path_to(end)[1] + [self.work.last_edge] * (self.work.last_edge >= 0)

    def _fair_cycle(self, start: int) -> list[int]:
        """Take the shortest cycle, and add a detour for each move to which it would be unfair."""
        self.work.component = self.work.components[start]
        walk: list[int] = []
        while True:
            self.request.budget.deadline.check()
            here = self.edges.targets[walk[-1]] if walk else start
            cycle = walk + ([] if walk and here == start else self._segment(here, cycles.INTO_A_STATE, start))
            if (move := next(self._starved_moves(cycle), None)) is None:
                return cycle
            walk += self._segment(here, cycles.TO_A_MOVE, move)

    def _starved_moves(self, cycle: list[int]) -> Iterator[int]:
        moves, states = self.edges.moves, {self.edges.targets[edge] for edge in cycle}
        enabled = Counter(move for state in states for move in {moves[edge] for edge in self.edges.of(state)})
        for move in sorted(enabled.keys() - {moves[edge] for edge in cycle}):
            fairness = self.work.fairness[move]
            if fairness == STRONG or (fairness == WEAK and enabled[move] == len(states)):
                yield move
