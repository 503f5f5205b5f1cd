"""Whether a step in CPython meets a goal about steps: `each_step`, `refines` or a measure."""

from __future__ import annotations

import contextlib
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.arguments import parts_with_paths
from ruleproof.runtime.choices import Picks, all_picks, for_all_picks
from ruleproof.runtime.literals import brief
from ruleproof.symbolic.obligations.arguments import argument_space
from ruleproof.symbolic.obligations.calls import calls_of, rows_in
from ruleproof.symbolic.obligations.state_keys import is_same_state
from ruleproof.symbolic.state.values import Refusal


class Undecided(Refusal):
    """No step of the abstract machine was found, but not all of them were tried."""


def complaint_about_step(
    claim: MachineClaim, goal: Goal, before: Any, after: Any, rows: Sequence[tuple[Any, ...]] = ()
) -> str | None:
    """Say how the step breaks the goal, if it does. What the goal's function raises is passed on.

    `rows` are the further arguments of an `each_step` to try, if they are known.
    """
    [function] = goal.functions
    if goal.form == "measure":
        claim.check_measure(goal, before, after)
    elif goal.form == "each_step":
        for row in rows or argument_space(claim, function):
            if not for_all_picks(partial(claim.value, function, (before, after), row)):
                named = (f"{name}={brief(each)}" for name, each in zip(function.parameters, row, strict=True))
                return f"{function.name} is false of the last step" + f", for {', '.join(named)}" * bool(row)
    else:
        abstract, old, new = (
            claim.abstract_of(goal),
            *(_retrieved(claim, goal, each) for each in (before, after)),
        )
        if not (is_same_state(old, new) or _is_step(abstract, old, new)):
            change = f"from {brief(old)} to {brief(new)}"
            return f"by {function.name} the last step goes {change}, and no step of {abstract.name} does"
    return None


def complaint_about_start(claim: MachineClaim, goal: Goal, state: Any) -> str | None:
    """Say how an initial state breaks a `refines`, if it does."""
    abstract, retrieved = claim.abstract_of(goal), _retrieved(claim, goal, state)
    if any(is_same_state(retrieved, each) for each in abstract.initials):
        return None
    if abstract.lacks_starts:
        raise Undecided(f"only some of the initial states of {abstract.name} are known")
    shown, own = brief(retrieved), dict(_settings("", retrieved))
    text = f"by {goal.functions[0].name} the initial state is {shown}, where {abstract.name} does not start"
    wanted = [dict(_settings("", each)) for each in abstract.initials]
    for name, value in own.items():
        if all(name in each and each[name] != value for each in wanted):
            here, there = (getattr(each, "__name__", each) for each in (value, wanted[0][name]))
            difference = f"is {here}, and in {abstract.name} {there if there != here else 'another'}"
            return f"{text}: {name} {difference}; the retrieve function must give the same"
    return text


def _settings(path: str, value: Any, depth: int = 8) -> Iterator[tuple[str, object]]:
    """Yield what decides how the collections in a state behave, and is none of their items."""
    where = f" of {path.lstrip('.')}" * bool(path)
    if isinstance(value, deque):
        yield f"the maxlen{where}", value.maxlen
    elif isinstance(value, defaultdict):
        yield f"the factory{where}", value.default_factory
    for part in parts_with_paths(path, value) if depth else ():
        yield from _settings(*part, depth - 1)


def _retrieved(claim: MachineClaim, goal: Goal, state: Any) -> Any:
    [retrieve] = goal.functions
    with Picks() as picks:
        found = claim.value(retrieve, state)
    if picks.written:
        raise Undecided(f"{retrieve.name} makes a free choice")
    claim.abstract_of(goal).check_state(found, f"the result of {retrieve.name}")
    return found


def _is_step(abstract: MachineClaim, before: Any, after: Any) -> bool:
    cuts: list[str] = []
    if any(is_same_state(each, after) for each in _successors(abstract, before, cuts)):
        return True
    if cuts:
        raise Undecided(f"a step seems to be none of {abstract.name}, but only {'; '.join(cuts)} was tried")
    return False


def _successors(claim: MachineClaim, state: Any, cuts: list[str]) -> Iterator[Any]:
    """A call that fails is no step. What is left out is added to `cuts`."""
    for operation in claim.operations:
        rows, left_out = rows_in(claim, operation, state)
        cuts += left_out or calls_of(claim, operation).doubts
        for row in rows:
            for picks in all_picks():
                successors = []
                with contextlib.suppress(Exception), picks:
                    if claim.is_enabled(state, operation, row):
                        successors.append(claim.step(state, operation, row))
                cuts += ["the first picks of a free choice"] * picks.is_partial
                yield from successors
