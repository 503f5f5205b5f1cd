"""Finds `loop_invariant` and `decreases` in a loop, and lets the monitor see a measure fall."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from typing import Any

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
        elif not isinstance(current, ast.FunctionDef | ast.ClassDef | ast.expr):
            pending += ast.iter_child_nodes(current)


@cache
def measures_of(loop: Loop) -> dict[ast.AST, ast.Call]:
    """Find the statements `decreases(n)` whose innermost loop this is."""
    return {each: call for each in _own_statements(loop.body) if (call := call_of("decreases", each))}


def watch_measures(tree: ast.Module, watcher: str) -> None:
    """Give each `decreases` a list that is new whenever its loop starts, without moving any line."""
    blocks: list[Any] = [each for node in ast.walk(tree) for _, each in ast.iter_fields(node)]
    for block in (each for each in blocks if isinstance(each, list)):
        for loop in [each for each in block if isinstance(each, Loop)]:
            for call in measures_of.__wrapped__(loop).values():
                name = f"__ruleproof_measure_{call.lineno}_{call.col_offset}__"
                start = ast.Assign([ast.Name(name, ast.Store())], ast.List([], ast.Load()))
                call.args = [ast.Name(name, ast.Load()), call.func, *call.args]
                call.func = ast.Attribute(ast.Name(watcher, ast.Load()), "falling", ast.Load())
                block.insert(block.index(loop), ast.fix_missing_locations(ast.copy_location(start, loop)))
                ast.fix_missing_locations(call)
