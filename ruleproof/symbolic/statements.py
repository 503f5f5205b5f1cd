"""Statements."""

from __future__ import annotations

import ast
import itertools
import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ruleproof import logic
from ruleproof.declarations.loops import measures_of
from ruleproof.declarations.types.annotations import is_library
from ruleproof.symbolic import exceptions, expressions, scopes
from ruleproof.symbolic.assignment import assign, augment, delete
from ruleproof.symbolic.closures import make_closure
from ruleproof.symbolic.commuting import run_in_any_order
from ruleproof.symbolic.iteration import iterate, require_progress
from ruleproof.symbolic.loop_induction import Induction, check_falling
from ruleproof.symbolic.patterns import run_match
from ruleproof.symbolic.scopes import Scope
from ruleproof.symbolic.values import Ref, Refusal, Value

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def execute(ev: Evaluator, scope: Scope, node: ast.stmt) -> None:
    match node:
        case ast.Return(result):
            ev.leave(scope, None if result is None else ev.value(scope, result))
        case ast.Assign(targets, source):
            value = ev.value(scope, source)
            for target in targets:
                assign(ev, scope, target, value)
        case ast.If(test, yes, no):
            ev.branch(
                ev.condition(scope, test), lambda: ev.execute(scope, yes), lambda: ev.execute(scope, no)
            )
        case ast.Expr(ast.YieldFrom() as source):
            expressions.delegate(ev, scope, source)
        case ast.Expr(ast.Call() as call) if node in scope.measures:
            check_falling(ev, scope, call, scope.measures[node])
        case ast.Expr(source):
            ev.value(scope, source)
        case ast.AugAssign():
            augment(ev, scope, node)
        case ast.For() | ast.While():
            _loop(ev, scope, node)
        case ast.AnnAssign(target, _, source):
            if source is not None:
                assign(ev, scope, target, ev.value(scope, source))
        case ast.Match():
            run_match(ev, scope, node)
        case ast.Break() | ast.Continue():
            ev.leave(scope.loops[-1][isinstance(node, ast.Continue)])
        case ast.Raise():
            exceptions.run_raise(ev, scope, node)
        case ast.Assert():
            exceptions.run_assert(ev, scope, node)
        case ast.Try():
            exceptions.run_try(ev, scope, node)
        case ast.FunctionDef(name):
            decorators = [ev.value(scope, each) for each in node.decorator_list]
            function: Value = make_closure(ev, scope, node)
            for decorator in reversed(decorators):
                function = ev.call(decorator, [function])
            scopes.write(ev, scope, name, function)
        case ast.Delete(targets):
            for target in targets:
                delete(ev, scope, target)
        case ast.Import() | ast.ImportFrom():
            _import(ev, scope, node)
        case ast.Pass() | ast.Nonlocal() | ast.Global():
            pass
        case _:
            keyword = ast.unparse(node).split()[0].rstrip(":")
            raise Refusal(f"`{keyword}` inside a function is not modelled; move it out of the checked code")


def _import(ev: Evaluator, scope: Scope, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        source = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
        if "." in source or not is_library(source) or source not in sys.modules:
            raise Refusal("this import is not modelled inside a function; move it to the top of the file")
        value = (
            sys.modules[source]
            if isinstance(node, ast.Import)
            else ev.attribute(sys.modules[source], alias.name)
        )
        scopes.write(ev, scope, alias.asname or alias.name, value)


@cache
def _may_continue(node: ast.stmt) -> bool:
    return any(isinstance(part, ast.Continue) for part in ast.walk(node))


def _loop(ev: Evaluator, scope: Scope, node: ast.For | ast.While) -> None:
    broken, continued, finished = object(), object(), object()

    def body(statements: Sequence[ast.stmt] = node.body) -> None:
        scope.loops.append((broken, continued))
        try:
            if _may_continue(node):
                ev.block(continued, lambda: ev.execute(scope, statements))
            else:
                ev.execute(scope, statements)
        finally:
            scope.loops.pop()

    def repeat_while(test: ast.expr) -> None:
        uncertain = 0
        for rounds in itertools.count():
            before = ev.path
            ev.leave_if(logic.negate(ev.condition(scope, test)), finished)
            ev.locate(scope, node)
            require_progress(ev, rounds, uncertain)
            body()
            uncertain += ev.path is not before

    def whole() -> None:
        source = ev.value(scope, node.iter) if isinstance(node, ast.For) else None
        for statement in measures_of(node):
            scope.measures[statement] = Ref(object)
            ev.write(scope.measures[statement], None)
        induction = Induction(ev, scope, node, source, body, finished)
        if ev.is_inductive and (cut := induction.cut()) is not None:
            ev.block(finished, lambda: induction.prove(cut))
        elif isinstance(node, ast.While):
            ev.block(finished, lambda: repeat_while(node.test))
        else:

            def one(item: Value) -> None:
                assign(ev, scope, node.target, item)
                body()

            if not run_in_any_order(ev, scope, node, source, broken):
                iterate(ev, source, one)
        ev.execute(scope, node.orelse)

    ev.block(broken, whole)
