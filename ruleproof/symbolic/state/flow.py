"""Control flow without forking: each branch runs in turn, and the states are merged where they meet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, NoReturn, TypeVar

from ruleproof import logic
from ruleproof.declarations.sources import Place
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.symbolic.state.events import (
    ERROR,
    EXCLUDED,
    Check,
    Event,
    Events,
    UnmodelledPath,
    first_events,
)
from ruleproof.symbolic.state.heap import Heap, Store, merged_stores
from ruleproof.symbolic.state.paths import Path
from ruleproof.symbolic.state.unions import Union, choose, classes_of, merge
from ruleproof.symbolic.state.values import ABSENT, Refusal, Value, lowered, term_of

Thunk = Callable[[], Value]
R = TypeVar("R")


class PathEnded(Exception):
    """The current path has ended: it failed, or jumped to somewhere further out."""


class PathState(NamedTuple):
    """The state at the end of a path, or at a jump to `target`, such as a `return` or a `break`."""

    target: object
    path: Path
    store: Store
    value: Value


_new_state = partial(tuple.__new__, PathState)
"""This takes half the time of a named tuple's own constructor."""


class Attempt(NamedTuple):
    end: PathState | None
    """None if no path gets to the end."""
    events: Events
    checks: Sequence[Check]


class Flow:
    """The path condition, the jumps that are under way, and the checks that have been made."""

    def __init__(
        self,
        heap: Heap,
        exception_of: Callable[[type[BaseException]], Value],
        keeps_stores: Callable[[], bool],
    ) -> None:
        """While `keeps_stores` says so, each check keeps the heap, from which a failed proof shows values."""
        self._heap, self._exception_of, self._keeps_stores = heap, exception_of, keeps_stores
        self.path = Path()
        self.checks: list[Check] = []
        self.escapes: list[PathState] = []
        """The paths that have jumped to a target which has not been reached yet."""
        self.handler: object | None = None
        """The target of the innermost `try`."""
        self.is_known_to_succeed = False
        """Whether failures are being ruled out. One that is recorded must then be certain."""
        self.file, self.line = "", 0

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    def move_to(self, file: str, line: int) -> None:
        self.file, self.line = file, line

    def start_from(self, hypothesis: Term) -> None:
        """Let the hypothesis settle branches, without becoming part of any condition."""
        self.path = Path.knowing(hypothesis)

    def run_from(self, path: Path, store: Store, action: Thunk) -> PathState | None:
        """Run from the given state to the end of `action`, if any path gets there."""
        self.path = path
        self._heap.restore(store)
        try:
            value = action()
        except PathEnded:
            return None
        except Refusal as refusal:
            self.checks.append(Check(self.path.term, UnmodelledPath(str(refusal), self.place)))
            return None
        return _new_state((None, self.path, self._heap.snapshot(), value))

    def resume(self, state: PathState | None) -> Value:
        if state is None:
            raise PathEnded
        self.path = state.path
        self._heap.restore(state.store)
        return state.value

    def _remaining(self, entry: Path, mark: int) -> Path:
        """The path at `entry`, without the part that has jumped away since there were `mark` escapes."""
        if len(self.escapes) <= mark:
            return entry
        return entry.given(negate(logic.any_of([each.path.since(entry) for each in self.escapes[mark:]])))

    def branch(self, condition: Term, yes: Thunk, no: Thunk = lambda: None) -> Value:
        truth = condition.data if condition.is_constant else self.path.facts.truth(condition)
        if truth is not None:
            return yes() if truth else no()
        entry, store, mark = self.path, self._heap.snapshot(), len(self.escapes)
        a = self.run_from(Path(entry, condition), store, yes)
        b = self.run_from(Path(entry, negate(condition)), store, no)
        if a is None or b is None:
            return self.resume(a or b)
        self.path = self._remaining(entry, mark)
        self._heap.restore(merged_stores(condition, a.store, b.store))
        return merge(condition, a.value, b.value)

    def and_then(self, condition: Term, rest: Callable[[], Term]) -> Term:
        """Python's `and` on two conditions: `rest` runs only where the first holds."""
        return term_of(self.branch(condition, lambda: lowered(rest()), lambda: False))

    def each(self, value: Value, action: Callable[[Value], Value]) -> Value:
        """Apply `action` to every option of a union, each under its own condition."""
        if not isinstance(value, Union):
            return action(value)
        entry, store, mark = self.path, self._heap.snapshot(), len(self.escapes)
        possible = entry.facts.domain(value.tag)
        results, merged = [], None
        for index, option in enumerate(value.options):
            condition = logic.equal(value.tag, integer(index)) if possible.has(index) else FALSE
            end = None
            if entry.facts.truth(condition) is not False:
                end = self.run_from(entry.given(condition), store, partial(action, option))
            results.append(ABSENT if end is None else end.value)
            if end is not None:
                merged = end.store if merged is None else merged_stores(condition, end.store, merged)
        if merged is None:
            raise PathEnded
        self.path = self._remaining(entry, mark)
        self._heap.restore(merged)
        return choose(value.tag, results)

    def test_each(self, value: Value, test: Callable[[Value], Term]) -> Term:
        """As `each`, for an action that gives a term."""
        return term_of(self.each(value, lambda option: lowered(test(option))))

    def leave(self, target: object, value: Value = None) -> NoReturn:
        self.escapes.append(_new_state((target, self.path, self._heap.snapshot(), value)))
        raise PathEnded

    def leave_if(self, condition: Term, target: object, value: Value = None) -> None:
        if condition is not FALSE:
            self.branch(condition, lambda: self.leave(target, value))

    def take_escapes(self, mark: int, target: object = None) -> list[PathState]:
        """Remove the paths that have jumped to `target`, or to any, since there were `mark` escapes."""
        recent = self.escapes[mark:]
        if not recent or (len(recent) == 1 and recent[0].target is target):
            del self.escapes[mark:]
            return recent
        self.escapes[mark:] = [each for each in recent if target is not None and each.target is not target]
        return [each for each in recent if target is None or each.target is target]

    def block(self, target: object, body: Thunk) -> Value:
        """Run `body`, and merge its end with every path that leaves for `target`."""
        entry, mark = self.path, len(self.escapes)
        end = self.run_from(entry, self._heap.snapshot(), body)
        return self.rejoin(entry, mark, [*self.take_escapes(mark, target), end])

    def rejoin(self, entry: Path, mark: int, ends: Iterable[PathState | None]) -> Value:
        states = list(ends)
        self.path = entry  # If they cannot be merged, the refusal must cover them all, not just the last.
        value = self.resume(joined(states))
        self.path = self._remaining(entry, mark)
        return value

    def record(
        self, condition: Term, event: Event, inside: Sequence[Check] = (), about: object = None
    ) -> None:
        truth = condition.data if condition.is_constant else self.path.facts.truth(condition)
        if truth is not False:
            when = self.path.term if truth else logic.both(self.path.term, condition)
            store = self._heap.snapshot() if event is ERROR and self._keeps_stores() else None
            self.checks.append(Check(when, event, self.file, self.line, inside, self.path.term, about, store))
        if truth:
            raise PathEnded

    def record_all(self, events: Events, inside: Sequence[Check] = ()) -> None:
        for event, when in events.items():
            self.record(when, event, inside)

    def mark(self, landmark: object, state: PathState | None = None) -> None:
        """Put a landmark among the checks, so that it is dropped or summarized with them."""
        path, store = (state.path, state.store) if state else (self.path, self._heap.snapshot())
        self.checks.append(
            Check(FALSE, EXCLUDED, self.file, self.line, path=path.term, store=store, landmark=landmark)
        )

    def keep(self, checks: Iterable[Check]) -> None:
        """Add checks as they are, whatever the current path."""
        self.checks.extend(checks)

    def take_checks(self, mark: int = 0) -> list[Check]:
        taken, self.checks[mark:] = self.checks[mark:], []
        return taken

    def doubt_failures(self, mark: int, unless: Callable[[object], bool] = lambda about: False) -> None:
        """Note that the failures since there were `mark` checks may not end a plain run.

        Code that rules out inputs because a constructor or an import fails must not count them.
        """
        for at in range(mark, len(self.checks)):
            if (each := self.checks[at]).event is ERROR and each.is_certain and not unless(each.about):
                self.checks[at] = each._replace(is_certain=False)

    def doubting(self, action: Callable[[], R]) -> R:
        """Run an action whose failures may not end a plain run."""
        mark = len(self.checks)
        try:
            return action()
        finally:
            self.doubt_failures(mark)

    def violate_if(self, condition: Term, about: object = None) -> None:
        """Record that a contract or a type is broken, which counts even inside a `try`."""
        self.record(condition, ERROR, about=about)

    def assume(self, condition: Term) -> None:
        self.record(negate(condition), EXCLUDED)

    def exclude(self) -> NoReturn:
        self.assume(FALSE)
        raise PathEnded

    def refuse_if(self, condition: Term, reason: str, *, is_limit: bool = False) -> None:
        if condition is not FALSE:
            self.record(condition, UnmodelledPath(reason, self.place, is_limit))

    @contextmanager
    def catching(self, target: object | None) -> Iterator[None]:
        """Exceptions jump to `target` in here. With None, each is a failure."""
        outer, self.handler = self.handler, target
        try:
            yield
        finally:
            self.handler = outer

    def recovering(self, action: Thunk, handle: Callable[[Value], Value]) -> Value:
        """Run `action`. Where it raises, the value is what `handle` makes of the exception."""
        entry, mark, raised = self.path, len(self.escapes), object()
        with self.catching(raised):
            end = self.run_from(entry, self._heap.snapshot(), action)
        ends = [
            self.run_from(each.path, each.store, partial(self.each, each.value, handle))
            for each in self.take_escapes(mark, raised)
        ]
        return self.rejoin(entry, mark, [*ends, end])

    @contextmanager
    def known_to_succeed(self) -> Iterator[None]:
        """Real runs do not fail in here, and so the caller is going to exclude the paths that do."""
        outer, self.is_known_to_succeed = self.is_known_to_succeed, True
        try:
            yield
        finally:
            self.is_known_to_succeed = outer

    @contextmanager
    def refusing(self, error: type[BaseException] | tuple[type, ...], reason: str) -> Iterator[None]:
        """Refuse the paths on which an error that Python treats specially here gets out to a handler."""
        handler, mark = self.handler, len(self.escapes)
        try:
            yield
        finally:
            for each in self.escapes[mark:] if handler is not None else ():
                if each.target is handler and any(issubclass(cls, error) for cls in classes_of([each.value])):
                    self.checks.append(Check(each.path.term, UnmodelledPath(reason, self.place)))

    def throw(self, exception: Value) -> NoReturn:
        if self.handler is not None:
            self.leave(self.handler, exception)
        self.record(TRUE, ERROR, about=exception)
        raise PathEnded

    def fail(self, error: type[BaseException]) -> NoReturn:
        """Raise one of Python's own exceptions."""
        self.throw(self._exception_of(error))

    def fail_if(self, condition: Term, error: type[BaseException]) -> None:
        if self.handler is None:
            self.record(condition, ERROR, about=error)
        else:
            self.branch(condition, lambda: self.fail(error))

    def attempt(self, action: Thunk) -> Attempt:
        """Run `action` from an empty path, hand back its events, and leave the state as it was."""
        saved, store = (self.path, self.checks, self.escapes, self.handler), self._heap.snapshot()
        self.checks, self.escapes, self.handler = [], [], None
        try:
            return Attempt(self.run_from(Path(), store, action), first_events(self.checks), self.checks)
        finally:
            self.path, self.checks, self.escapes, self.handler = saved
            self._heap.restore(store)

    def without_failing(self, action: Thunk) -> Value:
        """Run an action that is assumed to succeed here: the paths on which it fails are excluded."""
        with self.known_to_succeed():
            end, events, _ = self.attempt(action)
        for event, when in events.items():
            self.record(when, EXCLUDED if event is ERROR else event)
        if end is None:
            self.exclude()
        self._heap.restore(end.store)
        return end.value


def joined(ends: Iterable[PathState | None]) -> PathState | None:
    """One state for several whose paths exclude each other. Its path is only what they share."""
    states = [each for each in ends if each is not None]
    if len(states) < 2:
        return next(iter(states), None)
    target, path, store, value = states.pop()
    for state in reversed(states):
        path = path.common(state.path)
        condition = state.path.since(path)
        store, value = merged_stores(condition, state.store, store), merge(condition, state.value, value)
    return PathState(target, path, store, value)
