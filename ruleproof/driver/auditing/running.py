"""Decides a claim while gathering its evidence, and then runs each check of the audit on that.

A check runs in a fork. So it can be killed, and neither the spec's code that it runs nor the terms that it
builds have any effect on later claims.
"""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ruleproof import evidence
from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.driver.auditing import any_size, calls, transitions
from ruleproof.driver.auditing.answers import answer_again, answer_quantified
from ruleproof.driver.auditing.coverage import Coverage, Subject
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.driver.auditing.records import record_of
from ruleproof.driver.auditing.rewrites import Outline, RewriteChecker, stratified, with_ranges
from ruleproof.driver.auditing.watching import Branch, Rewrite, Watch
from ruleproof.driver.tasks import Answer, Task
from ruleproof.driver.workers.isolation import isolated
from ruleproof.driver.workers.process import TimedOut
from ruleproof.evidence import Note
from ruleproof.logic import postorder
from ruleproof.logic.symbols import has_symbols
from ruleproof.verdicts import Audit, Result, Verdict

_ALLOWANCES = {
    "inputs": (SECOND, 0.2),
    "states": (SECOND, 0.1),
    "rewrites": (2 * SECOND, 0.2),
    "queries": (3 * SECOND, 0.6),
    "quantified queries": (3 * SECOND, 0.6),
}
"""Each check gets so many steps, and so much of what the proof took, times the effort."""

_SECONDS_FOR_ANY_CHECK = 10
"""cvc5 does not count all of its work, so the clock ends a check after this, plus its share of time."""

_SECONDS_TO_STOP = 1.0
_LEAST_SHARE = SECOND // 2
_MOST_INHERITED = 100_000

_valid: set[Outline] = set()
"""The lemmas that earlier audits in this process have proved."""

_inherited: list[Rewrite] = []
"""The rewrites of earlier claims that no audit has accepted. Later claims reuse the terms that they made."""


def audited(task: Task, decide: Callable[[], Answer]) -> Answer:
    watch, started = Watch(), time.monotonic()
    work = Budget(Deadline(task.options.timeout + task.options.audit_seconds))
    try:
        with evidence.gathering() as notes, watch.watching():
            answer = decide()
    finally:
        _inherited[:] = [*watch.rewrites, *_inherited[:_MOST_INHERITED]]
    if not any(map(_is_proof, answer.results)):
        return answer
    auditor = _Auditor(task, notes, work, started)
    audit = auditor.run(watch.missed)
    rows = tuple(_with_audit(row, audit) if _is_proof(row) else row for row in answer.results)
    is_cut_short = auditor.deadline.has_expired or bool(audit.problems)  # The next run may get further.
    return replace(answer, results=rows, is_timed_out=answer.is_timed_out or is_cut_short)


def _is_proof(row: Result) -> bool:
    """A vacuous share of a claim's cases is a part of its proof too."""
    return row.verdict in (Verdict.PROVED, Verdict.VACUOUS)


def _with_audit(row: Result, audit: Audit) -> Result:
    if audit.disagreement is None:
        return replace(row, audit=audit)
    reason = f"the audit disagrees with the proof, which is Ruleproof's fault: {audit.disagreement}"
    return replace(row, verdict=Verdict.UNKNOWN, reason=reason, audit=audit)


class _Auditor:
    def __init__(self, task: Task, notes: Sequence[Note], proof: Budget, started: float) -> None:
        self._task, self._notes, self._spent = task, notes, proof.spent
        self._seconds = time.monotonic() - started
        self.deadline = proof.deadline.within(task.options.audit_seconds)
        self._tallies: list[Tally] = []
        self._problems: list[str] = []

    def _items(self, *sorts: evidence.Sort) -> list[Any]:
        return [each.item for each in self._notes if each.sort in sorts]

    def run(self, missed: int) -> Audit:
        self._check("inputs", {"cases": len(self._items("obligation", "machine"))}, self._compare_terms)
        for search in self._items("search"):
            from ruleproof.driver.auditing import searches  # It brings LLVM with it.

            self._check("states", {"states": searches.sample_size(search)}, partial(searches.compare, search))
        rewrites = with_ranges(_inherited)
        self._check("rewrites", {"rewrites": len(rewrites) + missed}, partial(_check_rewrites, rewrites))
        if not any(each.disagreement for each in self._tallies):
            _inherited.clear()
        queries = list({each.formula: each for each in reversed(self._items("query"))}.values())
        quantified = {each.formula: each for each in queries if has_symbols(postorder([each.formula]))}
        for name, answer, some in (
            ("queries", answer_again, [each for each in queries if each.formula not in quantified]),
            ("quantified queries", answer_quantified, list(quantified.values())),
        ):
            self._check(name, {name: len(some)}, partial(answer, some))
        confirmed = dict(sum((each.confirmed for each in self._tallies), Counter[str]()))
        for found in filter(None, (each.disagreement for each in self._tallies)):
            return Audit(confirmed, {}, (), str(found["disagreement"]), record_of(self._task, found))
        left = dict(sum((each.open for each in self._tallies), Counter[str]()))
        return Audit(confirmed, left, tuple(self._problems))

    def _check(
        self, name: str, wanted: dict[str, int], check: Callable[[Tally, Budget, Random], None]
    ) -> None:
        if not any(wanted.values()) or any(each.disagreement for each in self._tallies):
            return
        (least, share), options = _ALLOWANCES[name], self._task.options
        steps = options.effort * (least + share * self._spent)
        seconds = max(1, options.effort) * (_SECONDS_FOR_ANY_CHECK + share * self._seconds)
        seconds = min(seconds, self.deadline.left / 2)
        tally = Tally(Counter(wanted))

        def run() -> tuple[Tally, set[Outline], bool]:
            known, deadline = set(_valid), Deadline(seconds)
            try:
                with contextlib.suppress(OutOfBudget, OutOfTime):
                    check(tally, Budget(deadline, steps), Random(options.seed))
            except Disagreement as disagreement:
                tally.disagreement = disagreement.details
            return tally, _valid - known, deadline.has_expired

        try:
            self.deadline.check()
            tally, proved, is_late = isolated(
                run, seconds=min(seconds + _SECONDS_TO_STOP, self.deadline.left)
            )
            _valid.update(proved)
        except (TimedOut, OutOfTime):
            is_late = True
        except Exception as error:  # A fault of the audit says nothing about the proof.
            is_late, cause = False, (str(error) or repr(error)).splitlines()[-1]
            self._problems.append(f"the check of {name} broke off: {cause}")
        self.deadline.has_expired |= is_late
        self._tallies.append(tally)

    def _cases(self) -> Iterator[tuple[Note, list[Branch]]]:
        """Yield each obligation and machine, with the branches that were met since the one before it."""
        branches: list[Branch] = []
        for note in self._notes:
            if note.sort == "branch":
                branches.append(note.item)
            elif note.sort in ("obligation", "machine"):
                yield note, branches
                branches = []

    def _compare_terms(self, tally: Tally, budget: Budget, random: Random) -> None:
        cases, claim = list(self._cases()), self._task.address.open()
        random.shuffle(cases)
        for at, ((sort, item), branches) in enumerate(cases):
            budget.check()
            share, before = (
                budget.part(max(_LEAST_SHARE, budget.left / (len(cases) - at))),
                Counter(tally.confirmed),
            )
            is_any_size = (item.system if sort == "machine" else item).limits.is_any_size
            with contextlib.suppress(OutOfBudget):
                if sort == "machine" and is_any_size:
                    subjects = list(transitions.subjects_for_any_size(item, share))
                elif sort == "machine":
                    subjects = list(transitions.subjects_of(item))
                elif is_any_size:
                    subjects = list(any_size.subjects_of(item, share))
                else:
                    is_own = item.proof.claim.function is getattr(claim, "function", None)
                    subjects = _two_at_most(
                        calls.subjects_of(item, is_own and self._task.share[1] == 1, share)
                    )
                for done, subject in enumerate(subjects):
                    with contextlib.suppress(OutOfBudget):
                        part = share.part(share.left / (len(subjects) - done))
                        Coverage(subject, tally, part, random).cover(branches)
            # With symbols, a search that ends without an input does not show that there is none.
            if (share.left and not is_any_size) or tally.confirmed["inputs"] > before["inputs"]:
                tally.confirm("cases")


def _two_at_most(subjects: Iterator[Subject]) -> list[Subject]:
    found: list[Subject] = []
    with contextlib.suppress(OutOfBudget):
        found.extend(itertools.islice(subjects, 2))
    return found


def _check_rewrites(rewrites: list[Rewrite], tally: Tally, budget: Budget, random: Random) -> None:
    RewriteChecker(_valid, tally, budget).check(stratified(rewrites, random))
