"""Textbook claims about data of any size. Each `holds_*` is true, and each `fails_*` is false."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from icontract import ensure, require, snapshot

from ruleproof import Map, Nat, decreases, loop_invariant, theorem

T = TypeVar("T")


def is_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[i + 1] for i in range(len(xs) - 1))


def is_sorted_in_pairs(xs: list[int]) -> bool:
    return all(a <= b for a, b in zip(xs, xs[1:], strict=False))


@require(lambda xs: is_sorted(xs))
@theorem
def holds_sorted_of_sorted(xs: list[int]) -> bool:
    return sorted(xs) == xs


@theorem
def holds_sorted_concat(xs: list[int], ys: list[int]) -> bool:
    return sorted(xs + ys) == sorted(ys + xs)


@theorem
def holds_sorted_reverse(xs: list[int]) -> bool:
    return sorted(xs, reverse=True) == sorted(xs)[::-1]


@require(lambda xs: xs and is_sorted(xs))
@theorem
def holds_first_is_least(xs: list[int]) -> bool:
    return xs[0] == min(xs) and xs[-1] == max(xs)


@require(lambda xs: xs and is_sorted_in_pairs(xs))
@theorem
def holds_first_is_least_zip(xs: list[int]) -> bool:
    return all(xs[0] <= x for x in xs)


@require(lambda xs: xs == sorted(xs))
@ensure(lambda xs, x, result: all(y < x for y in xs[:result]) and all(y >= x for y in xs[result:]))
def holds_bisect(xs: list[int], x: int) -> int:
    lo, hi = 0, len(xs)
    while lo < hi:
        loop_invariant(
            0 <= lo <= hi <= len(xs) and all(y < x for y in xs[:lo]) and all(y >= x for y in xs[hi:])
        )
        mid = (lo + hi) // 2
        if xs[mid] < x:
            lo = mid + 1
        else:
            hi = mid
    return lo


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: result == (x in xs))
def holds_binary_search_adjacent(xs: list[int], x: int) -> bool:
    lo, hi = 0, len(xs) - 1
    while lo <= hi:
        loop_invariant(0 <= lo and hi < len(xs) and x not in xs[:lo] and x not in xs[hi + 1 :] and hi >= -1)
        mid = (lo + hi) // 2
        if xs[mid] == x:
            return True
        if xs[mid] < x:
            lo = mid + 1
        else:
            hi = mid - 1
    return False


@ensure(lambda xs, result: result == sorted(xs))
def holds_selection_sort(xs: list[int]) -> list[int]:
    rest, out = list(xs), []
    while rest:
        loop_invariant(
            Counter(rest + out) == Counter(xs) and is_sorted(out) and all(a <= b for a in out for b in rest)
        )
        decreases(len(rest))
        m = min(rest)
        rest.remove(m)
        out.append(m)
    return out


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: sorted(xs) == sorted(OLD.xs))
@require(lambda xs, i, j: 0 <= i < len(xs) and 0 <= j < len(xs))
def holds_swap(xs: list[int], i: int, j: int) -> None:
    xs[i], xs[j] = xs[j], xs[i]


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: is_sorted(result) and sorted(result) == sorted(xs + [x]))
def holds_insert_sorted(xs: list[int], x: int) -> list[int]:
    return [y for y in xs if y <= x] + [x] + [y for y in xs if y > x]


@theorem
def holds_sum_bound(xs: list[int], c: int) -> bool:
    return not all(x <= c for x in xs) or sum(xs) <= c * len(xs)


@theorem
def holds_scale(xs: list[int], c: int) -> bool:
    return sum(c * x for x in xs) == c * sum(xs)


@theorem
def holds_sum_range(n: Nat) -> bool:
    return 2 * sum(range(n + 1)) == n * (n + 1) and sum(2 * i + 1 for i in range(n)) == n * n


@theorem
def holds_filter_commutes(xs: list[int]) -> bool:
    return [x for x in [y for y in xs if y > 0] if x % 2] == [x for x in xs if x > 0 and x % 2]


@theorem
def holds_filter_concat(xs: list[int], ys: list[int]) -> bool:
    return [x for x in xs + ys if x > 0] == [x for x in xs if x > 0] + [y for y in ys if y > 0]


@theorem
def holds_filter_idempotent(xs: list[int]) -> bool:
    ys = [x for x in xs if x > 0]
    return [y for y in ys if y > 0] == ys


@theorem
def holds_join_split(line: str) -> bool:
    return ",".join(line.split(",")) == line


@theorem
def holds_split_count(line: str) -> bool:
    return len(line.split(",")) == line.count(",") + 1


@theorem
def holds_strip_twice(line: str) -> bool:
    return line.strip().strip() == line.strip()


@theorem
def holds_words(line: str) -> bool:
    return all(w and " " not in w for w in line.split())


@theorem
def holds_contains_concat(a: str, b: str, c: str) -> bool:
    return c not in a or (c in a + b and c in b + a)


@theorem
def holds_find(a: str, b: str) -> bool:
    i = a.find(b)
    return (i == -1) == (b not in a) and (i < 0 or a[i : i + len(b)] == b)


@require(lambda s: s.isascii())
@theorem
def holds_lower_twice(s: str) -> bool:
    return s.lower().lower() == s.lower() and len(s.upper()) == len(s)


@theorem
def holds_string_order(a: str, b: str) -> bool:
    return a <= a + b and (a < b) + (a == b) + (a > b) == 1


@ensure(lambda s, result: result == s[::-1])
def holds_reverse_string(s: str) -> str:
    out = ""
    for i, c in enumerate(s):
        loop_invariant(out == s[:i][::-1])
        out = c + out
    return out


@ensure(lambda s, result: "<" not in result)
def holds_escape(s: str) -> str:
    return s.replace("<", "&lt;")


@theorem
def holds_pigeonhole(m: dict[int, int]) -> bool:
    return len(set(m.values())) <= len(m)


@theorem
def holds_subset_size(a: frozenset[str], b: frozenset[str]) -> bool:
    return not a < b or len(a) < len(b)


@theorem
def holds_map_override(a: Map[int, int], b: Map[int, int], c: Map[int, int]) -> bool:
    return (a | b) | c == a | (b | c) and (a | b).dom == a.dom | b.dom


@theorem
def holds_max_concat(xs: list[int], ys: list[int]) -> bool:
    return not xs or not ys or max(xs + ys) == max(max(xs), max(ys))


@theorem
def holds_zip_unzip(ps: list[tuple[int, str]]) -> bool:
    return list(zip([a for a, _ in ps], [b for _, b in ps], strict=False)) == ps


@theorem
def holds_dict_of_zip(ks: list[str], vs: list[int]) -> bool:
    return len(ks) != len(vs) or set(dict(zip(ks, vs, strict=False))) == set(ks)


@theorem
def holds_unique_order(xs: list[int]) -> bool:
    ys = list(dict.fromkeys(xs))
    return set(ys) == set(xs) and len(ys) == len(set(xs))


@dataclass(frozen=True)
class Node:
    left: Node | None
    key: int
    right: Node | None


def mirror(t: Node | None) -> Node | None:
    return None if t is None else Node(mirror(t.right), t.key, mirror(t.left))


def inorder(t: Node | None) -> list[int]:
    return [] if t is None else inorder(t.left) + [t.key] + inorder(t.right)


def size(t: Node | None) -> int:
    return 0 if t is None else size(t.left) + 1 + size(t.right)


def height(t: Node | None) -> int:
    return 0 if t is None else 1 + max(height(t.left), height(t.right))


def leaves(t: Node | None) -> int:
    return 1 if t is None else leaves(t.left) + leaves(t.right)


def keys(t: Node | None) -> frozenset[int]:
    return frozenset() if t is None else keys(t.left) | {t.key} | keys(t.right)


def is_bst(t: Node | None, lo: int | None = None, hi: int | None = None) -> bool:
    return t is None or (
        (lo is None or lo < t.key)
        and (hi is None or t.key < hi)
        and is_bst(t.left, lo, t.key)
        and is_bst(t.right, t.key, hi)
    )


@theorem
def holds_mirror(t: Node | None) -> bool:
    return mirror(mirror(t)) == t and size(mirror(t)) == size(t)


@theorem
def holds_inorder_mirror(t: Node | None) -> bool:
    return inorder(mirror(t)) == inorder(t)[::-1]


@theorem
def holds_inorder_length(t: Node | None) -> bool:
    return len(inorder(t)) == size(t) and leaves(t) == size(t) + 1 and set(inorder(t)) == keys(t)


@theorem
def holds_height(t: Node | None) -> bool:
    return height(t) <= size(t)


@theorem
def holds_size_exponential(t: Node | None) -> bool:
    return size(t) < 2 ** height(t)


@require(lambda t: t.left is not None)
@ensure(lambda t, result: inorder(result) == inorder(t))
def holds_rotate(t: Node) -> Node:
    assert t.left is not None
    return Node(t.left.left, t.left.key, Node(t.left.right, t.key, t.right))


@ensure(lambda t, result: result in keys(t))
def holds_leftmost(t: Node) -> int:
    while t.left is not None:
        t = t.left
    return t.key


def fib(n: Nat) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


@ensure(lambda n, result: result == fib(n))
def holds_fib(n: Nat) -> int:
    a, b = 0, 1
    for i in range(n):
        loop_invariant(a == fib(i) and b == fib(i + 1))
        a, b = b, a + b
    return a


def rev(xs: tuple[int, ...]) -> tuple[int, ...]:
    return () if not xs else rev(xs[1:]) + (xs[0],)


@theorem
def holds_rev(xs: tuple[int, ...]) -> bool:
    return rev(xs) == xs[::-1]


@ensure(lambda s, result: result == (s.count("(") == s.count(")")))
def holds_depth(s: str) -> bool:
    d = 0
    for i, c in enumerate(s):
        loop_invariant(d == s[:i].count("(") - s[:i].count(")"))
        d += 1 if c == "(" else -1 if c == ")" else 0
    return d == 0


@ensure(lambda xs, result: sum(n for _, n in result) == len(xs))
def holds_run_lengths(xs: list[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for i, x in enumerate(xs):
        loop_invariant(sum(n for _, n in runs) == i)
        if runs and runs[-1][0] == x:
            runs[-1] = (x, runs[-1][1] + 1)
        else:
            runs.append((x, 1))
    return runs


@ensure(
    lambda xs, t, result: result is None or (result[0] < result[1] and xs[result[0]] + xs[result[1]] == t)
)
def holds_two_sum(xs: list[int], t: int) -> tuple[int, int] | None:
    seen: dict[int, int] = {}
    for i, x in enumerate(xs):
        loop_invariant(all(0 <= j < i and xs[j] == v for v, j in seen.items()))
        if t - x in seen:
            return seen[t - x], i
        seen[x] = i
    return None


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: all(sum(xs[i:j]) <= result for j in range(1, len(xs) + 1) for i in range(j)))
def holds_kadane(xs: list[int]) -> int:
    best = here = xs[0]
    for k in range(1, len(xs)):
        loop_invariant(all(sum(xs[i:k]) <= here for i in range(k)))
        loop_invariant(all(sum(xs[i:j]) <= best for j in range(1, k + 1) for i in range(j)))
        here = max(xs[k], here + xs[k])
        best = max(best, here)
    return best


class Link(NamedTuple):
    n: Nat
    rest: Link | None


def link_sum(t: Link | None) -> int:
    return 0 if t is None else t.n + link_sum(t.rest)


@theorem
def holds_links(t: Link | None) -> bool:
    return link_sum(t) >= 0


@theorem
def fails_new_link(t: Link | None, k: int) -> bool:
    return link_sum(Link(k, t)) >= 0


@theorem
def fails_replaced_link(t: Link, k: int) -> bool:
    return link_sum(t._replace(n=k)) >= 0


@theorem
def fails_sorted(xs: list[int], ys: list[int]) -> bool:
    return len(xs) < 10 or sorted(xs + ys) == sorted(xs) + sorted(ys)


@theorem
def fails_counter(a: Counter[str], b: Counter[str]) -> bool:
    return (a + b) - b == a


@theorem
def fails_tall(t: Node | None) -> bool:
    return height(t) < 15


@theorem
def fails_bushy(t: Node | None) -> bool:
    return size(t) <= 3 * height(t) + 2


@theorem
def fails_words(s: str) -> bool:
    return " ".join(s.split()) == s.strip()


@theorem
def fails_count(a: str, b: str) -> bool:
    return (a + b).count("ab") == a.count("ab") + b.count("ab")
