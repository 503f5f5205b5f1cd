"""A machine as a Hypothesis `RuleBasedStateMachine`.

There is one rule, which draws among the enabled moves. With a rule for each operation, Hypothesis
would switch some off for a whole run, and reject every run that needed one of them.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.novelty import Choices, Novelty, Row
from ruleproof.engines.sample.running import quiet_settings
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import LONGEST_RUN, random_runs
from ruleproof.language.errors import NotExecutable, RuleproofError
from ruleproof.language.games import Action, Game
from ruleproof.language.machines import Machine
from ruleproof.project.claims.machines import Goal, MachineClaim, Operation, OverState, Run, machine_claim
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.literals import brief, write
from ruleproof.symbolic.arguments import (
    ArgumentSpace,
    accepts,
    argument_space,
    enabled_actions,
    parameter_types,
)
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.values import Refusal
from ruleproof.verdicts import Verdict

_STEPS_OF_AN_ENDLESS_RUN = 100
_DRAWS_OF_UNLISTED_ARGUMENTS = 3
_SECONDS_A_STEP = 0.0005
"""About what Hypothesis itself takes."""

_MOST_LISTED_ARGUMENTS = 5000


@dataclass
class Log:
    deadline: Deadline = field(default_factory=Deadline)
    fired: Counter[str] = field(default_factory=Counter)
    runs: int = 0
    ended: int = 0
    failure: tuple[Goal, Run] | None = None


class Play(RuleBasedStateMachine):
    claim: MachineClaim
    log: Log
    spaces: dict[Operation, ArgumentSpace | None]
    """None where the arguments are too many to list."""
    strategies: Strategies
    fired: Counter[str]
    """How often each operation has run."""

    @initialize(data=st.data())
    def start(self, data: st.DataObject) -> None:
        self.initial = self.state = self.claim.initials[
            data.draw(st.integers(0, len(self.claim.initials) - 1))
        ]
        # Hypothesis favors small numbers, and so would seldom make the moves that a game lists last.
        self.chance = Random(data.draw(st.integers(), label="seed")) if _offers_moves(self.claim) else None
        self.actions: list[Action] = []
        self.states: list[str | None] = []
        self.picks = Picks()
        self.is_over = False
        self.novelty = Novelty(self.claim, is_wanted=self.chance is None)
        self._checking(self.claim.goals[0], self.claim.check_state, self.state)
        self._check_invariants()

    @rule(data=st.data())
    def move(self, data: st.DataObject) -> None:
        self.log.deadline.check()
        if self.is_over:
            return
        if (drawn := self._draw(data)) is None:
            self._finish()
            return
        step, arguments = drawn
        operation = step.subject
        before = self.state
        assert isinstance(operation, Operation)
        if hypothesis.currently_in_test_context() and hypothesis.control.current_build_context().is_final:
            hypothesis.note(f"{operation.name}({', '.join(map(brief, arguments))})")
        self.log.runs += not self.actions
        self.novelty.note(before, step, arguments)
        self.actions.append(Action(operation.function, arguments))
        with Picks(chance=lambda count: data.draw(st.integers(0, count - 1), label="pick")) as self.picks:
            self.state = self._checking(step, self.claim.step, before, operation, arguments)
        self.states.append(write(self.state) if self.picks.made else None)
        self.fired[operation.name] += 1
        for goal in self._goals("measure"):
            self._checking(goal, self.claim.check_measure, goal, before, self.state)
        self._check_invariants()

    def _goals(self, form: str) -> list[Goal]:
        return [goal for goal in self.claim.goals if goal.form == form and not goal.meant_to_fail]

    def _checking(self, goal: Goal, check: Any, *args: Any, last: Sequence[Action] = ()) -> Any:
        try:
            return check(*args)
        except Exception:
            run = Run(
                self.initial, (*self.actions, *last), states=tuple(self.states), picks=self.picks.written
            )
            self.log.failure = goal, run
            raise

    def _draw(self, data: st.DataObject) -> tuple[Goal, Row] | None:
        """A game's offered moves are nearly always enabled, so only the one that is drawn is tested."""
        is_offered = _offers_moves(self.claim)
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
        choices = []
        for step, operation in zip(self.claim.steps, self.claim.operations, strict=True):
            candidates = [*(self.spaces[operation] or ()), *self._drawn(data, operation)]
            choices.append((step, [row for row in candidates if self._is_enabled(step, row)]))
        return choices

    def _is_enabled(self, step: Goal, row: Row) -> bool:
        assert step.subject is not None
        last = [Action(step.subject.function, row)]
        return bool(self._checking(step, self.claim.is_enabled, self.state, step.subject, row, last=last))

    def _drawn(self, data: st.DataObject, operation: Operation) -> list[tuple[Any, ...]]:
        if self._is_listed(operation):
            return []
        row = st.tuples(*map(self.strategies.of, parameter_types(self.claim, operation).values()))
        return [data.draw(row, label="candidate") for _ in range(_DRAWS_OF_UNLISTED_ARGUMENTS)]

    def _is_listed(self, operation: Operation) -> bool:
        space = self.spaces[operation]
        return space is not None and not space.cuts

    def _finish(self) -> None:
        if _offers_moves(self.claim) or all(map(self._is_listed, self.claim.operations)):
            self.is_over = True
            self.log.runs += not self.actions
            self.log.ended += 1
            for goal in self._goals("deadlock"):
                self._checking(goal, self._require_final, goal)

    def _require_final(self, goal: Goal) -> None:
        if not accepts(self.claim, goal, self.state):
            raise AssertionError(f"nothing is enabled, and the state is not final: {brief(self.state)}")

    def _check_invariants(self) -> None:
        for goal in self._goals("always"):
            assert goal.subject is not None
            for arguments in argument_space(self.claim, goal.subject):
                self._checking(goal, self._require, goal.subject, arguments)

    def _require(self, invariant: OverState, arguments: tuple[Any, ...]) -> None:
        if not self.claim.value(invariant, self.state, arguments):
            raise AssertionError(f"the invariant {invariant.name} is false: {brief(self.state)}")


def _offers_moves(claim: MachineClaim) -> bool:
    return isinstance(claim.machine, Game) and claim.machine.moves is not None


def _space(claim: MachineClaim, operation: Operation) -> ArgumentSpace | None:
    try:
        space = argument_space(claim, operation)
    except Refusal:
        return None
    return space if space.count <= _MOST_LISTED_ARGUMENTS else None


def _build(claim: MachineClaim, log: Log) -> type[Play]:
    spaces, strategies = {each: _space(claim, each) for each in claim.operations}, Strategies()
    for operation, space in spaces.items():
        for described in operation.parameters.values() if space is None or space.cuts else ():
            strategies.of(described)
    for goal in claim.goals:
        if goal.form == "always" and goal.subject is not None:
            argument_space(claim, goal.subject)
    log.fired.update(dict.fromkeys((each.name for each in claim.operations), 0))
    members = {"claim": claim, "log": log, "spaces": spaces, "strategies": strategies, "fired": log.fired}
    return type(claim.name, (Play,), members)


def _measure_runs(play: type[Play], deadline: Deadline) -> tuple[int, float]:
    """The steps that play a game to its end, which the default 50 rarely do, and a run's seconds."""
    if None in play.spaces.values() and not _offers_moves(play.claim):
        return _STEPS_OF_AN_ENDLESS_RUN, _STEPS_OF_AN_ENDLESS_RUN * _SECONDS_A_STEP
    started = time.monotonic()
    lengths = [len(run) for run in random_runs(play.claim, 5, deadline.within(min(3.0, deadline.left / 4)))]
    ending = [length for length in lengths if length <= LONGEST_RUN]
    steps = (
        min(LONGEST_RUN, max(_STEPS_OF_AN_ENDLESS_RUN // 2, 2 * max(ending)))
        if ending
        else _STEPS_OF_AN_ENDLESS_RUN
    )
    per_step = (time.monotonic() - started) / sum(lengths)
    return steps, per_step * min(steps, max(lengths)) + steps * _SECONDS_A_STEP


def standalone_state_machine(machine: Machine[Any]) -> type[RuleBasedStateMachine]:
    if not isinstance(machine, Machine):
        raise RuleproofError(f"state_machine takes a Machine or a Game, not {machine!r}")
    claim = machine_claim(machine)
    try:
        play = _build(claim, Log())
    except Refusal as refusal:
        raise RuleproofError(str(refusal)) from None
    play.TestCase.settings = hypothesis.settings(
        stateful_step_count=_measure_runs(play, Deadline())[0],
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[phase for phase in hypothesis.Phase if phase is not hypothesis.Phase.explain],
    )
    return play


def sample_machine(claim: MachineClaim, runs: int, patience: float, log: Log, seed: int) -> Finding:
    """It makes fewer runs if they would outlast `patience`. `log` gets the counts and the failure."""
    try:
        play = _build(claim, log)
        steps, seconds = _measure_runs(play, log.deadline)
        chosen = quiet_settings(max(1, min(runs, int(patience / seconds))), stateful_step_count=steps)
        run_state_machine_as_test(hypothesis.seed(seed)(play), settings=chosen)
    except (Refusal, NotExecutable) as refusal:
        return Finding(Verdict.UNSUPPORTED, Gap(str(refusal), claim.place).text)
    except (Exception, OutOfTime) as error:
        if log.failure is not None:
            return Finding(Verdict.REFUTED, run=log.failure[1])
        return Finding(
            Verdict.UNKNOWN,
            f"moves could not be drawn: {error}" if log.deadline.left else log.deadline.excuse,
        )
    counts = ", ".join(
        f"{name} {count:,}×" if count else f"{name} never" for name, count in log.fired.items()
    )
    return Finding(Verdict.TESTED, f"{log.runs} runs, {log.ended} to the end; fired: {counts}")
