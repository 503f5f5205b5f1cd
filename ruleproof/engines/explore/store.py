"""The states of a native search on one machine: their memory, and the threads that add to them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kernels import edges, frontier
from ruleproof.engines.explore.kernels.dialect import Numbers, Words
from ruleproof.engines.explore.kernels.frontier import (
    CANCELLED,
    MOST_SLICES,
    TALLY,
    TICKET,
    USED,
    Lane,
    Search,
)
from ruleproof.engines.explore.kernels.states import ALERT, CODE, ENDS, MOVE, SHARDS
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.memory import Allowance, Array
from ruleproof.engines.resources import Resources

MOST_STATES = 2**32 - 2
"""A state's number has 32 bits."""

NEVER = 2**62
_WORDS_A_SLICE, _LARGEST_SLICE = 1 << 19, 4096
_MOST_ARENA = 256 << 20
_FIRST_BITS, _BITS_OF_A_LARGE_SHARD = 6, 16
_SEARCHING = (
    *(frontier.trickle, frontier.descend, frontier.generate, frontier.close, frontier.worst_load),
    *(frontier.insert, frontier.reserve, frontier.commit, frontier.rehash, frontier.sort_into_buckets),
)
_LINKING = (edges.number_states, edges.link, edges.observe_all)
_compiler = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class Program:
    """A compiled machine, as plain data that another process can run."""

    text: str
    words: int
    operations: int
    moves: int
    alerts: int
    successors: int
    """The most that a state can have. A move that chooses has several."""
    is_linked: bool = False
    """Whether its graph will be wanted."""


class Raised(NamedTuple):
    """An alert, and the state and move at which it was raised."""

    alert: int
    state: int
    move: int


class Progress(NamedTuple):
    states: int
    depth: int
    """Of the states that are being expanded."""
    has_deeper: bool
    ends_a_level: bool
    is_done: bool
    is_cut: bool
    tally: Sequence[int]
    """The transitions of the first operation, of the first two, and so on."""


@cache
def kernels_for(words: int, is_linked: bool) -> Future[NativeCode]:
    text = translated(_SEARCHING + _LINKING * is_linked, {"WORDS": words})
    return _compiler.submit(NativeCode, text)


class _Thread:
    def __init__(self, program: Program, entries: int) -> None:
        width = program.words + 1
        self.arrays: dict[str, Array[Any]] = {
            "order": Array(Numbers, 0),
            "signals": Array(Words, ENDS + program.operations + program.alerts),
            "successors": Array(Words, (program.successors + edges.BATCH) * width),
            "pending": Array(Words, (entries + 1) * width),
            "recent": Array(Words, frontier.RECENT * program.words),
            "places": Array(Words, SHARDS),
        }
        self.lane = Lane(**{name: array.start for name, array in self.arrays.items()})


class Store:
    """It raises `MemoryError` where it needs more than it may have. `share` is its part of the shards."""

    def __init__(self, program: Program, resources: Resources, max_depth: int, share: float = 1) -> None:
        self.program, self.allowance, self._share = program, Allowance(resources.memory), share
        self.machine = NativeCode(program.text)
        self.code = kernels_for(program.words, program.is_linked).result()
        worst = max(1, program.successors) * (program.words + 1)
        size = max(1, min(_LARGEST_SLICE, _WORDS_A_SLICE // worst))
        self._most_slices = max(
            1, min(MOST_SLICES, min(_MOST_ARENA, resources.memory // 4) // (8 * size * worst))
        )
        self._threads = [
            _Thread(program, size * program.successors) for _ in range(min(resources.threads, MOST_SLICES))
        ]
        self.pool = ThreadPoolExecutor(len(self._threads))
        self.lanes = [thread.lane for thread in self._threads]
        for lane in self.lanes:
            lane.signals[CODE] = self.machine.address("expand")
        self._arrays: dict[str, Array[Any]] = {
            "queue": Array(Words, 0, self.allowance),
            "parents": Array(Numbers, 0, self.allowance),
            "table": self._table(_FIRST_BITS),
            "loads": Array(Words, SHARDS),
            "arena": Array(Words, size * worst * self._most_slices),
            "bounds": Array(Words, MOST_SLICES * (SHARDS + 1)),
            "kept": Array(Words, SHARDS * MOST_SLICES),
            "places": Array(Words, MOST_SLICES),
            "reports": Array(Words, MOST_SLICES * (TALLY + program.operations + 8)),
            "tally": Array(Words, program.operations),
            "shared": Array(Words, CANCELLED + 1),
        }
        self.search = Search(
            bits=_FIRST_BITS,
            operations=program.operations,
            stride=1,
            slice_size=size,
            max_depth=max_depth,
            depth=-1,
        )
        self._point()
        self._timer: threading.Timer | None = None

    def _table(self, bits: int) -> Array[Words]:
        return Array(Words, self.program.words * SHARDS << bits, self.allowance, self._share)

    def _point(self) -> None:
        for name, array in self._arrays.items():
            setattr(self.search, name, array.start)

    def stop_after(self, seconds: float) -> None:
        """Then a round ends at its next state, however slow a state is."""
        self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.cancel)
        self._timer.daemon = True
        self._timer.start()

    def cancel(self) -> None:
        self.search.shared[CANCELLED] = 1

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self.cancel()
        self.pool.shutdown()

    def arm(self, armed: Sequence[bool]) -> None:
        for thread in self._threads:
            for at, is_armed in enumerate(armed, ENDS + self.program.operations):
                thread.lane.signals[at] = is_armed

    def _together(self, kernel: Callable[..., object], *arguments: int, most: int = SHARDS) -> None:
        """On every thread. Without arguments, each gets its lane."""
        self.search.shared[TICKET], run = 0, self.code.bound(kernel)
        calls = [(self.search, *(arguments or [thread.lane])) for thread in self._threads[: max(1, most)]]
        others = [self.pool.submit(run, *call) for call in calls[1:]]
        run(*calls[0])
        for other in others:
            other.result()

    def begin(self, starts: Sequence[bytes]) -> None:
        self.offer(b"".join(state + bytes(8) for state in starts))
        self.absorb(MOST_STATES)
        self.descend()

    def offer(self, entries: bytes) -> None:
        """Make a round of these entries."""
        (pending := Array(Words, len(entries) // 8)).start.write(entries)
        self._arrays["arena"].grow(len(entries) // 8)
        self._point()
        search, width = self.search, self.program.words + 1
        count = len(entries) // 8 // width
        size = max(_LARGEST_SLICE, -(-count // MOST_SLICES))
        search.shared[USED], search.slices = 0, -(-count // size)
        for job in range(search.slices):
            lane = Lane(pending=pending.start + job * size * width, places=self.lanes[0].places)
            self.code.bound(frontier.sort_into_buckets)(search, lane, job, min(size, count - job * size))

    def entries(self, shards: range) -> bytes:
        """Those of this round that belong to the shards."""
        search, width = self.search, self.program.words + 1
        bounds = (search.bounds + job * (SHARDS + 1) for job in range(search.slices))
        spans = ((each[shards.start], each[shards.stop]) for each in bounds)
        return b"".join((search.arena + first * width).read((end - first) * width) for first, end in spans)

    def descend(self) -> None:
        self.code.bound(frontier.descend)(self.search)

    def advance(self, max_states: int) -> Raised | None:
        """Search on for a moment."""
        search = self.search
        search.max_states = max_states
        if self.code.bound(frontier.trickle)(search, self.lanes[0]) or search.head == search.count:
            return None
        raised = self.generate()
        self.absorb(max_states)
        return raised

    def generate(self) -> Raised | None:
        search = self.search
        search.slices = min(self._most_slices, -(-(search.level_end - search.head) // search.slice_size))
        search.shared[USED] = 0
        self._together(frontier.generate, most=search.slices)
        report = Words(self.code.bound(frontier.close)(search))
        for thread in self._threads if report else ():  # Some of what they saw lately was not kept.
            thread.arrays["recent"].clear()
        if not report or report[ALERT] < 0:
            return None
        return Raised(report[ALERT], search.head * search.stride + search.rank, report[MOVE])

    def absorb(self, max_states: int) -> None:
        search = self.search
        search.max_states = max_states
        if search.count < max_states and search.depth < search.max_depth:
            self._make_room(min(max_states, search.count + search.shared[USED]))
        for thread in self._threads:
            thread.arrays["order"].grow(search.shared[USED])
            thread.lane.order = thread.arrays["order"].start
        self._together(frontier.insert, most=search.slices)
        self.code.bound(frontier.reserve)(search)
        self._together(frontier.commit, most=search.slices)

    def _make_room(self, count: int) -> None:
        search = self.search
        if count + frontier.NARROW > search.room:
            room = count + count // 8 + 32 * frontier.NARROW
            try:
                self._arrays["queue"].grow(room * self.program.words)
                self._arrays["parents"].grow(room)
            finally:
                self._point()
            search.room = room
        load, bits = self.code.bound(frontier.worst_load)(search), search.bits
        while load > frontier.most_load(bits):
            bits += 1 if bits >= _BITS_OF_A_LARGE_SHARD - 2 else 2
        if bits > search.bits:
            old, old_bits = self._arrays["table"], search.bits
            self._arrays["table"], search.bits = self._table(bits), bits
            self._point()
            self._together(frontier.rehash, old.start, old_bits)

    def progress(self) -> Progress:
        search = self.search
        tally = [search.tally[at] for at in range(self.program.operations)]
        has_deeper, is_done = search.count > search.level_end, search.head == search.count
        return Progress(
            search.count,
            search.depth,
            has_deeper,
            search.head == search.level_end,
            is_done,
            bool(search.is_cut),
            tally,
        )

    def state(self, at: int) -> bytes:
        return (self.search.queue + at * self.program.words).read(self.program.words)

    def step_back(self, number: int) -> tuple[bytes, int]:
        """A state, and its parent's number."""
        at = number // self.search.stride
        return self.state(at), self.search.parents[at]

    def move_between(self, state: bytes, successor: bytes) -> int:
        width, given = self.program.words + 1, Array(Words, self.program.words)
        given.start.write(state)
        unarmed = Array(Words, ENDS + self.program.operations + self.program.alerts)
        count = self.machine.function("expand", 3)(given.start, self.lanes[0].successors, unarmed.start)
        entries = (self.lanes[0].successors + at * width for at in range(count))
        return next(entry[width - 1] for entry in entries if entry.read(width - 1) == successor)
