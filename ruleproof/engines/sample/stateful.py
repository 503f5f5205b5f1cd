"""A machine as a Hypothesis `RuleBasedStateMachine`.

There is one rule, which draws among the enabled moves. With a rule for each operation, Hypothesis
would switch some off for a whole run, and reject every run that needed one of them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from ruleproof.engines.sample.running import quiet_settings
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import LONGEST_RUN, random_runs
from ruleproof.language.deadline import Deadline, OutOfTime
from ruleproof.language.errors import RuleproofError
from ruleproof.language.games import Action, Game
from ruleproof.language.machines import Machine
from ruleproof.language.verdicts import Verdict
from ruleproof.project.findings import Finding
from ruleproof.project.literals import brief
from ruleproof.project.machines import Goal, MachineClaim, Operation, Run, machine_claim
from ruleproof.symbolic.arguments import ArgumentSpace, argument_space, parameter_types
from ruleproof.symbolic.flow import Gap
from ruleproof.symbolic.values import Refusal

_STEPS_OF_AN_ENDLESS_RUN = 100
_DRAWS_OF_UNLISTED_ARGUMENTS = 3


@dataclass
class Log:
    deadline: Deadline = field(default_factory=Deadline)
    fired: Counter[str] = field(default_factory=Counter)
    runs: int = 0
    ended: int = 0
    failure: tuple[Goal, Run] | None = None
    patience: Deadline = field(default_factory=Deadline)
    """When to stop starting new runs, if none has failed."""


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
        if self.log.failure is None and self.log.runs:
            self.log.patience.check()
        self.initial = self.state = self.claim.initials[
            data.draw(st.integers(0, len(self.claim.initials) - 1))
        ]
        self.actions: list[Action] = []
        self.is_over = False
        self._checking(self.claim.goals[0], self.claim.check_initial, self.state)
        self._check_invariants()

    @rule(data=st.data())
    def move(self, data: st.DataObject) -> None:
        self.log.deadline.check()
        if self.is_over:
            return
        choices = self._enabled(data)
        if not choices:
            self._finish()
            return
        step, rows = choices[data.draw(st.integers(0, len(choices) - 1), label="operation")]
        arguments, operation, before = (
            rows[data.draw(st.integers(0, len(rows) - 1), label="move")],
            step.subject,
            self.state,
        )
        assert isinstance(operation, Operation)
        if hypothesis.currently_in_test_context() and hypothesis.control.current_build_context().is_final:
            hypothesis.note(f"{operation.name}({', '.join(map(brief, arguments))})")
        self.log.runs += not self.actions
        self.actions.append(Action(operation.function, arguments))
        self.state = self._checking(step, self.claim.step, before, operation, arguments)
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
            self.log.failure = goal, Run(self.initial, (*self.actions, *last))
            raise

    def _enabled(self, data: st.DataObject) -> list[tuple[Goal, list[tuple[Any, ...]]]]:
        machine, choices = self.claim.machine, []
        offered = list(machine.moves(self.state)) if isinstance(machine, Game) and machine.moves else None
        for step, operation in zip(self._goals("step"), self.claim.operations, strict=True):
            if offered is not None:
                candidates = [
                    action.arguments for action in offered if action.operation == operation.function
                ]
            else:
                candidates = [*(self.spaces[operation] or ()), *self._drawn(data, operation)]
            rows = [
                row
                for row in candidates
                if self._checking(
                    step,
                    self.claim.is_enabled,
                    self.state,
                    operation,
                    row,
                    last=[Action(operation.function, row)],
                )
            ]
            choices += [(step, rows)] if rows else []
        return choices

    def _drawn(self, data: st.DataObject, operation: Operation) -> list[tuple[Any, ...]]:
        if self._is_listed(operation):
            return []
        row = st.tuples(*map(self.strategies.of, parameter_types(self.claim, operation).values()))
        return [data.draw(row, label="candidate") for _ in range(_DRAWS_OF_UNLISTED_ARGUMENTS)]

    def _is_listed(self, operation: Operation) -> bool:
        space = self.spaces[operation]
        return space is not None and not space.cuts

    def _finish(self) -> None:
        if all(map(self._is_listed, self.claim.operations)):
            self.is_over = True
            self.log.runs += not self.actions
            self.log.ended += 1
            for goal in self._goals("deadlock"):
                self._checking(
                    goal, self._require, goal, (), "nothing is enabled, and the state is not final"
                )

    def _check_invariants(self) -> None:
        for goal in self._goals("always"):
            assert goal.subject is not None
            for arguments in argument_space(self.claim, goal.subject):
                self._checking(goal, self._require, goal, arguments, f"the invariant {goal.claim} is false")

    def _require(self, goal: Goal, arguments: tuple[Any, ...], complaint: str) -> None:
        if goal.subject is None or not self.claim.value(goal.subject, self.state, arguments):
            raise AssertionError(f"{complaint}: {brief(self.state)}")


def _space(claim: MachineClaim, operation: Operation) -> ArgumentSpace | None:
    try:
        return argument_space(claim, operation)
    except Refusal:
        return None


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


def _step_count(claim: MachineClaim, deadline: Deadline) -> int:
    """Enough to play a game to its end, which Hypothesis's default of 50 rarely is."""
    lengths = [len(run) for run in random_runs(claim, 5, deadline.within(3.0))]
    ending = [length for length in lengths if length <= LONGEST_RUN]
    return (
        min(LONGEST_RUN, max(_STEPS_OF_AN_ENDLESS_RUN // 2, 2 * max(ending)))
        if ending
        else _STEPS_OF_AN_ENDLESS_RUN
    )


def standalone_state_machine(machine: Machine[Any]) -> type[RuleBasedStateMachine]:
    if not isinstance(machine, Machine):
        raise RuleproofError(f"state_machine takes a Machine or a Game, not {machine!r}")
    claim = machine_claim(machine)
    try:
        play = _build(claim, Log())
    except Refusal as refusal:
        raise RuleproofError(str(refusal)) from None
    health = list(hypothesis.HealthCheck)
    play.TestCase.settings = hypothesis.settings(
        stateful_step_count=_step_count(claim, Deadline()), deadline=None, suppress_health_check=health
    )
    return play


def sample_machine(claim: MachineClaim, runs: int, log: Log, seed: int) -> Finding:
    """`log` gets the counts, and the goal that fails."""
    try:
        play = hypothesis.seed(seed)(_build(claim, log))
        run_state_machine_as_test(
            play, settings=quiet_settings(runs, stateful_step_count=_step_count(claim, log.deadline))
        )
    except Refusal as refusal:
        return Finding(Verdict.UNSUPPORTED, Gap(str(refusal), claim.place).text)
    except (Exception, OutOfTime) as error:
        if log.failure is not None:
            return Finding(Verdict.REFUTED, run=log.failure[1])
        if not isinstance(error, OutOfTime):
            return Finding(Verdict.UNKNOWN, f"moves could not be drawn: {error}")
        if not log.deadline.left:
            return Finding(Verdict.UNKNOWN, log.deadline.excuse)
    counts = ", ".join(
        f"{name} {count:,}×" if count else f"{name} never" for name, count in log.fired.items()
    )
    return Finding(Verdict.TESTED, f"{log.runs} runs, {log.ended} to the end; fired: {counts}")
