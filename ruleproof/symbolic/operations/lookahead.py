"""Checks for the places where the evaluator reads a collection sooner than Python would."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ruleproof.symbolic.operations.iteration import CHANGED, collect
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import UnmodelledPath
from ruleproof.symbolic.state.unions import options_of
from ruleproof.symbolic.state.values import UNREADABLE, Ref, Refusal, Value, serials
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.sequences import Seq, in_order
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.views import holder_of

R = TypeVar("R")


def with_fixed_keys(ev: Evaluator, stream: Stream, sources: Iterable[Value]) -> Stream:
    """Once there is an iterator over a set or a dict, Python raises if its keys change."""
    holders = (holder_of(each) for source in sources for each in options_of(source))
    versions = {
        ref: Keyed.of(ev, ref).keys_version
        for ref in holders
        if isinstance(ref, Ref) and ref.cls in (set, dict)
    }

    def checking(action: Callable[..., Any]) -> Callable[..., Any]:
        def checked(*args: Value) -> Any:
            if any(Keyed.of(ev, ref).keys_version is not was for ref, was in versions.items()):
                raise Refusal(CHANGED)
            return action(*args)

        return checked

    if versions:
        stream.produce, stream.reader = checking(stream.produce), stream.reader and checking(stream.reader)
    return stream


def read_in_advance(ev: Evaluator, action: Callable[[], Seq]) -> tuple[Seq, Callable[[], None]]:
    """Read now what Python would read later. Also gives a check that it would still read the same."""
    start = next(serials)
    with ev.heap.watching_reads() as reads:
        result = action()
    held = {ref: ev.heap.held(ref) for ref in reads if ref.serial < start}

    def require_unchanged() -> None:
        ev.heap.note_reads(list(held))
        if any(ev.heap.held(ref) is not was for ref, was in held.items()):
            raise Refusal(CHANGED)

    return result, require_unchanged


def collect_early(ev: Evaluator, source: Value) -> Seq:
    """All of a stream that Python would read bit by bit, provided that reading it has no effects."""
    mark = len(ev.flow.checks)
    try:
        with ev.heap.freezing(next(serials)), ev.flow.catching(None):
            return in_order(ev, collect(ev, source)).compact()
    finally:
        path = UnmodelledPath(
            "an iterator that may raise is not modelled here; make it a tuple first", ev.flow.place
        )
        ev.flow.keep([each._replace(event=each.event or path) for each in ev.flow.take_checks(mark)])
        if isinstance(source, Stream):
            source.uses[:] = [(used, False) for used, _ in source.uses]


def apart_from(ev: Evaluator, receiver: Ref, sources: Iterable[Value], action: Callable[[], R]) -> R:
    """Read at once all that `update` reads bit by bit. A generator that looks at the receiver is refused."""
    if not any(isinstance(each, Stream) for source in sources for each in options_of(source)):
        return action()
    held = ev.heap.load(receiver)
    ev.heap.write(receiver, UNREADABLE)
    result = action()
    ev.heap.write(receiver, held)
    return result
