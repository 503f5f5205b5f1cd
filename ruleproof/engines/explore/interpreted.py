"""Breadth-first search in CPython, for a machine that cannot be compiled."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple

from ruleproof.budget import METER
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.engines.explore.graph import Graph, ListedGraph
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.request import EXHAUSTION, Request
from ruleproof.engines.explore.results import Ending, Results
from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.choices import all_picks, for_all_picks, for_some_picks
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.arguments import accepts, enabled_actions
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.state.values import Refusal

_STATES_PER_REPORT = 256
_MOST_OUTCOMES = 1000


def _peak_memory() -> int:
    """Give the most bytes that this process has held, or 0 where the system does not say."""
    try:
        import resource
    except ImportError:
        return 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _truth(test: Callable[..., object], *args: Any) -> bool | None:
    try:
        return bool(test(*args))
    except Exception:
        return None


class _Visit(NamedTuple):
    state: Any
    depth: int
    parent: int
    action: Action | None


class InterpretedSearch:
    def __init__(self, request: Request, max_states: int, why_not_compiled: str) -> None:
        self.request, self.claim, self.results = request, request.claim, Results(request, why_not_compiled)
        self._max_states = max_states
        self._step_cost = step_cost(request.claim)
        self._queue: list[_Visit] = []
        self._seen: dict[object, int] = {}
        self._is_cut = False
        self._edges: list[list[tuple[Action, int]]] = []
        for state in request.initials:
            self._add(state, 0, -1, None)

    def _add(self, state: Any, depth: int, parent: int, action: Action | None) -> int:
        """Give the state's number, or `NOWHERE` if it is new and beyond a limit."""
        key = state_key(state)
        if key not in self._seen:
            if action is not None and (len(self._queue) >= self._max_states or self._is_beyond(depth)):
                self._is_cut = True
                return NOWHERE
            self._seen[key] = len(self._queue)
            self._queue.append(_Visit(state, depth, parent, action))
        return self._seen[key]

    @cached_property
    def graph(self) -> Graph:
        starts = sum(each.depth == 0 for each in self._queue)
        return ListedGraph(self.request, [each.state for each in self._queue], starts, self._edges)

    def _is_beyond(self, depth: int) -> bool:
        return self.request.max_depth is not None and depth > self.request.max_depth

    def _trace(self, at: int, last: Action | None = None) -> Run:
        actions, states = [last], []
        while at >= 0:
            state, _, at, action = self._queue[at]
            actions.append(action)
            states.append(write(state))
        return Run(state, tuple(filter(None, actions[::-1])), states=tuple(states[-2::-1]))

    def run(self) -> None:
        results = self.results
        try:
            self._visit_all()
        except EXHAUSTION as error:
            results.exhaust(error)
        results.states, results.depth = len(self._queue), self._queue[-1].depth
        if self._is_cut and results.ending is Ending.COMPLETE:
            results.cut(self._max_states)

    def _visit_all(self) -> None:
        results, at = self.results, 0
        most_memory = _peak_memory() + self.request.resources.memory
        while at < len(self._queue) and not results.is_stopped:
            results.states = len(self._queue)
            self.request.budget.check()
            if at % _STATES_PER_REPORT == 0:
                self.request.report(results.states)
                if _peak_memory() > most_memory:
                    raise MemoryError
            if self.request.needs_graph:
                self._edges.append([])
            self._check_predicates(at)
            self._check_observations(at)
            if not results.is_stopped and not self._expand(at):
                self._check_deadlock(at)
            at += 1

    def _check_predicates(self, at: int) -> None:
        for goal in self.request.of_form("always", "reachable"):
            for position, arguments in enumerate(self.request.space(goal)):
                if goal in self.results.findings or self.results.is_stopped:
                    break
                assert goal.subject is not None
                test = partial(self.claim.value, goal.subject, self._queue[at].state, arguments)
                is_wanted = goal.form == "reachable"
                value = _truth(for_some_picks if is_wanted else for_all_picks, test, _MOST_OUTCOMES)
                if value is None or not (value or is_wanted):
                    self.results.fail(goal, self._trace(at))
                elif value and is_wanted and position not in self.results.reached.get(goal, ()):
                    self.results.reach(goal, position, partial(self._trace, at))

    def _check_observations(self, at: int) -> None:
        for goal, predicate, arguments in self.request.observations:
            if goal is None or goal in self.results.findings or self.results.is_stopped:
                continue
            if _truth(self.claim.value, predicate, self._queue[at].state, arguments) is None:
                self.results.fail(goal, self._trace(at))

    def _check_deadlock(self, at: int) -> None:
        state = self._queue[at].state
        for goal in self.request.of_form("deadlock"):
            if goal not in self.results.findings and not _truth(accepts, self.claim, goal, state):
                self.results.fail(goal, self._trace(at))

    def _rows(self, step: Goal, state: Any) -> Iterable[tuple[Any, ...]]:
        if not self.request.uses_offered_moves or step.subject is None:
            return self.request.space(step)
        try:
            offered = enabled_actions(self.claim, state)
        except Exception as error:
            raise Refusal(f"moves= fails: {describe(error)}") from None
        return [action.arguments for action in offered if action.operation == step.subject.function]

    def _link(self, action: Action, target: int) -> None:
        if self._edges:
            self._edges[-1].append((action, target))

    def _expand(self, at: int) -> bool:
        state, depth, _, _ = self._queue[at]
        is_enabled = False
        if self.request.halts is not None and self.claim.value(self.request.halts, state):
            return False
        for step, operation in zip(self.claim.steps, self.claim.operations, strict=True):
            for arguments in self._rows(step, state):
                METER.steps += PREDICATE_COST
                action, culprit = Action(operation.function, arguments), step
                try:
                    if not self.claim.is_enabled(state, operation, arguments):
                        continue
                    if self.request.uses_offered_moves and self._is_cut and self._is_beyond(depth + 1):
                        self._link(action, NOWHERE)
                        return True
                    successors = []
                    for picks in all_picks(most=_MOST_OUTCOMES):
                        METER.steps += self._step_cost
                        with picks:
                            culprit = step
                            successors.append(after := self.claim.step(state, operation, arguments))
                            for culprit in self.request.of_form("measure"):
                                self.claim.check_measure(culprit, state, after)
                        self.results.has_skipped_a_pick |= picks.is_partial
                except Exception:
                    if self._is_beyond(depth + 1):
                        self._is_cut = True
                        self._link(action, NOWHERE)
                    elif culprit in self.request.goals and culprit not in self.results.findings:
                        self.results.fail(culprit, self._trace(at, action))
                        if self.results.is_stopped:
                            return True
                else:
                    self.results.fired[operation.name] += 1
                    for target in {self._add(each, depth + 1, at, action) for each in successors}:
                        self._link(action, target)
                is_enabled = True
        return is_enabled
