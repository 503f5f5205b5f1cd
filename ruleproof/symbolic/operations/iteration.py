"""Loops over any iterable, which call a visitor once for each item, under that item's condition.

A set has no order. A consumer that does not care says so with an `AnyOrder`, and for any other the items
are shuffled by free variables, so that a proof covers every order.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial

from ruleproof import logic
from ruleproof.caching import cache
from ruleproof.declarations.types.classes import is_library, is_record
from ruleproof.logic import TRUE, Term, integer
from ruleproof.logic.binders.orders import Selection
from ruleproof.logic.binders.ranges import Binder
from ruleproof.symbolic.datamodel.equality import is_unhashable
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.operations.yielded import Yielded, is_lazy
from ruleproof.symbolic.state.classes import class_member, own_method
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Check, UnmodelledPath
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import Thunk
from ruleproof.symbolic.state.unions import Union, choose, classes_of, collapsed, options_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNORDERED,
    Ref,
    Refusal,
    Symbolic,
    Value,
    Wrapped,
    class_of,
    is_concrete,
    serials,
)
from ruleproof.symbolic.values import keyed
from ruleproof.symbolic.values.keyed import Keyed
from ruleproof.symbolic.values.ranges import Range
from ruleproof.symbolic.values.sequences import Seq, items_of, shuffled
from ruleproof.symbolic.values.streams import AnyOrder, Stream, Visit
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.origins import origin_of
from ruleproof.symbolic.values.unbounded.templates import for_each
from ruleproof.symbolic.values.views import View, holder_of

CHANGED = "a collection changes while it is traversed; loop over a copy"
LONGEST_UNROLLED = 256


@contextmanager
def any_order(ev: Evaluator, *, may_generalize: bool = False) -> Iterator[AnyOrder]:
    """Once a set is traversed in here, nothing older may change, and no exception may be caught."""
    promise = AnyOrder(may_generalize=may_generalize and ev.limiter.limits.is_any_size)
    mark = len(ev.flow.escapes)
    try:
        with ev.heap.freezing():
            yield promise
    finally:
        if promise.is_used:
            path = UnmodelledPath(
                "which element raises first depends on the order of a set or Map", ev.flow.place
            )
            ev.flow.keep(Check(each.path.term, path) for each in ev.flow.escapes[mark:])


def merged_collections(ev: Evaluator, value: Value) -> Value:
    """A union with its lists, tuples and sets each merged into one. It must only be read."""
    if not isinstance(value, Union):
        return value
    is_collection = [
        isinstance(o, Ref | list | set | dict) and not is_record(class_of(o)) for o in value.options
    ]
    if any(is_collection):
        options = [
            form_of(ev, o) if is_it else o for o, is_it in zip(value.options, is_collection, strict=True)
        ]
        return choose(value.tag, options, whole_rows=False)
    return collapsed(value) if any(isinstance(each, tuple | frozenset) for each in value.options) else value


def merged_operands(ev: Evaluator, a: Value, b: Value) -> tuple[Value, Value]:
    """An operator's operands. A class's own method may keep or change a list, so it gets the list itself."""

    def merged(value: Value, other: Value) -> Value:
        is_shared = isinstance(value, Union) and fingerprint(value) == CHANGEABLE
        if is_shared and not all(is_library(cls.__module__) for cls in classes_of([other])):
            return value
        return merged_collections(ev, value)

    return merged(a, b), merged(b, a)


def iterate(ev: Evaluator, source: Value, visit: Visit, promise: AnyOrder | None = None) -> None:
    def over(visit: Visit, value: Value) -> None:
        if isinstance(value, Wrapped):
            iterate(ev, value.content, visit, promise)
        elif isinstance(value, Stream):
            value.consume(ev, visit, promise)
        elif promise and promise.may_generalize and (generic := generic_item(ev, value)):
            origin = form.origin if isinstance(form := form_of(ev, value), Array) else None
            _visit_generic(ev, *(origin or (Selection(generic[:1]), generic[1])), visit, promise)
        elif isinstance(value, range | Range):
            _count_through(ev, Range.lift(value), visit)
        elif (iterator := own_iterator(ev, value)) is not None:
            iterate(ev, iterator, visit, promise)
        else:
            _visit_items(ev, value, visit, promise)

    def visit_copy(item: Value) -> None:
        """The merged collection is a copy, so no round may follow one that has changed an original."""
        visit(item)
        if any(ev.heap.held(ref) is not was for ref, was in zip(refs, held, strict=True)):
            raise Refusal(CHANGED)

    merged = merged_collections(ev, source)
    refs = [each for each in options_of(source) if isinstance(each, Ref)] if merged is not source else []
    held = list(map(ev.heap.held, refs))
    ev.flow.each(merged, partial(over, visit_copy if refs else visit))


def iterate_through_filters(ev: Evaluator, source: Value, visit: Visit, promise: AnyOrder | None) -> None:
    """As `iterate`, but a sequence that a filter has made is read as the loop and the test that made it."""
    origin = origin_of(source.size, source.item, or_filter=True) if type(source) is Array else None
    if origin is not None and promise is not None and promise.may_generalize:
        _visit_generic(ev, *origin, visit, promise)
    else:
        iterate(ev, source, visit, promise)


def generic_item(ev: Evaluator, value: Value) -> tuple[Binder, Value] | None:
    """For an iterable with any number of items: a new binder, and the item at its variables."""
    is_possible = ev.limiter.limits.is_any_size and isinstance(value, Symbolic | range)
    return form_of(ev, value).generic_item(ev) if is_possible else None


def _visit_generic(ev: Evaluator, items: Selection, item: Value, visit: Visit, promise: AnyOrder) -> None:
    """The visitor may leave for the promise itself, with the value True."""
    if not items.binders:
        ev.flow.branch(items.guard, lambda: None if item is ABSENT else _discarding(visit, item))
        return
    inner = partial(_visit_generic, ev, items._replace(binders=items.binders[1:]), item, visit, promise)
    promise.binders.append(items.binders[0])
    try:
        for_each(ev, items.binders[0], inner, promise)
    finally:
        promise.binders.pop()


def own_iterator(ev: Evaluator, value: Value) -> Value:
    """What a class's own `__iter__` gives, or None if it has none."""

    def checked(result: Value) -> Value:
        if own_method(class_of(result), "__next__"):
            raise Refusal("a class's own __next__ is not modelled; write __iter__ as a generator")
        return result if hasattr(class_of(result), "__next__") else ev.flow.fail(TypeError)

    method = own_method(class_of(value), "__iter__")
    return method and ev.flow.each(ev.call(method, [value]), checked)


def vetted(ev: Evaluator, source: Value, may_raise: Callable[[Value], Term]) -> Value:
    """The same items, for a consumer that reads them all before it looks at any.

    CPython stops at the first item for which the consumer raises. Inside `try` the difference could be seen,
    so there such an item of an iterator is refused.
    """
    if ev.flow.handler is None or not is_lazy(source):
        return source

    def check(visit: Visit, item: Value) -> None:
        ev.flow.refuse_if(may_raise(item), "an iterator with such an item is not modelled inside `try`")
        visit(item)

    return Stream(lambda visit, promise: iterate(ev, source, partial(check, visit), promise))


def require_iterable(ev: Evaluator, value: Value) -> None:
    def check(option: Value) -> None:
        cls = class_of(option)
        if cls is object and not is_concrete(option):
            raise Refusal(f"looping over {form_of(ev, option).description} is not modelled")
        if not _is_iterable(cls):
            ev.flow.fail(TypeError)

    if not all(map(_is_iterable, classes_of([value]))):
        ev.flow.each(value, check)


@cache
def _is_iterable(cls: type) -> bool:
    """The class itself is asked, since that of an enum's member has the `__iter__` of its metaclass."""
    if cls is re.Match:  # Its `__getitem__` is that of a mapping, which a loop does not use.
        return False
    method = class_member(cls, "__iter__")
    return class_member(cls, "__getitem__") is not ABSENT if method is ABSENT else method is not None


def _visit_items(ev: Evaluator, value: Value, visit: Visit, promise: AnyOrder | None) -> None:
    holder = holder_of(value)
    before = ev.heap.load(holder) if isinstance(holder, Ref) else None
    items = items_of(ev, value)
    is_in_any_order = not items.ordered and promise is not None
    if promise is not None and is_in_any_order:
        promise.is_used = True
        ev.heap.freeze(promise.since)
    elif not items.ordered:
        items = shuffled(ev, items)
    is_live = isinstance(before, Seq) and before is items and items.count is not None

    def current() -> Seq:
        """Python reads a list afresh at each step. A dict's values may change, and its keys may not."""
        now = ev.heap.load(holder) if isinstance(holder, Ref) else None
        if now is before:
            return items
        if is_live and isinstance(now, Seq) and now.ordered:
            return now.compact()
        was, now = (each.as_mapping() if isinstance(each, Kind) else each for each in (before, now))
        if (
            isinstance(was, Keyed)
            and isinstance(now, Keyed)
            and was.ordered
            and now.ordered
            and now.keys_version is was.keys_version
        ):
            return items_of(ev, value)
        raise Refusal(CHANGED)

    def run() -> None:
        limit = len(items.items) + LONGEST_UNROLLED
        for index in itertools.count():
            now = current()
            if index >= len(now.items):
                return
            ev.limiter.budget.spend()
            if index > limit:
                raise Refusal("a list keeps growing while it is traversed")
            if now.count is None:
                ev.flow.branch(now.guards[index], partial(_discarding, visit, now.items[index]))
            else:
                ev.flow.leave_if(logic.negate(now.guards[index]), run)
                visit(now.items[index])

    # What an outer clause of a comprehension has made is newer than the promise, and shared by these rounds.
    with ev.heap.freezing(next(serials)) if is_in_any_order else nullcontext():
        if items.is_fixed and before is None:
            for item in items.items:
                ev.limiter.budget.spend()
                visit(item)
        else:
            ev.flow.block(run, run)


def _discarding(visit: Visit, item: Value) -> None:
    """Drop what the visitor returns, so that a branch does not merge it."""
    visit(item)


def _count_through(ev: Evaluator, numbers: Range, visit: Visit) -> None:
    length = numbers.size
    is_long = not length.is_constant and length.domain.high > LONGEST_UNROLLED

    def run() -> None:
        for index in itertools.count():
            ev.flow.leave_if(logic.at_most(length, integer(index)), run)
            ev.limiter.require_progress(index, index if is_long else 0)
            visit(numbers.at(integer(index)))

    ev.flow.block(run, run)


def require_harmless_length(ev: Evaluator, value: Value) -> None:
    """`list` and its like may first ask for the length, and which of them do depends on the version."""
    if not own_method(class_of(value), "__len__"):
        return
    reason = f"collecting a {class_of(value).__name__} whose len() may raise or change it is not modelled"
    before = ev.heap.snapshot()
    end, events, _ = ev.flow.attempt(lambda: ev.call(len, [value]))
    if end is not None and any(end.store.get(ref) is not held for ref, held in before.items()):
        raise Refusal(reason)
    ev.flow.refuse_if(logic.any_of(events.values()), reason)


def collect(ev: Evaluator, source: Value, cls: type = list, *, is_early: bool = False) -> Seq:
    """All the items, as a sequence that is unordered if they came from a set.

    It `is_early` if CPython would look into each item before it asked for the next.
    """
    value = merged_collections(ev, source)
    if isinstance(value, Union):
        options = ev.flow.each(value, lambda each: collect(ev, each, cls, is_early=is_early))
        return Seq.of(ev, merged_collections(ev, options))
    if isinstance(value, Range) and (length := value.size).domain.high <= LONGEST_UNROLLED:
        return Seq.dense(cls, length, [value.at(integer(at)) for at in range(length.domain.high)])
    if not (isinstance(value, Stream | Range | range) or own_method(class_of(value), "__iter__")):
        return items_of(ev, value).as_class(cls)
    require_harmless_length(ev, value)
    entry, pairs, yielded = ev.flow.path, list[tuple[Term, Value]](), Yielded(ev)

    def visit(item: Value) -> None:
        pairs.append((ev.flow.path.since(entry), item))
        if is_early:
            yielded.note(item)

    with any_order(ev) as promise:
        iterate(ev, value, visit, promise)
    yielded.require_unchanged()
    if promise.is_used and any(not isinstance(i, Ref) and fingerprint(i) == CHANGEABLE for _, i in pairs):
        raise Refusal(UNORDERED)
    facts = ev.flow.path.facts
    return Seq.guarded(cls, [(TRUE if facts.truth(g) else g, item) for g, item in pairs], not promise.is_used)


def first_match(
    ev: Evaluator,
    source: Value,
    test: Callable[[Value], Term],
    found: Callable[[Value], Value],
    otherwise: Thunk,
) -> Value:
    """What `found` gives for the first item that passes the test. No later item is read."""

    def search() -> Value:
        iterate(ev, source, lambda item: ev.flow.leave_if(test(item), search, found(item)))
        return otherwise()

    return ev.flow.block(search, search)


def as_set(ev: Evaluator, source: Value, cls: type = set) -> Keyed:
    """The elements of any iterable."""
    form = form_of(ev, value := merged_collections(ev, source))
    if isinstance(form, View):
        return form.as_set(ev, cls)
    if isinstance(form, Keyed):
        return keyed.keys_as(cls, form) if form.is_mapping else form.as_class(cls)
    return keyed.set_of(ev, cls, collect(ev, vetted(ev, value, is_unhashable)))
