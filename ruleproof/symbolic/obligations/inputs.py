"""Symbolic inputs, with ranges as narrow as their invariants and preconditions allow."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.types.model import Collection, Integer, Record, Type
from ruleproof.logic import FALSE, Domain, Op, Term, floats, postorder
from ruleproof.logic.evaluate import Assignment, Candidate
from ruleproof.logic.narrow import narrowed
from ruleproof.symbolic.datamodel.cases import picked_in, read_back
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.obligations.protocols import premises_of_types
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.flow import PathEnded
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.unions import choose
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value
from ruleproof.symbolic.values.sequences import tuple_of


class Inputs:
    """One value for each parameter. Raises `Refusal` for a type that cannot be modelled."""

    def __init__(
        self, ev: Evaluator, parameters: Mapping[str, Type], layout: Layout, prefix: str = ""
    ) -> None:
        self._ev = ev
        self.layout = layout
        self.values: dict[str, Value] = {}
        self.variables: list[Term] = []
        conditions = []
        ev.assumptions.assume(*premises_of_types(parameters.values(), layout.limits))
        ev.heap.begin_inputs()
        for name, described in parameters.items():
            try:
                shape = layout.shape(described, prefix + name)
                self.values[name], valid = shape.build(ev)
                self.variables += shape.variables
            except (Empty, TooDeep, PathEnded):
                valid = FALSE
            conditions.append(valid)
        self.valid = logic.all_of(conditions)
        self.store = ev.heap.snapshot()
        ev.heap.end_inputs()

    def concrete(self, model: Assignment) -> dict[str, Any]:
        if not isinstance(model, Candidate):  # The simplest rank that is not 0 would be 5e-324.
            model = {
                each: floats.plainest(each.domain) for each in filter(floats.is_variable, self.variables)
            } | dict(model)
        row = read_back(self.store, tuple_of(*self.values.values()), model)
        return dict(zip(self.values, row, strict=True))

    def joined(self, others: Sequence[Inputs], which: Term) -> Inputs:
        """These inputs where `which` is 0, and else one of the others, counted from 1."""
        whole, every = copy.copy(self), [self, *others]
        whole.values = {n: choose(which, [each.values.get(n, ABSENT) for each in every]) for n in self.values}
        own = (term for term in postorder([which]) if term.op is Op.VARIABLE)
        whole.variables = list(dict.fromkeys(itertools.chain(own, *(each.variables for each in every))))
        whole.valid = logic.select(which, [each.valid for each in every])
        whole.store = {ref: held for each in every for ref, held in each.store.items()}
        cuts = dict.fromkeys(cut for each in every for cut in each.layout.cuts)
        whole.layout = replace(self.layout, cuts=list(cuts))
        return whole

    def picks(self, model: Assignment) -> tuple[str, ...]:
        """What the free choices of the evaluation give, for a replay to try first."""
        return picked_in(self._ev, model)


def narrower(condition: Term, known: Mapping[str, Domain]) -> dict[str, Domain] | None:
    """`known` with what the condition adds, by the variables' names; None if it cannot be true."""
    found = narrowed(condition)
    return None if found is None else {**known, **{term.data: domain for term, domain in found.items()}}


_fields: dict[Record, dict[str, Type]] = {}


def narrowed_fields(record: Record) -> dict[str, Type]:
    """The record's field types with the bounds that its invariants put on numbers and lengths."""
    if record not in _fields:
        _fields[record] = record.fields  # The probe, and a recursive type, must see the declared types.
        if (
            record.invariants
            and not record.derives_fields
            and any(map(_is_narrowable, record.fields.values()))
        ):
            domains = _probe(record)
            _fields[record] = {
                name: _within(each, f"self.{name}", domains) for name, each in record.fields.items()
            }
    return _fields[record]


def _is_narrowable(described: Type) -> bool:
    if isinstance(described, Collection):
        return not described.length.is_finite and (
            described.is_sequence or isinstance(described.element, Integer)
        )
    return isinstance(described, Integer)


def _probe(record: Record) -> dict[str, Domain]:
    ev = Evaluation(Budget(), Limits())
    try:
        _, valid = Layout(Purpose.PROBE, Limits()).shape(record, "self", is_outermost=True).build(ev)
    except (Refusal, Empty, TooDeep, PathEnded):
        return {}
    return narrower(valid, {}) or {}


def _within(described: Type, name: str, domains: Mapping[str, Domain]) -> Type:
    if isinstance(described, Integer) and name in domains:
        return Integer(Domain(*domains[name][:2]))
    if isinstance(described, Collection) and f"len({name})" in domains:
        return replace(described, length=Domain(*domains[f"len({name})"][:2]))
    return described
