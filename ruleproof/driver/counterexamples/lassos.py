"""Checks in CPython that a run is whole, fair, and never meets its goal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.obligations.arguments import enabled_actions, own_arguments
from ruleproof.symbolic.obligations.state_keys import state_key


def misses_its_goal(
    claim: MachineClaim, goal: Goal, run: Run, states: Sequence[Any], row: tuple[Any, ...]
) -> bool:
    """`states` has the state before each action, and the last. A predicate's exception passes through."""

    def values(predicate: OverState) -> list[bool]:
        return [bool(claim.value(predicate, state, own_arguments(goal, predicate, row))) for state in states]

    assert goal.subject is not None
    causes, effects = values(goal.cause) if goal.cause else [True] * len(states), values(goal.subject)
    waits_from = max((at + 1 for at, is_met in enumerate(effects) if is_met), default=0)
    latest = 0 if goal.form == "eventually" else len(states) - 1 if run.loop is None else run.loop
    return waits_from <= latest and any(causes[waits_from:])


def how_it_misses(goal: Goal, run: Run) -> str:
    assert goal.subject is not None
    ending = "the run ends" if run.loop is None else "a fair run goes on for ever"
    since = f" after {goal.cause.name}" if goal.cause else " again" * (goal.form != "eventually")
    return f"{ending}, and {goal.subject.name} is never true{since}"


def why_not_a_run(claim: MachineClaim, run: Run, states: Sequence[Any]) -> str | None:
    if run.loop is None:
        return "the run can go on" if enabled_actions(claim, states[-1]) else None
    if not 0 <= run.loop < len(run.actions) or state_key(states[run.loop]) != state_key(states[-1]):
        return "the run does not come back to the start of its cycle"
    if not (claim.machine.fair or claim.machine.strongly_fair):
        return None
    taken = set(map(_key, run.actions[run.loop :]))
    enabled = [
        {_key(each): each for each in enabled_actions(claim, state)} for state in states[run.loop : -1]
    ]
    for key, action in (pair for each in enabled for pair in each.items() if pair[0] not in taken):
        fairness = claim.fairness(action.operation)
        if fairness == "strong" or (fairness == "weak" and all(key in each for each in enabled)):
            return f"the cycle is not fair to {claim.operation_of(action).name}"
    return None


def _key(action: Action) -> object:
    return action.operation, state_key(action.arguments)
