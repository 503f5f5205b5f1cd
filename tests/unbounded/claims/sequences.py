"""Lists and tuples of any length. Each `holds_*` is true, and each `fails_*` is false for some input."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat, decreases, loop_invariant, theorem


def is_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[j] for i in range(len(xs)) for j in range(i, len(xs)))


@theorem
def holds_concatenation(a: tuple[int, ...], b: tuple[int, ...], c: tuple[int, ...]) -> bool:
    return (a + b) + c == a + (b + c) and len(a + b) == len(a) + len(b) and (a + b)[: len(a)] == a


@theorem
def holds_reverse_of_a_join(a: list[int], b: list[int]) -> bool:
    return (a + b)[::-1] == b[::-1] + a[::-1] and list(reversed(a)) == a[::-1]


@theorem
def holds_member_of_a_join(a: list[int], b: list[int], x: int) -> bool:
    return (x in a + b) == (x in a or x in b) and x in [*a, x] and (x in a[::-1]) == (x in a)


@theorem
def holds_sums(a: list[int], b: list[int], at: int) -> bool:
    return sum(a + b) == sum(a) + sum(b) and sum(a[:at]) + sum(a[at:]) == sum(a) == sum(a[::-1])


@theorem
def holds_sum_is_linear(xs: list[int]) -> bool:
    return sum(2 * x + 1 for x in xs) == 2 * sum(xs) + len(xs)


@theorem
def holds_sum_of_naturals(xs: list[Nat]) -> bool:
    return sum(xs) >= 0 and all(x <= sum(xs) for x in xs)


@theorem
@require(lambda xs: all(0 <= x <= 100 for x in xs))
def holds_sum_is_bounded(xs: list[int]) -> bool:
    return sum(xs) <= 100 * len(xs)


@theorem
@require(lambda a, b: len(a) == len(b) and all(x <= y for x, y in zip(a, b, strict=True)))
def holds_sum_is_monotone(a: list[int], b: list[int]) -> bool:
    return sum(a) <= sum(b)


@theorem
def holds_count(xs: list[int], x: int) -> bool:
    return 0 <= xs.count(x) <= len(xs) and (xs.count(x) > 0) == (x in xs) and [*xs, x].count(x) > xs.count(x)


@theorem
def holds_three_way_partition(xs: list[int], p: int) -> bool:
    return len([x for x in xs if x < p]) + xs.count(p) + len([x for x in xs if x > p]) == len(xs)


@ensure(lambda xs, result: all(x in result for x in xs if x % 2 == 0) and all(x % 2 == 0 for x in result))
def holds_evens(xs: list[int]) -> list[int]:
    return [x for x in xs if x % 2 == 0]


@require(lambda xs: is_sorted(xs))
@ensure(lambda result: is_sorted(result))
def holds_filter_keeps_order(xs: list[int]) -> list[int]:
    return [x + 1 for x in xs if x != 0]


@ensure(lambda xs, result: is_sorted(result) and len(result) == len(xs) and sum(result) == sum(xs))
@ensure(lambda xs, result: set(result) == set(xs))
def holds_sorted(xs: list[int]) -> list[int]:
    return sorted(xs)


@theorem
@require(lambda xs: xs)
def holds_ends_of_sorted(xs: list[int]) -> bool:
    return sorted(xs)[0] == min(xs) and sorted(xs)[-1] == max(xs) == sorted(xs, reverse=True)[0]


@theorem
@require(lambda a, b: a and b)
def holds_max_of_a_join(a: list[int], b: list[int]) -> bool:
    return max(a + b) == max(max(a), max(b))


@require(lambda xs, x: x in xs)
@ensure(lambda xs, x, result: xs[result] == x and x not in xs[:result])
def holds_index(xs: list[int], x: int) -> int:
    return xs.index(x)


@snapshot(lambda xs: xs.copy(), name="before")
@require(lambda xs, x: x in xs)
@ensure(lambda xs, x, OLD: len(xs) == len(OLD.before) - 1 and sum(xs) == sum(OLD.before) - x)
def holds_remove(xs: list[int], x: int) -> None:
    xs.remove(x)


@snapshot(lambda xs: list(xs), name="before")
@ensure(lambda xs, x, result, OLD: result == x and xs == OLD.before)
def holds_push_then_pop(xs: list[int], x: int) -> int:
    xs.append(x)
    return xs.pop()


@snapshot(lambda xs: xs[:], name="before")
@require(lambda xs, i, j: 0 <= i < len(xs) and 0 <= j < len(xs))
@ensure(lambda xs, OLD: sum(xs) == sum(OLD.before) and all(xs.count(x) == OLD.before.count(x) for x in xs))
def holds_swap(xs: list[int], i: int, j: int) -> None:
    xs[i], xs[j] = xs[j], xs[i]


@require(lambda xs, at, x: is_sorted(xs) and at <= len(xs))
@require(lambda xs, at, x: all(y <= x for y in xs[:at]) and all(x <= y for y in xs[at:]))
@ensure(lambda xs: is_sorted(xs))
def holds_insert_in_order(xs: list[int], at: Nat, x: int) -> None:
    xs.insert(at, x)


@require(lambda xs, k: 0 <= k <= len(xs))
@ensure(lambda xs, result: len(result) == len(xs) and set(result) == set(xs))
def holds_rotate(xs: list[int], k: int) -> list[int]:
    return xs[k:] + xs[:k]


@ensure(lambda n, result: len(result) == n and sum(result) == 0 and all(x == 0 for x in result))
def holds_zeros(n: Nat) -> list[int]:
    return [0 for _ in range(n)]


@require(lambda n: n < 10**9)
@ensure(lambda n, x, result: len(result) == n and result.count(x) == n)
def holds_repeated(n: Nat, x: int) -> list[int]:
    return [x] * n


@theorem
@require(lambda xs: is_sorted(xs))
def holds_neighbours(xs: list[int]) -> bool:
    return all(a <= b for a, b in pairwise(xs)) and all(a <= b for a, b in zip(xs, xs[1:], strict=False))  # noqa: RUF007


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: [result[0], *result[1]] == xs)
def holds_head_and_tail(xs: list[int]) -> tuple[int, list[int]]:
    head, *tail = xs
    return head, tail


@ensure(lambda xs, result: all(x >= 0 for x in xs) if result is None else result < 0 and result in xs)
def holds_first_negative(xs: list[int]) -> int | None:
    return next((x for x in xs if x < 0), None)


@require(lambda rows: len(rows) > 0 and all(len(row) == len(rows[0]) for row in rows))
@ensure(lambda rows, result: all(result[j][i] == x for i, row in enumerate(rows) for j, x in enumerate(row)))
def holds_transpose(rows: list[list[int]]) -> list[list[int]]:
    return [[row[j] for row in rows] for j in range(len(rows[0]))]


@ensure(lambda rows, result: all(x in result for row in rows for x in row))
def holds_flatten(rows: tuple[tuple[int, ...], ...]) -> list[int]:
    return [x for row in rows for x in row]


@invariant(lambda self: self.start <= self.end)
@dataclass(frozen=True)
class Span:
    start: int
    end: int


@ensure(lambda result: result >= 0)
def holds_total_length(spans: list[Span]) -> int:
    return sum(span.end - span.start for span in spans)


@require(lambda spans: spans)
@ensure(lambda spans, result: result in spans and all(result.start <= each.start for each in spans))
def holds_earliest(spans: list[Span]) -> Span:
    return min(spans, key=lambda span: span.start)


@ensure(lambda xs, result: result == xs[::-1])
def holds_reversed_copy(xs: list[int]) -> list[int]:
    out: list[int] = []
    for i in range(len(xs)):
        loop_invariant(len(out) == i and all(out[k] == xs[len(xs) - 1 - k] for k in range(i)))
        out.append(xs[len(xs) - 1 - i])
    return out


@snapshot(lambda xs: xs[:], name="before")
@ensure(lambda xs, OLD: xs == OLD.before[::-1])
def holds_reverse_in_place(xs: list[int]) -> None:
    old, low, high = xs[:], 0, len(xs) - 1
    while low < high:
        loop_invariant(low >= 0 and low + high == len(xs) - 1)
        loop_invariant(all(xs[k] == (old[k] if low <= k <= high else old[-1 - k]) for k in range(len(xs))))
        decreases(high - low)
        xs[low], xs[high] = xs[high], xs[low]
        low, high = low + 1, high - 1


@ensure(lambda xs, result: result == [x for x in xs if x > 0])
def holds_filter_by_a_loop(xs: list[int]) -> list[int]:
    out: list[int] = []
    for i, x in enumerate(xs):
        loop_invariant(out == [y for y in xs[:i] if y > 0])
        if x > 0:
            out.append(x)
    return out


@ensure(
    lambda xs, result: len(result) == len(xs) and all(r == sum(xs[: i + 1]) for i, r in enumerate(result))
)
def holds_prefix_sums(xs: list[int]) -> list[int]:
    out, total = [], 0
    for i, x in enumerate(xs):
        loop_invariant(len(out) == i and total == sum(xs[:i]))
        loop_invariant(all(out[k] == sum(xs[: k + 1]) for k in range(i)))
        total += x
        out.append(total)
    return out


@require(lambda a, b: len(a) == len(b))
@ensure(lambda a, b, result: result == sum(x * y for x, y in zip(a, b, strict=True)))
def holds_dot_product(a: list[int], b: list[int]) -> int:
    total = 0
    for i in range(len(a)):
        loop_invariant(total == sum(a[k] * b[k] for k in range(i)))
        total += a[i] * b[i]
    return total


@ensure(lambda xs, result: result == (max(xs) if xs else None))
def holds_optional_best(xs: list[int]) -> int | None:
    best = None
    for i, x in enumerate(xs):
        loop_invariant(best == (max(xs[:i]) if i else None))
        if best is None or x > best:
            best = x
    return best


@ensure(lambda xs: is_sorted(xs))
def holds_selection_sort(xs: list[int]) -> None:
    n = len(xs)
    for i in range(n):
        loop_invariant(all(xs[a] <= xs[b] for a in range(i) for b in range(a, n)))
        least = i
        for j in range(i + 1, n):
            loop_invariant(i <= least < j and all(xs[least] <= xs[k] for k in range(i, j)))
            if xs[j] < xs[least]:
                least = j
        xs[i], xs[least] = xs[least], xs[i]


@ensure(lambda xs: is_sorted(xs))
def holds_bubble_sort(xs: list[int]) -> None:
    n = len(xs)
    for end in range(n - 1, 0, -1):
        loop_invariant(all(xs[a] <= xs[b] for b in range(end + 1, n) for a in range(b)))
        for j in range(end):
            loop_invariant(all(xs[a] <= xs[b] for b in range(end + 1, n) for a in range(b)))
            loop_invariant(all(xs[k] <= xs[j] for k in range(j)))
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]


@ensure(lambda xs, p, result: all(x < p for x in xs[:result]) and all(x >= p for x in xs[result:]))
def holds_partition(xs: list[int], p: int) -> int:
    cut = 0
    for i in range(len(xs)):
        loop_invariant(0 <= cut <= i and all(x < p for x in xs[:cut]) and all(x >= p for x in xs[cut:i]))
        if xs[i] < p:
            xs[i], xs[cut] = xs[cut], xs[i]
            cut += 1
    return cut


@snapshot(lambda stack: sum(stack), name="total")
@ensure(lambda stack, result, OLD: not stack and result == OLD.total)
def holds_drain(stack: list[int]) -> int:
    whole, total = sum(stack), 0
    while stack:
        loop_invariant(total + sum(stack) == whole)
        decreases(len(stack))
        total += stack.pop()
    return total


@theorem
def fails_sum_is_not_negative(xs: list[int]) -> bool:
    return len(xs) < 40 or sum(xs) >= 0


@theorem
def fails_join_commutes(a: list[int], b: list[int]) -> bool:
    return len(a) < 40 or a + b == b + a


@theorem
def fails_negative_slice(xs: list[int], at: int) -> bool:
    return len(xs) < 40 or len(xs[:at]) == min(at, len(xs))


@require(lambda xs: all(xs[i] <= xs[i + 1] for i in range(0, len(xs) - 1, 2)))
@ensure(lambda xs: len(xs) < 40 or is_sorted(xs))
def fails_sorted_in_pairs(xs: list[int]) -> None:
    pass


@ensure(lambda xs, result: len(result) == len(xs) or len(xs) < 40)
def fails_filter_keeps_all(xs: list[int]) -> list[int]:
    return [x for x in xs if x != 7]


@theorem
def fails_past_the_end(xs: list[int]) -> bool:
    return len(xs) < 40 or all(xs[i] <= xs[i + 1] or True for i in range(len(xs)))


@ensure(lambda result: len(result) < 40 or result[0] == [0])
def fails_shared_row(n: Nat) -> list[list[int]]:
    row, rows = [0], []
    for i in range(n):
        loop_invariant(len(rows) == i and all(each == [0] for each in rows))
        rows.append(row)
    row[0] = 1
    return rows


@ensure(lambda xs, result: result == len(xs) or result < 40)
def fails_shrinking_list(xs: list[int]) -> int:
    rounds = 0
    for i, _ in enumerate(xs):
        loop_invariant(rounds == i)
        rounds += 1
        xs.pop()
    return rounds + 1


@require(lambda volumes: all(each >= 0 for each in volumes))
@ensure(lambda volumes, extra, result: all(each + extra <= result for each in volumes))
def holds_total_of_fractions(volumes: list[Fraction], extra: Fraction) -> Fraction:
    return sum(volumes) + extra


@theorem
def fails_fractions_are_far_apart(xs: list[Fraction]) -> bool:
    return len(xs) < 10 or max(xs) == min(xs) or max(xs) - min(xs) >= 1


@theorem
def fails_long_palindromes_have_one_letter(text: str) -> bool:
    return len(text) < 30 or text != text[::-1] or len(set(text)) == 1
