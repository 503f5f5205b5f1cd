"""That an implicit function has a result, for inputs of any size.

A *witness* is a result that is written in terms of the inputs. Its parts come from the equations of the
postconditions, as in `result.owed == state.owed | {x}`, or are guessed. A part that gets no value stays a
bound variable, for which the solver must find an instance. No witness is trusted: each must be shown to be a
value of the type, with all its invariants, and to meet the postconditions.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.variables import has_variables
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.symbols import bound
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.result_parts import (
    Equation,
    Part,
    assembled,
    equations_of,
    is_inside,
    leaves,
)
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.operations.unbounded.likely_parts import (
    extreme_members,
    likely_values,
    parts_of_inputs,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import EXCLUDED
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import ABSENT, ZERO, Refusal, Value, class_of, lowered, term_of
from ruleproof.symbolic.values.records import fields_in
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.sorts import sort_of, sort_of_type
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.templates import every, instantiated, scope_of
from ruleproof.symbolic.values.unbounded.trees import Tree
from ruleproof.symbolic.values.unbounded.unchecked import checking

_MOST_WITNESSES = 24

Sketch = dict[Part, Value]
"""The parts of a result that have a value so far."""


def has_a_result(ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> Term:
    """A condition under which some value of the result's type meets the postconditions."""
    if has_variables(declaration.result_type) or declaration.result_type.holds_mutable:
        raise Refusal(f"that there is a {declaration.result_type} is shown only for small inputs")
    witnesses = _Witnesses(ev, declaration, known)
    with ev.choices.under(witnesses.variables):
        sketches = list(itertools.islice(witnesses.sketches({}), _MOST_WITNESSES))
    return logic.any_of(map(witnesses.is_met, sketches))


class _Witnesses:
    def __init__(self, ev: Evaluator, declaration: Declaration, known: Mapping[str, Value]) -> None:
        self.ev, self.declaration, self.known = ev, declaration, known
        self._inputs = list(parts_of_inputs(ev, declaration, known))
        self._sorts = {part: sort_of_type(each) for part, each in leaves(declaration.result_type)}
        self._rows = {p: [bound("r", each) for each in sort.domains] for p, sort in self._sorts.items()}
        self._open = {part: sort.value(self._rows[part]) for part, sort in self._sorts.items()}
        self._part_of = {variable: part for part, row in self._rows.items() for variable in row}
        self.variables = list(self._part_of)

    def _whole(self, sketch: Sketch) -> dict[Part, Value]:
        return assembled(self.declaration.result_type, self._open | sketch)

    def sketches(self, sketch: Sketch) -> Iterator[Sketch]:
        """The ways to go on from a sketch, the likeliest first."""
        parts = self._whole(sketch)
        open_parts = [p for p, row in self._rows.items() if row and not any(is_inside(p, q) for q in sketch)]
        if not open_parts:
            yield sketch
            return
        equations = equations_of(self.ev, self.declaration, self.known, parts[()])
        offers = [
            (part, other)
            for _, one, other in equations
            for part, value in parts.items()
            if value is one and any(is_inside(each, part) for each in open_parts)
            if self._is_independent(other, part)
        ]
        first = min(offers, key=lambda offer: bool(scope_of(offer[1])))[0] if offers else open_parts[0]
        values = {fingerprint(other): other for part, other in offers if part == first}
        for value in values.values():
            yield from self._with(sketch, first, value)
        is_guessing = self.ev.limiter.limits.guessed_results is not None
        if first in self._open and (is_guessing or not values):
            yield from self.sketches(sketch | {first: self._open[first]})
        for part, value in self._guesses(sketch, first, equations) if is_guessing else ():
            if self._is_independent(value, part):
                yield from self._with(sketch, part, value)

    def _guesses(
        self, sketch: Sketch, first: Part, equations: Sequence[Equation]
    ) -> Iterator[tuple[Part, Value]]:
        guessed = self.ev.limiter.limits.guessed_results
        if first in self._open and guessed == "likely":
            likely = likely_values(self._sorts[first], self._rows[first], self._inputs, equations)
            yield from ((first, each) for each in likely)
        for part, value in self._whole(sketch).items() if guessed == "extreme" else ():
            if is_inside(first, part) and not any(is_inside(each, part) for each in sketch):
                with suppress(Refusal):
                    yield from [(part, each) for each in extreme_members(sort_of(value), self._inputs)]

    def _with(self, sketch: Sketch, part: Part, value: Value) -> Iterator[Sketch]:
        """Give the part this value, in the other parts too."""
        inner = self._parts_in(*sketch.values())
        if any(is_inside(each, part) for each in inner):
            try:
                changes = dict(zip(self._rows[part], self._sorts[part].row(value), strict=True))
            except (KeyError, Refusal):
                return
            sketch = {each: instantiated(other, changes) for each, other in sketch.items()}
        yield from self.sketches(sketch | {part: value})

    def _is_independent(self, value: Value, part: Part) -> bool:
        if value is ABSENT or fingerprint(value) == CHANGEABLE:
            return False
        return not any(is_inside(each, part) for each in self._parts_in(value))

    def _parts_in(self, *values: Value) -> set[Part]:
        """The open parts that they depend on. Other variables are from an `any` in the postconditions."""
        return {self._part_of[each] for value in values for each in scope_of(value) if each in self._part_of}

    def is_met(self, sketch: Sketch) -> Term:
        """Whether it is a result for some values of its variables. One on which anything fails is none."""
        ev, result = self.ev, self._whole(sketch)[()]
        tests = (
            partial(self._is_real, result),
            partial(fits, ev, result, self.declaration.result_type),
            partial(rules.is_result, ev.contracts, self.declaration, self.known, result),
        )
        variables = list(dict.fromkeys([*self.variables, *scope_of(result)]))
        with ev.choices.under(variables), ev.assumptions.skipping_rounds():
            end, events, _ = ev.flow.attempt(lambda: lowered(ev.contracts.all_of(tests, lambda test: test())))
        holds = logic.all_of([FALSE if end is None else term_of(end.value), *map(negate, events.values())])
        # What is excluded never happens, so this only lets the solver use what is known of callees.
        return exists(variables, logic.either(holds, events.get(EXCLUDED, FALSE)))

    def _is_real(self, value: Value) -> Term:
        """Whether a program could build the value, which may stem from a path that has failed."""
        ev = self.ev
        if isinstance(value, Term) or any(value is each for each in self._inputs):
            return TRUE
        if isinstance(value, Union):
            return ev.flow.test_each(value, self._is_real)
        if value is ABSENT or isinstance(value, Tree):  # Whether a tree is valid is never asked.
            return FALSE
        form = form_of(ev, value)
        if isinstance(form, Array | Table):
            binder, *parts = form.members() if isinstance(form, Table) else form.generic()
            has_a_size = logic.at_most(ZERO, form.size) if isinstance(form, Array) else TRUE
            parts = [] if form.cls is str else parts
            return logic.both(
                has_a_size, every(ev, binder, partial(ev.contracts.all_of, parts, self._is_real))
            )
        if not (sort_of(value).parts() or is_record(class_of(value))):
            return TRUE
        inside = ev.contracts.all_of(form.children(), self._is_real_if_present)
        if not is_record(class_of(value)):
            return inside
        return ev.flow.and_then(inside, partial(self._passes_its_checks, value))

    def _is_real_if_present(self, child: tuple[Term, Value]) -> Term:
        return term_of(self.ev.flow.branch(child[0], lambda: lowered(self._is_real(child[1])), lambda: True))

    def _passes_its_checks(self, record: Value) -> Term:
        ev, fields, described = self.ev, fields_in(self.ev, record), record_type(class_of(record))
        if described.derives_fields or described.why_not_an_input:
            return FALSE
        with checking(record):
            return ev.flow.and_then(
                ev.contracts.all_of(
                    described.fields.items(), lambda pair: fits(ev, fields[pair[0]], pair[1])
                ),
                partial(rules.invariants_hold, ev.contracts, record),
            )
