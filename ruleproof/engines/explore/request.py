"""What a search is asked to decide, and within which limits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ruleproof.budget import Budget, OutOfBudget, OutOfTime
from ruleproof.engines.resources import Resources
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import OverState
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space, own_arguments, ranging
from ruleproof.symbolic.state.values import Refusal

EXHAUSTION = (OutOfTime, OutOfBudget, MemoryError)
"""The exceptions that end a search before it is complete."""

_MOST_TRIED = 5000


class Observation(NamedTuple):
    """A function whose value is wanted in every state of the graph."""

    goal: Goal | None
    subject: OverState
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Request:
    claim: MachineClaim
    goals: Sequence[Goal]
    budget: Budget
    max_states: int | None = None
    max_depth: int | None = None
    report: Callable[[int], None] = lambda states: None
    resources: Resources = field(default_factory=Resources)
    keeps_graph: bool = False
    is_drawn: bool = False
    """A search whose graph is drawn goes on past failures, so that the picture is whole."""
    is_native_only: bool = False
    """The caller has a faster method than a search in CPython, and gets a `Refusal` in place of one."""
    start: Sequence[Any] = ()
    halts: OverState | None = None
    """Nothing is enabled in a state where this predicate is true."""
    numbers: Sequence[OverState] = ()

    @property
    def initials(self) -> Sequence[Any]:
        return self.start or self.claim.initials

    @property
    def needs_graph(self) -> bool:
        return self.keeps_graph or self.is_drawn or any(goal.is_liveness for goal in self.goals)

    @cached_property
    def observations(self) -> list[Observation]:
        """The numbers come first. Each row of arguments of a liveness goal then adds its predicates."""
        return [Observation(None, each, ()) for each in self.numbers] + [
            Observation(goal, predicate, own_arguments(goal, predicate, row))
            for goal in self.goals
            if goal.is_liveness
            for row in self.space(goal)
            for predicate in goal.functions
        ]

    def space(self, goal: Goal) -> ArgumentSpace:
        return argument_space(self.claim, ranging(goal))

    @cached_property
    def uses_offered_moves(self) -> bool:
        """Only the moves that `moves=` offers are tried if the arguments are too many to list.

        Where they are merely many, that is done only if a depth makes the verdict `bounded` anyway.
        """
        if not self.claim.offers_moves:
            return False
        try:
            count = sum(self.space(goal).count for goal in self.claim.steps)
        except Refusal:
            return True
        return count > _MOST_TRIED and not (self.max_depth is None and self.claim.machine.max_depth is None)

    @property
    def cuts(self) -> list[str]:
        """Each phrase names a subset of the calls, to which the search is limited."""
        if self.uses_offered_moves:
            return ["the moves that moves= offers"]
        return [cut for goal in self.claim.steps for cut in self.space(goal).cuts]

    def of_form(self, *forms: str) -> list[Goal]:
        return [goal for goal in self.goals if goal.form in forms]

    def why_exhausted(self, error: BaseException, states: int | None = None) -> str:
        if isinstance(error, MemoryError):
            return self.resources.out_of_memory(states)
        if isinstance(error, OutOfTime):
            reason = self.budget.deadline.reason
        else:
            reason = "not decided with this effort; --effort gives it more"
        return reason if states is None else f"{reason} (stopped at {states:,} states)"
