"""Where a Python file has claims, as far as its text shows. Nothing is imported, so no code of it runs."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator

_DECORATORS = {"require", "ensure", "invariant", "raises", "theorem", "contract", "fault", "measure"}
_MACHINES = {"Machine", "Game", "refuted"}


def claims_in(text: str) -> dict[str, int]:
    """Each name that a target can give after `::`, with its line. A text that does not parse has none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(_named(ast.parse(text).body, ""))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def _named(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, int]]:
    for node in body:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                if _DECORATORS & set(map(_callee, node.decorator_list)):
                    yield prefix + node.name, node.lineno
                yield from (
                    _named(node.body, f"{prefix}{node.name}.") if isinstance(node, ast.ClassDef) else ()
                )
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if isinstance(value, ast.Call) and _callee(value) in _MACHINES:
                    yield prefix + name, node.lineno
            case ast.If(_, yes, no):
                yield from _named([*yes, *no], prefix)


def _callee(node: ast.expr) -> str | None:
    match node:
        case ast.Call(inner) | ast.Subscript(inner):
            return _callee(inner)
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return None
