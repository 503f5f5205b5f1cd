"""Decides the fate of one mutant, by the cheapest means first: concrete inputs, a comparison, the engines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ruleproof.driver.tasks import Call
from ruleproof.engines.resources import Resources
from ruleproof.mutation.evidence import Comparison, Fate, Outcome
from ruleproof.mutation.judges import Execute, Judges, holds, rows_of
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.planting import MutatedAddress, Site
from ruleproof.mutation.survey import Subject
from ruleproof.mutation.trials import Trial, tried
from ruleproof.verdicts import Result, Verdict

_LEAST_SECONDS, _SLOWDOWN = 30.0, 5
"""Without `--timeout`, a claim gets so long with a mutant, and so many times what it took without."""

_FOR_COMPARING = 60.0
_FOR_PREPARING, _FOR_A_PROBE = 20.0, 10.0


def _compared(mutant: Mutant, sites: Sequence[Site], seconds: float, seed: int) -> Comparison:
    from ruleproof.mutation.comparing import compared  # Only a worker needs Z3.

    return compared(mutant, sites, seconds, seed)


@dataclass
class Examination:
    mutant: Mutant
    subject: Subject
    judges: Judges
    execute: Execute
    timeout: float | None
    seed: int
    _doubts: list[str] = field(default_factory=list)
    """Why some claim might still notice it."""

    def outcome(self) -> Outcome:
        order = self.judges.in_order(self.subject)
        firsts = self._at_first_sizes(order)
        if found := self._tried(firsts):
            return found
        comparison = self._comparison()
        if comparison.is_same and not comparison.bounds and not self._doubts:
            return Outcome(self.mutant, Fate.EQUIVALENT, comparison.reason, comparison=comparison)
        if found := self._tried([at for at in order if at not in firsts]) or self._decided(order):
            return found
        if self._doubts or not (comparison.is_same or comparison.difference):
            reason = next(iter(self._doubts), f"no claim notices it, but {comparison.reason}")
            return Outcome(
                self.mutant, Fate.UNDECIDED, reason, comparison=Comparison(None, comparison.difference)
            )
        fate = Fate.EQUIVALENT if comparison.is_same else Fate.SURVIVED
        return Outcome(self.mutant, fate, comparison.reason, comparison=comparison)

    def _at_first_sizes(self, order: Sequence[int]) -> list[int]:
        tasks = {at: self.judges.jobs[at].tasks[0] for at in sorted(order, reverse=True)}
        firsts = {(task.address.claim, task.is_search): at for at, task in tasks.items()}
        return [at for at in order if at in firsts.values()]

    def _in_worker(self, action: Callable[[], object], seconds: float) -> object:
        return self.execute(Call(action, _FOR_PREPARING + seconds))

    def _tried(self, jobs: Sequence[int]) -> Outcome | None:
        probes = self.judges.probes(jobs)
        while probes:
            trial = self._in_worker(
                partial(tried, self.mutant, probes, self.seed), _FOR_A_PROBE * len(probes)
            )
            if not isinstance(trial, Trial):
                return Outcome(self.mutant, Fate.UNDECIDED, f"running it: {trial}")
            if trial.killer is None:
                self._doubts += filter(None, [trial.hang])
                return None if trial.error is None else Outcome(self.mutant, Fate.BROKEN, trial.error)
            [row] = self.judges.baseline(trial.killer, self.execute)
            if holds(row):
                self.judges.credit(self.subject, trial.killer, trial.arguments)
                return Outcome(self.mutant, Fate.NOTICED, trial.error, row.subject)
            probes = probes[[each.job for each in probes].index(trial.killer) + 1 :]
        return None

    def _comparison(self) -> Comparison:
        sites = list(dict.fromkeys(self.judges.sites[at] for at in sorted(self.subject.judges)))
        seconds = self.timeout or _FOR_COMPARING
        found = self._in_worker(partial(_compared, self.mutant, sites, seconds, self.seed), seconds)
        if not isinstance(found, Comparison):
            return Comparison(f"comparing it: {found}")
        self._doubts += [str(found.reason)] * found.is_suspect
        return found

    def _decided(self, order: Sequence[int]) -> Outcome | None:
        jobs, searched = self.judges.jobs, list[object]()
        for at in sorted(order, key=lambda at: jobs[at].tasks[0].is_stateful):
            job, task = jobs[at], jobs[at].tasks[0]
            if job.is_left_out:
                self._doubts.append(f"{job.blanks[0].subject} is slow, and only --full checks it")
                continue
            if task.is_stateful and task.address in searched:
                continue
            before = self.judges.baseline(at, self.execute)
            for row in before:
                if not holds(row) and not row.expects_refutation:
                    self._doubts.append(f"{row.subject} is {row.verdict} even without a mutant")
            if not any(map(holds, before)):
                continue
            after = self._with_mutant(at, before)
            if found := self._judged(at, before, after):
                return found
            searched += [task.address] * all(row.verdict.is_final for row in after)
        return None

    def _with_mutant(self, at: int, before: Sequence[Result]) -> tuple[Result, ...]:
        job = self.judges.jobs[at]
        task, address = job.tasks[0], job.tasks[0].address
        seconds = self.timeout or _LEAST_SECONDS + _SLOWDOWN * before[0].seconds
        task = replace(
            task,
            address=MutatedAddress(address.root, address.claim, address.overrides, mutant=self.mutant),
            options=replace(task.options, timeout=seconds, resources=Resources(1)),
        )
        return rows_of(self.execute(task), job.blanks)

    def _judged(self, at: int, before: Sequence[Result], after: Sequence[Result]) -> Outcome | None:
        # A row keeps its kind and its line. Its words may become those of the contract that is broken.
        for old in filter(holds, before):
            rows = [row for row in after if (row.kind, row.line) == (old.kind, old.line)]
            if len(rows) > 1 and len(before) == len(after):
                rows = [after[before.index(old)]]
            for new in rows:
                if new.verdict.strength < 0:
                    example = new.counterexample
                    is_call = example is not None and example.trace is None
                    self.judges.credit(self.subject, at, example.arguments if example and is_call else None)
                    reason = example.error if example else f"{new.claim} is {new.verdict}: {new.reason}"
                    return Outcome(self.mutant, Fate.NOTICED, reason, old.subject)
                if new.verdict.strength < old.verdict.strength or new.verdict is Verdict.UNKNOWN:
                    self._doubts.append(f"with it, {new.subject} is only {new.verdict}: {new.reason}")
            self._doubts += [f"with it, {old.subject} no longer claims {old.claim}"] * (not rows)
        return None
