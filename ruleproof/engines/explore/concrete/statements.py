"""Statements."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from ruleproof.engines.explore.concrete import attributes, names, streams
from ruleproof.engines.explore.concrete.classes import is_instance
from ruleproof.engines.explore.concrete.code import Code
from ruleproof.engines.explore.concrete.expressions import OPERATORS, closure, condition
from ruleproof.engines.explore.concrete.library import are_equal
from ruleproof.engines.explore.concrete.runtime import operators, words
from ruleproof.engines.explore.concrete.values import (
    AnyOrder,
    Known,
    Value,
    Word,
    contains_any,
    names_bound_in,
)


def execute(code: Code, node: ast.stmt) -> None:
    scope = code.scope
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(ast.Name(), value=None):
            pass
        case ast.Expr(ast.Yield(value)) if scope.on_yield:
            scope.on_yield(Known(None) if value is None else code.settled(code.evaluate(value)))
        case ast.Expr(ast.YieldFrom(value)) if scope.on_yield:
            streams.each(code, code.evaluate(value), scope.on_yield)
        case ast.Expr(value):
            code.settled(code.evaluate(value))
        case ast.Assign([target], value) | ast.AnnAssign(ast.Name() as target, value=ast.expr() as value):
            names.assign(code, target, code.evaluate(value))
        case ast.Assign(targets, value):
            shared = Word(code.word(code.evaluate(value)))
            for target in targets:
                names.assign(code, target, shared)
        case ast.AugAssign(ast.Name(name), op, value) if type(op) in OPERATORS:
            old = code.settled(names.read(code, name))
            new = code.checked(operators.operated_in_place, OPERATORS[type(op)], old, code.evaluate(value))
            names.bind(code, name, new)
        case ast.AugAssign(ast.Subscript(container, key), op, value) if type(op) in OPERATORS:
            place = [Word(code.word(code.evaluate(each))) for each in (container, key)]
            old = code.checked(operators.item_at, *place)
            new = code.checked(operators.operated_in_place, OPERATORS[type(op)], old, code.evaluate(value))
            code.checked(operators.store_item, *place, new)
        case ast.Return(value) if scope.on_return:
            scope.on_return(Known(None) if value is None else code.evaluate(value))
        case ast.If(test, body, otherwise):
            end = code.label()
            with code.when(condition(code, test)):
                _perhaps(code, body)
                code.leave_for(end)
            _perhaps(code, otherwise)
            code.fall_into(end)
        case ast.For():
            _for(code, node)
        case ast.While():
            _while(code, node)
        case ast.Continue() | ast.Break():
            code.leave_for(scope.loops[-1][isinstance(node, ast.Break)])
        case ast.Assert(test):
            code.demand(condition(code, test))
        case ast.Raise():
            code.give_up("the code raises")
        case ast.Try(body, _, otherwise, []) if not contains_any(body, ast.Yield, ast.YieldFrom):
            code.run([*body, *otherwise])  # The code gives up before any handler would run.
        case ast.FunctionDef(name):
            names.bind(code, name, closure(code, node))
        case ast.Match():
            _match(code, node)
        case _:
            code.refuse(f"`{ast.unparse(node).splitlines()[0][:60]}`")


def _perhaps(code: Code, statements: Sequence[ast.stmt]) -> None:
    with code.perhaps():
        code.run(statements)


def _round(code: Code, body: Sequence[ast.stmt], end: str) -> None:
    code.scope.loops.append((following := code.label(), end))
    _perhaps(code, body)
    code.scope.loops.pop()
    code.fall_into(following)


def _while(code: Code, node: ast.While) -> None:
    head, done, end = code.label(), code.label(), code.label()
    code.fall_into(head)
    code.demand(code.negated(code.holds(words.is_stopped)))
    code.count_work("1")
    code.unless(condition(code, node.test), done)
    _round(code, node.body, end)
    code.jump(head)
    code.start(done)
    _perhaps(code, node.orelse)
    code.fall_into(end)


def _for(code: Code, node: ast.For) -> None:
    items, end = code.evaluate(node.iter), code.label()

    def step(item: Value) -> None:
        with code.perhaps():
            names.assign(code, node.target, item)
            _round(code, node.body, end)

    if _only_checks(node.body) and not contains_any([node], ast.NamedExpr) and _has_only_names(node.target):
        with streams.in_any_order(code) as order:
            streams.each(code, items, step, order)
        _forget_last_item(code, node, order)
    elif (filled := _only_fills(node)) is not None and isinstance(items, Word):
        order = AnyOrder(code.variable_with(0, 1), code.variable_with(0, 1), has_effects=True)
        streams.each(code, items, step, order)
        with code.when(code.load(order.was_inside, 1)):
            code.demand(code.holds(words.has_head, code.evaluate(filled), words.LIST))
        _forget_last_item(code, node, order)
    else:
        streams.each(code, items, step)
    _perhaps(code, node.orelse)
    code.fall_into(end)


# These two kinds of body do the same in any order, and so may loop over a set.


def _only_checks(body: Sequence[ast.stmt]) -> bool:
    return all(
        isinstance(each, ast.Raise | ast.Assert | ast.Pass | ast.Continue)
        or (isinstance(each, ast.If) and _only_checks([*each.body, *each.orelse]))
        for each in body
    )


def _only_fills(node: ast.For) -> ast.Name | None:
    """Give the `row` of `for at in places: row[at] = value`."""
    match node.target, node.body:
        case ast.Name(at), [ast.Assign([ast.Subscript(ast.Name(name) as row, ast.Name(key))], value)] if (
            key == at != name
        ):
            if isinstance(value, ast.Constant) or (isinstance(value, ast.Name) and value.id != at):
                return row
    return None


def _has_only_names(target: ast.expr) -> bool:
    return not contains_any([target], ast.Subscript, ast.Attribute)


def _forget_last_item(code: Code, node: ast.For, order: AnyOrder) -> None:
    """Which item of a set came last is not known, so code that reads it afterwards gives up."""
    with code.when(code.load(order.was_inside, 1)):
        for name in names_bound_in([node.target]):
            code.store(code.scope.slots[name], 0)


def _match(code: Code, node: ast.Match) -> None:
    subject, end = Word(code.word(code.evaluate(node.subject))), code.label()
    for case in node.cases:
        captured = dict[str, str]()
        with code.perhaps(), code.when(_matches(code, case.pattern, subject, captured)):
            for name, slot in captured.items():
                names.bind(code, name, Word(code.load(slot)))
            with code.when("true" if case.guard is None else condition(code, case.guard)):
                code.run(case.body)
                code.leave_for(end)
    code.fall_into(end)


def _matches(code: Code, pattern: ast.pattern, value: Value, captured: dict[str, str]) -> str:
    """The names are bound only once the whole pattern has matched, so their values wait in `captured`."""
    word = code.word(value)
    match pattern:
        case ast.MatchValue(expected):
            return are_equal(code, value, code.evaluate(expected))
        case ast.MatchSingleton(constant):
            return code.compare("eq", word, code.word(Known(constant)))
        case ast.MatchOr(options):
            return code.disjunction([partial(_matches, code, each, value, captured) for each in options])
        case ast.MatchAs(inner, name):
            if name is not None:
                code.store(captured.setdefault(name, code.slot("i64")), word)
            return "true" if inner is None else _matches(code, inner, value, captured)
        case ast.MatchSequence(parts) if not any(isinstance(each, ast.MatchStar) for each in parts):
            return code.conjunction(
                [
                    lambda: code.holds(words.is_a, word, words.SEQUENCE),
                    lambda: code.compare("eq", code.load(code.header(word, "length")), len(parts)),
                    *(
                        lambda at=at, part=part: _matches(code, part, code.item(word, at), captured)
                        for at, part in enumerate(parts)
                    ),
                ]
            )
        case ast.MatchClass(cls, parts, keywords, named) if isinstance(found := code.evaluate(cls), Known):
            fields = [*getattr(found.value, "__match_args__", ())[: len(parts)], *keywords]
            if isinstance(found.value, type) and len(set(fields)) == len(parts) + len(named):
                return code.conjunction(
                    [
                        lambda: is_instance(code, value, (found.value,)),
                        *(
                            lambda name=name, part=part: _matches(
                                code, part, attributes.attribute(code, value, name), captured
                            )
                            for name, part in zip(fields, [*parts, *named], strict=True)
                        ),
                    ]
                )
    return code.truth(code.refuse(f"the pattern `{ast.unparse(pattern)}`"))
