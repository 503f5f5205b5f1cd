"""Checks for the places where the evaluator reads a collection sooner than Python would."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.operations.iteration import CHANGED, collect
from ruleproof.symbolic.operations.yielded import is_lazy
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Check, UnmodelledPath
from ruleproof.symbolic.state.unions import classes_of, options_of
from ruleproof.symbolic.state.values import UNREADABLE, Ref, Refusal, Value, serials
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.sequences import Seq, in_order
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.unbounded.dictionaries import OrderedDictionary
from ruleproof.symbolic.values.unbounded.tables import Table
from ruleproof.symbolic.values.views import holder_of

R = TypeVar("R")


def _keys_version(ev: Evaluator, ref: Ref) -> object:
    form = (whole := form_of(ev, ref)).as_mapping()
    if ref.cls is deque or (isinstance(whole, OrderedDictionary) and isinstance(form, Table)):
        return whole  # Any change may end its iterators.
    return form.keys_version if isinstance(form, Table) else Keyed.of(ev, form).keys_version


def with_fixed_keys(ev: Evaluator, stream: Stream, sources: Iterable[Value]) -> Stream:
    """Once there is an iterator over a set, a dict or a deque, Python raises if its keys change."""
    holders = (holder_of(each) for source in sources for each in options_of(source))
    versions = {
        ref: _keys_version(ev, ref)
        for ref in holders
        if isinstance(ref, Ref) and issubclass(ref.cls, set | dict | deque)
    }

    def checking(action: Callable[..., Any]) -> Callable[..., Any]:
        def checked(*args: Value) -> Any:
            if any(_keys_version(ev, ref) is not was for ref, was in versions.items()):
                raise Refusal(CHANGED)
            return action(*args)

        return checked

    if versions:
        stream.produce, stream.reader = checking(stream.produce), stream.reader and checking(stream.reader)
        stream.cursor = stream.cursor and checking(stream.cursor)
    return stream


def read_in_advance(ev: Evaluator, action: Callable[[], R]) -> tuple[R, Callable[[], None]]:
    """Read now what Python would read later. Also gives a check that it would still read the same."""
    start = next(serials)
    with ev.heap.watching_reads() as reads:
        result = action()
    # An object that a generator has made may be among its items, so its consumer can change that too.
    held = {ref: ev.heap.held(ref) for ref in reads if ref.serial < start or ref.cls is not object}

    def require_unchanged() -> None:
        ev.heap.note_reads(list(held))
        if any(ev.heap.held(ref) is not was for ref, was in held.items()):
            raise Refusal(CHANGED)

    return result, require_unchanged


@contextmanager
def without_effects(ev: Evaluator, *sources: Value) -> Iterator[None]:
    """For reading all of what Python may read only in part. It must change nothing, and raise nothing."""
    mark = len(ev.flow.checks)
    try:
        with ev.heap.freezing(next(serials)), ev.flow.catching(None):
            yield
    finally:
        path = UnmodelledPath(
            "an iterator that may raise is not modelled here; make it a tuple first", ev.flow.place
        )
        ev.flow.keep([each._replace(event=each.event or path) for each in ev.flow.take_checks(mark)])
        for stream in (each for source in sources for each in options_of(source) if isinstance(each, Stream)):
            stream.uses[:] = [(used, False) for used, _ in stream.uses]


def collect_early(ev: Evaluator, source: Value) -> Seq:
    """All of a stream that Python would read bit by bit."""
    with without_effects(ev, source):
        return in_order(ev, collect(ev, source, is_early=True)).compact()


def unseen_by(ev: Evaluator, source: Value) -> AbstractContextManager[None]:
    """For code that runs after all items are read, but in CPython between them. It must change nothing."""
    is_fixed = classes_of([source]) <= {tuple, frozenset, range, str}
    return nullcontext() if is_fixed else ev.heap.freezing(next(serials))


@contextmanager
def all_or_nothing(ev: Evaluator, what: str = "a change") -> Iterator[None]:
    """For a change that CPython leaves half made if it raises. Where that would be caught, it is refused."""
    mark = len(ev.flow.escapes)
    try:
        yield
    finally:
        path = UnmodelledPath(f"{what} that raises halfway is not modelled inside `try`", ev.flow.place)
        ev.flow.keep(Check(each.path.term, path) for each in ev.flow.escapes[mark:])


def apart_from(ev: Evaluator, receiver: Ref, sources: Iterable[Value], action: Callable[[], R]) -> R:
    """Read at once all that `update` reads bit by bit. A generator that looks at the receiver is refused."""
    with all_or_nothing(ev):
        if not any(map(is_lazy, sources)):
            return action()
        held = ev.heap.load(receiver)
        ev.heap.write(receiver, UNREADABLE)
        result = action()
        ev.heap.write(receiver, held)
        return result
