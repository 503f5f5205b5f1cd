"""Attributes that start as None, and objects that are linked to others of their class."""

from icontract import ensure, invariant, snapshot


class Link:
    def __init__(self, item: int, rest: "Link | None") -> None:
        self.item = item
        self.rest = rest


@invariant(lambda self: (self._top is None) == (self._size == 0) and self._size >= 0)
class Chain:
    def __init__(self) -> None:
        self._top = None
        self._size = 0

    def bounded_push(self, item: int) -> None:
        self._top = Link(item, self._top)
        self._size += 1

    def fails_drop(self) -> None:
        if self._top is not None:
            self._top = self._top.rest


class Node:
    def __init__(self, key: int) -> None:
        self.key = key
        self.left = None
        self.right = None


def is_ordered(node, low=None, high=None):
    if node is None:
        return True
    is_within = (low is None or low < node.key) and (high is None or node.key < high)
    return is_within and is_ordered(node.left, low, node.key) and is_ordered(node.right, node.key, high)


@invariant(lambda self: is_ordered(self.root))
class Tree:
    def __init__(self) -> None:
        self.root = None

    def bounded_insert(self, key: int) -> None:
        parent, node = None, self.root
        while node is not None:
            if key == node.key:
                return
            parent, node = node, node.left if key < node.key else node.right
        new = Node(key)
        if parent is None:
            self.root = new
        elif key < parent.key:
            parent.left = new
        else:
            parent.right = new

    def fails_mirror(self) -> None:
        if self.root is not None:
            self.root.left, self.root.right = self.root.right, self.root.left


@invariant(lambda self: (self.low is None) == (self.count == 0) and self.count >= 0)
class Least:
    def __init__(self) -> None:
        self.low = None
        self.count = 0

    @ensure(lambda self, value: self.low <= value)
    def holds_add(self, value: int) -> None:
        low = value if self.low is None else min(self.low, value)
        self.low = low
        self.count += 1

    @snapshot(lambda self: self.low, name="low")
    @ensure(lambda self, OLD: self.low == OLD.low)
    def fails_add(self, value: int) -> None:
        self.holds_add(value)


@ensure(lambda result: result)
def unproved_with_a_cycle(link: Link) -> bool:
    return link.rest is not link


@ensure(lambda result: result)
def unproved_with_a_shared_node(node: Node) -> bool:
    return node.left is None or node.left is not node.right
