"""Concrete inputs, as text, so that the original and each mutant can read them with their own classes."""

from __future__ import annotations

import contextlib
import copy
import random
import time
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

from ruleproof.budget import Deadline
from ruleproof.declarations.types.model import Integer, Type
from ruleproof.driver.counterexamples.replay import NotReplayed, NotReproduced, replay_call
from ruleproof.mutation.planting import Configuration
from ruleproof.mutation.scenes import FAILURES, plays_for, random_scene
from ruleproof.mutation.timeouts import within
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.runtime import monitor
from ruleproof.runtime.arguments import read_arguments
from ruleproof.runtime.conformance import checker
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.literals import write

Arguments = dict[str, str]
CALL_SECONDS = 1.0
CHECKED_SECONDS = 15.0
"""For a call that has ended without its contracts and types, which may make it far slower."""
_MOST_CALLS, _FEWEST_CALLS, _MOST_DRAWS = 60, 8, 1500
_ALL_CALLS_SECONDS, _DRAW_SECONDS = 0.3, 3.0
_FROM_A_RUN = 0.8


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

    with contextlib.suppress(*FAILURES):
        within(_DRAW_SECONDS, draw)
    return found


def _draws(config: Configuration, claim: FunctionClaim, seed: int) -> Iterator[dict[str, Any]]:
    chance, plays = random.Random(f"{seed} {claim.subject}"), plays_for(config, claim, seed)
    deadline = Deadline(_DRAW_SECONDS * (1 + len(claim.parameters)))
    for _ in range(_MOST_DRAWS if claim.parameters else 1):
        scene, drawn = random_scene(plays, chance), {}
        pool = [*scene.values, *(chance.choice(scene.calls).values() if scene.calls else ())]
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
        with contextlib.suppress(*FAILURES):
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
    except FAILURES:
        return False


def passes(claim: FunctionClaim, arguments: Arguments, seconds: float = CALL_SECONDS / 2) -> bool:
    """Whether the claim is true of the arguments. It is of those that its types or preconditions exclude."""

    def run() -> bool:
        try:
            replay_call(claim, values_of(arguments, claim.parameters), ())
        except NotReproduced as problem:
            return not (problem.is_unsupported or isinstance(problem, NotReplayed))
        return False

    try:
        return within(seconds, run)
    except FAILURES:
        return False
