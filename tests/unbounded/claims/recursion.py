"""Recursive data, lemmas and modular proofs. Each `holds_*` is true, and each `fails_*` is not."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat, decreases, loop_invariant, measure, raises, theorem


@dataclass(frozen=True)
class Node:
    left: Node | None
    key: int
    right: Node | None


Tree = Node | None


def size(tree: Tree) -> Nat:
    return 0 if tree is None else size(tree.left) + 1 + size(tree.right)


def height(tree: Tree) -> Nat:
    return 0 if tree is None else 1 + max(height(tree.left), height(tree.right))


def mirror(tree: Tree) -> Tree:
    return None if tree is None else Node(mirror(tree.right), tree.key, mirror(tree.left))


def keys(tree: Tree) -> frozenset[int]:
    return frozenset() if tree is None else keys(tree.left) | {tree.key} | keys(tree.right)


def has(tree: Tree, key: int) -> bool:
    return tree is not None and (tree.key == key or has(tree.left, key) or has(tree.right, key))


def is_ordered(tree: Tree) -> bool:
    return tree is None or (
        all(key < tree.key for key in keys(tree.left))
        and all(tree.key < key for key in keys(tree.right))
        and is_ordered(tree.left)
        and is_ordered(tree.right)
    )


def is_sorted(xs: list[int]) -> bool:
    return all(xs[i] <= xs[j] for i in range(len(xs)) for j in range(i, len(xs)))


@theorem
def holds_height_is_at_most_size(tree: Tree) -> bool:
    is_true_below = tree is None or (
        holds_height_is_at_most_size(tree.left) and holds_height_is_at_most_size(tree.right)
    )
    return is_true_below and height(tree) <= size(tree)


@theorem
def holds_mirror_twice(tree: Tree) -> bool:
    if tree is not None:
        holds_mirror_twice(tree.left)
        holds_mirror_twice(tree.right)
    return mirror(mirror(tree)) == tree


@theorem
def holds_mirror_keeps_size(tree: Tree) -> bool:
    return size(mirror(tree)) == size(tree)


@theorem
def holds_has_its_keys(tree: Tree, key: int) -> bool:
    return has(tree, key) == (key in keys(tree))


@theorem
def holds_by_a_lemma(tree: Tree) -> bool:
    return holds_mirror_twice(mirror(tree)) and mirror(mirror(mirror(tree))) == mirror(tree)


@require(lambda tree: is_ordered(tree))
@ensure(lambda tree, key, result: is_ordered(result) and keys(result) == keys(tree) | {key})
def holds_insert(tree: Tree, key: int) -> Node:
    if tree is None:
        return Node(None, key, None)
    if key < tree.key:
        return Node(holds_insert(tree.left, key), tree.key, tree.right)
    return tree if key == tree.key else Node(tree.left, tree.key, holds_insert(tree.right, key))


@require(lambda tree: is_ordered(tree))
@ensure(lambda tree, key, result: result == (key in keys(tree)))
def holds_search(tree: Tree, key: int) -> bool:
    if tree is None:
        return False
    return key == tree.key or holds_search(tree.left if key < tree.key else tree.right, key)


@require(lambda tree: is_ordered(tree))
@ensure(lambda tree, key, result: result == (key in keys(tree)))
def holds_search_by_a_loop(tree: Tree, key: int) -> bool:
    node = tree
    while node is not None:
        loop_invariant(is_ordered(node) and (key in keys(node)) == (key in keys(tree)))
        decreases(size(node))
        if key == node.key:
            return True
        node = node.left if key < node.key else node.right
    return False


@require(lambda tree: tree.left is not None and is_ordered(tree))
@ensure(lambda tree, result: is_ordered(result) and keys(result) == keys(tree))
def holds_rotate(tree: Node) -> Node:
    assert tree.left is not None
    return Node(tree.left.left, tree.left.key, Node(tree.left.right, tree.key, tree.right))


@require(lambda tree: is_ordered(tree))
@ensure(lambda tree, result: is_sorted(result) and set(result) == keys(tree) and len(result) == size(tree))
def holds_in_order(tree: Tree) -> list[int]:
    return [] if tree is None else [*holds_in_order(tree.left), tree.key, *holds_in_order(tree.right)]


@dataclass(frozen=True)
class Cons:
    head: Nat
    tail: Cons | None


def length(items: Cons | None) -> Nat:
    return 0 if items is None else 1 + length(items.tail)


def total(items: Cons | None) -> int:
    return 0 if items is None else items.head + total(items.tail)


def append(a: Cons | None, b: Cons | None) -> Cons | None:
    return b if a is None else Cons(a.head, append(a.tail, b))


@theorem
def holds_length_of_append(a: Cons | None, b: Cons | None) -> bool:
    return (a is None or holds_length_of_append(a.tail, b)) and length(append(a, b)) == length(a) + length(b)


@theorem
def holds_append_is_associative(a: Cons | None, b: Cons | None, c: Cons | None) -> bool:
    return append(append(a, b), c) == append(a, append(b, c))


@ensure(lambda items, done, result: length(result) == length(items) + length(done))
def holds_reverse_onto(items: Cons | None, done: Cons | None) -> Cons | None:
    return done if items is None else holds_reverse_onto(items.tail, Cons(items.head, done))


@ensure(lambda items, result: result >= 0 and result == total(items))
def holds_total_by_a_loop(items: Cons | None) -> int:
    result, rest = 0, items
    while rest is not None:
        loop_invariant(result >= 0 and result + total(rest) == total(items))
        decreases(length(rest))
        result, rest = result + rest.head, rest.tail
    return result


@invariant(lambda self: self.rest is None or self.least <= self.rest.least)
@dataclass(frozen=True)
class Rising:
    least: int
    rest: Rising | None


@ensure(lambda items, result: result >= items.least)
def holds_last_is_largest(items: Rising) -> int:
    return items.least if items.rest is None else holds_last_is_largest(items.rest)


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Sum:
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Negation:
    inner: Expression


Expression = Number | Sum | Negation


def value_of(expression: Expression) -> int:
    match expression:
        case Number(value):
            return value
        case Sum(left, right):
            return value_of(left) + value_of(right)
        case Negation(inner):
            return -value_of(inner)


@ensure(lambda expression, result: value_of(result) == value_of(expression))
def holds_simplify(expression: Expression) -> Expression:
    match expression:
        case Sum(Number(0), other) | Negation(Negation(other)):
            return holds_simplify(other)
        case Sum(left, right):
            return Sum(holds_simplify(left), holds_simplify(right))
    return expression


@dataclass(frozen=True)
class Folder:
    size: Nat
    folders: tuple[Folder, ...]


@ensure(lambda folder, result: result >= folder.size)
def holds_size_of_a_folder(folder: Folder) -> Nat:
    return folder.size + sum(holds_size_of_a_folder(each) for each in folder.folders)


@ensure(lambda xs, result: result == sum(xs))
def holds_recursive_sum(xs: list[int]) -> int:
    return xs[0] + holds_recursive_sum(xs[1:]) if xs else 0


@ensure(lambda xs, result: result == xs[::-1])
def holds_recursive_reverse(xs: tuple[int, ...]) -> tuple[int, ...]:
    return holds_recursive_reverse(xs[1:]) + xs[:1] if xs else ()


def fibonacci(n: Nat) -> Nat:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@ensure(lambda n, result: result == fibonacci(n))
def holds_fibonacci_by_a_loop(n: Nat) -> int:
    a, b = 0, 1
    for i in range(n):
        loop_invariant(a == fibonacci(i) and b == fibonacci(i + 1))
        a, b = b, a + b
    return a


def is_odd(n: Nat) -> bool:
    return n > 0 and holds_is_even(n - 1)


@ensure(lambda n, result: result == (n % 2 == 0))
def holds_is_even(n: Nat) -> bool:
    return n == 0 or is_odd(n - 1)


@ensure(lambda result: result > 0)
def holds_ackermann(m: Nat, n: Nat) -> Nat:
    if m == 0:
        return n + 1
    return holds_ackermann(m - 1, 1 if n == 0 else holds_ackermann(m, n - 1))


@require(lambda a, b: is_sorted(a) and is_sorted(b))
@ensure(lambda a, b, result: is_sorted(result) and Counter(result) == Counter(a) + Counter(b))
def holds_merge(a: list[int], b: list[int]) -> list[int]:
    out: list[int] = []
    i = j = 0
    while i < len(a) or j < len(b):
        loop_invariant(0 <= i <= len(a) and 0 <= j <= len(b) and is_sorted(out))
        loop_invariant(all(x <= y for x in out for y in a[i:] + b[j:]))
        loop_invariant(Counter(out) == Counter(a[:i]) + Counter(b[:j]))
        decreases(len(a) + len(b) - i - j)
        if j == len(b) or (i < len(a) and a[i] <= b[j]):
            out.append(a[i])
            i += 1
        else:
            out.append(b[j])
            j += 1
    return out


@ensure(lambda xs, result: is_sorted(result) and Counter(result) == Counter(xs))
def holds_merge_sort(xs: list[int]) -> list[int]:
    if len(xs) <= 1:
        return xs[:]
    middle = len(xs) // 2
    return holds_merge(holds_merge_sort(xs[:middle]), holds_merge_sort(xs[middle:]))


@require(lambda a, b: is_sorted(a) and is_sorted(b))
@ensure(lambda a, b, result: is_sorted(result) and Counter(result) == Counter(a + b))
def holds_recursive_merge(a: list[int], b: list[int]) -> list[int]:
    if not a or not b:
        return a + b
    if a[0] <= b[0]:
        return [a[0], *holds_recursive_merge(a[1:], b)]
    return [b[0], *holds_recursive_merge(a, b[1:])]


@ensure(lambda xs, result: is_sorted(result) and Counter(result) == Counter(xs))
def holds_quicksort(xs: list[int]) -> list[int]:
    if not xs:
        return []
    pivot, *rest = xs
    low, high = [x for x in rest if x < pivot], [x for x in rest if x >= pivot]
    return [*holds_quicksort(low), pivot, *holds_quicksort(high)]


@ensure(lambda xs: all(x == 0 for x in xs))
def holds_wipe(xs: list[int]) -> None:
    for i in range(len(xs)):
        loop_invariant(all(x == 0 for x in xs[:i]))
        xs[i] = 0


@ensure(lambda result: result == 0)
def holds_sum_after_a_change(xs: list[int]) -> int:
    holds_wipe(xs)
    return sum(xs)


@require(lambda xs: len(xs) > 40 and xs[0] == 1)
@ensure(lambda result: result == 1)
def fails_change_is_forgotten(xs: list[int]) -> int:
    holds_wipe(xs)
    return xs[0]


@theorem
def fails_by_itself(n: Nat) -> bool:
    return fails_by_itself(n) and n < 1000


@theorem
@measure(lambda n: n)
def fails_without_a_base(n: Nat) -> bool:
    return n < 1000 or (fails_without_a_base(n - 1) and n > 1000)


@theorem
def fails_by_a_false_lemma(n: Nat) -> bool:
    return fails_without_a_base(n + 2000)


def endless(n: Nat) -> int:
    return endless(n + 1) + 1 if n > 1000 else 0


@theorem
def fails_by_an_endless_function(n: Nat) -> bool:
    return endless(n) == endless(n)


@theorem
def fails_mirror_changes_nothing(tree: Tree) -> bool:
    return size(tree) < 20 or mirror(tree) == tree


def same_list(xs: list[int], n: Nat) -> list[int]:
    return xs if n == 0 else same_list(xs, n - 1)


@ensure(lambda result: result)
def fails_result_is_the_argument(xs: list[int], n: Nat) -> bool:
    ys = same_list(xs, n)
    size = len(ys)
    xs.append(0)
    return len(ys) == size


def truthy(n: Nat) -> int:
    return True if n == 0 else truthy(n - 1)


@theorem
def fails_bool_for_an_int(n: Nat) -> bool:
    return not isinstance(truthy(n), bool)


T = TypeVar("T")


@dataclass(frozen=True)
class Stack(Generic[T]):
    top: T
    rest: Stack[T] | None


def depth(stack: Stack[T] | None) -> Nat:
    return 0 if stack is None else 1 + depth(stack.rest)


@ensure(lambda stack, result: depth(result) == depth(stack) + 1)
def holds_push_under(stack: Stack[T] | None, item: T) -> Stack[T]:
    return Stack(item, None) if stack is None else Stack(stack.top, holds_push_under(stack.rest, item))


@ensure(lambda items, result: set(result) == set(items) and len(result) == len(items))
def holds_generic_rotation(items: list[T]) -> list[T]:
    return items[1:] + items[:1]


@ensure(lambda items, unwanted, result: unwanted not in result and all(x in items for x in result))
def holds_generic_filter(items: list[T], unwanted: T) -> list[T]:
    return [x for x in items if x != unwanted]


def triangle(n: Nat) -> Nat:
    return 0 if n == 0 else n + triangle(n - 1)


@theorem
def holds_gauss_unasked(n: Nat) -> bool:
    return 2 * triangle(n) == n * (n + 1)


@theorem
def fails_from_some_size_on(n: Nat) -> bool:
    return triangle(n) < 5000


@snapshot(lambda xs: xs[:], name="before")
@ensure(lambda xs, OLD: is_sorted(xs) and sorted(xs) == sorted(OLD.before))
def holds_bubble_sort_by_cases(xs: list[int]) -> None:
    """Its checks are too many for one query, and easy one at a time."""
    items = Counter(xs)
    n = len(xs)
    for end in range(n - 1, 0, -1):
        loop_invariant(Counter(xs) == items and len(xs) == n)
        loop_invariant(all(xs[a] <= xs[b] for b in range(end + 1, n) for a in range(b)))
        for j in range(end):
            loop_invariant(Counter(xs) == items and len(xs) == n)
            loop_invariant(all(xs[a] <= xs[b] for b in range(end + 1, n) for a in range(b)))
            loop_invariant(all(xs[a] <= xs[j] for a in range(j)))
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]


@raises(ValueError, when=lambda xs: 1000 in xs)
def strict_total(xs: tuple[int, ...]) -> int:
    if xs and xs[0] == 1000:
        raise ValueError
    return xs[0] + strict_total(xs[1:]) if xs else 0


@theorem
def fails_by_a_sum_that_raises(xs: tuple[int, ...]) -> bool:
    return len(xs) < 20 or strict_total(xs) == sum(xs)


def halved_once(n: Nat, x: Fraction) -> Fraction:
    return x if n == 0 else halved_once(n - 1, Fraction(x) / 2 if n == 40 else x)


@theorem
def fails_by_a_fraction_among_integers(n: Nat, x: int) -> bool:
    return isinstance(halved_once(n, x), int)
