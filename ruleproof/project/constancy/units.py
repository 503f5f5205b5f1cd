"""One text of a project together with the namespace that it runs in, and what its expressions stand for."""

from __future__ import annotations

import abc
import ast
import builtins
import collections
import functools
import importlib.util
import inspect
import sys
import typing
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from ruleproof.declarations.sources import SPEC_PREFIX, Def, Place, Source
from ruleproof.project.constancy.library import is_toolkit
from ruleproof.project.constancy.objects import MUTABLE, Namespace, Owner, Role
from ruleproof.project.constancy.syntax import Syntax, Variable, syntax_of

UNKNOWN = object()
_PLAIN_DECORATORS = (staticmethod, classmethod, property, functools.cached_property, abc.abstractmethod)
CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__", "model_post_init")


class Unit:
    def __init__(self, source: Source, namespace: Namespace) -> None:
        self.source, self.namespace = source, namespace
        self.syntax: Syntax = syntax_of(source)

    def place(self, node: ast.AST) -> Place:
        while not hasattr(node, "lineno"):
            node = self.syntax.parent[node]
        return Place(self.source.file, node.lineno)

    def value(self, node: ast.AST) -> Any:
        """The loaded object that a dotted name stands for, or UNKNOWN. Its names are bound only once."""
        match node:
            case ast.Name(name):
                variable = self.syntax.variable[node]
                bindings = self.syntax.bindings.get(variable, [])
                if variable.scope is not None:
                    only = bindings[0] if len(bindings) == 1 else None
                    return self.imported(only) if isinstance(only, ast.alias) else UNKNOWN
                if self.syntax.late_binding(variable) or not self._is_bound_once(bindings):
                    return UNKNOWN
                return self.namespace.get(name, UNKNOWN if bindings else getattr(builtins, name, UNKNOWN))
            case ast.Attribute(owner, name) if isinstance(found := self.value(owner), ModuleType | type):
                member = inspect.getattr_static(found, name, UNKNOWN)
                # A descriptor of the project's may give anything.
                is_computed = hasattr(type(member), "__get__") and type(member).__module__ != "builtins"
                return UNKNOWN if is_computed or name == "__class__" else member
        return UNKNOWN

    def path_of(self, node: ast.expr) -> Iterator[tuple[Owner, str]]:
        """The globals and attributes that `value` has read."""
        if isinstance(node, ast.Name) and self.syntax.variable[node].scope is None:
            yield Owner(Role.MODULE, self.namespace), node.id
        elif isinstance(node, ast.Name):
            for alias in self.syntax.bindings.get(self.syntax.variable[node], ()):
                statement = self.syntax.parent[alias]
                if isinstance(alias, ast.alias) and isinstance(statement, ast.ImportFrom):
                    yield Owner(Role.MODULE, getattr(self._origin(statement), "__dict__", {})), alias.name
        elif isinstance(node, ast.Attribute):
            yield from self.path_of(node.value)
            if isinstance(owner := self.value(node.value), ModuleType):
                yield Owner(Role.MODULE, vars(owner)), node.attr
            elif isinstance(owner, type):
                yield Owner(Role.CLASS, owner), node.attr

    def _is_bound_once(self, bindings: list[ast.AST]) -> bool:
        plain = [each for each in bindings if not isinstance(each, ast.alias | Def | ast.ClassDef)]
        return not plain or (
            len(bindings) == 1
            and self.syntax.parent[self.syntax.parent[plain[0]]] is self.source.tree
            and self.syntax.assigned_value(plain[0]) is not None
        )

    def imported(self, alias: ast.alias) -> Any:
        """What an import binds, if that has been loaded."""
        statement = self.syntax.parent[alias]
        if not isinstance(statement, ast.ImportFrom):
            return self._module(alias.name if alias.asname else alias.name.partition(".")[0])
        return getattr(self._origin(statement), "__dict__", {}).get(alias.name, UNKNOWN)

    def importers_of(self, namespace: Namespace, name: str) -> Iterator[Variable]:
        """The variables that `from … import` may bind to this global."""
        for alias in self.syntax.imports:
            statement = self.syntax.parent[alias]
            if isinstance(statement, ast.ImportFrom) and alias.name in (name, "*"):
                origin = self._origin(statement)
                if getattr(origin, "__dict__", namespace) is namespace:
                    yield Variable(None, name) if alias.name == "*" else self.syntax.variable[alias]

    def _origin(self, statement: ast.ImportFrom) -> object:
        return self._module("." * statement.level + (statement.module or ""))

    def _module(self, name: str) -> object:
        if name.startswith("."):
            try:
                name = importlib.util.resolve_name(name, self.namespace.get("__package__"))
            except ImportError:
                return UNKNOWN
        package = str(self.namespace.get("__name__")).partition(".")[0]
        own = sys.modules.get(f"{package}.{name}") if package.startswith(SPEC_PREFIX) else None
        return own or sys.modules.get(name, UNKNOWN)

    def class_of(self, node: ast.ClassDef) -> type | None:
        """The loaded class that a statement has made. A class inside a function has none."""
        variable = self.syntax.variable[node]
        outer = self.class_of(variable.scope) if isinstance(variable.scope, ast.ClassDef) else None
        names = self.namespace if variable.scope is None else vars(outer) if outer else {}
        found = names.get(node.name) if len(self.syntax.bindings[variable]) == 1 else None
        return found if isinstance(found, type) and found.__name__ == node.name else None

    def mixtures(self) -> Iterator[list[Any]]:
        """The bases of each class that has several and is not loaded. A function may make it at any time."""
        bases = [each.bases for each in self.syntax.classes if self.class_of(each) is None]
        for node in self.syntax.loads.get(Variable(None, "type"), ()):
            if (call := self.syntax.call_of(node)) and len(call.args) > 1:
                bases.append(getattr(call.args[1], "elts", [ast.Starred(call.args[1])]))
        for row in bases:
            if len(row) > 1 or any(isinstance(each, ast.Starred) for each in row):
                yield [self.value(each.value if isinstance(each, ast.Subscript) else each) for each in row]

    def is_plain_decorator(self, node: ast.expr) -> bool:
        """Whether a decorator passes a function's arguments and its result on, and keeps neither."""
        if isinstance(node, ast.Attribute) and node.attr in ("setter", "deleter", "getter"):
            return self.value(node.value) is UNKNOWN and isinstance(
                self.syntax.class_around(node), ast.ClassDef
            )
        found = self.value(node.func if isinstance(node, ast.Call) else node)
        module = getattr(found, "__module__", None)
        is_cache = found is functools.cache or found is functools.lru_cache
        return (
            is_cache
            or any(found is each for each in _PLAIN_DECORATORS)
            or module == "typing"
            or is_toolkit(module)
        )

    def is_decorated(self, function: Def, *decorators: object) -> bool:
        return any(self.value(each) is one for each in function.decorator_list for one in decorators)

    def is_property(self, function: Def) -> bool:
        is_getter = any(getattr(each, "attr", "") == "getter" for each in function.decorator_list)
        return is_getter or self.is_decorated(function, property, functools.cached_property)

    def is_in_a_test(self, node: ast.AST) -> bool:
        """Whether the node stands directly in a test that pytest runs. A test is a caller from outside."""
        function = self.syntax.function_around(node) if "@pytest_ar" in self.namespace else None
        return isinstance(function, Def) and function.name.startswith("test")

    def shows_its_variables(self, scope: ast.AST) -> bool:
        mentions = (
            each for name in ("locals", "vars") for each in self.syntax.loads.get(Variable(None, name), ())
        )
        bare = (each for each in mentions if not getattr(self.syntax.call_of(each), "args", None))
        return any(each in ast.walk(scope) for each in bare)

    def is_only_source(self, node: ast.Name) -> bool:
        """Whether the name stands for a built-in container that was new when the name got it.

        Every other way to that container then starts from the name.
        """
        variable = self.syntax.variable[node]
        if variable.scope is None:
            is_near = self.syntax.runs_at_import(node)
        else:
            is_near = self.syntax.function_around(node) is variable.scope
        bindings = self.syntax.bindings.get(variable, [])
        plain = [
            each for each in bindings if not isinstance(self.syntax.parent[each], ast.AugAssign | ast.Delete)
        ]
        return (
            is_near
            and bool(plain)
            and all(self._is_new_container(self.syntax.assigned_value(e)) for e in plain)
        )

    def _is_new_container(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Call(callee):
                return any(self.value(callee) is each for each in (*MUTABLE, sorted, collections.deque))
            case ast.BinOp(ast.List(), ast.Mult(), _):
                return True
        return isinstance(node, ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp)


def is_plain_class(value: object) -> typing.TypeGuard[type]:
    """Whether calling it always makes a new instance of it."""
    if not isinstance(value, type):
        return False
    new = inspect.getattr_static(value, "__new__")
    return new is vars(object)["__new__"] and type(value).__call__ is type.__call__
