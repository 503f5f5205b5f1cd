"""Chooses the theories that suit a formula, and gives each its turn."""

from __future__ import annotations

from enum import Enum

from ruleproof.budget import Deadline
from ruleproof.logic import FALSE, Op, Term, postorder
from ruleproof.solvers.encoding import BitVectors, Integers
from ruleproof.solvers.propositions import MOST_VALUES, Circuit, TooLarge
from ruleproof.solvers.queries import Model, Numbers, Propositions, Query

_FIRST_BUDGET = 2.0
_SECONDS_A_TERM = 0.0005
"""What each term adds to it: a large formula is slow to load again, in any theory."""

_HEAD_START = 8
"""On a large board the other theories hardly ever overtake propositions, and each turn of theirs is dear."""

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
    flags = [(factor, arg) for factor, arg in zip(term.data[1], term.args, strict=True) if arg.is_bool]
    # A negated summand has changed its sign, so what is counted before and after may have the same.
    sides = (sum(factor > 0 for factor, _ in flags), sum(arg.op is Op.VARIABLE for _, arg in flags))
    return any(_LONG_COUNT <= side <= len(flags) - _LONG_COUNT for side in sides)


def _compares_amounts(term: Term) -> bool:
    """Linear arithmetic follows a conserved quantity from place to place, and adders do not."""
    if term.op not in (Op.EQUAL, Op.AT_MOST) or term.args[0].op is not Op.LINEAR:
        return False
    return sum(arg.domain.size > _FEW_VALUES for arg in term.args[0].args) >= _LONG_SUM


class Theory(Enum):
    INTEGERS, BIT_VECTORS, PROPOSITIONS = range(3)

    def query(self, formula: Term, size: int, circuit: Circuit) -> Query:
        """Raises `TooLarge`."""
        if self is Theory.PROPOSITIONS:
            return Propositions(formula, circuit, _WORK_A_TERM * max(size, _FEWEST_FOR_PROPOSITIONS))
        return Numbers(formula, Integers if self is Theory.INTEGERS else BitVectors)


def theories_for(order: list[Term]) -> list[Theory]:
    """Those that can express these terms, the most promising first."""
    sizes = [domain.size for domain in {term.domain for term in order}]
    if not all(type(size) is int for size in sizes):
        return [Theory.INTEGERS]
    propositions = [Theory.PROPOSITIONS] * (max(sizes) <= MOST_VALUES)
    if any(map(_compares_amounts, order)):
        return [Theory.INTEGERS, *propositions, Theory.BIT_VECTORS]
    if propositions and (len(order) >= _FEWEST_FOR_PROPOSITIONS or any(map(_compares_counts, order))):
        return [Theory.PROPOSITIONS, Theory.BIT_VECTORS, Theory.INTEGERS]
    products = (Op.MULTIPLY, Op.DIVIDE, Op.MODULO)
    if any(term.op in products and term.args[0].domain.size > _WIDEST_FAST_PRODUCT for term in order):
        return [Theory.INTEGERS, Theory.BIT_VECTORS]
    return [Theory.BIT_VECTORS, Theory.INTEGERS, *propositions]


def solved(formula: Term, deadline: Deadline, circuit: Circuit) -> tuple[Query | None, Model] | None:
    """A model with its query, or None if there is none. Every round has more time than the last."""
    if formula.is_constant:
        return None if formula is FALSE else (None, {})
    order = postorder([formula])
    theories, budget = theories_for(order), _FIRST_BUDGET + _SECONDS_A_TERM * len(order)
    if theories[0] is Theory.PROPOSITIONS and len(order) >= _FEWEST_FOR_PROPOSITIONS:
        budget *= _HEAD_START
    kept: dict[Theory, Query] = {}
    while True:
        for theory in list(theories):
            deadline.check()
            try:
                query = kept.get(theory) or theory.query(formula, len(order), circuit)
            except TooLarge:
                theories.remove(theory)
                continue
            if theory is Theory.PROPOSITIONS:  # It keeps what it has learnt from one round to the next.
                kept[theory] = query
            share = budget / (1 + 3 * theories.index(theory))
            answer = query.check(deadline.left if len(theories) == 1 else min(deadline.left, share))
            if answer is not None:
                return (query, query.model()) if answer else None
            if (reason := query.gave_up) is not None:
                theories.remove(theory)
                if not theories:
                    raise Undecided(f"Z3 gave up ({reason})")
        if not theories:
            raise Undecided("the formula is too large")
        budget *= 5
