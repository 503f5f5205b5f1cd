"""From many items to one value: `all`, `any`, `sum`, `min`, `max`, and `sorted`."""

from __future__ import annotations

import ast
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import cast

from ruleproof import logic
from ruleproof.logic import FALSE, TRUE, Term, integer, negate
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.binders.ranges import variables_of
from ruleproof.symbolic.datamodel.equality import equal_where, ordering, ordering_where
from ruleproof.symbolic.datamodel.likeness import may_be_equal_but_unlike, may_be_partly_ordered
from ruleproof.symbolic.operations import rolling
from ruleproof.symbolic.operations.comparisons import compare
from ruleproof.symbolic.operations.iteration import any_order, collect, iterate, vetted
from ruleproof.symbolic.operations.lookahead import unseen_by
from ruleproof.symbolic.operations.models import models
from ruleproof.symbolic.operations.parameters import Flag
from ruleproof.symbolic.operations.yielded import Yielded, is_lazy
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import Check, UnmodelledPath
from ruleproof.symbolic.state.unions import (
    classes_of,
    collapsed,
    first_of,
    merge,
    nominal_classes_of,
    options_of,
)
from ruleproof.symbolic.state.values import (
    ABSENT,
    UNORDERED,
    Refusal,
    Value,
    is_concrete,
    is_number,
    lowered,
    term_of,
)
from ruleproof.symbolic.stdlib import prelude
from ruleproof.symbolic.values.sequences import MOST_SHUFFLED, Seq, any_one, in_order, one_of_tied, tuple_of
from ruleproof.symbolic.values.streams import Stream

_MOST_SORTED = 64
_REALS = {int, bool, float}


def _some(ev: Evaluator, items: Value, wanted: Callable[[Value], Term]) -> Term:
    """Whether any item is wanted. It stops at the first, as Python does, unless the items come from a set."""
    if (rolled := rolling.some(ev, items, lambda one: lowered(_some(ev, one, wanted)))) is not None:
        return rolled
    entry, hits, mark = ev.flow.path, [], len(ev.flow.checks)
    with any_order(ev, may_generalize=True) as promise:

        def visit(item: Value) -> None:
            hit = wanted(item)
            if promise.is_used:
                hit = logic.both(ev.flow.path.since(entry), hit)
                hits.append(exists(variables_of(promise.binders), hit) if promise.binders else hit)
            else:
                ev.flow.leave_if(hit, promise, True)

        def search() -> bool:
            iterate(ev, items, visit, promise)
            return False

        try:
            stopped = term_of(ev.flow.block(promise, search))
        finally:
            if promise.is_used:  # In the real order a hit may come before an item that raises.
                ev.flow.doubt_failures(mark)
    return logic.any_of([stopped, *hits])


@models(any)
def _any(ev: Evaluator, items: Value, /) -> Value:
    return lowered(_some(ev, items, ev.truth))


@models(all)
def _all(ev: Evaluator, items: Value, /) -> Value:
    return lowered(negate(_some(ev, items, lambda item: negate(ev.truth(item)))))


def _numbers(ev: Evaluator, items: Seq, neutral: int) -> list[Term] | None:
    """Each item, or `neutral` where it is absent; None unless they are all integers or None."""
    for item in items.items:
        if not all(is_number(each) or each is None for each in (options_of(item))):
            return None

    def number(item: Value) -> Value:
        return ev.flow.each(
            item, lambda each: ev.flow.fail(TypeError) if each is None else logic.as_int(term_of(each))
        )

    return [
        logic.ite(guard, logic.as_int(term_of(item)), integer(neutral))
        if is_number(item)
        else term_of(ev.flow.branch(guard, partial(number, item), lambda: neutral))
        for guard, item in items.pairs
    ]


def _is_no_number(values: list[Value]) -> Term:
    return logic.boolean(not classes_of(values) <= {int, bool, Fraction})


@models(sum)
def _sum(ev: Evaluator, source: Value, /, start: Value = 0) -> Value:
    if type(start) is int and (rolled := rolling.total(ev, source, lambda one: _sum(ev, one))) is not None:
        return lowered(logic.add(term_of(start), rolled))
    if any(issubclass(cls, str | bytes | bytearray) for cls in classes_of([start])):
        raise Refusal("sum is not modelled for text; keep to numbers")
    before = ev.heap.snapshot() if is_lazy(source) else {}
    items = collect(ev, vetted(ev, source, lambda item: _is_no_number([start, item])), is_early=True)
    if classes_of([start]) == {int} and (summands := _numbers(ev, items, 0)) is not None:
        return lowered(logic.add(term_of(start), *summands))
    add_up = _adding(start, classes_of(items.items))
    if _is_no_number([start, *items.items]) is TRUE and any(
        ev.heap.held(ref) is not was for ref, was in before.items()
    ):
        raise Refusal("only numbers are summed from an iterator that changes something; make it a tuple")
    with unseen_by(ev, source):
        return ev.call(add_up, [items, start])


def _adding(start: Value, items: set[type]) -> Callable[..., object]:
    """From Python 3.12 on, `sum` makes up for the rounding of floats, and versions differ beside integers."""
    if sys.version_info < (3, 12) or not any(issubclass(each, float) for each in classes_of([start]) | items):
        return prelude.fold_sum
    is_plain = classes_of([start]) == {float} or (type(start) is int and abs(start) < 2**31)
    if not (items <= {float} and is_plain):
        raise Refusal("sum is not modelled for floats among other numbers; make them all floats")
    return prelude.compensated_sum


@models(math.prod)
def _prod(ev: Evaluator, source: Value, /, *, start: Value = 1) -> Value:
    factors = _numbers(ev, collect(ev, vetted(ev, source, lambda item: _is_no_number([item]))), 1)
    if factors is None or classes_of([start]) != {int}:
        raise Refusal("math.prod is modelled for integers")
    product = term_of(start)
    for factor in factors:
        product = logic.multiply(product, factor)
    return lowered(product)


def _may_be_none(key: Value) -> bool:
    return key is not None and type(None) in classes_of([key])


def _are_comparable(keys: list[Value]) -> bool:
    return (
        (classes := nominal_classes_of(keys)) <= {int, bool, Fraction}
        or classes <= _REALS
        or classes == {str}
    )


@contextmanager
def _compared_later(ev: Evaluator) -> Iterator[list[Value]]:
    """Gives a list to note keys in. If comparing those might have raised first, nothing may be caught."""
    mark, keys = len(ev.flow.escapes), list[Value]()
    try:
        yield keys
    finally:
        if (raised := ev.flow.escapes[mark:]) and not _are_comparable(keys):
            path = UnmodelledPath("inside `try`, only numbers or strings are ordered here", ev.flow.place)
            ev.flow.keep(Check(each.path.term, path) for each in raised)


def _with_keys(
    ev: Evaluator,
    source: Value,
    key: Value,
    note: Callable[[Value], None] = lambda key: None,
    *,
    leaves_ties: bool = False,
) -> tuple[Seq, list[Value], bool]:
    """The items and their keys, and whether a set's order may still decide a tie that makes a difference.

    That is so only if the caller can take the ties, and the items are not put into every order here.
    """
    if key is None:

        def never(item: Value) -> Term:
            note(item)
            return FALSE

        rows = collect(ev, vetted(ev, source, never), is_early=True)
        pairs = rows.pairs
    else:
        yielded = Yielded(ev)

        def with_key(item: Value) -> Value:
            yielded.note(rank := ev.call(key, [item]))
            note(rank)
            return tuple_of(rank, item)

        with_keys = Stream(
            lambda visit, promise: iterate(ev, source, lambda each: visit(with_key(each)), promise)
        )
        rows = collect(ev, with_keys)
        yielded.require_unchanged()
        pairs = [(guard, _parts(ev, row)[0]) for guard, row in rows.pairs]
    has_ties = False
    if not rows.ordered:
        if may_be_partly_ordered(rank for _, rank in pairs):  # Any two might be the first to be compared.
            for (guard, rank), (other_guard, other) in itertools.combinations(pairs, 2):
                _precedes(ev, rank, other, logic.both(guard, other_guard))
        may_tie = key is not None or may_be_equal_but_unlike(rows.items)
        is_shuffled = len(pairs) <= MOST_SHUFFLED and ev.choices.covers_orders
        has_ties = may_tie and leaves_ties and not is_shuffled
        ties = _ties(ev, pairs) if may_tie and not has_ties else FALSE
        if not is_shuffled:
            ev.flow.refuse_if(ties, UNORDERED)
        elif ties is not FALSE:
            rows = in_order(ev, rows)
    if key is None:
        return rows, list(rows.items), has_ties
    items = Seq.guarded(list, [(guard, _parts(ev, row)[1]) for guard, row in rows.pairs])
    return items, [_parts(ev, row)[0] for row in rows.items], has_ties


def _parts(ev: Evaluator, row: Value) -> tuple[Value, ...]:
    return Seq.of(ev, collapsed(row)).items


def _ties(ev: Evaluator, rows: list[tuple[Term, Value]]) -> Term:
    return logic.any_of(
        equal_where(ev, logic.both(guard, other_guard), key, other_key)
        for at, (guard, key) in enumerate(rows)
        for other_guard, other_key in rows[:at]
    )


def _precedes(ev: Evaluator, a: Value, b: Value, both_present: Term) -> Term:
    smaller, raises = ordering_where(ev, both_present, a, b)
    if ev.flow.handler is None:  # CPython may never compare these two.
        ev.flow.doubting(partial(ev.flow.fail_if, logic.both(both_present, raises), TypeError))
    else:
        ev.flow.refuse_if(
            logic.both(both_present, raises), "ordering unlike values inside `try` is not modelled"
        )
    return smaller


def _extreme(ev: Evaluator, is_max: bool, args: tuple[Value, ...], key: Value, default: Value) -> Value:
    if _may_be_none(key):
        return ev.flow.each(key, lambda each: _extreme(ev, is_max, args, each, default))
    if not args or (len(args) > 1 and default is not ABSENT):
        ev.flow.fail(TypeError)
    with _compared_later(ev) as seen:
        source = args[0] if len(args) == 1 else tuple_of(*args)
        dicts = ev.choices.unordered_dicts
        takes_ties = ev.limiter.limits.follows_ties or not ev.choices.covers_orders
        items, ranks, has_ties = _with_keys(ev, source, key, seen.append, leaves_ties=takes_ties)
    found = FALSE
    best: Value = ABSENT
    best_key, keys = best, ranks
    if (order := _constant_order(ev, keys, is_max)) is not None:
        pairs = items.pairs
        found, best, keys = logic.any_of(items.guards), first_of([pairs[at] for at in order]), []
        best_key = first_of([(pairs[at][0], ranks[at]) for at in order]) if has_ties else ABSENT
    for guard, item, rank in zip(items.guards, items.items, keys, strict=False):
        if best is ABSENT:
            best, best_key = item, rank
        elif key is None and guard is found is TRUE and nominal_classes_of([best, item]) == {int}:
            best = best_key = lowered(
                (logic.maximum if is_max else logic.minimum)(term_of(best), term_of(item))
            )
        else:
            a, b = (best_key, rank) if is_max else (rank, best_key)
            if items.ordered and float in (classes := nominal_classes_of([a, b])) and classes <= _REALS:
                better = term_of(compare(ev, ast.Lt, a, b))  # A NaN stays if it comes first.
            else:
                better = _precedes(ev, a, b, logic.both(found, guard))
            takes = logic.both(guard, logic.either(negate(found), better))
            best, best_key = merge(takes, item, best), merge(takes, rank, best_key)
        found = logic.either(found, guard)
    if has_ties and best is not ABSENT:
        best = _among_ties(ev, items, ranks, best_key, is_of_a_dict=ev.choices.unordered_dicts > dicts)
    if default is ABSENT:
        ev.flow.fail_if(negate(found), ValueError)
        return best
    return merge(found, best, default)


def _among_ties(
    ev: Evaluator, items: Seq, keys: list[Value], best_key: Value, *, is_of_a_dict: bool
) -> Value:
    """An item ties if its key is neither before nor after the best, which is all that CPython asks."""

    def ties(guard: Term, key: Value) -> Term:
        is_apart = logic.either(_precedes(ev, key, best_key, guard), _precedes(ev, best_key, key, guard))
        return logic.both(guard, negate(is_apart))

    pairs = [(ties(guard, key), item) for (guard, item), key in zip(items.pairs, keys, strict=True)]
    # A dict's order is no free choice, so a search leaves it to CPython.
    pick = any_one if ev.choices.covers_orders or is_of_a_dict else one_of_tied
    return pick(ev, Seq.guarded(list, pairs, ordered=False))


@models(min)
def _min(ev: Evaluator, *args: Value, key: Value = None, default: Value = ABSENT) -> Value:
    return _extreme(ev, False, args, key, default)


@models(max)
def _max(ev: Evaluator, *args: Value, key: Value = None, default: Value = ABSENT) -> Value:
    return _extreme(ev, True, args, key, default)


def sorted_items(ev: Evaluator, source: Value, key: Value, reverse: Value) -> Seq:
    if not is_concrete(reverse):
        each_way = (partial(sorted_items, ev, source, key, way) for way in (True, False))
        return cast(Seq, ev.flow.branch(ev.truth(reverse), *each_way))
    if _may_be_none(key):
        return cast(Seq, ev.flow.each(key, lambda each: sorted_items(ev, source, each, reverse)))
    # Unlike `min`, a sort reads all its items before it asks for the first key.
    items, keys, _ = _with_keys(ev, source if key is None else collect(ev, source), key)
    pairs = items.pairs
    order = _constant_order(ev, keys, bool(reverse))
    if order is not None:
        return Seq.guarded(list, [pairs[at] for at in order])
    if len(pairs) > _MOST_SORTED:
        raise Refusal(f"sorting more than {_MOST_SORTED} items that depend on the inputs is not modelled")
    # A stable sort puts each item after those that are smaller, and after earlier ones that are equal.
    before: list[list[Term]] = [[] for _ in pairs]
    for late, (late_guard, _) in enumerate(pairs):
        for early, (early_guard, _) in enumerate(pairs[:late]):
            a, b = (keys[early], keys[late]) if reverse else (keys[late], keys[early])
            overtakes = _precedes(ev, a, b, logic.both(early_guard, late_guard))
            before[early].append(logic.both(late_guard, overtakes))
            before[late].append(logic.both(early_guard, negate(overtakes)))
    ranks = [logic.add(*each) for each in before]
    placed = [
        first_of(
            [
                *(
                    (logic.both(g, logic.equal(rank, integer(at))), item)
                    for rank, (g, item) in zip(ranks, pairs, strict=True)
                ),
                (TRUE, pairs[0][1]),
            ]
        )
        for at in range(len(pairs))
    ]
    return Seq.dense(list, items.size, placed)


def _constant_order(ev: Evaluator, keys: list[Value], reverse: bool) -> list[int] | None:
    if not all(map(is_concrete, keys)):
        return None

    class Rank:
        def __init__(self, at: int) -> None:
            self.key = keys[at]

        def __lt__(self, other: Rank) -> bool:
            smaller, raises = ordering(ev, self.key, other.key, False)
            if raises is not FALSE:
                raise TypeError
            return smaller is TRUE

    try:
        return sorted(range(len(keys)), key=Rank, reverse=reverse)
    except TypeError:
        return None


@models(sorted)
def _sorted(ev: Evaluator, source: Value, /, *, key: Value = None, reverse: Flag = False) -> Value:
    return ev.heap.new(sorted_items(ev, source, key, reverse))
