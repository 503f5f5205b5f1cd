"""A game's value and its count of move sequences, from the graph of its states."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ruleproof.budget import Budget
from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.kernels.minimax import UNREACHED
from ruleproof.engines.explore.minimax import count_paths, minimax_value
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.results import Ending
from ruleproof.engines.explore.search import Searched, searched
from ruleproof.engines.explore.store import MOST_STATES
from ruleproof.engines.resources import Resources
from ruleproof.language.games import Action, Game
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.standings import bounded_margin_in, is_first_in, is_over_in
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.state.values import Refusal


class Unfinished(Exception):
    """The graph is not whole, for the reason given."""


def request_for(claim: MachineClaim, state: Any, budget: Budget, resources: Resources) -> Request:
    assert isinstance(claim.machine, Game)
    return Request(
        claim,
        claim.steps,
        budget,
        MOST_STATES,
        resources=resources,
        keeps_graph=True,
        start=[state],
        halts=OverState(is_over_in(claim.machine)),
    )


def _graph_of(done: Searched) -> Graph:
    results = done.results
    if results.findings or results.has_skipped_a_step:
        raise Refusal("a move breaks a contract or fails")
    if results.ending is Ending.EXHAUSTED:
        raise Unfinished(results.why)
    if results.request.cuts:
        raise Refusal(f"only {'; '.join(results.request.cuts)} can be tried")
    return done.graph


def solved(request: Request) -> tuple[int, list[Action], int]:
    """Give the value for the first player, the moves that keep it, and the count of states."""
    game = request.claim.machine
    assert isinstance(game, Game)
    numbers = [OverState(is_first_in(game)), OverState(bounded_margin_in(game, UNREACHED))]
    with searched(replace(request, numbers=numbers)) as done:
        graph = _graph_of(done)
        try:
            is_first, margins = graph.observed(0), graph.observed(1)
        except (AssertionError, TypeError):
            raise Refusal(f"a margin is not a whole number below {UNREACHED:,}") from None
        return *minimax_value(graph, is_first, margins), graph.count


def sequences(request: Request, depth: int) -> int:
    """Count the sequences of exactly so many moves, at least one."""
    with searched(replace(request, max_depth=depth - 1, is_native_only=True)) as done:
        return count_paths(_graph_of(done), depth)
