"""Quantifiers that compare neighbours, as "each item is at most the next" does.

It takes induction to see that any two items are then in order, so such a quantifier gets that as its axiom.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, reduce

from ruleproof.logic.arithmetic import maximum, minimum
from ruleproof.logic.binders.lifting import Kernel, lifted, slot
from ruleproof.logic.binders.ranges import threshold, varying
from ruleproof.logic.choice import at_most, less
from ruleproof.logic.connectives import all_of, both, either, negate
from ruleproof.logic.linear import add, form_of, from_form, scale, subtract, weighted_sum
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import ANY, WITNESS, Axiom, Symbol, bound
from ruleproof.logic.term import Op, Term, integer

_ONE = integer(1)


def as_a_break(index: Term, parts: Sequence[Term]) -> Term | None:
    """Whether some index meets all the parts, if they bound it and say that the next item is too small."""
    lows, highs, others = list[Term](), list[Term](), list[Term]()
    for part in parts:
        found = threshold(index, part.args[0] if part.op is Op.NOT else part)
        if found is None or found.is_equality:
            others.append(part)
        else:
            (lows if (part.op is Op.NOT) != found.is_negated else highs).append(add(found.point, _ONE))
    if not (lows and highs and len(others) == 1) or (step := _step(index, others[0])) is None:
        return None
    kernel, arguments = lifted([index], step[0])
    return _has_a_break(kernel, step[1])(*arguments, reduce(maximum, lows), reduce(minimum, highs))


def _step(index: Term, literal: Term) -> tuple[Term, int] | None:
    """Write a comparison as `f(index + 1) < f(index) + gain`, and give `f(index)` and the gain."""
    atom, sign = (literal.args[0], -1) if literal.op is Op.NOT else (literal, 1)
    if atom.op is not Op.AT_MOST:
        return None
    offset, factors = form_of([(sign, atom.args[0])])
    gain = (atom.data + 1 if sign > 0 else -atom.data) - offset
    moving = varying([index], factors)

    def following(term: Term) -> Term:
        return substitute([term], {index: add(index, _ONE)})[0]

    value = weighted_sum(
        (-n, each) for each, n in factors.items() if each in moving and following(each) in factors
    )
    return (value, gain) if subtract(following(value), value) is from_form(0, factors) else None


@cache
def _has_a_break(kernel: Kernel, gain: int) -> Symbol:
    def axioms() -> Iterator[Axiom]:
        low, high = slot("end", 0), slot("end", 1)
        holds = symbol(*kernel.parameters, low, high)

        def rises(a: Term, b: Term) -> Term:
            return at_most(add(at(a), scale(gain, subtract(b, a))), at(b))

        def are_inside(a: Term, b: Term) -> Term:
            return all_of([at_most(low, a), less(a, b), at_most(b, high)])

        first, a, b = Symbol("some", ANY)(*holds.args), bound("i"), bound("j")
        second = add(first, _ONE)
        is_break = both(are_inside(first, second), negate(rises(first, second)))
        yield Axiom(both(is_break, WITNESS(first)), (holds,), holds)
        yield Axiom(either(negate(are_inside(a, b)), rises(a, b)), (holds,), negate(holds))

    def at(index: Term) -> Term:
        return kernel.at(kernel.parameters, [index])

    symbol = Symbol("unsorted", None, axioms)
    return symbol
