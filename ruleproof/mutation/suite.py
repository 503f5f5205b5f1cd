"""The claims that may notice a mutant, with their verdicts without one and their kills so far."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ruleproof.declarations.sources import Place
from ruleproof.driver.cache import Cache
from ruleproof.driver.tasks import Address, Answer, Call, Task
from ruleproof.mutation.examples import Arguments
from ruleproof.mutation.memory import hashed
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.survey import Subject, Survey
from ruleproof.mutation.trials import Claimed, Hint
from ruleproof.verdicts import Result, Verdict

Execute = Callable[[Task | Call], object]
_MOST_HINTS = 12


def rows_of(answer: object, blanks: Sequence[Result]) -> tuple[Result, ...]:
    if isinstance(answer, Answer):
        return answer.results
    return tuple(replace(row, reason=str(answer)) for row in blanks)


def holds(row: Result) -> bool:
    return row.verdict.strength > 0 and not row.expects_refutation


class _Source(NamedTuple):
    """Where a hint comes from."""

    hint: Hint
    home: Place
    line: int
    has_killed: bool
    is_rare: bool
    """A long search or an engine has found it."""
    is_new: bool
    """It is of this run, and not of an earlier one."""


class Suite:
    """The threads of a run share this. A claim is decided without a mutant only once it is needed."""

    def __init__(self, survey: Survey, cache: Cache | None) -> None:
        self.jobs, self.configs, self._cache = survey.jobs, survey.configs, cache
        self._lengths = survey.lengths
        tasks = [job.tasks[0] for job in self.jobs]
        self.names = [repr((*each.address.claim, each.constants, each.is_stateful)) for each in tasks]
        self.by_name = {name: at for at, name in enumerate(self.names)}
        self.code_key = hashed(cache and cache.tools, survey.code_digest)
        self._keys = [cache.key_of(job) if cache else None for job in self.jobs]
        self._lock = threading.Lock()
        self._deciding = [threading.Lock() for _ in self.jobs]
        self._baselines: dict[int, tuple[Result, ...]] = {}
        self._kills: dict[Place, Counter[int]] = defaultdict(Counter)
        self._hints: list[_Source] = []

    def is_split(self, at: int) -> bool:
        return self._lengths[at].is_split

    def is_long(self, at: int) -> bool:
        return any(self._lengths[at])

    def key(self, at: int, subject: Subject) -> str | None:
        """A digest of what the job's verdict with a mutant of the subject depends on.

        The job's own key covers the values that the import computes, but not the text that computes them.
        """
        key = self._keys[at]
        return hashed(self.code_key, key) if key and subject.runs_at_import else key

    def baseline(self, at: int, execute: Execute | None) -> tuple[Result, ...]:
        """Without `execute`, there are no rows unless they are known already."""
        job = self.jobs[at]
        with self._deciding[at]:
            if at not in self._baselines:
                answer: object = self._cache.answer_to(job) if self._cache else None
                if answer is None:
                    if execute is None:
                        return ()
                    answer = execute(job.tasks[0])
                    if self._cache is not None and isinstance(answer, Answer):
                        self._cache.keep(job, answer)
                self._baselines[at] = rows_of(answer, job.blanks)
        return self._baselines[at]

    def may_notice(self, at: int, execute: Execute | None) -> bool:
        """Whether the claim is not known to fail anyway. A long proof is not made just to find that out."""
        return all(map(holds, self.baseline(at, None if self.is_long(at) else execute)))

    def standing_of(self, at: int) -> Verdict:
        """The weakest verdict, since a search that stops at a failure leaves its other goals unknown."""
        rows = (row for row in self._baselines[at] if not row.expects_refutation)
        return min((row.verdict for row in rows), key=lambda each: each.strength)

    @property
    def set_aside(self) -> list[Result]:
        """The claims that were needed and do not pass even without a mutant."""
        found = sorted(self._baselines.copy().items())
        rows = (
            (at, row) for at, rows in found for row in rows if not holds(row) and not row.expects_refutation
        )
        return [row for at, row in rows if row.verdict is self.standing_of(at)]

    def in_order(self, subject: Subject) -> list[int]:
        """Put first the claims that noticed other mutants of the function."""
        with self._lock:
            kills = self._kills[subject.home]
            return sorted(subject.reaching_jobs, key=lambda at: -kills[at])

    def at_address(self, address: Address) -> list[int]:
        """A machine has two jobs: its search, and its random runs."""
        return [at for at, job in enumerate(self.jobs) if job.tasks[0].address == address]

    def claim(self, at: int) -> Claimed:
        return Claimed(at, self.configs[at], self.jobs[at].tasks[0].address.claim)

    def claims(self, jobs: Iterable[int]) -> list[Claimed]:
        """A search is left out, since it has no inputs. The machine's random runs stand for it."""
        return [self.claim(at) for at in jobs if not self.jobs[at].tasks[0].is_search]

    def hint(self, at: int, arguments: Arguments) -> Hint:
        return Hint(self.claim(at), tuple(arguments.items()))

    def hint_from(self, witness: Sequence[Any]) -> Hint | None:
        return (
            self.hint(self.by_name[witness[0]], witness[1])
            if witness and witness[0] in self.by_name
            else None
        )

    def hints_for(self, mutant: Mutant, subject: Subject, *, is_new: bool = False) -> list[Hint]:
        """The inputs that have shown the mutants nearest to this one, or have come close to showing them.

        The latest that were hard to find follow, since such an input is often rare in other ways too.
        """

        def distance(source: _Source) -> tuple[bool, int]:
            return source.home != subject.home, abs(source.line - mutant.start[0])

        with self._lock:
            known = [each for each in reversed(self._hints) if each.is_new >= is_new]
        near = sorted((each for each in known if each.home.file == subject.home.file), key=distance)
        kills = dict.fromkeys(each.hint for each in near if each.has_killed)
        leads = dict.fromkeys(each.hint for each in near if not each.has_killed and each.home == subject.home)
        far = dict.fromkeys(
            each.hint for each in known if each.is_rare and each.hint.claim.job in subject.reaching_jobs
        )
        parts = [*kills][:_MOST_HINTS], [*leads][: _MOST_HINTS // 2], [*far][:_MOST_HINTS]
        return list(dict.fromkeys(hint for part in parts for hint in part))

    def credit(self, subject: Subject, at: int) -> None:
        with self._lock:
            self._kills[subject.home][at] += 1

    def offer(
        self, mutant: Mutant, hint: Hint, *, has_killed: bool, is_rare: bool = False, is_new: bool = True
    ) -> None:
        with self._lock:
            self._hints.append(_Source(hint, mutant.home, mutant.start[0], has_killed, is_rare, is_new))
