"""Claims about `deque`. `test_claims.py` says what their names mean."""

from collections import defaultdict, deque
from copy import copy

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat


@require(lambda queue: len(queue) > 0)
@snapshot(lambda queue: list(queue), name="items")
@ensure(lambda queue, result, OLD: result == OLD.items[0] and list(queue) == OLD.items[1:])
def holds_first_out(queue: deque[int]) -> int:
    return queue.popleft()


@require(lambda queue: queue.maxlen is None)
@ensure(lambda queue, item: queue[-1] == item)
def holds_last_in(queue: deque[int], item: int) -> None:
    queue.append(item)


@ensure(lambda queue, item: queue[-1] == item)
def bounded_last_in(queue: deque[int], item: int) -> None:
    queue.append(item)


@require(lambda queue: queue.maxlen is not None)
@snapshot(lambda queue: len(queue), name="size")
@ensure(lambda queue, OLD: len(queue) == OLD.size + 1)
def fails_full_queue_grows(queue: deque[int], item: int) -> None:
    queue.append(item)


@require(lambda size: 1 <= size <= 1000)
@ensure(lambda items, size, result: result == items[-size:])
def holds_tail(items: list[int], size: int) -> list[int]:
    return list(deque(items, maxlen=size))


@ensure(lambda size, result: len(result) <= size)
def bounded_any_maxlen(items: list[int], size: Nat) -> deque[int]:
    return deque(items, size)


@ensure(lambda result: len(result) <= 3)
def holds_window_in_a_loop(items: list[int]) -> deque[int]:
    window: deque[int] = deque(maxlen=3)
    for item in items:
        window.append(item)
    return window


@ensure(lambda items, result: result == items)
def fails_extendleft_keeps_the_order(items: list[int]) -> list[int]:
    queue: deque[int] = deque()
    queue.extendleft(items)
    return list(queue)


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result == items[-1])
def holds_rotation(items: list[int]) -> int:
    queue = deque(items)
    queue.rotate()
    return queue[0]


@ensure(lambda result: result)
def fails_deque_equals_list(items: list[int]) -> bool:
    return deque(items) == items


@ensure(lambda result: True)
def fails_slice(queue: deque[int]) -> int:
    return len(queue[1:])


@ensure(lambda result: True)
def fails_pop_of_nothing(queue: deque[int]) -> int:
    return queue.pop()


@ensure(lambda result: True)
def unproved_rotation_in_a_loop(queue: deque[int]) -> None:
    for _ in queue:
        queue.rotate(2)


@ensure(lambda result: True)
def unproved_change_before_the_first_item(queue: deque[int]) -> int:
    items = (each for each in queue)
    queue.appendleft(0)
    return sum(items)


@snapshot(lambda second: len(second), name="size")
@ensure(lambda second, OLD: len(second) == OLD.size)
def fails_shared_queues(first: deque[int], second: deque[int]) -> None:
    first.clear()


@snapshot(lambda queue: copy(queue), name="queue")
@ensure(lambda queue, OLD: queue == OLD.queue)
def holds_reversed_twice(queue: deque[int]) -> None:
    queue.reverse()
    queue.reverse()


@ensure(lambda result: True)
def fails_negative_item(item: int) -> deque[Nat]:
    return deque([item])


@ensure(lambda result: result >= 0)
def holds_sum(queue: deque[Nat]) -> int:
    return sum(reversed(queue))


@require(lambda graph, start: 0 <= start < len(graph) <= 3)
@require(lambda graph: all(len(row) <= 2 and all(0 <= node < len(graph) for node in row) for row in graph))
@ensure(lambda result: len(set(result)) == len(result))
def fails_search_marks_late(graph: list[list[int]], start: int) -> list[int]:
    order, queue = [], deque([start])
    while queue:
        order.append(node := queue.popleft())
        queue.extend([each for each in graph[node] if each not in order])
    return order


@invariant(lambda self: len(self.times) <= 3)
class Limiter:
    def __init__(self) -> None:
        self.times: deque[int] = deque()

    def holds_allow(self, now: int) -> bool:
        while self.times and self.times[0] <= now - 60:
            self.times.popleft()
        if len(self.times) >= 3:
            return False
        self.times.append(now)
        return True

    def fails_allow(self, now: int) -> bool:
        if len(self.times) > 3:
            return False
        self.times.append(now)
        return True


@invariant(lambda self: len(self.last) <= 5)
class Window:
    def __init__(self) -> None:
        self.last = deque(maxlen=5)

    @ensure(lambda self, item: self.last[-1] == item)
    def holds_add(self, item: int) -> None:
        self.last.append(item)


@invariant(lambda self: len(self.last) <= self.size)
class Average:
    @require(lambda size: size >= 1)
    def __init__(self, size: int) -> None:
        self.size = size
        self.last: deque[int] = deque(maxlen=self.size)

    @ensure(lambda item, result: item == result)
    def holds_add(self, item: int) -> int:
        self.last.append(item)
        return self.last[-1]

    @ensure(lambda self: len(self.last) < self.size)
    def fails_add(self, item: int) -> None:
        self.last.appendleft(item)


class Place:
    def __init__(self, cost: int) -> None:
        self.cost: int = cost


@ensure(lambda result: result == 2)
def holds_new_objects_differ(cost: int) -> int:
    first = Place(cost)
    seen = {first, Place(cost)}
    first.cost += 1
    seen.add(first)
    return len(seen)


@ensure(lambda result: result == 2)
def fails_inputs_differ(first: Place, second: Place) -> int:
    return len({first, second})


@invariant(lambda self: all(len(times) <= 2 for times in self.calls.values()))
class Quota:
    def __init__(self) -> None:
        self.calls: dict[bool, deque[int]] = defaultdict(deque)

    def fails_allow(self, is_guest: bool, now: int) -> None:
        times = self.calls[is_guest]
        if len(times) <= 2:
            times.append(now)
