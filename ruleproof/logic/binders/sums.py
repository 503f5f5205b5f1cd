"""Sums and counts over any number of items, in a normal form.

A sum is taken apart wherever its summand tests the bound variable, and what remains is shifted so that it
reads its sequence from the start. So the sum of `a + b`, of a slice, or of a list after a swap is written in
the sums of the lists that they came from, and needs no lemma.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ruleproof.logic.arithmetic import floor_divide, maximum, minimum, multiply
from ruleproof.logic.binders.folds import sum_of
from ruleproof.logic.binders.lifting import in_known_order, lifted
from ruleproof.logic.binders.ranges import Binder, Members, Window, in_domains, split_off, threshold, varying
from ruleproof.logic.choice import at_most, ite, less
from ruleproof.logic.connectives import all_of, both, negate
from ruleproof.logic.linear import add, as_int, form_of, scale, subtract, weighted_sum
from ruleproof.logic.rewrite import assuming, substitute
from ruleproof.logic.symbols import Axiom, Symbol, bound
from ruleproof.logic.term import FALSE, TRUE, Op, Term, boolean, integer, postorder

_ZERO, _ONE = integer(0), integer(1)
_MOST_UNROLLED = 4
_MOST_SPLITS = 8
_MOST_NESTED = 2
"""The splits of nested sums multiply, so a sum over more binders is left whole."""


class Reindexing(Symbol):
    """A symbol that goes through the members of a range, so that a sum through it is a sum over them."""

    def whole_sums(self, applied: Term, summand: Term) -> list[tuple[Term, Term]]:
        """Lengths, each with the sum up to it, of a summand that has its index only in this application."""
        return []


def total(binders: Sequence[Binder], guard: Term, amount: Term = _ONE) -> Term:
    """The sum of `amount` over the values of the binders, outermost first, at which the guard holds."""
    summand = ite(guard, as_int(amount), _ZERO)
    splits = _MOST_SPLITS if len(binders) <= _MOST_NESTED else 0
    for binder in reversed(binders):
        [summand] = assuming(binder.condition, [summand])
        if isinstance(binder, Window):
            summand = _between(binder.variable, binder.low, binder.high, summand, splits)
        else:
            summand = _over_members(binder, summand)
    return summand


def _with(term: Term, old: Term, new: Term) -> Term:
    return substitute([term], {old: new})[0]


def _fixed_condition(moving: dict[Term, None]) -> Term | None:
    """A condition that steers the summand and is the same for all items."""
    steering = (arg for term in moving if term.op is not Op.APPLY for arg in term.args if arg.is_bool)
    found = next((arg for arg in steering if arg not in moving and not arg.is_constant), None)
    return found.args[0] if found is not None and found.op is Op.NOT else found


def _between(index: Term, low: Term, high: Term, summand: Term, splits: int) -> Term:
    length = maximum(subtract(high, low), _ZERO)
    if length.is_constant and length.data <= _MOST_UNROLLED:
        return add(*(_with(summand, index, add(low, integer(at))) for at in range(length.data)))
    moving = varying([index], [summand])
    if summand not in moving:
        return _times(summand, length)

    def given(atom: Term, truth: bool, start: Term = low, stop: Term = high) -> Term:
        return _between(index, start, stop, _with(summand, atom, boolean(truth)), splits - 1)

    if splits and (condition := _fixed_condition(moving)) is not None:
        return ite(condition, given(condition, True), given(condition, False))
    for atom in reversed(moving) if splits else ():
        if (found := threshold(index, atom)) is not None and found.is_equality:
            change = _with(subtract(summand, _with(summand, atom, FALSE)), index, found.point)
            is_inside = both(at_most(low, found.point), less(found.point, high))
            return add(given(atom, False), ite(is_inside, change, _ZERO))
        if found is not None:
            cut = add(found.point, _ONE)
            first = given(atom, not found.is_negated, stop=minimum(cut, high))
            start = cut if cut.domain.low >= low.domain.high else maximum(cut, low)
            return add(first, given(atom, found.is_negated, start=start))
    offset, factors = form_of([(1, summand)])
    parts = ((n, _of_one_term(index, low, high, term)) for term, n in factors.items())
    return weighted_sum([(offset, length), *parts])


def _times(amount: Term, count: Term) -> Term:
    """A product that stays linear where the amount is made of Booleans."""
    offset, factors = form_of([(1, amount)])
    parts = ((n, ite(x, count, _ZERO) if x.is_bool else multiply(x, count)) for x, n in factors.items())
    return weighted_sum([(offset, count), *parts])


def _of_one_term(index: Term, low: Term, high: Term, summand: Term) -> Term:
    length, moving = maximum(subtract(high, low), _ZERO), varying([index], [summand])
    if summand not in moving:
        return _times(summand, length)
    if (simpler := _by_its_equation(summand, moving)) is not summand:
        return _between(index, low, high, as_int(simpler), _MOST_SPLITS)
    if summand.op is Op.MULTIPLY and (fixed := [each for each in summand.args if each not in moving]):
        [other] = (each for each in summand.args if each in moving)
        return multiply(fixed[0], _between(index, low, high, other, _MOST_SPLITS))
    if summand is index:
        return floor_divide(multiply(length, add(scale(2, low), length, integer(-1))), integer(2))
    places = (split_off(index, arg) for term in moving if term.op is Op.APPLY for arg in term.args)
    factor, shift = next((each for each in places if each is not None and abs(each[0]) == 1), (1, _ZERO))
    summand = _with(summand, index, scale(factor, subtract(index := bound("i"), shift)))
    if factor < 0:
        low, high = subtract(_ONE, high), subtract(_ONE, low)
    return _through_an_order(index, add(low, shift), add(high, shift), summand)


def _by_its_equation(condition: Term, moving: dict[Term, None]) -> Term:
    """Where a count is of the items that equal `x`, whatever else it asks of an item is asked of `x`."""
    for part in condition.args if condition.op is Op.AND else ():
        _, factors = form_of([(1, part.args[0])]) if part.op is Op.EQUAL else (0, {})
        items = [each for each in factors if each in moving]
        if len(items) == 1 and not items[0].is_bool and (found := threshold(items[0], part)) is not None:
            others = [each for each in condition.args if each is not part]
            if (changed := substitute(others, {items[0]: found.point})) != others:
                return all_of([part, *changed])
    return condition


def _through_an_order(index: Term, low: Term, high: Term, summand: Term) -> Term:
    kernel, arguments = in_known_order(*lifted([index], summand))
    symbol = sum_of(kernel, True)
    result = symbol(*arguments, low, high)
    orders = (term for term in postorder([summand]) if isinstance(term.data, Reindexing))
    if (applied := next((term for term in orders if term.args[-1] is index), None)) is not None:
        for length, whole in cast(Reindexing, applied.data).whole_sums(applied, summand):
            if low is _ZERO and high is length:
                return whole
            same = at_most(whole, each := symbol(*arguments, _ZERO, length)), at_most(each, whole)
            applied.data.state(Axiom(all_of(same), (result,)))
    return result


def _over_members(members: Members, summand: Term) -> Term:
    variables, parts, earlier = members.variables, [], list[Term]()
    wide = [bound(each.data) for each in variables]
    changes = dict(zip(variables, wide, strict=True))
    for support in members.supports:
        is_counted = all_of([members.condition, *map(negate, earlier)])
        [amount] = assuming(support, [ite(is_counted, summand, _ZERO)])
        finite, amount = substitute([support, amount], changes)
        parts.append(_within(wide, both(finite, in_domains(variables, wide)), amount, _MOST_SPLITS))
        earlier.append(support)
    return add(*parts)


def _within(variables: Sequence[Term], support: Term, summand: Term, splits: int) -> Term:
    """The sum over the finitely many rows at which `support` holds."""
    if not variables or support is FALSE or summand is _ZERO:
        return ite(support, as_int(summand), _ZERO)

    def at(variable: Term, point: Term, amount: Term) -> Term:
        others = [each for each in variables if each is not variable]
        return _within(others, _with(support, variable, point), _with(amount, variable, point), splits - 1)

    for part in support.args if support.op is Op.AND else [support]:
        for variable in variables:
            if (found := threshold(variable, part)) is not None and found.is_equality:
                return at(variable, found.point, summand)
    moving = varying(variables, [summand])
    if splits > 0 and (condition := _fixed_condition(moving)) is not None:
        cases = (_with(summand, condition, truth) for truth in (TRUE, FALSE))
        return ite(condition, *(_within(variables, support, each, splits - 1) for each in cases))
    for atom in (term for term in reversed(moving) if term.op is Op.EQUAL and splits > 0):
        for variable in variables:
            if (found := threshold(variable, atom, variables)) is not None:
                elsewhere = _with(summand, atom, FALSE)
                change = at(variable, found.point, subtract(summand, elsewhere))
                return add(_within(variables, support, elsewhere, splits - 1), change)

    def of_one_term(term: Term) -> Term:
        if term not in moving and term is not TRUE:
            return _times(term, of_one_term(TRUE))
        each = both(support, term) if term.is_bool else ite(support, term, _ZERO)
        kernel, arguments = in_known_order(*lifted(variables, each))
        return sum_of(kernel, False)(*arguments)

    offset, factors = form_of([(1, summand)])
    return weighted_sum((n, of_one_term(term)) for term, n in {TRUE: offset, **factors}.items() if n)
