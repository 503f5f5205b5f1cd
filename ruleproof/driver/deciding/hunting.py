"""Lends the prover a hunt on large inputs, which belongs to another engine and runs the spec in CPython."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof.budget import Budget
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.driver.tasks import Task
from ruleproof.driver.workers.isolation import isolated
from ruleproof.driver.workers.process import TimedOut
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.growing import can_be_large, can_be_long
from ruleproof.engines.sample.large_inputs import hunt
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.digests import Dependencies, NotDigestible
from ruleproof.project.looseness import roots_of
from ruleproof.runtime.arguments import read_arguments, write_arguments
from ruleproof.runtime.enumeration import is_finite
from ruleproof.verdicts import Verdict

_MOST_SECONDS = 5.0
"""A hunt counts its steps, but one line, such as `9**9**n`, can take any time."""
_SECONDS_TO_STOP = 1.0


def _is_worth_it(claim: FunctionClaim) -> bool:
    types = (each for each in claim.parameters.values() if not is_finite(each))
    is_runnable = not (claim.is_variadic or claim.declaration.is_implicit)
    return is_runnable and any(can_be_long(each) or can_be_large(each) for each in types)


def _may_lead_outside(claim: FunctionClaim) -> bool:
    """Someone who asks for a proof does not expect files to be written, say, with arguments of our choice."""
    try:
        package = claim.function.__module__.partition(".")[0]
        return Dependencies(package).digest(roots_of(claim)).leads_outside
    except (NotDigestible, RecursionError):
        return True


def _fails_again(claim: FunctionClaim, arguments: Mapping[str, Any], picks: Sequence[str]) -> bool:
    """A failure that needs the hunt's earlier calls cannot be replayed, and must not end the proof."""
    try:
        replay_call(claim, arguments, (), picks)
    except NotReproduced:
        return False
    return True


def hunted(
    task: Task, claim: FunctionClaim, budget: Budget, starts: Sequence[Mapping[str, Any]], from_small: bool
) -> Finding | None:
    """It runs in a fork, so that a call which hangs, crashes or changes a global costs no other verdict."""
    seconds = min(_MOST_SECONDS * max(1, budget.effort), budget.deadline.left / 2)
    if task.share[0] or not seconds or not _is_worth_it(claim):
        return None

    def in_a_fork() -> Finding | None:
        if _may_lead_outside(claim):
            return None
        deadline, seed = budget.deadline.within(seconds), task.options.seed
        found = hunt(claim, starts, deadline, budget.effort, seed, from_small=from_small)
        return found and replace(found, arguments=write_arguments(found.arguments or {}))

    apart = partial(isolated, seconds=min(seconds + _SECONDS_TO_STOP, 1.5 * seconds))
    with contextlib.suppress(TimedOut, RuleproofError):
        if (found := apart(in_a_fork)) is None or found.verdict is Verdict.TESTED:
            return found
        arguments = read_arguments(found.arguments or {}, claim.parameters)
        if apart(partial(_fails_again, claim, arguments, found.picks)):
            return replace(found, arguments=arguments)
    return None
