"""Shows why an induction failed. It runs once the verdict is settled, on an allowance of its own.

For a machine that is a counterexample to induction: a state that meets the invariants, and a step from it
that breaks a goal. The state need not be reachable, so it refutes nothing.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.transition_system import MachineTerms, UnrolledMachine
from ruleproof.logic import Term, negate
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.project.claims.goals import Goal
from ruleproof.runtime.failures import short_path
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.small_candidates import small_model
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.diagnosis import diagnosis, readable, value_in, way_to_failure, written
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import Value
from ruleproof.symbolic.values.unbounded.trees import Tree
from ruleproof.verdicts import CheckKind, FailedCheck, Step, Values, Verdict

OPEN = (Verdict.BOUNDED, Verdict.UNKNOWN)
"""The verdicts that a failed check is shown with."""

_MISHAPS = (Exception, OutOfTime, *SETBACKS)
"""None of these may cost the verdict. A spec's `__hash__` or `__repr__` may raise anything on such values."""

_UNSHOWN = "No small state was found that shows why. An invariant or a lemma may be missing."
_REMEDY = "If no run gets to this state, strengthen the invariants to rule it out."
_IF_REACHED = (
    "A run does get to this state. If the abstract machine has no such step, bound its arguments to have "
    "that refuted. If it has, give the concrete operation the arguments of that step."
)


class _Words(NamedTuple):
    """What is said when an operation breaks a goal of one form."""

    kind: CheckKind
    failure: str
    doubt: str
    suspect: str


_WORDS = {
    "always": _Words(
        CheckKind.UPKEEP,
        '{} does not keep the invariant "{}"',
        '{} is not shown to keep the invariant "{}"',
        "the invariant or the operation",
    ),
    "measure": _Words(
        CheckKind.MEASURE,
        "{} breaks the measure, which must fall and stay natural",
        "{} is not shown to make the measure fall and stay natural",
        "the measure or the operation",
    ),
    "each_step": _Words(
        CheckKind.UPKEEP,
        "{} breaks {}",
        "{} is not shown to meet {}",
        "the property or the operation",
    ),
    "refines": _Words(
        CheckKind.UPKEEP,
        "no step of the abstract machine was found for {}",
        "no step of the abstract machine was found for {}",
        "the retrieve function or the operation",
    ),
    "step": _Words(CheckKind.CLAIM, "{} fails", "{} is not shown to succeed", "the operation"),
}


class FailedStep(NamedTuple):
    """A model in which an abstract obligation fails."""

    obligation: Obligation
    formula: Term
    model: Model


def _allowance(budget: Budget) -> Budget:
    return Budget(budget.deadline, options.SHORT, budget.effort)


def _arguments(inputs: Inputs, model: Model) -> dict[str, str]:
    return written({name: value_in(inputs.store, each, model) for name, each in inputs.values.items()})


def failed_check_of(failures: Sequence[FailedStep], budget: Budget) -> FailedCheck | None:
    """Explain the last of a claim's failures. One with a real model goes before those with a candidate."""
    obligation, formula, model = min(failures[::-1], key=lambda each: isinstance(each.model, Candidate))

    def explained(model: Model, values: Model) -> FailedCheck | None:
        way = way_to_failure(obligation.checks, model)
        return way and diagnosis(
            way, values, written(obligation.fixed) | _arguments(obligation.inputs, values)
        )

    with contextlib.suppress(*_MISHAPS):
        if (way := way_to_failure(obligation.checks, model)) is not None and not way.has_values(model):
            return diagnosis(way, model, {})
        allowance = _allowance(budget)
        if isinstance(model, Candidate):
            formula = _with_shallow_trees(formula, obligation.inputs, allowance)
        small = small_model(formula, model, explained, allowance)
        return explained(small, small) or explained(model, model)
    return None


def _with_shallow_trees(formula: Term, inputs: Inputs, budget: Budget) -> Term:
    with contextlib.suppress(*SETBACKS):
        for depth in range(1, options.DEEPEST_SHRUNK + 1):
            narrower = logic.all_of([formula, *(_is_shallow(each, depth) for each in inputs.values.values())])
            if narrower is formula or satisfy(narrower, budget.part(options.TURN)) is not None:
                return narrower
    return formula


def _is_shallow(value: Value, depth: int) -> Term:
    """Each number in a tree also gets a variable, by which the solver can make it small."""
    if isinstance(value, Union):
        return logic.select(value.tag, [_is_shallow(each, depth) for each in value.options])
    if not isinstance(value, Tree) or not depth:
        return logic.boolean(not isinstance(value, Tree))
    numbers = (each for each in value.fields.values() if isinstance(each, Term) and not each.is_bool)
    named = (logic.equal(logic.variable("field", each.domain), each) for each in numbers)
    return logic.all_of([*named, *(_is_shallow(each, depth - 1) for each in value.fields.values())])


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
    left = [goal for goal in left if findings[goal].failed_check is None]
    with contextlib.suppress(*_MISHAPS):
        for goal in left:
            found = _failed_step(machine, [goal], invariants, allowance)
            found = found or _failed_step(machine, unlisted, invariants, allowance)
            findings[goal] = replace(findings[goal], failed_check=found)
        blamed = [goal.claim for goal in left if findings[goal].failed_check and goal.form == "always"]
        if blamed and not machine.cuts:
            for goal in (each for each in left if not findings[each].failed_check):
                findings[goal] = findings[goal].noting(
                    f"no step breaks it from a state that meets {listed(blamed)}"
                )
    return findings


def listed(claims: Sequence[str]) -> str:
    return " and ".join(f'"{each}"' for each in claims)


def _failed_step(
    machine: UnrolledMachine, goals: Sequence[Goal], invariants: Collection[Goal], budget: Budget
) -> FailedCheck | None:
    before, after = machine.frame(0), machine.frame(1)
    # An invariant breaks in the next state. Any other goal is about the step itself.
    breaks = [
        logic.both(machine.path(1), after.broken[goal]) if goal.form == "always" else before.is_in_doubt(goal)
        for goal in goals
    ]
    sound = [before.valid, negate(before.unsure), *(negate(before.broken[goal]) for goal in invariants)]
    if any(goal in before.unshown for goal in goals):
        sound += (before.premises[goal] for goal in invariants)
    formula = logic.all_of([*sound, logic.any_of(breaks)])
    if (model := satisfy(formula, budget, small=True)) is None:
        return None
    goal = next(goal for goal, is_hit in zip(goals, evaluate(breaks, model), strict=True) if is_hit)
    return shown_step(machine, goal, machine.seen_from(0, model))


def _check_of(machine: MachineTerms, goal: Goal, model: Model, message: str) -> FailedCheck:
    """The check that the model's step fails. `message` has places for the operation and the goal."""
    [chosen] = evaluate([machine.choice], model)
    move, text = machine.moves[chosen], message.format(machine.claim.operations[chosen].name, goal.claim)
    if goal.form == "step" and (way := way_to_failure([*move.enabled.checks, *move.body.checks], model)):
        return diagnosis(way, model, {})
    return FailedCheck(_WORDS[goal.form].kind, text, short_path(goal.place.file), goal.place.line, _UNSHOWN)


def unshown_step(machine: MachineTerms, goal: Goal, candidate: Model) -> FailedCheck:
    """The states of a candidate may break nothing, so only the operation and the check are named."""
    return _check_of(machine, goal, candidate, _WORDS[goal.form].doubt)


def shown_step(machine: MachineTerms, goal: Goal, model: Model, *, is_reached: bool = False) -> FailedCheck:
    """`is_reached` says that the model's state is the last of a run."""
    [chosen], system, words = evaluate([machine.choice], model), machine.system, _WORDS[goal.form]
    states = {"before": model}
    if goal.form != "step":
        states["after"] = machine.after(model)
    shown = written({when: readable(system.concrete, each) for when, each in states.items()})
    further = _arguments(machine.further[goal], model) if goal in machine.further else {}
    arguments = _arguments(machine.arguments[chosen], model)
    label = "the invariant's arguments" if goal.form == "always" else "the property's arguments"
    values = [Values(label, further)] if further else []
    if (refinement := machine.refinements.get(goal)) is not None and evaluate([refinement.is_defined], model)[
        0
    ]:
        sides = {"before": refinement.before, "after": refinement.after}
        retrieved = written({when: readable(each.concrete, model) for when, each in sides.items()})
        values += [
            Values(f"abstract {when}", {goal.functions[0].name: each}) for when, each in retrieved.items()
        ]
    advice = f"{_REMEDY} Otherwise {words.suspect} is wrong."
    return replace(
        _check_of(machine, goal, model, words.failure),
        advice=_IF_REACHED if is_reached else advice,
        values=tuple(values),
        state=shown.get("before"),
        step=Step(machine.claim.operations[chosen].name, arguments, shown.get("after")),
    )
