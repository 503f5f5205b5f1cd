"""Iteration, inside out: the source calls the consumer once for each item, under that item's condition.

A generator is then simply code that runs when it is consumed, interleaved with its consumer as in
CPython. A set has no order: a consumer that does not care says so with an `AnyOrder`, and for any
other the items are shuffled by free variables, so that a proof covers every order.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import EnumType
from types import GeneratorType
from typing import TYPE_CHECKING, cast

from ruleproof import logic
from ruleproof.declarations.types.annotations import is_record
from ruleproof.logic import TRUE, Term, integer
from ruleproof.symbolic import keyed, sequences
from ruleproof.symbolic.building import dense, fixed, guarded, is_fixed
from ruleproof.symbolic.classes import own_method
from ruleproof.symbolic.equality import content
from ruleproof.symbolic.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.flow import Action, Gap
from ruleproof.symbolic.merging import choose, collapsed
from ruleproof.symbolic.orders import shuffled
from ruleproof.symbolic.paths import Path
from ruleproof.symbolic.values import (
    UNORDERED,
    Keyed,
    Ref,
    Refusal,
    Seq,
    Span,
    Symbolic,
    Union,
    Unknown,
    Value,
    kind_of,
    serials,
)

if TYPE_CHECKING:
    from ruleproof.symbolic.evaluator import Evaluator

Visit = Callable[[Value], object]
CHANGED = "a collection changes while it is traversed; loop over a copy"
LONGEST_UNROLLED = 256
MOST_ROUNDS = 200_000


class AnyOrder:
    """A consumer's promise that the order of the items does not matter to it."""

    def __init__(self) -> None:
        self.is_used = False
        self.since = next(serials)


@dataclass(eq=False)
class Stream(Symbolic):
    """A generator or an iterator. It can be consumed once on each path."""

    produce: Callable[[Visit, AnyOrder | None], object]
    at: Callable[[Term], Value] | None = None
    """For an endless stream that can be read out of turn."""
    origin: tuple[Value, Callable[[Value, Visit, AnyOrder | None], None]] | None = None
    """For a generator expression: its first iterable, and how to run it over another."""
    reader: Callable[[Term], tuple[Term, Value]] | None = None
    position: Ref | None = None
    """For `iter(source)`: how to read it by position, and how many items `next` has taken."""
    uses: list[tuple[Path, bool]] = field(default_factory=list)
    """Where it was consumed, and whether to its end."""
    kind: type = GeneratorType
    serial: int = field(default_factory=serials.__next__)


@dataclass(eq=False)
class View(Symbolic):
    """The keys, values or items of a mapping."""

    mapping: Value
    part: str

    @property
    def kind(self) -> type:
        return type(getattr({}, self.part)())


@contextmanager
def any_order(ev: Evaluator) -> Iterator[AnyOrder]:
    """Once a set is traversed in here, nothing older may change, and no exception may be caught."""
    promise, watermark, mark = AnyOrder(), ev.watermark, len(ev.escapes)
    try:
        yield promise
    finally:
        ev.watermark = watermark
        if promise.is_used:
            gap = Gap("which element raises first depends on the order of a set or Map", ev.place)
            ev.events.extend((each.path.term, gap) for each in ev.escapes[mark:])


def merged_kinds(ev: Evaluator, value: Value) -> Value:
    """For reading only: a union with its lists, tuples and sets each merged into one."""
    if not isinstance(value, Union):
        return value
    is_collection = [
        isinstance(o, Ref | list | set | dict) and not is_record(kind_of(o)) for o in value.options
    ]
    if any(is_collection):
        options = [
            content(ev, o) if is_it else o for o, is_it in zip(value.options, is_collection, strict=True)
        ]
        return choose(value.tag, options, whole_rows=False)
    return collapsed(value) if any(isinstance(each, tuple | frozenset) for each in value.options) else value


def iterate(ev: Evaluator, source: Value, visit: Visit, promise: AnyOrder | None = None) -> None:
    def one_kind(value: Value) -> None:
        if isinstance(value, Stream):
            _drain(ev, value, visit, promise)
        elif isinstance(value, range | Span):
            _count_through(ev, sequences.span_of(value), visit)
        elif method := own_method(kind_of(value), "__iter__"):
            iterate(ev, ev.call(method, [value]), visit, promise)
        else:
            _visit_items(ev, value, visit, promise)

    before = ev.store
    merged = merged_kinds(ev, source)
    refs = [each for each in source.options if isinstance(each, Ref)] if merged is not source else []
    held = [before.get(ref) for ref in refs]
    ev.each(merged, one_kind)
    if any(ev.store.get(ref) is not was for ref, was in zip(refs, held, strict=True)):
        raise Refusal(CHANGED)


def require_iterable(ev: Evaluator, value: Value) -> None:
    def check(option: Value) -> None:
        kind = kind_of(option)
        if not (hasattr(kind, "__iter__") or hasattr(kind, "__getitem__")):
            ev.fail(TypeError)

    if not isinstance(value, Union) or not all(hasattr(kind_of(each), "__iter__") for each in value.options):
        ev.each(value, check)


def snapshot(ev: Evaluator, value: Value) -> Seq:
    """The items that a collection has now."""
    if isinstance(value, View):
        return keyed.listed(content(ev, value.mapping), value.part)
    if isinstance(value, str | EnumType):
        return fixed(tuple, value)
    form = content(ev, value)
    if isinstance(form, Seq | Keyed):
        return form if isinstance(form, Seq) else keyed.listed(form)
    require_iterable(ev, value)
    what = form.why if isinstance(form, Unknown) else f"a {kind_of(value).__name__}"
    raise Refusal(f"looping over {what} is not modelled; use a tuple, list, set, dict or Map")


def _visit_items(ev: Evaluator, value: Value, visit: Visit, promise: AnyOrder | None) -> None:
    holder = value.mapping if isinstance(value, View) else value
    before = ev.load(holder) if isinstance(holder, Ref) else None
    items = snapshot(ev, value)
    if not items.ordered and promise is not None:
        promise.is_used, ev.watermark = True, max(ev.watermark, promise.since)
    elif not items.ordered:
        items = shuffled(ev, items)
    is_live = isinstance(before, Seq) and before is items and items.length is not None

    def current() -> Seq:
        """Python reads a list afresh at each step. A dict's values may change, and its keys may not."""
        now: Value = before if before is None else ev.load(holder)
        if now is before:
            return items
        if is_live and now.ordered:
            return sequences.compact(now)
        if (
            isinstance(before, Keyed)
            and before.ordered
            and now.ordered
            and now.keys_version is before.keys_version
        ):
            return snapshot(ev, value)
        raise Refusal(CHANGED)

    def run() -> None:
        limit = len(items.items) + LONGEST_UNROLLED
        for index in itertools.count():
            now = current()
            if index >= len(now.items):
                return
            ev.budget.spend()
            if index > limit:
                raise Refusal("a list keeps growing while it is traversed")
            if now.length is None:
                ev.branch(now.guards[index], lambda: _discarding(visit, now.items[index]))  # noqa: B023
            else:
                ev.leave_if(logic.negate(now.guards[index]), run)
                visit(now.items[index])

    if is_fixed(items) and before is None:
        for item in items.items:
            ev.budget.spend()
            visit(item)
    else:
        ev.block(run, run)


def _discarding(visit: Visit, item: Value) -> None:
    visit(item)


def _count_through(ev: Evaluator, span: Span, visit: Visit) -> None:
    length = sequences.span_length(span)
    is_long = not length.is_constant and length.domain.high > LONGEST_UNROLLED

    def run() -> None:
        for index in itertools.count():
            ev.leave_if(logic.at_most(length, integer(index)), run)
            require_progress(ev, index, index if is_long else 0)
            visit(sequences.span_item(span, integer(index)))

    ev.block(run, run)


def require_progress(ev: Evaluator, rounds: int, uncertain_rounds: int) -> None:
    """Stop a loop that has gone on for as long as this evaluation allows."""
    ev.budget.spend()
    if uncertain_rounds >= ev.unrolling:
        ev.refuse_if(TRUE, f"{ev.unrolling} rounds of the loop", is_limit=True)
    if rounds >= MOST_ROUNDS:
        raise Refusal(f"this loop runs more than {MOST_ROUNDS:,} times, and may never end")


def is_spent(ev: Evaluator, stream: Stream) -> bool:
    if stream.serial < ev.oldest_stream:
        raise Refusal("an earlier round of the loop may have read this iterator")
    for path, to_the_end in stream.uses:
        if to_the_end and not ev.watermark and path.common(ev.path) is path:
            return True
        if ev.path.facts.truth(path.since(path.common(ev.path))) is not False:
            raise Refusal("an iterator is used again after part of it was read; make it a tuple first")
    return False


def _drain(ev: Evaluator, stream: Stream, visit: Visit, promise: AnyOrder | None) -> None:
    if is_spent(ev, stream):
        return
    entry, mark, use = ev.path, len(ev.escapes), len(stream.uses)
    stream.uses.append((entry, False))
    ev.generators += 1
    try:
        stream.produce(visit, promise)
    finally:
        ev.generators -= 1
    stream.uses[use] = (entry, len(ev.escapes) == mark and (promise is None or not promise.is_used))


def collect(ev: Evaluator, source: Value, kind: type = list) -> Seq:
    """All the items, as a sequence that is unordered if they came from a set."""
    value = merged_kinds(ev, source)
    if isinstance(value, Union):
        return cast(Seq, content(ev, merged_kinds(ev, ev.each(value, lambda each: collect(ev, each, kind)))))
    if isinstance(value, Span) and (length := sequences.span_length(value)).domain.high <= LONGEST_UNROLLED:
        return dense(
            kind, length, [sequences.span_item(value, integer(at)) for at in range(length.domain.high)]
        )
    if not (isinstance(value, Stream | Span | range) or own_method(kind_of(value), "__iter__")):
        items = snapshot(ev, value)
        return Seq(kind, items.guards, items.items, items.length, items.ordered)
    entry, pairs = ev.path, []
    with any_order(ev) as promise:
        iterate(ev, value, lambda item: pairs.append((ev.path.since(entry), item)), promise)
    if promise.is_used and any(not isinstance(i, Ref) and fingerprint(i) == CHANGEABLE for _, i in pairs):
        raise Refusal(UNORDERED)
    facts = ev.path.facts
    return guarded(kind, [(TRUE if facts.truth(g) else g, item) for g, item in pairs], not promise.is_used)


def first_match(
    ev: Evaluator,
    source: Value,
    test: Callable[[Value], Term],
    found: Callable[[Value], Value],
    otherwise: Action,
) -> Value:
    """Reads no further than the first item that passes the test."""

    def search() -> Value:
        iterate(ev, source, lambda item: ev.leave_if(test(item), search, found(item)))
        return otherwise()

    return ev.block(search, search)
