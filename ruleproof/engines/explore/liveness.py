"""Decides a temporal formula on a graph, with a lasso or a run that ends as the counterexample.

`tableau.py` makes an automaton for the runs that break the formula, and `product.py` looks for a fair one.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from ruleproof.engines.explore.graph import Graph
from ruleproof.engines.explore.product import Lasso, ProductSearch, fairness_of, labels_of
from ruleproof.engines.explore.results import Results
from ruleproof.engines.explore.tableau import Tableau, TooLarge
from ruleproof.engines.findings import Finding
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import Run
from ruleproof.runtime.literals import write
from ruleproof.verdicts import Verdict


class Liveness:
    def __init__(self, graph: Graph, results: Results) -> None:
        self._results, self._fairness = results, fairness_of(graph)
        self.graph, self.request, self.edges = graph, graph.request, graph.whole()

    def finding(self, goal: Goal) -> Finding | None:
        """Give None if the goal has no counterexample and is not vacuous."""
        try:
            return self._finding(goal)
        except TooLarge as limit:
            return Finding(
                Verdict.UNSUPPORTED, f"the formula is too large: {limit}; state it as several properties"
            )

    def _finding(self, goal: Goal) -> Finding | None:
        assert goal.formula is not None
        numbers = (at for at, each in enumerate(self.request.observations) if each.goal is goal)
        space, is_caused = self.request.space(goal), goal.cause is None
        rows = [(row, {each: next(numbers) for each in goal.functions}) for row in space]
        # Each part of a conjunction has an automaton of its own, which keeps the product small.
        parts = goal.formula.parts if goal.formula.form == "&" else [goal.formula]
        for tableau in map(Tableau, parts):
            automaton = cache(tableau.automaton)
            for row, observations in rows:
                labels = labels_of(
                    self.graph, (self.graph.observed(observations[each]) for each in tableau.atoms)
                )
                # The cause is the first predicate, so it has a letter's lowest bit.
                is_caused = is_caused or any(letter & 1 for letter in labels.letters)
                lasso = ProductSearch(
                    self.graph, self._fairness, labels, automaton(tuple(labels.letters))
                ).lasso()
                if lasso is not None:
                    return self._refutation(self._run(lasso, row))
        if is_caused or self._results.is_partial:
            return None
        assert goal.cause is not None
        if space.cuts or self._results.why_not_compiled:
            reason = "; ".join([f"{goal.cause.name} was never found true", *space.cuts])
            return Finding(Verdict.UNKNOWN, reason)
        return Finding(Verdict.VACUOUS, f"{goal.cause.name} is true in no reachable state")

    def _refutation(self, run: Run) -> Finding:
        """The run refutes nothing if a call that was not tried could extend it, or make its cycle unfair."""
        request = self.request
        cuts = [
            cut
            for step, operation in zip(request.claim.steps, request.claim.operations, strict=True)
            if not request.uses_offered_moves
            and (run.loop is None or request.claim.fairness(operation.function))
            for cut in request.space(step).cuts
        ]
        if cuts:
            reason = f"a run seems to miss its goal, but only {'; '.join(cuts)} was tried"
            return Finding(Verdict.UNKNOWN, reason)
        return Finding(Verdict.REFUTED, run=run)

    def _run(self, lasso: Lasso, row: tuple[Any, ...]) -> Run:
        graph, edges = self.graph, lasso.prefix + lasso.cycle
        return Run(
            graph.state(lasso.initial),
            tuple(graph.action(self.edges.moves[edge]) for edge in edges),
            (row,),
            len(lasso.prefix) if lasso.cycle else None,
            tuple(write(graph.state(self.edges.targets[edge])) for edge in edges),
        )
