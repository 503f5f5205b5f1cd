"""What evaluating a machine gives: conditions on a state, and calls of operations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ruleproof import logic
from ruleproof.logic import FALSE, Term, negate
from ruleproof.symbolic.state.events import (
    Check,
    UnmodelledPath,
)
from ruleproof.symbolic.state.heap import Store
from ruleproof.symbolic.state.values import Value


@dataclass(frozen=True)
class Test:
    """A condition on a state. It means nothing where there is a failure or an unmodelled path."""

    holds: Term
    failure: Term = FALSE
    unmodelled: dict[UnmodelledPath, Term] = field(default_factory=dict)
    is_excluded: Term = FALSE
    """The condition that the value chosen for an implicit function does not meet its postconditions."""
    checks: Sequence[Check] = ()
    """The single checks that `failure` is made of."""

    @property
    def is_unsure(self) -> Term:
        return logic.any_of(self.unmodelled.values())

    @property
    def is_broken(self) -> Term:
        """The condition that it is certainly false, or raises."""
        is_real = logic.both(negate(self.is_unsure), negate(self.is_excluded))
        return logic.both(is_real, logic.either(self.failure, negate(self.holds)))

    @property
    def is_certain(self) -> Term:
        return logic.all_of([self.holds, *map(negate, (self.failure, self.is_unsure, self.is_excluded))])


class Unmodelled(Exception):
    """A state that a search comes to needs what the compiled machine does not have."""

    def __init__(self, *paths: UnmodelledPath) -> None:
        self.paths = paths


class Reached(NamedTuple):
    """A state as a value, with the heap that holds its objects."""

    state: Value
    store: Store


@dataclass(frozen=True)
class Move:
    """One call of an operation. Each part means something only if those before it hold."""

    enabled: Test
    body: Test
    successor: tuple[Term, ...]
    """One term for each of the state's variables."""
    measure: Test
    reached: Reached | None = None
    """The successor as a value, if any path gets to the end of the call."""

    @property
    def roots(self) -> list[Term]:
        tests = self.enabled, self.body, self.measure
        return [
            *self.successor,
            *(term for each in tests for term in (each.holds, each.failure, each.is_unsure)),
        ]
