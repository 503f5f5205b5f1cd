"""Loops over and into collections of any size, without annotations. Each claim is true.

Those that are quickest to prove are in tests/unbounded/claims/inferred.py.
"""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from icontract import ensure, require, snapshot

from ruleproof import Map, Nat, Nat1

T = TypeVar("T")


def is_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[j] for i in range(len(xs)) for j in range(i, len(xs)))


# Extremes.


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: result == (min(xs), max(xs)))
def holds_both_extremes(xs: list[int]) -> tuple[int, int]:
    low = high = xs[0]
    i = 1
    while i < len(xs):
        if xs[i] < low:
            low = xs[i]
        elif xs[i] > high:
            high = xs[i]
        i += 1
    return low, high


# Searches.


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: all(y < x for y in xs[:result]) and all(y >= x for y in xs[result:]))
def holds_lower_bound(xs: list[int], x: int) -> int:
    low, high = 0, len(xs)
    while low < high:
        middle = (low + high) // 2
        if xs[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low


@ensure(lambda xs, result: result == any(xs[i] == xs[j] for i in range(len(xs)) for j in range(i)))
def holds_has_twins(xs: list[int]) -> bool:
    for i in range(len(xs)):
        for j in range(i):
            if xs[i] == xs[j]:
                return True
    return False


@ensure(lambda xs, result: result == all(xs[i] != xs[j] for i in range(len(xs)) for j in range(i)))
def holds_all_different(xs: list[int]) -> bool:
    seen: set[int] = set()
    for x in xs:
        if x in seen:
            return False
        seen.add(x)
    return True


# New lists.


@ensure(lambda xs, result: result == xs[::-1])
def holds_reversed_by_a_stack(xs: list[int]) -> list[int]:
    stack, backwards = list(xs), []
    while stack:
        backwards.append(stack.pop())
    return backwards


@ensure(lambda xs, result: is_sorted(result) and all(x <= y for x, y in zip(xs, result, strict=True)))
def holds_running_maximum(xs: list[Nat]) -> list[int]:
    peaks, peak = [], 0
    for x in xs:
        peak = max(peak, x)
        peaks.append(peak)
    return peaks


@ensure(lambda xs, result: set(result) == set(xs))
@ensure(lambda result: all(result[i] != result[j] for i in range(len(result)) for j in range(i)))
def holds_distinct(xs: list[int]) -> list[int]:
    seen: set[int] = set()
    kept: list[int] = []
    for x in xs:
        if x not in seen:
            seen.add(x)
            kept.append(x)
    return kept


@ensure(lambda rows, result: len(result) == sum(len(row) for row in rows))
def holds_flattened(rows: list[tuple[int, ...]]) -> list[int]:
    flat = []
    for row in rows:
        for x in row:
            flat.append(x)
    return flat


# Changes in place.


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: all(xs[i] == max(OLD.xs[i], 0) for i in range(len(xs))))
def holds_clip(xs: list[int]) -> None:
    for i, x in enumerate(xs):
        if x < 0:
            xs[i] = 0


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: xs == OLD.xs[::-1])
def holds_reverse_in_place(xs: list[int]) -> None:
    i, j = 0, len(xs) - 1
    while i < j:
        xs[i], xs[j] = xs[j], xs[i]
        i, j = i + 1, j - 1


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: all(xs[i] == OLD.xs[len(xs) - 1 - i] for i in range(len(xs))))
def holds_reverse_by_halves(xs: list[int]) -> None:
    n = len(xs)
    for i in range(n // 2):
        xs[i], xs[n - 1 - i] = xs[n - 1 - i], xs[i]


@require(lambda xs: len(xs) > 0)
@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: xs == OLD.xs[1:] + OLD.xs[:1])
def holds_rotate(xs: list[int]) -> None:
    first = xs[0]
    for i in range(len(xs) - 1):
        xs[i] = xs[i + 1]
    xs[-1] = first


@ensure(lambda xs, pivot, result: all(x < pivot for x in xs[:result]))
@ensure(lambda xs, pivot, result: all(x >= pivot for x in xs[result:]))
def holds_partition(xs: list[int], pivot: int) -> int:
    split = 0
    for i in range(len(xs)):
        if xs[i] < pivot:
            xs[i], xs[split] = xs[split], xs[i]
            split += 1
    return split


# Sets and dicts.


@ensure(lambda a, b, result: result == a & b)
def holds_common(a: frozenset[int], b: frozenset[int]) -> set[int]:
    common = set()
    for x in a:
        if x in b:
            common.add(x)
    return common


@ensure(lambda xs, result: set(result) == set(xs) and all(result[x] == xs.count(x) for x in xs))
def holds_histogram(xs: list[int]) -> dict[int, int]:
    counts: dict[int, int] = {}
    for x in xs:
        counts[x] = counts.get(x, 0) + 1
    return counts


@ensure(lambda xs, result: all(xs[result[x]] == x for x in xs))
def holds_index(xs: list[int]) -> dict[int, int]:
    places = {}
    for i, x in enumerate(xs):
        places[x] = i
    return places


@ensure(lambda prices, result: result.keys() == prices.keys())
@ensure(lambda prices, result: all(result[name] == prices[name] + 1 for name in prices))
def holds_dearer(prices: dict[str, int]) -> dict[str, int]:
    dearer = {}
    for name, price in prices.items():
        dearer[name] = price + 1
    return dearer


@ensure(lambda stock, result: all((name in result) == (stock[name] == 0) for name in stock))
def holds_sold_out(stock: dict[str, Nat]) -> list[str]:
    names = []
    for name in stock:
        if stock[name] == 0:
            names.append(name)
    return names


# Two pointers.


@require(lambda xs: is_sorted(xs))
@ensure(
    lambda xs, goal, result: result == any(xs[a] + xs[b] == goal for b in range(len(xs)) for a in range(b))
)
def holds_has_pair(xs: list[int], goal: int) -> bool:
    i, j = 0, len(xs) - 1
    while i < j:
        if xs[i] + xs[j] == goal:
            return True
        if xs[i] + xs[j] < goal:
            i += 1
        else:
            j -= 1
    return False


@require(lambda xs, ys: is_sorted(xs) and is_sorted(ys))
@ensure(lambda xs, ys, result: is_sorted(result) and len(result) == len(xs) + len(ys))
def holds_merge(xs: list[int], ys: list[int]) -> list[int]:
    merged, i, j = [], 0, 0
    while i < len(xs) and j < len(ys):
        if xs[i] <= ys[j]:
            merged.append(xs[i])
            i += 1
        else:
            merged.append(ys[j])
            j += 1
    return merged + xs[i:] + ys[j:]


# Strings.


@ensure(lambda text, result: result == text[::-1])
def holds_backwards(text: str) -> str:
    backwards = ""
    for letter in text:
        backwards = letter + backwards
    return backwards


@ensure(lambda a, b, result: a.startswith(result) and b.startswith(result))
def holds_common_prefix(a: str, b: str) -> str:
    i = 0
    while i < len(a) and i < len(b) and a[i] == b[i]:
        i += 1
    return a[:i]


@ensure(lambda text, result: result == sum(1 for letter in text if letter in "aeiou"))
def holds_vowels(text: str) -> int:
    count = 0
    for letter in text:
        if letter in "aeiou":
            count += 1
    return count


# Sorting.


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: is_sorted(xs) and Counter(xs) == Counter(OLD.xs))
def holds_selection_sort(xs: list[int]) -> None:
    for i in range(len(xs)):
        least = i
        for j in range(i + 1, len(xs)):
            if xs[j] < xs[least]:
                least = j
        xs[i], xs[least] = xs[least], xs[i]


@ensure(lambda xs: is_sorted(xs))
def holds_bubble_sort(xs: list[int]) -> None:
    for end in range(len(xs) - 1, 0, -1):
        for j in range(end):
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]


@ensure(lambda xs: is_sorted(xs))
def holds_insertion_sort(xs: list[int]) -> None:
    for i in range(1, len(xs)):
        j = i
        while j > 0 and xs[j - 1] > xs[j]:
            xs[j - 1], xs[j] = xs[j], xs[j - 1]
            j -= 1


# Everyday code of all these kinds.


def is_stepwise_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[i + 1] for i in range(len(xs) - 1))


@dataclass(frozen=True)
class Person:
    name: str
    age: Nat


@require(lambda people: len(people) > 0)
@ensure(lambda people, result: result in people and all(each.age <= result.age for each in people))
def holds_oldest(people: list[Person]) -> Person:
    oldest = people[0]
    for person in people:
        if person.age > oldest.age:
            oldest = person
    return oldest


@ensure(
    lambda prices, result: all(prices[j] - prices[i] <= result for j in range(len(prices)) for i in range(j))
)
@require(lambda prices: len(prices) > 0)
def holds_best_profit(prices: list[int]) -> int:
    lowest, best = prices[0], 0
    for price in prices:
        lowest = min(lowest, price)
        best = max(best, price - lowest)
    return best


@require(lambda xs: len(xs) >= 2)
@ensure(lambda xs, result: result[0] == max(xs) and result[1] <= result[0] and result[1] in xs)
def holds_top_two(xs: list[int]) -> tuple[int, int]:
    first, second = max(xs[0], xs[1]), min(xs[0], xs[1])
    for x in xs[2:]:
        if x > first:
            first, second = x, first
        elif x > second:
            second = x
    return first, second


@ensure(lambda xs, result: xs[: len(result)] == result and all(x > 0 for x in result))
@ensure(lambda xs, result: len(result) == len(xs) or xs[len(result)] <= 0)
def holds_take_while(xs: list[int]) -> list[int]:
    taken = []
    for x in xs:
        if x <= 0:
            break
        taken.append(x)
    return taken


@ensure(lambda xs, result: all(result[i] != result[i + 1] for i in range(len(result) - 1)))
@ensure(lambda xs, result: set(result) == set(xs))
def holds_squeeze(xs: list[int]) -> list[int]:
    out = []
    for x in xs:
        if not out or out[-1] != x:
            out.append(x)
    return out


@ensure(lambda xs, x, result: x not in xs[:result] and result <= len(xs))
def holds_compact(xs: list[int], x: int) -> int:
    write = 0
    for read in range(len(xs)):
        if xs[read] != x:
            xs[write] = xs[read]
            write += 1
    return write


@require(lambda xs: all(0 <= x <= 2 for x in xs))
@ensure(lambda xs: is_stepwise_sorted(xs))
def holds_dutch_flag(xs: list[int]) -> None:
    low, mid, high = 0, 0, len(xs)
    while mid < high:
        if xs[mid] == 0:
            xs[low], xs[mid] = xs[mid], xs[low]
            low += 1
            mid += 1
        elif xs[mid] == 1:
            mid += 1
        else:
            high -= 1
            xs[mid], xs[high] = xs[high], xs[mid]


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: is_sorted(result) and len(result) == len(xs) + 1 and x in result)
def holds_insert_sorted(xs: list[int], x: int) -> list[int]:
    i = 0
    while i < len(xs) and xs[i] < x:
        i += 1
    return [*xs[:i], x, *xs[i:]]


@ensure(lambda xs: is_sorted(xs))
def holds_insertion_by_shifts(xs: list[int]) -> None:
    for i in range(1, len(xs)):
        key = xs[i]
        j = i - 1
        while j >= 0 and xs[j] > key:
            xs[j + 1] = xs[j]
            j -= 1
        xs[j + 1] = key


@ensure(lambda xs, ys, result: result == xs + ys)
def holds_concatenate(xs: list[int], ys: list[int]) -> list[int]:
    out = []
    for x in xs:
        out.append(x)
    for y in ys:
        out.append(y)
    return out


@ensure(lambda xs, result: result == sum(xs))
def holds_drain(xs: tuple[int, ...]) -> int:
    pending, total = list(xs), 0
    while pending:
        total += pending.pop()
    return total


@require(lambda xs, ys: len(xs) == len(ys))
@ensure(lambda xs, ys, result: 0 <= result <= len(xs) and (result == 0) == (xs == ys))
def holds_hamming(xs: list[int], ys: list[int]) -> int:
    distance = 0
    for a, b in zip(xs, ys, strict=True):
        if a != b:
            distance += 1
    return distance


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: min(xs) * len(xs) <= result <= max(xs) * len(xs))
def holds_sum_bounds(xs: list[int]) -> int:
    total = 0
    for x in xs:
        total += x
    return total


@ensure(lambda balance, result: 0 <= result <= balance)
def holds_withdrawals(balance: Nat, amounts: list[Nat]) -> int:
    for amount in amounts:
        if amount <= balance:
            balance -= amount
    return balance


@ensure(lambda text, result: not result or text.count("(") == text.count(")"))
def holds_balanced(text: str) -> bool:
    depth = 0
    for ch in text:
        if ch == "(":
            depth += 1
        elif ch == ")":
            if depth == 0:
                return False
            depth -= 1
    return depth == 0


@ensure(lambda d, result: all(v in result and d[result[v]] == v for v in d.values()))
def holds_invert(d: dict[str, int]) -> dict[int, str]:
    inverse = {}
    for key, value in d.items():
        inverse[value] = key
    return inverse


@ensure(lambda a, b, result: set(result) == set(a) | set(b) and all(result[k] == b[k] for k in b))
def holds_overlay(a: dict[int, int], b: dict[int, int]) -> dict[int, int]:
    merged = dict(a)
    for key in b:
        merged[key] = b[key]
    return merged


@require(lambda scores: len(scores) > 0)
@ensure(lambda scores, result: result in scores and all(v <= scores[result] for v in scores.values()))
def holds_winner(scores: dict[str, int]) -> str:
    best = None
    for name, score in scores.items():
        if best is None or score > scores[best]:
            best = name
    return best


@ensure(
    lambda xs, target, result: (
        result is None or (result[0] < result[1] and xs[result[0]] + xs[result[1]] == target)
    )
)
def holds_two_sum(xs: list[int], target: int) -> tuple[int, int] | None:
    seen = {}
    for i, x in enumerate(xs):
        if target - x in seen:
            return seen[target - x], i
        seen[x] = i
    return None


@ensure(lambda xs, result: all(xs.count(x) >= 2 for x in result))
def holds_duplicates(xs: list[int]) -> set[int]:
    seen, twice = set(), set()
    for x in xs:
        if x in seen:
            twice.add(x)
        seen.add(x)
    return twice


@ensure(
    lambda xs, ys, result: (
        all(x in xs and x in ys for x in result) and all(x in result for x in xs if x in ys)
    )
)
def holds_intersection(xs: list[int], ys: list[int]) -> list[int]:
    both = []
    for x in xs:
        for y in ys:
            if x == y:
                both.append(x)
                break
    return both


@ensure(lambda text, result: text.endswith(result) and not result.startswith(" "))
def holds_strip_left(text: str) -> str:
    while text and text[0] == " ":
        text = text[1:]
    return text


@ensure(lambda text, result: len(result) == len(text) and "-" not in result)
def holds_replace(text: str) -> str:
    out = ""
    for ch in text:
        out += "_" if ch == "-" else ch
    return out


@ensure(lambda words, result: len(result) == sum(len(w) for w in words))
def holds_join(words: list[str]) -> str:
    text = ""
    for word in words:
        text += word
    return text


@ensure(
    lambda xs, result: (
        len(result) == max(len(xs) - 1, 0) and all(result[i] == xs[i + 1] - xs[i] for i in range(len(result)))
    )
)
def holds_differences(xs: list[int]) -> list[int]:
    out = []
    for i in range(1, len(xs)):
        out.append(xs[i] - xs[i - 1])
    return out


@ensure(lambda xs, result: result == xs[::2])
def holds_every_other(xs: list[int]) -> list[int]:
    out = []
    for i in range(0, len(xs), 2):
        out.append(xs[i])
    return out


@ensure(
    lambda n, result: (
        len(result) == n + 2
        and all(result[i] == result[i - 1] + result[i - 2] for i in range(2, len(result)))
    )
)
def holds_fibonacci(n: Nat) -> list[int]:
    fib = [0, 1]
    for _ in range(n):
        fib.append(fib[-1] + fib[-2])
    return fib


@ensure(lambda n, result: all(0 <= d <= 9 for d in result) and (n == 0) == (not result))
def holds_digits(n: Nat) -> list[int]:
    digits = []
    while n > 0:
        digits.append(n % 10)
        n //= 10
    return digits


@ensure(lambda n, result: result == all(n % d != 0 for d in range(2, n)))
def holds_no_divisor(n: Nat) -> bool:
    d = 2
    while d < n:
        if n % d == 0:
            return False
        d += 1
    return True


@ensure(lambda grid, x, result: result == any(x in row for row in grid))
def holds_in_grid(grid: list[list[int]], x: int) -> bool:
    for row in grid:
        for cell in row:
            if cell == x:
                return True
    return False


@ensure(lambda grid, result: result == sum(sum(row) for row in grid))
def holds_grid_total(grid: tuple[tuple[int, ...], ...]) -> int:
    total = 0
    for row in grid:
        for cell in row:
            total += cell
    return total


@ensure(lambda xs, result: 0 <= result <= len(xs) and (result > 0) == any(xs))
def holds_longest_run(xs: list[bool]) -> int:
    best = run = 0
    for x in xs:
        run = run + 1 if x else 0
        best = max(best, run)
    return best


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: all(x <= result for x in xs))
def holds_kadane(xs: list[int]) -> int:
    best = here = xs[0]
    for x in xs[1:]:
        here = max(x, here + x)
        best = max(best, here)
    return best


@ensure(
    lambda taken, limit, result: (
        (result == limit or result not in taken) and all(i in taken for i in range(result))
    )
)
def holds_first_free(taken: frozenset[int], limit: Nat) -> int:
    for i in range(limit):
        if i not in taken:
            return i
    return limit


@ensure(lambda weights, limit, result: sum(result) <= limit and all(w in weights for w in result))
def holds_pack(weights: list[Nat], limit: Nat) -> list[int]:
    load, packed = 0, []
    for w in weights:
        if load + w <= limit:
            packed.append(w)
            load += w
    return packed


@require(lambda source, target: len(source) <= len(target) and source is not target)
@ensure(lambda source, target: target[: len(source)] == source)
def holds_copy_into(source: list[int], target: list[int]) -> None:
    i = 0
    while i < len(source):
        target[i] = source[i]
        i += 1


@ensure(lambda xs, result: result == Counter(xs))
def holds_counter(xs: list[int]) -> Counter[int]:
    counts = Counter()
    for x in xs:
        counts[x] += 1
    return counts


@ensure(lambda xs, result: sum(result) == len(xs))
@require(lambda xs: all(0 <= x < 10 for x in xs))
def holds_buckets(xs: list[int]) -> list[int]:
    counts = [0] * 10
    for x in xs:
        counts[x] += 1
    return counts


@ensure(lambda xs, result: result == sum(xs))
def holds_backward_sum(xs: list[int]) -> int:
    total = 0
    for x in reversed(xs):
        total += x
    return total


@ensure(lambda s, result: all(x <= result for x in s) and (result == 0 or result in s))
def holds_set_max(s: set[Nat]) -> int:
    top = 0
    for x in s:
        if x > top:
            top = x
    return top


@ensure(lambda s, result: result == len(s))
def holds_set_size(s: set[int]) -> int:
    n = 0
    for _ in s:
        n += 1
    return n


@ensure(lambda xs, result: result[0] + result[1] == sum(xs) and result[0] >= 0 >= result[1])
def holds_signed(xs: list[int]) -> tuple[int, int]:
    gains = losses = 0
    for x in xs:
        if x >= 0:
            gains += x
        else:
            losses += x
    return gains, losses


@dataclass
class Stack:
    items: list[int]

    @snapshot(lambda self: list(self.items), name="items")
    @ensure(lambda self, more, OLD: self.items == OLD.items + list(more))
    def holds_push_all(self, more: tuple[int, ...]) -> None:
        for each in more:
            self.items.append(each)


@ensure(lambda text, word, result: result == -1 or text[result : result + len(word)] == word)
def holds_find(text: str, word: str) -> int:
    for i in range(len(text) - len(word) + 1):
        j = 0
        while j < len(word) and text[i + j] == word[j]:
            j += 1
        if j == len(word):
            return i
    return -1


@ensure(lambda xs, result: result == (len(xs) > 0 and all(x == xs[0] for x in xs)))
def holds_all_equal(xs: list[int]) -> bool:
    if not xs:
        return False
    same = True
    for i in range(1, len(xs)):
        if xs[i] != xs[i - 1]:
            same = False
    return same


def is_vowel(letter: str) -> bool:
    return letter in ("a", "e", "i", "o", "u")


class Kind(Enum):
    CREDIT = 1
    DEBIT = 2


@dataclass(frozen=True)
class Entry:
    kind: Kind
    amount: Nat


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: result == xs.index(min(xs)))
def holds_first_smallest(xs: list[int]) -> int:
    at, least = 0, xs[0]
    for i, x in enumerate(xs):
        if x < least:
            at, least = i, x
    return at


@ensure(lambda xs, x, result: (result is None) == (x not in xs) and (result is None or xs[result] == x))
def holds_find_any_type(xs: list[T], x: T) -> int | None:
    i = len(xs) - 1
    while i >= 0:
        if xs[i] == x:
            return i
        i -= 1
    return None


@ensure(
    lambda entries, result: (
        result
        == sum(e.amount for e in entries if e.kind is Kind.CREDIT)
        - sum(e.amount for e in entries if e.kind is Kind.DEBIT)
    )
)
def holds_ledger(entries: list[Entry]) -> int:
    balance = 0
    for entry in entries:
        if entry.kind is Kind.CREDIT:
            balance += entry.amount
        else:
            balance -= entry.amount
    return balance


@ensure(lambda text, result: all(not is_vowel(c) for c in result))
def holds_consonants(text: str) -> list[str]:
    out = []
    for c in text:
        if is_vowel(c):
            continue
        out.append(c)
    return out


@ensure(lambda xs, low, high, result: len(result) == len(xs) and all(low <= x <= high for x in result))
@require(lambda low, high: low <= high)
def holds_clamped(xs: tuple[int, ...], low: int, high: int) -> tuple[int, ...]:
    out: tuple[int, ...] = ()
    for x in xs:
        out += (min(max(x, low), high),)
    return out


@ensure(lambda xs, result: Counter(result[0]) + Counter(result[1]) == Counter(xs))
def holds_evens_and_odds(xs: list[int]) -> tuple[list[int], list[int]]:
    evens, odds = [], []
    for x in xs:
        if x % 2 == 0:
            evens.append(x)
        else:
            odds.append(x)
    return evens, odds


@snapshot(lambda xs: list(xs), name="before")
@ensure(
    lambda xs, old, new, OLD: all(b == (new if a == old else a) for a, b in zip(OLD.before, xs, strict=True))
)
def holds_substitute(xs: list[int], old: int, new: int) -> None:
    i = 0
    while i < len(xs):
        if xs[i] == old:
            xs[i] = new
        i += 1


@ensure(lambda xs, x: x not in xs)
def holds_remove_all(xs: list[int], x: int) -> None:
    i = 0
    while i < len(xs):
        if xs[i] == x:
            del xs[i]
        else:
            i += 1


@ensure(lambda xs: not xs or xs[-1] != 0)
def holds_trim_zeros(xs: list[int]) -> None:
    while xs and xs[-1] == 0:
        xs.pop()


@ensure(lambda xs, result: result == xs)
def holds_queue_copy(xs: list[int]) -> list[int]:
    queue, out = xs[:], []
    while queue:
        out.append(queue.pop(0))
    return out


@ensure(lambda xs, ys, result: result == (xs == ys[: len(xs)]))
def holds_is_prefix(xs: list[int], ys: list[int]) -> bool:
    if len(xs) > len(ys):
        return False
    for i in range(len(xs)):
        if xs[i] != ys[i]:
            return False
    return True


@ensure(lambda xs, ys, result: result == set(xs).isdisjoint(ys))
def holds_disjoint(xs: list[int], ys: list[int]) -> bool:
    for x in xs:
        if x in ys:
            return False
    return True


@require(lambda keys, values: len(keys) == len(values))
@ensure(lambda keys, values, result: set(result) == set(keys) and all(v in values for v in result.values()))
def holds_zip_to_dict(keys: list[str], values: list[int]) -> dict[str, int]:
    table = {}
    for key, value in zip(keys, values, strict=True):
        table[key] = value
    return table


@ensure(lambda bank, least, result: result == {name for name in bank if bank[name] >= least})
def holds_rich(bank: Map[str, Nat], least: int) -> set[str]:
    rich = set()
    for name, balance in bank.items():
        if balance >= least:
            rich.add(name)
    return rich


@ensure(lambda d, gone: all(k not in d for k in gone))
def holds_delete_keys(d: dict[int, int], gone: tuple[int, ...]) -> None:
    for k in gone:
        if k in d:
            del d[k]


@ensure(lambda sets, result: all(s <= result for s in sets))
def holds_union(sets: list[frozenset[int]]) -> frozenset[int]:
    every: frozenset[int] = frozenset()
    for s in sets:
        every |= s
    return every


@ensure(lambda s, result: result == s)
def holds_pop_all(s: frozenset[int]) -> set[int]:
    left, done = set(s), set()
    while left:
        done.add(left.pop())
    return done


@ensure(lambda n, x, result: result == [x] * n)
@require(lambda n: n < 10**9)
def holds_repeat(n: Nat, x: int) -> list[int]:
    out = []
    while len(out) < n:
        out.append(x)
    return out


@ensure(
    lambda xs, ys, result: all(result[2 * i] == xs[i] and result[2 * i + 1] == ys[i] for i in range(len(xs)))
)
@require(lambda xs, ys: len(xs) == len(ys))
def holds_interleave(xs: list[int], ys: list[int]) -> list[int]:
    out = []
    for i in range(len(xs)):
        out.append(xs[i])
        out.append(ys[i])
    return out


@require(lambda xs: is_sorted(xs))
@ensure(
    lambda xs, result: (
        all(result[i] < result[i + 1] for i in range(len(result) - 1)) and all(x in result for x in xs)
    )
)
def holds_unique_sorted(xs: list[int]) -> list[int]:
    out = []
    for i in range(len(xs)):
        if i == 0 or xs[i] != xs[i - 1]:
            out.append(xs[i])
    return out


@ensure(lambda xs, result: (result == 0) == (0 in xs))
def holds_product(xs: list[int]) -> int:
    product = 1
    for x in xs:
        product *= x
    return product


@require(lambda xs, k: k <= len(xs))
@ensure(lambda xs, k, result: result == sum(xs[len(xs) - k :]))
def holds_window(xs: list[int], k: Nat1) -> int:
    total = sum(xs[:k])
    for i in range(k, len(xs)):
        total += xs[i] - xs[i - k]
    return total


@ensure(lambda xs, result: result == any(sum(xs[:i]) < 0 for i in range(len(xs) + 1)))
def holds_below_zero(xs: list[int]) -> bool:
    balance = 0
    for x in xs:
        balance += x
        if balance < 0:
            return True
    return False


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: all(xs[result] >= x for x in xs))
def holds_elimination(xs: list[int]) -> int:
    i, j = 0, len(xs) - 1
    while i != j:
        if xs[i] <= xs[j]:
            i += 1
        else:
            j -= 1
    return i


@ensure(lambda xs, result: all(x > 0 for x in xs) == result)
def holds_for_else(xs: list[int]) -> bool:
    for x in xs:
        if x <= 0:
            ok = False
            break
    else:
        ok = True
    return ok


@ensure(lambda words, result: all(len(result) >= len(w) for w in words) and (result == "" or result in words))
def holds_longest(words: list[str]) -> str:
    best = ""
    for w in words:
        if len(w) > len(best):
            best = w
    return best


@ensure(lambda xs, result: is_sorted(result) and len(result) == len(xs))
def holds_sort_by_minimum(xs: list[int]) -> list[int]:
    rest, out = list(xs), []
    while rest:
        least = min(rest)
        rest.remove(least)
        out.append(least)
    return out


@ensure(lambda text, result: result == text.count(" "))
def holds_spaces(text: str) -> int:
    n = 0
    for i in range(len(text)):
        n += text[i] == " "
    return n
