"""Proves a loop from its invariant and its measure, however many rounds it runs (Floyd's method).

The loop is cut where its invariant stands. The way from the entry to the cut is run as usual. Then all that
the loop changes is havocked but for the invariant, and the way from the cut back to the cut is run.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from ruleproof import logic
from ruleproof.declarations.loops import Loop, call_of, measures_of
from ruleproof.logic import Domain, Term, integer, negate
from ruleproof.runtime import rules
from ruleproof.runtime.loop_annotations import decreases, loop_invariant
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.havoc import without_failing
from ruleproof.symbolic.operations.iteration import LONGEST_UNROLLED
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import EXCLUDED
from ruleproof.symbolic.state.heap import Store, forced
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import (
    ONE,
    UNBOUND,
    UNREADABLE,
    ZERO,
    Ref,
    Refusal,
    Value,
    class_of,
    is_number,
    lowered,
    serials,
    term_of,
)
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.records import Struct


@models(loop_invariant)
def _loop_invariant(ev: Evaluator, holds: Value) -> None:
    ev.flow.violate_if(negate(ev.truth(holds)))


@models(decreases)
def _decreases(ev: Evaluator, amount: Value) -> None:
    ev.flow.violate_if(ev.truth(compare(ev, ast.Lt, amount, 0)))


def check_falling(ev: Evaluator, scope: Scope, call: ast.Call, last: Ref) -> None:
    """Run the statement `decreases(n)`. `last` holds the amount of the round before."""
    function, amount = ev.value(scope, call.func), ev.value(scope, call.args[0])
    ev.call(function, [amount])
    if function is not decreases:
        return

    rules.require_natural(ev.contracts, None, amount)
    ev.flow.each(
        ev.heap.load(last),
        lambda old: None if old is None else rules.require_descent(ev.contracts, None, old, amount),
    )
    ev.heap.write(last, amount)


def _mentions(nodes: Sequence[ast.AST], *classes: type) -> bool:
    return any(isinstance(part, classes) for node in nodes for part in ast.walk(node))


def _assigned(nodes: Sequence[ast.AST]) -> list[ast.Name | ast.Attribute]:
    parts = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return [part for part in parts if not isinstance(part.ctx, ast.Load)]


@dataclass
class Induction:
    ev: Evaluator
    scope: Scope
    node: Loop
    source: Value
    """The iterable of a `for` loop."""
    run: Callable[[Sequence[ast.stmt]], None]
    """Runs some of the body's statements."""
    finished: object

    @property
    def _range(self) -> Range:
        return Range.of(self.ev, self.source)

    def _is_annotation(self, statement: ast.stmt, function: Callable[..., None]) -> bool:
        call = call_of(function.__name__, statement)
        return call is not None and self.ev.value(self.scope, call.func) is function

    def cut(self) -> slice | None:
        """Where in the body the annotations to cut at stand, or None if induction does not apply.."""
        ev, body = self.ev, self.node.body
        invariants = [at for at, each in enumerate(body) if self._is_annotation(each, loop_invariant)]
        measures = [at for at, each in enumerate(body) if self._is_annotation(each, decreases)]
        if not (marks := invariants + measures):
            return None
        if isinstance(self.node, ast.For):
            if not isinstance(self.source, range | Range):
                ev.assumptions.remark("an invariant proves a loop over a range, and not over a collection")
                return None
            if self._range.size.domain.high <= LONGEST_UNROLLED:
                return None
        elif not measures:
            ev.assumptions.remark("add decreases(…) to the loop, to show that it ends")
            return None
        if len(measures) < len(measures_of(self.node)) or _mentions(body[: max(marks)], ast.Continue):
            ev.assumptions.remark("every round must pass the loop's annotations")
            return None
        if _mentions(body, ast.Yield, ast.YieldFrom):
            return None
        start = end = marks[0]
        while start - 1 in marks:
            start -= 1
        while end in marks:
            end += 1
        return slice(start, end)

    def prove(self, cut: slice) -> None:
        """No path gets to the end of this: each has left the loop, or is covered by the next round."""
        ev, body = self.ev, self.node.body
        # A measure that stands apart from the invariant is only seen to fall in a second round.
        is_apart = not measures_of(self.node).keys() <= set(body[cut])
        ev.assumptions.abstract()
        index = ev.choices.unknown("round", Domain(low=0))
        with ev.assumptions.skipping_rounds():
            self._to_the_cut(ZERO, cut)
            if is_apart:
                self._round(ZERO, cut)
        with ev.assumptions.skipping_rounds() as floor:
            havocked = self._havoc()
            self._assume_invariant(index, cut)
            before = ev.heap.snapshot()
            for rounds in range(1 + is_apart):
                self._round(logic.add(index, integer(rounds)), cut)
                self._require_covered(before, havocked, floor)
        ev.flow.exclude()

    def _knows_the_test(self, cut: slice) -> bool:
        """Whether a `while`'s test is still true at the cut, or a `for`'s variable still its item."""
        if isinstance(self.node, ast.While):
            return cut.start == 0 and not _mentions([self.node.test], ast.NamedExpr)
        reassigned = map(ast.unparse, _assigned(self.node.body[: cut.stop]))
        return isinstance(self.node.target, ast.Name) and self.node.target.id not in reassigned

    def _unchanging(self, action: Callable[[], object]) -> None:
        """Run code that `_assume_invariant` evaluates a second time, and so must change nothing."""
        before, floor = self.ev.heap.snapshot(), next(serials)
        action()
        if self._changes(before, (), floor):
            raise Refusal("the loop's test or invariant changes something")

    def _to_the_cut(self, index: Term, cut: slice) -> None:
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            ev.flow.leave_if(logic.at_most(self._range.size, index), self.finished)
            assign(ev, scope, node.target, item := self._range.at(index))
        else:
            enter = self._unchanging if self._knows_the_test(cut) else operator.call
            enter(lambda: ev.flow.leave_if(negate(ev.condition(scope, node.test)), self.finished))
        self.run(node.body[: cut.start])
        self._unchanging(lambda: self.run(node.body[cut]))
        if isinstance(node, ast.For) and self._knows_the_test(cut):
            now = ev.heap.load(scope.ref(ast.unparse(node.target)))  # type: ignore[arg-type]
            if not is_number(now) or term_of(now) is not term_of(item):
                raise Refusal("the loop's variable changes before the invariant")

    def _round(self, index: Term, cut: slice) -> None:
        self.run(self.node.body[cut.stop :])
        # The last round does not reach the invariant again, but what its calls assume is needed after it.
        events = self.ev.flow.attempt(lambda: self._evaluate_invariants(cut)).events
        self.ev.flow.assume(negate(events.get(EXCLUDED, logic.FALSE)))
        self._to_the_cut(logic.add(index, ONE), cut)

    def _evaluate_invariants(self, cut: slice) -> None:
        for call in filter(None, (call_of("loop_invariant", each) for each in self.node.body[cut])):
            self.ev.value(self.scope, call.args[0])

    def _any_like(self, value: Value) -> Value:
        if not is_number(value) or class_of(value) not in (int, bool):
            return UNREADABLE
        return self.ev.choices.unknown("in some round", None if class_of(value) is bool else Domain())

    def _havoc(self) -> dict[Ref, set[str]]:
        """Make all that the loop assigns unknown.

        Gives those variables, and objects with their unknown fields.
        """
        ev, unknown = self.ev, dict[Ref, set[str]]()
        places = _assigned([self.node.test if isinstance(self.node, ast.While) else self.node.target])
        places += _assigned(self.node.body)
        for place in places:
            if isinstance(place, ast.Name) and (ref := self.scope.ref(place.id)) and ref not in unknown:
                unknown[ref] = set()
                ev.heap.write(ref, self._any_like(ev.heap.load(ref)))
        for place in places:
            match place:
                case ast.Attribute(ast.Name(owner), field) if variable := self.scope.ref(owner):
                    target = ev.heap.load(variable)
                    form = ev.heap.load(target) if isinstance(target, Ref) else None
                    if (
                        isinstance(target, Ref)
                        and isinstance(form, Struct)
                        and is_number(form.fields.get(field))
                    ):
                        unknown.setdefault(target, set()).add(field)
                        changed = {field: self._any_like(form.fields[field])}
                        ev.heap.write(target, form.with_fields(changed))
        for statement in measures_of(self.node):
            ev.heap.write(self.scope.measures[statement], None)
        return unknown

    def _assume_invariant(self, index: Term, cut: slice) -> None:
        """Assume all that is known whenever the cut is passed."""
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            ev.flow.assume(logic.less(index, self._range.size))
            if self._knows_the_test(cut):
                assign(ev, scope, node.target, self._range.at(index))
        elif self._knows_the_test(cut):
            ev.flow.assume(term_of(without_failing(ev, lambda: lowered(ev.condition(scope, node.test)))))
        without_failing(ev, lambda: ev.execute(scope, node.body[cut]))

    def _changes(self, before: Store, expected: Container[Ref], floor: float) -> bool:
        measures = self.scope.measures.values()
        old = (
            ref for ref in (*before, *self.ev.heap.snapshot()) if ref.serial < floor and ref not in measures
        )
        return any(
            _held(before, ref) is not _held(self.ev.heap.snapshot(), ref)
            for ref in old
            if ref not in expected
        )

    def _require_covered(self, before: Store, unknown: dict[Ref, set[str]], floor: float) -> None:
        """Refuse unless the state at the cut is now among those that the havoc stands for."""
        pairs = []
        for ref, fields in unknown.items():
            old, new = _held(before, ref), _held(self.ev.heap.snapshot(), ref)
            if not fields:
                pairs.append((old, new))
                continue
            assert isinstance(old, Struct) and isinstance(new, Struct)
            if old.fields.keys() != new.fields.keys() or any(
                new.fields[name] is not each for name, each in old.fields.items() if name not in fields
            ):
                raise Refusal("the loop changes more of an object than its numbers")
            pairs += [(old.fields[name], new.fields[name]) for name in fields]
        if self._changes(before, unknown, floor):
            raise Refusal("the loop changes more than numbers")
        for old, new in pairs:
            if old is not UNREADABLE and not (is_number(new) and class_of(new) is class_of(old)):
                raise Refusal("a variable of the loop changes its type")


def _held(store: Store, ref: Ref) -> Value:
    return forced(store.get(ref, UNBOUND))
