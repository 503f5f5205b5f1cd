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
from ruleproof.engines.resources import Amount
from ruleproof.engines.sample.growing import Grower, Scale, levels_for
from ruleproof.engines.sample.guard import Guard, TooCostly, sizes_of
from ruleproof.engines.sample.strategies import Strategies
from ruleproof.engines.sample.walks import (
    check_step,
    is_inside,
    listed_calls,
    listed_space,
    rows_to_try,
    with_drawn,
)
from ruleproof.engines.tallies import TESTABLE, Tally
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

Row = tuple[Any, ...]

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


def long_runs(
    claim: MachineClaim, goals: Sequence[Goal], budget: Budget, seed: int, amount: Amount | None = None
) -> Tally:
    runs = _Runs(claim, goals, budget, seed, amount or Amount())
    tally = runs.tally
    try:
        runs.make()
    except OutOfTime:
        tally.notes.append("stopped by --timeout")
    except (Refusal, NotExecutable) as problem:
        tally.notes.append(str(problem))
    if runs.guard.endless:
        tally.checked.clear()
        tally.notes.append("stopped at a call that may never end")
    return tally


class _Runs:
    def __init__(
        self, claim: MachineClaim, goals: Sequence[Goal], budget: Budget, seed: int, amount: Amount
    ) -> None:
        self.claim, self.goals, self.chance = (
            claim,
            [each for each in goals if each.form in TESTABLE],
            Random(seed),
        )
        self.guard, self.deadline = Guard(budget.deadline), budget.deadline
        self.lines = (_LINES_FOR_A_GAME if claim.offers_moves else _LINES) * budget.effort
        self.grower = Grower(self.chance, Strategies().examples)
        self.levels = levels_for(goal.subject.function for goal in claim.goals if goal.subject)
        self.tally = Tally(fired=Counter({each.name: 0 for each in claim.operations}))
        self.amount, self.draws = amount, 0
        self.initial = self.state = claim.initials[0]
        self.actions: list[Action] = []
        self.states: list[str | None] = []
        self.picks = Picks()
        self.rows: dict[Operation, tuple[Sequence[Row], bool]] = {}
        """The arguments to try in the present state, as far as they have been wanted."""

    @property
    def _is_spent(self) -> bool:
        is_dear = self.guard.spent + self.draws * _LINES_PER_DRAW > self.lines
        # An amount that the user asks for is not cut short, and with a length alone, the first run is not.
        is_owed = self.amount.runs is not None or (self.amount.steps is not None and not self.tally.runs)
        return (is_dear and not is_owed) or bool(self.guard.endless)

    def make(self) -> None:
        tally = self.tally
        for length in itertools.cycle(_LENGTHS):
            if self._is_spent or not self.goals or tally.runs == self.amount.runs:
                return
            try:
                with contextlib.suppress(TooCostly):
                    self._run(self.amount.steps or length)
            except _Failed as failed:
                tally.failures[failed.goal] = failed.run
                if not failed.goal.meant_to_fail:
                    return
                self.goals.remove(failed.goal)
            tally.runs, tally.longest = tally.runs + 1, max(tally.longest, len(self.actions))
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
        self._check_step(self.state)
        while len(self.actions) < length and not self._is_spent and self.guard.costly_calls == costly:
            self.deadline.check()
            if not self._checking(None, partial(is_inside, self.claim, self.state)):
                return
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
                yield from ((steps[operation], row) for row in self._call(operation, share_of_large))
            listed = [(step, row) for each, step in steps.items() for row in self._rows(each)[0]]
        yield from chance.sample(listed, len(listed))

    def _rows(self, operation: Operation) -> tuple[Sequence[Row], bool]:
        if operation not in self.rows:
            self.rows[operation] = self._checking(
                None, partial(rows_to_try, self.claim, operation, self.state)
            )
        return self.rows[operation]

    def _call(self, operation: Operation, share_of_large: float) -> list[Row]:
        """Give one row of arguments, or none. It has those that the preconditions take from the state."""
        calls = listed_calls(self.claim, operation)
        if calls is None or not calls.sources:
            return self._drawn(operation, share_of_large)
        rows, is_whole = self._rows(operation)
        found = [self.chance.choice(rows)] if rows else []
        if is_whole or self.chance.random() >= share_of_large:
            self.draws += 1
            return found
        large = self._drawn(operation, 1)
        return [with_drawn(calls, row, each) for row in large for each in found] or large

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
        self.tally.checked.add(step)
        self.tally.fired[operation.name] += 1
        self._check_step(before, self.state)
        return True

    def _check_step(self, *states: Any) -> None:
        for goal in (each for each in self.goals if each.is_about_steps):
            if self._checking(goal, partial(check_step, self.claim, goal, *states)):
                self.tally.checked.add(goal)

    def _check_state(self) -> None:
        self.rows = {}
        for goal in (each for each in self.goals if each.form == "always"):
            assert goal.subject is not None
            space = listed_space(self.claim, goal.subject)
            is_few = space is not None and space.count <= _FEW_ROWS
            rows = list(space) if space is not None and is_few else []
            if space is None or space.cuts or not is_few:
                rows += self._drawn(goal.subject, 0.6)
            for row in rows:
                self._checking(goal, partial(self._require, goal.subject, row), row)
                self.tally.checked.add(goal)
        self.tally.checked.update(
            goal for goal in self.goals if goal.form == "deadlock" and self._lists_all_calls
        )

    def _require(self, invariant: OverState, row: Row) -> None:
        if not self.claim.value(invariant, self.state, row):
            raise AssertionError

    @property
    def _lists_all_calls(self) -> bool:
        calls = (listed_calls(self.claim, each) for each in self.claim.operations)
        return self.claim.offers_moves or all(each is not None and not each.listed.cuts for each in calls)

    def _check_deadlock(self) -> None:
        def require_final(goal: Goal) -> None:
            if not accepts(self.claim, goal, self.state) and not enabled_actions(self.claim, self.state):
                raise AssertionError

        if self.claim.offers_moves or all(self._rows(each)[1] for each in self.claim.operations):
            self.tally.ended += 1
            for goal in (each for each in self.goals if each.form == "deadlock"):
                self._checking(goal, partial(require_final, goal))
