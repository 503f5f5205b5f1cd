"""Loops over and into collections of any size, without annotations.

Each `holds_*` is true, and each `fails_*` is false. Slower ones are in benchmarks/models/collection_loops.py.
"""

from dataclasses import dataclass

from icontract import ensure, require, snapshot

from ruleproof import Nat


def is_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[j] for i in range(len(xs)) for j in range(i, len(xs)))


@dataclass(frozen=True)
class Item:
    price: Nat
    count: Nat
    is_taxed: bool


# Extremes.


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: result in xs and all(x <= result for x in xs))
def holds_largest(xs: list[int]) -> int:
    best = xs[0]
    for x in xs:
        if x > best:
            best = x
    return best


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: result == min(xs))
def holds_smallest(xs: list[int]) -> int:
    least = xs[0]
    for x in xs[1:]:
        least = min(least, x)
    return least


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: 0 <= result < len(xs) and all(x <= xs[result] for x in xs))
def holds_place_of_largest(xs: list[int]) -> int:
    at = 0
    for i in range(1, len(xs)):
        if xs[i] > xs[at]:
            at = i
    return at


@ensure(lambda xs, result: not xs if result is None else result == max(xs))
def holds_largest_or_none(xs: list[int]) -> int | None:
    best = None
    for x in xs:
        if best is None or x > best:
            best = x
    return best


@ensure(lambda words, result: all(len(word) <= result for word in words))
def holds_longest_word(words: list[str]) -> int:
    width = 0
    for word in words:
        width = max(width, len(word))
    return width


# Searches.


@ensure(lambda xs, x, result: result == (x in xs))
def holds_contains(xs: list[int], x: int) -> bool:
    for item in xs:
        if item == x:
            return True
    return False


@ensure(lambda xs, x, result: x not in xs[:result] and (result == len(xs) or xs[result] == x))
def holds_linear_search(xs: list[int], x: int) -> int:
    i = 0
    while i < len(xs) and xs[i] != x:
        i += 1
    return i


@ensure(lambda xs, x, result: x not in xs[result + 1 :] and (result == -1 or xs[result] == x))
def holds_last_place(xs: list[int], x: int) -> int:
    for i in range(len(xs) - 1, -1, -1):
        if xs[i] == x:
            return i
    return -1


@ensure(lambda xs, result: all(x >= 0 for x in xs) if result == -1 else xs[result] < 0)
def holds_search_with_break(xs: list[int]) -> int:
    place = -1
    for i, x in enumerate(xs):
        if x < 0:
            place = i
            break
    return place


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: x not in xs if result == -1 else xs[result] == x)
def holds_binary_search(xs: list[int], x: int) -> int:
    low, high = 0, len(xs) - 1
    while low <= high:
        middle = (low + high) // 2
        if xs[middle] == x:
            return middle
        if xs[middle] < x:
            low = middle + 1
        else:
            high = middle - 1
    return -1


# Counts and sums.


@ensure(lambda xs, result: result == sum(xs))
def holds_total(xs: list[int]) -> int:
    total = 0
    for x in xs:
        total += x
    return total


@ensure(lambda xs, x, result: result == xs.count(x))
def holds_count(xs: list[int], x: int) -> int:
    count = 0
    for item in xs:
        if item == x:
            count += 1
    return count


@ensure(lambda xs, result: result == len([x for x in xs if x % 2 == 0]))
def holds_count_even(xs: list[int]) -> int:
    count = i = 0
    while i < len(xs):
        if xs[i] % 2 == 0:
            count = count + 1
        i = i + 1
    return count


@ensure(lambda xs, result: result >= 0 and all(x <= result for x in xs))
def holds_total_of_naturals(xs: list[Nat]) -> int:
    total = 0
    for x in xs:
        total += x
    return total


@ensure(lambda items, result: result == sum(each.price for each in items if each.is_taxed))
def holds_taxed_total(items: list[Item]) -> int:
    total = 0
    for item in items:
        if not item.is_taxed:
            continue
        total += item.price
    return total


@require(lambda xs, ys: len(xs) == len(ys))
@ensure(lambda xs, ys, result: result == sum(x * y for x, y in zip(xs, ys, strict=True)))
def holds_dot_product(xs: list[int], ys: list[int]) -> int:
    total = 0
    for i in range(len(xs)):
        total += xs[i] * ys[i]
    return total


@ensure(lambda stock, result: result == sum(stock.values()))
def holds_total_of_values(stock: dict[str, int]) -> int:
    total = 0
    for amount in stock.values():
        total += amount
    return total


@ensure(lambda xs, result: len(result) == len(xs))
@ensure(lambda xs, result: all(result[i] == sum(xs[: i + 1]) for i in range(len(xs))))
def holds_prefix_sums(xs: list[int]) -> list[int]:
    sums, total = [], 0
    for x in xs:
        total += x
        sums.append(total)
    return sums


@ensure(lambda xs, result: all(result[i + 1] - result[i] == xs[i] for i in range(len(xs))))
def holds_offsets(xs: list[int]) -> list[int]:
    offsets = [0] * (len(xs) + 1)
    for i, x in enumerate(xs):
        offsets[i + 1] = offsets[i] + x
    return offsets


# Flags.


@ensure(lambda xs, result: result == all(x > 0 for x in xs))
def holds_all_positive(xs: list[int]) -> bool:
    is_so = True
    for x in xs:
        is_so = is_so and x > 0
    return is_so


@ensure(lambda xs, result: result == (0 in xs))
def holds_has_zero(xs: list[int]) -> bool:
    is_found, i = False, 0
    while i < len(xs) and not is_found:
        if xs[i] == 0:
            is_found = True
        i += 1
    return is_found


@ensure(lambda xs, result: result == is_sorted(xs))
def holds_is_ascending(xs: list[int]) -> bool:
    for i in range(len(xs) - 1):
        if xs[i] > xs[i + 1]:
            return False
    return True


@ensure(lambda xs, ys, result: result == (xs == ys))
def holds_same_items(xs: list[int], ys: list[int]) -> bool:
    if len(xs) != len(ys):
        return False
    for x, y in zip(xs, ys, strict=True):
        if x != y:
            return False
    return True


@ensure(lambda a, b, result: result == (a <= b))
def holds_is_subset(a: set[int], b: set[int]) -> bool:
    for x in a:
        if x not in b:
            return False
    return True


# New lists.


@ensure(lambda xs, result: result == [2 * x for x in xs])
def holds_doubled(xs: list[int]) -> list[int]:
    doubled = []
    for x in xs:
        doubled.append(2 * x)
    return doubled


@ensure(lambda xs, result: all(x > 0 and x in xs for x in result))
@ensure(lambda xs, result: all(x in result for x in xs if x > 0))
def holds_positives(xs: list[int]) -> list[int]:
    kept = []
    for x in xs:
        if x > 0:
            kept.append(x)
    return kept


@ensure(lambda xs, x, result: result == [y for y in xs if y != x])
def holds_without(xs: list[int], x: int) -> list[int]:
    kept = []
    for y in xs:
        if y != x:
            kept.append(y)
    return kept


@ensure(lambda xs, result: result == xs[::-1])
def holds_reversed(xs: list[int]) -> list[int]:
    backwards = []
    i = len(xs)
    while i > 0:
        i -= 1
        backwards.append(xs[i])
    return backwards


@ensure(lambda xs, ys, result: len(result) == min(len(xs), len(ys)))
@ensure(lambda xs, ys, result: all(result[i] == xs[i] + ys[i] for i in range(len(result))))
def holds_added(xs: list[int], ys: list[int]) -> list[int]:
    sums = []
    for x, y in zip(xs, ys, strict=False):
        sums.append(x + y)
    return sums


@ensure(lambda xs, pivot, result: len(result[0]) + len(result[1]) == len(xs))
@ensure(lambda pivot, result: all(x < pivot for x in result[0]) and all(x >= pivot for x in result[1]))
def holds_split(xs: list[int], pivot: int) -> tuple[list[int], list[int]]:
    small, large = [], []
    for x in xs:
        if x < pivot:
            small.append(x)
        else:
            large.append(x)
    return small, large


@ensure(lambda n, result: len(result) == n and all(result[i] == i * i for i in range(n)))
def holds_squares(n: Nat) -> list[int]:
    squares = []
    for i in range(n):
        squares.append(i * i)
    return squares


@ensure(lambda xs, result: all(x in result for x in xs) and len(set(result)) == len(result))
def holds_distinct_by_search(xs: list[int]) -> list[int]:
    kept: list[int] = []
    for x in xs:
        if x not in kept:
            kept.append(x)
    return kept


@ensure(lambda xs, x, result: all(xs[i] == x for i in result) and len(result) == xs.count(x))
def holds_places(xs: list[int], x: int) -> list[int]:
    places = []
    for i, item in enumerate(xs):
        if item == x:
            places.append(i)
    return places


# Changes in place.


@ensure(lambda xs, value: all(x == value for x in xs))
def holds_fill(xs: list[int], value: int) -> None:
    for i in range(len(xs)):
        xs[i] = value


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: xs == [x + 1 for x in OLD.xs])
def holds_increment(xs: list[int]) -> None:
    for i in range(len(xs)):
        xs[i] += 1


# Sets and dicts.


@ensure(lambda xs, result: result == set(xs))
def holds_members(xs: list[int]) -> set[int]:
    members = set()
    for x in xs:
        members.add(x)
    return members


@ensure(lambda words, result: sum(result.values()) == len(words))
def holds_word_counts(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        if word in counts:
            counts[word] += 1
        else:
            counts[word] = 1
    return counts


# Two pointers.


@ensure(lambda text, result: result == (text == text[::-1]))
def holds_is_palindrome(text: str) -> bool:
    i, j = 0, len(text) - 1
    while i < j:
        if text[i] != text[j]:
            return False
        i += 1
        j -= 1
    return True


# Strings.


@ensure(lambda text, result: " " not in result and len(result) <= len(text))
def holds_without_spaces(text: str) -> str:
    kept = ""
    for letter in text:
        if letter != " ":
            kept += letter
    return kept


@ensure(lambda text, width, result: len(result) == max(width, len(text)) and result.endswith(text))
def holds_padded(text: str, width: Nat) -> str:
    while len(text) < width:
        text = " " + text
    return text


# Faults that short inputs show.


@require(lambda xs: len(xs) > 0)
@ensure(lambda xs, result: result == max(xs))
def fails_largest_from_zero(xs: list[int]) -> int:
    best = 0
    for x in xs:
        best = max(best, x)
    return best


@require(lambda xs: is_sorted(xs))
@ensure(lambda xs, x, result: x not in xs if result == -1 else xs[result] == x)
def fails_binary_search_stops_early(xs: list[int], x: int) -> int:
    low, high = 0, len(xs) - 1
    while low < high:
        middle = (low + high) // 2
        if xs[middle] == x:
            return middle
        low, high = (middle + 1, high) if xs[middle] < x else (low, middle - 1)
    return -1


@snapshot(lambda xs: xs[:], name="xs")
@ensure(lambda xs, OLD: xs == OLD.xs[::-1])
def fails_reversed_twice(xs: list[int]) -> None:
    for i in range(len(xs)):
        xs[i], xs[-1 - i] = xs[-1 - i], xs[i]


@ensure(lambda members: not members)
def fails_set_shrinks_under_the_loop(members: set[int]) -> None:
    for x in members:
        members.remove(x)


# Faults that no sample shows, so that the guesses look right.


@ensure(lambda xs, result: result == sum(xs))
def fails_total_of_one_page(xs: list[int]) -> int:
    total = 0
    for i, x in enumerate(xs):
        if i < 20:
            total += x
    return total


@ensure(lambda xs, result: result == set(xs))
def fails_members_without_one(xs: list[int]) -> set[int]:
    members = set()
    for x in xs:
        if x != 86_400:
            members.add(x)
    return members


@ensure(lambda stock, result: result == len(stock))
def fails_count_of_keys_wraps(stock: dict[int, int]) -> int:
    count = 0
    for _ in stock:
        count = (count + 1) % 16
    return count
