"""Which of the project's functions a call may run, and which parameter then gets an argument."""

from __future__ import annotations

import ast
import dataclasses
import inspect
from functools import cached_property
from types import FunctionType
from typing import Any, NamedTuple

from ruleproof.declarations.schemas.reading import schema_of
from ruleproof.declarations.sources import Def, Definition
from ruleproof.project.constancy.attributes import Attributes
from ruleproof.project.constancy.objects import Owner, Role, conditions_of, family, past_plain_wrappers
from ruleproof.project.constancy.receivers import receiver_of
from ruleproof.project.constancy.units import UNKNOWN, Unit, is_plain_class


class Callee(NamedTuple):
    unit: Unit
    node: Definition
    bound: int = 0
    """How many of the first parameters get no argument from the call, as with `self`."""

    def parameters_for(self, position: int | str | None) -> list[ast.arg] | None:
        """None stands for any position. The answer is None if `*args` or `**kwargs` may get the argument."""
        spec = self.node.args
        positional = [*spec.posonlyargs, *spec.args][self.bound :]
        if isinstance(position, str):
            found = [each for each in (*spec.args, *spec.kwonlyargs) if each.arg == position]
            return found or (None if spec.kwarg else [])
        found = positional if position is None else positional[position : position + 1]
        return None if spec.vararg and (position is None or not found) else found


class Calls:
    def __init__(self, units: list[Unit], attributes: Attributes) -> None:
        self.attributes = attributes
        self._units = {(unit.source.file, id(unit.namespace)): unit for unit in units}

    def definition(self, function: Any, bound: int = 0) -> Callee | None:
        """The text of a loaded function, under the toolkit's wrappers."""
        function = past_plain_wrappers(function)
        if not isinstance(function, FunctionType):
            return None
        unit = self._units.get((function.__code__.co_filename, id(function.__globals__)))
        node = unit and unit.source.definition(function.__code__)
        return Callee(unit, node, bound) if unit and node else None

    def of(self, unit: Unit, node: ast.expr) -> list[Callee] | None:
        """All that calling this expression may run, or None if that is not known."""
        if isinstance(node, ast.Lambda):
            return [Callee(unit, node)]
        if isinstance(node, ast.Name) and (variable := unit.syntax.variable[node]).scope is not None:
            found = [unit.syntax.assigned_value(each) or each for each in unit.syntax.bindings[variable]]
            plain = [
                e for e in found if isinstance(e, ast.Lambda) or (isinstance(e, Def) and not e.decorator_list)
            ]
            if len(plain) == len(found) and not isinstance(variable.scope, ast.ClassDef):
                return [Callee(unit, each) for each in plain]
        if isinstance(node, ast.Attribute) and receiver_of(unit, node.value).module is None:
            return self._methods(unit, node)
        value = self.value(unit, node)
        if is_plain_class(value):
            is_fixed = not self.attributes.write_to(Owner(Role.CLASS, value), "__init__")
            return _all([self.definition(inspect.getattr_static(value, "__init__"), 1)]) if is_fixed else None
        return _all([self.definition(value)])

    def value(self, unit: Unit, node: ast.expr) -> Any:
        return UNKNOWN if self.attributes.is_reassigned(unit, node) else unit.value(node)

    @cached_property
    def _methods_of_unloaded_classes(self) -> set[str]:
        """A function may make a subclass at any time, which overrides these."""
        return {
            name
            for unit in self._units.values()
            for scope, name in unit.syntax.bindings
            if isinstance(scope, ast.ClassDef) and scope.bases and unit.class_of(scope) is None
        }

    def _methods(self, unit: Unit, node: ast.Attribute) -> list[Callee] | None:
        receiver = self.attributes.settled(receiver_of(unit, node.value))
        roots = (*receiver.instances, *receiver.classes)
        if receiver.is_unknown or not roots or object in roots:
            return None
        if node.attr in self._methods_of_unloaded_classes:
            return None
        found = []
        # The whole family counts, since `super()` may lead to any of its members.
        for cls in dict.fromkeys(base for root in roots for each in family(root) for base in each.__mro__):
            owners = Owner(Role.CLASS, cls), Owner(Role.INSTANCE, cls)
            if cls is not object and any(
                self.attributes.write_to(each, node.attr, counts_construction=True) for each in owners
            ):
                return None
            if node.attr in getattr(cls, "__dataclass_fields__", ()) or (
                (schema := schema_of(cls)) and node.attr in schema.members
            ):
                return None
            if (member := vars(cls).get(node.attr, UNKNOWN)) is not UNKNOWN and cls is not object:
                is_bound = isinstance(member, classmethod) or (
                    bool(receiver.instances) and not isinstance(member, staticmethod)
                )
                function = member.__func__ if isinstance(member, classmethod | staticmethod) else member
                found.append(self.definition(function, int(is_bound)))
        return _all(found) or None

    def conditions(self, functions: list[Any]) -> dict[Definition, list[Callee | None]]:
        """The contracts of each function, which get its arguments and its result too."""
        found: dict[Definition, list[Callee | None]] = {}
        for function in functions:
            if own := self.definition(function):
                found.setdefault(own.node, []).extend(map(self.definition, conditions_of(function)))
        return found


def field_for(cls: Any, position: int | str | None) -> str | None:
    """The field in which a dataclass's generated constructor puts an argument, if it does no more."""
    if not (is_plain_class(cls) and dataclasses.is_dataclass(cls) and position is not None):
        return None
    if not inspect.unwrap(cls.__init__).__code__.co_filename.startswith("<"):
        return None
    names = list(inspect.signature(cls).parameters)
    name = position if isinstance(position, str) else next(iter(names[position:]), None)
    return name if name in {each.name for each in dataclasses.fields(cls)} else None


def _all(found: list[Callee | None]) -> list[Callee] | None:
    return None if None in found else [each for each in found if each]
