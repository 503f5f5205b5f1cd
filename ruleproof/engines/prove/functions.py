"""Proves a contract or a theorem, and the claims of the callees whose contracts the proof relies on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from ruleproof.budget import Budget, OutOfBudget, OutOfTime
from ruleproof.declarations.sources import Place
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove import large_inputs
from ruleproof.engines.prove.any_size import as_a_lemma
from ruleproof.engines.prove.failed_induction import OPEN, failed_check_of
from ruleproof.engines.prove.induction import inductive_step
from ruleproof.engines.prove.strategies import STRATEGIES
from ruleproof.engines.prove.subgoals import Hunt, Proof, Subgoal
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers import options
from ruleproof.solvers.queries import Undecided
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.lemmas import Effects
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

FAILURES = (Refusal, Undecided, OutOfTime, OutOfBudget)
"""The ways in which a proof can end without a finding."""
_MOST_LEADS = 4


def prove_function(
    claim: FunctionClaim,
    budget: Budget,
    share: tuple[int, int] = (0, 1),
    hunt: Hunt | None = None,
    granted: Sequence[FunctionClaim] = (),
) -> Finding:
    """With `share=(i, n)`, prove only every n-th of a theorem's cases, from the i-th.

    The finding holds only if the `granted` lemmas do, which the caller must prove. Others are proved here.
    """
    *stricter, _ = claim.readings
    first = (
        _prove_as_read(stricter[0], Budget(budget.deadline, effort=budget.effort), share, None)
        if stricter
        else None
    )
    if first is not None and first.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        return first
    finding = _prove_as_read(claim, budget, share, hunt, granted)
    is_weaker = first is not None and first.verdict.strength > max(finding.verdict.strength, 0)
    return first if first is not None and is_weaker and not finding.verdict.is_final else finding


def _prove_as_read(
    claim: FunctionClaim,
    budget: Budget,
    share: tuple[int, int],
    hunt: Hunt | None,
    granted: Sequence[FunctionClaim] = (),
) -> Finding:
    callees = Callees(claim)
    callees.lemmas |= {each.function: Finding(Verdict.PROVED) for each in granted}
    proof = callees.proof_of(claim, budget, share)
    proof.hunt = hunt
    try:
        finding = Subgoal(proof, budget, is_root=True).prove().assuming(proof.assumes | callees.assumes)
    except FAILURES as failure:
        finding = undecided(failure, claim.place, budget)
    if not finding.verdict.is_final and (found := large_inputs.failure_in(proof)) is not None:
        return found
    if not finding.verdict.is_final:
        finding = replace(finding, leads=tuple(proof.leads[-_MOST_LEADS:])).noting(*proof.remarks)
    if finding.verdict in OPEN and proof.failed_steps:
        return replace(finding, failed_check=failed_check_of(proof.failed_steps, budget))
    return finding


def undecided(failure: BaseException, place: Place, budget: Budget) -> Finding:
    """Return the finding for a claim whose proof has raised one of `FAILURES`."""
    if isinstance(failure, Refusal):
        return Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(failure), place).text)
    if isinstance(failure, OutOfBudget):
        return Finding(Verdict.UNKNOWN, "not decided with this effort; --effort gives it more")
    return Finding(
        Verdict.UNKNOWN, budget.deadline.reason if isinstance(failure, OutOfTime) else str(failure)
    )


class Callees:
    """The claims of callees, each proved once. One that is under way is `unknown`, which breaks any cycle."""

    def __init__(self, caller: FunctionClaim | None = None) -> None:
        self.findings: dict[Hashable, Finding] = {}
        self.effects: dict[Hashable, Effects | None] = {}
        """The callees that a proof for any size has asked for. None stands for one that is not proved."""
        self.lemmas: dict[Hashable, Finding] = {}
        """The theorems that a `using=` has cited."""
        self._assumed: set[str] = set()
        if caller is not None:
            self.findings[caller.declaration, caller.owner] = Finding(Verdict.UNKNOWN, "it relies on itself")
            self.effects[caller.declaration, caller.owner, caller.whole] = None
            self.lemmas[caller.function] = Finding(Verdict.UNKNOWN, "it relies on itself")

    def proof_of(self, claim: FunctionClaim, budget: Budget, share: tuple[int, int] = (0, 1)) -> Proof:
        proof = Proof(claim, budget, STRATEGIES, self.discharge, share)
        proof.lemmas.proved = partial(self.as_a_lemma, budget)
        return proof

    def as_a_lemma(self, budget: Budget, callee: FunctionClaim) -> Effects | None:
        if (key := (callee.declaration, callee.owner, callee.whole)) not in self.effects:
            self.effects[key] = None
            for reading in callee.readings:
                proof = self.proof_of(reading, part := budget.part(options.LONG * budget.effort))
                self.effects[key] = as_a_lemma(proof, part)
                if self.effects[key] is not None:
                    self._assumed |= proof.assumes
                    part.refund()  # A caller does not inherit the cost of what it relies on.
                    break
        return self.effects[key]

    @property
    def assumes(self) -> set[str]:
        findings = *self.findings.values(), *self.lemmas.values()
        return self._assumed | {text for each in findings for text in each.assumes}

    def discharge(self, finding: Finding, callees: Iterable[FunctionClaim], budget: Budget) -> Finding:
        """Weaken a finding by each callee whose own claim is not proved. Raises `OutOfBudget`."""
        for callee in callees if finding.verdict.strength > 0 else ():
            lemma = (self.lemma_finding if callee.is_lemma else self._finding_for)(callee, budget)
            if lemma.verdict is Verdict.BOUNDED and callee.declaration.is_implicit:
                note = f"{callee.subject} has a result: {lemma.reason}"
                finding = replace(finding, verdict=Verdict.BOUNDED).noting(note)
            elif lemma.verdict is not Verdict.PROVED:
                why = f"it calls {callee.subject}, whose own claim is {lemma.verdict}"
                return Finding(Verdict.UNKNOWN, f"{why}: {lemma.reason}" if lemma.reason else why)
        return finding

    def lemma_finding(self, lemma: FunctionClaim, budget: Budget) -> Finding:
        if lemma.function not in self.lemmas:
            self.lemmas[lemma.function] = Finding(Verdict.UNKNOWN, "it relies on this claim in turn")
            proof = self.proof_of(lemma, budget)
            try:
                finding = Subgoal(proof, budget, is_root=True).prove().assuming(proof.assumes)
            except FAILURES as failure:
                finding = undecided(failure, lemma.place, budget)
            self.lemmas[lemma.function] = finding
        return self.lemmas[lemma.function]

    def _finding_for(self, callee: FunctionClaim, budget: Budget) -> Finding:
        if (key := (callee.declaration, callee.owner)) not in self.findings:
            self.findings[key] = Finding(Verdict.UNKNOWN, "it relies on this claim in turn")
            try:
                self.findings[key] = self._prove(callee, budget)
            except OutOfBudget:
                del self.findings[key]  # A later strategy may bring a larger budget.
                raise
            except FAILURES as failure:
                self.findings[key] = undecided(failure, callee.place, budget)
        return self.findings[key]

    def _prove(self, callee: FunctionClaim, budget: Budget) -> Finding:
        # The caller has taken each of these calls to return.
        goal = Subgoal(self.proof_of(replace(callee, excused=()), budget), budget, is_root=True)
        if callee.declaration.is_implicit:
            return goal.prove().assuming(goal.proof.assumes)
        # Only induction also shows that a recursive function gives one result for the same arguments.
        finding = inductive_step(goal, budget.part(options.LONG * budget.effort)).finding
        budget.check()
        return finding.assuming(goal.proof.assumes)
