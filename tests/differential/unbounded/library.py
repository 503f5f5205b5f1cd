"""The spec that each random program imports: records, recursive functions, lemmas, and callees with loops."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, TypeVar

from icontract import ensure, invariant, require, snapshot

from ruleproof import Nat, decreases, loop_invariant, measure, theorem

Item = TypeVar("Item")


class Color(Enum):
    RED = 0
    GREEN = 1
    BLUE = 2


@dataclass(frozen=True)
class Point:
    x: int
    label: str


@invariant(lambda self: self.low <= self.high)
@dataclass(frozen=True)
class Span:
    low: int
    high: int


@dataclass
class Box:
    items: list[int]
    count: int


@dataclass(frozen=True)
class Node:
    left: Node | None
    key: int
    right: Node | None


@dataclass(frozen=True)
class Rose:
    key: int
    children: tuple[Rose, ...]


class Link(NamedTuple):
    key: int
    rest: Link | None


def length(link: Link | None) -> int:
    return 0 if link is None else 1 + length(link.rest)


def running_sums(items):
    total = 0
    for each in items:
        total += each
        yield total


def until_negative(items):
    for each in items:
        if each < 0:
            return
        yield each


def size(tree: Node | None) -> Nat:
    return 0 if tree is None else size(tree.left) + 1 + size(tree.right)


def mirror(tree: Node | None) -> Node | None:
    return None if tree is None else Node(mirror(tree.right), tree.key, mirror(tree.left))


def keys(tree: Node | None) -> frozenset[int]:
    return frozenset() if tree is None else keys(tree.left) | {tree.key} | keys(tree.right)


def flattened(tree: Node | None) -> list[int]:
    return [] if tree is None else [*flattened(tree.left), tree.key, *flattened(tree.right)]


def weight(rose: Rose) -> int:
    return rose.key + sum(weight(child) for child in rose.children)


@measure(lambda items: len(items))
def added_up(items: tuple[int, ...]) -> int:
    return items[0] + added_up(items[1:]) if items else 0


@measure(lambda text: len(text))
def backward(text: str) -> str:
    return backward(text[1:]) + text[0] if text else ""


@measure(lambda n: n)
def triangle(n: Nat) -> Nat:
    return 0 if n == 0 else n + triangle(n - 1)


@theorem
def mirror_keeps_size(tree: Node | None) -> bool:
    if tree is not None:
        mirror_keeps_size(tree.left)
        mirror_keeps_size(tree.right)
    return size(mirror(tree)) == size(tree)


@theorem
@require(lambda items: len(items) > 0)
def has_a_largest(items: list[int]) -> bool:
    return max(items) in items


@snapshot(lambda items: len(items), name="length")
@ensure(lambda items, OLD: len(items) == OLD.length and all(each == 0 for each in items))
def clear(items: list[int]) -> None:
    for at in range(len(items)):
        loop_invariant(all(items[before] == 0 for before in range(at)))
        items[at] = 0


@ensure(lambda items, result: result == items)
def same_list(items: list[int]) -> list[int]:
    for _ in items:
        loop_invariant(True)
    return items


@ensure(lambda items, result: result == items)
def copied(items: list[int]) -> list[int]:
    made: list[int] = []
    for at, each in enumerate(items):
        loop_invariant(made == items[:at])
        made.append(each)
    return made


@ensure(lambda items, result: len(result) <= 1 and all(each == items for each in result))
def wrapped(items: list[int]) -> list[list[int]]:
    for _ in items:
        loop_invariant(True)
    return [items]


@ensure(lambda source: not source)
def move(source: list[int], target: set[int]) -> None:
    while source:
        decreases(len(source))
        target.add(source.pop())


@ensure(lambda members, result: result in members)
@require(lambda members: len(members) > 0)
def any_member(members: set[int]) -> int:
    found = min(members)
    for each in members:
        loop_invariant(found in members)
        found = each
    return found
