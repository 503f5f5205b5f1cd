"""Compares an obligation for data of any size with calls in CPython.

Its terms have function symbols, so they cannot be evaluated on an input. Z3 is asked instead, with every
axiom: it must not be able to show that what CPython does on an input is impossible. So a wrong rewrite shows,
and so do axioms that contradict each other.
"""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, Literal, NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.driver.auditing.calls import BITS_FOR_A_LOOP, disagree
from ruleproof.driver.auditing.coverage import Subject
from ruleproof.driver.auditing.cpython import NotComparable, Raised, metered, outcomes
from ruleproof.driver.auditing.matching import Matcher
from ruleproof.driver.counterexamples.replay import NotReproduced, require_valid
from ruleproof.engines.prove.small_scope import SMALL
from ruleproof.engines.prove.subgoals import Discharged
from ruleproof.engines.sample.growing import Grower, Pattern, Scale
from ruleproof.engines.sample.mentioned import constants_in
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer, negate
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.buildable import needs_constructors
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.solvers.options import QUICK
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.z3_quantifiers import QuantifiedQuery
from ruleproof.symbolic.obligations.obligation import Obligation
from ruleproof.symbolic.state.events import EXCLUDED, first_events
from ruleproof.symbolic.state.values import Refusal

Arguments = Mapping[str, Any]
_SEED = logic.variable("the seed of an input", Domain())
_LENGTHS = 2, 3, 3, 5, 10


class Returned(NamedTuple):
    result: Any
    changeable: Arguments
    """The arguments that may have changed, as they are afterwards."""


class Run(NamedTuple):
    arguments: Arguments
    outcome: Returned | Raised


def run_of(claim: FunctionClaim, arguments: Arguments, budget: Budget) -> Run:
    """Raises `NotComparable`, also if the preconditions do not hold, since the terms then mean nothing."""

    def call() -> Returned:
        if not claim.admits(own := copy.deepcopy(arguments)):
            raise NotComparable
        return Returned(claim.run(own), {name: own[name] for name in claim.mutable_parameters})

    with metered(budget):
        [outcome], _ = outcomes(call, 1)
    return Run(arguments, outcome)


Question = Literal["the same", "another", "a failure"]
"""An outcome that the terms may have on a run's input. An unmodelled path counts as each of them."""


class Comparison:
    """One query for all the runs, since writing the axioms out costs more than to answer."""

    def __init__(self, obligation: Obligation, runs: Sequence[Run]) -> None:
        self._obligation, self._matcher = obligation, Matcher()
        self._cases = {(at, name): x for at, run in enumerate(runs) for name, x in self._of(run).items()}
        self._which = logic.variable("the question", Domain(0, len(self._cases)))
        numbered = enumerate(self._cases.values())
        asked = logic.any_of(logic.both(logic.equal(self._which, integer(at)), x) for at, x in numbered)
        self._sums = logic.all_of(self._matcher.short_sums([asked]))
        whole = logic.both(asked, self._sums)
        self._query = None if whole is FALSE else QuantifiedQuery(whole, is_thorough=True)

    @property
    def is_exact(self) -> bool:
        """Whether all of the inputs and the results could be compared."""
        return self._matcher.is_exact

    def formula(self, question: Question, run: int) -> Term:
        return logic.both(self._cases[run, question], self._sums)

    def _of(self, run: Run) -> dict[Question, Term]:
        found, matches = self._obligation, self._matcher.matches
        given = (matches(found.inputs.store, v, run.arguments[n]) for n, v in found.inputs.values.items())
        is_excluded = logic.both(found.admitted, first_events(found.checks).get(EXCLUDED, FALSE))
        is_given = logic.all_of([*given, found.assumed, negate(is_excluded)])
        if isinstance(run.outcome, Raised):
            is_same = found.failure
        elif (end := found.end) is None:
            is_same = FALSE
        else:
            changed = ((found.inputs.values[name], each) for name, each in run.outcome.changeable.items())
            values = (matches(end.store, *pair) for pair in [(end.value, run.outcome.result), *changed])
            is_same = logic.all_of([found.admitted, negate(found.failure), *values])
        is_unsure = logic.any_of(found.unmodelled.values())
        cases: dict[Question, Term] = {
            "the same": is_same,
            "another": negate(is_same),
            "a failure": found.failure,
        }
        return {name: logic.both(is_given, logic.either(is_unsure, each)) for name, each in cases.items()}

    def is_possible(self, question: Question, run: int, budget: Budget) -> bool | None:
        """Whether no instance of the axioms rules it out. None if Z3 did not get to the end of them."""
        if self._query is None or self._cases[run, question] is FALSE:
            return False
        number = list(self._cases).index((run, question))
        try:
            return self._query.check(budget, [self._query.restriction(self._which, Domain(number, number))])
        except SETBACKS:
            return None


def subjects_of(found: Discharged, budget: Budget) -> Iterator[Subject]:
    """The terms for small data give inputs that take each branch, if they model it. Others are drawn."""
    with contextlib.suppress(Refusal, OutOfBudget):
        small = found.proof.obligation(found.obligation.case, SMALL, budget.part(budget.left / 3))
        hypotheses = [logic.both(small.assumed, small.admitted)]
        roots = [small.failure, *(check.when for check in small.checks)]
        compare = partial(_compare, found, partial(_read, small))
        yield Subject(small.inputs.variables, hypotheses, roots, compare, BITS_FOR_A_LOOP)
    if not needs_constructors(found.proof.claim.parameters.values()):
        yield Subject([_SEED], [TRUE], [], partial(_compare, found, partial(_drawn, found.proof.claim)))


def _read(small: Obligation, model: Model) -> Arguments | None:
    is_within = all(each.domain.has(value) for each, value in model.items())
    return small.inputs.concrete(model) if is_within and evaluate([small.assumed], model)[0] else None


def _drawn(claim: FunctionClaim, model: Model) -> Arguments | None:
    random = Random(model.get(_SEED, 0))
    texts = [
        "a",
        "b",
        *(each for each in constants_in([claim.function]) if isinstance(each, str) and len(each) < 4),
    ]

    def scale() -> Scale:
        """A precondition may ask for a letter that the code mentions."""
        pattern = Pattern(
            random.randint(-2, 2), random.randint(-1, 1), letters="".join(random.choices(texts, k=5)) or "a"
        )
        return Scale(random.choice(_LENGTHS), pattern=random.choice([None, None, pattern]))

    scales = {name: scale() for name in claim.parameters}
    try:
        return Grower(random, lambda _: ()).arguments(claim.parameters, scales)
    except Exception:  # The spec's own constructors may raise anything.
        return None


def _compare(
    found: Discharged, read: Callable[[Model], Arguments | None], model: Model, budget: Budget
) -> bool:
    claim, premise = found.proof.claim, found.limits.premise
    if (arguments := read(model)) is None or (premise and not premise.holds(arguments)):
        return False
    try:
        require_valid(arguments, claim.parameters)
        run = run_of(claim, arguments, budget.part(QUICK))
    except (NotComparable, NotReproduced):
        return False
    if isinstance(run.outcome, Raised):
        disagree(claim, "CPython fails", arguments, f"with {run.outcome.error}")
    is_possible = Comparison(found.obligation, [run]).is_possible("the same", 0, budget.part(QUICK))
    if is_possible is False:
        disagree(claim, "the axioms for any size rule out", arguments, "what CPython does")
    return bool(is_possible)
