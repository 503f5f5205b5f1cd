"""Checks for the places where the evaluator reads a collection sooner than Python would."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ruleproof.symbolic.flow import Action
from ruleproof.symbolic.iteration import CHANGED, Stream, View
from ruleproof.symbolic.values import (
    UNREADABLE,
    Ref,
    Refusal,
    Value,
    options_of,
    serials,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator


def with_fixed_keys(ev: Evaluator, stream: Stream, sources: Iterable[Value]) -> Stream:
    """Once there is an iterator over a set or a dict, Python raises if its keys change."""
    holders = (
        each.mapping if isinstance(each, View) else each for source in sources for each in options_of(source)
    )
    versions = {
        ref: ev.load(ref).keys_version for ref in holders if isinstance(ref, Ref) and ref.kind in (set, dict)
    }

    def checking(action: Callable[..., Any]) -> Callable[..., Any]:
        def checked(*args: Value) -> Any:
            if any(ev.load(ref).keys_version is not was for ref, was in versions.items()):
                raise Refusal(CHANGED)
            return action(*args)

        return checked

    if versions:
        stream.produce, stream.reader = checking(stream.produce), stream.reader and checking(stream.reader)
    return stream


def read_in_advance(ev: Evaluator, action: Action) -> tuple[Value, Callable[[], None]]:
    """What Python would read only later, and a check that it would still read the same."""
    start = next(serials)
    reads: set[Ref] = set()
    ev.readers.append(reads)
    try:
        result = action()
    finally:
        ev.readers.pop()
    held = {ref: ev.store.get(ref) for ref in reads if ref.serial < start}

    def require_unchanged() -> None:
        for outer in ev.readers:
            outer.update(held)
        if any(ev.store.get(ref) is not was for ref, was in held.items()):
            raise Refusal(CHANGED)

    return result, require_unchanged


def apart_from(ev: Evaluator, receiver: Ref, sources: Iterable[Value], action: Action) -> Value:
    """Read all of what `update` reads bit by bit. A generator must not see the difference."""
    if not any(isinstance(each, Stream) for source in sources for each in options_of(source)):
        return action()
    held = ev.load(receiver)
    ev.write(receiver, UNREADABLE)
    result = action()
    ev.write(receiver, held)
    return result
