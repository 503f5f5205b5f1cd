"""What an implicit function asks of its result, as a term over the inputs and the result's variables.

A postcondition mostly says what a part of the result *is*, as in `result.owed == state.owed | {x}`. Putting
those values in place of the parts leaves the solver little to search for.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Type
from ruleproof.logic import FALSE, TRUE, Term, negate, postorder
from ruleproof.logic.evaluate import Assignment
from ruleproof.runtime import rules
from ruleproof.runtime.literals import type_name
from ruleproof.symbolic.datamodel.cases import read_back, terms_in
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.obligations.inputs import Inputs
from ruleproof.symbolic.operations.invariants import check_new
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.result_parts import Part, assembled, equations_of, is_inside, leaves
from ruleproof.symbolic.operations.typecheck import require_type
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import EXCLUDED, Events, unmodelled_in
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import PathEnded
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import first_of
from ruleproof.symbolic.state.values import Refusal, Value, lowered, term_of
from ruleproof.symbolic.values.records import Struct


@dataclass(frozen=True)
class ResultConstraint:
    result: Value
    variables: list[Term]
    is_met: Term
    is_unsure: Term
    """The condition that the evaluation meets something unmodelled."""
    is_beyond: Term
    """The condition that the evaluation meets a limit, whatever the result is."""
    cuts: list[str]


def _take_snapshots(ev: Evaluator, declaration: Declaration, known: dict[str, Value]) -> Events:
    end, events, _ = ev.flow.attempt(
        lambda: known.update(rules.with_snapshots(ev.contracts, declaration, known))
    )
    if end is None:
        raise Refusal("a snapshot is not modelled")
    ev.heap.restore(end.store)
    return events


class ResultConstraints:
    @staticmethod
    def of_claim(obligations: Obligations) -> tuple[ResultConstraints, Inputs, Term]:
        """For any input of an implicit function's claim. Also gives the inputs, and which of them count."""
        ev, declaration = obligations.ev, obligations.claim.declaration
        inputs, known, wanted = obligations.admitted_inputs()
        events = _take_snapshots(ev, declaration, known)
        constraints = ResultConstraints(ev, declaration, known, Limits(2 * obligations.limits.length + 1))
        return constraints, inputs, logic.all_of([wanted, *map(negate, events.values())])

    @staticmethod
    def of_call(
        declaration: Declaration, known: Mapping[str, Any], limits: Limits, budget: Budget
    ) -> ResultConstraints:
        """For the concrete arguments of a call in CPython. The limits are those of the result."""
        ev, values = Evaluation(budget, Limits(is_any_size=limits.is_any_size)), dict(known)
        if "OLD" in known:
            values["OLD"] = Struct(SimpleNamespace, vars(known["OLD"]))
        elif declaration.contracts.snapshots and _take_snapshots(ev, declaration, values):
            raise Refusal("a snapshot is not modelled")
        return ResultConstraints(ev, declaration, values, limits)

    def result_in(self, constraint: ResultConstraint, model: Assignment) -> tuple[Any, Term]:
        """The result in a model, and the condition that the result is that one."""
        value = read_back(self.ev.heap.snapshot(), constraint.result, model)
        return value, equal(self.ev, constraint.result, value)

    def __init__(
        self, ev: Evaluator, declaration: Declaration, known: Mapping[str, Value], limits: Limits
    ) -> None:
        self.ev, self.declaration, self.known = ev, declaration, known
        self._layout = Layout(Purpose.INPUT, limits)
        self._parts: dict[Part, Value] = {}
        self._variables: dict[Term, Part] = {}
        self._valid: list[Term] = []
        ev.flow.take_checks()
        try:
            for part, expected in leaves(declaration.result_type):
                self._lay_out(part, expected)
        except (Empty, TooDeep, PathEnded):
            raise Refusal(f"the type {type_name(declaration.result_type)} has no values") from None
        self._unmodelled = logic.any_of(each.when for each in ev.flow.take_checks())

    def _lay_out(self, part: Part, expected: Type) -> None:
        shape = self._layout.shape(expected, ".".join(["result", *map(str, part)]))
        self._parts[part], is_valid = shape.build(self.ev)
        self._variables |= dict.fromkeys(shape.variables, part)
        self._valid.append(is_valid)

    def current(self) -> ResultConstraint:
        ev, expected = self.ev, self.declaration.result_type
        result = assembled(expected, self._parts)[()]

        def check() -> Value:
            require_type(ev, result, expected)
            check_new(ev, result)
            return lowered(rules.is_result(ev.contracts, self.declaration, self.known, result))

        end, events, _ = ev.flow.attempt(check)
        if EXCLUDED in events:
            raise Refusal("a postcondition of an implicit function calls one that has many possible results")
        valid = logic.all_of(self._valid)
        is_met = logic.all_of([FALSE if end is None else term_of(end.value), *map(negate, events.values())])
        unmodelled = unmodelled_in(events)
        beyond = (
            w
            for path, w in unmodelled.items()
            if path.is_limit and self._variables.keys().isdisjoint(postorder([w]))
        )
        return ResultConstraint(
            result,
            list(self._variables),
            logic.all_of([valid, negate(self._unmodelled), is_met]),
            logic.both(valid, logic.any_of([self._unmodelled, *unmodelled.values()])),
            logic.any_of(beyond),
            self._layout.cuts,
        )

    def may_be_accepted(self, result: Value) -> Term:
        """The condition that the postconditions hold or are not modelled, even if the result is invalid."""
        check = partial(rules.is_result, self.ev.contracts, self.declaration, self.known, result)
        end, events, _ = self.ev.flow.attempt(lambda: lowered(check()))
        return logic.any_of([FALSE if end is None else term_of(end.value), *unmodelled_in(events).values()])

    def fill_in(self) -> None:
        """Give each part that a postcondition compares with something else that value."""
        filled: list[Part] = []
        while True:
            parts = assembled(self.declaration.result_type, self._parts)
            equations = equations_of(self.ev, self.declaration, self.known, parts[()])
            offers = (
                (part, when, other)
                for when, one, other in equations
                for part, value in parts.items()
                if value is one and not any(is_inside(part, each) for each in filled)
                if self._is_independent(other, part)
            )
            if not (found := list(offers)):
                return
            filled.append(first := found[0][0])
            values = [(when, other) for part, when, other in found if part == first]
            self._parts[first] = first_of([*values, (TRUE, parts[first])])

    def _is_independent(self, value: Value, part: Part) -> bool:
        if fingerprint(value) == CHANGEABLE:
            return False
        used = (self._variables.get(term) for term in postorder(terms_in({}, value)))
        return not any(each is not None and is_inside(each, part) for each in used)
