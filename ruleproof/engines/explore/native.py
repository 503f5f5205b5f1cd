"""Drives the native search: handles its alerts, and rebuilds traces."""

from __future__ import annotations

import struct
from functools import cached_property

from ruleproof.engines.explore.cluster import Partitions
from ruleproof.engines.explore.compiler import Alert, CompiledMachine
from ruleproof.engines.explore.graph import Graph, NativeGraph
from ruleproof.engines.explore.request import EXHAUSTION, Request
from ruleproof.engines.explore.results import Results
from ruleproof.engines.explore.store import MOST_STATES, UNLIMITED, Progress, Raised, Store
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.transitions import OUTGROWN
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits

_LINES_PER_STEP, _MOVES_PER_STEP = 4000, 100
"""Expanding a state costs one step of a budget for so many lines of LLVM, and one for so many moves."""


class UnmodelledReached(Exception):
    """A reachable state needs what the compiled machine does not have."""

    def __init__(self, path: UnmodelledPath) -> None:
        self.path = path


class NativeSearch:
    def __init__(self, request: Request, limits: Limits, max_states: int) -> None:
        self.request, self.results = request, Results(request)
        self.machine = CompiledMachine(request, limits)
        self._max_states = min(max_states, MOST_STATES)
        self._max_depth = UNLIMITED if request.max_depth is None else min(request.max_depth, UNLIMITED)
        self._alerts = list(self.machine.alerts)
        causes = (each.cause for each in self._alerts)
        self._armed = [isinstance(each, UnmodelledPath) or each in request.goals for each in causes]
        self.starts: dict[bytes, object] = {}
        for state in request.initials:
            if (row := self.machine.system.row_of(state)) is None:
                raise UnmodelledReached(OUTGROWN)
            words = self.machine.packing.pack(row)
            self.starts.setdefault(struct.pack(f"<{len(words)}Q", *words), state)
        program, resources = self.machine.program, request.resources
        kind = Store if resources.scheduler is None or request.needs_graph else Partitions
        self.states: Store | Partitions = kind(program, resources, self._max_depth)

    def run(self) -> None:
        states, results, budget = self.states, self.results, self.request.budget
        program, paid = self.machine.program, 0
        cost = program.text.count("\n") / _LINES_PER_STEP + program.moves / _MOVES_PER_STEP
        states.stop_after(budget.deadline.left)
        states.arm(self._armed)
        try:
            states.begin(list(self.starts))
            while not (results.is_stopped or self._record_progress().is_done):
                due = int(cost * results.states)
                budget.spend(due - paid)
                paid = due
                if (raised := states.advance(self._max_states)) is not None:
                    self._handle(raised)
        except EXHAUSTION as error:
            progress = self._record_progress()
            results.exhaust(error)
        else:
            progress = self._record_progress()
            if progress.is_done and (progress.is_cut or results.has_skipped_a_step):
                results.cut(self._max_states)
        ends = [0, *progress.tally]
        for at, operation in enumerate(self.request.claim.operations):
            results.fired[operation.name] += ends[at + 1] - ends[at]

    def _record_progress(self) -> Progress:
        progress = self.states.progress()
        self.results.states = progress.states
        self.results.depth = max(0, progress.depth + progress.has_deeper)
        self.request.report(progress.states)
        return progress

    def _handle(self, raised: Raised) -> None:
        alert = self._alerts[raised.alert]
        if isinstance(alert.cause, UnmodelledPath):
            raise UnmodelledReached(alert.cause)
        self._armed[raised.alert] = False
        self.states.arm(self._armed)
        if alert.is_in_move and self.states.progress().depth >= self._max_depth:
            self.results.has_skipped_a_step = True
        elif alert.cause not in self.results.findings:
            if alert.reached is None:
                self.results.fail(alert.cause, self._trace(alert, raised))
            else:
                self.results.reach(alert.cause, alert.reached, lambda: self._trace(alert, raised))

    def _trace(self, alert: Alert, raised: Raised) -> Run:
        """Follow the parents back, and find each move by making the parent's successors again."""
        machine, moves, states = self.machine, [raised.move] * alert.is_in_move, []
        state, parent = self.states.state_and_parent(raised.state)
        while state not in self.starts:
            child, (state, parent) = state, self.states.state_and_parent(parent)
            moves.append(self.states.move_between(state, child))
            states.append(write(machine.system.concrete(machine.packing.unpack(child))))
        return Run(self.starts[state], tuple(map(machine.action, moves[::-1])), states=tuple(states[::-1]))

    @cached_property
    def graph(self) -> Graph:
        assert isinstance(self.states, Store)
        return NativeGraph(self.machine, self.states, self.starts)
