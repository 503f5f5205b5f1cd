"""The state of the escape analysis: the aliases that each expression, variable and attribute may have."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property

from ruleproof.declarations.sources import Definition, Place
from ruleproof.declarations.types.model import is_frozen
from ruleproof.project.constancy.aliases import Aliases, Containers, Step, inside
from ruleproof.project.constancy.attributes import Attributes
from ruleproof.project.constancy.calls import Callee, Calls
from ruleproof.project.constancy.objects import MUTABLE, LoadedObjects, Namespace, Owner, Role, family
from ruleproof.project.constancy.receivers import receiver_of
from ruleproof.project.constancy.syntax import Variable, parameters_of, position_of
from ruleproof.project.constancy.units import CONSTRUCTORS, Unit
from ruleproof.project.references import is_users_class

_MOST_STEPS = 5
_NOT_OPERATORS = (*CONSTRUCTORS, "__new__", "__call__", "__setitem__", "__setattr__", "__set__", "__exit__")


class Flows:
    def __init__(self, units: list[Unit], objects: LoadedObjects, attributes: Attributes) -> None:
        self.escaped: dict[int, Place | None] = {}
        """By `id`, the containers that may change, each with the use that is to blame if there is one."""
        self.users: defaultdict[int, dict[int, Namespace]] = defaultdict(dict)
        """For each container, the modules whose code it can reach."""
        self.units, self.objects, self.attributes = units, objects, attributes
        self.containers, self.calls = Containers(objects.tracked), Calls(units, attributes)
        self._known: defaultdict[Hashable, Aliases] = defaultdict(set)
        self._names: list[tuple[Owner, str, Aliases]] = []
        self._expressions: list[tuple[Unit, ast.AST, Aliases]] = []

    def pending(self) -> Iterator[tuple[Unit, ast.AST, Aliases]]:
        """Each expression with the aliases that it has gained, until none gains any more."""
        while self._names or self._expressions:
            if self._expressions:
                yield self._expressions.pop()
            else:
                self._read(*self._names.pop())

    def is_home(self, unit: Unit, container: int) -> bool:
        return self.objects.home.get(container) is unit.namespace

    def escape(self, place: Place | None, aliases: Aliases) -> None:
        for container in self.containers.within(
            {each for each in aliases if each.container not in self.escaped}
        ):
            self.escaped.setdefault(container, place)

    def _new(self, key: Hashable, aliases: Aliases) -> Aliases:
        new = aliases - self._known[key]
        self._known[key] |= new
        return new

    def give(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The expression may have these aliases."""
        if new := self._new((unit, node), aliases):
            for each in new:
                self.users[each.container][id(unit.namespace)] = unit.namespace
            if any(len(each.steps) > _MOST_STEPS for each in new):
                self.lose(unit, node, new)
            else:
                self._expressions.append((unit, node, new))

    def lose(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        if not unit.is_in_a_test(node):
            self.escape(unit.place(node), aliases)

    def bind(self, unit: Unit, variable: Variable, aliases: Aliases) -> None:
        """The variable may have these aliases."""
        if variable.scope is None:
            return self.hold(Owner(Role.MODULE, unit.namespace), variable.name, aliases)
        if isinstance(variable.scope, ast.ClassDef):
            self.hold(Owner(Role.CLASS, unit.class_of(variable.scope) or object), variable.name, aliases)
        elif unit.shows_its_variables(variable.scope):
            self.lose(unit, variable.scope, aliases)
        for node in unit.syntax.loads.get(variable, ()):
            self.give(unit, node, aliases)
        return None

    def hold(self, owner: Owner, name: str, aliases: Aliases) -> None:
        """The attribute or the global may have these aliases."""
        if new := self._new((owner.role, id(owner.of), name), aliases):
            self._names.append((owner, name, new))

    def _read(self, owner: Owner, name: str, aliases: Aliases) -> None:
        for unit in self.units:
            syntax = unit.syntax
            for node in syntax.attributes.get(name, ()):
                if syntax.is_read(node) and self.attributes.may_read(receiver_of(unit, node.value), owner):
                    self.give(unit, node, aliases)
            if owner.role is Role.MODULE:
                for each in syntax.loads.get(Variable(None, name), ()) if unit.namespace is owner.of else ():
                    self.give(unit, each, aliases)
                for variable in unit.importers_of(owner.of, name):
                    self.bind(unit, variable, aliases)
            elif owner.role is Role.CLASS:
                for each in syntax.class_variables.get(name, ()):
                    self.give(unit, each, aliases)
        for access, reader in self.attributes.reflective_reads(owner, name):
            if reader is None or access.node is None:
                self.escape(access.place, aliases)
            else:
                self.give(
                    reader, access.node, inside(Step.VALUE, aliases) if access.is_namespace else aliases
                )

    def write(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The value is changed in place. That is harmless for a copy, and while its own module loads."""
        is_early = unit.syntax.runs_at_import(node)
        for each in self.containers.loaded(aliases):
            if type(each) in MUTABLE and not (is_early and self.is_home(unit, id(each))):
                self.lose(unit, node, self.containers.aliases_of([each]))

    def assign(self, unit: Unit, target: ast.expr, aliases: Aliases) -> None:
        match target:
            case _ if not aliases:
                pass
            case ast.Name():
                self.bind(unit, unit.syntax.variable[target], aliases)
            case ast.Tuple(items) | ast.List(items):
                for item in items:
                    self.assign(unit, item, self.containers.members(aliases, position_of(items, item)))
            case ast.Starred(rest):
                self.assign(unit, rest, inside(Step.MEMBER, aliases))
            case ast.Subscript(container, index):
                held = self.containers.copied(aliases) if isinstance(index, ast.Slice) else set()
                self.put(unit, container, held | inside(Step.VALUE, aliases) | inside(Step.MEMBER, aliases))
            case ast.Attribute(owner, name):
                receiver = self.attributes.settled(receiver_of(unit, owner))
                self.set_field(unit, target, receiver.instances, name, aliases)

    def set_field(
        self, unit: Unit, at: ast.AST, classes: tuple[type, ...], name: str, aliases: Aliases
    ) -> None:
        if not classes or not all(is_users_class(cls) and _stores_plainly(cls, name) for cls in classes):
            self.lose(unit, at, aliases)
        for cls in classes:
            self.hold(Owner(Role.INSTANCE, cls), name, aliases)

    def put(self, unit: Unit, container: ast.expr, held: Aliases) -> None:
        """The container comes to hold aliases. They can be followed only if all its names start here."""
        if isinstance(container, ast.Name) and unit.is_only_source(container):
            self.bind(unit, unit.syntax.variable[container], held)
        else:
            self.lose(unit, container, held)

    def operand(self, aliases: Aliases) -> None:
        """The value and its parts may be passed to the project's own `__eq__`, `__add__` and the like."""
        if self._operators and (new := self._new("operand", aliases)):
            for callee in self._operators:
                self.pass_to(callee, None, new | self.containers.parts(new))

    @cached_property
    def _operators(self) -> list[Callee]:
        found = []
        for name, owners in self.objects.owners.items():
            if name.startswith("__") and name.endswith("__") and name not in _NOT_OPERATORS:
                classes = (each.of for each in owners.values() if each.role is Role.CLASS)
                found += [self.calls.definition(vars(cls)[name], 1) for cls in classes]
        return [each for each in found if each and len(parameters_of(each.node)) > 1]

    def pass_to(self, callee: Callee, position: int | str | None, aliases: Aliases) -> None:
        if (parameters := callee.parameters_for(position)) is None:
            self.lose(callee.unit, callee.node, aliases)
        for each in parameters or ():
            self.bind(callee.unit, callee.unit.syntax.variable[each], aliases)
            self.to_contracts(callee.unit, callee.node, each.arg, aliases)

    def to_contracts(self, unit: Unit, function: Definition, name: str, aliases: Aliases) -> None:
        for condition in self._conditions.get(function, ()):
            names = [each.arg for each in parameters_of(condition.node)] if condition else ["_ARGS"]
            if "_ARGS" in names or "_KWARGS" in names:
                self.lose(unit, function, aliases)
            elif condition and name in names:
                self.bind(condition.unit, Variable(condition.node, name), aliases)

    @cached_property
    def _conditions(self) -> dict[Definition, list[Callee | None]]:
        return self.calls.conditions(self.objects.with_contracts)


def _stores_plainly(cls: type, name: str) -> bool:
    """Whether assigning the attribute runs none of the project's code."""
    for base in (base for each in family(cls) for base in each.__mro__ if base is not object):
        setter, member = vars(base).get("__setattr__"), vars(base).get(name)
        if setter is not None and not is_frozen(base):
            return False
        if hasattr(type(member), "__set__") and type(member).__name__ != "member_descriptor":
            return False
    return True
