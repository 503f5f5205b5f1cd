"""Z3 behind one small interface: is there an assignment that makes this term true?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from ruleproof.engines.smt.encoding import BitVectors, Integers
from ruleproof.engines.smt.propositions import MOST_VALUES, Circuit, TooLarge
from ruleproof.engines.smt.queries import Model, Numbers, Propositions, Query
from ruleproof.engines.smt.shrinking import shrunk
from ruleproof.language.deadline import Deadline
from ruleproof.terms import FALSE, Op, Term, postorder
from ruleproof.terms.evaluate import evaluate
from ruleproof.terms.rewrite import expanded

_FIRST_BUDGET = 2.0
_SECONDS_A_TERM = 0.0005
"""What each term adds to it: a large formula is slow to load again, in any theory."""

_WIDEST_FAST_PRODUCT = 1 << 24
_FEWEST_FOR_PROPOSITIONS = 2000
_LONG_COUNT = 8
_LONG_SUM, _FEW_VALUES = 4, 8
_WORK_A_TERM = 200


class Undecided(Exception):
    """The solver gave up before its time was over."""


def _compares_counts(term: Term) -> bool:
    if term.op is not Op.LINEAR:
        return False
    signs = Counter(factor > 0 for factor, arg in zip(term.data[1], term.args, strict=True) if arg.is_bool)
    return min(signs[True], signs[False]) >= _LONG_COUNT


def _compares_amounts(term: Term) -> bool:
    """Linear arithmetic follows a conserved quantity from place to place, and adders do not."""
    if term.op not in (Op.EQUAL, Op.AT_MOST) or term.args[0].op is not Op.LINEAR:
        return False
    return sum(arg.domain.size > _FEW_VALUES for arg in term.args[0].args) >= _LONG_SUM


def _theories(formula: Term, order: list[Term], circuit: Circuit) -> list[Callable[[], Query]]:
    integers, bit_vectors = partial(Numbers, formula, Integers), partial(Numbers, formula, BitVectors)
    sizes = [domain.size for domain in {term.domain for term in order}]
    if not all(type(size) is int for size in sizes):
        return [integers]
    if any(map(_compares_amounts, order)):
        return [integers, bit_vectors]
    if max(sizes) <= MOST_VALUES and (
        len(order) >= _FEWEST_FOR_PROPOSITIONS or any(map(_compares_counts, order))
    ):
        # Loaded once, it keeps what it has learnt from one round to the next.
        propositions = cache(
            partial(Propositions, formula, circuit, _WORK_A_TERM * max(len(order), _FEWEST_FOR_PROPOSITIONS))
        )
        return [propositions, bit_vectors, integers]
    products = (Op.MULTIPLY, Op.DIVIDE, Op.MODULO)
    is_wide = any(term.op in products and term.args[0].domain.size > _WIDEST_FAST_PRODUCT for term in order)
    return [integers, bit_vectors] if is_wide else [bit_vectors, integers]


def satisfy(
    formula: Term, deadline: Deadline, *, small: bool = False, circuit: Circuit | None = None
) -> Model | None:
    """Tries each theory in turn, with more time in every round. Raises `OutOfTime` or `Undecided`."""
    order = postorder([formula])
    if any(term.op in (Op.CALL, Op.FIRST, Op.SUM) for term in order):
        [formula] = expanded([formula])
        order = postorder([formula])
    if formula.is_constant:
        return None if formula is FALSE else {}
    theories = _theories(formula, order, circuit or Circuit())
    budget = _FIRST_BUDGET + _SECONDS_A_TERM * len(order)
    while True:
        for theory in list(theories):
            deadline.check()
            try:
                query = theory()
            except TooLarge:
                theories.remove(theory)
                continue
            share = budget / (1 + 3 * theories.index(theory))
            answer = query.check(deadline.left if len(theories) == 1 else min(deadline.left, share))
            if answer is not None:
                model = query.model() if answer else None
                if model is not None and not evaluate([formula], model)[0]:
                    raise Undecided("Z3's model does not satisfy the formula")
                return shrunk(query, model, deadline) if model and small else model
            if (reason := query.gave_up) is not None:
                theories.remove(theory)
                if not theories:
                    raise Undecided(f"Z3 gave up ({reason})")
        budget *= 5
