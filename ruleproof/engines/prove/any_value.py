"""Proofs for every value of some constants, which are proofs for any size in a generic copy of the spec.

Nothing can be replayed in that copy, so a claim is proved or left open. A failed proof suggests values.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.sources import Place
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.any_size import ANY_SIZE, attempts
from ruleproof.engines.prove.any_size_machines import by_induction
from ruleproof.engines.prove.functions import FAILURES, Callees, undecided
from ruleproof.engines.prove.invisible.cubes import Instance
from ruleproof.engines.prove.invisible.houdini import inferred_invariant
from ruleproof.language.errors import RuleproofError
from ruleproof.logic import Term
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.generic.copy import GenericSpec, NotGeneric
from ruleproof.project.loading.loader import Checking, open_spec
from ruleproof.solvers import options
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.free_constants import Doubt, FreeConstants
from ruleproof.verdicts import Verdict

NAME = "any value"
_FEW = (1, 2, 3, 4)
WHOLE = ""
"""The key of a function's one finding. Those of a machine have the texts of their goals."""


class Attempt(NamedTuple):
    findings: dict[str, Finding]
    suspects: list[dict[str, int]]
    """Values of the constants at which a proof has failed."""


class _Outcome(NamedTuple):
    findings: dict[str, Finding]
    failures: list[Term]
    """The conditions under which a step of the proof fails."""


def for_any_value(spec: GenericSpec, module: ModuleType, name: str, budget: Budget) -> Attempt:
    """Raises `NotGeneric`."""
    constants, failures = FreeConstants(spec, ANY_SIZE, budget), list[Term]()

    def is_possible(condition: Term) -> bool:
        return satisfy(condition, budget.part(options.SHORT * budget.effort)) is not None

    try:
        if (doubt := constants.define(is_possible)) is None:
            claim = _claim_named(constants, module, name)
            doubt = next((each for each in _doubts(constants, claim) if is_possible(each.condition)), None)
        if doubt is not None:
            failures.append(doubt.condition)
            findings = {WHOLE: Finding(Verdict.UNSUPPORTED, doubt.reason)}
        elif isinstance(claim, FunctionClaim):
            findings, failures = _of_function(claim, budget)
        else:
            findings, failures = _of_machine(claim, constants, module, budget)
    except FAILURES as failure:
        findings = {WHOLE: undecided(failure, Place("", 0), budget)}
    suspects = [found for each in failures if (found := _least(each, constants.terms, budget))]
    return Attempt({key: each.assuming(constants.assumes) for key, each in findings.items()}, suspects)


def _claim_named(constants: FreeConstants, module: ModuleType, name: str) -> FunctionClaim | MachineClaim:
    claim = constants.machine(module, name) or claims_of(module).get(name)
    if not isinstance(claim, FunctionClaim | MachineClaim):
        raise NotGeneric(f"the definition of {name} needs the value of a free constant")
    if isinstance(claim, FunctionClaim) and claim.declaration.is_implicit:
        raise NotGeneric("that an implicit function has a result is shown only at single values")
    return claim


def _doubts(constants: FreeConstants, claim: FunctionClaim | MachineClaim) -> Iterator[Doubt]:
    if isinstance(claim, FunctionClaim):
        yield from constants.doubts_about_defaults(claim.declaration, claim.parameters)
        return
    for subject in filter(None, (goal.subject for goal in claim.goals)):
        yield from constants.doubts_about_defaults(subject.declaration, subject.parameters)


def _of_machine(
    claim: MachineClaim, constants: FreeConstants, module: ModuleType, budget: Budget
) -> _Outcome:
    goals = [claim.goals[0], *(each for each in claim.inductive_goals if each.form != "refines")]
    found, left = by_induction(claim, goals, budget)
    if left and (instances := list(_instances(constants.spec, module, claim.name))):
        home = eval("lambda: None", vars(module))
        lemma = partial(inferred_invariant, instances=instances, constants=constants.terms, home=home)
        part = budget.part(2 * options.LONG * budget.effort)
        again = by_induction(claim, goals, part, partial(lemma, budget=part))
        for goal, each in again.findings.items():
            if each.verdict is Verdict.PROVED and found[goal].verdict is not Verdict.PROVED:
                found[goal] = replace(each, reason=f"{each.reason}, with invariants that were inferred")
    is_proved = all(each.verdict is Verdict.PROVED for each in found.values())
    return _Outcome({goal.claim: each for goal, each in found.items()}, [] if is_proved else list(left))


def _instances(spec: GenericSpec, module: ModuleType, name: str) -> Iterator[Instance]:
    """The machine at the small values that the spec accepts."""
    for values in (dict.fromkeys(spec.free, each) for each in _FEW):
        with suppress(RuleproofError):
            copy = open_spec(spec.root, spec.overrides | values, Checking.NONE)
            claim = claims_of(copy.module(module.__name__.partition(".")[2])).get(name)
            if isinstance(claim, MachineClaim):
                yield Instance(claim, copy.package, values)


def _of_function(claim: FunctionClaim, budget: Budget) -> _Outcome:
    for reading in claim.readings:
        callees = Callees(reading)
        proof = callees.proof_of(reading, budget)
        proof.is_inhabited = True  # The caller shows that at some value.
        finding, _ = attempts(proof, budget.part(2 * options.LONG * budget.effort))
        if finding.verdict is Verdict.PROVED:
            break
    failures = [each.formula for each in proof.failed_steps]
    return _Outcome({WHOLE: finding.assuming(proof.assumes | callees.assumes)}, failures)


def _least(formula: Term, terms: Mapping[str, Term], budget: Budget) -> dict[str, int]:
    """Values of the constants, as near to 0 as can be found, at which the formula may hold."""
    best: list[int] = []

    def is_within(most: float) -> bool:
        near = (logic.within(each, -most, most) for each in terms.values())
        model = satisfy(logic.all_of([formula, *near]), budget.part(options.TURN * budget.effort))
        best[:] = best if model is None else evaluate(terms.values(), model)
        return model is not None

    with suppress(*FAILURES):
        low = 0
        is_within(float("inf"))
        while best and low < (high := max(map(abs, best))):
            middle = min((low + high) // 2, 4 * low + 4)
            low = low if is_within(middle) else middle + 1
    return dict(zip(terms, best, strict=False))
