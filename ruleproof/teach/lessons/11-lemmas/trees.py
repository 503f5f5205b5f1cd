"""Given: the marking uses its own copy of this file."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class End:
    score: int
    """What the first player wins, and the second loses."""


@dataclass(frozen=True)
class Choice:
    left: Tree
    right: Tree


Tree = End | Choice


def minimax(tree: Tree, is_first: bool) -> int:
    """The first player's score under best play. The first player wants it high, and the second low."""
    if isinstance(tree, End):
        return tree.score
    left, right = minimax(tree.left, not is_first), minimax(tree.right, not is_first)
    return max(left, right) if is_first else min(left, right)


def negamax(tree: Tree, is_first: bool) -> int:
    """The score under best play, as the player to move sees it."""
    if isinstance(tree, End):
        return tree.score if is_first else -tree.score
    return max(-negamax(tree.left, not is_first), -negamax(tree.right, not is_first))


def scores(tree: Tree) -> frozenset[int]:
    return frozenset({tree.score}) if isinstance(tree, End) else scores(tree.left) | scores(tree.right)
