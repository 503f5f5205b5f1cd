"""Proof from lemmas: a theorem follows from those that its `using=` cites, whatever its opaque functions do.

That allows more behavior than the code has, so a proof counts and a failure does not. The case is then run on
the theorem's examples, and decided without the lemmas. Only then do the functions in `split=` divide it.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding, weakest
from ruleproof.engines.prove.case_split import each_case
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Proof, Subgoal
from ruleproof.engines.prove.unrolling import NO_INPUT, is_an_input
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.citing import with_lemmas
from ruleproof.symbolic.obligations.diagnosis import reason_for
from ruleproof.symbolic.obligations.splitting import cases_in, cases_within
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict


def has_examples_only(goal: Subgoal) -> bool:
    return goal.is_root and goal.claim.is_direct


def by_examples(goal: Subgoal, budget: Budget) -> Outcome | None:
    found = _failing_example(goal.proof, budget)
    return None if found is None else Outcome(found)


def has_lemmas(goal: Subgoal) -> bool:
    return goal.may_split and goal.claim.using is not None


def by_lemmas(goal: Subgoal, budget: Budget) -> Outcome:
    whole = NO_INPUT
    for finding in _findings(goal.proof, budget):
        if (whole := weakest(whole, finding)).verdict is Verdict.REFUTED:
            break
    return Outcome(whole)


def _findings(proof: Proof, budget: Budget) -> Iterator[Finding]:
    splits = proof.claim.effort.split
    with proof.obligations(USUAL, budget) as obligations:
        cases = list(cases_in(obligations, [each for each in splits if isinstance(each, str)], proof.share))
    for case in cases:
        try:
            finding = _from_lemmas(proof, case, budget.part(options.EXHAUSTIVE * budget.effort))
        except (Refusal, *SETBACKS) as failure:
            budget.check()
            finding = Finding(Verdict.UNKNOWN, str(failure) or "the solver does not settle it")
        if finding.verdict is Verdict.UNKNOWN:
            proof.remarks[f"the lemmas give no proof: {finding.reason}"] = None
            if (failing := _failing_example(proof, budget)) is not None:
                yield failing
            with proof.obligations(USUAL, budget) as obligations:
                parts = list(cases_within(obligations, list(filter(callable, splits)), case))
            finding = each_case(proof, parts, budget)
        yield finding


def _from_lemmas(proof: Proof, case: Case, budget: Budget) -> Finding:
    found, doubts, lemmas, refused, assumes = with_lemmas(proof.claim, case, budget)
    if found.cuts:
        return Finding(Verdict.UNKNOWN, f"they would cover only {'; '.join(found.cuts)}")
    for doubt in doubts:
        if (model := proof.satisfy(doubt, budget)) is None:
            break
    if model is not None:
        paths = (each.text for each in (*refused, *found.unmodelled))
        return Finding(Verdict.UNKNOWN, next(paths, None) or reason_for(found.checks, model))
    cited = [FunctionClaim(each.__name__, each, is_lemma=True) for each in lemmas]
    finding = proof.discharge(Finding(Verdict.PROVED), cited, proof.budget)
    if finding.verdict is not Verdict.PROVED:
        return finding
    proof.assumed |= assumes
    if proof.is_inhabited:
        return finding
    # An example may lie outside what the proof covers, as `True` does for an `int`. So it is run.
    witness = next(_on_examples(proof, budget), None)
    if witness is not None and witness.verdict is Verdict.REFUTED:
        return witness
    proof.is_inhabited = witness is not None or _has_an_input(proof, case, budget)
    return finding if proof.is_inhabited else NO_INPUT


def _has_an_input(proof: Proof, case: Case, budget: Budget) -> bool:
    """An input that meets the hypotheses only with opaque functions would show nothing."""
    plain = proof.apart(USUAL, budget, claim=replace(proof.claim, is_lemma=False))
    inputs, _, is_admitted = plain.admitted_inputs(case)
    if proof.satisfy(is_admitted, budget) is not None:
        return True
    if proof.satisfy(plain.possible_inputs(case)[1], budget) is not None or inputs.layout.cuts:
        raise Refusal("no input was found that meets the preconditions; give one in examples=")
    return False


def _on_examples(proof: Proof, budget: Budget) -> Iterator[Finding]:
    """What CPython finds on each example that meets the hypotheses."""
    for arguments in proof.claim.examples():
        budget.check()
        if is_an_input(proof, arguments):
            try:
                proof.claim.run(copy.deepcopy(arguments))
            except Exception:  # The spec's own code may raise anything, and the replay judges it.
                yield Finding(Verdict.REFUTED, arguments=arguments)
            else:
                yield Finding(Verdict.TESTED)


def _failing_example(proof: Proof, budget: Budget) -> Finding | None:
    return next((each for each in _on_examples(proof, budget) if each.verdict is Verdict.REFUTED), None)
