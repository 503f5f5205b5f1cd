"""Drives the native search: handles its alerts, and rebuilds traces."""

from __future__ import annotations

import itertools
from functools import cached_property, partial

from ruleproof.engines.explore.alerts import Alert, Caveat, Notice, Stage
from ruleproof.engines.explore.cluster import Partitions
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.graph import Graph, NativeGraph
from ruleproof.engines.explore.jit import NativeCode, object_code
from ruleproof.engines.explore.request import EXHAUSTION
from ruleproof.engines.explore.results import Results
from ruleproof.engines.explore.starts import check_starts
from ruleproof.engines.explore.stepping import Step, Stepper
from ruleproof.engines.explore.store import MOST_STATES, UNLIMITED, Progress, Raised, Store
from ruleproof.engines.explore.symmetry import Asymmetric, in_words
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.moves import Unmodelled
from ruleproof.symbolic.state.events import UnmodelledPath

_LINES_PER_STEP, _MOVES_PER_STEP = 4000, 100
"""Expanding a state costs one step of a budget for so many lines of LLVM, and one for so many moves."""

_NOT_REAL = "a run that it led to is no run of the machine"


class NativeSearch:
    def __init__(self, machine: CompiledMachine, max_states: int) -> None:
        self.machine, self.request = machine, (request := machine.request)
        self.results = Results(request)
        self._max_states = min(max_states, MOST_STATES)
        self._max_depth = UNLIMITED if request.max_depth is None else min(request.max_depth, UNLIMITED)
        self._alerts = list(machine.alerts)
        causes = (each.cause for each in self._alerts)
        self._armed = [not isinstance(each, Goal) or each in request.goals for each in causes]
        is_shared = request.resources.scheduler is not None and not request.needs_graph
        if is_shared and not machine.is_portable:
            self.results.notes.append(
                "the cluster was not used, since its workers cannot share interned values"
            )
        kind = Partitions if is_shared and machine.is_portable else Store
        self.states: Store | Partitions = kind(machine.program, request.resources, self._max_depth)
        if isinstance(self.states, Store):
            machine.pools.memory = self.states.memory
        if machine.symmetric_sets:
            self.results.notes.append(in_words(machine.symmetric_sets))

    @cached_property
    def starts(self) -> dict[bytes, bytes]:
        """Each state that the search starts from, with an initial state that it stands for."""
        real = self.machine.starts
        return {self.stepper.least(each)[0] if self.machine.symmetric_sets else each: each for each in real}

    def run(self) -> None:
        """Raises `Unmodelled`."""
        states, results, budget = self.states, self.results, self.request.budget
        program, paid = self.machine.program, 0
        cost = program.text.count("\n") / _LINES_PER_STEP + program.moves / _MOVES_PER_STEP
        states.stop_after(budget.deadline.left)
        states.arm(self._armed)
        try:
            states.begin(list(self.starts))
            check_starts(results)
            while not (results.is_stopped or self._record_progress().is_done):
                due = int(cost * results.states)
                budget.spend(due - paid)
                paid = due
                raised = states.advance(self._max_states)
                results.catch_up(states.progress().depth)
                if raised is not None and not results.is_stopped:
                    self._handle(raised)
                if self.machine.pools.has_parts and self.machine.pools.parts.is_full:
                    self.machine.pools.grow()
        except EXHAUSTION as error:
            progress = self._record_progress()
            results.exhaust(error)
        else:
            progress = self._record_progress()
            if progress.is_done and (progress.is_cut or results.has_skipped_a_step):
                results.cut(self._max_states)
        results.catch_up()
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
        alert, results = self._alerts[raised.alert], self.results
        if isinstance(alert.cause, UnmodelledPath):
            raise Unmodelled(alert.cause)
        if alert.cause is Notice.RENAMING_FAILS:
            raise Asymmetric("the code fails on a renaming of a state that it does not fail on")
        if alert.cause is Notice.POOL_IS_FULL:
            return
        self._armed[raised.alert] = False
        self.states.arm(self._armed)
        if isinstance(alert.cause, Notice):
            results.is_constrained = True
        elif isinstance(alert.cause, Caveat):
            results.doubt(alert.cause.goals, alert.cause.text)
        elif alert.stage is not Stage.IN_STATE and self.states.progress().depth >= self._max_depth:
            results.has_skipped_a_step = True
        elif alert.stage is Stage.AFTER_MOVE and not alert.cause.is_about_steps:
            results.defer(self.states.progress().depth, partial(self._record, alert.cause, alert, raised))
        else:
            self._record(alert.cause, alert, raised)

    def _record(self, goal: Goal, alert: Alert, raised: Raised) -> None:
        if goal in self.results.findings:
            return
        if alert.reached is None:
            self.results.fail(goal, self._trace(alert, raised))
        else:
            self.results.reach(goal, alert.reached, partial(self._trace, alert, raised))

    @cached_property
    def stepper(self) -> Stepper:
        if isinstance(self.states, Store):
            return Stepper(self.machine, self.states.machine)
        return Stepper(self.machine, NativeCode(object_code(self.machine.program.text, is_optimized=False)))

    def _trace(self, alert: Alert, raised: Raised) -> Run:
        """Follow the parents back, and find each move by making the parent's successors again.

        Under symmetry a stored state is a renaming of the one in the run, and `undo` leads back to that.
        """
        stepper, steps = self.stepper, list[Step]()
        state, parent = self.states.state_and_parent(raised.state)
        path = [state]
        while state not in self.starts:
            state, parent = self.states.state_and_parent(parent)
            path.append(state)
        start = real = self.starts[state]
        undo = stepper.least(start)[1][::-1]
        for stored, child in itertools.pairwise(reversed(path)):
            made = next(each for each in stepper.steps(stored) if stepper.least(each.state)[0] == child)
            if self.machine.symmetric_sets:
                wanted, undo = stepper.swapped(made.state, undo), stepper.least(made.state)[1][::-1] + undo
                made = next((each for each in stepper.steps(real) if each.state == wanted), Step(-1, b""))
                if not made.state:
                    raise Asymmetric(_NOT_REAL)
            steps.append(made)
            real = made.state
        if self.machine.symmetric_sets and stepper.raises(real, alert) is None:
            raise Asymmetric(_NOT_REAL)
        return run_to(stepper, start, steps, real, alert)

    @cached_property
    def graph(self) -> Graph:
        assert isinstance(self.states, Store)
        return NativeGraph(self.machine, self.states)


def run_to(stepper: Stepper, start: bytes, steps: list[Step], last: bytes, alert: Alert) -> Run:
    """The run along the steps to the last state, and on into the move at which that raises the alert."""
    machine, failing = stepper.machine, list[int]()
    if alert.stage is not Stage.IN_STATE:
        move = stepper.raises(last, alert)
        assert move is not None
        if alert.stage is Stage.IN_MOVE:
            failing = [move]
        else:
            steps = [*steps, stepper.steps(last)[move]]
    actions = map(machine.action, [*(each.move for each in steps), *failing])
    return Run(
        machine.starts[start], tuple(actions), states=tuple(write(machine.read(each.state)) for each in steps)
    )
