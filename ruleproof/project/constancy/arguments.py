"""What becomes of a container that is an argument of a call."""

from __future__ import annotations

import ast
from types import ModuleType

import icontract

from ruleproof.project.constancy import library
from ruleproof.project.constancy.aliases import Aliases, Step, behind, inside
from ruleproof.project.constancy.calls import field_for
from ruleproof.project.constancy.flows import Flows
from ruleproof.project.constancy.library import Result
from ruleproof.project.constancy.objects import MUTABLE
from ruleproof.project.constancy.units import Unit

_CONTRACTS = (icontract.require, icontract.ensure, icontract.invariant)
_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


class Arguments:
    def __init__(self, flows: Flows) -> None:
        self.flows = flows

    def follow(
        self, unit: Unit, call: ast.Call, node: ast.AST, position: int | str | None, aliases: Aliases
    ) -> None:
        function = self.flows.calls.value(unit, call.func)
        if (callees := self.flows.calls.of(unit, call.func)) is not None:
            for callee in callees:
                self.flows.pass_to(callee, position, aliases)
        elif (result := library.result_of(function)) is not None and not (function is type and call.args[1:]):
            self._read_by_library(unit, call, result, position, aliases)
        elif library.is_traversed(function, position):
            self.flows.lose(unit, node, self.flows.containers.members(aliases))
        elif name := field_for(function, position):
            self.flows.set_field(unit, node, (function,), name, aliases)
        elif any(function is each for each in _CONTRACTS):
            self.flows.lose(unit, node, {each for each in aliases if each.steps[:1] != (Step.RESULT,)})
        elif isinstance(call.func, ast.Attribute) and call.func.attr in _COMPARISONS:
            self.flows.operand(aliases)
        elif isinstance(call.func, ast.Attribute) and self._is_built_in_method(
            unit, call, call.func, position
        ):
            self._given_to_method(unit, call, call.func, aliases)
        else:
            self.flows.lose(unit, node, aliases)

    def _read_by_library(
        self, unit: Unit, call: ast.Call, result: Result, position: int | str | None, aliases: Aliases
    ) -> None:
        of = self.flows.containers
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
            return self.flows.lose(unit, call, aliases)
        shared = of.shared_by(result, aliases, position if isinstance(position, int) else None)
        if result in (Result.MEMBER, Result.FLATTENED) and (
            position != 0 or self._compares_arguments(unit, call)
        ):
            shared |= aliases | of.copied(aliases)
            members = members | aliases
        if result in (Result.MAPPED, Result.FILTERED) and position != 0:
            mapped = self._call_with(unit, call.args[0], members)
            shared |= inside(Step.MEMBER, mapped) if result is Result.MAPPED else set()
        # A later argument may be handed whole to a method of the first, as by `operator.contains`.
        self.flows.operand(members | aliases if result is Result.NOTHING and position != 0 else members)
        self.to_key(unit, call, members)
        return self.flows.give(unit, call, shared)

    def _compares_arguments(self, unit: Unit, call: ast.Call) -> bool:
        return len(call.args) > 1 and unit.value(call.func) in (min, max)

    def to_key(self, unit: Unit, call: ast.Call, members: Aliases) -> None:
        for keyword in call.keywords:
            if keyword.arg in ("key", None):
                self._call_with(unit, keyword.value, members)

    def _call_with(self, unit: Unit, function: ast.expr, aliases: Aliases) -> Aliases:
        """A library calls the function. If that is a library's too, say what its result shares."""
        if (callees := self.flows.calls.of(unit, function)) is not None:
            for callee in callees:
                self.flows.pass_to(callee, None, aliases)
        elif (result := library.result_of(self.flows.calls.value(unit, function))) not in (
            None,
            Result.MAPPED,
            Result.FILTERED,
        ):
            assert result is not None
            shared = self.flows.containers.shared_by(result, aliases, None)
            return shared | aliases if result in (Result.MEMBER, Result.FLATTENED) else shared
        elif not isinstance(function, ast.Constant):
            self.flows.lose(unit, function, aliases)
        return set()

    def _is_built_in_method(
        self, unit: Unit, call: ast.Call, method: ast.Attribute, position: int | str | None
    ) -> bool:
        """Whether the method can only be a bound one of Python's containers, strings or loggers."""
        receiver, name = method.value, method.attr
        if isinstance(receiver, ast.Constant) or (
            isinstance(receiver, ast.Name) and unit.is_only_source(receiver)
        ):
            return True
        found = self.flows.calls.value(unit, receiver)
        if type(found) in (*MUTABLE, tuple, frozenset, str):
            return True
        is_alone = len(call.args) == 1 and position == 0 and not call.keywords
        # The receiver may be a container's class, as in `type(x).append(x, 0)`, and this argument its `self`.
        may_be_self = position in (0, None) and (not is_alone or name in library.WITHOUT_ARGUMENTS)
        if may_be_self and name not in library.FORMATTING:
            return False
        is_defined = name in self.flows.objects.owners or any(
            name in each.syntax.defined for each in self.flows.units
        )
        is_library = isinstance(found, type | ModuleType) and getattr(found, "__name__", "") != "logging"
        return not (is_defined or is_library or self.flows.attributes.is_written(name))

    def _given_to_method(self, unit: Unit, call: ast.Call, method: ast.Attribute, aliases: Aliases) -> None:
        of, name = self.flows.containers, method.attr
        self.flows.operand(aliases if name not in library.FORMATTING else set())
        if name in library.ADDING:
            self.flows.put(unit, method.value, inside(Step.MEMBER, aliases) | inside(Step.VALUE, aliases))
        elif name in library.EXTENDING:
            held = of.shared_by(Result.MAPPING, aliases) | of.copied(aliases)
            self.flows.put(
                unit, method.value, held | (inside(Step.VALUE, aliases) if call.keywords else set())
            )
        elif name in ("get", "pop"):
            self.flows.give(unit, call, aliases)
        elif library.METHODS.get(name) is Result.COPY:
            self.flows.give(unit, call, of.copied(aliases))
        elif name not in (*library.METHODS, *library.WRITING, *library.FORMATTING):
            self.flows.lose(unit, call, aliases)
