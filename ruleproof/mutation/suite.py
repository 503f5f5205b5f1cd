"""The claims that may notice a mutant, with their verdicts without one and their kills so far."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ruleproof.declarations.sources import Place
from ruleproof.driver.cache import Cache
from ruleproof.driver.tasks import Answer, Call, Task
from ruleproof.mutation.examples import Arguments
from ruleproof.mutation.survey import Subject, Survey
from ruleproof.mutation.trials import Probe
from ruleproof.verdicts import Result

Execute = Callable[[Task | Call], object]
_MOST_HINTS = 12


def rows_of(answer: object, blanks: Sequence[Result]) -> tuple[Result, ...]:
    if isinstance(answer, Answer):
        return answer.results
    return tuple(replace(row, reason=str(answer)) for row in blanks)


def holds(row: Result) -> bool:
    return row.verdict.strength > 0 and not row.expects_refutation


class Suite:
    """The threads of a run share this. A claim is decided without a mutant only once it is needed."""

    def __init__(self, survey: Survey, cache: Cache | None) -> None:
        self.jobs, self.configs, self._cache = survey.jobs, survey.configs, cache
        self._lock = threading.Lock()
        self._deciding = [threading.Lock() for _ in self.jobs]
        self._baselines: dict[int, tuple[Result, ...]] = {}
        self._kills: dict[Place, Counter[int]] = defaultdict(Counter)
        self._hints: dict[int, tuple[Arguments, ...]] = {}

    def baseline(self, at: int, execute: Execute) -> tuple[Result, ...]:
        job = self.jobs[at]
        with self._deciding[at]:
            if at not in self._baselines:
                answer: object = self._cache.answer_to(job) if self._cache else None
                if answer is None:
                    answer = execute(job.tasks[0])
                    if self._cache is not None and isinstance(answer, Answer):
                        self._cache.keep(job, answer)
                self._baselines[at] = rows_of(answer, job.blanks)
        return self._baselines[at]

    @property
    def set_aside(self) -> list[Result]:
        """The claims that were needed and do not pass even without a mutant."""
        rows = (row for _, found in sorted(self._baselines.copy().items()) for row in found)
        return [row for row in rows if not holds(row) and not row.expects_refutation]

    def in_order(self, subject: Subject) -> list[int]:
        """Put first the claims that noticed other mutants of the function, then those known to pass."""
        with self._lock:
            kills = self._kills[subject.home]
            return sorted(subject.reaching_jobs, key=lambda at: (-kills[at], at not in self._baselines))

    def probes(self, jobs: Iterable[int]) -> list[Probe]:
        """A search is left out, since it has no inputs. The machine's random runs stand for it."""
        tasks = ((at, self.jobs[at].tasks[0]) for at in jobs if not self.jobs[at].is_left_out)
        return [
            Probe(at, self.configs[at], task.address.claim, self._hints.get(at, ()))
            for at, task in tasks
            if not task.is_search
        ]

    def credit(self, subject: Subject, at: int, arguments: Arguments | None) -> None:
        with self._lock:
            self._kills[subject.home][at] += 1
            if arguments is not None:
                others = (each for each in self._hints.get(at, ()) if each != arguments)
                self._hints[at] = (arguments, *others)[:_MOST_HINTS]
