"""The inputs that a solver's candidate suggests. A candidate may be no model, so CPython has to try them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ruleproof.budget import Budget
from ruleproof.logic import Term
from ruleproof.logic.evaluate import Candidate
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.small_candidates import small_model
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.values import Refusal


def inputs_in(obligation: Obligation, model: Model) -> list[dict[str, Any]]:
    """One input, or none if it cannot be read."""
    with contextlib.suppress(Exception, Refusal):  # A spec's `__hash__` may raise anything on such values.
        return [{**obligation.inputs.concrete(model), **obligation.fixed}]
    return []


def suggested(
    obligation: Obligation, formula: Term, model: Model, budget: Budget
) -> Iterator[dict[str, Any]]:
    """Its own inputs, and then small ones, at each of whose items the solver has applied its axioms."""
    yield from inputs_in(obligation, model)
    if isinstance(model, Candidate):
        allowance = Budget(budget.deadline, options.TURN, budget.effort)
        small = small_model(formula, model, lambda _, watched: inputs_in(obligation, watched), allowance)
        yield from inputs_in(obligation, small)
