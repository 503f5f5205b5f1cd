"""What a search is asked to decide, and within which limits."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ruleproof.budget import Budget, OutOfBudget, OutOfTime
from ruleproof.engines.resources import Resources
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.symbolic.obligations.arguments import ArgumentSpace, argument_space, own_arguments, ranging
from ruleproof.symbolic.obligations.calls import Calls, calls_of
from ruleproof.symbolic.obligations.sources import Source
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
    undrawn: Mapping[Operation, str] = field(default_factory=dict)
    """The operations whose arguments could not be drawn from some state, each with the reason."""
    is_symmetric: bool = True
    """Whether one state may stand for all its renamings, where that is shown to be sound."""
    why_asymmetric: str | None = None
    announce: Callable[[str], None] = lambda text: None
    """Is told why the machine is not compiled, as soon as a search in CPython proves to take a while."""

    @property
    def constraint(self) -> OverState | None:
        """A game's value does not depend on how far its checks go."""
        return None if self.keeps_graph else self.claim.constraint

    def is_inside(self, state: Any) -> bool:
        return self.constraint is None or self.claim.is_inside(state)

    @cached_property
    def initials(self) -> Sequence[Any]:
        """Those within the constraint."""
        return list(filter(self.is_inside, self.start or self.claim.initials))

    @property
    def starts_outside(self) -> list[Any]:
        inside = set(map(id, self.initials))
        return [each for each in self.start or self.claim.initials if id(each) not in inside]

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

    def calls(self, step: Goal, claim: MachineClaim | None = None) -> Calls:
        """The calls of an operation of this machine, or of one that it refines."""
        assert isinstance(step.subject, Operation)
        return calls_of(claim or self.claim, step.subject, draws=step.subject not in self.undrawn)

    def space(self, goal: Goal) -> ArgumentSpace:
        """The arguments that are listed."""
        return self.calls(goal).listed if goal.form == "step" else argument_space(self.claim, ranging(goal))

    @cached_property
    def uses_offered_moves(self) -> bool:
        """Whether CPython is to try just the moves that `moves=` offers.

        That is for arguments which can neither be listed nor drawn in native code; and for those that are
        many, if a depth makes the verdict `bounded` anyway.
        """
        if not self.claim.offers_moves:
            return False
        if any(source.is_rows for each in self.undrawn for source in self._sources_of(each)):
            return True
        is_shallow = not (self.max_depth is None and self.claim.machine.max_depth is None)
        try:
            spaces = (argument_space(self.claim, each) for each in self.claim.operations)
            return is_shallow and sum(each.count for each in spaces) > _MOST_TRIED
        except Refusal:
            if is_shallow or self.keeps_graph:
                return True
        try:
            return not all(map(self.calls, self.claim.steps))
        except Refusal:
            return True

    def _sources_of(self, operation: Operation) -> Sequence[Source]:
        return calls_of(self.claim, operation).sources if operation in self.claim.operations else ()

    @property
    def cuts(self) -> list[str]:
        """Each phrase names a subset of the calls, to which the search is limited."""
        if self.uses_offered_moves:
            return ["the moves that moves= offers"]
        return [cut for goal in self.claim.steps for cut in self.space(goal).cuts]

    def cuts_in_abstract(self, goal: Goal) -> list[str]:
        """The limits on the steps that are tried of the machine which a `refines` names."""
        abstract = self.claim.abstract_of(goal)
        return [cut for step in abstract.steps for cut in self.calls(step, abstract).doubts]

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
