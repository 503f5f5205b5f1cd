"""The lemma that a bag of integers can be sorted in only one way, which takes induction to see."""

from __future__ import annotations

from collections.abc import Callable

from ruleproof.logic.binders.folds import note_lemma
from ruleproof.logic.binders.quantifiers import for_all
from ruleproof.logic.binders.ranges import Window
from ruleproof.logic.binders.sums import total
from ruleproof.logic.choice import at_most, equal, iff, less
from ruleproof.logic.connectives import both, either, negate
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import scale, subtract
from ruleproof.logic.symbols import bound
from ruleproof.logic.term import TRUE, Term, integer

Row = tuple[Term, Callable[[Term], Term]]
"""A length, and the integer at each index below it."""


def _count(row: Row, value: Term) -> Term:
    window = Window.between(integer(0), row[0])
    return total([window], equal(row[1](window.variable), value))


def _is_sorted(row: Row, direction: int) -> Term:
    (size, at), index = row, bound("i", Domain(low=1))
    rises = at_most(scale(direction, at(subtract(index, integer(1)))), scale(direction, at(index)))
    return for_all([index], either(at_most(size, index), rises))


def equal_to_sorted(ordered: Row, direction: int, other: Row) -> Term:
    """Whether a row that rises, or falls if the direction is -1, is equal to another."""
    value, is_sorted = bound("v"), _is_sorted(other, direction)
    if (same_counts := for_all([value], equal(_count(ordered, value), _count(other, value)))) is TRUE:
        return is_sorted
    index = (window := Window.between(integer(0), ordered[0])).variable
    are_alike = either(negate(window.condition), equal(ordered[1](index), other[1](index)))
    are_equal = both(equal(ordered[0], other[0]), for_all([index], are_alike))
    # The lemma must hold on the other paths too, where a list that has lost an item may have a length of -1.
    lemma = either(less(other[0], integer(0)), iff(are_equal, both(same_counts, is_sorted)))
    note_lemma(lemma, [are_equal], cost=1)
    return are_equal
