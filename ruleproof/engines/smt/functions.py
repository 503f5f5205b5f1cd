"""Proves a contract or a theorem, case by case.

Where the evaluator had to cut a loop short, the solver is asked whether any input gets that far.
If none does the proof is complete; otherwise the limit is raised, until time says stop.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

from ruleproof import terms
from ruleproof.engines.smt.portfolio import Undecided
from ruleproof.engines.smt.propositions import Circuit
from ruleproof.engines.smt.solver import satisfy
from ruleproof.language.deadline import Deadline, OutOfTime
from ruleproof.language.verdicts import Verdict
from ruleproof.project.claims import FunctionClaim
from ruleproof.project.enumeration import is_finite, listed_values
from ruleproof.project.findings import Finding, weakest
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.layout import Limits
from ruleproof.symbolic.obligations import Case, Obligation, Obligations
from ruleproof.symbolic.splitting import cases_in
from ruleproof.symbolic.values import Refusal
from ruleproof.terms import Term, negate
from ruleproof.terms.evaluate import evaluate

_BEFORE_SPLITTING = 4.0
_FOR_NARROWING = 0.03
"""Of the time that is left. A range that stays unbounded rules out the theories that suit boards."""

_FOR_DEEPENING = 10.0
_MOST_UNROLLING = 256
_LONGEST = 8
_MOST_AUTOMATIC_CASES = 1024
NO_INPUT = "no input meets the types, the invariants and the preconditions"


def prove_function(claim: FunctionClaim, deadline: Deadline, share: tuple[int, int] = (0, 1)) -> Finding:
    """`share` is `(i, n)`: of a theorem's cases, prove every n-th from the i-th."""
    try:
        return _Proof(claim, deadline).run(share)
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, Gap(str(refusal), claim.place).text)
    except Undecided as undecided:
        return Finding(Verdict.UNKNOWN, str(undecided))
    except OutOfTime:
        return Finding(Verdict.UNKNOWN, deadline.excuse)


class _Proof:
    def __init__(self, claim: FunctionClaim, deadline: Deadline) -> None:
        self.claim, self.deadline = claim, deadline
        self.is_met = False
        """Whether some input is known to meet the hypotheses."""
        self._circuit = Circuit()
        self._makers: dict[Limits, Obligations] = {}

    def _maker(self, limits: Limits, deadline: Deadline) -> Obligations:
        if limits not in self._makers:
            self._makers[limits] = Obligations(self.claim, limits, deadline)
            self._makers[limits].is_impossible = self._is_impossible
        self._makers[limits].ev.deadline = deadline
        return self._makers[limits]

    def _is_impossible(self, condition: Term) -> bool:
        patience = self.deadline.within(max(2.0, _FOR_NARROWING * self.deadline.left))
        try:
            return satisfy(condition, patience, circuit=self._circuit) is None
        except (OutOfTime, Undecided):
            return False

    def run(self, share: tuple[int, int]) -> Finding:
        maker, splits = self._maker(Limits(), self.deadline), self.claim.effort.split
        if splits or (parameter := self._best_split()) is None:
            return self._decide(cases_in(maker, splits, share), self.deadline)
        cases = list(cases_in(maker, (parameter,), share))
        # Try the whole for about as long as merely evaluating the cases would take,
        started = time.monotonic()
        maker.obligation(Case())
        if whole := self._as_a_whole(max(_BEFORE_SPLITTING, len(cases) * (time.monotonic() - started) / 2)):
            return whole
        # and once more if a case turns out to be little easier.
        started = time.monotonic()
        middle = self._decide([cases.pop(len(cases) // 2)], self.deadline)
        if middle.verdict is Verdict.REFUTED:
            return middle
        patience = len(cases) * (time.monotonic() - started) / 3
        if patience > 2 * _BEFORE_SPLITTING and (whole := self._as_a_whole(patience)):
            return whole
        return weakest(middle, self._decide(cases, self.deadline))

    def _as_a_whole(self, seconds: float) -> Finding | None:
        try:
            return self._decide([Case()], self.deadline.within(min(seconds, self.deadline.left / 2)))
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
            whole = weakest(whole, self._deepening(case, deadline))
            if whole.verdict is Verdict.REFUTED:
                break
        return whole

    def _deepening(self, case: Case, deadline: Deadline) -> Finding:
        limits: Limits | None = Limits()
        best = None
        while limits is not None:
            try:
                best, limits = self._at(self._maker(limits, deadline).obligation(case), limits, deadline)
            except (OutOfTime, Undecided, RecursionError):
                if best is None:
                    raise
                break
            if best.verdict is Verdict.BOUNDED:
                # Over finite types the deepening comes to an end, and is worth waiting for.
                is_promising = all(map(is_finite, self.claim.parameters.values()))
                deadline = deadline.within(0.8 * deadline.left if is_promising else _FOR_DEEPENING)
        assert best is not None
        return best

    def _at(
        self, obligation: Obligation, limits: Limits, deadline: Deadline
    ) -> tuple[Finding, Limits | None]:
        """The finding at these limits, and wider ones if they could improve on it."""

        def example(condition: Term, small: bool = False) -> dict[Term, int] | None:
            return satisfy(
                terms.both(obligation.assumed, condition), deadline, small=small, circuit=self._circuit
            )

        def reached(is_limit: bool) -> Gap | None:
            gaps = {gap: when for gap, when in obligation.gaps.items() if gap.is_limit == is_limit}
            if (model := example(terms.any_of(gaps.values()))) is None:
                return None
            return next(gap for gap, is_it in zip(gaps, evaluate(gaps.values(), model), strict=True) if is_it)

        if (model := example(obligation.failure, small=True)) is not None:
            return Finding(
                Verdict.REFUTED, arguments={**obligation.inputs.concrete(model), **obligation.fixed}
            ), None
        if (gap := reached(is_limit=False)) is not None:
            return Finding(Verdict.UNSUPPORTED, gap.text), None
        wider, notes = limits, list(obligation.cuts)
        if (gap := reached(is_limit=True)) is not None:
            notes.append(f"up to {gap.text}")
            wider = replace(wider, unrolling=min(2 * limits.unrolling, _MOST_UNROLLING))
        if obligation.inputs.layout.cuts:
            wider = replace(wider, length=min(limits.length + 2, _LONGEST))
        following = None if wider == limits else wider
        is_checked = terms.both(obligation.admitted, negate(terms.any_of(obligation.gaps.values())))
        self.is_met = self.is_met or example(is_checked) is not None
        if not notes:
            return Finding(
                Verdict.PROVED if self.is_met else Verdict.VACUOUS, None if self.is_met else NO_INPUT
            ), None
        if not self.is_met:
            return Finding(
                Verdict.UNKNOWN, f"no input was checked within the limits: {'; '.join(notes)}"
            ), following
        return Finding(Verdict.BOUNDED, "; ".join(notes)), following
