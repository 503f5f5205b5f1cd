"""A machine's steps as terms over its state variables. Both the prover and the native search read this."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace

from ruleproof import logic
from ruleproof.declarations.raising import Clause
from ruleproof.logic import FALSE, TRUE, Op, Term, integer
from ruleproof.logic.rewrite import assuming, substitute
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, OverState, Returns
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, Shape, TooDeep
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.moves import Move, Reached, Test
from ruleproof.symbolic.obligations.outside_state import require_constant_types
from ruleproof.symbolic.obligations.states import States
from ruleproof.symbolic.operations import subscripts
from ruleproof.symbolic.operations.definitions import initial_states
from ruleproof.symbolic.operations.invariants import preconditions_hold
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.events import (
    ERROR,
    unmodelled_in,
)
from ruleproof.symbolic.state.unions import classes_of
from ruleproof.symbolic.state.values import Refusal, Value, as_value, class_of


class Transitions(States):
    def starts(self) -> list[Move]:
        """In a generic copy, a move to each initial state. It takes for granted no state before it."""
        ev, claim = self._ev, self.claim
        moves, states, row = list[Move](), list[Value](), list[Term]()

        def start() -> None:
            expression = claim.deferred_start
            states[:] = initial_states(ev, expression) if expression else map(as_value, claim.initials)
            rules.require_type(ev.contracts, states[len(moves)], claim.state_type, "the initial state")
            rules.check_deeply(ev.contracts, states[len(moves)])
            row[:] = self.stored(states[len(moves)])

        while not moves or len(moves) < len(states):
            ev.heap.restore(self._store)
            end, events, checks = ev.flow.attempt(start)
            body = Test(TRUE, events.get(ERROR, FALSE), unmodelled_in(events), checks=checks)
            reached = None if end is None else Reached(states[len(moves)], end.store)
            moves.append(Move(Test(TRUE), body, tuple(row), Test(TRUE), reached))
        return moves

    def retrieved(self, retrieve: OverState, abstract: Transitions) -> tuple[Test, list[Term]]:
        """The variables of the abstract state that this state stands for."""

        def row(ev: Evaluation) -> list[Term]:
            value = self._call(retrieve, self.state, ())
            rules.require_type(
                ev.contracts, value, abstract.claim.state_type, f"the result of {retrieve.name}"
            )
            return [TRUE, *self.stored(value, abstract.shape)]

        test, terms = self.run(TRUE, row)
        return test, without_variables(terms or abstract.variables, abstract.shape, abstract.layout)

    def of_abstract(self, abstract: MachineClaim) -> Transitions:
        """Another machine in the same evaluation, so that its operations can be given values of this one.

        It has no state until `retrieve` gives it one.
        """
        types = [of for each in abstract.operations for of in each.parameters.values()]
        require_constant_types([abstract.state_type, *types])
        self._require_flat([abstract.state_type])
        other = copy.copy(self)
        other.claim, other.layout, other._measure = abstract, Layout(Purpose.STATE, self.limits), None
        try:
            other.shape = other.layout.shape(abstract.state_type, "abstract state", is_outermost=True)
        except (Empty, TooDeep):
            raise Refusal(f"the type {abstract.state_type} has no values") from None
        other.state, other.variables = None, other.shape.variables
        return other

    def retrieve(self, function: OverState, concrete: Value) -> Test:
        """Move to the state that the function gives. It is a valid one where the test is certain."""

        def row(ev: Evaluation) -> list[Term]:
            value = self._call(function, concrete, ())
            rules.require_type(ev.contracts, value, self.claim.state_type, f"the result of {function.name}")
            rules.check_deeply(ev.contracts, value)
            self.state = value
            return [TRUE, *self.stored(value)]

        test, terms = self.run(TRUE, row)
        if test.holds is not FALSE:
            self.variables, self._store = terms, self._ev.heap.snapshot()
            self._objects = [ref for ref in self._store if ref.cls is not object]
        return test

    def enabled(self, operation: Operation, arguments: Sequence[Value], given: Term = TRUE) -> Test:
        self._ev.heap.restore(self._store)
        known = operation.named(self.state, arguments)

        def require_listed(state: Value) -> None:
            if self.claim.override_of(operation.function, cls := class_of(state)):
                raise Refusal(
                    f"a state may be a {cls.__name__}, which overrides {operation.name}; use `check`"
                )

        def holds() -> list[Term]:
            if any(self.claim.override_of(operation.function, cls) for cls in classes_of([self.state])):
                self._ev.flow.each(self.state, require_listed)
            return [preconditions_hold(self._ev, operation.declaration, known)]

        return self._run(given, holds, 0)[0]

    def move(self, operation: Operation, arguments: Sequence[Value], given: Term = TRUE) -> Move:
        """The call, where `given` is known to hold.

        A docstring must not cost a verdict, and some code is not modelled where exceptions are followed.
        Then none is followed, and the calls that fail are the ones that are not modelled.
        """
        clauses = operation.declared.clauses
        found = self._move(operation, arguments, given, clauses)
        if not (found.body.unmodelled and any(each.is_documented for each in clauses)):
            return found
        strict = self._move(operation, arguments, given, [each for each in clauses if not each.is_documented])
        if not (lost := [each for each in found.body.unmodelled if each not in strict.body.unmodelled]):
            return found
        unmodelled = {**strict.body.unmodelled, lost[0]: strict.body.failure}
        return replace(strict, body=replace(strict.body, failure=FALSE, unmodelled=unmodelled))

    def _move(
        self, operation: Operation, arguments: Sequence[Value], given: Term, clauses: Sequence[Clause]
    ) -> Move:
        ev = self._ev
        ev.choices.recent_ties.clear()
        enabled = self.enabled(operation, arguments, given)
        fact = logic.both(given, enabled.holds)
        if enabled.holds is FALSE:
            return Move(enabled, Test(FALSE), tuple(self.variables), Test(TRUE))
        after: list[Value] = []

        def call() -> Value:
            result = self._call(operation, self.state, arguments)
            return ev.flow.each(result, lambda option: self._next_state(operation, option))

        def step() -> list[Term]:
            known = operation.named(self.state, arguments)
            expected = rules.Expectation(ev.contracts, operation.declaration, clauses, known)
            after.append(expected.around(call, lambda _: self.state) if clauses else call())
            self.claim.check_successor(ev.contracts, operation, after[0])
            return [TRUE, *self.stored(after[0])]

        ev.heap.restore(self._store)
        with ev.choices.repeating_ties():  # The call checks its preconditions again.
            body, successor = self._run(fact, step, len(self.variables))
        reached = None if body.holds is FALSE else Reached(after[0], ev.heap.snapshot())
        # A variable that only the precondition fixes has not changed, and need not be written again.
        same = assuming(logic.both(self.valid, fact), self.variables)
        row = tuple(
            own if new is old else new for own, old, new in zip(self.variables, same, successor, strict=True)
        )
        is_measured = self._measure is not None and body.holds is TRUE
        measure = self._measure_falls(fact, after[0]) if is_measured else Test(TRUE)
        return Move(enabled, body, row, measure, reached)

    def _next_state(self, operation: Operation, result: Value) -> Value:
        ev, returns = self._ev, operation.returns
        if returns is Returns.UNDECLARED:
            parts = form_of(ev, result).children() if class_of(result) is tuple else ()
            items = classes_of([part for _, part in parts])
            returns = self.claim.results.inferred(operation, class_of(result), items)
        if returns is Returns.ANYTHING:
            ev.contracts.drain(result)
            return self.state
        after = subscripts.get_item(ev, result, 0) if returns is Returns.PAIR else result
        if after is not self.state and self.claim.results.is_method(operation):
            is_changed = any(ev.heap.held(ref) is not self._store[ref] for ref in self._objects)
            reason = f"{operation.name} both changes self and returns another state"
            ev.flow.refuse_if(logic.boolean(is_changed), reason)
        return after

    def _measure_falls(self, enabled: Term, after: Value) -> Test:
        ev, measure = self._ev, self._measure
        assert measure is not None

        def falls() -> list[Term]:
            new = self._number(measure, after)
            ev.heap.restore(self._store)
            return [rules.step_descends(ev.contracts, self._number(measure, self.state), new)]

        return self._run(enabled, falls, 0)[0]


def without_variables(row: Sequence[Term], shape: Shape, layout: Layout) -> list[Term]:
    """A shape gives its own variables for a value of the wrong type. Where it has none, any value will do."""
    own, pending = dict[Term, Term](), shape.variables
    while pending:
        each = pending.pop()
        own[each] = FALSE if each.is_bool else integer(each.domain.simplest)
        pending += (
            part for part in getattr(layout.handles.get(each), "contents", ()) if part.op is Op.VARIABLE
        )
    return substitute(row, own)
