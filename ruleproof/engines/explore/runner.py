"""Runs the kernel of random runs on one compiled machine, within a fixed amount of memory."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from ruleproof.engines.explore.alerts import Alert, Notice
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kept_code import native_kernels
from ruleproof.engines.explore.kernels import runs
from ruleproof.engines.explore.kernels.interning import move_slots
from ruleproof.engines.explore.kernels.memory import Array, MemoryLimit, Words
from ruleproof.engines.explore.kernels.runs import ALERTED, BETWEEN_RUNS, DONE, PAUSED, Lane
from ruleproof.engines.explore.kernels.states import ALERT, CODE
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.native import run_to
from ruleproof.engines.explore.pools import kernels as interning_kernels
from ruleproof.engines.explore.stepping import Step, Stepper
from ruleproof.engines.explore.store import UNLIMITED
from ruleproof.engines.explore.tiers import TieredCode
from ruleproof.project.claims.machines import Run
from ruleproof.symbolic.state.events import UnmodelledPath

_LINES_PER_STEP, _MOVES_PER_STEP = 2000, 100
_WORK_BETWEEN_PAUSES = 5000
_MOST_ROWS = 100_000
"""A pool that is full at so many rows is emptied, since a run needs only those of its present state."""


@cache
def _kernels() -> NativeCode:
    return native_kernels("runs", translated((runs.advance, runs.begin_run, runs.end_run), {}))


def new_lane(operations: int, seed: int, length: int, wanted: int) -> Lane:
    names = ("weights", "favorites", "left", "fired_in_run", "fired")
    lane = Lane(**{name: Array(Words, operations) for name in names}, operations=operations)
    lane.seed = int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:7], "little")
    lane.length, lane.wanted, lane.allowance = (min(each, UNLIMITED) for each in (length, wanted, UNLIMITED))
    return lane


def end_run(lane: Lane) -> None:
    _kernels().bound(runs.end_run)(lane)


class Runner:
    def __init__(self, machine: CompiledMachine) -> None:
        self.machine, program = machine, machine.program
        self.cost = 0.2 + program.text.count("\n") / _LINES_PER_STEP + program.moves / _MOVES_PER_STEP
        """The steps of a budget that one step of a run takes."""
        self._alerts, self._tiers, self._seconds = list(machine.alerts), TieredCode(program.text), 0.0
        self._signals = Array(Words, machine.unit.first_flag + program.alerts)
        self._arrays = {
            "signals": self._signals,
            "starts": Array(Words, len(machine.starts) * program.words),
            "state": Array(Words, program.words),
            "successors": Array(Words, (program.successors + 1) * (program.words + 1)),
        }
        self._arrays["starts"].start.write(b"".join(machine.starts))
        self._emptied_at: tuple[int, int] | None = None
        machine.pools.memory = MemoryLimit(machine.request.resources.memory)
        if machine.pools.has_parts:
            pool = machine.pools.parts
            self._first_rows = pool.used, pool.count, pool.slots.read(pool.mask + 1)

    def close(self) -> None:
        self._tiers.close()

    def arm(self, goals: Collection[object]) -> None:
        """Stop where one of these goals fails, and where the code does not model what comes next."""
        for at, alert in enumerate(self._alerts, self.machine.unit.first_flag):
            self._signals.start[at] = isinstance(alert.cause, UnmodelledPath) or alert.cause in goals

    def enter(self, lane: Lane) -> None:
        """Put the lane on this machine, in place of any other. A run that it was in starts again."""
        program = self.machine.program
        for name, array in self._arrays.items():
            setattr(lane, name, array)
        lane.words, lane.start_count, lane.step = program.words, len(self.machine.starts), BETWEEN_RUNS

    def next_alert(self, lane: Lane) -> Alert | None:
        """Go on until an alert is raised, or give None once the lane is done. Raises `OutOfTime`."""
        while True:
            self.machine.request.budget.deadline.check()
            started = time.thread_time()
            self._signals.start[CODE] = self._tiers.best.address("expand")
            found = self._advance(lane, 1 + int(_WORK_BETWEEN_PAUSES / self.cost), _MOST_ROWS)
            self._seconds += time.thread_time() - started
            if found != PAUSED:
                return None if found == DONE else self._alerts[self._signals.start[ALERT]]
            self._tiers.expect(self._seconds, lambda: None)

    def _advance(self, lane: Lane, states: int, most_rows: int) -> int:
        pools = self.machine.pools
        found = _kernels().bound(runs.advance)(lane, states)
        if found != ALERTED or self._alerts[self._signals.start[ALERT]].cause is not Notice.POOL_IS_FULL:
            return found
        if pools.parts.count - self._first_rows[1] > most_rows and self._emptied_at != (lane.runs, lane.step):
            self._empty_pool(lane)
        else:
            pools.grow()
        return PAUSED

    def _empty_pool(self, lane: Lane) -> None:
        """Keep the rows of the initial states, and intern the lane's state anew."""
        machine, pool = self.machine, self.machine.pools.parts
        state = machine.read(lane.state.read(lane.words))
        pool.used, pool.count, slots = self._first_rows
        (first := Array(Words, len(slots) // 8)).start.write(slots)
        pool.arrays["slots"].clear()
        interning_kernels().bound(move_slots)(pool, first.start, len(slots) // 8)
        pool.is_full, self._emptied_at = 0, (lane.runs, lane.step)
        lane.state.write(machine.pools.pack(machine.packing, machine.system.terms_of(state)))

    def trace(self, lane: Lane, last: int, alert: Alert) -> Run:
        """Make the lane's next run up to the step `last`, whose state raises the alert."""
        _kernels().bound(runs.begin_run)(lane)
        path = [lane.state.read(lane.words)]
        while 0 <= lane.step < last and self._advance(lane, 1, UNLIMITED) == PAUSED:
            path.append(lane.state.read(lane.words))
        return self._without_detours(path, alert)

    def _without_detours(self, path: list[bytes], alert: Alert) -> Run:
        """From each state, go to the successor that comes last on the path."""
        stepper, latest = Stepper(self.machine, self._tiers.best), {each: at for at, each in enumerate(path)}
        start = state = next(each for each in reversed(path) if each in self.machine.starts)
        steps, has_outcomes = list[Step](), list[bool]()
        while state != path[-1]:
            successors = stepper.steps(state)
            steps.append(step := max(successors, key=lambda each: latest.get(each.state, -1)))
            has_outcomes.append(sum(each.move == step.move for each in successors) > 1)
            state = step.state
        moves = [each.move for each in stepper.steps(state)]
        has_outcomes.append(len(set(moves)) < len(moves))
        run = run_to(stepper, start, steps, state, alert)
        # A state is kept only to tell what a free choice picked, so that other steps can be dropped later.
        kept = (text if is_kept else None for text, is_kept in zip(run.states, has_outcomes, strict=False))
        return replace(run, states=tuple(kept))
