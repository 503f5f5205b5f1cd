"""A machine as a Hypothesis `RuleBasedStateMachine`.

There is one rule, which draws among the enabled moves. With a rule for each operation, Hypothesis
would switch some off for a whole run, and reject every run that needed one of them.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from ruleproof.budget import Deadline, OutOfBudget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.resources import Amount
from ruleproof.engines.sample.implementations import Implementation, Pairing
from ruleproof.engines.sample.novelty import Choices, Novelty, Row
from ruleproof.engines.sample.settings import quiet_settings, without_local_constants
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import (
    check_step,
    is_inside,
    listed_calls,
    move_cost,
    rows_to_try,
    run_length,
    with_drawn,
)
from ruleproof.engines.tallies import Sampled, Tally
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.language.games import Action
from ruleproof.language.machines import Machine
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run, machine_claim
from ruleproof.project.claims.subjects import Operation
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.literals import brief, write
from ruleproof.symbolic.obligations.arguments import accepts, argument_space, parameter_types
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

_UNLISTED_DRAWS = 3
_DRAW_COST = 500
"""Hypothesis itself takes about so many steps of a budget for each move."""


@dataclass
class _Tally(Tally):
    """What all the runs of one test have done so far."""

    deadline: Deadline = field(default_factory=Deadline)
    most_moves: float = math.inf
    """No run is started after so many moves, unless a failure is being shrunk."""
    most_runs: float = math.inf
    most_steps: float = math.inf
    is_over_budget: bool = False


class MachineTest(RuleBasedStateMachine):
    claim: MachineClaim
    tally: _Tally
    strategies: Strategies
    fired: Counter[str]
    implementation: Implementation | None = None

    @initialize(data=st.data())
    def start(self, data: st.DataObject) -> None:
        is_spent = self.fired.total() >= self.tally.most_moves or self.tally.runs >= self.tally.most_runs
        if is_spent and not self.tally.failures:
            self.tally.is_over_budget = True
            raise OutOfBudget
        initials = self.claim.initials
        self.initial = initials[data.draw(st.integers(0, len(initials) - 1))]
        self.pairing = self.implementation and Pairing(self.implementation, self.initial)
        self.state = self.pairing.states[0] if self.pairing else self.initial
        # Hypothesis favors small numbers, and so would seldom make the moves that a game lists last.
        self.chance = Random(data.draw(st.integers(), label="seed")) if self.claim.offers_moves else None
        self.actions: list[Action] = []
        self.states: list[str | None] = []
        self.picks = Picks()
        self.novelty = Novelty(self.claim, is_wanted=self.chance is None)
        with self._checking(self.claim.goals[0]):
            self.claim.check_state(self.state)
        self._check(self.state)

    @rule(data=st.data())
    def move(self, data: st.DataObject) -> None:
        if self.is_over or len(self.actions) >= self.tally.most_steps:
            return
        if not self.tally.deadline.left:
            self.tally.runs -= bool(self.actions)  # Only complete runs are reported.
            raise OutOfTime
        if (drawn := self._draw(data)) is None:
            self._finish()
            return
        step, arguments = drawn
        operation, before = step.subject, self.state
        assert isinstance(operation, Operation)
        if self.pairing and not self.pairing.allows(operation, arguments):
            return
        if hypothesis.currently_in_test_context() and hypothesis.control.current_build_context().is_final:
            hypothesis.note(f"{operation.name}({', '.join(map(brief, arguments))})")
        self.tally.runs += not self.actions
        self.novelty.note(before, step, arguments)
        self.actions.append(Action(operation.function, arguments))
        self.picks = Picks(chance=lambda count: data.draw(st.integers(0, count - 1), label="pick"))
        if self.pairing:
            before, self.state = self.pairing.step(operation, arguments)
        else:
            with self.picks, self._checking(step):
                self.state = self.claim.step(before, operation, arguments)
        self.states.append(write(self.state) if self.picks.made else None)
        self.fired[operation.name] += 1
        self._check(before, self.state)

    def _check(self, *states: Any) -> None:
        """Check the start of a run, or the step between two states."""
        for goal in self._goals("measure", "each_step", "refines"):
            with self._checking(goal):
                check_step(self.claim, goal, *states)
        self._check_invariants()
        self.is_over = not is_inside(self.claim, self.state)

    def _goals(self, *forms: str) -> list[Goal]:
        return [goal for goal in self.claim.goals if goal.form in forms and not goal.meant_to_fail]

    @contextmanager
    def _checking(self, goal: Goal, *last: Action) -> Iterator[None]:
        """An exception inside is a failure of the goal, on the run so far."""
        try:
            yield
        except Exception:
            actions, states = (*self.actions, *last), tuple(self.states)
            self.tally.failures = {goal: Run(self.initial, actions, states=states, picks=self.picks.written)}
            raise

    def _draw(self, data: st.DataObject) -> tuple[Goal, Row] | None:
        """A game's offered moves are nearly always enabled, so only the one that is drawn is tested."""
        is_offered = self.claim.offers_moves
        choices = self._offered() if is_offered else self._enabled(data)
        while choices := [(step, rows) for step, rows in choices if rows]:
            preferred = self.novelty.preferred(self.state, choices)
            step, rows = preferred[data.draw(st.integers(0, len(preferred) - 1), label="operation")]
            shift = self.chance.randrange(len(rows)) if self.chance else 0
            row = rows[(data.draw(st.integers(0, len(rows) - 1), label="move") + shift) % len(rows)]
            if not is_offered or self._is_enabled(step, row):
                return step, row
            dict(choices)[step].remove(row)
        return None

    def _offered(self) -> Choices:
        offered = enabled_actions(self.claim, self.state)
        return [
            (step, [action.arguments for action in offered if action.operation == operation.function])
            for step, operation in zip(self.claim.steps, self.claim.operations, strict=True)
        ]

    def _enabled(self, data: st.DataObject) -> Choices:
        choices, self.has_all_calls = [], True
        for step, operation in zip(self.claim.steps, self.claim.operations, strict=True):
            listed, is_whole = rows_to_try(self.claim, operation, self.state)
            candidates, calls = list(listed), listed_calls(self.claim, operation)
            self.has_all_calls &= is_whole
            # A precondition may raise on a value that is not in the state, before it asks whether it is.
            if not is_whole or (calls and calls.sources and calls.can_be_listed):
                rows = st.tuples(*map(self.strategies.of, parameter_types(self.claim, operation).values()))
                guesses = [data.draw(rows, label="candidate") for _ in range(_UNLISTED_DRAWS)]
                candidates += guesses
                if calls and calls.sources and listed and not is_whole:
                    drawn = listed[data.draw(st.integers(0, len(listed) - 1), label="from the state")]
                    candidates += (with_drawn(calls, each, drawn) for each in guesses)
            choices.append((step, [row for row in candidates if self._is_enabled(step, row)]))
        return choices

    def _is_enabled(self, step: Goal, row: Row) -> bool:
        assert isinstance(step.subject, Operation)
        with self._checking(step, Action(step.subject.function, row)):
            return self.claim.is_enabled(self.state, step.subject, row)

    def _finish(self) -> None:
        if self.claim.offers_moves or self.has_all_calls:
            self.is_over = True
            self.tally.runs += not self.actions
            self.tally.ended += 1
            for goal in self._goals("deadlock"):
                with self._checking(goal):
                    if not accepts(self.claim, goal, self.state):
                        state = brief(self.state)
                        raise AssertionError(f"nothing is enabled, and the state is not final: {state}")

    def _check_invariants(self) -> None:
        for goal in self._goals("always"):
            invariant = goal.subject
            assert invariant is not None
            with self._checking(goal):
                for row in argument_space(self.claim, invariant):
                    if not self.claim.value(invariant, self.state, row):
                        raise AssertionError(f"the invariant {invariant.name} is false: {brief(self.state)}")


def _build(claim: MachineClaim, tally: _Tally) -> type[MachineTest]:
    strategies = Strategies()
    # A type that cannot be drawn or listed is refused here, and not in the middle of a run.
    for operation in claim.operations:
        calls = listed_calls(claim, operation)
        for described in operation.parameters.values() if calls is None or calls.listed.cuts else ():
            strategies.of(described)
    for goal in claim.goals:
        if goal.form == "always" and goal.subject is not None:
            argument_space(claim, goal.subject)
    tally.fired.update(dict.fromkeys((each.name for each in claim.operations), 0))
    members = {"claim": claim, "tally": tally, "strategies": strategies}
    return type(claim.name, (MachineTest,), members | {"fired": tally.fired})


def standalone_state_machine(
    machine: Machine[Any], factory: Callable[..., Any] | None, retrieve: Callable[[Any], Any] | None
) -> type[RuleBasedStateMachine]:
    if factory is None and retrieve is not None:
        raise RuleproofError("retrieve= needs implementation=, which makes the object that it is called on")
    if not isinstance(machine, Machine):
        raise RuleproofError(f"state_machine takes a Machine or a Game, not {machine!r}")
    claim = machine_claim(machine)
    try:
        test = _build(claim, _Tally())
    except Refusal as refusal:
        raise RuleproofError(str(refusal)) from None
    test.implementation = None if factory is None else Implementation(claim, factory, retrieve)
    test.TestCase.settings = hypothesis.settings(
        stateful_step_count=run_length(claim, Deadline()),
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[phase for phase in hypothesis.Phase if phase is not hypothesis.Phase.explain],
    )
    return test


def sample_machine(
    claim: MachineClaim, runs: int, steps: float, deadline: Deadline, seed: int, limit: Amount | None = None
) -> Sampled:
    """Make about `runs` random runs, or fewer once their moves have cost `steps` or the time is up."""
    tally = _Tally(deadline=deadline)
    if limit is not None:
        tally.most_runs, tally.most_steps = runs if limit.runs else math.inf, limit.steps or math.inf
    finding = _finding(claim, runs, steps, tally, seed)
    return Sampled(finding, Tally() + tally)


def _finding(claim: MachineClaim, runs: int, steps: float, tally: _Tally, seed: int) -> Finding:
    try:
        test = _build(claim, tally)
        tally.most_moves = steps / (_DRAW_COST + move_cost(claim))
        length = min(run_length(claim, tally.deadline), tally.most_steps + 1)  # The start counts as a step.
        settings = quiet_settings(runs, stateful_step_count=length)
        with without_local_constants():
            run_state_machine_as_test(hypothesis.seed(seed)(test), settings=settings)
    except (Refusal, NotExecutable) as refusal:
        return Finding(Verdict.UNSUPPORTED, UnmodelledPath(str(refusal), claim.place).text)
    except (Exception, OutOfTime, OutOfBudget) as error:
        # Hypothesis may report an interrupted run as a flaky one, so the tally tells the cause.
        if tally.failures:
            return Finding(Verdict.REFUTED)
        if not (tally.deadline.left or tally.runs):
            return Finding(Verdict.UNKNOWN, tally.deadline.reason)
        if tally.deadline.left and not tally.is_over_budget:
            return Finding(Verdict.UNKNOWN, f"moves could not be drawn: {error}")
    return Finding(Verdict.TESTED)
