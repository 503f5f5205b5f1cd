"""Drives the native search: answers its alerts, and rebuilds traces."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Protocol

from ruleproof.budget import OutOfTime
from ruleproof.engines.explore.compiler import Alert, CompiledMachine
from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.ledger import Ledger, Request
from ruleproof.engines.explore.store import MOST_STATES, NEVER, Progress, Raised, Store
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.literals import write
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.layout import Limits
from ruleproof.symbolic.transitions import OUTGROWN

_SECONDS_A_LINE = 0.0004
"""About what LLVM takes, and it cannot be interrupted."""


class GapReached(Exception):
    """A reachable state needs what the compiled machine does not have."""

    def __init__(self, gap: Gap) -> None:
        self.gap = gap


class States(Protocol):
    """A `Store`, or several on a cluster."""

    def stop_after(self, seconds: float) -> None: ...
    def arm(self, armed: Sequence[bool]) -> None: ...
    def begin(self, starts: Sequence[bytes]) -> None: ...
    def advance(self, max_states: int) -> Raised | None: ...
    def progress(self) -> Progress: ...
    def step_back(self, number: int) -> tuple[bytes, int]: ...
    def move_between(self, state: bytes, successor: bytes) -> int: ...
    def close(self) -> None: ...


class NativeSearch:
    def __init__(self, request: Request, limits: Limits, max_states: int) -> None:
        self.request, self.ledger = request, Ledger(request)
        self.machine = CompiledMachine(request, limits)
        self._max_states = min(max_states, MOST_STATES)
        self._max_depth = NEVER if request.max_depth is None else min(request.max_depth, NEVER)
        self._alerts = list(self.machine.alerts)
        self._armed = [isinstance(each.cause, Gap) or each.cause in request.goals for each in self._alerts]
        self.starts: dict[bytes, object] = {}
        for state in request.initials:
            if (row := self.machine.system.row_of(state)) is None:
                raise GapReached(OUTGROWN)
            words = self.machine.packing.pack(row)
            self.starts.setdefault(struct.pack(f"<{len(words)}Q", *words), state)
        self.states = self._open()

    def _open(self) -> States:
        request, program = self.request, self.machine.program
        if request.is_optional and _SECONDS_A_LINE * program.text.count("\n") > request.deadline.left:
            raise OutOfTime
        if request.resources.scheduler is None or request.needs_graph:
            return Store(program, request.resources, self._max_depth)
        from ruleproof.engines.explore.cluster import Partitions

        return Partitions(program, request.resources, self._max_depth)

    def close(self) -> None:
        self.states.close()

    def run(self) -> Ledger:
        states, ledger, deadline = self.states, self.ledger, self.request.deadline
        states.stop_after(deadline.left)
        states.arm(self._armed)
        try:
            states.begin(list(self.starts))
            while not (ledger.is_stopped or self._noted().is_done):
                if not deadline.left:
                    ledger.run_out_of_time()
                    break
                if (raised := states.advance(self._max_states)) is not None:
                    self._answer(raised)
        except MemoryError:
            self._noted()
            ledger.run_out_of_memory()
            return self._tallied()
        if (progress := self._noted()).is_done and (progress.is_cut or ledger.has_skipped_a_step):
            ledger.cut(is_by_states=ledger.states >= self._max_states)
        return self._tallied()

    def _noted(self) -> Progress:
        progress = self.states.progress()
        self.ledger.states, self.ledger.depth = progress.states, max(0, progress.depth + progress.has_deeper)
        self.request.report(progress.states)
        return progress

    def _tallied(self) -> Ledger:
        ends = [0, *self.states.progress().tally]
        operations = enumerate(self.request.claim.operations)
        self.ledger.tally((operation.name, ends[at + 1] - ends[at]) for at, operation in operations)
        return self.ledger

    def _answer(self, raised: Raised) -> None:
        alert = self._alerts[raised.alert]
        if isinstance(alert.cause, Gap):
            raise GapReached(alert.cause)
        self._armed[raised.alert] = False
        self.states.arm(self._armed)
        if alert.is_in_move and self.states.progress().depth >= self._max_depth:
            self.ledger.has_skipped_a_step = True
        elif alert.cause not in self.ledger.findings:
            if alert.reached is None:
                self.ledger.fail(alert.cause, self._trace(alert, raised))
            else:
                self.ledger.reach(alert.cause, alert.reached, lambda: self._trace(alert, raised))

    def _trace(self, alert: Alert, raised: Raised) -> Run:
        """Follow the parents back, and find each move by making the parent's successors again."""
        machine, moves, states = self.machine, [raised.move] * alert.is_in_move, []
        state, parent = self.states.step_back(raised.state)
        while state not in self.starts:
            child, (state, parent) = state, self.states.step_back(parent)
            moves.append(self.states.move_between(state, child))
            states.append(write(machine.system.concrete(machine.packing.unpack(child))))
        return Run(self.starts[state], tuple(map(machine.action, moves[::-1])), states=tuple(states[::-1]))

    def graph(self) -> Graph:
        from ruleproof.engines.explore.linking import NativeGraph

        assert isinstance(self.states, Store)
        return NativeGraph(self.machine, self.states, self.starts)
