"""Formulas that count as one but for a renaming, against enumeration."""

import itertools
from random import Random

import pytest

from ruleproof import evidence, logic
from ruleproof.budget import Budget
from ruleproof.logic import Domain, Op, integer, postorder
from ruleproof.logic.evaluate import evaluate
from ruleproof.solvers.isomorphism import original
from ruleproof.solvers.solver import satisfy


def original_of(formula):
    return original(formula, postorder([formula]))


def numbers(count, high=2):
    return [logic.variable("n", Domain(0, high)) for _ in range(count)]


def colored(edges, places):
    return logic.all_of(logic.negate(logic.equal(places[a], places[b])) for a, b in edges)


def drawn(chance):
    """Formulas with so few forms that many have the same operations, and differ only in the wiring."""
    variables = numbers(3)

    def truth():
        a, b, c = (chance.choice(variables) for _ in range(3))
        row = logic.select(a, [b, c, integer(1)])
        return logic.at_most(chance.choice([row, logic.add(a, logic.scale(2, b), c)]), integer(1))

    return logic.both(truth(), logic.negate(truth()))


def tables(formula):
    """Its truth table under each order of its variables."""
    variables = [term for term in postorder([formula]) if term.op is Op.VARIABLE]
    rows = list(itertools.product(range(3), repeat=len(variables)))
    return {
        tuple(evaluate([formula], dict(zip(order, row, strict=True)))[0] for row in rows)
        for order in itertools.permutations(variables)
    }


def test_a_formula_is_its_original_under_some_renaming():
    chance = Random(0)
    pairs = [(formula, original_of(formula)) for formula in (drawn(chance) for _ in range(300))]
    renamed = [(formula, first) for formula, first in pairs if first is not formula]
    assert len(renamed) > 100
    for formula, first in renamed:
        assert tables(formula) == tables(first)


@pytest.mark.parametrize("seed", range(5))
def test_a_board_is_recognized_in_whatever_order_it_was_made(seed):
    def lines(squares):
        rows = [squares[at : at + 4] for at in range(0, 16, 4)]
        full = [
            [logic.equal(each, integer(1)) for each in line] for line in (*rows, *zip(*rows, strict=True))
        ]
        return logic.any_of(map(logic.all_of, full))

    assert original_of(lines(numbers(16))) is original_of(lines(Random(seed).sample(numbers(16), 16)))


def test_formulas_that_refinement_cannot_tell_apart_stay_apart():
    """Each of the six places has two neighbors, and only the ring can be colored with two colors."""

    def formula(edges):
        places = [logic.flag("place") for _ in range(6)]
        one = (logic.either(places[a], places[b]) for a, b in edges)
        return logic.all_of([*one, *(logic.negate(logic.both(places[a], places[b])) for a, b in edges)])

    assert satisfy(formula([(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]), Budget()) is None
    assert satisfy(formula([(at, (at + 1) % 6) for at in range(6)]), Budget()) is not None


def test_a_wider_domain_makes_another_formula():
    edges = list(itertools.combinations(range(4), 2))
    assert satisfy(colored(edges, numbers(4, high=2)), Budget()) is None
    assert satisfy(colored(edges, numbers(4, high=3)), Budget()) is not None


def test_a_renamed_formula_is_not_solved_again_but_is_left_for_the_audit():
    edges, costs = list(itertools.combinations(range(7), 2)), []
    for _ in range(2):
        formula, budget = colored(edges, numbers(7, high=5)), Budget()
        with evidence.gathering() as notes:
            assert satisfy(formula, budget) is None
        costs.append(budget.spent)
        [query] = (each.item for each in notes)
        assert query.formula is formula and [part.conjuncts for part in query.parts] == [[formula]]
    assert costs[1] < costs[0] / 4
