"""The value of each state of a game, and the number of ways to reach it."""

from __future__ import annotations

from ruleproof.engines.explore.kernels.dialect import Block, Signed, Words, prefetch
from ruleproof.engines.explore.kernels.edges import NOWHERE, Edges

UNREACHED = 1 << 30
"""Beyond any margin."""

LIMB_BITS = 62
_AHEAD = 32


class Values(Block):
    """All for the first player."""

    is_first: Signed
    """Whether that player is to move."""
    low: Signed
    """What they can force, in a game that ends."""
    high: Signed
    """What the other can force."""
    open: int
    """How many states of the last sweep have two different bounds."""


def begin(values: Values, first: int, end: int) -> None:
    """`low` has the margin of each finished game, and `-UNREACHED` elsewhere."""
    for state in range(first, end):
        values.high[state] = values.low[state] + 2 * UNREACHED * (values.low[state] == -UNREACHED)


def sweep(edges: Edges, values: Values) -> int:
    """Tightens the bounds from the last state back, as most moves lead to later ones. Counts changes."""
    lows, highs, changes = values.low, values.high, 0
    values.open = 0
    for back in range(edges.end - edges.first):
        at = edges.end - edges.first - 1 - back
        state, sign = edges.first + at, 2 * values.is_first[edges.first + at] - 1
        if edges.starts[at] < edges.starts[at + 1] and lows[state] != highs[state]:
            low, high = -UNREACHED, -UNREACHED
            for edge in range(edges.starts[at], edges.starts[at + 1]):
                later, target = edges.targets[max(0, edge - _AHEAD)], edges.targets[edge]
                prefetch(lows + later)
                prefetch(highs + later)
                low, high = max(low, sign * lows[target]), max(high, sign * highs[target])
            changes += (sign * low != lows[state]) | (sign * high != highs[state])
            lows[state], highs[state] = sign * low, sign * high
            values.open += low != high
    return changes


def spread(edges: Edges, ways: Words, further: Words, limbs: int, total: Words) -> None:
    """Adds each state's ways to those of its successors, and to the total. A count has so many limbs."""
    for at in range(edges.end - edges.first):
        own = ways + (edges.first + at) * limbs
        for edge in range(edges.starts[at], edges.starts[at + has_ways(own, 0, limbs)]):
            _add_to(total, own, limbs)
            if edges.targets[edge] != NOWHERE:
                _add_to(further + edges.targets[edge] * limbs, own, limbs)


def _add_to(total: Words, amount: Words, limbs: int) -> None:
    carry = 0
    for at in range(limbs):
        carry += total[at] + amount[at]
        total[at], carry = carry & (1 << LIMB_BITS) - 1, carry >> LIMB_BITS


def has_ways(ways: Words, first: int, end: int) -> int:
    for at in range(first, end):
        if ways[at] != 0:
            return 1
    return 0
