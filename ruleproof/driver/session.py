"""One run, from its targets to its judged results."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from ruleproof.driver.cache import Cache
from ruleproof.driver.counterexamples.saving import Shelf
from ruleproof.driver.judging import Judged, Standing, judge
from ruleproof.driver.planning import Job, plan
from ruleproof.driver.preparing import prepared
from ruleproof.driver.source_map import Retelling, retellings
from ruleproof.driver.tasks import Answer, Command, Options
from ruleproof.driver.workers.isolation import USUAL_LIMIT
from ruleproof.driver.workers.pool import Pool
from ruleproof.project.loading.targets import resolve_all
from ruleproof.verdicts import Exploration, Result, Verdict


@dataclass
class Report:
    results: list[Judged] = field(default_factory=list)
    explorations: list[Exploration] = field(default_factory=list)
    left_out: list[Result] = field(default_factory=list)
    """The slow claims that were not asked for."""
    seconds: float = 0.0
    is_interrupted: bool = False


class Listener(Protocol):
    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        """Called in the order of the plan, whatever order the workers finish in."""

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        """`running` has the subjects in progress, each with the states that it has found."""


class Silence:
    """The listener for a caller that only reads the report."""

    def decided(self, *_: object) -> None: ...
    def working(self, *_: object) -> None: ...


@dataclass
class Session:
    command: Command
    options: Options
    workers: int
    require: Verdict | None
    listener: Listener
    cache: Cache | None = None
    report: Report = field(default_factory=Report)
    import_limit: float = USUAL_LIMIT
    operations: Sequence[str] = ()
    """Those that drive the machine of a VDM-SL spec, if not all."""
    keeps_python: bool = False
    """Whether the values of a VDM-SL spec are written as in Python, for a format that reads them."""
    _shelf: Shelf = field(default_factory=Shelf)
    _retellings: dict[tuple[Path, str], Retelling] = field(default_factory=dict)

    def run(self, targets: Sequence[str], constants: Mapping[str, object]) -> Report:
        started = time.monotonic()
        try:
            resolved = resolve_all(targets, self.operations)
            self._retellings = retellings(resolved, constants)
            with self._pool() as pool:
                planner = partial(plan, command=self.command, options=self.options, workers=pool.shares)
                planned, lost = prepared(planner, resolved, constants, self.cache, self.import_limit)
                if lost:
                    self.report.results += [Judged(row, Standing.SHORT) for row in lost]
                    self.listener.decided(list(self.report.results), ())
                self.report.left_out = [row for job in planned if job.is_left_out for row in job.blanks]
                self.decide([job for job in planned if not job.is_left_out], pool)
        except KeyboardInterrupt:
            self.report.is_interrupted = True
        self.report.seconds = time.monotonic() - started
        return self.report

    def _pool(self) -> Pool:
        if (address := self.options.resources.scheduler) is None:
            return Pool(self.workers)
        from ruleproof.driver.workers.remote import RemotePool

        return RemotePool(self.workers, address)

    def decide(self, jobs: Sequence[Job], pool: Pool) -> None:
        """Each job's results are published in the order of the plan, and kept as soon as they come."""
        answers = [self.cache.answer_to(job) if self.cache else None for job in jobs]
        owners = [at for at, job in enumerate(jobs) if answers[at] is None for _ in job.tasks]
        parts: list[list[Answer | str]] = [[] for _ in jobs]
        published = 0

        def publish_ready() -> None:
            nonlocal published
            while published < len(jobs) and (answer := answers[published]) is not None:
                published += 1
                self._publish(jobs[published - 1], answer)

        def tick(running: dict[int, int]) -> None:
            subjects = {jobs[owners[task]].blanks[0].subject: states for task, states in running.items()}
            self.listener.working(sum(map(len, parts)), len(owners), subjects)

        try:
            publish_ready()
            tasks = [task for at in dict.fromkeys(owners) for task in jobs[at].tasks]
            for number, part in pool.run(tasks, tick):
                parts[at := owners[number]].append(part)
                if len(parts[at]) == len(jobs[at].tasks):
                    answers[at] = answer = _combined(jobs[at], parts[at])
                    if self.cache is not None:
                        self.cache.keep(jobs[at], answer)
                publish_ready()
        except KeyboardInterrupt:
            for job, known, found in zip(
                jobs[published:], answers[published:], parts[published:], strict=True
            ):
                answer = known or _combined(job, [*found, *[INTERRUPTED] * (len(job.tasks) - len(found))])
                self._publish(job, answer, is_shown=bool(known or found))
            raise
        if self.cache is not None and owners:
            self.cache.prune()

    def _publish(self, job: Job, answer: Answer, *, is_shown: bool = True) -> None:
        address = job.tasks[0].address
        told = self._retellings.get((address.root, address.claim.module))
        rows = [
            self._shelf.save(row, *answer.replays[at]) if at in answer.replays and row.counterexample else row
            for at, row in enumerate(map(told.placed, answer.results) if told else answer.results)
        ]
        if told is not None:
            rows = [row if self.keeps_python else told.in_notation(row) for row in rows if told.has(row)]
            answer = replace(answer, explorations=tuple(map(told.exploration, answer.explorations)))
        results = [judge(row, self.command, self.require, job.settings) for row in rows]
        self.report.results += results
        self.report.explorations += answer.explorations
        if is_shown:
            self.listener.decided(results, answer.explorations)


INTERRUPTED = "interrupted"


def or_unknown(job: Job, part: Answer | str) -> Answer:
    return (
        part if isinstance(part, Answer) else Answer(tuple(replace(row, reason=part) for row in job.blanks))
    )


def _combined(job: Job, parts: Sequence[Answer | str]) -> Answer:
    """A theorem is as strong as the weakest share of its cases. A share that no input meets adds nothing."""
    shares = [or_unknown(job, part) for part in parts]
    if len(shares) == 1:
        return shares[0]
    inhabited = [each for each in shares if each.results[0].verdict is not Verdict.VACUOUS] or shares
    weakest = min(
        inhabited, key=lambda each: (each.results[0].verdict.strength, repr(each.results[0].counterexample))
    )
    return replace(
        weakest,
        results=(replace(weakest.results[0], seconds=sum(each.results[0].seconds for each in shares)),),
    )
