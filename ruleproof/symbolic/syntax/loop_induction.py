"""Proves a loop from its invariant and its measure, however many rounds it runs (Floyd's method).

The loop is cut where its invariant stands. The way from the entry to the cut is run as usual. Then all that
the loop changes is havocked but for the invariant, and the way from the cut back to the cut is run.

The syntax only proposes where to cut, and which variables change. The evaluation shows the rest: what a round
writes (`operations.widening`), that the annotations change nothing, and that each round passes the measure.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NoReturn

from ruleproof import logic
from ruleproof.declarations.loops import Loop, call_of, measures_of
from ruleproof.logic import Domain, Term, negate
from ruleproof.runtime import rules, violations
from ruleproof.runtime.loop_annotations import decreases, loop_invariant
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.iteration import LONGEST_UNROLLED
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.unbounded.cursors import cursor_of, item_of, may_be_long
from ruleproof.symbolic.operations.widening import Moment, Widening
from ruleproof.symbolic.state import landmarks
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import EXCLUDED, Check, UnmodelledPath
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import PathEnded, Thunk
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import ONE, ZERO, Ref, Refusal, Value, lowered, term_of
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.syntax.loop_guesses import GuessedLoop
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.streams import Cursor

_SKIPPED = "every round must pass the loop's annotations"


@models(loop_invariant)
def _loop_invariant(ev: Evaluator, holds: Value) -> None:
    ev.flow.violate_if(negate(ev.truth(holds)), loop_invariant)


@models(decreases)
def _decreases(ev: Evaluator, amount: Value) -> None:
    is_natural = ev.contracts.all_components(
        amount, lambda part: negate(ev.truth(compare(ev, ast.Lt, part, 0)))
    )
    ev.contracts.require(is_natural, violations.unnatural_measure, None, amount)


def check_in_parts(ev: Evaluator, scope: Scope, call: ast.Call, parts: Sequence[ast.expr]) -> None:
    """Run the statement `loop_invariant(a and b and …)` so that a failed proof can name the false part."""
    if (function := ev.value(scope, call.func)) is not loop_invariant:
        ev.call(function, [ev.value(scope, call.args[0])])
        return
    conjunction = landmarks.Conjunction([])

    def holds(part: ast.expr) -> Term:
        conjunction.parts.append((part, ev.condition(scope, part)))
        return conjunction.parts[-1][1]

    ev.flow.violate_if(negate(ev.contracts.all_of(parts, holds)), conjunction)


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


def annotations_of(node: Loop) -> slice:
    """Where the first invariant, or else the first measure, stands among others. By default, at the start."""
    invariants = [at for at, each in enumerate(node.body) if call_of("loop_invariant", each)]
    marks = invariants + [at for at, each in enumerate(node.body) if each in measures_of(node)]
    start = end = next(iter(marks), 0)
    while start - 1 in marks:
        start -= 1
    while end in marks:
        end += 1
    return slice(start, end)


def proposed_cut(ev: Evaluator, node: Loop, source: Value, is_guessed: bool) -> slice | None:
    """Where in the body the annotations to cut at stand, or None if induction is not worth trying."""
    cut, measures = annotations_of(node), [each for each in node.body if each in measures_of(node)]
    if cut.start == cut.stop and not is_guessed:
        return None
    if isinstance(node, ast.For):
        if ev.limiter.limits.is_any_size:
            if not may_be_long(ev, source):
                return None
        elif (
            not isinstance(source, range | Range) or Range.of(ev, source).size.domain.high <= LONGEST_UNROLLED
        ):
            return None
    elif not (measures or is_guessed):
        ev.assumptions.remark("add decreases(…) to the loop, to show that it ends")
        return None
    if len(measures) < len(measures_of(node)):
        ev.assumptions.remark(_SKIPPED)
        return None
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(node)):
        return None
    return cut


def _is_made_of_names(target: ast.expr) -> bool:
    return isinstance(target, ast.Name) or (
        isinstance(target, ast.Tuple) and all(map(_is_made_of_names, target.elts))
    )


def _refuse_yield(item: Value) -> NoReturn:
    raise Refusal("a loop that yields cannot be proved from its invariant")


@dataclass
class Induction:
    ev: Evaluator
    scope: Scope
    node: Loop
    source: Value
    """The iterable of a `for` loop."""
    cut: slice
    broken: object
    finished: object
    """The targets of `break`, and of the loop's own end."""
    guessed: GuessedLoop | None = None
    _knows_the_test: bool = True
    """Whether, on every way to the cut so far, a `while`'s test is still true or a `for`'s item still set."""
    _skipped: object = field(default_factory=object)
    """The target of a `continue` that stands before the cut."""

    @cached_property
    def _cursor(self) -> Cursor:
        return cursor_of(self.ev, self.source)

    @cached_property
    def _most_rounds(self) -> Term:
        """The length of a `for` loop's iterable on entry. It may not grow past that, so the loop ends."""
        return self._cursor().size

    @property
    def _measures(self) -> list[Ref]:
        return [self.scope.measures[statement] for statement in measures_of(self.node)]

    @property
    def _is_measure_apart(self) -> bool:
        """A measure that stands apart from the invariant is only seen to fall in a second round."""
        return not measures_of(self.node).keys() <= set(self.node.body[self.cut])

    def prove(self) -> NoReturn:
        """No path gets to the end of this: each has left the loop, or is covered by the next round."""
        ev, flow = self.ev, self.ev.flow
        ev.assumptions.abstract()
        ev.lemmas.has_loop = True
        if isinstance(self.node, ast.For):
            self._most_rounds  # noqa: B018
            if self.guessed:
                self.guessed.go_through(self._cursor())
        with landmarks.around_loop(flow, self.scope, self.node), self._on_the_heap_only():
            with ev.assumptions.skipping_rounds():
                self._to_the_cut(ZERO)
                if self._is_measure_apart:
                    self._round(ZERO)
            index, widening = ev.choices.unknown("round", Domain(low=0)), self._proposed_widening()
            path, store, checks, escapes = flow.path, ev.heap.snapshot(), len(flow.checks), len(flow.escapes)
            with ev.assumptions.skipping_rounds():
                while flow.run_from(path, store, partial(self._step, index, widening)) is not None:
                    flow.take_checks(checks)
                    flow.take_escapes(escapes)
        raise PathEnded

    @contextmanager
    def _on_the_heap_only(self) -> Iterator[None]:
        """Shut the ways in which a round could leave a trace outside the heap, where no havoc reaches."""
        flow, scope = self.ev.flow, self.scope
        outer, mark = (scope.emit, scope.overrides), len(flow.escapes)
        scope.emit, scope.overrides = _refuse_yield, {}
        try:
            yield
        finally:
            scope.emit, scope.overrides = outer
            skips = flow.take_escapes(mark, self._skipped)
            flow.keep(Check(each.path.term, UnmodelledPath(_SKIPPED, flow.place)) for each in skips)

    def _proposed_widening(self) -> Widening:
        widening = Widening(self.ev, self._measures)
        head = self.node.test if isinstance(self.node, ast.While) else self.node.target
        parts = (part for each in (head, *self.node.body) for part in ast.walk(each))
        names = (part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store))
        for variable in filter(None, map(self.scope.ref, dict.fromkeys(names))):
            widening.propose(variable)
        return widening

    def _step(self, index: Term, widening: Widening) -> None:
        """Run a round from any state at the cut. It returns only if it took too much for granted."""
        ev, knew_the_test = self.ev, self._knows_the_test
        widening.havoc()
        for measure in self._measures:
            ev.heap.write(measure, None)
        self._assume_invariant(index)
        if self.guessed:
            self.guessed.depart(index)
        self._round(index)
        if widening.widen() or knew_the_test != self._knows_the_test:
            return
        if self.guessed:
            self.guessed.come_round(logic.add(index, ONE))
        for measure in self._measures:
            is_skipped = ev.flow.test_each(ev.heap.load(measure), lambda last: logic.boolean(last is None))
            ev.flow.refuse_if(is_skipped, _SKIPPED)
        if self._is_measure_apart:
            self._round(logic.add(index, ONE))
        ev.flow.exclude()

    def _run(self, statements: Sequence[ast.stmt], continued: object) -> None:
        self.scope.loops.append((self.broken, continued))
        try:
            self.ev.execute(self.scope, statements)
        finally:
            self.scope.loops.pop()

    def _to_the_cut(self, index: Term) -> None:
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            items = self._cursor()
            ev.flow.leave_if(logic.at_most(items.size, index), self.finished)
            ev.flow.refuse_if(logic.at_most(self._most_rounds, index), "a list grows while it is traversed")
            assign(ev, scope, node.target, item := item_of(ev, items, index))
            with_the_item = Moment(ev.heap, self._measures)
            self._run(node.body[: self.cut.start], self._skipped)
            # To assign the same item again must then change nothing.
            is_same = _is_made_of_names(node.target) and fingerprint(item) != CHANGEABLE
            if written := with_the_item.written():
                targets = {scope.ref(each.id) for each in ast.walk(node.target) if isinstance(each, ast.Name)}
                is_same &= isinstance(items, Range) and targets.isdisjoint(written)
            self._knows_the_test &= is_same
        else:
            before_the_test = Moment(ev.heap, self._measures)
            ev.flow.leave_if(negate(ev.condition(scope, node.test)), self.finished)
            self._knows_the_test &= not before_the_test.written()
            self._run(node.body[: self.cut.start], self._skipped)
            self._knows_the_test &= not before_the_test.written()
        # `_assume_invariant` runs the annotations a second time.
        at_the_cut = Moment(ev.heap, self._measures)
        self._run(node.body[self.cut], self._skipped)
        if at_the_cut.written():
            raise Refusal("the loop's invariant or measure changes something")
        if self.guessed:
            self.guessed.arrive(index)

    def _round(self, index: Term) -> None:
        flow, continued = self.ev.flow, object()
        landmarks.start_round(flow, self.scope, self.node)
        flow.block(continued, partial(self._run, self.node.body[self.cut.stop :], continued))
        # The last round does not reach the invariant again, but what its calls assume is needed after it.
        flow.assume(negate(flow.attempt(self._evaluate_invariants).events.get(EXCLUDED, logic.FALSE)))
        if self.guessed:
            self.guessed.finish_round(logic.add(index, ONE))
        self._to_the_cut(logic.add(index, ONE))

    def _evaluate_invariants(self) -> None:
        for call in filter(None, (call_of("loop_invariant", each) for each in self.node.body[self.cut])):
            self.ev.value(self.scope, call.args[0])

    def _assume_invariant(self, index: Term) -> None:
        """Assume all that is known whenever the cut is passed."""
        ev, scope, node = self.ev, self.scope, self.node
        if isinstance(node, ast.For):
            ev.flow.assume(logic.less(index, self._most_rounds))
            if self._knows_the_test:
                ev.flow.assume(logic.less(index, (items := self._cursor()).size))
                assign(ev, scope, node.target, item_of(ev, items, index))
        elif self._knows_the_test:
            ev.flow.assume(term_of(self._passed(lambda: lowered(ev.condition(scope, node.test)))))
        self._passed(lambda: ev.execute(scope, node.body[self.cut]))

    def _passed(self, action: Thunk) -> Value:
        """Run again what has just succeeded on the way to the cut, and must change nothing."""
        before = Moment(self.ev.heap, self._measures)
        result = self.ev.flow.without_failing(action)
        if before.written():
            raise Refusal("the loop's test or invariant changes something")
        return result
