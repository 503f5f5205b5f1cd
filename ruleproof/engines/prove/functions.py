"""Proves a contract or a theorem, case by case, and then the claims that the proof relies on."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.engines.findings import Finding, weakest
from ruleproof.engines.prove.small_scope import scouted
from ruleproof.engines.prove.unrolling import NO_INPUT, Deepening
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.enumeration import listed_values
from ruleproof.solvers.portfolio import Undecided
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.splitting import cases_in
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_BEFORE_SPLITTING = 4.0
_MOST_AUTOMATIC_CASES = 1024

Done = dict[Hashable, Finding]
"""Of the functions that a proof relies on. One that is under way is `unknown`, which breaks any circle."""


def prove_function(claim: FunctionClaim, deadline: Deadline, share: tuple[int, int] = (0, 1)) -> Finding:
    """`share` is `(i, n)`: of a theorem's cases, prove every n-th from the i-th."""
    return _whatever_happens(claim, deadline, lambda: _Proof(claim, deadline, {}).run(share))


def with_their_callees(
    findings: Iterable[Finding], callees: Collection[FunctionClaim], deadline: Deadline
) -> list[Finding]:
    """For findings that take implicit functions to have results."""
    done: Done = {}
    return [each if each.run else _with_callees(each, callees, deadline, done) for each in findings]


def _with_callees(
    finding: Finding, callees: Iterable[FunctionClaim], deadline: Deadline, done: Done
) -> Finding:
    for callee in callees if finding.verdict.strength > 0 else ():
        if (key := (callee.declaration, callee.owner)) not in done:
            done[key] = Finding(Verdict.UNKNOWN, "it relies on this claim in turn")
            proof = _Proof(callee, deadline, done)
            done[key] = _whatever_happens(callee, deadline, proof.for_a_caller)
        verdict, reason = done[key].verdict, done[key].reason
        if verdict is Verdict.BOUNDED and callee.declaration.is_implicit:
            notes = [finding.reason, f"{callee.subject} has a result: {reason}"]
            finding = Finding(Verdict.BOUNDED, "; ".join(filter(None, notes)))
        elif verdict is not Verdict.PROVED:
            why = f"it calls {callee.subject}, whose own claim is {verdict}"
            return Finding(Verdict.UNKNOWN, f"{why}: {reason}" if reason else why)
    return finding


def _whatever_happens(claim: FunctionClaim, deadline: Deadline, prove: Callable[[], Finding]) -> Finding:
    try:
        return prove()
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), claim.place).text)
    except Undecided as undecided:
        return Finding(Verdict.UNKNOWN, str(undecided))
    except OutOfTime:
        return Finding(Verdict.UNKNOWN, deadline.excuse)


class _Proof:
    def __init__(self, claim: FunctionClaim, deadline: Deadline, done: Done) -> None:
        self.claim, self.deadline = claim, deadline
        done.setdefault((claim.declaration, claim.owner), Finding(Verdict.UNKNOWN, "it relies on itself"))
        self._cases = Deepening(claim, deadline, partial(_with_callees, done=done))

    def for_a_caller(self) -> Finding:
        """Only induction also shows that a recursive function gives one result for the same arguments."""
        if self.claim.declaration.is_implicit:
            return self.run((0, 1))
        obligation = self._cases.maker(Limits(), self.deadline).obligation(Case(), is_inductive=True)
        return self._cases.by_induction(obligation, Limits(), self.deadline)[0]

    def run(self, share: tuple[int, int]) -> Finding:
        def in_full(deadline: Deadline) -> Finding:
            return self._cases.with_a_result(self._by_cases(share, deadline), Limits(), deadline)

        return (
            in_full(self.deadline)
            if self.claim.effort.split
            else scouted(self._cases, self.deadline, in_full)
        )

    def _by_cases(self, share: tuple[int, int], deadline: Deadline) -> Finding:
        maker, splits = self._cases.maker(Limits(), deadline), self.claim.effort.split
        if splits or (parameter := self._best_split()) is None:
            return self._decide(cases_in(maker, splits, share), deadline)
        cases = list(cases_in(maker, (parameter,), share))
        # Try the whole for about as long as merely evaluating the cases would take,
        started = time.monotonic()
        maker.obligation(Case())
        if whole := self._as_a_whole(
            max(_BEFORE_SPLITTING, len(cases) * (time.monotonic() - started) / 2), deadline
        ):
            return whole
        # and once more if a case turns out to be little easier.
        started = time.monotonic()
        middle = self._decide([cases.pop(len(cases) // 2)], deadline)
        if middle.verdict is Verdict.REFUTED:
            return middle
        patience = len(cases) * (time.monotonic() - started) / 3
        if patience > 2 * _BEFORE_SPLITTING and (whole := self._as_a_whole(patience, deadline)):
            return whole
        return weakest(middle, self._decide(cases, deadline))

    def _as_a_whole(self, seconds: float, deadline: Deadline) -> Finding | None:
        try:
            return self._decide([Case()], deadline.within(min(seconds, deadline.left / 2)))
        except (OutOfTime, Undecided):
            return None

    def _best_split(self) -> str | None:
        """A parameter that picks a place, such as a move, beside one that holds many places."""
        sizes = {}
        for name, described in self.claim.parameters.items():
            if described.is_scalar:
                sizes[name] = len(listed_values(described) or ())
        usable = {name: size for name, size in sizes.items() if 1 < size <= _MOST_AUTOMATIC_CASES}
        return max(usable, key=usable.__getitem__) if usable and len(self.claim.parameters) > 1 else None

    def _decide(self, cases: Iterable[Case], deadline: Deadline) -> Finding:
        whole = Finding(Verdict.VACUOUS, NO_INPUT)
        for case in cases:
            whole = weakest(whole, self._cases.decide(case, deadline))
            if whole.verdict is Verdict.REFUTED:
                break
        return whole
