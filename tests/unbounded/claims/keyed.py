"""Sets, mappings and strings of any size. Each `holds_*` is true, and each `fails_*` is false."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from icontract import ensure, invariant, require, snapshot

from ruleproof import Map, Nat, Nat1, decreases, loop_invariant, theorem


@theorem
def holds_set_laws(a: frozenset[int], b: frozenset[int], c: frozenset[int]) -> bool:
    return a & (b | c) == (a & b) | (a & c) and a ^ b == (a | b) - (a & b) and a & b <= a <= a.union(b)


@theorem
def holds_inclusion_and_exclusion(a: frozenset[int], b: frozenset[int]) -> bool:
    return len(a | b) + len(a & b) == len(a) + len(b)


@theorem
@require(lambda a, b: a < b)
def holds_smaller_subset(a: set[str], b: set[str]) -> bool:
    return len(a) < len(b)


@theorem
@require(lambda a, b: a <= b and len(a) == len(b))
def holds_full_subset(a: set[int], b: set[int]) -> bool:
    return a == b


@theorem
def holds_empty(a: frozenset[int], x: int) -> bool:
    return (len(a) == 0) == (not a) == (a == frozenset()) and len(a - {x}) == len(a) - (x in a)


@theorem
@require(lambda a, b: a.isdisjoint(b))
def holds_sum_of_disjoint(a: frozenset[int], b: frozenset[int]) -> bool:
    return sum(a | b) == sum(a) + sum(b)


@theorem
def holds_image(xs: list[int]) -> bool:
    return len(set(xs)) <= len(xs) and all(x + 1 in {y + 1 for y in xs} for x in xs)


@theorem
@require(lambda xs, i, j: len(set(xs)) == len(xs) and i < j < len(xs))
def holds_distinct_by_size(xs: list[int], i: Nat, j: Nat) -> bool:
    return xs[i] != xs[j]


@ensure(lambda s, result: result not in s)
def holds_fresh_number(s: set[int]) -> int:
    return max(s, default=0) + 1


@ensure(lambda s, result: set(result) == s and len(result) == len(s))
@ensure(lambda result: all(result[i] < result[i + 1] for i in range(len(result) - 1)))
def holds_sorted_set(s: frozenset[int]) -> list[int]:
    return sorted(s)


@ensure(lambda edges, result: all((b, a) in result for a, b in edges))
@ensure(lambda result: all((b, a) in result for a, b in result))
def holds_symmetric_closure(edges: frozenset[tuple[int, int]]) -> frozenset[tuple[int, int]]:
    return edges | {(b, a) for a, b in edges}


@snapshot(lambda s: len(s), name="size")
@ensure(lambda s, result, OLD: not s and result == OLD.size)
def holds_drain_set(s: set[int]) -> int:
    size, count = len(s), 0
    while s:
        loop_invariant(count + len(s) == size)
        decreases(len(s))
        s.pop()
        count += 1
    return count


@ensure(lambda s, result: result == sum(s))
def holds_loop_over_a_set(s: frozenset[int]) -> int:
    total, items = 0, list(s)
    for i, x in enumerate(items):
        loop_invariant(total == sum(items[:i]))
        total += x
    return total


@ensure(lambda result: result >= 0)
def holds_loop_over_items(stock: dict[str, Nat]) -> int:
    total = 0
    for _, count in stock.items():
        loop_invariant(total >= 0)
        total += count
    return total


@theorem
def holds_override(a: Map[int, int], b: Map[int, int]) -> bool:
    both = a | b
    return both.dom == a.dom | b.dom and all(both[k] == b[k] for k in b) and both.restrict(b.dom) == b


@theorem
def holds_restrictions(m: Map[str, int], keys: frozenset[str]) -> bool:
    return m.restrict(keys).munion(m.without(keys)) == m and m.without(keys).rng <= m.rng


@theorem
@require(lambda m: all(m[a] != m[b] for a in m for b in m if a != b))
def holds_inverse(m: Map[int, str]) -> bool:
    return all(m.inverse()[v] == k for k, v in m.items()) and m.inverse().dom == m.rng


@snapshot(lambda stock: dict(stock), name="before")
@ensure(lambda stock, item, OLD: stock[item] == OLD.before.get(item, 0) + 1)
@ensure(lambda stock, OLD: sum(stock.values()) == sum(OLD.before.values()) + 1)
def holds_restock(stock: dict[str, Nat], item: str) -> None:
    stock[item] = stock.get(item, 0) + 1


@snapshot(lambda d: len(d), name="size")
@require(lambda d, key: key in d)
@ensure(lambda d, key, OLD: key not in d and len(d) == OLD.size - 1)
def holds_delete(d: dict[str, int], key: str) -> None:
    del d[key]


@ensure(lambda d, result: result.keys() == d.keys() and sum(result.values()) == 2 * sum(d.values()))
def holds_doubled_values(d: dict[str, int]) -> dict[str, int]:
    return {k: 2 * v for k, v in d.items()}


@ensure(lambda d, result: result["id"] == 0 and all(k in result for k in d))
def holds_with_a_literal_key(d: dict[str, int]) -> dict[str, int]:
    return {**d, "id": 0}


@ensure(lambda xs, result: all(xs[result[x]] == x for x in xs))
def holds_places(xs: list[int]) -> dict[int, int]:
    return {x: i for i, x in enumerate(xs)}


@ensure(lambda xs, result: all(result[x] == xs.count(x) for x in xs))
def holds_tally(xs: list[int]) -> dict[int, int]:
    counts: dict[int, int] = {}
    for i, x in enumerate(xs):
        loop_invariant(set(counts) == set(xs[:i]) and all(counts[y] == xs[:i].count(y) for y in counts))
        counts[x] = counts.get(x, 0) + 1
    return counts


@require(lambda graph, a, b: a in graph and b in graph and all(n <= graph.dom for n in graph.values()))
@ensure(lambda result: all(n <= result.dom for n in result.values()))
def holds_new_edge(graph: Map[int, frozenset[int]], a: int, b: int) -> Map[int, frozenset[int]]:
    return graph | {a: graph[a] | {b}}


@theorem
def holds_counters(a: list[int], b: list[int], x: int) -> bool:
    return Counter(a + b) == Counter(a) + Counter(b) == Counter(b + a) and Counter(a)[x] == a.count(x)


@theorem
def holds_counter_of_sorted(xs: list[int]) -> bool:
    return Counter(sorted(xs)) == Counter(xs) == Counter(xs[::-1])


@theorem
@require(lambda a, b, x: Counter(a) == Counter(b) and x in a)
def holds_permutation_keeps_members(a: list[int], b: list[int], x: int) -> bool:
    return x in b


@ensure(lambda xs, result: result == Counter(xs))
def holds_counting_loop(xs: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for i, x in enumerate(xs):
        loop_invariant(counts == Counter(xs[:i]))
        counts[x] += 1
    return counts


class Status(Enum):
    OPEN = 1
    DONE = 2


@invariant(lambda self: all(ticket < self.next for ticket in self.tickets))
@dataclass
class Desk:
    next: Nat = 0
    tickets: dict[Nat, Status] = field(default_factory=dict)

    @snapshot(lambda self: len(self.tickets), name="count")
    @ensure(
        lambda self, result, OLD: len(self.tickets) == OLD.count + 1 and self.tickets[result] is Status.OPEN
    )
    def holds_open(self) -> Nat:
        self.tickets[self.next] = Status.OPEN
        self.next += 1
        return self.next - 1


@theorem
def holds_strings(a: str, b: str) -> bool:
    return (a + b).startswith(a) and (a + b).endswith(b) and a[::-1][::-1] == a and len(f"{a}:{b}") > len(a)


@theorem
def holds_substring(a: str, b: str, c: str) -> bool:
    return b in a + b + c


@theorem
def holds_partition_of_text(line: str) -> bool:
    key, sign, value = line.partition("=")
    return key + sign + value == line and "=" not in key


@ensure(lambda text, result: len(result) <= 80 and (len(text) > 80 or result == text))
def holds_shortened(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"


@ensure(lambda text, result: result == (text == text[::-1]))
def holds_palindrome(text: str) -> bool:
    for i in range(len(text) // 2):
        loop_invariant(all(text[k] == text[len(text) - 1 - k] for k in range(i)))
        if text[i] != text[-1 - i]:
            return False
    return True


@ensure(lambda text, result: result == sum(c in "aeiou" for c in text))
def holds_vowels(text: str) -> int:
    count = 0
    for i, c in enumerate(text):
        loop_invariant(count == sum(d in "aeiou" for d in text[:i]))
        if c in "aeiou":
            count += 1
    return count


@ensure(lambda text, result: " " not in result and len(result) <= len(text))
def holds_without_spaces(text: str) -> str:
    return "".join(c for c in text if c != " ")


@ensure(lambda path, result: result.endswith("/") and result.startswith(path))
def holds_with_a_slash(path: str) -> str:
    return path if path.endswith("/") else path + "/"


@theorem
def fails_sizes_add_up(a: frozenset[int], b: frozenset[int]) -> bool:
    return len(a) < 40 or len(a | b) == len(a) + len(b)


@theorem
def fails_image_keeps_size(xs: list[int]) -> bool:
    return len(xs) < 40 or len(set(xs)) == len(xs)


@theorem
def fails_set_has_an_order(s: frozenset[int]) -> bool:
    return len(s) < 40 or list(s) == sorted(s)


@theorem
def fails_code_points_are_small(text: str) -> bool:
    return all(ord(c) <= 0x2FFFF for c in text)


@theorem
def fails_few_accounts(bank: Map[str, Nat1]) -> bool:
    return len(bank) < 40 or sum(bank.values()) > len(bank)


@theorem
def fails_one_order_of_letters(a: str, b: str) -> bool:
    return len(a) < 40 or a + b == b + a


@theorem
def fails_large_sets_meet(a: frozenset[str], b: frozenset[str]) -> bool:
    return len(a) < 20 or len(b) < 20 or not a.isdisjoint(b)
