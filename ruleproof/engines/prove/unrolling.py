"""Bounded verification with unwinding assertions, as in CBMC.

Loops and recursion are unrolled up to a limit, and the solver looks for an input that fails. It is then
asked whether any input gets as far as the limit. If none does, the proof is complete. Otherwise the verdict
is `bounded`, and the outcome names wider limits to try.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.candidates import inputs_in, suggested
from ruleproof.engines.prove.failed_induction import FailedStep
from ruleproof.engines.prove.subgoals import Discharged, Outcome, Proof, Subgoal
from ruleproof.logic import Term, negate
from ruleproof.logic.divisibility import remainder_facts
from ruleproof.logic.evaluate import Candidate, evaluate
from ruleproof.logic.weakening import without_vast
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.symbolic.obligations.diagnosis import reason_for
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.verdicts import Verdict

NO_INPUT = Finding(Verdict.VACUOUS, "no input meets the types, the invariants and the preconditions")
NO_RETURN = Finding(Verdict.VACUOUS, "every call raises as declared, so no postcondition is ever checked")
NO_WITNESS = Finding(Verdict.UNKNOWN, "no input fails, but none was found that meets the preconditions")


def by_unrolling(goal: Subgoal, budget: Budget) -> Outcome:
    return check(goal.proof, goal.obligation, goal.limits, budget)


def check(proof: Proof, obligation: Obligation, limits: Limits, budget: Budget) -> Outcome:
    """Decide an obligation that was built at these limits, and the claims that it relies on."""
    own = proof.claim.declaration, proof.claim.owner
    others = [each for each in obligation.relied_on if (each.declaration, each.owner) != own]
    if proof.claim.raising and len(others) < len(obligation.relied_on):
        return Outcome(Finding(Verdict.UNKNOWN, "a call of itself was taken to return, but may raise"))
    finding, wider = _check_alone(proof, obligation, limits, budget)
    proof.assumes_own_result |= own[0].is_implicit and len(others) < len(obligation.relied_on)
    finding = proof.discharge(finding, others, budget)
    if finding.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        evidence.note("obligation", Discharged(proof, obligation, limits))
    # That a result exists is shown at the usual limits only, so wider ones would claim too much.
    is_stuck = proof.assumes_own_result or (bool(others) and finding.verdict.strength <= 0)
    return Outcome(finding, None if is_stuck else wider)


def nothing_checked(notes: list[str]) -> Finding:
    return Finding(Verdict.UNKNOWN, f"no input was checked within the limits: {'; '.join(notes)}")


def _check_alone(proof: Proof, obligation: Obligation, limits: Limits, budget: Budget) -> Outcome:
    def example(condition: Term, small: bool = False) -> Model | None:
        return proof.satisfy(logic.both(obligation.assumed, condition), budget, small=small)

    def reached(is_limit: bool) -> UnmodelledPath | None:
        unmodelled = {path: when for path, when in obligation.unmodelled.items() if path.is_limit == is_limit}
        if (model := example(logic.any_of(unmodelled.values()))) is None:
            return None
        proof.leads += () if is_limit else inputs_in(obligation, model)
        found = zip(unmodelled, evaluate(unmodelled.values(), model), strict=True)
        return max(found, key=lambda pair: pair[1])[0]

    failure, inputs = obligation.failure, obligation.inputs
    if not all(each.domain.is_finite for each in inputs.variables):
        failure = logic.both(failure, remainder_facts(failure))
    may_fail = not _is_ruled_out_by_less(proof, obligation.assumed, failure, budget)
    if may_fail and (model := example(failure, small=not obligation.is_abstract)) is not None:
        if obligation.is_abstract:  # The failure may not be real, so it can only explain.
            proof.failed_steps.append(FailedStep(obligation, logic.both(obligation.assumed, failure), model))
            return Outcome(Finding(Verdict.UNKNOWN, reason_for(obligation.checks, model)))
        arguments = {**inputs.concrete(model), **obligation.fixed}
        return Outcome(Finding(Verdict.REFUTED, arguments=arguments, picks=inputs.picks(model)))
    if (path := reached(is_limit=False)) is not None:
        return Outcome(Finding(Verdict.UNSUPPORTED, path.text))
    wider, notes = limits, list(obligation.cuts)
    if (path := reached(is_limit=True)) is not None:
        notes.append(f"up to {path.text}")
        wider = replace(wider, unrolling=min(2 * limits.unrolling, options.MOST_ROUNDS))
    if inputs.layout.cuts:
        wider = replace(wider, length=min(limits.length + 2, options.MOST_ITEMS))
    is_checked = logic.both(obligation.admitted, negate(logic.any_of(obligation.unmodelled.values())))
    if needs_a_return := proof.claim.needs_a_return:
        is_checked = logic.both(is_checked, obligation.returns)
    if not proof.is_inhabited and (model := example(is_checked)) is not None:
        tries = suggested(obligation, logic.both(obligation.assumed, is_checked), model, budget)
        is_sure = not (isinstance(model, Candidate) or (needs_a_return and obligation.is_abstract))
        proof.is_inhabited = is_sure or any(is_an_input(proof, x) for x in tries)
        if not proof.is_inhabited:
            return Outcome(NO_WITNESS)
    if not notes:
        if proof.is_inhabited:
            return Outcome(Finding(Verdict.PROVED))
        return Outcome(NO_RETURN if needs_a_return and example(obligation.admitted) is not None else NO_INPUT)
    finding = Finding(Verdict.BOUNDED, "; ".join(notes)) if proof.is_inhabited else nothing_checked(notes)
    return Outcome(finding, None if wider == limits else wider)


def _is_ruled_out_by_less(proof: Proof, assumed: Term, failure: Term, budget: Budget) -> bool:
    """A vast hypothesis, such as a count over a long history, slows every step and is seldom needed."""
    if failure is logic.FALSE:
        return False
    weaker = without_vast(logic.both(assumed, failure), assumed, options.VAST_HYPOTHESIS)
    return weaker is not None and proof.satisfy(weaker, budget) is None


def is_an_input(proof: Proof, arguments: Mapping[str, Any]) -> bool:
    claim = proof.claim
    try:
        return claim.is_input(arguments) and (
            not claim.needs_a_return or claim.is_telling(claim.run(copy.deepcopy(arguments)))
        )
    except Exception:  # The spec's own code may raise anything.
        return False
