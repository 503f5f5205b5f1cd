"""Breadth-first search in CPython, for a machine that cannot be compiled from terms."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ruleproof.budget import METER, SECOND
from ruleproof.engines.costs import PREDICATE_COST, step_cost
from ruleproof.engines.explore.concrete.scratch import NotCompiled
from ruleproof.engines.explore.graph import Graph, ListedGraph
from ruleproof.engines.explore.kernels.edges import NOWHERE
from ruleproof.engines.explore.request import EXHAUSTION, Request
from ruleproof.engines.explore.results import MOST_OUTCOMES, Ending, Results, truth
from ruleproof.engines.explore.starts import check_starts
from ruleproof.engines.findings import Finding
from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.choices import Picks, all_picks
from ruleproof.runtime.failures import describe
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.arguments import accepts
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.obligations.state_keys import state_key
from ruleproof.symbolic.obligations.steps import complaint_about_step
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

if TYPE_CHECKING:
    from ruleproof.engines.explore.offered import CompiledMoves

_STEPS_BEFORE_COMPILING, _COMPILED_SPEEDUP = SECOND // 5, 50
_STATES_PER_REPORT = 256
_SECONDS_BEFORE_ANNOUNCING = 0.5


def _peak_memory() -> int:
    """Give the most bytes that this process has held, or 0 where the system does not say."""
    try:
        import resource
    except ImportError:
        return 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class _Packed(bytes):
    """A state in the form of `CompiledMoves`, which is also its key."""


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
        self._compiled: CompiledMoves | None = None
        self._may_compile = (
            request.uses_offered_moves
            and not (request.needs_graph or request.halts or request.constraint)
            and not any(goal.is_about_steps for goal in request.goals)
        )
        for state in request.initials:
            self._add(state, 0, -1, None)

    def _add(self, state: Any, depth: int, parent: int, action: Action | None) -> int:
        """Give the state's number, or `NOWHERE` if it is new and beyond a limit."""
        key = self._key(state)
        if key not in self._seen:
            if action is not None and (len(self._queue) >= self._max_states or self._is_beyond(depth)):
                self._is_cut = True
                return NOWHERE
            self._seen[key] = len(self._queue)
            self._queue.append(_Visit(state, depth, parent, action))
        return self._seen[key]

    def _key(self, state: Any) -> object:
        if self._compiled is None:
            return state_key(state)
        return state if isinstance(state, _Packed) else self._compiled.packed(state) or (state_key(state),)

    def _state(self, at: int) -> Any:
        state = self._queue[at].state
        return self._compiled.state(state) if self._compiled and isinstance(state, _Packed) else state

    def _compile(self) -> None:
        from ruleproof.engines.explore.offered import CompiledMoves

        self._may_compile = False
        try:
            self._compiled = CompiledMoves(self.claim)
        except NotCompiled as problem:
            self.results.why_not_compiled = str(problem)
        else:
            self._seen = {self._key(each.state): at for at, each in enumerate(self._queue)}

    def _expand_compiled(self, at: int) -> bool:
        """Tell whether compiled code has found some steps from the state, and nothing wrong with them."""
        state, depth, _, _ = self._queue[at]
        if self._compiled is None or not isinstance(packed := self._key(state), bytes):
            return False
        is_last = self._is_cut and self._is_beyond(depth + 1)
        if not (steps := self._compiled.steps(packed, takes_one=is_last)):
            return False
        METER.steps += len(steps) * self._step_cost // _COMPILED_SPEEDUP
        for action, after in steps:
            if self._is_cut and self._is_beyond(depth + 1):
                break
            self.results.fired[self.claim.operation_of(action).name] += 1
            self._add(_Packed(after), depth + 1, at, action)
        return True

    @cached_property
    def graph(self) -> Graph:
        starts = sum(each.depth == 0 for each in self._queue)
        return ListedGraph(self.request, [each.state for each in self._queue], starts, self._edges)

    def _is_beyond(self, depth: int) -> bool:
        return self.request.max_depth is not None and depth > self.request.max_depth

    def _trace(self, at: int, last: Action | None = None, *after: Any) -> Run:
        """The run to a state, and on by a last call, which may have led to a state `after` it."""
        actions, states = [last], list(map(write, after))
        while at >= 0:
            state, (_, _, at, action) = self._state(at), self._queue[at]
            actions.append(action)
            states.append(write(state))
        return Run(state, tuple(filter(None, actions[::-1])), states=tuple(states[-2::-1]))

    def run(self) -> None:
        results = self.results
        try:
            self._visit_all()
        except EXHAUSTION as error:
            results.exhaust(error)
        results.catch_up()
        if self._compiled is not None:
            results.has_compiled_steps = self._compiled.expanded > 0
            results.why_not_compiled = self._compiled.why_given_up or results.why_not_compiled
            results.notes += self._compiled.notes
        results.states, results.depth = len(self._queue), self._queue[-1].depth
        if self._is_cut and results.ending is Ending.COMPLETE:
            results.cut(self._max_states)

    def _visit_all(self) -> None:
        results, at = self.results, 0
        most_memory = _peak_memory() + self.request.resources.memory
        announce_at = time.monotonic() + _SECONDS_BEFORE_ANNOUNCING
        check_starts(results)
        while at < len(self._queue) and not results.is_stopped:
            if time.monotonic() > announce_at and not self.request.uses_offered_moves:
                self.request.announce(str(results.why_not_compiled))
                announce_at = math.inf
            results.states = len(self._queue)
            self.request.budget.check()
            if at % _STATES_PER_REPORT == 0:
                self.request.report(results.states)
                if _peak_memory() > most_memory:
                    raise MemoryError
            if self.request.needs_graph:
                self._edges.append([])
            results.catch_up(self._queue[at].depth)
            if self.request.of_form("always", "reachable"):
                results.check_predicates(self._state(at), partial(self._trace, at))
            self._check_observations(at)
            if self._may_compile and sum(results.fired.values()) * self._step_cost > _STEPS_BEFORE_COMPILING:
                self._compile()
            if not (results.is_stopped or self._expand_compiled(at) or self._expand(at)):
                self._check_deadlock(at)
            at += 1

    def _check_observations(self, at: int) -> None:
        for goal, predicate, arguments in self.request.observations:
            if goal is None or goal in self.results.findings or self.results.is_stopped:
                continue
            with Picks() as picks:
                value = truth(self.claim.value, predicate, self._queue[at].state, arguments)
            if value is None:
                self.results.fail(goal, self._trace(at))
            elif picks.written:
                self.results.findings[goal] = Finding(
                    Verdict.UNSUPPORTED, f"{predicate.name} makes a free choice"
                )

    def _check_deadlock(self, at: int) -> None:
        state = self._state(at)
        for goal in self.request.of_form("deadlock"):
            if goal not in self.results.findings and not truth(accepts, self.claim, goal, state):
                self.results.fail(goal, self._trace(at))

    def _rows(self, step: Goal, state: Any) -> Iterable[tuple[Any, ...]]:
        if not self.request.uses_offered_moves or step.subject is None:
            return self.request.calls(step).rows(state)
        try:
            offered = enabled_actions(self.claim, state)
        except Exception as error:
            raise Refusal(f"moves= fails: {describe(error)}") from None
        return [action.arguments for action in offered if action.operation == step.subject.function]

    def _link(self, action: Action, target: int) -> None:
        if self._edges:
            self._edges[-1].append((action, target))

    def _follow(self, at: int, action: Action, after: Any) -> int:
        """Check a step, and give the number of its successor, or `NOWHERE`."""
        results, before, depth = self.results, self._state(at), self._queue[at].depth
        is_checked, trace = not self._is_beyond(depth + 1), partial(self._trace, at, action, after)
        for goal in self.request.of_form("each_step", "refines"):
            if goal not in results.findings and not results.is_stopped and self._breaks(goal, before, after):
                self._is_cut |= not is_checked
                if is_checked:
                    results.fail(goal, trace())
        if self.request.is_inside(after):
            return self._add(after, depth + 1, at, action)
        results.is_constrained = True
        if is_checked:
            results.defer(depth, partial(results.check_predicates, after, trace))
        return NOWHERE

    def _breaks(self, goal: Goal, before: Any, after: Any) -> bool:
        try:
            return complaint_about_step(self.claim, goal, before, after) is not None
        except Exception:
            return True

    def _expand(self, at: int) -> bool:
        state, depth = self._state(at), self._queue[at].depth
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
                    for picks in all_picks(most=MOST_OUTCOMES):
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
                    for target in {self._follow(at, action, each) for each in successors}:
                        self._link(action, target)
                    if self.results.is_stopped:
                        return True
                is_enabled = True
        return is_enabled
