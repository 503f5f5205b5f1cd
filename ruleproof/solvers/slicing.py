"""Rules out one part of a formula with many quick queries, where one long query would stall.

The part is a goal under some facts, and the solver sees only the slice of the facts that is about the goal's
variables. A goal that a quick query does not settle is restated as differences, and split on the variable
that steers most of its choices, such as whose turn it is. Each case starts again. A goal that cannot be split
is swept of what it computes twice, and gets a longer query.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ruleproof import logic
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.differences import as_differences
from ruleproof.logic.rewrite import substitute
from ruleproof.solvers import options
from ruleproof.solvers.options import QUICK, TURN
from ruleproof.solvers.portfolio import Portfolio
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.sweeping import swept
from ruleproof.solvers.theories import Theory


class Slicer:
    def __init__(self, circuit: Circuit, *, is_wide: bool = False) -> None:
        """A slice has the facts about the goal's variables alone or, if `is_wide`, about any of them."""
        self._circuit, self._is_wide, self._budget = circuit, is_wide, Budget()
        self._supports: dict[Term, int] = {}
        self._variables: list[Term] = []
        self._stalls: Counter[int] = Counter()
        """At each depth, the goals that were split less those that were not. From two on, all are split."""
        self._too_hard: set[tuple[Term, Theory, int]] = set()
        """The turns that gave no answer, by the formula's original. Its like would fare no better."""
        self._preferred: Theory | None = None
        """The last theory that answered where the first had not. One part is much like the next."""

    def support(self, root: Term) -> int:
        """Return the term's variables as a set of bits."""
        for term in postorder([root], self._supports):
            bits = 0
            if term.op is Op.VARIABLE:
                bits = 1 << len(self._variables)
                self._variables.append(term)
            for arg in term.args:
                bits |= self._supports[arg]
            self._supports[term] = bits
        return self._supports[root]

    def slice(self, goal: Term, facts: Sequence[Term]) -> list[Term]:
        own = self.support(goal)
        return [
            fact
            for fact in facts
            if not self.support(fact) & ~own or (self._is_wide and self.support(fact) & own)
        ]

    def rules_out(self, goal: Term, facts: Sequence[Term], budget: Budget) -> bool:
        """Return True if it is shown that the goal is false wherever the facts hold."""
        self._budget, self._stalls = budget, Counter()
        simpler = as_differences(goal, facts)
        try:
            return self._is_impossible(
                simpler if self.support(simpler) != self.support(goal) else goal, facts
            )
        except OutOfBudget:
            return False

    def finds_model(self, formula: Term, budget: Budget) -> bool:
        """Return True if a quick query finds a model. False proves nothing."""
        self._budget = budget
        return bool(self._has_model(formula, (), 2 * QUICK, theories=1))

    def _is_impossible(self, goal: Term, facts: Sequence[Term], depth: int = 0) -> bool:
        self._budget.check()
        if self._stalls[depth] < 2 and (found := self._has_model(goal, facts, QUICK, theories=1)) is not None:
            self._stalls[depth] -= 1
            return not found
        self._stalls[depth] += 1
        goal = as_differences(goal, facts)
        if depth < options.MOST_BRANCHING and (variable := self._steering(goal)) is not None:
            for value in variable.domain.members():
                constant = logic.boolean(value) if variable.is_bool else logic.integer(value)
                case, *known = substitute([goal, *facts], {variable: constant})
                if not self._is_impossible(as_differences(case, known), known, depth + 1):
                    return False
            return True
        if (found := self._has_model(goal, facts, QUICK)) is None:
            goal = swept(
                goal, self.slice(goal, facts), lambda each: self._has_model(each, facts, TURN) is False
            )
            found = self._has_model(goal, facts, TURN)
        return found is False

    def _steering(self, goal: Term) -> Term | None:
        """Return the variable with few values on which a good share of the goal's choices turn, if any."""
        choices = [term for term in postorder([goal]) if term.op in (Op.ITE, Op.SELECT)]
        steered: Counter[Term] = Counter()
        for choice in choices:
            if (bits := self.support(choice.args[0])).bit_count() <= options.MOST_STEERING:
                steered.update(each for at, each in enumerate(self._variables) if bits >> at & 1)
        usable = [each for each in steered if each.domain.size <= options.MOST_BRANCHES]
        best = max(usable, key=steered.__getitem__, default=None)
        needed = max(options.FEWEST_STEERED, len(choices) // 8)
        return best if best is not None and steered[best] >= needed else None

    def _has_model(
        self, goal: Term, facts: Sequence[Term], steps: int, theories: int | None = None
    ) -> bool | None:
        """Give so many theories, or all, one turn each. Return None if none of them can tell."""
        portfolio = Portfolio(logic.all_of([goal, *self.slice(goal, facts)]), self._circuit, is_slice=True)
        ranked = sorted(portfolio.theories, key=lambda each: each is not self._preferred)
        for theory in ranked[:theories]:
            if (turn := (portfolio.original, theory, steps)) in self._too_hard and not portfolio.is_ruled_out:
                continue
            if (found := portfolio.take_turn(theory, steps, self._budget)) is not None:
                self._preferred = self._preferred if theory is ranked[0] else theory
                return found
            if self._budget.left:
                self._too_hard.add(turn)
        return None
