"""One run of `mutate`. Each worker takes the next mutant as soon as it is idle."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ruleproof.driver.cache import Cache
from ruleproof.driver.execution import TaskPool, execute
from ruleproof.driver.judging import Standing
from ruleproof.driver.session import INTERRUPTED
from ruleproof.driver.tasks import Options
from ruleproof.driver.workers.isolation import import_timeout_for, isolated
from ruleproof.driver.workers.pool import Worker
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.classifying import Classifier
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Outcome, Status
from ruleproof.mutation.suite import Suite
from ruleproof.mutation.survey import Subject, Survey, surveyed
from ruleproof.project.loading.targets import default_target, resolve
from ruleproof.project.outside import watch_imports
from ruleproof.verdicts import Result


@dataclass
class Findings:
    outcomes: list[Outcome] = field(default_factory=list)
    contracts: list[Subject] = field(default_factory=list)
    unreached: list[Subject] = field(default_factory=list)
    set_aside: list[Result] = field(default_factory=list)
    possible: int = 0
    """How many mutants the code has, of which a sample takes some."""
    seconds: float = 0.0
    is_interrupted: bool = False

    def count(self, status: Status) -> int:
        return sum(each.status is status for each in self.outcomes)

    @property
    def standing(self) -> Standing:
        if self.count(Status.SURVIVED):
            return Standing.FAILED
        return Standing.SHORT if self.count(Status.UNDECIDED) else Standing.PASSED


@dataclass
class Campaign:
    options: Options
    timeout: float | None
    sample: int | None
    cache: Cache | None
    decided: Callable[[Outcome], None]
    """It is called with each outcome, in the order of the source text."""
    working: Callable[[int, int, Mapping[str, int]], None]

    def run(self, targets: Sequence[str], constants: Mapping[str, object]) -> Findings:
        started, findings = time.monotonic(), Findings()
        try:
            survey = self._survey(targets, constants)
            findings.contracts, findings.unreached = survey.contracts, survey.unreached
            work = [(mutant, subject) for subject in survey.code for mutant in subject.mutants]
            findings.possible = len(work)
            if self.sample is not None and self.sample < len(work):
                chosen = random.Random(self.options.seed).sample(range(len(work)), self.sample)
                work = [work[at] for at in sorted(chosen)]
            self._examine(work, Suite(survey, self.cache), findings)
        except KeyboardInterrupt:
            findings.is_interrupted = True
        findings.seconds = time.monotonic() - started
        return findings

    def _survey(self, targets: Sequence[str], constants: Mapping[str, object]) -> Survey:
        resolved = [resolve(text) for text in targets] or [default_target()]

        def read() -> Survey:
            watch_imports()
            found = surveyed(resolved, constants, self.options)
            return replace(found, jobs=self.cache.with_keys(found.jobs)) if self.cache else found

        survey = isolated(read, import_timeout_for(self.timeout))
        if not survey.code:
            where = " ".join(each.text for each in resolved)
            raise RuleproofError(f"{where}: nothing to mutate; {_why_nothing(survey)}")
        return survey

    def _examine(self, work: Sequence[tuple[Mutant, Subject]], suite: Suite, findings: Findings) -> None:
        done: dict[int, Outcome] = {}
        shown = 0

        def examine(worker: Worker, at: int) -> Outcome:
            run = partial(execute, worker)
            return Classifier(*work[at], suite, run, self.timeout, self.options.seed).outcome()

        def tick(running: Mapping[int, object]) -> None:
            self.working(len(done), len(work), {work[at][1].name: 0 for at in running})

        try:
            with TaskPool(self.options.resources.threads) as pool:
                for at, outcome in pool.map(examine, [[at] for at in range(len(work))], tick):
                    done[at] = outcome
                    while shown in done:
                        self.decided(done[shown])
                        shown += 1
        finally:
            findings.outcomes = [
                done.get(at, Outcome(mutant, Status.UNDECIDED, INTERRUPTED))
                for at, (mutant, _) in enumerate(work)
            ]
            findings.set_aside = suite.set_aside


def _why_nothing(survey: Survey) -> str:
    if survey.unreached:
        return "no claim reaches its code"
    if survey.contracts:
        return "its functions only state contracts or theorems; FILE::NAME changes one that is no theorem"
    return "no function has anything to change"
