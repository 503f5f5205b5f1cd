"""What a claim's code assumes, found by evaluating it and without deciding the claim."""

from __future__ import annotations

from collections.abc import Callable

from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.premises import of_function, of_machine
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.refinement import Refinement
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal

_STEPS = SECOND // 4
_UNFINISHED = "whatever the rest of its code assumes, which `verify` lists"


def assumed_by_function(claim: FunctionClaim, deadline: Deadline) -> list[str]:
    def evaluate(found: set[str]) -> None:
        found.update(of_function(claim))
        obligations = Obligations(claim, Limits(), Budget(deadline, _STEPS))
        try:
            obligations.obligation(Case(), is_inductive=True)
        finally:
            found |= obligations.ev.assumptions.unproved

    return [] if claim.why_untyped else _collected(evaluate)


def assumed_by_goal(claim: MachineClaim, goal: Goal, deadline: Deadline) -> list[str]:
    def evaluate(found: set[str]) -> None:
        found.update(of_machine(claim, goal))
        system = Transitions(claim, Limits(), Budget(deadline, _STEPS), is_native=False)
        try:
            for operation in claim.operations:
                system.move(operation, list(system.arguments(operation, "").values.values()))
            if goal.form == "refines":
                Refinement(system, goal).of_call({})
            for each in goal.functions if goal.form not in ("step", "refines") else ():
                system.predicate(each, list(system.arguments(each, "").values.values()))
        finally:
            found |= system.assumes([goal])

    return [] if goal.form == "initial" else _collected(evaluate)


def _collected(evaluate: Callable[[set[str]], None]) -> list[str]:
    found: set[str] = set()
    try:
        evaluate(found)
    except (Refusal, OutOfBudget, OutOfTime, RecursionError):
        found.add(_UNFINISHED)
    return sorted(found)
