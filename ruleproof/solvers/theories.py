"""The theories in which a formula can be put to a solver, and the order that suits a given formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ruleproof.logic import Op, Term, floats, postorder
from ruleproof.logic.symbols import has_symbols
from ruleproof.solvers import options
from ruleproof.solvers.encoding import NONLINEAR, BitVectors, Clauses
from ruleproof.solvers.float_bits import FloatBits
from ruleproof.solvers.float_bounds import FloatBounds
from ruleproof.solvers.propositions import MOST_VALUES, Circuit
from ruleproof.solvers.queries import Query, Script
from ruleproof.solvers.trials import Trials
from ruleproof.solvers.z3_floats import FloatBitsQuery, FloatBoundsQuery, QuotientQuery
from ruleproof.solvers.z3_quantifiers import QuantifiedQuery
from ruleproof.solvers.z3_queries import (
    BitBlastQuery,
    BitVectorQuery,
    ClauseQuery,
    IntegerQuery,
    PolynomialQuery,
    SimplifiedIntegerQuery,
    SmallModelQuery,
)


class Theory(NamedTuple):
    load: Callable[[Term, int, Circuit], Query]
    """It takes a formula, its number of terms and the circuit built so far. It may raise `TooLarge`."""
    resumes: bool = False
    """A query keeps what it has learnt when it is checked again."""
    encode: Callable[[Term], Script] | None = None
    """It writes a formula in this theory for another solver. The theories of integers need none."""


def _clauses(formula: Term) -> Script:
    circuit, size = Circuit(), len(postorder([formula]))
    allowance = options.CIRCUIT_PER_TERM * max(size, options.LARGE_FORMULA)
    return Clauses(circuit.gates.clauses(circuit.literal(formula, allowance)))


def _as_clauses(formula: Term, size: int, circuit: Circuit) -> Query:
    return ClauseQuery(formula, circuit, options.CIRCUIT_PER_TERM * max(size, options.LARGE_FORMULA))


INTEGERS = Theory(lambda formula, *_: IntegerQuery(formula))
SIMPLIFIED_INTEGERS = Theory(lambda formula, *_: SimplifiedIntegerQuery(formula))
POLYNOMIALS = Theory(lambda formula, *_: PolynomialQuery(formula))
SMALL_MODELS = Theory(lambda formula, *_: SmallModelQuery(formula))
BIT_VECTORS = Theory(lambda formula, *_: BitVectorQuery(formula), encode=BitVectors)
BIT_BLASTING = Theory(lambda formula, *_: BitBlastQuery(formula), encode=BitVectors)
QUANTIFIERS = Theory(lambda formula, *_: QuantifiedQuery(formula))
PROPOSITIONS = Theory(_as_clauses, resumes=True, encode=_clauses)
FEW_TRIALS = Theory(lambda formula, *_: Trials(formula, options.FEW_TRIALS), resumes=True)
MANY_TRIALS = Theory(lambda formula, *_: Trials(formula, options.MANY_TRIALS), resumes=True)
QUOTIENTS = Theory(lambda formula, *_: QuotientQuery(formula))
LINEAR_BOUNDS = Theory(
    lambda formula, *_: FloatBoundsQuery(formula, is_linear=True), encode=partial(FloatBounds, is_linear=True)
)
FLOAT_BOUNDS = Theory(lambda formula, *_: FloatBoundsQuery(formula, is_linear=False), encode=FloatBounds)
FLOAT_BITS = Theory(lambda formula, *_: FloatBitsQuery(formula), encode=FloatBits)


def theories_for(terms: list[Term], *, is_slice: bool) -> list[Theory]:
    """Return the theories that can express these terms, the most promising first."""
    if has_symbols(terms):
        return [QUANTIFIERS]
    if floats.has_arithmetic(terms):
        exact = [FLOAT_BITS] if all(map(_has_few_bits, terms)) else []
        return [FEW_TRIALS, LINEAR_BOUNDS, FLOAT_BOUNDS, MANY_TRIALS, *exact]
    if any(map(floats.is_variable, terms)):
        return [FEW_TRIALS, INTEGERS]
    if any(map(_is_vast_quotient, terms)):
        return [FEW_TRIALS, QUOTIENTS, MANY_TRIALS]
    integers = [SIMPLIFIED_INTEGERS, INTEGERS] if is_slice else [INTEGERS]
    bits = BIT_BLASTING if is_slice else BIT_VECTORS
    sizes = [domain.size for domain in {term.domain for term in terms}]
    if not all(type(size) is int for size in sizes):
        is_nonlinear = not is_slice and any(term.op is Op.MULTIPLY for term in terms)
        return [*integers, SMALL_MODELS] if is_nonlinear else integers
    propositions = [PROPOSITIONS] if max(sizes) <= MOST_VALUES else []
    if any(map(_compares_amounts, terms)):
        return [*integers, *propositions, bits]
    is_board = len(terms) >= options.LARGE_FORMULA or (max(sizes) <= options.SMALL_RANGE and _is_board(terms))
    if propositions and (is_board or any(map(_compares_counts, terms))):
        return [PROPOSITIONS, bits, *integers]
    if any(map(_is_wide_product, terms)):
        return [*integers, bits]
    if sum(map(_divides_by_a_variable, terms)) > options.MOST_DIVISIONS:
        return [bits, *propositions]  # In integers, Z3 would stall on these without counting its work.
    return [bits, *integers, *propositions]


def _is_board(terms: list[Term]) -> bool:
    """Many variables with a few values each, and hardly any arithmetic but counting."""
    squares = sum(term.op is Op.VARIABLE and term.domain.size <= options.FEW_KINDS for term in terms)
    return squares >= options.MANY_SQUARES and not any(map(_combines_numbers, terms))


def _combines_numbers(term: Term) -> bool:
    if term.op is Op.LINEAR:
        return sum(not arg.is_bool for arg in term.args) > 2
    return term.op in NONLINEAR and not term.args[1].is_constant


def _has_few_bits(term: Term) -> bool:
    """The remainder of two floats takes a divider of thousands of bits."""
    is_remainder = term.op is Op.FLOAT and term.data.name == "fmod"
    return not is_remainder and max(-term.domain.low, term.domain.high) < 1 << options.MOST_BITS_BY_FLOATS


def _is_vast_quotient(term: Term) -> bool:
    """Dividing one Decimal by another gives these."""
    return _divides_by_a_variable(term) and options.VAST < term.args[0].domain.size < math.inf


def _compares_amounts(term: Term) -> bool:
    """Linear arithmetic follows a conserved quantity from place to place, and adders do not."""
    if term.op not in (Op.EQUAL, Op.AT_MOST) or term.args[0].op is not Op.LINEAR:
        return False
    return sum(arg.domain.size > options.FEW_VALUES for arg in term.args[0].args) >= options.LONG_SUM


def _compares_counts(term: Term) -> bool:
    if term.op is not Op.LINEAR:
        return False
    flags = [(factor, arg) for factor, arg in zip(term.data[1], term.args, strict=True) if arg.is_bool]
    # Negating a summand changes its sign, so the two counts may also differ only in which are variables.
    sides = (sum(factor > 0 for factor, _ in flags), sum(arg.op is Op.VARIABLE for _, arg in flags))
    return any(options.LONG_COUNT <= side <= len(flags) - options.LONG_COUNT for side in sides)


def _divides_by_a_variable(term: Term) -> bool:
    return term.op in (Op.DIVIDE, Op.MODULO) and not term.args[1].is_constant


def _is_wide_product(term: Term) -> bool:
    is_product = term.op in (Op.MULTIPLY, Op.DIVIDE, Op.MODULO)
    return is_product and term.args[0].domain.size > options.WIDEST_PRODUCT
