"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from ruleproof.caching import cache
from ruleproof.symbolic.datamodel.equality import is_unhashable
from ruleproof.symbolic.operations.iteration import collect, iterate, vetted
from ruleproof.symbolic.operations.lookahead import with_fixed_keys
from ruleproof.symbolic.operations.parameters import iterable
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import UNREADABLE, Value
from ruleproof.symbolic.syntax.assignment import assign
from ruleproof.symbolic.syntax.names import local_names
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Entry
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.streams import AnyOrder, AsyncStream, Stream, Visit, items_awaited
from ruleproof.symbolic.values.unbounded.abstract import opened

Comprehension = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


def comprehension(ev: Evaluator, scope: Scope, node: Comprehension) -> Value:
    stream = _stream(ev, scope, node)
    if isinstance(node, ast.GeneratorExp):
        scope.capture()
        return AsyncStream(stream) if _is_asynchronous(node) else stream
    if ev.limiter.limits.is_any_size:
        return ev.call({ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}[type(node)], [stream])
    if isinstance(node, ast.ListComp):
        return ev.heap.new(collect(ev, stream))
    if isinstance(node, ast.SetComp):
        return ev.heap.new(keyed.set_of(ev, set, collect(ev, vetted(ev, stream, is_unhashable))))
    items = collect(ev, vetted(ev, stream, lambda pair: is_unhashable(Seq.of(ev, pair).items[0])))
    pairs = items.pairs
    return ev.heap.new(
        keyed.built(ev, dict, (Entry(g, *Seq.of(ev, pair).items) for g, pair in pairs), items.ordered)
    )


@cache
def _is_asynchronous(node: ast.GeneratorExp) -> bool:
    """It is if it waits anywhere but in its first iterable, or in a generator expression inside it."""

    def waits(part: ast.AST) -> bool:
        if isinstance(part, ast.GeneratorExp) and part is not node:
            return waits(part.generators[0].iter)
        if isinstance(part, ast.Await) or (isinstance(part, ast.comprehension) and part.is_async):
            return True
        return any(waits(each) for each in ast.iter_child_nodes(part) if each is not node.generators[0].iter)

    return waits(node)


def _stream(ev: Evaluator, outer: Scope, node: Comprehension) -> Stream:
    def source_of(scope: Scope, clause: ast.comprehension) -> Value:
        value = ev.value(scope, clause.iter)
        return items_awaited(ev, value) if clause.is_async else opened(ev, value)

    # As in Python, only the first iterable is evaluated at once.
    first = iterable(ev, source_of(outer, node.generators[0]))

    def over(source: Value, visit: Visit, promise: AnyOrder | None) -> None:
        scope = Scope(local_names(node), outer, outer.namespace, is_call=False)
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
                    clause(depth + 1, source_of(scope, node.generators[depth + 1]))

            def one(item: Value) -> None:
                assign(ev, scope, generator.target, item)
                _filtered(ev, scope, generator.ifs, inner)

            iterate(ev, items, one, promise)

        clause(0, source)
        if promise is not None and promise.is_used and scope.is_captured:
            for ref in scope.refs.values():  # A closure would see whichever item came last.
                ev.heap.write(ref, UNREADABLE)
        scope.close(ev.heap)

    return with_fixed_keys(ev, Stream(partial(over, first), origin=(first, over)), [first])


def _filtered(ev: Evaluator, scope: Scope, tests: list[ast.expr], action: Callable[[], None]) -> None:
    if tests:
        ev.flow.branch(ev.condition(scope, tests[0]), lambda: _filtered(ev, scope, tests[1:], action))
    else:
        action()
