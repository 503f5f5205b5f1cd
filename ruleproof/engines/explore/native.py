"""Drives the native search: gives it memory, answers its alerts, and rebuilds traces."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os

from ruleproof.engines.explore.compiler import Alert, CompiledMachine
from ruleproof.engines.explore.kernel import BATCH, EXTRA_WORDS, Cell, Status
from ruleproof.engines.explore.ledger import Ending, Ledger, Request
from ruleproof.project.machines import Run
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.layout import Limits
from ruleproof.symbolic.transitions import OUTGROWN

MOST_STATES = 2**32 - 1
"""A parent is a 32-bit number."""

_NEVER = 2**62
_BATCHES_BETWEEN_PAUSES = 2000
_FULLEST = 0.65


class GapReached(Exception):
    """A reachable state needs what the compiled machine does not have."""

    def __init__(self, gap: Gap) -> None:
        self.gap = gap


class _Memory:
    """Zeroed pages, which cost nothing until they are touched."""

    def __init__(self, size: int) -> None:
        private = {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS} if os.name == "posix" else {}
        self.pages = mmap.mmap(-1, size, **private)
        with contextlib.suppress(AttributeError, OSError):
            self.pages.madvise(mmap.MADV_HUGEPAGE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))
        self.words = memoryview(self.pages).cast("Q")


def _memory_limit() -> int:
    """Two workers may be searching at once."""
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 2 // 5
    except (AttributeError, ValueError):
        return 4 << 30


class NativeSearch:
    def __init__(self, request: Request, limits: Limits, max_states: int) -> None:
        self.request, self.ledger = request, Ledger(request)
        self.machine = machine = CompiledMachine(request, limits)
        self._words, self._alerts = machine.packing.words, list(machine.alerts)
        self._slack = BATCH + machine.first_moves[-1] + 16
        self._buffer = _Memory(8 * self._slack * (self._words + EXTRA_WORDS))
        self._fired = _Memory(8 * self._slack)
        self._control = control = (ctypes.c_int64 * (Cell.ARMED + len(self._alerts)))()
        control[Cell.BUFFER], control[Cell.FIRED] = self._buffer.address, self._fired.address
        control[Cell.MAX_DEPTH] = _NEVER if request.max_depth is None else min(request.max_depth, _NEVER)
        control[Cell.MAX_STATES] = min(max_states, MOST_STATES)
        for number, alert in enumerate(self._alerts):
            control[Cell.ARMED + number] = isinstance(alert.cause, Gap) or alert.cause in request.goals
        self._bits = 0
        self._queue = self._parents = self._table = _Memory(8)
        self._initials: list[object] = []
        self._begin()

    def _begin(self) -> None:
        starts: dict[tuple[int, ...], object] = {}
        for state in self.request.claim.initials:
            if (row := self.machine.system.row_of(state)) is None:
                raise GapReached(OUTGROWN)
            starts.setdefault(tuple(self.machine.packing.pack(row)), state)
        self._initials = list(starts.values())
        self._allocate(max(16, (4 * (len(starts) + self._slack)).bit_length()))
        for at, word in enumerate(word for words in starts for word in words):
            self._queue.words[at] = word
        self._control[Cell.COUNT] = self._control[Cell.LEVEL_END] = len(starts)
        self.machine.code.function("rehash", 1)(self._control)

    def _allocate(self, bits: int) -> None:
        control, room = self._control, int(_FULLEST * (1 << bits))
        if (8 * self._words << bits) + 2 * room * (8 * self._words + 4) > _memory_limit():
            raise MemoryError
        self._table = self._buffer  # Free the old table first: the new one is filled from the queue.
        queue, parents = _Memory(8 * self._words * (room + 16)), _Memory(8 * (room // 2 + 1))
        ctypes.memmove(queue.address, self._queue.address, 8 * self._words * control[Cell.COUNT])
        ctypes.memmove(parents.address, self._parents.address, 4 * control[Cell.COUNT])
        self._queue, self._parents, self._bits = queue, parents, bits
        self._table = _Memory(8 * self._words << bits)
        control[Cell.QUEUE], control[Cell.PARENTS] = queue.address, parents.address
        control[Cell.TABLE] = self._table.address
        control[Cell.SHIFT] = 64 - bits
        control[Cell.ROOM] = room - self._slack

    def run(self) -> Ledger:
        control, ledger, deadline = self._control, self.ledger, self.request.deadline
        search, status = self.machine.code.function("search", 1), Status.PAUSED
        while status is not Status.DONE and not ledger.is_stopped:
            if not deadline.left:
                ledger.end(Ending.EXHAUSTED, f"{deadline.excuse} (stopped at {control[Cell.COUNT]:,} states)")
                break
            control[Cell.BUDGET] = max(1, _BATCHES_BETWEEN_PAUSES * BATCH // self._slack)
            status = Status(search(control))
            self.request.report(control[Cell.COUNT])
            if status is Status.ALERT:
                self._answer(control[Cell.ALERT])
            elif status is Status.FULL and not self._grow():
                ledger.end(Ending.EXHAUSTED, f"out of memory at {control[Cell.COUNT]:,} states")
                break
        ledger.states = control[Cell.COUNT]
        ledger.depth = control[Cell.DEPTH] + (control[Cell.COUNT] > control[Cell.LEVEL_END])
        ranges = zip(
            self.request.claim.operations,
            self.machine.first_moves,
            self.machine.first_moves[1:],
            strict=False,
        )
        ledger.tally((operation.name, sum(self._fired.words[first:end])) for operation, first, end in ranges)
        if status is Status.DONE and control[Cell.IS_CUT]:
            ledger.cut(is_by_states=ledger.states >= control[Cell.MAX_STATES])
        return ledger

    def _grow(self) -> bool:
        try:
            self._allocate(self._bits + (2 if self._bits < 22 else 1))
        except (MemoryError, OSError):
            return False
        self.machine.code.function("rehash", 1)(self._control)
        return True

    def _answer(self, number: int) -> None:
        control, alert = self._control, self._alerts[number]
        if isinstance(alert.cause, Gap):
            raise GapReached(alert.cause)
        control[Cell.ARMED + number] = False
        if alert.is_in_move and control[Cell.DEPTH] >= control[Cell.MAX_DEPTH]:
            control[Cell.IS_CUT] = True  # This step is beyond the depth that was asked for.
        elif alert.cause not in self.ledger.findings:
            run = self._trace(alert)
            if alert.reached is None:
                self.ledger.fail(alert.cause, run)
            else:
                self.ledger.reach(alert.cause, alert.reached, run)

    def _trace(self, alert: Alert) -> Run:
        """Follow the parents back, and find each move by making the parent's successors again."""
        moves = [self._control[Cell.MOVE]] * alert.is_in_move
        successors, words = self.machine.code.function("successors", 3), self._words
        unarmed, parents = type(self._control)(), memoryview(self._parents.pages).cast("I")
        at, entry, found = self._control[Cell.HEAD], words + EXTRA_WORDS, self._buffer.words
        while at >= len(self._initials):
            child, at = self._queue.words[words * at : words * (at + 1)], parents[at]
            count = successors(self._queue.address + 8 * words * at, self._buffer.address, unarmed)
            moves.append(
                next(
                    found[i + words] for i in range(0, count * entry, entry) if found[i : i + words] == child
                )
            )
        return Run(self._initials[at], tuple(map(self.machine.action, reversed(moves))))
