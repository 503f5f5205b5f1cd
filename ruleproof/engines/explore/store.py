"""The states of a native search on one machine: their memory, and the threads that add to them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kept_code import native_kernels
from ruleproof.engines.explore.kernels import edges, frontier
from ruleproof.engines.explore.kernels.frontier import CANCELLED, MOST_SLICES, USED, Search, Workspace
from ruleproof.engines.explore.kernels.memory import Array, MemoryLimit, Numbers, Words
from ruleproof.engines.explore.kernels.states import ALERT, CODE, ENDS, MEMO, MEMO_WORDS, MOVE, SHARDS
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.tiers import TieredCode
from ruleproof.engines.resources import Resources

MOST_STATES = 2**32 - 2
"""A state's number has 32 bits."""

UNLIMITED = 2**62
_WORDS_PER_SLICE, _LARGEST_SLICE = 1 << 19, 2048
_MOST_ARENA = 256 << 20
_FIRST_BITS, _BITS_OF_A_LARGE_SHARD = 6, 16
_SEARCHING = (
    *(frontier.expand_serially, frontier.descend, frontier.generate, frontier.close, frontier.worst_load),
    *(frontier.insert, frontier.reserve, frontier.commit, frontier.rehash, frontier.sort_into_buckets),
)
_LINKING = (edges.number_states, edges.link, edges.observe_all)


@dataclass(frozen=True)
class Program:
    """A compiled machine, as plain data that another process can run."""

    text: str
    words: int
    operations: int
    moves: int
    alerts: int
    successors: int
    """No state has more successors than this. A move that makes a free choice has several."""
    needs_graph: bool = False


class Raised(NamedTuple):
    alert: int
    state: int
    move: int


class Progress(NamedTuple):
    states: int
    depth: int
    """This is the depth of the states that are being expanded."""
    has_deeper: bool
    ends_a_level: bool
    is_done: bool
    is_cut: bool
    tally: Sequence[int]
    """Item `n` counts the transitions of the operations up to and including `n`."""


@cache
def kernels_for(words: int, needs_graph: bool) -> Future[NativeCode]:
    """Compile the search's kernels on a thread, which then ends so that the process can still fork."""
    text = translated(_SEARCHING + _LINKING * needs_graph, {"WORDS": words})
    compiler = ThreadPoolExecutor(1)
    future = compiler.submit(native_kernels, f"{'graph' if needs_graph else 'search'}{words}", text)
    compiler.shutdown(wait=False)
    return future


def _workspace(program: Program, entries: int) -> Workspace:
    width = program.words + 1
    return Workspace(
        order=Array(Numbers, 0),
        signals=Array(Words, ENDS + program.operations + program.alerts),
        successors=Array(Words, (program.successors + edges.BATCH) * width),
        pending=Array(Words, (entries + 1) * width),
        recent=Array(Words, program.words << frontier.RECENT_BITS),
        places=Array(Words, SHARDS),
    )


class Store:
    """The visited states that belong to these shards. Raises `MemoryError` at its limit."""

    def __init__(
        self, program: Program, resources: Resources, max_depth: int, shards: range = range(SHARDS)
    ) -> None:
        self.program, self.memory, self._shards = program, MemoryLimit(resources.memory), shards
        self._tiers, self._seconds_expanding = TieredCode(program.text), 0.0
        self.code = kernels_for(program.words, program.needs_graph).result()
        worst = max(1, program.successors) * (program.words + 1)
        size = max(1, min(_LARGEST_SLICE, _WORDS_PER_SLICE // worst))
        arena_bytes = min(_MOST_ARENA, resources.memory // 4)
        self._most_slices = max(1, min(MOST_SLICES, arena_bytes // (8 * size * worst)))
        threads = min(resources.threads, SHARDS)
        self.pool = ThreadPoolExecutor(threads)
        self.workspaces = [_workspace(program, size * program.successors) for _ in range(threads)]
        self._use_best_code()
        arrays: dict[str, Array[Any]] = {
            "queue": Array(Words, 0, self.memory),
            "parents": Array(Numbers, 0, self.memory),
            "loads": Array(Words, SHARDS),
            "arena": Array(Words, size * worst * self._most_slices),
            "bounds": Array(Words, MOST_SLICES * (SHARDS + 1)),
            "kept": Array(Words, SHARDS * MOST_SLICES),
            "places": Array(Words, MOST_SLICES),
            "reports": Array(Words, MOST_SLICES * (frontier.TALLY + program.operations + 8)),
            "tally": Array(Words, program.operations),
            "shared": Array(Words, CANCELLED + 1),
        }
        self.search = Search(**arrays, operations=program.operations, slice_size=size)
        self.search.stride, self.search.depth, self.search.max_depth = 1, -1, max_depth
        self._table = Array(Words, 0, self.memory)
        self._make_room(_FIRST_BITS)
        self._timer: threading.Timer | None = None

    @property
    def machine(self) -> NativeCode:
        """An address in this code stays valid, though faster code may take its place here."""
        return self._tiers.best

    def _use_best_code(self) -> None:
        """This is safe in the middle of a round, because the kernels read the cell anew for each state."""
        for workspace in self.workspaces:
            workspace.signals[CODE] = self.machine.address("expand")

    @contextmanager
    def _expanding(self) -> Iterator[None]:
        """Time the expansion of states, and expect the same of those in the queue and their successors."""
        started, search = time.thread_time(), self.search
        done = max(search.head, frontier.NARROW)
        expected = min(search.count * min(3, search.count / done), search.max_states)
        self._tiers.expect(self._seconds_expanding, self._use_best_code, max(1, expected / done))
        yield
        self._seconds_expanding += time.thread_time() - started

    def stop_after(self, seconds: float) -> None:
        """Cancel the search after so many seconds, even in the middle of a round."""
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
        self._tiers.close()

    def arm(self, armed: Sequence[bool]) -> None:
        for workspace in self.workspaces:
            for at, is_armed in enumerate(armed, ENDS + self.program.operations):
                workspace.signals[at] = is_armed
            memo = workspace.arrays["memo"] = Array(Words, MEMO_WORDS)
            workspace.signals[MEMO] = memo.start

    def _run_on_threads(self, kernel: Callable[..., object], *arguments: int, most: int = SHARDS) -> None:
        """Run a kernel on at most `most` threads. Without arguments, each gets its own workspace."""
        self.search.shared[frontier.TICKET], run = 0, self.code.bound(kernel)
        most = min(most, len(self.workspaces) - self._tiers.takes_a_thread)
        calls = [(self.search, *(arguments or [each])) for each in self.workspaces[: max(1, most)]]
        others = [self.pool.submit(run, *call) for call in calls[1:]]
        run(*calls[0])
        for other in others:
            other.result()

    def begin(self, starts: Sequence[bytes]) -> None:
        self.offer(b"".join(state + bytes(8) for state in starts))
        self.offer(self.entries(self._shards))
        self.absorb(MOST_STATES)
        self.descend()

    def offer(self, entries: bytes) -> None:
        """Start a round from these entries, as if `generate` had made them."""
        (pending := Array(Words, len(entries) // 8)).start.write(entries)
        self.search.grow("arena", len(entries) // 8)
        search, width = self.search, self.program.words + 1
        count = len(entries) // 8 // width
        size = max(_LARGEST_SLICE, -(-count // MOST_SLICES))
        search.shared[USED], search.slices = 0, -(-count // size)
        workspace = Workspace(places=self.workspaces[0].places)
        for job in range(search.slices):
            workspace.pending = pending.start + job * size * width
            self.code.bound(frontier.sort_into_buckets)(search, workspace, job, min(size, count - job * size))

    def entries(self, shards: range) -> bytes:
        search, width = self.search, self.program.words + 1
        bounds = (search.bounds + job * (SHARDS + 1) for job in range(search.slices))
        spans = ((each[shards.start], each[shards.stop]) for each in bounds)
        return b"".join((search.arena + first * width).read((end - first) * width) for first, end in spans)

    def descend(self) -> None:
        self.code.bound(frontier.descend)(self.search)

    def advance(self, max_states: int) -> Raised | None:
        """Expand a bounded number of states, and give the alert if one is raised."""
        search = self.search
        search.max_states = max_states
        with self._expanding():
            is_paused = self.code.bound(frontier.expand_serially)(search, self.workspaces[0])
        if is_paused or search.head == search.count:
            return None
        raised = self.generate()
        self.absorb(max_states)
        return raised

    def generate(self) -> Raised | None:
        search = self.search
        search.slices = min(self._most_slices, -(-(search.level_end - search.head) // search.slice_size))
        search.shared[USED] = 0
        with self._expanding():
            self._run_on_threads(frontier.generate, most=search.slices)
        report = Words(self.code.bound(frontier.close)(search))
        for workspace in self.workspaces if report else ():  # Their caches hold dropped states.
            workspace.arrays["recent"].clear()
        if not report or report[ALERT] < 0:
            return None
        return Raised(report[ALERT], search.head * search.stride + search.rank, report[MOVE])

    def absorb(self, max_states: int) -> None:
        search = self.search
        search.max_states = max_states
        if search.count < max_states and search.depth < search.max_depth:
            self._grow(min(max_states, search.count + search.shared[USED]))
        for workspace in self.workspaces:
            workspace.grow("order", search.shared[USED])
        self._run_on_threads(frontier.insert, most=search.slices)
        self.code.bound(frontier.reserve)(search)
        self._run_on_threads(frontier.commit, most=search.slices)

    def _grow(self, count: int) -> None:
        search = self.search
        if count + frontier.NARROW > search.capacity:
            capacity = count + count // 8 + 32 * frontier.NARROW
            search.grow("queue", capacity * self.program.words)
            search.grow("parents", capacity)
            search.capacity = capacity
        load, bits = self.code.bound(frontier.worst_load)(search), search.bits
        while load > frontier.most_load(bits):
            bits += 1 if bits >= _BITS_OF_A_LARGE_SHARD - 2 else 2
        if bits > search.bits:
            # With so many states still to expand, the next doubling is all but certain.
            is_young = 4 * (search.count - search.head) > search.count and 4 * count < search.max_states
            has_room = 16 * (self.program.words * len(self._shards) << bits + 1) < self.memory.left
            self._rehash(bits + (is_young and has_room and bits == search.bits + 1))

    def _make_room(self, bits: int) -> None:
        """The kernels find a shard by its number, as if those before the first were there too."""
        size = self.program.words << bits
        self._table.grow(len(self._shards) * size)
        self.search.table, self.search.bits = self._table.start + -self._shards.start * size, bits

    def _rehash(self, bits: int) -> None:
        """Grow the table in place. The upper shards move first, and so make room for the lower ones."""
        old_bits, first, count = self.search.bits, self._shards.start, len(self._shards)
        size = self.program.words << old_bits
        lowest = Array(Words, size)  # This shard's old slots are among its new ones.
        self._make_room(bits)
        start = self._table.start
        while count > 1:
            end, count = first + count, -(-count >> bits - old_bits)
            self._run_on_threads(frontier.rehash, start + -first * size, old_bits, first + count, end)
        start.move_to(lowest.start, size)
        self._run_on_threads(
            frontier.rehash, lowest.start + -first * size, old_bits, first, first + 1, most=1
        )

    def progress(self) -> Progress:
        search = self.search
        tally = [search.tally[at] for at in range(self.program.operations)]
        has_deeper, is_done = search.count > search.level_end, search.head == search.count
        ends_a_level, is_cut = search.head == search.level_end, bool(search.is_cut)
        return Progress(search.count, search.depth, has_deeper, ends_a_level, is_done, is_cut, tally)

    def state(self, at: int) -> bytes:
        return (self.search.queue + at * self.program.words).read(self.program.words)

    def state_and_parent(self, number: int) -> tuple[bytes, int]:
        at = number // self.search.stride
        return self.state(at), self.search.parents[at]

    def expand(self, state: bytes, name: str = "expand") -> tuple[list[int], list[tuple[int, bytes]]]:
        """Give the alerts that a state raises, and each of its moves with the successor.

        `name` is a function of the machine's module that is called as `@expand` is.
        """
        program, first, raised = self.program, ENDS + self.program.operations, list[int]()
        given, signals = Array(Words, program.words), Array(Words, first + program.alerts)
        given.start.write(state)
        for at in range(program.alerts):
            signals.start[first + at] = 1
        expand, found = self.machine.function(name, 3), self.workspaces[0].successors
        while (count := expand(given.start, found, signals.start)) < 0:
            raised.append(signals.start[ALERT])
            signals.start[first + raised[-1]] = 0
        entries = (found + at * (program.words + 1) for at in range(count))
        return raised, [(entry[program.words], entry.read(program.words)) for entry in entries]

    def move_between(self, state: bytes, successor: bytes) -> int:
        return next(move for move, each in self.expand(state)[1] if each == successor)
