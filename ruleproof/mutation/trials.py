"""The cheap way to notice a mutant: run its claims in CPython, on inputs on which they hold without it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from ruleproof.budget import OutOfTime
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call, replay_run
from ruleproof.driver.tasks import Name
from ruleproof.engines.sample.walks import check_step
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action
from ruleproof.mutation.examples import CALL_SECONDS, Arguments, Walk, calls_of, succeeds, values_of, walks_of
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.planting import Configuration, mutated, original_text
from ruleproof.mutation.timeouts import endless_loop, within
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.loading.loader import Spec
from ruleproof.runtime.failures import short_place
from ruleproof.runtime.literals import brief
from ruleproof.symbolic.obligations.arguments import argument_space

_IMPORT_SECONDS, _WALK_SECONDS = 10.0, 10.0
_MOST_HANGS = 2


class Probe(NamedTuple):
    job: int
    config: Configuration
    claim: Name
    hints: tuple[Arguments, ...]
    """The inputs on which the claim has noticed other mutants."""


@dataclass(frozen=True)
class Trial:
    killer: int | None = None
    arguments: Arguments | None = None
    error: str | None = None
    """Without a killer, this is the error of the import."""
    hang: str | None = None


_Attempt = tuple[Callable[[], str | None], Arguments | None]
"""A function that gives the failure, if there is one, and its arguments. A random run has none."""


def tried(mutant: Mutant, probes: Sequence[Probe], seed: int) -> Trial:
    hangs: list[str] = []
    for probe in probes:
        copy = mutated(probe.config.root, dict(probe.config.overrides), mutant)
        original = claims_of(probe.config.original().module(probe.claim.module))[probe.claim.name]
        mutant.applied_to(original_text(mutant))  # This raises if the file was edited meanwhile.
        try:
            claim = claims_of(within(_IMPORT_SECONDS, partial(copy.module, probe.claim.module)))
        except RuleproofError as error:
            return Trial(error=str(error))
        except OutOfTime:
            return _hanging_import(copy, probe.claim.module)
        match original, claim.get(probe.claim.name):
            case FunctionClaim(), FunctionClaim() as changed:
                attempts = _calls(original, changed, probe, seed)
            case MachineClaim(), MachineClaim() as machine:
                attempts = _walks(original, machine, seed)
            case _:
                continue
        for run, arguments in attempts:
            seconds = _WALK_SECONDS if arguments is None else 2 * CALL_SECONDS
            try:
                failure = within(seconds, run)
            except OutOfTime:
                if (loop := endless_loop(run, seconds / 4)) is None:
                    hangs.append(f"{probe.claim.name} has not ended on {_shown(arguments)}")
                    if len(hangs) >= _MOST_HANGS:
                        return Trial(hang=hangs[0])
                    continue
                failure = f"the loop at {short_place(loop)} never ends: its state repeats"
            if failure is not None:
                return Trial(probe.job, arguments, failure)
    return Trial(hang=next(iter(hangs), None))


def _hanging_import(copy: Spec, module: str) -> Trial:
    if (loop := endless_loop(partial(copy.module, module), CALL_SECONDS)) is not None:
        return Trial(error=f"{short_place(loop)}: the import never ends")
    raise RuleproofError(f"the import has not ended after {_IMPORT_SECONDS:g} s")


def _shown(arguments: Arguments | None) -> str:
    if arguments is None:
        return "a random run"
    return ", ".join(f"{name}={text[:60]}" for name, text in arguments.items()) or "its only call"


def _calls(original: FunctionClaim, claim: FunctionClaim, probe: Probe, seed: int) -> Iterator[_Attempt]:
    def failure(arguments: Arguments) -> str | None:
        try:
            values = values_of(arguments, claim.parameters)
            error = replay_call(claim, values, ()).counterexample.error
        except (NotReproduced, RuleproofError):
            return None
        # Running out of memory is no kill, and neither is a failure that the original has too.
        return error if succeeds(original, arguments) else None

    for arguments in (each for each in probe.hints if _passes(original, tuple(each.items()))):
        yield partial(failure, arguments), arguments
    for arguments in () if original.is_variadic else calls_of(probe.config, original, seed):
        yield partial(failure, arguments), arguments


@cache
def _passes(original: FunctionClaim, hint: tuple[tuple[str, str], ...]) -> bool:
    return succeeds(original, dict(hint))


def _walks(original: MachineClaim, machine: MachineClaim, seed: int) -> Iterator[_Attempt]:
    def failure(walk: Walk) -> str | None:
        error = _failure_on(machine, walk)
        return error if error is not None and _failure_on(original, walk) is None else None

    return ((partial(failure, walk), None) for walk in walks_of(original, seed))


def _failure_on(machine: MachineClaim, walk: Walk) -> str | None:
    """The walk is followed for as long as its steps are enabled, and a failure is replayed."""
    if walk.initial >= len(machine.initials):
        return None
    goals = [goal for goal in machine.goals if not goal.meant_to_fail]
    state = initial = machine.initials[walk.initial]
    actions: list[Action] = []
    goal = goals[0]
    try:
        machine.check_state(state)
        for goal in (each for each in goals if each.is_about_steps):
            check_step(machine, goal, state)
        for number, written in walk.steps:
            operation, before = machine.operations[number], state
            goal = next(each for each in goals if each.subject is operation)
            arguments = tuple(values_of(written, operation.parameters).values())
            actions.append(Action(operation.function, arguments))
            if not machine.is_enabled(state, operation, arguments):
                return None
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
            return replay_run(machine, goal, Run(initial, tuple(actions))).counterexample.error
    return None
