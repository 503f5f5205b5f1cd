"""Finds module-level state that some function changes.

A proof reads globals as constants. That would be wrong for one that changes between calls, so
reading such a name is refused. The search is by name, across every module that has been read.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum
from functools import cache
from types import FunctionType, ModuleType

from ruleproof.project.sources import Source, known_sources, source_of
from ruleproof.project.types import is_frozen
from ruleproof.symbolic.values import Refusal

_MUTATORS = {
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "difference_update", "intersection_update"),
    "symmetric_difference_update",
}
_UNCHANGING = (int, str, float, frozenset, range, Enum, type, FunctionType, ModuleType, type(None))


class _Changes:
    def __init__(self, source: Source) -> None:
        self.rebound: set[str] = set()
        self.mutated: set[str] = set()
        """Outer names that are changed in place, or have a method called that may do so."""
        self.attributes: set[str] = set()
        """Attributes that are assigned or changed on something other than a local variable."""
        self.own_attributes: set[str] = set()
        """Attributes that are assigned or changed on a local variable, such as `self`."""
        for function in ast.walk(source.tree):
            if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                self._scan(function)

    def _scan(self, function: ast.AST) -> None:
        nodes = list(ast.walk(function))
        own = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"cls"}
        own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        aliases: dict[str, set[str]] = {}
        for node in nodes:
            match node:
                case ast.Global(declared) | ast.Nonlocal(declared):
                    self.rebound.update(declared)
                case ast.Assign([ast.Name(alias)], value) | ast.For(ast.Name(alias), value):
                    aliases.setdefault(alias, set()).add(_root(value) or alias)
        for changed in _changed(nodes):
            root = _root(changed)
            self.mutated |= ({root or ""} | aliases.get(root or "", set())) - own
            names = {part.attr for part in _chain(changed) if isinstance(part, ast.Attribute)}
            is_own = root in own and "__class__" not in names
            (self.own_attributes if is_own else self.attributes).update(names)


def _changed(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                yield node
            case ast.AugAssign(ast.Name() as target):
                yield target
            case ast.Call(ast.Attribute(receiver, method)) if method in _MUTATORS:
                yield receiver


def _chain(node: ast.expr) -> Iterator[ast.expr]:
    yield node
    if isinstance(node, ast.Attribute | ast.Subscript):
        yield from _chain(node.value)


def _root(node: ast.expr) -> str | None:
    *_, last = _chain(node)
    return last.id if isinstance(last, ast.Name) else None


_changes = cache(_Changes)


def _may_change(value: object) -> bool:
    return not isinstance(value, _UNCHANGING) and not is_frozen(type(value))


def _project_changes(file: str) -> list[_Changes]:
    source_of(file)
    return [_changes(source) for source in known_sources(file)]


@cache
def _is_rebound(file: str, name: str) -> bool:
    source = source_of(file)
    is_assigned_outside = any(name in changes.attributes for changes in _project_changes(file))
    return is_assigned_outside or (source is not None and name in _changes(source).rebound)


@cache
def _is_mutated(file: str, name: str) -> bool:
    return any(name in changes.mutated for changes in _project_changes(file))


def _refusal(name: str) -> Refusal:
    return Refusal(f"{name} is shared between calls and changes; pass it in, or keep it in the state")


def require_constant(file: str, name: str, value: object) -> None:
    """For a global, or a variable of a function that has already returned."""
    if _is_rebound(file, name) or (_is_mutated(file, name) and _may_change(value)):
        raise _refusal(name)


def require_constant_attribute(file: str, name: str, value: object, *, of_instance: bool) -> None:
    """For an attribute of a class, or of a mutable object that was made at import."""
    for changes in _project_changes(file):
        if name in changes.attributes or (
            name in changes.own_attributes and (of_instance or _may_change(value))
        ):
            raise _refusal(name)
