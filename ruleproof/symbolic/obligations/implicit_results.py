"""What an implicit function asks of its result, as a term over the inputs and the result's variables.

A postcondition mostly says what a part of the result *is*, as in `result.owed == state.owed | {x}`. Putting
those values in place of the parts leaves the solver little to search for.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Product, Record, Type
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
from ruleproof.symbolic.operations.typecheck import require_type
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import EXCLUDED, unmodelled_in
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import PathEnded
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import first_of
from ruleproof.symbolic.state.values import Refusal, Value, lowered, term_of
from ruleproof.symbolic.values.records import Struct, record_of
from ruleproof.symbolic.values.sequences import tuple_of

Part = tuple[str | int, ...]
"""The fields and positions that lead from the result to a part of it."""

_DEEPEST_PART = 3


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


class ResultConstraints:
    @staticmethod
    def of_claim(obligations: Obligations) -> tuple[ResultConstraints, Inputs, Term]:
        """For any input of an implicit function's claim. Also gives the inputs, and which of them count."""
        ev, declaration = obligations.ev, obligations.claim.declaration
        inputs, known, wanted = obligations.admitted_inputs()

        def take_snapshots() -> None:
            known.update(rules.with_snapshots(ev.contracts, declaration, known))

        end, events, _ = ev.flow.attempt(take_snapshots)
        if end is None:
            raise Refusal("a snapshot is not modelled")
        ev.heap.restore(end.store)
        constraints = ResultConstraints(ev, declaration, known, 2 * obligations.limits.length + 1)
        return constraints, inputs, logic.all_of([wanted, *map(negate, events.values())])

    @staticmethod
    def of_call(
        declaration: Declaration, known: Mapping[str, Any], length: int, budget: Budget
    ) -> ResultConstraints:
        """For the concrete arguments of a call in CPython."""
        old = {"OLD": Struct(SimpleNamespace, vars(known["OLD"]))} if "OLD" in known else {}
        return ResultConstraints(Evaluation(budget, Limits()), declaration, {**known, **old}, length)

    def result_in(self, constraint: ResultConstraint, model: Assignment) -> tuple[Any, Term]:
        """The result in a model, and the condition that the result is that one."""
        value = read_back(self.ev.heap.snapshot(), constraint.result, model)
        return value, equal(self.ev, constraint.result, value)

    def __init__(
        self, ev: Evaluator, declaration: Declaration, known: Mapping[str, Value], length: int
    ) -> None:
        self.ev, self.declaration, self.known = ev, declaration, known
        self._layout = Layout(Purpose.INPUT, Limits(length=length))
        self._parts: dict[Part, Value] = {}
        self._variables: dict[Term, Part] = {}
        self._valid: list[Term] = []
        ev.flow.take_checks()
        try:
            self._whole(declaration.result_type, (), {})
        except (Empty, TooDeep, PathEnded):
            raise Refusal(f"the type {type_name(declaration.result_type)} has no values") from None
        self._unmodelled = logic.any_of(each.when for each in ev.flow.take_checks())

    def _whole(self, expected: Type, part: Part, found: dict[Part, Value]) -> Value:
        """Put together the part of the result at `part`. Each part inside it is added to `found`."""
        if part in self._parts:
            found[part] = self._parts[part]
        elif isinstance(expected, Product):
            items = (self._whole(each, (*part, at), found) for at, each in enumerate(expected.items))
            found[part] = tuple_of(*items)
        elif isinstance(expected, Record) and len(part) < _DEEPEST_PART and _is_its_fields(expected):
            fields = {name: self._whole(each, (*part, name), found) for name, each in expected.fields.items()}
            found[part] = record_of(expected.cls, fields)
        else:
            shape = self._layout.shape(expected, ".".join(["result", *map(str, part)]))
            found[part], is_valid = shape.build(self.ev)
            self._parts[part] = found[part]
            self._variables |= dict.fromkeys(shape.variables, part)
            self._valid.append(is_valid)
        return found[part]

    def current(self) -> ResultConstraint:
        ev, expected = self.ev, self.declaration.result_type
        result = self._whole(expected, (), {})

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

    def fill_in(self) -> None:
        """Give each part that a postcondition compares with something else that value."""
        filled: list[Part] = []
        while True:
            parts: dict[Part, Value] = {}
            equations = self._equations(self._whole(self.declaration.result_type, (), parts))
            offers = (
                (part, when, other)
                for when, one, other in equations
                for part, value in parts.items()
                if value is one and not any(_is_inside(part, each) for each in filled)
                if self._is_independent(other, part)
            )
            if not (found := list(offers)):
                return
            filled.append(first := found[0][0])
            values = [(when, other) for part, when, other in found if part == first]
            self._parts[first] = first_of([*values, (TRUE, parts[first])])

    def _equations(self, result: Value) -> list[tuple[Term, Value, Value]]:
        ev = self.ev
        ev.equations = found = list[tuple[Term, Value, Value]]()
        try:
            with ev.summaries.switched_off():  # A summary would hide the comparisons inside a call.
                ev.flow.attempt(lambda: rules.is_result(ev.contracts, self.declaration, self.known, result))
        finally:
            ev.equations = None
        return [each for when, a, b in found for each in ((when, a, b), (when, b, a))]

    def _is_independent(self, value: Value, part: Part) -> bool:
        if fingerprint(value) == CHANGEABLE:
            return False
        used = (self._variables.get(term) for term in postorder(terms_in({}, value)))
        return not any(each is not None and _is_inside(each, part) for each in used)


def _is_inside(part: Part, whole: Part) -> bool:
    return part[: len(whole)] == whole


def _is_its_fields(record: Record) -> bool:
    return not (record.is_mutable or record.derives_fields or record.why_not_an_input)
