"""Each theory's script is strict SMT-LIB, and cvc5 gives it the meaning of its terms."""

import itertools

import pytest

from ruleproof import logic
from ruleproof.budget import Budget
from ruleproof.logic import Domain, integer
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers.encoding import BitVectors, Integers, Verbatim
from ruleproof.solvers.theories import PROPOSITIONS

Cvc5Query = pytest.importorskip("ruleproof.solvers.cvc5_queries").Cvc5Query


@pytest.mark.parametrize("encode", [Integers, Verbatim, BitVectors, PROPOSITIONS.encode])
def test_cvc5_finds_a_model_just_where_there_is_one(encode):
    x, y = logic.variable("x", Domain(-4, 5)), logic.variable("y", Domain(-2, 3))
    points = [{x: a, y: b} for a, b in itertools.product(x.domain.members(), y.domain.members())]
    builders = [logic.subtract, logic.multiply, logic.floor_divide, logic.modulo, logic.maximum]
    terms = [*(build(x, y) for build in builders), logic.bitwise("^", x, y)]
    terms.append(logic.select(y, [x, integer(7), y, integer(-1)]))
    for term, value in itertools.product(terms, (-5, -2, 4)):
        formula = logic.both(logic.equal(term, integer(value)), logic.less(x, y))
        expected = any(evaluate([formula], point)[0] for point in points)
        assert Cvc5Query(encode(formula)).check(Budget()) == expected
