"""Tests a machine on random runs in native code, which check what a search would check in each state."""

from __future__ import annotations

import contextlib
from collections import Counter
from dataclasses import replace

from ruleproof.budget import SECOND, OutOfBudget, OutOfTime
from ruleproof.engines.explore.alerts import Alert, Stage, Unreliable
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.growing import natively
from ruleproof.engines.explore.kernels.runs import Lane
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.results import Results
from ruleproof.engines.explore.runner import Runner, end_run, new_lane
from ruleproof.engines.explore.starts import check_starts
from ruleproof.engines.explore.store import UNLIMITED
from ruleproof.engines.resources import Amount
from ruleproof.engines.tallies import TESTABLE, Tally
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.symbolic.obligations.calls import NotDrawn
from ruleproof.symbolic.obligations.moves import Unmodelled
from ruleproof.symbolic.state.events import Outgrown, UnmodelledPath
from ruleproof.symbolic.state.values import Refusal

_RUNS, _STEPS = 10_000, 1000
_ALLOWANCE = SECOND // 5
"""Unless the user gives the number of runs, none starts once they have cost this much."""


def simulate(request: Request, amount: Amount, seed: int) -> Tally | str:
    """Give what the runs did, or why there are none. The request's budget is for compiling."""
    request = replace(request, is_symmetric=False)  # A run must consist of the states that it really makes.
    try:
        if request.uses_offered_moves:
            return "its moves have too many possible arguments to try each"
        if not request.initials:
            return "no initial state is within the constraint"
        with contextlib.closing(_Simulation(amount, seed, request)) as simulation:
            return simulation.tally()
    except (Refusal, NotExecutable) as refusal:
        return str(refusal)
    except (OutOfTime, OutOfBudget) as error:
        return request.why_exhausted(error)


def _can_refute(request: Request, goal: Goal) -> bool:
    """That no call does something is certain only if every call is tried."""
    try:
        cuts = request.cuts_in_abstract(goal) if goal.form == "refines" else []
        return goal.form in TESTABLE and not (cuts or (goal.form == "deadlock" and request.cuts))
    except Refusal:
        return False


class _Simulation:
    """It outlasts each compiled machine: after a state has outgrown one, only that run is made again."""

    def __init__(self, amount: Amount, seed: int, request: Request) -> None:
        self._amount, self._seed, self._request = amount, seed, request
        self._lane = self._new_lane(amount.steps or _STEPS, amount.runs or _RUNS)
        self._runner: Runner | None = None
        self._failures: dict[Goal, Run] = {}
        self._cuts: Counter[UnmodelledPath] = Counter()
        self._can_recompile, self._has_lost_a_failure = True, False

    def _new_lane(self, length: int, wanted: int) -> Lane:
        return new_lane(len(self._request.claim.steps), self._seed, length, wanted)

    def close(self) -> None:
        if self._runner is not None:
            self._runner.close()

    def tally(self) -> Tally | str:
        lane, notes = self._lane, []
        try:
            if (path := self._natively()) is not None:
                if self._runner is None:
                    return path.text
                self._can_recompile = False
                self._go_on(self._runner)
        except (OutOfTime, MemoryError) as error:
            if self._has_lost_a_failure:
                raise
            if lane.step > 0:
                end_run(lane)
            if not lane.runs:
                return self._request.why_exhausted(error)
            notes.append(f"stopped by {'--timeout' if isinstance(error, OutOfTime) else '--max-memory'}")
        assert self._runner is not None
        for path, count in self._cuts.most_common(1):
            if count == lane.runs and not lane.steps:
                return path.text
            notes.append(f"{self._cuts.total():,} ended early: {path.text}")
        names = (each.name for each in self._request.claim.operations)
        fired = Counter({name: lane.fired[at] for at, name in enumerate(names)})
        goals = self._runner.machine.request.goals
        checked = {goal for goal in goals if goal.form != "step" or fired[goal.functions[0].name]}
        return Tally(lane.runs, lane.ended, lane.longest, fired, self._failures, checked, notes)

    def _natively(self) -> UnmodelledPath | None:
        """Give the reason, if the runs need a machine that cannot be compiled."""
        request = self._request
        while True:
            goals = [goal for goal in request.goals if _can_refute(request, goal)]
            try:
                return natively(replace(request, goals=goals), self._use)
            except NotDrawn as problem:
                request = replace(request, undrawn={**request.undrawn, problem.operation: str(problem)})

    def _use(self, machine: CompiledMachine) -> None:
        if self._runner is None:
            check_starts(results := Results(machine.request))
            self._failures |= {goal: each.run for goal, each in results.findings.items() if each.run}
        self.close()
        self._runner = Runner(machine)
        if self._amount.runs is None:
            self._lane.allowance = self._allowance(self._runner)
        self._go_on(self._runner)

    def _allowance(self, runner: Runner) -> int:
        return 1 + int(min(UNLIMITED, _ALLOWANCE * self._request.budget.effort / runner.cost))

    def _go_on(self, runner: Runner) -> None:
        """Raises `Unmodelled`."""
        lane = self._lane
        while all(goal.meant_to_fail for goal in self._failures):
            runner.arm([goal for goal in runner.machine.request.goals if goal not in self._failures])
            runner.enter(lane)
            while (alert := runner.next_alert(lane)) is not None and not self._is_failure(runner, alert):
                end_run(lane)
            if alert is None:
                return
            assert isinstance(alert.cause, Goal)
            number, step = lane.runs, lane.step
            end_run(lane)
            self._has_lost_a_failure = True  # Unless there is enough memory to trace it.
            self._failures[alert.cause] = self._short_failure(runner, alert, number, step)
            self._has_lost_a_failure = False

    def _is_failure(self, runner: Runner, alert: Alert) -> bool:
        """Any other alert only ends its run, unless more room would help."""
        path, lane = alert.cause, self._lane
        if not isinstance(path, UnmodelledPath):
            return alert.stage is Stage.IN_STATE or lane.step < lane.length
        growth = runner.machine.system.limits.growth
        has_last_room = isinstance(path, Outgrown) and growth.count(path.part) >= path.most
        if self._can_recompile and (path.is_limit or isinstance(path, Unreliable)) and not has_last_room:
            raise Unmodelled(path)
        self._cuts[path] += 1
        return False

    def _short_failure(self, runner: Runner, alert: Alert, number: int, step: int) -> Run:
        """The first run that fails may be long, so some more are tried, each shorter than the best so far."""
        lane = self._new_lane(step - 1, number + _RUNS)
        lane.runs, lane.allowance = number + 1, self._allowance(runner)
        runner.enter(lane)
        with contextlib.suppress(OutOfTime):
            while step > 0 and (found := runner.next_alert(lane)) is not None:
                if found.cause is alert.cause:
                    alert, number, step, lane.length = found, lane.runs, lane.step, lane.step - 1
                end_run(lane)
        lane.runs, lane.length = number, step
        return runner.trace(lane, step, alert)
