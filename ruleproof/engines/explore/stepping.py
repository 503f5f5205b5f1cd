"""Runs a compiled machine on single states, for traces and audits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ruleproof.engines.explore.alerts import Alert, Notice
from ruleproof.engines.explore.compiler import CompiledMachine
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kernels.memory import Array, Words
from ruleproof.engines.explore.kernels.states import ALERT, MOVE
from ruleproof.engines.explore.symmetry import MOST_SWAPS


class Step(NamedTuple):
    move: int
    state: bytes


@contextmanager
def labelling(machine: CompiledMachine) -> Iterator[None]:
    """Calls with drawn arguments have their numbers only in here. Raises `MemoryError`."""
    if not machine.has_labels:
        yield
        return
    labels = machine.pools.labels
    was_open, labels.is_open = labels.is_open, 1
    try:
        yield
    finally:
        labels.is_open = was_open
    if labels.is_full:
        raise MemoryError


class Stepper:
    def __init__(self, machine: CompiledMachine, code: NativeCode) -> None:
        self.machine, self.code, program = machine, code, machine.program
        self._state = Array(Words, program.words)
        self._signals = Array(Words, machine.unit.first_flag + program.alerts)
        self._buffer = Array(Words, max(MOST_SWAPS, (program.successors + 1) * (program.words + 1)))

    def call(self, name: str, state: bytes, armed: Alert | None = None, third: int | None = None) -> int:
        """Call one of the machine's functions, with at most one alert armed, or with a number for signals."""
        machine, signals = self.machine, self._signals.start
        self._signals.clear()
        if armed is not None:
            signals[machine.unit.first_flag + machine.alerts[armed]] = 1
        while True:
            self._state.start.write(state)
            with labelling(machine):
                result = self.code.function(name, 3)(
                    self._state.start, self._buffer.start, signals if third is None else third
                )
            if not (machine.pools.has_parts and machine.pools.parts.is_full):
                return result
            machine.pools.grow()

    def steps(self, state: bytes, name: str = "successors") -> list[Step]:
        """The state's real successors; or with the name `expand`, those that the search is given."""
        words = self.machine.program.words
        entries = (self._buffer.start + at * (words + 1) for at in range(self.call(name, state)))
        return [Step(entry[words], entry.read(words)) for entry in entries]

    def least(self, state: bytes) -> tuple[bytes, list[int]]:
        """The state that stands for this one in the search, and the swaps that lead there."""
        if not self.machine.symmetric_sets:
            return state, []
        swaps = [self._buffer.start[at] for at in range(self.call("least", state))]
        return self._state.start.read(self.machine.program.words), swaps

    def swapped(self, state: bytes, swaps: Iterable[int]) -> bytes:
        for swap in swaps:
            self.call("swap", state, third=swap)
            state = self._buffer.start.read(self.machine.program.words)
        return state

    def raises(self, state: bytes, alert: Alert) -> int | None:
        """What the signal `MOVE` says, if the state raises the alert."""
        if alert.cause is Notice.POOL_IS_FULL or self.call("expand", state, alert) >= 0:
            return None
        assert self._signals.start[ALERT] == self.machine.alerts[alert]
        return self._signals.start[MOVE]
