"""Claims about all the inputs of one function: its contracts, or a theorem."""

from __future__ import annotations

import ast
import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

from ruleproof.declarations.contracts import Condition, contracts_of, invariants_of
from ruleproof.declarations.functions import Declaration, declaration_of, is_public_name
from ruleproof.declarations.sources import Place, definition_of, place_of
from ruleproof.declarations.types.annotations import Unchecked, Unresolved, is_record, read_type, record_type
from ruleproof.declarations.types.model import OneOf, Type, is_frozen
from ruleproof.declarations.types.vdm_values import CHOICE
from ruleproof.language.errors import RuleproofError, suggestion
from ruleproof.language.theorems import EFFORT, FAULT, THEOREM, Effort, Theorem
from ruleproof.runtime import monitor, rules
from ruleproof.runtime.failures import short_place
from ruleproof.runtime.interpreter import Interpreter, T, V
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.violations import Violation
from ruleproof.verdicts import Kind

_OBSERVERS = {f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "hash", "str", "format", "exit")}
"""Special methods that have no claim of their own, because they take any object or make text."""


def spec_error(place: Place, message: str) -> RuleproofError:
    return RuleproofError(f"{short_place(place)}: {message}")


def typed_parameters(declaration: Declaration, given: Mapping[str, Type | None]) -> dict[str, Type]:
    """Every parameter's type. `given` supplies some, and drops those that it maps to None."""
    types = {}
    place = place_of(declaration.body)
    for name, parameter in declaration.signature.parameters.items():
        found = given.get(name, declaration.parameter_types.get(name))
        if found is None and name not in given and type(parameter.default) in (bool, int, str):
            found = read_type(type(parameter.default), {})
        if found is None and name not in given:
            raise spec_error(
                place, f"the parameter {name} of {declaration.name} needs a type, as in `{name}: int`"
            )
        if found is not None and not (name in given and parameter.kind is parameter.VAR_POSITIONAL):
            types[name] = found
        for part in found.walk() if found is not None else ():
            if isinstance(part, Unresolved) and not isinstance(part, Unchecked):
                raise spec_error(place, f"the type {part} in {name} is not defined at run time; import it")
    return types


@dataclass(frozen=True, eq=False)
class FunctionClaim:
    subject: str
    function: Callable[..., Any]
    owner: type | None = None
    """The class of `self`, or the `cls` of a class method."""
    is_class_method: bool = False

    @property
    def declaration(self) -> Declaration:
        return declaration_of(self.function)

    @property
    def theorem(self) -> Theorem | None:
        return getattr(self.function, THEOREM, None)

    @property
    def effort(self) -> Effort:
        return getattr(self.function, EFFORT, Effort())

    @property
    def kind(self) -> Kind:
        return Kind.CONTRACT if self.theorem is None else Kind.THEOREM

    @property
    def place(self) -> Place:
        return place_of(self.function)

    @property
    def is_constructor(self) -> bool:
        return self.owner is not None and self.subject.endswith(".__init__")

    @property
    def receiver(self) -> str | None:
        """The name of `self` or `cls`."""
        return None if self.owner is None else next(iter(self.declaration.signature.parameters), None)

    @cached_property
    def parameters(self) -> dict[str, Type]:
        """What the claim ranges over."""
        if self.owner is None or self.receiver is None:
            return typed_parameters(self.declaration, {})
        is_input = not (self.is_constructor or self.is_class_method)
        receiver = record_type(self.owner) if is_record(self.owner) else OneOf(tuple(self.owner))  # type: ignore[arg-type]
        return typed_parameters(self.declaration, {self.receiver: receiver if is_input else None})

    @property
    def why_untyped(self) -> str | None:
        try:
            self.parameters  # noqa: B018
        except RuleproofError as error:
            return str(error)
        return None

    @property
    def is_variadic(self) -> bool:
        kinds = {each.kind for each in self.declaration.signature.parameters.values()}
        return bool(kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD})

    @property
    def text(self) -> str:
        if self.theorem is not None:
            return self.subject
        conditions = self.declaration.contracts.postconditions[::-1]
        if not conditions and self.owner is not None:
            conditions = invariants_of(self.owner)[::-1]
        return "; ".join(each.text for each in conditions) or "raises nothing and keeps its types"

    def split_parameters(self, split: Callable[..., object] | str) -> list[str]:
        """The parameters that one entry of `split=` looks at."""
        names = (
            [split.partition(".")[0]] if isinstance(split, str) else list(inspect.signature(split).parameters)
        )
        if (
            callable(split)
            and len(names) == 1
            and names[0] not in self.parameters
            and len(self.parameters) == 1
        ):
            return list(self.parameters)
        for name in names:
            if name not in self.parameters:
                raise spec_error(
                    self.place,
                    f"split= names {name}, which is no parameter. {suggestion(name, self.parameters)}",
                )
        return names

    def with_class(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {str(self.receiver): self.owner, **arguments} if self.is_class_method else dict(arguments)

    def admits(self, arguments: Mapping[str, Any]) -> bool:
        """Whether the preconditions hold. It raises what they raise."""
        known = self.with_class(arguments)
        known["_ARGS"], known["_KWARGS"] = self.declaration.unbind(known)
        return monitor.monitored(monitor.unmet_precondition, self.declaration, known) is None

    def run(self, arguments: Mapping[str, Any]) -> None:
        """Make the call, which may change the arguments. It raises if the claim fails on them."""
        monitor.monitored(self.check, MONITOR, arguments)

    def call(self, it: Interpreter[V, T], arguments: Mapping[str, V]) -> V:
        """Make the call, without what the claim asks of its result."""
        if self.is_constructor and self.owner is not None:
            given = {name: value for name, value in arguments.items() if name != self.receiver}
            return it.call(self.owner, *self.declaration.unbind(given))
        return it.call(self.function, *self.declaration.unbind(self.with_class(arguments)))

    def check(self, it: Interpreter[V, T], arguments: Mapping[str, V]) -> None:
        """Make the call. A theorem must then be true, and the call must leave every object valid."""
        result = self.call(it, arguments)
        if self.theorem is not None:
            it.require(rules.truth_of_claim(it, result, self._falsity), self._falsity)
        result = it.drain(result)
        if self.leaves_objects_valid:
            changeable = self.mutable_parameters
            for name in changeable:
                what = f"{name} after the call"
                rules.require_type(it, arguments[name], self.parameters[name], what, self.function)
            for value in (result, *(arguments[name] for name in changeable)):
                rules.check_deeply(it, value)

    def _falsity(self) -> Violation:
        return Violation(f"{self.subject} is false", self.subject, self.place)

    @property
    def leaves_objects_valid(self) -> bool:
        """A private method may leave its object between two valid states."""
        name = self.subject.removesuffix(".setter").rpartition(".")[2]
        is_public = self.declaration.is_public_method or is_public_name(name)
        return self.owner is None or is_public or self.is_class_method

    @property
    def mutable_parameters(self) -> list[str]:
        return [name for name, expected in self.parameters.items() if expected.holds_mutable]


def function_claims(module: ModuleType) -> list[FunctionClaim]:
    """The claims that a module itself defines, in the order of its text."""
    claims: dict[object, FunctionClaim] = {}
    for name, named in vars(module).items():
        value = _behind_decorators(named, name)
        if getattr(value, "__module__", None) != module.__name__ or hasattr(value, FAULT):
            continue
        if isinstance(value, type):
            for claim in method_claims(value, name):
                claims.setdefault((claim.owner, claim.function), claim)
        elif (
            _is_function(value)
            and not hasattr(value, CHOICE)
            and (hasattr(value, THEOREM) or contracts_of(value))
        ):
            claims.setdefault(value, FunctionClaim(name, value))
    for claim in claims.values():
        check_conditions(claim.declaration)
        for split in claim.effort.split:
            claim.split_parameters(split)
    return list(claims.values())


def _is_function(value: Any) -> bool:
    return callable(value) and not isinstance(value, type) and inspect.isfunction(inspect.unwrap(value))


def _behind_decorators(value: Any, name: str) -> Any:
    """A decorator without `functools.wraps` hides a function's contracts, but keeps it in a closure."""
    found = (
        [value] if inspect.isfunction(value) and value.__name__ != name and not contracts_of(value) else []
    )
    for function in found:
        if function.__name__ == name and contracts_of(function):
            return function
        for cell in inspect.unwrap(function).__closure__ or ():
            with contextlib.suppress(ValueError):  # It is empty.
                inner = cell.cell_contents
                found += [inner] * (inspect.isfunction(inner) and inner not in found)
    return value


def _is_public(cls: type, name: str, member: object) -> bool:
    if name == "__init__" or name[0] != "_":
        return True
    return (
        not is_frozen(cls) and name not in _OBSERVERS and is_public_name(name) and inspect.isfunction(member)
    )


def method_claims(cls: type, prefix: str) -> Iterator[FunctionClaim]:
    _check_each(invariants_of(cls), ["self"], cls.__name__)
    members = {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}
    for name, member in members.items():
        if isinstance(member, type) and member.__qualname__ == f"{cls.__qualname__}.{name}":
            yield from method_claims(member, f"{prefix}.{name}")
        functions = {"": getattr(member, "__func__", getattr(member, "func", member))}
        if isinstance(member, property):
            functions = {"": member.fget, ".setter": member.fset}
        for suffix, function in ((key, _behind_decorators(each, name)) for key, each in functions.items()):
            if not _is_function(function) or place_of(function).file.startswith("<"):
                continue
            is_static = isinstance(member, staticmethod)
            is_own = inspect.unwrap(function).__module__ not in ("collections", "enum", "typing")
            is_guarded = is_own and bool(invariants_of(cls)) and _is_public(cls, name, member)
            if (is_guarded or contracts_of(function)) and (is_static or not inspect.isabstract(cls)):
                owner = None if is_static else cls
                yield FunctionClaim(
                    f"{prefix}.{name}{suffix}", function, owner, isinstance(member, classmethod)
                )


def check_conditions(declaration: Declaration) -> None:
    """Refuse the two slips that icontract lets pass: a misspelt parameter and a bare generator."""
    contracts = declaration.contracts
    names = [*declaration.signature.parameters, "_ARGS", "_KWARGS"]
    _check_each([*contracts.preconditions, *contracts.snapshots], names, declaration.name)
    _check_each(filter(None, [declaration.measure]), names[:-2], declaration.name)
    _check_each(
        contracts.postconditions, [*names, "result", *["OLD"][: len(contracts.snapshots)]], declaration.name
    )


def _check_each(conditions: Iterable[Condition], names: list[str], subject: str) -> None:
    for condition in conditions:
        for name in condition.mandatory:
            if name not in names:
                hint = suggestion(name, [each for each in names if each[0] != "_"])
                raise spec_error(condition.place, f"a contract of {subject} has no {name} to look at. {hint}")
        node = definition_of(condition.function)
        if isinstance(node, ast.Lambda) and isinstance(node.body, ast.GeneratorExp):
            raise spec_error(condition.place, "a bare generator is always true; wrap it in all(…) or any(…)")
