"""What the prover needs of a solver. A back end implements `Query`, and gets its rows in `theories`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from ruleproof.budget import Budget
from ruleproof.logic import Domain, Term

Model = dict[Term, int]


class Undecided(Exception):
    """The solver gave up, although it had budget left."""


class Query(Protocol):
    """One formula, loaded into one solver."""

    def check(self, budget: Budget, assumptions: Iterable[int] = ()) -> bool:
        """Return whether there is a model. Raises `OutOfBudget`, `OutOfTime` and `Undecided`."""

    def model(self) -> Model:
        """Return the model that the last check found."""

    def restriction(self, variable: Term, domain: Domain) -> int:
        """Return the number of a new assumption, which keeps the variable in the domain."""

    def core(self) -> set[int]:
        """Return assumptions of the last check that together leave no model."""
