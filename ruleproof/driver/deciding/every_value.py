"""The results for a claim with free constants: a proof for all their values, or else trials at some.

A trial is an ordinary task, so a failure is replayed, saved and reported at its own values.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ruleproof import evidence
from ruleproof.budget import Budget, Deadline
from ruleproof.declarations.deferred import unless_deferred
from ruleproof.declarations.sources import modules_in, tree_of
from ruleproof.driver.tasks import Address, Answer, Command, Task
from ruleproof.driver.workers.isolation import isolated
from ruleproof.driver.workers.process import TimedOut
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.any_value import NAME, WHOLE, Attempt, for_any_value
from ruleproof.language.errors import RuleproofError
from ruleproof.project.generic.copy import NotGeneric, generic_copy
from ruleproof.verdicts import Engine, Result, Verdict, resting_on

Values = Mapping[str, int]

_SMALL, _LARGE = (0, 1, 2, 3, 4, 5, 6, -1), (8, 16, 32, 64, 128, 1024)
_SECONDS_FOR_A_TRIAL, _SECONDS_FOR_TRIALS, _SECONDS_FOR_A_SUSPECT = 10.0, 40.0, 60.0
_MOST_LITERALS, _MOST_STATES, _VAST = 8, 200_000, 2**31


def for_every_value(task: Task, decide: Callable[[Task], Answer]) -> Answer:
    """`decide` answers a task whose constants all have values."""
    deadline = Deadline(task.options.timeout)
    trials = _Trials(task, decide, deadline)
    attempt = _unproved("`test` only tries values")
    if trials.open_rows(attempt) and task.command is not Command.TEST:
        attempt = _attempt(task, Budget(deadline.within(deadline.left / 2), effort=task.options.effort))
    trials.run(attempt)
    return trials.answer(attempt)


def _unproved(why: str) -> Attempt:
    return Attempt({WHOLE: Finding(Verdict.UNSUPPORTED, why)}, [])


def _attempt(task: Task, budget: Budget) -> Attempt:
    address = task.address
    if address.fault is not None:
        return _unproved("a fault is tried only at single values")

    def prove() -> Attempt:
        spec = generic_copy(address.spec, address.free, [address.claim.module, *address.peers])
        module = spec.module(address.claim.module)
        with evidence.gathering() as notes:
            found = for_any_value(spec, module, address.claim.name, budget)
        for each in notes:  # CPython cannot run this copy, so an audit has only its queries to check.
            if each.sort == "query":
                evidence.note(*each)
        return found

    try:
        return unless_deferred(prove, lambda read: _unproved(str(read)))
    except (NotGeneric, RuleproofError) as error:
        return _unproved(str(error))


class _Trials:
    def __init__(self, task: Task, decide: Callable[[Task], Answer], deadline: Deadline) -> None:
        self._task, self._decide, self._deadline = task, decide, deadline
        self._free = task.address.free
        first = self._at({}, deadline.left / 2)
        constants = first.address.constants
        self._first = {name: int(str(constants[name])) for name in self._free}
        self._answers: list[tuple[Values, Answer]] = [(self._first, decide(first))]
        self._rows = self._answers[0][1].results
        self._is_cut_short, self._remarks = False, list[str]()

    def _at(self, values: Values, seconds: float) -> Task:
        task = self._task
        options = replace(task.options, timeout=seconds)
        if values and options.max_states is None:
            options = replace(options, max_states=_MOST_STATES)
        return replace(task, address=task.address.at(values), options=options, fallbacks=())

    def _found(self, at: int) -> Iterator[tuple[Values, Answer, int]]:
        """The row of each trial that is about the same as this row of the first."""
        own = self._rows[at]
        for values, answer in self._answers:
            goals = [answer.replays.get(n, (None, None))[1] for n in range(len(answer.results))]
            wanted = (self._answers[0][1].replays.get(at, (None, None))[1] or ("", own.claim))[1]
            for n, (row, goal) in enumerate(zip(answer.results, goals, strict=True)):
                if len(self._rows) == len(goals) == 1 or (goal[1] if goal else row.claim) == wanted:
                    yield values, answer, n

    def _verdicts(self, at: int) -> list[Verdict]:
        return [answer.results[n].verdict for _, answer, n in self._found(at)]

    def _finding(self, at: int, attempt: Attempt) -> Finding:
        others = attempt.findings.get(WHOLE, Finding(Verdict.UNSUPPORTED, "induction does not decide it"))
        is_whole = len(self._rows) == 1 and self._rows[0].expects_refutation and WHOLE not in attempt.findings
        return others if is_whole else attempt.findings.get(self._rows[at].claim, others)

    def _is_proved(self, at: int, attempt: Attempt) -> bool:
        """A trial that passes shows that the proof is not vacuous."""
        is_inhabited = any(each.strength > 0 for each in self._verdicts(at))
        return is_inhabited and self._finding(at, attempt).verdict is Verdict.PROVED

    def open_rows(self, attempt: Attempt) -> list[int]:
        rows = (at for at in range(len(self._rows)) if Verdict.REFUTED not in self._verdicts(at))
        return [at for at in rows if not self._is_proved(at, attempt)]

    def _has_failed(self) -> bool:
        rows = (row for _, answer in self._answers for row in answer.results)
        return any(row.verdict is Verdict.REFUTED and not row.expects_refutation for row in rows)

    def run(self, attempt: Attempt) -> None:
        """Values that are no smaller than some which took too long are not tried."""
        effort, too_large, tried = (
            max(1, self._task.options.effort),
            list[Values](),
            list[Values]([self._first]),
        )
        shared: Deadline | None = None
        for values in [*attempt.suspects, *self._others()]:
            if self._has_failed() or not self.open_rows(attempt):
                return
            if values in tried or any(all(values[n] >= each[n] for n in each) for each in too_large):
                continue
            tried.append(values)
            if values in attempt.suspects:
                seconds = min(_SECONDS_FOR_A_SUSPECT * effort, self._deadline.left / 2)
            else:
                shared = shared or self._deadline.within(
                    min(_SECONDS_FOR_TRIALS * effort, self._deadline.left / 2)
                )
                seconds = min(_SECONDS_FOR_A_TRIAL * effort, shared.left)
            if not (seconds and self._ends(values, seconds)):
                too_large.append(values)
                self._is_cut_short = True

    def _ends(self, values: Values, seconds: float) -> bool:
        """It runs in a fork, since even the import may take any time. The spec may refuse the values."""
        with contextlib.suppress(RuleproofError):
            try:
                answer = isolated(partial(self._decide, self._at(values, seconds / 2)), seconds=seconds)
            except TimedOut:
                return False
            if max(map(abs, values.values())) > _VAST and any(map(_is_out_of_room, answer.results)):
                self._remarks.append(
                    f"a size passes CPython's limit at {_listed([values])}; let the spec refuse that"
                )
                return True
            self._answers.append((values, answer))
            return not answer.is_timed_out
        return True

    def _others(self) -> Iterator[Values]:
        """Small values, those beside the numbers in the spec's text, and large ones."""
        trees = map(tree_of, modules_in(self._task.address.spec.package))
        written = {each.value for tree in trees for each in ast.walk(tree) if _is_a_number(each)}  # type: ignore[attr-defined]
        beside = {each + step for each in sorted(written)[:_MOST_LITERALS] for step in (0, 1)}
        for value in (*_SMALL, *sorted({*beside, *_LARGE})):
            yield from ({**self._first, name: value} for name in self._free)
            yield dict.fromkeys(self._free, value)

    def answer(self, attempt: Attempt) -> Answer:
        rows: list[Result] = []
        replays: dict[int, tuple[Address, tuple[str, str] | None]] = {}
        for at in range(len(self._rows)):
            found = list(self._found(at))
            failed = [each for each in found if each[1].results[each[2]].verdict is Verdict.REFUTED]
            if failed:
                _, answer, n = failed[0]
                rows.append(answer.results[n])
                replays |= {at: answer.replays[n]} if n in answer.replays else {}
            else:
                passed = [(values, answer.results[n]) for values, answer, n in found]
                rows.append(self._row(self._finding(at, attempt), passed))
        for _, answer in self._answers[1:]:  # A goal may exist only at some values.
            for n, row in enumerate(answer.results):
                if row.verdict is Verdict.REFUTED and not row.expects_refutation and row not in rows:
                    replays |= {len(rows): answer.replays[n]} if n in answer.replays else {}
                    rows.append(row)
        is_timed_out = self._is_cut_short or any(each.is_timed_out for _, each in self._answers)
        return Answer(tuple(rows), self._answers[0][1].explorations, replays, is_timed_out)

    def _row(self, finding: Finding, trials: Sequence[tuple[Values, Result]]) -> Result:
        passed = [(values, row) for values, row in trials if row.verdict.strength > 0]
        best = max((row for _, row in passed), key=lambda row: row.verdict.strength, default=trials[0][1])
        row = replace(best, constants=self._task.address.constants)
        if passed and finding.verdict is Verdict.PROVED:
            return replace(
                row,
                verdict=Verdict.PROVED,
                engine=Engine.SMT,
                reason=finding.reason,
                strategies=(NAME,),
                assumes=tuple(sorted({*finding.assumes, *best.assumes})),
                failed_check=None,
            )
        why = f"no proof for every value: {next(iter(self._remarks), finding.reason)}"
        if not passed:
            weak = Verdict.UNKNOWN if row.verdict is Verdict.VACUOUS else row.verdict
            note = f"at {_listed([trials[0][0]])}" + f"; {why}" * (finding.verdict is not Verdict.PROVED)
            return replace(row, verdict=weak).noting(note)
        alike = [(values, each) for values, each in passed if each.verdict is best.verdict]
        verdict = Verdict.BOUNDED if best.verdict is Verdict.PROVED else best.verdict
        where = f"{best.verdict} at {_listed([values for values, _ in alike])}"
        reason = "; ".join(
            filter(None, [where, None if best.verdict is Verdict.PROVED else best.reason, why])
        )
        row = replace(row, verdict=verdict, reason=reason, failed_check=finding.failed_check)
        return resting_on(row, (each for _, each in alike))


def _is_out_of_room(row: Result) -> bool:
    return row.counterexample is not None and row.counterexample.error.startswith(
        ("OverflowError", "MemoryError")
    )


def _is_a_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int and node.value >= max(_SMALL)


def _listed(every: Sequence[Values]) -> str:
    rows = sorted(tuple(each.values()) for each in every)
    if len(names := list(every[0])) == 1:
        return f"{names[0]} = {', '.join(str(each) for (each,) in rows)}"
    return f"({', '.join(names)}) = {', '.join(map(str, rows))}"
