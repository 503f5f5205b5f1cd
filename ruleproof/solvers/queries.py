"""What the prover needs of a solver. A back end implements `Query`, and gets its rows in `theories`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ruleproof.budget import Budget
from ruleproof.logic import Domain, Term

Model = dict[Term, int]


class Undecided(Exception):
    """The solver gave up, although it had budget left."""


class Script:
    """A formula as declarations and assertions in strict SMT-LIB. `encoding` writes them all."""

    logic: str
    text: str

    def model(self, values: Mapping[str, int]) -> Model:
        """Return the model in which the declared constants have these values."""
        return {}


class Part(NamedTuple):
    """A conjunction that Z3 found to have no model, on the way to the answer for a whole formula."""

    conjuncts: Sequence[Term]
    encode: Callable[[Term], Script] | None = None
    """It writes the part in the theory that answered, unless that was integers or is not known."""


class Unsatisfiable(NamedTuple):
    """A formula that has no model, for an audit to ask about again."""

    formula: Term
    parts: Sequence[Part]
    steps: int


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
