"""The condition that the objects among a claim's inputs are ones that their constructors can give.

The steps of `project/claims/constructors.py` are run on the arguments that the object has stored, and on new
variables for the others. Those occur only in the hypothesis, so a proof covers every value of them. A step
that is not modelled is forgotten, and is never a reason to give up.
"""

from __future__ import annotations

import ast
import contextlib
import itertools
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from ruleproof import logic
from ruleproof.declarations.footprints import certain_raises
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import NATURAL, Opaque, Record, Type
from ruleproof.graphs import reachable
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.project.claims.constructors import (
    ARGUMENT,
    FIELD,
    RESULT,
    Constant,
    Construction,
    Copy,
    Demand,
    Run,
    Slot,
    construction_of,
    is_kept,
)
from ruleproof.project.constancy.program import has_loaded_instances
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.equality import equal
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.datamodel.shapes import Empty, Purpose, TooDeep
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.operations.layout import Layout
from ruleproof.symbolic.operations.typecheck import fits
from ruleproof.symbolic.state.classes import has_plain_equality
from ruleproof.symbolic.state.enforcement import may_go_unnoticed
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, fails_first
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.unions import Union, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNBOUND,
    UNREADABLE,
    Ref,
    Value,
    as_value,
    lowered,
    term_of,
)
from ruleproof.symbolic.syntax.closures import closure_of
from ruleproof.symbolic.syntax.names import local_names
from ruleproof.symbolic.values.records import Struct
from ruleproof.symbolic.values.unbounded.abstract import Abstract
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.deques import Deque
from ruleproof.symbolic.values.unbounded.strings import String
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.unbounded.templates import every
from ruleproof.symbolic.values.unbounded.trees import Tree


def are_constructed(ev: Evaluator, types: Iterable[Type], values: Iterable[Value], layout: Layout) -> Term:
    records = (part for each in types for part in each.walk() if isinstance(part, Record))
    is_any_size = layout.limits.is_any_size
    if not any((is_any_size or not each.derives_fields) and construction_of(each.cls) for each in records):
        return TRUE
    inputs = _Inputs(ev, layout)
    return logic.all_of(inputs.condition(each, ()) for each in values)


def with_arguments(types: Iterable[Type]) -> list[Type]:
    """These types, and those of the arguments that their objects are taken to be constructed from."""

    def arguments(described: Type) -> list[Type]:
        plans = (construction_of(each.cls) for each in described.walk() if isinstance(each, Record))
        return [each for plan in plans if plan for each in plan.parameters.values() if each]

    return list(reachable(types, arguments))


class _Inputs:
    def __init__(self, ev: Evaluator, layout: Layout) -> None:
        self.ev, self.layout, self.numbers = ev, layout, itertools.count(1)
        self.is_generic = False
        """Whether the value is the generic item of a collection, for which one variable will not do."""

    def condition(self, value: Value, around: tuple[Value, ...]) -> Term:
        if (
            value is ABSENT
            or value is None
            or isinstance(value, Term | Tree | Parametric | String | int | str)
        ):
            return TRUE
        if isinstance(value, Union):
            return logic.select(value.tag, [self.condition(each, around) for each in value.options])
        if isinstance(value, Abstract):
            return self.condition(value.content, around)
        if any(value is each for each in around):
            return TRUE
        form, inner = form_of(self.ev, value), partial(self.condition, around=(*around, value))
        if isinstance(form, Array | Table):
            binder, *parts = form.members() if isinstance(form, Table) else form.generic()
            before, self.is_generic = self.is_generic, True
            end = self.ev.flow.attempt(
                lambda: lowered(every(self.ev, binder, lambda: logic.all_of(map(inner, parts))))
            )
            self.is_generic = before
            return TRUE if end.end is None or end.events else term_of(end.end.value)
        found = [logic.either(negate(guard), inner(part)) for guard, part in form.children()]
        if isinstance(form, Struct) and is_record(form.cls) and (plan := construction_of(form.cls)):
            is_made_by_it = record_type(form.cls).derives_fields and not self.is_generic
            found += [] if is_made_by_it else [_Call(self, plan, form.fields).condition()]
        return logic.all_of(found)

    def any_value(self, described: Type) -> tuple[Value, Term]:
        """A value that stands for all of the type and its condition, or ABSENT if there is none."""
        layout = Layout(Purpose.INPUT, self.layout.limits, pool=self.layout.pool)
        found: list[tuple[Value, Term]] = []

        def build() -> None:
            with contextlib.suppress(Empty, TooDeep):
                found.append(layout.shape(described, f"the argument {next(self.numbers)}").build(self.ev))

        if self.is_generic or described.holds_mutable or self.ev.flow.attempt(build).events or layout.cuts:
            return ABSENT, TRUE
        return found[0] if found else (ABSENT, TRUE)


@dataclass
class _NewDeque:
    """Its items may change, and so only its `maxlen` is remembered."""

    maxlen: Value


class _Call:
    """One call of a constructor. A variable that is in neither `known` nor `lost` has not been assigned."""

    def __init__(self, inputs: _Inputs, plan: Construction, fields: Mapping[str, Value]) -> None:
        self.inputs, self.ev, self.plan, self.fields = inputs, inputs.ev, plan, fields
        self.known: dict[Slot, Value] = {}
        self.lost: set[Slot] = set()
        self.maxlens: dict[Slot, Value] = {}
        self.facts: list[Term] = []
        self.assumed: set[str] = set()
        self.is_astray = FALSE
        """Where a step has broken a rule that a plain run does not check. What follows then is not known."""

    def condition(self) -> Term:
        plan, place = self.plan, self.ev.flow.place
        for name, expected in plan.parameters.items():
            self._argument(name, expected)
        for step in plan.steps:
            match step:
                case Copy(target, source):
                    self._set(target, ABSENT if source is None else self.known.get(source, ABSENT))
                case Constant(target, value):
                    self._set(target, as_value(value))
                case Demand(function, arguments) if self.lost.isdisjoint(arguments.values()):
                    given = {name: self.known.get(slot, ABSENT) for name, slot in arguments.items()}
                    self._require(partial(self.ev.call, function, (), given))
                case Run():
                    self._run(step)
        types = record_type(plan.cls).fields
        for name in (each for each in plan.kept if (FIELD, each) in self.known):
            made, held = self.known[FIELD, name], self.fields[name]
            if made is not held and _equals_itself(types[name]):
                self._require(lambda: lowered(equal(self.ev, made, held)))  # noqa: B023
        for (_, name), maxlen in self.maxlens.items():
            if isinstance(form := form_of(self.ev, self.fields.get(name)), Deque) and is_kept(plan.cls, name):
                self._require(lambda: lowered(equal(self.ev, maxlen, form.setting)))  # noqa: B023
        self.ev.flow.move_to(place.file, place.line)
        if (found := logic.all_of(self.facts)) is not TRUE:
            self.ev.assumptions.assume(plan.premise, *self.assumed)
        return found

    def _argument(self, name: str, expected: Type | None) -> None:
        value: Value = ABSENT
        if name in self.plan.stored:
            value = self.fields[field := self.plan.stored[name]]
            if expected is not None and str(expected) != str(record_type(self.plan.cls).fields[field]):
                self._require(lambda: lowered(fits(self.ev, value, expected)))
        elif expected is not None:
            value, is_valid = self.inputs.any_value(expected)
            self._note(is_valid)
        self._set((ARGUMENT, name), value)

    def _set(self, slot: Slot, value: Value) -> None:
        """A step that is skipped may change any mutable object, so none is remembered."""
        self.maxlens.pop(slot, None)
        if isinstance(value, _NewDeque):
            self.maxlens[slot], value = value.maxlen, ABSENT
        is_unset = any(each is UNBOUND or each is UNREADABLE for each in options_of(value))
        if value is ABSENT or is_unset or fingerprint(value) == CHANGEABLE:
            self.known.pop(slot, None)
            self.lost.add(slot)
        else:
            self.known[slot] = value
            self.lost.discard(slot)

    def _note(self, fact: Term) -> None:
        self.facts.append(logic.either(self.is_astray, fact))

    def _try(self, action: Thunk) -> tuple[Value, Term]:
        """Note that the action does not raise. Gives its value, and where it is not modelled."""
        with self.ev.assumptions.apart() as assumed, self.ev.flow.known_to_succeed():
            end, events, checks = self.ev.flow.attempt(action)
        # An object that an import has made may have seen other values in the module's variables.
        if assumed and has_loaded_instances(self.plan.cls):
            return ABSENT, TRUE
        self.assumed |= assumed
        self.is_astray = logic.either(self.is_astray, fails_first(checks, may_go_unnoticed))
        self._note(negate(events.get(ERROR, FALSE)))
        unsure = logic.any_of(when for event, when in events.items() if event is not ERROR)
        return ABSENT if end is None else end.value, unsure

    def _require(self, test: Thunk) -> None:
        holds, unsure = self._try(lambda: lowered(self.ev.truth(test())))
        self._note(TRUE if holds is ABSENT else logic.either(unsure, term_of(holds)))

    def _run(self, step: Run) -> None:
        written: dict[Slot, Value] = {}
        if not self.lost.isdisjoint(step.reads):
            if (slot := _given_a_length(step)) is not None:
                written[slot] = self.inputs.any_value(NATURAL)[0]
        elif self._try(partial(self._execute, step, written))[1] is not FALSE:
            written.clear()
        for slot in step.writes:
            self._set(slot, written.get(slot, ABSENT))

    def _execute(self, step: Run, written: dict[Slot, Value]) -> None:
        ev, frame = self.ev, step.frame
        closure = closure_of(frame.function)
        scope = Scope(local_names(closure.node), None, closure.namespace, is_call=True)
        for each in certain_raises(step.nodes):
            scope.overrides[each] = lambda _: ev.flow.fail(Exception)
        for name in (each for each in sorted(scope.names) if (frame.number, each) in self.known):
            variables.write(ev, scope, name, self.known[frame.number, name])
        fields = {name: value for (number, name), value in self.known.items() if number == FIELD}
        own = ev.heap.new(Struct(self.plan.cls, fields))
        if frame.receiver is not None:
            variables.write(ev, scope, frame.receiver, own)
        body = partial(ev.flow.block, scope, lambda: ev.execute(scope, step.nodes))
        result = rules.while_busy(ev.contracts, own, rules.unsettling, ev.contracts, own, body)
        for number, name in step.writes:
            if number == FIELD:
                held = written[number, name] = Struct.of(ev, own).fields.get(name, UNBOUND)
                if isinstance(held, Ref) and held.cls is deque:
                    written[number, name] = as_value(_NewDeque(Deque.of(ev, held).setting))
            elif (variable := scope.ref(name)) is not None:
                written[number, name] = ev.heap.load(variable)
        written[frame.number, RESULT] = result


def _given_a_length(step: Run) -> Slot | None:
    """The variable in `self.size = len(…)`, which is a natural number whatever was counted."""
    match step.nodes:
        case [ast.Assign([_], ast.Call(ast.Name("len"))) | ast.AnnAssign(_, _, ast.Call(ast.Name("len")))]:
            function, targets = step.frame.function, [each for each in step.writes if each[1] != RESULT]
            code, names = function.__code__, function.__globals__
            is_built_in = "len" not in (*names, *code.co_varnames, *code.co_freevars, *code.co_cellvars)
            target = getattr(step.nodes[0], "target", None) or step.nodes[0].targets[0]  # type: ignore[attr-defined]
            if is_built_in and [name for _, name in targets] == [
                getattr(target, "attr", getattr(target, "id", ""))
            ]:
                return targets[0]
    return None


def _equals_itself(described: Type) -> bool:
    """NaN does not, and a class's own `==` need not."""
    return not any(
        isinstance(each, Opaque) or (isinstance(each, Record) and not has_plain_equality(each.cls))
        for each in described.walk()
    )
