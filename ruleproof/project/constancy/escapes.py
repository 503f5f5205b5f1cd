"""Follows each loaded list, set and dict from the names that hold it to all its uses in the project.

This is an escape analysis that ignores the order of statements, and treats all calls of a function alike.
Each use that is known to leave a container as it is has a case here. Any other use lets it escape, with all
that it holds, and what has escaped is no constant.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from types import FunctionType, ModuleType

import icontract

from ruleproof.declarations.sources import Place, place_of
from ruleproof.declarations.types.model import is_frozen
from ruleproof.project.constancy import library
from ruleproof.project.constancy.aliases import Aliases, Containers, Step, behind, inside
from ruleproof.project.constancy.attributes import Attributes, family
from ruleproof.project.constancy.calls import Callee, Calls, field_for
from ruleproof.project.constancy.library import Result
from ruleproof.project.constancy.objects import MUTABLE, LoadedObjects, Namespace, Owner, Role, kept_by
from ruleproof.project.constancy.syntax import Comprehension, Def, Function, Variable, parameters_of
from ruleproof.project.constancy.units import CONSTRUCTORS, Unit
from ruleproof.project.references import is_users_class

_MOST_STEPS = 5
_NOT_OPERATORS = (*CONSTRUCTORS, "__new__", "__call__", "__setitem__", "__setattr__", "__set__", "__exit__")
_DISPLAYS = ast.List | ast.Set | ast.Dict | ast.ListComp | ast.SetComp | ast.DictComp
_CONTRACTS = (icontract.require, icontract.ensure, icontract.invariant)


class Escapes:
    def __init__(self, units: list[Unit], objects: LoadedObjects, attributes: Attributes) -> None:
        self.escaped: dict[int, Place | None] = {}
        """By `id`, the containers that may change, each with the use that is to blame if there is one."""
        self.users: defaultdict[int, dict[int, Namespace]] = defaultdict(dict)
        """For each container, the modules whose code it can reach."""
        self.units, self.objects, self.attributes = units, objects, attributes
        self.containers, self.calls = Containers(objects.tracked), Calls(units, attributes)
        self._known: defaultdict[Hashable, Aliases] = defaultdict(set)
        self._pending: list[Callable[[], None]] = []
        self._start()
        while self._pending:
            self._pending.pop()()

    def _start(self) -> None:
        aliases_of = self.containers.aliases_of
        for owner, name, value in self.objects.attributes:
            self._hold(owner, name, aliases_of([value]))
        self._escape(None, aliases_of(self.objects.exposed))
        for function in self.objects.functions:
            for name, value in kept_by(function).items():
                if aliases := aliases_of([value]):
                    self._keep(function, name, aliases)
        for unit in self.units:
            for node, method in unit.changed_parameters():
                own = (each for key, each in self.objects.tracked.items() if self._is_home(unit, key))
                self._escape(unit.place(node), aliases_of(each for each in own if hasattr(each, method)))

    def _is_home(self, unit: Unit, container: int) -> bool:
        return self.objects.home.get(container) is unit.namespace

    def _keep(self, function: FunctionType, name: str, aliases: Aliases) -> None:
        """A loaded function has the aliases as a default, or in a variable of a function around it."""
        if (own := self.calls.definition(function)) is None:
            self._escape(place_of(function), aliases)
        else:
            self._set(own.unit, own.unit.syntax.look_up(name, own.node), aliases)

    def _escape(self, place: Place | None, aliases: Aliases) -> None:
        for container in self.containers.within(
            {each for each in aliases if each.container not in self.escaped}
        ):
            self.escaped.setdefault(container, place)

    def _new(self, key: Hashable, aliases: Aliases) -> Aliases:
        new = aliases - self._known[key]
        self._known[key] |= new
        return new

    def _give(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The expression may have these aliases."""
        if new := self._new((unit, node), aliases):
            for each in new:
                self.users[each.container][id(unit.namespace)] = unit.namespace
            is_too_deep = any(len(each.steps) > _MOST_STEPS for each in new)
            self._pending.append(partial(self._lose if is_too_deep else self._use, unit, node, new))

    def _lose(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        self._escape(unit.place(node), aliases)

    def _set(self, unit: Unit, variable: Variable, aliases: Aliases) -> None:
        """The variable may have these aliases."""
        if variable.scope is None:
            return self._hold(Owner(Role.MODULE, unit.namespace), variable.name, aliases)
        if isinstance(variable.scope, ast.ClassDef):
            self._hold(Owner(Role.CLASS, unit.class_of(variable.scope) or object), variable.name, aliases)
        elif unit.shows_its_variables(variable.scope):
            self._lose(unit, variable.scope, aliases)
        for node in unit.syntax.loads.get(variable, ()):
            self._give(unit, node, aliases)
        return None

    def _hold(self, owner: Owner, name: str, aliases: Aliases) -> None:
        """The attribute or the global may have these aliases."""
        if new := self._new((owner.role, id(owner.of), name), aliases):
            self._pending.append(partial(self._read, owner, name, new))

    def _read(self, owner: Owner, name: str, aliases: Aliases) -> None:
        for unit in self.units:
            syntax = unit.syntax
            for node in syntax.attributes.get(name, ()):
                if syntax.is_read(node) and self.attributes.may_read(unit.receiver(node.value), owner):
                    self._give(unit, node, aliases)
            if owner.role is Role.MODULE:
                for each in syntax.loads.get(Variable(None, name), ()) if unit.namespace is owner.of else ():
                    self._give(unit, each, aliases)
                for variable in unit.importers_of(owner.of, name):
                    self._set(unit, variable, aliases)
            elif owner.role is Role.CLASS:
                for each in syntax.class_variables.get(name, ()):
                    self._give(unit, each, aliases)
        for access, reader in self.attributes.reflective_reads(owner, name):
            if reader is None or access.node is None:
                self._escape(access.place, aliases)
            else:
                self._give(
                    reader, access.node, inside(Step.VALUE, aliases) if access.is_namespace else aliases
                )

    def _use(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        parent, of = unit.syntax.parent[node], self.containers
        give = partial(self._give, unit, parent)
        match parent:
            case (
                ast.Expr() | ast.If() | ast.While() | ast.FormattedValue() | ast.UnaryOp() | ast.match_case()
            ):
                pass
            case ast.Assert(test) | ast.IfExp(test) if test is node:
                pass
            case ast.IfExp() | ast.BoolOp():
                give(aliases)
            case ast.NamedExpr(target):
                self._assign(unit, target, aliases)
                give(aliases)
            case ast.Assign(targets):
                for target in targets:
                    self._assign(unit, target, aliases)
            case ast.AnnAssign(target, _, value) if value is node:
                self._assign(unit, target, aliases)
            case ast.AugAssign(target) if target is node:
                self._write(unit, node, aliases)
            case ast.AugAssign(target):
                self._operand(aliases)
                self._put(unit, target, of.copied(aliases))
            case ast.For(target, source) | ast.comprehension(target, source):
                if source is node:
                    self._assign(unit, target, of.members(aliases))
            case ast.Starred():
                give(of.members(aliases))
            case ast.Tuple(items):
                give(inside(Step.MEMBER if (at := _position(items, node)) is None else at, aliases))
            case ast.Dict(keys, values) if node in values:
                give(of.copied(aliases) if keys[values.index(node)] is None else inside(Step.VALUE, aliases))
            case ast.DictComp(_, value) if value is node:
                give(inside(Step.VALUE, aliases))
            case _ if isinstance(parent, _DISPLAYS | Comprehension):
                give(inside(Step.MEMBER, aliases))
            case ast.Subscript(container) if container is node:
                self._subscript(unit, parent, aliases)
            case ast.Subscript(ctx=ast.Load()):
                self._operand(aliases)
            case ast.Compare(_, relations, operands):
                is_searched = node is operands[-1] and isinstance(relations[-1], ast.In | ast.NotIn)
                self._operand(of.members(aliases) if is_searched else aliases)
            case ast.BinOp():
                self._operand(aliases)
                give(of.copied(aliases))
            case ast.Attribute():
                self._attribute(unit, parent, aliases)
            case ast.Call(function) if function is node:
                give(behind(aliases, Step.RESULT))
            case ast.Call(_, arguments):
                self._argument(unit, parent, node, _position(arguments, node), aliases)
            case ast.keyword(str(name)) if isinstance(call := unit.syntax.parent[parent], ast.Call):
                self._argument(unit, call, node, name, aliases)
            case ast.Return() | ast.Lambda():
                self._return(unit, node, aliases)
            case ast.Yield():
                self._return(unit, node, inside(Step.MEMBER, aliases))
            case ast.YieldFrom():
                self._return(unit, node, inside(Step.MEMBER, of.members(aliases)))
            case ast.arguments() if isinstance(function := unit.syntax.parent[parent], Function):
                self._pass(Callee(unit, function), _parameter_with_default(parent, node), aliases)
            case ast.Match(_, cases):
                parts = of.parts(aliases)
                self._operand(aliases)
                for each in (each for case in cases for each in ast.walk(case.pattern)):
                    if each in unit.syntax.variable and not isinstance(each, ast.Name):
                        self._set(
                            unit, unit.syntax.variable[each], aliases | parts | inside(Step.MEMBER, parts)
                        )
            case _:
                self._lose(unit, node, aliases)

    def _subscript(self, unit: Unit, node: ast.Subscript, aliases: Aliases) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._write(unit, node, aliases)
        is_slice = isinstance(node.slice, ast.Slice)
        if is_slice or (self._makes_slices and not isinstance(node.slice, ast.Constant)):
            self._give(unit, node, self.containers.copied(aliases)) if unit.syntax.is_read(node) else None
        if not is_slice and unit.syntax.is_read(node):
            index = node.slice.value if isinstance(node.slice, ast.Constant) else None
            self._give(unit, node, self.containers.indexed(aliases, index if type(index) is int else None))

    @cached_property
    def _makes_slices(self) -> bool:
        return any(Variable(None, "slice") in unit.syntax.loads for unit in self.units)

    def _write(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The value is changed in place. That is harmless for a copy, and while its own module loads."""
        is_early = unit.syntax.runs_at_import(node)
        for each in self.containers.loaded(aliases):
            if type(each) in MUTABLE and not (is_early and self._is_home(unit, id(each))):
                self._lose(unit, node, self.containers.aliases_of([each]))

    def _assign(self, unit: Unit, target: ast.expr, aliases: Aliases) -> None:
        match target:
            case _ if not aliases:
                pass
            case ast.Name():
                self._set(unit, unit.syntax.variable[target], aliases)
            case ast.Tuple(items) | ast.List(items):
                for item in items:
                    self._assign(unit, item, self.containers.members(aliases, _position(items, item)))
            case ast.Starred(rest):
                self._assign(unit, rest, inside(Step.MEMBER, aliases))
            case ast.Subscript(container, index):
                held = self.containers.copied(aliases) if isinstance(index, ast.Slice) else set()
                self._put(unit, container, held | inside(Step.VALUE, aliases) | inside(Step.MEMBER, aliases))
            case ast.Attribute(owner, name):
                receiver = self.attributes.settled(unit.receiver(owner))
                self._set_field(unit, target, receiver.instances, name, aliases)

    def _set_field(
        self, unit: Unit, at: ast.AST, classes: tuple[type, ...], name: str, aliases: Aliases
    ) -> None:
        if not classes or not all(is_users_class(cls) and _stores_plainly(cls, name) for cls in classes):
            self._lose(unit, at, aliases)
        for cls in classes:
            self._hold(Owner(Role.INSTANCE, cls), name, aliases)

    def _put(self, unit: Unit, container: ast.expr, held: Aliases) -> None:
        """The container comes to hold aliases. They can be followed only if all its names start here."""
        if isinstance(container, ast.Name) and unit.is_only_source(container):
            self._set(unit, unit.syntax.variable[container], held)
        else:
            self._lose(unit, container, held)

    def _attribute(self, unit: Unit, node: ast.Attribute, aliases: Aliases) -> None:
        of, name, call = self.containers, node.attr, unit.syntax.call_of(node)
        # A container's only attributes are its methods. A named tuple's fields are followed by name.
        aliases = {each for each in aliases if each.steps or _has_method(of.tracked[each.container], name)}
        if any(each.steps[:1] == (Step.RESULT,) for each in aliases):
            self._lose(unit, node, aliases)
        elif name in library.METHODS:
            self._operand(of.members(aliases))
            self._give(unit, node, inside(Step.RESULT, of.shared_by(library.METHODS[name], aliases)))
        elif name in library.WRITING and call:
            self._write(unit, node, aliases)
            self._operand(of.members(aliases))
            self._key(unit, call, of.members(aliases))
            if name in ("pop", "setdefault", "popitem"):
                taken = of.indexed(aliases)
                self._give(unit, call, inside(Step.MEMBER, taken) if name == "popitem" else taken)
        else:
            self._lose(unit, node, aliases)

    def _operand(self, aliases: Aliases) -> None:
        """The value and its parts may be passed to the project's own `__eq__`, `__add__` and the like."""
        if self._operators and (new := self._new("operand", aliases)):
            for callee in self._operators:
                self._pass(callee, None, new | self.containers.parts(new))

    @cached_property
    def _operators(self) -> list[Callee]:
        found = []
        for name, owners in self.objects.owners.items():
            if name.startswith("__") and name.endswith("__") and name not in _NOT_OPERATORS:
                classes = (each.of for each in owners.values() if each.role is Role.CLASS)
                found += [self.calls.definition(vars(cls)[name], 1) for cls in classes]
        return [each for each in found if each and len(parameters_of(each.node)) > 1]

    def _argument(
        self, unit: Unit, call: ast.Call, node: ast.AST, position: int | str | None, aliases: Aliases
    ) -> None:
        function = self.calls.value(unit, call.func)
        if (callees := self.calls.of(unit, call.func)) is not None:
            for callee in callees:
                self._pass(callee, position, aliases)
        elif (result := library.result_of(function)) is not None and not (function is type and call.args[1:]):
            self._read_by_library(unit, call, result, position, aliases)
        elif name := field_for(function, position):
            self._set_field(unit, node, (function,), name, aliases)
        elif any(function is each for each in _CONTRACTS):
            self._lose(unit, node, {each for each in aliases if each.steps[:1] != (Step.RESULT,)})
        elif isinstance(call.func, ast.Attribute) and self._is_built_in_method(unit, call.func):
            self._given_to_method(unit, call, call.func, aliases)
        else:
            self._lose(unit, node, aliases)

    def _read_by_library(
        self, unit: Unit, call: ast.Call, result: Result, position: int | str | None, aliases: Aliases
    ) -> None:
        of = self.containers
        members = of.members(aliases)
        if position == "key":
            return None  # What a key function gives is only compared.
        is_callback = any(
            each.arg not in ("key", "file", "start", "reverse")
            and not isinstance(each.value, ast.Constant)
            and (each.arg, result) != ("default", Result.MEMBER)
            for each in call.keywords
        )
        is_called = result in (Result.MAPPED, Result.FILTERED, Result.NOTHING)
        if is_callback or (behind(aliases, Step.RESULT) and not is_called):
            return self._lose(unit, call, aliases)
        shared = of.shared_by(result, aliases, position if isinstance(position, int) else None)
        if result in (Result.MEMBER, Result.FLATTENED) and (
            position != 0 or self._compares_arguments(unit, call)
        ):
            shared |= aliases | of.copied(aliases)
            members = members | aliases
        if result in (Result.MAPPED, Result.FILTERED) and position != 0:
            mapped = self._call_with(unit, call.args[0], members)
            shared |= inside(Step.MEMBER, mapped) if result is Result.MAPPED else set()
        self._operand(members)
        self._key(unit, call, members)
        return self._give(unit, call, shared)

    def _compares_arguments(self, unit: Unit, call: ast.Call) -> bool:
        return len(call.args) > 1 and unit.value(call.func) in (min, max)

    def _key(self, unit: Unit, call: ast.Call, members: Aliases) -> None:
        for keyword in call.keywords:
            if keyword.arg in ("key", None):
                self._call_with(unit, keyword.value, members)

    def _call_with(self, unit: Unit, function: ast.expr, aliases: Aliases) -> Aliases:
        """A library calls the function. If that is a library's too, say what its result shares."""
        if (callees := self.calls.of(unit, function)) is not None:
            for callee in callees:
                self._pass(callee, None, aliases)
        elif (result := library.result_of(self.calls.value(unit, function))) not in (
            None,
            Result.MAPPED,
            Result.FILTERED,
        ):
            assert result is not None
            shared = self.containers.shared_by(result, aliases, None)
            return shared | aliases if result in (Result.MEMBER, Result.FLATTENED) else shared
        elif not isinstance(function, ast.Constant):
            self._lose(unit, function, aliases)
        return set()

    def _is_built_in_method(self, unit: Unit, method: ast.Attribute) -> bool:
        """Whether the method can only be one of Python's containers, strings or loggers."""
        receiver, name = method.value, method.attr
        if isinstance(receiver, ast.Constant) or (
            isinstance(receiver, ast.Name) and unit.is_only_source(receiver)
        ):
            return True
        found = self.calls.value(unit, receiver)
        if type(found) in (*MUTABLE, tuple, frozenset, str):
            return True
        is_defined = name in self.objects.owners or any(name in each.syntax.defined for each in self.units)
        is_library = isinstance(found, type | ModuleType) and getattr(found, "__name__", "") != "logging"
        return not (is_defined or is_library or self.attributes.is_written(name))

    def _given_to_method(self, unit: Unit, call: ast.Call, method: ast.Attribute, aliases: Aliases) -> None:
        of, name = self.containers, method.attr
        self._operand(aliases if name not in library.FORMATTING else set())
        if name in library.ADDING:
            self._put(unit, method.value, inside(Step.MEMBER, aliases) | inside(Step.VALUE, aliases))
        elif name in library.EXTENDING:
            held = of.shared_by(Result.MAPPING, aliases) | of.copied(aliases)
            self._put(unit, method.value, held | (inside(Step.VALUE, aliases) if call.keywords else set()))
        elif name in ("get", "pop"):
            self._give(unit, call, aliases)
        elif library.METHODS.get(name) is Result.COPY:
            self._give(unit, call, of.copied(aliases))
        elif name not in (*library.METHODS, *library.WRITING, *library.FORMATTING):
            self._lose(unit, call, aliases)

    def _pass(self, callee: Callee, position: int | str | None, aliases: Aliases) -> None:
        if (parameters := callee.parameters_for(position)) is None:
            self._lose(callee.unit, callee.node, aliases)
        for each in parameters or ():
            self._set(callee.unit, callee.unit.syntax.variable[each], aliases)
            self._to_contracts(callee.unit, callee.node, each.arg, aliases)

    def _to_contracts(self, unit: Unit, function: Function, name: str, aliases: Aliases) -> None:
        for condition in self._conditions.get(function, ()):
            names = [each.arg for each in parameters_of(condition.node)] if condition else ["_ARGS"]
            if "_ARGS" in names or "_KWARGS" in names:
                self._lose(unit, function, aliases)
            elif condition and name in names:
                self._set(condition.unit, Variable(condition.node, name), aliases)

    @cached_property
    def _conditions(self) -> dict[Function, list[Callee | None]]:
        return self.calls.conditions(self.objects.with_contracts)

    def _return(self, unit: Unit, node: ast.AST, aliases: Aliases) -> None:
        """The function's own name stands for something that gives the aliases when it is called."""
        function, giving = unit.syntax.function_around(node), inside(Step.RESULT, aliases)
        if isinstance(function, ast.Lambda):
            return self._give(unit, function, giving)
        assert isinstance(function, Def)
        is_special = function.name.startswith("__") or isinstance(function, ast.AsyncFunctionDef)
        if is_special or not all(map(unit.is_plain_decorator, function.decorator_list)):
            return self._lose(unit, node, aliases)
        self._to_contracts(unit, function, "result", aliases)
        return self._set(
            unit, unit.syntax.variable[function], aliases if unit.is_property(function) else giving
        )


def _position(items: list[ast.expr], node: ast.AST) -> int | None:
    """None if a starred item, up to this one, leaves it open."""
    at = next(at for at, each in enumerate(items) if each is node)
    return None if any(isinstance(each, ast.Starred) for each in items[: at + 1]) else at


def _parameter_with_default(spec: ast.arguments, default: ast.AST) -> int | str:
    if default in spec.defaults:
        return len(spec.posonlyargs) + len(spec.args) - len(spec.defaults) + spec.defaults.index(default)
    return spec.kwonlyargs[spec.kw_defaults.index(default)].arg  # type: ignore[arg-type]


def _has_method(container: object, name: str) -> bool:
    return hasattr(type(container), name) and name not in getattr(container, "_fields", ())


def _stores_plainly(cls: type, name: str) -> bool:
    """Whether assigning the attribute runs none of the project's code."""
    for base in (base for each in family(cls) for base in each.__mro__ if base is not object):
        setter, member = vars(base).get("__setattr__"), vars(base).get(name)
        if setter is not None and not is_frozen(base):
            return False
        if hasattr(type(member), "__set__") and type(member).__name__ != "member_descriptor":
            return False
    return True
