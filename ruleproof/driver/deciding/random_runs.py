"""The random runs of a machine: many in native code if it compiles, and some in CPython in any case.

Those in CPython try large arguments, which native code does not list.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import partial

from ruleproof.budget import Budget
from ruleproof.driver.tasks import Command, Task
from ruleproof.engines.findings import Finding
from ruleproof.engines.tallies import Sampled, Tally
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.solvers.options import LONG, MEDIUM, SHORT
from ruleproof.verdicts import Verdict

RUNS_OF_A_TEST = 100
_RUNS_OF_HYPOTHESIS = {Command.TEST: (RUNS_OF_A_TEST, 3 * LONG), Command.VERIFY: (25, MEDIUM)}
"""How many runs a command makes, and the steps beyond which it makes fewer."""

_TIMEOUT_FOR_SIMULATING = 0.8
"""The clock ends the native runs at this part of the timeout, so that those in CPython have their turn."""


def simulated(task: Task, claim: MachineClaim, goals: Sequence[Goal], budget: Budget) -> Tally | str:
    """A string says why there are no native runs. A user who asks for an amount waits longer for them."""
    from ruleproof.engines.explore.request import Request
    from ruleproof.engines.explore.simulation import simulate

    options, deadline = task.options, budget.deadline.within(_TIMEOUT_FOR_SIMULATING * budget.deadline.left)
    steps = (3 * LONG if any(options.amount) else SHORT) * budget.effort
    request = Request(claim, goals, Budget(deadline, steps, budget.effort), resources=options.resources)
    return simulate(request, options.amount, options.seed)


def tested_at_random(
    task: Task, claim: MachineClaim, budget: Budget, replays: Callable[[Goal, Run], bool]
) -> Sampled:
    """The finding counts only if the tally has no failure. The goals that are meant to fail are left out."""
    from ruleproof.engines.sample.stateful import sample_machine

    goals, amount = [goal for goal in claim.goals if not goal.meant_to_fail], task.options.amount
    runs, steps = _RUNS_OF_HYPOTHESIS[task.command]
    sample = partial(sample_machine, claim, deadline=budget.deadline, seed=task.options.seed)
    if task.command is not Command.TEST or list(claim.invalid_initials()):
        return _in_words(sample(runs, steps))
    if isinstance(native := simulated(task, claim, goals, budget), Tally):
        if any(itertools.starmap(replays, native.failures.items())):
            return Sampled(Finding(Verdict.REFUTED), native)
        return _in_words(sample(min(runs, amount.runs or runs), MEDIUM, limit=amount), native)
    # Hypothesis is slow, and cannot make long runs, so plain ones make up the amount that is asked for.
    runs = runs if amount.runs is None else min(runs, amount.runs // 2)
    finding, tally = sample(runs, steps, limit=amount) if runs else (Finding(Verdict.TESTED), Tally())
    if any(amount) and finding.verdict is Verdict.TESTED:
        from ruleproof.engines.sample.long_runs import long_runs

        rest = amount._replace(runs=amount.runs and amount.runs - tally.runs)
        tally += long_runs(claim, goals, budget, task.options.seed, rest)
    if finding.verdict is not Verdict.TESTED:
        return Sampled(finding, tally)
    if not tally.runs:
        return Sampled(Finding(Verdict.UNKNOWN, "; ".join(tally.notes)), tally)
    return Sampled(_in_words(Sampled(finding, tally)).finding.noting(f"not compiled: {native}"), tally)


def _in_words(sampled: Sampled, native: Tally | None = None) -> Sampled:
    finding, tally = sampled
    parts = [tally.summary, *tally.notes]
    if native is not None:
        beside = f"in CPython: {finding.reason if finding.verdict is not Verdict.TESTED else tally.summary}"
        parts, tally = [f"in native code: {native.summary}", *native.notes, beside], tally + native
    elif finding.verdict is not Verdict.TESTED:
        return sampled
    counts = (f"{name} {count:,}×" if count else f"{name} never" for name, count in tally.fired.items())
    return Sampled(Finding(Verdict.TESTED).noting(*parts, f"fired: {', '.join(counts)}"), tally)
