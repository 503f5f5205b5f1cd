"""Concrete inputs, as text, so that the original and each mutant can read them with their own classes."""

from __future__ import annotations

import contextlib
import copy
import random
import time
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.declarations.types.classes import is_record
from ruleproof.declarations.types.model import Integer, Type
from ruleproof.language.errors import NotExecutable
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.timeouts import within
from ruleproof.project.claims.discovery import claims_of
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import read_arguments
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import fields_of, write
from ruleproof.symbolic.obligations.calls import enabled_actions

Arguments = dict[str, str]
CALL_SECONDS = 1.0
_MOST_CALLS, _FEWEST_CALLS, _MOST_DRAWS = 60, 8, 1500
_ALL_CALLS_SECONDS, _DRAW_SECONDS, _WALK_SECONDS = 0.3, 3.0, 3.0
_RUNS, _LONGEST_RUN = 3, 120
_FROM_A_RUN = 0.8
_FAILURES = (Exception, SystemExit, OutOfTime, NotExecutable)


class Walk(NamedTuple):
    initial: int
    steps: list[tuple[int, Arguments]]
    """Each step is the position of an operation and its arguments."""
    value_pools: list[list[Any]]
    """For each state, its parts and the arguments of the step that leaves it."""


def values_of(arguments: Arguments, types: Mapping[str, Type]) -> dict[str, Any]:
    return read_arguments(arguments, types)


def is_valid(claim: FunctionClaim, values: Mapping[str, Any]) -> bool:
    """Whether the values are within their types and invariants, and meet the preconditions."""
    try:
        if not all(checker(expected)(values[name]) for name, expected in claim.parameters.items()):
            return False
        if not claim.admits(values):
            return False
        monitor.monitored(monitor.check_deeply, list(values.values()))
    except Exception:
        return False
    return True


def _parts(value: Any, depth: int = 3) -> Iterator[Any]:
    yield value
    if depth and (is_record(type(value)) or (isinstance(value, tuple | list) and len(value) < 8)):
        for part in fields_of(value).values() if is_record(type(value)) else value:
            yield from _parts(part, depth - 1)


@cache
def walks_of(machine: MachineClaim, seed: int) -> list[Walk]:
    """Make random runs, each of which stops short of a step that fails."""
    chance, deadline, walks = random.Random(seed), Deadline(_WALK_SECONDS), list[Walk]()

    def extend(walk: Walk) -> None:
        state = machine.initials[walk.initial]
        while len(walk.steps) < _LONGEST_RUN and deadline.left:
            walk.value_pools.append(list(_parts(state)))
            if not (actions := enabled_actions(machine, state)):
                return
            operation = machine.operation_of(action := chance.choice(actions))
            walk.value_pools[-1] += action.arguments
            state = machine.step(state, operation, action.arguments)
            written = dict(zip(operation.parameters, map(write, action.arguments), strict=True))
            walk.steps.append((machine.operations.index(operation), written))

    while len(walks) < _RUNS and deadline.left:
        walks.append(Walk(chance.randrange(len(machine.initials)), [], []))
        with contextlib.suppress(*_FAILURES):
            within(2 * _WALK_SECONDS, partial(extend, walks[-1]))
    return walks


def _value_pools(config: Configuration, claim: FunctionClaim, seed: int) -> list[list[Any]]:
    """Gather values from runs of the machines whose states have a part that the function takes."""
    spec = config.original()
    wanted = {str(each) for each in claim.parameters.values() if not each.is_scalar or each.parts()}
    return [
        pool
        for module in config.modules
        for machine in claims_of(spec.module(module)).values()
        if isinstance(machine, MachineClaim) and not machine.meant_to_fail
        if wanted & set(map(str, machine.state_type.walk()))
        for walk in walks_of(machine, seed)
        for pool in walk.value_pools
    ]


@cache
def _some_values(described: Type, seed: int) -> list[Any]:
    if described.is_scalar and (listed := listed_values(described)) is not None:
        return list(listed)
    import hypothesis

    from ruleproof.engines.sample.settings import quiet_settings, without_local_constants
    from ruleproof.engines.sample.strategies import Strategies

    found: list[Any] = []
    if isinstance(described, Integer):
        found += 4 * [each for each in range(-3, 11) if described.domain.has(each)]

    def draw() -> None:
        def keep(value: Any) -> None:
            found.append(value)

        test = hypothesis.given(Strategies().of(described))(keep)
        with without_local_constants():
            hypothesis.seed(seed)(quiet_settings(_MOST_CALLS)(test))()

    with contextlib.suppress(*_FAILURES):
        within(_DRAW_SECONDS, draw)
    return found


def _draws(config: Configuration, claim: FunctionClaim, seed: int) -> Iterator[dict[str, Any]]:
    chance, value_pools = random.Random(f"{seed} {claim.subject}"), _value_pools(config, claim, seed)
    deadline = Deadline(_DRAW_SECONDS * (1 + len(claim.parameters)))
    for _ in range(_MOST_DRAWS if claim.parameters else 1):
        pool, drawn = chance.choice(value_pools or [[]]), {}
        for name, described in claim.parameters.items():
            fitting = list(filter(checker(described), pool))
            if not fitting or (described.is_scalar and chance.random() > _FROM_A_RUN):
                fitting = _some_values(described, seed) or fitting
            if not fitting or not deadline.left:
                return
            drawn[name] = chance.choice(fitting)
        yield drawn


@cache
def calls_of(config: Configuration, claim: FunctionClaim, seed: int) -> list[Arguments]:
    """Find valid inputs on which the original succeeds, few enough for every mutant, shortest first."""
    found, seen, spent = list[Arguments](), set[str](), 0.0
    for drawn in _draws(config, claim, seed):
        if len(found) >= _MOST_CALLS or (len(found) >= _FEWEST_CALLS and spent > _ALL_CALLS_SECONDS):
            break
        with contextlib.suppress(*_FAILURES):
            if not within(CALL_SECONDS, partial(claim.admits, copy.copy(drawn))):
                continue
            arguments = {name: write(value) for name, value in drawn.items()}
            if repr(arguments) not in seen:
                seen.add(repr(arguments))
                started = time.process_time()
                found += [arguments] * succeeds(claim, arguments)
                spent += time.process_time() - started
        if spent > _DRAW_SECONDS:
            break
    return sorted(found, key=lambda each: len(repr(each)))


def succeeds(claim: FunctionClaim, arguments: Arguments) -> bool:
    """Whether the claim holds on the arguments, in well under the time that a mutant gets."""

    def run() -> bool:
        if not is_valid(claim, values := values_of(arguments, claim.parameters)):
            return False
        claim.run(values)
        return True

    try:
        return within(CALL_SECONDS / 2, run)
    except _FAILURES:
        return False
