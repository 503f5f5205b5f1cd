"""Decides one case of a claim: by induction where its loops and recursion allow that, else by unrolling.

Where the evaluator had to cut a loop short, the solver is asked whether any input gets that far.
If none does the proof is complete; otherwise the limit is raised, until time says stop.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from ruleproof import logic
from ruleproof.budget import Budget, Deadline, OutOfTime
from ruleproof.engines.findings import Finding, weakest
from ruleproof.engines.prove.witnesses import always_has_a_result
from ruleproof.logic import Term, negate
from ruleproof.logic.divisibility import is_long_division, remainder_facts
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.enumeration import is_finite
from ruleproof.runtime.truncation import near_zero
from ruleproof.solvers.portfolio import Undecided
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligation, Obligations
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import UNORDERED
from ruleproof.verdicts import Verdict

_FOR_NARROWING = 0.03
"""Of the time that is left. A range that stays unbounded rules out the theories that suit boards."""

_FOR_DEEPENING = 10.0
_FOR_INDUCTION = 20.0
_FOR_LONG_DIVISION = 3.0
_REACH, _FURTHER = 31, 4095
"""Of the integers that are covered, and of those among which a failure is then looked for."""

_MOST_DIVISIONS = 3
_MOST_UNROLLING = 256
_LONGEST = 8
NO_INPUT = "no input meets the types, the invariants and the preconditions"

Trust = Callable[[Finding, Sequence[FunctionClaim], Deadline], Finding]
"""Weakens a finding by the claims that it relies on."""


class Deepening:
    def __init__(self, claim: FunctionClaim, deadline: Deadline, trust: Trust) -> None:
        self.claim, self.deadline, self._trust = claim, deadline, trust
        self.is_met = False
        """Whether some input is known to meet the hypotheses."""
        self.takes_own_result = False
        """Whether it is implicit, and its results are too many to have been tried each."""
        self._circuit = Circuit()
        self._makers: dict[Limits, Obligations] = {}

    def maker(self, limits: Limits, deadline: Deadline) -> Obligations:
        if limits not in self._makers:
            self._makers[limits] = Obligations(self.claim, limits, Budget(deadline))
            self._makers[limits].is_impossible = self._is_impossible
        self._makers[limits].charge_to(Budget(deadline))
        return self._makers[limits]

    def _is_impossible(self, condition: Term) -> bool:
        patience = self.deadline.within(max(2.0, _FOR_NARROWING * self.deadline.left))
        try:
            return satisfy(condition, patience, circuit=self._circuit) is None
        except (OutOfTime, Undecided):
            return False

    def decide(self, case: Case, deadline: Deadline, *, is_inductive: bool = True) -> Finding:
        limits: Limits | None = Limits()
        best, remarks = None, list[str]()
        while limits is not None:
            try:
                obligation = self.maker(limits, deadline).obligation(case, is_inductive=is_inductive)
                remarks += obligation.remarks
                if not obligation.is_abstract and best is None and _divides_round_after_round(obligation):
                    best, limits = self._with_long_division(case, obligation, deadline), None
                elif not obligation.is_abstract:
                    best, limits = self.relying(obligation, limits, deadline)
                elif (found := self.by_induction(obligation, limits, deadline))[0].verdict.strength > 0:
                    best, limits = found
                elif best is None:
                    remarks.append(f"induction fails: {found[0].reason}")
                    best, limits = self.decide(case, deadline, is_inductive=False), None
                else:
                    break
            except (OutOfTime, Undecided, RecursionError):
                if best is None:
                    raise
                break
            if self.takes_own_result:  # That a result exists is shown at the first limits.
                break
            if best.verdict is Verdict.BOUNDED:
                # Over finite types the deepening comes to an end, and is worth waiting for.
                is_promising = all(map(is_finite, self.claim.parameters.values()))
                deadline = deadline.within(0.8 * deadline.left if is_promising else _FOR_DEEPENING)
        assert best is not None
        if best.verdict is Verdict.BOUNDED:
            return replace(best, reason="; ".join(dict.fromkeys([str(best.reason), *remarks])))
        return best

    def with_a_result(self, finding: Finding, limits: Limits, deadline: Deadline) -> Finding:
        """An implicit function also claims that each input has a result."""
        declaration = self.claim.declaration
        is_open = declaration.is_implicit and declaration.fault is None and self.takes_own_result
        if finding.verdict.strength <= 0 or not is_open:
            return finding
        found = always_has_a_result(self.maker(limits, deadline), deadline)
        if found.verdict is finding.verdict is Verdict.BOUNDED:
            return Finding(Verdict.BOUNDED, f"{finding.reason}; {found.reason}")
        return weakest(finding, found)

    def _with_long_division(self, case: Case, obligation: Obligation, deadline: Deadline) -> Finding:
        """On integers of any size Z3 can stall in such rounds, past any timeout. Small ones are covered."""

        def within(reach: int) -> Case:
            return replace(
                case, domains={**case.domains, **{v.data: near_zero(v.domain, reach) for v in wide}}
            )

        if not (wide := [each for each in obligation.inputs.variables if not each.domain.is_finite]):
            return self.relying(obligation, Limits(), deadline)[0]
        ranges = {each.data: near_zero(each.domain, _REACH) for each in wide}
        finding = self.decide(within(_REACH), deadline, is_inductive=False)
        if finding.verdict is Verdict.PROVED:
            with contextlib.suppress(OutOfTime, Undecided):
                patience = deadline.within(min(_FOR_LONG_DIVISION, deadline.left / 3))
                further = self.maker(Limits(), patience).obligation(within(_FURTHER))
                if (found := self.relying(further, Limits(), patience)[0]).verdict is Verdict.REFUTED:
                    return found
        notes = [f"{name} in {each.low}..{each.high}" for name, each in ranges.items()]
        if finding.verdict is Verdict.VACUOUS:
            return Finding(Verdict.UNKNOWN, f"no input was checked within the limits: {'; '.join(notes)}")
        if finding.verdict.strength <= 0:
            return finding
        return Finding(Verdict.BOUNDED, "; ".join(filter(None, [*notes, finding.reason])))

    def by_induction(
        self, obligation: Obligation, limits: Limits, deadline: Deadline
    ) -> tuple[Finding, Limits | None]:
        """What was supposed may allow more than really happens, so only a proof counts."""
        patience = deadline.within(min(_FOR_INDUCTION, deadline.left / 2))
        try:
            finding, wider = self.relying(obligation, limits, patience)
        except (OutOfTime, Undecided):
            return Finding(Verdict.UNKNOWN, "Z3 did not decide its step"), None
        if finding.verdict is Verdict.REFUTED:
            return Finding(Verdict.UNKNOWN, "the invariants and contracts say too little"), None
        reason = finding.reason and finding.reason.replace(UNORDERED, "a loop changes more than integers")
        return replace(finding, reason=reason), wider

    def relying(
        self, obligation: Obligation, limits: Limits, deadline: Deadline
    ) -> tuple[Finding, Limits | None]:
        finding, wider = self._at(obligation, limits, deadline)
        own = self.claim.declaration, self.claim.owner
        others = [each for each in obligation.relied_on if (each.declaration, each.owner) != own]
        self.takes_own_result |= own[0].is_implicit and len(others) < len(obligation.relied_on)
        finding = self._trust(finding, others, deadline)
        return finding, wider if finding.verdict.strength > 0 or not others else None

    def _at(
        self, obligation: Obligation, limits: Limits, deadline: Deadline
    ) -> tuple[Finding, Limits | None]:
        """The finding at these limits, and wider ones if they could improve on it."""

        def example(condition: Term, small: bool = False) -> dict[Term, int] | None:
            return satisfy(
                logic.both(obligation.assumed, condition), deadline, small=small, circuit=self._circuit
            )

        def reached(is_limit: bool) -> UnmodelledPath | None:
            unmodelled = {
                path: when for path, when in obligation.unmodelled.items() if path.is_limit == is_limit
            }
            if (model := example(logic.any_of(unmodelled.values()))) is None:
                return None
            return next(
                path
                for path, is_it in zip(unmodelled, evaluate(unmodelled.values(), model), strict=True)
                if is_it
            )

        failure = obligation.failure
        if not all(each.domain.is_finite for each in obligation.inputs.variables):
            failure = logic.both(failure, remainder_facts(failure))
        if (model := example(failure, small=not obligation.is_abstract)) is not None:
            arguments = {**obligation.inputs.concrete(model), **obligation.fixed}
            return Finding(Verdict.REFUTED, arguments=arguments, picks=obligation.inputs.picks(model)), None
        if (path := reached(is_limit=False)) is not None:
            return Finding(Verdict.UNSUPPORTED, path.text), None
        wider, notes = limits, list(obligation.cuts)
        if (path := reached(is_limit=True)) is not None:
            notes.append(f"up to {path.text}")
            wider = replace(wider, unrolling=min(2 * limits.unrolling, _MOST_UNROLLING))
        if obligation.inputs.layout.cuts:
            wider = replace(wider, length=min(limits.length + 2, _LONGEST))
        following = None if wider == limits else wider
        is_checked = logic.both(obligation.admitted, negate(logic.any_of(obligation.unmodelled.values())))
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


def _divides_round_after_round(obligation: Obligation) -> bool:
    cut = [when for path, when in obligation.unmodelled.items() if path.is_limit]
    return sum(map(is_long_division, logic.postorder(cut))) > _MOST_DIVISIONS
