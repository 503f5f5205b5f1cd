"""Which fields of an object may come to differ from what its constructor gave it, as far as the text shows.

This only steers the tester, and the wording of a failure. No proof rests on it.
"""

from __future__ import annotations

import ast
import builtins
from collections import abc

from ruleproof.caching import cache
from ruleproof.declarations.attributes import changed_from_outside, methods_of
from ruleproof.declarations.types.annotations import record_type
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Opaque, Type

_CONSTRUCTORS = {"__init__", "__post_init__", "__new__"}
_READERS = {"get", "keys", "values", "items", "copy", "count", "index", "__iter__", "__eq__", "__len__"}
_READ_ONLY = ((abc.Sequence,), (abc.Mapping,), (abc.Set,), (abc.Collection,))
_ALL = "*"
"""Stands for the whole object, which a method hands to other code."""


def _is_changeable(described: Type) -> bool:
    return described.is_mutable and not (isinstance(described, Opaque) and described.classes in _READ_ONLY)


def _only_reads(use: ast.AST, around: ast.AST) -> bool:
    """Whether the node around a use of a collection leaves that as it is."""
    match around:
        case ast.Call(ast.Name(name)):
            return hasattr(builtins, name) and name not in ("setattr", "delattr", "next")
        case ast.Attribute(_, name):
            return name in _READERS
        case ast.Subscript(ctx=context):
            return isinstance(context, ast.Load) or use is around.slice
    tests = ast.If | ast.While | ast.Assert | ast.UnaryOp | ast.Compare
    return isinstance(
        around, tests | ast.For | ast.comprehension | ast.BinOp | ast.Return | ast.FormattedValue
    )


def changed_by(cls: type, name: str, active: frozenset[str] = frozenset()) -> set[str]:
    """The fields that a method assigns, or may change in place."""
    fields, found = record_type(cls).fields if is_record(cls) else {}, set[str]()
    methods = {node.name for _, node in methods_of(cls)}
    for method in (node for _, node in methods_of(cls) if node.name == name):
        receiver = method.args.args[0].arg
        for around, use in ((node, part) for node in ast.walk(method) for part in ast.iter_child_nodes(node)):
            match use:
                case ast.Name(owner) if owner == receiver and isinstance(around, ast.Call):
                    found |= set() if _only_reads(use, around) else {_ALL}
                case ast.Attribute(ast.Call(ast.Name("super")), member) if member != name:
                    found |= set() if member in active else changed_by(cls, member, active | {name})
                case ast.Attribute(ast.Name(owner), member) if owner == receiver and member in methods:
                    found |= set() if member in active else changed_by(cls, member, active | {name})
                case ast.Attribute(ast.Name(owner), member, context) if owner == receiver:
                    inside = (
                        list(map(_is_changeable, fields[member].walk())) if member in fields else [True] * 2
                    )
                    is_exposed = any(inside[1:]) or (inside[0] and not _only_reads(use, around))
                    found |= {member} if is_exposed or not isinstance(context, ast.Load) else set()
    return found


@cache
def changed_fields(cls: type) -> frozenset[str]:
    """What other code does with the whole object is seen in that code."""
    names = {node.name for _, node in methods_of(cls)} - _CONSTRUCTORS
    inside = {field for name in names for field in changed_by(cls, name)} - {_ALL}
    return frozenset(inside | (changed_from_outside(cls) & record_type(cls).fields.keys()))
