"""What a bound variable ranges over. Each range is finite, although no bound on its size is known."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ruleproof.logic.choice import at_most, less, within
from ruleproof.logic.connectives import all_of, both
from ruleproof.logic.domain import Domain
from ruleproof.logic.linear import form_of, from_form, scale
from ruleproof.logic.symbols import bound
from ruleproof.logic.term import Op, Term, postorder


class Window(NamedTuple):
    """The integers from `low` up to, and not including, `high`, in order."""

    variable: Term
    low: Term
    high: Term

    @staticmethod
    def between(low: Term, high: Term) -> Window:
        return Window(bound("i", Domain(low=low.domain.low)), low, high)

    @property
    def variables(self) -> tuple[Term, ...]:
        return (self.variable,)

    @property
    def condition(self) -> Term:
        return both(at_most(self.low, self.variable), less(self.variable, self.high))

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.low, self.high


class Members(NamedTuple):
    """The rows of integers that meet a condition, in no order."""

    variables: tuple[Term, ...]
    condition: Term
    supports: tuple[Term, ...]
    """One of these holds of every member. Each is an equation or a symbol that is true of finitely many rows,
    and so stays finite whatever is put in for the terms that it captures.
    """

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.condition, *self.supports


Binder = Window | Members


def variables_of(binders: Iterable[Binder]) -> tuple[Term, ...]:
    return tuple(variable for binder in binders for variable in binder.variables)


def in_domains(variables: Iterable[Term], values: Iterable[Term]) -> Term:
    """The condition that each value is one that its variable can have, which terms take for granted."""
    pairs = zip(variables, values, strict=True)
    return all_of(within(value, *variable.domain[:2]) for variable, value in pairs if not variable.is_bool)


def varying(variables: Iterable[Term], roots: Iterable[Term]) -> dict[Term, None]:
    """The variables, and the terms under `roots` that depend on them, oldest first."""
    found = dict.fromkeys(variables)
    for term in postorder(roots):
        if any(arg in found for arg in term.args):
            found[term] = None
    return found


def split_off(variable: Term, term: Term) -> tuple[int, Term] | None:
    """Write a term as `factor * variable + rest`, if the rest then does not depend on the variable."""
    offset, factors = form_of([(1, term)])
    if not (factor := factors.pop(variable, 0)) or variable in postorder(factors):
        return None
    return factor, from_form(offset, factors)


class Threshold(NamedTuple):
    """A comparison of a variable with a point: it is `variable <= point`, or its negation, or `==`."""

    point: Term
    is_equality: bool
    is_negated: bool


def threshold(variable: Term, atom: Term, others: Sequence[Term] = ()) -> Threshold | None:
    """Read an atom as a threshold, if its point depends neither on the variable nor on the `others`."""
    if atom.op not in (Op.AT_MOST, Op.EQUAL) or (parts := split_off(variable, atom.args[0])) is None:
        return None
    factor, rest = parts
    if abs(factor) != 1 or (others and not set(others).isdisjoint(postorder([rest]))):
        return None
    is_equality = atom.op is Op.EQUAL
    is_negated = factor < 0 and not is_equality
    offset, factors = form_of([(-1, rest)])
    return Threshold(
        scale(factor, from_form(offset + atom.data + is_negated, factors)), is_equality, is_negated
    )
