"""Control flow without forking: each branch runs in turn, and the states are merged where they meet.

A failure that nothing catches is an *event*: its condition is recorded, and evaluation goes on as
if it had not happened. What follows an event is meaningless, so only the first true one counts.
That keeps failures out of the path conditions, and out of every merged value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from ruleproof import logic
from ruleproof.declarations.sources import Place
from ruleproof.language.caching import cache
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.runtime.failures import short_place
from ruleproof.symbolic.merging import choose, merge
from ruleproof.symbolic.paths import Path
from ruleproof.symbolic.stores import Pending, Store, merged_stores
from ruleproof.symbolic.values import (
    ABSENT,
    UNBOUND,
    UNREADABLE,
    Ref,
    Refusal,
    Union,
    Unknown,
    Value,
)

Action = Callable[[], Value]


class Dead(Exception):
    """The current path has ended: it failed, or left for somewhere further out."""


@dataclass(frozen=True)
class Gap:
    """A point past which the evaluator does not know what the program does."""

    reason: str
    place: Place
    is_limit: bool = False
    """Whether more unrolling would go further."""

    @property
    def text(self) -> str:
        return f"{self.reason} ({short_place(self.place)})" if self.place.file else self.reason


ERROR = None
EXCLUDED = Gap("a function or a loop is known only by its contract here", Place("", 0))
"""No real run goes this way. Whatever does not know about that takes it for a gap, which is safe."""

Event = Gap | None


class Arrival(NamedTuple):
    target: object
    path: Path
    store: Store
    value: Value


@cache
def _built_in(error: type[BaseException]) -> Unknown:
    """One value for all of a class, so that a handler runs once for all the places that raise it."""
    return Unknown(error, "an exception that Python raised")


class Flow:
    def __init__(self) -> None:
        self.path = Path()
        self.store: Store = {}
        self.events: list[tuple[Term, Event]] = []
        self.escapes: list[Arrival] = []
        """The paths that have left for a target that is still open."""
        self.handler: object | None = None
        """The target of the innermost `try`."""
        self.watermark = 0.0
        """Whatever is older than this must not change, because a set is being traversed."""
        self.readers: list[set[Ref]] = []
        """Each of these collects what is loaded."""
        self.inputs_end = 0
        self.identity_matters: set[type] = set()
        """The classes of which an input was changed, or two objects were told apart."""
        self.file, self.line = "", 0
        self._own_store: Store | None = None

    def is_input(self, value: Value) -> bool:
        return isinstance(value, Ref) and value.serial < self.inputs_end

    def load(self, ref: Ref) -> Value:
        for reads in self.readers:
            reads.add(ref)
        value = self.store.get(ref, UNBOUND)
        if value is UNREADABLE and ref.kind is not object:
            raise Refusal(
                f"this {ref.kind.__name__} is read while it is being filled; collect the new items first"
            )
        return value.forced() if type(value) is Pending else value

    def write(self, ref: Ref, value: Value) -> None:
        if ref.serial < self.watermark:
            raise Refusal("this change may depend on the order of a set or Map; loop over sorted(…) instead")
        if self.is_input(ref):
            self.identity_matters.add(ref.kind)
        self._writable()[ref] = value

    def discard(self, refs: Iterable[Ref]) -> None:
        for ref in refs:
            self._writable().pop(ref, None)

    def _writable(self) -> Store:
        if self.store is not self._own_store:
            self.store = self._own_store = dict(self.store)
        return self.store

    def new(self, content: Value) -> Ref:
        ref = Ref(content.kind)
        self.write(ref, content)
        return ref

    def arm(self, path: Path, store: Store, action: Action) -> Arrival | None:
        """Run from the given state to the end of `action`, if any path gets there."""
        self.path, self.store, self._own_store = path, store, None
        try:
            value = action()
        except Dead:
            return None
        except Refusal as refusal:
            self.events.append((self.path.term, Gap(str(refusal), Place(self.file, self.line))))
            return None
        self._own_store = None
        return Arrival(None, self.path, self.store, value)

    def resume(self, arrival: Arrival | None) -> Value:
        if arrival is None:
            raise Dead
        self.path, self.store, self._own_store = arrival.path, arrival.store, None
        return arrival.value

    def _remaining(self, entry: Path, mark: int) -> Path:
        return entry.given(negate(logic.any_of(each.path.since(entry) for each in self.escapes[mark:])))

    def branch(self, condition: Term, yes: Action, no: Action = lambda: None) -> Value:
        truth = self.path.facts.truth(condition)
        if truth is not None:
            return yes() if truth else no()
        entry, store, mark = self.path, self.store, len(self.escapes)
        a = self.arm(entry.given(condition), store, yes)
        b = self.arm(entry.given(negate(condition)), store, no)
        if a is None or b is None:
            return self.resume(a or b)
        self.path, self.store = self._remaining(entry, mark), merged_stores(condition, a.store, b.store)
        return merge(condition, a.value, b.value)

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Apply `action` to every option of a union, each under its own condition."""
        if not isinstance(value, Union):
            return action(value)
        entry, store, mark = self.path, self.store, len(self.escapes)
        possible = entry.facts.domain(value.tag)
        results, merged = [], None
        for index, option in enumerate(value.options):
            condition = logic.equal(value.tag, integer(index)) if possible.has(index) else FALSE
            arrival = None
            if entry.facts.truth(condition) is not False:
                arrival = self.arm(entry.given(condition), store, lambda: action(option))  # noqa: B023
            results.append(ABSENT if arrival is None else arrival.value)
            if arrival is not None:
                merged = arrival.store if merged is None else merged_stores(condition, arrival.store, merged)
        if merged is None:
            raise Dead
        self.path, self.store = self._remaining(entry, mark), merged
        return choose(value.tag, results)

    def leave(self, target: object, value: Value = None) -> NoReturn:
        self.escapes.append(Arrival(target, self.path, self.store, value))
        raise Dead

    def leave_if(self, condition: Term, target: object, value: Value = None) -> None:
        self.branch(condition, lambda: self.leave(target, value))

    def arrivals(self, target: object, mark: int) -> list[Arrival]:
        """Close a target, taking the paths that have left for it since `mark`."""
        recent = self.escapes[mark:]
        self.escapes[mark:] = [each for each in recent if each.target is not target]
        return [each for each in recent if each.target is target]

    def block(self, target: object, body: Action) -> Value:
        """Run `body`, and merge its end with every path that leaves for `target`."""
        entry, mark = self.path, len(self.escapes)
        end = self.arm(entry, self.store, body)
        value = self.resume(joined([*self.arrivals(target, mark), end]))
        self.path = self._remaining(entry, mark)
        return value

    def rejoin(self, entry: Path, mark: int, ends: Iterable[Arrival | None]) -> None:
        self.resume(joined(ends))
        self.path = self._remaining(entry, mark)

    def record(self, condition: Term, event: Event) -> None:
        truth = self.path.facts.truth(condition)
        if truth is not False:
            self.events.append((self.path.term if truth else logic.both(self.path.term, condition), event))
        if truth:
            raise Dead

    def violate_if(self, condition: Term) -> None:
        """A broken contract or type, which counts even inside a `try`."""
        self.record(condition, ERROR)

    def assume(self, condition: Term) -> None:
        self.record(negate(condition), EXCLUDED)

    def exclude(self) -> NoReturn:
        self.assume(FALSE)
        raise Dead

    def refuse_if(self, condition: Term, reason: str, *, is_limit: bool = False) -> None:
        if condition is not FALSE:
            self.record(condition, Gap(reason, Place(self.file, self.line), is_limit))

    def throw(self, exception: Value) -> NoReturn:
        if self.handler is not None:
            self.leave(self.handler, exception)
        self.record(TRUE, ERROR)
        raise Dead

    def fail(self, error: type[BaseException]) -> NoReturn:
        """Raise one of Python's own exceptions."""
        self.throw(_built_in(error))

    def fail_if(self, condition: Term, error: type[BaseException]) -> None:
        if self.handler is None:
            self.record(condition, ERROR)
        else:
            self.branch(condition, lambda: self.fail(error))

    def attempt(self, action: Action) -> tuple[Arrival | None, dict[Event, Term]]:
        """Run `action` from an empty path, and hand back its events instead of recording them."""
        saved = self.path, self.store, self.events, self.escapes, self.handler
        self.events, self.escapes, self.handler = [], [], None
        try:
            return self.arm(Path(), self.store, action), first_events(self.events)
        finally:
            self.path, self.store, self.events, self.escapes, self.handler = saved
            self._own_store = None


def joined(ends: Iterable[Arrival | None]) -> Arrival | None:
    """One state for several whose paths exclude each other. Its path is only what they share."""
    arrivals = [each for each in ends if each is not None]
    if len(arrivals) < 2:
        return next(iter(arrivals), None)
    target, path, store, value = arrivals.pop()
    for arrival in reversed(arrivals):
        path = path.common(arrival.path)
        condition = arrival.path.since(path)
        store, value = merged_stores(condition, arrival.store, store), merge(condition, arrival.value, value)
    return Arrival(target, path, store, value)


def first_events(events: list[tuple[Term, Event]]) -> dict[Event, Term]:
    """For each event, the condition that it is the first to happen."""
    runs: list[tuple[Event, list[Term]]] = []
    for condition, event in events:
        if not runs or runs[-1][0] != event:
            runs.append((event, []))
        runs[-1][1].append(condition)
    firsts: dict[Event, Term] = {}
    quiet = TRUE
    for event, conditions in runs:
        happens = logic.any_of(conditions)
        firsts[event] = logic.either(firsts.get(event, FALSE), logic.both(quiet, happens))
        quiet = logic.both(quiet, negate(happens))
    return {event: condition for event, condition in firsts.items() if condition is not FALSE}
