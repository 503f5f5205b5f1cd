"""Claims about `heapq` and `bisect`."""

import heapq
from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat


def is_sorted(items: list[int]) -> bool:
    return all(items[at] <= items[at + 1] for at in range(len(items) - 1))


def is_heap(items: list[int]) -> bool:
    return all(items[(at - 1) // 2] <= items[at] for at in range(1, len(items)))


@dataclass(frozen=True)
class Job:
    cost: int

    def __lt__(self, other: "Job") -> bool:
        return self.cost > other.cost


@require(lambda items: is_sorted(items))
@ensure(lambda items, item: is_sorted(items) and item in items)
def holds_insertion(items: list[int], item: int) -> None:
    insort(items, item)


@require(lambda items: items == sorted(items))
@ensure(lambda items, item, result: result == (item in items))
def holds_search(items: list[int], item: int) -> bool:
    at = bisect_left(items, item)
    return at < len(items) and items[at] == item


@ensure(lambda items, item, result: result == (item in items))
def fails_search_unsorted(items: list[int], item: int) -> bool:
    at = bisect_left(items, item)
    return at < len(items) and items[at] == item


@require(lambda items: is_sorted(items))
@ensure(lambda items, item, result: result == (item in items))
def fails_search_on_the_right(items: list[int], item: int) -> bool:
    at = bisect_right(items, item)
    return at < len(items) and items[at] == item


@ensure(lambda events, result: 0 <= result <= len(events))
def holds_by_a_key(events: list[tuple[int, str]], time: int) -> int:
    return bisect_right(events, time, key=lambda event: event[0])


@ensure(lambda score, result: (result == "A") == (score >= 90))
def holds_grades(score: int) -> str:
    return "FDCBA"[bisect_right([60, 70, 80, 90], score)]


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result == min(items))
def holds_least(items: list[int]) -> int:
    heap = list(items)
    heapq.heapify(heap)
    return heap[0]


@require(lambda items: len(items) > 0)
@snapshot(lambda items: min(items), name="least")
@ensure(lambda result, OLD: result == OLD.least)
def fails_pop_without_heapify(items: list[int]) -> int:
    return heapq.heappop(items)


@ensure(lambda items: is_sorted(items))
def fails_a_heap_is_sorted(items: list[int]) -> None:
    heapq.heapify(items)


@ensure(lambda count, result: len(result) <= count)
def holds_top_is_small(items: list[int], count: Nat) -> list[int]:
    best: list[int] = []
    for item in items:
        heapq.heappush(best, item)
        if len(best) > count:
            heapq.heappop(best)
    return best


@ensure(lambda items, result: all(each in items for each in result))
def holds_largest(items: list[int], count: int) -> list[int]:
    return heapq.nlargest(count, items)


@ensure(lambda result: is_sorted(result))
def fails_largest_rise(items: list[int]) -> list[int]:
    return heapq.nlargest(2, items)


@ensure(lambda first, second, result: result.cost == max(first.cost, second.cost))
def holds_own_order(first: Job, second: Job) -> Job:
    heap = [first]
    heapq.heappush(heap, second)
    return heapq.heappop(heap)


@ensure(lambda result: True)
def fails_a_tie_compares_the_rest(first: int, second: int) -> None:
    heap = [(first, {"name": 1})]
    heapq.heappush(heap, (second, {"name": 2}))


@invariant(lambda self: is_heap(self.heap))
class Agenda:
    def __init__(self) -> None:
        self.heap: list[int] = []

    def holds_add(self, time: int) -> None:
        heapq.heappush(self.heap, time)

    def fails_append(self, time: int) -> None:
        self.heap.append(time)

    @require(lambda self: len(self.heap) > 0)
    @ensure(lambda self, result: all(result <= each for each in self.heap))
    def holds_take(self) -> int:
        return heapq.heappop(self.heap)
