"""Summaries of calls: a function of immutable arguments is evaluated once, apart from its caller."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ruleproof.logic import FALSE, Term
from ruleproof.symbolic.state.assumptions import Assumptions
from ruleproof.symbolic.state.choices import Choices
from ruleproof.symbolic.state.events import EXCLUDED, Check, Events, unmodelled_in
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, combined, fingerprint
from ruleproof.symbolic.state.flow import Flow, PathEnded, Thunk
from ruleproof.symbolic.state.heap import Heap
from ruleproof.symbolic.state.limits import Limiter
from ruleproof.symbolic.state.unions import Union
from ruleproof.symbolic.state.values import ABSENT, Value

_PINS = object()
"""A summary that depends on this has used a value that holds only in one case of a split."""


@dataclass(frozen=True)
class Summary:
    result: Value
    """ABSENT if the call never returns."""
    events: Events
    dependencies: frozenset[object]
    """The functions with contracts that it reached. The summary is valid only while none is suspended."""
    assumes: frozenset[str]
    height: int
    """How deep its own calls nest."""
    checks: Sequence[Check] = ()


class Summaries:
    def __init__(
        self,
        flow: Flow,
        heap: Heap,
        choices: Choices,
        assumptions: Assumptions,
        limiter: Limiter,
        suspended: set[object],
        complete: dict[Hashable, Summary],
    ) -> None:
        self._flow, self._heap, self._choices, self._suspended = flow, heap, choices, suspended
        self._assumptions, self._limiter = assumptions, limiter
        self._complete = complete
        """Calls in which nothing was cut off. They are valid at every limit, so evaluations share them."""
        self._limited: dict[Hashable, Summary] = {}
        self._of_this_case: dict[Hashable, Summary] = {}
        self._is_off = False
        self.pins: dict[Term, int] = {}
        """The terms whose values the current case of a split fixes."""
        self.dependencies: set[object] = set()
        """What the current call depends on so far, and the classes of mutable constants that it read."""

    def depend_on(self, key: object) -> None:
        self.dependencies.add(key)

    def release(self, key: object) -> None:
        self.dependencies.discard(key)

    def doubting_if_nested(self, key: object, action: Thunk) -> Value:
        """Run an action. If it gets to another with this key, its failures may not end a plain run."""
        mark = len(self._flow.checks)
        self.release(key)
        try:
            return action()
        finally:
            if key in self.dependencies:
                self._flow.doubt_failures(mark)
            self.depend_on(key)

    @contextmanager
    def switched_off(self) -> Iterator[None]:
        self._is_off = True
        try:
            yield
        finally:
            self._is_off = False

    @contextmanager
    def pinning(self, pins: dict[Term, int]) -> Iterator[None]:
        self.pins = pins
        try:
            yield
        finally:
            self.pins, self._of_this_case = {}, {}

    def pinned(self, value: Value) -> Value:
        """The value that it has throughout the current case, if the case fixes one."""
        term = value.tag if isinstance(value, Union) else value
        if not isinstance(term, Term) or term not in self.pins:
            return value
        self.dependencies.add(_PINS)
        return value.options[self.pins[term]] if isinstance(value, Union) else self.pins[term]

    def call(
        self, function: Hashable, args: Sequence[Value], kwargs: Mapping[str, Value], action: Thunk
    ) -> Value:
        key = combined((function, *kwargs), (*args, *kwargs.values()))
        if (
            key == CHANGEABLE
            or self._flow.handler is not None
            or self._is_off
            or self._limiter.limits.is_any_size
        ):
            return action()
        summary = self._complete.get(key) or self._limited.get(key) or self._of_this_case.get(key)
        if summary is None or not self.is_valid(summary):
            summary, is_reusable = self.summarize(action)
            if is_reusable:
                self._table_for(summary)[key] = summary
        return self.replay(summary)

    def is_valid(self, summary: Summary) -> bool:
        return summary.dependencies.isdisjoint(self._suspended)

    def _table_for(self, summary: Summary) -> dict[Hashable, Summary]:
        if _PINS in summary.dependencies:
            return self._of_this_case
        return self._limited if unmodelled_in(summary.events) else self._complete

    def replay(self, summary: Summary) -> Value:
        self.dependencies |= summary.dependencies
        self._limiter.note_height(summary.height)
        if summary.assumes:
            self._assumptions.assume(*summary.assumes)
        self._flow.record_all(summary.events, summary.checks)
        if summary.result is ABSENT:
            raise PathEnded
        return self.pinned(summary.result) if self.pins else summary.result

    def summarize(self, action: Thunk) -> tuple[Summary, bool]:
        """The call's effects, and whether another call with the same arguments would have the same."""
        store, outer, choices = self._heap.snapshot(), self.dependencies, len(self._choices.variables)
        self._heap.restore({})
        self.dependencies, place = set(), (self._flow.file, self._flow.line)
        try:
            with self._assumptions.apart() as assumed, self._limiter.measuring():
                end, events, checks = self._flow.attempt(action)
                height = self._limiter.height
            result = ABSENT if end is None else end.value
            needs = frozenset(self.dependencies), frozenset(assumed), height
            inside = [Check(FALSE, EXCLUDED, *place, is_start=True), *checks] if events else ()
            summary = Summary(result, events, *needs, inside)
        finally:
            self._heap.restore(store)
            self.dependencies = outer
        if end is not None and fingerprint(end.value) == CHANGEABLE:
            self._heap.restore({**store, **end.store})
            return summary, False
        return summary, len(self._choices.variables) == choices and self.is_valid(summary)
