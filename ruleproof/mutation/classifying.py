"""Classifies one mutant, by the cheapest means first: concrete inputs, a comparison, the engines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ruleproof.driver.tasks import Call
from ruleproof.engines.resources import Resources
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Comparison, Outcome, Status
from ruleproof.mutation.planting import Configuration, MutatedAddress
from ruleproof.mutation.suite import Execute, Suite, holds, rows_of
from ruleproof.mutation.survey import Subject
from ruleproof.mutation.trials import Trial, tried
from ruleproof.verdicts import Result, Verdict

_LEAST_SECONDS, _SLOWDOWN = 30.0, 5
"""Without `--timeout`, a claim with a mutant gets these seconds plus this multiple of its usual time."""

_COMPARISON_SECONDS = 60.0
_START_SECONDS, _PROBE_SECONDS = 20.0, 10.0


def _compared(mutant: Mutant, configs: Sequence[Configuration], seconds: float, seed: int) -> Comparison:
    from ruleproof.mutation.comparing import compared  # Only a worker needs Z3.

    return compared(mutant, configs, seconds, seed)


@dataclass
class Classifier:
    mutant: Mutant
    subject: Subject
    suite: Suite
    execute: Execute
    timeout: float | None
    seed: int
    _doubts: list[str] = field(default_factory=list)
    """The reasons why some claim might still notice the mutant."""

    def outcome(self) -> Outcome:
        order = self.suite.in_order(self.subject)
        firsts = self._at_first_sizes(order)
        if found := self._try_inputs(firsts):
            return found
        comparison = self._comparison()
        if comparison.is_same and not comparison.bounds and not self._doubts:
            return Outcome(self.mutant, Status.EQUIVALENT, comparison.reason, comparison=comparison)
        if found := self._try_inputs([at for at in order if at not in firsts]) or self._run_engines(order):
            return found
        if self._doubts or not (comparison.is_same or comparison.difference):
            reason = next(iter(self._doubts), f"no claim notices it, but {comparison.reason}")
            return Outcome(
                self.mutant, Status.UNDECIDED, reason, comparison=Comparison(None, comparison.difference)
            )
        status = Status.EQUIVALENT if comparison.is_same else Status.SURVIVED
        return Outcome(self.mutant, status, comparison.reason, comparison=comparison)

    def _at_first_sizes(self, order: Sequence[int]) -> list[int]:
        """Of a claim that is checked at several sets of constants, keep only the first job."""
        tasks = {at: self.suite.jobs[at].tasks[0] for at in sorted(order, reverse=True)}
        firsts = {(task.address.claim, task.is_search): at for at, task in tasks.items()}
        return [at for at in order if at in firsts.values()]

    def _try_inputs(self, jobs: Sequence[int]) -> Outcome | None:
        probes = self.suite.probes(jobs)
        while probes:
            seconds = _START_SECONDS + _PROBE_SECONDS * len(probes)
            trial = self.execute(Call(partial(tried, self.mutant, probes, self.seed), seconds))
            if not isinstance(trial, Trial):
                return Outcome(self.mutant, Status.UNDECIDED, f"running it: {trial}")
            if trial.killer is None:
                self._doubts += filter(None, [trial.hang])
                return None if trial.error is None else Outcome(self.mutant, Status.BROKEN, trial.error)
            [row] = self.suite.baseline(trial.killer, self.execute)
            if holds(row):
                self.suite.credit(self.subject, trial.killer, trial.arguments)
                return Outcome(self.mutant, Status.NOTICED, trial.error, row.subject)
            probes = probes[[each.job for each in probes].index(trial.killer) + 1 :]
        return None

    def _comparison(self) -> Comparison:
        configs = list(dict.fromkeys(self.suite.configs[at] for at in sorted(self.subject.reaching_jobs)))
        seconds = self.timeout or _COMPARISON_SECONDS
        compare = partial(_compared, self.mutant, configs, seconds, self.seed)
        found = self.execute(Call(compare, _START_SECONDS + seconds))
        if not isinstance(found, Comparison):
            return Comparison(f"comparing it: {found}")
        self._doubts += [str(found.reason)] * found.is_suspect
        return found

    def _run_engines(self, order: Sequence[int]) -> Outcome | None:
        jobs, searched = self.suite.jobs, list[object]()
        for at in sorted(order, key=lambda at: jobs[at].tasks[0].is_stateful):
            job, task = jobs[at], jobs[at].tasks[0]
            if job.is_left_out:
                self._doubts.append(f"{job.blanks[0].subject} is slow, and only --full checks it")
                continue
            if task.is_stateful and task.address in searched:
                continue
            before = self.suite.baseline(at, self.execute)
            for row in before:
                if not holds(row) and not row.expects_refutation:
                    self._doubts.append(f"{row.subject} is {row.verdict} even without a mutant")
            if not any(map(holds, before)):
                continue
            after = self._with_mutant(at, before)
            if found := self._judge(at, before, after):
                return found
            searched += [task.address] * all(row.verdict.is_final for row in after)
        return None

    def _with_mutant(self, at: int, before: Sequence[Result]) -> tuple[Result, ...]:
        job = self.suite.jobs[at]
        task, address = job.tasks[0], job.tasks[0].address
        seconds = self.timeout or _LEAST_SECONDS + _SLOWDOWN * before[0].seconds
        task = replace(
            task,
            address=MutatedAddress(address.root, address.claim, address.overrides, mutant=self.mutant),
            options=replace(task.options, timeout=seconds, resources=Resources(1)),
        )
        return rows_of(self.execute(task), job.blanks)

    def _judge(self, at: int, before: Sequence[Result], after: Sequence[Result]) -> Outcome | None:
        # A row keeps its kind and its line. Its words may become those of the contract that is broken.
        for old in filter(holds, before):
            rows = [row for row in after if (row.kind, row.line) == (old.kind, old.line)]
            if len(rows) > 1 and len(before) == len(after):
                rows = [after[before.index(old)]]
            for new in rows:
                if new.verdict.strength < 0:
                    example = new.counterexample
                    is_call = example is not None and example.trace is None
                    self.suite.credit(self.subject, at, example.arguments if example and is_call else None)
                    reason = example.error if example else f"{new.claim} is {new.verdict}: {new.reason}"
                    return Outcome(self.mutant, Status.NOTICED, reason, old.subject)
                if new.verdict.strength < old.verdict.strength or new.verdict is Verdict.UNKNOWN:
                    self._doubts.append(f"with it, {new.subject} is only {new.verdict}: {new.reason}")
            self._doubts += [f"with it, {old.subject} no longer claims {old.claim}"] * (not rows)
        return None
