"""Claims about `defaultdict`, `OrderedDict`, `Counter` and the order of a dict."""

from collections import Counter, OrderedDict, defaultdict
from enum import Enum

from icontract import ensure, invariant, require, snapshot


class Color(Enum):
    RED = 1
    BLUE = 2


@ensure(lambda words, result: all(word in result for word in words))
def holds_every_word_is_counted(words: list[str]) -> dict[str, int]:
    counts: defaultdict[str, int] = defaultdict(int)
    for word in words:
        counts[word] += 1
    return counts


@ensure(lambda items, result: sum(map(len, result.values())) == len(items))
def bounded_grouping(items: list[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for item in items:
        groups[item % 2].append(item)
    return dict(groups)


@ensure(lambda items, result: sum(map(len, result.values())) == len(items))
def fails_grouping_in_sets(items: list[int]) -> dict[int, set[int]]:
    groups = defaultdict(set)
    for item in items:
        groups[item % 2].add(item)
    return groups


@snapshot(lambda counts: len(counts), name="size")
@ensure(lambda counts, OLD: len(counts) == OLD.size)
def fails_a_look_up_adds_nothing(counts: defaultdict[int, int], key: int) -> int:
    return counts[key]


@require(lambda counts, key: key not in counts)
@ensure(lambda result: result == 0)
def bounded_factory_of_an_input(counts: defaultdict[int, int], key: int) -> int:
    return counts[key]


@ensure(lambda counts, key, result: key in counts or result == 0)
def holds_get_adds_nothing(counts: defaultdict[int, int], key: int) -> int:
    return counts.get(key, 0)


@ensure(lambda result: result == 0)
def fails_own_factory(key: int) -> int:
    return defaultdict(lambda: 7)[key]


@ensure(lambda result: True)
def fails_no_factory(key: int) -> int:
    return defaultdict()[key]


@invariant(lambda self: all(count >= 0 for count in self.hits.values()))
class Hits:
    def __init__(self) -> None:
        self.hits: dict[str, int] = defaultdict(int)

    @ensure(lambda result: result >= 1)
    def holds_hit(self, page: str) -> int:
        self.hits[page] += 1
        return self.hits[page]

    def fails_undo(self, page: str) -> None:
        self.hits[page] -= 1


@invariant(lambda self: self.capacity >= 1 and len(self.entries) <= self.capacity)
class Cache:
    @require(lambda capacity: capacity >= 1)
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.entries: OrderedDict[int, int] = OrderedDict()

    @ensure(lambda self, key, result: result == self.entries.get(key))
    def holds_get(self, key: int) -> int | None:
        if key not in self.entries:
            return None
        self.entries.move_to_end(key)
        return self.entries[key]

    def holds_put(self, key: int, value: int) -> None:
        self.entries[key] = value
        self.entries.move_to_end(key)
        if len(self.entries) > self.capacity:
            self.entries.popitem(last=False)

    @ensure(lambda self, key, value: self.entries[key] == value)
    def holds_put_keeps_the_newest(self, key: int, value: int) -> None:
        self.holds_put(key, value)

    @ensure(lambda self, key: key in self.entries)
    def fails_put_drops_the_newest(self, key: int, value: int) -> None:
        self.entries[key] = value
        if len(self.entries) > self.capacity:
            self.entries.popitem()


@require(lambda entries, key: key in entries and len(entries) > 20)
@ensure(lambda entries, key: key in entries)
def unproved_a_new_value_moves_its_key(entries: OrderedDict[int, int], key: int) -> None:
    entries[key] = 0
    entries.popitem(last=False)


@require(lambda first, second: dict(first) == dict(second))
@ensure(lambda result: result)
def fails_order_is_overlooked(first: OrderedDict[int, int], second: OrderedDict[int, int]) -> bool:
    return first == second


@ensure(lambda result: True)
def unproved_moving_in_a_loop(entries: OrderedDict[int, int]) -> None:
    for key in entries:
        entries.move_to_end(key)


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: all(items.count(each) <= items.count(result) for each in items))
def holds_mode(items: list[int]) -> int:
    return Counter(items).most_common(1)[0][0]


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result == items[0])
def fails_the_first_is_commonest(items: list[int]) -> int:
    return Counter(items).most_common()[0][0]


@ensure(lambda counts, result: result == counts.total())
def fails_negative_counts_have_elements(counts: Counter[Color]) -> int:
    return len(list(counts.elements()))


@ensure(lambda result: result == sorted(result))
def fails_keys_are_sorted(table: dict[int, int]) -> list[int]:
    return list(table)


@require(lambda table: len(table) == 2)
@ensure(lambda result: result is Color.RED)
def fails_members_come_in_order(table: dict[Color, int]) -> Color:
    return next(iter(table))


@ensure(lambda table, result: result == table)
def bounded_views_agree(table: dict[int, int]) -> dict[int, int]:
    return dict(zip(table.keys(), table.values(), strict=True))


@ensure(lambda table, result: result == table)
def holds_views_agree(table: dict[Color, int]) -> dict[Color, int]:
    return dict(zip(table.keys(), table.values(), strict=True))


@ensure(lambda counts: all(count > 0 for count in counts.values()))
def holds_adding_in_place_drops_the_rest(counts: Counter[int], more: Counter[int]) -> None:
    counts += more


class Ratings:
    def __init__(self) -> None:
        self.points: dict[str, int] = defaultdict(lambda: 1500)

    @require(lambda self, player: player not in self.points)
    @ensure(lambda result: result == 1500)
    def holds_a_newcomer(self, player: str) -> int:
        return self.points[player]

    @ensure(lambda result: result <= 1500)
    def fails_a_win(self, player: str) -> int:
        self.points[player] += 10
        return self.points[player]


class Edges:
    def __init__(self) -> None:
        self.weights: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))

    @ensure(lambda self, source, target: target in self.weights[source])
    def bounded_add(self, source: int, target: int) -> None:
        self.weights[source][target] += 1
