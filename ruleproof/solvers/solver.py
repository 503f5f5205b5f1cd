"""The solver as the engines see it: is there an assignment that makes this term true?"""

from __future__ import annotations

from functools import partial

from ruleproof import evidence
from ruleproof.budget import Budget
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.solvers import options
from ruleproof.solvers.options import LONG, MEDIUM, QUICK, SHORT
from ruleproof.solvers.portfolio import Portfolio
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.quantified_cases import cases, open_case
from ruleproof.solvers.queries import Model, Undecided, Unsatisfiable
from ruleproof.solvers.scheduler import REST, Problem, Strategy, schedule
from ruleproof.solvers.shrinking import shrunk
from ruleproof.solvers.split_obligations import remainder
from ruleproof.solvers.theories import (
    FEW_TRIALS,
    POLYNOMIALS,
    PROPOSITIONS,
    QUANTIFIERS,
    SIMPLIFIED_INTEGERS,
    SMALL_MODELS,
    Theory,
)
from ruleproof.solvers.trials import simplified


def satisfy(
    formula: Term,
    budget: Budget,
    *,
    small: bool = False,
    circuit: Circuit | None = None,
    shrinking: float = options.SHRINKING,
) -> Model | None:
    """Return a model, or None if there is none. Raises `OutOfBudget`, `OutOfTime` and `Undecided`.

    For a formula with function symbols the model is only a `Candidate`.
    With `small`, the model is shrunk, for which `shrinking` is the allowance. Formulas that have terms in
    common do well to share a `circuit`.
    """
    spent, search = budget.spent, _Search(formula, budget, circuit or Circuit(), small)
    with evidence.gathering() as notes:
        schedule(_STAGES, search)
    if not search.has_model:
        if not formula.is_constant:
            parts = [each.item for each in notes]
            evidence.note("query", Unsatisfiable(formula, parts, budget.spent - spent))
        return None
    query = search.portfolio.winner
    model = {} if query is None else query.model()
    if query is not None and model and small:
        plain = search.portfolio.formula
        model = (
            simplified(plain, model, budget) if search.is_rounded else shrunk(query, model, budget, shrinking)
        )
    if not isinstance(model, Candidate) and not evaluate([formula], model)[0]:
        raise Undecided("Z3's model does not satisfy the formula")
    return model


class _Search(Problem[bool]):
    """The search for a model. Its portfolio holds the part of the formula that is not yet ruled out."""

    def __init__(self, formula: Term, budget: Budget, circuit: Circuit, is_shrunk: bool) -> None:
        super().__init__(budget)
        self.is_shrunk = is_shrunk
        self._circuit, self.portfolio = circuit, Portfolio(formula, circuit)
        self._is_quantified = self.portfolio.theories[0] is QUANTIFIERS
        self.is_rounded = self.portfolio.theories[0] is FEW_TRIALS
        is_whole = self.portfolio.theories[0] in (PROPOSITIONS, QUANTIFIERS, FEW_TRIALS)
        self.is_divisible = self.portfolio.size >= options.SMALL_FORMULA and not is_whole
        self.is_divisible &= not self.portfolio.is_ruled_out
        self.has_model: bool | None = None

    def record(self, strategy: str, answer: bool) -> None:
        self.has_model, self.is_settled = answer, True

    def solve(self, budget: Budget) -> bool:
        try:
            return self.portfolio.solve(budget)
        except Undecided:
            if not self._is_quantified or len(cases(self.portfolio.formula)) < 2:
                raise
        found = open_case(self.portfolio.formula, budget, self._circuit)
        self.portfolio = found or self.portfolio
        return found is not None

    def glance(self, budget: Budget, *, theory: Theory) -> bool | None:
        """Give one theory a turn ahead of the others. A model that is to be shrunk is left to those."""
        has_model = self.portfolio.take_turn(theory, REST, budget)
        return None if has_model and self.is_shrunk else has_model

    def split(self, budget: Budget, *, waste: float) -> None:
        left = remainder(self.portfolio.formula, waste, budget, self._circuit)
        if left is not self.portfolio.formula:
            self.portfolio = Portfolio(left, self._circuit)


def _is_divisible(search: _Search) -> bool:
    return search.is_divisible


def _is_polynomial(search: _Search) -> bool:
    """On products of unbounded numbers the usual theory can stall without counting its work."""
    return SMALL_MODELS in search.portfolio.theories


_STAGES: tuple[Strategy[_Search, bool], ...] = (
    Strategy("polynomials", _is_polynomial, 3 * QUICK, partial(_Search.glance, theory=POLYNOMIALS)),
    Strategy("polynomials", _is_polynomial, 2 * QUICK, partial(_Search.glance, theory=SIMPLIFIED_INTEGERS)),
    Strategy("parts ruled out before", _is_divisible, REST, partial(_Search.split, waste=0)),
    Strategy("portfolio", _is_divisible, 4 * QUICK, _Search.solve),
    Strategy("parts", _is_divisible, REST, partial(_Search.split, waste=MEDIUM)),
    Strategy("portfolio", _is_divisible, SHORT, _Search.solve),
    Strategy("parts", _is_divisible, REST, partial(_Search.split, waste=LONG)),
    Strategy("portfolio", lambda search: True, REST, _Search.solve),
)
