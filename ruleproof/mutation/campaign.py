"""One run of `mutate`. Each of its threads takes the next mutant, and has a worker process for it."""

from __future__ import annotations

import queue
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ruleproof.driver.cache import Cache, Stamp
from ruleproof.driver.tasks import Options
from ruleproof.driver.workers.isolation import import_limit, isolated
from ruleproof.driver.workers.pool import Pool
from ruleproof.language.errors import RuleproofError
from ruleproof.mutation.evidence import Fate, Outcome
from ruleproof.mutation.examining import Examination
from ruleproof.mutation.judges import Judges
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.survey import Subject, Survey, surveyed
from ruleproof.project.loading.targets import default_target, resolve
from ruleproof.verdicts import Result

_TICK = 0.1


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

    def count(self, fate: Fate) -> int:
        return sum(each.fate is fate for each in self.outcomes)


class _Stopped(Exception):
    """The run is over."""


@dataclass
class Campaign:
    options: Options
    timeout: float | None
    sample: int | None
    cache: Cache | None
    decided: Callable[[Outcome], None]
    """Called in the order of the text."""
    working: Callable[[int, int, Mapping[str, int]], None]
    _is_over: threading.Event = field(default_factory=threading.Event)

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
            self._examine(work, Judges(survey, self.cache), findings)
        except KeyboardInterrupt:
            findings.is_interrupted = True
        findings.seconds = time.monotonic() - started
        return findings

    def _survey(self, targets: Sequence[str], constants: Mapping[str, object]) -> Survey:
        resolved = [resolve(text) for text in targets] or [default_target()]

        def read() -> tuple[Survey, list[Stamp]]:
            found = surveyed(resolved, constants, self.options)
            return found, list(map(self.cache.stamp, found.jobs)) if self.cache else []

        survey, stamps = isolated(read, import_limit(self.timeout))
        if not survey.code:
            where = " ".join(each.text for each in resolved)
            raise RuleproofError(f"{where}: nothing to mutate; {_why_nothing(survey)}")
        if self.cache is not None:
            self.cache.adopt(survey.jobs, stamps)
        return survey

    def _examine(self, work: Sequence[tuple[Mutant, Subject]], judges: Judges, findings: Findings) -> None:
        waiting, done = deque(work), dict[Mutant, Outcome]()
        results: queue.SimpleQueue[Outcome | BaseException] = queue.SimpleQueue()
        threads = [
            threading.Thread(target=self._serve, args=(waiting, judges, results), daemon=True)
            for _ in range(min(self.options.resources.threads, len(work)))
        ]
        for thread in threads:
            thread.start()
        try:
            for mutant, subject in work:
                while mutant not in done:
                    self.working(len(done), len(work), {subject.name: 0})
                    try:
                        result = results.get(timeout=_TICK)
                    except queue.Empty:
                        continue
                    if isinstance(result, BaseException):
                        raise result
                    done[result.mutant] = result
                self.decided(done[mutant])
        finally:
            self._is_over.set()
            findings.outcomes = [
                done.get(each, Outcome(each, Fate.UNDECIDED, "interrupted")) for each, _ in work
            ]
            findings.set_aside = judges.set_aside
            for thread in threads:
                thread.join()

    def _serve(
        self,
        waiting: deque[tuple[Mutant, Subject]],
        judges: Judges,
        results: queue.SimpleQueue[Outcome | BaseException],
    ) -> None:
        def tick(running: object) -> None:
            if self._is_over.is_set():
                raise _Stopped

        try:
            with Pool(1) as pool:
                while not self._is_over.is_set():
                    try:
                        mutant, subject = waiting.popleft()
                    except IndexError:
                        return
                    examination = Examination(
                        mutant,
                        subject,
                        judges,
                        lambda work: pool.carry_out(work, tick),
                        self.timeout,
                        self.options.seed,
                    )
                    results.put(examination.outcome())
        except BaseException as error:
            results.put(error)


def _why_nothing(survey: Survey) -> str:
    if survey.unreached:
        return "no claim reaches its code"
    if survey.contracts:
        return "its functions only state contracts or theorems; FILE::NAME changes one that is no theorem"
    return "no function has anything to change"
