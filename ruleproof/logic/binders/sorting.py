"""The lemma that a bag of integers can be sorted in only one way, which takes induction to see."""

from __future__ import annotations

from collections.abc import Callable

from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.binders.orders import BY_RANK
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.binders.sums import total
from ruleproof.logic.choice import at_most, equal
from ruleproof.logic.connectives import all_of, any_of, both, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import scale, subtract
from ruleproof.logic.symbols import bound
from ruleproof.logic.term import Op, Term, integer, postorder

Row = tuple[Term, Callable[[Term], Term]]
"""A length, and the integer at each index below it."""


def _count(row: Row, value: Term) -> Term:
    window = Window.between(integer(0), row[0])
    return total([window], equal(row[1](window.variable), value))


def _is_sorted(row: Row, sign: int) -> Term:
    (size, at), index = row, bound("i", Domain(low=1))
    rises = at_most(scale(sign, at(subtract(index, integer(1)))), scale(sign, at(index)))
    return for_all([index], either(at_most(size, index), rises))


def note_uniqueness_of_order(are_equal: Term, a: Row, b: Row) -> None:
    """Where two rows are compared and one was sorted, state when they are equal in terms of their counts."""
    index, value = bound("i", Domain(low=0)), bound("v")
    if any(
        each.op is Op.APPLY and each.data.name == BY_RANK for each in postorder([a[1](index), b[1](index)])
    ):
        same_counts = for_all([value], equal(_count(a, value), _count(b, value)))
        are_sorted = any_of(all_of(_is_sorted(row, sign) for row in (a, b)) for sign in (1, -1))
        note_lemma(either(negate(both(same_counts, are_sorted)), are_equal), [are_equal], cost=1)
        note_lemma(either(negate(are_equal), same_counts), [are_equal], cost=1)
