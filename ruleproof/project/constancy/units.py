"""One text of a project together with the namespace that it runs in, and what its expressions stand for."""

from __future__ import annotations

import abc
import ast
import builtins
import collections
import copy
import dataclasses
import functools
import importlib.util
import inspect
import sys
import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from ruleproof.declarations.attributes import assigned_attributes
from ruleproof.declarations.sources import SPEC_PREFIX, Place, Source
from ruleproof.declarations.types.annotations import read_type, record_type
from ruleproof.declarations.types.model import (
    Collection,
    OneOf,
    Opaque,
    Product,
    Record,
    Refined,
    Type,
    Union,
)
from ruleproof.project.constancy.library import WRITING, is_toolkit
from ruleproof.project.constancy.objects import MUTABLE, Namespace, Owner, Role
from ruleproof.project.constancy.syntax import Def, Syntax, Variable, syntax_of

UNKNOWN = object()
_PLAIN_DECORATORS = (staticmethod, classmethod, property, functools.cached_property, abc.abstractmethod)
_ON_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")
CONSTRUCTORS = ("__init__", "__post_init__")


@dataclass(frozen=True)
class Receiver:
    """What `x` may be in `x.name`."""

    module: Namespace | None = None
    classes: tuple[type, ...] = ()
    """It may be one of these classes, or a subclass."""
    instances: tuple[type, ...] = ()
    """It may be an instance of one of these."""
    is_unknown: bool = False
    is_any_module: bool = False
    is_new: bool = False
    """It is an object that no module held after import."""
    found_through: tuple[tuple[Owner, str], ...] = ()
    """All this holds only while these globals and attributes keep their values."""


ANYTHING = Receiver(is_unknown=True)
ANY_MODULE = Receiver(is_any_module=True)
EVERYTHING = Receiver(is_unknown=True, is_any_module=True)
_Types = frozenset[Type] | None


class Unit:
    def __init__(self, source: Source, namespace: Namespace) -> None:
        self.source, self.namespace = source, namespace
        self.syntax: Syntax = syntax_of(source)
        self._receivers: dict[ast.expr, Receiver] = {}
        self._assumed: dict[Variable, _Types] = {}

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
                    is_import = len(bindings) == 1 and isinstance(bindings[0], ast.alias)
                    return self.imported(bindings[0]) if is_import else UNKNOWN  # type: ignore[arg-type]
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
        return getattr(self._module("." * statement.level + (statement.module or "")), "__dict__", {}).get(
            alias.name, UNKNOWN
        )

    def importers_of(self, namespace: Namespace, name: str) -> Iterator[Variable]:
        """The variables that `from … import` may bind to this global."""
        for alias in self.syntax.imports:
            statement = self.syntax.parent[alias]
            if isinstance(statement, ast.ImportFrom) and alias.name in (name, "*"):
                origin = self._module("." * statement.level + (statement.module or ""))
                if getattr(origin, "__dict__", namespace) is namespace:
                    yield Variable(None, name) if alias.name == "*" else self.syntax.variable[alias]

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

    def changed_parameters(self) -> Iterator[tuple[ast.AST, str]]:
        """Where a public function changes a parameter that has no type, and the method that does so."""
        for variable, loads in self.syntax.loads.items():
            first = self.syntax.bindings.get(variable, [None])[0]
            if isinstance(first, ast.arg) and first.annotation is None and self._is_public(variable.scope):
                for use in (self.syntax.parent[each] for each in loads if not self._first_parameter(first)):
                    if isinstance(use, ast.Attribute) and use.attr in WRITING:
                        yield use, use.attr
                    elif (
                        isinstance(use, ast.Subscript)
                        and not isinstance(use.ctx, ast.Load)
                        and use.value in loads
                    ):
                        yield use, "__setitem__"

    def _is_public(self, function: ast.AST | None) -> bool:
        is_named = isinstance(function, Def) and not function.name.startswith("_")
        return is_named and self.syntax.function_around(function) is None  # type: ignore[arg-type]

    def receiver(self, node: ast.expr) -> Receiver:
        if node not in self._receivers:
            self._receivers[node] = self._receiver(node)
        return self._receivers[node]

    def _receiver(self, node: ast.expr) -> Receiver:
        if (found := self.value(node)) is not UNKNOWN:
            path = tuple(self.path_of(node))
            if isinstance(found, ModuleType):
                return Receiver(module=vars(found), found_through=path)
            if isinstance(found, type):
                return Receiver(classes=(found,), found_through=path)
            return Receiver(instances=(type(found),), found_through=path)
        match node:
            case ast.Subscript(modules, ast.Name("__name__")) if self.value(modules) is sys.modules:
                return Receiver(module=self.namespace)
            case ast.Attribute(inner, "__class__"):
                return self._class_of_instance(inner)
            case ast.Call(callee, [inner]) if self.value(callee) is type:
                return self._class_of_instance(inner)
            case ast.Call(callee, []) if self.value(callee) is super:
                method = self.syntax.function_around(node)
                first = method and next(iter([*method.args.posonlyargs, *method.args.args]), None)
                return (first and self._first_parameter(first)) or ANYTHING
            case ast.Name() if len(bindings := self.syntax.bindings.get(self.syntax.variable[node], [])) == 1:
                if isinstance(bindings[0], ast.arg) and (first_one := self._first_parameter(bindings[0])):
                    return first_one
        classes = _classes(self._types(node))
        return ANYTHING if classes is None else Receiver(instances=classes, is_new=self._is_new(node))

    def _class_of_instance(self, node: ast.expr) -> Receiver:
        own = self.receiver(node)
        return ANYTHING if own.is_unknown else Receiver(classes=own.instances)

    def _first_parameter(self, parameter: ast.arg) -> Receiver | None:
        """What `self` or `cls` stands for. Any other parameter gives None."""
        method = self.syntax.variable[parameter].scope
        if not isinstance(method, Def) or (statement := self.syntax.class_around(method)) is None:
            return None
        is_first = parameter in [*method.args.posonlyargs, *method.args.args][:1]
        if not is_first or self.is_decorated(method, staticmethod):
            return None
        cls = self.class_of(statement)
        if not all(map(self.is_plain_decorator, method.decorator_list)) or issubclass(cls or object, type):
            return ANYTHING
        if cls is None and statement.bases:  # It may be a metaclass.
            return ANYTHING
        if self.is_decorated(method, classmethod) or method.name in _ON_THE_CLASS:
            return Receiver(classes=(cls or object,))
        return Receiver(instances=(cls or object,), is_new=method.name in CONSTRUCTORS)

    def _is_new(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and (variable := self.syntax.variable[node]).scope is not None:
            values = map(self.syntax.assigned_value, self.syntax.bindings[variable])
            is_own = self.syntax.function_around(node) is variable.scope
            return is_own and all(isinstance(each, ast.Call) and self._is_new(each) for each in values)
        callee = self.value(node.func) if isinstance(node, ast.Call) else None
        return is_plain_class(callee) or callee in (copy.copy, copy.deepcopy, dataclasses.replace)

    def _types(self, node: ast.AST | None) -> _Types:
        """The types that the annotations give an expression, or None if they leave it open."""
        match node:
            case ast.Constant(value):
                return frozenset({OneOf((value,))})
            case ast.Name() if (variable := self.syntax.variable[node]).scope is not None:
                return None if isinstance(variable.scope, ast.ClassDef) else self._of_variable(variable)
            case ast.Attribute(owner, name):
                classes = _classes(self._types(owner))
                return None if classes is None else _joined(_of_field(cls, name) for cls in classes)
            case ast.Subscript(container, index) if not isinstance(index, ast.Slice):
                return _of_members(self._types(container))
            case ast.IfExp(_, yes, no):
                return _joined([self._types(yes), self._types(no)])
            case ast.Call(callee, arguments):
                return self._of_result(self.value(callee), arguments)
        return None

    def _of_result(self, callee: Any, arguments: list[ast.expr]) -> _Types:
        if is_plain_class(callee):
            return frozenset({record_type(callee)})
        if any(callee is each for each in (copy.copy, copy.deepcopy, dataclasses.replace)) and arguments:
            return self._types(arguments[0])
        if isinstance(callee, FunctionType) and "return" in (stated := _annotations(callee)):
            return frozenset({read_type(stated["return"], inspect.unwrap(callee).__globals__)})
        return None

    def _of_variable(self, variable: Variable) -> _Types:
        """The least set of types that all its bindings keep to, as `node = node.next` may need."""
        if variable in self._assumed:
            return self._assumed[variable]
        found: _Types = frozenset()
        for _ in self.syntax.bindings[variable]:
            self._assumed[variable] = found
            found = _joined([found, *map(self._of_binding, self.syntax.bindings[variable])])
        self._assumed[variable] = found
        more = _classes(_joined([found, *map(self._of_binding, self.syntax.bindings[variable])]))
        del self._assumed[variable]
        return found if more is not None and set(more) == set(_classes(found) or ()) else None

    def _of_binding(self, binding: ast.AST) -> _Types:
        parent = self.syntax.parent[binding]
        if isinstance(binding, ast.arg) and (own := self._first_parameter(binding)):
            return frozenset(map(record_type, own.instances)) or None
        if isinstance(parent, ast.arguments) and binding in (parent.vararg, parent.kwarg):
            return None
        annotation = getattr(binding if isinstance(binding, ast.arg) else parent, "annotation", None)
        if annotation is not None:
            return frozenset({read_type(ast.unparse(annotation), self.namespace)})
        if isinstance(parent, ast.For | ast.comprehension):
            return _of_members(self._types(parent.iter))
        return self._types(self.syntax.assigned_value(binding))


def is_plain_class(value: object) -> typing.TypeGuard[type]:
    """Whether calling it always makes a new instance of it."""
    return (
        isinstance(value, type) and value.__new__ is object.__new__ and type(value).__call__ is type.__call__
    )


def _annotations(owner: Any) -> dict[str, Any]:
    try:
        return inspect.get_annotations(owner)
    except NameError:  # From Python 3.14 they are evaluated only now.
        return {}


def _joined(alternatives: Iterable[_Types]) -> _Types:
    found: set[Type] = set()
    for each in alternatives:
        if each is None:
            return None
        found |= each
    return frozenset(found)


def _options(types: Iterable[Type]) -> list[Type]:
    found = list(types)
    for each in found:
        found += each.parts() if isinstance(each, Union | Refined) else ()
    return [each for each in found if not isinstance(each, Union | Refined)]


def _classes(types: _Types) -> tuple[type, ...] | None:
    """The classes with attributes of their own that a value of these types may be an instance of."""
    if types is None:
        return None
    found: list[type] = []
    for each in _options(types):
        if isinstance(each, Record):
            found.append(each.cls)
        elif isinstance(each, OneOf):
            found += (type(value) for value in each.values if value is not None)
        elif isinstance(each, Opaque):
            found += each.classes
    is_open = any(
        cls in (object, ModuleType)
        or issubclass(cls, type)
        or cls.__module__ == "collections.abc"
        or getattr(cls, "_is_protocol", False)
        for cls in found
    )
    return None if is_open else tuple(dict.fromkeys(found))


def _of_members(types: _Types) -> _Types:
    if types is None:
        return None
    options = [each for each in _options(types) if not isinstance(each, OneOf)]
    if not all(isinstance(each, Collection | Product | Opaque) and each.parts() for each in options):
        return None
    return frozenset(part for each in options for part in each.parts())


def _of_field(cls: type, name: str) -> _Types:
    for base in cls.__mro__:
        stated = _annotations(base).get(name) or assigned_attributes(base).get(name)
        if stated is not None and (module := sys.modules.get(base.__module__)) is not None:
            return frozenset({read_type(stated, {**vars(module), base.__name__: base})})
    return None
