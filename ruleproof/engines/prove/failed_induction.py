"""Shows why an induction failed. It runs once the verdict is settled, on an allowance of its own.

For a machine that is a counterexample to induction: a state that meets the invariants, and a step from it
that breaks a goal. The state need not be reachable, so it refutes nothing.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.transition_system import UnrolledMachine
from ruleproof.logic import Term, negate
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.project.claims.machines import Goal
from ruleproof.runtime.failures import short_path
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.diagnosis import diagnosis, readable, written
from ruleproof.symbolic.obligations.functions import Obligation
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.verdicts import CheckKind, FailedCheck, Step, Values, Verdict

OPEN = (Verdict.BOUNDED, Verdict.UNKNOWN)
"""The verdicts that a failed check is shown with."""

_REMEDY = "If no run gets to this state, add an invariant that rules it out."
_WORDS = {
    "always": (CheckKind.UPKEEP, '{} does not keep the invariant "{}"', "the invariant or the operation"),
    "measure": (
        CheckKind.MEASURE,
        "{} breaks the measure, which must fall and stay natural",
        "the measure or the operation",
    ),
    "step": (CheckKind.CLAIM, "{} fails", "the operation"),
}
"""For each form of goal: the kind of check, how an operation breaks it, and what may be wrong."""


class FailedStep(NamedTuple):
    """A model in which an abstract obligation fails."""

    obligation: Obligation
    formula: Term
    model: Model


def _allowance(budget: Budget) -> Budget:
    return Budget(budget.deadline, options.SHORT, budget.effort)


def _arguments(inputs: Inputs, model: Model) -> dict[str, str]:
    return written({name: readable(partial(inputs.read, name, model)) for name in inputs.values})


def failed_check_of(failed: FailedStep, budget: Budget) -> FailedCheck | None:
    obligation, formula, model = failed
    with contextlib.suppress(OutOfTime, *SETBACKS):
        allowance = _allowance(budget).part(options.TURN if isinstance(model, Candidate) else math.inf)
        model = satisfy(formula, allowance, small=True) or model
    with contextlib.suppress(RecursionError):
        return diagnosis(
            obligation.checks, model, written(obligation.fixed) | _arguments(obligation.inputs, model)
        )
    return None


def with_failed_steps(
    findings: dict[Goal, Finding], machine: UnrolledMachine, budget: Budget
) -> dict[Goal, Finding]:
    """Give each open goal the step that keeps it from being inductive."""
    allowance, findings = _allowance(budget), dict(findings)
    unrefuted = [
        goal for goal in machine.broken if goal not in findings or findings[goal].verdict.strength >= 0
    ]
    invariants = [goal for goal in unrefuted if goal.form == "always"]
    # A step that fails spoils every proof. If it has no result of its own, the other goals have to show it.
    unlisted = [goal for goal in unrefuted if goal not in findings]
    left = [goal for goal, each in findings.items() if each.verdict in OPEN and goal in machine.broken]
    with contextlib.suppress(OutOfTime, *SETBACKS):
        for goal in left:
            found = _failed_step(machine, [goal], invariants, allowance)
            found = found or _failed_step(machine, unlisted, invariants, allowance)
            findings[goal] = replace(findings[goal], failed_check=found)
        if blamed := [goal.claim for goal in left if findings[goal].failed_check and goal.form == "always"]:
            for goal in (each for each in left if not findings[each].failed_check):
                findings[goal] = findings[goal].noting(
                    f"no step breaks it from a state that meets {_listed(blamed)}"
                )
    return findings


def _listed(claims: Sequence[str]) -> str:
    return " and ".join(f'"{each}"' for each in claims)


def _failed_step(
    machine: UnrolledMachine, goals: Sequence[Goal], invariants: Collection[Goal], budget: Budget
) -> FailedCheck | None:
    before, after = machine.frame(0), machine.frame(1)
    # An invariant breaks in the next state. Any other goal is about the step itself.
    breaks = [
        logic.both(machine.path(1), after.broken[goal]) if goal.form == "always" else before.broken[goal]
        for goal in goals
    ]
    sound = [before.valid, negate(before.unsure), *(negate(before.broken[goal]) for goal in invariants)]
    formula = logic.all_of([*sound, logic.any_of(breaks)])
    if (model := satisfy(formula, budget, small=True)) is None:
        return None
    goal = next(goal for goal, is_hit in zip(goals, evaluate(breaks, model), strict=True) if is_hit)
    return _described(machine, goal, machine.seen_from(0, model))


def _described(machine: UnrolledMachine, goal: Goal, model: Model) -> FailedCheck:
    system, [chosen] = machine.system, evaluate([machine.choice], model)
    name, move = machine.claim.operations[chosen].name, machine.moves[chosen]
    models = {"before": model}
    if goal.form != "step":
        models["after"] = {
            **model,
            **dict(zip(system.variables, evaluate(move.successor, model), strict=True)),
        }
    states = written({when: readable(partial(system.concrete, each)) for when, each in models.items()})
    kind, message, suspect = _WORDS[goal.form]
    found = FailedCheck(
        kind, message.format(name, goal.claim), short_path(goal.place.file), goal.place.line, ""
    )
    if goal.form == "step":
        found = diagnosis([*move.enabled.checks, *move.body.checks], model, {}) or found
    further = _arguments(machine.further[goal], model) if goal in machine.further else {}
    return replace(
        found,
        advice=f"{_REMEDY} Otherwise {suspect} is wrong.",
        values=(Values("the invariant's arguments", further),) if further else (),
        state=states.get("before"),
        step=Step(name, _arguments(machine.arguments[chosen], model), states.get("after")),
    )
