"""Gives a mutant to the engines, one claim at a time, and compares each verdict with the one without it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from ruleproof.driver.tasks import Address, Call
from ruleproof.engines.resources import Resources
from ruleproof.mutation.examples import Arguments
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.planting import MutatedAddress
from ruleproof.mutation.suite import Execute, Suite, holds, rows_of
from ruleproof.mutation.trials import passes_without_it
from ruleproof.project.digests import Dependencies, NotDigestible
from ruleproof.project.looseness import roots_of
from ruleproof.verdicts import Result, Verdict

_LEAST_SECONDS, _SLOWDOWN = 30.0, 5
"""Without `--timeout`, a claim with a mutant gets these seconds plus this multiple of its usual time."""

_REPLAY_SECONDS = 60.0
_SOME_CASES = (0, 13)
"""A share of a split. The count is prime, so that the cases do not all lie in one row of a table."""


class Failure(NamedTuple):
    job: int
    reason: str
    arguments: Arguments | None = None


def _with(mutant: Mutant, address: Address) -> Address:
    return MutatedAddress(address.root, address.claim, address.overrides, peers=address.peers, mutant=mutant)


def _are_unchanged(mutant: Mutant, addresses: Sequence[Address]) -> list[bool]:
    dependencies = cache(Dependencies)

    def meaning(address: Address) -> object:
        try:
            digest = dependencies(address.spec.package).digest(roots_of(address.open()))
        except (NotDigestible, RecursionError):
            return object()
        return object() if digest.leads_outside else digest.meaning

    return [meaning(each) == meaning(_with(mutant, each)) for each in addresses]


@dataclass
class Engines:
    mutant: Mutant
    suite: Suite
    execute: Execute
    timeout: float | None
    passed: list[int] = field(default_factory=list)
    """The jobs that have kept their verdicts."""
    doubts: list[str] = field(default_factory=list)
    """The reasons why some claim might still notice the mutant."""
    _run: set[int] = field(default_factory=set)
    _searched: list[Address] = field(default_factory=list)

    def leave_out_unchanged(self, jobs: Sequence[int]) -> None:
        """A claim that reads the same code and values as before keeps its verdict, as in the cache."""
        addresses = [self.suite.jobs[at].tasks[0].address for at in jobs]
        found = self.execute(Call(partial(_are_unchanged, self.mutant, addresses), _REPLAY_SECONDS))
        for at in itertools.compress(jobs, found) if isinstance(found, list) else ():
            self._run.add(at)
            self.passed.append(at)

    def in_some_cases(self, jobs: Iterable[int]) -> Failure | None:
        """Most faults show in most cases of a split, so a few of each come before all of any."""
        for at in jobs:
            if at not in self._run and self.suite.is_split(at) and not self.suite.jobs[at].is_left_out:
                [row, *_] = self._with_mutant(at, None, _SOME_CASES)
                if row.counterexample and (found := self._failure(at, row, is_proved=False)):
                    return found
        return None

    def in_full(self, jobs: Iterable[int]) -> Failure | None:
        return next(filter(None, (self._decided(at) for at in jobs if at not in self._run)), None)

    def _decided(self, at: int) -> Failure | None:
        suite, job, doubts = self.suite, self.suite.jobs[at], len(self.doubts)
        self._run.add(at)
        if job.tasks[0].is_stateful and job.tasks[0].address in self._searched:
            return None
        if job.is_left_out:
            self.doubts.append(f"{job.blanks[0].subject} is slow, and only --full checks it")
            return None
        before = None if suite.is_long(at) else self._baseline(at)
        if before is not None and not any(map(holds, before)):
            return None
        after = self._with_mutant(at, before)
        if found := self._judge(at, before, after):
            return found
        is_final = all(row.verdict.is_final for row in after)
        self._searched += [job.tasks[0].address] * is_final
        if len(self.doubts) == doubts:
            self.passed += suite.at_address(job.tasks[0].address) if is_final else [at]
        return None

    def _baseline(self, at: int) -> Sequence[Result]:
        rows = self.suite.baseline(at, self.execute)
        for row in rows:
            if not holds(row) and not row.expects_refutation:
                self.doubts.append(f"{row.subject} is {self.suite.standing_of(at)} even without a mutant")
        return rows

    def _with_mutant(
        self, at: int, before: Sequence[Result] | None, share: tuple[int, int] = (0, 1)
    ) -> tuple[Result, ...]:
        job = self.suite.jobs[at]
        task, address = job.tasks[0], job.tasks[0].address
        usual = task.options.timeout if before is None else _LEAST_SECONDS + _SLOWDOWN * before[0].seconds
        task = replace(
            task,
            share=share,
            address=_with(self.mutant, address),
            options=replace(task.options, timeout=self.timeout or usual, resources=Resources(1)),
        )
        return rows_of(self.execute(task), job.blanks)

    def _judge(self, at: int, before: Sequence[Result] | None, after: Sequence[Result]) -> Failure | None:
        """A long proof is made without the mutant only if the verdict with it leaves a doubt."""
        if before is None:
            if after[0].verdict is Verdict.PROVED:
                return None
            if after[0].counterexample and (found := self._failure(at, after[0], is_proved=False)):
                return found
            before = self._baseline(at)
        # A row keeps its kind and its line. Its words may become those of the contract that is broken.
        for old in filter(holds, before):
            rows = [row for row in after if (row.kind, row.line) == (old.kind, old.line)]
            if len(rows) > 1 and len(before) == len(after):
                rows = [after[before.index(old)]]
            for new in rows:
                if new.verdict.strength < 0 and (
                    found := self._failure(at, new, old.verdict is Verdict.PROVED)
                ):
                    return found
                if new.verdict.strength < old.verdict.strength or new.verdict is Verdict.UNKNOWN:
                    self.doubts.append(f"with it, {new.subject} is only {new.verdict}: {new.reason}")
            self.doubts += [f"with it, {old.subject} no longer claims {old.claim}"] * (not rows)
        return None

    def _failure(self, at: int, row: Result, is_proved: bool) -> Failure | None:
        """The engine has replayed the counterexample. The original must pass on it, unless it `is_proved`."""
        if (example := row.counterexample) is None:
            return Failure(at, f"{row.claim} is {row.verdict}: {row.reason}")
        if example.trace is not None:
            return Failure(at, example.error)
        check = Call(partial(passes_without_it, self.suite.claim(at), example.arguments), _REPLAY_SECONDS)
        is_sure = is_proved and not self.suite.jobs[at].tasks[0].lemmas  # Those have verdicts of their own.
        if is_sure or (self.suite.may_notice(at, None) and self.execute(check) is True):
            return Failure(at, example.error, example.arguments)
        return None
