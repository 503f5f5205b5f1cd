"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.assignment import assign
from ruleproof.symbolic.building import lifted, tuple_of
from ruleproof.symbolic.iteration import AnyOrder, Stream, Visit, collect, iterate, require_iterable
from ruleproof.symbolic.laziness import with_fixed_keys
from ruleproof.symbolic.scopes import Scope, local_names
from ruleproof.symbolic.values import Entry, Refusal, Value

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


def comprehension(ev: Evaluator, scope: Scope, node: Comprehension) -> Value:
    stream = _stream(ev, scope, node)
    if isinstance(node, ast.GeneratorExp):
        scope.capture()
        return stream
    items = collect(ev, stream)
    if isinstance(node, ast.ListComp):
        return ev.new(items)
    if isinstance(node, ast.SetComp):
        return ev.new(keyed.set_of(ev, set, items))
    pairs = sequences.pairs_of(items)
    return ev.new(keyed.built(ev, dict, (Entry(g, *lifted(pair).items) for g, pair in pairs), items.ordered))


def _stream(ev: Evaluator, outer: Scope, node: Comprehension) -> Stream:
    if any(clause.is_async for clause in node.generators):
        raise Refusal("`async for` is not modelled")
    # As in Python, only the first iterable is evaluated at once.
    first = ev.value(outer, node.generators[0].iter)
    require_iterable(ev, first)

    def over(source: Value, visit: Visit, promise: AnyOrder | None) -> None:
        scope = Scope(local_names(node), outer, outer.home, is_call=False)
        scope.receiver = outer.receiver

        def element() -> None:
            if isinstance(node, ast.DictComp):
                visit(tuple_of(ev.value(scope, node.key), ev.value(scope, node.value)))
            else:
                visit(ev.value(scope, node.elt))

        def clause(depth: int, items: Value) -> None:
            generator = node.generators[depth]

            def inner() -> None:
                if depth + 1 == len(node.generators):
                    element()
                else:
                    clause(depth + 1, ev.value(scope, node.generators[depth + 1].iter))

            def one(item: Value) -> None:
                assign(ev, scope, generator.target, item)
                _filtered(ev, scope, generator.ifs, inner)

            iterate(ev, items, one, promise)

        clause(0, source)
        scope.close(ev)

    return with_fixed_keys(ev, Stream(partial(over, first), origin=(first, over)), [first])


def _filtered(ev: Evaluator, scope: Scope, tests: list[ast.expr], action: Callable[[], None]) -> None:
    if tests:
        ev.branch(ev.condition(scope, tests[0]), lambda: _filtered(ev, scope, tests[1:], action))
    else:
        action()
