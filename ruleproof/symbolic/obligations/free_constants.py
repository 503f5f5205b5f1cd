"""The deferred statements of a generic copy as terms.

A free constant is a symbol without arguments, and its axioms say that the import does not raise. So each
query that mentions it is about just the values that the spec accepts. The witness is one of those.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from types import ModuleType
from typing import NamedTuple

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.declarations.deferred import DeferredBound, Definition, definitions_in
from ruleproof.declarations.functions import Declaration
from ruleproof.declarations.types.model import Type
from ruleproof.logic import FALSE, Op, Term, negate, postorder
from ruleproof.logic.symbols import ANY, Axiom, Symbol, is_bound
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.validation import defaults_of
from ruleproof.project.generic.copy import Deferred, GenericSpec
from ruleproof.project.generic.outlines import CONSTANT
from ruleproof.project.loading.constants import coerced
from ruleproof.runtime import rules, violations
from ruleproof.runtime.failures import short_place
from ruleproof.symbolic.evaluation import Evaluation
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.operations.definitions import initial_states
from ruleproof.symbolic.state.enforcement import may_go_unnoticed
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, EXCLUDED, Rule, fails_first
from ruleproof.symbolic.state.flow import Attempt
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.scopes import Namespace, Scope
from ruleproof.symbolic.state.unions import classes_of, options_of
from ruleproof.symbolic.state.values import (
    UNBOUND,
    Refusal,
    Symbolic,
    Value,
    as_value,
    is_concrete,
    is_number,
)
from ruleproof.symbolic.values.functions import Model
from ruleproof.symbolic.values.unbounded.sorts import Sort, sort_of
from ruleproof.symbolic.values.unbounded.templates import snapshot, terms_of

_ARITHMETIC = (
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call, ast.Constant, ast.Name, ast.Load),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop),
)
_PURE = (abs, bin, divmod, float, int, len, max, min, pow, round, str)


class Doubt(NamedTuple):
    """A condition on the constants under which the definitions may be wrong. It has to be ruled out."""

    condition: Term
    reason: str


class FreeConstants:
    def __init__(self, spec: GenericSpec, limits: Limits, budget: Budget) -> None:
        self.spec, self._limits, self._budget = spec, limits, budget
        self.terms = {name: Symbol(name, ANY)() for name in spec.free}
        self.assumes: set[str] = set()
        self._left_out: set[Definition] = set()

    def define(self, is_possible: Callable[[Term], bool]) -> Doubt | None:
        """Give each definition its value, unless there is a doubt that cannot be ruled out."""
        for statement in self.spec.deferred:
            ev, values = Evaluation(self._budget, self._limits), dict[str, Value | Refusal]()
            _, events, _ = self._attempt(ev, statement, values)
            if ERROR in events and statement.ends_the_import:
                self._exclude(self._raises(statement))
            made = ev.assumptions
            doubts = [Doubt(when, _reason(statement, e)) for e, when in events.items() if e is not EXCLUDED]
            if made.is_abstract or made.relied_on or made.cuts:
                doubts.append(Doubt(logic.TRUE, "this statement is not modelled exactly"))
            for doubt in doubts:
                if is_possible(doubt.condition):
                    if not _is_arithmetic(statement, self._left_out):
                        return doubt
                    self._left_out.update(statement.definitions.values())
                    values = dict.fromkeys(statement.definitions, Refusal(doubt.reason))
            self.assumes |= made.unproved
            for name, value in values.items():
                _settle(statement.definitions[name], value)
        return None

    def doubts_about_defaults(self, declaration: Declaration, types: Mapping[str, Type]) -> Iterator[Doubt]:
        """A claim would say nothing of a call that uses a default outside its type."""
        for what, default, expected in defaults_of(declaration, types):
            if any(isinstance(getattr(each, "predicate", None), DeferredBound) for each in expected.walk()):
                ev = Evaluation(self._budget, self._limits)
                check = partial(rules.require_type, ev.contracts, as_value(default), expected, what)
                is_outside = logic.any_of(ev.flow.attempt(check).events.values())
                yield Doubt(is_outside, f"the default of {what} may be outside its type")

    def machine(self, module: ModuleType, name: str) -> MachineClaim | None:
        """The machine of this name, if its statement is deferred."""
        if (plan := self.spec.blueprints.get((module.__name__.partition(".")[2], name))) is None:
            return None
        ev = Evaluation(self._budget, self._limits)
        classes: set[type] = set()
        _, events, _ = ev.flow.attempt(
            lambda: classes.update(classes_of(initial_states(ev, plan.initial)[:1]))
        )
        if len(classes) != 1:
            raise Refusal(next((e.reason for e in events if e), "the class of the initial state may vary"))
        return MachineClaim(name, plan.machine, plan.place, deferred_class=classes.pop())

    def _attempt(self, ev: Evaluation, statement: Deferred, values: dict[str, Value | Refusal]) -> Attempt:
        names = frozenset({*statement.definitions, CONSTANT})
        scope = Scope(names, None, Namespace(statement.home, False), is_call=True)

        def run() -> None:
            ev.flow.move_to(statement.place.file, statement.place.line)
            variables.write(ev, scope, CONSTANT, Model(self._constant))
            ev.execute(scope, statement.body)
            for name, ref in scope.refs.items():
                try:
                    values.update({} if name == CONSTANT else {name: snapshot(ev, ev.heap.load(ref))})
                except Refusal as refusal:
                    values[name] = refusal

        return ev.flow.attempt(run)

    def _constant(self, ev: Evaluator, name: Value, default: Value) -> Value:
        if isinstance(name, str) and name in self.terms and classes_of([default]) == {int}:
            return self.terms[name]
        if isinstance(name, str) and name not in self.terms and name not in self.spec.overrides:
            return default
        if isinstance(name, str) and name not in self.terms and is_concrete(default):
            return as_value(coerced(name, self.spec.overrides[name], default))
        raise Refusal("this call of `constant` is not modelled; give it a statement of its own")

    def _raises(self, statement: Deferred) -> Term:
        """A condition under which the statement certainly raises. An import checks no types."""
        ev = Evaluation(self._budget, self._limits)
        ev.contracts.checks_types = False
        with ev.flow.known_to_succeed():
            checks = self._attempt(ev, statement, {}).checks
        condition = fails_first(checks, _is_raised_at_import)
        return FALSE if _has_choices([condition]) or ev.assumptions.is_abstract else condition

    def _exclude(self, condition: Term) -> None:
        for each in self.terms.values() if condition is not FALSE else ():
            each.data.state(Axiom(negate(condition)))


def _is_arithmetic(statement: Deferred, left_out: Container[Definition]) -> bool:
    """Whether it can only bind names, whatever it computes. It need not be modelled for other claims."""
    match statement.body:
        case [ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value)]:
            nodes, defined = list(ast.walk(value)), definitions_in(statement.home.__globals__)
            read = (defined[each.id] for each in nodes if isinstance(each, ast.Name) and each.id in defined)
            are_numbers = all(each in left_out or is_number(each.value) for each in read)
            is_plain = all(isinstance(each, _ARITHMETIC) for each in nodes)
            return are_numbers and is_plain and statement.surroundings.reads_only(_PURE)
    return False


def _is_raised_at_import(about: object) -> bool:
    is_promise = isinstance(about, Rule) and about.violation is violations.postcondition
    return not (is_promise or may_go_unnoticed(about))


def _reason(statement: Deferred, event: object) -> str:
    return getattr(event, "text", f"a type or a contract may be broken at {short_place(statement.place)}")


def _has_choices(terms: list[Term]) -> bool:
    """A variable that is not bound stands for an order or a pick, and belongs to one evaluation."""
    return any(each.op is Op.VARIABLE and not is_bound(each) for each in postorder(terms))


def _settle(definition: Definition, value: Value | Refusal) -> None:
    try:
        if isinstance(value, Refusal):
            raise value
        if _has_choices(list(terms_of(value))):
            raise Refusal("it depends on the order of a set")
        if any(each is UNBOUND for each in options_of(value)):
            raise Refusal("it is assigned only at some values")
        if _may_change(value) and definition.name in definition.witness:
            # Whether it changes is asked of the witness, which must have a container wherever this has one.
            there = _containers(sort_of(as_value(definition.witness[definition.name])))
            if not there >= _containers(sort_of(value)):
                raise Refusal("it holds a list, set or dict only at some values; use tuples")
    except Refusal as refusal:
        definition.why_unknown = str(refusal)
    else:
        definition.value, definition.why_unknown = value, None


def _may_change(value: Value) -> bool:
    parts = value.parts() if isinstance(value, Symbolic) else ()
    return any(each.__hash__ is None for each in classes_of([value])) or any(map(_may_change, parts))


def _containers(sort: Sort, above: tuple[Sort, ...] = ()) -> set[tuple[str, ...]]:
    """The way to each mutable part, as the names of the classes on it."""
    found = set()
    for each in (each for each in sort.options if each not in above):
        inside = {way for part in each.parts() for way in _containers(part, (*above, each))}
        found |= {
            (each.cls.__name__, *way) for way in inside | ({()} if each.cls.__hash__ is None else set())
        }
    return found
