"""The same search in CPython, for a machine that cannot be compiled."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ruleproof.engines.explore.graph import Graph, ListedGraph
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.ledger import Ending, Ledger, Request
from ruleproof.language.games import Action
from ruleproof.project.claims.machines import Goal, Operation, Run
from ruleproof.runtime.choices import every_way, in_any_way, in_every_way
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import write
from ruleproof.symbolic.arguments import accepts, enabled_actions
from ruleproof.symbolic.keys import state_key
from ruleproof.symbolic.values import Refusal

_BETWEEN_REPORTS = 256
_MOST_WAYS = 1000


def _peak_memory() -> int:
    """Of this process, in bytes; 0 where the system does not say."""
    try:
        import resource
    except ImportError:
        return 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class InterpretedSearch:
    def __init__(self, request: Request, max_states: int) -> None:
        self.request, self.claim, self.ledger = request, request.claim, Ledger(request)
        self._max_states = max_states
        self._queue: list[tuple[Any, int, int, Action | None]] = []
        """Each state with its depth, its parent, and the action that leads to it."""
        self._seen: dict[object, int] = {}
        self._is_cut = False
        self._edges: list[list[tuple[Action, int]]] = []
        for state in request.initials:
            self._add(state, 0, -1, None)

    def _add(self, state: Any, depth: int, parent: int, action: Action | None) -> int:
        """The state's number."""
        key = state_key(state)
        if key not in self._seen:
            if action is not None and (len(self._queue) >= self._max_states or self._is_beyond(depth)):
                self._is_cut = True
                return NOWHERE
            self._seen[key] = len(self._queue)
            self._queue.append((state, depth, parent, action))
        return self._seen[key]

    def graph(self) -> Graph:
        starts = sum(depth == 0 for _, depth, _, _ in self._queue)
        return ListedGraph(self.request, [state for state, *_ in self._queue], starts, self._edges)

    def _is_beyond(self, depth: int) -> bool:
        return self.request.max_depth is not None and depth > self.request.max_depth

    def _trace(self, at: int, last: Action | None = None) -> Run:
        actions, states = [last], []
        while at >= 0:
            state, _, at, action = self._queue[at]
            actions.append(action)
            states.append(write(state))
        return Run(state, tuple(filter(None, actions[::-1])), states=tuple(states[-2::-1]))

    def run(self) -> Ledger:
        ledger, at = self.ledger, 0
        ledger.tally((operation.name, 0) for operation in self.claim.operations)
        most_memory = _peak_memory() + self.request.resources.memory
        while at < len(self._queue) and not ledger.is_stopped:
            ledger.states = len(self._queue)
            if not self.request.deadline.left:
                ledger.run_out_of_time()
                break
            if at % _BETWEEN_REPORTS == 0:
                self.request.report(len(self._queue))
                if _peak_memory() > most_memory:
                    ledger.run_out_of_memory()
                    break
            self._edges += [[]] * self.request.needs_graph
            self._check_predicates(at)
            self._check_observations(at)
            if not ledger.is_stopped and not self._expand(at):
                self._check_deadlock(at)
            at += 1
        ledger.states, ledger.depth = len(self._queue), self._queue[-1][1]
        if self._is_cut and ledger.ending is Ending.COMPLETE:
            ledger.cut(is_by_states=ledger.states >= self._max_states)
        return ledger

    def _value(self, test: Callable[..., object], *args: Any) -> bool | None:
        """None if it raises."""
        try:
            return bool(test(*args))
        except Exception:
            return None

    def _check_predicates(self, at: int) -> None:
        for goal in self.request.of_form("always", "reachable"):
            for position, arguments in enumerate(self.request.space(goal)):
                if goal in self.ledger.findings or self.ledger.is_stopped:
                    break
                assert goal.subject is not None
                test = partial(self.claim.value, goal.subject, self._queue[at][0], arguments)
                value = self._value(
                    in_any_way if goal.form == "reachable" else in_every_way, test, _MOST_WAYS
                )
                if value is None or (goal.form == "always" and not value):
                    self.ledger.fail(goal, self._trace(at))
                elif value and goal.form == "reachable" and position not in self.ledger.reached.get(goal, ()):
                    self.ledger.reach(goal, position, partial(self._trace, at))

    def _check_observations(self, at: int) -> None:
        for goal, predicate, arguments in self.request.observations:
            if goal is None or goal in self.ledger.findings or self.ledger.is_stopped:
                continue
            if self._value(self.claim.value, predicate, self._queue[at][0], arguments) is None:
                self.ledger.fail(goal, self._trace(at))

    def _check_deadlock(self, at: int) -> None:
        for goal in self.request.of_form("deadlock"):
            if goal not in self.ledger.findings and not self._value(
                accepts, self.claim, goal, self._queue[at][0]
            ):
                self.ledger.fail(goal, self._trace(at))

    def _rows(self, step: Goal, state: Any) -> Iterable[tuple[Any, ...]]:
        if not self.request.is_by_offer or step.subject is None:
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
        """Whether anything is enabled."""
        state, depth, _, _ = self._queue[at]
        is_alive = False
        if self.request.halts is not None and self.claim.value(self.request.halts, state):
            return is_alive
        for step in self.request.steps:
            operation = step.subject
            assert isinstance(operation, Operation)
            for arguments in self._rows(step, state):
                action, culprit = Action(operation.function, arguments), step
                try:
                    if not self.claim.is_enabled(state, operation, arguments):
                        continue
                    if self.request.is_by_offer and self._is_cut and self._is_beyond(depth + 1):
                        self._link(action, NOWHERE)
                        return True
                    successors = []
                    for picks in every_way(most=_MOST_WAYS):
                        with picks:
                            culprit = step
                            successors.append(after := self.claim.step(state, operation, arguments))
                            for culprit in self.request.of_form("measure"):
                                self.claim.check_measure(culprit, state, after)
                        self.ledger.has_skipped_a_pick |= picks.is_partial
                except Exception:
                    if self._is_beyond(depth + 1):
                        self._is_cut = True
                        self._link(action, NOWHERE)
                    elif culprit in self.request.goals and culprit not in self.ledger.findings:
                        self.ledger.fail(culprit, self._trace(at, action))
                        if self.ledger.is_stopped:
                            return True
                else:
                    self.ledger.fired[operation.name] += 1
                    for target in {self._add(each, depth + 1, at, action) for each in successors}:
                        self._link(action, target)
                is_alive = True
        return is_alive
