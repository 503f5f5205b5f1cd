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
from ruleproof.runtime.violations import Violation
from ruleproof.symbolic.state.heap import Store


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


@dataclass(frozen=True)
class LongLoop(UnmodelledPath):
    """A loop goes on for longer than it was unrolled."""


@dataclass(frozen=True)
class Outgrown(UnmodelledPath):
    """A value does not fit the room that was chosen for it."""

    part: str = ""
    """What needs more room, as `Limits.growth` calls it."""
    most: int = 0
    """How often that part can grow."""
    is_guess: bool = False
    """Whether the room is a guess that something stays as it is at the start."""


def outgrown(reason: str, part: str, most: int) -> Outgrown:
    return Outgrown(reason, Place("", 0), True, part, most)


OUTGROWN = outgrown("a state outgrows the room that was chosen for it", "", 0)

ERROR = None
"""The event that a contract or a type is broken, or that an exception goes uncaught."""

EXCLUDED = UnmodelledPath("a function or a loop is known only by its contract here", Place("", 0))
"""No real run takes this path. Code that does not look for it treats it as unmodelled, which is safe."""

Event = UnmodelledPath | None
Events = dict[Event, Term]
"""For each event, the condition that it is the first to happen."""


class Rule(NamedTuple):
    """A rule of contracts, as the function that words its violation and that function's arguments."""

    violation: Callable[..., Violation]
    details: tuple[object, ...]


class Check(NamedTuple):
    """An event as it was recorded: when it happens, and where."""

    when: Term
    event: Event
    file: str = ""
    line: int = 0
    inside: Sequence[Check] = ()
    """If it is the failure of a whole call, the checks that the call made."""
    path: Term = TRUE
    """The condition that the point is reached. This and the rest serve only to explain a failure."""
    about: object = None
    """What fails: a `Rule`, an exception, its class or its `raise`, `loop_invariant`, or a `Conjunction`."""
    store: Store | None = None
    """The heap at this point, where the evaluation keeps it."""
    landmark: object = None
    """With one of `state.landmarks`, this is no check but a point on the way, and it never happens."""
    is_start: bool = False
    """It never happens either, and has the place of the call for which a summary was made."""
    is_certain: bool = True
    """False if a plain run may not meet this failure, or may go on after it. It still spoils a proof."""


def unmodelled_in(events: Events) -> dict[UnmodelledPath, Term]:
    return {event: when for event, when in events.items() if event is not None}


def first_events(checks: Iterable[Check]) -> Events:
    runs: list[tuple[Event, list[Term]]] = []
    for condition, event, *_ in checks:
        if condition is FALSE:
            continue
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


def fails_first(checks: Sequence[Check], is_meant: Callable[[object], bool]) -> Term:
    """The condition that the first event is a failure whose `about` passes the test.

    One that is not certain is about None.
    """
    known: dict[int, Term] = {}

    def among(row: Sequence[Check]) -> Term:
        if id(row) not in known:
            found = FALSE
            for each in (each for each in reversed(row) if each.when is not FALSE):
                about, inside = (each.about, each.inside) if each.is_certain else (None, ())
                is_it = among(inside) if inside else logic.boolean(is_meant(about))
                found = logic.ite(each.when, is_it if each.event is ERROR else FALSE, found)
            known[id(row)] = found
        return known[id(row)]

    return among(checks)
