"""Calls of a function with a `@measure`: it must fall, and then allows induction.

In a proof by induction the outermost call runs its body, and each call inside it is only known to meet the
contracts. All calls agree where their arguments do (Ackermann's reduction), so a recursive definition can
serve as the specification of a loop.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping, Sequence
from functools import partial

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.declarations.types.model import OneOf, Record, Refined, Type
from ruleproof.logic import TRUE, Term, negate
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.shapes import Empty, Flattening, Purpose, Shape, TooDeep
from ruleproof.symbolic.operations.havoc import any_value, may_be_invalid
from ruleproof.symbolic.operations.invariants import checked_call
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.locking import may_be_locked_out
from ruleproof.symbolic.state.evaluator import Activation, Evaluator
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.lemmas import own_claims
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal, Value, is_concrete, lowered, term_of


class Measured:
    """One call. `run` is the same whoever calls, so it may be summarized, and `call` is around that."""

    def __init__(self, ev: Evaluator, declaration: Declaration, kwargs: Mapping[str, Value]) -> None:
        self.ev, self.declaration, self.kwargs = ev, declaration, kwargs
        self.outer = ev.activations.get(declaration)
        self._mark = Activation, declaration
        self._is_inductive = False

    def _size(self, args: Sequence[Value]) -> Value:
        known = self.ev.contracts.bind(self.declaration, args, self.kwargs)
        return rules.measure_of(self.ev.contracts, self.declaration, known)

    def run(self, args: Sequence[Value]) -> Value:
        ev, body = self.ev, partial(checked_call, self.ev, self.declaration, args, self.kwargs)
        ev.activations[self.declaration] = Activation(self._size(args), self._is_inductive)
        try:
            # While the mark is suspended, no summary that hides a call of this function is used.
            return body() if self.outer else rules.suspending(ev.contracts, self._mark, body)
        finally:
            ev.summaries.release(self._mark)
            if self.outer is None:
                del ev.activations[self.declaration]
            else:
                ev.activations[self.declaration] = self.outer

    def call(self, args: Sequence[Value], run: Thunk) -> Value:
        ev, declaration = self.ev, self.declaration
        try:
            if self.outer is not None:
                rules.require_descent(ev.contracts, declaration, self.outer.size, self._size(args))
            # In the function's own claim, only what lies inside the claim's call is known to be smaller.
            is_allowed = (
                self.outer.is_inductive
                if self.outer
                else declaration is not ev.assumptions.subject or ev.limiter.depth == 1
            )
            bound = ev.contracts.bind(declaration, args, self.kwargs)
            known = {name: bound[name] for name in declaration.signature.parameters}
            is_allowed = is_allowed and not (ev.limiter.limits.is_any_size or ev.contracts.is_excusing)
            is_allowed = is_allowed and not may_be_locked_out(ev)
            if not (ev.assumptions.is_inductive and is_allowed) or all(map(is_concrete, known.values())):
                return run()
            if (row := self._row(known)) is None:
                return run()
            if self.outer is not None:
                return checked_call(ev, declaration, args, self.kwargs, partial(self._assumed, row))
            return self._unfolded(run, row)
        finally:
            ev.summaries.depend_on(self._mark)

    def _row(self, known: Mapping[str, Value]) -> list[Term] | None:
        """The arguments as a row of terms, or None unless the function's own claim covers all of them."""
        types = self.declaration.parameter_types
        if types.keys() != known.keys() or _whole_shape(self.declaration.result_type) is None:
            return None
        # A call that is not run could have called back into a function that is, with a larger measure.
        others = self.ev.activations.keys() - {self.declaration}
        if (others and not _calls_only_itself(self.declaration)) or may_be_invalid(self.ev, types):
            return None
        into, row = Flattening(self.ev), []
        for name, expected in types.items():
            if (shape := _whole_shape(expected)) is None:
                return None
            try:
                row += shape.flatten(into, known[name], TRUE)
            except Refusal:
                return None
        return row

    def _result(self, row: list[Term]) -> tuple[Value, Shape]:
        ev, layout = self.ev, Layout(Purpose.STATE, Limits())
        result, shape = any_value(ev, self.declaration.result_type, layout, f"{self.declaration.name}()")
        for arguments, outputs in ev.assumptions.apply(self.declaration, row, shape.row):
            ev.flow.assume(logic.either(negate(_same(row, arguments)), _same(shape.row, outputs)))
        return result, shape

    def _assumed(self, row: list[Term], known: Mapping[str, Value]) -> Value:
        ev = self.ev
        ev.assumptions.rely_on(own_claims(self.declaration, known), is_implicit=False)
        ev.limiter.note_height()
        result, _ = self._result(row)
        holds = ev.flow.without_failing(
            lambda: lowered(rules.is_result(ev.contracts, self.declaration, known, result))
        )
        ev.flow.assume(term_of(holds))
        return result

    def _unfolded(self, run: Thunk, row: list[Term]) -> Value:
        ev, picks = self.ev, len(self.ev.choices.picks)
        self._is_inductive = True
        ev.assumptions.abstract()
        result = run()
        if len(ev.choices.picks) > picks:
            raise Refusal("two calls with the same arguments may differ")
        _, shape = self._result(row)  # Only after the run is the result's type known to have a value.
        ev.flow.assume(_same(shape.row, shape.flatten(Flattening(ev), result, TRUE)))
        return result


def _whole_shape(described: Type) -> Shape | None:
    """The shape of a type that can be laid out exactly, with nothing cut off and nothing mutable."""
    layout = Layout(Purpose.STATE, Limits())
    try:
        shape = layout.shape(described, "")
    except (Refusal, Empty, TooDeep):
        return None
    is_derived = any(getattr(part, "derives_fields", False) for part in described.walk())
    return None if layout.cuts or described.holds_mutable or is_derived else shape


def _calls_only_itself(declaration: Declaration) -> bool:
    contracts = declaration.contracts
    conditions = *contracts.preconditions, *contracts.snapshots, *contracts.postconditions
    parts = (
        part
        for each in (*declaration.parameter_types.values(), declaration.result_type)
        for part in each.walk()
    )
    if any(isinstance(part, Record | Refined | OneOf) for part in parts):
        return False
    for function in (declaration.body, *(each.function for each in conditions)):
        if (node := definition_of(function)) is None or function.__closure__ or function.__defaults__:
            return False
        for name in (each.id for each in ast.walk(node) if isinstance(each, ast.Name)):
            value = function.__globals__.get(name, 0)
            home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "?")
            is_inert = type(value) in (int, bool) or (is_library(home) and not isinstance(value, partial))
            if not (value is declaration.function or is_inert):
                return False
    return True


def _same(a: Sequence[Term], b: Sequence[Term]) -> Term:
    return logic.all_of(map(logic.equal, a, b))
