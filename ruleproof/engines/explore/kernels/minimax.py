"""The minimax value of each state of a graph, and the number of paths that reach it."""

from __future__ import annotations

from ruleproof.engines.explore.kernels.edges import NOWHERE, Edges
from ruleproof.engines.explore.kernels.intrinsics import prefetch
from ruleproof.engines.explore.kernels.memory import Signed, Struct, Words

UNREACHED = 1 << 30
"""Every payoff is nearer to zero than this."""

LIMB_BITS = 62
_AHEAD = 32


class Bounds(Struct):
    maximizes: Signed
    """This is 1 in the states where the maximizing side moves, and 0 in the others."""
    low: Signed
    """The maximizing side can force a final state with at least this payoff."""
    high: Signed
    """The minimizing side can force a final state with at most this payoff."""
    unsettled: int
    """The latest sweep left so many states with two different bounds."""


def begin(bounds: Bounds, count: int) -> None:
    """`low` must hold the payoff of each final state, and `-UNREACHED` elsewhere."""
    for state in range(count):
        bounds.high[state] = bounds.low[state] + 2 * UNREACHED * (bounds.low[state] == -UNREACHED)


def sweep(edges: Edges, bounds: Bounds) -> int:
    """Tighten the bounds from the last state back, as most moves lead to later ones. Count changes."""
    lows, highs, changes = bounds.low, bounds.high, 0
    bounds.unsettled = 0
    for back in range(edges.end - edges.first):
        at = edges.end - edges.first - 1 - back
        state, sign = edges.first + at, 2 * bounds.maximizes[edges.first + at] - 1
        if edges.starts[at] < edges.starts[at + 1] and lows[state] != highs[state]:
            low, high = -UNREACHED, -UNREACHED
            for edge in range(edges.starts[at], edges.starts[at + 1]):
                later, target = edges.targets[max(0, edge - _AHEAD)], edges.targets[edge]
                prefetch(lows + later)
                prefetch(highs + later)
                low, high = max(low, sign * lows[target]), max(high, sign * highs[target])
            changes += (sign * low != lows[state]) | (sign * high != highs[state])
            lows[state], highs[state] = sign * low, sign * high
            bounds.unsettled += low != high
    return changes


def spread(edges: Edges, paths: Words, longer: Words, limbs: int, total: Words) -> None:
    """Add each state's paths to those of its successors, and to the total. A count has `limbs` words."""
    for at in range(edges.end - edges.first):
        own = paths + (edges.first + at) * limbs
        for edge in range(edges.starts[at], edges.starts[at + has_paths(own, 0, limbs)]):
            _add_to(total, own, limbs)
            if edges.targets[edge] != NOWHERE:
                _add_to(longer + edges.targets[edge] * limbs, own, limbs)


def _add_to(total: Words, amount: Words, limbs: int) -> None:
    carry = 0
    for at in range(limbs):
        carry += total[at] + amount[at]
        total[at], carry = carry & (1 << LIMB_BITS) - 1, carry >> LIMB_BITS


def has_paths(paths: Words, first: int, end: int) -> int:
    for at in range(first, end):
        if paths[at] != 0:
            return 1
    return 0
