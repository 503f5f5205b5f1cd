"""Finds the places in a module's text that use icontract's decorators, whether or not they have run."""

from __future__ import annotations

import ast
import functools
import inspect
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import icontract

from ruleproof.declarations.contracts import DECORATORS
from ruleproof.declarations.sources import Def, Place, definition_of, tree_of


class Site(NamedTuple):
    subject: str
    """The dotted name of what it decorates, or else of what it stands in."""
    text: str
    lines: list[Place]
    is_in_function: bool


def sites_in(module: ModuleType) -> Iterator[Site]:
    tree = tree_of(module)
    names = {**vars(module), **dict(_imported(tree))}

    def site(path: tuple[str, ...], node: Any, is_in_function: bool) -> Site:
        lines = [Place(str(module.__file__), line) for line in range(node.lineno, node.end_lineno + 1)]
        return Site(".".join(path) or "<module>", ast.unparse(node), lines, is_in_function)

    def visit(node: ast.AST, path: tuple[str, ...], is_in_function: bool) -> Iterator[Site]:
        decorators = []
        if isinstance(node, Def | ast.ClassDef):
            path, decorators = (*path, node.name), node.decorator_list
        elif isinstance(node, ast.Call) and _is_decorator(_meaning(node.func, names)):
            yield site(path, node, is_in_function)
        for child in ast.iter_child_nodes(node):
            is_decorator = child in decorators
            if is_decorator and _adds_contract(_meaning(getattr(child, "func", child), names)):
                yield site(path, child, is_in_function)
            else:
                yield from visit(child, path, is_in_function or (isinstance(node, Def) and not is_decorator))

    return visit(tree, (), False)


def _imported(tree: ast.Module) -> Iterator[tuple[str, object]]:
    """What the text imports from icontract, even inside a function or under a false `if`."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (
                    (each.asname or each.name, icontract) for each in aliases if each.name == "icontract"
                )
            case ast.ImportFrom("icontract", aliases):
                yield from (
                    (each.asname or each.name, getattr(icontract, each.name, None)) for each in aliases
                )


def _meaning(node: ast.AST, names: Mapping[str, Any]) -> object:
    match node:
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(owner, name):
            return inspect.getattr_static(_meaning(owner, names), name, None)
    return None


def _is_decorator(value: object) -> bool:
    """Whether calling this makes a decorator of icontract's."""
    value = value.func if type(value) is functools.partial else value
    return isinstance(value, type) and issubclass(value, DECORATORS)


def _adds_contract(value: Any) -> bool:
    """A decorator may also be one that was made earlier, or a function that makes one."""
    if _is_decorator(value) or isinstance(value, DECORATORS):
        return True
    body = inspect.unwrap(value) if inspect.isfunction(value) else None
    if body is None or (node := definition_of(body)) is None:
        return False
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
    return any(_is_decorator(_meaning(each.func, body.__globals__)) for each in calls)
