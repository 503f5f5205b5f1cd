"""The state that proof strategies work on: one `Proof` for a claim, and a `Subgoal` for each of its cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ruleproof.budget import Budget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.failed_induction import FailedStep
from ruleproof.logic import Term
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.enumeration import is_finite
from ruleproof.solvers import options
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS, Problem, Strategy, schedule
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.obligations.spelling import Spelling
from ruleproof.symbolic.state.lemmas import Lemmas
from ruleproof.symbolic.state.limits import Limits
from ruleproof.verdicts import Verdict

USUAL = Limits()

Discharge = Callable[[Finding, Sequence[FunctionClaim], Budget], Finding]
"""It proves the claims that a finding relies on, and weakens the finding by any that it cannot."""

Hunt = Callable[[Sequence[Mapping[str, Any]], bool], Finding | None]
"""It runs the claim on the given inputs, on small ones if it is asked to, and then on large ones.

It returns a failure if it finds one, and else `tested` if any input met the hypotheses.
"""


class Outcome(NamedTuple):
    finding: Finding
    wider: Limits | None = None
    """The limits to try next, if others could give a stronger finding."""


class Discharged(NamedTuple):
    """An obligation that no input fails, with nothing cut. An audit compares it with CPython."""

    proof: Proof
    obligation: Obligation
    limits: Limits


class Proof:
    """What the subgoals of one claim share."""

    def __init__(
        self,
        claim: FunctionClaim,
        budget: Budget,
        strategies: Sequence[Strategy[Subgoal, Outcome]],
        discharge: Discharge,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        self.claim, self.budget, self.share = claim, budget, share
        self.strategies, self.discharge = strategies, discharge
        self.is_inhabited = False
        """Some input is known to meet the hypotheses."""
        self.assumes_own_result = False
        """The function is implicit, and an obligation has taken for granted that it has a result."""
        self.failed_steps: list[FailedStep] = []
        """Where induction has failed, in the cases that were not proved by other means."""
        self.leads: list[Mapping[str, Any]] = []
        """Inputs that reach code which is not modelled. They are worth running."""
        self.remarks: dict[str, None] = {}
        """Why the cited lemmas gave no proof."""
        self.assumed: set[str] = set()
        """What a proof from lemmas has assumed."""
        self.has_tried_any_size = False
        self.lemmas = Lemmas()
        """What the evaluations for any size have taken from other claims, and seen of this one."""
        self.may_guess = True
        """Inference has not yet failed on any case."""
        self.has_guessed_in_vain = False
        """It has failed on the whole claim, although all that the claim does was modelled."""
        self.hunt: Hunt | None = None
        self.spelling = Spelling(claim.parameters.values())
        self._circuit = Circuit()
        self._by_limits: dict[Limits, Obligations] = {}
        self._apart: list[Obligations] = []

    @property
    def assumes(self) -> set[str]:
        """What any evaluation of the claim has assumed, so that no strategy can forget to pass it on."""
        made = *self._by_limits.values(), *self._apart
        return self.assumed | {text for each in made for text in each.ev.assumptions.unproved}

    def satisfy(self, formula: Term, budget: Budget, *, small: bool = False) -> Model | None:
        shrinking = options.TIDYING if self.claim.is_direct else options.SHRINKING
        return satisfy(formula, budget, small=small, circuit=self._circuit, shrinking=shrinking)

    @contextmanager
    def obligations(self, limits: Limits, budget: Budget) -> Iterator[Obligations]:
        """Charge the obligations at these limits to `budget` for a while, and then to the claim's again."""
        if limits not in self._by_limits:
            self._by_limits[limits] = Obligations(self.claim, limits, self.budget)
            self._by_limits[limits].is_impossible = self._is_impossible
            self._by_limits[limits].spelling = self.spelling
        obligations = self._by_limits[limits]
        obligations.charge_to(budget)
        try:
            yield obligations
        finally:
            obligations.charge_to(self.budget)

    def apart(
        self, limits: Limits, budget: Budget, *, is_trial: bool = False, claim: FunctionClaim | None = None
    ) -> Obligations:
        """Obligations with an evaluator of their own, which has unrolled no call and may be given guesses.

        No verdict may rest on a trial, since what it assumes is not passed on.
        """
        made = Obligations(claim or self.claim, limits, budget)
        self._apart += [] if is_trial else [made]
        made.is_impossible = self._is_impossible
        if limits.is_any_size:
            made.ev.lemmas = self.lemmas
        return made

    def obligation(
        self, case: Case, limits: Limits, budget: Budget, *, is_inductive: bool = False
    ) -> Obligation:
        with self.obligations(limits, budget) as obligations:
            return obligations.obligation(case, is_inductive=is_inductive)

    def _is_impossible(self, condition: Term) -> bool:
        """This narrows ranges, which is worth much: one unbounded range rules out the theories for boards."""
        with suppress(*SETBACKS):
            return self.satisfy(condition, self.budget.part(options.MEDIUM * self.budget.effort)) is None
        return False


class Subgoal(Problem[Outcome]):
    """One case of a claim, with the best finding for it so far."""

    def __init__(
        self,
        proof: Proof,
        budget: Budget,
        case: Case | None = None,
        *,
        is_root: bool = False,
        is_inductive: bool = True,
    ) -> None:
        super().__init__(budget)
        self.proof, self.claim, self.case = proof, proof.claim, case or Case()
        self.is_root = is_root
        """Its finding is that of the claim, and no other subgoal adds to it."""
        self.may_split = case is None
        self.is_inductive = is_inductive
        """Invariants, measures and contracts may stand in for loops and recursion."""
        self.may_guess = is_inductive
        """Guessed ones may, even after the written ones have failed."""
        self._whole = budget
        self.finding: Finding | None = None
        self.first_look: Finding | None = None
        """A finding on tiny inputs: `bounded`, in case no strategy comes to an end, or a dear refutation."""
        self.limits = USUAL
        """The limits of the next attempt."""
        self.remarks: list[str] = []
        """Why a `bounded` finding is no proof."""
        self.evaluation_steps = 0
        """The steps that the latest obligation took to build."""
        self._obligations: dict[tuple[Limits, bool], Obligation] = {}

    def prove(self) -> Finding:
        """Return the best finding. If there is none, raise what ended the last strategy."""
        earlier = len(self.proof.failed_steps)
        try:
            schedule(self.proof.strategies, self)
        except (OutOfTime, *SETBACKS):
            self.finding = self.finding or self.first_look
            if self.finding is None:
                raise
        assert self.finding is not None, "the table ends with a last resort for every subgoal"
        if self.finding.verdict.is_final:
            del self.proof.failed_steps[earlier:]
        return self.finding

    @property
    def obligation(self) -> Obligation:
        """The obligation at the current limits, which is built once for all strategies."""
        if (key := (self.limits, self.is_inductive)) not in self._obligations:
            spent = self.budget.spent
            self._obligations[key] = built = self.proof.obligation(
                self.case, self.limits, self.budget, is_inductive=self.is_inductive
            )
            self.evaluation_steps = self.budget.spent - spent
            self.remarks += built.remarks
        return self._obligations[key]

    def built(self, limits: Limits) -> Obligation | None:
        """The latest obligation at these limits, if a strategy has asked for one."""
        return self._obligations.get((limits, False)) or self._obligations.get((limits, True))

    @contextmanager
    def aside(self, steps: float) -> Iterator[Budget]:
        """A budget that does not come out of the allowance which later strategies share."""
        left = self.budget.left
        try:
            yield self._whole.part(steps)
        finally:
            self.budget = self._whole.part(left)

    def record(self, strategy: str, answer: Outcome) -> None:
        finding, wider = answer
        if finding.verdict is Verdict.UNKNOWN and self.finding is not None:
            self.budget.check()  # An attempt that was cut short must not replace an earlier verdict.
        if finding.verdict is Verdict.BOUNDED:
            finding = finding.noting(
                *(r for r in dict.fromkeys(self.remarks) if r not in str(finding.reason))
            )
            # All later strategies share one allowance, since a part never outlasts the budget it is from.
            can_end = all(map(is_finite, self.claim.parameters.values()))
            self.budget = self.budget.part(
                self.budget.effort * (options.EXHAUSTIVE if can_end else options.MEDIUM)
            )
        self.finding = replace(finding, strategies=finding.strategies | {strategy})
        self.limits, self.is_settled = wider or self.limits, wider is None
