"""Tests a contract or a theorem on random inputs: first ones that grow step by step, then Hypothesis's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import partial
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.declarations.types.model import Integer, Record, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.growing import LONGEST, Grower, Scale, can_be_large, can_be_long, levels_for
from ruleproof.engines.sample.guard import SMALL, Guard, TooCostly
from ruleproof.engines.sample.settings import quiet_settings
from ruleproof.engines.sample.shrinking import shrunk
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.trials import MOST_RETRIED, Trial
from ruleproof.engines.sample.walks import random_runs
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

EXAMPLES = 200
MAY_NEVER_END = "may never end"
_RUNS_FOR_STATES = 12
_STEPS_FOR_NARROWING = 3 * SECOND
_DRAWS_PER_LEVEL = 3
_LONGEST_IN_A_MIX = 50
_LINES_FOR_GROWING = _LINES_FOR_SHRINKING = 8_000_000


def _narrowed_types(claim: FunctionClaim, deadline: Deadline) -> dict[str, Type]:
    """Bound integers by the preconditions, since `1000 < x < 1010` would reject nearly every draw."""
    types = dict(claim.parameters)
    if claim.declaration.contracts.alternatives and any(isinstance(each, Integer) for each in types.values()):
        try:
            ranges = Obligations(claim, Limits(), Budget(deadline, _STEPS_FOR_NARROWING)).integer_ranges()
        except (Refusal, OutOfBudget, OutOfTime, RecursionError):
            return types
        types |= {name: Integer(each) for name, each in ranges.items() if isinstance(types[name], Integer)}
    return types


def _reachable_states(
    machines: Sequence[MachineClaim], deadline: Deadline, seed: int
) -> dict[type, list[Any]]:
    """Early states come first, so that shrinking moves toward the start."""
    found: dict[type, list[Any]] = {}
    for machine in machines:
        if isinstance(machine.state_type, Record):
            runs = random_runs(machine, _RUNS_FOR_STATES, deadline, seed)
            states = [run[at] for at in range(max(map(len, runs))) for run in runs if at < len(run)]
            for record in (each for state in states for each in _records_in(state)):
                found.setdefault(type(record), []).append(record)
    return found


def _records_in(value: Any) -> Iterator[Any]:
    """Yield a state and the immutable records among its fields, such as a game's position."""
    yield value
    for each in fields(value) if is_dataclass(value) else ():
        if is_dataclass(part := getattr(value, each.name)) and part.__dataclass_params__.frozen:  # type: ignore[union-attr]
            yield from _records_in(part)


def _scales(
    types: dict[str, Type], levels: Sequence[int], chance: Random, is_spent: Callable[[], bool]
) -> Iterator[dict[str, Scale]]:
    """At each level, one argument grows in one respect, and then all of them do.

    So the guard learns which of them are costly, and the others can go on growing.
    """
    long = [name for name, each in types.items() if can_be_long(each)]
    large = [name for name, each in types.items() if can_be_large(each)]
    latest = 0
    yield from [{}] * SMALL * bool(long or large)
    for at, level in enumerate(levels):
        if is_spent() and level < 3 * latest:
            continue
        latest, grown = level, long * (level <= LONGEST and not is_spent())
        alone = [{name: Scale(length=level)} for name in grown]
        alone += [{name: Scale(number=level)} for name in large]
        yield from alone * (1 if is_spent() else _DRAWS_PER_LEVEL)
        if len(alone) > 1 and not is_spent():
            yield from [dict.fromkeys(grown, Scale(length=level))] * _DRAWS_PER_LEVEL * (len(grown) > 1)
            yield from [dict.fromkeys(types, Scale(level if grown else SMALL, level))] * _DRAWS_PER_LEVEL
            lengths = [each for each in levels[: at + 1] if each <= _LONGEST_IN_A_MIX]
            yield {name: Scale(chance.choice(lengths), chance.choice(levels[: at + 1])) for name in types}


def _test_growing(trial: Trial, types: dict[str, Type], strategies: Strategies, seed: int) -> None:
    """Try ever larger inputs, and shrink the first that fails."""
    chance, guard, names = Random(seed), trial.guard, list(types)
    grower, levels = Grower(chance, strategies.examples), levels_for([trial.claim.function])
    for scales in _scales(types, levels, chance, lambda: guard.spent > _LINES_FOR_GROWING):
        asked = {(name, f"asked {at}"): float(n) for name in scales for at, n in enumerate(scales[name][:2])}
        try:  # Invariants and predicates run on a value while it is made.
            drawn = guard.run(
                partial(grower.arguments, types, scales), {key: n for key, n in asked.items() if n > SMALL}
            )
        except (Exception, TooCostly):
            continue
        if trial.fails(drawn, start := chance.randrange(MOST_RETRIED)):
            break
    else:
        return
    most = guard.spent + _LINES_FOR_SHRINKING

    def fails(row: tuple[Any, ...]) -> bool:
        if guard.spent > most:
            raise OutOfBudget
        return trial.fails(dict(zip(names, row, strict=True)), start)

    with contextlib.suppress(OutOfBudget):
        shrunk(tuple((trial.failing or drawn).values()), list(types.values()), fails)


def sample_function(
    claim: FunctionClaim, machines: Sequence[MachineClaim], deadline: Deadline, seed: int
) -> Finding:
    try:
        if claim.is_variadic:
            raise Refusal("a claim about *args or **kwargs cannot be tested; take a tuple instead")
        types = _narrowed_types(claim, deadline)
        strategies = Strategies(_reachable_states(machines, deadline, seed))
        inputs = st.fixed_dictionaries({name: strategies.of(each) for name, each in types.items()})
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), claim.place).text)
    trial = Trial(claim, types, deadline, Guard(deadline))

    @hypothesis.seed(seed)
    @quiet_settings(EXAMPLES)
    @hypothesis.given(inputs, st.integers(0, MOST_RETRIED))
    def test(drawn: dict[str, Any], start: int) -> None:
        hypothesis.assume(trial(drawn, start))

    try:
        if trial.can_grow:
            _test_growing(trial, types, strategies, seed)
        if trial.failing is None:
            trial.guard.lower_ceilings()
            test()
    except (Exception, OutOfTime, NotExecutable) as error:
        if trial.failing is None and not isinstance(error, Unsatisfiable):
            if isinstance(error, NotExecutable):
                return Finding(Verdict.UNSUPPORTED, str(error))
            is_late = isinstance(error, OutOfTime)
            return Finding(
                Verdict.UNKNOWN, deadline.reason if is_late else f"inputs could not be drawn: {error}"
            )
    if trial.failing is not None:
        return Finding(Verdict.REFUTED, arguments=trial.failing, picks=trial.picks)
    if trial.guard.endless:
        return Finding(Verdict.UNKNOWN, f"{claim.subject}({trial.guard.endless[0]}) {MAY_NEVER_END}")
    if not trial.passes:
        return Finding(Verdict.UNKNOWN, "no random input met the invariants and the preconditions")
    return Finding(Verdict.TESTED, trial.extent)
