"""Proves a loop from its invariant and its measure, however many rounds it runs (Floyd's method).

The loop is cut where its invariant stands. The way from the entry to the cut is run as usual. Then all that
the loop changes becomes unknown but for the invariant, and the way from the cut back to the cut is run.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ruleproof import logic as terms
from ruleproof.declarations.loops import Loop, call_of, measures_of
from ruleproof.logic import Domain, Term, integer, negate
from ruleproof.runtime import loop_annotations
from ruleproof.symbolic import sequences
from ruleproof.symbolic.assignment import assign
from ruleproof.symbolic.assuming import without_failing
from ruleproof.symbolic.comparisons import compare
from ruleproof.symbolic.flow import EXCLUDED
from ruleproof.symbolic.iteration import LONGEST_UNROLLED
from ruleproof.symbolic.library.registry import models
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.stores import Pending, Store
from ruleproof.symbolic.values import (
    UNBOUND,
    UNREADABLE,
    Ref,
    Refusal,
    Span,
    Struct,
    Value,
    is_number,
    kind_of,
    lowered,
    serials,
    term_of,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

_ONE = integer(1)


@models(loop_annotations.loop_invariant)
def _loop_invariant(ev: Evaluator, holds: Value) -> None:
    ev.violate_if(negate(ev.truth(holds)))


@models(loop_annotations.decreases)
def _decreases(ev: Evaluator, amount: Value) -> None:
    ev.violate_if(ev.truth(compare(ev, ast.Lt, amount, 0)))


def check_falling(ev: Evaluator, scope: Scope, call: ast.Call, last: Ref) -> None:
    """The statement `decreases(n)`. `last` holds the amount of the round before."""
    function, amount = ev.value(scope, call.func), ev.value(scope, call.args[0])
    ev.call(function, [amount])
    if function is not loop_annotations.decreases:
        return

    def require_less(old: Value, new: Value) -> None:
        ev.violate_if(terms.boolean(not is_number(new)))
        if old is not None:
            ev.violate_if(terms.at_most(term_of(old), term_of(new)))

    ev.each(ev.load(last), lambda old: ev.each(amount, lambda new: require_less(old, new)))
    ev.write(last, amount)


def _mentions(nodes: Sequence[ast.AST], *kinds: type) -> bool:
    return any(isinstance(part, kinds) for node in nodes for part in ast.walk(node))


def _assigned(nodes: Sequence[ast.AST]) -> list[ast.Name | ast.Attribute]:
    parts = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return [part for part in parts if not isinstance(part.ctx, ast.Load)]


@dataclass
class Induction:
    ev: Evaluator
    scope: Scope
    node: Loop
    source: Value
    """What a `for` goes through."""
    run: Callable[[Sequence[ast.stmt]], None]
    """Runs a part of the body."""
    finished: object

    def _is_mark(self, statement: ast.stmt, function: Callable[..., None]) -> bool:
        call = call_of(function.__name__, statement)
        return call is not None and self.ev.value(self.scope, call.func) is function

    def cut(self) -> slice | None:
        """The annotations at which to cut, if induction suits this loop."""
        ev, body = self.ev, self.node.body
        invariants = [
            at for at, each in enumerate(body) if self._is_mark(each, loop_annotations.loop_invariant)
        ]
        measures = [at for at, each in enumerate(body) if self._is_mark(each, loop_annotations.decreases)]
        if not (marks := invariants + measures):
            return None
        if isinstance(self.node, ast.For):
            if not isinstance(self.source, range | Span):
                ev.remarks["an invariant proves a loop over a range, and not over a collection"] = None
                return None
            self.source = sequences.span_of(self.source)
            if sequences.span_length(self.source).domain.high <= LONGEST_UNROLLED:
                return None
        elif not measures:
            ev.remarks["add decreases(…) to the loop, to show that it ends"] = None
            return None
        if len(measures) < len(measures_of(self.node)) or _mentions(body[: max(marks)], ast.Continue):
            ev.remarks["every round must pass the loop's annotations"] = None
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
        """It returns by no path: each has left the loop, or is covered by the next round."""
        ev, body = self.ev, self.node.body
        # A measure that stands apart from the invariant is only seen to fall in a second round.
        is_apart = not measures_of(self.node).keys() <= set(body[cut])
        ev.is_abstract, oldest, index = True, ev.oldest_stream, ev.unknown("round", Domain(low=0))
        try:
            ev.oldest_stream = next(serials)
            self._to_the_cut(integer(0), cut)
            if is_apart:
                self._round(integer(0), cut)
            floor = ev.oldest_stream = next(serials)
            unknown = self._forget()
            self._suppose(index, cut)
            before = dict(ev.store)
            for rounds in range(1 + is_apart):
                self._round(terms.add(index, integer(rounds)), cut)
                self._require_covered(before, unknown, floor)
        finally:
            ev.oldest_stream = oldest
        ev.exclude()

    def _knows_the_test(self, cut: slice) -> bool:
        """Whether a `while`'s test is still true at the cut, or a `for`'s variable still its item."""
        if isinstance(self.node, ast.While):
            return cut.start == 0 and not _mentions([self.node.test], ast.NamedExpr)
        reassigned = map(ast.unparse, _assigned(self.node.body[: cut.stop]))
        return isinstance(self.node.target, ast.Name) and self.node.target.id not in reassigned

    def _unchanging(self, action: Callable[[], object]) -> None:
        """For what `_suppose` evaluates a second time, and so must find as it was."""
        before, floor = dict(self.ev.store), next(serials)
        action()
        if self._changes(before, (), floor):
            raise Refusal("the loop's test or invariant changes something")

    def _to_the_cut(self, index: Term, cut: slice) -> None:
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            ev.leave_if(terms.at_most(sequences.span_length(self.source), index), self.finished)
            assign(ev, scope, node.target, item := sequences.span_item(self.source, index))
        else:
            enter = self._unchanging if self._knows_the_test(cut) else operator.call
            enter(lambda: ev.leave_if(negate(ev.condition(scope, node.test)), self.finished))
        self.run(node.body[: cut.start])
        self._unchanging(lambda: self.run(node.body[cut]))
        if isinstance(node, ast.For) and self._knows_the_test(cut):
            now = ev.load(scope.ref(ast.unparse(node.target)))  # type: ignore[arg-type]
            if not is_number(now) or term_of(now) is not term_of(item):
                raise Refusal("the loop's variable changes before the invariant")

    def _round(self, index: Term, cut: slice) -> None:
        self.run(self.node.body[cut.stop :])
        # The last round does not reach the invariant again, but the laws of its calls are needed after it.
        _, events = self.ev.attempt(lambda: self._evaluate_invariants(cut))
        self.ev.assume(negate(events.get(EXCLUDED, terms.FALSE)))
        self._to_the_cut(terms.add(index, _ONE), cut)

    def _evaluate_invariants(self, cut: slice) -> None:
        for call in filter(None, (call_of("loop_invariant", each) for each in self.node.body[cut])):
            self.ev.value(self.scope, call.args[0])

    def _any_like(self, value: Value) -> Value:
        if not is_number(value) or kind_of(value) not in (int, bool):
            return UNREADABLE
        return self.ev.unknown("in some round", None if kind_of(value) is bool else Domain())

    def _forget(self) -> dict[Ref, set[str]]:
        """Gives the variables that are now unknown, and the objects with their unknown fields."""
        ev, unknown = self.ev, dict[Ref, set[str]]()
        places = _assigned([self.node.test if isinstance(self.node, ast.While) else self.node.target])
        places += _assigned(self.node.body)
        for place in places:
            if isinstance(place, ast.Name) and (ref := self.scope.ref(place.id)) and ref not in unknown:
                unknown[ref] = set()
                ev.write(ref, self._any_like(ev.load(ref)))
        for place in places:
            match place:
                case ast.Attribute(ast.Name(owner), field) if variable := self.scope.ref(owner):
                    target = ev.load(variable)
                    form = ev.load(target) if isinstance(target, Ref) else None
                    if isinstance(form, Struct) and is_number(form.fields.get(field)):
                        unknown.setdefault(target, set()).add(field)
                        changed = {field: self._any_like(form.fields[field])}
                        ev.write(target, Struct(form.kind, form.fields | changed))
        for statement in measures_of(self.node):
            ev.write(self.scope.measures[statement], None)
        return unknown

    def _suppose(self, index: Term, cut: slice) -> None:
        """All that is known whenever the cut is passed."""
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            ev.assume(terms.less(index, sequences.span_length(self.source)))
            if self._knows_the_test(cut):
                assign(ev, scope, node.target, sequences.span_item(self.source, index))
        elif self._knows_the_test(cut):
            ev.assume(term_of(without_failing(ev, lambda: lowered(ev.condition(scope, node.test)))))
        without_failing(ev, lambda: ev.execute(scope, node.body[cut]))

    def _changes(self, before: Store, expected: Container[Ref], floor: float) -> bool:
        measures = self.scope.measures.values()
        old = (ref for ref in (*before, *self.ev.store) if ref.serial < floor and ref not in measures)
        return any(_held(before, ref) is not _held(self.ev.store, ref) for ref in old if ref not in expected)

    def _require_covered(self, before: Store, unknown: dict[Ref, set[str]], floor: float) -> None:
        """What stands at the cut now is among the states that were supposed."""
        pairs = []
        for ref, fields in unknown.items():
            old, new = _held(before, ref), _held(self.ev.store, ref)
            if not fields:
                pairs.append((old, new))
                continue
            if old.fields.keys() != new.fields.keys() or any(
                new.fields[name] is not each for name, each in old.fields.items() if name not in fields
            ):
                raise Refusal("the loop changes more of an object than its numbers")
            pairs += [(old.fields[name], new.fields[name]) for name in fields]
        if self._changes(before, unknown, floor):
            raise Refusal("the loop changes more than numbers")
        for old, new in pairs:
            if old is not UNREADABLE and not (is_number(new) and kind_of(new) is kind_of(old)):
                raise Refusal("a variable of the loop changes its type")


def _held(store: Store, ref: Ref) -> Value:
    value = store.get(ref, UNBOUND)
    return value.forced() if type(value) is Pending else value
