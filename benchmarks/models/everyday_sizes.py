"""Everyday claims about data of any size. Each `holds_*` is true, and each `fails_*` is false."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, TypeVar

from annotated_types import Interval
from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat, decreases, loop_invariant, theorem

T = TypeVar("T")


@theorem
def holds_distributes(a: set[str], b: set[str], c: set[str]) -> bool:
    return a & (b | c) == (a & b) | (a & c)


@theorem
def holds_inclusion_exclusion(a: frozenset[int], b: frozenset[int]) -> bool:
    return len(a | b) + len(a & b) == len(a) + len(b)


@theorem
def holds_symmetric_difference(a: frozenset[int], b: frozenset[int]) -> bool:
    return a ^ b == (a - b) | (b - a) and (a <= b) == (a | b == b)


@theorem
def holds_reverse_of_concat(xs: list[int], ys: list[int]) -> bool:
    return (xs + ys)[::-1] == ys[::-1] + xs[::-1]


@theorem
def holds_sum_of_concat(xs: tuple[int, ...], ys: tuple[int, ...]) -> bool:
    return sum(xs + ys) == sum(xs) + sum(ys)


@theorem
def holds_count_of_concat(xs: list[str], ys: list[str], w: str) -> bool:
    return (xs + ys).count(w) == xs.count(w) + ys.count(w)


@ensure(lambda xs, k, result: len(result) == len(xs) and Counter(result) == Counter(xs))
@require(lambda xs, k: 0 <= k <= len(xs))
def holds_rotate(xs: list[int], k: int) -> list[int]:
    return xs[k:] + xs[:k]


@ensure(lambda xs, result: len(result[0]) + len(result[1]) == len(xs))
@ensure(lambda result: all(x % 2 == 0 for x in result[0]))
def holds_partition(xs: list[int]) -> tuple[list[int], list[int]]:
    return [x for x in xs if x % 2 == 0], [x for x in xs if x % 2 != 0]


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: min(xs) <= result <= max(xs))
def holds_mean(xs: list[int]) -> int:
    return sum(xs) // len(xs)


@ensure(lambda xs, lo, hi, result: all(lo <= x <= hi for x in result) and len(result) == len(xs))
@require(lambda lo, hi: lo <= hi)
def holds_clamp_all(xs: Sequence[int], lo: int, hi: int) -> list[int]:
    return [max(lo, min(hi, x)) for x in xs]


@ensure(lambda a, b, result: set(result) == set(a) | set(b) and all(result[k] == b[k] for k in b))
def holds_merge_dicts(a: dict[str, int], b: dict[str, int]) -> dict[str, int]:
    return {**a, **b}


@require(lambda d: len(set(d.values())) == len(d))
@ensure(lambda d, result: all(result[v] == k for k, v in d.items()))
def holds_invert(d: dict[int, int]) -> dict[int, int]:
    return {v: k for k, v in d.items()}


@ensure(lambda words, result: sum(result.values()) == len(words))
def holds_word_counts(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for i, w in enumerate(words):
        loop_invariant(sum(counts.values()) == i)
        counts[w] = counts.get(w, 0) + 1
    return counts


@ensure(lambda words, result: all(w in result for w in words))
def holds_defaultdict(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = defaultdict(int)
    for i, w in enumerate(words):
        loop_invariant(all(v in counts for v in words[:i]))
        counts[w] += 1
    return counts


@theorem
def holds_counter_add(a: Counter[str], w: str) -> bool:
    b = a.copy()
    b[w] += 1
    return b[w] == a[w] + 1


@ensure(lambda text, width, result: len(result) >= width and result.endswith(text))
def holds_pad(text: str, width: Annotated[int, Interval(ge=0, le=1000)]) -> str:
    return " " * (width - len(text)) + text


@ensure(lambda text, width, result: len(result) == max(width, len(text)))
def holds_ljust(text: str, width: Annotated[int, Interval(ge=0, le=1000)]) -> str:
    return text.ljust(width)


@ensure(lambda text, result: len(result) <= len(text) and not result.startswith(" "))
def holds_strip(text: str) -> str:
    return text.strip()


@ensure(lambda name, result: result.endswith(".py"))
def holds_suffix(name: str) -> str:
    return name if name.endswith(".py") else name + ".py"


@ensure(lambda text, result: "," not in result and len(result) == len(text))
def holds_replace(text: str) -> str:
    return text.replace(",", ";")


@ensure(lambda text, result: result == (text == text[::-1]))
def holds_palindrome(text: str) -> bool:
    i, j = 0, len(text) - 1
    while i < j:
        loop_invariant(
            0 <= i and i + j == len(text) - 1 and all(text[k] == text[len(text) - 1 - k] for k in range(i))
        )
        decreases(j - i + 1)
        if text[i] != text[j]:
            return False
        i, j = i + 1, j - 1
    return True


@ensure(lambda text, result: 0 <= result <= len(text))
def holds_vowels(text: str) -> int:
    return sum(1 for c in text if c in "aeiou")


@ensure(lambda line, result: len(result) >= 1 and all("," not in part for part in result))
def holds_split(line: str) -> list[str]:
    return line.split(",")


@ensure(lambda parts, result: len(result) == sum(len(p) for p in parts))
def holds_join(parts: list[str]) -> str:
    return "".join(parts)


@require(lambda path: "/" in path)
@ensure(lambda path, result: "/" not in result and path.endswith(result))
def holds_basename(path: str) -> str:
    return path[path.rindex("/") + 1 :]


@require(lambda text: text.isdigit())
@ensure(lambda text, result: result >= 1)
def holds_digits(text: str) -> int:
    return len(text)


@ensure(lambda rows, result: len(result) == sum(len(r) for r in rows))
def holds_flatten(rows: list[list[int]]) -> list[int]:
    return [x for r in rows for x in r]


@require(lambda a, b: len(a) == len(b))
@ensure(lambda a, b, result: sum(result) == sum(a) + sum(b))
def holds_vector_add(a: list[int], b: list[int]) -> list[int]:
    return [x + y for x, y in zip(a, b, strict=False)]


@ensure(
    lambda xs, n, result: (
        len(result) <= n
        and all(x in xs for x in result)
        and all(result[i] >= result[i + 1] for i in range(len(result) - 1))
    )
)
def holds_top(xs: list[int], n: Nat) -> list[int]:
    return sorted(xs, reverse=True)[:n]


@theorem
def holds_sorted_twice(xs: list[int]) -> bool:
    return sorted(sorted(xs)) == sorted(xs)


@theorem
def holds_sum_of_sorted(xs: list[int]) -> bool:
    return sum(sorted(xs)) == sum(xs) and len(set(xs)) <= len(xs)


@snapshot(lambda xs: list(xs), name="old")
@ensure(lambda xs, OLD: xs == OLD.old[::-1])
def holds_reverse_in_place(xs: list[int]) -> None:
    old = list(xs)
    n = len(xs)
    for i in range(n // 2):
        loop_invariant(
            len(xs) == n
            and all(xs[k] == (old[n - 1 - k] if k < i or k >= n - i else old[k]) for k in range(n))
        )
        xs[i], xs[n - 1 - i] = xs[n - 1 - i], xs[i]


@ensure(
    lambda xs, result: (
        len(result) == len(xs) + 1 and all(result[i] == sum(xs[:i]) for i in range(len(result)))
    )
)
def holds_prefix_sums(xs: list[int]) -> list[int]:
    out = [0]
    for i, x in enumerate(xs):
        loop_invariant(len(out) == i + 1 and all(out[k] == sum(xs[:k]) for k in range(i + 1)))
        out.append(out[-1] + x)
    return out


@dataclass(frozen=True)
class Item:
    name: str
    price: Nat
    count: Nat


@ensure(lambda result: result >= 0)
def holds_cart(items: list[Item]) -> int:
    return sum(i.price * i.count for i in items)


@require(lambda items: len(items) > 0)
@ensure(lambda items, result: result in items and all(result.price <= i.price for i in items))
def holds_cheapest(items: list[Item]) -> Item:
    return min(items, key=lambda i: i.price)


@invariant(lambda self: len(self.items) <= self.capacity)
class Stack:
    def __init__(self, capacity: Nat) -> None:
        self.capacity = capacity
        self.items: list[int] = []

    @require(lambda self: len(self.items) < self.capacity)
    @ensure(lambda self, x: self.items[-1] == x)
    def holds_push(self, x: int) -> None:
        self.items.append(x)

    @require(lambda self: len(self.items) > 0)
    @snapshot(lambda self: self.items[:], name="items")
    @ensure(lambda self, result, OLD: self.items + [result] == OLD.items)
    def holds_pop(self) -> int:
        return self.items.pop()


@ensure(lambda q, x: q[-1] == x)
def holds_deque(q: deque[int], x: int) -> None:
    q.append(x)


@dataclass(frozen=True)
class Cons:
    head: int
    tail: Cons | None


def length(c: Cons | None) -> int:
    return 0 if c is None else 1 + length(c.tail)


def append(a: Cons | None, b: Cons | None) -> Cons | None:
    return b if a is None else Cons(a.head, append(a.tail, b))


@theorem
def holds_length_of_append(a: Cons | None, b: Cons | None) -> bool:
    return length(append(a, b)) == length(a) + length(b)


@theorem
def holds_append_associates(a: Cons | None, b: Cons | None, c: Cons | None) -> bool:
    return append(append(a, b), c) == append(a, append(b, c))


class Tree(NamedTuple):
    left: Tree | None
    right: Tree | None


def height(t: Tree | None) -> int:
    return 0 if t is None else 1 + max(height(t.left), height(t.right))


def nodes(t: Tree | None) -> int:
    return 0 if t is None else 1 + nodes(t.left) + nodes(t.right)


@theorem
def holds_height_named_tuple(t: Tree | None) -> bool:
    return height(t) <= nodes(t)


@dataclass(frozen=True)
class Num:
    value: int


@dataclass(frozen=True)
class Add:
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Neg:
    inner: Expr


Expr = Num | Add | Neg


def value(e: Expr) -> int:
    match e:
        case Num(v):
            return v
        case Add(a, b):
            return value(a) + value(b)
        case Neg(a):
            return -value(a)


@ensure(lambda e, result: value(result) == value(e))
def holds_simplify(e: Expr) -> Expr:
    match e:
        case Add(Num(0), b):
            return holds_simplify(b)
        case Add(a, b):
            return Add(holds_simplify(a), holds_simplify(b))
        case Neg(Neg(a)):
            return holds_simplify(a)
    return e


@dataclass(frozen=True)
class Dir:
    size: Nat
    children: tuple[Dir, ...]


@ensure(lambda d, result: result >= d.size)
def holds_disk_usage(d: Dir) -> int:
    return d.size + sum(holds_disk_usage(c) for c in d.children)


@dataclass
class Cell:
    key: int
    next: Cell | None = None


@ensure(lambda result: result >= 0)
def holds_mutable_length(n: Cell | None) -> int:
    return 0 if n is None else 1 + holds_mutable_length(n.next)


@ensure(lambda xs, result: result == sum(xs))
def holds_recursive_sum(xs: list[int]) -> int:
    return 0 if not xs else xs[0] + holds_recursive_sum(xs[1:])


def power(b: int, n: Nat) -> int:
    return 1 if n == 0 else b * power(b, n - 1)


@theorem
def holds_power_positive(n: Nat) -> bool:
    return power(2, n) > n


@ensure(lambda graph, a, b, result: b in result[a] and all(graph[k] <= result[k] for k in graph))
def holds_add_edge(graph: dict[int, frozenset[int]], a: int, b: int) -> dict[int, frozenset[int]]:
    return {**graph, a: graph.get(a, frozenset()) | {b}}


@ensure(lambda groups, key, x: x in groups[key])
def holds_group(groups: dict[str, list[int]], key: str, x: int) -> None:
    groups.setdefault(key, []).append(x)


@require(lambda grid, r, c: 0 <= r < len(grid) and 0 <= c < len(grid[r]))
@ensure(lambda grid, r, c, v: grid[r][c] == v)
def holds_set_cell(grid: list[list[int]], r: int, c: int, v: int) -> None:
    grid[r][c] = v


@ensure(
    lambda n, result: (
        len(result) == n and all(len(r) == n for r in result) and all(result[i][i] == 1 for i in range(n))
    )
)
def holds_identity(n: Nat) -> list[list[int]]:
    return [[int(i == j) for j in range(n)] for i in range(n)]


@require(lambda size: size > 0)
@ensure(lambda xs, size, result: all(0 < len(c) <= size for c in result))
def holds_chunks(xs: list[T], size: int) -> list[list[T]]:
    return [xs[i : i + size] for i in range(0, len(xs), size)]


@ensure(lambda m, result: all(v > 0 for v in result.values()) and result.keys() <= m.keys())
def holds_in_stock(m: Mapping[str, int]) -> dict[str, int]:
    return {k: v for k, v in m.items() if v > 0}


@ensure(lambda xs, result: result == (len(set(xs)) != len(xs)))
def holds_has_duplicate(xs: list[int]) -> bool:
    seen: set[int] = set()
    for i, x in enumerate(xs):
        loop_invariant(seen == set(xs[:i]) and len(seen) == i)
        if x in seen:
            return True
        seen.add(x)
    return False


@ensure(lambda data, result: 0 <= result < 256)
def holds_checksum(data: bytes) -> int:
    return sum(data) % 256


@ensure(lambda xs, x, result: x not in result and len(result) == len(xs) - xs.count(x))
def holds_remove_all(xs: list[str], x: str) -> list[str]:
    return [y for y in xs if y != x]


@ensure(lambda words, result: all(len(result[i]) <= len(result[i + 1]) for i in range(len(result) - 1)))
def holds_by_length(words: list[str]) -> list[str]:
    return sorted(words, key=len)


@ensure(
    lambda words, result: (
        set(result) == set(words) and all(result[i] <= result[i + 1] for i in range(len(result) - 1))
    )
)
def holds_sorted_words(words: list[str]) -> list[str]:
    return sorted(words)


@ensure(lambda text, result: result.startswith(text[:1]))
def fails_strip(text: str) -> str:
    return text.strip()


@ensure(lambda line, result: result[0] + "=" + result[1] == line)
def fails_setting(line: str) -> tuple[str, str]:
    key, _, value = line.partition("=")
    return key, value


@ensure(lambda text, result: len(result) == len(text))
def fails_upper(text: str) -> str:
    return text.upper()


@ensure(lambda text, result: "--" not in result)
def fails_collapse(text: str) -> str:
    return text.replace("--", "-")


@theorem
def fails_join_split(parts: list[str]) -> bool:
    return ",".join(parts).split(",") == parts


@ensure(lambda xs, result: result == sum(xs))
def fails_saturating(xs: list[bool]) -> int:
    return min(sum(xs), 1000)


@theorem
def fails_big_map(m: dict[int, int]) -> bool:
    return len(m) < 500


@theorem
def fails_long_chain(c: Cons | None) -> bool:
    return length(c) < 40


@ensure(lambda xs, result: result == xs)
def fails_batches(xs: list[int]) -> list[int]:
    out: list[int] = []
    for i in range(0, len(xs), 64):
        out += xs[i : i + 64] if i < 128 else xs[i : i + 63]
    return out


@theorem
def fails_many_distinct(xs: list[int]) -> bool:
    return not (len(set(xs)) >= 20 and sum(xs) == 0)


@require(lambda s: len(s) == 10 and s[4] == "-" and s[7] == "-")
@ensure(lambda result: result != "2024")
def fails_year(s: str) -> str:
    return s[:4]


@theorem
def fails_two_sets(a: frozenset[int], b: frozenset[int]) -> bool:
    return len(a & b) < 12 or len(a - b) < 12


@ensure(lambda rows, result: result == sum(len(r) for r in rows))
def fails_wide_rows(rows: list[list[int]]) -> int:
    return sum(min(len(r), 50) for r in rows)
