"""Events: the points at which a path fails, or at which the evaluator stops following it.

An event's condition is recorded, and evaluation goes on as if it had not happened. What follows an event is
meaningless, so only the first true one counts. That keeps failures out of the path conditions, and out of
every merged value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ruleproof import logic
from ruleproof.declarations.sources import Place
from ruleproof.logic import FALSE, TRUE, Term, negate
from ruleproof.runtime.failures import short_place


@dataclass(frozen=True)
class UnmodelledPath:
    """A point past which the evaluator does not know what the program does."""

    reason: str
    place: Place
    is_limit: bool = False
    """Whether more unrolling would go further."""

    @property
    def text(self) -> str:
        return f"{self.reason} ({short_place(self.place)})" if self.place.file else self.reason


ERROR = None
"""The event that a contract or a type is broken, or that an exception goes uncaught."""

EXCLUDED = UnmodelledPath("a function or a loop is known only by its contract here", Place("", 0))
"""No real run takes this path. Code that does not look for it treats it as unmodelled, which is safe."""

Event = UnmodelledPath | None
Events = dict[Event, Term]
"""For each event, the condition that it is the first to happen."""


class Check(NamedTuple):
    """An event as it was recorded: when it happens, and where."""

    when: Term
    event: Event
    file: str = ""
    line: int = 0
    inside: Sequence[Check] = ()
    """If it is the failure of a whole call, the checks that the call made."""


def unmodelled_in(events: Events) -> dict[UnmodelledPath, Term]:
    return {event: when for event, when in events.items() if event is not None}


def first_events(checks: Iterable[Check]) -> Events:
    runs: list[tuple[Event, list[Term]]] = []
    for condition, event, _, _, _ in checks:
        if not runs or runs[-1][0] != event:
            runs.append((event, []))
        runs[-1][1].append(condition)
    firsts: Events = {}
    quiet = TRUE
    for event, conditions in runs:
        happens = logic.any_of(conditions)
        firsts[event] = logic.either(firsts.get(event, FALSE), logic.both(quiet, happens))
        quiet = logic.both(quiet, negate(happens))
    return {event: condition for event, condition in firsts.items() if condition is not FALSE}


def place_of_failure(checks: Sequence[Check], holds: Callable[[Term], bool]) -> Place | None:
    """The place of the innermost check that fails first, on the input that `holds` evaluates terms for."""
    first = next((check for check in checks if holds(check.when)), None)
    if first is None:
        return None
    return place_of_failure(first.inside, holds) or Place(first.file, first.line)
