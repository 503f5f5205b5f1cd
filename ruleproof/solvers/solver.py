"""Z3 behind one small interface: is there an assignment that makes this term true?"""

from __future__ import annotations

import math

from ruleproof.budget import Deadline, OutOfTime
from ruleproof.logic import Op, Term, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.logic.rewrite import expanded
from ruleproof.solvers.portfolio import Theory, Undecided, solved, theories_for
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Model, Query
from ruleproof.solvers.shrinking import shrunk
from ruleproof.solvers.split_obligations import remainder

_ROUNDS = ((0.0, 0.4), (8.0, 4.0), (20.0, math.inf))
"""Seconds for the parts, not counting those that are ruled out, and then for what is left as a whole."""

_FEWEST_DIVIDED = 200


def satisfy(
    formula: Term, deadline: Deadline, *, small: bool = False, circuit: Circuit | None = None
) -> Model | None:
    """Raises `OutOfTime` or `Undecided`."""
    circuit, order = circuit or Circuit(), postorder([formula])
    if any(term.op in (Op.CALL, Op.FIRST, Op.SUM) for term in order):
        [formula] = expanded([formula])
        order = postorder([formula])
    is_divisible = len(order) >= _FEWEST_DIVIDED and theories_for(order)[0] is not Theory.PROPOSITIONS
    found = (_in_rounds if is_divisible else solved)(formula, deadline, circuit)
    if found is None:
        return None
    query, model = found
    if query is not None and model and small:
        model = shrunk(query, model, deadline)
    if not evaluate([formula], model)[0]:
        raise Undecided("Z3's model does not satisfy the formula")
    return model


def _in_rounds(formula: Term, deadline: Deadline, circuit: Circuit) -> tuple[Query | None, Model] | None:
    for parts, whole in _ROUNDS:
        formula = remainder(formula, min(parts, deadline.left / 3), deadline, circuit)
        try:
            return solved(formula, deadline.within(whole), circuit)
        except OutOfTime:
            deadline.check()
    raise OutOfTime
