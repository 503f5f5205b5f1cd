"""Proofs for data of any size, by axioms, loop invariants, lemmas and induction on recursive calls.

The solver's reasoning about quantifiers is incomplete, and invariants and contracts may say too little. So a
proof counts and a failure does not: the claim then goes on to the strategies that look at small inputs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Collection, Integer, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.failed_induction import failed_check_of
from ruleproof.engines.prove.inference.search import inferred, with_measures
from ruleproof.engines.prove.large_inputs import failure_in
from ruleproof.engines.prove.small_scope import SMALL, SMALLEST
from ruleproof.engines.prove.subgoals import USUAL, Outcome, Proof, Subgoal
from ruleproof.engines.prove.unrolling import NO_WITNESS, check
from ruleproof.logic import Op, postorder
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers import options
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.symbolic.obligations.cases import Case
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.operations.unbounded.additive import summable_parameters
from ruleproof.symbolic.operations.unbounded.premises import likely_premises
from ruleproof.symbolic.operations.unbounded.validity import needs_a_name
from ruleproof.symbolic.state.guesses import BrokenGuess, NoMeasure
from ruleproof.symbolic.state.lemmas import Effects
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.symbolic.values.unbounded.abstract import protocol_of
from ruleproof.verdicts import Verdict

ANY_SIZE = Limits(length=options.MOST_ITEMS, unrolling=2, is_any_size=True)


def is_unbounded(described: Type) -> bool:
    named = (each for each in described.walk() if needs_a_name(each) or protocol_of(each))
    return any(not isinstance(each, Collection) or not each.length.is_finite for each in named)


def has_unbounded_inputs(goal: Subgoal) -> bool:
    return _is_untried(goal) and _has_unbounded_data(goal.claim)


def _has_unbounded_data(claim: FunctionClaim) -> bool:
    chosen = [claim.declaration.result_type] * claim.declaration.is_implicit
    return any(map(is_unbounded, [*claim.parameters.values(), *chosen]))


def is_incomplete(goal: Subgoal) -> bool:
    """Whether unrolling has left something out that a lemma, or a collection of any size, may cover."""
    is_open = goal.finding is not None and goal.finding.verdict in (Verdict.BOUNDED, Verdict.UNSUPPORTED)
    return is_open and _is_untried(goal)


def _is_untried(goal: Subgoal) -> bool:
    return goal.is_root and not (goal.proof.has_tried_any_size or goal.claim.effort.split)


def for_any_size(goal: Subgoal, budget: Budget) -> Outcome | None:
    proof = goal.proof
    proof.has_tried_any_size = True
    small = _look(goal, budget) if goal.finding is None else goal.finding.verdict
    if small is Verdict.REFUTED:
        kept = goal.first_look
        return Outcome(kept) if kept is not None and kept.verdict is small else None
    finding, obligation = attempts(proof, budget)
    has_unbounded = _has_unbounded_data(goal.claim)
    # No other strategy takes a string apart, so their refusals would name the wrong cause.
    is_alone = small is Verdict.UNSUPPORTED and has_unbounded and _is_modelled(obligation)
    if finding is NO_WITNESS or (is_alone and finding.verdict is Verdict.UNKNOWN):
        if (failure := failure_in(proof, from_small=True)) is not None:
            return Outcome(failure)
        if finding is NO_WITNESS and proof.is_inhabited:
            finding, obligation = attempts(proof, budget)
    has_no_limit = obligation is not None and finding.reason == "; ".join(obligation.cuts)
    if finding.verdict.is_final or (finding.verdict is Verdict.BOUNDED and has_no_limit):
        return Outcome(finding)
    remark = f"no proof for any size: {finding.reason}"
    if is_alone and finding.verdict is Verdict.UNKNOWN:
        shown = failed_check_of(proof.failed_steps, budget) if proof.failed_steps else None
        return Outcome(
            Finding(Verdict.UNSUPPORTED, f"it has no bounded model, and {remark}", failed_check=shown)
        )
    goal.remarks += [remark] * has_unbounded
    return None


def _is_modelled(obligation: Obligation | None) -> bool:
    if obligation is None:
        return False
    return all(isinstance(each, BrokenGuess | NoMeasure) for each in obligation.unmodelled)


def _look(goal: Subgoal, budget: Budget) -> Verdict | None:
    """Small inputs show most faults, and that there is an input, which a candidate does not."""
    proof, verdict = goal.proof, None
    for limits in (SMALLEST, SMALL, USUAL):
        # The smallest strings have no room for the literals that the code looks for.
        if not (proof.spelling.is_on if limits is SMALL else limits is SMALLEST or not proof.is_inhabited):
            continue
        with suppress(Refusal, *SETBACKS):
            part = budget.part(options.TURN * budget.effort)
            obligation = proof.obligation(Case(), limits, part)
            verdict = (finding := check(proof, obligation, limits, part).finding).verdict
            if verdict is Verdict.BOUNDED and not proof.assumes_own_result:
                goal.first_look = replace(finding, strategies=frozenset({"small scope"}))
            if verdict is Verdict.REFUTED:  # A failure that needs some order of a set may not be real.
                free = {each for each in postorder([obligation.failure]) if each.op is Op.VARIABLE}
                if not free <= set(obligation.inputs.variables):
                    return None
                # A recursion that branches is far dearer still at the next limits, which would find it again.
                if proof.claim.declaration.is_recursive and part.spent > options.QUICK // 2:
                    goal.first_look = replace(finding, strategies=frozenset({"small scope"}))
                return verdict
    return verdict


def as_a_lemma(proof: Proof, budget: Budget) -> Effects | None:
    """Prove a callee's claim, and give what its callers must know besides its contract."""
    proof.is_inhabited = True  # A lemma that no call can meet does no harm.
    lemmas = proof.lemmas
    proved = (each for each in _attempts_at_a_lemma(proof, budget) if each[1].verdict is Verdict.PROVED)
    shown, _, obligation = next(proved, (ANY_SIZE, None, None))
    if obligation is None or lemmas.observed is None:
        return None
    is_large = len(postorder([obligation.failure])) > options.LARGE_FORMULA or budget.spent > options.TURN
    return replace(
        lemmas.observed,
        recurs=lemmas.has_induction,
        is_natural=shown.is_natural,
        summed=shown.summed,
        premise=shown.premise,
        is_costly=lemmas.has_loop or lemmas.has_contract or lemmas.has_definition or is_large,
        reached=frozenset(lemmas.reached),
    )


def _attempts_at_a_lemma(proof: Proof, budget: Budget) -> Iterator[tuple[Limits, Finding, Obligation | None]]:
    """First with guessed laws, which callers could not see without induction, and last under premises."""
    declaration, result = proof.claim.declaration, proof.claim.declaration.result_type
    # A sum is checked only where the function returns, and a caller takes it never to fail.
    summable = () if proof.claim.raising else summable_parameters(declaration)
    laws = [replace(ANY_SIZE, summed=name) for name in summable]
    if declaration.is_recursive and isinstance(result, Integer) and result.domain.low < 0:
        laws.append(replace(ANY_SIZE, is_natural=True))
    for limits in laws:
        yield limits, *_attempt(proof, limits, budget.part(options.TURN * budget.effort))
    premises = [replace(ANY_SIZE, premise=each) for each in likely_premises(declaration)]
    yield ANY_SIZE, *attempts(proof, budget.part(budget.left / (2 if premises else 1)))
    for limits in premises:
        yield limits, *_attempt(proof, limits, budget.part(budget.left / 2))


def attempts(proof: Proof, budget: Budget) -> tuple[Finding, Obligation | None]:
    """Callees stand as their contracts at first. Then more of their bodies is read, which says more."""
    found = _attempt(proof, ANY_SIZE, budget.part(budget.left * 2 / 3))
    failures = len(proof.failed_steps)
    for limits in _further_limits(proof, found[0]):
        if found[0].verdict not in (Verdict.PROVED, Verdict.VACUOUS):
            again = _attempt(proof, limits, budget.part(budget.left / 2))
            found = again if again[0].verdict is Verdict.PROVED else found
    del proof.failed_steps[failures:]  # The first attempt gives the reason, and fails on the smallest values.
    return found


def _further_limits(proof: Proof, first: Finding) -> Iterator[Limits]:
    lemmas, claim = proof.lemmas, proof.claim
    may_induct = claim.theorem is not None and claim.owner is None and not lemmas.has_induction
    if claim.declaration.is_implicit and first.verdict is Verdict.UNSUPPORTED:
        yield replace(ANY_SIZE, guessed_results="likely")
        yield replace(ANY_SIZE, guessed_results="extreme")
    for unfoldings in range(1, options.MOST_UNFOLDINGS + 1) if lemmas.has_definition else ():
        if may_induct or unfoldings > 1:
            yield replace(ANY_SIZE, unfoldings=unfoldings, inducts_unasked=may_induct)
    if lemmas.has_contract:
        yield replace(ANY_SIZE, is_modular=False)


def _attempt(proof: Proof, limits: Limits, budget: Budget) -> tuple[Finding, Obligation | None]:
    obligation = None
    try:
        obligation = proof.apart(limits, budget).obligation(Case(), is_inductive=True)
        wants_guesses = any(
            each.is_limit or isinstance(each, BrokenGuess | NoMeasure) for each in obligation.unmodelled
        )
        finding = None if wants_guesses else _checked(proof, obligation, limits, budget)
        if any(each.is_limit for each in obligation.unmodelled):
            with suppress(*SETBACKS):
                half = budget.part(budget.left / 2)
                if (measured := with_measures(proof, Case(), limits, half)) is not None:
                    found = _checked(proof, measured, limits, half)
                    if found.verdict is Verdict.PROVED:
                        return found, measured
        if finding is None or (finding.verdict is Verdict.UNKNOWN and proof.lemmas.has_loop):
            limits = replace(limits, unrolling=USUAL.unrolling)
            obligation = inferred(proof, Case(), limits, budget)
            finding = _checked(proof, obligation, limits, budget)
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, str(refusal)), None
    except SETBACKS:
        return Finding(Verdict.UNKNOWN, "it was not decided with this effort"), obligation
    return finding, obligation


def _checked(proof: Proof, obligation: Obligation, limits: Limits, budget: Budget) -> Finding:
    own = proof.claim.declaration
    if own.is_implicit and any(each.declaration is own for each in obligation.relied_on):
        return Finding(Verdict.UNKNOWN, "it was taken for granted that there is a result")
    return check(proof, replace(obligation, is_abstract=True), limits, budget).finding
