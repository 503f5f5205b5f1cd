"""Follows a play of the unchanged machine with a mutant, and checks the machine's goals along it."""

from __future__ import annotations

import contextlib
import math
import time

from ruleproof.driver.counterexamples.replay import replay_run
from ruleproof.engines.sample.walks import check_step
from ruleproof.language.games import Action
from ruleproof.mutation.examples import values_of
from ruleproof.mutation.scenes import Play
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.runtime.literals import brief, write
from ruleproof.symbolic.obligations.arguments import argument_space


def failure_in_play(original: MachineClaim, machine: MachineClaim, play: Play, end: float) -> str | None:
    """A failure that the original does not have on the same steps. No step starts after the time `end`."""
    error, steps = _failure_on(machine, play, end)
    start = play._replace(taken=play.taken[:steps])
    return error if error is not None and _failure_on(original, start, math.inf)[0] is None else None


def _failure_on(machine: MachineClaim, play: Play, end: float) -> tuple[str | None, int]:
    """The play is followed for as long as its steps are enabled, and a failure is replayed."""
    if play.initial >= len(machine.initials):
        return None, 0
    goals = [goal for goal in machine.goals if not goal.meant_to_fail]
    state = initial = machine.initials[play.initial]
    actions: list[Action] = []
    goal = goals[0]
    try:
        machine.check_state(state)
        for goal in (each for each in goals if each.is_about_steps):
            check_step(machine, goal, state)
        for taken in play.taken:
            number = play.machine.operations.index(play.machine.operation_of(taken))
            operation, before = machine.operations[number], state
            goal = next(each for each in goals if each.subject is operation)
            written = dict(zip(operation.parameters, map(write, taken.arguments), strict=True))
            arguments = tuple(values_of(written, operation.parameters).values())
            actions.append(Action(operation.function, arguments))
            if time.process_time() > end or not machine.is_enabled(state, operation, arguments):
                break
            state = machine.step(state, operation, arguments)
            for goal in goals:
                if goal.is_about_steps:
                    check_step(machine, goal, before, state)
                elif goal.form == "always" and goal.subject is not None:
                    rows = argument_space(machine, goal.subject)
                    if not all(machine.value(goal.subject, state, row) for row in rows):
                        raise AssertionError(brief(state))
    except Exception:
        with contextlib.suppress(Exception):
            return replay_run(machine, goal, Run(initial, tuple(actions))).counterexample.error, len(actions)
    return None, len(actions)
