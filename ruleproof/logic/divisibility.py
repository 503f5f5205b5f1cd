"""Facts about remainders, which are true of all integers and which solvers do not find by themselves."""

from __future__ import annotations

from ruleproof.logic.arithmetic import modulo
from ruleproof.logic.choice import equal
from ruleproof.logic.connectives import all_of, any_of, negate
from ruleproof.logic.term import TRUE, Op, Term, integer, postorder

_MOST_FACTS = 60
_ZERO = integer(0)


def is_long_division(term: Term) -> bool:
    """A long division is a quotient or a remainder whose divisor has no bounds."""
    return term.op in (Op.DIVIDE, Op.MODULO) and not term.args[1].domain.is_finite


def remainder_facts(formula: Term) -> Term:
    """Taking a multiple of `d` from a number, as `x - y` and `x % y` may, leaves its remainder by `d`."""
    order = postorder([formula])
    remainders = [term for term in order if term.op is Op.MODULO and is_long_division(term)]
    if not remainders:
        return TRUE
    steps = [(*term.args, term) for term in remainders]
    for term in order:
        if term.op is Op.LINEAR and term.data in ((0, (1, -1)), (0, (-1, 1))):
            steps += [(*term.args[:: term.data[1][0]], term)] * (not any(arg.is_bool for arg in term.args))
    divisors = dict.fromkeys(term.args[1] for term in remainders)
    if len(divisors) * len(steps) > _MOST_FACTS:
        return TRUE
    return all_of(
        any_of([equal(y, _ZERO), negate(equal(modulo(y, d), _ZERO)), equal(modulo(x, d), modulo(after, d))])
        for d in divisors
        for x, y, after in steps
        if y is not d
    )
