"""Restates a claim about a total as one about what changed.

Given that the parts added up to 20, they still do exactly if their changes add up to 0. The second form has
lost each part that stayed, and with it the unbounded amounts that make the first one hard.
"""

from __future__ import annotations

from collections.abc import Iterable

from ruleproof.logic.choice import at_most, equal, ite
from ruleproof.logic.linear import form_of, from_form, weighted_sum
from ruleproof.logic.rewrite import rebuilt
from ruleproof.logic.term import Op, Term, integer, postorder


def as_differences(goal: Term, facts: Iterable[Term]) -> Term:
    """Return a term that has the goal's value wherever the facts hold."""
    totals = [fact for fact in facts if fact.op is Op.EQUAL and fact.args[0].op is Op.LINEAR]
    new: dict[Term, Term] = {}
    for term in postorder([goal]):
        args = tuple(new[arg] for arg in term.args)
        if term.op is Op.ITE and not term.is_bool:
            new[term] = _factored(*args)
        elif term.op in (Op.EQUAL, Op.AT_MOST) and args[0].op is Op.LINEAR:
            relation = equal if term.op is Op.EQUAL else at_most
            new[term] = relation(_less_totals(args[0], totals), integer(term.data))
        else:
            new[term] = term if args == term.args else rebuilt(term, args)
    return new[goal]


def _factored(condition: Term, yes: Term, no: Term) -> Term:
    """Rewrite `x + a if c else x + b` as `x + (a if c else b)`."""
    ours, theirs = form_of([(1, yes)])[1], form_of([(1, no)])[1]
    shared = from_form(
        0, {summand: factor for summand, factor in ours.items() if theirs.get(summand) == factor}
    )
    arms = (weighted_sum([(1, arm), (-1, shared)]) for arm in (yes, no))
    return weighted_sum([(1, shared), (1, ite(condition, *arms))])


def _less_totals(subject: Term, totals: list[Term]) -> Term:
    """Subtract from the sum each known total that leaves it with fewer variables."""
    for total in totals:
        for sign in (1, -1):
            other = weighted_sum([(1, subject), (-sign, total.args[0]), (sign, integer(total.data))])
            if _amounts(other) < _amounts(subject):
                subject = other
    return subject


def _amounts(term: Term) -> tuple[int, int]:
    summands = form_of([(1, term)])[1]
    return sum(each.op is Op.VARIABLE and not each.is_bool for each in summands), len(summands)
