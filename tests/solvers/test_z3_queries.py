import itertools

import pytest

from ruleproof import logic
from ruleproof.budget import Budget, OutOfBudget
from ruleproof.logic import Domain, integer
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers import theories
from ruleproof.solvers.propositions import Circuit
from ruleproof.solvers.queries import Undecided
from tests.solvers.test_split_obligations import Grown

COMPLETE = ["INTEGERS", "SIMPLIFIED_INTEGERS", "BIT_VECTORS", "BIT_BLASTING", "PROPOSITIONS"]


def loaded(theory, formula):
    return getattr(theories, theory).load(formula, 0, Circuit())


def pigeons(holes):
    places = [logic.variable("pigeon", Domain(1, holes)) for _ in range(holes + 1)]
    return logic.all_of(logic.negate(logic.equal(a, b)) for a, b in itertools.combinations(places, 2))


@pytest.mark.parametrize("theory", COMPLETE)
def test_a_query_costs_the_same_whatever_came_before(theory):
    def cost():
        query, budget = loaded(theory, pigeons(5)), Budget()
        assert not query.check(budget)
        return budget.spent

    first = cost()
    loaded(theory, pigeons(3)).check(Budget())
    assert cost() == first


@pytest.mark.parametrize("theory", COMPLETE)
def test_a_hard_query_ends_with_its_budget(theory):
    query, budget = loaded(theory, pigeons(14)), Budget(steps=20_000)
    with pytest.raises(OutOfBudget):
        query.check(budget)
    assert budget.spent < 25_000


@pytest.mark.parametrize("seed", range(4))
def test_each_theory_agrees_with_enumeration(seed):
    grown = Grown(seed)
    for formula in (logic.both(grown.total(), each) for each in grown.truths[-4:]):
        for theory in () if formula.is_constant else COMPLETE:
            query = loaded(theory, formula)
            assert (has_model := query.check(Budget())) == bool(grown.models(formula))
            assert not has_model or evaluate([formula], query.model()) == [True]


def test_the_lack_of_a_small_model_proves_nothing():
    a, b = (logic.variable(name, Domain(2)) for name in "ab")
    with pytest.raises(Undecided):
        loaded("SMALL_MODELS", logic.equal(logic.multiply(a, b), integer(101))).check(Budget())
