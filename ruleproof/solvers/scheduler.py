"""The scheduler, which spends a problem's budget on a table of strategies.

It takes the rows in order. Each row that applies gets its cost out of the budget, and the problem records
what it answers. A row that uses up its cost gives way to the next. No choice here reads the clock, so a
problem meets the same strategies on every machine.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ruleproof.budget import Budget, OutOfBudget
from ruleproof.solvers.queries import Undecided

REST = math.inf
"""The cost of a last resort. It may use all that is left, and if it fails no later row is tried."""

SETBACKS = (OutOfBudget, Undecided, RecursionError)
"""The ways in which a strategy can fail without saying anything about the problem."""

A = TypeVar("A")


class Problem(ABC, Generic[A]):
    """A question that strategies work on, whose answers have the type `A`."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.is_settled = False
        self.has_stalled = False
        """The last strategy that ran met a setback."""

    @abstractmethod
    def record(self, strategy: str, answer: A) -> None:
        """Take a strategy's answer, and set `is_settled` if no other strategy could improve on it."""


P = TypeVar("P", bound=Problem[Any])


@dataclass(frozen=True)
class Strategy(Generic[P, A]):
    name: str
    applies: Callable[[P], bool]
    cost: float | Callable[[P], float]
    """The most steps that one run may take."""
    run: Callable[[P, Budget], A | None]
    """It returns None if it has no answer."""
    repeats: bool = False
    """It runs again for as long as it applies and answers."""
    reopens: bool = False
    """It is asked whether it applies even if the problem counts as settled."""


def schedule(table: Iterable[Strategy[P, A]], problem: P) -> None:
    """Raises `OutOfTime`, and the setback of a last resort. The problem keeps what it has recorded."""
    for strategy in table:
        while (strategy.reopens or not problem.is_settled) and strategy.applies(problem):
            cost = strategy.cost(problem) if callable(strategy.cost) else strategy.cost
            try:
                answer = strategy.run(problem, problem.budget.part(cost))
            except SETBACKS:
                if cost == REST:
                    raise
                problem.budget.check()
                problem.has_stalled = True
                break
            problem.has_stalled = False
            if answer is not None:
                problem.record(strategy.name, answer)
            if answer is None or not strategy.repeats:
                break
