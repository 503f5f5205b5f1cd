"""`sum`, `min`, `max`, `sorted`, `next` and `choose`, over any number of items."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ruleproof import logic
from ruleproof.language.logic import choose as free_choice
from ruleproof.logic import Term, negate
from ruleproof.logic.binders.orders import Selection, in_order, least, rank_by
from ruleproof.logic.binders.sums import total
from ruleproof.symbolic.datamodel.kind import form_of
from ruleproof.symbolic.datamodel.parametric import Parametric
from ruleproof.symbolic.operations.iteration import iterate
from ruleproof.symbolic.operations.lookahead import unseen_by, without_effects
from ruleproof.symbolic.operations.unbounded.gathering import (
    Gathered,
    Part,
    any_of_them,
    as_one,
    gather,
    is_unbounded,
    listed,
)
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.unions import Union, classes_of, collapsed, merge, nominal_classes_of
from ruleproof.symbolic.state.values import (
    ABSENT,
    Refusal,
    Value,
    class_of,
    is_concrete,
    is_number,
    lowered,
    term_of,
)
from ruleproof.symbolic.stdlib.unbounded.overloads import Usual, overloads
from ruleproof.symbolic.values.fractions import Ratio
from ruleproof.symbolic.values.sequences import Seq, tuple_of
from ruleproof.symbolic.values.streams import Stream
from ruleproof.symbolic.values.unbounded.arrays import Array
from ruleproof.symbolic.values.unbounded.rationals import RATIONALS
from ruleproof.symbolic.values.unbounded.sorts import sort_of
from ruleproof.symbolic.values.unbounded.strings import STRINGS, comes_before


def _number(value: Value) -> Term:
    if isinstance(value, Union):
        return value.across(_number)
    if not is_number(value) or not classes_of([value]) <= {int, bool}:
        raise Refusal(
            "of any number of items, numbers of one class are summed; those, strings and tuples are ordered"
        )
    return logic.as_int(term_of(value))


def _of_class(parts: Sequence[Part], cls: type) -> list[Part]:
    """The integers among the items, or the fractions."""
    if not classes_of(part.item for part in parts) <= {int, Fraction}:
        raise Refusal("of any number of items, fractions are summed only with integers")

    def options(items: Selection, item: Value) -> Iterator[Part]:
        if not isinstance(item, Union):
            yield from [Part(items, item)] if class_of(item) is cls else []
            return
        for at, each in enumerate(item.options):
            guard = logic.both(items.guard, logic.equal(item.tag, logic.integer(at)))
            yield from options(items._replace(guard=guard), each) if each is not ABSENT else ()

    return [each for part in parts for each in options(*part)]


@overloads(sum, reads_iterables=True)
def _sum(ev: Evaluator, usual: Usual, source: Value, /, start: Value = 0) -> Value:
    if not isinstance(found := gather(ev, source), Gathered):
        with unseen_by(ev, source):
            return usual(found, start)
    if classes_of([start]) != {int}:
        raise Refusal("a sum of any number of items must start from an integer")
    if Fraction in classes_of(part.item for part in found.parts):
        wholes, fractions = (_of_class(found.parts, each) for each in (int, Fraction))
        count = logic.add(_number(start), *(total(*part.items, _number(part.item)) for part in wholes))
        above = logic.add(*(total(*part.items, RATIONALS.row(part.item)[0]) for part in fractions))
        amount = RATIONALS.value([logic.add(above, *RATIONALS.row(Ratio(count)))])
        return merge(logic.any_of(part.items.any() for part in fractions), amount, lowered(count))
    return lowered(
        logic.add(_number(start), *(total(*part.items, _number(part.item)) for part in found.parts))
    )


def _rank(ev: Evaluator, items: Selection, key: Value) -> list[Term]:
    """The key as a row of integers, which compare as a dictionary's words do."""
    key = collapsed(key)
    form = None if isinstance(key, Union) else form_of(ev, key)
    if isinstance(form, Seq) and form.cls is tuple and form.is_fixed and form.ordered:
        return [term for each in form.items for term in _rank(ev, items, each)]
    if nominal_classes_of([key]) == {Fraction}:
        return RATIONALS.row(key)
    if nominal_classes_of([key]) == {str}:
        return [rank_by(items, STRINGS.row(key)[0], comes_before)]
    return [key.number if isinstance(key, Parametric) and key.order is not None else _number(key)]


def require_total_order(ev: Evaluator, items: Array) -> None:
    """Refuse items of which two might not be comparable."""
    window, item = items.generic()
    _rank(ev, Selection((window,)), item)


def _keyed(ev: Evaluator, source: Value, key: Value) -> Gathered | Value:
    """As `gather`, but where there may be any number of items, each is paired with its key."""
    found = gather(ev, source) if key is None or not is_unbounded(ev, source) else Gathered([], True)
    if not isinstance(found, Gathered):
        return found
    if key is None:
        return Gathered(
            [part._replace(item=tuple_of(part.item, part.item)) for part in found.parts], found.ordered
        )
    items = listed(ev, found, tuple) if found.parts else source

    def paired(item: Value) -> Value:
        return tuple_of(ev.call(key, [item]), item)

    return gather(ev, Stream(lambda visit, promise: iterate(ev, items, lambda x: visit(paired(x)), promise)))


def _ranked(ev: Evaluator, found: Gathered, *, is_reversed: bool, has_key: bool) -> tuple[Part, list[Term]]:
    """The items, and a rank by which the one that comes first among equals is the least."""
    part = as_one(ev, found)
    key, item = Seq.of(ev, collapsed(part.item)).items
    rank = [logic.scale(-1 if is_reversed else 1, each) for each in _rank(ev, part.items, key)]
    if has_key or not sort_of(item).has_exact_equality:
        rank += part.items.variables if part.items.is_ordered else [any_of_them(ev)]
    return part._replace(item=item), rank


def _extreme(
    ev: Evaluator, usual: Usual, is_max: bool, args: tuple[Value, ...], key: Value, default: Value
) -> Value:
    if len(args) != 1:
        return usual(*args, key=key, default=default)
    if not isinstance(found := _keyed(ev, args[0], key), Gathered):
        with unseen_by(ev, args[0]):
            return usual(found, key=key, default=default)
    part, rank = _ranked(ev, found, is_reversed=is_max, has_key=key is not None)
    best = part.at(least(part.items, rank, part.hints))
    if default is ABSENT:
        ev.flow.fail_if(negate(part.items.any()), ValueError)
    return best if default is ABSENT else merge(part.items.any(), best, default)


@overloads(min, reads_iterables=True)
def _min(ev: Evaluator, usual: Usual, /, *args: Value, key: Value = None, default: Value = ABSENT) -> Value:
    return _extreme(ev, usual, False, args, key, default)


@overloads(max, reads_iterables=True)
def _max(ev: Evaluator, usual: Usual, /, *args: Value, key: Value = None, default: Value = ABSENT) -> Value:
    return _extreme(ev, usual, True, args, key, default)


def sorted_array(ev: Evaluator, source: Value, key: Value, reverse: Value) -> Array | Value:
    """The sorted items, or if there is a bound on their number an iterable that is still to be sorted."""
    if not isinstance(found := _keyed(ev, source, key), Gathered):
        return found
    if not is_concrete(reverse):
        raise Refusal("any number of items are sorted only in a direction that is known")
    part, rank = _ranked(ev, found, is_reversed=bool(reverse), has_key=key is not None)
    result = part.listed(list, in_order(part.items, rank, part.hints))
    is_by_value = key is None and isinstance(result.item, Term)
    return replace(result, direction=-1 if reverse else 1) if is_by_value else result


@overloads(sorted, reads_iterables=True)
def _sorted(
    ev: Evaluator, usual: Usual, source: Value, /, *, key: Value = None, reverse: Value = False
) -> Value:
    found = sorted_array(ev, source, key, reverse)
    return (
        ev.heap.new(found)
        if isinstance(found, Array) and found is not source
        else usual(found, key=key, reverse=reverse)
    )


@overloads(next, reads_iterables=True)
def _next(ev: Evaluator, usual: Usual, stream: Value, default: Value = ABSENT, /) -> Value:
    if not (isinstance(stream, Stream) and stream.origin is not None and is_unbounded(ev, stream.origin[0])):
        return usual(stream, default)
    with without_effects(ev, stream):  # CPython stops at the first item.
        found = gather(ev, stream)
    if not isinstance(found, Gathered):
        return usual(ev.call(iter, [found]), default)
    part = as_one(ev, found)
    first = part.at(
        least(part.items, part.items.variables if part.items.is_ordered else [any_of_them(ev)], part.hints)
    )
    if default is ABSENT:
        ev.flow.fail_if(negate(part.items.any()), StopIteration)
    return first if default is ABSENT else merge(part.items.any(), first, default)


def any_item(ev: Evaluator, found: Gathered, error: type[Exception]) -> Value:
    """A free choice among the items."""
    part = as_one(ev, found)
    ev.flow.fail_if(negate(part.items.any()), error)
    return ev.choices.picked(part.at(least(part.items, [any_of_them(ev)], part.hints)))


@overloads(free_choice, reads_iterables=True)
def _choose(ev: Evaluator, usual: Usual, values: Value) -> Value:
    if classes_of([values]) == {range}:
        return usual(values)
    with without_effects(ev, values):
        found = gather(ev, values)
    return any_item(ev, found, ValueError) if isinstance(found, Gathered) else usual(found)
