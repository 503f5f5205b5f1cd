"""`for` and `while`: by induction on their annotations, in one order if their rounds commute, or unrolled."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.loops import call_of, measures_of
from ruleproof.symbolic.operations.iteration import iterate
from ruleproof.symbolic.operations.unbounded.cursors import one_by_one
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Ref, Refusal, Value
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.syntax.commuting import run_in_any_order
from ruleproof.symbolic.syntax.loop_guesses import GuessedLoop, WatchedLoop, is_guessed
from ruleproof.symbolic.syntax.loop_induction import Induction, proposed_cut
from ruleproof.symbolic.values.streams import items_awaited
from ruleproof.symbolic.values.unbounded.abstract import opened


@cache
def _may_continue(node: ast.stmt) -> bool:
    return any(isinstance(part, ast.Continue) for part in ast.walk(node))


def run_loop(ev: Evaluator, scope: Scope, node: ast.For | ast.While | ast.AsyncFor) -> None:
    broken, continued, finished = object(), object(), object()
    run_body: Callable[[], None] = partial(ev.execute, scope, node.body)

    def body() -> None:
        scope.loops.append((broken, continued))
        try:
            if _may_continue(node):
                ev.flow.block(continued, run_body)
            else:
                run_body()
        finally:
            scope.loops.pop()

    def leave_unless(test: ast.expr) -> None:
        ev.flow.leave_if(logic.negate(ev.condition(scope, test)), finished)
        ev.locate(scope, node)

    def one(target: ast.expr, item: Value) -> None:
        assign(ev, scope, target, item)
        body()

    def whole() -> None:
        nonlocal run_body
        if isinstance(node, ast.AsyncFor):
            if any(call_of("decreases", each) for each in ast.walk(node)):
                raise Refusal("`decreases` is not modelled in `async for`")
            iterate(ev, items_awaited(ev, ev.value(scope, node.iter)), partial(one, node.target))
            return ev.execute(scope, node.orelse)
        source = opened(ev, ev.value(scope, node.iter)) if isinstance(node, ast.For) else None
        for statement in measures_of(node):
            scope.measures[statement] = Ref(object)
            ev.heap.write(scope.measures[statement], None)
        if ev.guesses.is_watching and node in ev.guesses.loops:
            watched = WatchedLoop(ev, scope, ev.guesses.loops[node])
            run_body, source = watched.run_body, None if source is None else watched.in_a_fixed_order(source)
        guesses = is_guessed(ev, scope, node)
        if ev.assumptions.is_inductive and (cut := proposed_cut(ev, node, source, guesses)) is not None:
            guessed = GuessedLoop(ev, scope, node, cut.stop) if guesses else None
            ev.flow.block(finished, Induction(ev, scope, node, source, cut, broken, finished, guessed).prove)
        elif isinstance(node, ast.While):
            ev.limiter.repeat(finished, lambda _: body(), partial(leave_unless, node.test))
        elif not run_in_any_order(ev, scope, node, source, broken):
            iterate(ev, one_by_one(ev, source), partial(one, node.target))
        ev.execute(scope, node.orelse)

    ev.flow.block(broken, whole)
