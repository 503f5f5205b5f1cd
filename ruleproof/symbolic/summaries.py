"""Remembers calls. A function of unchanging arguments is evaluated once, apart from its caller."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ruleproof.logic import Term
from ruleproof.symbolic.fingerprints import CHANGEABLE, combined, fingerprint
from ruleproof.symbolic.flow import ERROR, Action, Dead, Event
from ruleproof.symbolic.values import ABSENT, Value

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

PINS = object()
"""Among what a call has touched: a value that holds only in one case of a split."""


@dataclass(frozen=True)
class Summary:
    result: Value
    """ABSENT if the call never returns."""
    events: dict[Event, Term]
    touched: frozenset[object]
    """The functions whose suspension would have changed the outcome, and what else it has met."""


def summarized(
    ev: Evaluator, function: Hashable, args: Sequence[Value], kwargs: Mapping[str, Value], action: Action
) -> Value:
    key = combined((function, *kwargs), (*args, *kwargs.values()))
    if key == CHANGEABLE or ev.handler is not None or ev.equations is not None:
        return action()
    summary = ev.exact_summaries.get(key) or ev.summaries.get(key) or ev.pinned_summaries.get(key)
    if summary is None or not summary.touched.isdisjoint(ev.suspended):
        summary, is_reusable = summarize(ev, action)
        if is_reusable:
            _memory_for(ev, summary)[key] = summary
    return replayed(ev, summary)


def _memory_for(ev: Evaluator, summary: Summary) -> dict[Hashable, Summary]:
    if PINS in summary.touched:
        return ev.pinned_summaries
    return ev.exact_summaries if all(event is ERROR for event in summary.events) else ev.summaries


def replayed(ev: Evaluator, summary: Summary) -> Value:
    ev.touched |= summary.touched
    for event, condition in summary.events.items():
        ev.record(condition, event)
    if summary.result is ABSENT:
        raise Dead
    return ev.pinned(summary.result) if ev.pins else summary.result


def summarize(ev: Evaluator, action: Action) -> tuple[Summary, bool]:
    """The call's effects, and whether another call with the same arguments would have the same."""
    store, touched, choices = ev.store, ev.touched, len(ev.choices)
    ev.store, ev.touched = {}, set()
    try:
        end, events = ev.attempt(action)
        summary = Summary(ABSENT if end is None else end.value, events, frozenset(ev.touched))
    finally:
        ev.store, ev.touched = store, touched
    if end is not None and fingerprint(end.value) == CHANGEABLE:
        ev.store = {**store, **end.store}
        return summary, False
    return summary, len(ev.choices) == choices and summary.touched.isdisjoint(ev.suspended)
