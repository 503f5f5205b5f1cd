"""Keeps an answer to what a spec needs, so that it neither reads its marking nor changes what is given.

This stops shortcuts. It is no sandbox: marking runs the student's code.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

_FOR_SPECS = (
    "__future__ abc annotated_types collections collections.abc copy dataclasses enum fractions functools "
    "html icontract itertools math operator random re ruleproof string textwrap typing"
)
_REFLECTIVE = "__builtins__ __import__ breakpoint compile delattr eval exec globals locals open setattr vars"
_HARMLESS = ("__init__", "__post_init__", "__name__", "__doc__", "__class__", "__members__")


def objections(tree: ast.Module, given: Collection[str]) -> Iterator[tuple[int, str]]:
    """Yields the line and the reason for each thing that an answer may not do."""
    modules = {*_FOR_SPECS.split(), *given}
    refused = set(_REFLECTIVE.split()) - set(bound_in(tree, is_deep=True))
    shared = set(bound_in(tree, is_deep=False))
    for node in ast.walk(tree):
        for name in _imported(node):
            if name not in modules:
                yield getattr(node, "lineno", 0), f"an answer is one file, and cannot import {name}"
        match node:
            case ast.Name(name, ast.Load()) if name in refused:
                yield node.lineno, f"an answer cannot use {name}"
            case ast.Attribute(_, name) if name.startswith("__") and name not in _HARMLESS:
                yield node.lineno, f"an answer cannot use {name}"
            case ast.Attribute(_, _, ast.Store() | ast.Del()) if _root(node) in shared:
                yield node.lineno, f"an answer cannot change {ast.unparse(node)}"


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or "")]
    return [each.name for each in node.names] if isinstance(node, ast.Import) else []


def bound_in(node: ast.AST, *, is_deep: bool) -> Iterator[str]:
    """Yields the names that the module binds, and if `is_deep` those in its functions and classes too."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
            case ast.alias(name, other):
                yield other or name
        if is_deep or not isinstance(child, ast.FunctionDef | ast.ClassDef | ast.Lambda):
            yield from bound_in(child, is_deep=is_deep)


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
