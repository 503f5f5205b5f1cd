"""One run, from its targets to its judged results."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleproof.driver.auditing.records import with_record_saved
from ruleproof.driver.baselines.comparing import Baselines, Comparison
from ruleproof.driver.cache import Cache
from ruleproof.driver.counterexamples.saving import CounterexampleSaver
from ruleproof.driver.execution import Answers, TaskPool, Tick
from ruleproof.driver.isolated_planning import plan_in_isolation
from ruleproof.driver.judging import Judged, Standing, judge
from ruleproof.driver.lemmas import Settlement
from ruleproof.driver.planning import Job
from ruleproof.driver.source_map import SourceMap, source_maps
from ruleproof.driver.tasks import Answer, BadInput, Command, Options, Task
from ruleproof.driver.workers.isolation import IMPORT_TIMEOUT
from ruleproof.driver.workers.pool import TICK
from ruleproof.language.errors import RuleproofError
from ruleproof.project.loading.targets import resolve_all
from ruleproof.verdicts import Exploration, Result, Verdict

INTERRUPTED = "interrupted"
_SECONDS_BETWEEN_SAVES = 2.0


@dataclass
class Report:
    results: list[Judged] = field(default_factory=list)
    explorations: list[Exploration] = field(default_factory=list)
    left_out: list[Result] = field(default_factory=list)
    """The slow claims that were not asked for."""
    seconds: float = 0.0
    is_interrupted: bool = False
    baselines: list[Comparison] = field(default_factory=list)


class Listener:
    """Hears of a run while it goes on. This base class ignores everything."""

    def decided(self, results: Sequence[Judged], explorations: Sequence[Exploration]) -> None:
        """Called in the order of the plan, whatever order the workers finish in."""

    def working(self, done: int, total: int, running: Mapping[str, int]) -> None:
        """`running` maps each subject in progress to the states that it has found.

        While the run is being planned, `total` is 0.
        """


@dataclass
class Session:
    command: Command
    options: Options
    require: Verdict | None = None
    listener: Listener = field(default_factory=Listener)
    cache: Cache | None = None
    report: Report = field(default_factory=Report)
    import_timeout: float = IMPORT_TIMEOUT
    operations: Sequence[str] = ()
    """The operations that drive the machine of a VDM-SL spec. By default all do."""
    keeps_python: bool = False
    """The values of a VDM-SL spec are written as in Python, for a format that reads them."""
    baselines: Baselines | None = None
    _saver: CounterexampleSaver = field(default_factory=CounterexampleSaver)
    _source_maps: dict[tuple[Path, str], SourceMap] = field(default_factory=dict)
    _next_tick: float = 0.0

    def run(self, targets: Sequence[str], constants: Mapping[str, object]) -> Report:
        started = time.monotonic()
        try:
            resolved = resolve_all(targets, self.operations)
            if self.baselines is not None:
                self.baselines.read(resolved)
            self._source_maps = source_maps(resolved, constants)
            with self._pool() as pool:
                request = resolved, self.command, constants, self.options, pool.shares
                planned, lost = plan_in_isolation(
                    *request, self.cache, self.import_timeout, self._planning, shares_lemmas=True
                )
                if lost:
                    self.report.results += [Judged(row, Standing.SHORT) for row in lost]
                    self.listener.decided(list(self.report.results), ())
                self.report.left_out = [row for job in planned if job.is_left_out for row in job.blanks]
                self.decide([job for job in planned if not job.is_left_out], pool.run)
            if self.baselines is not None:
                # Other constants may give other claims, so a claim that is missing then is not gone.
                self.baselines.note_plan(
                    () if constants else resolved, [job for job in planned if not job.is_hidden], lost
                )
                self.report.baselines = self.baselines.finish()
            if self.cache is not None:
                self.cache.prune()
        except KeyboardInterrupt:
            self.report.is_interrupted = True
        self.report.seconds = time.monotonic() - started
        return self.report

    def _pool(self) -> TaskPool:
        resources = self.options.resources
        if resources.scheduler is None:
            return TaskPool(resources.threads, self.command)
        from ruleproof.driver.cluster import ClusterPool

        return ClusterPool(resources.threads, self.command, resources.scheduler)

    def _planning(self, subject: str) -> None:
        if time.monotonic() >= self._next_tick:
            self._next_tick = time.monotonic() + TICK
            self.listener.working(0, 0, {subject: 0})

    def decide(self, jobs: Sequence[Job], run: Callable[[Sequence[Task], Tick], Answers]) -> None:
        """Publishes each job's results in the order of the plan. `run` gets the tasks that are not cached."""
        answers = [self.cache.answer_to(job) if self.cache else None for job in jobs]
        owners = [at for at, job in enumerate(jobs) if answers[at] is None for _ in job.tasks]
        tasks = [task for at in dict.fromkeys(owners) for task in jobs[at].tasks]
        parts: list[dict[int, Answer | str]] = [{} for _ in jobs]
        unsaved: list[tuple[Job, Answer]] = []
        published = done = 0
        settlement = Settlement()
        saved_at = time.monotonic()

        def publish_ready() -> None:
            nonlocal published
            while published < len(jobs) and (answer := answers[published]) is not None:
                published += 1
                self._publish(jobs[published - 1], settlement.settled(jobs[published - 1], answer))

        def save() -> None:
            nonlocal saved_at
            if self.cache is not None:
                self.cache.keep_all(unsaved)
            unsaved.clear()
            saved_at = time.monotonic()

        def tick(running: dict[int, int | None]) -> None:
            subjects = {jobs[owners[at]].blanks[0].subject: states or 0 for at, states in running.items()}
            self.listener.working(done, len(tasks), subjects)
            if time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                save()

        try:
            publish_ready()
            for number, part in run(tasks, tick):
                if isinstance(part, BadInput) and tasks[number].address.fault is None:
                    raise RuleproofError(part)
                done += 1
                job, found = jobs[at := owners[number]], parts[at]
                found[number] = part
                if len(found) == len(job.tasks):
                    # The shares are put in order, so that it makes no difference which of them ended first.
                    answers[at] = answer = job.answer_from([found[each] for each in sorted(found)])
                    unsaved.append((job, answer))
                publish_ready()
        except KeyboardInterrupt:
            for at in range(published, len(jobs)):
                missing = [INTERRUPTED] * (len(jobs[at].tasks) - len(parts[at]))
                answer = answers[at] or jobs[at].answer_from([*parts[at].values(), *missing])
                answer = settlement.settled(jobs[at], answer)
                self._publish(jobs[at], answer, is_shown=bool(answers[at] or parts[at]))
            raise
        finally:
            save()

    def _publish(self, job: Job, answer: Answer, *, is_shown: bool = True) -> None:
        if job.is_hidden:
            return
        address = job.tasks[0].address
        vdm = self._source_maps.get((address.root, address.claim.module))
        rows = [
            self._saver.save(row, *answer.replays[at]) if at in answer.replays and row.counterexample else row
            for at, row in enumerate(map(vdm.placed, answer.results) if vdm else answer.results)
        ]
        blanks: Sequence[Result] = job.blanks if len(job.blanks) == len(rows) else rows
        if vdm is not None:
            blanks = [vdm.placed(blank) for blank, row in zip(blanks, rows, strict=True) if vdm.has(row)]
            rows = [row if self.keeps_python else vdm.in_notation(row) for row in rows if vdm.has(row)]
            answer = replace(answer, explorations=tuple(map(vdm.exploration, answer.explorations)))
        results = [judge(with_record_saved(row), self.command, self.require, job.settings) for row in rows]
        if (baselines := self.baselines) is not None:
            results = [
                each if each.result.reason == INTERRUPTED else baselines.compared(each, job, blank)
                for each, blank in zip(results, blanks, strict=True)
            ]
        self.report.results += results
        self.report.explorations += answer.explorations
        if is_shown:
            self.listener.decided(results, answer.explorations)
