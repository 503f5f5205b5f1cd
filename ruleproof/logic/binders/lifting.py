"""Lambda lifting: the body of a binder as a closed routine, and the terms that it captures.

The routine's variables are the same objects every time. So two bodies that differ only in what they capture,
as `xs[i] == 3` and `ys[j] == x` do, are one routine and get one symbol.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

from ruleproof.logic.binders.ranges import varying
from ruleproof.logic.choice import at_most, equal
from ruleproof.logic.connectives import all_of, negate
from ruleproof.logic.linear import add, form_of, from_form, scale, subtract, weighted_sum
from ruleproof.logic.rewrite import rebuilt, substitute
from ruleproof.logic.symbols import ANY, bound
from ruleproof.logic.term import Op, Term, by_age, integer


class Kernel(NamedTuple):
    variables: tuple[Term, ...]
    parameters: tuple[Term, ...]
    body: Term

    def at(self, arguments: Sequence[Term], values: Sequence[Term]) -> Term:
        changes = zip((*self.parameters, *self.variables), (*arguments, *values), strict=True)
        return substitute([self.body], dict(changes))[0]


@cache
def slot(role: str, number: int, is_bool: bool = False) -> Term:
    return bound(f"{role}{number}", None if is_bool else ANY)


_by_form: dict[Hashable, tuple[Kernel, list[Term]]] = {}
"""The first kernel of each form, and its parameters in the order in which a walk of its body meets them."""


def in_known_order(kernel: Kernel, arguments: Sequence[Term]) -> tuple[Kernel, tuple[Term, ...]]:
    """An earlier kernel that differs only in the order of its parameters, which goes by the age of terms."""
    places: dict[Term, int] = {}
    form, pending = list[Hashable](), [kernel.body]
    while pending:
        if (term := pending.pop()) not in places:
            places[term] = len(places)
            form.append(
                (term.op, term.is_bool, len(term.args), None if term in kernel.parameters else term.data)
            )
            pending += term.args
        else:
            form.append(places[term])
    met = [each for each in places if each in kernel.parameters]
    if len(met) < len(kernel.parameters):
        return kernel, tuple(arguments)
    first, order = _by_form.setdefault((kernel.variables, *form), (kernel, met))
    given = {own: arguments[kernel.parameters.index(each)] for own, each in zip(order, met, strict=True)}
    return first, tuple(given[each] for each in first.parameters)


def lifted(variables: Sequence[Term], body: Term) -> tuple[Kernel, tuple[Term, ...]]:
    """Return the kernel and its arguments. The kernel's variables have no domains."""
    parameters: list[Term] = []
    arguments: list[Term] = []
    new = {each: slot("v", at, each.is_bool) for at, each in enumerate(variables)}

    def captured(term: Term) -> Term:
        arguments.append(term)
        parameters.append(slot("p", len(parameters), term.is_bool))
        return parameters[-1]

    def halves(term: Term) -> tuple[Term, Term]:
        """The part of a sum that varies, rebuilt, and the part that does not."""
        offset, factors = form_of([(1, term)])
        moving = weighted_sum((factor, new[each]) for each, factor in factors.items() if each in new)
        return moving, from_form(
            offset, {each: factor for each, factor in factors.items() if each not in new}
        )

    def comparison(atom: Term) -> Term:
        moving, fixed = halves(atom.args[0])
        limit, (_, factors) = subtract(integer(atom.data), fixed), form_of([(1, moving)])
        relation = equal if atom.op is Op.EQUAL else at_most
        if not factors or factors[min(factors, key=by_age)] > 0:
            return relation(moving, captured(limit))
        if atom.op is Op.EQUAL:
            return equal(scale(-1, moving), captured(scale(-1, limit)))
        return negate(at_most(scale(-1, moving), captured(subtract(integer(-1), limit))))

    def copy(term: Term) -> Term:
        if term.op in (Op.AT_MOST, Op.EQUAL):
            return comparison(term)
        if term.op is Op.AND:
            fixed = [each for each in term.args if each not in new]
            moving = [new[each] for each in term.args if each in new]
            return all_of([*moving, captured(all_of(fixed))] if fixed else moving)
        return rebuilt(term, [argument(each, term.op is Op.APPLY) for each in term.args])

    def argument(term: Term, captures_constants: bool) -> Term:
        if term not in new:
            return term if term.is_constant and not captures_constants else captured(term)
        if term.op is not Op.LINEAR:
            return new[term]
        moving, fixed = halves(term)
        return moving if fixed is integer(0) else add(moving, captured(fixed))

    for term in varying(variables, [body]):
        if term not in new:
            new[term] = term if term.op is Op.LINEAR else copy(term)  # A sum is copied where it is used.
    result = argument(body, False)
    return Kernel(tuple(new[each] for each in variables), tuple(parameters), result), tuple(arguments)
