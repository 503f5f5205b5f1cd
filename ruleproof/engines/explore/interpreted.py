"""The same search in CPython, for a machine that cannot be compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

from ruleproof.engines.explore.ledger import Ending, Ledger, Request
from ruleproof.language.games import Action
from ruleproof.language.maps import Map
from ruleproof.project.annotations import is_record
from ruleproof.project.failures import describe
from ruleproof.project.literals import fields_of
from ruleproof.project.machines import Goal, Operation, Run
from ruleproof.symbolic.arguments import accepts, enabled_actions
from ruleproof.symbolic.values import Refusal

_BETWEEN_REPORTS = 256


def state_key(value: Any, seen: dict[int, int]) -> object:
    """Equal for states that nothing can tell apart, whatever their classes say about `==`."""
    cls: Any = type(value)
    if cls in (int, str, type(None)):
        return value
    if cls in (bool, float) or isinstance(value, Enum):
        return cls, value
    if cls is tuple:
        return tuple([state_key(item, seen) for item in value])
    if cls is frozenset or cls is Map:
        return cls, frozenset(
            [state_key(item, seen) for item in (value if cls is frozenset else value.items())]
        )
    is_frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", False) or isinstance(
        value, tuple
    )
    if not is_frozen:
        if id(value) in seen:
            return "the same object as", seen[id(value)]
        seen[id(value)] = len(seen)
    if is_record(cls):
        extras = {} if is_frozen else getattr(value, "__dict__", {})
        return cls, state_key(tuple({**fields_of(value), **extras}.items()), seen)
    if isinstance(value, set):
        return cls, frozenset([state_key(item, seen) for item in value])
    if isinstance(value, dict):
        return cls, state_key(tuple(value.items()), seen)
    if hasattr(value, "__len__") and hasattr(value, "__iter__"):
        return cls, tuple([state_key(item, seen) for item in value])
    if cls.__hash__ is None or (cls.__hash__ is object.__hash__ and not callable(value)):
        raise Refusal(f"states that hold a {cls.__name__} cannot be told apart; use a dataclass")
    return cls, value


class InterpretedSearch:
    def __init__(self, request: Request, max_states: int) -> None:
        self.request, self.claim, self.ledger = request, request.claim, Ledger(request)
        self._max_states = max_states
        self._queue: list[tuple[Any, int, int, Action | None]] = []
        """Each state with its depth, its parent, and the action that leads to it."""
        self._seen: set[object] = set()
        self._is_cut = False
        for state in self.claim.initials:
            self._add(state, 0, -1, None)

    def _add(self, state: Any, depth: int, parent: int, action: Action | None) -> None:
        key = state_key(state, {})
        if key not in self._seen:
            if action is not None and (len(self._queue) >= self._max_states or self._is_beyond(depth)):
                self._is_cut = True
            else:
                self._seen.add(key)
                self._queue.append((state, depth, parent, action))

    def _is_beyond(self, depth: int) -> bool:
        return self.request.max_depth is not None and depth > self.request.max_depth

    def _trace(self, at: int, last: Action | None = None) -> Run:
        actions = [last]
        while at >= 0:
            state, _, at, action = self._queue[at]
            actions.append(action)
        return Run(state, tuple(action for action in reversed(actions) if action is not None))

    def run(self) -> Ledger:
        ledger, at = self.ledger, 0
        ledger.tally((operation.name, 0) for operation in self.claim.operations)
        while at < len(self._queue) and not ledger.is_stopped:
            if not self.request.deadline.left:
                ledger.end(
                    Ending.EXHAUSTED,
                    f"{self.request.deadline.excuse} (stopped at {len(self._queue):,} states)",
                )
                break
            if at % _BETWEEN_REPORTS == 0:
                self.request.report(len(self._queue))
            self._check_predicates(at)
            if not ledger.is_stopped and not self._expand(at):
                self._check_deadlock(at)
            at += 1
        ledger.states, ledger.depth = len(self._queue), self._queue[-1][1]
        if self._is_cut and ledger.ending is Ending.COMPLETE:
            ledger.cut(is_by_states=ledger.states >= self._max_states)
        return ledger

    def _value(self, test: Callable[..., object], *args: Any) -> bool | None:
        """None if it raises."""
        try:
            return bool(test(*args))
        except Exception:
            return None

    def _check_predicates(self, at: int) -> None:
        for goal in self.request.of_form("always", "reachable"):
            for position, arguments in enumerate(self.request.space(goal)):
                if goal in self.ledger.findings or self.ledger.is_stopped:
                    break
                value = self._value(self.claim.value, goal.subject, self._queue[at][0], arguments)
                if value is None or (goal.form == "always" and not value):
                    self.ledger.fail(goal, self._trace(at))
                elif value and goal.form == "reachable" and position not in self.ledger.reached.get(goal, ()):
                    self.ledger.reach(goal, position, self._trace(at))

    def _check_deadlock(self, at: int) -> None:
        for goal in self.request.of_form("deadlock"):
            if goal not in self.ledger.findings and not self._value(
                accepts, self.claim, goal, self._queue[at][0]
            ):
                self.ledger.fail(goal, self._trace(at))

    def _rows(self, step: Goal, state: Any) -> Iterable[tuple[Any, ...]]:
        if not self.request.is_by_offer or step.subject is None:
            return self.request.space(step)
        try:
            offered = enabled_actions(self.claim, state)
        except Exception as error:
            raise Refusal(f"moves= fails: {describe(error)}") from None
        return [action.arguments for action in offered if action.operation == step.subject.function]

    def _expand(self, at: int) -> bool:
        """Whether anything is enabled."""
        state, depth, _, _ = self._queue[at]
        is_alive = False
        for step in self.request.steps:
            operation = step.subject
            assert isinstance(operation, Operation)
            for arguments in self._rows(step, state):
                action, culprit = Action(operation.function, arguments), step
                try:
                    if not self.claim.is_enabled(state, operation, arguments):
                        continue
                    if self.request.is_by_offer and self._is_cut and self._is_beyond(depth + 1):
                        return True
                    after = self.claim.step(state, operation, arguments)
                    for culprit in self.request.of_form("measure"):
                        self.claim.check_measure(culprit, state, after)
                except Exception:
                    if self._is_beyond(depth + 1):
                        self._is_cut = True
                    elif culprit in self.request.goals:
                        self.ledger.fail(culprit, self._trace(at, action))
                        return True
                else:
                    self.ledger.fired[operation.name] += 1
                    self._add(after, depth + 1, at, action)
                is_alive = True
        return is_alive
