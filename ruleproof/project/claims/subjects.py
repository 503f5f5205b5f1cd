"""The functions of a machine's state: its operations, its predicates, and relations between two states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from ruleproof.declarations.functions import Declaration, declaration_of
from ruleproof.declarations.raising import Raising, raising_of
from ruleproof.declarations.sources import name_of, place_of
from ruleproof.declarations.types.model import (
    Type,
)
from ruleproof.project.claims.circularity import repetition_warnings
from ruleproof.project.claims.validation import (
    spec_error,
    typed_parameters,
    unresolved_warnings,
)
from ruleproof.runtime.monitor import MONITOR
from ruleproof.runtime.violations import Violation


class Returns(Enum):
    STATE = auto()
    PAIR = auto()
    """The operation returns `(state, result)`."""
    ANYTHING = auto()
    """The operation changes its state in place."""
    UNDECLARED = auto()
    """The result has no annotation, so `Results.inferred` decides by its class."""


@dataclass(frozen=True, eq=False)
class OverState:
    """A function of the state and of further parameters: an operation or a predicate."""

    function: Callable[..., Any]
    suffix: str = field(default="", kw_only=True)
    """Tells apart functions of one name, such as those that a factory makes."""

    @property
    def declaration(self) -> Declaration:
        return declaration_of(self.function)

    @property
    def name(self) -> str:
        return name_of(self.function) + self.suffix

    @cached_property
    def state_name(self) -> str:
        for name in self.declaration.signature.parameters:
            return name
        raise spec_error(place_of(self.function), f"{self.name} must take the state as its first parameter")

    @cached_property
    def state_names(self) -> list[str]:
        return [self.state_name]

    def _states(self, state: Any) -> dict[str, Any]:
        return {self.state_name: state}

    @cached_property
    def parameters(self) -> dict[str, Type]:
        """The parameters after the state. One with a default and no type just keeps its default."""
        untyped = [
            each.name
            for each in self.declaration.signature.parameters.values()
            if each.annotation is each.empty and each.default is not each.empty
        ]
        return typed_parameters(self.declaration, dict.fromkeys([*self.state_names, *untyped]))

    def named(self, state: Any, arguments: Sequence[Any]) -> dict[str, Any]:
        """The value of every parameter."""
        named = {name: each.default for name, each in self.declaration.signature.parameters.items()}
        return {**named, **self._states(state), **dict(zip(self.parameters, arguments, strict=True))}

    def call(self, state: Any, arguments: Sequence[Any]) -> Any:
        args, kwargs = self.declaration.unbind(self.named(state, arguments))
        return MONITOR.awaited(lambda: self.function(*args, **kwargs))

    def bare_generator(self) -> Violation:
        return Violation(f"{self.name} gives a bare generator; wrap it in all(…) or any(…)")


@dataclass(frozen=True, eq=False)
class OverStep(OverState):
    """A function of two states and of further parameters. Its `state` is the pair `(before, after)`."""

    @cached_property
    def state_names(self) -> list[str]:
        if len(names := list(self.declaration.signature.parameters)[:2]) < 2:
            message = f"{self.name} must take the states before and after a step as its first parameters"
            raise spec_error(place_of(self.function), message)
        return names

    def _states(self, state: Any) -> dict[str, Any]:
        return dict(zip(self.state_names, state, strict=True))


@dataclass(frozen=True, eq=False)
class Operation(OverState):
    returns: Returns = Returns.STATE
    owner: type | None = None
    """The state's class, if the operation is one of its methods."""
    heeds_docstring: bool = True

    @cached_property
    def declared(self) -> Raising:
        """A call that raises as declared is a step, to the state as the call has left it."""
        found = raising_of(self.function, self.owner)
        return (
            found if self.heeds_docstring else Raising(tuple(e for e in found.clauses if not e.is_documented))
        )

    @property
    def warnings(self) -> tuple[str, ...]:
        repeated = repetition_warnings(self.declaration, self.owner)
        return unresolved_warnings(self.name, self.declared) + repeated
