"""Calls of a function with a `@measure`: it must fall, and then allows induction.

In a proof by induction the outermost call runs its body, and each call inside it is only known to meet the
contracts. All calls agree where their arguments do (Ackermann's reduction), so a recursive definition can
serve as the specification of a loop.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ruleproof import logic
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.sources import definition_of
from ruleproof.declarations.types.annotations import is_library
from ruleproof.declarations.types.model import OneOf, Record, Refined, Type
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic import contracts
from ruleproof.symbolic.assuming import any_value, may_be_invalid, own_claims, without_failing
from ruleproof.symbolic.building import is_fixed
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.flow import Action
from ruleproof.symbolic.layout import Empty, Layout, Limits, Purpose, TooDeep
from ruleproof.symbolic.merging import collapsed
from ruleproof.symbolic.ordering import ordering
from ruleproof.symbolic.shapes import Flattening, Shape
from ruleproof.symbolic.values import Refusal, Seq, Value, is_concrete, is_number, lowered, term_of

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


class Activation(NamedTuple):
    size: Value
    is_inductive: bool


class Measured:
    """One call. The part inside `running` is the same whoever calls, so that it can be remembered."""

    def __init__(self, ev: Evaluator, declaration: Declaration, kwargs: Mapping[str, Value]) -> None:
        self.ev, self.declaration, self.kwargs = ev, declaration, kwargs
        self.outer = ev.activations.get(declaration)
        self._mark = Activation, declaration
        self._is_inductive = False

    def _size(self, args: Sequence[Value]) -> Value:
        ev, measure = self.ev, self.declaration.measure
        assert measure is not None
        known = contracts.bind(ev, self.declaration, args, self.kwargs)
        handler, ev.handler = ev.handler, None
        try:
            with contracts.suspending(ev, self.declaration):
                size = ev.call(measure.function, [known[name] for name in measure.parameters])
        finally:
            ev.handler = handler
        ev.each(collapsed(size), lambda each: ev.violate_if(negate(_is_natural(ev, each))))
        return size

    @contextmanager
    def running(self, args: Sequence[Value]) -> Iterator[None]:
        ev = self.ev
        ev.activations[self.declaration] = Activation(self._size(args), self._is_inductive)
        ev.suspended.add(self._mark)
        try:
            yield
        finally:
            ev.touched.discard(self._mark)
            ev.activations[self.declaration] = self.outer
            if self.outer is None:
                ev.suspended.discard(self._mark)

    def call(self, args: Sequence[Value], plainly: Action) -> Value:
        ev, declaration = self.ev, self.declaration
        try:
            if self.outer is not None:
                falls, raises = ordering(ev, self._size(args), self.outer.size, False)
                ev.violate_if(logic.either(raises, negate(falls)))
            # In the function's own claim, only what lies inside the claim's call is known to be smaller.
            is_allowed = (
                self.outer.is_inductive if self.outer else declaration is not ev.subject or ev.depth == 1
            )
            known = contracts.bind(ev, declaration, args, self.kwargs)
            if not (ev.is_inductive and is_allowed) or all(map(is_concrete, known.values())):
                return plainly()
            if (row := self._row(known)) is None:
                return plainly()
            if self.outer is not None:
                return contracts.checked_call(
                    ev, declaration, args, self.kwargs, partial(self._supposed, row)
                )
            return self._unfolded(plainly, row)
        finally:
            ev.touched.add(self._mark)

    def _row(self, known: Mapping[str, Value]) -> list[Term] | None:
        """The arguments as numbers. None unless the function's own claim can cover all of them."""
        types = self.declaration.parameter_types
        if types.keys() != known.keys() or _whole_shape(self.declaration.result_type) is None:
            return None
        # A call that is not run could have called back into a function that is, with a larger measure.
        others = (
            each for each, running in self.ev.activations.items() if running and each is not self.declaration
        )
        if (any(others) and not _calls_only_itself(self.declaration)) or may_be_invalid(self.ev, types):
            return None
        job, row = Flattening(self.ev), []
        for name, expected in types.items():
            if (shape := _whole_shape(expected)) is None:
                return None
            try:
                row += shape.flatten(job, known[name], TRUE)
            except Refusal:
                return None
        return row

    def _result(self, row: list[Term]) -> tuple[Value, Shape]:
        ev, layout = self.ev, Layout(Purpose.STATE, Limits())
        ev.is_abstract = True
        result, shape = any_value(ev, self.declaration.result_type, layout, f"{self.declaration.name}()")
        earlier = ev.applications.setdefault(self.declaration, [])
        for arguments, outputs in earlier:
            ev.assume(logic.either(negate(_same(row, arguments)), _same(shape.row, outputs)))
        earlier.append((row, shape.row))
        return result, shape

    def _supposed(self, row: list[Term], known: Mapping[str, Value]) -> Value:
        ev = self.ev
        ev.supposed_calls |= own_claims(self.declaration, known)
        result, _ = self._result(row)
        holds = without_failing(ev, lambda: lowered(contracts.is_result(ev, self.declaration, known, result)))
        ev.assume(term_of(holds))
        return result

    def _unfolded(self, plainly: Action, row: list[Term]) -> Value:
        ev, picks = self.ev, len(self.ev.picks)
        self._is_inductive = ev.is_abstract = True
        result = plainly()
        if len(ev.picks) > picks:
            raise Refusal("two calls with the same arguments may differ")
        _, shape = self._result(row)  # Only now is its type known to have a value.
        ev.assume(_same(shape.row, shape.flatten(Flattening(ev), result, TRUE)))
        return result


def _whole_shape(described: Type) -> Shape | None:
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


def _is_natural(ev: Evaluator, size: Value) -> Term:
    """A tuple of natural numbers counts too, in the order of a dictionary."""
    form = content(ev, size)
    if isinstance(form, Seq) and not is_fixed(form):
        raise Refusal("a measure is a natural number, or a tuple of so many of them")
    parts = form.items if isinstance(form, Seq) and form.kind is tuple else [size]

    def of_part(part: Value) -> Value:
        return lowered(logic.at_most(integer(0), term_of(part)) if is_number(part) else FALSE)

    return logic.all_of(term_of(ev.each(part, of_part)) for part in parts)
