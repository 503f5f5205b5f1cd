"""Tests a machine's goals past the limits of a search: on long runs, and with large arguments.

Each run favors some operations and leaves others out, as in Groce's swarm testing. An even mix would undo
its own steps, and so never fill a buffer or count far.
"""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ruleproof.budget import Budget, OutOfTime
from ruleproof.engines.findings import Finding
from ruleproof.engines.sample.growing import Grower, Scale, levels_for
from ruleproof.engines.sample.guard import Guard, TooCostly, sizes_of
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import listed_space
from ruleproof.language.errors import NotExecutable
from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.machines import MachineClaim, Run
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime.choices import Picks
from ruleproof.runtime.literals import write
from ruleproof.symbolic.obligations.arguments import accepts, parameter_types
from ruleproof.symbolic.obligations.calls import enabled_actions
from ruleproof.symbolic.state.values import Refusal
from ruleproof.verdicts import Verdict

Row = tuple[Any, ...]
TESTABLE = ("step", "always", "measure", "deadlock")
"""The forms of the goals that a run can refute."""

_LENGTHS = (40, 40, 150, 40, 40, 400, 40, 150, 40, 1200, 40, 150, 40, 400, 40, 3000)
_LINES, _LINES_FOR_A_GAME = 4_000_000, 1_000_000
"""What all runs may cost. A game's own stateful test already plays it to the end, so it gets less."""

_LINES_PER_DRAW = 40
_DRAWS_PER_STEP = 20
_DRAWS_PER_LEVEL = 8
_LONGEST_ARGUMENT = 60
_FEW_ROWS = 100


class _Failed(BaseException):
    def __init__(self, goal: Goal, run: Run) -> None:
        self.goal, self.run = goal, run


def sample_goals(
    claim: MachineClaim, goals: Sequence[Goal], budget: Budget, seed: int
) -> dict[Goal, Finding]:
    """Give a finding for each goal that fails or was tested."""
    runs = _Runs(claim, goals, budget, seed)
    with contextlib.suppress(OutOfTime, Refusal, NotExecutable):
        runs.make()
    if runs.guard.endless or any(not goal.meant_to_fail for goal in runs.failures):
        return runs.failures
    extent = f"{runs.count} random run{'s' * (runs.count != 1)} of up to {runs.longest:,} steps"
    return {goal: Finding(Verdict.TESTED, extent) for goal in goals if runs.checked[goal]} | runs.failures


class _Runs:
    def __init__(self, claim: MachineClaim, goals: Sequence[Goal], budget: Budget, seed: int) -> None:
        self.claim, self.goals, self.chance = (
            claim,
            [each for each in goals if each.form in TESTABLE],
            Random(seed),
        )
        self.guard, self.deadline = Guard(budget.deadline), budget.deadline
        self.lines = (_LINES_FOR_A_GAME if claim.offers_moves else _LINES) * budget.effort
        self.grower = Grower(self.chance, Strategies().examples)
        self.levels = levels_for(goal.subject.function for goal in claim.goals if goal.subject)
        self.failures: dict[Goal, Finding] = {}
        self.checked: Counter[Goal] = Counter()
        self.count = self.longest = self.draws = 0
        self.initial = self.state = claim.initials[0]
        self.actions: list[Action] = []
        self.states: list[str | None] = []
        self.picks = Picks()

    @property
    def _is_spent(self) -> bool:
        return self.guard.spent + self.draws * _LINES_PER_DRAW > self.lines or bool(self.guard.endless)

    def make(self) -> None:
        for length in itertools.cycle(_LENGTHS):
            if self._is_spent or not self.goals:
                return
            try:
                with contextlib.suppress(TooCostly):
                    self._run(length)
            except _Failed as failed:
                self.failures[failed.goal] = Finding(Verdict.REFUTED, run=failed.run)
                if not failed.goal.meant_to_fail:
                    return
                self.goals.remove(failed.goal)
            self.count, self.longest = self.count + 1, max(self.longest, len(self.actions))
            self.draws += _DRAWS_PER_STEP

    def _run(self, length: int) -> None:
        chance, steps = self.chance, self.claim.steps
        self.initial = self.state = chance.choice(self.claim.initials)
        self.actions, self.states, self.picks = [], [], Picks()
        weights = [chance.choice([1, 1, 30, 1000]) for _ in steps]
        # Some runs keep to small arguments, since a large one may end all that could follow.
        share_of_large = chance.choice([0, 0.1, 0.6])
        costly = self.guard.costly_calls  # A run ends once its state has grown too large.
        self._check_state()
        while len(self.actions) < length and not self._is_spent and self.guard.costly_calls == costly:
            self.deadline.check()
            if not any(itertools.starmap(self._try, self._candidates(weights, share_of_large))):
                self._check_deadlock()
                return
            self._check_state()

    def _candidates(self, weights: Sequence[int], share_of_large: float) -> Iterator[tuple[Goal, Row]]:
        """Random calls come first, and then every call that can be listed."""
        claim, chance = self.claim, self.chance
        steps = dict(zip(claim.operations, claim.steps, strict=True))
        if claim.offers_moves:
            offered = self._checking(None, partial(enabled_actions, claim, self.state))
            listed = [(steps[claim.operation_of(each)], each.arguments) for each in offered]
        else:
            for at in range(_DRAWS_PER_STEP):
                [operation] = chance.choices(claim.operations, weights if at < _DRAWS_PER_STEP // 2 else None)
                yield from ((steps[operation], row) for row in self._drawn(operation, share_of_large))
            listed = [(step, row) for each, step in steps.items() for row in listed_space(claim, each) or ()]
        yield from chance.sample(listed, len(listed))

    def _drawn(self, subject: OverState, share_of_large: float) -> list[Row]:
        """Give one row of arguments, or none. The large ones grow as the test goes on."""
        self.draws += 1
        chance, parameters = self.chance, parameter_types(self.claim, subject)
        space = listed_space(self.claim, subject)
        is_large = bool(space is None or space.cuts) and chance.random() < share_of_large
        if space is not None and not is_large:
            return [space[chance.randrange(space.count)]] if space.count else []
        levels = self.levels[: 1 + self.draws // _DRAWS_PER_LEVEL]
        scales = {
            name: Scale(chance.choice([3, min(level, _LONGEST_ARGUMENT)]), level)
            for name in parameters
            for level in [chance.choice([Scale().number, *[chance.choice(levels)] * 3])]
        }
        try:
            return [tuple(self.grower.arguments(parameters, scales).values())]
        except Exception:  # No value was found, or one of the type's own predicates has raised.
            return []

    def _checking(
        self, goal: Goal | None, action: Callable[[], Any], row: Row = (), last: Sequence[Action] = ()
    ) -> Any:
        """An exception in the action is a failure of the goal. Without a goal, it only ends the run."""
        try:
            return self.guard.run(action, sizes_of({(goal, at): each for at, each in enumerate(row)}), {})
        except Exception:
            if goal is None:
                raise TooCostly from None
            run = Run(
                self.initial, (*self.actions, *last), states=tuple(self.states), picks=self.picks.written
            )
            raise _Failed(goal, replace(run, rows=(row,)) if row and not last else run) from None

    def _try(self, step: Goal, row: Row) -> bool:
        """Take the step if it is enabled."""
        claim, operation, before, seed = self.claim, step.subject, self.state, self.chance.random()
        assert isinstance(operation, Operation)

        def successors() -> list[Any]:
            if not claim.is_enabled(before, operation, row):
                return []
            self.picks = Picks(chance=lambda count: Random(seed + len(self.picks.made)).randrange(count))
            with self.picks:
                return [claim.step(before, operation, row)]

        action = Action(operation.function, row)
        try:
            after = self._checking(step, successors, row, [action])
        except TooCostly:
            after = []
        if not after:
            return False
        [self.state] = after
        self.actions.append(action)
        self.states.append(write(self.state) if self.picks.made else None)
        self.checked[step] += 1
        for goal in (each for each in self.goals if each.form == "measure"):
            self._checking(goal, partial(claim.check_measure, goal, before, self.state))
            self.checked[goal] += 1
        return True

    def _check_state(self) -> None:
        for goal in (each for each in self.goals if each.form == "always"):
            assert goal.subject is not None
            space = listed_space(self.claim, goal.subject)
            is_few = space is not None and space.count <= _FEW_ROWS
            rows = list(space) if space is not None and is_few else []
            if space is None or space.cuts or not is_few:
                rows += self._drawn(goal.subject, 0.6)
            for row in rows:
                self._checking(goal, partial(self._require, goal.subject, row), row)
                self.checked[goal] += 1
        self.checked.update(goal for goal in self.goals if goal.form == "deadlock" and self._lists_all_calls)

    def _require(self, invariant: OverState, row: Row) -> None:
        if not self.claim.value(invariant, self.state, row):
            raise AssertionError

    @property
    def _lists_all_calls(self) -> bool:
        spaces = (listed_space(self.claim, each) for each in self.claim.operations)
        return self.claim.offers_moves or all(each is not None and not each.cuts for each in spaces)

    def _check_deadlock(self) -> None:
        def require_final(goal: Goal) -> None:
            if not accepts(self.claim, goal, self.state) and not enabled_actions(self.claim, self.state):
                raise AssertionError

        for goal in (each for each in self.goals if each.form == "deadlock" and self._lists_all_calls):
            self._checking(goal, partial(require_final, goal))
