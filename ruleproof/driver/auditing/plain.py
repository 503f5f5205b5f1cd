"""Terms that are built just as they are written. They do not rely on the simplifier, so they can judge it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ruleproof.logic import TRUE, Domain, Op, Term, integer


class Plain(Term):
    __slots__ = ()


def condition(op: Op, args: Sequence[Term], data: Any = None) -> Term:
    return Plain(op, tuple(args), data, None)


def amount(op: Op, args: Sequence[Term], data: Any = None) -> Term:
    return Plain(op, tuple(args), data, Domain())


def linear(*weighted: tuple[int, Term]) -> Term:
    if not weighted:
        return integer(0)
    return amount(Op.LINEAR, [term for _, term in weighted], (0, tuple(factor for factor, _ in weighted)))


def number(term: Term) -> Term:
    return linear((1, term)) if term.is_bool else term


def negate(term: Term) -> Term:
    return condition(Op.NOT, [term])


def all_of(terms: Iterable[Term]) -> Term:
    return condition(Op.AND, [TRUE, TRUE, *terms])


def any_of(terms: Iterable[Term]) -> Term:
    return negate(all_of(map(negate, terms)))


def implies(premises: Iterable[Term], conclusion: Term) -> Term:
    return negate(all_of([*premises, negate(conclusion)]))


def equal(a: Term, b: Term) -> Term:
    if a.is_bool and b.is_bool:
        return ite(a, b, negate(b))
    return condition(Op.EQUAL, [linear((1, a), (-1, b))], 0)


def at_most(a: Term, b: Term) -> Term:
    return condition(Op.AT_MOST, [linear((1, a), (-1, b))], 0)


def has_value(term: Term, value: int) -> Term:
    return condition(Op.EQUAL, [number(term)], int(value))


def within(term: Term, domain: Domain) -> Term:
    if domain.listed is not None:
        return any_of(has_value(term, value) for value in sorted(domain.listed))
    above = [at_most(integer(domain.low), term)] if type(domain.low) is not float else []
    return all_of(above + ([at_most(term, integer(domain.high))] if type(domain.high) is not float else []))


def _choice(op: Op, selector: Term, options: Sequence[Term]) -> Term:
    if all(each.is_bool for each in options):
        return condition(op, [selector, *options])
    return amount(op, [selector, *map(number, options)])


def ite(test: Term, yes: Term, no: Term) -> Term:
    return _choice(Op.ITE, test, [yes, no])


def select(index: Term, entries: Sequence[Term]) -> Term:
    return _choice(Op.SELECT, number(index), entries)
