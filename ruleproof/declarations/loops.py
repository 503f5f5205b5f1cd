"""Finds `loop_invariant` and `decreases` in a loop."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache

Loop = ast.For | ast.While


def call_of(name: str, statement: ast.AST) -> ast.Call | None:
    """Give the call if the statement is `name(x)` or `module.name(x)`."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(called) | ast.Attribute(_, called), [argument], []) as call):
            return call if called == name and not isinstance(argument, ast.Starred) else None
    return None


def _own_statements(block: list[ast.stmt]) -> Iterator[ast.AST]:
    pending: list[ast.AST] = list(block)
    while pending:
        yield (current := pending.pop())
        if isinstance(current, Loop):
            pending += current.orelse
        elif not isinstance(current, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            pending += ast.iter_child_nodes(current)


@cache
def measures_of(loop: Loop) -> dict[ast.AST, ast.Call]:
    """Find the statements `decreases(n)` whose innermost loop this is."""
    return {each: call for each in _own_statements(loop.body) if (call := call_of("decreases", each))}
