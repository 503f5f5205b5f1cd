"""Classifies one mutant, by the cheapest means first: concrete inputs, a comparison, the engines."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from ruleproof.driver.tasks import Call
from ruleproof.engines.resources import Resources
from ruleproof.mutation.examples import Arguments
from ruleproof.mutation.memory import Record, comparison_from, hashed
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Comparison, Outcome, Status
from ruleproof.mutation.planting import Configuration, MutatedAddress
from ruleproof.mutation.searching import Lead
from ruleproof.mutation.suite import Execute, Suite, holds, rows_of
from ruleproof.mutation.survey import Subject
from ruleproof.mutation.trials import Hint, Trial, passes_without_it, tried
from ruleproof.mutation.watching import Progress
from ruleproof.verdicts import Result, Verdict

_LEAST_SECONDS, _SLOWDOWN = 30.0, 5
"""Without `--timeout`, a claim with a mutant gets these seconds plus this multiple of its usual time."""

_SHORT_SEARCH, _LONG_SEARCH = 0.15, 2.0
_COMPARISON_SECONDS = 60.0
_START_SECONDS, _SECONDS_PER_CLAIM = 30.0, 10.0


def _compared(
    mutant: Mutant, configs: Sequence[Configuration], seconds: float | None, seed: int
) -> Comparison:
    from ruleproof.mutation.comparing import compared, compared_at_import  # Only a worker needs Z3.

    return compared(mutant, configs, seconds, seed) if seconds else compared_at_import(mutant, configs)


@dataclass(frozen=True)
class Settings:
    timeout: float | None = None
    seed: int = 0
    is_quick: bool = False
    """No solver and no search of a machine is run."""


@dataclass
class Classifier:
    """Each stage runs for all mutants before the next, which so profits from the inputs that they found."""

    mutant: Mutant
    subject: Subject
    suite: Suite
    record: Record
    settings: Settings
    explanation: str | None = None
    outcome: Outcome | None = None
    _stage: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _tried: set[Hint] = field(default_factory=set)
    _leads: dict[int, Lead] = field(default_factory=dict)
    _set_aside: set[int] = field(default_factory=set)
    _doubts: list[str] = field(default_factory=list)
    """The reasons why some claim might still notice the mutant."""

    STAGES = 3

    def advance(self, execute: Execute) -> None:
        """Run the next stage, unless the outcome is known."""
        with self._lock:
            if self.outcome is None:
                self._execute, self._stage = execute, self._stage + 1
                self.outcome = (self._glance, self._search, self._decide)[self._stage - 1]()

    # The stages

    def _glance(self) -> Outcome | None:
        if not self.subject.reaching_jobs:
            return self._unless_explained(Status.SURVIVED, "no claim reaches it")
        if found := self._remembered():
            return found
        if self._was_searched:
            return None
        own = self.suite.hint_from(self.record.witness)
        found = self._try_inputs(0, [own], [own.claim.job]) if own else None
        return found or self._try_inputs(_SHORT_SEARCH, self.suite.hints_for(self.subject))

    def _search(self) -> Outcome | None:
        comparison = self._comparison(None)
        if comparison.is_same and not self._doubts:
            return Outcome(self.mutant, Status.EQUIVALENT, comparison.reason, comparison=comparison)
        if self._was_searched:
            names = self.suite.by_name
            self._leads = {names[name]: Lead(*each) for name, each in self.record.searched[1].items()}
        elif found := self._try_inputs(_LONG_SEARCH, self.suite.hints_for(self.subject)):
            return found
        elif not self._doubts and not self._set_aside:
            leads = {self.suite.names[at]: list(each) for at, each in self._leads.items()}
            self.record.searched = [self._search_key, leads]
        return None

    def _decide(self) -> Outcome:
        hints = self.suite.hints_for(self.subject, is_new=self._was_searched)
        if any(each not in self._tried for each in hints) and (
            found := self._try_inputs(_SHORT_SEARCH, hints)
        ):
            return found
        if self.explanation is not None:
            return Outcome(self.mutant, Status.EXPLAINED, self.explanation)
        # A result that has differed on a valid input makes a kill likelier than a proof of equivalence.
        if self._progress >= Progress.SPREAD and (found := self._run_engines(is_promising=True)):
            return found
        comparison = self._comparison(self.settings.timeout or _COMPARISON_SECONDS)
        if comparison.is_same and not comparison.bounds and not self._doubts:
            return Outcome(self.mutant, Status.EQUIVALENT, comparison.reason, comparison=comparison)
        if found := self._run_engines(is_promising=False):
            return found
        if self._doubts or not (comparison.is_same or comparison.difference):
            reason = next(iter(self._doubts), f"no claim notices it, but {comparison.reason}")
            return Outcome(
                self.mutant, Status.UNDECIDED, reason, comparison=Comparison(None, comparison.difference)
            )
        status = Status.EQUIVALENT if comparison.is_same else Status.SURVIVED
        return Outcome(self.mutant, status, comparison.reason, comparison=comparison)

    def _unless_explained(self, status: Status, reason: str) -> Outcome:
        if self.explanation is not None:
            return Outcome(self.mutant, Status.EXPLAINED, self.explanation)
        return Outcome(self.mutant, status, reason)

    # What earlier runs have found

    def _remembered(self) -> Outcome | None:
        for at in self.subject.reaching_jobs if self.record.noticed else ():
            key, status, reason, claim = self.record.noticed
            if key == self._key(at):
                return Outcome(self.mutant, Status(status), reason, claim or None)
        return None

    def _noticed(self, at: int, status: Status, reason: str, claim: str = "") -> Outcome:
        if (key := self._key(at)) is not None:
            self.record.noticed = [key, status, reason, claim]
        return Outcome(self.mutant, status, reason, claim or None)

    def _key(self, at: int) -> str | None:
        return self.suite.key(at, self.subject)

    @property
    def _keys(self) -> list[str | None]:
        return [self._key(at) for at in self.subject.reaching_jobs]

    @property
    def _search_key(self) -> str | None:
        return None if None in self._keys else hashed(self._keys)

    @property
    def _was_searched(self) -> bool:
        return self._search_key is not None and self.record.searched[:1] == [self._search_key]

    # Concrete inputs

    @property
    def _progress(self) -> int:
        return max((each.progress for each in self._leads.values()), default=0)

    def _how_close(self) -> str:
        if self._progress >= Progress.SPREAD:
            function = max(self._leads.values(), key=lambda each: each.progress).function
            return f"it changes a result of {function}, but no claim has failed on the inputs that were tried"
        if self._progress == Progress.INFECTED:
            return (
                "it gives another value, but no function's result has changed on the inputs that were tried"
            )
        if self._progress == Progress.REACHED:
            return "it is reached, but has changed no result on the inputs that were tried"
        return "it has changed nothing on the inputs that were tried"

    def _try_inputs(self, seconds: float, hints: Sequence[Hint], jobs: Sequence[int] = ()) -> Outcome | None:
        suite = self.suite
        hints = [each for each in hints if each not in self._tried]
        self._tried.update(hints)
        hints += (suite.hint(at, each.arguments) for at, each in self._leads.items())
        while claims := suite.claims(
            each for each in jobs or suite.in_order(self.subject) if each not in self._set_aside
        ):
            limit = _START_SECONDS + _SECONDS_PER_CLAIM * (len(claims) + seconds)
            trial = self._execute(
                Call(partial(tried, self.mutant, claims, hints, seconds, self.settings.seed), limit)
            )
            if not isinstance(trial, Trial):
                return Outcome(self.mutant, Status.UNDECIDED, f"running it: {trial}")
            if trial.error is None:
                self._doubts += filter(None, [trial.hang])
                self._leads |= trial.leads
                return None
            if trial.killer is None:
                return Outcome(self.mutant, Status.BROKEN, trial.error)
            if suite.may_notice(trial.killer, None if self.settings.is_quick else self._execute):
                return self._killed(trial.killer, trial.arguments, trial.error)
            self._set_aside.add(trial.killer)
        return None

    def _killed(self, at: int, arguments: Arguments | None, reason: str) -> Outcome:
        self.suite.credit(self.subject, at, arguments)
        self.record.witness = [self.suite.names[at], arguments] if arguments is not None else []
        return self._noticed(at, Status.NOTICED, reason, self.suite.jobs[at].blanks[0].subject)

    # The comparison

    def _comparison(self, seconds: float | None) -> Comparison:
        """Without `seconds`, only what the import computes is compared."""
        configs = list(dict.fromkeys(self.suite.configs[at] for at in sorted(self.subject.reaching_jobs)))
        key, keys = hashed(self.suite.code_key, configs), list(filter(None, self._keys))
        if self.record.compared[:1] == [key] and set(keys) & set(self.record.compared[1]):
            *_, spent, stored = self.record.compared
            known = comparison_from(stored)
            if (known.is_same and not known.bounds) or spent >= (seconds or 0) or known.difference:
                return known if seconds or not known.bounds else Comparison()
        if seconds and self.settings.is_quick:
            return Comparison("it was not compared")
        compare = partial(_compared, self.mutant, configs, seconds, self.settings.seed)
        found = self._execute(Call(compare, _START_SECONDS + (seconds or _COMPARISON_SECONDS)))
        if not isinstance(found, Comparison):
            return Comparison(f"comparing it: {found}")
        if found.is_suspect:
            self._doubts.append(str(found.reason))
        else:
            self.record.compared = [key, keys, seconds or 0, asdict(found)]
        return found

    # The engines

    def _run_engines(self, *, is_promising: bool) -> Outcome | None:
        """Run the promising jobs, with which an input has come close, or else the others."""
        suite, searched = self.suite, list[object]()

        def closeness(at: int) -> int:
            return self._leads[at].progress if at in self._leads else 0

        order = sorted(
            suite.in_order(self.subject), key=lambda at: (suite.jobs[at].tasks[0].is_stateful, -closeness(at))
        )
        for at in (each for each in order if (closeness(each) >= Progress.SPREAD) == is_promising):
            job, task = suite.jobs[at], suite.jobs[at].tasks[0]
            if task.is_stateful and task.address in searched:
                continue
            if self._key(at) in self.record.passed:
                continue
            if self.settings.is_quick:
                self._doubts.append(self._how_close())
                return None
            if job.is_left_out:
                self._doubts.append(f"{job.blanks[0].subject} is slow, and only --full checks it")
                continue
            doubts = len(self._doubts)
            before = None if suite.is_long(at) else self._baseline(at)
            if before is not None and not any(map(holds, before)):
                continue
            after = self._with_mutant(at, before)
            if found := self._judge(at, before, after):
                return found
            is_final = all(row.verdict.is_final for row in after)
            searched += [task.address] * is_final
            if len(self._doubts) == doubts:
                twins = suite.at_address(task.address) if is_final else [at]
                self.record.passed = [key for key in self._keys if key in self.record.passed and key]
                self.record.passed += filter(None, (self._key(each) for each in twins))
        return None

    def _baseline(self, at: int) -> Sequence[Result]:
        rows = self.suite.baseline(at, self._execute)
        for row in rows:
            if not holds(row) and not row.expects_refutation:
                self._doubts.append(f"{row.subject} is {self.suite.standing_of(at)} even without a mutant")
        return rows

    def _with_mutant(self, at: int, before: Sequence[Result] | None) -> tuple[Result, ...]:
        job = self.suite.jobs[at]
        task, address = job.tasks[0], job.tasks[0].address
        usual = task.options.timeout if before is None else _LEAST_SECONDS + _SLOWDOWN * before[0].seconds
        task = replace(
            task,
            address=MutatedAddress(address.root, address.claim, address.overrides, mutant=self.mutant),
            options=replace(task.options, timeout=self.settings.timeout or usual, resources=Resources(1)),
        )
        return rows_of(self._execute(task), job.blanks)

    def _judge(self, at: int, before: Sequence[Result] | None, after: Sequence[Result]) -> Outcome | None:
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
                    self._doubts.append(f"with it, {new.subject} is only {new.verdict}: {new.reason}")
            self._doubts += [f"with it, {old.subject} no longer claims {old.claim}"] * (not rows)
        return None

    def _failure(self, at: int, row: Result, is_proved: bool) -> Outcome | None:
        """The engine has replayed the counterexample. The original must pass on it, unless it `is_proved`."""
        if (example := row.counterexample) is None:
            return self._noticed(
                at, Status.VACUOUS, f"{row.claim} is {row.verdict}: {row.reason}", row.subject
            )
        if example.trace is not None:
            return self._killed(at, None, example.error)
        check = Call(partial(passes_without_it, self.suite.claim(at), example.arguments), _COMPARISON_SECONDS)
        if is_proved or (self.suite.may_notice(at, None) and self._execute(check) is True):
            return self._killed(at, example.arguments, example.error)
        return None
