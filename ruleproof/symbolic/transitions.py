"""A machine as terms over one row of state variables. Both the prover and the native search read this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.sources import Place
from ruleproof.logic import FALSE, TRUE, Op, Term, integer, negate, postorder
from ruleproof.logic.evaluate import Assignment
from ruleproof.logic.rewrite import assuming
from ruleproof.project.claims.machines import MachineClaim, Operation, OverState, Returns
from ruleproof.symbolic import cases, contracts, subscripts
from ruleproof.symbolic.evaluator import Evaluator
from ruleproof.symbolic.flow import ERROR, EXCLUDED, Dead, Event, Gap
from ruleproof.symbolic.inputs import Inputs
from ruleproof.symbolic.layout import Empty, Layout, Limits, Purpose, TooDeep
from ruleproof.symbolic.shapes import Flattening
from ruleproof.symbolic.typecheck import require_type
from ruleproof.symbolic.values import Refusal, Value, is_number, kind_of, lowered, term_of

OUTGROWN = Gap("a state outgrows the room that was chosen for it", Place("", 0), is_limit=True)


@dataclass(frozen=True)
class Test:
    """A condition on a state. It means nothing where there is a failure or a gap."""

    holds: Term
    failure: Term = FALSE
    gaps: dict[Gap, Term] = field(default_factory=dict)
    is_excluded: Term = FALSE
    """What an implicit function gives is not among its results."""

    @property
    def is_unsure(self) -> Term:
        return logic.any_of(self.gaps.values())

    @property
    def is_broken(self) -> Term:
        """Certainly false, or raising."""
        is_real = logic.both(negate(self.is_unsure), negate(self.is_excluded))
        return logic.both(is_real, logic.either(self.failure, negate(self.holds)))

    @property
    def is_certain(self) -> Term:
        return logic.all_of([self.holds, *map(negate, (self.failure, self.is_unsure, self.is_excluded))])


@dataclass(frozen=True)
class Move:
    """One call of an operation. Each part means something only if those before it hold."""

    enabled: Test
    body: Test
    successor: tuple[Term, ...]
    """One term for each of the state's variables."""
    measure: Test

    @property
    def roots(self) -> list[Term]:
        tests = self.enabled, self.body, self.measure
        return [
            *self.successor,
            *(term for each in tests for term in (each.holds, each.failure, each.is_unsure)),
        ]


class Transitions:
    def __init__(self, claim: MachineClaim, limits: Limits, budget: Budget, *, is_native: bool) -> None:
        self.claim, self.limits = claim, limits
        self.ev = ev = Evaluator(
            budget, limits.unrolling, largest_inlined=limits.inlined if is_native else None
        )
        ev.file, ev.line = claim.place.file, claim.place.line
        self.layout = Layout(Purpose.NATIVE_STATE if is_native else Purpose.STATE, limits)
        try:
            self._shape = self.layout.shape(claim.state_type, "state", is_outermost=True)
            self.state, self.valid = self._shape.build(ev)
        except (Empty, TooDeep, Dead):
            raise Refusal(f"the type {claim.state_type} has no values") from None
        self.variables = self._shape.variables
        self._store = ev.store
        self._measure = next((goal.subject for goal in claim.goals if goal.form == "measure"), None)

    def concrete(self, assignment: Assignment) -> Value:
        self.ev.store = self._store
        return cases.concretized(self.ev, self.state, assignment)

    def _flatten(self, state: Value) -> tuple[list[Term], Term]:
        job = Flattening(self.ev)
        row = self._shape.flatten(job, state, TRUE)
        varying = [term for term, own in zip(row, self._shape.row, strict=True) if own.op is Op.VARIABLE]
        return varying, logic.any_of(job.overflows)

    def row_of(self, state: Value) -> list[int] | None:
        """A concrete state as the values of the variables, or None if it does not fit."""
        row, overflow = self._flatten(state)
        return [int(term.data) for term in row] if overflow is FALSE else None

    def arguments(self, subject: OverState, prefix: str) -> Inputs:
        """Free arguments for an operation or a predicate."""
        self.ev.store, self.ev.events = self._store, []
        inputs = Inputs(self.ev, subject.parameters, Layout(Purpose.INPUT, self.limits), prefix)
        if self.ev.events:
            raise Refusal(f"an invariant of {subject.name}'s parameters is not modelled")
        self._store = self.ev.store
        return inputs

    def _run(self, given: Term, action: Callable[[], Sequence[Term]], count: int) -> tuple[Test, list[Term]]:
        """`action` gives a condition and `count` more terms, which are simplified by what is given."""
        ev, fact = self.ev, logic.both(self.valid, given)

        def run() -> Sequence[Term]:
            ev.path = ev.path.knowing(fact)
            return action()

        end, events = ev.attempt(run)
        if end is not None:
            ev.store = end.store
        results = [FALSE, *self.variables[:count]] if end is None else list(end.value)
        simplified = assuming(fact, [*results, *events.values()])
        firsts: dict[Event, Term] = dict(zip(events, simplified[len(results) :], strict=True))
        is_excluded = firsts.pop(EXCLUDED, FALSE)
        gaps = {event: when for event, when in firsts.items() if event is not None and when is not FALSE}
        return Test(simplified[0], firsts.get(ERROR, FALSE), gaps, is_excluded), simplified[1 : len(results)]

    def picks_in(self, roots: Sequence[Term]) -> list[Term]:
        """The free choices that these terms depend on."""
        used = set(postorder(roots)) if self.ev.choices else set()
        return [each for each in self.ev.choices if each in used and each.op is Op.VARIABLE]

    def _call(self, subject: OverState, state: Value, arguments: Sequence[Value]) -> Value:
        return self.ev.call(subject.function, *subject.declaration.unbind(subject.named(state, arguments)))

    def predicate(self, subject: OverState, arguments: Sequence[Value] = ()) -> Test:
        self.ev.store = self._store
        return self._run(
            TRUE, lambda: [contracts.truth_of_claim(self.ev, self._call(subject, self.state, arguments))], 0
        )[0]

    def _number(self, subject: OverState, state: Value) -> Term:
        ev = self.ev

        def as_int(value: Value) -> Value:
            return lowered(logic.as_int(term_of(value))) if is_number(value) else ev.fail(TypeError)

        return term_of(ev.each(self._call(subject, state, ()), as_int))

    def number(self, subject: OverState) -> tuple[Test, Term]:
        self.ev.store = self._store
        test, values = self._run(TRUE, lambda: [TRUE, self._number(subject, self.state)], 0)
        return test, values[0] if values else integer(0)

    def enabled(self, operation: Operation, arguments: Sequence[Value]) -> Test:
        self.ev.store = self._store
        known = operation.named(self.state, arguments)
        return self._run(
            TRUE, lambda: [contracts.preconditions_hold(self.ev, operation.declaration, known)], 0
        )[0]

    def move(self, operation: Operation, arguments: Sequence[Value]) -> Move:
        ev = self.ev
        enabled = self.enabled(operation, arguments)
        if enabled.holds is FALSE:
            return Move(enabled, Test(FALSE), tuple(self.variables), Test(TRUE))
        after: list[Value] = []

        def step() -> list[Term]:
            result = self._call(operation, self.state, arguments)
            after.append(ev.each(result, lambda option: self._next_state(operation, option)))
            require_type(ev, after[0], self.claim.state_type)
            contracts.check_deeply(ev, after[0])
            row, overflow = self._flatten(after[0])
            ev.record(overflow, OUTGROWN)
            return [TRUE, *row]

        ev.store = self._store
        body, successor = self._run(enabled.holds, step, len(self.variables))
        # What the precondition settles is still unchanged, and need not be written again.
        same = assuming(logic.both(self.valid, enabled.holds), self.variables)
        row = tuple(
            own if new is old else new for own, old, new in zip(self.variables, same, successor, strict=True)
        )
        is_measured = self._measure is not None and body.holds is TRUE
        return Move(
            enabled, body, row, self._measure_falls(enabled.holds, after[0]) if is_measured else Test(TRUE)
        )

    def _next_state(self, operation: Operation, result: Value) -> Value:
        returns = operation.returns
        if returns is Returns.UNDECLARED:
            returns = self.claim.inferred_returns(kind_of(result))
        if returns is Returns.PAIR:
            return subscripts.get_item(self.ev, result, 0)
        return self.state if returns is Returns.ANYTHING else result

    def _measure_falls(self, enabled: Term, after: Value) -> Test:
        ev, measure = self.ev, self._measure
        assert measure is not None

        def falls() -> list[Term]:
            new = self._number(measure, after)
            ev.store = self._store
            return [
                logic.both(logic.at_most(integer(0), new), logic.less(new, self._number(measure, self.state)))
            ]

        return self._run(enabled, falls, 0)[0]
