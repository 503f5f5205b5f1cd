"""Tests a contract or a theorem on random inputs."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from ruleproof.budget import SECOND, Budget, Deadline, OutOfBudget, OutOfTime
from ruleproof.declarations.types.model import Integer, Record, Type
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.settings import quiet_settings
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import random_runs
from ruleproof.language.errors import NotExecutable
from ruleproof.project.claims.functions import FunctionClaim
from ruleproof.project.claims.machines import MachineClaim
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.enumeration import listed_values
from ruleproof.runtime.monitor import check_deeply, monitored
from ruleproof.symbolic.obligations.functions import Obligations
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.limits import Limits
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

EXAMPLES = 200
_RUNS_FOR_STATES = 12
_STEPS_FOR_NARROWING = 3 * SECOND
_MOST_RETRIED = 512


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


class _Trial:
    def __init__(self, claim: FunctionClaim, types: dict[str, Type], deadline: Deadline) -> None:
        self.claim, self.deadline = claim, deadline
        self.passes = 0
        parts = (part for each in types.values() for part in each.walk())
        self._has_invariants = any(isinstance(part, Record) and part.invariants for part in parts)
        self.failing: dict[str, Any] | None = None
        self.picks: tuple[str, ...] = ()
        listed = {name: listed_values(each) or () for name, each in types.items() if each.is_scalar}
        small = [(name, values) for name, values in listed.items() if 1 < len(values) <= _MOST_RETRIED]
        self._retried = small[-1] if small else ("", ())

    def _admitted(self, arguments: dict[str, Any], start: int) -> dict[str, Any] | None:
        """If the preconditions reject the draw, try the other values of one small parameter."""
        name, values = self._retried
        others = ({**arguments, name: values[(start + at) % len(values)]} for at in range(len(values)))
        for candidate in (arguments, *others):
            try:
                if self._has_invariants and candidate is arguments:
                    monitored(check_deeply, list(candidate.values()))
                if self.claim.admits(candidate):
                    return candidate
            except Exception:
                self.failing = candidate
                raise
        return None

    def __call__(self, drawn: dict[str, Any], start: int) -> None:
        self.deadline.check()
        arguments = self._admitted(drawn, start)
        if arguments is None:
            hypothesis.reject()
        try:
            with Picks(chance=Random(start).randrange) as picks:
                self.claim.run(copy.deepcopy(arguments) if self.claim.mutable_parameters else arguments)
        except Exception:
            self.failing, self.picks = arguments, picks.written
            raise
        self.passes += 1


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
    trial = _Trial(claim, types, deadline)

    @hypothesis.seed(seed)
    @quiet_settings(EXAMPLES)
    @hypothesis.given(inputs, st.integers(0, _MOST_RETRIED))
    def test(drawn: dict[str, Any], start: int) -> None:
        trial(drawn, start)

    try:
        test()
    except (Exception, OutOfTime, NotExecutable) as error:
        if trial.failing is not None:
            return Finding(Verdict.REFUTED, arguments=trial.failing, picks=trial.picks)
        if isinstance(error, NotExecutable):
            return Finding(Verdict.UNSUPPORTED, str(error))
        if isinstance(error, OutOfTime):
            return Finding(Verdict.UNKNOWN, deadline.reason)
        if not isinstance(error, Unsatisfiable):
            return Finding(Verdict.UNKNOWN, f"inputs could not be drawn: {error}")
    if not trial.passes:
        return Finding(Verdict.UNKNOWN, "no random input met the invariants and the preconditions")
    return Finding(Verdict.TESTED, f"{trial.passes} random inputs")
