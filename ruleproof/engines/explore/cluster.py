"""A search whose states are partitioned by hash among the workers of a Dask cluster.

Each worker keeps some of the shards. In a round, each expands a part of its level, and sends every successor
straight to its owner. The workers get the machine as LLVM text, and so need no spec. What a lost worker held
cannot be made again, so the search then ends with an error.
"""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ruleproof.engines.explore.dask_client import connected
from ruleproof.engines.explore.kernels.states import SHARDS
from ruleproof.engines.explore.store import MOST_STATES, Program, Progress, Raised, Store
from ruleproof.engines.resources import Resources
from ruleproof.language.errors import RuleproofError

_POLL_SECONDS = 0.5
_SHARE_OF_WORKER_MEMORY = 0.6
"""Dask pauses a worker at 0.8 of its limit."""


class _Partition(Store):
    """One worker's states. The object stays there, as the value of a future, until the client closes."""

    def __init__(self, program: Program, resources: Resources, max_depth: int, rank: int, count: int) -> None:
        from distributed import get_worker

        worker = get_worker()
        resources = replace(resources, threads=worker.state.nthreads)
        if resources.max_memory is None and (limit := worker.memory_manager.memory_limit):
            resources = replace(resources, max_memory=int(_SHARE_OF_WORKER_MEMORY * limit))
        self.shards = [range(at * SHARDS // count, (at + 1) * SHARDS // count) for at in range(count)]
        self.calls = 0
        super().__init__(program, resources, max_depth, self.shards[rank])
        self.search.stride, self.search.rank = count, rank

    def take_own(self, starts: Sequence[bytes]) -> Progress:
        self.begin(starts)
        return self.progress()

    def send(self, descends: bool) -> tuple[Any, ...]:
        """Expand some states. Give `(alert, count of successors)`, and then each worker's successors."""
        if descends:
            self.descend()
        raised, batches = self.generate(), list(map(self.entries, self.shards))
        return (raised, sum(map(len, batches)) // 8 // (self.program.words + 1)), *batches

    def receive(self, room: int, *batches: bytes) -> Progress:
        self.offer(b"".join(batches))
        self.absorb(self.search.count + room)
        if self.search.count > MOST_STATES // self.search.stride:
            raise MemoryError
        return self.progress()


def _call_once(partition: _Partition, turn: int, method: Callable[..., Any], *arguments: Any) -> Any:
    """Dask may run a task again, or make a partition afresh. Either would lose states."""
    if turn != partition.calls:
        raise RuleproofError("a worker was restarted during the search; run it again")
    partition.calls += 1
    return method(partition, *arguments)


class Partitions:
    def __init__(self, program: Program, resources: Resources, max_depth: int) -> None:
        assert resources.scheduler is not None
        self._client = connected(resources.scheduler)
        self._workers = sorted(self._client.nthreads())[:SHARDS]
        self._ranks = ranks = range(len(self._workers))
        self._partitions = [
            self._on(at, _Partition, program, resources, max_depth, at, len(ranks)) for at in ranks
        ]
        self._turns = [0] * len(ranks)
        self._parts = [Progress(0, 0, False, False, False, False, [0] * program.operations)]

    def _on(self, rank: int, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, workers=[self._workers[rank]], pure=False)

    def _ask(self, rank: int, method: Callable[..., Any], *arguments: Any) -> Any:
        self._turns[rank] += 1
        return self._on(rank, _call_once, self._partitions[rank], self._turns[rank] - 1, method, *arguments)

    def _results(self, futures: Sequence[Any]) -> list[Any]:
        return list(map(self._result, futures))

    def _result(self, future: Any) -> Any:
        while True:
            try:
                with contextlib.suppress(TimeoutError):
                    return future.result(_POLL_SECONDS)
                lost = ", ".join(sorted(set(self._workers) - self._client.nthreads().keys()))
            except (MemoryError, RuleproofError):
                raise
            except Exception as error:
                raise self._failure(f"the cluster failed ({type(error).__name__}: {error})") from None
            if lost:
                raise self._failure(f"the worker {lost} was lost with its states")

    def _failure(self, what: str) -> RuleproofError:
        return RuleproofError(f"{what}, after {self.progress().states:,} states; run it again")

    def stop_after(self, seconds: float) -> None:
        """A cluster needs no timer, because the deadline is checked between rounds."""

    def arm(self, armed: Sequence[bool]) -> None:
        self._results([self._ask(at, Store.arm, tuple(armed)) for at in self._ranks])

    def begin(self, starts: Sequence[bytes]) -> None:
        self._parts = self._results([self._ask(at, _Partition.take_own, tuple(starts)) for at in self._ranks])

    def advance(self, max_states: int) -> Raised | None:
        descends, ranks = self.progress().ends_a_level, self._ranks
        made = [self._ask(at, _Partition.send, descends) for at in ranks]
        batches = [[self._on(at, operator.getitem, made[at], 1 + to) for at in ranks] for to in ranks]
        reports = self._results([self._on(at, operator.getitem, made[at], 0) for at in ranks])
        if sum(count for _, count in reports) <= (room := max_states - self.progress().states):
            received = [self._ask(at, _Partition.receive, room, *batches[at]) for at in ranks]
            self._parts = self._results(received)
        else:  # The workers absorb one at a time, so that together they stop at the limit.
            for at in ranks:
                room = max(0, max_states - self.progress().states)
                self._parts[at] = self._result(self._ask(at, _Partition.receive, room, *batches[at]))
        return next((raised for raised, _ in reports if raised is not None), None)

    def progress(self) -> Progress:
        states, depths, has_deeper, ends_a_level, is_done, is_cut, tallies = zip(*self._parts, strict=True)
        tally = list(map(sum, zip(*tallies, strict=True)))
        return Progress(
            sum(states), depths[0], any(has_deeper), all(ends_a_level), all(is_done), any(is_cut), tally
        )

    def state_and_parent(self, number: int) -> tuple[bytes, int]:
        state, parent = self._result(self._ask(number % len(self._ranks), Store.state_and_parent, number))
        return state, parent

    def expand(self, state: bytes, name: str = "expand") -> tuple[list[int], list[tuple[int, bytes]]]:
        raised, steps = self._result(self._ask(0, Store.expand, state, name))
        return raised, steps

    def move_between(self, state: bytes, successor: bytes) -> int:
        return int(self._result(self._ask(0, Store.move_between, state, successor)))

    def close(self) -> None:
        self._client.close()
