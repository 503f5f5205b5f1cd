"""A game's value and its count of move sequences, from the graph of its states."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.jit import NativeCode
from ruleproof.engines.explore.kernels import games
from ruleproof.engines.explore.kernels.dialect import Signed, Words
from ruleproof.engines.explore.kernels.games import LIMB_BITS, UNREACHED, Values
from ruleproof.engines.explore.kernels.translation import translated
from ruleproof.engines.explore.ledger import Ending, Request
from ruleproof.engines.explore.memory import Array
from ruleproof.engines.explore.search import Searched, searched
from ruleproof.engines.explore.store import MOST_STATES
from ruleproof.engines.resources import Resources
from ruleproof.language.games import Action, Game
from ruleproof.language.standings import bounded_margin_in, is_first_in, is_over_in
from ruleproof.project.claims.machines import MachineClaim, OverState
from ruleproof.symbolic.values import Refusal


class Unfinished(Exception):
    """The graph is not whole, for the reason given."""


@cache
def _code() -> NativeCode:
    return NativeCode(translated((games.begin, games.sweep, games.spread, games.has_ways), {}))


def request_for(claim: MachineClaim, state: Any, deadline: Deadline, resources: Resources) -> Request:
    assert isinstance(claim.machine, Game)
    return Request(
        claim,
        claim.steps,
        deadline,
        MOST_STATES,
        None,
        resources=resources,
        keeps_graph=True,
        start=[state],
        halts=OverState(is_over_in(claim.machine)),
    )


def _graph_of(done: Searched) -> Graph:
    ledger = done.ledger
    if ledger.findings or ledger.has_skipped_a_step:
        raise Refusal("a move breaks a contract or fails")
    if ledger.ending is Ending.EXHAUSTED:
        raise Unfinished(ledger.why)
    if ledger.request.cuts:
        raise Refusal(f"only {'; '.join(ledger.request.cuts)} can be tried")
    return done.graph


def solved(request: Request) -> tuple[int, list[Action], int]:
    """The value for the first player, the moves that keep it, and the count of states.

    A game that never ends is worth 0.
    """
    game = request.claim.machine
    assert isinstance(game, Game)
    numbers = [OverState(is_first_in(game)), OverState(bounded_margin_in(game, UNREACHED))]
    with searched(replace(request, numbers=numbers)) as done:
        graph = _graph_of(done)
        try:
            arrays = graph.observed(0), graph.observed(1), Array(Signed, graph.count, graph.allowance)
        except (AssertionError, TypeError):
            raise Refusal(f"a margin is not a whole number below {UNREACHED:,}") from None
        values = Values(is_first=arrays[0].start, low=arrays[1].start, high=arrays[2].start)
        _settle(graph, values)

        def value(state: int) -> int:
            return sorted((values.low[state], 0, values.high[state]))[1]

        best = [
            graph.action(links.edges.moves[edge])
            for links in graph.parts([range(1)])
            for edge in links.of(0)
            if value(links.edges.targets[edge]) == value(0)
        ]
        return value(0), best, graph.count


def _settle(graph: Graph, values: Values) -> None:
    _code().bound(games.begin)(values, 0, graph.count)
    ranges, changes = graph.ranges()[::-1], 1
    while ranges and changes:
        still_open, changes = [], 0
        for states, links in zip(ranges, graph.parts(ranges), strict=True):
            graph.request.deadline.check()
            changes += _code().bound(games.sweep)(links.edges, values)
            still_open += [states] * bool(values.open)
        ranges = still_open


def sequences(request: Request, depth: int) -> int:
    """Of exactly so many moves, at least one. Those that meet in a state are counted together from there."""
    with searched(replace(request, max_depth=depth - 1, is_optional=True)) as done:
        graph, code = _graph_of(done), _code()
        limbs = 1 + (max(1, graph.moves) ** depth).bit_length() // LIMB_BITS
        ways, further = (Array(Words, graph.count * limbs, graph.allowance) for _ in range(2))
        total = Array(Words, limbs)
        ways.start[0] = 1
        for _ in range(depth):
            total.clear()
            further.clear()
            has_ways = code.bound(games.has_ways)
            ranges = [
                each for each in graph.ranges() if has_ways(ways.start, each.start * limbs, each.stop * limbs)
            ]
            for links in graph.parts(ranges):
                request.deadline.check()
                code.bound(games.spread)(links.edges, ways.start, further.start, limbs, total.start)
            ways, further = further, ways
        return sum(total.start[at] << LIMB_BITS * at for at in range(limbs))
