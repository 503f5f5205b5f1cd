"""Compares a function's obligation with calls in CPython: the outcome, the result and what was changed."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NoReturn

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.driver.auditing.coverage import Subject
from ruleproof.driver.auditing.cpython import NotComparable, Raised, content, metered, outcomes
from ruleproof.driver.auditing.outcomes import Disagreement
from ruleproof.driver.counterexamples.replay import NotReproduced, require_valid
from ruleproof.engines.prove.subgoals import Discharged
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.buildable import needs_constructors
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime.arguments import write_arguments
from ruleproof.runtime.literals import brief
from ruleproof.solvers.options import QUICK
from ruleproof.solvers.queries import Model
from ruleproof.symbolic.datamodel.cases import read_back, terms_in
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.values import Ref, Refusal, Symbolic, Value
from ruleproof.symbolic.values.sequences import Seq

_MOST_PICKS = 8
_RESULT = "the result"
BITS_FOR_A_LOOP = 6
_EXCLUDED = object()


def subjects_of(found: Discharged, is_whole: bool, budget: Budget) -> Iterator[Subject]:
    """`is_whole` says that the claim is proved for all inputs, also those outside this obligation."""
    proof, obligation = found.proof, found.obligation
    yield _Calls(proof.claim, obligation, is_whole, is_proved=True).subject()
    if obligation.is_abstract:  # It has no result to compare, so the same code is unrolled too.
        with contextlib.suppress(Refusal):
            unrolled = proof.obligation(obligation.case, found.limits, budget)
            yield _Calls(proof.claim, unrolled, is_whole=False, is_proved=False).subject()


def _has_an_order(store: Store, value: Value) -> bool:
    if not isinstance(value, Symbolic):
        return True
    parts = [forced(store.get(value))] if isinstance(value, Ref) else value.parts()
    return (not isinstance(value, Seq) or value.ordered) and all(_has_an_order(store, each) for each in parts)


class _Calls:
    def __init__(self, claim: FunctionClaim, obligation: Obligation, is_whole: bool, is_proved: bool) -> None:
        self._claim, self._obligation, self._is_proved = claim, obligation, is_proved
        # Fields that a constructor computes are right only where the terms call the input valid.
        self._runs_any_input = is_whole and not needs_constructors(claim.parameters.values())
        self._own = set(obligation.inputs.variables)
        self._unsure = logic.any_of(obligation.unmodelled.values())
        self._conditions = [obligation.assumed, obligation.admitted, obligation.failure, self._unsure]
        self._knows_hypotheses = self._is_determined([obligation.assumed, obligation.admitted])
        self._store: Store = {}
        self._values: dict[str, Value] = {}
        self._terms: list[Term] = []
        if obligation.end is not None and not obligation.is_abstract:
            self._store = obligation.end.store
            changeable = {n: v for n, v in obligation.inputs.values.items() if n in claim.mutable_parameters}
            for name, value in {_RESULT: obligation.end.value, **changeable}.items():
                with contextlib.suppress(RecursionError, Refusal):
                    terms = list(terms_in(self._store, value))
                    if self._is_determined(terms) and _has_an_order(self._store, value):
                        self._values[name] = value
                    self._terms += terms

    def _is_determined(self, roots: list[Term]) -> bool:
        """Other variables than the inputs stand for free choices, and for what an invariant leaves open."""
        return all(term in self._own for term in postorder(roots) if term.op is Op.VARIABLE)

    def subject(self) -> Subject:
        found = self._obligation
        hypotheses = [logic.both(found.assumed, found.admitted), found.assumed]
        if not self._is_proved:
            hypotheses = [logic.both(hypotheses[0], logic.negate(self._unsure))]
        roots = [*self._conditions, *self._terms, *(check.when for check in found.checks)]
        bits = BITS_FOR_A_LOOP if found.is_abstract else Subject.most_bits
        return Subject(found.inputs.variables, hypotheses, roots, self.compare, bits)

    def compare(self, model: Model, budget: Budget) -> bool:
        is_valid = is_admitted = fails = is_unsure = False
        if all(each.domain.has(value) for each, value in model.items()):
            is_valid, is_admitted, fails, is_unsure = map(bool, evaluate(self._conditions, model))
        if not (is_valid or self._runs_any_input):
            return False
        try:
            arguments = {**self._obligation.inputs.concrete(model), **self._obligation.fixed}
        except Exception:
            if is_valid:
                raise
            return False  # The values of the variables make no object.
        if is_valid and (fails or is_unsure):
            if not self._is_proved:
                return False
            disagree(
                self._claim, "its terms fail or end", arguments, "although the solver found no such input"
            )
        try:
            with metered(budget.part(max(QUICK, budget.left / 2 * (not self._obligation.is_abstract)))):
                require_valid(arguments, self._claim.parameters)
                found, _ = outcomes(partial(self._call, arguments), _MOST_PICKS)
        except Exception as problem:
            if isinstance(problem, NotComparable | NotReproduced) or not is_valid:
                return False
            raise
        for outcome in found:
            if isinstance(outcome, Raised):
                disagree(self._claim, "CPython fails", arguments, f"with {outcome.error}")
            if is_valid and self._knows_hypotheses and is_admitted != (outcome is not _EXCLUDED):
                disagree(self._claim, "its preconditions hold", arguments, f"only {_where(is_admitted)}")
            if is_valid and is_admitted and outcome is not _EXCLUDED:
                self._compare_values(outcome, model, arguments)
        return True

    def _call(self, arguments: Mapping[str, Any]) -> object:
        if not self._claim.admits(arguments):
            return _EXCLUDED
        own = copy.deepcopy(arguments) if self._claim.mutable_parameters else arguments
        return {_RESULT: self._claim.run(own), **own}

    def _compare_values(self, actual: Mapping[str, Any], model: Model, arguments: Mapping[str, Any]) -> None:
        for name, value in self._values.items():
            with contextlib.suppress(NotComparable, Refusal, RecursionError):
                if content(actual[name]) != content(expected := read_back(self._store, value, model)):
                    both = f"{brief(actual[name])} in CPython and {brief(expected)} in the terms"
                    disagree(
                        self._claim,
                        name if name == _RESULT else f"{name} after the call",
                        arguments,
                        f"is {both}",
                    )


def disagree(claim: FunctionClaim, before: str, arguments: Mapping[str, Any], after: str) -> NoReturn:
    call = f"{claim.subject}({', '.join(f'{name}={brief(each)}' for name, each in arguments.items())})"
    raise Disagreement(f"for {call}, {before} {after}", arguments=write_arguments(arguments))


def _where(is_in_terms: bool) -> str:
    return "in the terms" if is_in_terms else "in CPython"
