"""The state of a machine as one row of variables, and its predicates as terms over them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Collection, Type
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, postorder
from ruleproof.logic.evaluate import Assignment
from ruleproof.logic.rewrite import assuming, substitute
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.predicates import NO_TRUTH_VALUES
from ruleproof.project.claims.subjects import Operation, OverState, OverStep
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.cases import picked_in, read_back
from ruleproof.symbolic.datamodel.shapes import Empty, Flattening, Purpose, Shape, TooDeep
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.obligations.moves import Reached, Test, Unmodelled
from ruleproof.symbolic.obligations.outside_state import require_constant_types
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.unbounded.validity import needs_a_name
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.choices import Choices
from ruleproof.symbolic.state.events import (
    ERROR,
    EXCLUDED,
    OUTGROWN,
    Event,
    Outgrown,
)
from ruleproof.symbolic.state.flow import PathEnded
from ruleproof.symbolic.state.lemmas import Lemmas
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import nominal_classes_of
from ruleproof.symbolic.state.values import Refusal, Value, is_number, lowered, term_of

_MOST_WAYS = 256

STATE = "state"
"""What the names of a state's variables start with."""


class States:
    def __init__(
        self,
        claim: MachineClaim,
        limits: Limits,
        budget: Budget,
        *,
        is_native: bool,
        layout: Layout | None = None,
    ) -> None:
        """`layout` is for a native state that has guesses, or that shares its boxes with another."""
        subjects = [*claim.operations, *(each for goal in claim.goals for each in goal.functions)]
        require_constant_types(
            [claim.state_type, *(of for each in subjects for of in each.parameters.values())]
        )
        self.claim, self.limits = claim, limits
        self._require_flat([claim.state_type])
        self._ev = ev = Evaluation(
            budget, replace(limits, length=Limits.length), is_native=is_native, keeps_stores=not is_native
        )
        ev.flow.move_to(claim.place.file, claim.place.line)
        self.layout = layout or Layout(Purpose.NATIVE_STATE if is_native else Purpose.STATE, limits)
        self.shape, self.state, self.valid = self._laid_out(self.layout)
        self.variables = self.shape.variables
        self._objects = [ref for ref in ev.heap.snapshot() if ref.cls is not object]
        """The mutable objects that make up the state."""
        self.next_variables: list[Term] = []
        """The variables of a second state, if some goal relates a state to the next."""
        self.next_state: Value = None
        self.next_valid = TRUE
        forms = ("each_step",) if is_native else ("each_step", "refines")
        if any(goal.form in forms for goal in claim.goals):
            shape, self.next_state, self.next_valid = self._laid_out(self.layout.twin())
            self.next_variables = shape.variables
        ev.heap.end_inputs()
        self._store = ev.heap.snapshot()
        self._assumed_by: dict[OverState, set[str]] = {}
        """What each predicate assumes. The other goals of a search do not rest on it."""
        self._measure = next((goal.subject for goal in claim.goals if goal.form == "measure"), None)

    def _laid_out(self, layout: Layout) -> tuple[Shape, Value, Term]:
        try:
            shape = layout.shape(self.claim.state_type, STATE, is_outermost=True)
            return shape, *shape.build(self._ev)
        except (Empty, TooDeep, PathEnded):
            raise Refusal(f"the type {self.claim.state_type} has no values") from None

    def _require_flat(self, types: Iterable[Type]) -> None:
        """A name does not tell whether an object in its value is also a field, which a step may change."""
        named = (
            part for each in types for part in each.walk() if self.limits.is_any_size and needs_a_name(part)
        )
        for each in named:
            if any(part.holds_mutable for part in (each.parts() if isinstance(each, Collection) else [each])):
                raise Refusal(f"a {each} of any size holds objects that can change; make them frozen")

    @property
    def assumptions(self) -> Assumptions:
        return self._ev.assumptions

    @property
    def choices(self) -> Choices:
        return self._ev.choices

    @property
    def free_picks(self) -> list[Term]:
        return self._ev.choices.free

    @property
    def lemmas(self) -> Lemmas:
        return self._ev.lemmas

    def assumes(self, goals: Iterable[Goal]) -> frozenset[str]:
        """What the steps and the predicates of these goals take for granted without a proof."""
        subjects = {self.claim.constraint, *(subject for goal in goals for subject in goal.functions)}
        own = (texts for subject, texts in self._assumed_by.items() if subject in subjects)
        return frozenset(self.assumptions.unproved.union(*own))

    def charge_to(self, budget: Budget) -> None:
        self._ev.limiter.charge_to(budget)

    @property
    def here(self) -> Reached:
        return Reached(self.state, self._store)

    def concrete(self, model: Assignment) -> Any:
        return read_back(self._store, self.state, model)

    def picks(self, model: Assignment) -> tuple[str, ...]:
        return picked_in(self._ev, model)

    def _flatten(self, state: Value, shape: Shape | None = None) -> tuple[list[Term], dict[Outgrown, Term]]:
        into, shape = Flattening(self._ev), shape or self.shape
        row = shape.flatten(into, state, TRUE)
        varying = [term for term, own in zip(row, shape.row, strict=True) if own.op is Op.VARIABLE]
        if self.layout.is_native or not into.overflows:
            return varying, into.overflows
        return varying, {OUTGROWN: logic.any_of(into.overflows.values())}

    def stored(self, value: Value, shape: Shape | None = None) -> list[Term]:
        """The variables' terms for a value, in the state's shape or another. Only for use inside `run`."""
        row, overflows = self._flatten(value, shape)
        if self.layout.is_native and (
            certain := [e for e, when in overflows.items() if when is TRUE and e.is_guess]
        ):
            raise Unmodelled(*certain)  # Not waiting for the search to show it saves compiling.
        for event, when in overflows.items():
            self._ev.flow.record(when, event)
        return row

    def terms_of(self, state: Value) -> list[Term]:
        """A concrete state as terms without variables. Raises `Unmodelled` if it does not fit."""
        row, overflows = self._flatten(state)
        if overflows:
            raise Unmodelled(*overflows)
        return row

    def row_of(self, state: Value) -> list[int] | None:
        """A concrete state as the values of the prover's variables, or None if it does not fit."""
        row, overflows = self._flatten(state)
        return None if overflows else [int(term.data) for term in row]

    def is_state(self, state: Value) -> Term:
        """The condition that the variables hold this concrete state. Raises `Refusal` if they cannot."""
        try:
            return logic.all_of(map(logic.equal, self.variables, self.terms_of(state)))
        except Unmodelled:
            raise Refusal("an initial state is larger than the prover's limits") from None

    def run(
        self, given: Term, action: Callable[[Evaluation], Sequence[Term]], at: Reached | None = None
    ) -> tuple[Test, list[Term]]:
        """Evaluate in the state. `action` gives a condition and further terms, if any path gets that far."""
        self._ev.heap.restore(self._store if at is None else self._store | at.store)
        return self._run(given, partial(action, self._ev), 0)

    def arguments(self, subject: OverState, prefix: str) -> Inputs:
        """Free arguments for an operation or a predicate."""
        self._require_flat(subject.parameters.values())
        self._ev.heap.restore(self._store)
        self._ev.flow.take_checks()
        inputs = Inputs(self._ev, subject.parameters, Layout(Purpose.INPUT, self.limits), prefix)
        if self._ev.flow.take_checks():
            raise Refusal(f"an invariant of {subject.name}'s parameters is not modelled")
        # A real caller can pass a part of the state, or one object twice, and these arguments are all new.
        for cls, count in inputs.layout.objects.items():
            if count + self.layout.objects[cls] > 1:
                inputs.layout.cut(f"each {cls.__name__} that {subject.name} is given is an object of its own")
        self._store = self._ev.heap.snapshot()
        return inputs

    def _run(self, given: Term, action: Callable[[], Sequence[Term]], count: int) -> tuple[Test, list[Term]]:
        """Evaluate `action`, which gives a condition and `count` more terms, and simplify them by `given`."""
        ev, fact = self._ev, logic.both(self.valid, given)

        ev.lemmas.learnt.clear()
        results = [FALSE, *self.variables[:count]]

        def run() -> None:
            ev.flow.start_from(fact)
            results[:] = action()

        with ev.assumptions.inducting(self.limits.is_any_size):
            end, events, checks = ev.flow.attempt(run)
        if end is not None:
            ev.heap.restore(end.store)
        simplified = assuming(fact, [*results, *events.values()])
        firsts: dict[Event, Term] = dict(zip(events, simplified[len(results) :], strict=True))
        is_excluded = firsts.pop(EXCLUDED, FALSE)
        unmodelled = {
            event: when for event, when in firsts.items() if event is not None and when is not FALSE
        }
        test = Test(simplified[0], firsts.get(ERROR, FALSE), unmodelled, is_excluded, checks)
        return test, simplified[1 : len(results)]

    def picks_in(self, roots: Sequence[Term]) -> list[Term]:
        """The free choices that these terms depend on."""
        used = set(postorder(roots)) if self._ev.choices.variables else set()
        return [each for each in self._ev.choices.variables if each in used and each.op is Op.VARIABLE]

    def _call(self, subject: OverState, state: Value, arguments: Sequence[Value]) -> Value:
        args, kwargs = subject.declaration.unbind(subject.named(state, arguments))
        call = partial(self._ev.call, subject.function, args, kwargs)
        if isinstance(subject, Operation):
            return self._ev.contracts.awaited(call)
        with self.assumptions.apart() as assumed:
            try:
                return self._ev.contracts.awaited(call)
            finally:
                self._assumed_by.setdefault(subject, set()).update(assumed)

    def predicate(
        self, subject: OverState, arguments: Sequence[Value] = (), at: Reached | None = None
    ) -> Test:
        """The predicate in the state that the variables give, or else in one that was reached.

        A relation between two states has the second in `next_variables`.
        """
        self._ev.heap.restore(self._store if at is None else self._store | at.store)
        state = self.state if at is None else at.state
        call = self._related if isinstance(subject, OverStep) else self._call

        def holds() -> list[Term]:
            result = call(subject, state, arguments)
            if any(cls in NO_TRUTH_VALUES for cls in nominal_classes_of([result])):
                raise Refusal(f"{subject.name} may give a function or a formula, and no truth value")
            return [rules.truth_of_claim(self._ev.contracts, result, subject.bare_generator)]

        return self._run(TRUE, holds, 0)[0]

    def _related(self, relation: OverState, state: Value, arguments: Sequence[Value]) -> Value:
        """The two states have objects of their own, although a real step may keep some."""
        heap = self._ev.heap
        outer, heap.identity_matters = heap.identity_matters, set()
        try:
            result = self._call(relation, (state, self.next_state), arguments)
        finally:
            compared, heap.identity_matters = heap.identity_matters, outer | heap.identity_matters
        if not compared.issubset(self._objects):
            raise Refusal("whether a step keeps an object is not modelled; compare with == in place of `is`")
        return result

    def ways(self, test: Test) -> list[Test]:
        """The test for each way in which the ties in it can be broken."""
        roots = [test.holds, test.failure, *test.unmodelled.values()]
        if not (ties := [each for each in self.picks_in(roots) if each in self.choices.ties]):
            return [test]
        if math.prod(each.domain.size for each in ties) > _MOST_WAYS:
            raise Refusal(
                "too many ties among the items of sets bear on one condition; break ties in the keys"
            )
        rows = itertools.product(*(map(integer, each.domain.members()) for each in ties))
        found = (substitute(roots, dict(zip(ties, row, strict=True))) for row in rows)
        return [Test(a, b, dict(zip(test.unmodelled, rest, strict=True))) for a, b, *rest in found]

    def _number(self, subject: OverState, state: Value) -> Term:
        ev = self._ev

        def as_int(value: Value) -> Value:
            return lowered(logic.as_int(term_of(value))) if is_number(value) else ev.flow.fail(TypeError)

        return term_of(ev.flow.each(self._call(subject, state, ()), as_int))

    def number(self, subject: OverState) -> tuple[Test, Term]:
        self._ev.heap.restore(self._store)
        test, values = self._run(TRUE, lambda: [TRUE, self._number(subject, self.state)], 0)
        return test, values[0] if values else integer(0)
