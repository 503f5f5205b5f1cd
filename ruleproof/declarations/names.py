"""The names that Python's syntax binds."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator


def names_bound_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """What these nodes themselves assign, delete, import, define or capture. The caller does the walking."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.MatchMapping(rest=str(name)):
                yield name
            case ast.alias(name, other):
                yield other or name.partition(".")[0]
            case _ if isinstance(own := getattr(node, "name", None), str):
                yield own
