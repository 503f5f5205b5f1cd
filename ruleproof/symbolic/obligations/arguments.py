"""The arguments to try for an operation or a predicate, in an engine that goes through them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.caching import cache
from ruleproof.declarations.types.model import Integer, Type
from ruleproof.logic import Domain
from ruleproof.project.claims.coverage import limits_of_inputs
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime.enumeration import MOST_CANDIDATES, Values, listed_values
from ruleproof.runtime.truncation import bounds_of, truncated
from ruleproof.symbolic.obligations.inputs import narrower
from ruleproof.symbolic.obligations.transitions import Transitions
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import ABSENT, Refusal

REACH = 3
"""How far from zero the values of an unbounded parameter are tried."""


@dataclass(frozen=True)
class ArgumentSpace:
    columns: tuple[Values, ...]
    """The values of each parameter."""
    cuts: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return math.prod(map(len, self.columns))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return itertools.product(*self.columns)

    def __getitem__(self, number: int) -> tuple[Any, ...]:
        """The row that iteration gives at this position."""
        row = []
        for column in reversed(self.columns):
            number, digit = divmod(number, len(column))
            row.append(column[digit])
        return tuple(reversed(row))


@cache
def argument_space(
    claim: MachineClaim, subject: OverState, drawn: frozenset[str] = frozenset()
) -> ArgumentSpace:
    """The arguments to try. Raises `Refusal` if a type has values that cannot be listed, even in part.

    A parameter that is `drawn` from the state has a placeholder for its one value.
    """
    columns, cuts = [], []
    for name, described in parameter_types(claim, subject).items():
        values = (ABSENT,) if name in drawn else listed_values(described)
        if values is None:
            values, bounds = _small_values(described)
            cuts.append(f"{name} of {subject.name} in {bounds}")
        if values is None:
            raise Refusal(
                f"{name} of {subject.name} has too many values to try each; narrow its type, {described}, "
                f"or require that it is in some part of the state"
            )
        columns.append(values)
        cuts += () if name in drawn else limits_of_inputs(described)
    space = ArgumentSpace(tuple(columns), tuple(cuts))
    if space.count > 4 * MOST_CANDIDATES:
        raise Refusal(
            f"{subject.name} has {space.count:,} combinations of arguments, too many to try in every state"
        )
    return space


def _small_values(described: Type) -> tuple[Values | None, str]:
    """The most values of an infinite type that can be listed, and their bounds in words."""
    for reach in range(REACH, 0, -1):
        if (values := listed_values(part := truncated(described, reach))) is not None:
            break
    return values, str(part) if isinstance(
        part, Integer
    ) else f"a few small values{bounds_of(described, reach)}"


def ranging(goal: Goal) -> OverState:
    """Of a goal's predicates, the one that has all the parameters over which the goal ranges."""
    wide, *others = sorted(goal.functions, key=lambda each: -len(each.parameters))
    for narrow in others:
        if any(str(wide.parameters.get(name)) != str(each) for name, each in narrow.parameters.items()):
            raise Refusal(
                f"give the parameters that {wide.name} and {narrow.name} share the same names and types, "
                "and let one of the two have them all"
            )
    return wide


def own_arguments(goal: Goal, predicate: OverState, row: tuple[Any, ...]) -> tuple[Any, ...]:
    named = dict(zip(ranging(goal).parameters, row, strict=True))
    return tuple(named[name] for name in predicate.parameters)


def accepts(claim: MachineClaim, deadlock: Goal | None, state: Any) -> bool:
    """Whether `final` holds of the state, for each value of its further parameters."""
    if deadlock is None:
        return True
    final = deadlock.subject
    return final is not None and all(claim.value(final, state, row) for row in argument_space(claim, final))


@cache
def parameter_types(claim: MachineClaim, subject: OverState) -> dict[str, Type]:
    """The parameters' types, with the bounds that preconditions put on integers in every state."""
    types = subject.parameters
    if not (
        isinstance(subject, Operation)
        and any(isinstance(t, Integer) and t.domain.size > 64 for t in types.values())
    ):
        return types
    try:
        system = Transitions(claim, Limits(), Budget(), is_native=False)
        inputs = system.arguments(subject, "argument ")
    except Refusal:
        return types
    if system.layout.cuts or inputs.layout.cuts:
        return types
    test = system.enabled(subject, list(inputs.values.values()))
    domains = (
        narrower(
            logic.both(
                system.valid, logic.any_of([test.holds, test.failure, test.is_unsure, test.is_excluded])
            ),
            {},
        )
        or {}
    )
    return {
        name: Integer(Domain(*domains[key][:2]))
        if isinstance(each, Integer) and (key := f"argument {name}") in domains
        else each
        for name, each in types.items()
    }


def accepts_all(claim: MachineClaim, final: OverState, budget: Budget) -> bool:
    """Whether the types alone make `final` true."""
    try:
        system = Transitions(claim, Limits(), budget, is_native=False)
        tests = (system.predicate(final, row) for row in argument_space(claim, final))
        return not system.layout.cuts and all(each.is_certain is logic.TRUE for each in tests)
    except Refusal:
        return False
