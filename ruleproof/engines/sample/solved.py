"""What the solver can tell the tester of the preconditions: their ranges, and inputs that meet them."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

from ruleproof import logic
from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.logic.domain import Domain
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers.queries import Undecided
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal

_STEPS = 3 * SECOND
_SETBACKS = (Refusal, OutOfBudget, OutOfTime, Undecided, RecursionError)


def integer_ranges(claim: FunctionClaim, deadline: Deadline) -> dict[str, Domain]:
    with contextlib.suppress(*_SETBACKS):
        return Obligations(claim, Limits(), Budget(deadline, _STEPS)).integer_ranges()
    return {}


class Solutions(NamedTuple):
    inputs: list[dict[str, Any]]
    are_all: bool = False


def solutions(claim: FunctionClaim, most: int, deadline: Deadline) -> Solutions:
    """Different inputs that meet the hypotheses."""
    from ruleproof.solvers.solver import satisfy  # It brings Z3, which most tests do not need.

    found, budget = list[dict[str, Any]](), Budget(deadline, _STEPS)
    with contextlib.suppress(*_SETBACKS):
        inputs, wanted, is_exact = Obligations(claim, Limits(), budget).possible_inputs(Case())
        while len(found) < most:
            if (model := satisfy(wanted, budget, small=not found)) is None:
                return Solutions(found, is_exact)
            found.append(inputs.concrete(model))
            if isinstance(model, Candidate):
                break
            pairs = zip(inputs.variables, evaluate(inputs.variables, model), strict=True)
            wanted = logic.both(wanted, logic.negate(logic.all_of(_is(*pair) for pair in pairs)))
    return Solutions(found)


def _is(variable: logic.Term, value: Any) -> logic.Term:
    if variable.is_bool:
        return variable if value else logic.negate(variable)
    return logic.equal(variable, logic.integer(value))
