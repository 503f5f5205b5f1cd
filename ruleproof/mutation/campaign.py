"""One run of `mutate`. All mutants get the cheap stages before any gets a costly one."""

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
from ruleproof.mutation.classifying import Classifier, Settings
from ruleproof.mutation.explanations import entry_for
from ruleproof.mutation.memory import Memory
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Outcome, Status
from ruleproof.mutation.suite import Suite
from ruleproof.mutation.survey import Subject, Survey, surveyed
from ruleproof.project.loading.targets import default_target, resolve
from ruleproof.project.outside import watch_imports
from ruleproof.verdicts import Result

_SECONDS_BETWEEN_SAVES = 10.0


@dataclass
class Findings:
    outcomes: list[Outcome] = field(default_factory=list)
    contracts: list[Subject] = field(default_factory=list)
    unreached: list[Subject] = field(default_factory=list)
    set_aside: list[Result] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    """What is wrong with each explanation that no longer fits."""
    possible: int = 0
    """How many mutants the code has, of which a sample takes some."""
    seconds: float = 0.0
    is_interrupted: bool = False

    def count(self, status: Status) -> int:
        return sum(each.status is status for each in self.outcomes)

    @property
    def standing(self) -> Standing:
        if self.count(Status.SURVIVED) or self.stale:
            return Standing.FAILED
        return Standing.SHORT if self.count(Status.UNDECIDED) else Standing.PASSED


@dataclass
class Campaign:
    options: Options
    settings: Settings
    has_all_rules: bool
    sample: int | None
    cache: Cache | None
    decided: Callable[[Outcome], None]
    """It is called with each outcome. Those of one stage come in the order of the source text."""
    working: Callable[[int, int, Mapping[str, int]], None]

    def run(self, targets: Sequence[str], constants: Mapping[str, object]) -> Findings:
        started, findings = time.monotonic(), Findings()
        try:
            survey = self._survey(targets, constants)
            findings.contracts, findings.unreached = survey.contracts, survey.unreached
            findings.stale = survey.stale
            work = [(mutant, subject) for subject in survey.code for mutant in subject.mutants]
            findings.possible = len(work)
            if self.sample is not None and self.sample < len(work):
                chosen = random.Random(self.options.seed).sample(range(len(work)), self.sample)
                work = [work[at] for at in sorted(chosen)]
            self._examine(work, survey, Memory(constants, is_kept=self.cache is not None), findings)
        except KeyboardInterrupt:
            findings.is_interrupted = True
        findings.seconds = time.monotonic() - started
        return findings

    def _survey(self, targets: Sequence[str], constants: Mapping[str, object]) -> Survey:
        resolved = [resolve(text) for text in targets] or [default_target()]

        def read() -> Survey:
            watch_imports()
            found = surveyed(resolved, constants, self.options, has_all_rules=self.has_all_rules)
            return replace(found, jobs=self.cache.with_keys(found.jobs)) if self.cache else found

        survey = isolated(read, import_timeout_for(self.settings.timeout))
        if not survey.code:
            where = " ".join(each.text for each in resolved)
            raise RuleproofError(f"{where}: nothing to mutate; {_why_nothing(survey)}")
        return survey

    def _examine(
        self, work: Sequence[tuple[Mutant, Subject]], survey: Survey, memory: Memory, findings: Findings
    ) -> None:
        suite, explained = Suite(survey, self.cache), survey.explained
        for subject, mutant in ((own, each) for own in survey.code for each in own.mutants):
            if hint := suite.hint_from(memory.record_of(mutant).witness):
                suite.credit(subject, hint.claim.job)
                suite.offer(mutant, hint, has_killed=True, is_new=False)
        reasons = {mutant: each.reason for mutant, each in explained.items()}
        cases = [
            Classifier(mutant, subject, suite, memory.record_of(mutant), self.settings, reasons.get(mutant))
            for mutant, subject in work
        ]
        steps = [(stage, at) for stage in range(Classifier.STAGES) for at in range(len(cases))]
        ended, shown, next_step, saved_at = set[tuple[int, int]](), dict[int, Outcome](), 0, time.monotonic()

        def tick(running: Mapping[tuple[int, int], object]) -> None:
            nonlocal saved_at
            self.working(len(shown), len(work), {work[at][1].name: 0 for _, at in running})
            if time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                memory.save()
                saved_at = time.monotonic()

        def advance(worker: Worker, step: tuple[int, int]) -> None:
            cases[step[1]].advance(partial(execute, worker))

        try:
            with TaskPool(self.options.resources.threads) as pool:
                for step, _ in pool.map(advance, ([each] for each in steps), tick):
                    ended.add(step)
                    while next_step < len(steps) and steps[next_step] in ended:
                        at, next_step = steps[next_step][1], next_step + 1
                        if at not in shown and (outcome := cases[at].outcome) is not None:
                            shown[at] = self._with_its_entry(outcome, work[at][1])
                            self.decided(shown[at])
        finally:
            memory.save()
            findings.outcomes = [
                shown.get(at) or case.outcome or Outcome(case.mutant, Status.UNDECIDED, INTERRUPTED)
                for at, case in enumerate(cases)
            ]
            findings.set_aside = suite.set_aside
            findings.stale += [
                f"{entry.place}: `{entry.new}` in {entry.function} is not equivalent: {each.reason}"
                for each in findings.outcomes
                if (entry := explained.get(each.mutant)) and each.status in (Status.NOTICED, Status.BROKEN)
            ]

    def _with_its_entry(self, outcome: Outcome, subject: Subject) -> Outcome:
        if outcome.status not in (Status.SURVIVED, Status.UNDECIDED):
            return outcome
        return replace(outcome, entry=entry_for(outcome.mutant, subject.mutants, subject.root))


def _why_nothing(survey: Survey) -> str:
    if survey.unreached:
        return "no claim reaches its code"
    if survey.contracts:
        return "its functions only state contracts or theorems; FILE::NAME changes one that is no theorem"
    return "no function has anything to change"
