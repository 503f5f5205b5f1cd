"""A contract covers every valid state. This finds out whether its failure also happens in a run."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof.budget import Budget
from ruleproof.declarations.types.classes import is_record
from ruleproof.driver.counterexamples.replay import (
    Failure,
    NotReproduced,
    replay_call,
    replay_run,
    state_after,
)
from ruleproof.driver.deciding.annotating import Annotations, extent_of, invariant_goal
from ruleproof.driver.deciding.search_then_induct import search_then_induct
from ruleproof.engines.explore.request import Request
from ruleproof.engines.explore.search import explore
from ruleproof.engines.sample.separating import excluding_invariant
from ruleproof.engines.sample.walks import random_runs
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.subjects import OverState
from ruleproof.runtime.literals import speaks_vdm, write
from ruleproof.solvers.options import MEDIUM
from ruleproof.verdicts import Verdict

_MOST_STATES = 2_000_000
_MOST_GUESSES = 3
_RUNS = 30
_FEW_RUNS = 2
"""These are enough for guesses that the search then checks."""


def with_reachability(
    claim: FunctionClaim,
    arguments: Mapping[str, Any],
    failure: Failure,
    machines: Sequence[MachineClaim],
    budget: Budget,
) -> tuple[Failure, str | None]:
    """Return the failure, or a reachable one with its trace, and a sentence that says which."""
    notes = []
    for machine in machines:
        goal = _goal(claim, arguments, machine)
        if goal is None or list(machine.invalid_initials()):
            continue
        state = arguments.get(name := machine.state_parameter(claim) or "")
        reached = _some_states(machine, _FEW_RUNS, budget) if name else []
        fails = partial(_fails_alike, claim, arguments, name, failure)
        advice = Annotations(machine, claim.function, name, state, reached, fails)
        request = Request(machine, [goal, *advice.goals], budget.part(MEDIUM), _MOST_STATES)
        outcome = search_then_induct(request, budget, partial(_for_induction, advice))
        finding = outcome.findings[goal]
        if finding.run is not None:
            try:
                return _reached(
                    claim, arguments, machine, goal, finding.run
                ), f"also reached from the initial state of {machine.name}"
            except NotReproduced:
                pass
        if state is not None and write(state) in map(write, machine.initials):
            return failure, f"the state is an initial state of {machine.name}"
        if finding.verdict is Verdict.PROVED and not machine.lacks_starts:
            notes.append(f"the state is valid, but not reachable from the initial state of {machine.name}")
        else:
            extent = f" in {outcome.exploration.states:,} states" if outcome.exploration else ""
            notes.append(
                f"the state is valid, and was not reached from the initial state of {machine.name}{extent}"
            )
        notes += filter(None, [advice.text(outcome.findings) or _on_an_invariant(state, machine, budget)])
    return failure, "; ".join(notes) or None


def _some_states(machine: MachineClaim, runs: int, budget: Budget) -> list[Any]:
    if speaks_vdm() or not budget.deadline.left:
        return []
    return [
        *machine.initials,
        *(each for run in random_runs(machine, runs, budget.deadline) for each in run),
    ]


def _for_induction(advice: Annotations, undecided: list[Goal]) -> list[Goal]:
    """Only a step has source for the prover to read, since the other goal compares with a concrete state.

    Once an annotation explains the failure, a run that fails too is left to the machine's own claims.
    """
    if advice.is_plausible(undecided):
        return []
    return [goal for goal in undecided if goal.form == "step" or goal in advice.goals]


def _fails_alike(
    claim: FunctionClaim, arguments: Mapping[str, Any], name: str, failure: Failure, state: Any
) -> bool:
    try:
        other = replay_call(claim, {**arguments, name: state}, (), failure.counterexample.picks)
    except NotReproduced:
        return False
    examples = failure.counterexample, other.counterexample
    return len({(each.cause, each.error.rpartition(" (")[2]) for each in examples}) == 1


def _on_an_invariant(state: Any, machine: MachineClaim, budget: Budget) -> str | None:
    """A state that breaks one guess is among those that the next has to fit."""
    if not (is_record(cls := type(state)) and (reached := _some_states(machine, _RUNS, budget))):
        return None
    for _ in range(_MOST_GUESSES):
        if (
            guess := excluding_invariant(state, [each for each in reached if type(each) is cls], "self")
        ) is None:
            break
        goal = invariant_goal(machine, "self", f"not isinstance(self, {cls.__name__}) or ({guess})")
        finding = explore(Request(machine, [goal], budget.part(MEDIUM), _MOST_STATES)).findings[goal]
        if finding.verdict is not Verdict.REFUTED:
            is_searched = finding.verdict in (Verdict.PROVED, Verdict.BOUNDED)
            where = extent_of([finding.verdict], machine) if is_searched else "some random runs"
            return (
                f"`@invariant(lambda self: {guess})` on {cls.__name__} would exclude it, and holds in {where}"
            )
        with contextlib.suppress(NotReproduced):
            reached += [state_after(machine, finding.run)] if finding.run else []
    return f"no annotation was found; exclude it by a precondition, or an @invariant on {cls.__name__}"


def _goal(claim: FunctionClaim, arguments: Mapping[str, Any], machine: MachineClaim) -> Goal | None:
    for goal in machine.goals:
        if goal.form == "step" and goal.subject is not None and goal.subject.function is claim.function:
            return goal
    name = machine.state_parameter(claim)
    if name is None or machine.state_type.holds_mutable:
        return None
    return Goal(
        "always", "this state is avoided", claim.place, OverState(partial(operator.ne, arguments[name]))
    )


def _reached(
    claim: FunctionClaim, arguments: Mapping[str, Any], machine: MachineClaim, goal: Goal, run: Run
) -> Failure:
    path = replay_run(machine, goal, run).counterexample
    if goal.form == "step" and goal.subject is not None:
        state = state_after(machine, replace(run, actions=run.actions[:-1]))
        arguments = goal.subject.named(state, run.actions[-1].arguments)
    failure = replay_call(claim, arguments, [machine], path.picks)
    return replace(
        failure,
        counterexample=replace(
            failure.counterexample,
            initial=path.initial,
            state_type=path.state_type,
            trace=path.trace,
            moves=path.moves,
            pictures=path.pictures,
        ),
    )
