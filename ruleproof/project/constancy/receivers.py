"""What the object before a dot may be, as far as loaded names, `self` and annotations tell."""

from __future__ import annotations

import ast
import copy
import dataclasses
import inspect
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from ruleproof.caching import cache
from ruleproof.declarations.attributes import assigned_attributes
from ruleproof.declarations.sources import Def
from ruleproof.declarations.types.annotations import read_type, record_type
from ruleproof.declarations.types.classes import has_virtual_subclasses, is_record
from ruleproof.declarations.types.model import (
    Collection,
    OneOf,
    Opaque,
    Product,
    Record,
    Type,
    alternatives_in,
)
from ruleproof.project.constancy.objects import Namespace, Owner, family, past_plain_wrappers
from ruleproof.project.constancy.syntax import Variable
from ruleproof.project.constancy.units import CONSTRUCTORS, UNKNOWN, Unit, is_plain_class

_ON_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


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
    is_declared: bool = False
    """Only annotations tell its class."""
    found_through: tuple[tuple[Owner, str], ...] = ()
    """All this holds only while these globals and attributes keep their values."""


ANYTHING = Receiver(is_unknown=True)
ANY_MODULE = Receiver(is_any_module=True)
EVERYTHING = Receiver(is_unknown=True, is_any_module=True)
_Types = frozenset[Type] | None


class Receivers:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.syntax = unit, unit.syntax
        self._receivers: dict[ast.expr, Receiver] = {}
        self._assumed: dict[Variable, _Types] = {}

    def of(self, node: ast.expr) -> Receiver:
        if node not in self._receivers:
            self._receivers[node] = self._receiver(node)
        return self._receivers[node]

    def _receiver(self, node: ast.expr) -> Receiver:
        if (found := self.unit.value(node)) is not UNKNOWN:
            path = tuple(self.unit.path_of(node))
            if isinstance(found, ModuleType):
                return Receiver(module=vars(found), found_through=path)
            if isinstance(found, type):
                return Receiver(classes=(found,), found_through=path)
            return Receiver(instances=(type(found),), found_through=path)
        match node:
            case ast.Subscript(modules, ast.Name("__name__")) if self.unit.value(modules) is sys.modules:
                return Receiver(module=self.unit.namespace)
            case ast.Attribute(inner, "__class__"):
                return self._class_of_instance(inner)
            case ast.Call(callee, [inner]) if self.unit.value(callee) is type:
                return self._class_of_instance(inner)
            case ast.Call(callee, []) if self.unit.value(callee) is super:
                method = self.syntax.function_around(node)
                first = method and next(iter([*method.args.posonlyargs, *method.args.args]), None)
                return (first and self.first_parameter(first)) or ANYTHING
            case ast.Name() if len(bindings := self.syntax.bindings.get(self.syntax.variable[node], [])) == 1:
                if isinstance(bindings[0], ast.arg) and (first_one := self.first_parameter(bindings[0])):
                    return first_one
        if (classes := _classes(self._types(node))) is None:
            return ANYTHING
        return Receiver(instances=classes, is_new=self._is_new(node), is_declared=True)

    def _class_of_instance(self, node: ast.expr) -> Receiver:
        own = self.of(node)
        return ANYTHING if own.is_unknown else Receiver(classes=own.instances)

    def first_parameter(self, parameter: ast.arg) -> Receiver | None:
        """What `self` or `cls` stands for. Any other parameter gives None."""
        method = self.syntax.variable[parameter].scope
        if not isinstance(method, Def) or (statement := self.syntax.class_around(method)) is None:
            return None
        is_first = parameter in [*method.args.posonlyargs, *method.args.args][:1]
        if not is_first or self.unit.is_decorated(method, staticmethod):
            return None
        cls = self.unit.class_of(statement)
        if not all(map(self.unit.is_plain_decorator, method.decorator_list)) or issubclass(
            cls or object, type
        ):
            return ANYTHING
        if cls is None and statement.bases:  # It may be a metaclass.
            return ANYTHING
        if self._is_used_as_function(method, parameter, cls):
            return ANYTHING
        if self.unit.is_decorated(method, classmethod) or method.name in _ON_THE_CLASS:
            return Receiver(classes=(cls or object,))
        return Receiver(instances=(cls or object,), is_new=method.name in CONSTRUCTORS)

    def _is_used_as_function(self, method: Def, first: ast.arg, cls: type | None) -> bool:
        """Whether its annotation or its class's body says that the method is more than a method."""
        if first.annotation is not None and not self.unit.is_decorated(method, classmethod):
            stated = _classes(frozenset({read_type(ast.unparse(first.annotation), self.unit.namespace)}))
            if any(cls is None or not issubclass(each, cls) for each in stated or ()):
                return True
        uses = (self.syntax.parent[each] for each in self.syntax.loads.get(self.syntax.variable[method], ()))
        # Under a second name or as a property's accessor it still gets an instance, though not a new one.
        return any(
            method.name in CONSTRUCTORS
            or not (
                isinstance(use, ast.Assign | ast.Attribute)
                or (isinstance(use, ast.Call) and self.unit.value(use.func) is property)
            )
            for use in uses
        )

    def _is_private(self, variable: Variable) -> bool:
        """Whether only this text can bind the variable."""
        return variable.scope is not None or self.syntax.is_of_script(variable)

    def _is_new(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and self._is_private(variable := self.syntax.variable[node]):
            values = map(self.syntax.assigned_value, self.syntax.bindings[variable])
            is_own = self.syntax.function_around(node) is variable.scope
            return is_own and all(isinstance(each, ast.Call) and self._is_new(each) for each in values)
        callee = self.unit.value(node.func) if isinstance(node, ast.Call) else None
        return is_plain_class(callee) or callee in (copy.copy, copy.deepcopy, dataclasses.replace)

    def _types(self, node: ast.AST | None) -> _Types:
        """The types that the annotations give an expression, or None if they leave it open."""
        match node:
            case ast.Constant(value):
                return frozenset({OneOf((value,))})
            case ast.Name() if self._is_private(variable := self.syntax.variable[node]):
                return None if isinstance(variable.scope, ast.ClassDef) else self._of_variable(variable)
            case ast.Attribute(owner, name):
                classes = _classes(self._types(owner))
                return None if classes is None else _joined(_of_field(cls, name) for cls in classes)
            case ast.Subscript(container, index) if not isinstance(index, ast.Slice):
                return _of_members(self._types(container))
            case ast.IfExp(_, yes, no):
                return _joined([self._types(yes), self._types(no)])
            case ast.Call(callee, arguments):
                return self._of_result(self._class_for(callee) or self.unit.value(callee), arguments)
        return None

    def _class_for(self, node: ast.expr) -> type | None:
        """The class, if this is the `cls` of a class method and calling it can only give an instance."""
        bindings = (
            self.syntax.bindings.get(self.syntax.variable[node]) if isinstance(node, ast.Name) else None
        )
        match bindings:
            case [ast.arg() as parameter] if (own := self.first_parameter(parameter)) and own.classes:
                [cls] = own.classes
                if cls is not object and all(map(is_plain_class, family(cls))):
                    return cls
        return None

    def _of_result(self, callee: Any, arguments: list[ast.expr]) -> _Types:
        if is_plain_class(callee):
            return frozenset({record_type(callee)})
        if any(callee is each for each in (copy.copy, copy.deepcopy, dataclasses.replace)) and arguments:
            return self._types(arguments[0])
        # `functools.wraps` copies the annotations to a wrapper, which may give something else.
        body: Any = past_plain_wrappers(callee) if isinstance(callee, FunctionType) else None
        is_own = isinstance(body, FunctionType) and not hasattr(body, "__wrapped__")
        if is_own and "return" in (stated := _annotations(body)):
            return frozenset({read_type(stated["return"], body.__globals__)})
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
        if isinstance(binding, ast.arg) and (own := self.first_parameter(binding)):
            return frozenset(map(record_type, own.instances)) or None
        if isinstance(parent, ast.arguments) and binding in (parent.vararg, parent.kwarg):
            return None
        annotation = getattr(binding if isinstance(binding, ast.arg) else parent, "annotation", None)
        if annotation is not None:
            return frozenset({read_type(ast.unparse(annotation), self.unit.namespace)})
        if isinstance(parent, ast.For | ast.comprehension):
            return _of_members(self._types(parent.iter))
        return self._types(self.syntax.assigned_value(binding))


receivers_in = cache(Receivers)


def receiver_of(unit: Unit, node: ast.expr) -> Receiver:
    return receivers_in(unit).of(node)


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


def _classes(types: _Types) -> tuple[type, ...] | None:
    """The classes with attributes of their own that a value of these types may be an instance of."""
    if types is None:
        return None
    found: list[type] = []
    for each in (each for one in types for each in alternatives_in(one)):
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
        or (is_record(cls) and has_virtual_subclasses(cls))
        for cls in found
    )
    return None if is_open else tuple(dict.fromkeys(found))


def _of_members(types: _Types) -> _Types:
    if types is None:
        return None
    options = [each for one in types for each in alternatives_in(one) if not isinstance(each, OneOf)]
    if not all(isinstance(each, Collection | Product | Opaque) and each.parts() for each in options):
        return None
    return frozenset(part for each in options for part in each.parts())


def _of_field(cls: type, name: str) -> _Types:
    for base in cls.__mro__:
        stated = _annotations(base).get(name) or assigned_attributes(base).get(name)
        if stated is not None and (module := sys.modules.get(base.__module__)) is not None:
            return frozenset({read_type(stated, {**vars(module), base.__name__: base})})
    return None
