"""Gives the theories turns on one formula, since nobody can tell beforehand which will be quick.

The turns grow geometrically, so the portfolio costs at most a constant factor more than its best member.
"""

from __future__ import annotations

from ruleproof import evidence
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.logic import TRUE, Term, postorder
from ruleproof.logic.rewrite import EXPANDABLE, expanded
from ruleproof.solvers import options
from ruleproof.solvers.isomorphism import original
from ruleproof.solvers.propositions import Circuit, TooLarge
from ruleproof.solvers.queries import Part, Query, Undecided
from ruleproof.solvers.scheduler import REST
from ruleproof.solvers.theories import PROPOSITIONS, Theory, theories_for

_without_a_model: dict[Term, Theory] = {}
"""The originals of the formulas that have been ruled out, each with the theory that did so."""


class Portfolio:
    def __init__(self, formula: Term, circuit: Circuit, *, is_slice: bool = False) -> None:
        terms = postorder([formula])
        if any(term.op in EXPANDABLE for term in terms):
            [formula] = expanded([formula])
            terms = postorder([formula])
        self.formula, self.size, self._circuit = formula, len(terms), circuit
        self.original = original(formula, terms)
        """The first formula that was this one but for the names of its variables."""
        self.theories = theories_for(terms, is_slice=is_slice)
        """The theories that have not given up, the most promising first."""
        self.winner: Query | None = None
        """The query that answered. A constant formula needs none."""
        self._paused: dict[Theory, Query] = {}
        self._reason = "the formula is too large"

    @property
    def is_ruled_out(self) -> bool:
        return self.original in _without_a_model

    def take_turn(self, theory: Theory, steps: float, budget: Budget) -> bool | None:
        """Return whether there is a model, or None if the theory cannot tell in so many steps."""
        if self.formula.is_constant:
            return self.formula is TRUE
        if self.is_ruled_out:
            evidence.note("part", Part([self.formula], _without_a_model[self.original].encode))
            return False
        budget.check()
        try:
            query = self._paused.get(theory) or theory.load(self.formula, self.size, self._circuit)
            if theory.resumes:
                self._paused[theory] = query
            has_model, self.winner = query.check(budget.part(steps)), query
            if not has_model:
                _without_a_model[self.original] = theory
                evidence.note("part", Part([self.formula], theory.encode))
            return has_model
        except OutOfBudget:
            return None
        except (TooLarge, Undecided) as refusal:
            self.theories = [each for each in self.theories if each is not theory]
            self._reason = str(refusal) or self._reason
            return None

    def solve(self, budget: Budget) -> bool:
        """Return whether there is a model. Raises `OutOfBudget`, `OutOfTime` and `Undecided`."""
        turn = options.TURN + options.TURN_PER_TERM * self.size
        if self.theories[:1] == [PROPOSITIONS] and self.size >= options.LARGE_FORMULA:
            turn *= options.HEAD_START
        while self.theories:
            for theory in list(self.theories):
                share = turn if theory is self.theories[0] else turn // options.GROWTH
                has_model = self.take_turn(theory, share if len(self.theories) > 1 else REST, budget)
                if has_model is not None:
                    return has_model
            turn *= options.GROWTH
        raise Undecided(self._reason)
