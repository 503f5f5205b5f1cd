"""What a class's methods do to `self`, as far as their text shows."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from typing import Any

from ruleproof.declarations.sources import Def, definition_of

_MUTATORS = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "difference_update", "intersection_update"),
}


def methods_of(cls: type) -> Iterator[tuple[Any, Def]]:
    for member in (member for base in cls.__mro__ for member in vars(base).values()):
        for function in (
            (member.fget, member.fset, member.fdel) if isinstance(member, property) else (member,)
        ):
            node = definition_of(inspect.unwrap(function)) if inspect.isfunction(function) else None
            if isinstance(node, Def) and node.args.args:
                yield inspect.unwrap(function), node  # type: ignore[arg-type]


def _is_on(node: ast.expr, receiver: str) -> bool:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return isinstance(node, ast.Name) and node.id == receiver


def assigned_attributes(cls: type) -> dict[str, str | None]:
    """Map the name in each `self.name = …` to the text of its annotation, if it has one."""
    found: dict[str, str | None] = {}
    for _, method in methods_of(cls):
        for node in ast.walk(method):
            target = node.target if isinstance(node, ast.AnnAssign) else node
            match target:
                case ast.Attribute(ast.Name(owner), name, ast.Store()) if owner == method.args.args[0].arg:
                    annotation = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else None
                    found[name] = found.get(name) or annotation
    return {name: each for name, each in found.items() if not isinstance(getattr(cls, name, None), property)}


def changes_self(cls: type, name: str, seen: frozenset[str] = frozenset()) -> bool:
    for _, method in methods_of(cls):
        for node in ast.walk(method) if method.name == name and name not in seen else ():
            receiver = method.args.args[0].arg
            match node:
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                    if _is_on(node, receiver):
                        return True
                case ast.Call(ast.Attribute(owner, called)) if _is_on(owner, receiver):
                    if called in _MUTATORS or changes_self(cls, called, seen | {name}):
                        return True
    return False
