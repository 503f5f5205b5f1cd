"""Runs a claim in CPython on the prover's behalf. That belongs to another engine, so the driver lends it.

Each run is in a fork, so that a call which hangs, crashes or changes a global costs no other verdict.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ruleproof.budget import Budget, Deadline
from ruleproof.driver.counterexamples.replay import NotReproduced, replay_call
from ruleproof.driver.tasks import Command, Task
from ruleproof.driver.workers.isolation import isolated
from ruleproof.driver.workers.process import TimedOut
from ruleproof.engines.findings import Finding
from ruleproof.language.errors import RuleproofError
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.effects import may_have_effects
from ruleproof.project.looseness import roots_of
from ruleproof.project.makers import made_objects
from ruleproof.runtime.arguments import read_arguments, write_arguments
from ruleproof.runtime.enumeration import is_finite
from ruleproof.verdicts import Verdict

if TYPE_CHECKING:
    from ruleproof.engines.sample.reaching import Reach

T = TypeVar("T")
Arguments = Mapping[str, Any]

_MOST_SECONDS = 5.0
"""A hunt counts its steps, but one line, such as `9**9**n`, can take any time."""
_SECONDS_TO_STOP = 1.0
_SECONDS_FOR_A_SEARCH = 10.0
SEARCH = "guided search"


def _apart(
    task: Task, claim: FunctionClaim, budget: Budget, seconds: float, run: Callable[[Deadline], T]
) -> T | None:
    def in_a_fork() -> T | None:
        is_allowed = task.command is not Command.PROVE or not may_have_effects(roots_of(claim))
        return run(budget.deadline.within(seconds)) if is_allowed else None

    with contextlib.suppress(TimedOut, RuleproofError):
        return (
            isolated(in_a_fork, seconds=min(seconds + _SECONDS_TO_STOP, 1.5 * seconds)) if seconds else None
        )
    return None


def _seconds(budget: Budget) -> float:
    return min(_MOST_SECONDS * max(1, budget.effort), budget.deadline.left / 2)


def _fails_again(claim: FunctionClaim, found: Finding, deadline: Deadline) -> bool:
    """A failure that needs the hunt's earlier calls cannot be replayed, and must not end the proof."""
    try:
        replay_call(claim, found.arguments or {}, (), found.picks, found.calls)
    except NotReproduced:
        return False
    return True


def _confirmed(
    task: Task,
    claim: FunctionClaim,
    budget: Budget,
    seconds: float,
    find: Callable[[Deadline], Finding | None],
) -> Finding | None:
    def as_text(deadline: Deadline) -> Finding | None:
        found = find(deadline)
        return found and replace(
            found, arguments={} if found.calls else write_arguments(found.arguments or {})
        )

    found = _apart(task, claim, budget, seconds, as_text)
    if found is None or found.verdict is not Verdict.REFUTED:
        return found
    with contextlib.suppress(RuleproofError):
        found = (
            found
            if found.calls
            else replace(found, arguments=read_arguments(found.arguments or {}, claim.parameters))
        )
        if _apart(task, claim, budget, seconds, partial(_fails_again, claim, found)):
            return found
    return None


def _can_be_run(task: Task, claim: FunctionClaim) -> bool:
    return not (task.share[0] or claim.has_starred_receiver or claim.declaration.is_implicit)


def hunted(
    task: Task, claim: FunctionClaim, budget: Budget, starts: Sequence[Arguments], from_small: bool
) -> Finding | None:
    """A failure on a large input, or `tested` if any input ran."""
    if not _can_be_run(task, claim) or all(map(is_finite, claim.parameters.values())):
        return None
    from ruleproof.engines.sample.large_inputs import hunt

    find = partial(hunt, claim, starts, effort=budget.effort, seed=task.options.seed, from_small=from_small)
    return _confirmed(task, claim, budget, _seconds(budget), find)


def seconds_for_a_search(task: Task, claim: FunctionClaim, budget: Budget) -> float:
    """`prove` keeps this much of its time for `searched`. `verify` tests afterwards instead."""
    is_due = task.command is Command.PROVE and _can_be_run(task, claim)
    return min(_SECONDS_FOR_A_SEARCH * max(1, budget.effort), budget.deadline.left / 3) * is_due


def searched(task: Task, claim: FunctionClaim, budget: Budget, open_finding: Finding) -> Finding | None:
    """A failure that the tester's search finds, where the solver has found none."""
    from ruleproof.engines.sample.functions import failure_by_search

    seconds = min(_SECONDS_FOR_A_SEARCH * max(1, budget.effort), 0.8 * budget.deadline.left)
    find = partial(failure_by_search, claim, open_finding.leads, effort=budget.effort, seed=task.options.seed)
    found = _confirmed(task, claim, budget, seconds, find)
    return found and replace(found, strategies=frozenset({SEARCH}))


def reached(task: Task, claim: FunctionClaim, budget: Budget, arguments: Arguments) -> Reach | None:
    """The calls that lead to a failure like this one. None if it has no such objects, or none were tried."""
    if not made_objects(arguments):
        return None
    from ruleproof.engines.sample.reaching import reach

    find = partial(reach, claim, arguments, seed=task.options.seed)
    return _apart(task, claim, budget, _seconds(budget), find)
