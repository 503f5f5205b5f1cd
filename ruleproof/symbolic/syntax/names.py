"""Which names a function or a comprehension binds."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ruleproof.caching import cache
from ruleproof.declarations.sources import Definition

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that belong to a function's own scope."""
    body = getattr(node, "body", [])
    pending = list(body) if isinstance(body, list) else [body]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, ast.comprehension):
            pending += [current.iter, *current.ifs]
        elif not isinstance(current, Definition | ast.ClassDef):
            pending.extend(ast.iter_child_nodes(current))


@cache
def local_names(node: ast.AST) -> frozenset[str]:
    if isinstance(node, _COMPREHENSIONS):
        targets = [part for each in node.generators for part in ast.walk(each.target)]
        return frozenset(part.id for part in targets if isinstance(part, ast.Name))
    assert isinstance(node, Definition)
    spec = node.args
    names = {
        each.arg
        for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs, spec.vararg, spec.kwarg)
        if each
    }
    outer: set[str] = set()
    for part in own_nodes(node):
        names.update(bound_by(part))
        if isinstance(part, ast.Nonlocal | ast.Global):
            outer.update(part.names)
    return frozenset(names - outer)


def bound_by(node: ast.AST) -> list[str]:
    """The names that this node itself assigns or deletes."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.AsyncFunctionDef(name):
            return [name]
        case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)):
            return [name]
        case ast.MatchMapping(_, _, str(name)):
            return [name]
        case ast.alias(name, alias):
            return [alias or name.partition(".")[0]]
    return []


@cache
def is_generator(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in own_nodes(node))
