"""Two computations on the graph of a finished search: its minimax value, and its number of paths."""

from __future__ import annotations

from functools import cache

from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kept_code import native_kernels
from ruleproof.engines.explore.kernels import minimax
from ruleproof.engines.explore.kernels.memory import Array, Signed, Words
from ruleproof.engines.explore.kernels.minimax import LIMB_BITS, Bounds
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.language.games import Action


@cache
def _code() -> NativeCode:
    kernels = minimax.begin, minimax.sweep, minimax.spread, minimax.has_paths
    return native_kernels("minimax", translated(kernels, {}))


def minimax_value(graph: Graph, maximizes: Array[Signed], payoffs: Array[Signed]) -> tuple[int, list[Action]]:
    """Give the value of the first state, and the moves that keep it. A run that never ends is worth 0.

    `payoffs` holds `-UNREACHED` for each state that is not final, and is overwritten.
    """
    bounds = Bounds(maximizes=maximizes, low=payoffs, high=Array(Signed, graph.count, graph.memory))
    _code().bound(minimax.begin)(bounds, graph.count)
    ranges, changes = graph.ranges()[::-1], 1
    while ranges and changes:
        unsettled, changes = [], 0
        for states, part in zip(ranges, graph.parts(ranges), strict=True):
            graph.request.budget.deadline.check()
            changes += _code().bound(minimax.sweep)(part, bounds)
            if bounds.unsettled:
                unsettled.append(states)
        ranges = unsettled

    def value(state: int) -> int:
        return sorted((bounds.low[state], 0, bounds.high[state]))[1]

    [first] = graph.parts([range(1)])
    best = (edge for edge in first.of(0) if value(first.targets[edge]) == value(0))
    return value(0), [graph.action(first.moves[edge]) for edge in best]


def count_paths(graph: Graph, length: int) -> int:
    has_paths, spread = _code().bound(minimax.has_paths), _code().bound(minimax.spread)
    limbs = 1 + (max(1, graph.moves) ** length).bit_length() // LIMB_BITS
    paths, longer = (Array(Words, graph.count * limbs, graph.memory) for _ in range(2))
    total = Array(Words, limbs)
    paths.start[0] = 1
    for _ in range(length):
        total.clear()
        longer.clear()
        ranges = [
            each for each in graph.ranges() if has_paths(paths.start, each.start * limbs, each.stop * limbs)
        ]
        for part in graph.parts(ranges):
            graph.request.budget.deadline.check()
            spread(part, paths.start, longer.start, limbs, total.start)
        paths, longer = longer, paths
    return sum(total.start[at] << LIMB_BITS * at for at in range(limbs))
