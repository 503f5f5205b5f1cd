"""Classifies one mutant, by the cheapest means first: concrete inputs, a comparison, the engines."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from ruleproof.driver.tasks import Call
from ruleproof.mutation.examples import Arguments
from ruleproof.mutation.memory import Record, comparison_from, hashed
from ruleproof.mutation.mutants import Mutant
from ruleproof.mutation.outcomes import Comparison, Outcome, Status
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.proving import Engines, Failure
from ruleproof.mutation.searching import Lead, Patience
from ruleproof.mutation.suite import Execute, Suite
from ruleproof.mutation.survey import Subject
from ruleproof.mutation.trials import Hint, Trial, tried
from ruleproof.mutation.watching import Progress

_NO_SEARCH, _SHORT_SEARCH, _LONG_SEARCH = Patience(0, 0), Patience(0.08, 0.35), Patience(0.6, 1.8)
_COMPARISON_SECONDS = 60.0
_START_SECONDS, _SECONDS_PER_CLAIM = 30.0, 10.0


def _compared(
    mutant: Mutant, configs: Sequence[Configuration], seconds: float | None, seed: int
) -> Comparison:
    from ruleproof.mutation.comparing import compared, compared_at_import  # Only a worker needs Z3.

    # It may also differ at constants at which no claim reaches it, and then it is not equivalent.
    configs = [each for each in configs if Path(mutant.home.file) in each.original().contents]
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
        found = self._try_inputs(_NO_SEARCH, [own], [own.claim.job]) if own else None
        return found or self._try_inputs(_SHORT_SEARCH, self.suite.hints_for(self.mutant, self.subject))

    def _search(self) -> Outcome | None:
        may_be_same = self.subject.runs_at_import and self._progress < Progress.SPREAD
        comparison = self._comparison(None) if may_be_same else Comparison()
        if comparison.is_same and not self._doubts:
            return Outcome(self.mutant, Status.EQUIVALENT, comparison.reason, comparison=comparison)
        if self._was_searched:
            names = self.suite.by_name
            self._leads = {names[name]: Lead(*each) for name, each in self.record.searched[1].items()}
        elif found := self._try_inputs(_LONG_SEARCH, self.suite.hints_for(self.mutant, self.subject)):
            return found
        elif not self._doubts and not self._set_aside:
            leads = {self.suite.names[at]: list(each) for at, each in self._leads.items()}
            self.record.searched = [self._search_key, leads]
        return None

    def _decide(self) -> Outcome:
        hints = self.suite.hints_for(self.mutant, self.subject, is_new=self._was_searched)
        if any(each not in self._tried for each in hints) and (
            found := self._try_inputs(_SHORT_SEARCH, hints)
        ):
            return found
        if self.explanation is not None:
            return Outcome(self.mutant, Status.EXPLAINED, self.explanation)
        engines = Engines(self.mutant, self.suite, self._execute, self.settings.timeout, doubts=self._doubts)
        pending = [] if self.settings.is_quick else self._pending()
        if pending and self.subject.runs_at_import:
            engines.leave_out_unchanged([at for at in pending if self._key(at)])
        # A result that has differed on a valid input makes a kill likelier than a proof of equivalence.
        likely = [at for at in pending if self._closeness(at) >= Progress.SPREAD]
        short = (at for at in likely if not self.suite.is_long(at))
        if found := self._after(engines, engines.in_full(short) or engines.in_some_cases(likely)):
            return found
        seconds = None if self.settings.is_quick else self.settings.timeout or _COMPARISON_SECONDS
        comparison = self._comparison(seconds)
        if comparison.is_same and not comparison.bounds and not self._doubts:
            return Outcome(self.mutant, Status.EQUIVALENT, comparison.reason, comparison=comparison)
        if self.settings.is_quick and self._pending():
            self._doubts.append(self._how_close())
        if found := self._after(engines, engines.in_some_cases(at for at in pending if at not in likely)):
            return found
        for at in pending:
            if found := self._after(engines, engines.in_full([at])):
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
        if self.record.noticed and self.record.noticed[0] in self._keys:
            _, reason, claim = self.record.noticed
            return Outcome(self.mutant, Status.NOTICED, reason, claim)
        return None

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

    def _try_inputs(
        self, patience: Patience, hints: Sequence[Hint], jobs: Sequence[int] = ()
    ) -> Outcome | None:
        suite = self.suite
        hints = [each for each in hints if each not in self._tried]
        self._tried.update(hints)
        hints += (suite.hint(at, each.arguments) for at, each in self._leads.items())
        while claims := suite.claims(
            each for each in jobs or suite.in_order(self.subject) if each not in self._set_aside
        ):
            limit = _START_SECONDS + _SECONDS_PER_CLAIM * (len(claims) + patience.most)
            run = partial(tried, self.mutant, claims, hints, patience, self.settings.seed)
            trial = self._execute(Call(partial(run, runs_at_import=self.subject.runs_at_import), limit))
            if not isinstance(trial, Trial):
                return self._unless_explained(Status.UNDECIDED, f"running it: {trial}")
            if trial.error is None:
                self._doubts += filter(None, [trial.hang])
                self._leads |= trial.leads
                for at, lead in sorted(trial.leads.items(), key=lambda each: each[1].progress)[-1:]:
                    self._tried.add(hint := suite.hint(at, lead.arguments))
                    suite.offer(self.mutant, hint, has_killed=False)
                return None
            if trial.killer is None:
                return Outcome(self.mutant, Status.BROKEN, trial.error)
            if suite.may_notice(trial.killer, None if self.settings.is_quick else self._execute):
                return self._killed(trial.killer, trial.arguments, trial.error)
            self._set_aside.add(trial.killer)
        return None

    def _killed(self, at: int, arguments: Arguments | None, reason: str) -> Outcome:
        self.suite.credit(self.subject, at)
        if arguments is not None and (hint := self.suite.hint(at, arguments)) not in self._tried:
            self.suite.offer(self.mutant, hint, has_killed=True, is_rare=self._stage > 1)
        self.record.witness = [self.suite.names[at], arguments] if arguments is not None else []
        claim = self.suite.jobs[at].blanks[0].subject
        if (key := self._key(at)) is not None:
            self.record.noticed = [key, reason, claim]
        return Outcome(self.mutant, Status.NOTICED, reason, claim)

    # The comparison

    def _comparison(self, seconds: float | None) -> Comparison:
        """Without `seconds`, only what the import computes is compared."""
        reaching = (self.suite.configs[at] for at in sorted(self.subject.reaching_jobs))
        configs = list(dict.fromkeys([*reaching, *self.suite.configs]))
        key, keys = hashed(self.suite.code_key, configs), list(filter(None, self._keys))
        if self.record.compared[:1] == [key] and set(keys) & set(self.record.compared[1]):
            *_, spent, stored = self.record.compared
            known = comparison_from(stored)
            if (known.is_same and not known.bounds) or spent >= (seconds or 0) or known.difference:
                return known if seconds or not known.bounds else Comparison()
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

    def _pending(self) -> list[int]:
        """The jobs that have not kept their verdicts in an earlier run, the likeliest to notice first."""
        jobs = (at for at in self.suite.in_order(self.subject) if self._key(at) not in self.record.passed)
        return sorted(jobs, key=lambda at: (self.suite.jobs[at].tasks[0].is_stateful, -self._closeness(at)))

    def _closeness(self, at: int) -> int:
        return self._leads[at].progress if at in self._leads else 0

    def _after(self, engines: Engines, failure: Failure | None) -> Outcome | None:
        """Take note of what the engines have found."""
        kept = {*self.record.passed, *map(self._key, engines.passed)}
        self.record.passed = [key for key in self._keys if key and key in kept]
        return failure and self._killed(failure.job, failure.arguments, failure.reason)
