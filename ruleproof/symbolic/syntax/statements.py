"""Statements."""

from __future__ import annotations

import ast
import sys

from ruleproof.declarations.loops import call_of
from ruleproof.declarations.types.classes import is_library
from ruleproof.symbolic.operations import variables
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.scopes import Scope
from ruleproof.symbolic.state.values import Refusal, Value
from ruleproof.symbolic.syntax import exceptions, expressions
from ruleproof.symbolic.syntax.assignment import assign, augment, delete
from ruleproof.symbolic.syntax.closures import make_closure
from ruleproof.symbolic.syntax.contexts import run_with
from ruleproof.symbolic.syntax.loop_induction import check_falling, check_in_parts
from ruleproof.symbolic.syntax.loops import run_loop
from ruleproof.symbolic.syntax.patterns import run_match


def execute(ev: Evaluator, scope: Scope, node: ast.stmt) -> None:
    match node:
        case ast.Return(result):
            ev.flow.leave(scope, None if result is None else ev.value(scope, result))
        case ast.Assign(targets, source):
            value = ev.value(scope, source)
            for target in targets:
                assign(ev, scope, target, value)
        case ast.If(test, yes, no):
            ev.flow.branch(
                ev.condition(scope, test), lambda: ev.execute(scope, yes), lambda: ev.execute(scope, no)
            )
        case ast.Expr(ast.YieldFrom() as source):
            expressions.delegate(ev, scope, source)
        case ast.Expr(ast.Call() as call) if node in scope.measures:
            check_falling(ev, scope, call, scope.measures[node])
        case ast.Expr(ast.Call(_, [ast.BoolOp(ast.And(), parts)]) as call) if (
            ev.assumptions.is_abstract and call_of("loop_invariant", node)
        ):
            check_in_parts(ev, scope, call, parts)
        case ast.Expr(source):
            ev.value(scope, source)
        case ast.AugAssign():
            augment(ev, scope, node)
        case ast.For() | ast.While() | ast.AsyncFor():
            run_loop(ev, scope, node)
        case ast.AnnAssign(target, _, source):
            if source is not None:
                assign(ev, scope, target, ev.value(scope, source))
            elif not isinstance(target, ast.Name):  # Python evaluates all of it but the last step.
                ev.value(scope, target.value)
                if isinstance(target, ast.Subscript):
                    ev.value(scope, target.slice)
        case ast.Match():
            run_match(ev, scope, node)
        case ast.Break() | ast.Continue():
            ev.flow.leave(scope.loops[-1][isinstance(node, ast.Continue)])
        case ast.Raise():
            exceptions.run_raise(ev, scope, node)
        case ast.Assert():
            exceptions.run_assert(ev, scope, node)
        case ast.Try():
            exceptions.run_try(ev, scope, node)
        case ast.With() | ast.AsyncWith():
            run_with(ev, scope, node)
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            decorators = [ev.value(scope, each) for each in node.decorator_list]
            function: Value = make_closure(ev, scope, node)
            for decorator in reversed(decorators):
                function = ev.call(decorator, [function])
            variables.write(ev, scope, name, function)
        case ast.Delete(targets):
            for target in targets:
                delete(ev, scope, target)
        case ast.Import() | ast.ImportFrom():
            _import(ev, scope, node)
        case ast.Pass() | ast.Nonlocal() | ast.Global():
            pass
        case ast.TryStar():
            raise Refusal("`except*` is not modelled; use a plain `except`")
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
        variables.write(ev, scope, alias.asname or alias.name, value)
