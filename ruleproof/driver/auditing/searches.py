"""Compares a native search with CPython on a sample of its states: their steps, and the goals they break."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from functools import partial
from random import Random
from typing import Any, NoReturn

from ruleproof.budget import Budget
from ruleproof.driver.auditing.cpython import NotComparable, Raised, content, metered, outcomes
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.engines.explore.kernels.edges import BEYOND
from ruleproof.engines.explore.kernels.memory import Array, Words
from ruleproof.engines.explore.native import NativeSearch
from ruleproof.engines.explore.results import Ending
from ruleproof.engines.explore.store import UNLIMITED, Store
from ruleproof.language.games import Action
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime.literals import brief, write
from ruleproof.symbolic.obligations.arguments import accepts
from ruleproof.symbolic.obligations.calls import NotDrawn
from ruleproof.symbolic.obligations.steps import complaint_about_step
from ruleproof.symbolic.state.events import UnmodelledPath

_SAMPLE = 200
_CANDIDATES = 2000
"""So many states are expanded natively, to find those among them that make a rare move."""

_MOST_LOOKED_UP = 250_000
_MOST_PICKS = 4096

Event = tuple[Goal, int | None]
"""A goal that is broken, or a `reachable` goal with the position of the arguments for which it is true."""


def sample_size(search: NativeSearch) -> int:
    return min(_SAMPLE, search.results.states)


def _local(search: NativeSearch) -> Store:
    """The states of a cluster are gone once its search has ended, so the first of them are found again."""
    if isinstance(search.states, Store):
        return search.states
    store = Store(search.machine.program, search.request.resources, UNLIMITED)
    store.begin(list(search.starts))
    while not store.progress().is_done:
        store.advance(_CANDIDATES)
    store.close()
    return store


def compare(search: NativeSearch, tally: Tally, budget: Budget, random: Random) -> None:
    """Raises `Disagreement`, `OutOfBudget` and `OutOfTime`."""
    _SearchChecker(search).check(tally, budget, random)


def _key(action: Action, after: Any) -> object:
    return action.operation, content(action.arguments), content(after)


class _SearchChecker:
    def __init__(self, search: NativeSearch) -> None:
        self._search, self._store = search, _local(search)
        self._machine, self._request, self._claim = search.machine, search.request, search.request.claim
        self._stepper = search.stepper
        count = self._store.progress().states
        is_closed = search.results.ending is Ending.COMPLETE and self._store is search.states
        self._found = (
            set(map(self._store.state, range(count))) if is_closed and count <= _MOST_LOOKED_UP else None
        )

    def check(self, tally: Tally, budget: Budget, random: Random) -> None:
        for packed, state in self._machine.starts.items():
            with contextlib.suppress(NotComparable):
                if content(self._read(packed)) != content(state):
                    self._disagree(state, f"the native search starts from {brief(self._read(packed))}")
        for packed in self._sample(random):
            budget.check()
            with contextlib.suppress(NotComparable):
                tally.confirm("steps", self._compare(packed, budget))
                tally.confirm("states")

    def _sample(self, random: Random) -> list[bytes]:
        count, seen = self._store.progress().states, set[int]()
        novel: list[bytes] = []
        others: list[bytes] = []
        for at in dict.fromkeys([0, count - 1, *random.sample(range(count), min(count, _CANDIDATES))]):
            steps = self._stepper.steps(state := self._store.state(at))
            moves = {move for move, _ in steps} or {-1}
            (others if moves <= seen else novel).append(state)
            seen |= moves
        return [*novel, *others][:_SAMPLE]

    def _read(self, packed: bytes) -> Any:
        return self._machine.read(packed)

    def _disagree(self, state: Any, what: str) -> NoReturn:
        raise Disagreement(f"in the state {brief(state)}, {what}", state=write(state))

    def _compare(self, packed: bytes, budget: Budget) -> int:
        """Return the number of steps that were compared."""
        state, stepper = self._read(packed), self._stepper
        raised = [each for each in self._machine.alerts if stepper.raises(packed, each) is not None]
        if any(isinstance(each.cause, UnmodelledPath) for each in raised):
            raise NotComparable  # The search ended before it came to this state.
        with metered(budget):
            actual, events, is_all = self._steps(state)
            events |= self._events(state, is_stuck=not actual and not events)
            steps = ((self._machine.action(move), self._read(each)) for move, each in stepper.steps(packed))
            native = {_key(*step): step for step in steps}
            self._compare_observations(packed, state)
        is_all &= not self._machine.system.choices.ties  # CPython breaks each tie in one way only.
        for here, there, where in (
            (actual, native, "CPython"),
            (native if is_all else {}, actual, "native code"),
        ):
            for action, after in (step for key, step in here.items() if key not in there):
                call = f"{self._claim.operation_of(action).name}({', '.join(map(brief, action.arguments))})"
                self._disagree(state, f"{call} leads to {brief(after)} only in {where}")
        noticed = {(each.cause, each.reached) for each in raised}
        for goal in self._claim.goals:
            ours, theirs = ({at for each, at in side if each is goal} for side in (events, noticed))
            if ours - theirs or (is_all and theirs - ours):
                self._disagree(state, f"CPython and native code differ on `{goal.claim}`")
        self._compare_followed(packed, state)
        return len(actual)

    def _compare_followed(self, packed: bytes, state: Any) -> None:
        """The search must have each successor that is within the constraint, or one of its renamings."""
        for real, followed in zip(
            self._stepper.steps(packed), self._stepper.steps(packed, "expand"), strict=True
        ):
            after = self._read(real.state)
            if self._request.is_inside(after) == bool(followed.move & BEYOND):
                self._disagree(state, f"CPython and native code differ on the constraint at {brief(after)}")
            if self._found is not None and followed.state not in self._found:
                self._disagree(state, f"the search has lost the successor {brief(after)}")

    def _steps(self, state: Any) -> tuple[dict[object, tuple[Action, Any]], set[Event], bool]:
        """Return the steps by their content, the goals that they break, and whether that is all."""
        claim, events, is_all = self._claim, set[Event](), True
        found: dict[object, tuple[Action, Any]] = {}
        for goal, operation in zip(claim.steps, claim.operations, strict=True):
            for arguments in self._rows(goal, state):
                ends, is_every_way = outcomes(partial(self._take, state, operation, arguments), _MOST_PICKS)
                is_all &= is_every_way
                events |= {(goal, None) for each in ends if isinstance(each, Raised)}
                action = Action(operation.function, arguments)
                found |= {
                    _key(action, a): (action, a)
                    for each in ends
                    if not isinstance(each, Raised)
                    for a in each
                }
        for _, after in found.values():
            for goal in (each for each in self._request.goals if each.is_about_steps):
                if outcomes(partial(complaint_about_step, claim, goal, state, after), 1)[0][0]:
                    events.add((goal, None))
            if not self._request.is_inside(after):
                events |= self._broken_in(after)
        return found, events, is_all

    def _rows(self, step: Goal, state: Any) -> Iterable[tuple[Any, ...]]:
        try:
            return self._request.calls(step).rows(state)
        except NotDrawn:
            raise NotComparable from None

    def _take(self, state: Any, operation: Operation, arguments: tuple[Any, ...]) -> list[Any]:
        is_enabled = self._claim.is_enabled(state, operation, arguments)
        return [self._claim.step(state, operation, arguments)] if is_enabled else []

    def _truth(self, predicate: OverState | None, state: Any, arguments: tuple[Any, ...]) -> bool | Raised:
        assert predicate is not None
        truth: bool | Raised = outcomes(lambda: bool(self._claim.value(predicate, state, arguments)), 1)[0][0]
        return truth

    def _broken_in(self, state: Any) -> set[Event]:
        events = set[Event]()
        for goal in self._request.of_form("always", "reachable"):
            for at, arguments in enumerate(self._request.space(goal)):
                truth = self._truth(goal.subject, state, arguments)
                if isinstance(truth, Raised) or (goal.form == "always" and not truth):
                    events.add((goal, None))
                elif goal.form == "reachable" and truth:
                    events.add((goal, at))
        return events

    def _events(self, state: Any, is_stuck: bool) -> set[Event]:
        events = self._broken_in(state)
        for watched, predicate, arguments in self._request.observations:
            if watched is not None and isinstance(self._truth(predicate, state, arguments), Raised):
                events.add((watched, None))
        for goal in self._request.of_form("deadlock") if is_stuck else ():
            if outcomes(partial(accepts, self._claim, goal, state), 1)[0][0] is not True:
                events.add((goal, None))
        return events

    def _compare_observations(self, packed: bytes, state: Any) -> None:
        """These are the predicates of the liveness goals."""
        (given := Array(Words, self._machine.packing.words)).start.write(packed)
        for number, (goal, predicate, arguments) in enumerate(self._request.observations):
            if goal is not None and isinstance(truth := self._truth(predicate, state, arguments), bool):
                native = self._store.machine.function(f"observe{number}", 3)(given.start, 0, 0)
                if bool(native) != truth:
                    self._disagree(state, f"{predicate.name} is {truth} only in CPython")
