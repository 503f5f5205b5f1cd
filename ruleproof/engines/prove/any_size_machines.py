"""A machine's goals by induction over one step, for collections of any size.

Axioms may mention the variables of a state, so the terms cannot be renamed for the next state as in
`transition_system`. Each invariant is evaluated again on what each operation gives. Goals help each other,
and one that does not go through is dropped, as in Houdini. A model is only a candidate here, so a goal is
proved or left open, and never refuted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.prove.any_size import ANY_SIZE, is_unbounded
from ruleproof.engines.prove.failed_induction import listed, unshown_step
from ruleproof.engines.prove.functions import FAILURES, Callees, undecided
from ruleproof.engines.prove.relations import at_the_start
from ruleproof.engines.prove.transition_system import ROOM, MachineTerms
from ruleproof.logic import TRUE, Term, integer
from ruleproof.logic.evaluate import evaluate
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.enumeration import is_finite
from ruleproof.solvers import options
from ruleproof.solvers.queries import Model
from ruleproof.solvers.scheduler import SETBACKS
from ruleproof.solvers.solver import satisfy
from ruleproof.symbolic.obligations.moves import Reached, Test
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_PAST_A_LIMIT = "only {} are followed; a loop needs a loop_invariant"
_FIRST = replace(ANY_SIZE, unrolling=ROOM.unrolling, follows_ties=True)
_PROVED = Finding(Verdict.PROVED, "1-inductive", strategies=frozenset({"any size", "k-induction"}))

Lemma = Callable[[MachineTerms], Term]
"""It proves a condition of each state that is reached by steps which certainly succeed."""


def has_unbounded_data(claim: MachineClaim, goals: Sequence[Goal]) -> bool:
    subjects = [*claim.operations, *(goal.subject for goal in goals if goal.subject is not None)]
    types = [claim.state_type, *(each for subject in subjects for each in subject.parameters.values())]
    abstract = [claim.abstract_of(goal).state_type for goal in goals if goal.form == "refines"]
    return any(map(is_unbounded, types + abstract)) or any(
        map(has_unlisted_keys, [claim.state_type, *abstract])
    )


def has_unlisted_keys(described: Type) -> bool:
    keyed = (each for each in described.walk() if isinstance(each, Collection) and not each.is_sequence)
    return not all(is_finite(each.element) for each in keyed)


def for_any_size(claim: MachineClaim, goals: Sequence[Goal], budget: Budget) -> dict[Goal, Finding]:
    """Each goal is `proved`, or else has the reason why not."""
    return by_induction(claim, goals, budget).findings


class Outcomes(NamedTuple):
    findings: dict[Goal, Finding]
    failures: list[Term]
    """The conditions that were not ruled out."""


def by_induction(
    claim: MachineClaim, goals: Sequence[Goal], budget: Budget, lemma: Lemma = lambda machine: TRUE
) -> Outcomes:
    """In a generic copy, the goals include that of the initial states."""
    callees, findings, failures = Callees(), dict[Goal, Finding](), list[Term]()
    # Callees stand as their contracts at first. Then more of their bodies is read, which says more.
    for limits in (_FIRST, replace(_FIRST, unfoldings=2, is_modular=False)):
        try:
            induction = _Induction(claim, goals, limits, callees, budget)
            found, failures = induction.findings(lemma), induction.failures
        except FAILURES as failure:
            findings = findings or dict.fromkeys(goals, undecided(failure, claim.place, budget))
            break
        proved = {goal: each for goal, each in found.items() if each.verdict is Verdict.PROVED}
        findings = (findings or found) | proved
        lemmas = induction.now.system.lemmas
        if len(proved) == len(goals) or not (lemmas.has_contract or lemmas.has_definition):
            break
    return Outcomes(findings, failures)


class _Doubt(NamedTuple):
    """Why a goal is not proved."""

    reason: str
    goal: Goal | None = None
    model: Model | None = None
    """A candidate in which a step breaks that goal."""


class _Induction:
    """Raises `Refusal` if the machine has no terms for any size."""

    def __init__(
        self, claim: MachineClaim, wanted: Sequence[Goal], limits: Limits, callees: Callees, budget: Budget
    ) -> None:
        now, after = (Transitions(claim, limits, budget, is_native=False) for _ in range(2))
        now.lemmas.proved = after.lemmas.proved = partial(callees.as_a_lemma, budget)
        self.now = MachineTerms(now, wanted)
        self._next = MachineTerms(after, wanted, has_steps=False)
        """The invariants once more, over a state of their own that is tied to the one that is reached."""
        self._wanted, self._callees, self._budget = wanted, callees, budget
        self._doubts: dict[Goal, _Doubt] = {}
        self._tests: dict[tuple[Goal, int], Test] = {}
        self._known = TRUE
        self.failures: list[Term] = []

    def findings(self, lemma: Lemma) -> dict[Goal, Finding]:
        self._require_no_cut()
        self._known = logic.both(self.now.system.valid, lemma(self.now))
        self._run()
        self._require_no_cut()
        finding, systems = _PROVED, (self.now.system, self._next.system)
        if not self._is_lost:
            evidence.note("machine", self.now)
            relied_on = [each for system in systems for each in system.assumptions.relied_on]
            finding = self._callees.discharge(finding, relied_on, self._budget)
        # The goals are one another's hypotheses, so each rests on what any of them assumes.
        assumed = self._callees.assumes.union(*(each.assumes(self.now.broken) for each in systems))
        return {goal: self._open(goal) or finding.assuming(assumed) for goal in self._wanted}

    def _require_no_cut(self) -> None:
        for terms in (self.now, self._next):
            for cut in (*terms.cuts, *terms.system.assumptions.cuts):
                raise Refusal(f"it would hold only where {cut}")

    def _open(self, goal: Goal) -> Finding | None:
        assert goal in self.now.broken or goal.form == "initial", "induction says nothing of such a goal"
        if (doubt := self._doubts.get(goal)) is None:
            return None
        check = None
        is_shown_elsewhere = doubt.goal is not goal and doubt.goal in self._wanted
        if doubt.goal is not None and doubt.model is not None and not is_shown_elsewhere:
            check = unshown_step(self.now, doubt.goal, doubt.model)
        return Finding(Verdict.UNKNOWN, doubt.reason, failed_check=check)

    @property
    def _is_lost(self) -> bool:
        return all(goal in self._doubts for goal in self._wanted)

    @property
    def _invariants(self) -> list[Goal]:
        """Those that are not dropped so far."""
        return [goal for goal in self.now.invariants if goal not in self._doubts]

    def _run(self) -> None:
        """Give a doubt to each goal that is not proved."""
        for goal in self.now.relations:
            if (found := at_the_start(self.now.claim, goal)) is not None:
                self._doubts[goal] = _Doubt(found.reason or "it does not hold in an initial state")
        for number, (reached, is_there) in enumerate(self._starts()):
            for goal in self._invariants:
                if doubt := self._arrival(goal, ~number, reached, TRUE, is_there):
                    self._doubts[goal] = _Doubt(doubt.reason or "it may not hold in an initial state")
        first = self._invariants
        self._round(assumed := first)
        while assumed != self._invariants and not self._is_lost:
            earlier, dropped = dict(self._doubts), [each.claim for each in first if each in self._doubts]
            self._round(assumed := self._invariants)
            self._doubts = dict.fromkeys(self._doubts, _Doubt(f"it rests on {listed(dropped)}")) | earlier

    def _starts(self) -> Iterator[tuple[Reached, Term]]:
        """Each initial state, with the condition that the variables of the next state hold it."""
        system = self._next.system
        if (goal := self.now.claim.goals[0]) not in self._wanted:  # CPython has checked their types.
            for state in self.now.claim.initials:
                if (
                    satisfy(logic.both(is_there := system.is_state(state), system.valid), self._budget)
                    is None
                ):
                    raise Refusal("an initial state is not among the states that the prover models")
                yield Reached(state, {}), is_there
            return
        for move in self.now.system.starts():
            if (doubt := self._doubt(TRUE, move.body)) or move.reached is None:
                why = _Doubt((doubt and doubt.reason) or "an initial state may be outside its type")
                self._doubts = dict.fromkeys([goal, *self.now.broken], why) | self._doubts
                return
            yield move.reached, logic.all_of(map(logic.equal, system.variables, move.successor))

    def _round(self, assumed: Sequence[Goal]) -> None:
        """Check each step from a state that meets these invariants."""
        now = self.now
        for at, (step, move) in enumerate(zip(now.claim.steps, now.moves, strict=True)):
            hypothesis = logic.all_of([self._known, *(now.premise(goal, at) for goal in assumed)])
            name = now.claim.operations[at].name
            chosen = logic.all_of([hypothesis, now.arguments[at].valid, logic.equal(now.choice, integer(at))])
            enabled = logic.both(chosen, move.enabled.is_certain)
            if doubt := self._doubt(chosen, replace(move.enabled, holds=TRUE)) or self._doubt(
                enabled, move.body
            ):
                # Nothing is known about what comes after a step that fails.
                spoilt = _Doubt(doubt.reason or f"{name} may fail", step, doubt.model)
                self._doubts = dict.fromkeys(now.broken, spoilt) | self._doubts
                return
            if move.reached is None:
                continue
            taken = logic.both(enabled, move.body.is_certain)
            is_there = logic.all_of(map(logic.equal, self._next.system.variables, move.successor))
            for goal in (each for each in now.broken if each.form != "step" and each not in self._doubts):
                if goal.form == "measure":
                    doubt = self._doubt(taken, move.measure)
                elif goal in now.relations:
                    doubt = self._related(goal, at, taken)
                else:
                    doubt = self._arrival(goal, at, move.reached, taken, is_there)
                if doubt:
                    self._doubts[goal] = _Doubt(doubt.reason or f"{name} may break it", goal, doubt.model)

    def _related(self, goal: Goal, at: int, taken: Term) -> _Doubt | None:
        """None if the operation meets an `each_step` or a `refines`."""
        now, relation = self.now, self.now.relations[goal][at]
        given = [taken, now.leads_to_next(at), now.system.next_valid]
        given += [now.further[goal].valid] if goal in now.further else []
        return self._doubt(logic.all_of(given), relation.as_one_test)

    def _arrival(self, goal: Goal, key: int, reached: Reached, given: Term, is_there: Term) -> _Doubt | None:
        """None if the next round may take the invariant for granted in the state that is reached.

        That round sees the state by its names, which keep no order of a dict's keys, and so the invariant
        may raise there although it is true. It is thus asked of the names too, at least for that.
        """
        own, further, by_name = self.now.further[goal], self._next.further[goal], self._next.invariants[goal]
        if (goal, key) not in self._tests:
            assert goal.subject is not None
            self._tests[goal, key] = self.now.system.predicate(
                goal.subject, list(own.values.values()), reached
            )
        given = logic.both(given, own.valid)
        same = map(logic.equal, own.variables, further.variables)
        named = logic.all_of([given, is_there, self._next.system.valid, further.valid, *same])
        doubt = self._doubt(given, self._tests[goal, key]) or self._doubt(named, Test(TRUE, by_name.failure))
        return doubt and self._doubt(named, by_name) and doubt

    def _doubt(self, given: Term, test: Test) -> _Doubt | None:
        """None if the test passes wherever `given` holds. The reason is empty if it may just be broken."""
        budget = self._budget.part(options.SHORT * self._budget.effort)
        try:
            if (model := satisfy(logic.both(given, test.is_unsure), budget)) is not None:
                hits = zip(test.unmodelled, evaluate(test.unmodelled.values(), model), strict=True)
                path = max(hits, key=lambda pair: pair[1])[0]
                return _Doubt(_PAST_A_LIMIT.format(path.text) if path.is_limit else path.text)
            model = satisfy(logic.both(given, test.is_broken), budget)
        except SETBACKS:
            return _Doubt("it was not decided with this effort")
        self.failures += [logic.both(given, test.is_broken)] * (model is not None)
        return None if model is None else _Doubt("", model=model)
