"""Decides whether something that lives outside a call can be read as a constant.

A proof reads globals as they are after import. That is right for a name that no function assigns
and whose value is immutable. A list, set, dict or object is a constant only if the project does
nothing with it but read it in place: once it is passed on, anything might change it.
"""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import NamedTuple

from ruleproof.declarations.sources import ProjectIndex, Source, source_of
from ruleproof.declarations.types.annotations import is_record
from ruleproof.declarations.types.model import is_frozen
from ruleproof.runtime.literals import fields_of

_READING_METHODS = {
    *("count", "index", "keys", "issubset", "issuperset", "isdisjoint"),
    *("union", "intersection", "difference", "symmetric_difference"),
}
_COPYING_METHODS = {"copy", "values", "items"}
_READERS = {"len", "bool", "isinstance", "any", "all", "print", "str", "repr"}
_COPIERS = {
    *("sorted", "reversed", "enumerate", "zip", "min", "max", "sum", "iter", "map", "filter", "Map"),
    *("tuple", "list", "set", "frozenset", "dict", "product", "chain", "combinations", "permutations"),
}
_DEEPEST = 8
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def changeable_depth(value: object) -> int:
    """How many steps into a value it takes until all that can be reached is immutable."""
    known: dict[tuple[int, int], tuple[object, int]] = {}

    def depth(part: object, left: int) -> int:
        if (id(part), left) not in known:
            known[id(part), left] = part, _depth(part, left, depth)
        return known[id(part), left][1]

    return depth(value, _DEEPEST)


def _parts(value: object) -> list[object] | None:
    """Give None for a value without parts, or without any that the evaluator can look into."""
    if isinstance(value, int | str | float | range | Enum | type | FunctionType | ModuleType | None):
        return None
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, tuple | list | set | frozenset):
        return list(value)
    if is_record(type(value)):
        return [*fields_of(value).values(), *getattr(value, "__dict__", {}).values()]
    return None


def _depth(value: object, left: int, depth_of: Callable[[object, int], int]) -> int:
    if (parts := _parts(value)) is None:
        return 0
    inner = max((depth_of(part, left - 1) for part in parts), default=0) if left else _DEEPEST
    is_changeable = isinstance(value, list | set | dict) or (
        is_record(type(value)) and not is_frozen(type(value))
    )
    return inner + 1 if inner or is_changeable else 0


class _Shadowing(NamedTuple):
    """The project's own names. One that shadows a built-in reader may do anything to its argument."""

    functions: set[str]
    methods: set[str]
    """The members of the records in the value."""


def _shadowing(project: _Project, value: object, depth: int) -> _Shadowing:
    classes, level = set[type](), [value]
    for _ in range(depth):
        classes.update(map(type, level))
        level = list({id(part): part for each in level for part in _parts(each) or ()}.values())
    own = (base for cls in classes if is_record(cls) for base in cls.__mro__ if base is not tuple)
    return _Shadowing(project.defined, {name for base in own for name in vars(base)})


class _Uses:
    """How one module uses each name and each attribute."""

    def __init__(self, source: Source) -> None:
        self.parents = {child: node for node in ast.walk(source.tree) for child in ast.iter_child_nodes(node)}
        self.rebound = {
            name
            for node in self.parents
            if isinstance(node, ast.Global | ast.Nonlocal)
            for name in node.names
        }
        self.defined = self.rebound | set(self._definitions())
        self.mentions: dict[str, list[ast.Name | ast.Attribute]] = {}
        for node in self.parents:
            if isinstance(node, ast.Name | ast.Attribute):
                self.mentions.setdefault(node.id if isinstance(node, ast.Name) else node.attr, []).append(
                    node
                )

    def _definitions(self) -> Iterator[str]:
        for node, parent in self.parents.items():
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.alias(_, str(name)):
                    yield name
                case ast.Name(name, ast.Store()) if not any(self.functions_around(node)):
                    is_bare_field = isinstance(parent, ast.AnnAssign) and parent.value is None
                    if not is_bare_field:
                        yield name

    def functions_around(self, node: ast.AST) -> Iterator[ast.AST]:
        while (parent := self.parents.get(node)) is not None:
            if isinstance(parent, _FUNCTIONS) and not isinstance(node, ast.arguments):
                yield parent
            node = parent

    def is_local(self, node: ast.Name) -> bool:
        return node.id not in self.rebound and any(
            node.id in _own_names(each) for each in self.functions_around(node)
        )

    @cached_property
    def assigned_attributes(self) -> tuple[set[str], set[str]]:
        """The attributes that a function assigns on a local variable such as `self`, and on anything else."""
        found: tuple[set[str], set[str]] = set(), set()
        for node in self.parents:
            if (
                isinstance(node, ast.Attribute)
                and not isinstance(node.ctx, ast.Load)
                and any(self.functions_around(node))
            ):
                is_own = (
                    isinstance(node.value, ast.Name) and node.value.id != "cls" and self.is_local(node.value)
                )
                found[not is_own].add(node.attr)
        return found

    def is_only_read(self, node: ast.expr, depth: int, own: _Shadowing) -> bool:
        """Whether this use neither changes the value nor lets a changeable part of it get away."""
        parent, is_at_import = self.parents[node], not any(self.functions_around(node))
        if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return is_at_import or (isinstance(node, ast.Name) and not isinstance(parent, ast.AugAssign))
        if depth <= 0:
            return True
        match parent:
            case ast.Attribute(_, name) if (
                isinstance(call := self.parents[parent], ast.Call) and call.func is parent
            ):
                if name in own.methods:
                    return is_at_import
                if name == "get":
                    return self.is_only_read(call, depth - 1, own)
                return is_at_import or name in _READING_METHODS or (name in _COPYING_METHODS and depth == 1)
            case ast.Subscript(container, index) if container is node:
                is_slice = isinstance(index, ast.Slice) and isinstance(parent.ctx, ast.Load)
                return depth == 1 if is_slice else self.is_only_read(parent, depth - 1, own)
            case ast.Attribute():
                return self.is_only_read(parent, depth - 1, own)
            case ast.Call(ast.Name() as callee) if self.is_local(callee):
                return False
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
                is_reader = name in _READERS or (name in _COPIERS | _READING_METHODS and depth == 1)
                return is_reader and name not in own.functions
            case ast.Compare() | ast.If() | ast.While() | ast.UnaryOp() | ast.FormattedValue() | ast.Expr():
                return True
            case ast.For() | ast.comprehension() | ast.Starred() | ast.BinOp():
                return depth == 1 or (is_at_import and isinstance(parent, ast.For))
            case ast.Assign([ast.Name()]) if is_at_import and isinstance(node, ast.Name):
                return True  # Another name for it, which is followed too.
        return False


@cache
def _own_names(function: ast.AST) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


_uses = cache(_Uses)


class _Project:
    """The uses in all the modules of a project, gathered so that no question goes through each module."""

    def __init__(self) -> None:
        self.files, self.defined, self.rebound = set[str](), set[str](), set[str]()
        self.assigned_attributes = set[str](), set[str]()
        self.users: defaultdict[str, list[_Uses]] = defaultdict(list)
        self.answers: dict[tuple[int, str, str], tuple[object, bool]] = {}

    def add(self, source: Source) -> None:
        uses = _uses(source)
        self.files.add(source.file)
        self.defined |= uses.defined
        self.rebound |= uses.rebound
        for found, more in zip(self.assigned_attributes, uses.assigned_attributes, strict=True):
            found |= more
        for name in uses.mentions:
            self.users[name].append(uses)
        self.answers.clear()

    def names_of(self, value: object) -> set[str]:
        spaces = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
        own = (space for space in spaces if space.get("__file__") in self.files)
        return {name for space in own for name, each in space.items() if each is value}

    def only_reads(self, name: str, value: object, scope: str) -> bool:
        if not (depth := changeable_depth(value)):
            return True
        own = _shadowing(self, value, depth)
        return all(
            uses.is_only_read(node, depth, own)
            for each in {name} | self.names_of(value)
            for uses in self.users.get(each, ())
            for node in uses.mentions[each]
            if isinstance(node, ast.Attribute) or scope == "local" or not uses.is_local(node)
        )


_projects = ProjectIndex(_Project, _Project.add)


def is_constant(file: str, name: str, value: object, scope: str) -> bool:
    """`scope` is `global`; `local`, for a default or a variable of a function that has returned;
    `class`, for an attribute of one; or `instance`, for a class's attribute that an object may hide."""
    project = _projects.around(file)
    if name in project.assigned_attributes[1] or (
        scope == "instance" and name in project.assigned_attributes[0]
    ):
        return False
    home = source_of(file)
    if scope in ("global", "local") and home is not None and name in _uses(home).rebound:
        return False
    if (key := (id(value), name, scope)) not in project.answers:
        project.answers[key] = value, project.only_reads(name, value, scope)
    return project.answers[key][1]


def changed_names(file: str) -> list[set[str]]:
    """The variables that the project's functions rebind, and the two kinds of attributes that they assign."""
    project = _projects.around(file)
    return [project.rebound, *project.assigned_attributes]
