"""What some statements of a method read and write: its variables, and the fields of `self`.

Only the uses of `self` that are listed here are followed. With any other, the object may be seen elsewhere.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ruleproof.declarations.contracts import contracts_of, is_contract_wrapper, is_invariant_wrapper
from ruleproof.declarations.sources import captured_functions, definition_of

_OUT_OF_SIGHT = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Yield, ast.YieldFrom, ast.Delete)
_SEEING_SELF = ("super", "locals", "vars", "eval", "exec")
_WATCHERS = ("ruleproof_watcher", "watch_invariants")


@dataclass
class Footprint:
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    fields_read: set[str] = field(default_factory=set)
    fields_written: set[str] = field(default_factory=set)
    escapes: bool = False
    """Whether `self` may reach a function with contracts, or code that is not followed."""


def plain_method(function: Any) -> tuple[Any, ast.FunctionDef] | None:
    """The function under its contracts, and its text. None if it has any other decorator."""
    while inspect.isfunction(function) and hasattr(function, "__wrapped__"):
        is_checker = is_contract_wrapper(function) or is_invariant_wrapper(function)
        if not (is_checker or function.__code__.co_name in _WATCHERS):
            return None
        # `functools.wraps` may have pointed the checker past a wrapper of the project's.
        if function.__wrapped__ not in captured_functions(function):
            return None
        function = function.__wrapped__
    node = definition_of(function) if inspect.isfunction(function) else None
    return (function, node) if isinstance(node, ast.FunctionDef) else None


def parameters_of(node: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*node.args.posonlyargs, *node.args.args)]


def certain_raises(nodes: Iterable[ast.AST]) -> Iterator[ast.Raise]:
    """The `raise` statements that no handler among these can catch, so that their messages do not matter."""
    for node in nodes:
        if isinstance(node, ast.Raise):
            yield node
        elif isinstance(node, ast.If | ast.For | ast.While):
            yield from certain_raises([*node.body, *node.orelse])


def footprint_of(
    cls: type, nodes: Iterable[ast.AST], receiver: str | None, active: tuple[object, ...] = ()
) -> Footprint:
    """The methods and properties that the statements call on `self` are followed."""
    found, pending = Footprint(), list(nodes)
    ignored = set() if active else set(certain_raises(pending))
    for node in pending:
        parts = list(ast.iter_child_nodes(node))
        match node:
            case ast.Raise() if node in ignored:
                found.escapes |= footprint_of(cls, parts, receiver, (node,)).escapes
                continue
            case ast.Return(ast.Name(name)) if name == receiver and not active:
                continue
            case ast.Call(ast.Attribute(ast.Name(owner), name)) if owner == receiver and _is_method(
                cls, name
            ):
                _follow(cls, inspect.getattr_static(cls, name), found, active)
                parts.remove(node.func)
            case ast.Call(
                ast.Attribute(ast.Name("object"), "__setattr__"), [ast.Name(owner), ast.Constant(name), value]
            ) if owner == receiver and isinstance(name, str) and not _is_computed(cls, name):
                found.fields_written.add(name)
                parts = [value]
            case ast.Attribute(ast.Name(owner), name, context) if owner == receiver:
                _attribute(cls, name, isinstance(context, ast.Load), found, active)
                continue
            case ast.Lambda() | ast.GeneratorExp():  # It may run long after the constructor.
                found.escapes |= bool(footprint_of(cls, parts, receiver, (*active, node)).fields_written)
                found.escapes |= any(isinstance(each, ast.NamedExpr) for each in ast.walk(node))
            case ast.AugAssign(ast.Name(name)):
                found.reads.add(name)
            case ast.AugAssign(ast.Attribute(ast.Name(owner), name)) if owner == receiver:
                _attribute(cls, name, True, found, active)
            case ast.Name(name, context):
                found.escapes |= name == receiver or name in _SEEING_SELF
                (found.reads if isinstance(context, ast.Load) else found.writes).add(name)
            case ast.alias(name, alias):
                found.writes.add(alias or name.partition(".")[0])
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                found.writes.add(name)
            case ast.MatchMapping(rest=str(name)):
                found.writes.add(name)
        found.escapes |= isinstance(node, _OUT_OF_SIGHT)
        pending += parts
    return found


def _is_method(cls: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(cls, name, None), staticmethod | classmethod) or (
        inspect.isfunction(inspect.getattr_static(cls, name, None))
    )


def _is_computed(cls: type, name: str) -> bool:
    member = inspect.getattr_static(cls, name, None)
    return hasattr(type(member), "__get__") and not inspect.ismemberdescriptor(member)


def _attribute(cls: type, name: str, is_read: bool, found: Footprint, active: tuple[object, ...]) -> None:
    member = inspect.getattr_static(cls, name, None)
    if type(member) is property:
        _follow(cls, member.fget if is_read else member.fset, found, active)
    elif _is_computed(cls, name):
        found.escapes = True
    else:
        (found.fields_read if is_read else found.fields_written).add(name)


def _follow(cls: type, method: Any, found: Footprint, active: tuple[object, ...]) -> None:
    if isinstance(method, staticmethod | classmethod) or method in active:
        return
    plain = plain_method(method)
    if plain is None or contracts_of(method) or not (names := parameters_of(plain[1])):
        found.escapes = True
        return
    inner = footprint_of(cls, plain[1].body, names[0], (*active, method))
    found.fields_read |= inner.fields_read
    found.fields_written |= inner.fields_written
    found.escapes |= inner.escapes
