"""Queries on Z3 for a formula with rounded arithmetic. Each gives up after an allowance of its own."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

import z3

from ruleproof.budget import Budget, OutOfBudget
from ruleproof.logic import Term, floats
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers import options
from ruleproof.solvers.float_bits import FloatBits
from ruleproof.solvers.float_bounds import FloatBounds
from ruleproof.solvers.queries import Model, Undecided
from ruleproof.solvers.z3_queries import IntegerQuery, SmtQuery

_TOO_HARD = "the rounded arithmetic is too hard for the solver; narrower bounds or --effort may help"


class _LimitedQuery(SmtQuery):
    allowance: int

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        try:
            return super().check(budget.part(self.allowance * budget.effort), assumptions)
        except (OutOfBudget, Undecided):
            budget.check()
            raise Undecided(_TOO_HARD) from None


class QuotientQuery(_LimitedQuery, IntegerQuery):
    """The formula in integers, where it has the long divisions of decimals."""

    allowance = options.SHORT


class FloatBitsQuery(_LimitedQuery):
    """The formula exactly, turned into clauses."""

    rate, allowance = 5, options.MEDIUM

    def __init__(self, formula: Term) -> None:
        context = z3.Context()
        steps = "simplify", "fpa2bv", "propagate-values", "simplify", "ackermannize_bv", "bit-blast", "sat"
        super().__init__(z3.Then(*steps, ctx=context).solver(), FloatBits(formula))


class FloatBoundsQuery(_LimitedQuery):
    """The formula relaxed to real numbers. A model counts only if the floats nearest to it are one too."""

    rate, allowance = 2, 2 * options.TURN

    def __init__(self, formula: Term, *, is_linear: bool) -> None:
        self._formula, self._bounds = formula, FloatBounds(formula, is_linear=is_linear)
        super().__init__(z3.SimpleSolver(ctx=z3.Context()), self._bounds)

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        has_model = super().check(budget, assumptions)
        if has_model and not evaluate([self._formula], self.model())[0]:
            raise Undecided(_TOO_HARD)
        return has_model

    def model(self) -> Model:
        found, model = self._solver.model(), {}
        for variable in self._bounds.variables:
            constant = (z3.Bool if variable.is_bool else z3.Int)(self._bounds.name(variable), self._context)
            value = found.eval(constant, model_completion=True)
            model[variable] = int(z3.is_true(value)) if variable.is_bool else value.as_long()
            if floats.is_variable(variable) and floats.FINITE.has(model[variable]):
                value = found.eval(
                    z3.Real(self._bounds.rounding.value(variable), self._context), model_completion=True
                )
                number: Fraction = (value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction()
                rank = floats.rank_of(floats.nearest(*number.as_integer_ratio()))
                model[variable] = rank if number and variable.domain.has(rank) else model[variable]
        return model
