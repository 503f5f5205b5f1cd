"""Compares a native search with CPython on a sample of its states: their steps, and the goals they break."""

from __future__ import annotations

import contextlib
from functools import partial
from random import Random
from typing import Any, NoReturn

from ruleproof.budget import Budget
from ruleproof.driver.auditing.cpython import NotComparable, Raised, content, metered, outcomes
from ruleproof.driver.auditing.outcomes import Disagreement, Tally
from ruleproof.engines.explore.kernels.memory import Array, Words
from ruleproof.engines.explore.native import NativeSearch
from ruleproof.engines.explore.results import Ending
from ruleproof.engines.explore.store import UNLIMITED, Store
from ruleproof.project.claims.goals import Goal
from ruleproof.project.claims.subjects import Operation, OverState
from ruleproof.runtime.literals import brief, write
from ruleproof.symbolic.obligations.arguments import accepts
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


class _SearchChecker:
    def __init__(self, search: NativeSearch) -> None:
        self._search, self._store = search, _local(search)
        self._machine, self._request, self._claim = search.machine, search.request, search.request.claim
        count = self._store.progress().states
        is_closed = search.results.ending is Ending.COMPLETE and self._store is search.states
        self._found = (
            set(map(self._store.state, range(count))) if is_closed and count <= _MOST_LOOKED_UP else None
        )

    def check(self, tally: Tally, budget: Budget, random: Random) -> None:
        for packed, state in self._search.starts.items():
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
            _, steps = self._store.expand(state := self._store.state(at))
            moves = {move for move, _ in steps} or {-1}
            (others if moves <= seen else novel).append(state)
            seen |= moves
        return [*novel, *others][:_SAMPLE]

    def _read(self, packed: bytes) -> Any:
        return self._machine.system.concrete(self._machine.packing.unpack(packed))

    def _disagree(self, state: Any, what: str) -> NoReturn:
        raise Disagreement(f"in the state {brief(state)}, {what}", state=write(state))

    def _compare(self, packed: bytes, budget: Budget) -> int:
        """Return the number of steps that were compared."""
        state, alerts = self._read(packed), list(self._machine.alerts)
        raised, steps = self._store.expand(packed)
        if any(isinstance(alerts[at].cause, UnmodelledPath) for at in raised):
            raise NotComparable  # The search ended before it came to this state.
        with metered(budget):
            actual, events, is_all = self._steps(state)
            events |= self._events(state, is_stuck=not actual and not events)
            native = {(move, content(after)): after for move, each in steps for after in [self._read(each)]}
            self._compare_observations(packed, state)
        for here, there, where in (
            (actual, native, "CPython"),
            (native if is_all else {}, actual, "native code"),
        ):
            for step in (each for each in here if each not in there):
                action = self._machine.action(step[0])
                call = f"{self._claim.operation_of(action).name}({', '.join(map(brief, action.arguments))})"
                self._disagree(state, f"{call} leads to {brief(here[step])} only in {where}")
        noticed = {(alerts[at].cause, alerts[at].reached) for at in raised}
        for goal in self._claim.goals:
            ours, theirs = ({at for each, at in side if each is goal} for side in (events, noticed))
            if ours - theirs or (is_all and theirs - ours):
                self._disagree(state, f"CPython and native code differ on `{goal.claim}`")
        for _, successor in steps:
            if self._found is not None and successor not in self._found:
                self._disagree(state, f"the search has lost the successor {brief(self._read(successor))}")
        return len(actual)

    def _steps(self, state: Any) -> tuple[dict[tuple[int, object], Any], set[Event], bool]:
        """Return the successors by move and content, the goals that steps break, and whether that is all."""
        claim, events, is_all = self._claim, set[Event](), True
        found: dict[tuple[int, object], Any] = {}
        for goal, operation, first in zip(
            claim.steps, claim.operations, self._machine.first_moves, strict=False
        ):
            for move, arguments in enumerate(self._request.space(goal), first):
                ends, is_every_way = outcomes(partial(self._take, state, operation, arguments), _MOST_PICKS)
                is_all &= is_every_way
                events |= {(goal, None) for each in ends if isinstance(each, Raised)}
                found |= {
                    (move, content(a)): a for each in ends if not isinstance(each, Raised) for a in each
                }
        for goal in self._request.of_form("measure"):
            if any(
                outcomes(partial(claim.check_measure, goal, state, each), 1)[0][0] for each in found.values()
            ):
                events.add((goal, None))
        return found, events, is_all

    def _take(self, state: Any, operation: Operation, arguments: tuple[Any, ...]) -> list[Any]:
        is_enabled = self._claim.is_enabled(state, operation, arguments)
        return [self._claim.step(state, operation, arguments)] if is_enabled else []

    def _truth(self, predicate: OverState | None, state: Any, arguments: tuple[Any, ...]) -> bool | Raised:
        assert predicate is not None
        truth: bool | Raised = outcomes(lambda: bool(self._claim.value(predicate, state, arguments)), 1)[0][0]
        return truth

    def _events(self, state: Any, is_stuck: bool) -> set[Event]:
        events = set[Event]()
        for goal in self._request.of_form("always", "reachable"):
            for at, arguments in enumerate(self._request.space(goal)):
                truth = self._truth(goal.subject, state, arguments)
                if isinstance(truth, Raised) or (goal.form == "always" and not truth):
                    events.add((goal, None))
                elif goal.form == "reachable" and truth:
                    events.add((goal, at))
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
